"""The travelling salesman's ring, on TSPLIB's instances and on a user's own places."""

import csv
import math

import numpy as np
import pytest

# The greatest mean excess over the optimum, in percent.
LIMITS = {
    "att48": 8, "eil51": 7, "berlin52": 13, "st70": 7, "gr96": 7, "kroA100": 7, "ch150": 10,
    "gr202": 9, "a280": 16, "pcb442": 13, "att532": 10, "ali535": 15, "gr666": 13, "rat783": 11,
    "dsj1000": 11, "pr1002": 10, "pr2392": 14, "fnl4461": 11, "pla7397": 15, "usa13509": 13,
    "d15112": 11,
}  # fmt: skip
SQUARE = "NAME: s\nTYPE: TSP\nDIMENSION : 4\nEDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n"
CORNERS = "1 0 0\n2 10 10\n3 0 10\n4 1e1 0\n"


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def solve(cortimap, data, name, *changes):
    """Each measure over the seeds, which are fewer for more cities."""
    facts = next(row for row in rows_of(data / "tsplib/optima.csv") if row["name"] == name)
    cities = int(facts["cities"])
    seeds = 20 if cities <= 150 else 10 if cities <= 1002 else 3
    keys = [f"stimulus.path={data}/tsplib/{name}.tsp", f"stimulus.optimum={facts['optimum']}"]
    options = [f"--set={key}" for key in (*keys, "record.snapshots=1", *changes)]
    cortimap("sweep", "tsp", *options, "--seeds", seeds, "--no-report", "-o", "runs")
    rows = rows_of(cortimap.folder / "runs/summary.csv")
    return {key: np.array([float(row[key]) for row in rows]) for key in rows[0]}


@pytest.mark.parametrize("name", LIMITS)
def test_tsplib_tours_are_short_and_the_ring_stays_small(cortimap, reference_data, name):
    runs = solve(cortimap, reference_data, name)
    assert runs["excess"].min() >= 0
    assert runs["excess"].mean() <= LIMITS[name]
    assert runs["peak_nodes_per_city"].max() <= 2.5
    if name != "ali535":  # 29 of its cities repeat others
        assert runs["nodes_per_city"].mean() <= 1.02


@pytest.mark.parametrize("name", ["berlin52", "kroA100", "pcb442", "pr1002"])
def test_tours_are_long_with_no_neighbourhood(cortimap, reference_data, name):
    assert solve(cortimap, reference_data, name, "learning.sigma=0")["excess"].mean() > 30


def run_on(cortimap, name, text, status=0):
    (cortimap.folder / name).write_bytes(text.encode())
    arguments = ["run", "tsp", "--set", f"stimulus.path={name}", "-o", "t.h5", "--force"]
    if status:
        return cortimap(*arguments, status=status).stderr
    return cortimap.json(*arguments, "--no-report")["measures"]["tour_length"]


def test_a_tour_is_exported_in_tsplib_format(cortimap):
    assert run_on(cortimap, "s.tsp", "\ufeff" + (SQUARE + CORNERS).replace("\n", " \r\n")) == 40
    cortimap("export", "t.h5", "-o", "s.tour")
    words = (cortimap.folder / "s.tour").read_text().split("TOUR_SECTION")[1].split()
    assert words in (["1", "3", "2", "4", "-1", "EOF"], ["1", "4", "2", "3", "-1", "EOF"])


def test_a_table_of_places_is_toured(cortimap):
    assert run_on(cortimap, "a.csv", "id,Y,X\n7,0,0\n8,4,3\n9,0,3\n5,4,0\n") == 14
    assert run_on(cortimap, "one.csv", "east,north\n5,5\n5,5\n5,5\n") == 0
    around = "town,lat,lon\n" + "".join(f"t{lon},0,{lon}\n" for lon in (0, 170, -90, 90, -170))
    assert run_on(cortimap, "globe.csv", around) == pytest.approx(2 * math.pi * 6371, rel=1e-4)
    cortimap("export", "t.h5", "-o", "tour.csv")
    assert sorted(row["city"] for row in rows_of(cortimap.folder / "tour.csv")) == list("12345")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.tsp", SQUARE.replace("EUC_2D", "EXPLICIT"), "needs the cities' coordinates"),
        ("a.tsp", SQUARE + CORNERS[:-8], "has 3 cities, but its DIMENSION is"),
        ("a.tsp", SQUARE + CORNERS.replace("10 10", "10 ten"), "a.tsp:7"),
        ("a.csv", "a,b,c\n1,2,3\n4,2,6\n", "choose two with stimulus.columns"),
        ("a.csv", "x,y\n1,2\n4,\n", "city 2 lacks a coordinate"),
    ],
)
def test_bad_cities_are_refused(cortimap, name, text, cause):
    assert cause in run_on(cortimap, name, text, status=2)

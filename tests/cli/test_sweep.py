"""`cortimap sweep`, and the plots and reports of its folder."""

import csv
import statistics

import h5py
import numpy as np
import pytest
import xarray

SMALL = ("som", "--set", "steps=500", "--set", "lattice.shape=[4,4]")
RATES = ("--vary", "learning.rate=0.1,0.3")


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_each_run_is_the_one_that_run_gives(cortimap):
    shapes = ("--vary", "lattice.shape=[3,4],[5]")
    runs = cortimap.json("sweep", *SMALL, *RATES, *shapes, "--seeds", 2, "-o", "s")["runs"]
    summary = rows_of(cortimap.folder / "s/summary.csv")
    assert list(summary[0])[:3] == ["learning.rate", "lattice.shape", "seed"]
    assert len(summary) == len(list(cortimap.folder.glob("s/*.h5"))) == 8

    for run, row in zip(runs, summary, strict=True):
        settings = [f"--set={key}={row[key]}" for key in ("learning.rate", "lattice.shape")]
        alone = cortimap.json("run", *SMALL, *settings, "--seed", row["seed"], "--no-report")
        assert float(row["quantisation_error"]) == alone["measures"]["quantisation_error"]
        ours, theirs = (xarray.open_datatree(cortimap.folder / r["log"]) for r in (run, alone))
        xarray.testing.assert_identical(ours, theirs)


def test_the_chart_has_the_mean_and_its_interval(cortimap):
    cortimap("sweep", *SMALL, *RATES, "--seeds", 3, "-o", "s")
    cortimap("plot", "s", "quantisation_error", "-o", "chart.csv")
    values = [float(r["quantisation_error"]) for r in rows_of(cortimap.folder / "s/summary.csv")]
    first = rows_of(cortimap.folder / "chart.csv")[0]
    margin = 4.302653 * statistics.stdev(values[:3]) / 3**0.5  # Student's t for 2 degrees
    assert float(first["mean"]) == pytest.approx(statistics.mean(values[:3]))
    assert float(first["high"]) - float(first["mean"]) == pytest.approx(margin, rel=1e-4)

    cortimap("plot", "s", "quantisation_error", "--over-time", "-o", "course.csv")
    course = [
        r for r in rows_of(cortimap.folder / "course.csv") if r["series"].endswith(first["x"])
    ]
    assert float(course[0]["x"]) == 0
    assert float(course[0]["mean"]) != float(first["mean"])
    assert [course[-1][name] for name in ("mean", "low")] == [first["mean"], first["low"]]

    cortimap("plot", "s", "net", "-o", "nets.png")
    cortimap("report", "s", "-o", "again.html")
    report = (cortimap.folder / "s/report.html").read_text()
    assert (cortimap.folder / "again.html").read_text() == report
    assert "Final maps" in report


def test_finished_runs_are_kept_and_foreign_ones_refused(cortimap):
    cortimap("sweep", *SMALL, *RATES, "-o", "s")
    written = {log: log.stat().st_mtime_ns for log in cortimap.folder.glob("s/*.h5")}
    assert "skipped 2" in cortimap("sweep", *SMALL, *RATES, "--seeds", 2, "-o", "s").stderr
    assert len(rows_of(cortimap.folder / "s/summary.csv")) == 4

    other = ("sweep", *SMALL, *RATES, "--set", "steps=600", "-o", "s")
    assert "another config" in cortimap(*other, status=2).stderr
    assert all(log.stat().st_mtime_ns == time for log, time in written.items())
    cortimap(*other, "--force")
    assert all(log.stat().st_mtime_ns != time for log, time in written.items())


def test_a_failed_run_does_not_stop_the_others(cortimap):
    (cortimap.folder / "good.csv").write_text("a,b\n1,2\n3,5\n")
    files = ("--vary", "stimulus.path=absent.csv,good.csv")
    assert "absent.csv" in cortimap("sweep", *SMALL, *files, "-o", "s", status=1).stderr
    failed, finished = rows_of(cortimap.folder / "s/summary.csv")
    assert failed["quantisation_error"] == ""
    assert float(finished["quantisation_error"]) >= 0
    assert "did not finish" in (cortimap.folder / "s/report.html").read_text()


@pytest.mark.parametrize(
    "variation",
    ["learning.rat=1,2", "learning.rate=0.1,7", "learning.rate=0.1,0.1", "seed=1,2", "steps"],
)
def test_a_bad_grid_creates_nothing(cortimap, variation):
    cortimap("sweep", *SMALL, "--vary", variation, "-o", "s", status=2)
    assert not (cortimap.folder / "s").exists()


def test_branches_start_from_the_parents_state(cortimap):
    cortimap("run", *SMALL, "-o", "parent.h5")
    longer = ("--set", "steps=800", "--from", "parent.h5")
    runs = cortimap.json("sweep", *SMALL, *longer, *RATES, "-o", "s")["runs"]
    with h5py.File(cortimap.folder / "parent.h5") as parent:
        start = parent["state/weights"][-1]
    for run in runs:
        with h5py.File(cortimap.folder / run["log"]) as log:
            assert list(log["step"][[0, -1]]) == [500, 800]
            assert np.array_equal(log["state/weights"][0], start)
            assert log.attrs["parent"].endswith("parent.h5")

"""Networks with delays and loops, through the commands."""

import csv
import tomllib
from pathlib import Path

import h5py
import numpy as np
import pytest

LOOP = Path(__file__).parents[1] / "fixtures" / "networks" / "loop.toml"


def run(cortimap, *settings, log="run.h5", **options):
    changes = [f"--set={setting}" for setting in settings]
    return cortimap("run", LOOP, *changes, "-o", log, "--no-report", "--quiet", **options)


def maps_of(path, row=-1):
    with h5py.File(path) as log:
        return {name: array[row] for name, array in log["maps"].items() if array.ndim > 1}


@pytest.mark.parametrize("row", [1, 2, 3, 4])
def test_a_probe_of_a_log_finds_what_the_run_found_at_that_step(cortimap, tmp_path, row):
    """Radii, strengths and thresholds have other values at each of these steps."""
    run(cortimap, "measure.response=settled")
    cortimap("probe", "run.h5", "orientation", "--step", 30 * row, "-o", "probe.h5")
    found, recorded = maps_of(tmp_path / "probe.h5"), maps_of(tmp_path / "run.h5", row)
    np.testing.assert_allclose(found["selectivity"], recorded["selectivity"], rtol=0, atol=1e-5)


def test_present_uses_the_values_in_force(cortimap, tmp_path):
    def response(*settings):
        changes = [f"--set={setting}" for setting in settings]
        cortimap("present", "run.h5", "blob", "--step", 90, *changes, "-o", "seen.h5", "--force")
        return maps_of(tmp_path / "seen.h5")["v2"]

    run(cortimap)
    in_force = [
        f"projection.feedback.strength={0.1 * 3**0.75}",
        f"projection.pool.radius={0.3 / 3**0.75}",
        f"sheet.v2.threshold={0.01 * 5**0.75}",
        "sheet.retina.threshold=0.05",
    ]
    usual = response()
    np.testing.assert_allclose(usual, response(*in_force), rtol=0, atol=1e-6)
    for first in ("projection.feedback.strength=0.1", "projection.pool.radius=0.3"):
        assert np.abs(usual - response(first)).max() > 1e-4


ISLAND = ["sheet.a.side=1", "sheet.b.side=1", 'projection.there={from="a", to="b"}']
MISWIRED = [
    (["projection.onward.to=v3"], ["projection.onward.to", "[sheet.v3]"]),
    (["projection.onward.from=V1"], ["projection.onward.from", "did you mean 'v1'"]),
    (["projection.onward.from=[]"], ["projection.onward.from", "names no sheet"]),
    (['projection.onward.from=["retina", "v1"]'], ["retina and v1", "differ"]),
    (['projection.v1={from="v1", to="v2"}'], ["projection.v1", "name of a sheet"]),
    (['projection.own={from="retina", to="retina"}'], ["projection.own", "lateral", "retina"]),
    (['projection.down={from="v1", to="retina"}'], ["no sheet to take the stimulus"]),
    ([*ISLAND, 'projection.back={from="b", to="a", delay=1}'], ["no input sheet drives", "a, b"]),
    (["sheet.spare.side=1"], ["sheet.spare", "no projection"]),
    (["projection.afferent.delay=[2, 1]"], ["projection.afferent.delay", "rising"]),
    (["projection.pool.strength=-1"], ["projection.pool.strength"]),
    (["projection.echo.inner_radius=0.5"], ["projection.echo.inner_radius", "no weight"]),
    (["projection.onward.patch=2"], ["projection.onward.patch", "larger than v2"]),
    (["projection.afferent.group=g", "projection.feedback.group=g"], ["feedback", "afferent"]),
    (["sheet.v2.outline_radius=0.001"], ["sheet.v2", "no unit"]),
    (["sheet.v2.outline=[[0, 0], [1, 1]]"], ["sheet.v2.outline", "three or more"]),
    (["sheet.v2.mask=absent.png"], ["absent.png"]),
    (["sheet.v2.gain_control=true"], ["sheet.v2.gain_control", "time_constant"]),
    (
        ["sheet.ear.homeostasis=true", 'projection.sound={from="ear", to="v2"}'],
        ["sheet.ear.homeostasis"],
    ),
    (["sheet.v1.threshold={from=0.1, to=0.2}"], ["sheet.v1.threshold", "homeostasis"]),
    (["periodic=true"], ["sheet.v1.side", "periodic"]),
    (['lesion.sheet=[{row=[0, 1]}, {name="v9", row=[0, 1]}]'], ["lesion.sheet.name", "v9"]),
    (["projection.afferent.radius=0.1"], ["step 60", "afferent/weights"]),
    (["sheet.v1.density=1500"], ["GB of memory"]),
    (
        [
            "sheet.retina.density=2000",
            "projection.afferent.radius=0",
            "projection.afferent.delay=1000",
        ],
        ["GB of memory"],
    ),
]


@pytest.mark.parametrize(("settings", "words"), MISWIRED, ids=[case[0][-1] for case in MISWIRED])
def test_a_miswired_network_is_refused_before_any_output(cortimap, tmp_path, settings, words):
    message = run(cortimap, *settings, status=2).stderr
    assert [word for word in words if word not in message] == [], message
    assert not list(tmp_path.iterdir())


def test_help_has_the_rules_and_responses_with_their_keys(cortimap):
    listed = cortimap("list").stdout
    for name, key in [("bcm", "sliding_rate"), ("trace", "trace_rate"), ("power", "exponent")]:
        assert f"\n  {name} " in listed
        assert key in cortimap("describe", name).stdout


@pytest.mark.parametrize("name", ["network", "bcm", "sigmoid"])
def test_a_starter_config_runs(cortimap, tmp_path, name):
    text = cortimap("new", name).stdout
    assert tomllib.loads(text)["model"] == "network"
    (tmp_path / "mine.toml").write_text(text)
    cortimap("run", "mine.toml", "--set", "steps=5", "-o", "run.h5", "--no-report")


def test_the_wiring_is_drawn_from_the_log(cortimap, tmp_path):
    name = "<b>a,&amp;"
    run(cortimap, "steps=4", f'projection."{name}"={{from="retina", to="v2", rate=0}}')
    cortimap("plot", "run.h5", "wiring", "-o", "wiring.csv")
    with (tmp_path / "wiring.csv").open() as table:
        assert [row[1:] for row in csv.reader(table)][1:] == [
            ["afferent (delay 0, 1, 3)", "retina", "v1", "excitatory", "true"],
            ["excitatory", "v1", "v1", "excitatory", "true"],
            ["inhibitory", "v1", "v1", "inhibitory", "true"],
            ["onward", "v1", "v2", "excitatory", "true"],
            ["pool", "v2", "v2", "dividing", "false"],
            ["feedback", "v2", "v1", "both signs", "true"],
            ["echo (delay 2)", "v2", "v1", "inhibitory", "false"],
            [name, "retina", "v2", "excitatory", "false"],
        ]
    cortimap("plot", "run.h5", "wiring", "-o", "wiring.png")
    cortimap("plot", "run.h5", "-o", "first.png")
    assert (tmp_path / "first.png").read_bytes() != (tmp_path / "wiring.png").read_bytes()
    cortimap("report", "run.h5", "-o", "run.html")
    page = (tmp_path / "run.html").read_text()
    assert "Wiring</h3>" in page
    assert name not in page

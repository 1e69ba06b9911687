"""What an earlier release stored still opens, whole."""

import csv
import io
import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "version_1"
FINISHED = ["competitive", "goodhill", "hierarchy", "network", "table"]


@pytest.fixture(autouse=True)
def copies(tmp_path):
    shutil.copytree(FIXTURES, tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize("name", [*FINISHED, "killed", "stopped"])
def test_every_measure_and_figure_is_read(cortimap, tmp_path, name):
    summary = cortimap.json("analyze", f"{name}.h5")
    assert summary["complete"] == (name in FINISHED)
    with h5py.File(tmp_path / f"{name}.h5", swmr=name == "killed") as log:
        last = len(log["step"]) - 1
        for measure, series in log["measures"].items():
            assert summary["measures"][measure] == (
                None if np.isnan(series[last]) else series[last]
            )
        figures = [figure["name"] for figure in json.loads(log.attrs["figures"])]
    cortimap("report", f"{name}.h5")
    for figure in figures if name in FINISHED else ():
        cortimap("plot", f"{name}.h5", figure, "--dpi", 40, "-o", "figure.png", "--force")
    assert (tmp_path / f"{name}.h5").read_bytes() == (FIXTURES / f"{name}.h5").read_bytes()


@pytest.mark.parametrize("name", FINISHED)
def test_the_whole_state_goes_on_in_a_branch(cortimap, tmp_path, name):
    with h5py.File(tmp_path / f"{name}.h5") as log:
        config = log.attrs["config"].replace("/data/", f"{cortimap.project}/data/")
        steps = log.attrs["steps"]
    (tmp_path / "same.toml").write_text(config)
    longer = ("--set", f"steps={steps + 1}", "--no-report")
    cortimap("run", "same.toml", "--from", f"{name}.h5", *longer, "-o", "branch.h5")
    with h5py.File(tmp_path / f"{name}.h5") as old, h5py.File(tmp_path / "branch.h5") as new:

        def compare(path, array):
            if isinstance(array, h5py.Dataset):
                np.testing.assert_allclose(new["state"][path][0], array[-1], 1e-5, 1e-7)

        old["state"].visititems(compare)


def test_a_map_places_rows_as_it_did(cortimap, tmp_path):
    placed = cortimap("map", "table.h5", cortimap.project / "data" / "iris.csv").stdout
    then = list(csv.DictReader(io.StringIO((tmp_path / "table_winners.csv").read_text())))
    assert [
        {key: row[key] for key in then[0]} for row in csv.DictReader(io.StringIO(placed))
    ] == then


def test_a_stopped_run_goes_on_from_its_checkpoint(cortimap, tmp_path):
    for name in ("stopped.h5", "stopped.h5.checkpoint"):
        with h5py.File(tmp_path / name, "r+") as file:
            file.attrs["config"] = file.attrs["config"].replace(
                "/data/", f"{cortimap.project}/data/"
            )
            if "input_names" in file.attrs:
                file.attrs["input_names"] = [f"{cortimap.project}/data/iris.csv"]
                before = file["measures/quantisation_error"][:]
    assert cortimap.json("resume", "stopped.h5", "--no-report")["complete"]
    with h5py.File(tmp_path / "stopped.h5") as log:
        assert len(before) > 1
        assert log["measures/quantisation_error"][: len(before)].tobytes() == before.tobytes()
        # A newer measure shows that the first snapshots were kept, not taken again.
        layout = log["measures/class_layout"][:]
        assert np.isnan(layout[: len(before)]).all()
        assert layout[-1] > 0


def test_a_newer_format_is_refused(cortimap, tmp_path):
    with h5py.File(tmp_path / "table.h5", "r+") as log:
        log.attrs["format_version"] = 2
    assert "upgrade cortimap" in cortimap("analyze", "table.h5", status=2).stderr

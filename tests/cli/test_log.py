"""The run log, as other programs see it and as it survives a run's failure."""

import resource
import signal
import time

import h5py
import numpy as np
import pytest
import xarray as xr

# About a second of training each.
LONG_RUNS = {
    "som": ("--set", "steps=1_500_000"),
    "goodhill": ("--set", "steps=150_000", "--set", "lattice.shape=[12, 12]"),
}


def long_run(config, log):
    return ("run", config, *LONG_RUNS[config], "-o", log, "--no-report", "--quiet")


def interrupt(cortimap, config, how):
    """Signals a run once it has written a checkpoint. Gives its exit status and its stderr."""
    often = ("--set", "record.checkpoint_seconds=0.1")
    with cortimap.start(*long_run(config, "broken.h5"), *often) as process:
        while not (cortimap.folder / "broken.h5.checkpoint").exists():
            assert process.poll() is None, "the run ended before its first checkpoint"
            time.sleep(0.005)
        process.send_signal(how)
        errors = process.communicate(timeout=60)[1]
    return process.returncode, errors


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
@pytest.mark.parametrize("config", ["goodhill", "lines", "homunculus", "som"])
def test_xarray_opens_the_log_with_named_dimensions(cortimap, tmp_path, config, engine):
    cortimap("run", config, "--set", "steps=2", "-o", "run.h5", "--no-report")
    with xr.open_datatree(tmp_path / "run.h5", engine=engine) as log:
        assert log.attrs["format"] == "cortimap-run"
        assert list(log["step"].values) == [0, 1, 2]
        for group in log.subtree:
            for name, array in group.data_vars.items():
                assert not any("phony" in dimension for dimension in array.dims), name
                assert array.attrs["long_name"] and array.attrs["units"], name
                array.load()
        if config == "goodhill":
            assert log["state/weights"].dims == ("kept", "row", "column", "eye", "y", "x")
            assert log["maps/ocularity"].dims == ("snapshot", "row", "column")
            assert log["measures/stripe_width"].dtype == np.float64


def test_h5py_reads_weights_in_the_datas_own_units(cortimap, tmp_path):
    (tmp_path / "data.csv").write_text("low,high\n1,5000\n2,7000\n3,6000\n")
    data = ("--set", "stimulus.path=data.csv", "--set", "stimulus.scale=standard")
    cortimap("run", "som", *data, "--set", "steps=50", "--seed", 4, "-o", "run.h5", "--no-report")
    with h5py.File(tmp_path / "run.h5") as log:
        assert (log.attrs["format_version"], log.attrs["seed"]) == (1, 4)
        weights = log["state/weights"]
        assert [axis[0].name for axis in weights.dims] == ["/kept", "/row", "/column", "/feature"]
        assert 5000 <= weights[-1, :, :, 1].min() < weights[-1, :, :, 1].max() <= 7000


@pytest.mark.parametrize("config", LONG_RUNS)
def test_a_killed_or_stopped_run_resumes_to_the_same_bits(cortimap, tmp_path, config):
    cortimap(*long_run(config, "unbroken.h5"))
    for how, status in [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 1)]:
        ended, errors = interrupt(cortimap, config, how)
        assert ended == status
        assert how == signal.SIGKILL or "cortimap resume broken.h5" in errors

        assert not cortimap.json("analyze", "broken.h5")["complete"]
        with h5py.File(tmp_path / "broken.h5", swmr=how == signal.SIGKILL) as log:
            assert np.isfinite(log["state/weights"][len(log["state/step"]) - 1]).all()

        cortimap("resume", "broken.h5", "--no-report")
        with h5py.File(tmp_path / "broken.h5") as log, h5py.File(tmp_path / "unbroken.h5") as same:
            for name in ["step", "state/weights", *(f"measures/{m}" for m in same["measures"])]:
                assert log[name][...].tobytes() == same[name][...].tobytes(), name
        assert sorted(path.name for path in tmp_path.iterdir()) == ["broken.h5", "unbroken.h5"]
        (tmp_path / "broken.h5").unlink()


def test_resume_with_no_checkpoint_starts_again(cortimap, tmp_path):
    expected = cortimap.json(*long_run("som", "unbroken.h5"))["measures"]
    interrupt(cortimap, "som", signal.SIGKILL)
    (tmp_path / "broken.h5.checkpoint").unlink()
    assert cortimap.json("resume", "broken.h5", "--no-report")["measures"] == expected


def test_a_finished_log_that_was_cut_short_is_refused(cortimap, tmp_path):
    cortimap("run", "som", "--set", "steps=50", "-o", "run.h5", "--no-report")
    (tmp_path / "cut.h5").write_bytes((tmp_path / "run.h5").read_bytes()[:-1000])
    assert "truncated" in cortimap("analyze", "cut.h5", status=2).stderr


@pytest.mark.parametrize("limit", [1000, 200_000])
@pytest.mark.parametrize("checkpoint_seconds", [0, 30])
def test_a_file_size_limit_gives_one_line(cortimap, tmp_path, limit, checkpoint_seconds):
    result = cortimap(
        *("run", "som", "--set", "steps=2000", "-o", "run.h5", "--quiet"),
        *("--set", f"record.checkpoint_seconds={checkpoint_seconds}"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        status=1,
    )
    assert len(result.stderr.splitlines()) == 1
    assert "run.h5" in result.stderr
    if (tmp_path / "run.h5").exists():
        resumed = cortimap.json("resume", "run.h5", "--no-report")
        unbroken = cortimap.json("run", "som", "--set", "steps=2000", "--no-report")
        assert resumed["measures"] == unbroken["measures"]

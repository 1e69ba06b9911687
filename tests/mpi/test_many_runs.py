"""Sweeps and claims over ranks and shards."""

import csv
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

SWEEP = ("sweep", "som", "--vary", "lattice.shape=[4,4],[5,6]", "--seeds", 4, "--no-report")
SHORT = ("--set", "steps=3000", "--set", "learning.rate={ from = 0.4, time_constant = 900 }")
LONG = ("--set", "steps=5_000_000", "--set", "record.checkpoint_seconds=0.05")


def assert_same_sweeps(a, b):
    assert (a / "summary.csv").read_text() == (b / "summary.csv").read_text()
    assert sorted(log.name for log in a.glob("*.h5")) == sorted(log.name for log in b.glob("*.h5"))
    for log in a.glob("*.h5"):
        with h5py.File(log) as one, h5py.File(b / log.name) as other:
            assert one.attrs["config"] == other.attrs["config"]
            np.testing.assert_array_equal(one["state/weights"], other["state/weights"])


def wait_until(process, has_happened):
    while not has_happened():
        assert process.poll() is None, process.communicate()
        time.sleep(0.005)


def signal_ranks(process, number):
    """As a scheduler does."""
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
    for child in children.split():
        os.kill(int(child), number)
    return process.communicate(timeout=60)[1]


def test_the_plain_program_loads_no_mpi(cortimap):
    libraries = subprocess.run(["ldd", cortimap.path], capture_output=True, text=True, check=True)
    assert "libhdf5" in libraries.stdout
    assert "libmpi" not in libraries.stdout


@pytest.mark.parametrize(("ranks", "threads"), [(1, 2), (2, 1), (3, 2)])
def test_ranks_give_the_sweep_of_one_process(cortimap, mpirun, tmp_path, ranks, threads):
    alone = cortimap(*SWEEP, *SHORT, "-o", "alone")
    shared = mpirun(ranks, *SWEEP, *SHORT, "--threads", threads, "-o", "shared")
    assert shared.stdout == alone.stdout
    assert_same_sweeps(tmp_path / "alone", tmp_path / "shared")


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_sweep_goes_on_and_repeats_nothing(cortimap, mpirun, tmp_path, number):
    command = (*SWEEP[:2], "--set", "lattice.shape=[4,4]", "--seeds", 4, "--no-report", *LONG)
    folder = tmp_path / "killed"
    process = mpirun.start(2, *command, "-o", folder)
    wait_until(process, (folder / "seed=3.h5.checkpoint").exists)
    signal_ranks(process, number)
    assert process.returncode != 0
    unfinished = {path.stem for path in folder.glob("*.checkpoint")}
    finished = {
        log: log.stat().st_mtime_ns
        for log in folder.glob("seed=[12].h5")
        if log.name not in unfinished
    }
    assert finished
    assert "skipped" in mpirun(3, *command, "-o", folder).stderr
    assert finished == {log: log.stat().st_mtime_ns for log in finished}
    cortimap(*command, "-o", "whole")
    assert_same_sweeps(tmp_path / "whole", folder)


def test_a_failed_run_on_any_rank_is_named_with_its_line(mpirun, tmp_path):
    (tmp_path / "mine.toml").write_text('model = "som"\nsteps = 9\n[learning]\nwinners = 20\n')
    vary = ("--vary", "lattice.shape=[2,2],[5,5]", "--seeds", 30)
    error = mpirun(3, "sweep", "mine.toml", *vary, "-o", "sweep", status=1).stderr
    assert "30 of 60 runs failed" in error
    assert error.count("mine.toml:4:") == 30


def test_a_mistake_is_told_once(mpirun):
    error = mpirun(3, "sweep", "som", "--set", "step=5", "-o", "sweep", status=2).stderr
    assert error.count("did you mean 'steps'") == 1


@pytest.mark.parametrize("ranks", [2, 3])
def test_ranks_give_the_verdicts_of_one_process(cortimap, mpirun, tmp_path, ranks):
    command = ("reproduce", "lines", "animals", "--quick")
    assert mpirun(ranks, *command, "-o", "shared.html").stdout == cortimap(*command).stdout
    assert (tmp_path / "shared.html").read_text().count("<img") > 1
    assert not list(tmp_path.glob("**/unfinished-claims-*"))


def test_killed_claims_go_on(cortimap, mpirun, tmp_path):
    command = ("reproduce", "goodhill", "--quick", "--no-report", "--json")
    process = mpirun.start(2, *command)
    journals = lambda: [path.read_text() for path in tmp_path.glob("runs/*/finished.txt")]  # noqa: E731
    wait_until(process, lambda: "".join(journals()).count("\n") > 4)
    signal_ranks(process, signal.SIGKILL)
    (journal,) = tmp_path.glob("runs/*/finished.txt")
    lines = journal.read_text().split("\n")[1:-1]
    journal.write_text("\n".join(lines)[:-3])  # as if the last had been cut short
    again = mpirun(2, *command)
    assert f"skipped {len(lines) - 1} runs" in again.stderr
    assert json.loads(again.stdout) == json.loads(cortimap(*command).stdout)


@pytest.mark.parametrize("first", [0, 1])
def test_shards_share_a_folder(cortimap, tmp_path, first):
    cortimap(*SWEEP, *SHORT, "-o", "whole")
    shards = [
        cortimap.start(*SWEEP, *SHORT, "--shard", f"{first + i}/3", "-o", "parts") for i in range(3)
    ]
    for shard in shards:
        assert shard.communicate() and shard.returncode == 0
    assert_same_sweeps(tmp_path / "whole", tmp_path / "parts")


def test_report_merges_the_shards_and_names_what_is_missing(cortimap, tmp_path):
    for shard in ("0/4", "1/4", "3/4"):
        assert "2 of the 8 runs" in cortimap(*SWEEP, *SHORT, "--shard", shard, "-o", "parts").stderr
    missing = cortimap("report", "parts").stderr
    assert missing.count("has no log") == missing.count("seed=3.h5") == 2
    assert "seed=3.h5" in (tmp_path / "parts" / "report.html").read_text()
    rows = list(csv.DictReader((tmp_path / "parts" / "summary.csv").read_text().splitlines()))
    assert [row["seed"] for row in rows if not row["quantisation_error"]] == ["3", "3"]
    other = cortimap(*SWEEP, "--set", "steps=5", "--shard", "2/4", "-o", "parts", status=2)
    assert "another config" in other.stderr


@pytest.mark.parametrize("shard", ["4/3", "-1/3", "1/0", "1", "1/2/3", "a/b", "/2"])
def test_a_bad_shard_is_refused(cortimap, tmp_path, shard):
    assert "I/N" in cortimap(*SWEEP, f"--shard={shard}", "-o", "parts", status=2).stderr
    assert not (tmp_path / "parts").exists()

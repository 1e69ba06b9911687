"""A run that is killed, stopped or starved of room loses nothing that it had committed.

CORTIMAP_KILLS sets how many times each model is killed.
"""

import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

KILLS = int(os.environ.get("CORTIMAP_KILLS", "2"))
TABLE = ["stimulus.kind=file", "stimulus.path=data.npy", "stimulus.scale=standard"]
SLOWER = 'phase.slow={ at = 0.5, set = { "learning.sigma" = 2 } }'
# A config and its changes, for about a second of training.
RUNS = {
    "online": ("som", "steps=6_000_000", "lattice.shape=[10, 10]"),
    "delayed": ("som", *TABLE, "steps=400_000", "lattice.shape=[24, 24]", SLOWER),
    "batch": ("som", *TABLE, "learning.rule=batch", "steps=150", "lattice.shape=[30, 30]", SLOWER),
    "lvq": ("lvq_letters", "steps=1_500_000"),
    "competitive": ("lines", "steps=1_200_000"),
    "goodhill": ("goodhill", "steps=150_000"),
    "network": ("gcal", "steps=600", "record.snapshots=4", "record.baseline=300"),
    "loop": (Path(__file__).parents[1] / "fixtures/networks/loop.toml", "steps=2000"),
    "hierarchy": ("hierarchy",),
    "lexicon": ("lexicon", "steps=47_400"),
    "ring": ("tsp", "stimulus.cities=25_000"),
}


@pytest.fixture(autouse=True)
def table(tmp_path):
    np.save(tmp_path / "data.npy", np.random.default_rng(0).normal(5, 2, (20_000, 48)))


def command(name, log, *more):
    config, *changes = RUNS[name]
    options = [f"--set={change}" for change in (*changes, *more)]
    return ("run", config, *options, "-o", log, "--no-report", "--quiet")


def committed(path):
    """The bytes of every committed row, by array."""
    arrays = {}
    with h5py.File(path, swmr=True) as log:

        def note(name, array):
            counted = {"maps": "step", "measures": "step", "state": "state/step"}
            if isinstance(array, h5py.Dataset) and name.split("/")[0] in counted:
                arrays[name] = array[: len(log[counted[name.split("/")[0]]])].tobytes()

        log.visititems(note)
    return arrays


def wait_for(path, process):
    while not path.exists() and process.poll() is None:
        time.sleep(0.001)


@pytest.mark.parametrize("name", RUNS)
def test_random_kills_lose_nothing(cortimap, tmp_path, name):
    chance = random.Random(name)
    often = "record.checkpoint_seconds=0.05"
    cortimap(*command(name, "whole.h5", often))
    whole = committed(tmp_path / "whole.h5")
    log = tmp_path / "broken.h5"
    kills = 0
    for _ in range(20 * KILLS):
        resume = ("resume", log.name, "--no-report", "--quiet")
        with cortimap.start(*(resume if log.exists() else command(name, log.name, often))) as run:
            wait_for(log, run)
            # A checkpoint, and a log that is being resumed, are first written under these names.
            aim = chance.choice(["", "", ".checkpoint.tmp", ".tmp"])
            if aim:
                wait_for(log.with_name(log.name + aim), run)
            time.sleep(chance.uniform(0, 0.002 if aim else 0.5))
            run.kill()
            errors = run.communicate()[1]
        assert run.returncode in (0, -signal.SIGKILL), errors
        kills += run.returncode != 0
        if kills == KILLS:
            assert all(whole[array].startswith(rows) for array, rows in committed(log).items())
            cortimap(*resume)
        found = committed(log)
        assert all(whole[array].startswith(rows) for array, rows in found.items())
        if cortimap.json("analyze", log.name)["complete"]:
            assert found == whole
            log.unlink()
        if kills == KILLS:
            break
    assert kills == KILLS
    assert not log.exists()


def test_a_signal_abandons_a_long_batch_pass(cortimap, tmp_path):
    """Its first pass would take minutes. How soon it stops is a matter for a benchmark."""
    np.save(tmp_path / "data.npy", np.random.default_rng(0).random((1_500_000, 16), np.float32))
    large = ("lattice.shape=[400, 400]", "learning.metric=manhattan", "record.state=last")
    with cortimap.start(*command("batch", "run.h5", *large)) as run:
        wait_for(tmp_path / "run.h5", run)
        run.send_signal(signal.SIGINT)
        errors = run.communicate(timeout=30)[1]
    assert "stopped at step 0; to go on: cortimap resume run.h5" in errors
    assert (tmp_path / "run.h5.checkpoint").exists()


@pytest.mark.parametrize("name", ["delayed", "batch"])
def test_a_live_log_is_read_but_not_taken_over(cortimap, tmp_path, name):
    with cortimap.start(*command(name, "run.h5", "steps=1_000_000_000")) as run:
        try:
            wait_for(tmp_path / "run.h5", run)
            assert not cortimap.json("analyze", "run.h5")["complete"]
            cortimap("report", "run.h5")
            assert "another run is writing" in cortimap("resume", "run.h5", status=2).stderr
            second = cortimap(*command(name, "run.h5"), "--force", status=2)
            assert "another run is writing" in second.stderr
        finally:
            run.kill()
    cortimap("report", "run.h5", "--force")
    np.save(tmp_path / "data.npy", np.ones((5, 48)))
    assert "data.npy has changed" in cortimap("resume", "run.h5", status=2).stderr


@pytest.mark.parametrize("share", [0.3, 0.6, 0.9])
def test_a_full_disk_leaves_a_log_that_resumes(cortimap, tmp_path, share):
    """A limit on a file's size fails the same writes as a full disk."""
    arguments = command("goodhill", "run.h5", "steps=40_000", "record.checkpoint_seconds=0")
    cortimap(*arguments)
    whole = committed(tmp_path / "run.h5")
    limit = int(share * (tmp_path / "run.h5").stat().st_size)
    (tmp_path / "run.h5").unlink()
    failed = cortimap(
        *arguments,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        status=1,
    )
    assert len(failed.stderr.splitlines()) == 1
    assert "File too large" in failed.stderr
    cortimap("resume", "run.h5", "--no-report")
    assert committed(tmp_path / "run.h5") == whole


def test_an_output_that_cannot_be_made_gives_one_line(cortimap):
    failed = cortimap("run", "lines", "-o", "data.npy/run.h5", status=2)
    assert failed.stderr.count("\n") == 1
    assert "data.npy/run.h5: cannot be written" in failed.stderr


def test_a_closed_output_is_a_failure(cortimap):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        failed = subprocess.run([cortimap.path, "list"], stdout=full, stderr=subprocess.PIPE)
    assert failed.returncode == 1

"""Maps and states are read a snapshot at a time, and otherwise behave as NumPy arrays."""

import copy
import gc
import pickle
import signal
import time

import cortimap as cm
import h5py
import numpy as np
import pytest
from matplotlib.figure import Figure

SMALL = {
    "model": "som",
    "steps": 600,
    "lattice": {"shape": (4, 5)},
    "record": {"snapshots": 6, "state": "all"},
}


@pytest.fixture
def run(tmp_path):
    return cm.run(SMALL, output=tmp_path / "run.h5")


@pytest.fixture
def weights(run):
    with h5py.File(run) as log:
        return log["state/weights"][:]


@pytest.fixture
def steps_read(monkeypatch):
    """The step of every read of the weights."""
    steps, read = [], cm._core.Recording.read

    def counted(log, path, step):
        if path == "state/weights":
            steps.append(step)
        return read(log, path, step)

    monkeypatch.setattr(cm._core.Recording, "read", counted)
    return steps


def assert_same(ours, expected):
    assert type(ours) is type(expected)
    np.testing.assert_array_equal(ours, expected, strict=True)


def test_an_index_reads_only_its_snapshots(run, steps_read):
    snapshots = run.state["weights"]
    assert len(snapshots) == len(run.state_steps) > 4
    assert not hasattr(snapshots, "_repr_html_")
    snapshots[-1], snapshots[1:3, 0], snapshots[[4, 0]], snapshots[2, 0, 0], snapshots[2, 1, 1]
    assert steps_read == list(run.state_steps[[-1, 1, 2, 4, 0, 2]])


def test_a_tree_reads_only_what_is_selected(run, weights, steps_read):
    tree = run.to_xarray().copy(deep=True)
    repr(tree)
    assert steps_read == [0]  # for the shape
    lazy, steps = tree["state/weights"], run.state_steps
    assert_same(lazy.isel(kept=-1).values, weights[-1])
    assert_same(lazy.set_xindex("step").sel(step=steps[2]).values, weights[2])
    chosen = lazy.isel(kept=[1, 4], row=2, column=[3, 0, 1], feature=[1])
    assert_same(chosen.values, weights[[1, 4], 2][:, [3, 0, 1], 1:2])
    assert steps_read[1:] == list(steps[[-1, 2, 1, 4]])
    assert lazy[3, 1, 2, 0] == weights[3, 1, 2, 0]
    assert_same(pickle.loads(pickle.dumps(tree))["state/weights"].values, weights)


def test_every_kind_of_index_gives_what_numpy_gives(run, weights):
    s = np.s_
    keys = [s[-1], np.int64(2), s[::-2], s[3:3], s[3:3, 0], s[:, 1, 2, 0], s[1, 2, 3, 0], s[..., 0]]
    keys += [s[[0, 0, -1]], s[[1, 2], :, 3], s[[1, 2], [0, 3]], s[1, :, [0, 2]], s[:, None, ..., 1]]
    keys += [weights > 0.5, weights[:, 0, 0, 0] > 0.3, s[-1, weights[0] > 0.5], None, (), True, []]
    for key in keys:
        assert_same(run.state["weights"][key], weights[key])
    with pytest.raises(IndexError):
        run.state["weights"][len(weights)]


def test_they_serve_where_an_array_does(run, weights):
    def changed(array):
        array[0, 1] = 7
        array *= 2
        return array[0]

    uses = [
        lambda a: 1 - a * a / weights,
        lambda a: a == weights,
        lambda a: a @ np.ones(2),
        lambda a: (a.shape, a.dtype, a.ndim, a.size, len(a), 2 in a, str(a)).__repr__(),
        lambda a: a.mean(axis=0).T,
        lambda a: a.reshape(len(a), -1),
        lambda a: np.diff(a, axis=0),
        lambda a: np.maximum.reduce(a),
        lambda a: np.asarray(a, np.float64),
        lambda a: np.stack(list(reversed(a))) + np.stack(list(a)),
        lambda a: pickle.loads(pickle.dumps(a)),
        np.concatenate,
        copy.deepcopy,
        changed,
    ]
    for use in uses:
        assert_same(use(run.state["weights"]), use(weights.copy()))
    line = cm.run(SMALL, {"lattice.shape": [9]}, output=run.path.with_name("line.h5")).maps["hits"]
    assert_same(np.asarray(Figure().subplots().imshow(line).get_array()), line[:])


def test_a_log_that_was_replaced_is_refused_even_with_the_same_config(tmp_path):
    def train():
        config = {**SMALL, "stimulus": {"path": str(tmp_path / "data.npy")}}
        return cm.run(config, output=tmp_path / "run.h5", force=True)

    np.save(tmp_path / "data.npy", np.eye(3))
    run = train()
    unread, tree, loaded = run.state["weights"], run.to_xarray(), run.state["weights"]
    before = np.array(loaded)
    np.save(tmp_path / "data.npy", 1 - np.eye(3))
    assert train().config == run.config
    for read in (lambda: unread[-1], tree["state/weights"].load):
        with pytest.raises(cm.InputError, match="has changed since"):
            read()
    assert_same(loaded[-1], before[-1])


def test_a_run_that_goes_on_leaves_an_array_the_snapshots_that_it_had(cortimap, tmp_path):
    config = ("som", "--set=steps=1_500_000", "--set=record.checkpoint_seconds=0.05")
    with cortimap.start("run", *config, "-o", "run.h5", "--no-report", "--quiet") as process:
        while not (tmp_path / "run.h5.checkpoint").exists():
            assert process.poll() is None, "the run ended before its first checkpoint"
            time.sleep(0.005)
        process.send_signal(signal.SIGSTOP)
        try:
            run = cm.open(tmp_path / "run.h5")
            early = run.maps["hits"]
            expected = early[:]
        finally:
            process.kill()
    cm.resume(run)
    assert len(run.maps["hits"]) > len(early)
    assert_same(early[:], expected)
    with h5py.File(run, "r+") as log:  # as if another run of this config had taken its place
        next(iter(log["measures"].values()))[0] = 123
    with pytest.raises(cm.InputError, match="has changed since"):
        early[0]


def test_an_array_keeps_the_temporary_log_of_an_estimator():
    snapshots = cm.SOM((2, 3)).fit(np.eye(8)).run_.state["weights"]
    gc.collect()
    assert snapshots[-1].shape == (2, 3, 8)


def test_a_simulations_tree_stays_as_it_was():
    simulation = cm.Simulation(SMALL)
    simulation.advance(50)
    tree, weights = simulation.to_xarray(), simulation.state["weights"]
    simulation.advance(50)
    np.testing.assert_array_equal(tree["state/weights"].isel(kept=-1), weights)

"""Messages name Python's arguments, not the command line's options."""

import cortimap as cm
import numpy as np
import pytest

SMALL = {"model": "som", "steps": 20, "lattice": {"shape": [3, 3]}}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def message_of(call, *arguments, **keywords):
    with pytest.raises(cm.InputError) as caught:
        call(*arguments, **keywords)
    assert "--" not in str(caught.value)
    return str(caught.value)


def test_of_runs(tmp_path):
    run = cm.run(SMALL, output="a.h5")
    assert message_of(cm.run, SMALL, output="a.h5").endswith("with force=True")
    assert message_of(cm.run, SMALL, {"steps": 10}, parent=run).endswith("an earlier step=")
    assert message_of(cm.run, SMALL, step=10) == "step= goes with parent="
    (tmp_path / "a.html").write_text("mine")
    assert message_of(run.report).endswith("with force=True")
    assert message_of(run.present, [0, 0], set={"learning.rte": 1}).startswith("set: learning.rte")
    with (tmp_path / "large.toml").open("wb") as file:
        file.truncate(10**9)
    assert message_of(cm.run, "large.toml").endswith('with set={"stimulus.path": FILE}')


def test_of_a_ring_that_is_stopped():
    def stop(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cm.run({"model": "ring", "steps": 10**9}, output="a.h5", progress=stop)
    assert message_of(cm.open("a.h5").export, "a.tour").endswith("with cortimap.resume(...)")


def test_of_sweeps():
    cm.sweep(SMALL, {"steps": [10, 20]}, output="s")
    assert message_of(cm.sweep, SMALL, {"learning.sigma": [1]}, output="s").endswith("force=True")
    assert message_of(cm.sweep, SMALL, {"seed": [1, 2]}).endswith("with seed= and seeds=")
    assert message_of(cm.sweep, SMALL, {"steps": [1, 1]}) == "vary: steps=1,1: 1 is given twice"
    assert message_of(cm.sweep, SMALL, {"stps": [1]}).startswith("vary: stps=1")
    chart = cm.plot("s", "quantisation_error", step=10, over_time=True)
    assert message_of(chart.save, "a.png").startswith("over_time=True charts all steps")
    net = cm.plot("s", "net", over_time=True)
    assert message_of(net.save, "a.png").startswith("over_time=True needs")


def test_of_measures():
    angles = np.random.default_rng(0).uniform(size=(32, 32))
    assert 'give angles="radians" or "degrees"' in message_of(cm.measures.orientation, angles)
    assert message_of(cm.measures.orientation, angles * np.pi, equal_eyes=0).startswith(
        "equal_eyes="
    )
    with pytest.warns(UserWarning, match="give equal_eyes=$"):
        cm.measures.ocular_dominance(2 + np.cos(np.arange(64) * np.pi / 4) * np.ones((64, 1)))


def test_the_users_own_words_stay_as_they_are():
    cm.run(SMALL, output="--force.h5")
    with pytest.raises(cm.InputError, match=r"--force\.h5: exists.*force=True"):
        cm.run(SMALL, output="--force.h5")
    with pytest.raises(cm.InputError, match="'--equal-eyes'"):
        cm.measures.orientation(np.zeros((8, 8)), angles="--equal-eyes")

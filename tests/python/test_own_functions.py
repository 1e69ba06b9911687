"""Stimuli, measures, rules and responses that the user writes in Python."""

import traceback

import cortimap as cm
import numpy as np
import pytest

SOM = {"model": "som", "steps": 600, "lattice": {"shape": [5, 5]}, "record": {"snapshots": 6}}
NETWORK = {
    "model": "network",
    "steps": 20,
    "sheet": {"retina": {"density": 12}, "cortex": {"density": 8, "threshold": 0.05}},
    "stimulus": {"spread": 0.5},
    "record": {"snapshots": 2},
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def square(step, rng, side=1.0):
    return side * rng.random(2)


def stepped(config, settings=None, **options):
    sim = cm.Simulation(config, settings, **options)
    for _ in range(config["steps"]):
        sim.advance(1)
    return sim


@cm.in_blocks(64)
def squares(steps, rng):
    return rng.random((len(steps), 2))


@pytest.mark.parametrize("stimuli", [square, squares])
def test_a_stimulus_gives_one_result_for_a_seed_however_it_is_stepped(stimuli):
    weights = cm.run(SOM, stimuli=stimuli).state["weights"][-1]
    assert np.array_equal(stepped(SOM, stimuli=stimuli).state["weights"], weights)
    assert not np.array_equal(cm.run(SOM, stimuli=stimuli, seed=2).state["weights"][-1], weights)


def test_a_function_teaches_what_its_pictures_do():
    pictures = np.random.default_rng(1).random((20, 12, 12))
    by_hand = cm.Simulation(NETWORK)
    by_hand.learn(pictures)
    run = cm.run(NETWORK, stimuli=lambda step, rng: pictures[step % 20])
    assert np.array_equal(run.state["afferent/weights"][-1], by_hand.state["afferent/weights"])


def test_a_block_is_made_once():
    firsts = []

    @cm.in_blocks(8)
    def pictures(steps, rng):
        firsts.append(steps[0])
        return rng.random((8, 12, 12))

    stepped(NETWORK, stimuli=pictures)
    assert firsts == [0, 8, 16]


def test_further_arguments_are_keys_for_phases_and_sweeps():
    later = {"phase.wide": {"at": 0.5, "set": {"stimulus.side": 10}}, "learning.rate": 0.3}
    reach = {"reach": lambda sim: sim.state["weights"].max()}
    run = cm.run(SOM, later, stimuli=square, measures=reach)
    assert run.measures["reach"][3] <= 1 < 5 < run.measures["reach"][-1]
    table = cm.sweep(SOM, {"stimulus.side": [1, 3]}, seeds=2, stimuli=square, measures=reach)
    assert list(np.ceil(table.reach)) == [1, 1, 3, 3]
    with pytest.raises(cm.InputError, match="did you mean 'side'"):
        cm.run(SOM, {"stimulus.sid": 2}, stimuli=square)


def test_measures_and_maps_are_recorded_and_drawn():
    def seen(sim):
        answer = sim.respond(np.ones(sim.input_shape))[0]
        return {"now": sim.step, "answer": answer, "own": sim.observe()["mean_activity"]}

    run = cm.run(NETWORK, measures={"seen": seen, "peak": lambda sim: 0.5})
    assert list(run.measures["now"]) == [0, 10, 20]
    assert np.array_equal(run.measures["own"], run.measures["mean_activity"])
    assert run.summary["peak"] == 0.5
    assert run.maps["answer"].shape == (3, 8, 8)
    assert "Answer" in run.report().read_text()
    plain = cm.run(NETWORK)
    assert np.array_equal(plain.state["afferent/weights"], run.state["afferent/weights"])


def test_a_measure_cannot_keep_or_reenter_its_simulation():
    kept = []
    cm.run(SOM, measures={"keeps": lambda sim: kept.append(sim) or 0})
    with pytest.raises(cm.InputError, match="after it has returned"):
        kept[0].state["weights"]
    outer = []
    outer.append(cm.Simulation(SOM, measures={"m": lambda sim: outer[0].step if outer else 0}))
    with pytest.raises(cm.InputError, match="code that it is running"):
        outer[0].observe()


@pytest.mark.parametrize(
    ("built_in", "own"),
    [
        ("hebb", lambda w, x, y: y * x),
        ("oja", lambda w, x, y: y * (x - y * w)),
        ("covariance", lambda w, x, y: (y - 0.5) * x),
    ],
)
def test_a_rule_agrees_with_its_built_in_twin(built_in, own):
    def weights(rule):
        settings = {"projection.afferent.rule": rule, "projection.afferent.rate": 1}
        return cm.run(NETWORK, settings).state["afferent/weights"]

    expected = weights(built_in)
    assert np.abs(expected[-1] - expected[0]).max() > 1e-3
    np.testing.assert_allclose(weights(own)[-1], expected[-1], atol=1e-6)


def test_a_response_agrees_with_its_built_in_twin():
    own = {"sheet.cortex.response": lambda u, power=1.0: np.maximum(u, 0) ** power}
    mine = stepped(NETWORK, own | {"sheet.cortex.power": 1.5})
    theirs = stepped(NETWORK, {"sheet.cortex.response": "power", "sheet.cortex.exponent": 1.5})
    pictures = np.random.default_rng(1).random((6, 12, 12))
    np.testing.assert_allclose(mine.respond(pictures), theirs.respond(pictures), atol=1e-6)


def test_rules_can_be_compared_in_a_sweep():
    rules = ["hebb", lambda w, x, y: y * x, lambda w, x, y: -y * x]
    table = cm.sweep(NETWORK, {"projection.afferent.rule": rules})
    hebb, twin, opposite = table.mean_selectivity
    assert twin == pytest.approx(hebb, rel=1e-3)
    assert opposite != pytest.approx(hebb, rel=1e-3)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (np.ones((3, 3)), r"at step 7: it gave the shape \(3, 3\), where \(12, 12\)"),
        (np.full((12, 12), np.nan), "at step 7: it gave NaN"),
        (-np.ones((12, 12)), "at step 7: it gave a negative value"),
        (None, "at step 7: it gave .*None"),
    ],
)
def test_a_bad_stimulus_is_named_with_its_step(bad, message):
    with pytest.raises(cm.InputError, match=message):
        cm.run(NETWORK, stimuli=lambda step, rng: bad if step == 7 else np.ones((12, 12)))


def test_other_bad_code_is_named():
    with pytest.raises(cm.InputError, match=r"must take \(step, rng\), but takes \(rng\)"):
        cm.run(SOM, stimuli=lambda rng: 0)
    with pytest.raises(cm.InputError, match=r"the rule .*, at step 0: it gave the shape"):
        cm.run(NETWORK, {"projection.afferent.rule": lambda w, x, y: y})
    with pytest.raises(cm.InputError, match=r"'grows', at step 100: 'grows' has the shape"):
        cm.run(SOM, measures={"grows": lambda sim: np.ones(sim.step + 1)})
    with pytest.raises(cm.InputError, match=r"another name for its parameter 'projection.afferent"):
        cm.run(NETWORK, {"projection.afferent.rule": lambda w, x, y, rate=1: w})
    run = cm.run(SOM, measures={"lost": lambda sim: np.nan})
    assert "gave nan" in run.notes["lost"]


def test_an_exception_arrives_whole_and_loses_nothing():
    is_mended = []

    def fragile(step, rng):
        if step == 15 and not is_mended:
            raise ZeroDivisionError("mine")
        return rng.random((12, 12))

    with pytest.raises(ZeroDivisionError, match="mine") as caught:
        cm.run(NETWORK, stimuli=fragile, output="run.h5")
    told = "".join(traceback.format_exception(caught.value))
    assert 'raise ZeroDivisionError("mine")' in told and "at step 15" in told
    assert list(cm.open("run.h5").steps) == [0, 10]

    sim = cm.Simulation(NETWORK, stimuli=fragile)
    with pytest.raises(ZeroDivisionError):
        sim.advance(20)
    is_mended.append(True)
    sim.advance(20 - sim.step)

    with pytest.raises(cm.InputError, match="only if you give it again"):
        cm.resume("run.h5")
    with pytest.warns(UserWarning, match="has changed since the run began"):
        resumed = cm.resume("run.h5", stimuli=fragile)
    whole = cm.run(NETWORK, stimuli=fragile).state["afferent/weights"][-1]
    assert np.array_equal(resumed.state["afferent/weights"][-1], whole)
    assert np.array_equal(sim.state["afferent/weights"], whole)


def test_a_sweep_keeps_no_run_of_code_that_has_changed():
    def scaled(side):
        return lambda step, rng: side * rng.random(2)

    first = cm.sweep(SOM, seeds=2, stimuli=scaled(1), output="sweep")
    again = cm.sweep(SOM, seeds=2, stimuli=scaled(1), output="sweep")
    assert first.equals(again)
    with pytest.raises(cm.InputError, match="another config"):
        cm.sweep(SOM, seeds=2, stimuli=scaled(2), output="sweep")


def test_a_run_that_fails_in_a_sweep_tells_its_traceback():
    def fails(step, rng, at=-1):
        return rng.random((12, 12)) * (1 / (step - at) ** 2)

    with pytest.warns(RuntimeWarning, match="1 of 2 runs failed"):
        table = cm.sweep(NETWORK, {"stimulus.at": [-1, 5]}, stimuli=fails)
    assert "ZeroDivisionError" in table.problem[1] and "in fails" in table.problem[1]

"""Probes, on networks whose weights are set so that the answer is known."""

import cortimap
import numpy as np
import pytest

K = 2 * np.pi * 2.4
SPEED = 2 / 24
DIRECTIONS = np.arange(48).reshape(6, 8) * 2 * np.pi / 48


def simulation(cortex=(), inputs=None, afferent=(), **tables):
    inputs = inputs or {"retina": {"side": 2}}
    return cortimap.Simulation(
        {
            "model": "network",
            "sheet": {**inputs, "cortex": {"side": 1 / 3, "height": 0.25, **dict(cortex)}},
            "projection": {
                "afferent": {
                    "from": list(inputs),
                    "to": "cortex",
                    "radius": 0.75,
                    "field": "square",
                    "signed": True,
                    "normalisation": "none",
                    **dict(afferent),
                }
            },
            **tables,
        }
    )


def gabors(directions, delays):
    """(row, column, delay, y, x): fields that add up a grating that moves in those directions."""
    x = np.arange(-18, 19) / 24
    y = -x[:, None]
    angles = directions[..., None, None, None]
    ahead = x * np.cos(angles) + y * np.sin(angles) + np.reshape(delays, (-1, 1, 1))
    envelope = np.exp(-(x**2 + y**2) / (2 * 0.2**2))
    fields = envelope * np.cos(K * ahead)
    return fields - envelope * fields.sum((-2, -1), keepdims=True) / envelope.sum()


def motion_detectors(speed=SPEED, frames=4, **keys):
    model = simulation(afferent={"delay": list(range(frames))}, **keys)
    model.state["afferent/weights"] = gabors(DIRECTIONS, speed * np.arange(frames))
    return model


def apart(a, b, period=2 * np.pi):
    return np.abs((a - b + period / 2) % period - period / 2)


def test_the_direction_of_motion_detectors_is_found():
    found = motion_detectors().probe("direction", {"speeds": [SPEED]})
    assert apart(found["direction"], DIRECTIONS).max() < 0.03
    opposite = abs(np.exp(2j * K * SPEED * np.arange(4)).sum())
    index = (4 - opposite) / (4 + opposite)
    assert found.measures["direction_selectivity"] == pytest.approx(index, abs=0.02)
    assert found["direction_orientation_angle"] > 88


def test_fields_that_do_not_move_prefer_no_direction():
    assert motion_detectors(speed=0).probe("direction").measures["direction_selectivity"] < 1e-4


def test_the_angle_to_orientation_is_by_chance_for_random_fields():
    model = simulation({"side": 0.5, "height": 0.5}, afferent={"delay": [0, 1, 2, 3]})
    weights = np.random.default_rng(0).normal(size=model.state["afferent/weights"].shape)
    model.state["afferent/weights"] = weights - weights.mean((2, 3, 4), keepdims=True)
    assert 30 < model.probe("direction")["direction_orientation_angle"] < 60


def test_a_sheet_with_no_memory_has_no_selectivity_for_direction():
    found = motion_detectors(frames=1).probe("direction")
    assert found.measures["direction_selectivity"] == 0
    assert np.isnan(found["direction"]).all()
    assert "remembers no earlier frame" in found.notes["direction_orientation_angle"]


def test_the_orientation_of_fields_that_ignore_still_gratings_is_found():
    model = motion_detectors(speed=1 / 4 / 2.4)
    assert apart(model.observe()["orientation"], DIRECTIONS + np.pi / 2, np.pi).max() < 0.05
    assert model.probe("orientation", {"speed": 0})["tuning"].max() < 0.01


def test_a_table_with_no_keys_maps_direction_on_the_models_window(tmp_path):
    model = motion_detectors(measure={"window": 0.17}, probe={"direction": {}})
    for found in (model.observe(), model.probe("direction")):
        assert found["direction"].shape == model.observe()["orientation"].shape == (6, 6)
        assert found.measures["direction_selectivity"] > 0.3


def test_features_map_direction_and_speed():
    vary = {"direction": 8, "phase": 8, "speed": [0.02, 0.05, 0.08, 0.11]}
    slow, fast = (
        motion_detectors(speed).probe("features", {"vary": vary}) for speed in (0.03, 0.1)
    )
    assert np.all(slow["speed"] < 0.055)
    assert np.all(fast["speed"] > 0.075)
    assert apart(fast["direction"], DIRECTIONS).max() < 0.2
    with pytest.raises(cortimap.InputError, match="an even number"):
        motion_detectors().probe("features", {"vary": {"direction": 5}})


def test_the_hue_of_cone_opponent_units_is_found():
    model = simulation(
        inputs={cone: {"side": 2, "colour": cone} for cone in ("red", "green", "blue")}
    )
    cones = 0.5 + np.cos(DIRECTIONS[..., None] - 2 * np.pi * np.arange(3) / 3)
    model.state["afferent/weights"] = cones[..., None, None] * np.ones((37, 37))
    found = model.probe("features", {"vary": {"hue": 24}})
    assert apart(found["hue"], np.degrees(DIRECTIONS), 360).max() < 3
    with pytest.raises(cortimap.InputError, match="needs input sheets with a colour"):
        simulation().probe("features", {"vary": {"hue": 6}})


@pytest.mark.parametrize(("stripe", "clustering"), [(1, 1 - 2 * 42 / 82), (4, 1 - 2 * 6 / 82)])
def test_the_spread_and_clustering_of_stripes_of_hue(stripe, clustering):
    # Of the 82 pairs of neighbours, 6 cross each border between opposite hues.
    model = simulation(
        inputs={cone: {"side": 2, "colour": cone} for cone in ("red", "green", "blue")}
    )
    hues = np.tile(np.arange(8) // stripe * np.pi, (6, 1))
    cones = 0.5 + np.cos(hues[..., None] - 2 * np.pi * np.arange(3) / 3)
    model.state["afferent/weights"] = cones[..., None, None] * np.ones((37, 37))
    found = model.probe("features", {"vary": {"hue": 24}}).measures
    assert found["hue_spread"] == pytest.approx(1, abs=1e-4)
    assert found["hue_clustering"] == pytest.approx(clustering, abs=1e-4)


def test_the_spread_and_clustering_of_a_feature_that_is_no_angle():
    model = simulation(inputs={"left": {"side": 2}, "right": {"side": 2}})
    eyes = np.zeros((6, 8, 2, 37, 37))
    eyes[:, :, 0] = 1
    model.state["afferent/weights"] = eyes
    alike = model.probe("features", {"vary": {"eye": [-1, 1]}}).measures
    assert alike["eye_spread"] == pytest.approx(0, abs=1e-9)
    assert np.isnan(alike["eye_clustering"])
    eyes[:, 4:] = 1 - eyes[:, 4:]
    model.state["afferent/weights"] = eyes
    halves = model.probe("features", {"vary": {"eye": [-1, 1]}}).measures
    assert halves["eye_spread"] == pytest.approx(1)
    assert halves["eye_clustering"] == pytest.approx(1 - 2 * 6 / 82)


def test_eyes_of_different_sizes_are_told_apart():
    inputs = {"left": {"side": 2}, "right": {"side": 1, "density": 48}}
    projections = {
        f"from_{eye}": {"from": eye, "to": "cortex", "shape": "gaussian", "strength": strength}
        | {"radius": 0.1, "sigma": 0.001}
        for eye, strength in (("left", 1), ("right", 3))
    }
    sheets = {**inputs, "cortex": {"side": 0.25}}
    model = cortimap.Simulation({"model": "network", "sheet": sheets, "projection": projections})
    np.testing.assert_allclose(model.observe()["ocularity"], 0.5, atol=0.02)


def test_units_beyond_the_outline_are_blank_and_count_for_nothing():
    whole = motion_detectors(probe={"direction": {}}).observe()
    right_half = {"outline": [[0, -1], [1, -1], [1, 1], [0, 1]]}
    cut = motion_detectors(cortex=right_half, probe={"direction": {}}).observe()
    for name in ("orientation", "selectivity", "direction", "direction_selectivity"):
        assert np.isnan(cut.maps[name][:, :4]).all()
        np.testing.assert_allclose(cut.maps[name][:, 4:], whole.maps[name][:, 4:], atol=1e-4)
    assert np.isnan(cut["pinwheels"][:, :4]).all()
    assert cut["mean_selectivity"] == pytest.approx(np.nanmean(cut["selectivity"]))
    assert cut.measures["direction_selectivity"] == pytest.approx(
        np.nanmean(cut.maps["direction_selectivity"])
    )
    assert sum(cut[f"territory_{angle}"] for angle in (0, 45, 90, 135)) == pytest.approx(1)


def test_lengths_are_also_given_in_millimetres():
    model = simulation({"side": 2, "height": 1.5, "side_mm": 4.8}, {"retina": {"side": 3.5}})
    waves = np.sin(2 * np.pi * (np.arange(48) + 0.5) / 12 + np.pi / 4)
    model.state["afferent/weights"] = gabors(np.angle(waves + 1j * waves[:36, None]) / 2, [0])
    found = model.observe()
    assert found["column_spacing_mm"] == pytest.approx(1.2, rel=0.05)
    assert found["pinwheels_per_mm2"] == pytest.approx(found["pinwheel_count"] / (47 * 35 * 0.01))


@pytest.mark.parametrize(("turn", "alignment"), [(0, 1), (np.pi / 2, 0), (np.pi, -1)])
def test_pinwheels_in_barrels_are_found(turn, alignment):
    model = simulation(
        {"side": 3, "height": 2, "density": 7},
        {"barrels": {"side": 3, "height": 2, "density": 5}},
        {"patch": 1, "radius": 0.4},
        stimulus={"kind": "whiskers"},
    )
    offsets = np.arange(7) - 3
    preferred = np.tile(np.angle(offsets - 1j * offsets[:, None]), (2, 3)) + turn
    receptors = 2 * np.pi * np.arange(25).reshape(1, 5, 5) / 25
    model.state["afferent/weights"] = 1 + np.cos(receptors - preferred[..., None, None, None])
    found = model.probe("whiskers")
    assert apart(found["deflection"], np.degrees(preferred), 360).max() < 0.1
    assert found["barrel_alignment"] == pytest.approx(alignment, abs=1e-4)


@pytest.mark.parametrize("turn", [0, np.pi / 8, np.pi / 2])
def test_neighbours_are_compared_within_the_outline(turn):
    model = simulation({"outline": [[0, -1], [1, -1], [1, 1], [0, 1]]})
    model.state["afferent/weights"] = gabors(np.tile(turn * np.arange(8), (6, 1)), [0])
    beside, below = 6 * 3, 5 * 4
    similarity = (beside * np.cos(2 * turn) + below) / (beside + below)
    assert model.observe()["neighbour_similarity"] == pytest.approx(similarity, abs=0.01)


def test_crossed_and_silent_fields_have_no_single_peak():
    model = simulation({"outline": [[0, -1], [1, -1], [1, 1], [0, 1]]})
    fields = gabors(DIRECTIONS, [0])
    fields[:2] += gabors(DIRECTIONS + np.pi / 2, [0])[:2]
    fields[2] = 0
    model.state["afferent/weights"] = fields
    assert model.observe()["single_peak_share"] == 0.5

"""What a network with delays, loops and changing fields keeps, and how it is lesioned."""

from pathlib import Path

import cortimap
import numpy as np
import pytest
from PIL import Image

LOOP = Path(__file__).parents[1] / "fixtures" / "networks" / "loop.toml"
PICTURES = np.random.default_rng(0).random((6, 24, 24))


def state_of(simulation):
    return {name: values.tobytes() for name, values in simulation.state.items()}


def trained(steps, *arguments, **options):
    simulation = cortimap.Simulation(LOOP, *arguments, **options)
    simulation.advance(steps)
    return simulation


def network(**tables):
    return cortimap.Simulation({"model": "network", **tables})


def test_threads_snapshots_and_responses_leave_the_bits_alone():
    often = cortimap.Simulation(LOOP, {"record.snapshots": 17}, threads=3)
    for _ in range(12):
        often.advance(10)
        often.respond(PICTURES, frames=3)
    assert state_of(often) == state_of(trained(120, threads=1))


def test_a_phase_that_changes_nothing_leaves_the_bits_alone():
    idle = {"phase.idle": {"from_step": 41, "set": {"projection.onward.strength": 2}}}
    rebuilding = {"phase.other": {"from_step": 77, "set": {"measure.response": "settled"}}}
    assert state_of(trained(120, {**idle, **rebuilding})) == state_of(trained(120))


@pytest.mark.parametrize("step", [30, 60, 90])
def test_a_branch_goes_on_from_the_activities_traces_and_radii_of_its_parent(tmp_path, step):
    """A log has the weights divided by their sums, which rounds them."""
    parent = trained(120)
    parent.save(tmp_path / "parent.h5")
    branch = cortimap.Simulation.open(tmp_path / "parent.h5", step=step)
    branch.advance()
    for name, values in parent.state.items():
        np.testing.assert_allclose(branch.state[name], values, atol=1e-5, err_msg=name)


def test_fields_that_shrink_as_the_model_is_built_anew_are_normalised():
    simulation = trained(10)
    simulation.set({"projection.afferent.radius": 0.1, "measure.response": "settled"})
    np.testing.assert_allclose(simulation.state["afferent/weights"].sum(axis=(2, 3, 4)), 1, 1e-5)


def test_a_still_picture_is_shown_until_it_has_passed_the_longest_delay():
    simulation = network(projection={"afferent": {"delay": [1, 3]}})
    still = simulation.respond(PICTURES[:1])
    film = np.repeat(PICTURES[:1], 4, axis=0)
    assert np.array_equal(simulation.respond(film, frames=4), still)
    assert np.all(simulation.respond(film[:3], frames=3) < still)


def test_a_still_picture_is_shown_until_a_slow_sheet_has_nearly_risen():
    slow = network(sheet={"retina": {}, "cortex": {"time_constant": 5}})
    share = slow.respond(PICTURES) / network().respond(PICTURES)
    np.testing.assert_allclose(share, 1 - 0.8**16, rtol=1e-5)


def test_several_lesions_silence_each_its_own_sheet_and_keep_its_weights():
    regions = [{"name": "v1", "row": [0, 1]}, {"name": "v1", "column": [5, 5]}, {"row": [6, 6]}]
    simulation = trained(20)
    simulation.set({"lesion.sheet": regions})
    before = simulation.state["onward/weights"]
    lower, upper = (simulation.respond(PICTURES, sheet=name).min(axis=0) for name in ("v1", "v2"))
    expected = np.zeros((24, 24), bool)
    expected[:2] = expected[:, 5] = True
    assert np.array_equal(lower == 0, expected)
    assert np.flatnonzero((upper == 0).any(axis=1)).tolist() == [6]
    simulation.advance(20)
    is_kept = (simulation.state["onward/weights"] == before).all(axis=(1, 2, 3, 4))
    assert np.flatnonzero(is_kept).tolist() == [6]


def test_lesions_of_receptors_choose_their_input_sheets():
    simulation = network(
        sheet={"red": {}, "green": {}, "blue": {}, "cortex": {}},
        projection={"copy": {"from": ["red", "green", "blue"], "shape": "flat", "radius": 0}},
        lesion={"receptors": [{"name": "green", "x": [0, 3]}, {"y": [20, 23]}, {"name": "blue"}]},
    )
    expected = np.full((24, 24), 2 / 3)
    expected[:, :4] = 1 / 3
    expected[20:] = 0
    np.testing.assert_allclose(simulation.respond(np.ones((1, 3, 24, 24)))[0], expected, atol=1e-6)


@pytest.mark.parametrize("rule", ["online", "batch"])
def test_a_map_takes_lists_of_lesions(tmp_path, rule):
    table = tmp_path / "points.csv"
    np.savetxt(table, PICTURES.reshape(-1, 2), delimiter=",", header="x,y", comments="")

    def weights(steps, **lesion):
        config = {"model": "som", "lattice": {"shape": [6, 6]}, "learning": {"rule": rule}}
        config["stimulus"] = {"path": str(table)}
        simulation = cortimap.Simulation({**config, "steps": 50, "lesion": lesion})
        simulation.advance(steps)
        return simulation.state["weights"]

    is_kept = (weights(50, sheet=[{"row": [0, 0]}, {"row": [4, 4]}]) == weights(0)).all(axis=(1, 2))
    assert np.flatnonzero(is_kept).tolist() == [0, 4]
    halves = weights(50, receptors=[{"x": [0, 0.3]}, {"x": [0.3, 0.6]}])
    assert np.array_equal(halves, weights(50, receptors={"x": [0, 0.6]}))
    assert not np.array_equal(halves, weights(50))


@pytest.mark.parametrize("white", [1, 255])
def test_a_mask_is_stretched_upright_over_its_sheet(tmp_path, white):
    Image.fromarray(
        np.array([[white, 0], [white, white]], np.uint8).repeat(24, 0).repeat(24, 1)
    ).save(tmp_path / "mask.png")
    sheets = {"retina": {}, "cortex": {"height": 0.5, "mask": str(tmp_path / "mask.png")}}
    expected = np.ones((12, 24), bool)
    expected[:6, 12:] = False
    assert np.array_equal(network(sheet=sheets).respond(PICTURES)[0] > 0, expected)


def test_an_outline_has_y_upward():
    sheets = {"retina": {}, "cortex": {"outline": [[0, 0], [1, 0], [1, 1], [0, 1]]}}
    expected = np.zeros((24, 24), bool)
    expected[:12, 12:] = True
    assert np.array_equal(network(sheet=sheets).respond(PICTURES)[0] > 0, expected)

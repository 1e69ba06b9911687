"""Arrays in xarray know where their units, receptors and weights lie."""

import io

import cortimap as cm
import numpy as np
import pytest
from PIL import Image

X, Y = 0.23, -0.14
SPOT = {"kind": "discs", "count": 1, "position": [X, Y]}
NETWORK = {
    "model": "network",
    "steps": 300,
    "stimulus": SPOT,
    "sheet": {"retina": {"side": 2, "density": 30}, "v1": {"side": 1, "density": 23}},
    "projection": {"afferent": {"from": "retina", "to": "v1", "sigma": 0.05, "radius": 0.3}},
    "measure": {"window": 0.6},
}


def centre(array, name):
    """The mean (x, y), weighted by the array."""
    return [float((array * array[f"{name}_{axis}"]).sum() / array.sum()) for axis in "xy"]


def test_a_spot_is_answered_by_the_units_that_lie_under_it(tmp_path):
    run = cm.run(NETWORK, {"steps": 0}, output=tmp_path / "run.h5")
    response = run.present("discs", set={"stimulus.position": [X, Y], "stimulus.count": 1})
    tree = run.to_xarray()
    activity = tree["state/v1/average"].isel(kept=0).copy(data=response["v1"] ** 4)
    # A field is centred on the nearest receptor, which is up to half their spacing away.
    assert centre(activity, "v1_unit") == pytest.approx([X, Y], abs=0.5 / 30)
    places, picture = tree["inputs/coordinates"], response["stimulus"]
    assert picture.sum(0) @ places.receptor_x.values / picture.sum() == pytest.approx(X, abs=1e-3)
    assert picture.sum(1) @ places.receptor_y.values / picture.sum() == pytest.approx(Y, abs=1e-3)


@pytest.mark.parametrize("periodic", [False, True])
def test_a_receptor_is_learnt_at_the_weights_that_have_its_position(periodic):
    changes = {"periodic": periodic, "sheet.retina.side": 1, "projection.afferent.sigma": 0.3}
    simulation = cm.Simulation(NETWORK, changes)
    pictures = np.zeros((20, 30, 30))
    pictures[:, 19, 28] = 50
    simulation.learn(pictures)
    tree = simulation.to_xarray()
    x, y = -0.5 + 28.5 / 30, 0.5 - 19.5 / 30
    for path, name in [
        ("state/afferent/weights", "source"),
        ("maps/afferent_fields", "sampled_source"),
    ]:
        growth = tree[path][-1] - tree[path][0]
        grown = growth.where(growth > 1e-3).stack(weight=growth.dims).dropna("weight")
        assert grown.size > 5
        xs = np.unique(grown[f"afferent_{name}_x"].round(9))
        # Fields across the seam have it a side further to the left.
        assert xs == pytest.approx([x - 1, x] if periodic else [x])
        np.testing.assert_allclose(grown[f"afferent_{name}_y"], y)


def test_a_map_has_the_positions_of_its_window():
    simulation = cm.Simulation(NETWORK)
    sheet, seen = simulation.to_xarray()["state/v1/threshold"], simulation.observe()
    moment = seen.to_xarray()
    np.testing.assert_array_equal(moment.unit_x, sheet.v1_unit_x[4:-4])
    np.testing.assert_array_equal(moment.unit_y, sheet.v1_unit_y[4:-4])
    np.testing.assert_array_equal(moment.tuning.sampled_unit_x, moment.unit_x[[1, 3, 6, 8, 11, 13]])
    for name, values in seen.items():
        np.testing.assert_array_equal(moment[name], values)


def test_a_probe_has_the_positions_of_what_it_probes(tmp_path):
    def probe(sheet, window, feature):
        vary = {feature: [0.1, 0.2]}
        return {"kind": "features", "sheet": sheet, "window": window, "vary": vary}

    # The window of v2 has as many units as that of v1, and is twice as wide.
    changes = {
        "sheet.v2": {"side": 2, "density": 11.5},
        "projection.onward": {"from": "v1", "to": "v2"},
        "measure.sheet": "v1",
        "probe.same": probe("v1", 0.6, "contrast"),
        "probe.wide": probe("v2", 1.2, "frequency"),
    }
    simulation = cm.Simulation(NETWORK, changes)
    tree = simulation.save(tmp_path / "run.h5").to_xarray()
    v1, v2 = (tree[f"state/{sheet}/threshold"][f"{sheet}_unit_x"] for sheet in ("v1", "v2"))
    np.testing.assert_array_equal(tree["maps/contrast"].unit_x, v1[4:-4])
    np.testing.assert_array_equal(tree["maps/wide_frequency"].wide_unit_x, v2[4:-4])
    np.testing.assert_array_equal(simulation.probe("wide").to_xarray().frequency.unit_x, v2[4:-4])


def test_lattices_have_neighbours_one_apart():
    def places(**lattice):
        return cm.Simulation({"model": "som", "lattice": lattice}).observe().to_xarray().hits

    hexagonal = places(shape=[2, 3, 2], grid="hex")
    np.testing.assert_array_equal(hexagonal.unit_x, [[0, 1], [0.5, 1.5], [0, 1]])
    np.testing.assert_allclose(hexagonal.unit_y, np.sqrt(3) / 2 * np.array([0, -1, -2]))
    np.testing.assert_array_equal(hexagonal.unit_z, [0, 1])
    np.testing.assert_array_equal(places(shape=[2, 3]).unit_x, [0, 1, 2])
    np.testing.assert_array_equal(places(shape=[4]).unit_position, [0, 1, 2, 3])


def test_a_figure_draws_a_unit_where_its_coordinates_say():
    simulation = cm.Simulation("goodhill", {"lattice.shape": [8, 8]})
    weights = simulation.to_xarray()["state/weights"].isel(kept=0)

    def drawn(is_right_eyed):
        eyes = (weights.eye == "right") == is_right_eyed
        simulation.state["weights"] = (weights * eyes).values
        png = simulation.plot("ocularity", range=[-1, 1])._repr_png_()
        return np.asarray(Image.open(io.BytesIO(png)).convert("L"), float)

    x, y = weights.unit_x, weights.unit_y
    rows, columns = np.nonzero(drawn((x == x.min()) & (y == y.max())) != (blank := drawn(x < -1)))
    assert rows.max() < blank.shape[0] / 2
    assert columns.max() < blank.shape[1] / 2


def test_a_map_that_learnt_a_spot_has_it_at_those_features():
    config = {"model": "som", "steps": 100, "stimulus": SPOT, "lattice": {"shape": [2, 3]}}
    simulation = cm.Simulation(config, {"stimulus.retina": [36, 44]})
    simulation.advance()
    weights = simulation.to_xarray()["state/weights"].isel(kept=-1)
    assert centre(weights**4, "feature") == pytest.approx([X, Y], abs=0.002)


def test_a_spot_falls_on_the_receptors_of_an_oblong_eye_that_have_its_position(tmp_path):
    changes = {"steps": 0, "lattice.shape": [4, 4], "stimulus.retina": [36, 44]}
    run = cm.run("goodhill", changes, output=tmp_path / "run.h5")
    seen = run.present("discs", set={"stimulus.position": [X, Y], "stimulus.count": 1})
    eye = run.to_xarray()["state/weights"][0, 0, 0, 0].copy(data=seen["left_eye"])
    assert centre(eye, "receptor") == pytest.approx([X, Y], abs=0.002)


def test_the_receptors_of_a_body_lie_as_it_is_drawn():
    tree = cm.Simulation("homunculus").to_xarray()
    weights, body = tree["state/weights"], tree["inputs/body"].values
    rows, columns = np.nonzero(body >= 0)
    np.testing.assert_array_equal(weights.feature_x, columns)
    np.testing.assert_array_equal(weights.feature_y, -rows)


def test_the_cells_of_a_hierarchy_lie_where_its_fields_are_drawn():
    tree = cm.Simulation({"model": "hierarchy"}).to_xarray()
    weights = tree["state/simple/weights"][0, 1, 2]
    field = tree["maps/fields"][0, 1, 2].swap_dims(
        disc_y="disc_receptor_y", disc_x="disc_receptor_x"
    )
    under = field.sel(disc_receptor_x=weights.disc_pixel_x, disc_receptor_y=weights.disc_pixel_y)
    np.testing.assert_allclose(under, weights[0] - weights[1], atol=1e-7)


@pytest.mark.parametrize("name", ["competitive", "goodhill", "hierarchy", "network", "killed"])
def test_a_log_without_coordinates_opens_whole(inputs, name):
    run = cm.open(inputs.parent / "version_1" / f"{name}.h5")
    tree = run.to_xarray().load()
    for group in ("measures", "maps", "state", "inputs", "final"):
        for array, values in getattr(run, group).items():
            np.testing.assert_array_equal(tree[f"{group}/{array}"], values)

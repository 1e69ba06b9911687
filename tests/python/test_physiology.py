"""The probes of a physiologist, on networks whose answers are known."""

import cortimap as cm
import numpy as np
import pytest

SIDE, DENSITY = 12, 12  # of the cortex
GABORS = {
    "model": "network",
    "steps": 0,
    "sheet": {"retina": {"side": 2, "density": 24}, "cortex": {"density": DENSITY, "side_mm": 3}},
    "projection": {"afferent": {"radius": 0.45, "signed": True, "normalisation": "none"}},
}
ANGLES = np.arange(SIDE * SIDE).reshape(SIDE, SIDE) * 7.0 % 180


def gabor_cells(settings=None, sigma=0.12, frequency=2.4):
    """Odd Gabor fields, which a grey ground does not drive."""
    sim = cm.Simulation(GABORS, settings)
    down, x = (np.mgrid[:21, :21] - 10) / 24
    angle = np.radians(ANGLES)[..., None, None]
    across = -down * np.cos(angle) - x * np.sin(angle)
    fields = np.exp(-(x**2 + down**2) / (2 * sigma**2)) * np.sin(2 * np.pi * frequency * across)
    sim.state["afferent/weights"] = fields[:, :, None]
    return sim


def gap(a, b, period=180):
    return np.abs((a - b + period / 2) % period - period / 2)


def test_orientation_tuning_has_the_peak_width_and_modulation_of_a_gabor():
    found = gabor_cells().probe("tuning", {"vary": {"orientation": 24}, "phases": 24})
    assert gap(found.maps["tuning_peak"], ANGLES).max() < 1
    # An odd Gabor answers a grating that is turned by d with sinh(c cos d), where c = (k sigma)^2.
    c = (2 * np.pi * 2.4 * 0.12) ** 2
    turns = np.radians(np.arange(-90, 90, 7.5))
    curve = np.sinh(c * np.cos(turns))
    half_width = np.degrees(np.arccos(np.arcsinh(np.sinh(c) / 2) / c))
    assert found["tuning_width"] == pytest.approx(half_width, rel=0.08)
    variance = 1 - abs(curve @ np.exp(2j * turns)) / curve.sum()
    assert found["circular_variance"] == pytest.approx(variance, abs=0.01)
    assert found["modulation_ratio"] == pytest.approx(np.pi / 2, rel=0.02)
    assert found["simple_share"] == found["responsive_share"] == 1


def test_a_threshold_widens_tuning_with_contrast_and_rectification_alone_does_not():
    vary = {"vary": {"orientation": 24, "contrast": [0.5, 1]}}
    plain = gabor_cells().probe("tuning", vary)
    assert plain["tuning_width_ratio"] == pytest.approx(1, abs=1e-3)
    assert plain["tuning_height_ratio"] == pytest.approx(2, abs=1e-3)
    assert (
        gabor_cells({"sheet.cortex.threshold": 4}).probe("tuning", vary)["tuning_width_ratio"]
        > 1.15
    )


def test_frequency_contrast_and_size_tuning():
    sim = gabor_cells()
    own = {"pattern": {"orientation_degrees": ANGLES[6, 6]}, "units": [6, 6]}
    frequencies = sim.probe("tuning", own | {"vary": {"frequency": np.linspace(0.4, 6, 15)}})
    assert frequencies.maps["tuning_peak"][6, 6] == pytest.approx(2.4, abs=0.1)
    half_width = np.sqrt(2 * np.log(2)) / (2 * np.pi * 0.12)
    assert frequencies.maps["tuning_width"][6, 6] == pytest.approx(half_width, rel=0.1)
    contrasts = sim.probe("tuning", own | {"vary": {"contrast": [0, 0.2, 0.4, 0.8]}})
    assert contrasts.maps["half_rise"][6, 6] == pytest.approx(0.4, abs=1e-3)
    assert np.isnan(contrasts["tuning_peak"])
    sizes = sim.probe("tuning", own | {"vary": {"size": [0.05, 0.2, 0.6, 0.9]}})
    small, middle, large, largest = sizes.maps["unit_tuning"][:, 0]
    assert small < 0.2 * large < middle < large == pytest.approx(largest)


@pytest.mark.parametrize(("method", "slack"), [("sparse", 1), ("noise", 25)])
def test_receptive_fields_give_back_the_gabors(method, slack):
    units = [[1, 2], [6, 6], [10, 3]]
    found = gabor_cells().probe("receptive_fields", {"method": method, "units": units})
    x, y, angle, frequency, phase, across, along, explained = found.maps["gabor_parameters"].T
    rows, columns = np.array(units).T
    # Each field is centred on the receptor to the right of and below its unit's position.
    assert x == pytest.approx((columns + 0.75) / DENSITY - 0.5, abs=0.001 * slack)
    assert y == pytest.approx(0.5 - (rows + 0.75) / DENSITY, abs=0.001 * slack)
    assert gap(angle, ANGLES[rows, columns]).max() < 0.2 * slack
    assert frequency == pytest.approx(2.4, rel=0.005 * slack)
    assert np.r_[across, along] == pytest.approx(0.12, rel=0.005 * slack)
    assert gap(phase, -90, 360).max() < slack
    assert explained.min() > 1 - 0.012 * slack
    assert found["retinotopic_order"] > 1 - 0.001 * slack
    assert found["magnification"] == pytest.approx(3, rel=0.02)


def test_the_fields_of_a_kohonen_map_are_its_weights():
    sim = cm.Simulation({"model": "som", "stimulus": {"kind": "blobs", "retina": [8, 10]}})
    sim.advance(500)
    field = sim.probe("receptive_fields", {"units": [3, 4]}).maps["receptive_fields"][0]
    assert np.corrcoef(field.ravel(), sim.state["weights"][3, 4])[0, 1] > 0.99


def test_outward_shift_is_how_far_the_fields_have_moved():
    probe = {"probe.receptive_fields": {"shift_from": [-5, 0], "shift_within": 9}}
    sim = gabor_cells(probe | {"steps": 2, "record.baseline": 1, "projection.afferent.rate": 0})
    sim.advance()
    assert sim.observe()["outward_shift"] == 0
    sim.state["afferent/weights"] = np.roll(sim.state["afferent/weights"], 2, axis=-1)
    assert sim.observe()["outward_shift"] == pytest.approx(2 / 24, rel=0.02)


def test_like_to_like_is_the_ratio_that_the_weights_were_given():
    lateral = {"from": "cortex", "to": "cortex", "radius": 0.3, "strength": 0}
    sim = gabor_cells({"projection.lateral": lateral})
    fall_off = np.exp(-((np.mgrid[:7, :7] - 3) ** 2).sum(0) / 8)
    sim.state["lateral/weights"] = np.broadcast_to(fall_off, (SIDE, SIDE, 1, 7, 7))
    assert sim.probe("connections")["like_to_like"] == pytest.approx(1, abs=1e-6)

    # Here the preferences are shuffled, so that no offset has more like pairs than another.
    order = np.random.default_rng(1).permutation(SIDE * SIDE)
    fields = sim.state["afferent/weights"]
    sim.state["afferent/weights"] = fields.reshape(SIDE * SIDE, -1)[order].reshape(fields.shape)
    angles = ANGLES.ravel()[order].reshape(SIDE, SIDE)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(angles, 3), (7, 7))
    weights = fall_off * np.where(gap(around, angles[..., None, None]) < 45, 3, 1)
    weights[..., 3, 3] = 0
    sim.state["lateral/weights"] = weights[:, :, None]
    found = sim.probe("connections", {"unit": [5, 4]})
    assert found["like_to_like"] == pytest.approx(3, rel=0.08)
    assert found.maps["connection_weights"][5, 1:8] == pytest.approx(weights[5, 4, 3], abs=1e-6)
    assert np.isnan(found.maps["connection_weights"][5, 8:]).all()


def test_fatigue_repels_and_no_learning_does_nothing():
    sim = gabor_cells({"sheet.cortex.homeostasis": True, "projection.afferent.rate": 0})
    before = dict(sim.state)
    # At one site the grating's phase favours some of the few units, so it takes many sites.
    keys = {"pattern.kind": "gratings", "sites": 4, "steps": 60}
    tired = sim.probe("adaptation", keys)
    offsets = np.arange(-90, 91, 10)
    near = (abs(offsets) <= 50) & (offsets != 0)
    assert np.array_equal(np.sign(tired.maps["aftereffect"][near]), np.sign(offsets[near]))
    both_sides = (tired.maps["aftereffect"] - tired.maps["aftereffect"][::-1]) / 2
    assert tired["repulsion"] == pytest.approx(both_sides.max(), rel=1e-4)
    assert tired.maps["estimates"][0] == pytest.approx(offsets, abs=3)
    frozen = sim.probe("adaptation", keys | {"set": {"sheet.cortex.homeostasis_rate": 0}})
    assert (frozen.maps["aftereffect"] == 0).all()
    np.testing.assert_equal(dict(sim.state), before)


PROBES = ("tuning", "receptive_fields", "connections", "adaptation")
SMALL = {"steps": 40, "sheet.v1.density": 16, "record": {"snapshots": 2, "baseline": 0}}


def test_recorded_probes_leave_the_run_alone_and_agree_with_the_command(cortimap, tmp_path):
    probes = {name: {} for name in PROBES} | {"receptive_fields": {"cell": 3}}
    plain = cm.run("gcal", SMALL, output=tmp_path / "plain.h5")
    probed = cm.run("gcal", SMALL | {"probe": probes}, output=tmp_path / "probed.h5")
    np.testing.assert_equal(
        plain.state["afferent/weights"][-1], probed.state["afferent/weights"][-1]
    )
    assert "The aftereffect" in probed.report().read_text()
    for name, measure in zip(
        PROBES, ("tuning_width", "field_radius", "like_to_like", "repulsion"), strict=True
    ):
        found = cortimap.json("probe", "probed.h5", name)["measures"]
        assert found[measure] == pytest.approx(probed.summary[measure], rel=0.01)


@pytest.mark.parametrize("model", ["goodhill", "hierarchy"])
@pytest.mark.parametrize("probe", ["tuning", "receptive_fields", "adaptation"])
def test_other_models_take_them(model, probe):
    sim = cm.Simulation(model)
    sim.advance(50)
    assert sim.probe(probe, {"steps": 5} if probe == "adaptation" else {}).plot()._repr_png_()


@pytest.mark.parametrize(
    ("model", "probe", "keys", "message"),
    [
        (
            GABORS,
            "tuning",
            {"units": [[3, 12]]},
            r"\[3, 12\], which is not among the 12 x 12 units",
        ),
        (GABORS, "tuning", {"vary": {"eye": [-1, 1]}}, "needs two eyes"),
        (GABORS, "tuning", {"vary": {"contrast": [1, 0.5]}}, "values rise"),
        (GABORS, "connections", {}, "has no connections from a sheet that responds"),
        (GABORS, "adaptation", {"set": {"sheet.cortex.densty": 3}}, "did you mean 'density'"),
        (GABORS, "adaptation", {"set": {"sheet.cortex.density": 9}}, "changes the shape"),
        ("som", "receptive_fields", {}, "this model takes 2 numbers"),
    ],
)
def test_a_probe_that_does_not_fit_is_refused(model, probe, keys, message):
    with pytest.raises(cm.InputError, match=message):
        cm.Simulation(model).probe(probe, keys)

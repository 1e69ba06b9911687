"""The imaging steps, on maps whose answers are known."""

import cortimap as cm
import numpy as np
import pytest
from cortimap.measures import analyze
from damaged_maps import (
    COLUMNS,
    ROWS,
    SIDE,
    damaged,
    irregular_mask,
    noise_with,
    responses_to,
    ring_map,
    true_density,
)

WAVES = np.exp(2j * np.pi * np.arange(8) / 8)


def densities_in(found):
    return [x for name, x in found.measures.items() if "density" in name and not np.isnan(x)]


@pytest.mark.parametrize("form", ["stack", "complex"])
def test_damaged_maps_keep_their_spacing_and_density(form):
    errors = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        spacing = random.uniform(18, 26)
        z, mask = ring_map(random, spacing), irregular_mask(random)
        stack = np.where(mask, damaged(z, random), 50 * random.normal(size=(8, SIDE, SIDE)))
        found = analyze(stack if form == "stack" else np.tensordot(WAVES, stack, 1), mask=mask)
        truth = spacing, true_density(z, spacing, mask)
        errors.append(np.divide([found["column_spacing"], found["pinwheel_density"]], truth) - 1)
    assert (abs(np.array(errors)).max(0) < [0.07, 0.25]).all()
    assert (abs(np.mean(errors, 0)) < [0.04, 0.1]).all()


def test_a_mild_trend_in_a_finished_map_hides_no_pinwheels():
    z = ring_map(np.random.default_rng(8), 20)
    tilted = z + (COLUMNS / SIDE - 0.5) * 1.6
    truth = true_density(z, 20, ROWS >= 0)
    assert analyze(tilted, method="direct")["pinwheel_density"] < 0.9 * truth
    assert analyze(tilted)["pinwheel_density"] == pytest.approx(truth, rel=0.06)


CONTROLS = {
    "salt_and_pepper": lambda k: 1,
    "smooth": lambda k: np.exp(-((k * 20) ** 2)),
    "low_pass": lambda k: k < 0.06,
    "power_law": lambda k: 1 / (k + 0.003),
}


@pytest.mark.parametrize("control", CONTROLS)
def test_noise_gets_no_density(control):
    for seed in range(10):
        z = noise_with(CONTROLS[control], np.random.default_rng(seed), [48, 64, 128][seed % 3])
        for data in (z, np.angle(z) / 2 % np.pi, responses_to(z)):
            assert not densities_in(
                analyze(data, angles="radians" if data.dtype == float and data.ndim == 2 else None)
            )


def test_filtered_noise_is_caught_by_its_trials():
    random = np.random.default_rng(1)
    noise = np.array([responses_to(ring_map(random, 20)) for _ in range(4)])
    found = analyze(noise, stimuli=8)
    assert found["ring_score"] > 3 and abs(found["trial_agreement"]) < 0.2
    assert not densities_in(found) and "trials agree" in found.notes["pinwheel_density"]
    assert (
        analyze(noise + 2 * responses_to(ring_map(random, 20)), stimuli=8)["trial_agreement"] > 0.8
    )


def test_a_given_spacing_is_used_with_a_caution_but_not_on_white_noise():
    random = np.random.default_rng(2)
    found = analyze(noise_with(CONTROLS["smooth"], random), spacing=24)
    assert found["column_spacing"] == 24 and "given" in found.notes["pinwheel_density"]
    assert not densities_in(analyze(noise_with(CONTROLS["salt_and_pepper"], random), spacing=24))


@pytest.mark.parametrize("period", [16, 48])
def test_the_layout_of_a_square_crystal(period):
    """Its pinwheels alternate in sign, half a period apart."""
    rows, columns = np.mgrid[: 12 * period, : 12 * period] * 2 * np.pi / period + 0.5
    found = analyze(np.cos(columns) + 1j * np.cos(rows), method="imaging", pixel_mm=0.01)
    assert found["column_spacing_mm"] == pytest.approx(period / 100, rel=0.02)
    assert found["pinwheel_density"] == pytest.approx(4, rel=0.05)
    assert (
        found["pinwheel_density_low"] <= found["pinwheel_density"] <= found["pinwheel_density_high"]
    )
    nearest = [found[f"nearest_{sign}"] for sign in ("any", "same", "opposite")]
    assert nearest == pytest.approx([0.5, 0.5**0.5, 0.5], rel=0.04)
    places = found.pinwheels()[["row", "column"]].to_numpy() * 2 * np.pi / period + 0.5
    assert np.median(abs(np.cos(places))) < 0.02
    measured, at_random = found.maps["density_variability"]
    assert (measured < 0.6 * at_random).all()


def test_a_plane_wave_has_no_pinwheel_no_fracture_and_a_known_homogeneity():
    found = analyze(np.exp(2j * np.pi * COLUMNS / 16), method="imaging")
    assert found["pinwheel_count"] == found["fracture_share"] == 0
    assert found["homogeneity"] == pytest.approx(np.exp(-((2 * np.pi * 0.2) ** 2) / 2), rel=0.08)
    assert np.nanmedian(found.maps["orientation_gradient"]) == pytest.approx(180, rel=0.03)


def test_a_jump_of_preference_is_a_fracture():
    phase = 2 * np.pi * (COLUMNS + 0.5) / 16
    found = analyze(np.cos(phase) + 0.05j * np.sin(phase), method="imaging")
    assert found["fracture_share"] == pytest.approx(2 / 16, rel=0.1)


def test_local_spacing_follows_a_map_whose_columns_widen():
    phase = np.cumsum(2 * np.pi / np.linspace(14, 20, 2 * SIDE))
    local = analyze(np.tile(np.exp(1j * phase), (SIDE, 1)), method="imaging").maps["local_spacing"]
    assert local[SIDE // 2, [64, 320]] == pytest.approx([15, 19], rel=0.03)


def test_crossing_angles_have_their_histogram():
    eyes = np.sin(2 * np.pi * (0.5 * COLUMNS + 0.75**0.5 * ROWS) / 24)
    found = analyze(
        np.exp(2j * np.pi * (COLUMNS * 0.996 - ROWS * 0.087) / 16), ocularity=eyes, method="imaging"
    )
    assert found["crossing_angle"] == pytest.approx(65, abs=2)
    assert found.maps["crossing_angles"][0, 6] > 0.8
    assert found["ocularity_column_spacing"] == pytest.approx(24, rel=0.03)


def test_uneven_angles_and_blanks_give_the_preference_and_the_sign_of_the_signal():
    z = ring_map(np.random.default_rng(3), 20)
    angles = [10, 100, 40, 150, 65]
    activity = np.array([3 + np.real(z * np.exp(-2j * np.radians(a))) for a in angles] + [0 * ROWS])
    for stack in (activity, 1000 - activity):
        raw = analyze(stack, stimuli=[*angles, "blank"]).maps["raw_orientation"]
        assert abs(np.exp(2j * raw) - z / abs(z)).max() < 1e-3


def test_directions_give_both_maps_and_are_not_taken_for_orientations():
    random = np.random.default_rng(4)
    z, d = ring_map(random, 20), ring_map(random, 24)
    stack = np.tile(responses_to(z, 6), (2, 1, 1)) + 0.3 * responses_to(d, 12)
    found = analyze(stack, "direction")
    assert found["column_spacing"] == pytest.approx(20, rel=0.04)
    assert np.mean(np.cos(found.maps["direction"] - np.angle(d))) > 0.95
    with pytest.raises(cm.InputError, match=r'repeat every 6 frames.*kind="direction"'):
        analyze(np.tile(stack, (2, 1, 1)), stimuli=12)
    finished = analyze(np.degrees(np.angle(z)) % 360, "direction", spacing=14)
    assert np.exp(2j * finished.maps["raw_orientation"]) == pytest.approx(
        (z / abs(z)) ** 2, abs=1e-4
    )


def test_two_eyes_give_ocular_dominance():
    random = np.random.default_rng(5)
    eyes = ring_map(random, 22).real
    stack = 100 + ROWS / 10 + np.array([-eyes, eyes]) + 3 * random.normal(size=(6, 2, SIDE, SIDE))
    found = analyze(stack, "ocular_dominance", pixel_mm=0.04)
    assert found["stripe_width_mm"] == pytest.approx(0.44, rel=0.04)
    assert np.corrcoef(found.maps["ocularity"].flat, eyes.flat)[0, 1] > 0.9


def test_mirrored_areas_have_opposite_signs(tmp_path):
    azimuth = abs(COLUMNS - 120.5)
    found = analyze(ROWS, "retinotopy", azimuth=azimuth, pixel_mm=0.01)
    assert found["area_count"] == 2
    assert found.maps["area_sign"] == pytest.approx([1, -1], abs=0.06)
    assert found["largest_area_mm2"] == pytest.approx(117 * SIDE * 1e-4, rel=0.02)
    assert analyze([ROWS, azimuth], "retinotopy")["largest_area"] == found["largest_area"]
    assert "Visual areas" in found.save(tmp_path / "mouse.h5").report().read_text()


def test_cells_cluster_and_give_their_map_unless_they_are_shuffled():
    random = np.random.default_rng(6)
    z = ring_map(random, 24)
    x, y = random.integers(SIDE, size=(2, 3000))
    angles = np.degrees(np.angle(z[y, x])) / 2 % 180
    found = analyze(np.c_[x, y, angles], "cells", pixel_mm=0.03)
    assert found["column_spacing_mm"] == pytest.approx(0.72, rel=0.07)
    assert found["column_spacing"] == pytest.approx(24, rel=0.07)
    assert found["pinwheel_density"] == pytest.approx(true_density(z, 24, ROWS >= 0), rel=0.15)
    gaps = abs((angles[:, None] - angles + 90) % 180 - 90)
    pairs = np.triu(np.ones_like(gaps, bool), 1)
    near = np.hypot(x[:, None] - x, y[:, None] - y) <= 3 * found["cell_distance"] / 0.03 + 1e-9
    assert found["clustering"] == pytest.approx(
        1 - gaps[pairs & near].mean() / gaps[pairs].mean(), abs=0.01
    )
    assert found["clustering_p"] == 0.001
    assert found.maps["preference_difference"][1] == pytest.approx(45, abs=1.5)
    shuffled = analyze(np.c_[x, y, random.permutation(angles)], "cells")
    assert abs(shuffled["clustering"]) < 0.02 and not densities_in(shuffled)


def test_a_clean_map_keeps_the_direct_measures_and_can_take_the_imaging_steps():
    z = ring_map(np.random.default_rng(7), 20)
    direct = analyze(z, method="direct")
    assert analyze(z)["pinwheel_density"] == direct["pinwheel_density"]
    imaged = analyze(z, method="imaging")
    assert "Morlet" in imaged.method and "Morlet" not in direct.method
    assert imaged["pinwheel_count"] == pytest.approx(direct["pinwheel_count"], rel=0.15)

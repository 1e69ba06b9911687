"""What the patterns paint on a network's input sheets, step by step."""

import colorsys
import runpy
from pathlib import Path

import cortimap
import numpy as np
import pytest
from cortimap.parts import Pattern
from PIL import Image
from scipy import ndimage, special

PROJECT = Path(__file__).resolve().parents[2]
PHOTO = {"kind": "images", "paths": [str(PROJECT / "data" / "china.pgm")]}
RETINA = {"retina": {"side": 2}}
EYES = {eye: {"side": 2, "eye": eye} for eye in ("left", "right")}
CONES = {colour: {"side": 2, "colour": colour} for colour in ("red", "green", "blue")}
BLOB = {"kind": "blobs", "count": 1, "spread": 0.2, "length": 0.1, "width": 0.1}
FIELDS = [{"kind": "noise"}, {"kind": "dots"}, {"kind": "dead_leaves", "pictures": 2}, PHOTO]
SHAPES = [
    {"kind": kind, "count": 1, "spread": 0.2}
    for kind in ("blobs", "discs", "bars", "rings", "gabors")
]


def network(stimulus, inputs, delay=1):
    return {
        "model": "network",
        "stimulus": stimulus,
        "sheet": {**inputs, "cortex": {"side": 0.25}},
        "projection": {
            f"from_{name}": {"from": name, "to": "cortex", "delay": delay} for name in inputs
        },
        "measure": {"phases": 1},
    }


def shown(stimulus, inputs=RETINA, steps=1):
    """(step, y, x) for each input sheet, which keeps its last activity for the delay."""
    simulation = cortimap.Simulation(network(stimulus, inputs, steps))
    simulation.advance(steps)
    return [simulation.state[f"{name}/activity"][::-1] for name in inputs]


def centres(pictures, density=24):
    """x + iy of each picture's centre of mass."""
    down, right = np.array([ndimage.center_of_mass(picture) for picture in pictures]).T
    rows, columns = pictures.shape[1:]
    return (right - (columns - 1) / 2 - 1j * (down - (rows - 1) / 2)) / density


def test_sheets_of_other_sizes_and_densities_see_a_blob_in_one_place():
    inputs = {**RETINA, "fine": {"side": 1.5, "height": 1.75, "density": 48, "eye": "left"}}
    coarse, fine = shown(BLOB, inputs, 5)
    assert fine.shape == (5, 84, 72)
    np.testing.assert_allclose(centres(fine, 48), centres(coarse), atol=1e-4)
    np.testing.assert_allclose(fine.sum((1, 2)), 4 * coarse.sum((1, 2)), rtol=1e-3)


@pytest.mark.parametrize("stimulus", [*FIELDS, {"kind": "gratings"}, {"kind": "stereograms"}])
def test_a_smaller_sheet_sees_the_middle_of_the_same_picture(stimulus):
    whole, small = shown(stimulus, {**RETINA, "small": {"side": 1, "eye": "left"}}, 2)
    assert small.std() > 0
    np.testing.assert_allclose(small, whole[:, 12:36, 12:36], atol=1e-5)


@pytest.mark.parametrize(("hue", "saturation"), [(0, 1), (100, 1), (200, 0.5), (-40, 0.8)])
def test_a_hue_tints_the_cones(hue, saturation):
    *cones, grey = shown({**BLOB, "hue": hue, "saturation": saturation}, {**CONES, **RETINA})
    for cone, level in zip(cones, colorsys.hsv_to_rgb(hue / 360 % 1, saturation, 1), strict=True):
        np.testing.assert_allclose(cone, level * grey, atol=1e-6)


def test_a_hue_that_is_left_open_is_any():
    peaks = np.array([cone.max((1, 2)) for cone in shown(BLOB, CONES, 300)]).T
    counts, _ = np.histogram([colorsys.rgb_to_hsv(*rgb)[0] for rgb in peaks], 6, (0, 1))
    assert counts.min() > 30


def test_a_hue_needs_cones():
    with pytest.raises(cortimap.InputError, match="needs input sheets with a colour"):
        shown({**BLOB, "hue": 30})


def test_the_eyes_share_out_a_brightness_and_differ_by_a_disparity():
    keys = {"eye_imbalance": 1, "disparity": 0.05, "disparity_spread": 0.1}
    left, right = shown({**BLOB, **keys}, EYES, 200)
    of_left, of_right = (eye.sum((1, 2)) / (2 * np.pi * 2.4**2) for eye in (left, right))
    np.testing.assert_allclose(of_left + of_right, 2, rtol=1e-3)
    np.testing.assert_allclose(np.quantile(of_left, [0, 0.5, 1]), [0, 1, 2], atol=0.2)
    apart = centres(right) - centres(left)
    np.testing.assert_allclose(apart.imag, 0, atol=1e-4)
    np.testing.assert_allclose([apart.real.min(), apart.real.max()], [-0.05, 0.15], atol=0.01)


def test_two_eyes_with_cones_are_mixed_and_deprived_cone_by_cone():
    inputs = {
        f"{eye}_{colour}": {**sheet, "eye": eye} for colour, sheet in CONES.items() for eye in EYES
    }
    keys = {"eye_correlation": 0, "eye_mixing": 0.5, "eye_activity": [1, 0.25]}
    pictures = np.array(shown({**BLOB, **keys}, inputs, 4))
    np.testing.assert_allclose(pictures[1::2], pictures[::2] / 4, atol=1e-6)
    assert not np.allclose(pictures[0], pictures[2])


@pytest.mark.parametrize(
    "stimulus", [*FIELDS, *SHAPES, {"kind": "gratings"}, {"kind": "stereograms"}]
)
def test_a_pattern_moves_in_the_direction_that_is_given(stimulus):
    (film,) = shown({**stimulus, "speed": 2 / 24, "frames": 3, "direction_degrees": 180}, steps=3)
    assert not np.allclose(film[1], film[0], atol=0.01)
    np.testing.assert_allclose(film[1:, :, 4:-6], film[:-1, :, 6:-4], atol=1e-4)


@pytest.mark.parametrize(("lingers", "changes"), [(True, [2]), (False, [0, 1, 2, 3, 4])])
def test_a_still_pattern_lasts_its_frames_only_if_it_lingers(lingers, changes):
    (film,) = shown({**BLOB, "lingers": lingers, **({"frames": 3} if lingers else {})}, steps=6)
    assert list(np.flatnonzero(np.diff(film, axis=0).any((1, 2)))) == changes


@pytest.mark.parametrize(("motion", "quarters"), [("across", 1), ("any", 4)])
def test_a_pattern_of_one_orientation_may_move_any_way(motion, quarters):
    keys = {"orientation_degrees": 45, "speed": 0.1, "frames": 2, "motion": motion}
    moves = np.diff(centres(shown({**BLOB, **keys}, steps=80)[0]))[::2]
    np.testing.assert_allclose(np.abs(moves), 0.1, atol=1e-3)
    assert len(set(np.angle(moves) // (np.pi / 2))) == quarters


def test_shapes_follow_their_formulas():
    x = (np.arange(48) - 23.5) / 24
    y = -x[:, None]
    r = np.hypot(x, y)

    def drawn(kind, **keys):
        return Pattern(kind, (48, 48), position=[0, 0], **keys).draw()

    def wave(across):
        return np.sin(2 * np.pi * 2.4 * across) / 2

    level = {"orientation_degrees": 0, "phase_degrees": 0}
    envelope = np.exp(-((x / 0.18) ** 2 + (y / 0.12) ** 2) / 2)
    np.testing.assert_allclose(
        drawn("gabors", count=1, **level), 0.5 + envelope * wave(y), atol=1e-4
    )
    ring = np.exp(-(((r - 0.3) / 0.05) ** 2) / 2)
    np.testing.assert_allclose(drawn("rings", width=0.05), ring, atol=1e-5)
    bar = (abs(x) < 0.05) & (abs(y) < 0.3)
    np.testing.assert_allclose(drawn("bars", edge=1e-4, orientation_degrees=90), bar)
    windows = {"gap": 0.1, "surround_radius": 0.9, "surround_contrast": 0.4, "contrast": 0.8}
    expected = 0.5 + 0.8 * wave(y) * (r < 0.3) + 0.4 * wave(-x) * (r > 0.4) * (r < 0.9)
    np.testing.assert_allclose(drawn("centre_surround", **level, **windows), expected, atol=1e-5)


def test_a_surround_drifts_behind_a_window_that_stays():
    pattern = Pattern("centre_surround", (48, 48), position=[0, 0], speed=1 / 4.8)
    np.testing.assert_allclose(pattern.draw(time=1), 1 - pattern.draw(), atol=1e-5)
    assert pattern.draw().std() > 0.2


def test_only_the_disc_of_a_stereogram_has_the_disparity():
    (left,), (right,) = shown({"kind": "stereograms", "disparity": 3 / 24}, EYES)
    np.testing.assert_array_equal(right[18:30, 20:31], left[18:30, 17:28])
    np.testing.assert_array_equal(right[:10], left[:10])
    assert left.mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("name", ["a.png", "a.jpg"])
def test_cones_see_the_colours_of_a_photograph(tmp_path, name):
    Image.new("RGB", (80, 80), (204, 102, 51)).save(tmp_path / name)
    cones = shown({"kind": "images", "paths": [str(tmp_path)]}, CONES)
    np.testing.assert_allclose([cone.mean() for cone in cones], [0.8, 0.4, 0.2], atol=0.01)


def test_a_photograph_is_sized_shifted_turned_and_magnified(tmp_path):
    Image.fromarray(np.tile(np.arange(256, dtype=np.uint8), (256, 1))).save(tmp_path / "ramp.png")
    keys = {"paths": [str(tmp_path / "ramp.png")], "size": 8, "shift": 1, "magnification": 2}
    (patches,) = shown({"kind": "images", **keys}, steps=200)
    middles = 8 * (patches.mean((1, 2)) - 0.5)
    np.testing.assert_allclose([middles.min(), middles.max()], [-1, 1], atol=0.05)
    down, right = (8 * 24 * np.diff(patches, axis=axis).mean((1, 2)) for axis in (1, 2))
    slopes = np.hypot(down, right)
    np.testing.assert_allclose([slopes.min(), slopes.max()], [0.5, 1], atol=0.02)
    assert len(set(np.arctan2(down, right) // (np.pi / 2))) == 4


@pytest.mark.parametrize(("degrees", "sigmas"), [(90, (12, 1.2)), (0, (1.2, 12))])
def test_goggles_blur_as_scipy_does(degrees, sigmas):
    keys = {**PHOTO, "shift": 0, "orientation_degrees": 0}
    sharp = Pattern(shape=(160, 160), **keys).draw()
    goggles = {"goggles_blur": 0.5, "goggles_blur_across": 0.05, "goggles_degrees": degrees}
    expected = ndimage.gaussian_filter(sharp, sigmas)[48:-48, 48:-48]
    np.testing.assert_allclose(
        Pattern(shape=(64, 64), **keys, **goggles).draw(), expected, atol=0.01
    )


def test_dead_leaves_have_the_spectrum_of_photographs():
    leaves = Pattern("dead_leaves", (128, 128), orientation_degrees=0)
    rng = np.random.default_rng(0)
    patches = np.array([leaves.draw(rng) for _ in range(100)])
    window = np.outer(np.hanning(128), np.hanning(128))
    power = (np.abs(np.fft.fft2((patches - patches.mean()) * window)) ** 2).mean(0)
    steps = np.fft.fftfreq(128, 1 / 128)
    cycles = np.hypot(steps[:, None], steps).round()
    rings = np.array([3, 4, 6, 8, 11, 16, 23, 32])
    slope = np.polyfit(np.log(rings), np.log([power[cycles == k].mean() for k in rings]), 1)[0]
    assert slope == pytest.approx(-2, abs=0.25)


def test_dead_leaves_have_colours_and_take_goggles():
    red, green, _ = shown({"kind": "dead_leaves", "pictures": 2}, CONES, 10)
    assert 0.5 < np.corrcoef(red.ravel(), green.ravel())[0, 1] < 0.95
    (blurred,) = shown({"kind": "dead_leaves", "pictures": 2, "goggles_blur": 0.5}, steps=10)
    assert np.diff(blurred, axis=2).std() > 4 * np.diff(blurred, axis=1).std()


@pytest.mark.parametrize("source", ["frames", "film.npy"])
def test_a_film_plays_in_order(tmp_path, source):
    frames = np.arange(12, dtype=np.uint8)[:, None, None] * np.full((60, 60), 23, np.uint8) + 2
    np.save(tmp_path / "film.npy", frames)
    (tmp_path / "frames").mkdir()
    (tmp_path / "frames" / "notes.txt").write_text("not a frame")
    for i, frame in enumerate(frames):
        Image.fromarray(frame).save(tmp_path / "frames" / f"take2_{i}.png")

    def numbers(steps, **keys):
        (film,) = shown({"kind": "film", "path": str(tmp_path / source), **keys}, steps=steps)
        return np.round((255 * film.mean((1, 2)) - 2) / 23)

    np.testing.assert_array_equal(numbers(30), np.arange(30) % 12)
    clips = numbers(60, frames=3).reshape(-1, 3)
    np.testing.assert_array_equal(np.diff(clips), 1)
    assert len(set(clips[:, 0])) > 5
    with pytest.raises(cortimap.InputError, match="more than the film's 12 frames"):
        numbers(1, frames=13)


def test_a_network_with_delays_sees_the_frames_of_a_file_in_order(tmp_path):
    frames = np.random.default_rng(0).random((7, 48, 48), dtype=np.float32)
    np.save(tmp_path / "film.npy", frames)
    (film,) = shown({"kind": "file", "path": str(tmp_path / "film.npy")}, steps=10)
    np.testing.assert_array_equal(film, frames[np.arange(10) % 7])


@pytest.mark.parametrize("concentration", [0, 3])
def test_whiskers_behind_the_edge_are_deflected_about_its_direction(concentration):
    keys = {"kind": "whiskers", "concentration": concentration, "direction_degrees": 0}
    (pictures,) = shown(keys, {"barrels": {"side": 5, "density": 5}}, 300)
    barrels = pictures.reshape(-1, 5, 5, 5, 5).transpose(0, 1, 3, 2, 4).reshape(-1, 5, 5, 25)
    vectors = barrels @ np.exp(2j * np.pi * np.arange(25) / 25) / (25 * 0.25 / 4)
    is_deflected = barrels.any(-1)
    np.testing.assert_allclose(np.abs(vectors), is_deflected, atol=1e-5)
    np.testing.assert_allclose(is_deflected.mean((0, 1)), [0.9, 0.7, 0.5, 0.3, 0.1], atol=0.08)
    expected = special.i1(concentration) / special.i0(concentration)
    assert vectors[is_deflected].mean() == pytest.approx(expected, abs=0.04)


def test_a_wave_crosses_its_domain():
    keys = {"kind": "waves", "count": 1, "position": [0, 0], "direction_degrees": 90}
    (film,) = shown(keys, steps=8)
    fronts = (23.5 - film[:, :, 24].argmax(1)) / 24
    # At its first frame it has hardly left the rim.
    np.testing.assert_allclose(fronts[1:], 0.125 * (np.arange(1, 8) - 3.5), atol=1 / 48 + 1e-6)


def test_the_correlation_of_waves_falls_with_distance_as_in_ferrets():
    script = runpy.run_path(str(PROJECT / "scripts" / "stimulus_pictures.py"))
    for day, keys in script["WAVES"].items():
        ours = script["excess_of_waves"](**keys)
        errors = {
            age: np.abs(ours - script["excess_of_ferrets"](age)).max() for age in script["FERRETS"]
        }
        # The two young ages differ by 0.14, so this tells them apart.
        assert [age for age, error in errors.items() if error < 0.07] == [day]

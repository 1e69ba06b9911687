"""`cortimap analyze` on made-up maps with known answers: turned, masked, wrapped and with noise."""

import numpy as np
import pytest

SIDE = 160
ROW, COLUMN = np.mgrid[:SIDE, :SIDE]
OUTSIDE = np.hypot(ROW - 80, COLUMN - 80) > 70


def filtered_noise(seed, gain):
    random = np.random.default_rng(seed)
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(SIDE)] * 2))
    z = np.fft.ifft2(gain(frequency) * (random.normal(size=(SIDE, SIDE, 2)) @ [1, 1j]))
    return z / np.sqrt(np.mean(abs(z) ** 2))


def ring_field(seed, spacing=20):
    return filtered_noise(seed, lambda k: np.exp(-(((k * spacing - 1) / 0.12) ** 2) / 2))


def white_noise(seed):
    return filtered_noise(seed, np.ones_like)


def wave(degrees, period=20):
    angle = np.radians(degrees)
    return 2 * np.pi * (COLUMN * np.cos(angle) + ROW * np.sin(angle) + 0.3) / period


@pytest.fixture
def analyze(cortimap):
    def of(values, *options, kind="orientation", **others):
        for name, array in {"map": values, **others}.items():
            np.save(cortimap.folder / f"{name}.npy", array)
        extra = [word for name in others for word in (f"--{name}", f"{name}.npy")]
        result = cortimap.json("analyze", "map.npy", "--as", kind, *extra, *options)
        undefined = {name for name, value in result["measures"].items() if value is None}
        assert undefined <= set(result.get("measure_notes", {}))
        return result["measures"] | {"why": result.get("measure_notes")}

    return of


def test_stripes_from_a_file_have_their_width(cortimap, inputs):
    options = ["--as", "ocular_dominance", "--pixel-size", 0.04]
    found = cortimap.json("analyze", inputs / "stripes.npy", *options)["measures"]
    assert found["stripe_width_mm"] == pytest.approx(0.40, rel=0.01)
    assert "an index" in cortimap("analyze", inputs / "stripes.npy", *options).stdout


@pytest.mark.parametrize("degrees", [0, 20, 45, 70, 90])
@pytest.mark.parametrize("damage", ["none", "mask", "zeros", "noise"])
def test_stripes_have_their_width_at_any_angle(analyze, degrees, damage):
    sine = np.sin(wave(degrees))
    stripes = {
        "none": np.sign(sine),
        "mask": np.where(OUTSIDE, np.nan, sine),
        "zeros": np.where(OUTSIDE, 0, sine + 0.05 * white_noise(1).real),
        "noise": sine + 0.6 * white_noise(1).real,
    }[damage]
    found = analyze(stripes, "--pixel-size", 0.04, kind="ocular_dominance")
    assert found["stripe_width_mm"] == pytest.approx(0.40, rel=0.02)
    assert found["right_eye_share"] == pytest.approx(0.5, abs=0.03)


def test_like_maps_have_like_rings_though_one_has_a_trend(analyze):
    z = ring_field(1)
    trend = 0.55 * np.exp(1j * wave(0, period=SIDE))
    found = analyze(z + trend)
    assert found["ring_fraction"] == pytest.approx(1 / (1 + 0.55**2), abs=0.02)
    assert found["column_spacing"] == pytest.approx(20, rel=0.05)


def test_a_noisy_map_from_a_file_has_the_clean_one_s_pinwheels(cortimap, inputs):
    result = cortimap.json("analyze", inputs / "noisy_map.npy", "--as", "orientation")
    assert result["measures"]["pinwheel_count"] == pytest.approx(78, rel=0.05)
    assert result["measures"]["pinwheel_density"] == pytest.approx(3.6, rel=0.1)
    assert "filter" in result["measure_notes"]["pinwheel_count"]


@pytest.mark.parametrize("noise", [0.1, 0.3, 0.5])
@pytest.mark.parametrize("form", ["open", "periodic", "masked", "zeros", "angles"])
def test_noise_adds_no_pinwheels(analyze, noise, form):
    def measured(z):
        values = {
            "masked": np.where(OUTSIDE, np.nan, z),
            "zeros": np.where(OUTSIDE, 0, z),
            "angles": np.angle(z) / 2,
        }.get(form, z)
        return analyze(values, "--pixel-size", 0.05, *["--periodic"] * (form == "periodic"))

    clean, noisy = measured(ring_field(2)), measured(ring_field(2) + noise * white_noise(3))
    assert clean["pinwheel_density"] == pytest.approx(np.pi, rel=0.1)
    for name in ["pinwheel_count", "pinwheel_density", "pinwheels_per_mm2"]:
        assert noisy[name] == pytest.approx(clean[name], rel=0.1)
    assert noisy["pinwheel_density_rms_k"] is None


def test_a_map_under_much_noise_takes_the_imaging_steps(analyze):
    clean, noisy = analyze(ring_field(2)), analyze(ring_field(2) + 1.5 * white_noise(3))
    assert noisy["pinwheel_density"] == pytest.approx(clean["pinwheel_density"], rel=0.1)


def test_too_much_noise_leaves_no_count_and_no_list(cortimap, analyze):
    found = analyze(ring_field(2) + 30 * white_noise(3))
    assert found["pinwheel_count"] is found["pinwheel_density"] is None
    assert "noise" in found["why"]["pinwheel_count"]
    assert "noise" in cortimap("analyze", "map.npy", "--pinwheels", "p.csv", status=2).stderr


@pytest.mark.parametrize("seed", range(4))
def test_smooth_noise_has_no_spacing(analyze, seed):
    disc = filtered_noise(seed, lambda k: k < 0.08)
    blurred = filtered_noise(seed, lambda k: np.exp(-((k / 0.05) ** 2)))
    assert analyze(disc)["pinwheel_density"] is None
    assert analyze(blurred)["pinwheel_density"] is None
    assert analyze(blurred.real, kind="ocular_dominance")["column_spacing"] is None


@pytest.mark.parametrize("turn", [0, 25, 45])
@pytest.mark.parametrize("crossing", [30, 60, 90])
def test_the_crossing_angle_survives_sharp_borders_and_noise(analyze, turn, crossing):
    z = np.exp(1j * wave(turn)) + 0.2 * white_noise(4)
    found = analyze(z, ocularity=np.sign(np.sin(wave(turn + crossing, period=26))))
    assert found["crossing_angle"] == pytest.approx(crossing, abs=4)


def test_pinwheels_in_the_middle_of_the_bands_rank_high(analyze):
    z = np.cos(wave(0)) + 1j * np.cos(wave(90))
    found = analyze(z, ocularity=np.sin(wave(0)))
    assert found["pinwheel_rank"] > 0.85
    assert found["selectivity_correlation"] < -0.5


def test_every_unit_of_angles_gives_the_same_map(cortimap, analyze, inputs):
    phase = np.angle(ring_field(5))
    count = analyze(ring_field(5))["pinwheel_count"]
    for unit, values in {
        "fraction": phase / 2 / np.pi % 1,
        "doubled": phase,
        "doubled_degrees": np.degrees(phase) % 360,
    }.items():
        assert analyze(values, "--angles", unit)["pinwheel_count"] == count
        assert unit in cortimap("analyze", "map.npy", "--as", "orientation", status=2).stderr
    options = ["--as", "orientation", "--angles"]
    assert "degrees?" in cortimap("analyze", "map.npy", *options, "radians", status=2).stderr
    found = cortimap.json("analyze", inputs / "unit_angles.npy", *options, "fraction")
    assert found["measures"]["pinwheel_count"] == 143


def test_the_balance_of_the_eyes_is_not_guessed_from_a_range(analyze):
    contralateral = 0.65 + 0.3 * np.sin(wave(30))
    guessed = analyze(contralateral, kind="ocular_dominance")
    assert guessed["right_eye_share"] is None
    assert guessed["column_spacing"] == pytest.approx(20, rel=0.02)
    told = analyze(contralateral, "--equal-eyes", 0.5, kind="ocular_dominance")
    assert told["right_eye_share"] == pytest.approx(2 / 3, abs=0.01)

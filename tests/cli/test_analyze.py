"""`cortimap analyze` on maps from files."""

import h5py
import numpy as np
import pytest

SHAPE = (96, 160)
SPACING = 16


def ring_noise(seed):
    random = np.random.default_rng(seed)
    frequency = np.hypot(*np.meshgrid(*map(np.fft.fftfreq, SHAPE), indexing="ij"))
    modes = random.normal(size=SHAPE) + 1j * random.normal(size=SHAPE)
    return np.fft.ifft2(modes * (abs(frequency * SPACING - 1) < 0.1))


Z = ring_noise(1)
RADIANS = np.angle(Z) / 2 % np.pi
EYES = ring_noise(2).real


def count_pinwheels(z):
    corners = [z[:-1, :-1], z[:-1, 1:], z[1:, 1:], z[1:, :-1]]
    winding = sum(np.angle(corners[(i + 1) % 4] * corners[i].conj()) for i in range(4))
    return np.sum(abs(winding) > np.pi)


@pytest.fixture
def measures(cortimap):
    """Saves a map as .npy, unless it is the name of one, and gives its measures."""

    def of(values, *options, kind="orientation"):
        if not isinstance(values, str):
            np.save(cortimap.folder / "map.npy", values)
            values = "map.npy"
        return cortimap.json("analyze", values, "--as", kind, *options)["measures"]

    return of


@pytest.mark.parametrize(
    "values",
    [
        Z,
        Z.astype(np.complex64),
        np.asfortranarray(Z.astype(">c16")),
        Z[np.newaxis],
        RADIANS,
        np.angle(Z).astype(np.float32) / 2,
        np.degrees(RADIANS),
    ],
)
def test_every_form_of_a_map_has_the_same_pinwheels(measures, values):
    found = measures(values)
    assert found["pinwheel_count"] == count_pinwheels(Z)
    assert found["column_spacing"] == pytest.approx(SPACING, rel=0.03)
    assert found["pinwheel_density"] == pytest.approx(np.pi, rel=0.12)
    assert (found["mean_selectivity"] is not None) == np.iscomplexobj(values)


def test_hdf5_datasets(cortimap, measures):
    with h5py.File(cortimap.folder / "maps.h5", "w") as file:
        file["ferret/z"] = Z
        file["matlab"] = np.rec.fromarrays([Z.real, Z.imag], names="real,imag")
        file["angles"] = RADIANS
        file["records"] = np.rec.fromarrays([Z.real, Z.imag], names="a,b")
    assert measures("maps.h5:/ferret/z") == measures("maps.h5:/matlab") == measures(Z)
    assert measures("maps.h5:/angles") == measures(RADIANS)
    for source in ["maps.h5", "maps.h5:/records", "maps.h5:/ferret", "maps.h5:/no/such"]:
        cortimap("analyze", source, "--as", "orientation", status=2)


@pytest.mark.parametrize(("separator", "gap"), [(",", ""), (",", "NaN"), (" ", "nan")])
def test_masked_rows_and_columns_keep_their_places_in_text(cortimap, measures, separator, gap):
    masked = np.degrees(RADIANS).round(3)
    masked[:30] = masked[50:55] = masked[:, :20] = np.nan
    lines = [separator.join(gap if np.isnan(x) else str(x) for x in row) for row in masked]
    (cortimap.folder / "map.csv").write_text("\n".join(lines))
    found = measures("map.csv")
    assert found == measures(masked)
    assert "35 of its rows" in cortimap("analyze", "map.csv", "--as", "orientation").stderr
    area = (19 + 40) * 139
    assert found["pinwheel_density"] == pytest.approx(
        found["pinwheel_count"] / area * found["column_spacing"] ** 2
    )


def test_the_unit_of_angles_is_guessed_only_where_it_shows(cortimap, measures):
    np.save(cortimap.folder / "degrees.npy", np.degrees(RADIANS))
    assert "taken as degrees" in cortimap("analyze", "degrees.npy", "--as", "orientation").stderr
    for values in [np.angle(Z), RADIANS / np.pi]:
        np.save(cortimap.folder / "unclear.npy", values)
        assert (
            "--angles" in cortimap("analyze", "unclear.npy", "--as", "orientation", status=2).stderr
        )
    assert measures(np.angle(Z), "--angles", "doubled")["pinwheel_count"] == count_pinwheels(Z)


def test_noise_has_no_ring(cortimap):
    np.save(cortimap.folder / "noise.npy", np.random.default_rng(1).uniform(0, np.pi, SHAPE))
    result = cortimap.json("analyze", "noise.npy", "--as", "orientation")
    assert result["measures"]["column_spacing"] is None
    assert result["measures"]["pinwheel_density"] is None
    assert "no ring" in result["notes"][-1]


def test_ocular_dominance_signed_or_binary(measures):
    signed, binary = (measures(eyes, kind="ocular_dominance") for eyes in [EYES, EYES > 0])
    assert signed["stripe_width"] == binary["stripe_width"]
    for found in [signed, binary]:
        assert found["column_spacing"] == pytest.approx(SPACING, rel=0.03)


def test_second_maps_millimetres_pinwheels_and_figures(cortimap, measures):
    np.save(cortimap.folder / "eyes.npy", EYES)
    np.save(cortimap.folder / "turned.npy", 1j * Z)
    found = measures(
        Z,
        *["--periodic", "--ocularity", "eyes.npy", "--baseline", "turned.npy"],
        *["--pixel-size", 0.05, "--pinwheels", "pinwheels.csv", "-o", "map.h5"],
    )
    assert found["stability"] == pytest.approx(0, abs=1e-5)
    assert found["crossing_angle"] == pytest.approx(45, abs=5)
    assert found["column_spacing_mm"] == pytest.approx(0.05 * found["column_spacing"])
    assert found["pinwheels_per_mm2"] == pytest.approx(found["pinwheel_count"] / Z.size / 0.05**2)

    pinwheels = np.genfromtxt(cortimap.folder / "pinwheels.csv", delimiter=",", names=True)
    assert len(pinwheels) == found["pinwheel_count"]
    assert pinwheels["sign"].sum() == 0
    rows, columns = (pinwheels[axis].round().astype(int) for axis in ["row", "column"])
    assert abs(Z[rows % SHAPE[0], columns % SHAPE[1]]).mean() < 0.2 * abs(Z).mean()

    assert cortimap.json("analyze", "map.h5")["measures"] == found
    cortimap("plot", "map.h5", "orientation", "-o", "map.png")
    cortimap("report", "map.h5")


def test_a_run_is_measured_as_it_measured_itself(cortimap, measures):
    run = cortimap.json(
        *["run", "feature_map", "-o", "run.h5", "--no-report"],
        *["--set", "lattice.shape=[48,64]", "--set", "steps=100_000"],
    )["measures"]
    found = measures("run.h5")
    for name in ["pinwheel_count", "pinwheel_density", "crossing_angle", "mean_selectivity"]:
        assert found[name] == pytest.approx(run[name], rel=1e-4)
    assert measures("run.h5", "--step", 0)["pinwheel_count"] == 0


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (RADIANS[0], [], "shape"),
        (np.stack([RADIANS, RADIANS]), [], "3 orientations or more"),
        (np.full(SHAPE, np.nan), [], "masked"),
        (np.where(EYES > 0, 1e300, RADIANS), [], "too large"),
        (RADIANS[1:], ["--ocularity", "eyes.npy"], "96 x 160"),
        (RADIANS, ["--angles", "degree"], "degrees"),
        (RADIANS, ["-o", "eyes.npy"], "exists"),
        (RADIANS, ["-o", "map.npy", "--force"], "is an input"),
        ("0,1,2\n3,1,0.5\n2,0,1\n", [], "header"),
        ("3,1,0.5\n2,0\n1,1,1\n", [], ":2:"),
        ("3,1,0.5\n2,oops,1\n", [], "oops"),
    ],
)
def test_bad_input_is_named(cortimap, values, options, message):
    np.save(cortimap.folder / "eyes.npy", EYES)
    name = "map.csv" if isinstance(values, str) else "map.npy"
    if isinstance(values, str):
        (cortimap.folder / name).write_text(values)
    else:
        np.save(cortimap.folder / name, values)
    assert message in cortimap("analyze", name, "--as", "orientation", *options, status=2).stderr

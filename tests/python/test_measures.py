"""cortimap.measures."""

import numpy as np
import pytest
from cortimap import measures


def crystal(size=96, spacing=16):
    """A square lattice of pinwheels, four to each squared spacing."""
    phase = 2 * np.pi * (np.arange(size) + 0.3) / spacing
    return np.cos(phase) + 1j * np.cos(phase)[:, None]


def test_a_crystal_of_pinwheels_is_measured_in_any_form():
    z = crystal()
    angles = np.angle(z) / 2 % np.pi
    for result in (
        measures.orientation(z, periodic=True),
        measures.orientation(angles, abs(z), periodic=True),
        measures.orientation(np.degrees(angles), abs(z), angles="degrees", periodic=True),
    ):
        assert result["pinwheel_count"] == 144
        assert result["pinwheel_density"] == pytest.approx(4, rel=0.05)
    found = measures.pinwheels(z, periodic=True)
    assert (len(found), found.sign.sum()) == (144, 0)
    assert measures.orientation(np.degrees(angles), periodic=True)["pinwheel_count"] == 144
    with pytest.raises(ValueError, match="degrees"):
        measures.orientation(np.degrees(angles), angles="radians")


def test_the_unit_of_angles_is_checked_as_on_the_command_line(inputs):
    fractions = np.load(inputs / "unit_angles.npy")
    for unclear in (fractions, 2 * np.pi * fractions - np.pi):
        with pytest.raises(ValueError, match='angles="radians"'):
            measures.orientation(unclear)
    assert measures.orientation(fractions, angles="fraction")["pinwheel_count"] == 143


def test_an_undefined_measure_warns_and_says_why():
    with pytest.warns(UserWarning, match="no ring"):
        result = measures.ocular_dominance(np.random.default_rng(1).normal(size=(50, 50)))
    assert np.isnan(result["column_spacing"])
    assert "no ring" in result.notes["column_spacing"]


def test_masked_pixels_are_left_out():
    z = np.ma.array(crystal(), mask=False)
    z.mask[:, 48:] = True
    assert measures.orientation(z)["pinwheel_count"] == 72


def test_stripes_have_their_width():
    stripes = np.tile(np.sin(2 * np.pi * (np.arange(64) + 0.5) / 16), (64, 1))
    result = measures.ocular_dominance(stripes, periodic=True, pixel_mm=0.05)
    assert result["column_spacing_mm"] == pytest.approx(0.8, rel=0.05)
    with pytest.raises(ValueError, match=r"^map: has the shape \(64\)"):
        measures.ocular_dominance(stripes[0])


def test_the_quality_of_a_plain_grid_is_known():
    weights = np.stack(np.mgrid[:5, :6], axis=-1)
    data = weights.reshape(-1, 2) + np.array([0.15, 0.2])
    result = measures.quality(weights, data)
    assert result["quantisation_error"] == pytest.approx(0.25)
    assert result["topographic_error"] == 0
    np.testing.assert_allclose(measures.u_matrix(weights), 1)
    folded = np.random.default_rng(0).permutation(weights.reshape(-1, 2)).reshape(5, 6, 2)
    assert measures.quality(folded, data)["topographic_error"] > 0.5
    with pytest.raises(ValueError, match="samples, 2"):
        measures.quality(weights, np.ones((9, 3)))

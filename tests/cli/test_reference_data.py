"""`som` on published data, and against another program."""

import h5py
import numpy as np
import pytest


def train(cortimap, config):
    (cortimap.folder / "config.toml").write_text(f'model = "som"\n{config}')
    result = cortimap.json("run", "config.toml", "-o", "run.h5", "--no-report", "--force")
    with h5py.File(cortimap.folder / "run.h5") as log:
        return log["state/weights"][-1], result["measures"]


@pytest.mark.parametrize(("name", "grid"), [("hexa", "hex"), ("rect", "square")])
def test_som_reaches_the_codebooks_of_som_pak(cortimap, reference_data, name, grid):
    folder = reference_data / "formats" / "som_pak"
    weights, _ = train(
        cortimap,
        f"""
        steps = 3000
        lattice = {{ shape = [4, 7], grid = "{grid}" }}
        stimulus = {{ path = "{folder}/iris.dat", order = "sequential" }}
        start.path = "{folder}/iris_{name}_7x4_start.cod"
        learning.rate = {{ from = 0.1, to = 0, decay = "linear" }}
        learning.sigma = {{ from = 3, to = 1, decay = "linear" }}
        """,
    )
    expected = np.loadtxt(folder / f"iris_{name}_7x4_trained.cod", skiprows=1)
    assert np.abs(weights.reshape(28, 4) - expected).max() < 1e-3


def test_som_orders_the_formants_of_vowels(cortimap, reference_data):
    config = f"""
        steps = 30_000
        lattice.shape = [12, 12]
        [stimulus]
        path = "{reference_data}/vowels/peterson_barney_1952.csv"
        columns = ["f1", "f2"]
        label = "vowel"
        scale = "standard"
        """

    def order(weights):
        """The share of each formant's variance that a plane over the lattice explains."""
        places = np.column_stack([np.ones(144), *np.indices((12, 12)).reshape(2, -1)])
        formants = weights.reshape(144, 2)
        return 1 - np.linalg.lstsq(places, formants, rcond=None)[1] / (144 * formants.var(axis=0))

    # The vowels fill a triangle, so even a perfect square net is not quite a plane.
    weights, measures = train(cortimap, config)
    assert order(weights).min() > 0.7
    assert measures["topographic_error"] < 0.1

    weights, measures = train(cortimap, config + "[learning]\nsigma = 0")
    assert order(weights).max() < 0.7
    assert measures["topographic_error"] > 0.1

"""How good a Kohonen map is, whichever program trained it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._tables import hold_numbers, unmasked
from ._types import Array

Grid = Literal["square", "hex"]
Layout = Literal["cortimap", "minisom", "kohonen"]
Metric = Literal["euclidean", "manhattan", "cosine", "inner_product"]


class _ForeignMap:
    """Weights, turned so that their odd rows are the ones that are shifted right."""

    def __init__(
        self,
        weights: ArrayLike,
        grid: Grid,
        layout: Layout,
        periodic: bool | Sequence[bool],
        metric: Metric,
    ) -> None:
        values = np.asarray(weights, float)
        if values.ndim < 2 or values.size == 0:
            raise _core.InputError("the weights need the lattice's axes, and then one of features")
        if layout not in get_args(Layout):
            raise _core.InputError(f"layout must be one of {get_args(Layout)}, not {layout!r}")
        # Each unit's number among the user's, at its place among ours.
        self.units: Array = np.arange(values[..., 0].size).reshape(values.shape[:-1])
        if grid == "hex" and layout != "cortimap":
            if values.ndim != 3:
                raise _core.InputError(f"{layout}'s weights need two axes before the features")
            self.units = self.units.T[::-1] if layout == "minisom" else self.units[:, ::-1]
            if layout == "minisom":
                periodic = np.atleast_1d(periodic)[::-1].tolist()
        flat = values.reshape(-1, values.shape[-1])
        # Distances are the same from any origin, and single precision serves best near it.
        self.origin = np.nan_to_num(flat[0], posinf=0, neginf=0)
        if metric in ("cosine", "inner_product"):
            self.origin[:] = 0
        lattice = {"shape": self.units.shape, "grid": grid, "periodic": periodic}
        self.map = _core.Map.of(
            {"lattice": lattice, "learning": {"metric": metric}},
            np.ascontiguousarray(flat[self.units] - self.origin, np.float32),
        )


def quality(
    weights: ArrayLike,
    data: ArrayLike,
    *,
    grid: Grid = "square",
    layout: Layout = "cortimap",
    periodic: bool | Sequence[bool] = False,
    metric: Metric = "euclidean",
) -> dict[str, float]:
    """How well a Kohonen map, of shape (rows, columns, features), represents the rows of `data`.

    Programs stagger a hexagonal grid differently, so `layout` says whose weights these are:
    "cortimap" (also SOM_PAK's), "minisom" for `get_weights()`, or "kohonen" for R's codes reshaped
    to (ydim, xdim, features).
    """
    foreign, rows = _ForeignMap(weights, grid, layout, periodic, metric), unmasked(data)
    if rows.shape[1:] != foreign.origin.shape:
        raise _core.InputError(f"the data need the shape (samples, {len(foreign.origin)})")
    table = hold_numbers(rows - foreign.origin if rows.dtype.kind in "biuf" else rows)
    return {
        "quantisation_error": foreign.map.quantisation_error(table),
        "topographic_error": foreign.map.topographic_error(foreign.map.best_units(table, 2)[0]),
        "trustworthiness": foreign.map.trustworthiness(table),
    }


def u_matrix(
    weights: ArrayLike,
    *,
    grid: Grid = "square",
    layout: Layout = "cortimap",
    periodic: bool | Sequence[bool] = False,
    metric: Metric = "euclidean",
) -> Array:
    """Each unit's mean distance from its neighbours' weights. See `quality` for `layout`."""
    foreign = _ForeignMap(weights, grid, layout, periodic, metric)
    heights = np.empty(foreign.units.size, np.float32)
    heights[foreign.units.ravel()] = foreign.map.u_matrix()
    return heights.reshape(np.shape(weights)[:-1])

"""The engine's parts, for stimuli, rules and models of your own."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._tables import real_numbers
from ._types import Array

__all__ = ["Lattice", "Pattern", "winners"]


class Lattice:
    """Where the units sit. They are numbered row by row, and the nearest are 1 apart.

    The arguments are the keys of a config's [lattice].
    """

    def __init__(
        self,
        shape: int | Sequence[int],
        grid: Literal["square", "hex"] = "square",
        periodic: bool | Sequence[bool] = False,
    ) -> None:
        self._lattice = _core.Lattice({"shape": shape, "grid": grid, "periodic": periodic})
        self._neighbourhoods: dict[str, _core.Neighbourhood] = {}
        self.shape = tuple(self._lattice.shape())
        self.grid = grid
        self.periodic: list[bool] = np.broadcast_to(periodic, len(self.shape)).tolist()

    @cached_property
    def positions(self) -> Array:
        """Each unit's place along each axis: (row, column, axis) on a sheet."""
        return self._lattice.positions().reshape(*self.shape, -1)

    def distances(self, unit: int = 0) -> Array:
        """From this unit to each, the short way round a periodic axis."""
        return self._lattice.distances(int(unit)).reshape(self.shape)

    def neighbourhood(
        self,
        winner: int,
        sigma: float,
        shape: Literal["gaussian", "bubble", "mexican_hat"] = "gaussian",
    ) -> Array:
        """How strongly each unit learns with the winner, as in a Kohonen map."""
        if not 0 <= sigma < np.inf:
            raise _core.InputError(f"sigma must be at least 0, not {sigma}")
        if shape not in self._neighbourhoods:
            keys = {"neighbourhood": shape}
            self._neighbourhoods[shape] = _core.Neighbourhood(self._lattice, keys)
        return self._neighbourhoods[shape].around(int(winner), float(sigma)).reshape(self.shape)

    def winner(self, weights: ArrayLike, stimulus: ArrayLike, metric: str = "euclidean") -> int:
        """The best-matching unit, of weights whose leading axes are the lattice's."""
        rows = np.reshape(weights, (int(np.prod(self.shape)), -1))
        return int(winners(rows, np.reshape(stimulus, (1, -1)), metric)[0])

    def __repr__(self) -> str:
        return f"Lattice({self.shape}, {self.grid!r}, {self.periodic})"


def winners(weights: ArrayLike, stimuli: ArrayLike, metric: str = "euclidean") -> Array:
    """The best-matching unit of each stimulus (stimulus, feature), of weights (..., feature).

    The metric is "euclidean", "inner_product", "cosine" or "manhattan". Ties go to the lowest unit.
    """
    units, rows = real_numbers(weights, np.float32), real_numbers(stimuli, np.float32)
    if rows.ndim != 2 or units.shape[-1:] != rows.shape[-1:] or units.size == 0:
        raise _core.InputError(f"weights {units.shape} do not fit stimuli {rows.shape}")
    if not np.isfinite(units).all():
        raise _core.InputError("the weights have NaN or infinity")
    return _core.best_units(units.reshape(-1, rows.shape[1]), rows, {"metric": metric})


class Pattern:
    """One of the shipped patterns, such as "blobs" or "gratings", on a retina of this shape.

    The shape is (y, x) or (eye, y, x), `density` is the receptors in a unit of length, and the
    other arguments are the pattern's keys, which `cortimap describe blobs` lists.
    """

    def __init__(self, kind: str, shape: Sequence[int], density: float = 24, **keys: Any) -> None:
        self.shape = tuple(shape)
        if len(shape) not in (2, 3) or not all(0 < n <= 4096 for n in shape) or not density > 0:
            raise _core.InputError(f"a retina cannot have the shape {shape} and density {density}")
        self._pattern = _core.pattern((1, *shape)[-3:], density, {"kind": kind, **keys})

    def draw(self, rng: np.random.Generator | None = None, time: float = 0) -> Array:
        """One picture. `rng` draws what the keys leave open; a moving one has moved for `time`."""
        key = 0 if rng is None else int(rng.integers(2**53))
        return self._pattern.draw(key, time).reshape(self.shape)

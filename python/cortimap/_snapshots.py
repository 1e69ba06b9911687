"""An array with time first, whose snapshots are read when they are indexed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from types import EllipsisType, NoneType
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike

from . import _core
from ._types import Array, Stored

# Opens a recording, and raises an error if it no longer has the snapshots that it had.
Source = Callable[[], _core.Recording]


def shaped(stored: Stored) -> Array:
    """The values of a stored array, in its shape."""
    values, dimensions, _, _ = stored
    return np.asarray(values).reshape([size for _, size, _ in dimensions])


def _is_whole_number(index: object) -> bool:
    return isinstance(index, int | np.integer) and not isinstance(index, bool)


def _is_basic(index: object) -> bool:
    return _is_whole_number(index) or isinstance(index, slice | EllipsisType | NoneType)


class Snapshots(NDArrayOperatorsMixin):
    """A map or a state array at each of its steps, which stands in for a NumPy array.

    Indexing or iterating over time reads only those snapshots, and gives NumPy arrays. Arithmetic,
    `np.asarray` and the methods of an array read all of them, once, and keep them in memory.
    """

    def __init__(self, source: Source, path: str, steps: list[int]) -> None:
        self._source = source
        self._path = path
        self._steps = np.array(steps)
        self._whole: Array | None = None
        self._last_read: tuple[int, Array] | None = None

    @cached_property
    def _layout(self) -> tuple[tuple[int, ...], np.dtype[Any]]:
        first = self[0]
        return first.shape, first.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of snapshots, and then the shape of one."""
        return (len(self), *self._layout[0])

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the values."""
        return self._layout[1]

    @property
    def ndim(self) -> int:
        """The number of dimensions, with time."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of values in all snapshots."""
        return math.prod(self.shape)

    def __len__(self) -> int:
        return len(self._steps)

    def __iter__(self) -> Iterator[Array]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        time, *rest = key if isinstance(key, tuple) and key else (key,)
        if self._whole is None and _is_whole_number(time):
            return self._one(int(self._steps[time]), rest)
        is_list = isinstance(time, list | np.ndarray) and np.ndim(time) == 1
        if (
            self._whole is None
            and (is_list or isinstance(time, slice))
            and all(map(_is_basic, rest))
        ):
            return self._several(self._steps[time], rest)
        return self._loaded()[key]

    def _one(self, step: int, within: list[Any]) -> Any:
        if not within:
            return shaped(self._source().read(self._path, step))
        # A loop over the elements of a snapshot must not read it for each.
        kept = self._last_read
        if kept is None or kept[0] != step:
            kept = self._last_read = (step, self._one(step, []))
        return kept[1][np.newaxis][0, *within].copy()

    def _several(self, steps: Array, within: list[Any]) -> Array:
        if len(steps) == 0:
            return np.empty((0, *self.shape[1:]), self.dtype)[:, *within]
        log = self._source()
        parts = (shaped(log.read(self._path, int(step)))[*within,] for step in steps)
        first = next(parts)
        values = np.empty((len(steps), *first.shape), first.dtype)
        values[0] = first
        for row, part in enumerate(parts, 1):
            values[row] = part
        return values

    def _loaded(self) -> Array:
        if self._whole is None:
            self._whole = self._several(self._steps, [])
            self._last_read = None
        return self._whole

    def __setitem__(self, key: Any, values: Any) -> None:
        self._loaded()[key] = values

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        values = np.asarray(self._loaded(), dtype)
        return values.copy() if copy else values

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        def plain(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(plain, value))
            return value._loaded() if isinstance(value, Snapshots) else value

        return getattr(ufunc, method)(*plain(inputs), **{k: plain(v) for k, v in options.items()})

    def __getattr__(self, name: str) -> Any:
        # Notebooks and libraries try many names, which must not read the log.
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"an array has no attribute {name!r}")
        return getattr(self._loaded(), name)

    def __contains__(self, value: object) -> bool:
        return value in self._loaded()

    def __bool__(self) -> bool:
        return bool(self._loaded())

    def __reduce__(self) -> tuple[Any, ...]:
        return np.array, (self._loaded(),)

    def __str__(self) -> str:
        return str(self._loaded())

    def __repr__(self) -> str:
        return f"<Snapshots of {self._path}: {self.dtype} {self.shape}>"

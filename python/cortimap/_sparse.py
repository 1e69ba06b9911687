"""SciPy's sparse rows, made dense for the library a piece at a time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._types import Array

Result = TypeVar("Result")
VALUES_PER_PIECE = 2**22
BYTES_PER_COLUMN = 2500  # its name and statistics, in the config, the table and the log


class Sparse(Protocol):
    """A sparse array or matrix of SciPy's."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    def toarray(self) -> Array: ...
    def __getitem__(self, rows: Any, /) -> Sparse: ...


Data: TypeAlias = ArrayLike | Sparse
Rows: TypeAlias = Array | Sparse  # checked; if sparse, then compressed by rows


def require_room_if_dense(rows: Rows) -> None:
    """For a dense copy of sparse rows, and the library's own in single precision."""
    if isinstance(rows, np.ndarray):
        return
    count, columns = rows.shape
    size = columns * (count * (rows.dtype.itemsize + 4.0) + BYTES_PER_COLUMN)
    _core.require_memory(size, f"a dense copy of {count:,} sparse rows of {columns:,} columns")


def dense(rows: Rows) -> Array:
    require_room_if_dense(rows)
    return rows if isinstance(rows, np.ndarray) else rows.toarray()


def for_each_piece(rows: Rows, fewest_rows: int, work: Callable[[Array], Result]) -> list[Result]:
    """Rows that are dense already are one piece."""
    if isinstance(rows, np.ndarray):
        return [work(rows)]
    size = max(fewest_rows, VALUES_PER_PIECE // rows.shape[1])
    results = []
    for first in range(0, rows.shape[0], size):
        try:
            results.append(work(dense(rows[first : first + size])))
        except _core.InputError as error:
            if first > 0:
                error.add_note(f"Samples are counted from X[{first}] here.")
            raise
    return results

"""Arrays and DataFrames on their way to the library, and tables on their way back."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._types import AnyPath, Array

if TYPE_CHECKING:
    import pandas as pd


def unmasked(values: ArrayLike) -> Array:
    """With NaN for what is masked, which `np.asarray` would bring back."""
    if isinstance(values, np.ma.MaskedArray):
        return np.ma.filled(values.astype(np.result_type(values, np.float32)), np.nan)
    return np.asarray(values)


def real_numbers(values: ArrayLike, dtype: type[np.floating[Any]]) -> Array:
    numbers = unmasked(values)
    if numbers.dtype.kind not in "biuf":
        raise _core.InputError(f"the array is of the type {numbers.dtype}, not real numbers")
    return np.asarray(numbers, dtype, order="C")


def hold_numbers(values: ArrayLike, names: Sequence[str] = ()) -> _core.Table:
    numbers = unmasked(values)
    if numbers.dtype == object:
        with suppress(TypeError, ValueError):
            numbers = numbers.astype(float)
    if numbers.dtype.kind not in "biuf":
        raise _core.InputError(f"the data are of the type {numbers.dtype}, not real numbers")
    numbers = np.ascontiguousarray(numbers, numbers.dtype.newbyteorder("="))
    return _core.Table(numbers, numbers.dtype.str[1:], names)


def hold(data: ArrayLike | pd.DataFrame) -> _core.Table:
    """A DataFrame's columns keep their names, and are typed as those of its CSV file would be."""
    if not hasattr(data, "columns"):
        return hold_numbers(data)
    import pandas as pd

    frame = pd.DataFrame(cast("pd.DataFrame", data)).rename(columns=str).infer_objects()
    is_number = np.array([kind.kind in "biuf" for kind in frame.dtypes], bool)
    if is_number.all():
        numbers = frame.to_numpy(float, na_value=np.nan)
    else:
        numbers = np.full(frame.shape, np.nan)
        numbers[:, is_number] = frame.loc[:, is_number].to_numpy(float, na_value=np.nan)
    table = hold_numbers(numbers, list(frame.columns))
    for position in map(int, np.flatnonzero(~is_number)):
        column = frame.iloc[:, position]
        codes, cells = pd.factorize(column)
        is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
        texts = [str(cell) for cell in cells]
        table.add_text(position, str(column.name), codes, texts, is_categorical)
    return table


def known_labels(y: ArrayLike) -> tuple[Array, Array]:
    """Which rows have a label, and those labels in the plainest type that holds them."""
    # From a list of words, NumPy would make the word "nan" of a gap.
    labels = np.asarray(y, object if isinstance(y, list | tuple) else None)
    if labels.dtype != object:
        is_known = labels == labels
    else:
        gaps = ("None", "nan", "<NA>", "NaT")
        flags = [isinstance(each, str) or str(each) not in gaps for each in labels.flat]
        is_known = np.array(flags, bool).reshape(labels.shape)
    if isinstance(y, np.ma.MaskedArray):
        is_known &= ~np.ma.getmaskarray(y)
    known = labels[is_known]
    return is_known, np.array(known.tolist()) if known.dtype == object else known


def sample_weights(given: ArrayLike | None, rows: int) -> Array | None:
    """One finite weight for each row, none below 0 and some above. A number is every row's."""
    if given is None:
        return None
    try:
        weights = unmasked(given)
        weights = weights.astype(
            float, casting="unsafe" if weights.dtype == object else "same_kind"
        )
    except (TypeError, ValueError):
        raise _core.InputError("sample_weight= must hold real numbers") from None
    if weights.ndim == 0:
        weights = np.full(rows, weights)
    if weights.shape != (rows,):
        raise _core.InputError(f"sample_weight= has the shape {weights.shape}, for {rows} rows")
    if (bad := np.flatnonzero(~np.isfinite(weights) | (weights < 0))).size:
        raise _core.InputError(
            f"sample_weight[{bad[0]}] is {weights[bad[0]]}; a weight must be finite and at least 0"
        )
    if not weights.any():
        raise _core.InputError("sample_weight= is zero in every row")
    return weights


def tell_of_columns(notes: Iterable[str], stacklevel: int) -> None:
    """`stacklevel` counts from the caller."""
    for note in notes:
        warnings.warn(note, UserWarning, stacklevel=stacklevel + 1)


def held_or_named(data: AnyPath | ArrayLike | pd.DataFrame) -> tuple[_core.Table | None, AnyPath]:
    if isinstance(data, str | os.PathLike):
        return None, data
    return hold(data), _core.path_of_memory


def joined_places(pieces: list[list[tuple[str, Any]]]) -> list[tuple[str, Any]]:
    """The columns that `Map.place` gave for consecutive pieces of a table, as for all of it."""
    if len(pieces) == 1:
        return pieces[0]
    names = [name for name, _ in pieces[0]]
    columns = [np.concatenate([piece[i][1] for piece in pieces]) for i in range(len(names))]
    columns[0] = np.arange(len(columns[0]))  # each piece has numbered its own samples
    return list(zip(names, columns, strict=True))


def to_frame(columns: list[tuple[str, Any]], data: object) -> pd.DataFrame:
    """With the index of `data`, if that is a DataFrame. Two columns may have one name."""
    import pandas as pd

    index = data.index if isinstance(data, pd.DataFrame) else None
    frame = pd.DataFrame(dict(enumerate(values for _, values in columns)), index=index)
    return frame.set_axis([name for name, _ in columns], axis="columns")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """For files that the user never sees, so errors leave its name out."""
    with TemporaryDirectory(prefix="cortimap-") as folder:
        try:
            yield Path(folder)
        except _core.InputError as error:
            raise _core.InputError(str(error).replace(folder + os.sep, "")) from None


def saved(values: ArrayLike, path: Path) -> str:
    with path.open("wb") as file:
        np.save(file, unmasked(values), allow_pickle=False)
    return str(path)

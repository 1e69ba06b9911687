"""Turns what the user's code observes into measures, maps and figures of a log."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _core
from ._types import Array

if TYPE_CHECKING:
    from .parts import Lattice

# Its name, the name and size of each dimension, its values, its long name and its units.
Named: TypeAlias = tuple[str, list[tuple[str, int]], Array, str, str]
# Its name, value, long name, units and note.
Measure: TypeAlias = tuple[str, float, str, str, str]
Observed: TypeAlias = tuple[list[Measure], list[Named]]

AXES = {1: ["unit"], 2: ["row", "column"], 3: ["layer", "row", "column"]}
ANGLES = {"orientation": np.pi, "direction": 2 * np.pi}


is_recording = ContextVar("is_recording", default=False)


class Noted(float):
    """A measure with what its reader must know, which a log keeps in place of a warning."""

    note: str

    def __new__(cls, value: float, note: str = "") -> Noted:
        number = super().__new__(cls, value)
        number.note = note
        return number


def checked_name(name: object) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise _core.InputError(f"{name!r} cannot name an array: use letters, digits and _")
    if name in ("step", "snapshot", "kept"):
        raise _core.InputError(f"{name!r} cannot name an array, as every log uses that name")
    return name


def lattice_axes(values: Array, lattice: Lattice | None) -> int:
    """How many of its leading axes are the lattice's."""
    if lattice is None or values.shape[: len(lattice.shape)] != lattice.shape:
        return 0
    return len(lattice.shape)


def named_array(name: str, values: Array, lattice: Lattice | None, **words: str) -> Named:
    shared = AXES.get(lattice_axes(values, lattice), [])
    own = AXES[values.ndim] if values.ndim in (1, 2) and not shared else range(values.ndim)
    axes = [*shared, *(f"{name}_{axis}" for axis in own[len(shared) :])]
    long_name = words.get("long_name", name.replace("_", " "))
    dimensions = list(zip(axes, values.shape, strict=True))
    return name, dimensions, np.ascontiguousarray(values), long_name, words.get("units", "1")


class Observer:
    """Numbers become measures and arrays maps. They must be the same at every snapshot."""

    def __init__(
        self, lattice: Lattice | None = None, styles: Mapping[str, Mapping[str, Any]] | None = None
    ) -> None:
        self._lattice = lattice
        self._styles = styles or {}
        self.first: dict[str, Array] | None = None

    def record(self, observe: Callable[[], Mapping[str, Any]]) -> Observed:
        token = is_recording.set(True)
        try:
            found = observe()
        finally:
            is_recording.reset(token)
        if not isinstance(found, Mapping):
            raise _core.InputError(f"expected a dict of numbers and arrays, not {type(found)}")
        arrays = {checked_name(name): _numbers(name, value) for name, value in found.items()}
        if self.first is None:
            self.first = arrays
        _require_same(self.first, arrays)
        measures, maps = [], []
        for name in self.first:
            attributes = getattr(found[name], "attrs", {})
            words = {
                key: str(attributes[key]) for key in ("long_name", "units") if key in attributes
            }
            array = named_array(name, arrays[name], self._lattice, **words)
            if arrays[name].ndim > 0:
                maps.append(array)
                continue
            value = float(arrays[name])
            note = getattr(
                found[name], "note", "" if np.isfinite(value) else f"the code gave {value}"
            )
            measures.append((name, value if np.isfinite(value) else np.nan, *array[3:], note))
        return measures, maps

    def figures(self) -> str:
        """As the log stores them."""
        maps = {name: x for name, x in (self.first or {}).items() if x.ndim > 0}
        if unknown := set(self._styles) - set(maps):
            raise _core.InputError(f"figures has {sorted(unknown)}, but the maps are {list(maps)}")
        figures = [self._figure(name, x) for name, x in maps.items()]
        return json.dumps([figure for figure in figures if figure])

    def _figure(self, name: str, values: Array) -> dict[str, Any]:
        axes = lattice_axes(values, self._lattice) or min(values.ndim, 2)
        kinds = ["profile" if axes == 1 else "sheet"] * 2 + ["gallery"]
        if values.ndim - axes >= len(kinds):
            return {}
        figure: dict[str, Any] = {
            "name": name,
            "kind": kinds[values.ndim - axes],
            "title": name.replace("_", " ").capitalize(),
            "array": f"maps/{name}",
            "lattice_axes": axes,
        }
        if values.ndim == 2 and axes == 2:
            figure["axis_names"] = AXES[2]
        if self._lattice is not None and lattice_axes(values, self._lattice):
            figure |= {"hex": self._lattice.grid == "hex", "periodic": self._lattice.periodic}
        if name in ANGLES:
            figure |= {"colours": "cyclic", "range": [0, ANGLES[name]]}
        elif (values < 0).any() and (values > 0).any():
            figure["colours"] = "diverging"
        return figure | _checked_style(self._styles.get(name, {}))


def _checked_style(style: Mapping[str, Any]) -> dict[str, Any]:
    keys = ("title", "caption", "colours", "range", "range_ends")
    colours = ("sequential", "diverging", "cyclic", "grey", "brightness")
    if unknown := set(style) - set(keys):
        raise _core.InputError(f"a figure has the keys {keys}, not {sorted(unknown)}")
    if style.get("colours", colours[0]) not in colours:
        raise _core.InputError(f"a figure's colours are one of {colours}")
    if any(len(style[key]) != 2 for key in keys[3:] if key in style):
        raise _core.InputError("a figure's range and range_ends are each [low, high]")
    return dict(style)


def _numbers(name: str, value: Any) -> Array:
    array = np.asanyarray(value)
    if array.dtype.kind not in "biuf" or array.size == 0:
        hint = "; give its angle and its size apart" if array.dtype.kind == "c" else ""
        raise _core.InputError(f"{name!r} must be real numbers, but is {value!r:.60}{hint}")
    return np.ma.filled(array.astype(np.float32 if array.ndim else float), np.nan)


def _require_same(first: Mapping[str, Array], now: Mapping[str, Array]) -> None:
    if set(now) != set(first):
        raise _core.InputError(f"it gave {sorted(now)}, but at first {sorted(first)}")
    for name, values in now.items():
        if values.shape != first[name].shape:
            raise _core.InputError(
                f"{name!r} has the shape {values.shape}, but at first had {first[name].shape}"
            )

"""Measures of real cortex, with the maps and figures of each stage."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._recording import Observation
from ._run import Run
from ._tables import unmasked
from ._types import AnyPath, Array

if TYPE_CHECKING:
    import pandas as pd

Angles = Literal["radians", "degrees", "doubled", "doubled_degrees", "fraction"]
Kind = Literal["orientation", "direction", "ocular_dominance", "retinotopy", "cells"]
Pinwheels = list[tuple[float, float, int]]
Source = ArrayLike | AnyPath


def _given(name: str, values: Source) -> list[Array] | str:
    if isinstance(values, str | os.PathLike):
        return os.fspath(values)
    array = unmasked(values)
    if array.dtype.kind not in "biufc":
        raise _core.InputError(f"{name}: is of the type {array.dtype}, not numbers")
    parts = [array.real, array.imag] if np.iscomplexobj(array) else [array]
    return [np.ascontiguousarray(part, float) for part in parts]


def measure(
    sources: Mapping[str, Source | None], options: Mapping[str, Any]
) -> tuple[dict[str, Any], Pinwheels, str, _core.MemoryLog | None]:
    stated = {name: value for name, value in options.items() if value is not None}
    for name in ("pixel_mm", "spacing", "tuned_p"):
        if not 0 < stated.get(name, 1) < math.inf:
            raise _core.InputError(f"{name} must be above 0, not {stated[name]}")
    for name in {"pixel_mm", "spacing", "equal_eyes", "tuned_p"} & set(stated):
        stated[name] = float(stated[name])
    for name in {"periodic", "darkens"} & set(stated):
        stated[name] = bool(stated[name])
    maps = {name: _given(name, x) for name, x in sources.items() if x is not None}
    text, found, method, log = _core.analyze(maps, stated)
    return json.loads(text), found, method, log


def pinwheel_table(found: Pinwheels, pixel_mm: float | None) -> pd.DataFrame:
    import pandas as pd

    table = pd.DataFrame(found, columns=["row", "column", "sign"]).astype({"sign": int})
    if pixel_mm is not None:
        table["y_mm"], table["x_mm"] = table["row"] * pixel_mm, table["column"] * pixel_mm
    return table


class Analysis(Observation):
    """The measures and maps of `analyze`, by name.

    Attributes:
        method: What was done, in words for a paper.
        assumptions: What was assumed about the input.
    """

    method: str
    assumptions: list[str]
    _found: Pinwheels
    _pixel_mm: float | None

    def pinwheels(self) -> pd.DataFrame:
        """The row, column and sign of each pinwheel that was counted."""
        return pinwheel_table(self._found, self._pixel_mm)

    def save(self, path: AnyPath, *, force: bool = False) -> Run:
        """Write a log, whose `report` shows each stage."""
        file = Path(path).absolute()
        _core.require_free(file, force)
        self._log.write(file)
        return Run(file)


def _listed(items: object) -> str | None:
    if items is None:
        return None
    return ",".join(str(item) for item in np.atleast_1d(np.array(items, object)))


def analyze(
    data: Source,
    kind: Kind = "orientation",
    *,
    mask: Source | None = None,
    pixel_mm: float | None = None,
    stimuli: int | Sequence[float | str] | None = None,
    axes: str | Sequence[str] | None = None,
    darkens: bool = False,
    angles: Angles | None = None,
    spacing: float | None = None,
    method: Literal["auto", "direct", "imaging"] = "auto",
    selectivity: Source | None = None,
    ocularity: Source | None = None,
    azimuth: Source | None = None,
    equal_eyes: float | None = None,
    tuned_p: float | None = None,
) -> Analysis:
    """What `cortimap analyze` does, on arrays or files. docs/real-maps.md explains the options.

    `data` is a map, a stack of responses, or for "cells" rows of x, y and the preferred
    orientation. A stack of three axes is (stimulus, row, column). `stimuli` is their number, or
    lists their angles in degrees, with "blank" for a blank. `mask` is true where the map counts,
    or lists a polygon's x and y. `spacing` is in pixels.
    """
    sources = {"map": data, "mask": mask, "selectivity": selectivity}
    sources |= {"ocularity": ocularity, "azimuth": azimuth}
    options: dict[str, object] = {"kind": kind, "pixel_mm": pixel_mm, "angles": angles}
    options |= {"darkens": darkens}
    options |= {"stimuli": _listed(stimuli), "axes": _listed(axes), "keeps_recording": True}
    options |= {"spacing": spacing, "method": method, "equal_eyes": equal_eyes, "tuned_p": tuned_p}
    result, found, words, log = measure(sources, options)
    assert log is not None
    analysis = Analysis(log)
    analysis.method, analysis.assumptions = words, result.get("notes", [])
    analysis._found, analysis._pixel_mm = found, None if kind == "cells" else pixel_mm
    return analysis

"""The measures that the models' own maps get, for anyone's arrays."""

from __future__ import annotations

import json
import math
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._map_quality import quality, u_matrix
from ._records import Noted, is_recording
from ._tables import unmasked
from ._types import Array

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Measures", "ocular_dominance", "orientation", "pinwheels", "quality", "u_matrix"]

Angles = Literal["radians", "degrees", "doubled", "doubled_degrees", "fraction"]


class Measures(dict[str, float]):
    """Values by name. One that cannot be trusted on the map is NaN."""

    notes: dict[str, str]
    """For some of the names: why it is NaN, or what else must be known of it."""
    assumptions: list[str]
    """What was assumed about the input."""


def _parts(name: str, values: ArrayLike) -> list[Array]:
    array = unmasked(values)
    if array.dtype.kind not in "biufc":
        raise _core.InputError(f"{name}: is of the type {array.dtype}, not numbers")
    parts = [array.real, array.imag] if np.iscomplexobj(array) else [array]
    return [np.ascontiguousarray(part, float) for part in parts]


def _analyze(
    arrays: Mapping[str, ArrayLike | None],
    is_orientation: bool,
    angles: Angles | None,
    periodic: bool,
    pixel_mm: float | None,
    equal_eyes: float | None = None,
) -> tuple[Measures, list[list[float]]]:
    if pixel_mm is not None and not pixel_mm > 0:
        raise _core.InputError(f"pixel_mm must be above 0, not {pixel_mm}")
    maps = {name: _parts(name, x) for name, x in arrays.items() if x is not None}
    text, found = _core.analyze(maps, is_orientation, angles, periodic, pixel_mm, equal_eyes)
    result = json.loads(text)
    notes = result.get("measure_notes", {})
    measures = Measures(
        {name: math.nan if x is None else x for name, x in result["measures"].items()}
    )
    measures.update({name: Noted(measures[name], note) for name, note in notes.items()})
    measures.notes = notes
    measures.assumptions = result.get("notes", [])
    for name in ("column_spacing", "pinwheel_count", "right_eye_share"):
        if name in notes and not is_recording.get():
            warnings.warn(f"{name}: {measures.notes[name]}", UserWarning, stacklevel=3)
    return measures, found


def orientation(
    preference: ArrayLike,
    selectivity: ArrayLike | None = None,
    *,
    ocularity: ArrayLike | None = None,
    baseline: ArrayLike | None = None,
    angles: Angles | None = None,
    periodic: bool = False,
    pixel_mm: float | None = None,
    equal_eyes: float | None = None,
) -> Measures:
    """Pinwheel count and density, column spacing and more, as `cortimap analyze` gives them.

    `preference` holds an angle for each row and column, or a complex z whose argument is twice the
    angle. `angles` names their unit, and is needed unless they plainly span 180 degrees or pi:
    "fraction" is 0 to 1, and "doubled" is arg(z). NaN and masked pixels are left out. `baseline`
    is the same map at another time.
    """
    arrays = {"map": preference, "selectivity": selectivity}
    arrays |= {"ocularity": ocularity, "baseline": baseline}
    return _analyze(arrays, True, angles, periodic, pixel_mm, equal_eyes)[0]


def pinwheels(
    preference: ArrayLike,
    *,
    angles: Angles | None = None,
    periodic: bool = False,
    pixel_mm: float | None = None,
) -> pd.DataFrame:
    """The row, column and sign of each pinwheel."""
    import pandas as pd

    measures, found = _analyze({"map": preference}, True, angles, periodic, pixel_mm)
    if math.isnan(measures["pinwheel_count"]):
        raise _core.InputError(f"map: has no list of pinwheels: {measures.notes['pinwheel_count']}")
    table = pd.DataFrame(found, columns=["row", "column", "sign"]).astype({"sign": int})
    if pixel_mm is not None:
        table["y_mm"], table["x_mm"] = table["row"] * pixel_mm, table["column"] * pixel_mm
    return table


def ocular_dominance(
    ocularity: ArrayLike,
    *,
    periodic: bool = False,
    pixel_mm: float | None = None,
    equal_eyes: float | None = None,
) -> Measures:
    """Stripe width, column spacing and the right eye's share.

    The right eye's values are those above `equal_eyes`, which is 0 where any value is negative.
    """
    return _analyze({"map": ocularity}, False, None, periodic, pixel_mm, equal_eyes)[0]

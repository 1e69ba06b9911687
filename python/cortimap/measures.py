"""The measures that the models' own maps get, for anyone's arrays."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from . import _core
from ._imaging import Analysis, Angles, Pinwheels, analyze, measure, pinwheel_table
from ._map_quality import quality, u_matrix
from ._records import Noted, is_recording

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "Analysis",
    "Measures",
    "analyze",
    "ocular_dominance",
    "orientation",
    "pinwheels",
    "quality",
    "u_matrix",
]


class Measures(dict[str, float]):
    """Values by name. One that cannot be trusted on the map is NaN."""

    notes: dict[str, str]
    """For some of the names: why it is NaN, or what else must be known of it."""
    assumptions: list[str]
    """What was assumed about the input."""


def _analyze(
    arrays: Mapping[str, ArrayLike | None], **options: object
) -> tuple[Measures, Pinwheels]:
    result, found, _, _ = measure(arrays, options)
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
    return _analyze(
        arrays,
        kind="orientation",
        angles=angles,
        periodic=periodic,
        pixel_mm=pixel_mm,
        equal_eyes=equal_eyes,
    )[0]


def pinwheels(
    preference: ArrayLike,
    *,
    angles: Angles | None = None,
    periodic: bool = False,
    pixel_mm: float | None = None,
) -> pd.DataFrame:
    """The row, column and sign of each pinwheel."""
    measures, found = _analyze(
        {"map": preference}, kind="orientation", angles=angles, periodic=periodic, pixel_mm=pixel_mm
    )
    if math.isnan(measures["pinwheel_count"]):
        raise _core.InputError(f"map: has no list of pinwheels: {measures.notes['pinwheel_count']}")
    return pinwheel_table(found, pixel_mm)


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
    return _analyze(
        {"map": ocularity},
        kind="ocular_dominance",
        periodic=periodic,
        pixel_mm=pixel_mm,
        equal_eyes=equal_eyes,
    )[0]

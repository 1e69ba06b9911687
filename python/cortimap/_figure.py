from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass

from . import _core
from ._tables import scratch_folder
from ._types import AnyPath


@dataclass(frozen=True, repr=False)
class Figure:
    """A figure of one or more logs. A notebook shows it, and `save` writes it."""

    logs: Sequence[AnyPath]
    name: str
    steps: Sequence[int]
    width_mm: float | None
    font_size_pt: float
    range: Sequence[float]
    over_time: bool

    def save(self, path: AnyPath, *, dpi: float = 300, force: bool = False) -> None:
        """Write a .png, .svg, .pdf or .gif, or a .csv of the figure's numbers."""
        _core.require_free(path, force)
        style = (self.width_mm, dpi, self.font_size_pt, self.range)
        _core.plot(self.logs, self.name, self.steps, path, *style, self.over_time)

    def _repr_png_(self) -> bytes:
        with scratch_folder() as folder:
            self.save(folder / "figure.png", dpi=130)
            return (folder / "figure.png").read_bytes()

    def __repr__(self) -> str:
        return f"<Figure {self.name!r} of {', '.join(os.fspath(log) for log in self.logs)}>"


def plot(
    runs: AnyPath | Sequence[AnyPath],
    name: str = "",
    *,
    step: int | Sequence[int] = (),
    width_mm: float | None = None,
    font_size_pt: float = 8,
    range: Sequence[float] = (),
    over_time: bool = False,
) -> Figure:
    """A figure or a measure of a run, of several side by side, or of a sweep's folder.

    With no name it is the first figure, and with no step the last snapshot. `range` gives the ends
    of the colour scale. `over_time` charts a sweep's measure against the step.
    """
    logs = [runs] if isinstance(runs, str | os.PathLike) else list(runs)
    steps = [int(each) for each in (step if hasattr(step, "__iter__") else [step])]
    return Figure(logs, name, steps, width_mm, font_size_pt, range, over_time)

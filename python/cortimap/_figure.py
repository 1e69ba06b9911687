from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from . import _core
from ._types import AnyPath


@dataclass(frozen=True, repr=False)
class Figure:
    """A figure of one or more logs. A notebook shows it, and `save` writes it.

    `cortimap.plot` makes one, and its attributes are that function's arguments. It is drawn each
    time that it is shown or saved.
    """

    logs: Sequence[AnyPath | _core.Recording]
    name: str
    steps: Sequence[int]
    width_mm: float | None
    font_size_pt: float
    range: Sequence[float]
    over_time: bool

    def _drawn(self, path: AnyPath, dpi: float) -> bytes:
        paths = [log for log in self.logs if not isinstance(log, _core.Recording)]
        held: list[_core.Recording] = []
        if len(paths) < len(self.logs):
            held = [x if isinstance(x, _core.Recording) else _core.Log(x) for x in self.logs]
        style = (self.width_mm, dpi, self.font_size_pt, self.range)
        return _core.plot(paths, held, self.name, self.steps, path, *style, self.over_time)

    def save(self, path: AnyPath, *, dpi: float = 300, force: bool = False) -> None:
        """Write a .png, .svg, .pdf or .gif, or a .csv of the figure's numbers."""
        _core.require_free(path, force)
        _core.write_file(path, self._drawn(path, dpi))

    def _repr_png_(self) -> bytes:
        return self._drawn("figure.png", dpi=130)

    def __repr__(self) -> str:
        names = (x.title if isinstance(x, _core.Recording) else os.fspath(x) for x in self.logs)
        return f"<Figure {self.name!r} of {', '.join(names)}>"


class Recorded(Protocol):
    """What holds its snapshots in memory."""

    def _recording(self) -> _core.Recording: ...


def plot(
    runs: AnyPath | Recorded | Iterable[AnyPath | Recorded],
    name: str = "",
    *,
    step: int | Sequence[int] = (),
    width_mm: float | None = None,
    font_size_pt: float = 8,
    range: Sequence[float] = (),
    over_time: bool = False,
) -> Figure:
    """A figure or a measure of a run or a simulation, of several side by side, or of a sweep.

    With no name it is the first figure, and with no step the last snapshot. `range` gives the ends
    of the colour scale. `over_time` charts a sweep's measure against the step.
    """
    given = runs if isinstance(runs, Iterable) and not isinstance(runs, str) else [runs]
    logs = [run if isinstance(run, str | os.PathLike) else run._recording() for run in given]
    steps = [int(each) for each in (step if hasattr(step, "__iter__") else [step])]
    return Figure(logs, name, steps, width_mm, font_size_pt, range, over_time)

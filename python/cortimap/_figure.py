from __future__ import annotations

import io
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from . import _core
from ._types import AnyPath, Settings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Picture(ABC):
    """A notebook shows it, and `save` writes it. It is drawn each time."""

    @abstractmethod
    def _drawn(self, path: AnyPath, dpi: float) -> bytes: ...

    def save(self, path: AnyPath, *, dpi: float = 300, force: bool = False) -> None:
        """Write a .png, .svg or .pdf; or of a single figure a .gif, or a .csv of its numbers."""
        _core.require_free(path, force)
        _core.write_file(path, self._drawn(path, dpi))

    def _repr_png_(self) -> bytes:
        return self._drawn("figure.png", dpi=130)


@dataclass(frozen=True, repr=False)
class Figure(Picture):
    """A figure of one or more logs, as `cortimap.plot` makes it."""

    logs: Sequence[AnyPath | _core.Recording]
    name: str
    options: Settings

    def _request(self, **more: Any) -> object:
        paths = [log for log in self.logs if not isinstance(log, _core.Recording)]
        held: list[_core.Recording] = []
        if len(paths) < len(self.logs):
            held = [x if isinstance(x, _core.Recording) else _core.Log(x) for x in self.logs]
        return paths, held, {"figure": self.name, **self.options, **more}

    def _drawn(self, path: AnyPath, dpi: float) -> bytes:
        return _core.plot(self._request(dpi=dpi), path)

    def data(self) -> pd.DataFrame:
        """The figure's numbers, as its .csv has them."""
        import pandas as pd

        text = io.BytesIO(_core.plot(self._request(), "figure.csv"))
        return pd.read_csv(text, keep_default_na=False, na_values="")

    def draw(self, ax: Axes | Iterable[Axes] | None = None) -> Any:
        """Draw into a Matplotlib axis, or with none the current one, and give that back.

        A figure of several panels takes an axis for each, or with none makes a new figure.
        """
        from ._matplotlib import draw_panels

        return draw_panels(_core.panels_of(self._request()), ax)

    def __repr__(self) -> str:
        names = (x.title if isinstance(x, _core.Recording) else os.fspath(x) for x in self.logs)
        return f"<Figure {self.name!r} of {', '.join(names)}>"


@dataclass(frozen=True)
class Page(Picture):
    """Several figures as lettered panels, as `cortimap.panels` makes it."""

    figures: Sequence[Figure]
    spans: Sequence[int]
    options: Settings

    def _drawn(self, path: AnyPath, dpi: float) -> bytes:
        requests = [figure._request() for figure in self.figures]
        return _core.plot_panels(requests, self.spans, {**self.options, "dpi": dpi}, path)


class Recorded(Protocol):
    """What holds its snapshots in memory."""

    def _recording(self) -> _core.Recording: ...


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _as_colours(colours: Any) -> Any:
    """A Matplotlib colormap becomes a list of its colours."""
    if not callable(colours):
        return colours
    levels = (colours(i / 254)[:3] for i in range(255))
    return ["#" + "".join(f"{round(255 * part):02x}" for part in rgb) for rgb in levels]


def plot(
    runs: AnyPath | Recorded | Iterable[AnyPath | Recorded],
    name: str = "",
    *,
    step: int | Sequence[int] = (),
    title: str | None = None,
    names: Sequence[str] = (),
    x_label: str | None = None,
    y_label: str | None = None,
    colour_label: str | None = None,
    x_range: Sequence[float] = (),
    y_range: Sequence[float] = (),
    range: Sequence[float] = (),
    colours: Any = None,
    contours: str = "",
    levels: Sequence[float] = (),
    highlight: str = "",
    side_mm: float | None = None,
    axes: bool = True,
    aspect: float | None = None,
    over_time: bool = False,
    heat_map: bool = False,
    width_mm: float | None = None,
    font: str = "",
    font_size_pt: float = 8,
) -> Figure:
    """A figure or a measure of a run or a simulation, of several side by side, or of a sweep.

    With no name it is the first figure, and with no step the last snapshot. `names` are what the
    runs are called. `range` gives the ends of the colour scale, and `colours` is the name of one of
    our maps, a list of "#rrggbb", or a Matplotlib colormap. `contours` names another map, whose
    contours at `levels` are drawn over this one, and `highlight` one by which its colours fade.
    `side_mm`, the map's width, gives axes in millimetres and a scale bar. For a sweep, `over_time`
    charts a measure against the step, and `heat_map` against two keys.
    """
    options = _given(**locals())
    del options["runs"], options["name"]
    if colours is not None:
        options["colours"] = _as_colours(colours)
    given = runs if isinstance(runs, Iterable) and not isinstance(runs, str) else [runs]
    logs = [run if isinstance(run, str | os.PathLike) else run._recording() for run in given]
    _core.check_figure(([], [], options))
    return Figure(logs, name, options)


def panels(
    figures: Sequence[Figure],
    *,
    columns: int = 2,
    spans: Sequence[int] = (),
    capitals: bool = True,
    width_mm: float | None = None,
    font: str = "",
    font_size_pt: float = 8,
) -> Page:
    """Different figures as the lettered panels of one page, row by row.

    `spans` gives the columns that each takes, if not one.
    """
    if spans and (len(spans) != len(figures) or min(spans) < 1):
        raise _core.InputError("spans needs a number of columns for each figure")
    options = _given(
        columns=columns, capitals=capitals, width_mm=width_mm, font=font, font_size_pt=font_size_pt
    )
    return Page(list(figures), list(spans) or [1] * len(figures), options)

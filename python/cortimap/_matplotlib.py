"""Draws the panels of a figure with Matplotlib's own artists, which the user can then change."""

from __future__ import annotations

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import Affine2D
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar  # type: ignore[import-untyped]

from . import _core
from ._types import Array

HEXAGON = np.array([(0, -4), (3, -2), (3, 2), (0, 4), (-3, 2), (-3, -2)]) / 6


def _rgb(colours: Any) -> Any:
    return (np.asarray(colours, np.int64)[..., None] >> np.array([16, 8, 0]) & 255) / 255


def _plain(text: str) -> str:
    """Between two dollar signs, Matplotlib would set mathematics."""
    return text.replace("$", r"\$")


class _Marks:
    """A method for each kind of mark. Their sizes are in ems."""

    def __init__(self, ax: Axes, x: dict[str, Any], y: dict[str, Any]) -> None:
        self.ax = ax
        self.em = plt.rcParams["font.size"]
        read = Affine2D().translate(-x["origin"], -y["origin"]).scale(x["unit"], y["unit"])
        self.width = x["range"][1] - x["range"][0]
        self.place = read.transform

    def cells(self, colours: Array, is_hex: bool, texts: list[str]) -> None:
        rows, columns = np.indices(colours.shape)
        centres = np.stack([columns + is_hex * rows % 2 / 2, rows], -1).reshape(-1, 2)
        if is_hex:
            outlines = [self.place(centre + HEXAGON) for centre in centres]
            self.ax.add_collection(PolyCollection(outlines, color=_rgb(colours.ravel())))
        else:
            (left, top), (right, bottom) = self.place([centres[0] - 0.5, centres[-1] + 0.5])
            self.ax.imshow(_rgb(colours), extent=(left, right, bottom, top), aspect="auto")
        for (x, y), text, ground in zip(self.place(centres), texts, colours.flat, strict=False):
            ink = "black" if _rgb(ground) @ [0.3, 0.59, 0.11] > 0.5 else "white"
            self.ax.text(x, y, _plain(text), ha="center", va="center", color=ink, size="small")

    def lines(self, paths: list[Array], colour: int, width: float, is_dashed: bool) -> None:
        for path in paths:
            style = "--" if is_dashed else "-"
            self.ax.plot(*self.place(path).T, style, color=_rgb(colour), lw=width * self.em)

    def area(self, outline: Array, colour: int, opacity: float) -> None:
        self.ax.fill(*self.place(outline).T, color=_rgb(colour), alpha=opacity, lw=0)

    def dots(self, centres: Array, colours: list[int], radius: float, opacity: float) -> None:
        if len(centres):
            x, y = self.place(centres).T
            size = (2 * radius * self.em) ** 2
            self.ax.scatter(x, y, size, _rgb(colours), alpha=opacity, lw=0, zorder=2)

    def arrows(self, ends: Array, colour: int, width: float) -> None:
        style = {"arrowstyle": "-|>", "color": _rgb(colour), "lw": width * self.em}
        for tail, tip in self.place(ends).reshape(-1, 2, 2):
            self.ax.annotate("", tip, tail, arrowprops=style | {"shrinkA": 0, "shrinkB": 0})

    def names(self, items: list[tuple[float, float, str]], is_beside: bool) -> None:
        ground = {"color": "white", "alpha": 0.75, "pad": 1, "lw": 0}
        for x, y, words in items:
            x, y = self.place([x, y])
            height = "bottom" if is_beside else "center"
            self.ax.text(x, y, _plain(words), ha="center", va=height, size="small", bbox=ground)

    def label(self, x: float, y: float, words: str, is_turned: bool, ground: int) -> None:
        size = self.ax.bbox.width / self.ax.figure.dpi * 72 / self.width
        look = {"color": _rgb(ground), "pad": 0, "lw": 0}
        turn = 90 if is_turned else 0
        self.ax.text(
            x, y, _plain(words), ha="center", va="center", size=size, rotation=turn, bbox=look
        )

    def scale_bar(self, mm: float) -> None:
        bar = AnchoredSizeBar(self.ax.transData, mm, f"{mm:g} mm", "lower right", pad=0.3)
        self.ax.add_artist(bar)


def _set_axis(ax: Axes, name: str, axis: dict[str, Any]) -> None:
    limits = [(end - axis["origin"]) * axis["unit"] for end in axis["range"]]
    if axis["logarithmic_above"]:
        getattr(ax, f"set_{name}scale")("symlog", linthresh=axis["logarithmic_above"])
    own = getattr(ax, f"{name}axis")
    if axis["ticks"]:
        own.set_ticks([x for x, _ in axis["ticks"]], [_plain(text) for _, text in axis["ticks"]])
    own.set_label_text(_plain(axis["label"]))
    own.set_visible(axis["is_shown"])
    getattr(ax, f"set_{name}lim")(limits[::-1] if axis["is_reversed"] else limits)


def _add_keys(ax: Axes, panel: dict[str, Any]) -> None:
    if "scale" in panel:
        axis, colours, ends = panel["scale"]
        scale = ScalarMappable(Normalize(*axis["range"]), ListedColormap(_rgb(colours)))
        label = axis["label"] + (f" ({ends[0]} to {ends[1]})" if ends else "")
        bar = ax.figure.colorbar(scale, ax=ax, label=_plain(label))
        if axis["ticks"]:
            bar.set_ticks([x for x, _ in axis["ticks"]], labels=[x for _, x in axis["ticks"]])
    styles: dict[str, Any] = {"dot": {"marker": "o", "ls": ""}, "line": {}, "dashes": {"ls": "--"}}
    handles = [
        Line2D([], [], color=_rgb(colour), **styles[symbol])
        if symbol in styles
        else Patch(color=_rgb(colour))
        for _, colour, symbol in panel["legend"]
    ]
    if handles:
        ax.legend(handles, [_plain(name) for name, _, _ in panel["legend"]], frameon=False)


def _draw_panel(ax: Axes, panel: dict[str, Any]) -> None:
    marks = _Marks(ax, panel["x"], panel["y"])
    for kind, *values in panel["marks"]:
        getattr(marks, kind)(*values)
    for name in "xy":
        _set_axis(ax, name, panel[name])
    ax.set_title(_plain(panel["title"]))
    hidden = {"none": list(ax.spines), "corner": ["top", "right"], "box": []}[panel["border"]]
    for side in hidden:
        ax.spines[side].set_visible(False)
    if panel["border"] != "corner":
        ax.set_box_aspect(panel["aspect"])
    _add_keys(ax, panel)


def draw_panels(panels: list[dict[str, Any]], given: Any) -> Any:
    if given is None and len(panels) == 1:
        given = plt.gca()
    elif given is None:
        columns = min(len(panels), 3)
        rows = -(-len(panels) // columns)
        figure = plt.figure(figsize=(4 * columns, 3.4 * rows), layout="constrained")
        given = [figure.add_subplot(rows, columns, i + 1) for i in range(len(panels))]
    axes = [given] if isinstance(given, Axes) else list(np.ravel(given))
    if len(axes) != len(panels):
        raise _core.InputError(
            f"the figure has {len(panels)} panels, but there are {len(axes)} axes"
        )
    for ax, panel in zip(axes, panels, strict=True):
        _draw_panel(ax, panel)
    return given

"""Remake the pictures of docs/stimuli-and-probes.md.

PYTHONPATH=build/python build/venv/bin/python scripts/stimulus_pictures.py
"""

from pathlib import Path
from typing import Any

import numpy as np
from cortimap.parts import Pattern
from matplotlib.figure import Figure
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
IMAGES = ROOT / "docs" / "gallery" / "images"

BIN_MM = 0.1
# The correlation index in those bins, by day after birth, from the recordings of Wong, Meister and
# Shatz (1993): pairs of spikes within 50 ms, over the number expected by chance.
FERRETS: dict[int, list[float]] = {
    0: [54, 32, 19, 12, 7],
    15: [24, 17, 12, 8, 6],
    30: [7.5, 1.6, 1.0, 1.2, 0.9],
}
# The keys of the waves that are set beside each age.
WAVES: dict[int, dict[str, Any]] = {0: {}, 15: {"width": 0.09}}

PATTERNS: dict[str, dict[str, Any]] = {
    "blobs": {},
    "discs": {},
    "bars": {},
    "rings": {},
    "gratings": {},
    "gabors": {},
    "centre_surround": {"position": [0, 0], "radius": 0.6, "surround_radius": 1.4},
    "noise": {},
    "dots": {},
    "stereograms": {"dot_size": 0.125},
    "images": {"paths": [str(ROOT / "data" / "china.pgm")], "size": 8},
    "dead_leaves": {},
    "dead_leaves, goggles": {"goggles_blur": 0.6},
    "waves": {},
    "whiskers": {"barrel": 12},
}


def excess_of_ferrets(day: int) -> NDArray[np.float64]:
    """The index less chance, over that of the nearest cells."""
    excess = np.array(FERRETS[day], dtype=float) - 1
    return np.asarray(excess / excess[0])


def excess_of_waves(**keys: Any) -> NDArray[np.float64]:
    """The same, for waves that fall independently, where it follows one wave's autocorrelation."""
    side, density, frames = 128, 48, 8
    wave = Pattern("waves", (side, side), density, count=1, position=[0, 0], **keys)
    film = [wave.draw(time=frame - (frames - 1) / 2) for frame in range(frames)]
    products = np.fft.ifft2(np.abs(np.fft.fft2(film)) ** 2).real.sum(axis=0)
    offsets = np.fft.fftfreq(side, density / side)
    distances = np.hypot(offsets[:, None], offsets)
    in_bins = [(distances // BIN_MM == i) & (distances > 0) for i in range(len(FERRETS[0]))]
    excess = np.array([products[pairs].mean() for pairs in in_bins])
    return np.asarray(excess / excess[0])


def draw_correlations() -> None:
    figure = Figure(figsize=(5, 3.4), layout="constrained")
    axes = figure.subplots()
    distances = 1000 * BIN_MM * (np.arange(len(FERRETS[0])) + 0.5)
    for i, day in enumerate(FERRETS):
        axes.plot(distances, excess_of_ferrets(day), f"oC{i}", label=f"ferret, day {day}")
        if day in WAVES:
            keys = ", ".join(f"{key} {value}" for key, value in WAVES[day].items()) or "defaults"
            axes.plot(distances, excess_of_waves(**WAVES[day]), f"-C{i}", label=f"waves: {keys}")
    axes.set_xlabel("distance between cells (µm)")
    axes.set_ylabel("correlation above chance, relative")
    axes.legend(frameon=False, fontsize=8)
    figure.savefig(IMAGES / "waves-correlation.png", dpi=120)


def draw_patterns() -> None:
    figure = Figure(figsize=(8, 5.4), layout="constrained")
    for axes, (title, keys) in zip(figure.subplots(3, 5).flat, PATTERNS.items(), strict=True):
        picture = Pattern(title.split(",")[0], (72, 72), **keys).draw(np.random.default_rng(1))
        axes.imshow(picture, cmap="gray", vmin=0, interpolation="nearest")
        axes.set_title(title, fontsize=9)
        axes.set_axis_off()
    figure.savefig(IMAGES / "patterns.png", dpi=90)


if __name__ == "__main__":
    draw_correlations()
    draw_patterns()

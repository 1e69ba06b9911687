"""From each row's distance to the nearest prototype of each class, to the classes' probabilities.

A class's probability goes as its distance to the power of minus a sharpness, as membership does in
fuzzy c-means. Only ratios of distances count, so a row that is far from all is left uncertain.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ._types import Array

SHARPNESSES = 2 ** np.arange(-4, 8.01, 0.25)
SHARPNESS_WITHOUT_EVIDENCE = 4.0


def remoteness(distances: Array, winning_classes: Array) -> Array:
    """The logarithm of each distance over the winner's. NaN, for no prototype, becomes infinite."""
    rows = np.arange(len(distances))
    logarithms = np.log(np.maximum(distances, np.finfo(np.float32).tiny), dtype=float)
    gaps = logarithms - logarithms[rows, winning_classes, None]
    # The search has settled ties and near ties, and the winner must stay the likeliest.
    gaps = np.where(np.isnan(gaps), np.inf, np.maximum(gaps, 1e-9))
    gaps[rows, winning_classes] = 0
    return gaps


@dataclass(frozen=True)
class Calibration:
    """The log loss that each of the sharpnesses has had on the rows so far."""

    losses: Array = field(default_factory=lambda: np.zeros(len(SHARPNESSES)))
    rows: int = 0

    @property
    def sharpness(self) -> float:
        if not self.losses.any():
            return SHARPNESS_WITHOUT_EVIDENCE
        return float(SHARPNESSES[self.losses.argmin()])

    def with_rows(self, gaps: Array, classes: Array, weights: Array) -> Calibration:
        """`gaps` is their `remoteness`."""
        own = gaps[np.arange(len(gaps)), classes]
        gaps, own, weights = (each[np.isfinite(own)] for each in (gaps, own, weights))
        rows = self.rows + len(own)
        # Laplace's rule leaves some doubt of each label. Otherwise classes that are separate in
        # training would make it certain of every row.
        doubt = 1 / (rows + 2)
        aimed_at = (1 - doubt) * own + doubt * gaps.mean(axis=1, where=np.isfinite(gaps))
        # The winner's gap is 0, so each sum is at least 1.
        losses = [
            weights @ (sharpness * aimed_at + np.log(np.exp(-sharpness * gaps).sum(axis=1)))
            for sharpness in SHARPNESSES
        ]
        return Calibration(self.losses + losses, rows)

    def probabilities(self, gaps: Array) -> Array:
        odds: Array = np.exp(-self.sharpness * gaps)
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

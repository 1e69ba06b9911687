"""Grows a GCAL map, tests it as a physiologist would, and writes a figure for a paper.

Usage: python four_panels.py [FILE]. The file may be a .pdf, .svg or .png.
"""

import sys

import cortimap
import numpy as np

sim = cortimap.Simulation("gcal_physiology")
sim.advance()
found = sim.observe()

# The tracer goes into the most selective unit near the middle, which is far from any pinwheel.
middle = found.maps["selectivity"][20:29, 20:29]
unit = [20 + int(index) for index in np.unravel_index(middle.argmax(), middle.shape)]
traced = sim.probe("connections", {"unit": unit})
unit_mm = found["column_spacing_mm"] / found["column_spacing"]
around = [[(index + 0.5) * unit_mm + side for side in (-1, 1)] for index in unit]

page = cortimap.panels(
    [
        found.plot("orientation", title="Orientation map", axes=False),
        found.plot("mean_tuning", title="Tuning at three contrasts", aspect=1),
        traced.plot(
            "connections",
            title="Lateral connections of one unit",
            axes=False,
            y_range=around[0],
            x_range=around[1],
        ),
        found.plot("aftereffect", title="Tilt aftereffect", aspect=1),
    ],
    width_mm=135,
)
page.save(sys.argv[1] if len(sys.argv) > 1 else "four_panels.pdf", force=True)

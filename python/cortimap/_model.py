"""The base of the models that users write in Python."""

from __future__ import annotations

from collections.abc import Mapping, MutableMapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ._types import Array

if TYPE_CHECKING:
    from .parts import Lattice


class Model:
    """Subclass it, and pass the class wherever a config goes, or name it as `module:Class`.

    Each `Parameter` or `Schedule` among its attributes is a key of the config, and `self` has its
    value. The class's docstring is what the report says about the model.

    All that a step changes must be in `self.state`, and all chance must come from `rng`. Then a run
    has the same bits however it is stepped, branched or resumed.
    """

    steps: ClassVar[int] = 1000
    """The length of a run, unless the config says otherwise."""
    stimulus: ClassVar[Any] = None
    """What it learns from, unless the config says otherwise: a kind such as "uniform", a function
    of (step, rng), or a dict of the keys of [stimulus]."""
    figures: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """For any of the maps: its `title`, `caption`, `colours`, `range` and `range_ends`."""

    lattice: Lattice | None = None
    """If `start` sets it, arrays of its shape are named and drawn as lying on it."""
    state: MutableMapping[str, Array]
    """The arrays that `start` gave. Each keeps its shape and its type."""
    time: int
    """How many steps have been taken."""
    input_shape: tuple[int, ...]
    """The shape of one stimulus."""

    def start(self, rng: np.random.Generator) -> Mapping[str, ArrayLike]:
        """Give the first state. It may also set constants on `self`, such as a kernel.

        A phase that changes a parameter calls it again for those, and keeps the state.
        """
        raise NotImplementedError

    def step(self, stimulus: Array | None, rng: np.random.Generator) -> None:
        """Change `self.state` by one step. The stimulus is None if the config has none."""
        raise NotImplementedError

    def observe(self) -> Mapping[str, ArrayLike]:
        """Give a snapshot: each number becomes a measure, and each array a map with a figure.

        An `xarray.DataArray` may bring its `long_name` and `units`. By default it is the state.
        """
        return {name: x for name, x in self.state.items() if not np.iscomplexobj(x)}

    def respond(self, stimuli: Array) -> ArrayLike:
        """Give the units' activities for each stimulus of a batch, without learning.

        It is needed only for `Simulation.respond` and for probes.
        """
        raise NotImplementedError

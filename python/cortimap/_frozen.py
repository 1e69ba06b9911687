"""What can be asked of a simulation without changing it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._recording import Observation, shaped
from ._tables import real_numbers
from ._types import Array


class FrozenState(Mapping[str, Array]):
    """A model's arrays, by the log's names and shapes. What is read is a read-only copy."""

    def __init__(self, model: _core.ModelAccess) -> None:
        self._model = model

    @cached_property
    def _names(self) -> list[str]:
        return self._model.state_names()

    def __getitem__(self, name: str) -> Array:
        try:
            values = shaped(self._model.state_array(name))
        except _core.InputError:
            if name in self._names:
                raise
            raise KeyError(f"{name!r} is not among {self._names}") from None
        values.flags.writeable = False
        return values

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<{', '.join(self)}>"


class FrozenSimulation:
    """A model at one step."""

    _engine: _core.ModelAccess
    state: FrozenState

    @property
    def step(self) -> int:
        """How many steps it has learnt from."""
        return self._engine.step

    @property
    def input_shape(self) -> tuple[int, ...]:
        """The shape of one stimulus."""
        return tuple(self._engine.input_shape())

    @property
    def sheets(self) -> list[str]:
        """The names of the sheets that respond, from the input upward."""
        return self._engine.sheets()

    def respond(
        self, stimuli: ArrayLike, *, sheet: str = "", settled: bool = True, frames: int = 1
    ) -> Array:
        """The activities (stimulus, row, column) of a sheet, or of the last, with learning frozen.

        Without `settled` they are the sheet's drive, before any competition. A network with delays
        is shown each stimulus until that has reached the sheet. With `frames`, so many stimuli in
        a row are instead one film, and the response is that to its last frame.
        """
        return self._engine.respond(real_numbers(stimuli, np.float32), sheet, settled, frames)

    def __repr__(self) -> str:
        return f"<Simulation at step {self.step}>"


class LentSimulation(FrozenSimulation):
    """What a measure of the user's own is given, for as long as it runs."""

    _engine: _core.LentModel

    def __init__(self, model: _core.LentModel) -> None:
        self._engine = model
        self.state = FrozenState(model)

    def observe(self) -> Observation:
        """The model's own measures and maps."""
        return Observation(self._engine.observe())

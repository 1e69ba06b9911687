from __future__ import annotations

import operator
import os
import tomllib
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._figure import Figure, plot
from ._progress import ProgressBar
from ._recording import Observation, shaped, to_tree
from ._run import Run
from ._running import changed
from ._tables import real_numbers
from ._types import AnyPath, Array, Progress, Settings

if TYPE_CHECKING:
    import xarray

# A simulation works on the calling thread, whose OpenMP team would hang the child of a fork.
os.register_at_fork(before=_core.release_threads)


class State(Mapping[str, Array]):
    """A model's arrays, by the log's names and shapes.

    What is read is a read-only copy. To change an array, assign a whole new one.
    """

    def __init__(self, engine: _core.Simulation) -> None:
        self._engine = engine

    def __getitem__(self, name: str) -> Array:
        arrays = self._engine.state()
        if name not in arrays:
            raise KeyError(f"{name!r} is not among {list(arrays)}")
        values = shaped(arrays[name])
        values.flags.writeable = False
        return values

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        self._engine.set_state(name, real_numbers(values, np.float64))

    def __iter__(self) -> Iterator[str]:
        return iter(self._engine.state())

    def __len__(self) -> int:
        return len(self._engine.state())

    def __repr__(self) -> str:
        return f"<{', '.join(self)}>"


class Simulation:
    """A model in memory, to be stepped, probed and changed.

    The arguments are those of `cortimap.run`. Every change is recorded, so that the config of the
    log that `save` writes replays the simulation bit for bit.
    """

    def __init__(
        self,
        config: AnyPath | Settings,
        set: Settings | None = None,
        *,
        seed: int | None = None,
        condition: str | None = None,
        threads: int | None = None,
    ) -> None:
        self._start(changed(_core.Config(config, condition), set, seed), threads)

    def _start(self, config: _core.Config, threads: int | None) -> None:
        self._engine = _core.Simulation(config, threads)
        self.state = State(self._engine)
        for warning in self._engine.warnings():
            warnings.warn(warning, UserWarning, stacklevel=3)

    @classmethod
    def open(
        cls, log: AnyPath, *, step: int | None = None, threads: int | None = None
    ) -> Simulation:
        """Go on from a state that a log keeps: the one at `step`, or the last."""
        simulation = cls.__new__(cls)
        simulation._start(_core.config_from(log, step), threads)
        return simulation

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

    @property
    def config(self) -> dict[str, Any]:
        """With every default written out, and a phase for each change."""
        return tomllib.loads(self._recording().config)

    def advance(self, steps: int | None = None, *, progress: Progress | None = None) -> None:
        """Learn from the config's stimuli for so many steps, or with none up to the config's end.

        Beyond that end, schedules keep their last values. After Ctrl-C it can go on.
        """
        if steps is None:
            steps = max(0, self._engine.planned_steps() - self.step)
        if not 0 <= operator.index(steps) <= 10**15:
            raise _core.InputError(f"steps must be from 0 to 10**15, not {steps}")
        with ProgressBar(progress) as progress:
            self._engine.advance(steps, progress)

    def learn(self, stimuli: ArrayLike) -> None:
        """Take a step for each of these stimuli, which lie along the first axis."""
        self._engine.learn(real_numbers(stimuli, np.float32))

    def respond(self, stimuli: ArrayLike, *, sheet: str = "", settled: bool = True) -> Array:
        """The activities (stimulus, row, column) of a sheet, or of the last, with learning frozen.

        Without `settled` they are the sheet's drive, before any competition.
        """
        return self._engine.respond(real_numbers(stimuli, np.float32), sheet, settled)

    def set(self, settings: Settings) -> None:
        """Change keys from this step on, as in {"stimulus.contrast": 0.5}."""
        self._engine.set(settings)

    def observe(self) -> Observation:
        """The measures and maps that a snapshot would have now."""
        return Observation(self._recording())

    def probe(self, name: str, set: Settings | None = None) -> Observation:
        """Run a probe, such as "orientation", with learning frozen. `set` holds its keys."""
        return Observation(self._engine.probe(name, set or {}))

    def plot(self, name: str = "", *, step: int | Sequence[int] = (), **style: Any) -> Figure:
        """See `cortimap.plot`. The figure stays as it is when the simulation goes on."""
        return plot(self, name, step=step, **style)

    def to_xarray(self) -> xarray.DataTree:
        """The snapshots so far, as `Run.to_xarray` gives those of a log."""
        return to_tree(self._recording())

    def save(self, path: AnyPath, *, force: bool = False) -> Run:
        """Write the snapshots so far, and one of this moment, as an ordinary log."""
        file = Path(path).absolute()
        _core.require_free(file, force)
        self._engine.recording(file).write(file)
        return Run(file)

    def _recording(self) -> _core.MemoryLog:
        return self._engine.recording()

    def __repr__(self) -> str:
        return f"<Simulation at step {self.step}>"

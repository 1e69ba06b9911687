"""The user's functions, as the parts of an experiment that the engine calls."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from . import _core
from ._parameters import Parameter, parameters_of
from ._random import STIMULUS, Streams
from ._records import Observed, Observer
from ._types import Array

Function = TypeVar("Function", bound=Callable[..., Any])


def in_blocks(size: int = 256) -> Callable[[Function], Function]:
    """Mark a stimulus function as one that makes the stimuli of `size` steps in one call.

    It is given an array of steps, and returns a stimulus for each along the first axis. The blocks
    start at the multiples of `size`, so a run has the same bits however it is stepped or resumed.
    """
    if not isinstance(size, int) or size < 1:
        raise TypeError("write @cortimap.in_blocks(), or give the number of steps in a block")

    def mark(function: Function) -> Function:
        function.block_size = size  # type: ignore[attr-defined]
        return function

    return mark


class Part:
    """What a config needs to know of some code."""

    parameters: dict[str, Parameter]

    def __init__(self, name: str, code: object) -> None:
        self.name = name
        self.about = inspect.cleandoc(code.__doc__ or "")
        self.summary = self.about.partition("\n")[0].rstrip(".") or name


@dataclass
class Blame:
    """Within it, any exception is told which part it came from, and when."""

    part: str
    step: int

    def __enter__(self) -> Blame:
        return self

    def __exit__(self, kind: object, error: BaseException | None, frames: object) -> None:
        if isinstance(error, _core.InputError | _core.RunError):
            error.args = (f"{self.part}, at step {self.step}: {error}",)
        elif error is not None:
            error.add_note(f"In {self.part}, at step {self.step}.")


def finite_numbers(values: Any, shape: tuple[int, ...] | None) -> Array:
    """What the user's code returned, which must have this shape if one is given."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise _core.InputError(f"it gave {values!r:.60}, not an array of real numbers")
    if shape is not None and array.shape != shape:
        raise _core.InputError(f"it gave the shape {array.shape}, where {shape} is needed")
    array = np.asarray(array, np.float32, order="C")
    if not np.isfinite(array).all():
        raise _core.InputError("it gave NaN or infinity")
    return array


class FunctionPart(Part):
    """A function whose further arguments are keys of the config."""

    role: ClassVar[str]
    arguments: ClassVar[tuple[str, ...]]

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        super().__init__(name, function)
        self.function = function
        self.parameters = parameters_of(function, self.arguments)
        self.label = f"the {self.role} {name}"

    def bound(self, arguments: _core.Arguments) -> Callable[..., Any]:
        """It takes the step first, for the schedules."""
        function = functools.partial(self.function, **arguments.fixed())
        if not arguments.scheduled(0):
            return lambda step, *given: function(*given)
        return lambda step, *given: function(*given, **arguments.scheduled(step))


class StimulusFunction(FunctionPart):
    role = "stimulus"
    arguments = ("step", "rng")

    def build(self, arguments: _core.Arguments, seed: int, is_activity: bool) -> StimulusSource:
        return StimulusSource(self, self.bound(arguments), seed, is_activity)


class StimulusSource:
    def __init__(
        self, part: StimulusFunction, call: Callable[..., Any], seed: int, is_activity: bool
    ) -> None:
        self._label = part.label
        self._call = call
        self._block_size: int | None = getattr(part.function, "block_size", None)
        self._streams = Streams(seed)
        self._is_activity = is_activity
        self._block: tuple[int, int, Array] | None = None
        with Blame(self._label, 0):
            self.shape = finite_numbers(self._one(STIMULUS, 0), None).shape or (1,)
            if len(self.shape) > 3 or 0 in self.shape:
                raise _core.InputError(
                    f"it gave the shape {self.shape}, but a stimulus is (feature), (y, x) or "
                    "(eye, y, x)"
                )

    def draw(self, purpose: int, first: int, count: int) -> Array:
        stimuli = np.empty((count, *self.shape), np.float32)
        with Blame(self._label, first) as blame:
            done = 0
            while done < count:
                blame.step = first + done
                some = self._from(purpose, first + done)[: count - done]
                if some.dtype.kind not in "biuf" or some.shape[1:] != self.shape:
                    finite_numbers(some[0], self.shape)
                stimuli[done : done + len(some)] = some
                done += len(some)
            rows = stimuli.reshape(count, -1)
            is_bad = ~np.isfinite(rows).all(1) | (self._is_activity and (rows < 0).any(1))
            if is_bad.any():
                blame.step = first + int(is_bad.argmax())
                finite_numbers(rows[is_bad][0], None)
                raise _core.InputError(
                    "it gave a negative value, but this model's receptors have an activity of 0 "
                    "or more"
                )
        return stimuli

    def _one(self, purpose: int, step: int) -> Any:
        return self._from(purpose, step)[0]

    def _from(self, purpose: int, step: int) -> Array:
        """The stimuli from this step to the end of its block."""
        if self._block_size is None:
            stimulus = np.asarray(self._call(step, step, self._streams.at(purpose, step)))
            return stimulus.reshape(1, *stimulus.shape or (1,))
        first = step - step % self._block_size
        if self._block is None or self._block[:2] != (purpose, first):
            steps = np.arange(first, first + self._block_size)
            block = np.array(self._call(first, steps, self._streams.at(purpose, first)))
            if block.shape[:1] != steps.shape:
                raise _core.InputError(f"it gave the shape {block.shape} for {len(steps)} steps")
            self._block = (purpose, first, block.reshape(len(steps), *block.shape[1:] or (1,)))
        return self._block[2][step - first :]


class MeasureFunction(FunctionPart):
    role = "measure"
    arguments = ("sim",)

    def build(self, arguments: _core.Arguments, table: str) -> Measurer:
        return Measurer(f"the measure {table!r}", self.bound(arguments), table)


class Measurer:
    def __init__(self, label: str, call: Callable[..., Any], name: str) -> None:
        self._label = label
        self._call = call
        self._name = name
        self._observer = Observer()

    def observe(self, model: _core.LentModel) -> Observed:
        from ._frozen import LentSimulation

        def named() -> Mapping[str, Any]:
            found = self._call(model.step, LentSimulation(model))
            return found if isinstance(found, Mapping) else {self._name: found}

        with Blame(self._label, model.step):
            return self._observer.record(named)

    def figures(self) -> str:
        return self._observer.figures()


class ArrayFunction(FunctionPart):
    """One that gives an array of the shape of its first."""

    def build(self, arguments: _core.Arguments) -> Callable[..., Array]:
        call = self.bound(arguments)

        def checked(step: int, first: Array, *others: Array) -> Array:
            with Blame(self.label, step):
                return finite_numbers(call(step, first, *others), first.shape)

        return checked


class RuleFunction(ArrayFunction):
    role = "rule"
    arguments = ("w", "x", "y")


class ResponseFunction(ArrayFunction):
    role = "response"
    arguments = ("u",)

"""How the user's own parts declare their parameters."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from . import _core


@dataclass(frozen=True)
class Parameter:
    """A key of the config, which can be set, swept and changed in phases.

    It is an attribute of a `Model` or the default of a function's argument. Its values have the
    type of `default`: a number, a bool, a str or a list of one of those. `meaning` is its help.
    """

    default: Any
    meaning: str = ""
    _: KW_ONLY
    at_least: float | None = None
    above: float | None = None
    at_most: float | None = None
    choices: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not is_plain(self.default):
            raise TypeError(
                f"a parameter's default is a number, a bool, a str or a list, not {self.default!r}"
            )
        if isinstance(self.default, list | tuple) and float in map(type, self.default):
            object.__setattr__(self, "default", [float(item) for item in self.default])
        if self.choices and self.default not in self.choices:
            raise ValueError(f"the default {self.default!r} is not among {list(self.choices)}")


class Schedule(Parameter):
    """A parameter that goes from `default` to `end` over the run, as a learning rate does.

    The part is given its value at each step. A config may set any number or schedule instead.
    """

    end: float

    def __init__(
        self,
        default: float,
        end: float,
        meaning: str = "",
        *,
        at_least: float | None = None,
        above: float | None = None,
        at_most: float | None = None,
    ) -> None:
        super().__init__(float(default), meaning, at_least=at_least, above=above, at_most=at_most)
        object.__setattr__(self, "end", float(end))

    def at(self, step: int, steps: int) -> float:
        """Its value at a step of a run of so many steps."""
        return _core.schedule_at({"schedule": {"from": self.default, "to": self.end}}, step, steps)


def is_plain(value: object) -> bool:
    items = value if isinstance(value, list | tuple) else [value]
    return all(isinstance(item, bool | int | float | str | np.number) for item in items)


def parameters_of(function: Callable[..., Any], given: Sequence[str]) -> dict[str, Parameter]:
    """Those of its arguments, after the `given` ones, whose defaults a config can hold."""
    signature = inspect.signature(function)
    try:
        bound = signature.bind(*given).arguments
    except TypeError:
        raise TypeError(f"it must take ({', '.join(given)}), but takes {signature}") from None
    found = {}
    for name, argument in signature.parameters.items():
        default = argument.default
        if name in bound or argument.kind == argument.POSITIONAL_ONLY:
            continue
        if isinstance(default, Parameter):
            found[name] = default
        elif is_plain(default):
            is_real = argument.annotation in (float, "float")
            found[name] = Parameter(float(default) if is_real else default)
    return found

"""The arrays of a recording, whether it is a log or in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from . import _core
from ._figure import Figure, plot
from ._snapshots import Source
from ._snapshots import shaped as shaped
from ._types import Array

if TYPE_CHECKING:
    import xarray

Item = TypeVar("Item")


class Named(Mapping[str, Item], Generic[Item]):
    """Items that are made when they are asked for."""

    def __init__(self, names: list[str], make: Callable[[str], Item]) -> None:
        self._names = names
        self._make = make

    def __getitem__(self, name: str) -> Item:
        if name not in self:
            raise KeyError(f"{name!r} is not among {self._names}")
        return self._make(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<{', '.join(self._names)}>"


def to_tree(log: _core.Recording, source: Source | None = None) -> xarray.DataTree:
    """Its maps and states are read when they are used: from `source`, or else from the log."""
    from ._xarray import tree_of

    return tree_of(source or (lambda: log), log)


class Observation(Named[Any]):
    """The measures and maps of one moment, by name. A notebook shows it as a picture.

    Attributes:
        step: How many steps the model had learnt from.
        measures: The value of each measure.
        maps: Each map, as a NumPy array.
        notes: Why a measure is undefined, or what else its reader must know.
    """

    step: int
    measures: dict[str, float]
    maps: dict[str, Array]
    notes: dict[str, str]

    def __init__(self, log: _core.MemoryLog) -> None:
        self._log = log
        self.step = log.steps_of("maps/")[-1]
        self.measures = {name: float(log.series(name)[0][-1]) for name in log.arrays_in("measures")}
        self.maps = {
            name: shaped(log.read(f"maps/{name}", self.step)) for name in log.arrays_in("maps")
        }
        self.notes = log.notes()
        both: dict[str, Any] = self.maps | self.measures
        super().__init__(list(both), both.__getitem__)

    def plot(self, name: str = "", **style: Any) -> Figure:
        """See `cortimap.plot`."""
        return plot([self], name, **style)

    def to_xarray(self) -> xarray.Dataset:
        """The maps and measures, with named dimensions, units and the positions of the units.

        A measure that has the name of a map is `NAME_measure`.
        """
        from ._xarray import last_moment_of

        return last_moment_of(self._log)

    def _recording(self) -> _core.Recording:
        return self._log

    def _repr_png_(self) -> bytes:
        return self.plot()._repr_png_()

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value:.4g}" for name, value in self.measures.items())
        return f"<Step {self.step}: {values}; maps: {', '.join(self.maps)}>"

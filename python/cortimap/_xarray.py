"""A recording as xarray's tree. It is imported on first use, as xarray is slow to load."""

from __future__ import annotations

from typing import Any

import numpy as np
import xarray
from xarray.backends import BackendArray
from xarray.core import indexing

from . import _core
from ._snapshots import Snapshots, Source, shaped
from ._types import Array

TIME_DIMENSIONS = {"measures": "snapshot", "maps": "snapshot", "state": "kept"}
COORDINATES = "inputs/coordinates"
# Those in which xarray puts the arrays of a file that it opens itself, from the inside outward.
LAZY_WRAPPERS: tuple[Any, ...] = (
    indexing.LazilyIndexedArray,
    indexing.CopyOnWriteArray,
    indexing.MemoryCachedArray,
)

Variables = dict[str, xarray.Variable]


class LazySnapshots(BackendArray):
    """Gives xarray the snapshots that it selects, and reads no others."""

    def __init__(self, snapshots: Snapshots, first: Array) -> None:
        self._snapshots = snapshots
        self.shape = (len(snapshots), *first.shape)
        self.dtype = first.dtype

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[Any, ...]) -> Array:
        """Each list selects along its own axis, whereas NumPy would pair the lists up."""
        rows = np.arange(self.shape[0])[key[0]]
        within = [slice(None) if np.ndim(index) else index for index in key[1:]]
        values: Array = self._snapshots[np.atleast_1d(rows), *within]
        remaining = [index for index in key[1:] if np.ndim(index) or isinstance(index, slice)]
        for axis, index in enumerate(remaining, 1):
            if np.ndim(index):
                values = values.take(index, axis)
        return values if np.ndim(rows) else values[0, ...]

    def __deepcopy__(self, memo: object) -> LazySnapshots:
        return self  # it is never written to, and a copy would read everything


def variable_of(
    source: Source, log: _core.Recording, path: str
) -> tuple[xarray.Variable, Variables]:
    """An array, with the labels and the steps of its dimensions."""
    group, name = path.split("/", 1)
    stored = log.read(path, 0)
    _, dimensions, long_name, units = stored
    names = [dimension for dimension, _, _ in dimensions]
    scales = {axis: xarray.Variable(axis, labels) for axis, _, labels in dimensions if labels}
    values: Any = shaped(stored)
    if time := TIME_DIMENSIONS.get(group):
        steps = log.steps_of(path)
        names.insert(0, time)
        scales["step"] = xarray.Variable(time, steps)
        if group == "measures":
            values = log.series(name)[0]
        else:
            values = LazySnapshots(Snapshots(source, path, steps), values)
            for wrapper in LAZY_WRAPPERS:
                values = wrapper(values)
    return xarray.Variable(names, values, {"long_name": long_name, "units": units}), scales


class Reader:
    """Makes datasets of a recording's arrays, with the coordinates that belong to them."""

    def __init__(self, source: Source, log: _core.Recording) -> None:
        self._source = source
        self._log = log
        self.coordinates = {
            name.removeprefix("coordinates/"): variable_of(source, log, f"inputs/{name}")[0]
            for name in log.arrays_in("inputs")
            if name.startswith("coordinates/")
        }
        self.attributes = {key: getattr(log, key) for key in ("title", "model", "seed", "config")}

    def paths_in(self, *groups: str) -> list[str]:
        """Of the arrays, from the root."""
        return [f"{group}/{name}" for group in groups for name in self._log.arrays_in(group)]

    def dataset(self, paths: dict[str, str]) -> xarray.Dataset:
        """Of these arrays, each under the name that is its key."""
        arrays: Variables = {}
        coordinates: Variables = {}
        for name, path in paths.items():
            arrays[name], scales = variable_of(self._source, self._log, path)
            coordinates |= scales
        # A config chooses some names, and its choice comes first.
        taken = {*arrays, *(dimension for array in arrays.values() for dimension in array.dims)}
        for name, positions in self.coordinates.items():
            fits = any(set(positions.dims) <= set(array.dims) for array in arrays.values())
            if fits and name not in taken:
                coordinates[name] = positions
        return xarray.Dataset(arrays, coordinates)


def tree_of(source: Source, log: _core.Recording) -> xarray.DataTree:
    """With a node for each group. `log` is what `source` opens."""
    reader = Reader(source, log)
    groups: dict[str, dict[str, str]] = {}
    for path in reader.paths_in("measures", "maps", "state", "inputs", "final"):
        group, name = path.rsplit("/", 1)
        if group != COORDINATES:
            groups.setdefault(group, {})[name] = path
    nodes = {group: reader.dataset(paths) for group, paths in groups.items()}
    if reader.coordinates:
        nodes[COORDINATES] = xarray.Dataset(coords=reader.coordinates)
    return xarray.DataTree.from_dict({"/": xarray.Dataset(attrs=reader.attributes), **nodes})


def last_moment_of(log: _core.Recording) -> xarray.Dataset:
    """The measures and maps of the last snapshot."""
    reader = Reader(lambda: log, log)
    maps = {path.removeprefix("maps/"): path for path in reader.paths_in("maps")}
    measures = {}
    for name in log.arrays_in("measures"):
        measures[f"{name}_measure" if name in maps else name] = f"measures/{name}"
    moment = reader.dataset(maps | measures).isel(snapshot=-1).load()
    return moment.assign_attrs(reader.attributes)

from __future__ import annotations

import base64
import html
import os
import tomllib
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._code import Code, Offers
from ._figure import Figure, plot
from ._recording import Named, Observation, to_tree
from ._snapshots import Snapshots, Source, shaped
from ._tables import held_or_named, real_numbers, to_frame
from ._types import AnyPath, Array, Settings

if TYPE_CHECKING:
    import pandas as pd
    import xarray


def _stamp_of(path: Path) -> tuple[int, ...] | None:
    """It changes when the file is written or replaced."""
    try:
        status = path.stat()
    except OSError:
        return None  # opening the log says what is wrong
    return status.st_ino, status.st_size, status.st_mtime_ns


def _history_of(log: _core.Log, count: int) -> list[object]:
    """The steps and measures of the first snapshots, by which runs of one config are told apart."""
    steps = log.steps_of("maps/")[:count]
    kept = [step for step in log.steps_of("state/") if step <= steps[-1]]
    series = (np.asarray(log.series(name)[0]) for name in log.arrays_in("measures"))
    return [steps, kept, *(values[:count].tobytes() for values in series)]


class Response(dict[str, Array]):
    """The activities that a stimulus gives, by name. A notebook shows them as a picture."""

    _found: _core.MemoryLog

    @cached_property
    def picture(self) -> bytes:
        """The activities, drawn as a PNG."""
        return self._found.picture()

    def __getstate__(self) -> dict[str, bytes]:
        return {"picture": self.picture}

    def _repr_png_(self) -> bytes:
        return self.picture


class Run(os.PathLike[str]):
    """A run's log, whether the run is complete, still going or was killed.

    Arrays are read when they are asked for, and have the dimensions that they have in the log: in
    `maps`, `measures` and `state` the first is time, so `run.maps["ocularity"][-1]` is the last.

    Attributes:
        path: The log's file.
        title: The experiment in a line.
        model: The kind of model, such as "som".
        seed: The seed of every random draw.
    """

    path: Path
    title: str
    model: str
    seed: int

    def __init__(self, path: AnyPath) -> None:
        self.path = Path(path).absolute()
        log = _core.Log(self.path)
        self.title = log.title
        self.model = log.model
        self.seed = log.seed
        self._config = log.config

    def _log(self) -> _core.Log:
        # It is not kept open, so that h5py and later runs are free to use the file.
        log = _core.Log(self.path)
        if log.config != self._config:
            raise _core.InputError(f"{self.path}: has been replaced by another run")
        return log

    def _as_it_is_now(self) -> tuple[_core.Log, Source]:
        """The log, and a way to open it again that refuses if its snapshots may have changed."""
        stamp = _stamp_of(self.path)
        log = self._log()
        count = len(log.steps_of("maps/"))
        # A log that is not complete grows, and is rewritten by `resume`.
        history = None if log.is_complete else _history_of(log, count)

        def reopen() -> _core.Log:
            again = self._log()
            if _stamp_of(self.path) == stamp or (history and history == _history_of(again, count)):
                return again
            raise _core.InputError(
                f"{self.path}: has changed since this array was taken from it; take it again, and"
                " use np.asarray or xarray's load to keep one in memory"
            )

        return log, reopen

    def _fixed(self, group: str) -> Mapping[str, Array]:
        names = self._log().arrays_in(group)
        return Named(names, lambda name: shaped(self._log().read(f"{group}/{name}", 0)))

    def _over_time(self, group: str) -> Mapping[str, Snapshots]:
        def snapshots(name: str) -> Snapshots:
            log, source = self._as_it_is_now()
            return Snapshots(source, f"{group}/{name}", log.steps_of(f"{group}/"))

        return Named(self._log().arrays_in(group), snapshots)

    def __fspath__(self) -> str:
        self._log()
        return str(self.path)

    @property
    def config(self) -> dict[str, Any]:
        """The config that reruns it, with every default written out."""
        return tomllib.loads(self._config)

    @property
    def is_complete(self) -> bool:
        """Whether the run has reached its last step."""
        return self._log().is_complete

    @property
    def steps(self) -> Array:
        """The step of each snapshot of `maps` and `measures`."""
        return np.array(self._log().steps_of("maps/"))

    @property
    def state_steps(self) -> Array:
        """The step of each snapshot of `state`."""
        return np.array(self._log().steps_of("state/"))

    @property
    def measures(self) -> Mapping[str, Array]:
        """Each measure at each of `steps`, with NaN where it is undefined."""
        names = self._log().arrays_in("measures")
        return Named(names, lambda name: shaped(self._log().series(name)))

    @property
    def maps(self) -> Mapping[str, Snapshots]:
        """Each map at each of `steps`. An index in time reads only those snapshots."""
        return self._over_time("maps")

    @property
    def state(self) -> Mapping[str, Snapshots]:
        """Each array that learning changes, at each of `state_steps`. It is read as a map is."""
        return self._over_time("state")

    @property
    def inputs(self) -> Mapping[str, Array]:
        """What was fixed before training, such as the names of the features."""
        return self._fixed("inputs")

    @property
    def final(self) -> Mapping[str, Array]:
        """Results that exist only at the end, such as a confusion matrix."""
        return self._fixed("final")

    @property
    def summary(self) -> dict[str, float]:
        """The last value of each measure."""
        return {name: float(values[-1]) for name, values in self.measures.items()}

    @property
    def notes(self) -> dict[str, str]:
        """Why each of those that is undefined is so, or what else its reader must know."""
        return self._log().notes()

    @property
    def figures(self) -> Mapping[str, Figure]:
        """The figures that the log describes, each of the last snapshot."""
        return Named(self._log().figure_names(), lambda name: plot(self, name))

    def to_xarray(self) -> xarray.DataTree:
        """The whole log, with named dimensions, units, and steps and positions as coordinates.

        Maps and states stay in the file, and only the snapshots that are selected are read.
        """
        return to_tree(*self._as_it_is_now())

    def present(
        self,
        stimulus: AnyPath | ArrayLike,
        *,
        set: Settings | None = None,
        step: int | None = None,
        seed: int = 1,
        code: Offers = (),
    ) -> Response:
        """Show the model an array, a file or a pattern such as "grating", with learning frozen.

        `set` holds keys of the pattern, under `stimulus`, or of the model. `code` is any Python
        code that the log names, as for `cortimap.resume`.
        """
        if isinstance(stimulus, str | os.PathLike):
            name, given = os.fspath(stimulus), None
        else:
            name, given = "the stimulus", np.atleast_1d(real_numbers(stimulus, np.float32))
            if given.size == 0:
                raise _core.InputError("the stimulus is empty")
        found = _core.present(self, name, given, set or {}, step, seed, Code(code))
        response = Response(Observation(found).maps)
        response._found = found
        return response

    def map(
        self,
        data: AnyPath | ArrayLike | pd.DataFrame,
        *,
        id: str = "",
        clusters: int | None = None,
        impute: bool = False,
    ) -> pd.DataFrame:
        """Place the rows of a file, an array or a DataFrame on the map, as `cortimap map` does."""
        trained = _core.Map.read(self._log())
        return to_frame(trained.place(*held_or_named(data), id, clusters, impute), data)

    def plot(self, name: str = "", *, step: int | Sequence[int] = (), **style: Any) -> Figure:
        """See `cortimap.plot`."""
        return plot(self, name, step=step, **style)

    def report(self, path: AnyPath | None = None, *, force: bool = False) -> Path:
        """Write the HTML report, beside the log unless a path is given."""
        page = Path(path or _core.report_beside(self))
        if path is None:
            _core.require_free_for_report(page, self, force)
        else:
            _core.require_free(page, force)
        _core.report(self, page)
        return page

    def export(self, path: AnyPath, *, clusters: int | None = None, force: bool = False) -> None:
        """Write a .csv, .cod, .wts, .umx, .npy or .tour."""
        _core.require_free(path, force)
        _core.export(self._log(), path, clusters)

    def __repr__(self) -> str:
        return f"<Run {self.title!r} in {self.path}>"

    def _repr_html_(self) -> str:
        picture = base64.b64encode(self.plot()._repr_png_()).decode()
        rows = "".join(
            f"<tr><td>{html.escape(name)}</td><td>{value:.4g}</td></tr>"
            for name, value in self.summary.items()
        )
        return (
            f'<p><b>{html.escape(self.title)}</b></p><img src="data:image/png;base64,{picture}">'
            f"<table>{rows}</table>"
        )


def open(path: AnyPath) -> Run:
    """Open a run's log."""
    return Run(path)

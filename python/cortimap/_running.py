from __future__ import annotations

import hashlib
import json
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._progress import ProgressBar
from ._run import Run
from ._tables import held_or_named, saved, tell_of_columns, unmasked
from ._types import AnyPath, Progress, Settings

if TYPE_CHECKING:
    import pandas as pd


def _output(given: AnyPath | None, source: object, suffix: str) -> Path:
    name = Path(source).stem if isinstance(source, str | os.PathLike) else "run"
    return Path(given or _core.fresh_output(name, suffix))


def _stimulus_file(stimuli: AnyPath | ArrayLike, folder: Path) -> AnyPath:
    """An array is kept with the logs, which could not be resumed or rerun without it."""
    if isinstance(stimuli, str | os.PathLike):
        return stimuli
    array = np.ascontiguousarray(unmasked(stimuli))
    if array.dtype.kind not in "biuf":
        raise _core.InputError(f"the stimuli are of the type {array.dtype}, not real numbers")
    # Named by its contents, so that it never replaces the stimuli of another run.
    digest = hashlib.sha1(f"{array.dtype}{array.shape}".encode(), usedforsecurity=False)
    digest.update(array.data)
    path = folder / f"stimuli-{digest.hexdigest()[:12]}.npy"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        Path(saved(array, path.with_suffix(f".{os.getpid()}.tmp"))).replace(path)
    return path


def changed(
    config: _core.Config,
    settings: Settings | None,
    seed: int | None,
    stimuli: AnyPath | ArrayLike | None = None,
    folder: Path = Path(),
) -> _core.Config:
    if stimuli is not None:
        config.take_stimuli_from(_stimulus_file(stimuli, folder))
    config.apply(settings or {})
    if seed is not None:
        config.apply({"seed": seed})
    return config


def _told(run: Run) -> Run:
    tell_of_columns(run.inputs.get("column_notes", ()), stacklevel=3)
    return run


@contextmanager
def _resumable(log: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        if log.exists():
            interrupt.add_note(f"To go on: cortimap.resume({str(log)!r})")
        raise


def run(
    config: AnyPath | Settings,
    set: Settings | None = None,
    *,
    stimuli: AnyPath | ArrayLike | None = None,
    seed: int | None = None,
    condition: str | None = None,
    parent: AnyPath | None = None,
    step: int | None = None,
    output: AnyPath | None = None,
    force: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Run:
    """Train the model of a config: a shipped name, a path or a dict.

    `set` changes keys, as in {"stimulus.eye_mixing": 0}. `stimuli`, with a sample in each row,
    replaces the config's. `parent` is a run to go on from, at `step` or at its end. The log is
    `output`, or a fresh name under runs/. `progress(step, steps)` is called 20 times a second.
    """
    log = _output(output, config, ".h5")
    _core.require_free(log, force)
    chosen = changed(_core.Config(config, condition, parent, step), set, seed, stimuli, log.parent)
    with _resumable(log), ProgressBar(progress) as progress:
        for warning in _core.run(chosen, log, force, threads, progress):
            warnings.warn(warning, UserWarning, stacklevel=2)
    return _told(Run(log))


def resume(log: AnyPath, *, threads: int | None = None, progress: Progress | None = None) -> Run:
    """Go on with a run that was stopped or killed."""
    with _resumable(Path(log)), ProgressBar(progress) as progress:
        _core.resume(log, threads, progress)
    return Run(log)


def train(
    data: AnyPath | ArrayLike | pd.DataFrame,
    set: Settings | None = None,
    *,
    shape: Iterable[int] | None = None,
    label: str | None = None,
    seed: int | None = None,
    output: AnyPath | None = None,
    force: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Run:
    """Map a file, an array or a DataFrame, choosing the rest as `cortimap train` does."""
    held, path = held_or_named(data)
    config = _core.Config({"model": "som", "stimulus": {"path": path}})
    if held is not None:
        config.apply({"title": "A map", "stimulus.kind": "file"})
    if shape is not None:
        config.apply({"lattice.shape": list(shape)})
    if label is not None:
        config.apply({"stimulus.label": label})
    log = _output(output, data, ".h5")
    with ProgressBar(progress) as progress:
        _core.train(changed(config, set, seed), held, log, force, threads, progress)
    return _told(Run(log))


def sweep(
    config: AnyPath | Settings,
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    seeds: int = 1,
    set: Settings | None = None,
    stimuli: AnyPath | ArrayLike | None = None,
    seed: int | None = None,
    condition: str | None = None,
    parent: AnyPath | None = None,
    step: int | None = None,
    output: AnyPath | None = None,
    force: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Run every combination of the values in `vary` with each of `seeds` seeds.

    Gives a row for each run: the varied keys, `seed`, the last measures and `log`. A run that fails
    gives a warning, and its `problem` in that column. `output` is the folder, whose finished runs
    are kept; `attrs["folder"]` names it. The other arguments are those of `run`.
    """
    import pandas as pd

    folder = _output(output, config, "")
    chosen = changed(_core.Config(config, condition, parent, step), set, seed, stimuli, folder)
    with ProgressBar(progress, "runs") as progress:
        results = json.loads(
            _core.sweep(chosen, vary or {}, seeds, folder, force, threads, progress)
        )
    rows = []
    for each in results["runs"]:
        measures = {name: np.nan if x is None else x for name, x in each.pop("measures").items()}
        rows.append({**each.pop("values"), "seed": each.pop("seed"), **measures, **each})
    if problems := [row["problem"] for row in rows if "problem" in row]:
        message = f"{len(problems)} of {len(rows)} runs failed, the first with: {problems[0]}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    table = pd.DataFrame(rows)
    table.attrs["folder"] = str(folder)
    return table

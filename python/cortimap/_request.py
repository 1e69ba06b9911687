"""Makes the engine's config out of the arguments that `run`, `sweep` and `Simulation` share."""

from __future__ import annotations

import hashlib
import os
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._code import Code, Offers
from ._model import Model
from ._tables import saved, unmasked
from ._types import AnyPath, Settings

Config: TypeAlias = AnyPath | Settings | type[Model]
Stimuli: TypeAlias = AnyPath | ArrayLike | Callable[..., ArrayLike]
Measures: TypeAlias = Mapping[str, Callable[..., Any]]


def name_of(config: object) -> str:
    if isinstance(config, str | os.PathLike):
        return Path(config).stem
    model = config.get("model") if isinstance(config, Mapping) else config
    return model.__name__.lower() if isinstance(model, type) else "run"


def read_config(
    config: Config,
    code: Code,
    condition: str | None = None,
    parent: AnyPath | None = None,
    step: int | None = None,
) -> _core.Config:
    given = {"model": config} if isinstance(config, type) else config
    if isinstance(given, Mapping) and isinstance(given.get("model"), type):
        given = {"title": given["model"].__name__, **given}
    return _core.Config(code.named(given), code, condition, parent, step)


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
    code: Code,
    settings: Settings | None,
    seed: int | None,
    stimuli: Stimuli | None = None,
    measures: Measures | None = None,
    folder: Path = Path("runs"),
) -> _core.Config:
    if callable(stimuli):
        config.take_stimuli_from_code(code.named(stimuli))
    elif stimuli is not None:
        config.take_stimuli_from(_stimulus_file(stimuli, folder))
    if measures:
        if not isinstance(measures, Mapping) or not all(map(callable, measures.values())):
            raise _core.InputError('measures must be a dict of functions: {"name": lambda sim: 0}')
        config.apply({"probe": {name: {"kind": code.named(f)} for name, f in measures.items()}})
    config.apply(code.named(settings or {}))
    if seed is not None:
        config.apply({"seed": seed})
    return config


def code_for_log(
    log: AnyPath, offers: Offers, stimuli: Stimuli | None, measures: Measures | None
) -> Code:
    """`stimuli` and `measures` stand for the log's own, whatever their names."""
    code = Code(offers)
    config = tomllib.loads(_core.Log(log).config)
    probes = config.get("probe", {})
    for name, measure in (measures or {}).items():
        if name not in probes:
            raise _core.InputError(f"measures has {name!r}, which the run does not record")
        code.objects[probes[name]["kind"]] = measure
    if callable(stimuli):
        if ":" not in (kind := config.get("stimulus", {}).get("kind", "")):
            raise _core.InputError("stimuli is a function, but the run's stimuli came from none")
        code.objects[kind] = stimuli
    return code

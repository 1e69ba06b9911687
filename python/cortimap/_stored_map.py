from __future__ import annotations

import tempfile
from pathlib import Path

from . import _core
from ._run import Run
from ._tables import scratch_folder
from ._types import Array

Learnt = tuple[Array, Array, Array, list[str]]


class StoredMap:
    """A trained map that needs no file. It pickles as its log and what it has learnt since."""

    def __init__(self, log: bytes, learnt: Learnt | None = None) -> None:
        self._log = log
        self.has_learnt_more = learnt is not None
        with scratch_folder() as folder:
            self.map = _core.Map.read(_core.Log(self._written_in(folder)))
        if learnt is not None:
            self.map.restore(*learnt)

    def __reduce__(self) -> tuple[type[StoredMap], tuple[bytes, Learnt | None]]:
        return StoredMap, (self._log, self.map.learnt() if self.has_learnt_more else None)

    def run(self) -> Run:
        return _TemporaryRun(self)

    def _written_in(self, folder: Path) -> Path:
        (folder / "map.h5").write_bytes(self._log)
        return folder / "map.h5"


class _TemporaryRun(Run):
    """Its file lasts as long as it does."""

    def __init__(self, stored: StoredMap) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="cortimap-")
        super().__init__(stored._written_in(Path(self._folder.name)))

"""The bar that a notebook shows during a long call."""

from __future__ import annotations

import sys
import time
from types import TracebackType
from typing import Any

from ._types import Progress

QUIET_SECONDS = 1.0
SECONDS_BETWEEN_DRAWINGS = 0.25


def _in_notebook() -> bool:
    """A terminal's IPython has no kernel, and cannot show HTML."""
    get_ipython = getattr(sys.modules.get("IPython"), "get_ipython", None)
    return get_ipython is not None and hasattr(get_ipython(), "kernel")


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class ProgressBar:
    """In `with`, gives the callback for a call: the user's own, a bar in a notebook, or None.

    The bar appears once the call has lasted a second, and goes when the call ends.
    """

    __slots__ = ("_display", "_due", "_first", "_given", "_unit")

    def __init__(self, given: Progress | None, unit: str = "steps") -> None:
        self._given = given
        self._unit = unit
        self._display: Any = None

    def __enter__(self) -> Progress | None:
        if self._given is not None or not _in_notebook():
            return self._given
        self._due = time.monotonic() + QUIET_SECONDS
        self._first: tuple[float, int] | None = None  # a resumed run does not start from 0
        return self._report

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if self._display is not None:
            self._display.update({"text/html": "", "text/plain": ""}, raw=True)

    def _report(self, done: int, total: int) -> None:
        now = time.monotonic()
        if self._first is None:
            self._first = now, done
        if now < self._due or (done == total and self._display is None):
            return
        self._due = now + SECONDS_BETWEEN_DRAWINGS
        text = f"{done:,} of {total:,} {self._unit}"
        start, done_at_start = self._first
        if done > done_at_start:
            left = (now - start) * (total - done) / (done - done_at_start)
            text += f", about {_duration(left)} left"
        bar = f'<progress value="{done}" max="{total}"></progress> {text}'
        self._draw({"text/html": bar, "text/plain": text})

    def _draw(self, content: dict[str, str]) -> None:
        if self._display is None:
            display = sys.modules["IPython"].display.display
            self._display = display(content, raw=True, display_id=True)
        else:
            self._display.update(content, raw=True)

"""The `cortimap` command: the program itself, in a process that can also run the user's Python."""

import os
import signal
import sys
from typing import Any

from . import _core


class _CodeOnDemand:
    """A `Code`, which is made when a config first names any, as it takes NumPy to be imported."""

    def __init__(self) -> None:
        self.objects: dict[str, object] = {}

    def __getattr__(self, name: str) -> Any:
        if name == "_code":
            from ._code import Code

            self._code = Code()
            self.objects = self._code.objects
        return getattr(self._code, name) if name != "_code" else self._code


def main() -> None:
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    sys.exit(_core.command([os.fsencode(word) for word in sys.argv], _CodeOnDemand()))


if __name__ == "__main__":
    main()

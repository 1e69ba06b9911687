"""The `cortimap` command, which is the program that lies in this package."""

import os
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).parent / "bin" / "cortimap"
    os.execv(program, [str(program), *sys.argv[1:]])


if __name__ == "__main__":
    main()

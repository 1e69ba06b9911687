from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any, TypeAlias

from numpy.typing import NDArray

AnyPath: TypeAlias = str | PathLike[str]
Array: TypeAlias = NDArray[Any]
Settings: TypeAlias = Mapping[str, Any]
Progress: TypeAlias = Callable[[int, int], object]

"""A checksum of Python code, with the data and the other code of its module that it uses."""

import functools
import inspect
import zlib
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType

import numpy as np

PLAIN = (bool, int, float, complex, str, bytes, range, np.generic, type(None))


def checksum(code: object) -> str:
    value = 0
    for piece in _pieces(code, getattr(code, "__module__", ""), set()):
        value = zlib.crc32(piece, value)
    return f"{value:08x}"


def _pieces(item: object, module: str, seen: set[int]) -> Iterator[bytes]:
    if isinstance(item, PLAIN):
        yield repr(item).encode()
    elif isinstance(item, np.ndarray):
        yield repr(item.shape).encode() + (b"" if item.dtype.hasobject else item.tobytes())
    elif id(item) not in seen:
        seen.add(id(item))
        for inner in _contents(item, module):
            yield from _pieces(inner, module, seen)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _contents(item: object, module: str) -> list[object]:
    match item:
        case dict():
            return [each for pair in item.items() for each in pair]
        case list() | tuple():
            return list(item)
        case set() | frozenset():
            return [*sorted(repr(each) for each in item if isinstance(each, PLAIN))]
        case CodeType():
            return [item.co_code, *item.co_names, *item.co_consts]
        case FunctionType():
            names = _names_in(item.__code__) if item.__module__ == module else ()
            used = [item.__globals__[name] for name in names if name in item.__globals__]
            enclosed = list(inspect.getclosurevars(item).nonlocals.values())
            return [item.__code__, item.__defaults__, item.__kwdefaults__, *enclosed, *used]
        case MethodType():
            return [item.__func__, item.__self__]
        case functools.partial():
            return [*_contents(item.func, item.func.__module__), item.args, item.keywords]
        case staticmethod() | classmethod():
            return [item.__func__]
        case property():
            return [item.fget]
        case type() if item.__module__ == module:
            own = [x for name, x in vars(item).items() if name != "__firstlineno__"]
            return [*own, *item.__bases__]
    home = type(item).__module__
    if (
        home == module
        or home.startswith("cortimap.")
        or isinstance(item, functools.cached_property)
    ):
        return [type(item), *getattr(item, "__dict__", {}).values()]
    return []

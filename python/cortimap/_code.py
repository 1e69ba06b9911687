"""Which of the user's code a call may run, and the names by which configs know it."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from ._checksum import checksum
from ._functions import MeasureFunction, ResponseFunction, RuleFunction, StimulusFunction
from ._model_driver import ModelClass
from ._types import AnyPath

Offer: TypeAlias = Callable[..., Any] | ModuleType | AnyPath
Offers: TypeAlias = Offer | Iterable[Offer]

ROLES: dict[str, Callable[[str, Any], object]] = {
    "model": ModelClass,
    "stimulus": StimulusFunction,
    "measure": MeasureFunction,
    "rule": RuleFunction,
    "response": ResponseFunction,
}
PACKAGE = Path(__file__).parent


def described(error: BaseException) -> str:
    """With its traceback, less the frames of this package."""
    whole = traceback.TracebackException.from_exception(error)
    whole.stack[:] = [
        frame
        for frame in whole.stack
        if Path(frame.filename).parent != PACKAGE and "importlib" not in frame.filename
    ]
    return "".join(whole.format()).rstrip()


def _name_of(code: object) -> str:
    while isinstance(code, functools.partial):
        code = code.func
    named = code if hasattr(code, "__qualname__") else type(code)
    return f"{named.__module__}:{getattr(named, '__qualname__', '')}"


def _imported(name: str, folder: Path) -> ModuleType:
    """A file in the folder comes first, even if another of its name has been imported."""
    file = folder / f"{name}.py"
    known = sys.modules.get(name)
    sys.path.insert(0, str(folder))
    try:
        if known is None or not file.is_file() or file == Path(getattr(known, "__file__", "")):
            importlib.invalidate_caches()
            return importlib.import_module(name)
        specification = importlib.util.spec_from_file_location(name, file)
        assert specification is not None and specification.loader is not None
        module = importlib.util.module_from_spec(specification)
        specification.loader.exec_module(module)
        return module
    finally:
        sys.path.remove(str(folder))


class Code:
    """The code of one call, or of one simulation.

    A name in the user's own config is imported. One that a log has stored never is: it is found
    only among what the user has given.
    """

    def __init__(self, offers: Offers = ()) -> None:
        self.objects: dict[str, Any] = {}
        self._folders: dict[str, Path] = {}
        self._checksums: dict[str, str] = {}
        self._offered: list[Any] = []
        self._modules: dict[str, Callable[[], ModuleType]] = {}
        is_many = isinstance(offers, Iterable) and not isinstance(offers, str)
        for each in offers if is_many else [offers]:  # type: ignore[union-attr]
            self.offer(each)

    def offer(self, given: Any) -> None:
        """Lets a log use a function, a class, or anything in a module."""
        if isinstance(given, ModuleType):
            self._modules[given.__name__] = lambda: given
        elif isinstance(given, str | os.PathLike):
            path = Path(given).absolute()
            name = path.stem if path.suffix == ".py" else path.name
            self._modules[name] = lambda: _imported(name, path.parent)
        else:
            self._offered.append(given)

    def named(self, settings: Any) -> Any:
        """The same, with a name in place of each function or class."""
        if isinstance(settings, Mapping):
            return {key: self.named(value) for key, value in settings.items()}
        if isinstance(settings, list | tuple):
            return [self.named(item) for item in settings]
        if not callable(settings):
            return settings
        name, count = _name_of(settings), 1
        while self.objects.setdefault(name, settings) != settings:
            count += 1
            name = f"{_name_of(settings)}~{count}"
        return name

    def checksum(self, name: str) -> str:
        return self._checksums[name]

    def part(self, role: str, name: str, is_stored: bool, folder: Path) -> object:
        """What the engine builds the code's part from, or else a str that says what is wrong."""
        try:
            if is_stored and name not in self.objects:
                self.objects[name] = self._from_offers(name)
            elif not is_stored:
                self._import(name, folder.absolute())
        except LookupError as problem:
            return f"'{name}' {problem.args[0]}"
        if name not in self._checksums:
            self._checksums[name] = checksum(self.objects[name])
        try:
            part = ROLES[role](name, self.objects[name])
        except TypeError as problem:
            return f"'{name}' cannot be a {role}: {problem}"
        if isinstance(part, ModelClass):
            part.stimulus = self.named(part.stimulus)
        return part

    def _from_offers(self, name: str) -> object:
        module, _, rest = name.partition(":")
        # A script's own module is __main__ when it is run, and has its name when it is imported.
        homes = [module] if module != "__main__" else list(self._modules)
        for each in self._offered:
            if _name_of(each).partition(":")[2] == rest.partition("~")[0]:
                self._offered.remove(each)
                return each
        for home in homes:
            if home in self._modules:
                return _within(self._modules[home], rest)
        raise LookupError(
            "is Python code, which a log can run only if you give it again: as code= in Python, "
            f"or as --code {module if module != '__main__' else 'FILE.py'} to the command"
        )

    def _import(self, name: str, folder: Path) -> None:
        module, _, rest = name.partition(":")
        if name not in self.objects:
            self.objects[name] = _within(lambda: _imported(module, folder), rest)
            self._folders[name] = folder
        first = self._folders.get(name, folder)
        if first != folder and all((each / f"{module}.py").is_file() for each in (first, folder)):
            raise LookupError(f"is both in {first} and in {folder}; rename one of the modules")


def _within(load: Callable[[], ModuleType], path: str) -> object:
    if not all(word.isidentifier() for word in path.split(".")):
        raise LookupError("cannot be imported, as it has no name in its module; pass it again")
    try:
        module = load()
    except Exception as error:
        raise LookupError(f"cannot be imported:\n{described(error)}") from error
    try:
        return functools.reduce(getattr, path.split("."), module)
    except AttributeError:
        raise LookupError(f"is not there: {module.__name__} has no {path}") from None

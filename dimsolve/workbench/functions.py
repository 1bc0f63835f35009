"""The user's own functions: loading one from a file, and telling whether a run log was made with the same one."""

import ast
import hashlib
import inspect
import sys
import tokenize
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.support.errors import InputError
from dimsolve.workbench.running import describe


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


@cache
def _module(path: Path, source: str) -> ModuleType:
    module = ModuleType(f"_dimsolve_user_{digest(source)}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    if str(path.parent) not in sys.path:  # so that it can import its neighbours
        sys.path.append(str(path.parent))
    exec(compile(source, path, "exec"), vars(module))
    return module


class FileFunction:
    """`file.py:function`. It travels as the file's text, so a worker needs no copy of the file."""

    def __init__(self, text: str) -> None:
        file, _, self.name = text.rpartition(":")
        self.path = Path(file).resolve()
        try:
            with tokenize.open(file) as stream:
                self.source = stream.read()
            module = _module(self.path, self.source)
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot load {file}: {describe(error)}") from error
        if not callable(getattr(module, self.name, None)):
            raise InputError(f"{file} has no function {self.name!r}")

    @property
    def __wrapped__(self) -> Any:  # the name under which `inspect.signature` looks for it
        return getattr(_module(self.path, self.source), self.name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.__wrapped__(*args, **kwargs)


def names_a_function(text: str) -> bool:
    return text.rpartition(":")[0].endswith(".py")


def fingerprint(function: Callable[..., Any]) -> str:
    """A name and a digest that change with the function's code and with the plain values that it reads."""
    if isinstance(function, FileFunction):
        return f"{function.name} #{digest(ast.unparse(ast.parse(function.source)))}"
    name = getattr(function, "__name__", type(function).__name__)
    return f"{name} #{digest(repr(list(_parts(function, set()))))}"


def _parts(value: Any, seen: set[int], given: bool = False) -> Iterator[object]:
    """Lists and dicts count only where they are `given` as arguments: elsewhere they are often caches."""
    if value is None or isinstance(value, int | float | str | bytes | range | Fraction):
        yield value
    elif isinstance(value, frozenset) or (given and isinstance(value, set)):
        yield sorted(repr(list(_parts(item, seen, given))) for item in value)
    elif isinstance(value, tuple) or (given and isinstance(value, list | dict)):
        yield [list(_parts(item, seen, given)) for item in (value.items() if isinstance(value, dict) else value)]
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    elif isinstance(value, HypothesisClass):
        yield from _parts((value.table.codes, value.table.cells, value.labels, value.family), seen)
    elif isinstance(value, CodeType):
        yield from _parts((value.co_code, value.co_names, value.co_consts), seen)
    elif isinstance(value, partial):
        yield from _parts((value.func, value.args, value.keywords), seen, given=True)
    elif inspect.ismethod(value):
        yield from _parts((value.__func__, *getattr(value.__self__, "__dict__", {}).items()), seen)
    elif callable(value) and id(value) not in seen:
        seen.add(id(value))
        function = inspect.unwrap(value)
        if isinstance(function, FunctionType):
            yield from _function_parts(function, seen)
        else:
            yield getattr(function, "__qualname__", type(function).__qualname__)
            if inspect.ismethod(function.__call__):
                yield from _parts(function.__call__, seen)


def _function_parts(function: FunctionType, seen: set[int]) -> Iterator[object]:
    if (function.__module__ or "").startswith("dimsolve."):  # a log outlasts a release
        yield function.__qualname__
        return
    yield from _parts((function.__code__, function.__defaults__, *(function.__kwdefaults__ or {}).items()), seen)
    read = [function.__globals__.get(name) for name in _names(function.__code__)]
    for value in (*read, *inspect.getclosurevars(function).nonlocals.values()):
        if not callable(value) or getattr(value, "__module__", None) in (function.__module__, "functools"):
            yield from _parts(value, seen)
        else:
            yield getattr(value, "__qualname__", None)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)

"""A digest of everything that a user's function can read, by which a logged result is known to be its own.

A digest that changes for no reason costs time. One that fails to change gives a wrong number.
"""

import dis
import hashlib
import os
import site
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path, PurePath
from sys import modules
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.support.user_code import FileFunction, digest

_DATA = (".csv", ".tsv", ".json", ".npy", ".npz", ".mtx", ".gz")
_ADDING = ("append", "add", "extend")


class Reads:
    """`is_plain` says that `fingerprint`, by which alone a log's first line knows a function, has missed nothing."""

    def __init__(self, *values: Any) -> None:
        self.is_plain, self._seen, self._files = True, dict[int, tuple[Any, str]](), dict[str, str]()
        first = values[0].__wrapped__ if isinstance(values[0], FileFunction) else values[0]
        self._home = getattr(first, "__module__", None)
        try:
            self.digest = self._text(values)
        except RecursionError:  # so that it matches nothing
            self.digest, self.is_plain = os.urandom(8).hex(), False

    def stamp(self, arguments: dict[str, Any]) -> dict[str, str]:
        """What a result carries. A task's key has its arguments, but not the files that they name."""
        texts = sorted(self._text(value) for value in arguments.values() if type(value) is str)
        return {"reads": digest(self.digest + "".join(texts))}

    def vouches_for(self, result: dict[str, Any], arguments: dict[str, Any]) -> bool:
        stamp = self.stamp(arguments)
        return stamp.items() <= result.items() if "reads" in result else self.is_plain

    def _text(self, value: Any) -> str:
        if type(value) is str or isinstance(value, PurePath):
            return repr(str(value)) + (self._file(str(value)) if str(value).lower().endswith(_DATA) else "")
        if value is None or type(value) in (bool, int, float, range):
            return hex(value) if type(value) is int else repr(value)
        if type(value) in (bytes, bytearray):
            return hashlib.sha256(value).hexdigest()
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "itself"  # holding the value keeps its id its own
            texts = [self._text(part) for part in self._parts(value)]
            self._seen[id(value)] = value, digest(repr(sorted(texts) if type(value) in (set, frozenset) else texts))
        return self._seen[id(value)][1]

    def _file(self, name: str) -> str:
        if name not in self._files and os.path.isfile(name):
            with suppress(OSError), open(name, "rb") as file:
                self.is_plain, self._files[name] = False, hashlib.file_digest(file, "sha256").hexdigest()
        return self._files.get(name, "")

    def _parts(self, value: Any) -> Iterator[Any]:
        yield type(value).__qualname__
        if type(value) in (tuple, frozenset):
            yield from value
        elif isinstance(value, CodeType):
            yield from (value.co_code, value.co_names, value.co_consts)
        elif isinstance(value, FunctionType):
            yield from self._function(value)
        elif isinstance(value, FileFunction):
            yield value.__wrapped__
        elif isinstance(value, ModuleType | type):
            module = value if isinstance(value, ModuleType) else modules.get(value.__module__)
            if module is None or module.__name__ == "__main__" or _is_users(getattr(module, "__file__", None)):
                self.is_plain = False
                yield getattr(value, "__bases__", None)
                yield [(k, v) for k, v in vars(value).items() if k[:2] != "__" or isinstance(v, FunctionType)]
            else:
                yield value.__name__
        else:
            self.is_plain &= callable(value) and isinstance(getattr(value, "__self__", value), ModuleType)
            yield from _state(value)

    def _function(self, function: FunctionType) -> Iterator[Any]:
        cells = {}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # not assigned yet
                cells[name] = cell.cell_contents
        if not _is_users(function.__globals__.get("__file__", "")):
            yield function.__qualname__
            yield from cells.values()  # a decorator holds the user's function
            return
        self.is_plain &= function.__module__ == self._home
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__, vars(function) or None)
        for step, after in pairwise(_steps(function.__code__)):
            if step.opname == "IMPORT_NAME":
                yield self._imported(step.argval)
            elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF"):
                value = (cells if step.opname == "LOAD_DEREF" else function.__globals__).get(step.argval)
                # A record of the calls changes no result.
                if not (type(value) in (list, set) and "LOAD_" in after.opname and after.argval in _ADDING):
                    yield value

    def _imported(self, name: str) -> str | None:
        with suppress(ImportError, ValueError):
            if (spec := find_spec(name.partition(".")[0])) and spec.has_location and _is_users(spec.origin):
                return self._file(str((find_spec(name) or spec).origin))
        return None


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _steps(constant)


def _state(value: Any) -> Iterator[Any]:
    if type(value) in (list, set, dict):
        yield from value.items() if isinstance(value, dict) else value
    elif type(value) is np.ndarray and not value.dtype.hasobject:
        yield from (value.shape, str(value.dtype), value.tobytes())
    elif isinstance(value, HypothesisClass):
        yield from (value.table.codes, value.table.cells, value.labels, value.family, value.names, value.instances)
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    else:
        yield type(value)
        with suppress(Exception):  # a lock or an open file has no state to give
            if callable(value) or hasattr(value, "__get__"):  # a cached function, a property and their like
                yield [getattr(value, name, None) for name in ("__wrapped__", "fget", "func")]
            reduced = value.__reduce_ex__(4)
            for part in [reduced] if isinstance(reduced, str) else reduced[1:]:
                yield list(part) if isinstance(part, Iterator) else part


@cache
def _is_users(file: str | None) -> bool:
    """A notebook's code has the empty name."""
    libraries = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
    return file is not None and not any(map(Path(file).is_relative_to, (*libraries, str(Path(__file__).parents[1]))))

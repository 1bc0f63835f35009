"""The name by which a run log knows a function or a model. A function's is part of the format, so it never changes."""

import ast
import hashlib
import inspect
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.models.own import OwnModel
from dimsolve.support.user_code import FileFunction, digest
from dimsolve.workbench.reads import Reads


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


def model_fingerprint(model: OwnModel) -> str:
    return f"{model.name} #{Reads(model.source).digest}"

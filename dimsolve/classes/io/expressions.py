"""Calls such as `product(intervals(20, k=2), mine.py:paths(8))`, which are parsed and never run as Python."""

import ast
import inspect
import os
import re
import traceback
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from difflib import get_close_matches
from keyword import iskeyword
from typing import Any

from dimsolve.support.errors import InputError, LimitReached, describe, naming
from dimsolve.support.user_code import FileFunction

Functions = Mapping[str, Callable[..., Any]]

_FIRST_OWN = re.compile(r"(.+?\.py):\w+")  # at the start, a path may hold spaces and brackets
_OWN = re.compile(r"""'[^']*'|"[^"]*"|([^\s(),='"]+\.py:\w+)""")


class OwnClass(FileFunction):
    """`file.py:name` for a function that returns a class, or for a variable that holds one."""

    @property
    def __wrapped__(self) -> Any:
        value = super().__wrapped__
        return value if callable(value) else lambda: value


def own_names(text: str) -> list[str]:
    """Return each `file.py:name` in an expression."""
    text = text.strip()
    found = []
    first = _FIRST_OWN.match(text)
    if first and os.path.isfile(first[1]):
        found.append(first[0])
        text = text[first.end() :]
    return found + [name for name in _OWN.findall(text) if name]  # a match of quoted text is empty


def with_own(text: str, taken: Container[str]) -> tuple[str, dict[str, OwnClass]]:
    """Return the expression with a plain name for each `file.py:name`, and their functions by these names."""
    functions: dict[str, OwnClass] = {}
    for written in sorted(dict.fromkeys(own_names(text)), key=len, reverse=True):
        function = OwnClass(written)
        name = function.name
        while name in functions or name in taken or iskeyword(name):
            name += "_"
        text = text.replace(written, name)
        functions[name] = function
    return text, functions


def evaluate(text: str, functions: Functions, noun: str) -> Any:
    """Evaluate a call such as `intervals(20, k=2)`, whose arguments are plain values, words or further calls."""

    def call(name: str, arguments: list[Any], options: dict[str, Any]) -> Any:
        if name not in functions:
            close = get_close_matches(name, functions, 1)
            guess = f"did you mean {close[0]}? " if close else ""
            raise InputError(f"{name!r} is neither a file nor a named {noun}; {guess}`dimsolve catalog` lists them")
        try:
            inspect.signature(functions[name]).bind(*arguments, **options)
        except TypeError as error:
            raise InputError(f"{usage(name, functions[name])}: {error}") from None
        with naming(name):
            return _call(functions[name], arguments, options)

    def value(node: ast.expr, top: bool = False) -> Any:
        match node:
            case ast.Call(ast.Name(name), arguments, keywords):
                options = {str(keyword.arg): value(keyword.value) for keyword in keywords}
                if len(options) < len(keywords):
                    raise InputError(f"{name} is given the same parameter twice")
                return call(name, [value(argument) for argument in arguments], options)
            case ast.Name(name) if top or name in functions:
                return call(name, [], {})
            case ast.Name(word):
                return {"true": True, "false": False}.get(word, word)
        if not top:
            with suppress(ValueError, TypeError):
                return ast.literal_eval(node)
        raise InputError(f"{ast.unparse(node)!r:.80} is neither a plain value nor a named {noun}")

    # co-singletons is co_singletons
    source = re.sub(r"[A-Za-z][\w-]*(?=\s*(\(|$))", lambda name: name[0].replace("-", "_"), text.strip())
    try:
        tree = ast.parse(source, mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"cannot read {text!r:.80} as a named {noun}: {getattr(error, 'msg', error)}") from None
    return value(tree.body, top=True)


def _call(function: Callable[..., Any], arguments: list[Any], options: dict[str, Any]) -> Any:
    """Call a function. An error in one of the user's is bad input, and names its line."""
    try:
        return function(*arguments, **options)
    except (Exception, SystemExit) as error:
        if not isinstance(function, FileFunction) or isinstance(error, LimitReached | MemoryError):
            raise
        lines = [
            step.lineno for step in traceback.extract_tb(error.__traceback__) if step.filename == str(function.path)
        ]
        place = f"{function.path.name}, line {lines[-1]}: " if lines else ""
        raise InputError(place + describe(error)) from error


def usage(name: str, function: Callable[..., Any]) -> str:
    """Write a call with its parameters and their defaults. Those after the star must be given by name.

    >>> from dimsolve import catalog
    >>> usage("conjunctions", catalog.conjunctions)
    'conjunctions(n, *, monotone=False)'
    """
    parameters = inspect.signature(function).parameters.values()
    return f"{name}{inspect.Signature([p.replace(annotation=p.empty) for p in parameters])}"

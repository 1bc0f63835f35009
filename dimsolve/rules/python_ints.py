"""Finding `~` on one of Python's own truth values, where it gives -1 or -2 and not the negation.

Nothing can watch Python's `bool`. So the function is called once more, with numbers that compute as Python's do and
report a `~`. What that call returns is never used.
"""

import operator
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from cpmpy.expressions.core import BoolVal

from dimsolve.rules.translate import leaves


class _Negated(BaseException):
    """It passes a user's `except Exception`."""


class _Whole(int):
    """An int whose comparisons give a `_Truth`."""

    __hash__ = int.__hash__


class _Truth(BoolVal):  # type: ignore[misc]
    """A `BoolVal`, so that cp.any and cp.all take it."""

    def __init__(self, value: int) -> None:
        super().__init__(bool(value))
        self.plain = value

    def __index__(self) -> int:
        return int(self.plain)

    def __hash__(self) -> int:
        return hash(self.plain)

    def __invert__(self) -> Any:
        raise _Negated


def are_flags(values: Sequence[Any] | None) -> bool:
    """Return whether listed values hold only 0s and 1s, which then stand for truth values."""
    return values is not None and all(type(part) in (int, bool) and part in (0, 1) for part in leaves(values))


def negates_a_plain_value(function: Callable[..., Any], arguments: Sequence[Any], flags: Sequence[bool]) -> bool:
    """Return whether the function applies `~` to a plain truth value.

    `flags` says of each argument whether its 0s and 1s are such.
    """
    watched = [_watched(argument, is_flag) for argument, is_flag in zip_longest(arguments, flags)]
    if all(map(operator.is_, watched, arguments)):
        return False
    try:
        function(*watched)
    except _Negated:
        return True
    except Exception:  # the real call says what is wrong, if anything is
        pass
    return False


def _watched(value: Any, is_flag: bool = False) -> Any:
    """Return the value with its plain numbers replaced by ones that report a `~`."""
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(_watched(part, is_flag) for part in value)
    if type(value) is bool or (is_flag and type(value) is int):
        return _Truth(value)
    return _Whole(value) if type(value) is int else value


def _plain(value: Any) -> Any:
    if isinstance(value, _Truth):
        return value.plain
    return int(value) if isinstance(value, _Whole) else value


def _method(function: Callable[..., Any], is_reflected: bool = False) -> Callable[..., Any]:
    """Return an operator's method, which computes on plain numbers and watches the result."""

    def apply(*operands: Any) -> Any:
        plain = list(map(_plain, reversed(operands) if is_reflected else operands))
        return _watched(function(*plain))

    return apply


for _kind in (_Whole, _Truth):
    for _name in ("add", "sub", "mul", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"):
        setattr(_kind, f"__{_name}__", _method(getattr(operator, f"__{_name}__")))
        setattr(_kind, f"__r{_name}__", _method(getattr(operator, f"__{_name}__"), is_reflected=True))
    for _name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "abs"):
        setattr(_kind, f"__{_name}__", _method(getattr(operator, _name)))

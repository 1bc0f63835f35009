"""Whole numbers and truth values that compute as Python's do, except that `~` negates a truth value."""

import operator
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from cpmpy.expressions.core import BoolVal
from cpmpy.expressions.variables import NDVarArray

_TAKE_TRUTHS = ("any", "all", "is_bool")


class Whole(int):
    __array_ufunc__ = None  # so that NumPy's fixed widths never enter
    __hash__ = int.__hash__


class Truth(Whole):
    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """cp.any and cp.all need CPMpy's own constant, but cp.sum would then leave Python's arithmetic for its own."""
        return BoolVal if sys._getframe(1).f_code.co_name in _TAKE_TRUTHS else Truth

    @property
    def args(self) -> tuple[bool]:
        return (bool(self),)

    def __invert__(self) -> "Truth":
        return Truth(not self)

    def implies(self, other: Any, simplify: bool = False) -> Any:
        return Truth(not self) | other


def wrapped(value: Any, is_flag: bool = False) -> Any:
    """With `is_flag`, a number stands for a truth value."""
    if type(value) is tuple:
        return tuple(wrapped(part, is_flag) for part in value)
    if isinstance(value, int | np.integer | np.bool_):
        return (Truth if is_flag or isinstance(value, bool | np.bool_) else Whole)(int(value))
    return value


def _method(function: Callable[..., Any], reflected: bool, is_logical: bool) -> Callable[..., Any]:
    def apply(self: Whole, *others: Any) -> Any:
        step = -1 if reflected else 1
        if others and isinstance(others[0], np.ndarray):
            return function(*(np.array(self, object).view(NDVarArray), others[0])[::step])
        operands = [self, *others]
        is_flag = is_logical and all(isinstance(part, Truth | bool | np.bool_) for part in operands)
        kind = bool if is_logical and isinstance(self, Truth) else int
        plain = [
            kind(self),
            *(int(part) if isinstance(part, Whole | np.integer | np.bool_) else part for part in others),
        ]
        return wrapped(function(*plain[::step]), is_flag)

    return apply


for _name in ("add", "sub", "mul", "floordiv", "mod", "pow", "and", "or", "xor"):
    for _side in ("", "r"):
        _function = getattr(operator, f"__{_name}__")
        setattr(Whole, f"__{_side}{_name}__", _method(_function, bool(_side), _name in ("and", "or", "xor")))
for _name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "abs"):
    setattr(Whole, f"__{_name}__", _method(getattr(operator, _name), False, False))

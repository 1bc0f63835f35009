"""Calling a user's rule, and refusing what CPMpy would silently take in another sense than Python does.

CPMpy loses such a step while it builds the expression, so the translation cannot see it. A profile hook does.
"""

import operator
import sys
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from types import FrameType
from typing import Any

import numpy as np
from cpmpy.expressions.core import BoolVal, Expression

from dimsolve.rules.python_ints import negates_a_plain_value
from dimsolve.rules.translate import leaves
from dimsolve.support.errors import InputError

_ASKS = (
    "asks Python whether a CPMpy expression is true; write &, |, ~, cp.any, cp.all, cp.max and cp.InDomain "
    "in place of and, or, not, if, any, all, max and in"
)
_LOOKS_UP = (
    "puts a variable in a set, or looks it up in a set or a dict; write cp.any([a == b for b in ...]) or "
    "cp.InDomain in place of in, and index a cp.cpm_array in place of a dict"
)
_DIVIDES = "divides with /, but a rule computes with whole numbers only; multiply both sides, or write //"
_NEGATES = "has ~ on a listed value, a label or a constant, which gives -1 or -2; negate it by not, or as 1 - it"
_OVERFLOWS = "overflows a NumPy number, as subtracting an unsigned one does; write int() round it"

# The methods of an expression that only CPMpy itself may call.
_ONLY_FOR_CPMPY = {"__bool__": _ASKS, "__hash__": _LOOKS_UP, "value": "asks for a variable's value(), which it has not"}
_LOGIC = {f"__{side}{name}__" for name in ("and", "or", "xor") for side in ("", "r")}
_SUMS = {"__add__", "__radd__"}


def call(place: str, function: Callable[..., Any], *arguments: Any, flags: Sequence[bool] = ()) -> Any:
    """Call one of the user's functions, and return what it gives.

    `place` names it in messages, and `flags` says of each argument whether its 0s and 1s are truth values.
    """
    causes: list[str] = []
    result = None
    failure = None

    def hook(frame: FrameType, event: str, returned: Any) -> None:
        if event in ("call", "return") and _is_cpmpy(frame):
            cause = _fault_in_call(frame) if event == "call" else _fault_in_result(frame, returned)
            if cause:
                causes.append(cause)

    previous: Any = sys.getprofile()
    try:
        with np.errstate(over="raise", divide="raise", invalid="raise"):
            sys.setprofile(hook)  # it sees this thread alone
            result = function(*arguments)
    except Exception as error:
        failure = error
    finally:
        sys.setprofile(previous if callable(previous) else None)
        if hasattr(previous, "enable"):  # cProfile's is not callable
            previous.enable()
    if isinstance(failure, FloatingPointError) and "overflow" in str(failure):
        causes.append(_OVERFLOWS)
    if not causes and negates_a_plain_value(function, arguments, flags):
        causes.append(_NEGATES)
    if causes:
        raise InputError(f"{place} {causes[0]}") from failure
    if failure is not None:
        raise InputError(f"{place} raised {type(failure).__name__}: {failure}") from failure
    return result


def _is_cpmpy(frame: FrameType | None) -> bool:
    return frame is not None and frame.f_globals.get("__name__", "").startswith("cpmpy.")


def _fault_in_call(frame: FrameType) -> str | None:
    """Say what is wrong with a call of one of CPMpy's functions, if anything is."""
    name = frame.f_code.co_name
    if name in ("__truediv__", "__rtruediv__"):
        return _DIVIDES
    if name in _ONLY_FOR_CPMPY:
        if _is_cpmpy(frame.f_back) or isinstance(frame.f_locals["self"], BoolVal):
            return None
        return _ONLY_FOR_CPMPY[name]
    if name in _LOGIC and not frame.f_locals["self"].is_bool():
        return "has &, | or ^ on a number, but they join conditions; write a bit of h as h // 2**i % 2"
    if name in _SUMS and isinstance(frame.f_locals["other"], list | tuple):
        return "adds a list to a number; write cp.sum, or make the list a cp.cpm_array"
    if name == "_elementwise" and frame.f_locals["op"] is operator.invert:
        return None if all(isinstance(part, Expression) for part in leaves(frame.f_locals["inputs"])) else _NEGATES
    if name == "__init__" and frame.f_globals["__name__"].endswith("globalconstraints"):
        # InDomain and the tables cut their values down to whole numbers.
        for part in leaves(list(frame.f_locals.values())):
            if not _is_whole(part):
                return f"gives {part!r:.60} to a global constraint, but a rule computes with whole numbers only"
    return None


def _is_whole(part: object) -> bool:
    """Return whether an argument is a whole number, or no value at all: a generator, a class or a table's wild card."""
    if isinstance(part, str):
        return part == "*"
    return isinstance(part, Expression | Integral | np.bool_ | Iterable | type | None)


def _fault_in_result(frame: FrameType, returned: Any) -> str | None:
    """Say what is wrong with the result of one of CPMpy's functions, if anything is."""
    if frame.f_code.co_name == "sum" and isinstance(returned, np.ndarray) and "iterable" in frame.f_locals:
        return "takes cp.sum of one whole row, which CPMpy leaves as that row; flatten the array first"
    return None

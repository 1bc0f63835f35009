"""Calling a user's rule, and watching for what CPMpy would silently take in another sense than Python does."""

import sys
from collections import Counter
from collections.abc import Callable
from types import FrameType
from typing import Any

from dimsolve.support.errors import InputError

# CPMpy takes `a == b` as false, finds a variable in a set by its name, and takes / for //.
_MISTAKEN = {
    "__bool__": "asks Python whether a CPMpy expression is true; write &, |, ~, cp.any, cp.all, cp.max and cp.InDomain "
    "in place of and, or, not, if, any, all, max and in",
    "__hash__": "puts a variable in a set, or looks it up in a set or a dict; write cp.any([a == b for b in ...]) or "
    "cp.InDomain in place of in, and index a cp.cpm_array in place of a dict",
    "__truediv__": "divides with /, but a rule computes with whole numbers only; multiply both sides, or write //",
}
_WATCHED = {name: name for name in (*_MISTAKEN, "__invert__")} | {"__rtruediv__": "__truediv__"}


def _is_in(frame: FrameType | None, package: str) -> bool:
    return frame is not None and frame.f_globals.get("__name__", "").startswith(package)


def watched(function: Callable[..., Any], arguments: tuple[Any, ...], seen: Counter[str]) -> Any:
    """Call, and count the operators that the user's code applies. A profile hook sees this thread alone."""

    def hook(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and (name := _WATCHED.get(frame.f_code.co_name)):
            if name == "__invert__":
                in_array = frame.f_back is not None and frame.f_back.f_code.co_name == "_elementwise"
                seen[name] += in_array or not _is_in(frame.f_back, "cpmpy.")
            elif _is_in(frame, "cpmpy.") and type(frame.f_locals["self"]).__name__ != "BoolVal":
                seen[name] += name == "__truediv__" or not _is_in(frame.f_back, "cpmpy.")

    previous: Any = sys.getprofile()
    sys.setprofile(hook)
    try:
        return function(*arguments)
    finally:
        sys.setprofile(previous if callable(previous) else None)
        getattr(previous, "enable", bool)()  # cProfile's is not callable


def call(place: str, function: Callable[..., Any], *arguments: Any, has_variables: bool = True) -> Any:
    """Call one of the user's functions."""
    seen, result, failure = Counter[str](), None, None
    try:
        result = watched(function, arguments, seen) if has_variables else function(*arguments)
    except Exception as error:
        failure = error
    for name, cause in _MISTAKEN.items():
        if seen[name]:
            raise InputError(f"{place} {cause}") from failure
    if failure is not None:
        raise InputError(f"{place} raised {type(failure).__name__}: {failure}") from failure
    return result

"""The errors that dimsolve raises on purpose, and checks of plain arguments."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral, Real


class InputError(ValueError):
    """A class, a file or an option cannot be used. The message names the cause and the place."""


class LimitReached(RuntimeError):
    """A limit stopped a question that has no partial answer. `reason` is as a result's `stopped`."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail

    def __str__(self) -> str:
        return self.detail or f"the {self.reason} limit was reached"


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put the place before the message of an `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def whole_number(value: object, name: str, least: int = 0, most: int | None = None) -> int:
    """Return `value` as an int, or refuse it by `name`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    if most is not None and int(value) > most:
        raise InputError(f"{name} is too large: the limit is {most:,.12g}")
    return int(value)


def in_points(value: object, name: str, least: float, most: float = 16_000) -> float:
    """Return a length on a page, or refuse it by `name`. TeX has none above the default of `most`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(f"{name} must be a number of points from {least:,} to {most:,}, not {value!r}")
    return float(value)


def describe(error: BaseException) -> str:
    """Describe an error from a user's code, with its type unless it is an `InputError`."""
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}".removesuffix(": ")

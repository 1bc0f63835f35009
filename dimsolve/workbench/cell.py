"""One cell of a sweep's table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import MAX_PREC, Context, Decimal
from fractions import Fraction
from math import ceil, floor, inf, isfinite, trunc
from typing import Any

from dimsolve.support.fractions import Value, in_brief
from dimsolve.support.output import printable
from dimsolve.support.stopping import stop_text

_ROUGH_DECIMALS = 4
_ROUGH_DIGITS = 3  # significant ones, at least


def point_text(point: Mapping[str, Any]) -> str:
    """Write a point of a grid, as in "n = 4, k = 2"."""
    return ", ".join(f"{printable(name)} = {printable(value)}" for name, value in point.items())


@dataclass(frozen=True)
class Cell:
    """One quantity at one point. `lower` and `upper` are true bounds, or None if the cell failed with `error`.

    `model` is the name of its column. In a sweep with certificates, `proved` says whether its file proves both bounds.
    In a computed column, a number that is not exact, such as log2(3), is a float, and an undefined one is None.
    """

    parameters: Mapping[str, Any]
    model: str
    lower: Value | None = None
    upper: Value | None = None
    stopped: str | None = None
    hypotheses: int | None = None
    instances: int | None = None
    seconds: float | None = None
    error: str | None = None
    proved: bool | None = None

    @property
    def value(self) -> Value | None:
        """The value, or None if a limit or an error stopped the cell."""
        return self.lower if self.lower == self.upper else None

    def text(self, decimals: int | None = None) -> str:
        """Write the value or the bounds, exactly or with so many decimals. Bounds are rounded outwards."""
        if self.lower is None or self.upper is None:
            if self.error is not None:
                return "failed"
            return "undefined" if self.stopped is None else stop_text(self.stopped)
        if self.value is None:
            return f"[{_number(self.lower, decimals, floor)}, {_number(self.upper, decimals, ceil)}]"
        return _number(self.value, decimals, trunc)

    def __str__(self) -> str:
        return self.text()


def _is_rough(number: Value | None) -> bool:
    """Say whether a number of a computed column is not exact."""
    return isinstance(number, float) and isfinite(number)


def _number(number: Value, decimals: int | None, rounding: Callable[[Fraction], int]) -> str:
    """Write a value, for `trunc`, or else a bound."""
    if number in (inf, -inf) or (decimals is None and not _is_rough(number)):
        return in_brief(number, rounding)
    places = decimals
    if places is None:  # a small number gets more, so that it does not read as 0
        places = max(_ROUGH_DECIMALS, _ROUGH_DIGITS - 1 - Decimal(float(number)).adjusted())
    digits = (round if rounding is trunc else rounding)(Fraction(number) * 10**places)
    return format(Decimal(digits).scaleb(-places, Context(prec=MAX_PREC)), "g" if decimals is None else "f")

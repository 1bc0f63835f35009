"""Exact values of any length, to and from text. Python's own conversions stop at 4,300 digits."""

import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from math import ceil, floor, trunc
from typing import Any

Value = int | Fraction | float  # exact, since the only float is math.inf

# The least denominators at which a value, and a bound, are shown as decimals.
_LONG_VALUE = 10**12
_LONG_BOUND = 10**4


def as_fraction(number: Any) -> Fraction:
    """Convert one of FLINT's fractions to Python's."""
    return Fraction(int(number.numerator), int(number.denominator))


def simplest(number: Value) -> Value:
    """Return a whole number as an int, and any other as it is."""
    return number.numerator if isinstance(number, Fraction) and number.denominator == 1 else number


def in_full(number: Value) -> str:
    """Write a number exactly, however long it is, for a program to read."""
    if isinstance(number, float):
        return str(number)
    return f"{Decimal(number.numerator)}/{Decimal(number.denominator)}".removesuffix("/1")


def from_full(text: str) -> Value:
    """Read what `in_full` wrote."""
    if text in ("inf", "-inf"):
        return float(text)
    if not re.fullmatch(r"-?[0-9]+(/[1-9][0-9]*)?", text):
        raise ValueError(f"{text!r:.40} is no fraction")
    return Fraction(*(int(Decimal(part)) for part in text.split("/")))


def in_brief(number: Value, rounding: Callable[[Fraction], int] = trunc) -> str:
    """Write the number itself if it is short, or else nine decimals. A bound stays one with `floor` or `ceil`."""
    if isinstance(number, float):
        return "∞" if number > 0 else "-∞"
    is_bound = rounding is not trunc
    if number.denominator < (_LONG_BOUND if is_bound else _LONG_VALUE):
        return str(number)
    decimal = Decimal(rounding(Fraction(number) * 10**9)).scaleb(-9)
    return f"{decimal:f}" if is_bound else f"{decimal:f}..."


def from_to(lower: Value, upper: Value) -> str:
    """Write a value, or `lower to upper`."""
    return in_brief(lower) if lower == upper else f"{in_brief(lower, floor)} to {in_brief(upper, ceil)}"


def between(lower: Value, name: str, upper: Value) -> str:
    """Write `name = value`, or `lower <= name <= upper`."""
    if lower == upper:
        return f"{name} = {in_brief(lower)}"
    return f"{in_brief(lower, floor)} <= {name} <= {in_brief(upper, ceil)}"

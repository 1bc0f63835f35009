"""The words of a sweep's grid, such as n=1..80."""

import ast
import re
from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from typing import Any

from dimsolve.support.errors import InputError


def read_grid(words: list[str]) -> dict[str, Iterable[Any]]:
    """Return the values of each parameter."""
    grid: dict[str, Iterable[Any]] = {}
    for word in words:
        name, _, text = word.partition("=")
        if not name.isidentifier() or not text:
            raise InputError(f"{word!r} is not a parameter with its values, such as n=1..80 or k=1,2,5")
        if name in grid:
            raise InputError(f"the parameter {name} is given twice")
        grid[name] = chain(*(_values(part, word) for part in split_at_commas(text)))
    return grid


def split_at_commas(text: str) -> list[str]:
    """Split a list. A comma inside brackets belongs to its item."""
    parts = [""]
    depth = 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == "," and depth <= 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts]


def _values(text: str, word: str) -> Iterable[Any]:
    if span := re.fullmatch(r"(-?\d+)\.\.(-?\d+)(?::([1-9]\d*))?", text):
        if int(span[1]) > int(span[2]):
            raise InputError(f"{word}: the range {text} is empty")
        return range(int(span[1]), int(span[2]) + 1, int(span[3] or 1))
    if not text or re.match(r"[-\d.]*\.\.(?!/)", text):
        raise InputError(f"{word}: {text!r} is neither a value nor a range of whole numbers, such as 1..9 or 2..20:2")
    return [Fraction(text) if word.startswith("gamma=") and re.fullmatch(r"\d*\.\d+", text) else read_value(text)]


def read_value(text: str) -> Any:
    """Read a number, a fraction or a tuple. Anything else is a word."""
    if re.fullmatch(r"-?\d+/[1-9]\d*", text):
        return Fraction(text)
    try:
        return text if re.fullmatch(r"0\d+", text) else ast.literal_eval(text)  # 00 and 011 are bit strings
    except (ValueError, SyntaxError, TypeError):
        return {"true": True, "false": False}.get(text, text)

"""What the named classes share. Counts are exact within the limits of size, and stay cheap far past them."""

from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.support.errors import InputError, whole_number


def binary(flags: NDArray[Any], **options: Any) -> HypothesisClass:
    """Return a table of flags as a class with the labels 0 and 1, whether or not it uses both."""
    return HypothesisClass(flags.view(np.uint8), labels=(0, 1), **options)


def capped_power(base: int, exponent: int) -> int:
    """Return the power, or a smaller one that is still past every limit of size."""
    return int(base ** min(exponent, 64))


def capped_comb(n: int, k: int) -> int:
    """Return the binomial coefficient, or a smaller one that is still past every limit of size."""
    return comb(n, min(k, n - k, 64)) if k <= n else 0


def at_most(value: object, name: str, most: int, bound: str, least: int = 0) -> int:
    """Return a whole number up to `most`, or refuse it by `name`. `bound` is what the message calls `most`."""
    number = whole_number(value, name, least)
    if number > most:
        raise InputError(f"{name} must be at most {bound} = {most}, not {number}")
    return number


def true_or_false(value: object, name: str) -> bool:
    """Return a truth value, or refuse it by `name`."""
    if value not in (True, False):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)

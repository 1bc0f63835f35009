"""What the named classes share. Counts are exact within the limits of size, and stay cheap far past them."""

from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.support.errors import InputError, whole_number


def binary(flags: NDArray[Any], **options: Any) -> HypothesisClass:
    """A table of flags as a class with the labels 0 and 1, whether or not it uses both."""
    return HypothesisClass(flags.view(np.uint8), labels=(0, 1), **options)


def power(base: int, exponent: int) -> int:
    return int(base ** min(exponent, 64))


def choose(n: int, k: int) -> int:
    return comb(n, min(k, n - k, 64)) if k <= n else 0


def at_most(value: object, name: str, most: int, bound: str, least: int = 0) -> int:
    """A whole number up to the parameter named `bound`."""
    number = whole_number(value, name, least)
    if number > most:
        raise InputError(f"{name} must be at most {bound} = {most}, not {number}")
    return number


def switch(value: object, name: str) -> bool:
    if value not in (True, False):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)

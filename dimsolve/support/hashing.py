"""Colours for refinement: numbers that look random, and are the same in every process."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def mixed(values: NDArray[Any]) -> NDArray[np.uint64]:
    """Scramble each value by SplitMix64's finaliser."""
    bits: NDArray[np.uint64] = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    bits ^= bits >> np.uint64(31)
    return bits

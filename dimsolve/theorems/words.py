"""Values as the words of 32 bits that the compiled verified checker reads. `checker/lean/Words.lean` has the format."""

from typing import Any

import numpy as np

from dimsolve.support.limits import Timer
from dimsolve.theorems.core import CONSTRUCTORS

_LONG = 1 << 31  # a number from here up takes several words


def as_words(value: Any, timer: Timer) -> bytearray:
    """Write whole numbers, lists, tuples and None. A NumPy array is its entries, a word each, with no length."""
    words = bytearray()

    def write(item: Any) -> None:
        if isinstance(item, int):
            if item < _LONG:
                words.extend(item.to_bytes(4, "little"))
            else:
                length = (item.bit_length() + 31) // 32
                words.extend((_LONG + length).to_bytes(4, "little") + item.to_bytes(4 * length, "little"))
        elif item is None:
            write(0)
        elif isinstance(item, np.ndarray):
            words.extend(item.astype("<u4").tobytes())
        else:
            timer.check()
            if isinstance(item, list):
                write(len(item))
            elif type(item) in CONSTRUCTORS:
                write(CONSTRUCTORS[type(item)].position)
            for part in item:
                write(part)

    write(value)
    return words

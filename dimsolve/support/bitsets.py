"""Sets of small numbers as Python integers."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray


def members(mask: int) -> Iterator[int]:
    """The positions of the set bits, lowest first."""
    return _members(mask) if mask & mask - 1 else iter([mask.bit_length() - 1] if mask else [])  # most have one


def _members(mask: int) -> Iterator[int]:
    digits = bin(mask)[:1:-1]
    position = digits.find("1")
    while position >= 0:
        yield position
        position = digits.find("1", position + 1)


def lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def union(masks: Iterable[int]) -> int:
    total = 0
    for mask in masks:
        total |= mask
    return total


def from_flags(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def to_flags(mask: int, size: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(mask.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").view(np.bool_)


def to_words(mask: int, size: int) -> list[int]:
    """The words of 64 bits that hold a bitset of `size`, the lowest first."""
    return list(np.frombuffer(mask.to_bytes((size + 63) // 64 * 8, "little"), "<u8").tolist())

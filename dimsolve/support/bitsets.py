"""Sets of small numbers as Python integers."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray


def members(mask: int) -> Iterator[int]:
    """Return the positions of the set bits, lowest first."""
    if mask & (mask - 1):
        return _several_members(mask)
    return iter([mask.bit_length() - 1] if mask else [])  # most sets have one member, and need no generator


def _several_members(mask: int) -> Iterator[int]:
    digits = bin(mask)[:1:-1]  # the lowest first, and without "0b"
    position = digits.find("1")
    while position >= 0:
        yield position
        position = digits.find("1", position + 1)


def lowest(mask: int) -> int:
    """Return the least member of a set that is not empty."""
    return (mask & -mask).bit_length() - 1


def union(masks: Iterable[int]) -> int:
    total = 0
    for mask in masks:
        total |= mask
    return total


def from_flags(flags: NDArray[np.bool_]) -> int:
    """Return the set of the positions at which the flags are true."""
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def to_flags(mask: int, size: int) -> NDArray[np.bool_]:
    """Return `size` flags, which are true at the members."""
    packed = np.frombuffer(mask.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").view(np.bool_)


def to_words(mask: int, size: int) -> list[int]:
    """Return the words of 64 bits that hold a bitset of `size`, the lowest first."""
    return list(np.frombuffer(mask.to_bytes((size + 63) // 64 * 8, "little"), "<u8").tolist())

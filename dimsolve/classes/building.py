"""Numbering the cells of a class that is not given cell by cell, with no step in Python for each."""

from collections.abc import Collection, Hashable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dimsolve.classes.table import Codes, Numbered, check_size, number_array


def used_only(codes: Codes, values: Sequence[Any]) -> Numbered:
    codes, used = number_array(codes)
    return Numbered(codes, [values[code] for code in used])


def number_entries(
    shape: tuple[int, int], rows: Any, columns: Any, codes: ArrayLike, values: Sequence[Any]
) -> Numbered:
    """The table that has `values[codes[i]]` at `rows[i]` and `columns[i]`, and elsewhere `values[0]`."""
    check_size(*shape)
    table = np.zeros(shape, np.min_scalar_type(len(values)))
    table[rows, columns] = codes
    return used_only(table, values) if table.size else Numbered(table, [])


def number_sparse(matrix: Any) -> Numbered:
    check_size(*matrix.shape)
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    values, codes = np.unique(entries.data, return_inverse=True)
    zero = entries.dtype.type(0).item()
    return number_entries(matrix.shape, entries.row, entries.col, codes + 1, [zero, *values.tolist()])


def number_sets(sets: Sequence[Collection[Hashable]], instances: Sequence[Hashable]) -> Numbered:
    position = {x: i for i, x in enumerate(instances)}
    rows = np.repeat(np.arange(len(sets)), list(map(len, sets)))
    columns = np.fromiter(map(position.__getitem__, chain.from_iterable(sets)), np.intp)
    return number_entries((len(sets), len(instances)), rows, columns, 1, [0, 1])


def number_words(words: Sequence[str]) -> tuple[Codes, list[str]]:
    """The characters of words that have one length, which is not 0."""
    check_size(len(words), len(words[0]))
    text = "".join(words)
    points = (
        np.frombuffer(text.encode(), np.uint8) if text.isascii() else np.frombuffer(text.encode("utf-32-le"), "<u4")
    )
    codes, used = number_array(points.reshape(len(words), -1))
    return codes, list(map(chr, used))


def number_indicator(allows: NDArray[Any], labels: Sequence[Hashable]) -> Numbered:
    """Eight labels at a time: the cells so far, each with one more byte, are numbered again."""
    codes: Codes = np.zeros(allows.shape[:2], np.uint8)
    cells = [frozenset[Hashable]()]
    for start in range(0, len(labels) if allows.size else 0, 8):
        some = labels[start : start + 8]
        pairs = codes.astype(np.min_scalar_type((len(cells) << len(some)) - 1)) * (1 << len(some) if start else 0)
        for i in range(len(some)):
            pairs |= (allows[:, :, start + i] != 0).view(np.uint8) << i
        codes, used = number_array(pairs)
        cells = [cells[pair >> len(some)] | {y for i, y in enumerate(some) if pair >> i & 1} for pair in used]
    return Numbered(codes, cells)

"""Numbering the distinct cells of a class, from each form in which it may be given.

Only `number_rows` takes a step in Python for each cell.
"""

from array import array as packed_list
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence, Set, Sized
from functools import partial
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dimsolve.classes.table import (
    LIST_READINGS,
    MAX_INSTANCES,
    CellNamer,
    Codes,
    Each,
    Numbered,
    check_collection,
    check_size,
    listed,
    most_rows,
    renumber,
    used_codes,
)
from dimsolve.support.errors import InputError

_NO_ROWS = (
    (str | bytes, "HypothesisClass.from_bitstrings reads bit strings"),
    (Set, "HypothesisClass.from_sets reads sets of instances"),
    (Mapping, "HypothesisClass.from_records reads cells by instance"),
)


def number_rows(rows: Iterable[Any], place: CellNamer, each: Each = iter) -> Numbered:
    """Number the distinct cells of rows of Python objects."""
    check_collection(rows, "hypotheses")
    code_of = defaultdict[Hashable, int](count().__next__)
    codes = packed_list("I")
    height = width = row_limit = 0
    for h, given in enumerate(each(rows)):
        row = given if type(given) in (list, tuple) else _as_row(given, place(h, None))
        height += 1
        if h == 0:
            width = len(row)
            row_limit = most_rows(width)
            check_size(len(rows) if isinstance(rows, Sized) else 1, width)
        if height > row_limit:  # a generator is refused as it passes a limit, not once it has filled the memory
            check_size(height, width)
        if len(row) != width:
            raise InputError(f"ragged rows: {place(h, None)} has {len(row)} cells, but the first has {width}")
        try:
            codes.fromlist(list(map(code_of.__getitem__, row)))
        except TypeError:  # some cell is a set, or is not hashable
            codes.fromlist([code_of[as_cell(cell, partial(place, h, x))] for x, cell in enumerate(row)])
    return Numbered(np.asarray(codes, np.uint32).reshape(height, width), list(code_of))


def _as_row(given: object, place: str) -> list[Any]:
    for kind, advice in _NO_ROWS:
        if isinstance(given, kind):
            raise InputError(f"{place} is a {type(given).__name__}, not a row of cells; {advice}")
    if not isinstance(given, Iterable):
        raise InputError(f"{place} is {given!r}, not a row of cells; HypothesisClass.from_masks reads integers")
    return listed(np.asanyarray(given) if hasattr(given, "__array__") else given, "instances", MAX_INSTANCES)


def as_cell(cell: object, place: Callable[[], str]) -> Hashable:
    """Return a cell as a hashable value, or refuse it."""
    if isinstance(cell, set):
        return frozenset(cell)
    if isinstance(cell, list | np.ndarray):
        raise InputError(f"{place()}: {LIST_READINGS}")
    try:
        hash(cell)
    except TypeError:
        raise InputError(f"{place()}: {cell!r} is not hashable, so it cannot be a label") from None
    return cell


def number_array(array: NDArray[Any]) -> Numbered:
    """Number the distinct values of a plain array."""
    if numbered := _number_close_integers(array):
        return numbered
    values = np.unique(array)
    return Numbered(np.searchsorted(values, array).astype(np.uint32), values.tolist())


def _number_close_integers(array: NDArray[Any]) -> Numbered | None:
    """Number whole values that lie close together, as those of nearly all tables do. Return None for any others.

    It saves sorting the cells, which would take most of the time on a large table.
    """
    if array.dtype.kind not in "biuf":
        return None
    least, greatest = array.min().item(), array.max().item()
    if not greatest - least < 1 << 16:  # NaN fails this too
        return None
    if array.dtype.kind == "f":
        if abs(least) >= 1 << 30:
            return None
        truncated = array.astype(np.int32)
        if not np.array_equal(truncated, array):
            return None
        array = truncated
    low = int(least)
    size = int(greatest) - low + 1
    codes: NDArray[Any] = array.astype(np.uint8 if size <= 256 else np.uint16, order="C")
    if low:
        codes -= low % 256**codes.itemsize  # the cast wrapped round, and so does this
    used = list(range(size)) if size <= 2 else used_codes(codes, size)
    if len(used) < size:
        new_codes = np.zeros(size, np.intp)
        new_codes[used] = range(len(used))
        codes = renumber(codes, new_codes)
    return Numbered(codes, [type(least)(low + code) for code in used])


def drop_unused(codes: Codes, values: Sequence[Any]) -> Numbered:
    """Number a table again, without the values that no cell has."""
    numbered = number_array(codes)
    return Numbered(numbered.codes, [values[code] for code in numbered.values])


def number_entries(
    shape: tuple[int, int], rows: Any, columns: Any, codes: ArrayLike, values: Sequence[Any]
) -> Numbered:
    """Return the table that has `values[codes[i]]` at `rows[i]` and `columns[i]`, and elsewhere `values[0]`."""
    check_size(*shape)
    table = np.zeros(shape, np.min_scalar_type(len(values)))
    table[rows, columns] = codes
    return drop_unused(table, values) if table.size else Numbered(table, [])


def number_sparse(matrix: Any) -> Numbered:
    """Number the cells of one of SciPy's sparse matrices."""
    check_size(*matrix.shape)
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    values, codes = np.unique(entries.data, return_inverse=True)
    zero = entries.dtype.type(0).item()
    return number_entries(matrix.shape, entries.row, entries.col, codes + 1, [zero, *values.tolist()])


def number_sets(sets: Sequence[Collection[Hashable]], instances: Sequence[Hashable]) -> Numbered:
    """Return the table with a row for each set: 1 at its members, and 0 at the other instances."""
    position = {x: i for i, x in enumerate(instances)}
    rows = np.repeat(np.arange(len(sets)), list(map(len, sets)))
    columns = np.fromiter(map(position.__getitem__, chain.from_iterable(sets)), np.intp)
    return number_entries((len(sets), len(instances)), rows, columns, 1, [0, 1])


def number_words(words: Sequence[str]) -> Numbered:
    """Number the characters of words that have one length, which is not 0."""
    check_size(len(words), len(words[0]))
    text = "".join(words)
    if text.isascii():
        code_points = np.frombuffer(text.encode(), np.uint8)
    else:
        code_points = np.frombuffer(text.encode("utf-32-le"), "<u4")
    numbered = number_array(code_points.reshape(len(words), -1))
    return Numbered(numbered.codes, list(map(chr, numbered.values)))


def number_indicator(allows: NDArray[Any], labels: Sequence[Hashable]) -> Numbered:
    """Number the cells of a Boolean array [h, x, y].

    It takes eight labels at a time: each cell's code so far is joined with a bit for each, and numbered again.
    """
    codes: Codes = np.zeros(allows.shape[:2], np.uint8)
    cells = [frozenset[Hashable]()]
    if not allows.size:
        return Numbered(codes, cells)
    for start in range(0, len(labels), 8):
        batch = labels[start : start + 8]
        bits = len(batch)
        joined = codes.astype(np.min_scalar_type((len(cells) << bits) - 1))
        if len(cells) > 1:
            joined <<= bits
        for bit in range(bits):
            joined |= (allows[:, :, start + bit] != 0).view(np.uint8) << bit
        codes, used, _ = number_array(joined)
        cells = [cells[code >> bits] | {y for bit, y in enumerate(batch) if code >> bit & 1} for code in used]
    return Numbered(codes, cells)

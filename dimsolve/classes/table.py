"""The compact form of a class: a matrix of cell numbers, and the labels in each distinct cell."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimsolve.errors import InputError

MAX_HYPOTHESES = 4_000_000
MAX_INSTANCES = 1 << 20
MAX_CELLS = 250_000_000

Codes = NDArray[np.unsignedinteger[Any]]
Place = Callable[[int, int], str]

LIST_READINGS = (
    "a list is ambiguous; write a set for several correct labels, a tuple for one label such as a ranking, "
    "or use HypothesisClass.from_indicator for a 0/1 mask"
)


def check_size(hypotheses: int, instances: int) -> None:
    """Refuse a table past the limits of size, before it is built."""
    for count, limit, noun in (
        (hypotheses, MAX_HYPOTHESES, "hypotheses"),
        (instances, MAX_INSTANCES, "instances"),
        (hypotheses * instances, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"the class is too large: it has more than the limit of {limit:,} {noun}")


def listed(items: Iterable[Any], noun: str, limit: int = MAX_HYPOTHESES) -> list[Any]:
    """List an iterable, giving up at the limit so that an endless one is refused."""
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InputError(f"{noun} must be a list or another collection, not {items!r:.60}")
    found = items.tolist() if isinstance(items, np.ndarray) and len(items) <= limit else list(islice(items, limit + 1))
    if len(found) > limit:
        raise InputError(f"the class is too large: it has more than the limit of {limit:,} {noun}")
    return list(found)


def in_order(values: Iterable[Any]) -> list[Any]:
    """Sort labels of any types, the same way in every process."""
    by_text = sorted(values, key=repr)
    try:
        return sorted(by_text)
    except TypeError:
        return by_text


def is_missing(label: object) -> bool:
    if isinstance(label, str):
        return not label
    if isinstance(label, tuple):
        return any(isinstance(part, float | np.floating) and np.isnan(part) for part in label)
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas.NA has no truth value
        return True


class Table:
    """`cells[codes[h, x]]` holds the positions in `labels` of the labels that h allows at x."""

    __slots__ = ("cells", "codes", "distinct", "labels", "twins")

    def __init__(self, codes: Codes, cells: Sequence[tuple[int, ...]], labels: Sequence[Hashable]) -> None:
        self.codes: Codes = np.ascontiguousarray(codes, np.min_scalar_type(len(cells) - 1))
        self.codes.flags.writeable = False
        self.cells, self.labels = tuple(cells), tuple(labels)
        rows: list[bytes] = self.codes.view(f"V{self.codes[0].nbytes}").ravel().tolist()  # type: ignore[assignment]
        self.distinct = len(set(rows))
        # twins[h] is the first row equal to row h; None if no row repeats.
        self.twins: NDArray[np.intp] | None = None
        if self.distinct < len(rows):
            first: dict[bytes, int] = {}
            self.twins = np.array([first.setdefault(row, h) for h, row in enumerate(rows)])


def number_array(array: NDArray[Any]) -> tuple[Codes, list[Any]]:
    """Number the distinct values of a plain array."""
    if array.dtype.kind in "biu":
        low, high = int(array.min()), int(array.max())
        if low >= 0 and high < 256:  # sorting would take most of the time on a large table
            small = array.astype(np.uint8, order="C")
            used = sorted({low, high}) if high - low < 2 else np.flatnonzero(_present(small)).tolist()
            if len(used) <= high:
                renumber = np.zeros(256, np.uint8)
                renumber[used] = range(len(used))
                small = renumber[small]
            return small, [bool(value) for value in used] if array.dtype.kind == "b" else used
    values = np.unique(array)
    return np.searchsorted(values, array).astype(np.uint32), values.tolist()


def _present(small: NDArray[np.uint8]) -> NDArray[np.bool_]:
    present = np.zeros(256, np.bool_)
    present[small] = True
    return present


class _Numbering(dict[Hashable, int]):
    def __missing__(self, cell: Hashable) -> int:
        self[cell] = len(self)
        return self[cell]


def number_rows(rows: Iterable[Any], place: Place) -> tuple[Codes, list[Any]]:
    """Number the distinct cells of rows of Python objects."""
    numbering = _Numbering()
    listed_rows = listed(rows, "hypotheses")
    codes = np.empty((0, 0), np.uint32)
    for h, given in enumerate(listed_rows):
        row = given if type(given) in (list, tuple) else _as_row(given, place(h, -1))
        if h == 0:
            check_size(len(listed_rows), len(row))
            codes = np.empty((len(listed_rows), len(row)), np.uint32)
        if len(row) != codes.shape[1]:
            raise InputError(f"ragged rows: {place(h, -1)} has {len(row)} cells, but the first has {codes.shape[1]}")
        try:
            codes[h] = list(map(numbering.__getitem__, row))
        except TypeError:
            codes[h] = [numbering[_hashable(cell, place, h, x)] for x, cell in enumerate(row)]
    return codes, list(numbering)


def _as_row(given: object, place: str) -> list[Any]:
    for kind, advice in (
        (str | bytes, "HypothesisClass.from_bitstrings reads bit strings"),
        (Set, "HypothesisClass.from_sets reads sets of instances"),
        (Mapping, "HypothesisClass.from_records reads cells by instance"),
    ):
        if isinstance(given, kind):
            raise InputError(f"{place} is a {type(given).__name__}, not a row of cells; {advice}")
    if not isinstance(given, Iterable):
        raise InputError(f"{place} is {given!r}, not a row of cells; HypothesisClass.from_masks reads integers")
    return listed(given, "instances", MAX_INSTANCES)


def _hashable(cell: Any, place: Place, h: int, x: int) -> Hashable:
    if isinstance(cell, set):
        return frozenset(cell)
    if isinstance(cell, list | np.ndarray):
        raise InputError(f"{place(h, x)}: {LIST_READINGS}")
    try:
        hash(cell)
    except TypeError:
        raise InputError(f"{place(h, x)}: {cell!r} is not hashable, so it cannot be a label") from None
    return cell  # type: ignore[no-any-return]


def build_table(codes: Codes, values: Sequence[Any], labels: Sequence[Hashable] | None, place: Place) -> Table:
    """Check numbered cells, and merge those that hold the same labels, such as 1 and {1}."""

    def refuse(code: int, cause: str) -> InputError:
        h, x = np.unravel_index(np.argmax(codes == code), codes.shape)
        return InputError(f"{place(int(h), int(x))}: {cause}")

    sets = [value if isinstance(value, frozenset) else (value,) for value in values]
    for code, cell in enumerate(sets):
        if not cell:
            raise refuse(code, "the label set is empty; every cell needs a correct label")
        for label in cell:
            if is_missing(label):
                raise refuse(code, f"the cell is empty or NaN ({label!r})")
    if labels is None:
        labels = in_order({label for cell in sets for label in cell})
    position = {label: y for y, label in enumerate(labels)}
    cells = []
    for code, cell in enumerate(sets):
        try:
            cells.append(tuple(sorted([position[label] for label in cell])))
        except KeyError as error:
            raise refuse(code, f"the label {error.args[0]!r} is not among `labels`") from None
    distinct = sorted(set(cells))
    if distinct != cells:
        number = {cell: code for code, cell in enumerate(distinct)}
        codes = np.array([number[cell] for cell in cells], np.min_scalar_type(len(distinct)))[codes]
    return Table(codes, distinct, labels)

"""The compact form of a class: a matrix of cell numbers, and the labels in each distinct cell."""

from array import array as packed_list
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence, Set, Sized
from functools import partial
from itertools import chain, count, islice
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimsolve.support.errors import InputError

MAX_HYPOTHESES = 4_000_000
MAX_INSTANCES = 1 << 20
MAX_CELLS = 250_000_000

Codes = NDArray[np.unsignedinteger[Any]]
Place = Callable[[int, int], str]

_ONE_PLAIN_TYPE = ({int}, {str})
_NUMPY_SCALARS = (np.number, np.bool_, np.str_)

LIST_READINGS = (
    "a list is ambiguous; write a set for several correct labels, a tuple for one label such as a ranking, "
    "or use HypothesisClass.from_indicator for a 0/1 mask"
)


def check_size(hypotheses: int, instances: int) -> None:
    """Refuse a table past the limits of size, before it is built."""
    _check_limit(hypotheses, MAX_HYPOTHESES, "hypotheses")
    _check_limit(instances, MAX_INSTANCES, "instances")
    _check_limit(hypotheses * instances, MAX_CELLS, "cells")


def _check_limit(size: int, limit: int, noun: str) -> None:
    if size > limit:
        raise InputError(f"the class is too large: it has more than the limit of {limit:,} {noun}")


def listed(items: Iterable[Any], noun: str, limit: int = MAX_HYPOTHESES) -> list[Any]:
    """List an iterable, giving up at the limit so that an endless one is refused."""
    _check_collection(items, noun)
    found = items.tolist() if isinstance(items, np.ndarray) and len(items) <= limit else list(islice(items, limit + 1))
    _check_limit(len(found), limit, noun)
    return list(found)


def _check_collection(items: object, noun: str) -> None:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable) or getattr(items, "shape", None) == ():
        raise InputError(f"{noun} must be a list or another collection, not {items!r:.60}")


def plain_values(values: list[Any]) -> list[Any]:
    """Replace NumPy's scalars by Python's, inside tuples and frozensets too. They print otherwise, and overflow."""
    level = values
    while kinds := set(map(type, level)):
        if any(issubclass(kind, _NUMPY_SCALARS) for kind in kinds):
            return list(map(_plain_value, values))
        nested = {kind for kind in kinds if issubclass(kind, tuple | frozenset)}
        level = list(chain.from_iterable(level if nested == kinds else (v for v in level if type(v) in nested)))
    return values


def _plain_value(value: Any) -> Any:
    if type(value) in (tuple, frozenset) or (isinstance(value, tuple) and hasattr(value, "_make")):
        return getattr(value, "_make", type(value))(map(_plain_value, value))
    return value.item() if isinstance(value, _NUMPY_SCALARS) and not isinstance(value, np.timedelta64) else value


def in_order(values: Iterable[Any]) -> list[Any]:
    """Sort labels of any types, the same way in every process."""
    if len(found := list(values)) < 2:
        return found
    return sorted(found) if set(map(type, found)) in _ONE_PLAIN_TYPE else sorted(found, key=_sort_key)


def _sort_key(value: Any) -> tuple[int, Any]:
    if isinstance(value, str):
        return 1, value
    if isinstance(value, tuple):
        return 2, [_sort_key(part) for part in value]
    if isinstance(value, frozenset):  # neither its `<` nor its repr gives one order
        return 3, sorted(map(_sort_key, value))
    return (0, value) if isinstance(value, int | Real | np.bool_) else (4, repr(value))


def is_missing(label: object) -> bool:
    if isinstance(label, str):
        return not label
    if isinstance(label, tuple):
        return any(isinstance(part, float | np.floating | tuple) and is_missing(part) for part in label)
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas.NA has no truth value
        return True


class Table:
    """`cells[codes[h, x]]` holds the positions in `labels` of the labels that h allows at x, if it is defined."""

    __slots__ = ("cells", "codes", "distinct", "labels", "twins")

    def __init__(self, codes: Codes, cells: Sequence[tuple[int, ...]], labels: Sequence[Hashable]) -> None:
        self.codes: Codes = np.ascontiguousarray(codes, np.min_scalar_type(len(cells) - 1))
        self.codes.flags.writeable = False
        self.cells, self.labels = tuple(cells), tuple(labels)
        rows: list[bytes] = self.codes.view(f"V{self.codes[0].nbytes}").ravel().tolist()
        self.distinct = len(set(rows))
        # twins[h] is the first row equal to row h; None if no row repeats.
        self.twins: NDArray[np.intp] | None = None
        if self.distinct < len(rows):
            first: dict[bytes, int] = {}
            self.twins = np.array([first.setdefault(row, h) for h, row in enumerate(rows)])


# Walks a long list, and may raise to stop the work.
Each = Callable[[Iterable[Any]], Iterator[Any]]


class Numbered(NamedTuple):
    """A table whose cell [h, x] is `values[codes[h, x]]`. Every value is used."""

    codes: Codes
    values: list[Any]
    each: Each = iter


def number_array(array: NDArray[Any]) -> tuple[Codes, list[Any]]:
    """Number the distinct values of a plain array."""
    if array.dtype.kind in "biuf":
        low, high = array.min().item(), array.max().item()
        # Sorting would take most of the time on a large table, and nearly all hold whole numbers close together.
        if high - low < 1 << 16 and (array.dtype.kind != "f" or abs(low) < 1 << 30):
            whole = array.astype(np.int32) if array.dtype.kind == "f" else array
            if whole is array or np.array_equal(whole, array):
                codes, steps = _number_steps(whole, int(low), int(high) - int(low))
                return codes, [type(low)(int(low) + step) for step in steps]
    values = np.unique(array)
    return np.searchsorted(values, array).astype(np.uint32), values.tolist()


def _number_steps(array: NDArray[Any], low: int, span: int) -> tuple[Codes, list[int]]:
    """Number whole values from `low` to `low + span`, and list those in use as steps from `low`."""
    steps: NDArray[Any] = array.astype(np.uint8 if span < 256 else np.uint16, order="C")
    if low:
        steps -= low % 256**steps.itemsize  # the cast wrapped round, and so does this
    used = list(range(span + 1)) if span < 2 else used_codes(steps, span + 1)
    if len(used) > span:
        return steps, used
    renumber = np.zeros(span + 1, np.min_scalar_type(len(used)))
    renumber[used] = range(len(used))
    return renumber[steps], used


def first_cell(flags: NDArray[np.bool_]) -> tuple[int, int]:
    """The row and the column of the first flag that is set."""
    return divmod(int(np.argmax(flags)), int(flags.shape[1]))


def used_codes(codes: Codes, limit: int) -> list[int]:
    """Those of the numbers below `limit` that occur."""
    present = np.zeros(limit, np.bool_)
    present[codes] = True
    return list(np.flatnonzero(present).tolist())


def number_rows(rows: Iterable[Any], place: Place, each: Each = iter) -> tuple[Codes, list[Any]]:
    """Number the distinct cells of rows of Python objects."""
    _check_collection(rows, "hypotheses")
    numbering, codes = defaultdict[Hashable, int](count().__next__), packed_list("I")
    h, width, most = -1, 0, 0
    for h, given in enumerate(each(rows)):
        row = given if type(given) in (list, tuple) else _as_row(given, place(h, -1))
        if h == 0:
            width, most = len(row), min(MAX_HYPOTHESES, MAX_CELLS // max(len(row), 1))
            check_size(len(rows) if isinstance(rows, Sized) else 1, width)
        if h == most:  # a generator is refused as it passes a limit, not once it has filled the memory
            check_size(h + 1, width)
        if len(row) != width:
            raise InputError(f"ragged rows: {place(h, -1)} has {len(row)} cells, but the first has {width}")
        try:
            codes.fromlist(list(map(numbering.__getitem__, row)))
        except TypeError:
            codes.fromlist([numbering[as_cell(cell, partial(place, h, x))] for x, cell in enumerate(row)])
    return np.asarray(codes, np.uint32).reshape(h + 1, width), list(numbering)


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
    return listed(np.asanyarray(given) if hasattr(given, "__array__") else given, "instances", MAX_INSTANCES)


def as_cell(cell: Any, place: Callable[[], str]) -> Hashable:
    if isinstance(cell, set):
        return frozenset(cell)
    if isinstance(cell, list | np.ndarray):
        raise InputError(f"{place()}: {LIST_READINGS}")
    try:
        hash(cell)
    except TypeError:
        raise InputError(f"{place()}: {cell!r} is not hashable, so it cannot be a label") from None
    return cell  # type: ignore[no-any-return]


def is_mark(value: object, mark: object) -> bool:
    """Whether a cell is marked as undefined. The mark NaN stands for every way of writing a gap."""
    return is_missing(mark) if is_missing(value) else not is_missing(mark) and value == mark


def build_table(rows: Numbered, labels: Sequence[Hashable] | None, place: Place, undefined: Hashable) -> Table:
    """Check numbered cells, and merge those that hold the same labels, such as 1 and {1}."""
    codes, values, each = rows

    def refuse(code: int, cause: str) -> InputError:
        return InputError(f"{place(*first_cell(codes == code))}: {cause}")

    sets: list[Collection[Any]] = [value if isinstance(value, frozenset) else (value,) for value in values]
    for code, cell in enumerate(each(sets)):
        if undefined is not None and is_mark(next(iter(cell)) if len(cell) == 1 else cell, undefined):
            sets[code] = ()
        elif not cell:
            raise refuse(code, "the label set is empty; every cell needs a correct label, unless it is `undefined`")
        for label in sets[code]:
            if undefined is not None and is_mark(label, undefined):
                raise refuse(code, f"{label!r} marks a whole cell as undefined, so it cannot be in a set")
            if is_missing(label):
                raise refuse(code, f"the cell is empty or NaN ({label!r})")
            if type(label) not in (int, str) and isinstance(label, Iterator):
                raise refuse(code, "an iterator is no label; write a set for several labels, or a tuple for one")
    if labels is None:
        labels = in_order(plain_values(list({label for cell in sets for label in cell})))
    if not labels and not any(sets):
        raise InputError("every cell is undefined, so the class has no labels")
    position = {label: y for y, label in enumerate(labels)}
    cells = []
    for code, cell in enumerate(each(sets)):
        try:
            cells.append(tuple(sorted([position[label] for label in cell])))
        except KeyError as error:
            raise refuse(code, f"the label {error.args[0]!r} is not among `labels`") from None
    distinct = sorted(set(cells))
    if distinct != cells:
        number = {cell: code for code, cell in enumerate(distinct)}
        codes = np.array([number[cell] for cell in cells], np.min_scalar_type(len(distinct)))[codes]
    return Table(codes, distinct, labels)

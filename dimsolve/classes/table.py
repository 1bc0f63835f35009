"""The compact form of a class: a matrix of cell numbers, and the labels in each distinct cell."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimsolve.support.errors import InputError

MAX_HYPOTHESES = 4_000_000
MAX_INSTANCES = 1 << 20
MAX_CELLS = 250_000_000

Codes = NDArray[np.unsignedinteger[Any]]
# Names the cell at a row and a column, for a message. The column None stands for the whole row.
CellNamer = Callable[[int, int | None], str]
# Walks a long list, and may raise to stop the work.
Each = Callable[[Iterable[Any]], Iterator[Any]]

_ONE_PLAIN_TYPE = ({int}, {str})
_NUMPY_SCALARS = (np.number, np.bool_, np.str_)

LIST_READINGS = (
    "a list is ambiguous; write a set for several correct labels, a tuple for one label such as a ranking, "
    "or use HypothesisClass.from_indicator for a 0/1 mask"
)


class Table:
    """`cells[codes[h, x]]` holds the positions in `labels` of the labels that h allows at x, if it is defined."""

    def __init__(self, codes: Codes, cells: Sequence[tuple[int, ...]], labels: Sequence[Hashable]) -> None:
        self.codes: Codes = np.ascontiguousarray(codes, np.min_scalar_type(len(cells) - 1))
        self.codes.flags.writeable = False
        self.cells = tuple(cells)
        self.labels = tuple(labels)

    @cached_property
    def twins(self) -> NDArray[np.intp] | None:
        """For each row, the first row that is equal to it. None if no row repeats."""
        rows = row_keys(self.codes, len(self.cells))
        if len(set(rows)) == len(rows):
            return None
        first: dict[bytes, int] = {}
        return np.array([first.setdefault(row, h) for h, row in enumerate(rows)])

    @cached_property
    def distinct(self) -> int:
        """The number of distinct rows."""
        if self.twins is None:
            return len(self.codes)
        return int(np.count_nonzero(self.twins == np.arange(len(self.codes))))


class Numbered(NamedTuple):
    """A table, not yet checked, whose cell [h, x] is `values[codes[h, x]]`. Every value is used."""

    codes: Codes
    values: list[Any]
    each: Each = iter


def build_table(rows: Numbered, labels: Sequence[Hashable] | None, place: CellNamer, undefined: Hashable) -> Table:
    """Check numbered cells, and merge those that hold the same labels, such as 1 and {1}."""
    codes, values, each = rows

    def refusal(code: int, cause: object) -> InputError:
        return InputError(f"{place(*first_cell(codes == code))}: {cause}")

    label_sets = []
    for code, value in enumerate(each(values)):
        try:
            label_sets.append(_labels_in(value, undefined))
        except InputError as error:
            raise refusal(code, error) from None
    if labels is None:
        labels = in_order(plain_values(list(set(chain.from_iterable(label_sets)))))
    if not labels and not any(label_sets):
        raise InputError("every cell is undefined, so the class has no labels")

    position = {label: y for y, label in enumerate(labels)}
    cells = []
    for code, label_set in enumerate(each(label_sets)):
        try:
            cells.append(tuple(sorted([position[label] for label in label_set])))
        except KeyError as error:
            raise refusal(code, f"the label {error.args[0]!r} is not among `labels`") from None
    distinct_cells = sorted(set(cells))
    if distinct_cells != cells:
        new_code = {cell: code for code, cell in enumerate(distinct_cells)}
        codes = renumber(codes, [new_code[cell] for cell in cells])
    return Table(codes, distinct_cells, labels)


def _labels_in(value: Hashable, undefined: Hashable) -> Collection[Hashable]:
    """Return the labels that a cell's value stands for, or refuse it. An undefined cell has none."""
    labels = value if isinstance(value, frozenset) else (value,)
    if undefined is not None and is_mark(next(iter(labels)) if len(labels) == 1 else labels, undefined):
        return ()
    if not labels:
        raise InputError("the label set is empty; every cell needs a correct label, unless it is `undefined`")
    for label in labels:
        if undefined is not None and is_mark(label, undefined):
            raise InputError(f"{label!r} marks a whole cell as undefined, so it cannot be in a set")
        if is_missing(label):
            raise InputError(f"the cell is empty or NaN ({label!r})")
        if type(label) not in (int, str) and isinstance(label, Iterator):
            raise InputError("an iterator is no label; write a set for several labels, or a tuple for one")
    return labels


def renumber(codes: Codes, new_codes: Sequence[int] | NDArray[Any]) -> Codes:
    """Return the matrix with `new_codes[code]` in place of each code."""
    look_up = np.asarray(new_codes)
    look_up = look_up.astype(np.min_scalar_type(look_up.max()))
    if codes.dtype == look_up.dtype == np.uint8:  # indexing would first widen every code to eight bytes
        translated = codes.tobytes().translate(look_up[:256].tobytes().ljust(256))
        return np.frombuffer(translated, np.uint8).reshape(codes.shape)
    return look_up[codes]


def row_keys(codes: Codes, cell_count: int) -> list[bytes]:
    """Return a key for each row, which is the same for equal rows and for no others."""
    rows = np.packbits(codes, axis=1) if cell_count <= 2 else codes  # shorter keys hash sooner
    return list(rows.view(f"V{rows[0].nbytes}").ravel().tolist())


def first_cell(flags: NDArray[np.bool_]) -> tuple[int, int]:
    """Return the row and the column of the first flag that is set."""
    return divmod(int(np.argmax(flags)), int(flags.shape[1]))


def used_codes(codes: Codes, limit: int) -> list[int]:
    """Return those of the numbers below `limit` that occur."""
    present = np.zeros(limit, np.bool_)
    present[codes] = True
    return list(np.flatnonzero(present).tolist())


def check_size(hypotheses: int, instances: int) -> None:
    """Refuse a table past the limits of size, before it is built."""
    _check_limit(hypotheses, MAX_HYPOTHESES, "hypotheses")
    _check_limit(instances, MAX_INSTANCES, "instances")
    _check_limit(hypotheses * instances, MAX_CELLS, "cells")


def most_rows(width: int) -> int:
    """Return the number of rows of this width that the limits of size allow."""
    return min(MAX_HYPOTHESES, MAX_CELLS // max(width, 1))


def _check_limit(size: int, limit: int, noun: str) -> None:
    if size > limit:
        raise InputError(f"the class is too large: it has more than the limit of {limit:,} {noun}")


def listed(items: Iterable[Any], noun: str, limit: int = MAX_HYPOTHESES) -> list[Any]:
    """List an iterable, giving up at the limit so that an endless one is refused."""
    check_collection(items, noun)
    if isinstance(items, np.ndarray) and len(items) <= limit:
        return list(items.tolist())
    found = list(islice(items, limit + 1))
    _check_limit(len(found), limit, noun)
    return found


def check_collection(items: object, noun: str) -> None:
    """Refuse a single value where several are needed. Text is a single value."""
    if isinstance(items, str | bytes) or not isinstance(items, Iterable) or getattr(items, "shape", None) == ():
        raise InputError(f"{noun} must be a list or another collection, not {items!r:.60}")


def plain_values(values: list[Any]) -> list[Any]:
    """Replace NumPy's scalars by Python's, inside tuples and frozensets too. They print otherwise, and overflow."""
    return list(map(_plain_value, values)) if _has_numpy_scalar(values) else values


def _has_numpy_scalar(values: list[Any]) -> bool:
    """Look at one level of nesting at a time, which takes no step in Python for each value."""
    while kinds := set(map(type, values)):
        if any(issubclass(kind, _NUMPY_SCALARS) for kind in kinds):
            return True
        nested = {kind for kind in kinds if issubclass(kind, tuple | frozenset)}
        if not nested:
            return False
        if nested != kinds:
            values = [value for value in values if type(value) in nested]
        values = list(chain.from_iterable(values))
    return False


def _plain_value(value: Any) -> Any:
    if type(value) in (tuple, frozenset):
        return type(value)(map(_plain_value, value))
    if isinstance(value, tuple) and hasattr(value, "_make"):  # a named tuple
        return value._make(map(_plain_value, value))
    if isinstance(value, _NUMPY_SCALARS) and not isinstance(value, np.timedelta64):
        return value.item()
    return value


def in_order(values: Iterable[Any]) -> list[Any]:
    """Sort labels of any types, the same way in every process."""
    found = list(values)
    if len(found) < 2:
        return found
    if set(map(type, found)) in _ONE_PLAIN_TYPE:
        return sorted(found)
    return sorted(found, key=_sort_key)


def _sort_key(value: Any) -> tuple[int, Any]:
    """Put numbers first, then text, tuples, sets and all else."""
    if isinstance(value, str):
        return 1, value
    if isinstance(value, tuple):
        return 2, [_sort_key(part) for part in value]
    if isinstance(value, frozenset):  # neither its `<` nor its repr gives one order
        return 3, sorted(map(_sort_key, value))
    if isinstance(value, int | Real | np.bool_):
        return 0, value
    return 4, repr(value)


def is_missing(label: object) -> bool:
    """Say whether a value is a gap: None, empty text, NaN, or a tuple that holds NaN."""
    if isinstance(label, str):
        return not label
    if isinstance(label, tuple):
        return any(isinstance(part, float | np.floating | tuple) and is_missing(part) for part in label)
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas.NA has no truth value
        return True


def is_mark(value: object, mark: object) -> bool:
    """Say whether a cell is marked as undefined. The mark NaN stands for every way of writing a gap."""
    if is_missing(value):
        return is_missing(mark)
    return not is_missing(mark) and value == mark

"""What a user gives in Python, as plain lists.

Masks, indicator matrices, Series and graphs mean something else than the values that they hold, so each is read as it
is meant, or refused.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np

from dimsolve.classes.table import MAX_HYPOTHESES, in_order, listed, plain_values
from dimsolve.support.errors import InputError

_BOOLEAN = (bool, np.bool_)


def distinct(values: Iterable[Hashable], noun: str, limit: int = MAX_HYPOTHESES) -> tuple[Hashable, ...]:
    """Return names, instances or labels as a tuple. Refuse them unless they are distinct and have an order."""
    if isinstance(values, set | frozenset):
        raise InputError(f"{noun} are matched by position, so they must be a list, not a set")
    found = tuple(plain_values(listed(values, noun, limit)))
    try:
        has_repeats = len(set(found)) < len(found)
    except TypeError as error:
        raise InputError(f"{noun} must be hashable: {error}") from None
    if has_repeats:
        repeated, _ = Counter(found).most_common(1)[0]
        raise InputError(f"{noun} must be distinct, but {repeated!r} repeats")
    return found


def as_axis(values: Iterable[Hashable], noun: str, limit: int = MAX_HYPOTHESES) -> list[Hashable]:
    """List the values. A set is sorted, since its own order changes from one process to the next."""
    if isinstance(values, set | frozenset):
        values = in_order(values)
    return plain_values(listed(values, noun, limit))


def as_members(values: Iterable[Hashable], noun: str) -> set[Hashable]:
    """Return the values as a set, or refuse them by `noun`."""
    try:
        return set(listed(values, noun))
    except TypeError as error:
        raise InputError(f"{noun} must hold hashable values: {error}") from None


def is_frame(given: object) -> bool:
    """Say whether it is a DataFrame, without importing pandas."""
    return hasattr(given, "columns") and hasattr(given, "to_numpy")


def frame_cells(frame: Any) -> Any:
    """Return a DataFrame's cells as an array. A common dtype, or a gap, would round large integers to floats."""
    kinds = set(frame.dtypes)
    has_one_plain_dtype = len(kinds) == 1 and isinstance(kinds.pop(), np.dtype)
    if not has_one_plain_dtype and hasattr(frame, "astype"):
        frame = frame.astype(object)
    return frame.to_numpy()


def _is_series(value: Any) -> bool:
    return hasattr(value, "iloc") and value.ndim == 1


def _is_permutation(keys: Sequence[Hashable], order: Sequence[Hashable]) -> bool:
    return len(keys) == len(order) == len(set(keys)) and set(keys) == set(order)


def aligned(rows: Iterable[Any], instances: Sequence[Hashable] | None) -> Iterator[Any]:
    """Yield the rows, with every Series in one order: that of `instances` if they are its index, or of the first."""
    order = None
    for h, row in enumerate(rows):
        if type(row) is list or not _is_series(row):
            yield row
            continue
        index = row.index.tolist()
        if order is None:
            order = list(instances) if instances and _is_permutation(index, instances) else index
        if index != order:
            if not _is_permutation(index, order):
                raise InputError(f"row {h} is a Series with another index than the first; give each the same instances")
            row = row.iloc[row.index.get_indexer(order)]
        yield row.astype(object).tolist()  # as an array, integers with a gap would be rounded to floats


def chosen_names(choice: Any, names: Sequence[Hashable], noun: str = "hypothesis") -> list[Hashable]:
    """Return the names that the user chose: by listing them, or by a Boolean mask in their order or by name."""
    what = "version space" if noun == "hypothesis" else f"list of {noun}s"
    given = listed(choice, f"the {what}")
    flags = list(choice.values()) if isinstance(choice, Mapping) else given
    names_are_booleans = any(isinstance(name, _BOOLEAN) for name in names[:2])
    if not flags or names_are_booleans:
        return given
    if not all(isinstance(flag, _BOOLEAN) for flag in flags):
        if len(given) == len(names) > 2 and all(isinstance(flag, int | float) and flag in (0, 1) for flag in given):
            raise InputError(f"a {what} of 0s and 1s may be names or a mask; give a set, or a Boolean mask")
        return given
    if isinstance(choice, Mapping) or _is_series(choice):
        keys = list(choice.keys())
        are_positions = keys == list(range(len(names))) and not _is_permutation(keys, names)
        if not are_positions:
            names = keys
    elif len(flags) != len(names):
        raise InputError(f"a Boolean mask needs one entry per {noun}: there are {len(flags)} for {len(names)}")
    return [name for name, flag in zip(names, flags, strict=True) if flag]


def refuse_indicator(sets: Sequence[Any], noun: str, members: str) -> None:
    """Refuse rows of 0s and 1s, which would be read as the sets {0}, {1} and {0, 1}."""
    if not all(map(_is_row_of_flags, sets)):
        return
    rows = set(map(tuple, sets))
    have_one_length = len(set(map(len, rows))) == 1
    if have_one_length and (len(rows) > 1 or any(len(set(row)) < len(row) for row in rows)):
        raise InputError(f"{noun} is an indicator matrix of 0s and 1s or Booleans; list the {members} in each set")


def _is_row_of_flags(row: Any) -> bool:
    is_row = isinstance(row, list | tuple) or getattr(row, "ndim", 0) == 1
    if not is_row or len(row) < 2:
        return False
    return all(isinstance(flag, int | float | np.number | np.bool_) and flag in (0, 1) for flag in row)


def is_graph(graph: object) -> bool:
    """Say whether it is a NetworkX graph, or a dict of vertex to neighbours."""
    # NetworkX's view of the edges is a mapping too, but to their attributes. Unlike a graph, it is also a set.
    return hasattr(graph, "adj") or (isinstance(graph, Mapping) and not isinstance(graph, Set))


def refuse_graph(given: object) -> None:
    """Refuse a NetworkX graph. It iterates over its vertices, and those of a lattice or a cube would pass for rows."""
    if hasattr(given, "adj") and hasattr(given, "nodes"):
        raise InputError("a graph is no table; HypothesisClass.from_graph(graph) gives its neighbourhoods")

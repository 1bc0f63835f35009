"""Masks, indicator matrices, Series and graphs, which mean something else than the values that they hold."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from dimsolve.classes.table import listed
from dimsolve.support.errors import InputError

_BOOLEAN = (bool, np.bool_)


def _is_series(value: Any) -> bool:
    return hasattr(value, "iloc") and value.ndim == 1


def _is_reordered(keys: Sequence[Hashable], order: Sequence[Hashable]) -> bool:
    return len(keys) == len(order) == len(set(keys)) and set(keys) == set(order)


def aligned(rows: Iterable[Any], instances: Sequence[Hashable] | None) -> Iterator[Any]:
    """The rows, with every Series in one order: that of `instances` if they are its index, or else of the first."""
    order = None
    for h, row in enumerate(rows):
        if type(row) is not list and _is_series(row):
            index = row.index.tolist()
            if order is None:
                order = list(instances) if instances and _is_reordered(index, instances) else index
            if index != order:
                if not _is_reordered(index, order):
                    raise InputError(
                        f"row {h} is a Series with another index than the first; give each the same instances"
                    )
                row = row.iloc[row.index.get_indexer(order)]
            row = row.astype(object).tolist()  # as an array, integers with a gap would be rounded to floats
        yield row


def names_in(version_space: Any, names: Sequence[Hashable], noun: str = "hypothesis") -> list[Hashable]:
    """The names in a version space, which may be a Boolean mask: in the order of the rows, or by name."""
    what = "version space" if noun == "hypothesis" else f"list of {noun}s"
    given = listed(version_space, f"the {what}")
    flags = list(version_space.values()) if isinstance(version_space, Mapping) else given
    if not flags or any(isinstance(name, _BOOLEAN) for name in names[:2]):
        return given
    if not all(isinstance(flag, _BOOLEAN) for flag in flags):
        if len(given) == len(names) > 2 and all(isinstance(flag, int | float) and flag in (0, 1) for flag in given):
            raise InputError(f"a {what} of 0s and 1s may be names or a mask; give a set, or a Boolean mask")
        return given
    keys = names
    if isinstance(version_space, Mapping) or _is_series(version_space):
        index = list(version_space.keys())
        keys = names if index == list(range(len(names))) and not _is_reordered(index, names) else index
    elif len(flags) != len(names):
        raise InputError(f"a Boolean mask needs one entry per {noun}: there are {len(flags)} for {len(names)}")
    return [name for name, flag in zip(keys, flags, strict=True) if flag]


def refuse_indicator(sets: Sequence[Any], noun: str, members: str) -> None:
    """Rows of 0s and 1s would be read as the sets {0}, {1} and {0, 1}."""
    rows = set()
    for row in sets:
        if not (isinstance(row, list | tuple) or getattr(row, "ndim", 0) == 1) or len(row) < 2:
            return
        if not all(isinstance(flag, int | float | np.number | np.bool_) and flag in (0, 1) for flag in row):
            return
        rows.add(tuple(row))
    if len(set(map(len, rows))) == 1 and (len(rows) > 1 or any(len(set(row)) < len(row) for row in rows)):
        raise InputError(f"{noun} is an indicator matrix of 0s and 1s or Booleans; list the {members} in each set")


def refuse_graph(given: object) -> None:
    """A NetworkX graph iterates over its vertices, and those of a lattice or a cube would pass for rows."""
    if hasattr(given, "adj") and hasattr(given, "nodes"):
        raise InputError("a graph is no table; HypothesisClass.from_graph(graph) gives its neighbourhoods")


def frame_cells(frame: Any) -> Any:
    """Return a DataFrame's cells as an array. A common dtype, or a gap, would round large integers to floats."""
    kinds = set(frame.dtypes)
    is_plain = len(kinds) == 1 and isinstance(kinds.pop(), np.dtype)
    return (frame if is_plain or not hasattr(frame, "astype") else frame.astype(object)).to_numpy()

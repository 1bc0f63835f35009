"""A class with one label in each cell, as the sets of rows into which each instance splits it."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import renumber
from dimsolve.support.bitsets import from_flags, lowest
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

# An instance, and the two or more parts into which it splits a set of rows.
Split = tuple[int, Sequence[int]]

_OBJECT_BYTES = 150  # of an integer and its place in a dictionary, beside its bits


class Splits:
    """`parts[x][y]` is the bitset of the rows with the label y at x. Instances and labels are positions in H.

    A *row* is a distinct hypothesis: row r is the hypothesis at the position `firsts[r]`.
    """

    def __init__(self, H: HypothesisClass, memory: int, timer: Timer) -> None:
        self.H = H
        self.memory = memory
        twins = H.table.twins
        self.firsts: Sequence[int] = range(len(H)) if twins is None else np.unique(twins).tolist()
        codes = H.table.codes if twins is None else H.table.codes[self.firsts]
        self.labels = renumber(codes, [label for (label,) in H.table.cells])
        self.size, self.width = len(self.firsts), len(H.instances)
        self.everyone = (1 << self.size) - 1
        self.parts: list[dict[int, int]] = []
        count = 0
        for x in range(self.width):
            column = np.ascontiguousarray(self.labels[:, x])
            used = np.flatnonzero(np.bincount(column)).tolist()
            count += len(used)
            self.make_room(count)
            self.parts.append({})
            for label in used:
                timer.check()
                self.parts[x][label] = from_flags(column == label)

    @property
    def room(self) -> int:
        """How many bitsets the memory limit allows."""
        return self.memory // (_OBJECT_BYTES + self.size // 7)

    def make_room(self, bitsets: float) -> None:
        """Raise `LimitReached` unless so many bitsets fit in the memory limit."""
        if bitsets > self.room:
            raise LimitReached("memory")

    @cached_property
    def distinct(self) -> list[Split]:
        """The instances that split the class, without those that split it as an earlier one does."""
        first: dict[frozenset[int], int] = {}
        for x, parts in enumerate(self.parts):
            if len(parts) > 1:
                first.setdefault(frozenset(parts.values()), x)
        return [(x, list(self.parts[x].values())) for x in first.values()]

    def row(self, r: int) -> list[int]:
        """Return a row's labels."""
        return list(self.labels[r].tolist())

    def row_of(self, h: int) -> int:
        """Return the row of the hypothesis at a position."""
        twins = self.H.table.twins
        return h if twins is None else bisect_left(self.firsts, twins[h])

    def label_of(self, rows: int, x: int) -> int:
        """Return the label at x of rows that agree there."""
        return int(self.labels[lowest(rows), x])

    def split(self, rows: int, x: int) -> dict[int, int]:
        """Return, for each label that some of the rows have at x, those that have it."""
        return {label: some for label, part in self.parts[x].items() if (some := part & rows)}

    def name(self, r: int) -> Hashable:
        return self.H.names[self.firsts[r]]

    def instance_names(self, instances: Iterable[int]) -> tuple[Hashable, ...]:
        return tuple(self.H.instances[x] for x in instances)


_IN_USE = WeakValueDictionary[tuple[int, int], Splits]()  # each holds its class, so that keeps its id


def splits_of(H: HypothesisClass, memory: int, timer: Timer) -> Splits:
    """Return the splits of a class. Searches that are under way at one time share them."""
    return _IN_USE.get((id(H), memory)) or _IN_USE.setdefault((id(H), memory), Splits(H, memory, timer))


def narrowed(splits: Iterable[Split], rows: int) -> list[Split]:
    """Return the splits of some rows, given those of a set that holds them."""
    found: list[Split] = []
    for x, parts in splits:
        inside = [some for part in parts if (some := part & rows)]
        if len(inside) > 1:
            found.append((x, inside))
    return found

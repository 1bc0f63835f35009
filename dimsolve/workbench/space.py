"""The classes that a hunt looks at, in a form that is cheap to list and to change."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np

from dimsolve.classes.hypothesis_class import Family, HypothesisClass
from dimsolve.classes.table import Table
from dimsolve.support.bitsets import members

# rows[h][x] is a cell: a mask over positions in the labels, or 0 if it is undefined.
Rows = Sequence[Sequence[int]]

_MOST_SHARED_LABELS = 5


@dataclass(frozen=True)
class Space:
    """Every table of these sizes. With `label_symmetry`, the labels of each instance may be renamed at will.

    Unless it is `ordered`, tables that differ in the order of their hypotheses or instances are one class.
    If it is `cyclic`, it has only the tables in which each row's rotations are rows too.
    """

    hypotheses: int
    instances: int
    labels: int
    single_label: bool
    label_symmetry: bool
    partial: bool = False
    ordered: bool = False
    cyclic: bool = False

    @property
    def cell_count(self) -> int:
        defined = self.labels if self.single_label else (1 << self.labels) - 1
        return defined + 1 if self.partial else defined

    def cells(self) -> list[int]:
        """Return every cell, in the order by which run logs number the tables."""
        defined = [1 << y for y in range(self.labels)] if self.single_label else list(range(1, 1 << self.labels))
        return [*defined, 0] if self.partial else defined

    @property
    def kind(self) -> str:
        kind = "single-label" if self.single_label else "multi-label"
        return "cyclic " * self.cyclic + "partial " * self.partial + kind

    @property
    def sizes(self) -> tuple[int, int, int]:
        return self.hypotheses, self.instances, self.labels

    def holds(self, rows: Rows) -> bool:
        """Say whether a table has the sizes of the space, and cells within its labels."""
        least = 0 if self.partial else 1
        fits = all(least <= cell < 1 << self.labels for row in rows for cell in row)
        is_closed = not self.cyclic or len(distinct(rows)) == len(with_rotations(rows))
        return fits and is_closed and (len(rows), len(rows[0])) == self.sizes[:2]

    def table_from(self, rows: Rows) -> Rows | None:
        """Return the table that a walk's rows stand for: in a cyclic space, with the rotations of those that fit."""
        if not self.cyclic:
            return rows
        table: list[tuple[int, ...]] = []
        for row in rows:
            longer = distinct([*table, *with_rotations([row])])
            table = longer if len(longer) <= self.hypotheses else table
        return table + table[:1] * (self.hypotheses - len(table)) or None

    def __str__(self) -> str:
        return sizes_text(*self.sizes)


def sizes_text(hypotheses: int, instances: int, labels: int) -> str:
    rows = counted(hypotheses, "hypothesis", "hypotheses")
    return f"{rows}, {counted(instances, 'instance')} and {counted(labels, 'label')}"


def in_boxes(sizes: Iterable[Sequence[int]]) -> str:
    """Write some sizes, each of as many numbers, as a few products of ranges.

    >>> in_boxes([(2, 1), (2, 2), (3, 1), (3, 2), (4, 1), (6, 1)])
    '2..3 x 1..2; 4 x 1; 6 x 1'
    """
    return "; ".join(" x ".join(box) for box in _boxes(sorted(map(tuple, sizes))))


def _boxes(sizes: list[tuple[int, ...]]) -> list[list[str]]:
    if sizes == [()]:
        return [[]]
    runs: list[tuple[int, int, list[list[str]]]] = []  # of first numbers with the same rest
    for first, group in groupby(sizes, key=lambda size: size[0]):
        rest = _boxes([size[1:] for size in group])
        goes_on = runs and runs[-1][1:] == (first - 1, rest)
        runs.append((runs.pop()[0] if goes_on else first, first, rest))
    return [[f"{low}..{high}" if low < high else str(low), *box] for low, high, rest in runs for box in rest]


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Write a number with its noun, as in "1 case" and "2 cases"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {plural or noun + 's'}"


def distinct(rows: Iterable[Sequence[int]]) -> list[tuple[int, ...]]:
    """Drop repeated rows, since a class is a set."""
    return list(dict.fromkeys(map(tuple, rows)))


def with_rotations(rows: Rows) -> list[tuple[int, ...]]:
    return distinct([*row[i:], *row[:i]] for row in rows for i in range(len(row)))


def to_class(rows: Rows, labels: Sequence[int], family: Family | None) -> HypothesisClass:
    """Make the class of a table."""
    cells = {mask: frozenset(labels[y] for y in members(mask)) for row in rows for mask in row}
    return HypothesisClass(
        [[cells[mask] for mask in row] for row in distinct(rows)], labels=labels, family=family, undefined=cells.get(0)
    )


@cache
def _every_cell(labels: int) -> list[tuple[int, ...]]:
    return [tuple(members(mask)) for mask in range(1, 1 << labels)]


def to_multi_label_class(rows: Rows, labels: Sequence[int]) -> HypothesisClass:
    """Make the class for the solver's eyes only: it lists cells that it does not use, so that all share one menu."""
    if len(labels) > _MOST_SHARED_LABELS:
        return to_class(rows, labels, None)
    H = object.__new__(HypothesisClass)
    H.table = Table(np.array(distinct(rows), np.uint8) - np.uint8(1), _every_cell(len(labels)), labels)
    H.names, H.instances = map(range, H.table.codes.shape)
    H.family = None
    return H

"""Making a find as small as single steps can."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from dimsolve.support.bitsets import members, union
from dimsolve.support.errors import InputError
from dimsolve.workbench.judge import Judge
from dimsolve.workbench.space import Rows, distinct

Candidate = tuple[Rows, Sequence[int]]


def shrink(judge: Judge, rows: Rows) -> tuple[Rows, Sequence[int], bool]:
    """The rows and labels that are left, and whether every smaller candidate was refuted rather than left open."""
    labels: Sequence[int] = range(judge.space.labels)
    while True:
        rows, minimal = distinct(rows), True
        for candidate in _smaller(rows, labels, judge.space.label_symmetry):
            try:
                meets = judge.meets(*candidate)
            except InputError:
                if not judge.has_own_model:
                    raise
                meets = False  # a user's rules may need the label that was taken away
            if meets:
                rows, labels = candidate
                break
            minimal &= meets is not None
        else:
            return rows, labels, minimal


def _smaller(rows: Rows, labels: Sequence[int], symmetric: bool) -> Iterator[Candidate]:
    """Without a hypothesis, without an instance, without a label, and with one label less in one cell."""
    for h in range(len(rows)) if len(rows) > 1 else ():
        yield [*rows[:h], *rows[h + 1 :]], labels
    for x in range(len(rows[0])) if len(rows[0]) > 1 else ():
        yield [[*row[:x], *row[x + 1 :]] for row in rows], labels
    if symmetric and (packed := _packed(rows, len(labels) - 1)):
        yield packed, labels[:-1]
    for y, heir in permutations(range(len(labels)), 2):
        left = labels[:-1] if symmetric else [*labels[:y], *labels[y + 1 :]]
        for merge in (False, True):
            yield [[_without(cell, y, heir, merge) for cell in row] for row in rows], left
    for h, row in enumerate(rows):
        for x, cell in enumerate(row):
            for y in members(cell) if cell.bit_count() > 1 else ():
                yield [*rows[:h], [*row[:x], cell ^ 1 << y, *row[x + 1 :]], *rows[h + 1 :]], labels


def _without(cell: int, y: int, heir: int, merge: bool) -> int:
    """Take label y out, and close the gap. `heir` takes its place where it was alone, or with `merge` everywhere."""
    if cell == 1 << y or (merge and cell >> y & 1):
        cell |= 1 << heir
    return cell & (1 << y) - 1 | cell >> y + 1 << y


def _packed(rows: Rows, labels: int) -> Rows | None:
    """The same table on the first `labels` labels, if no instance uses more."""
    used = [list(members(union(column))) for column in zip(*rows, strict=True)]
    if max(map(len, used)) > labels:
        return None
    return [[union(1 << used[x].index(y) for y in members(cell)) for x, cell in enumerate(row)] for row in rows]

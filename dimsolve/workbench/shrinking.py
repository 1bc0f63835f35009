"""Making a class as small as single steps can."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import permutations
from typing import TypeVar

from dimsolve.support.bitsets import members, union
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer
from dimsolve.workbench.evaluate import Judge
from dimsolve.workbench.space import Rows, distinct

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
LabelledRows = tuple[Rows, Sequence[int]]


def descend(start: T, smaller: Callable[[T], Iterable[T]], meets: Callable[[T], bool | None]) -> tuple[T, bool]:
    """Take steps while one keeps the condition. Return the end, and whether no last step was left open."""
    while True:
        minimal = True
        for candidate in smaller(start):
            if verdict := meets(candidate):
                start = candidate
                break
            if verdict is None:
                minimal = False
        else:
            return start, minimal


def deletions(groups: Iterable[Sequence[K]]) -> Callable[[frozenset[K]], Iterator[frozenset[K]]]:
    """Return steps for `descend` on a set: each group goes whole or by halves before the next; then single items."""
    later = deque(groups)
    waiting = deque[Sequence[K]]()
    order = [item for group in later for item in group]

    def smaller(kept: frozenset[K]) -> Iterator[frozenset[K]]:
        while waiting or later:
            group = (waiting or later).popleft()
            yield kept.difference(group)
            if len(group) > 1:
                waiting.extend((group[: len(group) // 2], group[len(group) // 2 :]))
        # What a condition needed earlier, it may not need now.
        yield from (kept - {item} for item in order if item in kept)

    return smaller


def on_a_part(meets: Callable[[], bool | None]) -> bool | None:
    """Say whether a smaller class meets the condition. One on which that fails does not, so no error costs the whole.

    A user's function or model may well need the hypothesis, the instance or the label that was taken away.
    """
    try:
        return meets()
    except MemoryError:
        return None
    except Exception:
        return False


def shrink(judge: Judge, rows: Rows, timer: Timer) -> tuple[Rows, Sequence[int], bool]:
    """Return the rows and labels that are left of a find, and whether it is minimal."""
    best: LabelledRows = rows, range(judge.space.labels)

    def meets(candidate: LabelledRows) -> bool | None:
        nonlocal best
        timer.check()
        if verdict := on_a_part(lambda: judge.meets(*candidate)):
            best = candidate
        return verdict

    def smaller(candidate: LabelledRows) -> Iterator[LabelledRows]:
        return _smaller(distinct(candidate[0]), candidate[1], judge.space.label_symmetry)

    try:
        minimal = descend(best, smaller, meets)[1]
    except LimitReached:
        minimal = False
    return distinct(best[0]), best[1], minimal


def _smaller(rows: Rows, labels: Sequence[int], symmetric: bool) -> Iterator[LabelledRows]:
    """Yield the table without a hypothesis, without an instance, without a label, and with a label less in a cell."""
    if len(rows) > 1:
        for h in range(len(rows)):
            yield [*rows[:h], *rows[h + 1 :]], labels
    if len(rows[0]) > 1:
        for x in range(len(rows[0])):
            yield [[*row[:x], *row[x + 1 :]] for row in rows], labels
    if symmetric and len(labels) > 1:
        packed = _packed(rows, len(labels) - 1)
        if packed:
            yield packed, labels[:-1]
    for y, heir in permutations(range(len(labels)), 2):
        left = labels[:-1] if symmetric else [*labels[:y], *labels[y + 1 :]]
        for merge in (False, True):
            yield [[_without(cell, y, heir, merge) for cell in row] for row in rows], left
    for h, row in enumerate(rows):
        for x, cell in enumerate(row):
            if cell.bit_count() < 2:
                continue
            for y in members(cell):
                yield [*rows[:h], [*row[:x], cell ^ (1 << y), *row[x + 1 :]], *rows[h + 1 :]], labels


def _without(cell: int, y: int, heir: int, merge: bool) -> int:
    """Take label y out, and close the gap. `heir` takes its place where it was alone, or with `merge` everywhere."""
    if cell == 1 << y or (merge and cell >> y & 1):
        cell |= 1 << heir
    below = cell & ((1 << y) - 1)
    above = cell >> (y + 1)
    return below | (above << y)


def _packed(rows: Rows, labels: int) -> Rows | None:
    """Return the same table on the first `labels` labels, if no instance uses more."""
    used = [list(members(union(column))) for column in zip(*rows, strict=True)]
    if max(map(len, used)) > labels:
        return None
    return [[union(1 << used[x].index(y) for y in members(cell)) for x, cell in enumerate(row)] for row in rows]

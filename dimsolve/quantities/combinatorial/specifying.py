"""Sets of instances that specify a row, which TD, RTD and NCTD share. This is the problem of hitting sets."""

from collections.abc import Sequence

from dimsolve.classes.splits import Splits, narrowed
from dimsolve.quantities.combinatorial.search import DirectSearch
from dimsolve.quantities.quantity import Options
from dimsolve.support.bitsets import lowest, members
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive, unwind

Agreement = tuple[int, int]  # an instance, and the rivals that agree with the row there
Sets = dict[int, tuple[int, ...]]  # the instances of each row


def specify(splits: Splits, row: int, among: int, most: int, timer: Timer) -> tuple[int, ...] | None:
    """Return `most` instances or fewer on which no other of these rows agrees with the row, or None."""
    if not most:
        return () if among == 1 << row else None
    labels = splits.row(row)
    agreements = [(x, splits.parts[x][labels[x]]) for x, _ in splits.distinct]
    return unwind(_rule_out(among & ~(1 << row), agreements, most, timer))


def _rule_out(
    rivals: int, agreements: Sequence[Agreement], most: int, timer: Timer
) -> Recursive[tuple[int, ...] | None]:
    """Branch on a rival that differs at few instances, since one of those must be taken."""
    timer.check()
    if not rivals:
        return ()
    left = [(x, some) for x, rows in agreements if (some := rows & rivals) != rivals]
    left.sort(key=lambda agreement: agreement[1].bit_count())
    count = rivals.bit_count()
    if sum(count - rows.bit_count() for _, rows in left[:most]) < count:
        return None
    if not left[0][1]:
        return (left[0][0],)
    needed, others = branches(rivals, left[::-1])
    while needed:
        timer.check()
        x, rows = needed.pop()
        if most == 2:  # most of the work is here, where a loop does it without a call
            for last, its_rows in (*needed, *others):
                if not rows & its_rows:
                    return x, last
        elif (found := (yield _rule_out(rows, needed + others, most - 1, timer))) is not None:
            return x, *found
    return None


def branches(rows: int, agreements: Sequence[Agreement]) -> tuple[list[Agreement], list[Agreement]]:
    """Choose one of the rows that is in many of the agreements. Return those that lack it, and the others."""
    lacking, others = [], []
    for agreement in agreements:
        if inside := rows & agreement[1]:
            rows = inside
            others.append(agreement)
        else:
            lacking.append(agreement)
    return lacking, others


class PeelingSearch(DirectSearch):
    """A search that takes away, one by one, rows that few instances specify among the rest."""

    def __init__(self, splits: Splits, options: Options) -> None:
        super().__init__(splits, options)
        self._ends: dict[int, tuple[Sets, int]] = {-1: ({}, splits.everyone)}  # by the number of instances

    def peel(self, most: int, timer: Timer) -> tuple[Sets, int]:
        """Return the rows that go with `most` instances or fewer, in their order; and those that are left."""
        earlier, left = self._ends[max(fewer for fewer in self._ends if fewer <= most)]
        taught = dict(earlier)
        before = left if most in self._ends else 0
        while left and left != before:
            while left and (easy := self._by_rarest_labels(left, most, timer)):
                taught[easy[0]] = easy[1]
                left ^= 1 << easy[0]
            before = left
            for row in members(left):
                timer.check()
                if (found := specify(self.splits, row, left, most, timer)) is not None:
                    taught[row] = found
                    left ^= 1 << row
        self._ends[most] = taught, left
        return taught, left

    def _by_rarest_labels(self, rows: int, most: int, timer: Timer) -> tuple[int, tuple[int, ...]] | None:
        """Follow the rarest labels to one row, and return it with those instances. Each step halves the rows."""
        chosen: list[int] = []
        splits = self.splits.distinct
        while splits := narrowed(splits, rows):
            timer.check()
            if len(chosen) == most:
                return None
            _, x, rows = min((part.bit_count(), x, part) for x, parts in splits for part in parts)
            chosen.append(x)
        return lowest(rows), tuple(chosen)

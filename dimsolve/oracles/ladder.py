"""The values that a position may have, and the search among them for the one that it has."""

import time
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from math import inf
from typing import NamedTuple, Self

from dimsolve.support.errors import LimitReached
from dimsolve.support.fractions import Value, simplest
from dimsolve.support.limits import Timer

_MOST_STEPS = 200_000  # to list the sums of a game's losses
_LONG = 24  # rungs
_LEAST_TURN = 0.05  # seconds

Reaches = Callable[[Value, Timer], bool]  # says whether the value is at least so much


class Ladder(NamedTuple):
    """The *rungs* 0 to `top`, lowest first. They are `rungs`, in units of 1 / `denominator`, and then perhaps ∞."""

    rungs: Sequence[int]
    top: int
    denominator: int = 1
    ends_at_infinity: bool = False

    @classmethod
    def of_whole_numbers(cls, lower: int, upper: int) -> Self:
        return cls(range(lower, upper + 1), upper - lower)

    @classmethod
    def of_sums(cls, starts: Collection[int], losses: Collection[int], most: int, denominator: int) -> Self:
        """Make the ladder of each start plus any of the losses, from the highest start up to `most`.

        If those sums are too many to list, every unit is a rung.
        """
        least = max(starts)
        waiting = sorted(set(starts))
        seen = set(waiting)
        while waiting:
            if len(seen) * len(losses) > _MOST_STEPS:
                return cls(range(least, most + 1), most - least, denominator)
            total = heappop(waiting)
            for later in {total + loss for loss in losses if total + loss <= most} - seen:
                seen.add(later)
                heappush(waiting, later)
        rungs = sorted(total for total in seen if total >= least)
        return cls(rungs, len(rungs) - 1, denominator)

    @property
    def finite_top(self) -> int:
        return self.top - 1 if self.ends_at_infinity else self.top

    def up_to_infinity(self) -> Self:
        return self._replace(top=self.top + 1, ends_at_infinity=True)

    def value(self, rung: int) -> Value:
        return inf if self.ends_at_infinity and rung == self.top else self._in_full(self.rungs[rung])

    def target(self, rung: int) -> Value:
        """Return the least target that only this rung and those above it reach.

        A proof that the value is the rung below refutes this very target, and so finds its states in the memo.
        """
        value = self.value(rung)
        return value if value == inf or not rung else self._in_full(self.rungs[rung - 1] + 1)

    def _in_full(self, units: int) -> Value:
        return units if self.denominator == 1 else simplest(Fraction(units, self.denominator))


class Deepening:
    """Bounds on a ladder that move only on a proof."""

    def __init__(self, reaches: Reaches, ladder: Ladder) -> None:
        self.reaches = reaches
        self.ladder = ladder
        self._low, self._high = 0, ladder.top

    @property
    def lower(self) -> Value:
        return self.ladder.value(self._low)

    @property
    def upper(self) -> Value:
        return self.ladder.value(self._high)

    @property
    def reached(self) -> Value:
        """The target whose tree proves `lower`."""
        return self.ladder.target(self._low)

    def run(self, timer: Timer, report: Callable[[Value, Value], None] = lambda lower, upper: None) -> None:
        """Close the gap from below, or raise `LimitReached`.

        Refuting a target far above the value is much cheaper than refuting the next one. So a run that may be cut short
        spends its second twentieth coming down from above, and has a useful upper bound if it is.
        """
        report(self.lower, self.upper)
        share = timer.remaining / 20
        if self.upper == inf and self._low < self._high:  # then no climb would end, if the value is infinite
            self._try(lambda part: self._ask(self._high, part, report), timer.part(10 * share))
        if share < inf:
            self._try(lambda part: self._climb(part, report), timer.part(share), ("time",))
            self._try(lambda part: self._descend(part, report), timer.part(share))
        self._climb(timer, report)

    def _try(self, work: Callable[[Timer], None], timer: Timer, excused: Collection[str] = ("time", "memory")) -> None:
        try:
            work(timer)
        except LimitReached as limit:
            if limit.reason not in excused:
                raise

    def _climb(self, timer: Timer, report: Callable[[Value, Value], None]) -> None:
        """Ask for one rung after another; and on a long ladder, for ever more at a time while the top is far.

        A long climb is wasted where counting is tight. So until the top rung is refuted, it takes turns with the climb.
        """
        while self._low < self._high:
            begun = time.monotonic()
            self._ask(self._low + max(1, min(self._low, self._high - self._low) // 6), timer, report)
            if self._high >= self.ladder.finite_top and self._high - self._low > _LONG:
                turn = timer.part(max(time.monotonic() - begun, _LEAST_TURN))
                self._try(lambda part: self._ask(self._high, part, report), turn)

    def _descend(self, timer: Timer, report: Callable[[Value, Value], None]) -> None:
        """Refute the top rungs, but leave the last and costliest alone."""
        while self._high - self._low > 1:
            self._ask(self._high - (self._high - self._low) // 12, timer, report)

    def _ask(self, rung: int, timer: Timer, report: Callable[[Value, Value], None]) -> None:
        timer.check()
        if self.reaches(self.ladder.target(rung), timer):
            self._low = rung
        else:
            self._high = rung - 1
        report(self.lower, self.upper)

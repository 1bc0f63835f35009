"""Iterative deepening between proved bounds."""

import math
from collections.abc import Callable

from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget
from dimsolve.support.progress import Report


class Deepening:
    """Bounds that move only on a proof. `reaches(d, budget)` says whether the value is at least d."""

    def __init__(self, reaches: Callable[[int, Budget], bool], lower: int, upper: int) -> None:
        self.reaches = reaches
        self.lower, self.upper = lower, upper

    def run(self, budget: Budget, report: Report) -> None:
        """Close the gap from below, or raise `LimitReached`.

        Refuting a depth far above the value is much cheaper than refuting the next one. So a run that may be cut short
        spends its second twentieth coming down from above, and has a useful upper bound if it is.
        """
        report(self.lower, self.upper)
        share = budget.remaining / 20
        if share < math.inf:
            for upwards in (True, False):
                try:
                    self._close(budget.part(share), upwards, report)
                except LimitReached as limit:
                    if upwards and limit.reason != "time":
                        raise
        self._close(budget, True, report)

    def _close(self, budget: Budget, upwards: bool, report: Report) -> None:
        gap_to_leave = 0 if upwards else 1  # coming down, leave the last and costliest depth alone
        while self.upper - self.lower > gap_to_leave:
            budget.check()
            depth = self.lower + 1 if upwards else self.upper
            if self.reaches(depth, budget):
                self.lower = depth
            else:
                self.upper = depth - 1
            report(self.lower, self.upper)

"""Iterative deepening between proved bounds."""

import math
from collections.abc import Callable

from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer
from dimsolve.support.progress import Report


class Deepening:
    """Bounds that move only on a proof. `reaches(d, timer)` says whether the value is at least d."""

    def __init__(self, reaches: Callable[[int, Timer], bool], lower: int, upper: int) -> None:
        self.reaches = reaches
        self.lower, self.upper = lower, upper

    def run(self, timer: Timer, report: Report) -> None:
        """Close the gap from below, or raise `LimitReached`.

        Refuting a depth far above the value is much cheaper than refuting the next one. So a run that may be cut short
        spends its second twentieth coming down from above, and has a useful upper bound if it is.
        """
        report(self.lower, self.upper)
        share = timer.remaining / 20
        if share < math.inf:
            for upwards in (True, False):
                try:
                    self._close(timer.part(share), upwards, report)
                except LimitReached as limit:
                    if upwards and limit.reason != "time":
                        raise
        self._close(timer, True, report)

    def _close(self, timer: Timer, upwards: bool, report: Report) -> None:
        gap_to_leave = 0 if upwards else 1  # coming down, leave the last and costliest depth alone
        while self.upper - self.lower > gap_to_leave:
            timer.check()
            depth = self.lower + 1 if upwards else self.upper
            if self.reaches(depth, timer):
                self.lower = depth
            else:
                self.upper = depth - 1
            report(self.lower, self.upper)

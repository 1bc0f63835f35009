"""The one interface to SAT and CP-SAT: a solver that follows a formula as it grows."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from dimsolve.encodings.formula import Clause, Count, Formula
from dimsolve.support.limits import Timer

T = TypeVar("T")


class Backend(ABC):
    """It takes the constraints out of the formula, keeps what it can of what it has learnt, and counts its work."""

    def __init__(self, formula: Formula, stats: Counter[str] | None = None) -> None:
        self.formula = formula
        self.stats = Counter[str]() if stats is None else stats
        self.stats["formulas"] += 1

    def solve(self, timer: Timer, assumptions: Sequence[int] = ()) -> set[int] | None:
        """Return the true literals of a model, or None if there is none. Call it through `in_worker`.

        A limit raises `LimitReached`, and the question can be asked again.
        """
        self.load(timer)
        self.stats["solver calls"] += 1
        return self._solve(assumptions, timer)

    def load(self, timer: Timer) -> None:
        """Move the formula's constraints into the solver."""
        _drain(self.formula.clauses, self._add_clauses, 256, timer)
        _drain(self.formula.at_most_one, lambda batch: self._add_at_most_one(batch[0]), 1, timer)
        _drain(self.formula.counts, lambda batch: self._add_count(batch[0], timer), 1, timer)

    @abstractmethod
    def interrupt(self) -> None:
        """Stop a running `solve`. Another thread calls this once the timer has run out."""

    @abstractmethod
    def _add_clauses(self, clauses: Sequence[Clause]) -> None: ...

    @abstractmethod
    def _add_at_most_one(self, literals: Sequence[int]) -> None: ...

    @abstractmethod
    def _add_count(self, count: Count, timer: Timer) -> None: ...

    @abstractmethod
    def _solve(self, assumptions: Sequence[int], timer: Timer) -> set[int] | None: ...


def _drain(items: list[T], take: Callable[[list[T]], None], batch_size: int, timer: Timer) -> None:
    """Hand the items to `take` in batches. If a limit cuts that short, the list holds those that are left."""
    done = 0
    try:
        while done < len(items):
            timer.check()
            take(items[done : done + batch_size])
            done += batch_size
    finally:
        del items[:done]

"""The one interface to SAT and CP-SAT: a solver that follows a formula as it grows."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from dimsolve.encodings.formula import Clause, Count, Formula
from dimsolve.support.limits import Budget

T = TypeVar("T")


class Backend(ABC):
    """It takes the constraints out of the formula, keeps what it can of what it has learnt, and counts its work."""

    def __init__(self, formula: Formula, stats: Counter[str] | None = None) -> None:
        self.formula, self.stats = formula, Counter[str]() if stats is None else stats
        self.stats["formulas"] += 1

    def solve(self, budget: Budget, assumptions: Sequence[int] = ()) -> set[int] | None:
        """The true literals of a model, or None if there is none. Call it through `in_worker`.

        A limit raises `LimitReached`, and the question can be asked again.
        """
        self.load(budget)
        self.stats["solver calls"] += 1
        return self._solve(assumptions, budget)

    @abstractmethod
    def core(self) -> Sequence[int]:
        """After an answer of None: some of the assumptions, which have no model by themselves."""

    @abstractmethod
    def prefer(self, literals: Iterable[int]) -> None:
        """Where the next search should start."""

    def load(self, budget: Budget) -> None:
        _drain(self.formula.clauses, self._add_clauses, 256, budget)
        _drain(self.formula.at_most_one, lambda some: self._add_at_most_one(*some), 1, budget)
        _drain(self.formula.counts, lambda some: self._add_count(some[0], budget), 1, budget)

    @abstractmethod
    def interrupt(self) -> None:
        """Called from another thread once the budget has run out."""

    @abstractmethod
    def _add_clauses(self, clauses: Sequence[Clause]) -> None: ...

    @abstractmethod
    def _add_at_most_one(self, literals: Sequence[int]) -> None: ...

    @abstractmethod
    def _add_count(self, count: Count, budget: Budget) -> None: ...

    @abstractmethod
    def _solve(self, assumptions: Sequence[int], budget: Budget) -> set[int] | None: ...


def _drain(items: list[T], take: Callable[[list[T]], None], step: int, budget: Budget) -> None:
    done = 0
    try:
        while done < len(items):
            budget.check()
            take(items[done : done + step])
            done += step
    finally:
        del items[:done]


def new_backend(
    engine: str, formula: Formula, threads: int = 1, stats: Counter[str] | None = None, short_calls: bool = False
) -> Backend:
    """Each library is imported only when it is used. 0 threads are as many as there are cores.

    `short_calls` says that the formula will get many easy questions, and not a few hard ones.
    """
    if engine == "cpsat":
        from dimsolve.encodings.solvers.cpsat import CpSat

        return CpSat(formula, threads, stats)
    from dimsolve.encodings.solvers import sat

    return sat.PySat(formula, sat.FOR_SHORT_CALLS if short_calls else sat.FOR_LONG_CALLS, stats)

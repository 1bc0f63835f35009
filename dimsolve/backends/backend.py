"""The one interface to SAT and CP-SAT: a solver that follows a formula as it grows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TypeVar

from dimsolve.backends.formula import Clause, Count, Formula
from dimsolve.support.limits import Budget

T = TypeVar("T")


class Backend(ABC):
    """It takes the constraints out of the formula, and keeps what it can of what it has learnt."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula

    def solve(self, budget: Budget, assumptions: Sequence[int] = ()) -> set[int] | None:
        """The true variables of a model, or None if there is none. Call it through `in_worker`.

        A limit raises `LimitReached`, and the question can be asked again.
        """
        self.load(budget)
        return self._solve(assumptions, budget)

    def load(self, budget: Budget) -> None:
        _drain(self.formula.clauses, self._add_clause, budget)
        _drain(self.formula.at_most_one, self._add_at_most_one, budget)
        _drain(self.formula.counts, lambda count: self._add_count(count, budget), budget)

    @abstractmethod
    def interrupt(self) -> None:
        """Called from another thread once the budget has run out."""

    @abstractmethod
    def _add_clause(self, clause: Clause) -> None: ...

    @abstractmethod
    def _add_at_most_one(self, literals: Sequence[int]) -> None: ...

    @abstractmethod
    def _add_count(self, count: Count, budget: Budget) -> None: ...

    @abstractmethod
    def _solve(self, assumptions: Sequence[int], budget: Budget) -> set[int] | None: ...


def _drain(items: list[T], take: Callable[[T], None], budget: Budget) -> None:
    done = 0
    try:
        for item in items:
            if not done % 256:
                budget.check()
            take(item)
            done += 1
    finally:
        del items[:done]


def new_backend(engine: str, formula: Formula, threads: int = 1) -> Backend:
    """Each library is imported only when it is used. 0 threads are as many as there are cores."""
    if engine == "cpsat":
        from dimsolve.backends.cpsat import CpSat

        return CpSat(formula, threads)
    from dimsolve.backends.sat import Cadical

    return Cadical(formula)

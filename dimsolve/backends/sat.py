"""CaDiCaL through PySAT."""

import time
from collections.abc import Sequence

from pysat.solvers import Cadical195

from dimsolve.backends.backend import Backend
from dimsolve.backends.formula import Clause, Count, Formula, as_clauses, at_most_one_clauses, count_clauses
from dimsolve.support.limits import Budget

_SLICE_SECONDS = 0.05


class Cadical(Backend):
    def __init__(self, formula: Formula, with_proof: bool = False) -> None:
        super().__init__(formula)
        self.solver = Cadical195(with_proof=with_proof)
        # A round of inprocessing or local search obeys no budget, and takes seconds on a large formula.
        self.solver.configure({"inprocessing": 0, "walk": 0})
        self.order = formula.order[::-1]
        if asks := set(self.order):  # every other variable is taken to hold until it is cut
            self.solver.set_phases([-v if v in asks else v for v in range(1, formula.variables + 1)])

    def interrupt(self) -> None:
        """CaDiCaL cannot be interrupted; its slices are short instead."""

    def _add_clause(self, clause: Clause) -> None:
        self.solver.add_clause(clause)

    def _add_at_most_one(self, literals: Sequence[int]) -> None:
        self.solver.append_formula(at_most_one_clauses(literals, self.formula))

    def _add_count(self, count: Count, budget: Budget) -> None:
        self.solver.append_formula(count_clauses(count, self.formula, budget))

    def _solve(self, assumptions: Sequence[int], budget: Budget) -> set[int] | None:
        while not self._in_slices(assumptions or self.order[-1:], budget):
            if assumptions or len(self.order) <= 1:
                return None
            self.solver.add_clause([-self.order.pop()])
        return {literal for literal in self.solver.get_model() if literal > 0}

    def _in_slices(self, assumptions: Sequence[int], budget: Budget) -> bool:
        """Solve a few conflicts at a time, as many as take about 50 ms, and poll the budget in between."""
        conflicts = 20
        while True:
            budget.check()
            start = time.monotonic()
            self.solver.conf_budget(conflicts)
            answer: bool | None = self.solver.solve_limited(assumptions)
            if answer is not None:
                return answer
            conflicts = 1 + (conflicts * 3 // 2 if time.monotonic() - start < _SLICE_SECONDS else conflicts // 2)


def refutation(formula: Formula, budget: Budget) -> list[str] | None:
    """The lines of a DRAT proof, or None if the formula is satisfiable. Under assumptions it would prove nothing."""
    backend = Cadical(as_clauses(formula, budget), with_proof=True)
    with backend.solver as solver:
        if backend.solve(budget) is not None:
            return None
        steps = [step.strip() for step in solver.get_proof()]
    return steps if "0" in steps else [*steps, "0"]

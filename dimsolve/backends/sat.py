"""CaDiCaL through PySAT, used incrementally: cuts join the formula, and what it has learnt stays."""

import time
from collections.abc import Container, Iterable, Sequence
from typing import Any

from pysat.solvers import Cadical195

from dimsolve.backends.formula import Clause, Cnf, Formula
from dimsolve.support.limits import Budget

_SLICE_SECONDS = 0.05


def new_solver(with_proof: bool = False) -> Any:
    """A round of inprocessing or local search obeys no budget, and takes seconds on a large formula."""
    solver = Cadical195(with_proof=with_proof)
    solver.configure({"inprocessing": 0, "walk": 0})
    return solver


class Cadical:
    def __init__(self, formula: Formula, threads: int, budget: Budget) -> None:
        self.solver = new_solver()
        self.order = formula.order[::-1]
        self.add(Cnf(formula, budget))
        if self.order:  # a child is taken to shatter until it is cut, and the order picks the instance
            asks = set(self.order)
            self.solver.set_phases([-v if v in asks else v for v in range(1, formula.variables + 1)])

    def add(self, clauses: Iterable[Clause]) -> None:
        for clause in clauses:
            self.solver.add_clause(clause)

    def solve(self, budget: Budget) -> Container[int] | None:
        while not solve_in_slices(self.solver, self.order[-1:], budget):
            if len(self.order) <= 1:
                return None
            self.solver.add_clause([-self.order.pop()])
        return set(self.solver.get_model())

    def interrupt(self) -> None:
        """CaDiCaL cannot be interrupted; its slices are short instead."""


def solve_in_slices(solver: Any, assumptions: Sequence[int], budget: Budget) -> bool:
    """Solve a few conflicts at a time, as many as take about 50 ms, and poll the budget in between."""
    conflicts = 20
    while True:
        budget.check()
        start = time.monotonic()
        solver.conf_budget(conflicts)
        answer: bool | None = solver.solve_limited(assumptions)
        if answer is not None:
            return answer
        conflicts = 1 + (conflicts * 3 // 2 if time.monotonic() - start < _SLICE_SECONDS else conflicts // 2)


def refutation(formula: Formula, budget: Budget) -> list[str] | None:
    """The lines of a DRAT proof, or None if the formula is satisfiable. Under assumptions it would prove nothing."""
    with new_solver(with_proof=True) as solver:
        solver.append_formula(Cnf(formula, budget))
        if solve_in_slices(solver, [], budget):
            return None
        steps = [step.strip() for step in solver.get_proof()]
    return steps if "0" in steps else [*steps, "0"]

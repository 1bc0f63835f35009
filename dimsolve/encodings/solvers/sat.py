"""The solvers of PySAT."""

import tempfile
import time
from collections import Counter
from collections.abc import Sequence

import numpy as np
from pysat.solvers import Solver

from dimsolve.encodings.formula import Clause, Count, Formula, as_clauses, at_most_one_clauses, count_clauses
from dimsolve.encodings.solvers.backend import Backend
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

# Chosen with benchmarks/solvers.py. Gluecard is as fast as Minicard, but heeds its budget only when it restarts.
FOR_SHORT_CALLS = "minicard"
FOR_LONG_CALLS = "cadical195"

_SLICE_SECONDS = 0.05
_SLICE_CONFLICTS = 5000
_LEMMA_CONFLICTS = 50  # that a round of lemmas counts as


class PySat(Backend):
    """One of PySAT's solvers, by its name there. With `proof` it keeps a DRAT proof."""

    def __init__(
        self,
        formula: Formula,
        name: str,
        stats: Counter[str] | None = None,
        proof: bool = False,
        simplify: bool = False,
    ) -> None:
        super().__init__(formula, stats)
        self.solver = Solver(name, with_proof=proof)
        if name.startswith("cadical") and not simplify:
            # A round of inprocessing or local search obeys no budget, and takes seconds on a large formula.
            self.solver.configure({"inprocessing": 0, "walk": 0})
        self._can_count = "card" in name  # Minicard and Gluecard
        self._slice = 20  # conflicts between two looks at the timer
        self._conflicts = 0
        self._untried = formula.order[::-1]
        if formula.order:  # every other variable is taken to hold until it is cut
            ordered = set(formula.order)
            self.solver.set_phases([-v if v in ordered else v for v in range(1, formula.variables + 1)])

    def interrupt(self) -> None:
        """Do nothing: CaDiCaL cannot be interrupted, so the slices are short instead."""

    def _add_clauses(self, clauses: Sequence[Clause]) -> None:
        self.solver.append_formula(clauses)

    def _add_at_most_one(self, literals: Sequence[int]) -> None:
        if self._can_count and len(literals) > 3:
            self.solver.add_atmost(list(literals), 1)
        else:
            self.solver.append_formula(at_most_one_clauses(literals, self.formula))

    def _add_count(self, count: Count, timer: Timer) -> None:
        if not self._can_count:
            self.solver.append_formula(count_clauses(count, self.formula, timer))
            return
        # Its one constraint is "at most k of these", so weights and the guard are written as repeats.
        absent = (-np.repeat(np.array(count.literals, int), count.weights)).tolist()
        self.solver.add_atmost(absent + [count.guard] * count.bound, len(absent))

    def _solve(self, assumptions: Sequence[int], timer: Timer) -> set[int] | None:
        # Without assumptions, the variables of the formula's `order` are assumed one after another.
        while not self._in_slices(assumptions or self._untried[-1:], timer):
            if assumptions or len(self._untried) <= 1:
                return None
            self.solver.add_clause([-self._untried.pop()])
        return set(self.solver.get_model())

    def _in_slices(self, assumptions: Sequence[int], timer: Timer) -> bool:
        """Solve a few conflicts at a time, as many as take about 50 ms, and poll the timer in between."""
        while True:
            timer.check()
            start = time.monotonic()
            self.solver.conf_budget(self._slice)
            answer: bool | None = self.solver.solve_limited(assumptions)
            conflicts = self.solver.accum_stats()["conflicts"]
            self.stats["conflicts"] += conflicts - self._conflicts
            self._conflicts = conflicts
            if answer is not None:
                return answer
            is_short = time.monotonic() - start < _SLICE_SECONDS
            self._slice = 1 + (self._slice * 3 // 2 if is_short else self._slice // 2)


def attempt(formula: Formula, conflicts: int, timer: Timer) -> set[int] | None:
    """Solve a formula, or raise `LimitReached` after so many conflicts. The clock has no part in what is found.

    The clauses that its lemmas give are left in the formula.
    """
    backend = PySat(formula, FOR_LONG_CALLS, simplify=True)
    with backend.solver as solver:
        backend.load(timer)
        while conflicts > 0:
            timer.check()
            solver.conf_budget(min(conflicts, _SLICE_CONFLICTS))
            answer = solver.solve_limited()
            if answer is None:
                conflicts -= _SLICE_CONFLICTS
                continue
            if not answer:
                return None
            true = set(solver.get_model())
            clauses = [clause for lemma in formula.lemmas if (clause := lemma(true, timer)) is not None]
            if not clauses:
                return true
            solver.append_formula(clauses)
            formula.clauses += clauses
            conflicts -= _LEMMA_CONFLICTS
    raise LimitReached("conflicts")


def refutation(formula: Formula, timer: Timer, simplify: bool = False) -> list[str] | None:
    """Return the lines of a DRAT proof, or None if the formula is satisfiable. Its lemmas become its clauses."""
    if formula.lemmas:
        copy = as_clauses(formula, timer)
        if attempt(copy, 1 << 60, timer) is not None:
            return None
        formula.clauses += copy.clauses
    backend = PySat(as_clauses(formula, timer), FOR_LONG_CALLS, proof=True, simplify=simplify)
    with backend.solver as solver:
        if backend.solve(timer) is not None:
            return None
        if not all(backend.formula.clauses):  # it holds the empty clause, and CaDiCaL may then write nothing
            return ["0"]
        steps = [step.strip() for step in solver.get_proof()]
        # PySAT reports no failed write to its temporary file, and reads a clause that was cut off as the empty one.
        file = solver.solver.prfile
        file.seek(max(0, file.tell() - 1))
        if "0" not in steps or file.read() != b"\0":
            raise OSError(f"the proof was cut short; free some space in {tempfile.gettempdir()}, or set TMPDIR")
    return steps

"""Linear programs: GLOP proposes a basis in floats, and its vertex is then computed in rationals.

A basis that GLOP calls optimal need not be, so the caller decides what the vertex proves.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from flint import fmpq

from dimsolve.encodings.solvers.elimination import Coefficients, solve_system
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import USUAL_MEMORY, Timer, in_worker

# With Python's copy of the rows, GLOP's own copies, and its factors.
_ROW_BYTES = 2500
_ENTRY_BYTES = 250
_BRIEF = 5000  # entries: so small a program ends sooner than a thread starts
_SCALE = 1 << 44


class Point(NamedTuple):
    """The variables and the rows' dual values that are above 0."""

    primal: dict[int, fmpq]
    dual: dict[int, fmpq]


def program_bytes(rows: int, entries: int) -> int:
    """Return about how much memory a program of this size takes."""
    return rows * _ROW_BYTES + entries * _ENTRY_BYTES


class Program:
    """Minimise costs · x over x ≥ 0, with row · x ≥ floor for each row. Rows can be added between two solves."""

    def __init__(self, costs: Mapping[int, int], memory: int = USUAL_MEMORY) -> None:
        from ortools.linear_solver import pywraplp

        self.costs = costs
        self.memory = memory
        self.entries = 0
        self.rows: list[tuple[Coefficients, int]] = []
        self._lp = pywraplp.Solver.CreateSolver("GLOP")
        # Without presolve, a solve goes on from the last basis.
        self._lp.SetSolverSpecificParametersAsString("use_preprocessing: false use_dual_simplex: true")
        self._variables: dict[int, Any] = {}
        self._constraints: list[Any] = []
        for j, cost in costs.items():
            self._lp.Objective().SetCoefficient(self._variable(j), cost)

    def _variable(self, j: int) -> Any:
        if j not in self._variables:
            self._variables[j] = self._lp.NumVar(0, self._lp.infinity(), "")
        return self._variables[j]

    def add(self, rows: Iterable[tuple[Coefficients, int]], timer: Timer) -> None:
        """Add rows, each with its floor."""
        for row, floor in rows:
            timer.check()
            self.entries += len(row)
            if program_bytes(len(self.rows) + 1, self.entries) > self.memory:
                raise LimitReached("memory")
            self.rows.append((row, floor))
            constraint = self._lp.Constraint(floor, self._lp.infinity())
            self._constraints.append(constraint)
            for j, a in row.items():
                constraint.SetCoefficient(self._variable(j), float(a))

    def estimate(self, timer: Timer) -> Point | None:
        """Return GLOP's optimum, rounded; None if it fails."""
        lp = self._lp
        status = lp.Solve() if self.entries < _BRIEF else in_worker(lambda _: lp.Solve(), timer, lp.InterruptSolve)
        if status != lp.OPTIMAL:
            timer.check()
            return None
        primal = ((j, variable.solution_value()) for j, variable in self._variables.items())
        dual = ((i, constraint.dual_value()) for i, constraint in enumerate(self._constraints))
        return Point(_rounded(primal), _rounded(dual))

    def vertex(self, timer: Timer) -> Point | None:
        """Return the exact vertex of the last estimate's basis; None if the basis is singular."""
        basic = self._lp.BASIC
        columns: dict[int, dict[int, Any]] = {j: {} for j, v in self._variables.items() if v.basis_status() == basic}
        tight = [i for i, constraint in enumerate(self._constraints) if constraint.basis_status() != basic]
        rows = []
        for i in tight:
            timer.check()
            row = {j: a for j, a in self.rows[i][0].items() if j in columns}
            rows.append(row)
            for j, a in row.items():
                columns[j][i] = a
        primal = solve_system(rows, [self.rows[i][1] for i in tight], self.memory, timer)
        dual = solve_system(list(columns.values()), [self.costs.get(j, 0) for j in columns], self.memory, timer)
        if primal is None or dual is None:
            return None
        return Point(_above_zero(primal), _above_zero(dual))


def _rounded(values: Iterable[tuple[int, float]]) -> dict[int, fmpq]:
    """Return the values that are above 0 as multiples of 1/`_SCALE`."""
    scaled = ((key, round(value * _SCALE)) for key, value in values)
    return {key: fmpq(multiple, _SCALE) for key, multiple in scaled if multiple > 0}


def _above_zero(values: dict[int, fmpq]) -> dict[int, fmpq]:
    return {key: value for key, value in values.items() if value > 0}

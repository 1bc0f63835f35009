"""OR-Tools' CP-SAT. Choices and counts stay whole constraints, since it is slow on their clauses."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ortools.sat.python import cp_model

from dimsolve.encodings.formula import Clause, Count, Formula
from dimsolve.encodings.solvers.backend import Backend
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer, in_worker


def _references(literals: Iterable[int]) -> list[int]:
    """Return the literals as CP-SAT writes them: variable v is its v - 1, whose negation is -v."""
    return [literal - 1 if literal > 0 else literal for literal in literals]


def solve_model(solver: cp_model.CpSolver, model: cp_model.CpModel, timer: Timer) -> bool:
    """Return whether the model has a solution. Call it off the main thread, and interrupt it by `stop_search`."""
    timer.check()
    solver.parameters.catch_sigint_signal = False
    solver.parameters.max_time_in_seconds = timer.remaining
    status = solver.solve(model)
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return True
    if status == cp_model.MODEL_INVALID:
        raise RuntimeError(f"CP-SAT refused the model: {model.validate()}")
    timer.check()  # nothing that a stopped solver says is taken as a refutation
    if status != cp_model.INFEASIBLE:
        raise LimitReached("time" if timer.remaining < float("inf") else "memory")  # its only other limit
    return False


class CpSat(Backend):
    """It solves from the start each time: its interface keeps nothing that it has learnt."""

    def __init__(self, formula: Formula, threads: int = 1, stats: Counter[str] | None = None) -> None:
        super().__init__(formula, stats)
        self.model = cp_model.CpModel()
        self.solver = cp_model.CpSolver()
        self._constraints = self.model.proto.constraints
        options = self.solver.parameters
        options.num_workers = min(threads, 256)
        options.linearization_level = 0
        options.cp_model_probing_level = 0
        options.symmetry_level = 0
        options.cp_model_presolve = False
        if formula.order:  # the likeliest first; every other variable is taken to hold until it is cut
            ordered = set(formula.order)
            others = [v for v in range(1, formula.variables + 1) if v not in ordered]
            strategy = self.model.proto.search_strategy.add()
            strategy.variables.extend(_references(formula.order + others))
            strategy.domain_reduction_strategy = cp_model.SELECT_MAX_VALUE
            options.search_branching = cp_model.FIXED_SEARCH

    def load(self, timer: Timer) -> None:
        variables = self.model.proto.variables
        for _ in range(self.formula.variables - len(variables)):
            timer.check()
            variables.add().domain.extend((0, 1))
        super().load(timer)

    def interrupt(self) -> None:
        self.solver.stop_search()

    def _add_clauses(self, clauses: Sequence[Clause]) -> None:
        for clause in clauses:
            self._constraints.add().bool_or.literals.extend(_references(clause))

    def _add_at_most_one(self, literals: Sequence[int]) -> None:
        self._constraints.add().at_most_one.literals.extend(_references(literals))

    def _add_count(self, count: Count, timer: Timer) -> None:
        timer.check()
        bound = count.bound
        weights: dict[int, int] = defaultdict(int)
        for literal, weight in zip(count.literals, count.weights, strict=True):
            if literal > 0:
                weights[literal] += weight
            else:  # a linear constraint takes variables, so a negated one is written 1 − v
                weights[-literal] -= weight
                bound -= weight
        constraint = self._constraints.add()
        constraint.enforcement_literal.extend(_references([count.guard]))
        constraint.linear.vars.extend(_references(weights))
        constraint.linear.coeffs.extend(list(weights.values()))
        constraint.linear.domain.extend((bound, max(bound, sum(count.weights))))

    def _solve(self, assumptions: Sequence[int], timer: Timer) -> set[int] | None:
        self.model.clear_assumptions()
        self.model.proto.assumptions.extend(_references(assumptions))
        is_satisfiable = solve_model(self.solver, self.model, timer)
        self.stats["conflicts"] += self.solver.num_conflicts
        if not is_satisfiable:
            return None
        return {v if value else -v for v, value in enumerate(self.solver.response_proto.solution, 1)}


def attempt_with_cuts(formula: Formula, work: float, timer: Timer) -> set[int] | None:
    """Solve a formula as an integer program, or raise `LimitReached` after so much of CP-SAT's "deterministic time"."""
    backend = CpSat(formula)
    backend.solver.parameters.linearization_level = 2
    backend.solver.parameters.max_deterministic_time = work
    return in_worker(backend.solve, timer, backend.interrupt)

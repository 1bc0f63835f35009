"""OR-Tools' CP-SAT. Choices and counts stay whole constraints, since it is slow on their clauses."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ortools.sat.python import cp_model

from dimsolve.encodings.formula import Clause, Count, Formula
from dimsolve.encodings.solvers.backend import Backend
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget


def _references(literals: Iterable[int]) -> list[int]:
    # Variable v is CP-SAT's v - 1, whose negation is -v.
    return [literal - 1 if literal > 0 else literal for literal in literals]


def solve_model(solver: cp_model.CpSolver, model: cp_model.CpModel, budget: Budget) -> bool:
    """Whether the model has a solution. Call it off the main thread, with `stop_search` to interrupt it."""
    budget.check()
    solver.parameters.catch_sigint_signal = False
    solver.parameters.max_time_in_seconds = budget.remaining
    status = solver.solve(model)
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return True
    if status == cp_model.MODEL_INVALID:
        raise RuntimeError(f"CP-SAT refused the model: {model.validate()}")
    budget.check()  # nothing that a stopped solver says is taken as a refutation
    if status != cp_model.INFEASIBLE:
        raise LimitReached("time" if budget.remaining < float("inf") else "memory")  # its only other limit
    return False


class CpSat(Backend):
    """It solves from the start each time: its interface keeps nothing that it has learnt."""

    def __init__(self, formula: Formula, threads: int = 1, stats: Counter[str] | None = None) -> None:
        super().__init__(formula, stats)
        self.model, self.solver = cp_model.CpModel(), cp_model.CpSolver()
        self._constraints, options = self.model.proto.constraints, self.solver.parameters
        options.num_workers = min(threads, 256)
        options.linearization_level = options.cp_model_probing_level = options.symmetry_level = 0
        options.cp_model_presolve = False
        if asks := set(formula.order):  # the likeliest first; every other variable is taken to hold until it is cut
            variables = [*formula.order, *(v for v in range(1, formula.variables + 1) if v not in asks)]
            strategy = self.model.proto.search_strategy.add()
            strategy.variables.extend(_references(variables))
            strategy.domain_reduction_strategy = cp_model.SELECT_MAX_VALUE
            options.search_branching = cp_model.FIXED_SEARCH

    def load(self, budget: Budget) -> None:
        variables = self.model.proto.variables
        for _ in range(self.formula.variables - len(variables)):
            budget.check()
            variables.add().domain.extend((0, 1))
        super().load(budget)

    def core(self) -> Sequence[int]:
        return [v + 1 if v >= 0 else v for v in self.solver.sufficient_assumptions_for_infeasibility()]

    def prefer(self, literals: Iterable[int]) -> None:
        hint, literals = self.model.proto.solution_hint, list(literals)
        hint.vars.extend([abs(literal) - 1 for literal in literals])
        hint.values.extend([int(literal > 0) for literal in literals])

    def interrupt(self) -> None:
        self.solver.stop_search()

    def _add_clauses(self, clauses: Sequence[Clause]) -> None:
        for clause in clauses:
            self._constraints.add().bool_or.literals.extend(_references(clause))

    def _add_at_most_one(self, literals: Sequence[int]) -> None:
        self._constraints.add().at_most_one.literals.extend(_references(literals))

    def _add_count(self, count: Count, budget: Budget) -> None:
        budget.check()
        bound, weights = count.bound, dict[int, int]()
        for literal, weight in zip(count.literals, count.weights, strict=True):
            # A linear constraint takes variables, so a negated one is written 1 − v.
            weights[abs(literal)] = weights.get(abs(literal), 0) + (weight if literal > 0 else -weight)
            bound -= weight * (literal < 0)
        constraint = self._constraints.add()
        constraint.enforcement_literal.extend(_references([count.guard]))
        constraint.linear.vars.extend(_references(weights))
        constraint.linear.coeffs.extend(list(weights.values()))
        constraint.linear.domain.extend((bound, max(bound, sum(count.weights))))

    def _solve(self, assumptions: Sequence[int], budget: Budget) -> set[int] | None:
        self.model.clear_assumptions()
        self.model.proto.assumptions.extend(_references(assumptions))
        try:
            is_satisfiable = solve_model(self.solver, self.model, budget)
        finally:
            self.model.clear_hints()  # type: ignore[no-untyped-call]
        self.stats["conflicts"] += self.solver.num_conflicts
        values = enumerate(self.solver.response_proto.solution, 1)
        return {v if value else -v for v, value in values} if is_satisfiable else None

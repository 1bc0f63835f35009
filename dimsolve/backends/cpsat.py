"""OR-Tools' CP-SAT. Choices and counts stay whole constraints, since it is slow on their clauses."""

from collections.abc import Container, Iterable

from ortools.sat.python import cp_model

from dimsolve.backends.formula import Clause, Formula
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget


def _references(literals: Iterable[int]) -> list[int]:
    # Variable v is CP-SAT's v - 1, whose negation is -v.
    return [literal - 1 if literal > 0 else literal for literal in literals]


def add_clauses(model: cp_model.CpModel, clauses: Iterable[Clause], budget: Budget) -> None:
    constraints = model.proto.constraints
    for clause in clauses:
        budget.check()
        constraints.add().bool_or.literals.extend(_references(clause))


def to_model(formula: Formula, budget: Budget) -> cp_model.CpModel:
    model = cp_model.CpModel()
    proto = model.proto
    for _ in range(formula.variables):
        budget.check()
        proto.variables.add().domain.extend((0, 1))
    add_clauses(model, formula.clauses, budget)
    for literals in formula.at_most_one:
        budget.check()
        proto.constraints.add().at_most_one.literals.extend(_references(literals))
    for guard, literals, weights, bound in formula.counts:
        budget.check()
        constraint = proto.constraints.add()
        constraint.enforcement_literal.extend(_references([guard]))
        constraint.linear.vars.extend(_references(literals))
        constraint.linear.coeffs.extend(weights)
        constraint.linear.domain.extend((bound, max(bound, sum(weights))))
    return model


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


class CpSat:
    def __init__(self, formula: Formula, threads: int, budget: Budget) -> None:
        self.model, self.budget = to_model(formula, budget), budget
        self.solver = cp_model.CpSolver()
        options = self.solver.parameters
        options.num_workers = threads
        options.linearization_level = options.cp_model_probing_level = options.symmetry_level = 0
        options.cp_model_presolve = False
        if formula.order:
            # The likeliest instance first; then a child is taken to shatter until it is cut.
            asks = set(formula.order)
            variables = [*formula.order, *(v for v in range(1, formula.variables + 1) if v not in asks)]
            strategy = self.model.proto.search_strategy.add()
            strategy.variables.extend(_references(variables))
            strategy.domain_reduction_strategy = cp_model.SELECT_MAX_VALUE
            options.search_branching = cp_model.FIXED_SEARCH

    def add(self, clauses: Iterable[Clause]) -> None:
        add_clauses(self.model, clauses, self.budget)

    def solve(self, budget: Budget) -> Container[int] | None:
        if not solve_model(self.solver, self.model, budget):
            return None
        return {v for v, value in enumerate(self.solver.response_proto.solution, 1) if value}

    def interrupt(self) -> None:
        self.solver.stop_search()

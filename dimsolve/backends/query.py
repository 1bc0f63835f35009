"""One question to a solver: clauses and counts on the literals of a circuit. More may be added after an answer."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from dimsolve.backends.circuit import TRUE, Bits, Circuit
from dimsolve.backends.formula import Clause, Cnf, Count, Formula
from dimsolve.backends.integers import Arithmetic, Integer, number, weighted
from dimsolve.support.limits import Budget, in_worker

# Roughly what one operand of a gate takes in the circuit and in a solver together.
BYTES_PER_OPERAND = 400
_MOST_COUNTER_CELLS = 200_000


class Query:
    def __init__(self) -> None:
        self.circuit = Circuit()
        self._clauses: list[Clause] = [(TRUE,)]  # those that the solver has not seen yet
        self._defined: set[int] = set()
        self._true: set[int] = set()

    def require(self, *literals: int) -> None:
        """One of the literals holds."""
        if TRUE not in literals:
            self._define(literals)
            self._clauses.append(literals or (-TRUE,))

    def require_weight(self, guard: int, term: Integer, bound: int) -> None:
        """If `guard` holds, the term is at least `bound`."""
        if term.low < bound:
            self._weigh(guard, term.positive(), bound)

    def solve(self, budget: Budget) -> bool:
        """Whether there is a solution. A limit raises `LimitReached`, and the question can be asked again."""
        while self._clauses:
            budget.check()
            self._add(self._clauses[-4096:])
            del self._clauses[-4096:]
        return self._solve(budget)

    def read(self, inputs: Sequence[int]) -> Bits:
        """The values of inputs of the circuit in the last solution."""
        return np.array([variable in self._true for variable in inputs], np.bool_)

    def solutions(self, inputs: Sequence[int], budget: Budget) -> Iterator[Bits]:
        """Every value that the inputs can take."""
        while self.solve(budget):
            found = self.read(inputs)
            yield found
            self.require(*(-variable if bit else variable for variable, bit in zip(inputs, found, strict=True)))

    def _define(self, literals: Iterable[int]) -> None:
        """Tseitin's clauses, for the gates that are in use."""
        for out in self.circuit.cone(literals, self._defined):
            self._defined.add(out)
            if (gate := self.circuit.gates.get(out)) is None:
                continue
            if gate.is_xor:
                a, b = gate.operands
                self._clauses += (-out, a, b), (-out, -a, -b), (out, -a, b), (out, a, -b)
            else:
                self._clauses += [(-out, operand) for operand in gate.operands]
                self._clauses.append((out, *(-operand for operand in gate.operands)))

    def _weigh(self, guard: int, term: Integer, bound: int) -> None:
        raise NotImplementedError

    def _add(self, clauses: Sequence[Clause]) -> None:
        raise NotImplementedError

    def _solve(self, budget: Budget) -> bool:
        raise NotImplementedError


class SatQuery(Query):
    def __init__(self) -> None:
        from dimsolve.backends.sat import new_solver

        super().__init__()
        self._solver = new_solver()

    def _weigh(self, guard: int, term: Integer, bound: int) -> None:
        if len(term.weights) * min(bound - term.low, term.high - bound + 1) > _MOST_COUNTER_CELLS:
            self.require(-guard, Arithmetic(self.circuit).at_least(term, number(bound)))
            return
        self._define(term.weights)
        formula = Formula()
        formula.new(self.circuit.variables)
        formula.counts.append(Count(guard, list(term.weights), list(term.weights.values()), bound - term.constant))
        counter = Cnf(formula, Budget())
        self._clauses += counter
        self.circuit.inputs(counter.variables - formula.variables)

    def _add(self, clauses: Sequence[Clause]) -> None:
        self._solver.append_formula(clauses)

    def _solve(self, budget: Budget) -> bool:
        from dimsolve.backends.sat import solve_in_slices

        if not in_worker(lambda own: solve_in_slices(self._solver, [], own), budget):
            return False
        self._true = set(self._solver.get_model())
        return True


class CpSatQuery(Query):
    """Counts stay linear constraints. More workers pay only on a large formula, which passes `threads`."""

    def __init__(self, threads: int | None = None) -> None:
        from ortools.sat.python import cp_model

        super().__init__()
        self._model, self._solver = cp_model.CpModel(), cp_model.CpSolver()
        options = self._solver.parameters
        options.num_workers = threads or 1
        options.linearization_level = options.cp_model_probing_level = options.symmetry_level = 0
        options.cp_model_presolve = False

    def _weigh(self, guard: int, term: Integer, bound: int) -> None:
        self._define(term.weights)
        # A linear constraint takes variables, so a negated one is written 1 − v.
        negated = sum(weight for literal, weight in term.weights.items() if literal < 0)
        plain = weighted((abs(literal), w if literal > 0 else -w) for literal, w in term.weights.items())
        bound -= term.constant + negated
        constraint: Any = self._model.proto.constraints.add()
        constraint.enforcement_literal.append(guard - 1)
        constraint.linear.vars.extend([variable - 1 for variable in plain.weights])
        constraint.linear.coeffs.extend(list(plain.weights.values()))
        constraint.linear.domain.extend((bound, max(bound, plain.high)))

    def _add(self, clauses: Sequence[Clause]) -> None:
        from dimsolve.backends.cpsat import add_clauses

        add_clauses(self._model, clauses, Budget())

    def _solve(self, budget: Budget) -> bool:
        from dimsolve.backends.cpsat import solve_model

        variables = self._model.proto.variables
        for _ in range(self.circuit.variables - len(variables)):
            budget.check()
            variables.add().domain.extend((0, 1))
        if not in_worker(lambda own: solve_model(self._solver, self._model, own), budget, self._solver.stop_search):
            return False
        self._true = {variable for variable, value in enumerate(self._solver.response_proto.solution, 1) if value}
        return True


def new_query(engine: str, threads: int | None = None) -> Query:
    return CpSatQuery(threads) if engine == "cpsat" else SatQuery()

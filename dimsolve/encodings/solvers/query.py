"""One question to a solver: clauses and counts on the literals of a circuit. More may be added after an answer."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from dimsolve.encodings.circuit import FALSE, TRUE, Bits, Circuit
from dimsolve.encodings.formula import Count
from dimsolve.encodings.integers import Arithmetic, Integer, number
from dimsolve.encodings.solvers.choice import new_backend
from dimsolve.support.limits import Timer, in_worker

# Roughly what one operand of a gate takes in the circuit and in a solver together.
BYTES_PER_OPERAND = 400
_MOST_CELLS = 200_000  # of a counter in clauses; past that, adders are smaller


class Query:
    """A `circuit` and its solver. A gate gets its clauses when a constraint first uses it."""

    def __init__(
        self,
        engine: str = "sat",
        threads: int | None = None,
        stats: Counter[str] | None = None,
        short_calls: bool = False,
    ) -> None:
        self.circuit = Circuit()
        self._engine = engine
        self._backend = new_backend(engine, self.circuit, threads or 1, stats, short_calls)
        self._defined: set[int] = set()
        self._true: set[int] = set()

    def require(self, *literals: int) -> None:
        """Require that one of the literals holds."""
        if TRUE not in literals:
            self._define(literals)
            self.circuit.clauses.append(literals or (FALSE,))

    def require_weight(self, guard: int, term: Integer, bound: int) -> None:
        """Require that, if `guard` holds, the term is at least `bound`."""
        term = term.positive()
        if term.low >= bound:
            return
        counter_cells = len(term.weights) * min(bound - term.low, term.high - bound + 1)
        if self._engine == "sat" and counter_cells > _MOST_CELLS:
            self.require(-guard, Arithmetic(self.circuit).at_least(term, number(bound)))
        else:
            self._define(term.weights)
            self.circuit.counts.append(Count(guard, list(term.weights), list(term.weights.values()), bound - term.low))

    def solve(self, timer: Timer, assumptions: Sequence[int] = ()) -> bool:
        """Return whether there is a solution. A limit raises `LimitReached`, and the question can be asked again."""
        self._define(assumptions)
        true = in_worker(lambda own: self._backend.solve(own, assumptions), timer, self._backend.interrupt)
        if true is None:
            return False
        self._true = true
        return True

    def read(self, inputs: Sequence[int]) -> Bits:
        """Return the values of inputs of the circuit in the last solution."""
        return np.array([variable in self._true for variable in inputs], np.bool_)

    def solutions(self, inputs: Sequence[int], timer: Timer) -> Iterator[Bits]:
        """Yield every value that the inputs can take."""
        while self.solve(timer):
            found = self.read(inputs)
            yield found
            self.require(*(-variable if bit else variable for variable, bit in zip(inputs, found, strict=True)))

    def _define(self, literals: Iterable[int]) -> None:
        """Add Tseitin's clauses for the gates under these literals that have none yet."""
        circuit = self.circuit
        for out in circuit.cone(literals, self._defined):
            self._defined.add(out)
            if gate := circuit.gates.get(out):
                circuit.clauses += [(-out, *clause) for clause in gate.implied(True)]
                circuit.clauses += [(out, *clause) for clause in gate.implied(False)]

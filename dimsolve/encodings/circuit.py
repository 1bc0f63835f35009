"""Boolean circuits. A rule is translated once; then it is copied into formulas, or run on many inputs at a time.

A literal is a signed variable as in DIMACS, and variable 1 is true.
"""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from dimsolve.encodings.formula import Clause, Formula

TRUE = 1
FALSE = -TRUE

# One row for each hypothesis or instance, one column for each of its bits.
Bits = NDArray[np.bool_]


class Gate(NamedTuple):
    is_xor: bool  # of two literals; otherwise the conjunction of two or more
    operands: tuple[int, ...]

    def implied(self, is_true: bool) -> list[Clause]:
        """Return the clauses on the operands that say that the gate has this value."""
        if self.is_xor:
            a, b = self.operands
            return [(a, b), (-a, -b)] if is_true else [(a, -b), (-a, b)]
        if is_true:
            return [(operand,) for operand in self.operands]
        return [tuple([-operand for operand in self.operands])]


class GateMaker(Protocol):
    """What a subcircuit can be copied into: another circuit, or a decision diagram."""

    def all(self, literals: Iterable[int]) -> int: ...

    def xor(self, a: int, b: int) -> int: ...


class Circuit(Formula):
    """Constants are folded and equal gates are shared, so a copy with known inputs is small."""

    def __init__(self) -> None:
        super().__init__()
        self.add(*self.new())
        self.gates: dict[int, Gate] = {}
        self._known: dict[Gate, int] = {}

    def all(self, literals: Iterable[int]) -> int:
        """Return the literal of the conjunction."""
        needed = set(literals)
        needed.discard(TRUE)
        if FALSE in needed or any(-literal in needed for literal in needed):
            return FALSE
        if len(needed) < 2:
            return needed.pop() if needed else TRUE
        return self._gate(Gate(False, tuple(sorted(needed))))

    def any(self, literals: Iterable[int]) -> int:
        """Return the literal of the disjunction."""
        return -self.all([-literal for literal in literals])

    def xor(self, a: int, b: int) -> int:
        """Return the literal that says that a and b differ."""
        sign = 1 if (a > 0) == (b > 0) else -1
        a, b = sorted((abs(a), abs(b)))
        if a == b:
            return sign * FALSE
        if a == TRUE:
            return sign * -b
        return sign * self._gate(Gate(True, (a, b)))

    def choose(self, condition: int, then: int, otherwise: int) -> int:
        """Return the literal of `then if condition else otherwise`."""
        if then == otherwise:
            return then
        return self.any([self.all([condition, then]), self.all([-condition, otherwise])])

    def cone(self, literals: Iterable[int], known: Container[int] = ()) -> list[int]:
        """Return the variables that the literals depend on, each after its operands, not passing through `known`."""
        found: set[int] = set()
        stack = list(literals)
        while stack:
            variable = abs(stack.pop())
            if variable not in found and variable not in known:
                found.add(variable)
                if variable in self.gates:
                    stack += self.gates[variable].operands
        return sorted(found)

    def _gate(self, gate: Gate) -> int:
        if gate not in self._known:
            self.variables += 1
            self._known[gate] = self.variables
            self.gates[self.variables] = gate
        return self._known[gate]


class Subcircuit:
    """The part of a circuit that some outputs need, as a function of its inputs."""

    def __init__(self, circuit: Circuit, inputs: range, outputs: Sequence[int]) -> None:
        cone = circuit.cone(outputs)
        self.reads = [(variable, variable - inputs.start) for variable in cone if variable in inputs]
        self.steps = [(variable, *circuit.gates[variable]) for variable in cone if variable in circuit.gates]
        self.outputs = outputs
        self.size = 1 + sum(len(operands) for _, _, operands in self.steps)

    def copy(self, target: GateMaker, inputs: Sequence[int]) -> list[int]:
        """Return the outputs as literals of `target`, given its literals for the inputs."""
        image = {TRUE: TRUE, FALSE: FALSE}
        for variable, position in self.reads:
            image[variable], image[-variable] = inputs[position], -inputs[position]
        for variable, is_xor, operands in self.steps:
            literals = [image[operand] for operand in operands]
            literal = target.xor(*literals) if is_xor else target.all(literals)
            image[variable], image[-variable] = literal, -literal
        return [image[output] for output in self.outputs]

    def run(self, planes: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Evaluate many cases at once. Row i of `planes` holds input i, eight cases to a byte; so do the outputs."""
        size = planes.shape[1]
        ones = (1 << 8 * size) - 1
        data = planes.tobytes()
        values = {variable: int.from_bytes(data[i * size : (i + 1) * size]) for variable, i in self.reads}
        values[TRUE] = ones
        for variable, is_xor, operands in self.steps:
            if is_xor:
                values[variable] = values[operands[0]] ^ values[operands[1]]
                continue
            holding, failing = ones, 0
            for operand in operands:
                if operand > 0:
                    holding &= values[operand]
                else:
                    failing |= values[-operand]
            # This is holding & ~failing, without the cost of a negative number.
            values[variable] = holding ^ (holding & failing) if failing else holding
        found = b"".join((values[out] if out > 0 else ones ^ values[-out]).to_bytes(size) for out in self.outputs)
        return np.frombuffer(found, np.uint8).reshape(len(self.outputs), size)


def constants(bits: Bits) -> list[int]:
    """Return one row of bits as literals."""
    return [TRUE if bit else FALSE for bit in bits.tolist()]

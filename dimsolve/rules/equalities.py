"""Transitivity of equality between wide integers, which a solver would otherwise learn again for each bit.

The clauses follow from the circuit, so they change no answer.
"""

from collections import defaultdict
from itertools import combinations

from dimsolve.encodings.circuit import Circuit, Gate
from dimsolve.encodings.solvers.query import Query
from dimsolve.support.limits import Timer

_NARROWEST = 6

_BitVariables = tuple[int, ...]  # of one integer, a *word*


def add_transitivity(query: Query, timer: Timer) -> None:
    """Where two words are both compared with a later one, compare them too, and relate the three answers."""
    circuit = query.circuit
    earlier: dict[_BitVariables, set[_BitVariables]] = defaultdict(set)
    for gate in list(circuit.gates.values()):
        if pair := _compared(circuit, gate):
            earlier[max(pair)].add(min(pair))
    known: dict[tuple[_BitVariables, _BitVariables], int] = {}

    def equal(a: _BitVariables, b: _BitVariables) -> int:
        if (a, b) not in known:
            known[a, b] = circuit.all([-circuit.xor(p, q) for p, q in zip(a, b, strict=True)])
        return known[a, b]

    # Last word first: a witness is compared with the instances above it, and these then with each other.
    while earlier:
        word = max(earlier)
        for a, b in combinations(sorted(earlier.pop(word)), 2):
            timer.check()
            earlier[b].add(a)
            p, q, r = equal(a, word), equal(b, word), equal(a, b)
            for clause in (-p, -q, r), (-p, q, -r), (p, -q, -r):
                query.require(*clause)


def _compared(circuit: Circuit, gate: Gate) -> tuple[_BitVariables, _BitVariables] | None:
    """Return the two words, if the gate says that they are equal bit for bit."""
    if gate.is_xor or len(gate.operands) < _NARROWEST:
        return None
    pairs = []
    for operand in gate.operands:
        differs = circuit.gates.get(-operand)
        if differs is None or not differs.is_xor:
            return None
        pairs.append(differs.operands)
    first, second = zip(*sorted(pairs), strict=True)
    return first, second

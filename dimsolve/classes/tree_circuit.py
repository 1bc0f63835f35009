"""A tree that is too deep to list, as a circuit on the answers along a path: see encodings/wired.md."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

MAX_ROUNDS = 1024


class TreeCircuit(NamedTuple):
    """A literal is a signed number: 1 is true, 2, 3, ... are the answers of rounds 1, 2, ..., and then come the gates.

    Answer a of a round says that the witness has one of `cells[a]` at that round's instance.
    """

    cells: Sequence[frozenset[frozenset[Hashable]]]
    gates: Sequence[tuple[bool, Sequence[int]]]  # whether it is the exclusive or of two, or else a conjunction
    instances: Sequence[Sequence[int]]  # the bits of each round's instance, which depend on earlier answers alone
    witness: Sequence[int]

    def run(self, answers: Sequence[bool]) -> list[bool]:
        """Return the bits of the instance after these answers or, after the last, of the witness."""
        rounds_left = len(self.instances) - len(answers)
        values = [False, True, *answers, *[False] * rounds_left]  # by variable; there is no variable 0

        def read(literals: Sequence[int]) -> list[bool]:
            return [values[abs(literal)] == (literal > 0) for literal in literals]

        for is_xor, operands in self.gates:
            bits = read(operands)
            values.append(bits[0] != bits[1] if is_xor else all(bits))
        return read(self.instances[len(answers)] if rounds_left else self.witness)


class Fault(NamedTuple):
    """A path on which a circuit fails."""

    answers: tuple[bool, ...]
    cause: str

"""What the two encodings of an unknown class share: by its cells, and by its words."""

from abc import ABC, abstractmethod
from collections.abc import Container, Sequence
from itertools import pairwise

from dimsolve.encodings.circuit import TRUE, Circuit
from dimsolve.encodings.formula import Formula, as_clauses
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

# The circuit, its clauses and the solver's copy together, as measured.
BYTES_PER_VARIABLE = 1300


class Unknown(ABC):
    """A circuit whose inputs describe a class of at most so many hypotheses, on so many instances and labels."""

    def __init__(self, sizes: tuple[int, int, int], memory: int, timer: Timer) -> None:
        self.hypotheses, self.instances, self.labels = sizes
        self.memory = memory
        self.timer = timer
        self.circuit = Circuit()

    @abstractmethod
    def splits(self) -> list[Sequence[int]]:
        """Return the choices by which a hard case is split, in order. Of each, at most one literal holds."""

    @abstractmethod
    def legend(self) -> str:
        """Say which variables are the class."""

    @abstractmethod
    def read(self, true: Container[int]) -> list[list[int]]:
        """Return the table of a model, with each cell as a mask over the labels."""

    def make_room(self, variables: float = 0) -> None:
        """Heed the limits, if so many more variables are to come."""
        self.timer.check()
        if (self.circuit.variables + variables) * BYTES_PER_VARIABLE > self.memory:
            raise LimitReached("memory", f"the formula would pass the memory limit of {self.memory / 1e6:.4g} MB")

    def _require_descending(self, lines: Sequence[Sequence[int]]) -> None:
        """Make each line of variables lexicographically at least the next."""
        for first, second in pairwise(lines):
            self.make_room()
            equal = TRUE  # so far
            for a, b, still in zip(first, second, self.circuit.new(len(first)), strict=True):
                self.circuit.clauses += (-equal, a, -b), (-equal, a, still), (-equal, -b, still)
                equal = still

    def formula(self) -> Formula:
        """Return clauses alone. A gate is defined only in the directions of its use (Plaisted and Greenbaum)."""
        formula = as_clauses(self.circuit, self.timer)
        gates = self.circuit.gates
        stack = [literal for clause in formula.clauses for literal in clause]
        defined = set()
        while stack:
            literal = stack.pop()
            if literal in defined or abs(literal) not in gates:
                continue
            self.timer.check()
            defined.add(literal)
            for clause in gates[abs(literal)].implied(literal > 0):
                formula.add(-literal, *clause)
                stack += clause
        return formula

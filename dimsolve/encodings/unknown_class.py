"""A table whose cells are the variables of a formula: see encodings/hunts.md."""

from collections.abc import Container, Iterable, Sequence
from itertools import combinations, pairwise, product
from math import comb

from dimsolve.encodings.cells import Union, conjunctions, meets
from dimsolve.encodings.circuit import TRUE, Circuit
from dimsolve.encodings.formula import Formula, as_clauses
from dimsolve.encodings.integers import Arithmetic, number, weighted
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget

# The circuit, its clauses and the solver's copy together, as measured.
BYTES_PER_VARIABLE = 1300


class UnknownClass:
    """`allows[h][x][y]` says that h allows y at x. Each cell is one of `cells`, and a mask is over those."""

    def __init__(
        self, sizes: tuple[int, int, int], cells: Sequence[tuple[int, ...]], memory: int, budget: Budget
    ) -> None:
        self.hypotheses, self.instances, self.labels = n, m, labels = sizes
        self.cells, self.memory, self.budget, self.circuit = cells, memory, budget, Circuit()
        self.make_room(4 * n * m * labels)
        self.allows = [[self.circuit.new(labels) for _ in range(m)] for _ in range(n)]
        self.choices: list[tuple[tuple[int, int], Sequence[int]]] = []  # each with its rank; at most one of them holds
        self._unions: dict[int, Union] = {}
        self._within: dict[tuple[int, int], int] = {}
        for cell in (cell for row in self.allows for cell in row):
            if () not in cells:
                self.circuit.add(*cell)
            if max(map(len, cells)) == 1:
                self.circuit.at_most_one.append(cell)

    def make_room(self, variables: float = 0) -> None:
        """Heed the limits, if so many more variables are to come."""
        self.budget.check()
        if (self.circuit.variables + variables) * BYTES_PER_VARIABLE > self.memory:
            raise LimitReached("memory", f"the formula would pass the memory limit of {self.memory / 1e6:.4g} MB")

    def within(self, cell: range, mask: int) -> int:
        if (cell.start, mask) not in self._within:
            if mask not in self._unions:
                self._unions[mask] = conjunctions(self.cells, mask, self.labels)
            self._within[cell.start, mask] = meets(self.circuit, cell, self._unions[mask])
        return self._within[cell.start, mask]

    def choice(self, rank: tuple[int, int], options: int) -> range:
        variables = self.circuit.new(options)
        self.circuit.at_most_one.append(variables)
        self.choices.append((rank, variables))
        return variables

    def count(self, literals: Iterable[int], least: int) -> int:
        return Arithmetic(self.circuit).at_least(weighted((literal, 1) for literal in literals), number(least))

    def break_symmetry(self, of_labels: bool) -> None:
        """Read row by row, the greatest table of an orbit does not grow when two neighbours are swapped."""
        columns = list(zip(*self.allows, strict=True))
        for lines in self.allows, columns:
            self._descending([[v for cell in line for v in cell] for line in lines])
        for column in columns if of_labels else ():
            self._descending(list(zip(*column, strict=True)))

    def _descending(self, words: Sequence[Sequence[int]]) -> None:
        for first, second in pairwise(words):
            self.make_room()
            equal = TRUE  # so far
            for a, b, still in zip(first, second, self.circuit.new(len(first)), strict=True):
                self.circuit.clauses += (-equal, a, -b), (-equal, a, still), (-equal, -b, still)
                equal = still

    def has_distinct_rows(self, least: int) -> int:
        """The rows must be in order."""
        circuit, rows = self.circuit, [[v for cell in row for v in cell] for row in self.allows]
        return self.count((circuit.any(list(map(circuit.xor, *pair))) for pair in pairwise(rows)), least - 1)

    def shatters_a_set(self, size: int) -> int:
        """Of two labels, some `size` instances show every pattern."""
        circuit, sets = self.circuit, []

        def has(cell: Sequence[int], y: int) -> int:
            """Where no cell is undefined, one variable says which label it is."""
            return -cell[0] if y and all(self.cells) else cell[y]

        self.make_room(comb(self.instances, size) * self.hypotheses << size)
        for chosen in combinations(range(self.instances), size):
            self.make_room()
            patterns = [list(zip(chosen, labels, strict=True)) for labels in product((0, 1), repeat=size)]
            shown = ([circuit.all([has(row[x], y) for x, y in p]) for row in self.allows] for p in patterns)
            sets.append(circuit.all([circuit.any(rows) for rows in shown]))
        return circuit.any(sets)

    def formula(self) -> Formula:
        """Clauses alone. A gate is defined only in the directions in which it is used (Plaisted and Greenbaum)."""
        formula, gates = as_clauses(self.circuit, self.budget), self.circuit.gates
        stack, seen = [literal for clause in formula.clauses for literal in clause], set()
        while stack:
            if (out := stack.pop()) in seen or abs(out) not in gates:
                continue
            self.budget.check()
            seen.add(out)
            is_xor, operands = gates[abs(out)]
            parts: list[tuple[int, ...]]
            if is_xor:
                a, b = operands[0], operands[1] * (1 if out > 0 else -1)
                parts = [(a, b), (-a, -b)]
            else:
                parts = [(operand,) for operand in operands] if out > 0 else [tuple(-operand for operand in operands)]
            for part in parts:
                formula.add(-out, *part)
                stack += part
        return formula

    def read(self, true: Container[int]) -> list[list[int]]:
        """Each cell as a mask over the labels."""
        return [[sum(1 << y for y, v in enumerate(cell) if v in true) for cell in row] for row in self.allows]

"""A table whose cells are the variables of a formula: see encodings/hunts.md."""

from collections.abc import Container, Iterable, Sequence
from itertools import combinations, pairwise, product
from math import comb

from dimsolve.encodings.cells import LabelCondition, condition_for, meets
from dimsolve.encodings.integers import Arithmetic, number, weighted
from dimsolve.encodings.unknown import Unknown
from dimsolve.support.limits import Timer


class UnknownClass(Unknown):
    """`allows[h][x][y]` says that h allows y at x. Each cell is one of `cells`, and a mask is over those."""

    def __init__(
        self, sizes: tuple[int, int, int], cells: Sequence[tuple[int, ...]], memory: int, timer: Timer
    ) -> None:
        super().__init__(sizes, memory, timer)
        self.cells = cells
        self.make_room(4 * self.hypotheses * self.instances * self.labels)
        self.allows = [[self.circuit.new(self.labels) for _ in range(self.instances)] for _ in range(self.hypotheses)]
        self.choices: list[tuple[tuple[int, int], Sequence[int]]] = []  # each with its rank; at most one of them holds
        self._conditions: dict[int, LabelCondition] = {}
        self._within: dict[tuple[int, int], int] = {}
        for cell in (cell for row in self.allows for cell in row):
            if () not in cells:
                self.circuit.add(*cell)
            if max(map(len, cells)) == 1:
                self.circuit.at_most_one.append(cell)

    def within(self, cell: range, mask: int) -> int:
        """Return the literal that says that the cell with these variables is one of the mask."""
        if (cell.start, mask) not in self._within:
            if mask not in self._conditions:
                self._conditions[mask] = condition_for(self.cells, mask, self.labels)
            self._within[cell.start, mask] = meets(self.circuit, cell, self._conditions[mask])
        return self._within[cell.start, mask]

    def choice(self, rank: tuple[int, int], options: int) -> range:
        """Return variables of which at most one holds. A hard case is split by its choices, the lowest rank first."""
        variables = self.circuit.new(options)
        self.circuit.at_most_one.append(variables)
        self.choices.append((rank, variables))
        return variables

    def count(self, literals: Iterable[int], least: int) -> int:
        """Return the literal that says that so many of the literals hold, or more."""
        return Arithmetic(self.circuit).at_least(weighted((literal, 1) for literal in literals), number(least))

    def break_symmetry(self, of_labels: bool) -> None:
        """Put the rows and the columns in order and, with `of_labels`, each column's labels.

        Read row by row, the greatest table of an orbit does not grow when two neighbours are swapped.
        """
        columns = list(zip(*self.allows, strict=True))
        for lines in self.allows, columns:
            self._require_descending([_joined(line) for line in lines])
        if of_labels:
            for column in columns:
                self._require_descending(list(zip(*column, strict=True)))

    def require_rotations(self) -> None:
        """Put the rows in order, and make each row's rotation by one instance a row too."""
        circuit = self.circuit
        self._require_descending([_joined(row) for row in self.allows])
        for row in self.allows:
            self.make_room(self.hypotheses * self.instances * self.labels)
            rotated = _joined([*row[1:], row[0]])
            differs = (circuit.any(list(map(circuit.xor, rotated, _joined(other)))) for other in self.allows)
            circuit.add(-circuit.all(differs))

    def has_distinct_rows(self, least: int) -> int:
        """Return the literal that says that so many rows differ. The rows must be in order."""
        circuit = self.circuit
        neighbours = pairwise(_joined(row) for row in self.allows)
        changes = [circuit.any(list(map(circuit.xor, above, below))) for above, below in neighbours]
        return self.count(changes, least - 1)

    def shatters_a_set(self, size: int) -> int:
        """Return the literal that says that some `size` instances show every pattern of two labels."""
        circuit = self.circuit
        is_total = all(self.cells)  # then one variable says which label a cell has

        def shows(row: Sequence[range], instances: Sequence[int], labels: Sequence[int]) -> int:
            pairs = zip(instances, labels, strict=True)
            return circuit.all([-row[x][0] if y and is_total else row[x][y] for x, y in pairs])

        self.make_room(comb(self.instances, size) * self.hypotheses << size)
        shattered = []
        for instances in combinations(range(self.instances), size):
            self.make_room()
            patterns = product((0, 1), repeat=size)
            shown = [circuit.any([shows(row, instances, labels) for row in self.allows]) for labels in patterns]
            shattered.append(circuit.all(shown))
        return circuit.any(shattered)

    def splits(self) -> list[Sequence[int]]:
        choices = [variables for _, variables in sorted(self.choices, key=lambda pair: pair[0]) if len(variables) > 1]
        return [*choices, *((v, -v) for row in self.allows for v in _joined(row))]

    def legend(self) -> str:
        n, m, labels = self.hypotheses, self.instances, self.labels
        return f"variable 2 + (h * {m} + x) * {labels} + y, up to {1 + n * m * labels}, says that h allows y at x"

    def read(self, true: Container[int]) -> list[list[int]]:
        return [[sum(1 << y for y, v in enumerate(cell) if v in true) for cell in row] for row in self.allows]


def _joined(cells: Iterable[range]) -> list[int]:
    """Return the variables of a row or a column, cell after cell."""
    return [variable for cell in cells for variable in cell]

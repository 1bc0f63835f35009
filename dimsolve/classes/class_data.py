"""What a class holds, apart from the ways to build one. Views and file formats need no more."""

from collections.abc import Hashable, Sequence
from functools import cached_property

from dimsolve.classes.table import Table


class ClassData:
    """A table, with the names of its rows and columns, and its family. An axis that has no names is a `range`."""

    names: Sequence[Hashable]
    instances: Sequence[Hashable]
    table: Table
    family: tuple[frozenset[Hashable], ...] | None

    @property
    def labels(self) -> tuple[Hashable, ...]:
        return self.table.labels

    @property
    def is_multi_label(self) -> bool:
        """Whether some cell holds several labels."""
        return any(len(cell) > 1 for cell in self.table.cells)

    @property
    def is_partial(self) -> bool:
        """Whether some cell is undefined."""
        return () in self.table.cells

    @cached_property
    def cell_sets(self) -> list[frozenset[Hashable]]:
        # For each code of the table, the labels of its cell.
        return [frozenset(self.labels[y] for y in cell) for cell in self.table.cells]

"""Every table of a space, for a condition that may tell any two apart. Run logs number them in this order."""

from collections.abc import Iterator

import numpy as np

from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer
from dimsolve.workbench.orbits import IntArray
from dimsolve.workbench.space import Space

_MOST_BITS = 62  # of a table's number


def can_number(space: Space) -> bool:
    cells = space.hypotheses * space.instances
    return space.labels < 20 and cells <= _MOST_BITS and (space.cell_count**cells).bit_length() <= _MOST_BITS


class OrderedTables:
    """The digits of a table's number are its cells, row by row from the lowest digit."""

    def __init__(self, space: Space) -> None:
        if not can_number(space):
            raise InputError(f"the tables with {space} are too many to list; use the method 'walk'")
        self._shape = space.hypotheses, space.instances
        self._cells = np.array(space.cells(), np.int32)
        self._places = space.cell_count ** np.arange(space.hypotheses * space.instances, dtype=np.int64)

    def count(self) -> int:
        return int(len(self._cells) ** len(self._places))

    def batches(self, size: int, timer: Timer) -> Iterator[IntArray]:
        """Yield every table once, as arrays [table, h, x] of cells with `size` tables each, but for the last."""
        for start in range(0, self.count(), size):
            timer.check()
            numbers = np.arange(start, min(start + size, self.count()), dtype=np.int64)
            yield self._cells[numbers[:, None] // self._places % len(self._cells)].reshape(-1, *self._shape)

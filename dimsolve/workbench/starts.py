"""A user's class as the table from which a hunt's walks begin."""

from collections.abc import Hashable, Sequence
from itertools import cycle, islice
from typing import Any

from dimsolve.classes.hypothesis_class import as_table
from dimsolve.support.bitsets import union
from dimsolve.support.errors import InputError
from dimsolve.workbench.space import Rows, Space, distinct, sizes_text, with_rotations


def read_start(given: Any, spaces: Sequence[Space]) -> Rows:
    """Return a class's distinct rows, or refuse one that some of the spaces do not hold. The first is the smallest.

    Labels from 0 up keep their meaning, and any others are numbered in their order.
    """
    H, space = as_table(given), spaces[0]
    own: dict[Hashable, int] = {y: y for y in range(space.labels)}
    numbers = [own[label] for label in H.labels] if own.keys() >= set(H.labels) else range(len(H.labels))
    sizes = H.table.distinct, len(H.instances), len(H.labels)
    if any(size > most for size, most in zip(sizes, space.sizes, strict=True)):
        raise InputError(f"the start has {sizes_text(*sizes)}, which is more than the hunt's {space}")
    if H.is_partial and not space.partial:
        raise InputError("the start has undefined cells, so the hunt must be partial")
    if H.is_multi_label and space.single_label:
        raise InputError("the start has sets of labels, and the hunt has one label in each cell")
    cells = [union(1 << numbers[y] for y in cell) for cell in H.table.cells]
    rows = distinct([cells[code] for code in row] for row in H.table.codes.tolist())
    if space.cyclic and (len(with_rotations(rows)) > len(rows) or spaces[-1].instances > sizes[1]):
        raise InputError("the start of a cyclic hunt must have the hunt's instances, and the rotations of each row")
    return [list(row) for row in rows]


def fitted(start: Rows, space: Space) -> Rows:
    """Return the rows that a walk changes: the start's, or one of each orbit, repeated to fill the space."""
    count = space.hypotheses
    if space.cyclic:
        spare = -((len(start) - space.hypotheses) // space.instances)
        start = distinct(min(with_rotations([row])) for row in start)
        count = len(start) + spare
    return [list(islice(cycle(row), space.instances)) for row in islice(cycle(start), count)]

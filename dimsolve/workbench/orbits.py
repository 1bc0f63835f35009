"""One table from each orbit under permuting the hypotheses, the instances and each instance's labels.

A table is a multiset of rows, on which the instances and labels act; or it is a multiset of columns, each up to its
labels, on which the hypotheses act. Whichever has the smaller group table is used. A multiset is listed if its sorted
form is the least of its orbit. That still holds when its last item is dropped, so only such prefixes are extended:
orderly generation. Run logs number the tables in this order, so it is part of their format.
"""

from collections.abc import Iterator
from itertools import permutations, product
from math import factorial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimsolve.support.bitsets import members, union
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer
from dimsolve.workbench.space import Space

IntArray = NDArray[np.signedinteger[Any]]

_MOST_ENTRIES = 40_000_000
_LONGEST_SIDE = 1000  # counting takes its square


def _entries(space: Space) -> tuple[float, float]:
    """Return the sizes of the group tables, by rows and by columns."""
    # Sizes are capped where the answer is "too large" anyway.
    n, m, y = (min(size, 30) for size in (space.hypotheses, space.instances, space.labels))
    cells = min(space.cell_count, _MOST_ENTRIES)
    renamings = factorial(y) if space.label_symmetry else 1
    by_rows = cells**m * max(renamings**m * factorial(m), m)
    by_columns = cells**n * max(renamings, n, factorial(n) // renamings)
    return by_rows, by_columns


def can_list(space: Space) -> bool:
    """Say whether the table of symmetries is small enough to build."""
    return (
        space.labels < 32
        and max(space.hypotheses, space.instances) <= _LONGEST_SIDE
        and min(_entries(space)) <= _MOST_ENTRIES
    )


class Orbits:
    """`images[g, i]` is the item to which the symmetry g takes item i, and `items[i]` holds its cells."""

    def __init__(self, space: Space) -> None:
        if not can_list(space):
            raise InputError(f"the classes with {space} are too many to list; use the method 'walk'")
        cells = space.cells()
        number = {cell: i for i, cell in enumerate(cells)}
        orders = permutations(range(space.labels)) if space.label_symmetry else [tuple(range(space.labels))]
        renamings = [
            np.array([number[union(1 << order[y] for y in members(cell))] for cell in cells], np.int32)
            for order in orders
        ]
        by_rows, by_columns = _entries(space)
        self.by_rows = by_rows < by_columns
        width = space.instances if self.by_rows else space.hypotheses  # the cells of an item
        self.size = space.hypotheses if self.by_rows else space.instances  # the items of a table
        places = len(cells) ** np.arange(width, dtype=np.int32)[::-1]
        words = np.arange(len(cells) ** width, dtype=np.int32)[:, None] // places % len(cells)
        shuffles = np.array([places[list(order)] for order in permutations(range(width))])
        if self.by_rows:
            renamed = (
                np.array([renaming[words[:, x]] for x, renaming in enumerate(choice)])
                for choice in product(renamings, repeat=width)
            )
            self.images = np.concatenate([shuffles @ columns for columns in renamed])
        else:
            least = np.min([renaming[words] @ places for renaming in renamings], axis=0)
            kept, item_of = np.unique(least, return_inverse=True)
            words = words[kept]
            self.images = item_of.astype(np.int32)[shuffles @ words.T]
        self.items = np.array(cells, np.int32)[words]

    def count(self) -> int:
        """Count the orbits by Burnside's lemma. The multisets that g fixes follow from its powers' fixed items."""
        powers = self.images
        fixed = []
        for _ in range(self.size):
            fixed.append((powers == np.arange(len(self.items))).sum(axis=1))
            powers = np.take_along_axis(self.images, powers, axis=1)
        total = 0
        kinds, repeats = np.unique(np.transpose(fixed), axis=0, return_counts=True)
        for kind, repeat in zip(kinds.tolist(), repeats.tolist(), strict=True):
            multisets = [1]
            for k in range(1, self.size + 1):
                multisets.append(sum(kind[i] * multisets[k - 1 - i] for i in range(k)) // k)
            total += repeat * multisets[-1]
        return total // len(self.images)

    def batches(self, size: int, timer: Timer | None = None) -> Iterator[IntArray]:
        """Yield every table once, as arrays [table, h, x] of cells with `size` tables each, but for the last."""
        waiting = np.empty((0, self.size), np.int32)
        for multisets in self._multisets(timer or Timer()):
            waiting = np.concatenate([waiting, multisets])
            while len(waiting) >= size:
                yield self._tables(waiting[:size])
                waiting = waiting[size:]
        if len(waiting):
            yield self._tables(waiting)

    def _tables(self, multisets: IntArray) -> IntArray:
        tables: IntArray = self.items[multisets]
        return tables if self.by_rows else tables.transpose(0, 2, 1)

    def _multisets(self, timer: Timer) -> Iterator[IntArray]:
        """Yield the least multiset of each orbit, in lexicographic order."""
        found = np.flatnonzero(self.images.min(axis=0) == np.arange(len(self.items)))[:, None]
        prefixes: list[IntArray] = []
        while True:
            timer.check()
            if found.shape[1] == self.size:
                yield found
            else:
                prefixes.extend(found[::-1])
            if not prefixes:
                return
            found = self._extensions(prefixes.pop())

    def _extensions(self, prefix: IntArray) -> IntArray:
        """Return the least multisets that are `prefix` and one more item.

        A symmetry that moves the prefix raises it first at some item. It lowers the longer multiset if it takes the
        new item below that one, and cannot if above; only a tie needs the whole comparison.
        """
        new = np.arange(prefix[-1], len(self.items))
        longer = np.empty((len(new), len(prefix) + 1), np.int32)
        longer[:, :-1], longer[:, -1] = prefix, new
        images = self.images[:, prefix[-1] :]
        moved = np.sort(self.images[:, prefix], axis=1)
        differs = moved != prefix
        moves = differs.any(axis=1)[:, None]
        floor = np.where(moves, prefix[differs.argmax(axis=1)][:, None], new)
        least = np.asarray((images >= floor).all(axis=0))
        g, i = np.nonzero((images == floor) & moves & least)
        change = np.sort(np.column_stack([moved[g], images[g, i]]), axis=1) - longer[i]
        least[i[change[np.arange(len(i)), (change != 0).argmax(axis=1)] < 0]] = False
        kept: IntArray = longer[least]
        return kept

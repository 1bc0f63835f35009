"""Automorphisms of a graph with coloured vertices and edges, by refining colours and individualising; and orbits.

Every permutation that is returned has been checked on the graph. The search has a limit on its effort, so they may
generate only a subgroup, which costs its users time but never an answer.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from dimsolve.support.hashing import mixed
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive, unwind

Permutation = NDArray[np.intp]
Colours = NDArray[np.uint64]

_EFFORT = 400_000_000  # edges visited, about a second
_OVERHEAD = 20_000  # of one round of refinement, in edges


def orbits(size: int, permutations: Iterable[Permutation], timer: Timer) -> NDArray[np.intp]:
    """Return for each point the number of its orbit, counted from 0."""
    numbers = np.arange(size)
    for images in permutations:
        timer.check()
        numbers = _joined(numbers, images)
    return numbers


def _joined(numbers: NDArray[np.intp], images: Permutation) -> NDArray[np.intp]:
    """Return the numbers of the orbits once this permutation has joined them."""
    links = csr_array((np.ones(len(numbers), np.bool_), (numbers, numbers[images])), shape=[numbers.max() + 1] * 2)
    merged: NDArray[np.intp] = connected_components(links, directed=False)[1].astype(np.intp)
    return merged[numbers]


def automorphisms(graph: Any, kinds: NDArray[np.intp], timer: Timer) -> list[Permutation]:
    """Return generators, given a symmetric sparse matrix of the edges' colours, and the vertices' colours."""
    return _AutomorphismSearch(csr_array(graph), kinds, timer).generators()


class _AutomorphismSearch:
    def __init__(self, graph: Any, kinds: NDArray[np.intp], timer: Timer) -> None:
        self.graph = graph
        self.kinds = kinds
        self.timer = timer
        self.effort = _EFFORT
        self.weights = csr_array((mixed(graph.data) | np.uint64(1), graph.indices, graph.indptr), graph.shape)
        # The first path down to distinct colours, and the vertices from which it chose.
        self.path = [self.refined(mixed(kinds))]
        self.choices: list[Permutation] = []
        while self.effort > 0:
            cell = _smallest_cell(self.path[-1])
            if not len(cell):
                break
            self.choices.append(cell)
            self.path.append(self.refined(self.path[-1], cell[0]))

    def refined(self, colours: Colours, marked: int | None = None) -> Colours:
        """Give the marked vertex a colour of its own, and let neighbours colour each other until no cell splits."""
        if marked is not None:
            colours = colours.copy()
            colours[marked] = ~colours[marked]
        cells_before = 0
        while True:
            cells = len(np.unique(colours))
            if cells <= cells_before:
                return colours
            cells_before = cells
            self.timer.check()
            self.effort -= self.graph.nnz + 20 * len(colours) + _OVERHEAD
            colours = mixed(mixed(colours) + self.weights @ colours)

    def generators(self) -> list[Permutation]:
        """Return generators. The deepest choices come first, so those found already fix the vertices chosen above."""
        found: list[Permutation] = []
        orbit = np.arange(len(self.kinds))
        for depth, (first, *rest) in reversed(list(enumerate(self.choices))):
            tried = [first]
            for vertex in rest:
                if self.effort > 0 and orbit[vertex] not in orbit[tried]:
                    tried.append(vertex)
                    images = unwind(self.extend(self.path[depth], vertex, depth + 1))
                    if images is not None:
                        found.append(images)
                        orbit = _joined(orbit, images)
        return found

    def extend(self, above: Colours, vertex: int, depth: int) -> Recursive[Permutation | None]:
        """Return an automorphism that takes the first path to one through this vertex, if one is found."""
        colours = self.refined(above, vertex)
        wanted = self.path[depth]
        if not np.array_equal(np.sort(colours), np.sort(wanted)):
            return None
        if depth == len(self.choices):
            images = np.empty(len(colours), np.intp)
            images[np.argsort(wanted)] = np.argsort(colours)
            return images if self.is_automorphism(images) else None
        for below in _smallest_cell(colours):
            if self.effort <= 0:
                break
            found: Permutation | None = yield self.extend(colours, below, depth + 1)
            if found is not None:
                return found
        return None

    def is_automorphism(self, images: Permutation) -> bool:
        keeps_kinds = bool((self.kinds[images] == self.kinds).all())
        return keeps_kinds and not (self.graph[images][:, images] != self.graph).nnz


def _smallest_cell(colours: Colours) -> Permutation:
    """Return the fewest vertices that share a colour; none if all differ."""
    values, counts = np.unique(colours, return_counts=True)
    shared = np.flatnonzero(counts > 1)
    if not len(shared):
        return shared
    rarest = values[shared[counts[shared].argmin()]]
    return np.flatnonzero(colours == rarest)

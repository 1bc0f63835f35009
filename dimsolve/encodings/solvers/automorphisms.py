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
from dimsolve.support.limits import Budget
from dimsolve.support.recursion import Recursive, unwind

Permutation = NDArray[np.intp]
Colours = NDArray[np.uint64]

_EFFORT = 400_000_000  # edges visited, about a second
_OVERHEAD = 20_000  # of one round of refinement, in edges


def orbits(size: int, permutations: Iterable[Permutation], budget: Budget) -> NDArray[np.intp]:
    """For each point the number of its orbit, counted from 0."""
    numbers = np.arange(size)
    for images in permutations:
        budget.check()
        numbers = _joined(numbers, images)
    return numbers


def _joined(numbers: NDArray[np.intp], images: Permutation) -> NDArray[np.intp]:
    links = csr_array((np.ones(len(numbers), np.bool_), (numbers, numbers[images])), shape=[numbers.max() + 1] * 2)
    merged: NDArray[np.intp] = connected_components(links, directed=False)[1].astype(np.intp)
    return merged[numbers]


def automorphisms(graph: Any, kinds: NDArray[np.intp], budget: Budget) -> list[Permutation]:
    """Generators, for a symmetric sparse matrix of the edges' colours, and the vertices' colours."""
    return _Search(csr_array(graph), kinds, budget).generators()


class _Search:
    def __init__(self, graph: Any, kinds: NDArray[np.intp], budget: Budget) -> None:
        self.graph, self.kinds, self.budget, self.effort = graph, kinds, budget, _EFFORT
        self.weights = csr_array((mixed(graph.data) | np.uint64(1), graph.indices, graph.indptr), graph.shape)
        # The first path down to distinct colours, and the vertices from which it chose.
        self.path, self.choices = [self.refined(mixed(kinds))], list[Permutation]()
        while self.effort > 0 and len(cell := _smallest_cell(self.path[-1])):
            self.choices.append(cell)
            self.path.append(self.refined(self.path[-1], cell[0]))

    def refined(self, colours: Colours, marked: int | None = None) -> Colours:
        if marked is not None:
            colours = colours.copy()
            colours[marked] = ~colours[marked]
        count = 0
        while count < (count := len(np.unique(colours))):
            self.budget.check()
            self.effort -= self.graph.nnz + 20 * len(colours) + _OVERHEAD
            colours = mixed(mixed(colours) + self.weights @ colours)
        return colours

    def generators(self) -> list[Permutation]:
        """The deepest choices come first, so that those found already fix the vertices chosen above."""
        found: list[Permutation] = []
        orbit = np.arange(len(self.kinds))
        for depth, (first, *rest) in reversed(list(enumerate(self.choices))):
            tried = [first]
            for vertex in rest:
                if self.effort > 0 and orbit[vertex] not in orbit[tried]:
                    tried.append(vertex)
                    if (images := unwind(self.extend(self.path[depth], vertex, depth + 1))) is not None:
                        found.append(images)
                        orbit = _joined(orbit, images)
        return found

    def extend(self, above: Colours, vertex: int, depth: int) -> Recursive[Permutation | None]:
        """An automorphism that takes the first path to one through this vertex."""
        colours, wanted = self.refined(above, vertex), self.path[depth]
        if not np.array_equal(np.sort(colours), np.sort(wanted)):
            return None
        if depth == len(self.choices):
            images = np.empty(len(colours), np.intp)
            images[np.argsort(wanted)] = np.argsort(colours)
            holds = (self.kinds[images] == self.kinds).all() and not (self.graph[images][:, images] != self.graph).nnz
            return images if holds else None
        for below in _smallest_cell(colours):
            if self.effort > 0 and (found := (yield self.extend(colours, below, depth + 1))) is not None:
                return found
        return None


def _smallest_cell(colours: Colours) -> Permutation:
    """The fewest vertices that share a colour; none if all differ."""
    values, counts = np.unique(colours, return_counts=True)
    shared = np.flatnonzero(counts > 1)
    return np.flatnonzero(colours == values[shared[counts[shared].argmin()]]) if len(shared) else shared

"""Classes on a line, a grid, a set of items or a graph."""

from collections.abc import Callable, Hashable, Iterable
from itertools import combinations, permutations, product
from math import factorial
from typing import Any

import numpy as np

from dimsolve.classes.catalog.parts import at_most, binary, capped_comb, capped_power, true_or_false
from dimsolve.classes.coerce import is_graph
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import check_size, in_order, listed
from dimsolve.support.errors import InputError, whole_number


def thresholds(n: int) -> HypothesisClass:
    """The n + 1 thresholds on the points 0..n-1.

    Hypothesis t labels x with 1 if x >= t.

    >>> thresholds(2).rows
    [[1, 1], [0, 1], [0, 0]]
    """
    n = whole_number(n, "n", 1)
    check_size(n + 1, n)
    return binary(np.arange(n) >= np.arange(n + 1)[:, None])


def intervals(n: int, k: int = 1) -> HypothesisClass:
    """Unions of at most k intervals of the points 0..n-1, the empty set included.

    The hypothesis named (a, b, c, d) holds the points with a <= x < b or c <= x < d.

    >>> intervals(2).names
    ((), (0, 1), (0, 2), (1, 2))
    """
    n = whole_number(n, "n", 1)
    k = min(whole_number(k, "k"), (n + 1) // 2)
    check_size(sum(capped_comb(n + 1, 2 * j) for j in range(min(k, 32) + 1)), n)
    ends = [cuts for j in range(k + 1) for cuts in combinations(range(n + 1), 2 * j)]
    inside = np.logical_xor.accumulate(_indicator_rows(ends, n + 1), axis=1)
    return binary(inside[:, :n], names=ends)


def _indicator_rows(sets: list[tuple[int, ...]], n: int) -> Any:
    """Return a row of n flags for each set, which are true at its members."""
    marks = np.zeros((len(sets), n), np.bool_)
    rows = np.repeat(np.arange(len(sets)), list(map(len, sets)))
    marks[rows, [x for members in sets for x in members]] = True
    return marks


def boxes(n: int, d: int = 2) -> HypothesisClass:
    """Axis-parallel boxes in the d-dimensional grid of side n, the empty one included.

    A box is named by a pair (a, b) for each axis, and holds the points with a <= x < b on every one.
    """
    n = whole_number(n, "n", 1)
    d = at_most(d, "d", 64, "the limit", 1)
    check_size(capped_power(capped_comb(n + 1, 2), d) + 1, capped_power(n, d))
    spans = list(combinations(range(n + 1), 2))
    side = np.logical_xor.accumulate(_indicator_rows(list(spans), n + 1), axis=1)[:, :n]
    inside = side
    for _ in range(d - 1):
        inside = np.kron(inside, side)
    rows = np.vstack([np.zeros_like(inside[0]), inside])
    points = product(range(n), repeat=d)
    return binary(rows, names=[(), *product(spans, repeat=d)], instances=points)


def subsets(n: int, k: int) -> HypothesisClass:
    """The subsets of exactly k of the points 0..n-1."""
    n = whole_number(n, "n", 1)
    k = at_most(k, "k", n, "n")
    check_size(capped_comb(n, k), n)
    members = list(combinations(range(n), k))
    return binary(_indicator_rows(members, n), names=members)


def all_functions(n: int, labels: int = 2) -> HypothesisClass:
    """Every function from the points 0..n-1 to the labels 0..labels-1."""
    n = whole_number(n, "n", 1)
    labels = whole_number(labels, "labels", 1)
    check_size(capped_power(labels, n), n)
    numbers = np.arange(labels**n)
    digits = [(numbers // labels**place % labels).astype(np.min_scalar_type(labels)) for place in reversed(range(n))]
    return HypothesisClass(np.column_stack(digits))


def total_orders(n: int) -> HypothesisClass:
    """The orders of n items; the instance (a, b) asks whether a comes before b.

    An order is named by its ranks: entry i is the rank of item i, from 1. One item has the one instance (0, 0).
    """
    n = whole_number(n, "n", 1)
    check_size(factorial(min(n, 20)), capped_comb(n, 2))
    names = list(permutations(range(1, n + 1)))
    pairs = list(combinations(range(n), 2)) or [(0, 0)]
    ranks = np.array(names, np.uint8)
    a, b = np.array(pairs).T
    return binary(ranks[:, a] < ranks[:, b], names=names, instances=pairs)


# For a parameter n: the number of vertices, and whether the vertices u and v are adjacent.
_GRAPHS: dict[str, tuple[Callable[[int], int], Callable[[Any, Any, int], Any]]] = {
    "path": (lambda n: n, lambda u, v, n: abs(u - v) == 1),
    "cycle": (lambda n: n, lambda u, v, n: (abs(u - v) == 1) | (abs(u - v) == max(n - 1, 1))),
    "complete": (lambda n: n, lambda u, v, n: u != v),
    "star": (lambda n: n, lambda u, v, n: (u == 0) != (v == 0)),
    "grid": (lambda n: n * n, lambda u, v, n: abs(u // n - v // n) + abs(u % n - v % n) == 1),
    "hypercube": (lambda n: capped_power(2, n), lambda u, v, n: (u != v) & ((u ^ v) & ((u ^ v) - 1) == 0)),
    "half": (lambda n: 2 * n, lambda u, v, n: ((u < n) != (v < n)) & (abs(u - v) >= n)),
}


def neighbourhoods(graph: Any, n: int | None = None, *, closed: bool = False) -> HypothesisClass:
    """The neighbourhoods in a graph: a list of edges, or path, cycle, complete, star, grid, hypercube or half with n.

    `graph` may also be what `HypothesisClass.from_graph` takes. With `closed`, a vertex is its own neighbour.
    The grid has n² vertices, the hypercube 2^n, the half graph 2n, and the other named graphs n.

    >>> neighbourhoods("path", 3) == neighbourhoods([(0, 1), (1, 2)])
    True
    """
    closed = true_or_false(closed, "closed")
    if isinstance(graph, str):
        if graph not in _GRAPHS:
            raise InputError(f"unknown graph {graph!r}; the named graphs are {', '.join(_GRAPHS)}")
        n = whole_number(n, "n", 1)
        count, adjacent = _GRAPHS[graph]
        check_size(count(n), count(n))
        vertices = np.arange(count(n))
        rows = np.array([adjacent(u, vertices, n) for u in vertices])
        if closed:
            np.fill_diagonal(rows, True)
        return binary(rows)
    if n is not None:
        raise InputError("n belongs to a named graph, such as neighbourhoods('cycle', 8)")
    if is_graph(graph):
        return HypothesisClass.from_graph(graph, closed=closed)
    return HypothesisClass.from_graph(_adjacency(graph), closed=closed)


def _adjacency(edges: Iterable[Any]) -> dict[Hashable, set[Hashable]]:
    """Return the neighbours of each vertex, with the vertices in order."""
    neighbours: dict[Hashable, set[Hashable]] = {}
    for i, edge in enumerate(listed(edges, "edges")):
        try:
            u, v = listed(edge, "an edge")
            neighbours.setdefault(u, set()).add(v)
            neighbours.setdefault(v, set()).add(u)
        except (TypeError, ValueError):
            raise InputError(f"edge {i} is not a pair of vertices: {edge!r:.60}") from None
    return {vertex: neighbours[vertex] for vertex in in_order(neighbours)}

"""Exact systems of equations, and the automorphisms of graphs."""

from random import Random

import networkx
import numpy as np
import pytest

from dimsolve import LimitReached
from dimsolve.encodings.solvers import elimination
from dimsolve.encodings.solvers.automorphisms import automorphisms, orbits
from dimsolve.encodings.solvers.elimination import solve_system
from dimsolve.support.limits import Timer


@pytest.mark.parametrize("core", [0, 400])
@pytest.mark.parametrize("seed", range(20))
def test_a_system_is_solved_exactly_or_found_singular(seed, core, monkeypatch):
    monkeypatch.setattr(elimination, "_LARGEST_CORE", core)
    rng, size = Random(seed), 12
    matrix = [[rng.choice([1, 2, -1]) * (rng.random() < 0.15 + seed / 40) for _ in range(size)] for _ in range(size)]
    if seed % 5 == 4:
        matrix[0] = [a + b for a, b in zip(matrix[1], matrix[2], strict=True)]
    right = [rng.randint(-3, 3) for _ in matrix]
    found = solve_system([dict(enumerate(row)) for row in matrix], right, 1 << 30, Timer())
    assert (found is None) == (np.linalg.matrix_rank(matrix) < size)
    assert found is None or [sum(a * found[j] for j, a in enumerate(row)) for row in matrix] == right


def test_elimination_heeds_the_memory_limit():
    with pytest.raises(LimitReached, match="memory"):
        solve_system([{0: 1, 1: 1}, {0: 1, 1: 2}], [1, 1], 1, Timer())


@pytest.mark.parametrize(
    ("graph", "order", "count"),
    [
        (networkx.petersen_graph(), 120, 1),
        (networkx.frucht_graph(), 1, 12),  # regular, so refinement alone tells no vertices apart
        (networkx.disjoint_union_all(map(networkx.cycle_graph, (3, 3, 6))), 72 * 12, 2),
        (networkx.path_graph(5), 2, 3),
    ],
)
def test_the_generators_give_the_whole_group(graph, order, count):
    size = len(graph)
    generators = automorphisms(networkx.to_scipy_sparse_array(graph), np.zeros(size, int), Timer())
    group = [tuple(range(size))]
    for element in group:
        group += {tuple(generator[list(element)]) for generator in generators}.difference(group)
    assert len(group) == order
    assert all(graph.has_edge(g[a], g[b]) for g in generators for a, b in graph.edges)
    assert orbits(size, generators, Timer()).max() + 1 == count

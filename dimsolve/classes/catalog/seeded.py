"""Seeded random classes. A seed gives the same class in every release, and rows may repeat."""

from collections.abc import Callable
from itertools import combinations
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.catalog.parts import at_most, binary, capped_comb, true_or_false
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import check_size
from dimsolve.support.errors import InputError, whole_number

MAX_LABELS = 1 << 20

# Up to this many possible cells, one draw picks from a list of them. Changing it would change the classes.
_LISTED = 100_000
_BLOCK = 1 << 20


def _stream(seed: int) -> "np.random.RandomState":  # in quotes, since NumPy loads it on first use
    """Return a generator whose stream NumPy promises never to change. It is that of `random.Random(seed).random()`."""
    return np.random.RandomState([at_most(seed, "seed", 2**32 - 1, "2^32 - 1")])


def _draw(hypotheses: int, instances: int, seed: int, cell: Callable[[NDArray[np.float64]], Any]) -> NDArray[Any]:
    """Make each cell from one uniform number, row by row, in blocks that keep memory low."""
    hypotheses = whole_number(hypotheses, "hypotheses", 1)
    instances = whole_number(instances, "instances", 1)
    check_size(hypotheses, instances)
    stream = _stream(seed)
    cells = hypotheses * instances
    blocks = [cell(stream.random_sample(min(_BLOCK, cells - start))) for start in range(0, cells, _BLOCK)]
    return np.concatenate(blocks).reshape(hypotheses, instances)


def _choices(hypotheses: int, instances: int, seed: int, count: int) -> NDArray[Any]:
    return _draw(hypotheses, instances, seed, lambda u: (u * count).astype(np.min_scalar_type(count)))


def _coins(hypotheses: int, instances: int, seed: int, density: float) -> NDArray[Any]:
    if not isinstance(density, Real) or not 0 <= float(density) <= 1:
        raise InputError(f"density must be a number from 0 to 1, not {density!r}")
    return _draw(hypotheses, instances, seed, lambda u: u < float(density))


def random_binary(hypotheses: int, instances: int, density: float = 0.5, seed: int = 0) -> HypothesisClass:
    """Each cell is 1 with probability density, and otherwise 0."""
    return binary(_coins(hypotheses, instances, seed, density))


def random_multiclass(hypotheses: int, instances: int, labels: int, seed: int = 0) -> HypothesisClass:
    """Each cell is one of the labels 0..labels-1, drawn uniformly."""
    labels = at_most(labels, "labels", MAX_LABELS, "the limit", 1)
    return HypothesisClass(_choices(hypotheses, instances, seed, labels), labels=range(labels))


def random_multilabel(
    hypotheses: int, instances: int, labels: int, size: int | None = None, seed: int = 0
) -> HypothesisClass:
    """Each cell is a set of size labels, drawn uniformly; without size, any set that is not empty.

    >>> random_multilabel(1, 2, 4, 2).rows
    [[frozenset({2, 3}), frozenset({1, 3})]]
    """
    labels = at_most(labels, "labels", MAX_LABELS, "the limit", 1)
    sizes = range(1, labels + 1) if size is None else [at_most(size, "size", labels, "labels", 1)]
    largest = size or labels
    if sum(capped_comb(labels, k) for k in sizes[:20]) <= _LISTED and largest <= 100:
        sets = [frozenset(chosen) for k in sizes for chosen in combinations(range(labels), k)]
        return HypothesisClass._from_codes(_choices(hypotheses, instances, seed, len(sets)), sets, labels=range(labels))
    check_size(whole_number(hypotheses, "hypotheses", 1), whole_number(instances, "instances", 1))
    if hypotheses * instances * largest > 20_000_000:
        raise InputError("the class is too large: its distinct sets hold more than the limit of 20,000,000 labels")
    stream = _stream(seed)

    def cell() -> frozenset[int]:
        chosen: set[int] = set()
        if size is None:
            while not chosen:
                chosen.update(np.flatnonzero(stream.random_sample(labels) < 0.5).tolist())
        else:
            while len(chosen) < size:
                chosen.add(int(stream.random_sample() * labels))
        return frozenset(chosen)

    return HypothesisClass([[cell() for _ in range(instances)] for _ in range(hypotheses)], labels=range(labels))


def random_graph(n: int, density: float = 0.5, seed: int = 0, *, closed: bool = False) -> HypothesisClass:
    """The neighbourhoods in a graph on n vertices that has each edge with probability density."""
    upper = np.triu(_coins(whole_number(n, "n", 1), n, seed, density), 1)
    adjacent = upper | upper.T
    np.fill_diagonal(adjacent, true_or_false(closed, "closed"))
    return binary(adjacent)

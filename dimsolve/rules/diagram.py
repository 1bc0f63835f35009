"""A binary decision diagram of one side's constraints, from which its members are counted, listed and sampled."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimsolve.encodings.circuit import FALSE, TRUE, Bits, Subcircuit
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

_MOST_STEPS = 200_000


class Diagram:
    """Tests the bits in `order`. Nodes are signed like literals. It raises `LimitReached` if it grows too large."""

    def __init__(self, constraint: Subcircuit, order: Sequence[int], timer: Timer) -> None:
        self.order = order
        self._timer = timer
        self._nodes = [(len(order), TRUE, TRUE)] * 2  # a level, and the children for 0 and 1
        self._unique: dict[tuple[int, int, int], int] = {}
        self._conjunctions: dict[tuple[int, int], int] = {}
        tests = {bit: self._node(level, FALSE, TRUE) for level, bit in enumerate(order)}
        try:
            (root,) = constraint.copy(self, [tests[bit] for bit in range(len(order))])
        except RecursionError:
            raise LimitReached("memory") from None
        # Layer by layer, with no level skipped: children[level][i] are the positions of node i's in the next layer.
        self.children = []
        layer = {root: 0}
        for level in range(len(order)):
            below: dict[int, int] = {}
            pairs = [[below.setdefault(child, len(below)) for child in self._split(node, level)] for node in layer]
            self.children.append(np.array(pairs))
            layer = below
        counts = np.array([1 if node == TRUE else 0 for node in layer], object)
        self.counts: list[NDArray[Any]] = []  # the members under each child
        for children in reversed(self.children):
            self.counts.insert(0, counts[children])
            counts = counts[children].sum(axis=1)
        self.count: int = counts[0]
        del self._nodes, self._unique, self._conjunctions, self._timer

    def members(self) -> Bits:
        """Return every member."""
        found = np.zeros((1, len(self.order)), np.bool_)
        at = np.zeros(1, np.intp)  # the node that each row has reached
        for bit, children, counts in zip(self.order, self.children, self.counts, strict=True):
            rows, values = np.nonzero((counts > 0)[at])
            found, at = found[rows], children[at[rows], values]
            found[:, bit] = values
        return found

    def sample(self, size: int, random: np.random.Generator) -> Bits:
        """Draw members uniformly, with repeats."""
        found = np.zeros((size, len(self.order)), np.bool_)
        at = np.zeros(size, np.intp)
        for bit, children, counts in zip(self.order, self.children, self.counts, strict=True):
            chances = np.array([one / max(1, zero + one) for zero, one in counts])
            found[:, bit] = random.random(size) < chances[at]
            at = children[at, found[:, bit].astype(np.intp)]
        return found

    def all(self, literals: Iterable[int]) -> int:
        deepest_first = sorted(literals, key=lambda node: -self._nodes[abs(node)][0])
        return reduce(self._and, deepest_first, TRUE)

    def xor(self, a: int, b: int) -> int:
        return self._and(-self._and(a, b), -self._and(-a, -b))

    def _and(self, a: int, b: int) -> int:
        if FALSE in (a, b) or a == -b:
            return FALSE
        if TRUE in (a, b) or a == b:
            return b if a == TRUE else a
        key = (a, b) if a < b else (b, a)
        if key not in self._conjunctions:
            self._timer.check()
            if len(self._conjunctions) > _MOST_STEPS:
                raise LimitReached("memory")
            level = min(self._nodes[abs(a)][0], self._nodes[abs(b)][0])
            (a0, a1), (b0, b1) = self._split(a, level), self._split(b, level)
            self._conjunctions[key] = self._node(level, self._and(a0, b0), self._and(a1, b1))
        return self._conjunctions[key]

    def _split(self, node: int, level: int) -> tuple[int, int]:
        """Return what is left of a node if the bit of this level is 0, and if it is 1."""
        own_level, zero, one = self._nodes[abs(node)]
        if own_level > level:
            return node, node
        return (zero, one) if node > 0 else (-zero, -one)

    def _node(self, level: int, zero: int, one: int) -> int:
        if zero == one:
            return one
        if one < 0:
            return -self._node(level, -zero, -one)
        if (level, zero, one) not in self._unique:
            self._unique[level, zero, one] = len(self._nodes)
            self._nodes.append((level, zero, one))
        return self._unique[level, zero, one]

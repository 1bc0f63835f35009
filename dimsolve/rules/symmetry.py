"""Interchangeable variables. If a swap maps the rule and a space to themselves, the instances may be kept in order.

The swaps that are tried exchange two positions in all arrays of one length, on both sides. The solver proves each.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from dimsolve.encodings.circuit import Bits
from dimsolve.encodings.solvers.query import Query
from dimsolve.rules.domain import Shape, Side
from dimsolve.rules.rule import Rule
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget

_PROOF_SECONDS = 0.5


class Symmetry:
    def __init__(self, rule: Rule, engine: str) -> None:
        self.rule, self.engine = rule, engine
        self._arrays = [_arrays(side) for side in (rule.hypotheses, rule.instances)]
        self._proved: dict[tuple[int, int, int], bool] = {}

    def ordered(self, hypotheses: Bits, needs: NDArray[np.int64], budget: Budget) -> Iterator[tuple[range, range]]:
        """Pairs of variables of an instance, as its bits: if some instance wins, so does one with first ≥ second."""

        def sorted_rows(order: Sequence[int]) -> bytes:
            rows = np.column_stack([np.packbits(hypotheses[:, order], axis=1), needs])
            return rows[np.lexsort(rows.T)].tobytes()

        own = sorted_rows(range(hypotheses.shape[1]))
        for length, (first, *_) in self._arrays[1].items():
            lasts: list[int] = []  # the last position of each group of interchangeable ones
            for j in range(length):
                for i in reversed(lasts):
                    budget.check()
                    if sorted_rows(self._swap(0, length, i, j)) == own and self._keeps_rule(length, i, j, budget):
                        yield first[i], first[j]
                        lasts.remove(i)
                        break
                lasts.append(j)

    def _swap(self, side: int, length: int, i: int, j: int) -> list[int]:
        order = list(range((self.rule.hypotheses, self.rule.instances)[side].width))
        for array in self._arrays[side].get(length, ()):
            for a, b in zip(array[i], array[j], strict=True):
                order[a], order[b] = b, a
        return order

    def _keeps_rule(self, length: int, i: int, j: int, budget: Budget) -> bool:
        """Whether the swap takes each instance to an instance, and leaves every cell as it was."""
        if (length, i, j) not in self._proved:
            rule, query = self.rule, Query(self.engine)
            circuit, pair = query.circuit, (rule.hypotheses.new(query), rule.instances.new(query))
            h, x = ([bits[b] for b in self._swap(side, length, i, j)] for side, bits in enumerate(pair))
            changes = map(circuit.xor, rule.code_reader.copy(circuit, *pair), rule.code_reader.copy(circuit, h, x))
            query.require(*changes, -rule.instances.constraint.copy(circuit, x)[0])
            try:
                self._proved[length, i, j] = not query.solve(budget.part(_PROOF_SECONDS))
            except LimitReached:
                budget.check()
                self._proved[length, i, j] = False
        return self._proved[length, i, j]


def _arrays(side: Side) -> dict[int, list[list[range]]]:
    """By length, the innermost arrays of variables with one range; each variable is given as its bits."""
    starts = [0, *accumulate(side.widths)]
    found: dict[int, list[list[range]]] = defaultdict(list)

    def walk(shape: Shape, at: int) -> int:
        if shape is None:
            return at + 1
        if all(part is None for part in shape) and len(set(side.ranges[at : at + len(shape)])) == 1:
            found[len(shape)].append([range(starts[v], starts[v + 1]) for v in range(at, at + len(shape))])
        for part in shape:
            at = walk(part, at)
        return at

    walk(side.shape, 0)
    return dict(found)

"""Interchangeable variables. If a swap maps the rule and a space to themselves, the instances may be kept in order.

The swaps that are tried exchange two positions in all arrays of one length, on both sides. The solver proves each.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimsolve.encodings.circuit import Bits
from dimsolve.encodings.solvers.query import Query
from dimsolve.rules.domain import Shape, Side
from dimsolve.rules.rule import Rule
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

_PROOF_SECONDS = 0.5


class _Swap(NamedTuple):
    """The exchange of positions i and j in every array of this length."""

    length: int
    i: int
    j: int


class Swaps:
    """The swaps of a rule. Whether one keeps the rule is proved once, and remembered."""

    def __init__(self, rule: Rule, engine: str) -> None:
        self.rule = rule
        self.engine = engine
        self._arrays = {side: _arrays(side) for side in (rule.hypotheses, rule.instances)}
        self._proved: dict[_Swap, bool] = {}

    def ordered(self, hypotheses: Bits, needs: NDArray[np.int64], timer: Timer) -> Iterator[tuple[range, range]]:
        """Yield the bits of two variables of an instance: if some instance wins, so does one with first ≥ second."""

        def sorted_rows(order: Sequence[int]) -> bytes:
            rows = np.column_stack([np.packbits(hypotheses[:, order], axis=1), needs])
            return rows[np.lexsort(rows.T)].tobytes()

        own = sorted_rows(range(hypotheses.shape[1]))
        for length, (first, *_) in self._arrays[self.rule.instances].items():
            lasts: list[int] = []  # the last position of each group of interchangeable ones
            for j in range(length):
                for i in reversed(lasts):
                    timer.check()
                    swap = _Swap(length, i, j)
                    keeps_rows = sorted_rows(self._swapped_bits(self.rule.hypotheses, swap)) == own
                    if keeps_rows and self._keeps_rule(swap, timer):
                        yield first[i], first[j]
                        lasts.remove(i)
                        break
                lasts.append(j)

    def _swapped_bits(self, side: Side, swap: _Swap) -> list[int]:
        """Return the side's bits in the order that the swap leaves them in."""
        order = list(range(side.width))
        for array in self._arrays[side].get(swap.length, ()):
            for a, b in zip(array[swap.i], array[swap.j], strict=True):
                order[a], order[b] = b, a
        return order

    def _keeps_rule(self, swap: _Swap, timer: Timer) -> bool:
        """Return whether the swap is proved to take each instance to an instance, and to leave every cell as it was."""
        if swap not in self._proved:
            rule = self.rule
            query = Query(self.engine)
            circuit = query.circuit
            h, x = rule.hypotheses.new(query), rule.instances.new(query)
            swapped_h = [h[bit] for bit in self._swapped_bits(rule.hypotheses, swap)]
            swapped_x = [x[bit] for bit in self._swapped_bits(rule.instances, swap)]
            before = rule.code_reader.copy(circuit, h, x)
            after = rule.code_reader.copy(circuit, swapped_h, swapped_x)
            query.require(*map(circuit.xor, before, after), -rule.instances.contains(circuit, swapped_x))
            try:
                self._proved[swap] = not query.solve(timer.part(_PROOF_SECONDS))
            except LimitReached:
                timer.check()
                self._proved[swap] = False
        return self._proved[swap]


def _arrays(side: Side) -> dict[int, list[list[range]]]:
    """Return, by length, the innermost arrays of variables with one range; each variable is given as its bits."""
    starts = [0, *accumulate(side.widths)]
    found: dict[int, list[list[range]]] = defaultdict(list)

    def walk(shape: Shape, at: int) -> int:
        """Note the arrays in a shape whose first variable is number `at`, and return the number after its last."""
        if shape is None:
            return at + 1
        if all(part is None for part in shape) and len(set(side.ranges[at : at + len(shape)])) == 1:
            found[len(shape)].append([range(starts[v], starts[v + 1]) for v in range(at, at + len(shape))])
        for part in shape:
            at = walk(part, at)
        return at

    walk(side.shape, 0)
    return dict(found)

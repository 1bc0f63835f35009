"""The method to beat: memoised search on Python integers with the counting bound, the most even instance first.

It is the best that public scripts for the Littlestone dimension do, carried over to the five deterministic models.
It takes nothing from dimsolve, so it also checks the values.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import Any

Labels = frozenset[Hashable]
# For each prediction, the survivors of each reply that makes it wrong.
Round = list[list[int]]


def _holders(column: Sequence[Labels]) -> dict[Labels, int]:
    digits: dict[Labels, bytearray] = defaultdict(lambda: bytearray(b"0") * len(column))
    for h, cell in enumerate(column):
        digits[cell][h] = ord("1")
    return {cell: int(row, 2) for cell, row in digits.items()}


class Baseline:
    """The constructor prepares the bitsets, so that `solve` is the search alone."""

    def __init__(self, rows: list[list[Any]], model: str, family: Sequence[Labels] | None) -> None:
        table = list({tuple(c if isinstance(c, frozenset) else frozenset([c]) for c in row): 0 for row in rows})
        self.model, self.everyone = model, (1 << len(table)) - 1
        columns = [_holders(column) for column in zip(*table, strict=True)]
        labels = frozenset().union(*(cell for column in columns for cell in column), *family or ())
        self.allows = [{y: sum(m for cell, m in column.items() if y in cell) for y in labels} for column in columns]
        self.halves = model != "SLdim"  # each mistake takes twice the hypotheses, and not only one more
        self.search: Any
        if model == "LDunknown":
            self.game = "offsets"
            self.search = cache(self._offsets)
        elif model == "Ldim" and len(labels) <= 2:
            self.game = "splits"
            self.sides = [min(column.values()) for column in columns]
            self.search = cache(self._splits)
        else:
            self.game = "covers"
            self.rounds = [self._round(*pair, family or ()) for pair in zip(columns, self.allows, strict=True)]
            self.search = cache(self._covers)

    def _round(
        self, column: dict[Labels, int], allows: dict[Hashable, int], family: Sequence[Labels]
    ) -> tuple[list[int], Round]:
        if self.model == "LDknown":
            wrong = [[mask & ~allows[p] for mask in allows.values()] for p in allows]
        else:
            shown = {s: sum(allows[y] for y in s) for s in family} if self.model == "SLdim" else column
            wrong = [[mask for s, mask in shown.items() if p not in s] for p in allows]
        masks = list({mask: 0 for replies in wrong for mask in replies if mask})
        return masks, [[masks.index(mask) for mask in replies if mask] for replies in wrong]

    def solve(self, proved: Callable[[int], None] = lambda depth: None) -> int:
        depth = 0
        while self.search((self.everyone,) if self.model == "LDunknown" else self.everyone, depth + 1):
            depth += 1
            proved(depth)
        return depth

    @property
    def states(self) -> int:
        return int(self.search.cache_info().misses)

    def _splits(self, space: int, depth: int) -> bool:
        if not depth:
            return True
        size, need, found = space.bit_count(), 1 << depth - 1, []
        for side in self.sides:
            count = (space & side).bit_count()
            if need <= count <= size - need:
                found.append((count, space & side) if count + count <= size else (size - count, space & ~side))
        found.sort(key=lambda pair: -pair[0])
        return any(self.search(light, depth - 1) and self.search(space - light, depth - 1) for _, light in found)

    def _covers(self, space: int, depth: int) -> bool:
        if not depth:
            return True
        need, found = 1 << depth - 1 if self.halves else depth, []
        for masks, wrong in self.rounds:
            sizes = [(space & mask).bit_count() for mask in masks]
            if max(sizes, default=0) < need:
                continue
            demands = []
            for replies in wrong:
                heavy = [(sizes[r], space & masks[r]) for r in replies if sizes[r] >= need]
                if not heavy:
                    break
                demands.append(sorted(heavy, reverse=True))
            else:
                found.append(sorted(demands))
        return self._any_instance(found, depth - 1)

    def _offsets(self, levels: tuple[int, ...], depth: int) -> bool:
        """`levels[j]` holds the hypotheses of offset j or more."""
        if len(levels) > depth:
            return True
        if len(levels) > 1 and levels[0] == levels[1]:
            return bool(self.search(levels[1:], depth - 1))

        def weight(mask: int) -> int:
            return sum((level & mask).bit_count() << max(j - 1, 0) for j, level in enumerate(levels))

        def child(kept: int, charged: int) -> tuple[int, ...]:
            raised = zip((*levels, 0), (0, *levels), strict=True)
            return tuple(level for high, low in raised if (level := high & kept | low & charged))

        found = []
        for allows in self.allows:
            labels = sorted(((weight(mask), mask) for mask in allows.values()), reverse=True)
            demands = []
            for _, right in labels:
                heavy = [
                    (own + extra, mask, mask & ~right)
                    for own, mask in labels
                    if own >> depth - 1 and (extra := weight(mask & ~right)) and (own + extra) >> depth
                ]
                if not heavy:
                    break
                demands.append(heavy)
            else:
                found.append(sorted(sorted(((w, child(a, b)) for w, a, b in d), reverse=True) for d in demands))
        return self._any_instance(found, depth)

    def _any_instance(self, found: list[list[list[tuple[int, Any]]]], depth: int) -> bool:
        """For each instance, each prediction's (weight, child) pairs; the hardest prediction comes first."""
        found.sort(key=lambda demands: -demands[0][0][0])
        return any(all(any(self.search(c, depth) for _, c in replies) for replies in demands) for demands in found)

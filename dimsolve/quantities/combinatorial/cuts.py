"""The search for a set of cuts that the class shatters, for Natarajan and Graph."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from dimsolve.classes.splits import Splits
from dimsolve.engines.choice import has_kernel, make_settings
from dimsolve.proofs.witnesses import Occurrence
from dimsolve.quantities.combinatorial.search import DirectSearch
from dimsolve.quantities.quantity import Options
from dimsolve.quantities.shattering import Cut, most_even_first, shatter
from dimsolve.support.bitsets import lowest, to_flags
from dimsolve.support.limits import Timer

_FEWEST_FOR_THE_KERNEL = 2000  # rows times cuts; below that, Python has finished before the kernel has started


class _Compiled(NamedTuple):
    """The kernel's search among the cuts that can be in a set of `size` or more."""

    size: int
    cuts: Sequence[Cut]
    find: Callable[[int, Timer], Sequence[int]]


class CutSearch(DirectSearch):
    """Its pattern has a row for each choice of sides: first that on every first side, and last that on no first side.

    If every row is on a side of every cut, this is VC of a binary class, which the kernel solves.
    """

    def __init__(self, splits: Splits, options: Options) -> None:
        super().__init__(splits, options)
        self._compiled: _Compiled | None = None

    @abstractmethod
    def sides(self, parts: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Yield the ways to cut the class at one instance, given some of its parts."""

    def find(self, value: int, timer: Timer) -> Occurrence | None:
        chosen = self._shattered(value, timer) if value else ()
        if len(chosen) < value:
            return None
        blocks = [self.splits.everyone]
        for _, *sides in sorted(chosen):
            blocks = [block & side for block in blocks for side in sides]
        return Occurrence(sorted(x for x, _, _ in chosen), list(map(lowest, blocks)))

    def _shattered(self, size: int, timer: Timer) -> Sequence[Cut]:
        everyone = self.splits.everyone
        if self._compiled is None or size < self._compiled.size:
            cuts = self._cuts(1 << (size - 1), timer)
            is_binary = all(one | other == everyone for _, one, other in cuts)
            if not (is_binary and has_kernel() and len(cuts) * self.splits.size >= _FEWEST_FOR_THE_KERNEL and size > 1):
                return shatter([everyone], cuts, size, timer)
            self._compiled = _Compiled(size, cuts, self._in_kernel(cuts, timer))
        return [self._compiled.cuts[i] for i in self._compiled.find(size, timer)]

    def _cuts(self, least: int, timer: Timer) -> list[Cut]:
        """Return the cuts that have so many rows on each side."""
        cuts = []
        for x, parts in self.splits.distinct:
            for one, other in self.sides([part for part in parts if part.bit_count() >= least]):
                timer.check()
                cuts.append((x, one, other))
                self.splits.make_room(len(cuts))
        return most_even_first(cuts)

    def _in_kernel(self, cuts: Sequence[Cut], timer: Timer) -> Callable[[int, Timer], Sequence[int]]:
        from dimsolve.engines.search import set_finder

        self.splits.make_room(8 * len(cuts))  # a byte for each bit
        codes = np.empty((self.splits.size, len(cuts)), np.uint8)
        for i, (_, _, other) in enumerate(cuts):
            timer.check()
            codes[:, i] = to_flags(other, self.splits.size)
        return set_finder(codes, make_settings("search", self.splits.memory, self.options.threads), timer)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_compiled": None}

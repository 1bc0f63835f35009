"""The eluder dimension."""

from collections.abc import Sequence
from functools import cache

from dimsolve.classes.splits import Split, Splits, narrowed
from dimsolve.encodings.unknown_words import CUBE, Subcube, Words
from dimsolve.proofs.witnesses import Occurrence
from dimsolve.quantities.combinatorial.parameter import CombinatorialParameter
from dimsolve.quantities.combinatorial.search import DirectSearch, Memo
from dimsolve.quantities.quantity import Options
from dimsolve.support.bitsets import lowest
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive, unwind


class _EluderSearch(DirectSearch):
    def __init__(self, splits: Splits, options: Options) -> None:
        super().__init__(splits, options)
        self._most = Memo[int](splits.room)

    def find(self, value: int, timer: Timer) -> Occurrence | None:
        return unwind(self._grow(self.splits.everyone, self.splits.distinct, value, timer))

    def _grow(self, rows: int, splits: Sequence[Split], more: int, timer: Timer) -> Recursive[Occurrence | None]:
        """Find `more` examples, and then as many as the first choices allow."""
        timer.check()
        splits = narrowed(splits, rows)
        if more <= 0 and not splits:
            return Occurrence((), [lowest(rows)])
        if len(splits) >= more:
            sized = [(size, x, part) for x, parts in splits for part in parts if (size := part.bit_count()) >= more]
            refuted: list[int] = []
            for _, x, left in sorted(sized, reverse=True):
                if any(left & larger == left for larger in refuted):  # fewer rows never allow more
                    continue
                if self._most.get(left, more) >= more - 1:
                    found = yield self._grow(left, splits, more - 1, timer)
                    if found is not None:
                        return Occurrence((x, *found.instances), (lowest(rows ^ left), *found.rows))
                refuted.append(left)
        self._most.remember(rows, min(more - 1, len(splits)))
        return None


class Eluder(CombinatorialParameter):
    """The length of the longest sequence of one row's examples of which each removes a row."""

    name = "Eluder"
    caption = "The last hypothesis gives the examples, from left to right, and they remove the others in turn."
    is_largest = True
    search = _EluderSearch

    def reaches(self, words: Words, value: int) -> int:
        circuit = words.circuit

        @cache
        def goes_on(cube: Subcube) -> int:
            if cube.fixed.bit_count() == value:
                return words.has(cube)
            rounds = [[words.splits(cube, x), circuit.any(map(goes_on, cube.halves(x)))] for x in words.free(cube)]
            return circuit.any(map(circuit.all, rounds))

        return goes_on(CUBE)

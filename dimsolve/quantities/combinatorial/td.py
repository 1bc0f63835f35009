"""The teaching dimension."""

from dimsolve.classes.splits import Splits
from dimsolve.encodings.unknown_words import Words
from dimsolve.proofs.witnesses import Teaching
from dimsolve.quantities.combinatorial.parameter import CombinatorialParameter
from dimsolve.quantities.combinatorial.search import DirectSearch
from dimsolve.quantities.combinatorial.specifying import Sets, specify
from dimsolve.quantities.quantity import Options
from dimsolve.support.limits import Timer


class _TeachingSearch(DirectSearch):
    def __init__(self, splits: Splits, options: Options) -> None:
        super().__init__(splits, options)
        self._smallest: Sets = {}  # that have been found

    def find(self, value: int, timer: Timer) -> Teaching | None:
        for row in range(self.splits.size):
            if row not in self._smallest or len(self._smallest[row]) > value:
                found = specify(self.splits, row, self.splits.everyone, value, timer)
                if found is None:
                    self.hard_rows = 1 << row
                    return None
                self._smallest[row] = found
        return Teaching(dict(self._smallest))


class TD(CombinatorialParameter):
    """The fewest instances with which every row can be specified."""

    name = "TD"
    caption = "No other hypothesis agrees with a hypothesis on its instances."
    is_largest = False
    search = _TeachingSearch

    def reaches(self, words: Words, value: int) -> int:
        sets = list(words.sets(value - 1))
        return words.circuit.any([words.is_unspecified(word, sets) for word in range(len(words.variables))])

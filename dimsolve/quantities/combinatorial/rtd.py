"""The recursive teaching dimension."""

from dimsolve.encodings.unknown_words import CUBE, Words
from dimsolve.proofs.witnesses import Teaching
from dimsolve.quantities.combinatorial.parameter import CombinatorialParameter
from dimsolve.quantities.combinatorial.specifying import PeelingSearch
from dimsolve.support.limits import Timer


class _PlanSearch(PeelingSearch):
    def find(self, value: int, timer: Timer) -> Teaching | None:
        taught, left = self.peel(value, timer)
        if not left:
            return Teaching(taught)
        self.hard_rows = left
        return None


class RTD(CombinatorialParameter):
    """The fewest instances with which some row of every part of the class can be specified in that part."""

    name = "RTD"
    caption = "No later hypothesis agrees with a hypothesis on its instances."
    is_largest = False
    is_logarithmic = reaches_in_a_part = True
    search = _PlanSearch

    def reaches(self, words: Words, value: int) -> int:
        """Say that fewer instances specify no word."""
        circuit = words.circuit
        return circuit.all([circuit.any([-words.has(c), words.has_several(c)]) for c in words.labellings(value - 1)])

    def stays_within(self, words: Words, value: int) -> int:
        """Say that nothing is left, if the words that so many instances specify are taken away again and again."""
        sets = list(words.sets(value))
        for _ in range(min(words.unknown.hypotheses, len(words.variables))):
            words = Words(words.unknown, [words.is_unspecified(word, sets) for word in range(len(words.variables))])
        return -words.has(CUBE)

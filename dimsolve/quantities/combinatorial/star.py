"""The star number."""

from dimsolve.encodings.unknown_words import Words
from dimsolve.proofs.witnesses import Occurrence
from dimsolve.quantities.combinatorial.parameter import CombinatorialParameter
from dimsolve.quantities.combinatorial.search import DirectSearch
from dimsolve.quantities.combinatorial.stars import GrowingStar
from dimsolve.support.bitsets import lowest
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive, unwind


class _StarSearch(DirectSearch):
    def find(self, value: int, timer: Timer) -> Occurrence | None:
        everyone = self.splits.everyone
        examples = [(x, part) for x, parts in self.splits.distinct for part in parts]
        return unwind(_grow(GrowingStar((), everyone, (), examples), value, timer))


def _grow(star: GrowingStar, more: int, timer: Timer) -> Recursive[Occurrence | None]:
    """Add `more` examples, and then as many as the first choices allow. Each takes a row from the centre."""
    timer.check()
    least = max(more, 1)
    candidates = star.leaving(least)
    if more <= 0 and not candidates:
        return Occurrence(star.instances, [lowest(rows) for rows in (star.centre, *star.neighbours)])
    # The instances that are left after each candidate bound what it can lead to.
    last_places = sorted({x: i for i, (x, _) in enumerate(candidates)}.values())
    if len(last_places) < more:
        return None
    for i, example in enumerate(candidates[: last_places[-least] + 1]):
        if (found := (yield _grow(star.grown(example, candidates[i + 1 :]), more - 1, timer))) is not None:
            return found
    return None


class Star(CombinatorialParameter):
    """The most instances on which some trace has an x-neighbour for every x."""

    name = "Star"
    caption = "Each hypothesis after the first differs from it at one instance alone."
    is_largest = True
    search = _StarSearch

    def reaches(self, words: Words, value: int) -> int:
        circuit = words.circuit
        return circuit.any([circuit.all([words.has(c), words.has_neighbours(c)]) for c in words.labellings(value)])

"""The hollow star number."""

from dimsolve.encodings.unknown_words import Words
from dimsolve.proofs.witnesses import Occurrence
from dimsolve.quantities.combinatorial.parameter import CombinatorialParameter
from dimsolve.quantities.combinatorial.search import DirectSearch
from dimsolve.quantities.combinatorial.specifying import branches
from dimsolve.quantities.combinatorial.stars import GrowingStar
from dimsolve.support.bitsets import lowest
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive, unwind


class _HollowStarSearch(DirectSearch):
    """Each row must differ from the centre somewhere, so it branches on where one row does."""

    def find(self, value: int, timer: Timer) -> Occurrence | None:
        splits = self.splits
        if not value:
            return Occurrence((), (), ())
        if value == 1:
            for x, parts in enumerate(splits.parts):
                if len(parts) < len(splits.H.labels):
                    return Occurrence([x], [0], [next(y for y in range(len(parts) + 1) if y not in parts)])
        examples = [(x, part) for x, parts in enumerate(splits.parts) if len(parts) > 1 for part in parts.values()]
        star = unwind(_grow(GrowingStar((), splits.everyone, (), examples), value, timer))
        if star is None:
            return None
        centre = [splits.label_of(rows, x) for x, rows in star.examples]
        return Occurrence(star.instances, list(map(lowest, star.neighbours)), centre)


def _grow(star: GrowingStar, more: int, timer: Timer) -> Recursive[GrowingStar | None]:
    """Add at least `more` examples, of which the last leaves no row in the centre."""
    timer.check()
    if not star.centre:
        return star
    candidates = star.leaving(more - 1)
    if len({x for x, _ in candidates}) < more:
        return None
    needed, others = branches(star.centre, candidates)
    for i, example in enumerate(needed):
        if (found := (yield _grow(star.grown(example, needed[i + 1 :] + others), more - 1, timer))) is not None:
            return found
    return None


class HollowStar(CombinatorialParameter):
    """The most instances on which some labelling is no trace, and has an x-neighbour for every x."""

    name = "HollowStar"
    caption = "No hypothesis has the centre's labels, and each of these differs from them at one instance alone."
    is_largest = True
    never_falls_with_more_rows = False
    search = _HollowStarSearch

    def most(self, rows: int, instances: int) -> int:
        return min(rows, instances)

    def reaches(self, words: Words, value: int) -> int:
        circuit = words.circuit
        centres = (cube for size in range(value, words.instances + 1) for cube in words.labellings(size))
        return circuit.any([circuit.all([-words.has(cube), words.has_neighbours(cube)]) for cube in centres])

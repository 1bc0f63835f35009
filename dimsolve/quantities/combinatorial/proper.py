"""The number of proper equivalence queries that identify a row."""

from collections.abc import Sequence
from functools import cache

from dimsolve.classes.splits import Split
from dimsolve.encodings.unknown_words import CUBE, Subcube, Words
from dimsolve.proofs.policy import NAMES, Move
from dimsolve.quantities.combinatorial.game_search import GameSearch
from dimsolve.quantities.combinatorial.parameter import LDIM, CombinatorialParameter
from dimsolve.support.bitsets import lowest
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive


class _ProperSearch(GameSearch):
    play = NAMES

    def choose(self, rows: int, budget: int, splits: Sequence[Split], timer: Timer) -> Recursive[Move | None]:
        """Try a row that is in the largest parts. The row that is named must be in every part that leaves too much."""
        if _is_refuted_by_the_commonest_labels(rows, budget, splits):
            return None
        parts = sorted({part for _, some in splits for part in some}, key=lambda part: (-part.bit_count(), part))
        allowed = rows
        while allowed:
            named = allowed
            for part in parts:
                named = named & part or named
            for part in parts:
                if not part & named and not (yield self.within(part, budget - 1, splits, timer)):
                    allowed &= part
                    break
            else:
                return Move(row=lowest(named))
        return None


def _is_refuted_by_the_commonest_labels(rows: int, budget: int, splits: Sequence[Split]) -> bool:
    """If no row has them all, the adversary can always show one of them, which removes few rows."""
    commonest = [max(parts, key=int.bit_count) for _, parts in splits]
    having_all = rows
    for part in commonest:
        having_all &= part
    most_removed = rows.bit_count() - min(map(int.bit_count, commonest))
    return not having_all and rows.bit_count() > most_removed * (budget + 1)


class Proper(CombinatorialParameter):
    """The counterexamples that the best learner needs, if it must name a row that is left before it sees each."""

    name = "Proper"
    caption = "The learner names a hypothesis, and sees an example on which that is wrong."
    is_largest = False
    never_falls_with_more_rows = False
    search = _ProperSearch
    starts_from = (LDIM,)

    def reaches(self, words: Words, value: int) -> int:
        circuit = words.circuit

        @cache
        def goes_on(cube: Subcube) -> int:
            if cube.fixed.bit_count() == value:
                return words.has(cube)
            free = words.free(cube)
            words.unknown.make_room(1 << len(free))
            refutations = [words.has(cube)]
            for rest in words.subcubes(sum(1 << x for x in free)):
                word = cube.ones | rest.ones
                examples = [goes_on(cube.halves(x)[1 - (word >> x & 1)]) for x in free]
                refutations.append(circuit.any([-words.variables[word], *examples]))
            return circuit.all(refutations)

        return goes_on(CUBE)

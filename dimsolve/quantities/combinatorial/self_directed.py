"""The mistakes of a learner that chooses the instances."""

from collections.abc import Sequence
from functools import cache

from dimsolve.classes.splits import Split
from dimsolve.encodings.circuit import FALSE
from dimsolve.encodings.unknown_words import CUBE, Subcube, Words
from dimsolve.proofs.policy import PREDICTS, Move
from dimsolve.quantities.combinatorial.game_search import GameSearch, largest_first
from dimsolve.quantities.combinatorial.parameter import LDIM, CombinatorialParameter
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive


class SelfDirectedSearch(GameSearch):
    play = PREDICTS

    def most(self, size: int) -> int:
        return size.bit_length() - 1

    def choose(self, rows: int, budget: int, splits: Sequence[Split], timer: Timer) -> Recursive[Move | None]:
        """Find an instance at which every label but one leaves less to do, and predict that one.

        No other instance need then be tried: if that label leaves too much, so do all the rows.
        """
        ranked = sorted(((x, largest_first(parts)) for x, parts in splits), key=lambda split: split[1][1].bit_count())
        for x, parts in ranked:
            hard: list[int] = []
            for part in (*parts[1:], parts[0]):
                if (part is parts[0] and not hard) or not (yield self.within(part, budget - 1, splits, timer)):
                    hard.append(part)
                if len(hard) > 1:
                    break
            else:
                is_enough = yield self.within(hard[0], budget, splits, timer)
                return Move(x, self.splits.label_of(hard[0], x)) if is_enough else None
        return None


class SelfDirected(CombinatorialParameter):
    """The mistakes of the best learner that picks each instance, and then predicts its label."""

    name = "SelfDirected"
    caption = "The learner picks an instance, and predicts its label."
    is_largest = False
    is_logarithmic = True
    search = SelfDirectedSearch
    starts_from = (LDIM,)

    def reaches(self, words: Words, value: int) -> int:
        circuit = words.circuit

        @cache
        def forces(cube: Subcube, mistakes: int) -> int:
            if mistakes <= 1:
                return words.has_several(cube) if mistakes else words.has(cube)
            if mistakes > len(words.free(cube)):
                return FALSE
            rounds = [words.has_several(cube)]
            for x in words.free(cube):
                in_both = circuit.all([forces(half, mistakes - 1) for half in cube.halves(x)])
                in_one = [forces(half, mistakes) for half in cube.halves(x)]
                rounds.append(circuit.any([-words.splits(cube, x), in_both, *in_one]))
            return circuit.all(rounds)

        return forces(CUBE, value)

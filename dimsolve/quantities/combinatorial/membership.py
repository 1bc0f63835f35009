"""The number of membership queries that identify a row."""

from collections.abc import Sequence
from functools import cache

from dimsolve.classes.splits import Split
from dimsolve.encodings.unknown_words import CUBE, Subcube, Words
from dimsolve.proofs.policy import ASKS, Move
from dimsolve.quantities.combinatorial.game_search import GameSearch, largest_first
from dimsolve.quantities.combinatorial.parameter import CombinatorialParameter
from dimsolve.quantities.combinatorial.td import TD
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive


class _MembershipSearch(GameSearch):
    play = ASKS

    def choose(self, rows: int, budget: int, splits: Sequence[Split], timer: Timer) -> Recursive[Move | None]:
        """Try the most even splits first. No later query has more answers, or removes more rows, than the best here."""
        ranked = sorted((max(map(int.bit_count, parts)), -len(parts), i) for i, (_, parts) in enumerate(splits))
        most_answers = max(len(parts) for _, parts in splits)
        most_removed = rows.bit_count() - ranked[0][0]
        capacity = min(most_answers ** min(budget - 1, 64), 1 + most_removed * (budget - 1))
        for largest, _, i in ranked:
            if largest > capacity:
                break
            x, parts = splits[i]
            for part in largest_first(parts):
                if not (yield self.within(part, budget - 1, splits, timer)):
                    break
            else:
                return Move(x)
        return None


class Membership(CombinatorialParameter):
    """The queries of the best learner that asks for the labels of instances, until one row is left."""

    name = "Membership"
    caption = "The learner asks for the label of an instance."
    is_largest = False
    search = _MembershipSearch
    starts_from = (TD(),)

    def reaches(self, words: Words, value: int) -> int:
        circuit = words.circuit

        @cache
        def goes_on(cube: Subcube) -> int:
            if cube.fixed.bit_count() == value - 1:
                return words.has_several(cube)
            queries = [circuit.any([-words.splits(cube, x), *map(goes_on, cube.halves(x))]) for x in words.free(cube)]
            return circuit.all([words.has_several(cube), *queries])

        return goes_on(CUBE)

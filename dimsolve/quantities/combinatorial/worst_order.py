"""The transductive mistake bound: the adversary fixes the order of the instances, and the learner knows it."""

from collections.abc import Sequence

from dimsolve.encodings.unknown_words import Words
from dimsolve.quantities.combinatorial.order_search import (
    Beginning,
    OrderSearch,
    fewest_mistakes,
    forcing_orders,
    most_mistakes,
)
from dimsolve.quantities.combinatorial.parameter import LDIM, CombinatorialParameter
from dimsolve.support.limits import Timer


class _WorstOrderSearch(OrderSearch):
    def rank(self, beginning: Beginning, value: int, timer: Timer) -> Sequence[int] | None:
        most = beginning.mistakes(most_mistakes)
        if most < value:
            return None
        return -most, -beginning.mistakes(fewest_mistakes), sum(block.bit_count() ** 2 for block in beginning.blocks)

    def is_sure(self, beginning: Beginning, value: int) -> bool:
        return beginning.mistakes(fewest_mistakes) >= value


class WorstOrder(CombinatorialParameter):
    """The largest mistake bound of an order of all the instances, which the learner knows."""

    name = "WorstOrder"
    caption = "The instances come in this order, and no learner does better than the one that is shown."
    is_largest = is_logarithmic = True
    search = _WorstOrderSearch
    starts_from = (LDIM,)

    def reaches(self, words: Words, value: int) -> int:
        return words.circuit.any(forcing_orders(words, value))

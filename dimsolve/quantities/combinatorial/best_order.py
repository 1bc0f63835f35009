"""The mistakes of a learner that fixes the order of the instances."""

from collections.abc import Sequence

from dimsolve.classes.splits import Splits
from dimsolve.encodings.unknown_words import Words
from dimsolve.quantities.combinatorial.order_search import (
    Beginning,
    OrderSearch,
    fewest_mistakes,
    forcing_orders,
    most_mistakes,
)
from dimsolve.quantities.combinatorial.parameter import LDIM, CombinatorialParameter
from dimsolve.quantities.combinatorial.self_directed import SelfDirected, SelfDirectedSearch
from dimsolve.quantities.quantity import Options
from dimsolve.support.limits import Timer


class _BestOrderSearch(OrderSearch):
    """In each block the rest of an order forces at least what a self-directed learner concedes."""

    def __init__(self, splits: Splits, options: Options) -> None:
        super().__init__(splits, options)
        self._self_directed = SelfDirectedSearch(splits, options)

    def rank(self, beginning: Beginning, value: int, timer: Timer) -> Sequence[int] | None:
        if beginning.mistakes(fewest_mistakes) > value:
            return None
        least = beginning.mistakes(lambda block: self._self_directed.value_of(block, timer))
        return None if least > value else (least, beginning.mistakes(most_mistakes), len(beginning.blocks))

    def is_sure(self, beginning: Beginning, value: int) -> bool:
        return beginning.mistakes(most_mistakes) <= value


class BestOrder(CombinatorialParameter):
    """The least mistake bound of an order of all the instances, which the learner knows."""

    name = "BestOrder"
    caption = "The instances come in this order, and the learner predicts as shown."
    is_largest = False
    is_logarithmic = True
    search = _BestOrderSearch
    starts_from = (SelfDirected(), LDIM)

    def reaches(self, words: Words, value: int) -> int:
        return words.circuit.all(forcing_orders(words, value))

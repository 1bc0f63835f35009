"""The search among the orders of the instances, which BestOrder and WorstOrder share."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice, permutations
from math import factorial
from typing import NamedTuple, Self

from dimsolve.classes.splits import Split
from dimsolve.encodings.circuit import FALSE
from dimsolve.encodings.unknown_words import CUBE, Subcube, Words
from dimsolve.proofs.policy import Policy, round_value
from dimsolve.quantities.combinatorial.search import DirectSearch
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive, unwind


class Beginning(NamedTuple):
    """The first instances of an order, and the *blocks* of rows that they leave together.

    `forks[i]` says into how many blocks the instance i splits each of the blocks before it.
    """

    instances: tuple[int, ...]
    blocks: Sequence[int]
    forks: tuple[Sequence[int], ...]

    def followed_by(self, split: Split) -> Self:
        x, parts = split
        pieces = [[some for part in parts if (some := part & block)] for block in self.blocks]
        blocks = [piece for some in pieces for piece in some]
        return type(self)((*self.instances, x), blocks, (*self.forks, list(map(len, pieces))))

    def mistakes(self, in_block: Callable[[int], int]) -> int:
        """Return the order's mistake bound, given that of each block in the rest of the order."""
        values = list(map(in_block, self.blocks))
        for fork in reversed(self.forks):
            after = iter(values)
            values = [next(after) if count == 1 else round_value(list(islice(after, count))) for count in fork]
        return values[0]


def fewest_mistakes(block: int) -> int:
    """Return the mistakes that every order forces on the rows."""
    return 1 if block & (block - 1) else 0


def most_mistakes(block: int) -> int:
    """Return the mistakes that no order can exceed, since the learner can halve the rows with each."""
    return block.bit_count().bit_length() - 1


class OrderSearch(DirectSearch):
    """It makes an order from its start. An instance that splits no block can go last, where it changes nothing."""

    @abstractmethod
    def rank(self, beginning: Beginning, value: int, timer: Timer) -> Sequence[int] | None:
        """Return None if no order that begins so attains the value, and otherwise a key that is low if one may."""

    @abstractmethod
    def is_sure(self, beginning: Beginning, value: int) -> bool:
        """Say whether every order that begins so attains the value."""

    def find(self, value: int, timer: Timer) -> Policy | None:
        start = Beginning((), [self.splits.everyone], ())
        if self.rank(start, value, timer) is None:
            return None
        found = unwind(self._extend(start, self.splits.distinct, value, timer))
        return None if found is None else Policy.of_order(self.splits, found, timer)

    def _extend(
        self, beginning: Beginning, splits: Sequence[Split], value: int, timer: Timer
    ) -> Recursive[Sequence[int] | None]:
        if self.is_sure(beginning, value):
            return beginning.instances
        self.splits.make_room(len(beginning.blocks) * (1 + len(beginning.instances)))
        useful, ranked = [], []
        for split in splits:
            timer.check()
            longer = beginning.followed_by(split)
            if len(longer.blocks) > len(beginning.blocks):
                useful.append(split)
                if (key := self.rank(longer, value, timer)) is not None:
                    ranked.append((key, len(useful) - 1))
        for _, i in sorted(ranked):
            found = yield self._extend(beginning.followed_by(useful[i]), useful[:i] + useful[i + 1 :], value, timer)
            if found is not None:
                return found
        return None


def forcing_orders(words: Words, value: int) -> list[int]:
    """Return, for each order, the literal that says that it forces so many mistakes on the words."""
    circuit = words.circuit

    @cache
    def forces(cube: Subcube, rest: tuple[int, ...], mistakes: int) -> int:
        if mistakes <= 1:
            return words.has_several(cube) if mistakes else words.has(cube)
        if mistakes > len(rest):
            return FALSE
        words.unknown.make_room()
        halves = cube.halves(rest[0])
        in_both = circuit.all([forces(half, rest[1:], mistakes - 1) for half in halves])
        return circuit.any([in_both, *(forces(half, rest[1:], mistakes) for half in halves)])

    words.unknown.make_room(factorial(words.instances))
    return [forces(CUBE, order, value) for order in permutations(range(words.instances))]

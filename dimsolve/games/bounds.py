"""What a game's facts are, and the counting that they allow: U2, U4, U5, U9 and U14 of specs/certificates.md.

A strategy may leave out only what a checker will find refuted, and must leave out all of that. So these follow the
format to the letter.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import ceil, inf
from typing import NamedTuple

from dimsolve.games.state import Position, State, state_of
from dimsolve.games.weights import CERTAIN, Weights
from dimsolve.support.bitsets import union
from dimsolve.support.fractions import Value


class Prices(NamedTuple):
    """What the rounds of a game can cost the learner, if that is not just 0 and 1."""

    losses: tuple[Value, ...]  # those above 0, lowest first
    denominator: int  # that they have in common
    budget: int
    most_spent: int  # in one round; an infinite loss counts as spending the budget and one more


class Facts(NamedTuple):
    """What the round tables show of a game."""

    keeps_offsets: bool  # a position counts the losses so far, since they are hidden or differ
    visible: bool  # a reply that charges one survivor charges all, and alike
    halving: bool  # the learner can keep the sum of 2^offset from growing, and no instance is of use twice
    factor: Fraction | None  # of any replies that answer every prediction, one keeps at most one part in so many
    lies: int
    trap: bool  # some version space may have an infinite value
    overlap: Fraction = Fraction(0)  # this share of any cell's safe predictions is safe for any other cell
    settles: bool = False  # the learner can see to it that no instance charges twice, and spend nothing
    prices: Prices | None = None

    @property
    def growth(self) -> Fraction:
        """Each mistake takes this many times the hypotheses; 1 if nothing of the kind is known."""
        return self.factor or _ONE

    @property
    def is_cover(self) -> bool:
        """Whether a state is one bitset, which each mistake makes smaller."""
        return not (self.keeps_offsets or self.lies or self.trap)

    @property
    def is_uniform(self) -> bool:
        """Whether all the live hypotheses have always cost the learner the same. A certificate calls that visible."""
        return self.visible if self.prices else not self.keeps_offsets

    @property
    def is_weighed(self) -> bool:
        """Whether counting goes by a table of weights, and not by the number of hypotheses or by 2^offset."""
        return bool(self.lies or self.prices)


_ONE = Fraction(1)


class Threshold(NamedTuple):
    """In a halving game, a state that is not won is refuted if its sum of 2^−need is below `more` / `less`."""

    more: int
    less: int
    is_refuted_too: bool  # whether a state of exactly that sum is

    def least_weight(self, depth: int) -> int:
        """Return the least sum of 2^offset that it leaves open at this depth."""
        whole, rest = divmod(self.more << depth, self.less)
        return whole + 1 if rest or self.is_refuted_too else whole


@lru_cache(maxsize=256)
def bounds_of_overlap(shared: int, whole: int) -> tuple[int, Threshold]:
    """Return what the overlap shared / whole gives: the fewest hypotheses for one mistake, and the threshold (U14)."""
    lacking = whole - shared
    fewest = -(-whole // lacking) + 1
    return fewest, Threshold(whole + lacking, 2 * lacking, is_refuted_too=whole % lacking != 0)


@lru_cache(maxsize=256)
def fewest_hypotheses(growth: tuple[int, int], most: int, for_one_mistake: int = 2) -> tuple[int, ...]:
    """List the fewest hypotheses that shatter depth 0, 1, 2, ... at this growth, up to the first above `most`."""
    more, less = growth
    sizes = [1]
    while sizes[-1] <= most:
        grown = (sizes[-1] * more + less - 1) // less
        sizes.append(max(sizes[-1] + 1, grown, for_one_mistake))
    return tuple(sizes)


class Bounds:
    """Closes the states of a game by counting. `weights` are there if the game is weighed and its factor is above 1."""

    def __init__(self, facts: Facts, hypotheses: int, weights: Weights | None) -> None:
        self.facts = facts
        self.weights = weights
        prices = facts.prices
        self.denominator = prices.denominator if prices else 1
        self.unit: Value = Fraction(1, self.denominator) if self.denominator > 1 else 1
        self.heaviest = prices.losses[-1] if prices and prices.losses else self.unit
        self.budget = prices.budget if prices else 0
        self.most_spent = prices.most_spent if prices else 0
        self.growth = more, less = facts.growth.as_integer_ratio()  # fractions are slow, and small games are many
        fewest_for_one_mistake, self.threshold = bounds_of_overlap(*facts.overlap.as_integer_ratio())
        self.sizes: Sequence[int] = ()  # the fewest hypotheses that shatter depth 0, 1, 2, ..., where a factor says so
        if more > less and not facts.is_weighed:
            self.sizes = fewest_hypotheses(self.growth, 2 << hypotheses.bit_length(), fewest_for_one_mistake)

    def units(self, loss: Value) -> int:
        """Return a finite loss as a number of units, rounded up."""
        return ceil(loss * self.denominator)

    def fewest(self, depth: int) -> int:
        """Return the least weight of a state that shatters this depth, even if it is won, in a game without weights."""
        if not self.sizes:
            return 1 if self.facts.trap else depth + 1
        return 1 << depth if self.facts.keeps_offsets else self.sizes[min(depth, len(self.sizes) - 1)]

    def lives(self, position: Position) -> int:
        """Count each live hypothesis once, and once more for each lie that it has left."""
        return sum([rows.bit_count() * (self.facts.lies - cost.lies + 1) for cost, rows in position.items()])

    def able(self, position: Position, target: Value, rounds: float) -> Position:
        """Return the part of a position that so many rounds can take to the target, or past the budget (U2)."""
        if rounds == inf:
            return position
        least_loss = target - rounds * self.heaviest
        least_spent = self.budget + 1 - rounds * self.most_spent
        return {cost: rows for cost, rows in position.items() if cost.loss >= least_loss or cost.spent >= least_spent}

    def tidied(self, position: Position, target: Value, rounds: int | None) -> State | None:
        """Return the state of a question, without those who cannot get there in time; None if nobody is left."""
        if winners := union(rows for cost, rows in position.items() if cost.loss >= target or cost.spent > self.budget):
            return State(winners, 0)
        able = position if rounds is None else self.able(position, target, rounds)
        return state_of(able, target, rounds) if able else None

    def open_state(self, position: Position, target: Value, rounds: int | None) -> State | None:
        """Return the same, or None if counting refutes the state."""
        state = self.tidied(position, target, rounds)
        return None if state is None or self.refutes(state) else state

    def refutes(self, state: State) -> bool:
        facts, position = self.facts, state.position
        if state.is_won:
            return False
        if not facts.trap and state.depth - max(position).loss > self.heaviest * (self.lives(position) - 1):
            return True
        if self.weights:
            return self._volume(self.weights, state) < CERTAIN
        if not self.sizes:
            return False
        if facts.keeps_offsets:
            return state.weight < self.threshold.least_weight(int(state.depth))
        return state.space.bit_count() < self.fewest(int(state.depth))

    def _volume(self, weights: Weights, state: State) -> int:
        total = 0
        for cost, rows in state.position.items():
            need = inf if state.depth == inf else self.units(state.depth - cost.loss)
            total += rows.bit_count() * weights.of(need, self.budget - cost.spent)[self.facts.lies - cost.lies]
        return total

    def promise(self, state: State) -> float:
        """Guess how good a state is for the adversary. Moves are tried in this order."""
        if state.is_won:
            return inf
        total = 0.0
        for cost, rows in state.position.items():
            rounds = min((state.depth - cost.loss) / self.heaviest, 1000)
            if self.most_spent:
                rounds = min(rounds, (self.budget + 1 - cost.spent) / self.most_spent)
            total += self.lives({cost: rows}) * 0.5 ** float(rounds)
        return total

"""Backward induction over every position, with a matrix game for each instance.

States, values and the shapes of rounds go by numbers, which hash fast: the same game comes up again and again.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TypeVar

from flint import fmpq

from dimsolve.quantities.randomized.game import Costs, StreamGame
from dimsolve.quantities.randomized.plans import LearnerPlan, Turn
from dimsolve.quantities.randomized.positions import ENTRY_BYTES, LiveMoves, PositionSearch, StreamPosition
from dimsolve.quantities.randomized.states import Representatives
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive, unwind

T = TypeVar("T")

_FRAME_BYTES = 1000
_MOST_ROUND_VALUES = 200_000


class Backward(PositionSearch):
    """A *state* is the costs of a position. A *shape* is the live moves at an instance, without their children."""

    def __init__(self, game: StreamGame) -> None:
        super().__init__(game, Representatives(game))
        self.states: list[Costs] = []
        self.values: list[fmpq] = []
        self.shapes: list[LiveMoves] = []
        self._numbers: dict[Hashable, int] = {}  # of states, values and shapes, whose keys all differ in form
        self.options: dict[int, list[tuple[int, list[int]]]] = {}  # by state: each shape with its children
        self.memo: dict[tuple[int, int], int] = {}  # the value, by state and rounds
        self.round_values: dict[tuple[int, ...], int] = {}  # by shape and the children's values
        self.zero = self._value_number(fmpq(0))

    def position(self, costs: Costs, rounds: int) -> StreamPosition:
        """For regret, drop the hypotheses that are as far behind as the rounds can cost: they can at best tie."""
        if self.game.regret:
            costs = (costs[0], *(level for level in costs[1:] if level[0] < rounds * self.game.heaviest))
        return StreamPosition(costs, rounds)

    def value(self, at: StreamPosition, timer: Timer) -> fmpq:
        key = self._state_number(at.costs, timer), at.rounds
        if at.rounds and key not in self.memo:
            unwind(self._solve(*key, timer))
        return self.values[self.memo.get(key, self.zero)]

    def learner(self, at: StreamPosition, rounds: int) -> "_BackwardLearner":
        return _BackwardLearner(self, at, rounds)

    def _solve(self, state: int, rounds: int, timer: Timer) -> Recursive[int]:
        """Return the number of a state's value, and put it in the memo."""
        timer.check()
        self.hold(_FRAME_BYTES)
        memo = self.memo
        left = rounds - 1
        best = None
        for shape, children in self._options(state, left, timer):
            key = [shape]
            for child in children:
                value = memo.get((child, left))
                if value is None:
                    value = yield self._solve(child, left, timer)
                key.append(value)
            found = self._round_value(tuple(key), timer)
            if best is None or (found != best and self.values[found] > self.values[best]):
                best = found
        if best is None:
            best = self.zero
        self.hold(ENTRY_BYTES - _FRAME_BYTES)
        if len(memo) % 4096 == 0:
            timer.report(f"{len(memo):,} positions")
        memo[state, rounds] = best
        return best

    def _round_value(self, key: tuple[int, ...], timer: Timer) -> int:
        """Return the number of the value of a round, given its shape and then its children's values, if any."""
        found = self.round_values.get(key)
        if found is None:
            if len(self.round_values) > min(_MOST_ROUND_VALUES, self.game.memory // (10 * ENTRY_BYTES)):
                self.round_values.clear()
            shape = self.shapes[key[0]]
            children = key[1:] or [self.zero] * len(shape.moves)
            value = self.saddle(shape, [self.values[n] for n in children], timer).value
            found = self.round_values[key] = self._value_number(value)
        return found

    def _options(self, state: int, left: int, timer: Timer) -> list[tuple[int, list[int]]]:
        """Return the distinct rounds that the adversary can play, each as a shape with its children.

        They are kept unless they depend on the rounds `left` after this one. The last round has no children.
        """
        costs = self.states[state]
        highest_cost = costs[-1][0]
        is_lasting = (left - 1) * self.game.heaviest > highest_cost if self.game.regret else left > 0
        if is_lasting and state in self.options:
            return self.options[state]
        found = {}
        for x, column in enumerate(self.game.columns):
            timer.check()
            live = self.live_moves(costs, x)
            if not live.moves:
                continue
            key = column.table, live.moves, live.losses
            shape = self._number(key, self.shapes, live._replace(children=()), 16 * len(live.moves))
            later = self.children(live, left + 1) if left else []
            children = [self._state_number(child.costs, timer) for child in later]
            found[shape, *children] = shape, children
        if is_lasting:
            self.hold(sum(ENTRY_BYTES + 8 * len(key) for key in found))
            self.options[state] = list(found.values())
        return list(found.values())

    def _state_number(self, costs: Costs, timer: Timer) -> int:
        """Return the number of the state's representative."""
        number = self._numbers.get(costs)
        if number is None:
            size = len(costs) * (100 + self.game.size // 7)
            chosen = self.representative(costs, timer)
            number = self._numbers[costs] = self._number(chosen, self.states, chosen, size)
            self.hold(ENTRY_BYTES + size)
        return number

    def _value_number(self, value: fmpq) -> int:
        return self._number((value.p, value.q), self.values, value, ENTRY_BYTES + value.height_bits() // 2)

    def _number(self, key: Hashable, items: list[T], item: T, size: int) -> int:
        """Return the position of an item in its list. A new one, which takes `size` bytes, is appended."""
        if key not in self._numbers:
            self.hold(ENTRY_BYTES + size)
            self._numbers[key] = len(items)
            items.append(item)
        return self._numbers[key]


@dataclass(frozen=True)
class _BackwardLearner(LearnerPlan):
    search: Backward
    start: StreamPosition
    rounds: int

    def turn(self, at: StreamPosition, x: int, timer: Timer) -> Turn:
        live = self.search.live_moves(at.costs, x)
        children = dict(zip(live.moves, self.search.children(live, at.rounds), strict=True))
        values = [self.search.value(child, timer) for child in children.values()]
        weights = self.search.saddle(live, values, timer).predictions if values else {0: fmpq(1)}
        return Turn(weights, lambda p, move: children.get(move))

    def is_trivial(self, at: StreamPosition) -> bool:
        return not at.rounds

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
from dimsolve.support.limits import Budget
from dimsolve.support.recursion import Recursive, unwind

T = TypeVar("T")

_FRAME_BYTES = 1000
_MOST_GAMES = 200_000


class Backward(PositionSearch):
    def __init__(self, game: StreamGame) -> None:
        super().__init__(game, Representatives(game))
        self.states: list[Costs] = []
        self.values: list[fmpq] = []
        self.shapes: list[LiveMoves] = []
        self._numbers: dict[Hashable, int] = {}  # of states, values and shapes, whose keys all differ in form
        self.options: dict[int, list[tuple[int, list[int]]]] = {}  # by state: each shape with its children
        self.memo: dict[tuple[int, int], int] = {}  # by state and rounds
        self.games: dict[tuple[int, ...], int] = {}  # by shape and the children's values
        self.zero = self._value_number(fmpq(0))

    def position(self, costs: Costs, rounds: int) -> StreamPosition:
        """For regret, a hypothesis that is as many losses behind as there are rounds can no longer be the only best."""
        return StreamPosition(
            (costs[0], *(c for c in costs[1:] if c[0] < rounds)) if self.game.regret else costs, rounds
        )

    def value(self, at: StreamPosition, budget: Budget) -> fmpq:
        key = self._state_number(at.costs, budget), at.rounds
        if at.rounds and key not in self.memo:
            unwind(self._solve(*key, budget))
        return self.values[self.memo.get(key, self.zero)]

    def learner(self, at: StreamPosition, rounds: int) -> "_BackwardLearner":
        return _BackwardLearner(self, at, rounds)

    def _solve(self, state: int, rounds: int, budget: Budget) -> Recursive[int]:
        budget.check()
        self.hold(_FRAME_BYTES)
        memo, left, best = self.memo, rounds - 1, None
        for shape, children in self._options(state, left, budget):
            key = [shape]
            for child in children:
                value = memo.get((child, left))
                key.append((yield self._solve(child, left, budget)) if value is None else value)
            found = self._game(tuple(key), budget)
            if best is None or (found != best and self.values[found] > self.values[best]):
                best = found
        self.hold(ENTRY_BYTES - _FRAME_BYTES)
        if not len(memo) % 4096:
            budget.report(f"{len(memo):,} positions")
        memo[state, rounds] = best = self.zero if best is None else best
        return best

    def _game(self, key: tuple[int, ...], budget: Budget) -> int:
        if (found := self.games.get(key)) is None:
            if len(self.games) > min(_MOST_GAMES, self.game.memory // (10 * ENTRY_BYTES)):
                self.games.clear()
            shape = self.shapes[key[0]]
            later = [self.values[n] for n in key[1:] or [self.zero] * len(shape.moves)]
            found = self.games[key] = self._value_number(self.saddle(shape, later, budget).value)
        return found

    def _options(self, state: int, left: int, budget: Budget) -> list[tuple[int, list[int]]]:
        """They are kept unless they depend on the rounds `left` after this one. The last round has no children."""
        is_lasting = left > (self.states[state][-1][0] + 1 if self.game.regret else 0)
        if is_lasting and state in self.options:
            return self.options[state]
        found = {}
        for x, column in enumerate(self.game.columns):
            budget.check()
            if (option := self.option(self.states[state], x)).moves:
                shape = self._number(
                    (column.table, option.moves, option.losses),
                    self.shapes,
                    option._replace(children=()),
                    16 * len(option.moves),
                )
                later = self.children(option, left + 1) if left else []
                children = [self._state_number(child.costs, budget) for child in later]
                found[shape, *children] = shape, children
        if is_lasting:
            self.hold(sum(ENTRY_BYTES + 8 * len(key) for key in found))
            self.options[state] = list(found.values())
        return list(found.values())

    def _state_number(self, costs: Costs, budget: Budget) -> int:
        if (number := self._numbers.get(costs)) is None:
            size, chosen = len(costs) * (100 + self.game.size // 7), self.representative(costs, budget)
            number = self._numbers[costs] = self._number(chosen, self.states, chosen, size)
            self.hold(ENTRY_BYTES + size)
        return number

    def _value_number(self, value: fmpq) -> int:
        return self._number((value.p, value.q), self.values, value, ENTRY_BYTES + value.height_bits() // 2)

    def _number(self, key: Hashable, items: list[T], item: T, size: int) -> int:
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

    def turn(self, at: StreamPosition, x: int, budget: Budget) -> Turn:
        option = self.search.option(at.costs, x)
        children = dict(zip(option.moves, self.search.children(option, at.rounds), strict=True))
        values = [self.search.value(child, budget) for child in children.values()]
        weights = self.search.saddle(option, values, budget).predictions if values else {0: fmpq(1)}
        return Turn(weights, lambda p, move: children.get(move))

    def is_trivial(self, at: StreamPosition) -> bool:
        return not at.rounds

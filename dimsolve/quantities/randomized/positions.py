"""A search over positions, for games in which the learner sees each move; and the plans that follow from its values."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq

from dimsolve.encodings.solvers.matrix_game import Saddle, saddle
from dimsolve.quantities.randomized.game import Costs, StreamGame
from dimsolve.quantities.randomized.plans import LearnerPlan, PlannedMove, Solution
from dimsolve.quantities.randomized.states import advanced
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget

ENTRY_BYTES = 200  # of a memo, without its bitsets and fractions


class StreamPosition(NamedTuple):
    costs: Costs
    rounds: int


class LiveMoves(NamedTuple):
    """The moves at an instance that a live hypothesis explains. `losses` are those of the best hypothesis."""

    x: int
    moves: Sequence[int]
    losses: Sequence[int]
    children: Sequence[Costs]


class PositionSearch(ABC):
    """Its memo serves every horizon."""

    def __init__(self, game: StreamGame, representative: Callable[[Costs, Budget], Costs]) -> None:
        self.game, self.representative, self.bytes = game, representative, game.moves * (ENTRY_BYTES + game.size // 3)

    @abstractmethod
    def position(self, costs: Costs, rounds: int) -> StreamPosition:
        """Without what cannot matter in the rounds that are left."""

    @abstractmethod
    def value(self, at: StreamPosition, budget: Budget) -> fmpq: ...

    @abstractmethod
    def learner(self, at: StreamPosition, rounds: int) -> LearnerPlan: ...

    def solve(self, rounds: int, budget: Budget) -> Solution:
        self.hold(0)
        at = self.position(((0, (1 << self.game.size) - 1),), rounds)
        value = self.value(at, budget)
        return Solution(value, value, _PositionAdversary(self, at), self.learner(at, rounds))

    def hold(self, size: int) -> None:
        self.bytes += size
        if self.bytes > self.game.memory:
            raise LimitReached("memory")

    def option(self, costs: Costs, x: int) -> LiveMoves:
        found = [(m, *advanced(self.game, costs, move)) for m, move in enumerate(self.game.move_costs(x))]
        return LiveMoves(x, *(list(zip(*[step for step in found if step[2]], strict=True)) or [(), (), ()]))

    def children(self, option: LiveMoves, rounds: int) -> list[StreamPosition]:
        return [self.position(child, rounds - 1) for child in option.children]

    def saddle(self, option: LiveMoves, values: Sequence[fmpq], budget: Budget) -> Saddle:
        """Of one round, if the children have these values."""
        table = self.game.columns[option.x].table
        later = [value - loss for value, loss in zip(values, option.losses, strict=True)]
        return saddle([table.moves[m].wrong for m in option.moves], len(table.predictions), later, budget)

    def best(self, at: StreamPosition, budget: Budget) -> tuple[LiveMoves, Saddle]:
        """An instance at which the value is attained."""
        value = self.value(at, budget)
        for x in range(len(self.game.columns)):
            if (option := self.option(at.costs, x)).moves:
                found = self.saddle(option, [self.value(c, budget) for c in self.children(option, at.rounds)], budget)
                if found.value == value:
                    return option, found
        raise AssertionError("no instance attains the value")


@dataclass(frozen=True)
class _PositionAdversary:
    search: PositionSearch
    start: StreamPosition

    def steps(self, at: StreamPosition, budget: Budget) -> list[PlannedMove]:
        if not (at.rounds if self.search.game.regret else self.search.value(at, budget)):
            return []
        option, found = self.search.best(at, budget)
        children = self.search.children(option, at.rounds)
        return [PlannedMove(weight, option.x, option.moves[i], children[i]) for i, weight in found.replies.items()]

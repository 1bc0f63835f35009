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
from dimsolve.support.limits import Timer

ENTRY_BYTES = 200  # of a memo, without its bitsets and fractions


class StreamPosition(NamedTuple):
    costs: Costs
    rounds: int  # that are left


class LiveMoves(NamedTuple):
    """The moves at an instance that a live hypothesis explains. `losses` are those of the best hypothesis."""

    x: int
    moves: Sequence[int]
    losses: Sequence[int]
    children: Sequence[Costs]


class PositionSearch(ABC):
    """What the two searches share. A memo serves every horizon."""

    def __init__(self, game: StreamGame, representative: Callable[[Costs, Timer], Costs]) -> None:
        self.game = game
        self.representative = representative
        self.bytes = game.move_count * (ENTRY_BYTES + game.size // 3)

    @abstractmethod
    def position(self, costs: Costs, rounds: int) -> StreamPosition:
        """Return the position without what cannot matter in the rounds that are left."""

    @abstractmethod
    def value(self, at: StreamPosition, timer: Timer) -> fmpq: ...

    @abstractmethod
    def learner(self, at: StreamPosition, rounds: int) -> LearnerPlan:
        """Return the plan of a learner who concedes the value of a position that is solved."""

    def solve(self, rounds: int, timer: Timer) -> Solution:
        self.hold(0)
        everyone = (1 << self.game.size) - 1
        start = self.position(((0, everyone),), rounds)
        value = self.value(start, timer)
        return Solution(value, value, _PositionAdversary(self, start), self.learner(start, rounds))

    def hold(self, size: int) -> None:
        """Count so many bytes against the limit on memory."""
        self.bytes += size
        if self.bytes > self.game.memory:
            raise LimitReached("memory")

    def live_moves(self, costs: Costs, x: int) -> LiveMoves:
        moves, losses, children = [], [], []
        for m, move in enumerate(self.game.move_costs(x)):
            loss, child = advanced(self.game, costs, move)
            if child:
                moves.append(m)
                losses.append(loss)
                children.append(child)
        return LiveMoves(x, tuple(moves), tuple(losses), tuple(children))

    def children(self, live: LiveMoves, rounds: int) -> list[StreamPosition]:
        """Return the position after each move, if so many rounds are left before it."""
        return [self.position(child, rounds - 1) for child in live.children]

    def saddle(self, live: LiveMoves, values: Sequence[fmpq], timer: Timer) -> Saddle:
        """Solve one round, if the children have these values."""
        table = self.game.columns[live.x].table
        later = [value - loss for value, loss in zip(values, live.losses, strict=True)]
        losses = [self.game.losses(table)[m] for m in live.moves] if self.game.has_costs else ()
        return saddle([table.moves[m].wrong for m in live.moves], len(table.predictions), later, timer, losses)

    def exact_saddle(self, live: LiveMoves, rounds: int, timer: Timer) -> Saddle:
        """Solve one round, with the children's true values."""
        return self.saddle(live, [self.value(child, timer) for child in self.children(live, rounds)], timer)

    def best_instance(self, at: StreamPosition, timer: Timer) -> tuple[LiveMoves, Saddle]:
        """Return the moves at an instance where the value is attained, and the solution of that round."""
        value = self.value(at, timer)
        for x in range(len(self.game.columns)):
            live = self.live_moves(at.costs, x)
            if live.moves:
                found = self.exact_saddle(live, at.rounds, timer)
                if found.value == value:
                    return live, found
        raise AssertionError("no instance attains the value")


@dataclass(frozen=True)
class _PositionAdversary:
    search: PositionSearch
    start: StreamPosition

    def steps(self, at: StreamPosition, timer: Timer) -> list[PlannedMove]:
        search = self.search
        # A stream for regret has its full length; one for mistakes ends when no more can be forced.
        is_over = at.rounds == 0 if search.game.regret else search.value(at, timer) == 0
        if is_over:
            return []
        live, found = search.best_instance(at, timer)
        children = search.children(live, at.rounds)
        return [PlannedMove(weight, live.x, live.moves[i], children[i]) for i, weight in found.replies.items()]

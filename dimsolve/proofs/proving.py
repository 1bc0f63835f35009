"""The best upper bound that can be proved within the limits, whoever lists the states."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress

from dimsolve.engines.game_solver import GameSolver
from dimsolve.games.game import Position, State
from dimsolve.proofs.counting import Counting
from dimsolve.proofs.strategy import Strategy
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import GRACE, Timer

# The part of the time for the bound that is wanted. Looser ones are far cheaper, and get the rest.
FIRST_SHARE = 0.85

Lister = Callable[[int, State, Timer], Strategy]  # makes the strategy for a bound from its start


def prove_upper(
    solver: GameSolver,
    position: Position,
    bound: int,
    make_lister: Callable[[Counting, Timer], Lister],
    timer: Timer,
) -> tuple[Strategy | None, str | None]:
    """Prove a true upper bound on a position's value, or else the best one within the limits.

    Return the strategy, if there is any, and the limit that was hit.
    """
    timer.report(f"proving the bound {bound}")
    preparing = Timer(timer.remaining + GRACE)
    horizon = solver.problem.horizon
    best = None
    try:
        game = solver.game(preparing)
        counting = Counting(game)

        def start_for(bound: int) -> State | None:
            return counting.start(position, bound + 1, horizon, preparing)

        start = start_for(bound)
        if start is None:
            return Strategy(bound, game), None
        # No path needs more rounds than there are bits, if counting bounds anything.
        looser = range(bound + 1, bound + 1 + min(horizon or game.bits, game.bits))
        counted = bisect_left(looser, True, key=lambda some: start_for(some) is None)
        if counted < len(looser):
            best = Strategy(looser[counted], game)
        elif horizon is not None:
            best = Strategy(max(position) + horizon, game)
        lister = make_lister(counting, preparing)
        try:
            return lister(bound, start, timer.part(FIRST_SHARE * timer.remaining)), None
        except LimitReached:
            with suppress(LimitReached):
                for some in reversed(looser[:counted]):
                    timer.check()
                    best = lister(some, counting.start(position, some + 1, horizon, timer) or start, timer)
            raise
    except LimitReached as limit:
        return best, limit.reason

"""The best upper bound that can be proved within the limits, whoever lists the states."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress

from dimsolve.engines.game_solver import GameSolver
from dimsolve.games.state import Position, State, top_offset
from dimsolve.proofs.counting import first_state
from dimsolve.proofs.strategy import Strategy
from dimsolve.support.errors import LimitReached
from dimsolve.support.fractions import Value, simplest
from dimsolve.support.limits import GRACE, Timer

# The part of the time for the bound that is wanted. Looser ones are far cheaper, and get the rest.
FIRST_SHARE = 0.85

Lister = Callable[[Value, State, Timer], Strategy]  # makes the strategy for a bound from its start


def prove_upper(
    solver: GameSolver, position: Position, bound: Value, make_lister: Callable[[Timer], Lister], timer: Timer
) -> tuple[Strategy | None, str | None]:
    """Prove a true, finite upper bound on a position's value, or else the best one within the limits.

    Return the strategy, if there is any, and the limit that was hit.
    """
    timer.report(f"proving the bound {bound}")
    preparing = Timer(timer.remaining + GRACE)
    horizon = solver.problem.horizon
    best = None
    try:
        game = solver.game(preparing)
        heaviest = game.bounds.heaviest

        def start_for(bound: Value) -> State | None:
            return first_state(game, position, simplest(bound + game.bounds.unit), horizon)

        def looser(rounds: int) -> Value:
            return simplest(bound + rounds * heaviest)

        start = start_for(bound)
        if start is None:
            return Strategy(bound, game), None
        # No path needs more rounds than there are lives, if counting bounds anything.
        lives = game.bounds.lives(position)
        slack = range(1, 1 + min(horizon or lives, lives))
        counted = bisect_left(slack, True, key=lambda rounds: start_for(looser(rounds)) is None)
        if counted < len(slack):
            best = Strategy(looser(slack[counted]), game)
        elif horizon is not None and not game.bounds.most_spent:
            best = Strategy(simplest(top_offset(position) + horizon * heaviest), game)
        lister = make_lister(preparing)
        try:
            return lister(bound, start, timer.part(FIRST_SHARE * timer.remaining)), None
        except LimitReached:
            with suppress(LimitReached):
                for some in map(looser, reversed(slack[:counted])):
                    timer.check()
                    best = lister(some, start_for(some) or start, timer)
            raise
    except LimitReached as limit:
        return best, limit.reason

"""From a game to proved bounds: the method that fits it, and what shorter games prove if a limit stops that one."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from flint import fmpq

from dimsolve.quantities.randomized.backward import Backward
from dimsolve.quantities.randomized.game import StreamGame
from dimsolve.quantities.randomized.plans import Solution, Streams
from dimsolve.quantities.randomized.pruned import Pruned
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import GRACE, Timer

_SHARE = 0.9  # of the time limit, for the game that was asked
_AFTER_REFUSAL = 2.0  # seconds for shorter games, if the one that was asked does not fit in memory

SolveRounds = Callable[[int, Timer], Solution]


class ProvedBound(NamedTuple):
    """A bound, and the plan that proves it, which may be for a shorter game. Without one, the bound needs no search."""

    bound: fmpq
    plan: Any = None  # the adversary's or the learner's
    is_whole: bool = False  # whether the plan by itself attains the bound


def first_bounds(game: StreamGame, horizon: int | None) -> tuple[ProvedBound, ProvedBound]:
    """Return the lower and the upper bound that need no search."""
    return ProvedBound(fmpq(-(horizon or 0) * game.idle_cost)), ProvedBound(game.first_upper(horizon))


class Proving:
    """The best bounds so far on a game. Without a horizon, `rounds` are enough for it to end by itself."""

    def __init__(self, game: StreamGame, horizon: int | None) -> None:
        self.game = game
        self.horizon = horizon
        self.rounds = game.rounds_to_end if horizon is None else horizon
        self.lower, self.upper = first_bounds(game, horizon)

    def solve(self, timer: Timer) -> str | None:
        """Solve the game, or else shorter ones. Return the limit that was hit."""
        try:
            found = _method(self.game, self.horizon)(self.rounds or 1, timer.part(_SHARE * timer.remaining))
        except LimitReached as limit:
            stopped = limit.reason
        except MemoryError:
            stopped = "memory"
        else:
            if self.rounds:
                self._take_bounds(found, self.rounds)
                return found.stopped
            # A learner is still expected to play.
            self.lower = ProvedBound(self.lower.bound, Streams({}), True)
            self.upper = ProvedBound(self.upper.bound, found.learner, True)
            return None
        seconds = timer.remaining if stopped == "time" else min(timer.remaining, _AFTER_REFUSAL)
        self.solve_shorter(Timer(max(GRACE, seconds), timer.report))
        return stopped

    def solve_shorter(self, timer: Timer) -> None:
        """Take bounds from ever longer games, until a limit is hit."""
        with suppress(LimitReached, MemoryError):
            solve_rounds = _method(self.game, self.horizon)
            length = 1
            while length < self.rounds and self.lower.bound < self.upper.bound:
                timer.report(f"the whole game was stopped; bounds from {length:,} rounds")
                self._take_bounds(solve_rounds(length, timer), length)
                length += 1 + length // 4

    def _take_bounds(self, found: Solution, length: int) -> None:
        """Keep what the solution of a game of this length proves about the whole game, if that is no worse."""
        game, rounds = self.game, self.rounds
        # The adversary fills the other rounds with what the best hypothesis explains. The learner starts again.
        forced = found.lower - (rounds - length) * game.idle_cost
        conceded = found.upper
        if found.learner.rounds is not None:
            whole_games, other_rounds = divmod(rounds, length)
            conceded = whole_games * found.upper + other_rounds * game.guess
        if forced >= self.lower.bound:
            self.lower = ProvedBound(forced, found.adversary, length == rounds or not game.regret)
        serves_the_game = found.learner.rounds is None or self.horizon is not None
        if serves_the_game and conceded <= self.upper.bound:
            self.upper = ProvedBound(conceded, found.learner, found.learner.rounds in (None, rounds))


def _method(game: StreamGame, horizon: int | None) -> SolveRounds:
    """Return the function that solves this game for a number of rounds."""
    if game.splits:
        return Pruned(game).solve
    if game.is_open and horizon is not None:  # its learner counts the rounds
        return Backward(game).solve

    def by_program(rounds: int, timer: Timer) -> Solution:
        from dimsolve.quantities.randomized.arrays import Arrays  # SciPy is slow to import
        from dimsolve.quantities.randomized.hidden import HiddenProgram
        from dimsolve.quantities.randomized.sequences import SequenceProgram

        blind = game.is_blind and not game.model.lies
        arrays = Arrays(game, blind, timer)
        program = HiddenProgram(arrays, rounds, timer) if blind else SequenceProgram(arrays, rounds, timer)
        return program.solve(timer)

    return by_program

"""From a randomised game to its `Result`: proved bounds, the players that attain them, and their certificate."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING, Any

from flint import fmpq

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.players import ADVERSARY, PLAYERS
from dimsolve.games.problem import Problem
from dimsolve.quantities.dimension import game_title, randomized_name
from dimsolve.quantities.quantity import Options
from dimsolve.quantities.randomized.game import StreamGame
from dimsolve.quantities.randomized.players import OptimalAdversary, OptimalLearner
from dimsolve.quantities.randomized.solving import ProvedBound, Proving
from dimsolve.quantities.result import Evidence, Result
from dimsolve.support.errors import LimitReached
from dimsolve.support.fractions import as_fraction
from dimsolve.support.limits import GRACE, Timer, check_memory_limit
from dimsolve.support.progress import with_timer
from dimsolve.support.stopping import INTERRUPT, keeping

if TYPE_CHECKING:
    from dimsolve.drawing.chances import MixedStrategy
    from dimsolve.proofs.certificate import Certificate

_SHORTER_SECONDS = 1.0  # for shorter games after Ctrl-C


@dataclass(frozen=True, eq=False)
class PlayersEvidence(Evidence):
    """The adversary's plan behind the lower bound, and the learner's behind the upper."""

    problem: Problem[HypothesisClass]
    played: StreamGame | None  # None if a limit came first
    lower: ProvedBound
    upper: ProvedBound
    stopped: str | None

    @property
    def game(self) -> str:
        endless = replace(self.problem, horizon=None)
        return randomized_name(self.quantity, game_title(endless), self.problem.horizon)

    @property
    def parameters(self) -> Mapping[str, Any]:
        return self.problem.parameters()

    @property
    def holds_for_longer(self) -> bool:
        return self.played is not None and not self.played.idle_cost

    def learner(self, seed: int | None) -> OptimalLearner:
        return OptimalLearner(*self._whole_plan(self.upper), seed)

    def adversary(self, seed: int | None) -> OptimalAdversary:
        return OptimalAdversary(*self._whole_plan(self.lower), seed)

    def mixed_strategy(self, player: str, merged: bool, timer: Timer) -> "MixedStrategy":
        from dimsolve.quantities.randomized.readable import readable

        side = self.lower if player == ADVERSARY else self.upper
        game, plan = self._whole_plan(side)
        return readable(game, plan, player, self.game, game.in_full(side.bound), self.problem.horizon, merged, timer)

    def as_html(self, timer: Timer) -> str:
        from dimsolve.drawing.chances import players_html

        return players_html([self.mixed_strategy(player, True, timer) for player in PLAYERS])

    def _whole_plan(self, side: ProvedBound) -> tuple[StreamGame, Any]:
        if self.played is None or not side.is_whole:
            message = "a limit stopped the run before it had this player for the whole game"
            raise LimitReached(self.stopped or "time", message)
        return self.played, side.plan

    def certificate(self, upper: bool, timer: Timer) -> "Certificate":
        from dimsolve.quantities.randomized.certifying import certify

        if self.played is None and self.problem.model.is_own:
            raise LimitReached(self.stopped or "time", "a limit stopped the run before it had any bound to prove")
        sides = (self.lower, self.upper) if upper else (self.lower,)
        return certify(self.quantity, self.problem, self.played, sides, timer)


def solve_game(kind: str, problem: Problem[HypothesisClass], is_regret: bool, options: Options, timer: Timer) -> Result:
    """Return the expected mistakes or the regret of a game, or the bounds that shorter games prove."""
    start = time.perf_counter()
    memory = check_memory_limit(options.memory_limit)
    rounds = max(1, problem.H.table.distinct - 1) if problem.horizon is None else problem.horizon
    proving: Proving | None = None

    def result(stopped: str | None) -> Result:
        if proving is None:
            game = None
            lower, upper = ProvedBound(fmpq(-rounds if is_regret else 0)), ProvedBound(fmpq(rounds))
        else:
            game = proving.game
            lower, upper = proving.lower, proving.upper
        evidence = PlayersEvidence(problem.model.name, problem, game, lower, upper, stopped, quantity=kind)
        stats = {"seconds": time.perf_counter() - start}
        if game is None and problem.model.is_own:  # only its table can show what a round may cost
            return Result(-inf if is_regret else Fraction(0), inf, stopped, evidence, stats=stats)
        in_full = game.in_full if game else as_fraction
        return Result(in_full(lower.bound), in_full(upper.bound), stopped, evidence, stats=stats)

    def interrupted() -> Result:
        if proving is not None:
            proving.solve_shorter(Timer(_SHORTER_SECONDS))
        return result(INTERRUPT)

    with keeping(interrupted), with_timer(timer.remaining, bool(options.progress)) as shown:
        try:
            preparing = Timer(shown.remaining + GRACE)
            proving = Proving(StreamGame(problem.H, problem.model, is_regret, memory, preparing), problem.horizon)
        except LimitReached as limit:
            return result(limit.reason)
        return result(proving.solve(shown))

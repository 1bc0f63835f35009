"""The answer about a randomised learner: proved bounds, the players that attain them, and their certificate."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.problem import Problem
from dimsolve.proofs.claims import name_of
from dimsolve.quantities.randomized.game import StreamGame
from dimsolve.quantities.randomized.players import OptimalAdversary, OptimalLearner
from dimsolve.quantities.randomized.solving import ProvedBound
from dimsolve.quantities.result import Bounds
from dimsolve.support.errors import LimitReached
from dimsolve.support.fractions import between
from dimsolve.support.progress import with_budget

if TYPE_CHECKING:
    from dimsolve.proofs.certificate import Certificate


def title(quantity: str, game: str, horizon: int | None) -> str:
    """As a hunt's condition writes it."""
    return f"{quantity}({game})" if horizon is None else f"{quantity}({game}, {horizon})"


@dataclass(frozen=True, eq=False)
class RandomizedResult(Bounds[Fraction]):
    """`quantity` is "expected_mistakes" or "minimax_regret".

    `stopped` may also be "precision": the basis that was optimal in floats is not so in rationals.
    """

    quantity: str
    model: str
    horizon: int | None
    lower: Fraction
    upper: Fraction
    stopped: str | None
    stats: Mapping[str, float]
    _problem: Problem[HypothesisClass]
    _game: StreamGame | None  # None if a limit came first
    _sides: tuple[ProvedBound, ProvedBound]

    def learner(self, seed: int | None = None) -> OptimalLearner:
        """A learner for `play`, with `distribution(x)`, that concedes at most `upper` on every stream."""
        return OptimalLearner(*self._plan(1), seed)

    def adversary(self, seed: int | None = None) -> OptimalAdversary:
        """A stream for one game of `play`. On average over the seeds, it forces at least `lower` on every learner."""
        return OptimalAdversary(*self._plan(0), seed)

    def _plan(self, side: int) -> tuple[StreamGame, Any]:
        _, plan, is_whole = self._sides[side]
        if self._game is None or not is_whole:
            raise LimitReached(
                self.stopped or "time", "a limit stopped the run before it had this player for the whole game"
            )
        return self._game, plan

    def certificate(
        self, upper: bool = False, time_limit: float | None = None, *, progress: bool = False
    ) -> "Certificate":
        """The class and the adversary's strategy, ready to save; with `upper`, also the learner's.

        If `time_limit` or the memory limit stops the listing of a strategy, the certificate has the bound that needs
        none, and a warning says so. `progress` shows a line on a terminal.
        """
        from dimsolve.quantities.randomized.certifying import certify

        with with_budget(time_limit, progress) as budget:
            return certify(self.quantity, self._problem, self._game, self._sides[: 1 + bool(upper)], budget)

    @property
    def game(self) -> str:
        """What was asked: the quantity and the model, with every parameter that changes the value."""
        return title(self.quantity, name_of(replace(self._problem, horizon=None)), self.horizon)

    def __str__(self) -> str:
        bounds = between(self.lower, self.game, self.upper)
        return bounds if self.exact else f"{bounds} {self._why_open()}"

    def __repr__(self) -> str:
        return f"<Result: {self}>"

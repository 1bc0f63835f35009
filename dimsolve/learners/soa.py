"""The standard optimal algorithms: PMB Algorithms 1 to 3, and RST Figures 1 and 2."""

from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from dimsolve.games.models.feedback import unexplained
from dimsolve.games.models.model import Model
from dimsolve.games.players import Randomized
from dimsolve.learners.policy import Policy, as_solver, refuse_scale
from dimsolve.learners.spaces import SpacePolicy
from dimsolve.oracles.table import TablePosition
from dimsolve.support.bitsets import members


class SOA:
    """The deterministic learner whose mistakes on a realizable stream never exceed the model's dimension.

    It makes a prediction of the least score. With a `horizon` it is optimal for that many rounds, and after them plays
    on as if it had none. `H` may be a `Solver` in place of a class and options: its memo and limits are then shared.

    >>> learner = SOA([[{1, 2}], [{0, 2}], [{0, 1}]], "LDunknown")
    >>> learner.predict(0)
    0
    >>> learner.update(0, 0, 1)
    >>> sorted(learner.version_space), learner.offsets, learner.scores(0)
    ([0, 2], (1, 0, 0), {0: 2, 1: 1, 2: 1})
    """

    def __init__(
        self,
        H: Any,
        model: str | Model | None = None,
        *,
        family: Iterable[Iterable[Hashable]] | None = None,
        offsets: Iterable[int] | None = None,
        horizon: int | None = None,
        list_size: int | None = None,
        lies: int | None = None,
        engine: str = "auto",
    ) -> None:
        refuse_scale(H, model, "the learner for {} is RandomizedSOA")
        self.solver = as_solver(
            H, model, engine, family=family, offsets=offsets, horizon=horizon, list_size=list_size, lies=lies
        )
        self.H, self.model = self.solver.H, self.solver.model
        self._policy = Policy(self.solver)
        self._position, self._left = self._policy.start, self.solver._problem.horizon or None
        self._charged: Any = 0

    @property
    def version_space(self) -> frozenset[Hashable] | None:
        """The names of the hypotheses that explain all feedback so far; None if a rule class has too many to list."""
        return self._policy.oracle.live(self._position)

    @property
    def offsets(self) -> tuple[int, ...] | None:
        """Where mistakes are hidden and the hypotheses can be listed: the mistakes so far if each is the target."""
        if not self._policy.hides_mistakes or (names := self._policy.oracle.live(self._policy.start)) is None:
            return None
        first, since = self.solver._problem.offsets or [0] * len(names), self._charged + np.zeros(len(names), int)
        return tuple(a + b for a, b in zip(first, since.tolist(), strict=True))

    def scores(self, x: Hashable) -> dict[Hashable, int]:
        """For each prediction at x, the highest dimension that the adversary can leave after it.

        Unless mistakes are hidden, only the replies that make it a mistake count, and with none the score is −1.
        """
        return self._policy.scores(self._position, x, self._left)

    def predict(self, x: Hashable) -> Hashable:
        """A prediction of the least score: on ties the one that most live hypotheses allow, and then the first."""
        return self._policy.choose(self._position, x, self._left)

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        """Learn from a round, whoever chose the prediction. Feedback that nothing explains changes nothing."""
        oracle, reply = self._policy.oracle, self._policy.reply(x, prediction, feedback)
        if (after := oracle.advance(self._position, x, reply)) is None:
            raise unexplained(x, prediction, feedback)
        self._position, self._left = after, None if self._left in (None, 1) else self._left - 1
        if self._policy.hides_mistakes:
            # A hypothesis that this round rules out is charged if it could have been.
            others = oracle.round_table(x).charged_by(self._policy.model.check_prediction(prediction))
            if (charged := oracle.holders(x, reply.charged | others & ~reply.survivors)) is not None:
                self._charged = self._charged + charged

    def _fingerprint(self) -> object:
        """Equal between two rounds only if the learner predicts alike."""
        return self._position if isinstance(self._position, TablePosition) else object(), self._left


class RandomizedSOA(Randomized):
    """On a realizable stream, its chance of a mistake is γ or more in at most MSdim_γ rounds (RST Theorem 4).

    At γ = 0, read "more than 0". `H` may be a `Solver` for MSdim in place of a class and options.

    >>> learner = RandomizedSOA([[0], [1], [2]], "1/2", family=[{0, 1}, {0, 2}, {1, 2}], seed=0)
    >>> learner.distribution(0)
    {0: Fraction(1, 3), 1: Fraction(1, 3), 2: Fraction(1, 3)}
    """

    def __init__(
        self,
        H: Any,
        gamma: Fraction | int | str | None = None,
        *,
        family: Iterable[Iterable[Hashable]] | None = None,
        engine: str = "auto",
        seed: int | None = None,
    ) -> None:
        super().__init__(seed)
        self.solver = as_solver(H, "MSdim", engine, family=family, gamma=gamma)
        self.H, self.model = self.solver.H, self.solver.model
        self._policy = SpacePolicy(self.solver)
        self._space = (1 << len(self.H)) - 1

    @property
    def version_space(self) -> frozenset[Hashable]:
        """The names of the hypotheses that explain all feedback so far."""
        return frozenset(self.H.names[h] for h in members(self._space))

    def distribution(self, x: Hashable) -> dict[Hashable, Fraction]:
        labels = self._policy.model.labels
        return {labels[y]: chance for y, chance in self._policy.advice(self._space, x)}

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        """Learn from a set of the family. A set that nothing explains changes nothing."""
        if not (after := self._policy.survivors(self._space, x, prediction, feedback)):
            raise unexplained(x, prediction, feedback)
        self._space, self._played = after, self._played + 1

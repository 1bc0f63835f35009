"""The standard optimal algorithms: PMB Algorithms 1 to 3, and RST Figures 1 and 2."""

from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from dimsolve.games.models.feedback import unexplained
from dimsolve.games.players import Randomized
from dimsolve.games.round_table import Reply
from dimsolve.learners.arguments import as_solver, refuse_scale
from dimsolve.oracles import policy
from dimsolve.oracles.table import TablePosition
from dimsolve.quantities.names import Named
from dimsolve.support.fractions import Value, simplest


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
        model: Named | None = None,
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
        self._start = self._follower = self.solver._follower()
        self._charges: Any = 0  # where mistakes are hidden, an array of those so far if each hypothesis is the target

    @property
    def version_space(self) -> frozenset[Hashable] | None:
        """The names of the hypotheses that explain all feedback so far; None if a rule class has too many to list."""
        return self._follower.version_space()

    @property
    def offsets(self) -> tuple[Value, ...] | None:
        """Where mistakes are hidden or priced, and the hypotheses can be listed: the loss if each is the target."""
        if not self._start.keeps_offsets:
            return None
        names = self._start.version_space()
        if names is None:
            return None
        given = self.solver._problem.offsets or [0] * len(names)
        charges = np.broadcast_to(self._charges, len(names)).tolist()
        return tuple(simplest(offset + charge) for offset, charge in zip(given, charges, strict=True))

    def scores(self, x: Hashable) -> dict[Hashable, Value]:
        """Return, for each prediction at x, the highest dimension that the adversary can leave after it.

        Unless mistakes are hidden or priced, only replies that make it a mistake count; with none the score is −1.
        """
        return policy.scores(self._follower, x)

    def predict(self, x: Hashable) -> Hashable:
        """Return a prediction of the least score: on ties the one that most live hypotheses allow, then the first."""
        return policy.best_prediction(self._follower, x)

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        """Learn from a round, whoever chose the prediction. Feedback that nothing explains changes nothing."""
        reply = self._follower.reply(x, prediction, feedback)
        later = self._follower.after(x, reply)
        if later is None:
            raise unexplained(x, prediction, feedback)
        self._follower = later
        if later.keeps_offsets:
            self._charge(x, later.model.at(x).check_prediction(prediction), reply)

    def _charge(self, x: Hashable, prediction: Hashable, reply: Reply) -> None:
        """Count a round in `offsets`. A hypothesis that the round rules out is charged if it could have been."""
        oracle = self._follower.oracle
        worst = oracle.round_table(x).worst_losses(prediction)
        losses = [(loss, cells & ~reply.survivors) for loss, cells in worst.items()]
        for loss, cells in [*losses, *((cost.loss, cells) for cost, cells in reply.by_cost)]:
            charged = oracle.holders(x, cells) if loss and cells else None
            if charged is not None:
                self._charges = self._charges + charged.astype(int) * loss

    def _fingerprint(self) -> object:
        """Return something that is equal between two rounds only if the learner predicts alike."""
        position = self._follower.position
        if not isinstance(position, TablePosition):
            return object()
        return position.costs, position.rounds or None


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
        self._follower = self.solver._follower()

    @property
    def version_space(self) -> frozenset[Hashable]:
        """The names of the hypotheses that explain all feedback so far."""
        return self._follower.version_space() or frozenset()

    def distribution(self, x: Hashable) -> dict[Hashable, Fraction]:
        """Return the exact probability of each label that may be predicted at x."""
        return policy.best_distribution(self._follower, x)

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        """Learn from a set of the family. A set that nothing explains changes nothing."""
        later = self._follower.after(x, self._follower.reply(x, prediction, feedback))
        if later is None:
            raise unexplained(x, prediction, feedback)
        self._follower = later
        self._played += 1

"""The standard optimal algorithms: PMB Algorithms 1 to 3, and RST Figures 1 and 2."""

import sys
from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from dimsolve.classes.hypothesis_class import is_rule_class
from dimsolve.learners.base import Randomized
from dimsolve.learners.feedback import unexplained
from dimsolve.learners.policy import Policy, as_solver, charge
from dimsolve.models.problem import model_name
from dimsolve.support.bitsets import members, to_flags, union
from dimsolve.support.errors import InputError


class SOA:
    """The deterministic learner whose mistakes on a realizable stream never exceed the model's dimension.

    It predicts a label of the least score. With a `horizon` it is optimal for that many rounds, and after them plays
    on as if it had none. `H` may be a `Solver` in place of a class and options: its memo and limits are then shared.

    >>> learner = SOA([[{1, 2}], [{0, 2}], [{0, 1}]], "LDunknown")
    >>> learner.predict(0)
    0
    >>> learner.update(0, 0, 1)
    >>> sorted(learner.version_space), learner.offsets, learner.scores(0)
    ([0, 2], (1, 0, 0), {0: 2, 1: 1, 2: 1})
    """

    def __new__(cls, H: Any = None, model: str | None = None, **options: Any) -> "SOA":
        if is_rule_class(H):
            defaults = {"family": None, "offsets": None, "horizon": None, "engine": "auto"}
            learner: SOA = sys.modules["dimsolve.rules"].RuleSOA(H, model, **defaults | options)
            return learner
        return super().__new__(cls)

    def __init__(
        self,
        H: Any,
        model: str | None = None,
        *,
        family: Iterable[Iterable[Hashable]] | None = None,
        offsets: Iterable[int] | None = None,
        horizon: int | None = None,
        engine: str = "auto",
    ) -> None:
        if model_name(model or getattr(H, "model", "Ldim")) == "MSdim":
            raise InputError("the learner for MSdim is RandomizedSOA")
        self.solver = as_solver(H, model, engine, family=family, offsets=offsets, horizon=horizon)
        self.H, self.model = self.solver.H, self.solver.model
        self._policy = Policy(self.solver)
        self._position, self._left = self._policy.start, self._policy.problem.horizon or None
        self._charged = np.zeros(len(self.H), np.int64) if self.model == "LDunknown" else None

    @property
    def version_space(self) -> frozenset[Hashable]:
        """The names of the hypotheses that explain all feedback so far."""
        return frozenset(self.H.names[h] for h in members(union(self._position.values())))

    @property
    def offsets(self) -> tuple[int, ...] | None:
        """For each row, the mistakes so far if it is the target; None except in LDunknown."""
        if self._charged is None:
            return None
        first = self._policy.problem.offsets or [0] * len(self.H)
        return tuple(a + b for a, b in zip(first, self._charged.tolist(), strict=True))

    def scores(self, x: Hashable) -> dict[Hashable, int]:
        """For each label, the highest dimension that the adversary can leave after it is predicted at x.

        Except in LDunknown only the replies that make it a mistake count, and with none the score is −1.
        """
        scores = self._policy.scores(self._position, self.H.column_of(x), self._left)
        return dict(zip(self._policy.problem.labels, scores, strict=True))

    def predict(self, x: Hashable) -> Hashable:
        """A label of the least score: on ties the one that most live hypotheses allow, and then the first."""
        return self._policy.problem.labels[self._policy.choose(self._position, self.H.column_of(x), self._left)]

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        """Learn from a round, whoever chose the prediction. Feedback that nothing explains changes nothing."""
        policy, column = self._policy, self.H.column_of(x)
        feedback = policy.check(prediction, feedback)
        survivors = policy.survivors(column, prediction, feedback)
        spared = survivors if self._charged is None else policy.rows_where(column, lambda cell: prediction in cell)
        if not (after := charge(self._position, survivors, spared)):
            raise unexplained(x, prediction, feedback)
        self._position, self._left = after, None if self._left in (None, 1) else self._left - 1
        if self._charged is not None:
            self._charged = self._charged + ~to_flags(spared, len(self.H))

    def _fingerprint(self) -> object:
        """Equal between two rounds only if the learner predicts alike."""
        return self._position, self._left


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
        self._policy = Policy(self.solver)
        self._space = self._policy.start[0]

    @property
    def version_space(self) -> frozenset[Hashable]:
        """The names of the hypotheses that explain all feedback so far."""
        return frozenset(self.H.names[h] for h in members(self._space))

    def distribution(self, x: Hashable) -> dict[Hashable, Fraction]:
        labels = self._policy.problem.labels
        return {labels[y]: chance for y, chance in self._policy.measure(self._space, self.H.column_of(x))}

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        """Learn from a set of the family. A set that nothing explains changes nothing."""
        feedback = self._policy.check(prediction, feedback)
        if not (after := self._space & self._policy.survivors(self.H.column_of(x), prediction, feedback)):
            raise unexplained(x, prediction, feedback)
        self._space, self._played = after, self._played + 1

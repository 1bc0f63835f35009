"""The standard optimal algorithm on a rule class."""

from collections.abc import Hashable, Iterable
from itertools import count
from typing import Any

import numpy as np

from dimsolve.backends.circuit import Bits
from dimsolve.learners.feedback import as_feedback, explains, spell, unexplained
from dimsolve.learners.soa import SOA
from dimsolve.rules.menu import Position, Step
from dimsolve.rules.oracle import RuleOracle
from dimsolve.rules.posing import pose_rule
from dimsolve.rules.rule import Rule
from dimsolve.rules.rule_class import RuleClass
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Budget


class _TableSOA(SOA):
    """For two plain lists, which are a table. `SOA(H, ...)` initialises it again with the rule class."""

    def __init__(self, H: Any, *arguments: Any, **options: Any) -> None:
        super().__init__(H.to_table() if isinstance(H, RuleClass) else H, *arguments, **options)


class RuleSOA:
    """What `SOA(H, model)` gives for a `RuleClass`. Its version space is the constraints of the rounds so far.

    >>> import cpmpy as cp
    >>> H = RuleClass(cp.intvar(0, 2**32 - 1), cp.intvar(0, 2**32 - 1), [0, 1], lambda h, x, y: (h == x) == y)
    >>> learner = RuleSOA(H, "Ldim")
    >>> learner.predict(7)
    0
    >>> learner.update(7, 0, 1)
    >>> learner.predict(7), learner.predict(8)
    (1, 0)
    """

    def __new__(cls, H: RuleClass | None = None, *arguments: Any, **options: Any) -> Any:
        if H is not None and not isinstance(H._rule, Rule):
            return _TableSOA(H._rule, *arguments, **options)
        return super().__new__(cls)

    def __init__(
        self,
        H: RuleClass,
        model: str,
        *,
        family: Iterable[Iterable[Hashable]] | None = None,
        offsets: Iterable[int] | None = None,
        horizon: int | None = None,
        engine: str = "auto",
    ) -> None:
        assert isinstance(H._rule, Rule)
        problem = pose_rule(H, model, family, offsets, horizon, engine)
        self.H, self.model, self._palette = H, problem.palette.model, problem.palette
        self._oracle = RuleOracle(problem, H._rule, Budget())
        self._position = self._oracle.start._replace(rounds=problem.horizon or None)
        self._offsets = self._position.offsets

    @property
    def version_space(self) -> frozenset[Hashable] | None:
        """The hypotheses that explain all feedback so far; None if the class has too many to list."""
        roster = self._oracle.roster
        return (
            frozenset(map(self.H._hypotheses.value, roster.bits[self._position.rows])) if roster.is_complete else None
        )

    @property
    def offsets(self) -> tuple[int, ...] | None:
        """For LDunknown on hypotheses that can be listed, the mistakes so far if each is the target; else None."""
        return tuple(self._offsets.tolist()) if self.model == "LDunknown" and self._oracle.roster.is_complete else None

    def scores(self, x: Any) -> dict[Hashable, int]:
        """For each label, the highest dimension that the adversary can leave after it is predicted at x.

        Except in LDunknown only the replies that make it a mistake count, and with none the score is −1.
        """
        return {
            label: next(d for d in count(self._floor()) if not self._reach(children, d)) - 1
            for label, children in self._children(self._bits(x), self._palette.labels).items()
        }

    def predict(self, x: Any) -> Hashable:
        """A label of the least score: on ties the one that most listed hypotheses allow, and then the first."""
        bits, cells = self._bits(x), self._palette.H.cell_sets
        holders = np.bincount(self._column(bits)[self._position.rows], minlength=len(cells))
        support = {y: sum(n for n, cell in zip(holders, cells, strict=True) if y in cell) for y in self._palette.labels}
        children = self._children(bits, sorted(support, key=lambda label: -support[label]))
        # Upwards, since on a class that cannot be listed the counting bound is far above every score.
        failing = (label for d in count(self._floor()) for label in children if not self._reach(children[label], d))
        return next(failing)

    def update(self, x: Any, prediction: Hashable, feedback: Any) -> None:
        """Learn from a round, whoever chose the prediction. Feedback that nothing explains changes nothing."""
        oracle, position, feedback = self._oracle, self._position, as_feedback(self.model, prediction, feedback)
        if self._palette.family and feedback not in self._palette.family:
            raise InputError(f"the feedback {spell(feedback)} is not a set of the family")
        step = self._step(self._bits(x), prediction, feedback)
        after = oracle.after(position, step)
        if not self._reach([after], 0):
            raise unexplained(x, prediction, feedback)
        # Every later formula holds each round that is kept, so one that touches no hypothesis is dropped.
        touched = ((1 << len(oracle.rule.cells)) - 1) & ~step.survivors | step.charged
        if not self._reach([oracle.after(position, Step(step.instance, touched, 0))], 0):
            after = after._replace(steps=position.steps)
        if self.model == "LDunknown":
            wrong = np.array([prediction not in cell for cell in self._palette.H.cell_sets])
            self._offsets = self._offsets + wrong[self._column(step.instance)]
        self._position = after._replace(rounds=after.rounds or None)

    def _bits(self, x: Any) -> Bits:
        bits: Bits = self.H._instances.rows([x])[0]
        return bits

    def _column(self, x: Bits) -> Any:
        return self._oracle.rule.codes(self._oracle.roster.bits, x[None], Budget())[:, 0]

    def _step(self, x: Bits, prediction: Hashable, feedback: Any) -> Step:
        cells = self._palette.H.cell_sets
        kept = [c for c, cell in enumerate(cells) if explains(self.model, cell, prediction, feedback)]
        charged = [c for c in kept if self.model == "LDunknown" and prediction not in cells[c]]
        return Step(x, sum(1 << c for c in kept), sum(1 << c for c in charged))

    def _children(self, x: Bits, labels: Iterable[Hashable]) -> dict[Hashable, list[Position]]:
        """For each label, the positions that count towards its score."""
        found = {}
        for p in labels:
            replies: list[Any]
            if self.model in ("LDset", "SLdim"):
                replies = [shown for shown in self._palette.family or self._palette.H.cell_sets if p not in shown]
            else:
                replies = [y for y in self.H.labels if y != p or self.model == "LDunknown"]
            steps = (self._step(x, p, (reply, True) if self.model == "LDknown" else reply) for reply in replies)
            distinct = {step[1:]: step for step in steps if step.survivors}
            found[p] = [self._oracle.after(self._position, step) for step in distinct.values()]
        return found

    def _floor(self) -> int:
        """No score is below this minus one."""
        return int(self._position.offsets.max(initial=0))

    def _reach(self, children: Iterable[Position], target: int) -> bool:
        return any(self._oracle.reaches(child, target, Budget()) for child in children)

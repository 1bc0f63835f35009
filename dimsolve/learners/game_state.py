"""A `Follower` as play by hand holds it: changed in place, and empty after feedback that nothing explains."""

from collections.abc import Hashable
from typing import Any

from dimsolve.learners.adversaries import AdaptiveAdversary as AdaptiveAdversary
from dimsolve.learners.adversaries import FollowingAdversary
from dimsolve.learners.follower import Sequel
from dimsolve.learners.policy import best_prediction
from dimsolve.proofs.tree import Node
from dimsolve.quantities.solver import Solver

Option = Sequel


class Umpire(FollowingAdversary):
    def __init__(self, solver: Solver) -> None:
        super().__init__(solver)
        self.umpire, self.policy = self, self.follower

    def alive(self, option: Sequel | None = None) -> dict[Hashable, int]:
        return (option or self).follower.mistakes_by_target()

    def total(self, option: Sequel | None = None) -> int:
        return (option or self).follower.value()

    def options(self, x: Hashable, prediction: Hashable) -> list[Sequel]:
        return self.follower.sequels(x, prediction)

    def can_ask(self, x: Hashable) -> bool:
        return self.follower.can_ask(x)

    def best_prediction(self, x: Hashable) -> Hashable:
        return best_prediction(self.follower, x)

    def tree(self) -> Node:
        return self.follower.tree()

    def advance(self, x: Hashable, prediction: Hashable, feedback: Any) -> Sequel:
        sequel = self.follower.sequel(x, prediction, feedback)
        self.answer(x, prediction, sequel)
        return sequel


Umpired = Umpire

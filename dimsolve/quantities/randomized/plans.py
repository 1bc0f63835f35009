"""What a method of solving gives back: bounds, and a plan for each player that attains them.

A plan is a machine whose states are hashable. Instances, predictions and moves are positions in the game's columns
and their tables.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from math import gcd, lcm
from typing import Any, NamedTuple, Protocol

from flint import fmpq

from dimsolve.support.limits import Timer
from dimsolve.support.sharing import Shared


class LearnerPlan(Shared, ABC):
    start: Hashable
    rounds: int | None  # for which it is made; None if for any number

    @abstractmethod
    def turn(self, state: Any, x: int, timer: Timer) -> "Turn":
        """Return what it plays at an instance, and where it goes on from there."""

    def is_trivial(self, state: Any) -> bool:
        """Return whether it promises no more than `StreamGame.ceiling`, so that no certificate lists the state."""
        return False

    def renamed(self, state: Any, timer: Timer) -> tuple[Hashable, list[int]] | None:
        """Return a state that a certificate may list in its place, and the image there of each live hypothesis."""
        return None


class Turn(NamedTuple):
    weights: Mapping[int, fmpq]  # of the predictions; they need not add up to 1
    after: Callable[[int, int], Hashable | None]  # by prediction and move; None if nothing follows

    def whole(self) -> dict[int, int]:
        """Return whole weights, in the order of the predictions."""
        order = sorted(self.weights)
        return dict(zip(order, whole_weights([self.weights[p] for p in order]), strict=True))


class PlannedMove(NamedTuple):
    weight: fmpq
    x: int
    move: int
    after: Hashable


class AdversaryPlan(Protocol):
    @property
    def start(self) -> Hashable: ...

    def steps(self, state: Any, timer: Timer) -> list[PlannedMove]:
        """Return the moves of which it draws one, by their weights. With none, the stream ends."""
        ...


class Streams(NamedTuple):
    """An adversary's plan that is listed, as a tree."""

    by_node: Mapping[int, list[PlannedMove]]
    start: int = 0

    def steps(self, node: int, timer: Timer) -> list[PlannedMove]:
        return self.by_node.get(node, [])


class Solution(NamedTuple):
    """Bounds on a game, with their plans. `stopped` says why the bounds differ."""

    lower: fmpq
    upper: fmpq
    adversary: AdversaryPlan
    learner: LearnerPlan
    stopped: str | None = None


def whole_weights(weights: Sequence[fmpq]) -> list[int]:
    """Return the least whole numbers that are in the same ratios."""
    scale = lcm(*(int(weight.q) for weight in weights))
    whole = [int((weight * scale).p) for weight in weights]
    common = gcd(*whole)
    return [weight // common for weight in whole]

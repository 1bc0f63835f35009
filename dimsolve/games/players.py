"""What `play` asks of a learner, and how the randomised ones draw."""

import secrets
from collections.abc import Hashable, Mapping
from fractions import Fraction
from random import Random
from typing import Any, Protocol

from dimsolve.support.errors import whole_number

Distribution = Mapping[Hashable, float | Fraction]

PLAYERS = ADVERSARY, LEARNER = "adversary", "learner"


class Learner(Protocol):
    """Any object with these two methods. A randomised learner also has `distribution(x)`."""

    def predict(self, x: Any, /) -> Hashable: ...

    def update(self, x: Any, prediction: Any, feedback: Any, /) -> None: ...


def as_seed(seed: int | None) -> int:
    """Check a user's seed, or make a fresh one."""
    return secrets.randbits(63) if seed is None else whole_number(seed, "seed")


def draw(distribution: Distribution, key: str) -> Hashable:
    """Make a draw that depends on the key alone, so that no generator's state moves."""
    return Random(key).choices(list(distribution), list(map(float, distribution.values())))[0]


def distribution_of(learner: Learner, x: Hashable) -> Distribution | None:
    """Return the learner's distribution at x, or None if it is deterministic."""
    method = getattr(learner, "distribution", None)
    return None if method is None else dict(method(x))


def chance_outside(distribution: Distribution, correct: frozenset[Hashable]) -> float | Fraction:
    return sum(chance for label, chance in distribution.items() if label not in correct)


class Randomized:
    """Each round has its own draw, fixed by the seed: `predict` changes nothing, and repeats until `update`."""

    def __init__(self, seed: int | None) -> None:
        self.seed = as_seed(seed)
        self._played = 0

    def distribution(self, x: Hashable) -> Distribution:
        """Return the probability of each label that may be predicted at x."""
        raise NotImplementedError

    def predict(self, x: Hashable) -> Hashable:
        """Draw a label from `distribution(x)`."""
        return draw(self.distribution(x), f"learner {self.seed} {self._played}")

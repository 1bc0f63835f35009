"""What a round costs, and the exact numbers that a loss may be."""

from collections.abc import Iterable
from fractions import Fraction
from math import inf, lcm
from numbers import Rational, Real
from typing import NamedTuple

import numpy as np

from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.fractions import Value, simplest

MAX_DENOMINATOR = 10**6  # that all the losses of a game have in common
MAX_UNITS = 10**9  # of one loss, times that denominator
MAX_BUDGET = 1000


class Cost(NamedTuple):
    """What one round, or all the rounds so far, have cost if some hypothesis is the target."""

    loss: Value = 0
    lies: int = 0
    spent: int = 0  # of the learner's budget

    @property
    def charges(self) -> bool:
        """Whether it costs the learner anything."""
        return bool(self.loss or self.spent)

    @property
    def price(self) -> "Cost":
        """The learner's part of it."""
        return Cost(self.loss, 0, self.spent)

    def plus(self, other: "Cost") -> "Cost":
        return Cost(self.loss + other.loss, self.lies + other.lies, self.spent + other.spent)

    def is_as_good_as(self, other: "Cost") -> bool:
        """Say whether the adversary likes it at least as much as the other, in every way."""
        return self.loss >= other.loss and self.lies <= other.lies and self.spent >= other.spent

    def harm(self, budget: int | None) -> Value:
        """Return the loss, which is infinite if the budget is passed."""
        return inf if self.spent > (budget or 0) else self.loss

    def against(self, budget: int) -> "Cost":
        """Return it with one form for all that the learner cannot afford: it spends the budget and one more."""
        return Cost(0, self.lies, budget + 1) if self.loss == inf or self.spent > budget else self


FREE = Cost()
MISTAKE = Cost(loss=1)


def as_loss(value: object, noun: str = "a loss") -> Value:
    """Return an exact number from 0 up, or infinity, and refuse anything else. `noun` names it in the error."""
    if not isinstance(value, Real | np.bool_) or not value >= 0:  # type: ignore[operator]
        raise InputError(f"{noun} must be an int or a Fraction from 0 up, or math.inf, not {value!r:.60}")
    if value == inf:
        return inf
    if isinstance(value, Rational):
        return simplest(Fraction(int(value.numerator), int(value.denominator)))
    if value in (0, 1):  # no rounding gives these by chance, and they are what `float(p != y)` gives
        return int(value == 1)
    meant = Fraction(float(value)).limit_denominator(MAX_DENOMINATOR)
    exact = meant.numerator if meant.denominator == 1 else f"{meant!r}, or {meant} on the command line"
    raise InputError(f"{noun} must be exact, and the float {value} is not; write {exact}")


def as_budget(value: object) -> int | float | None:
    """Return a model's budget, or refuse it."""
    if value is None or value == inf:
        return None if value is None else inf
    budget = whole_number(value, "a model's budget, unless it is math.inf,")
    if budget > MAX_BUDGET:
        raise InputError(f"a budget must be at most the limit of {MAX_BUDGET:,}, or math.inf for none, not {budget:,}")
    return budget


class LossScale(NamedTuple):
    """The least common denominator of some losses, and the heaviest of them."""

    denominator: int = 1
    heaviest: Value = 0

    def with_losses(self, losses: Iterable[Value]) -> "LossScale":
        """Take in more finite losses. Refuse the first with which a limit is passed."""
        denominator, heaviest = self
        for loss in losses:
            denominator, heaviest = lcm(denominator, Fraction(loss).denominator), max(heaviest, loss)
            if denominator > MAX_DENOMINATOR:
                raise InputError(
                    f"with the loss {loss!s:.60}, the losses have no common denominator within the limit of "
                    f"{MAX_DENOMINATOR:,}; round them to a coarser grid"
                )
            if heaviest * denominator > MAX_UNITS:
                raise InputError(
                    f"the loss {heaviest!s:.60}, times the common denominator {denominator:,}, is above the limit of "
                    f"{MAX_UNITS:,}; scale the losses down, or write math.inf for what must never happen"
                )
        return LossScale(denominator, heaviest)

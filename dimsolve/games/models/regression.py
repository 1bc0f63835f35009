"""Regression on numeric labels: the loss grows with the distance from the prediction to the correct label."""

from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from itertools import chain
from math import ceil, floor
from typing import ClassVar

from dimsolve.games.models.feedback import Labels, as_number, as_positive
from dimsolve.games.models.model import Model
from dimsolve.support.fractions import simplest


class _Regression(Model):
    _power: ClassVar[int]

    def __init__(self, step: int | Fraction | None = None) -> None:
        self.step = None if step is None else as_positive(step, "the step")

    def predictions(self, labels: Sequence[Hashable]) -> Iterable[Hashable]:
        numbers = set(map(as_number, labels))
        step = self.step
        if step is None:
            return labels
        multiples = (i * step for i in range(ceil(min(numbers) / step), floor(max(numbers) / step) + 1))
        return chain(labels, (simplest(number) for number in multiples if number not in numbers))

    def outcomes(self, truth: Labels, p: Hashable) -> list[tuple[Labels, Fraction]]:
        return [(truth, min(abs(as_number(y) - as_number(p)) for y in truth) ** self._power)]


class AbsoluteLoss(_Regression):
    """The loss is |p − y|, for the nearest correct label y. The learner is then shown the target's cell.

    It predicts a label or, with a `step`, any multiple of that between the least label and the greatest.

    >>> from dimsolve import solve_dimension
    >>> solve_dimension([[0], [3]], AbsoluteLoss()).value, solve_dimension([[0], [3]], AbsoluteLoss(step=1)).value
    (3, 2)
    """

    _power = 1


class SquaredLoss(_Regression):
    """The loss is (p − y)². All else is as for `AbsoluteLoss`.

    >>> from dimsolve import solve_dimension
    >>> solve_dimension([[0], [3]], SquaredLoss(step=Fraction(1, 2))).value
    Fraction(9, 4)
    """

    _power = 2

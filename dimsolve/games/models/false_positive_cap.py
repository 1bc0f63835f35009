"""The fewest mistakes, under a cap on those of one kind."""

from collections.abc import Hashable, Sequence

from dimsolve.games.cost import as_budget
from dimsolve.games.models.feedback import Labels, with_positive
from dimsolve.games.models.model import Model


class FalsePositiveCap(Model):
    """Every mistake counts, and at most `budget` of them may be a wrong prediction of the label `positive`.

    >>> from dimsolve import catalog, solve_dimension
    >>> [solve_dimension(catalog.thresholds(30), FalsePositiveCap(k)).value for k in range(5)]
    [30, 7, 5, 5, 4]
    """

    def __init__(self, budget: int | float, positive: Hashable = 1) -> None:
        self.budget = as_budget(budget)
        self.positive = positive

    def predictions(self, labels: Sequence[Hashable]) -> Sequence[Hashable]:
        return with_positive(labels, self.positive)

    def outcomes(self, truth: Labels, p: Hashable) -> list[tuple[Labels, bool, bool]]:
        is_wrong = p not in truth
        return [(truth, is_wrong, is_wrong and p == self.positive)]

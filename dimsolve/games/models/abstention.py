"""The learner may say "?" in place of a label: at a price, or to keep under a cap on its mistakes."""

from collections.abc import Hashable, Sequence

from dimsolve.games.cost import as_budget, as_loss
from dimsolve.games.models.feedback import Labels
from dimsolve.games.models.model import Model
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import Value

ABSTAIN = "?"


class _MayAbstain(Model):
    def predictions(self, labels: Sequence[Hashable]) -> list[Hashable]:
        if ABSTAIN in labels:
            raise InputError(f"the class has the label {ABSTAIN!r}, which is how the learner abstains; rename it")
        return [*labels, ABSTAIN]


class Abstain(_MayAbstain):
    """Abstaining has the loss `price`, and a wrong label the loss `mistake`. Either way the target's cell is shown.

    >>> from fractions import Fraction
    >>> from dimsolve import catalog, solve_dimension
    >>> solve_dimension(catalog.thresholds(7), Abstain(Fraction(1, 4))).value
    Fraction(5, 4)
    """

    def __init__(self, price: Value, mistake: Value = 1) -> None:
        self.price = as_loss(price, "the price")
        self.mistake = as_loss(mistake, "the loss of a mistake")

    def outcomes(self, truth: Labels, p: Hashable) -> list[tuple[Labels, Value]]:
        if p == ABSTAIN:
            return [(truth, self.price)]
        return [(truth, 0 if p in truth else self.mistake)]


class MistakeCap(_MayAbstain):
    """The fewest abstentions with at most `budget` wrong labels (Zhang and Chaudhuri, arXiv 1604.06162).

    >>> from dimsolve import catalog, solve_dimension
    >>> [solve_dimension(catalog.thresholds(7), MistakeCap(k)).value for k in range(4)]
    [7, 2, 1, 0]
    """

    def __init__(self, budget: int | float) -> None:
        self.budget = as_budget(budget)

    def outcomes(self, truth: Labels, p: Hashable) -> list[tuple[Labels, bool, bool]]:
        return [(truth, p == ABSTAIN, p != ABSTAIN and p not in truth)]

"""Apple tasting: only a positive prediction is told whether it was right (Raman et al., arXiv 2310.19064)."""

from collections.abc import Hashable, Sequence

from dimsolve.games.cost import as_loss
from dimsolve.games.models.feedback import Labels, with_positive
from dimsolve.games.models.model import Model
from dimsolve.support.fractions import Value


class AppleTasting(Model):
    """The target's cell is shown only after the prediction `positive`. A false positive has the loss `price`.

    >>> from dimsolve import catalog, solve_dimension
    >>> solve_dimension(catalog.thresholds(7), AppleTasting()).value
    7
    """

    def __init__(self, price: Value = 1, positive: Hashable = 1) -> None:
        self.price = as_loss(price, "the price")
        self.positive = positive

    def predictions(self, labels: Sequence[Hashable]) -> Sequence[Hashable]:
        return with_positive(labels, self.positive)

    def outcomes(self, truth: Labels, p: Hashable) -> list[tuple[Labels | None, Value]]:
        if p == self.positive:
            return [(truth, 0 if p in truth else self.price)]
        return [(None, p not in truth)]

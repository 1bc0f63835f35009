"""List prediction: the learner names several labels (Moran, Sharon, Tsubari and Yosebashvili, arXiv 2303.15383)."""

from collections.abc import Hashable, Iterable, Sequence, Set
from itertools import combinations

from dimsolve.games.cost import FREE, MISTAKE, Cost
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.feedback import Labels, as_label, only_label, spell
from dimsolve.support.errors import InputError


class ListLdim(BoundModel):
    feedback_in_words = "It predicts a list of labels, and is then shown the correct one."
    short_name = "list"
    options = ("list_size", "lies")
    shows_label = True
    by_membership = False

    def predictions(self, labels: Sequence[Hashable]) -> Iterable[Labels]:
        return map(frozenset, combinations(labels, min(self.list_size or 1, len(labels))))

    def outcomes(self, truth: Labels, p: Labels) -> list[tuple[Hashable, int]]:
        return [(only_label(truth, self.name), p.isdisjoint(truth))]

    def price(self, truth: Labels, p: Labels, *feedback: Hashable) -> Cost:
        return MISTAKE if truth.isdisjoint(p) else FREE

    def check_prediction(self, p: object) -> Labels:
        if not isinstance(p, Set | list | tuple) or (isinstance(p, tuple) and p in self.labels):
            raise InputError(f"a prediction of {self.name} is a set or a list of labels, not {p!r:.80}")
        labels = frozenset(as_label(label, "a member of the list") for label in p)
        if self.list_size and len(labels) > self.list_size:
            raise InputError(f"the list {spell(labels):.80} has more than list_size = {self.list_size} labels")
        return labels

"""The Littlestone dimension: the learner is shown the one correct label."""

from collections.abc import Hashable

from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.feedback import Labels, only_label


class Ldim(BoundModel):
    feedback_in_words = "The learner is then shown the correct label."
    options = ("lies",)
    shows_label = True

    def outcomes(self, truth: Labels, p: Hashable) -> list[tuple[Hashable, int]]:
        return [(only_label(truth, self.name), p not in truth)]

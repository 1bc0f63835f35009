"""Mistake-unknown feedback: one correct label, and no more (PMB Definition 3.3)."""

from collections.abc import Hashable

from dimsolve.classes.table import in_order
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.feedback import Labels


class LDunknown(BoundModel):
    feedback_in_words = "The learner is then shown one correct label, and is not told if it was right."
    short_name = "unknown"
    options = ("offsets",)
    takes_sets = True
    any_set = True
    shows_label = True
    hides_mistakes = True

    def outcomes(self, truth: Labels, p: Hashable) -> list[tuple[Hashable, int]]:
        return [(label, p not in truth) for label in in_order(truth)]

"""Set-valued feedback: the learner is shown all the correct labels (PMB Definition 3.1)."""

from collections.abc import Hashable

from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.feedback import as_set


class LDset(BoundModel):
    feedback_in_words = "The learner is then shown all the correct labels."
    short_name = "set"
    takes_sets = True
    any_set = True
    shows_set = True

    def check_feedback(self, p: Hashable, feedback: object) -> Hashable:
        return as_set(feedback, f"the feedback of {self.name}")

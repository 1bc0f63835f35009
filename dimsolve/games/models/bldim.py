"""Bandit feedback: the learner hears only whether it was right (Daniely, Sabato, Ben-David and Shalev-Shwartz 2011)."""

from collections.abc import Hashable

import numpy as np

from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.feedback import Labels
from dimsolve.support.errors import InputError


class BLdim(BoundModel):
    feedback_in_words = "The learner is then told only if it was right."
    short_name = "bandit"
    options = ("lies",)
    takes_sets = True

    def outcomes(self, truth: Labels, p: Hashable) -> list[tuple[Hashable, int]]:
        return [(p in truth, p not in truth)]

    def check_feedback(self, p: Hashable, feedback: object) -> Hashable:
        if not isinstance(feedback, bool | np.bool_):
            raise InputError(f"the feedback of {self.name} is True (right) or False (wrong), not {feedback!r:.80}")
        return bool(feedback)

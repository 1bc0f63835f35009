"""Mistake-known feedback: one correct label, and whether the prediction was wrong (PMB Definition 3.2)."""

from collections.abc import Hashable

import numpy as np

from dimsolve.classes.table import in_order
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.feedback import Labels, as_label
from dimsolve.support.errors import InputError


class LDknown(BoundModel):
    feedback_in_words = "The learner is then shown one correct label, and told if it was right."
    short_name = "known"
    takes_sets = True
    any_set = True
    shows_label = True

    def outcomes(self, truth: Labels, p: Hashable) -> list[tuple[Hashable, int]]:
        wrong = p not in truth
        return [((label, wrong), wrong) for label in in_order(truth)]

    def shown(self, feedback: tuple[Hashable, bool]) -> Hashable:
        return feedback[0]

    def told(self, shown: Hashable) -> Hashable:
        return shown, True

    def check_feedback(self, p: Hashable, feedback: object) -> Hashable:
        noun = f"the feedback of {self.name}"
        if not isinstance(feedback, tuple | list) or len(feedback) != 2 or not isinstance(feedback[1], bool | np.bool_):
            raise InputError(f"{noun} is a pair (label, True or False for a mistake), not {feedback!r:.80}")
        label = as_label(feedback[0], f"the label in {noun}")
        mistake = bool(feedback[1])
        if mistake and label == p:
            raise InputError(f"the feedback shows {label!r} as correct, and also calls the prediction {p!r} a mistake")
        return label, mistake

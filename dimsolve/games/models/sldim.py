"""The set Littlestone dimension: any set of the family that holds the target's label is shown (RST Definition 6)."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import ClassVar

from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.feedback import Labels, as_set, spell
from dimsolve.support.errors import InputError


class SLdim(BoundModel):
    feedback_in_words = "The learner is then shown the correct labels: a set of the family with the target's."
    options: ClassVar[tuple[str, ...]] = ("family",)
    shows_set = True

    def truths(self, cell: Labels, labels: Sequence[Hashable]) -> list[tuple[Labels, int]]:
        return [(shown, 0) for label in cell for shown in self._holding.get(label, ())]

    def check_feedback(self, p: Hashable, feedback: object) -> Hashable:
        shown = as_set(feedback, f"the feedback of {self.name}")
        if self.family and shown not in self._holding.get(next(iter(shown)), ()):
            raise InputError(f"the feedback {spell(shown)} is not a set of the family")
        return shown

    @cached_property
    def _holding(self) -> dict[Hashable, list[Labels]]:
        """For each label, the sets of the family that hold it."""
        holding: dict[Hashable, list[Labels]] = {}
        for shown in self.family or ():
            for label in shown:
                holding.setdefault(label, []).append(shown)
        return holding

"""A model as the package holds it: its rules, its labels and parameters, and the form of its feedback."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

from dimsolve.classes.hypothesis_class import Family
from dimsolve.models.feedback import Labels, as_label
from dimsolve.models.model import Model


@dataclass(frozen=True)
class BoundModel(Model):
    """`labels` is every label that can be predicted: the class's, then those that only the family holds.

    The traits say what a model takes and how it talks. None of them is a bound.
    """

    labels: tuple[Hashable, ...] = ()
    family: Family | None = None
    gamma: Fraction | None = None

    short_name: ClassVar[str | None] = None
    options: ClassVar[tuple[str, ...]] = ()  # what it takes beside a horizon
    takes_sets: ClassVar[bool] = False  # whether a cell may hold several labels
    shows_set: ClassVar[bool] = False  # whether the feedback is a set of labels
    hides_mistakes: ClassVar[bool] = False  # whether its game has offsets on every class
    # Whether outcomes depend only on whether the truth holds the label predicted, so that two calls give them all.
    by_membership: ClassVar[bool] = True

    @property
    def name(self) -> str:
        return type(self).__name__

    def predictions_among(self, used: Labels) -> Iterable[Hashable]:
        """The predictions that matter where no truth holds any other label."""
        return self.predictions([label for label in self.labels if label in used])

    def fates(self, cell: Labels, p: Hashable) -> dict[Hashable, tuple[int, int]]:
        """The feedback that a target with this cell can give to p, with its loss and the lies that it takes."""
        truths = self.truths(cell, self.labels)
        return {feedback: (loss, lies) for truth, lies in truths for feedback, loss in self.outcomes(truth, p)}

    def explain(self, cell: Labels, p: Hashable, feedback: Hashable) -> tuple[Any, int]:
        """A truth with which the cell gives this feedback, and the loss."""
        truths = self.truths(cell, self.labels)
        return next((truth, loss) for truth, _ in truths for told, loss in self.outcomes(truth, p) if told == feedback)

    def shown(self, feedback: Any) -> Hashable:
        """What a tree's edge holds of the feedback."""
        return feedback  # type: ignore[no-any-return]

    def told(self, shown: Hashable) -> Hashable:
        """The feedback that an edge stands for."""
        return shown

    def respond(self, correct: Labels, label: Hashable, p: Hashable) -> Hashable:
        """The feedback in a round of a stream, which has `label` to show if the model shows one."""
        feedbacks = [feedback for feedback, _ in self.outcomes(correct, p)]
        return next((feedback for feedback in feedbacks if self.shown(feedback) == label), feedbacks[0])

    def check_prediction(self, p: object) -> Hashable:
        return as_label(p, "the prediction")

    def check_feedback(self, p: Hashable, feedback: object) -> Hashable:
        """A user's feedback in the form that `outcomes` gives."""
        return as_label(feedback, f"the feedback of {self.name}")

"""A model as the package holds it: its rules, its labels and parameters, and the form of its feedback."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Self

from dimsolve.classes.hypothesis_class import Family
from dimsolve.games.cost import FREE, MISTAKE, Cost
from dimsolve.games.models.feedback import Labels, as_label
from dimsolve.games.models.model import Model

MAX_LIES = 500
MAX_PREDICTIONS = 50_000

Outcomes = dict[Hashable, Cost]  # for each feedback


@dataclass(frozen=True)
class BoundModel(Model):
    """`labels` is every label that can be predicted: the class's, then those that only the family holds.

    The traits say what a model takes and how it talks. None of them is a bound.
    """

    labels: tuple[Hashable, ...] = ()
    family: Family | None = None
    gamma: Fraction | None = None
    list_size: int | None = None
    lies: int = 0
    budget: int | None = None

    short_name: ClassVar[str | None] = None
    feedback_in_words: ClassVar[str] = "The table of rules below gives the feedback and the loss."
    options: ClassVar[tuple[str, ...]] = ()  # what it takes beside a horizon
    takes_sets: ClassVar[bool] = False  # whether a cell may hold several labels
    shows_set: ClassVar[bool] = False  # whether the feedback is a set of labels
    shows_label: ClassVar[bool] = False  # whether it holds one label
    hides_mistakes: ClassVar[bool] = False  # whether its game has offsets on every class
    any_set: ClassVar[bool] = False  # whether, for regret, any set may be correct even if each cell holds one label
    # Whether outcomes depend only on whether the truth holds the label predicted, so that two calls give them all.
    by_membership: ClassVar[bool] = True
    is_own: ClassVar[bool] = False  # a user's, of which nothing is known but what its methods return

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def is_silent(self) -> bool:
        """Whether the learner hears only if it was right."""
        return not (self.shows_set or self.shows_label or self.is_own)

    @property
    def states_costs(self) -> bool:
        """Whether regret reads its losses as costs, even if they are all 0 or 1."""
        return False

    @property
    def varies(self) -> bool:
        """Whether its rules may differ from one instance to the next. Then only those that `at` returns hold."""
        return False

    def at(self, x: Any) -> Self:
        return self

    def truths(self, cell: Labels, labels: Sequence[Hashable]) -> Iterable[tuple[Any, int]]:
        """List the truths of a cell. A lie is any other label in place of the target's."""
        if self.lies and cell:
            return [(frozenset([y]), y not in cell) for y in labels]
        return super().truths(cell, labels)

    def predictions_at(self, cells: Sequence[Labels]) -> Iterable[Hashable]:
        """List the predictions that matter for these cells. With no truth at all, the learner still has one."""
        if self.lies:
            return self.predictions(self.labels)
        truths = {truth for cell in cells for truth, _ in self.truths(cell, self.labels)}
        used = Labels().union(*truths) if truths else Labels(self.labels[:1])
        return self.predictions(sorted(used, key=self._numbers.__getitem__))

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        return {label: y for y, label in enumerate(self.labels)}

    def costs(self, truth: Any, p: Any) -> list[tuple[Hashable, Cost]]:
        """List the outcomes, each as its feedback and its price."""
        return [(feedback, MISTAKE if loss else FREE) for feedback, loss in self.outcomes(truth, p)]

    def fates(self, cell: Labels, p: Hashable) -> Outcomes:
        """Map each feedback that a target with this cell can give to p to its cost, with the fewest lies."""
        truths = sorted(self.truths(cell, self.labels), key=lambda truth: -truth[1])  # the last one stays
        return {told: Cost(price.loss, int(lies)) for truth, lies in truths for told, price in self.costs(truth, p)}

    def explain(self, cell: Labels, p: Hashable, feedback: Hashable) -> tuple[Any, Cost]:
        """Return the truth with which the cell gives this feedback as the adversary likes best, and the cost."""
        cost = self.fates(cell, p)[feedback]
        truths = (truth for truth, lies in self.truths(cell, self.labels) if lies == cost.lies)
        return next(truth for truth in truths if (feedback, cost.price) in self.costs(truth, p)), cost

    def price(self, truth: Any, p: Any, *feedback: Hashable) -> Cost:
        """Return what a round costs the learner; without its feedback, the most that it can."""
        return FREE if p in truth else MISTAKE

    def shown(self, feedback: Any) -> Hashable:
        """Return what a tree's edge holds of the feedback."""
        return feedback  # type: ignore[no-any-return]

    def told(self, shown: Hashable) -> Hashable:
        """Return the feedback that an edge stands for."""
        return shown

    def respond(self, correct: Labels, label: Hashable, p: Hashable) -> Hashable:
        """Return the feedback in a round of a stream, which has `label` to show if the model shows one."""
        feedbacks = [feedback for feedback, _ in self.costs(correct, p)]
        return next((feedback for feedback in feedbacks if self.shown(feedback) == label), feedbacks[0])

    def check_prediction(self, p: object) -> Hashable:
        """Check a user's prediction, and return it in the form that `predictions` gives."""
        return as_label(p, "the prediction")

    def check_feedback(self, p: Hashable, feedback: object) -> Hashable:
        """Check a user's feedback, and return it in the form that `outcomes` gives."""
        return as_label(feedback, f"the feedback of {self.name}")

    def check_round(self, prediction: object, feedback: object) -> tuple[Hashable, Any]:
        """Check both, and return them."""
        p = self.check_prediction(prediction)
        return p, self.check_feedback(p, feedback)

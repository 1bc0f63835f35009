"""The two learners that RST's proofs write out, which look at no hypothesis."""

from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import Any

from dimsolve.classes.table import in_order, listed
from dimsolve.games.models.feedback import as_label, as_set
from dimsolve.games.players import Randomized
from dimsolve.support.errors import InputError


class UniformLearner(Randomized):
    """Guesses uniformly among `labels` and learns nothing, in any model: the learner of RST Theorem 2.

    >>> UniformLearner([0, 1], seed=0).distribution("any instance")
    {0: Fraction(1, 2), 1: Fraction(1, 2)}
    """

    def __init__(self, labels: Iterable[Hashable], *, seed: int | None = None) -> None:
        super().__init__(seed)
        self.labels = tuple(in_order({as_label(label, "each of `labels`") for label in listed(labels, "labels")}))
        if not self.labels:
            raise InputError("the learner needs at least one label")
        self._guesses = self.labels

    def distribution(self, x: Hashable) -> dict[Hashable, Fraction]:
        return dict.fromkeys(self._guesses, Fraction(1, len(self._guesses)))

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        """Move on to the next round's draw."""
        self._played += 1


class LastSetLearner(UniformLearner):
    """Guesses among the `labels` that the last set held, or all if it held none: the learner of RST's 8-label example.

    >>> learner = LastSetLearner([5, 6, 7, 8], seed=0)
    >>> learner.update(0, 8, {1, 5, 6, 7})
    >>> list(learner.distribution(0))
    [5, 6, 7]
    """

    model = "SLdim"

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        """Remember the set, and nothing before it."""
        correct = as_set(feedback, "the feedback")
        self._guesses = tuple(label for label in self.labels if label in correct) or self.labels
        super().update(x, prediction, feedback)

"""The three methods in which a model states its rules."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any


class Model:
    """The rules of one round. By default the learner names a label, and is then shown the target's cell."""

    def predictions(self, labels: Sequence[Hashable]) -> Iterable[Hashable]:
        """What the learner may say."""
        return labels

    def truths(self, cell: frozenset[Hashable], labels: Sequence[Hashable]) -> Iterable[tuple[Any, int]]:
        """What may be correct in a round if the target has this cell, each with the lies that it takes."""
        return [(cell, 0)] if cell else []

    def outcomes(self, truth: Any, p: Any) -> Iterable[tuple[Hashable, int]]:
        """What the learner may be told after predicting p, each with its loss, 0 or 1. The adversary picks one."""
        return [(truth, p not in truth)]

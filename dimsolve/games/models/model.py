"""The methods in which a model states its rules."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any


class Model:
    """The rules of one round. Subclass it, and give an instance wherever a model's name may stand.

    The adversary fixes a truth that the target's cell allows, the learner predicts, and the adversary picks an outcome.
    By default the learner names a label, and is then shown the target's cell. `lies` is the most lies in a game,
    and `budget` the most that the learner may spend in one.

    >>> from dimsolve import solve_dimension
    >>> class Bandit(Model):
    ...     def outcomes(self, truth, p):
    ...         return [(p in truth, p not in truth)]
    >>> solve_dimension([[0], [1], [2]], Bandit())
    <Result: Bandit = 2>
    """

    lies: int = 0
    budget: int | float | None = None
    _states_costs = False  # whether regret reads its losses as costs, even if they are all 0 or 1

    def at(self, x: Any) -> "Model":
        """Return the model whose methods hold at the instance x. Its `lies` and its `budget` are not read."""
        return self

    def predictions(self, labels: Sequence[Hashable]) -> Iterable[Hashable]:
        """List what the learner may say."""
        return labels

    def truths(self, cell: frozenset[Hashable], labels: Sequence[Hashable]) -> Iterable[tuple[Any, int]]:
        """List what may be correct in a round if the target has this cell, each with the lies that it takes.

        The cell is the set of labels that the target allows, and is empty where the target is undefined.
        """
        return [(cell, 0)] if cell else []

    def outcomes(self, truth: Any, p: Any) -> Iterable[tuple[Any, ...]]:
        """List what the learner may be told after predicting p. The adversary picks.

        Each outcome is (feedback, loss) or (feedback, loss, spent). A loss is an int, a `Fraction` or `math.inf`.
        """
        return [(truth, p not in truth)]

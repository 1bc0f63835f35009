"""Cost-sensitive prediction: each pair of a correct label and a prediction has a loss of its own."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from dimsolve.games.cost import as_loss
from dimsolve.games.models.feedback import Labels
from dimsolve.games.models.model import Model
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import Value


class Costs(Model):
    """`matrix[y][p]` is the loss of predicting p when y is correct. The learner is then shown the target's cell.

    The matrix is a list of rows, for the labels 0, 1, 2, ..., or a dict of dicts. Its columns are the predictions,
    which need not be labels. If several labels are correct, the cheapest counts.

    >>> from dimsolve import catalog, solve_dimension
    >>> solve_dimension(catalog.thresholds(30), Costs([[0, 2], [1, 0]])).value
    6
    """

    _states_costs = True

    def __init__(self, matrix: Any) -> None:
        self._losses = {
            y: {p: as_loss(loss, f"the cost in row {y!r} and column {p!r}") for p, loss in _entries(row, "each row")}
            for y, row in _entries(matrix, "the matrix")
        }
        if len({frozenset(row) for row in self._losses.values()}) != 1:
            raise InputError("the matrix needs at least one row, and the same columns in each")

    def predictions(self, labels: Sequence[Hashable]) -> Iterable[Hashable]:
        return next(iter(self._losses.values()))

    def outcomes(self, truth: Labels, p: Hashable) -> list[tuple[Labels, Value]]:
        if missing := truth - self._losses.keys():
            raise InputError(f"the matrix has no row for the label {min(missing, key=repr)!r}")
        return [(truth, min(self._losses[y][p] for y in truth))]


def _entries(line: Any, noun: str) -> Iterable[tuple[Hashable, Any]]:
    if isinstance(line, Mapping):
        return line.items()
    if isinstance(line, str) or hasattr(line, "keys") or not hasattr(line, "__getitem__"):
        raise InputError(f"{noun} must be a list or a dict, as in [[0, 2], [1, 0]], not {line!r:.60}")
    return enumerate(line)

"""A model run once on some cells: for each prediction and feedback, the cells that survive and their losses.

Nothing in it is pruned. Its masks are over positions in `cells` and in `predictions`.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from typing import Any, NamedTuple, Self

from dimsolve.models.base import BoundModel
from dimsolve.models.feedback import Labels
from dimsolve.support.bitsets import members, union
from dimsolve.support.limits import Budget

_OUTSIDE = object()  # a prediction that no truth holds


class Block(NamedTuple):
    """Each of these cells can give some feedback to each of these predictions."""

    cells: int
    predictions: int
    loss: int


class Reply(NamedTuple):
    feedback: Any
    survivors: int  # the cells that can give it
    charged: int  # the survivors for which the round is a mistake
    wrong: int  # the predictions that it answers in this way


class RoundTable:
    """`wrong[c]` holds the predictions that can be a mistake for cell c, and `right[p]` the cells for which p can be
    correct. `defined` holds the cells that can give any feedback.
    """

    def __init__(
        self, model: BoundModel, cells: Sequence[Labels], budget: Budget, predictions: Iterable[Hashable] | None = None
    ) -> None:
        self.model, self.cells = model, cells
        holders: dict[Labels, list[int]] = defaultdict(list)
        for c, cell in enumerate(cells):
            budget.check()
            for truth, _ in model.truths(cell, model.labels):
                holders[truth].append(c)
        if predictions is None:  # with no truth at all the learner still predicts something, and is never wrong
            predictions = model.predictions_among(Labels().union(*holders or [model.labels[:1]]))
        self.predictions = tuple(predictions)
        self.position = {p: i for i, p in enumerate(self.predictions)}
        self.everything, self.defined = (1 << len(self.predictions)) - 1, 0
        self.wrong, self.right = [0] * len(cells), [0] * len(self.predictions)
        self.blocks: dict[Hashable, list[Block]] = defaultdict(list)
        self._replies: list[Reply] | None = None
        self._named: dict[frozenset[int], frozenset[Hashable]] = {}
        for truth, held in holders.items():
            budget.check()
            inside = [self.position[label] for label in truth if label in self.position]
            rows, hits = sum([1 << c for c in held]), sum([1 << i for i in inside])
            self.defined |= rows
            for i in inside:
                self.right[i] |= rows
            for c in held:
                self.wrong[c] |= self.everything ^ hits
            for p, alike in (_OUTSIDE, self.everything ^ hits), (next(iter(truth)), hits):
                for feedback, loss in model.outcomes(truth, p) if alike else ():
                    self.blocks[feedback].append(Block(rows, alike, loss))

    def revealed(self) -> Self:
        """The easier game in which only mistakes are played, as if the learner were told of them."""
        other = copy(self)
        charging = {feedback: [block for block in blocks if block.loss] for feedback, blocks in self.blocks.items()}
        other.blocks, other._replies = {feedback: blocks for feedback, blocks in charging.items() if blocks}, None
        return other

    def reply(self, p: Hashable, feedback: Hashable) -> Reply:
        """The reply to any prediction, listed or not. It has no survivors if no cell can give it."""
        table, bit = self._with(p)
        return _joined(feedback, [block for block in table.blocks.get(feedback, ()) if block.predictions & bit], bit)

    def charged_by(self, p: Hashable) -> int:
        """The cells for which any prediction, listed or not, can be a mistake."""
        table, bit = self._with(p)
        return sum([1 << c for c, wrong in enumerate(table.wrong) if wrong & bit])

    def _with(self, p: Hashable) -> tuple["RoundTable", int]:
        table = self if p in self.position else RoundTable(self.model, self.cells, Budget(), [p])
        return table, 1 << table.position[p]

    def replies(self, budget: Budget) -> list[Reply]:
        """Each feedback, once for each group of predictions after which it leaves the same cells."""
        if self._replies is None:
            found = []
            for feedback, blocks in self.blocks.items():
                groups = [union(block.predictions for block in blocks)]
                for part in {block.predictions for block in blocks}:
                    budget.check()
                    groups = [side for group in groups for side in (group & part, group & ~part) if side]
                for group in sorted(groups):
                    budget.check()
                    found.append(_joined(feedback, [block for block in blocks if block.predictions & group], group))
            self._replies = found
        return self._replies

    def named(self, positions: frozenset[int]) -> frozenset[Hashable]:
        """The predictions at these positions. A tree has many edges and few such sets, so each is made once."""
        return self._named.get(positions) or self._named.setdefault(
            positions, frozenset(self.predictions[p] for p in positions)
        )

    def allowing(self) -> list[int]:
        """For each prediction, the cells for which it is never a mistake."""
        allows = [0] * len(self.predictions)
        for c in members(self.defined):
            for p in members(self.everything ^ self.wrong[c]):
                allows[p] |= 1 << c
        return allows


def _joined(feedback: Hashable, blocks: Sequence[Block], predictions: int) -> Reply:
    charged = union([block.cells for block in blocks if block.loss])
    return Reply(feedback, union([block.cells for block in blocks]), charged, predictions)

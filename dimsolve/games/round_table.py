"""A model run once on some cells: for each prediction and feedback, the cells that survive, their losses and lies.

Nothing in it is pruned. Its masks are over positions in `cells` and in `predictions`.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, Self

from dimsolve.games.models.base import MAX_PREDICTIONS, BoundModel
from dimsolve.games.models.feedback import Labels
from dimsolve.support.bitsets import members, union
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Budget

MAX_PAIRS = 5_000_000

_OUTSIDE = object()  # a prediction that no truth holds


class FeedbackBlock(NamedTuple):
    """Each of these cells can give some feedback to each of these predictions."""

    cells: int
    predictions: int
    loss: int
    lies: int


class Reply(NamedTuple):
    feedback: Any
    survivors: int  # the cells that can give it
    charged: int  # the survivors for which the round is a mistake
    wrong: int  # the predictions that it answers in this way
    lying: tuple[tuple[int, int], ...] = ()  # each number of lies above 0, with the survivors that need so many

    @property
    def honest(self) -> int:
        return self.survivors & ~union([cells for _, cells in self.lying])


class RoundTable:
    """`wrong[c]` holds the predictions that can be a mistake for cell c without a lie, and `defined` the cells that can
    give any feedback. Outside `right[p]` are cells that can give to p whatever mistake they can give to another label.
    """

    def __init__(
        self, model: BoundModel, cells: Sequence[Labels], budget: Budget, predictions: Iterable[Hashable] | None = None
    ) -> None:
        self.model, self.cells = model, cells
        most = None if model.by_membership and not model.lies else min(MAX_PREDICTIONS, MAX_PAIRS // len(cells)) + 1
        self.predictions = tuple(islice(model.predictions_at(cells) if predictions is None else predictions, most))
        if len(self.predictions) == most:
            raise InputError(
                f"{model.name} has too many predictions for the {len(cells):,} distinct cells of an instance: "
                f"the limits are {MAX_PREDICTIONS:,} predictions, and {MAX_PAIRS:,} pairs of a cell and a prediction"
            )
        self.position = {p: i for i, p in enumerate(self.predictions)}
        self.everything, self.defined = (1 << len(self.predictions)) - 1, 0
        self.wrong, self.right = [0] * len(cells), [0] * len(self.predictions)
        self.blocks: dict[Hashable, list[FeedbackBlock]] = defaultdict(list)
        self._replies: list[Reply] | None = None
        self._named: dict[frozenset[int], frozenset[Hashable]] = {}
        if model.by_membership:
            self._by_truths(budget)
        else:
            self._by_pairs(budget)

    def _by_truths(self, budget: Budget) -> None:
        holders: dict[tuple[Labels, int], list[int]] = defaultdict(list)
        for c, cell in enumerate(self.cells):
            budget.check()
            for truth, lies in self.model.truths(cell, self.model.labels):
                holders[truth, lies].append(c)
        for (truth, lies), held in holders.items():
            budget.check()
            rows, hits = sum([1 << c for c in held]), self._inside(truth)
            self.defined |= rows
            for i in members(hits):
                self.right[i] |= rows
            for c in () if lies else held:
                self.wrong[c] |= self.everything ^ hits
            for p, alike in self.alike(truth):
                for feedback, loss in self.model.outcomes(truth, p):
                    self.blocks[feedback].append(FeedbackBlock(rows, alike, loss, lies))

    def alike(self, truth: Any) -> list[tuple[Any, int]]:
        """The predictions in groups that have the same outcomes, each group after one that stands for it."""
        if not self.model.by_membership:
            return [(p, 1 << i) for i, p in enumerate(self.predictions)]
        hits = self._inside(truth)
        return [group for group in ((_OUTSIDE, self.everything ^ hits), (next(iter(truth)), hits)) if group[1]]

    def _inside(self, truth: Labels) -> int:
        return sum([1 << self.position[label] for label in truth if label in self.position])

    def _by_pairs(self, budget: Budget) -> None:
        holders: dict[tuple[Hashable, int, int, int], int] = defaultdict(int)
        for c, cell in enumerate(self.cells):
            answered: dict[tuple[Hashable, tuple[int, int]], int] = defaultdict(int)
            for i, p in enumerate(self.predictions):
                budget.check()
                for fate in self.model.fates(cell, p).items():
                    answered[fate] |= 1 << i
            for (feedback, (loss, lies)), alike in answered.items():
                holders[feedback, alike, loss, lies] |= 1 << c
                self.wrong[c] |= alike if loss and not lies else 0
        for (feedback, alike, loss, lies), rows in holders.items():
            self.blocks[feedback].append(FeedbackBlock(rows, alike, loss, lies))
            self.defined |= rows
        self.right = [(1 << len(self.cells)) - 1] * len(self.predictions)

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

    @cached_property
    def allowing(self) -> list[int]:
        """For each prediction, the cells for which it is never a mistake."""
        allows = [0] * len(self.predictions)
        for c in members(self.defined):
            for p in members(self.everything ^ self.wrong[c]):
                allows[p] |= 1 << c
        return allows


def _joined(feedback: Hashable, blocks: Sequence[FeedbackBlock], predictions: int) -> Reply:
    survivors, lying = union([block.cells for block in blocks if not block.lies]), []
    for lies in sorted({block.lies for block in blocks if block.lies}):
        if cells := union([block.cells for block in blocks if block.lies == lies]) & ~survivors:
            lying.append((int(lies), cells))
            survivors |= cells
    return Reply(feedback, survivors, union([block.cells for block in blocks if block.loss]), predictions, tuple(lying))

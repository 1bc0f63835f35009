"""A model run once on some cells: for each prediction and feedback, the cells that survive, and at what cost.

Nothing in it is pruned. Its masks are over positions in `cells` and in `predictions`.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from functools import cached_property
from itertools import islice
from math import inf
from typing import Any, NamedTuple, Self

from dimsolve.games.cost import FREE, MISTAKE, Cost, LossScale
from dimsolve.games.models.base import MAX_PREDICTIONS, BoundModel
from dimsolve.games.models.feedback import Labels
from dimsolve.support.bitsets import members, union
from dimsolve.support.errors import InputError, naming
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer

MAX_PAIRS = 5_000_000

_OUTSIDE = object()  # a prediction that no truth holds


class FeedbackBlock(NamedTuple):
    """Each of these cells can give some feedback to each of these predictions."""

    cells: int
    predictions: int
    cost: Cost


class Reply(NamedTuple):
    """One feedback, and what it does to the cells."""

    feedback: Any
    survivors: int  # the cells that can give it
    charged: int  # the survivors for which the round is a mistake: it has a loss, or spends
    wrong: int  # the predictions that it answers in this way
    costs: tuple[tuple[Cost, int], ...] = ()  # the survivors by their costs, unless each has a loss of 1 or nothing

    @property
    def by_cost(self) -> Sequence[tuple[Cost, int]]:
        """The survivors by their costs; those that are charged come first."""
        plain = (MISTAKE, self.charged), (FREE, self.survivors & ~self.charged)
        return self.costs or [(cost, cells) for cost, cells in plain if cells]

    @property
    def honest(self) -> int:
        """The survivors that need no lie."""
        return self.survivors & ~union([cells for cost, cells in self.costs if cost.lies])

    @property
    def spending(self) -> int:
        """The survivors for which the round spends."""
        return union([cells for cost, cells in self.costs if cost.spent])


class RoundTable:
    """Every outcome of a round, for an instance with these cells.

    `blocks` has the outcomes by feedback, and `defined` is the cells that can give any.
    `wrong[c]` holds the predictions that can be a mistake for cell c without a lie.
    A cell outside `right[p]` can give to p whatever mistake it can give to another label.
    An infinite loss is listed as spending more than the budget, which comes to the same.
    """

    def __init__(
        self, model: BoundModel, cells: Sequence[Labels], timer: Timer, predictions: Iterable[Hashable] | None = None
    ) -> None:
        self.model, self.cells = model, cells
        self.predictions = _within_limits(
            model, len(cells), model.predictions_at(cells) if predictions is None else predictions
        )
        self.position = {p: i for i, p in enumerate(self.predictions)}
        self.everything = (1 << len(self.predictions)) - 1
        self.defined = 0
        self.wrong = [0] * len(cells)
        self.right = [0] * len(self.predictions)
        self.blocks: dict[Hashable, list[FeedbackBlock]] = defaultdict(list)
        self.costs: set[Cost] = set()  # of the blocks
        self.scale = LossScale()  # of the finite losses, those in rounds that overspend too
        self._replies: list[Reply] | None = None
        self._named: dict[frozenset[int], frozenset[Hashable]] = {}
        if model.by_membership:
            self._fill_by_truths(timer)
        else:
            self._fill_by_pairs(timer)

    def _fill_by_truths(self, timer: Timer) -> None:
        """Run the model twice for each truth: on a prediction inside it, and on one outside."""
        holders: dict[tuple[Labels, int], list[int]] = defaultdict(list)
        for c, cell in enumerate(self.cells):
            timer.check()
            for truth, lies in self.model.truths(cell, self.model.labels):
                holders[truth, lies].append(c)
        for (truth, lies), held in holders.items():
            timer.check()
            rows = sum([1 << c for c in held])
            hits = self._inside(truth)
            self.defined |= rows
            for i in members(hits):
                self.right[i] |= rows
            if not lies:
                for c in held:
                    self.wrong[c] |= self.everything ^ hits
            for p, alike in self.alike(truth):
                for feedback, price in self.model.costs(truth, p):
                    cost = Cost(price.loss, int(lies)) if lies else price
                    self.costs.add(cost)
                    self.blocks[feedback].append(FeedbackBlock(rows, alike, cost))

    def alike(self, truth: Any) -> list[tuple[Any, int]]:
        """Group the predictions by their outcomes. Return pairs of one that stands for a group, and the group."""
        if not self.model.by_membership:
            return [(p, 1 << i) for i, p in enumerate(self.predictions)]
        hits = self._inside(truth)
        groups = [(_OUTSIDE, self.everything ^ hits), (next(iter(truth)), hits)]
        return [(p, group) for p, group in groups if group]

    def _inside(self, truth: Labels) -> int:
        return sum([1 << self.position[label] for label in truth if label in self.position])

    def _fill_by_pairs(self, timer: Timer) -> None:
        """Run the model on each pair of a cell and a prediction."""
        holders: dict[tuple[Hashable, int, Cost], int] = defaultdict(int)
        budget = self.model.budget or 0
        losses: set[Value] = {inf}
        for c, cell in enumerate(self.cells):
            answered: dict[tuple[Hashable, Cost], int] = defaultdict(int)
            for i, p in enumerate(self.predictions):
                timer.check()
                for feedback, cost in self.model.fates(cell, p).items():
                    answered[feedback, cost.against(budget)] |= 1 << i
                    if cost.loss not in losses:
                        losses.add(cost.loss)
                        with naming(f"the model {self.model.name}"):
                            self.scale = self.scale.with_losses([cost.loss])
            for (feedback, cost), alike in answered.items():
                holders[feedback, alike, cost] |= 1 << c
                self.costs.add(cost)
                if cost.charges and not cost.lies:
                    self.wrong[c] |= alike
        for (feedback, alike, cost), rows in holders.items():
            self.blocks[feedback].append(FeedbackBlock(rows, alike, cost))
            self.defined |= rows
        self.right = [(1 << len(self.cells)) - 1] * len(self.predictions)

    def revealed(self) -> Self:
        """Return the easier game in which only mistakes are played, as if the learner were told of them."""
        other = copy(self)
        charging = {told: [block for block in blocks if block.cost.charges] for told, blocks in self.blocks.items()}
        other.blocks = {feedback: blocks for feedback, blocks in charging.items() if blocks}
        other._replies = None
        return other

    def reply(self, p: Hashable, feedback: Hashable) -> Reply:
        """Return the reply to any prediction, listed or not. It has no survivors if no cell can give it."""
        table, bit = self._table_listing(p)
        return _joined(feedback, [block for block in table.blocks.get(feedback, ()) if block.predictions & bit], bit)

    def worst_losses(self, p: Hashable) -> dict[Value, int]:
        """Sort the cells that a prediction, listed or not, can charge without a lie by the most that they can lose."""
        table, bit = self._table_listing(p)
        blocks = [block for some in table.blocks.values() for block in some if block.predictions & bit]
        found: dict[Value, int] = {}
        for cells, _, (loss, lies, _) in sorted(blocks, key=lambda block: block.cost, reverse=True):
            if loss and not lies:
                found[loss] = found.get(loss, 0) | cells & ~union(found.values())
        return found

    def _table_listing(self, p: Hashable) -> tuple["RoundTable", int]:
        """Return a table that lists the prediction, and its bit there."""
        table = self if p in self.position else RoundTable(self.model, self.cells, Timer(), [p])
        return table, 1 << table.position[p]

    def replies(self, timer: Timer) -> list[Reply]:
        """List each feedback, once for each group of predictions after which it leaves the same cells."""
        if self._replies is None:
            found = []
            for feedback, blocks in self.blocks.items():
                groups = [union(block.predictions for block in blocks)]
                for part in {block.predictions for block in blocks}:
                    timer.check()
                    groups = [side for group in groups for side in (group & part, group & ~part) if side]
                for group in sorted(groups):
                    timer.check()
                    found.append(_joined(feedback, [block for block in blocks if block.predictions & group], group))
            self._replies = found
        return self._replies

    def named(self, positions: frozenset[int]) -> frozenset[Hashable]:
        """Return the predictions at these positions. A tree has many edges and few such sets, so each is made once."""
        named = self._named.get(positions)
        if named is None:
            named = self._named[positions] = frozenset(self.predictions[p] for p in positions)
        return named

    @cached_property
    def allowing(self) -> list[int]:
        """For each prediction, the cells for which it is never a mistake."""
        allows = [0] * len(self.predictions)
        for c in members(self.defined):
            for p in members(self.everything ^ self.wrong[c]):
                allows[p] |= 1 << c
        return allows


def _within_limits(model: BoundModel, cells: int, predictions: Iterable[Hashable]) -> tuple[Hashable, ...]:
    """List the predictions. Where the work grows with their pairs with the cells, refuse too many."""
    if model.by_membership and not model.lies:
        return tuple(predictions)
    most = min(MAX_PREDICTIONS, MAX_PAIRS // cells)
    listed = tuple(islice(predictions, most + 1))
    if len(listed) > most:
        raise InputError(
            f"{model.name} has too many predictions for the {cells:,} distinct cells of an instance: "
            f"the limits are {MAX_PREDICTIONS:,} predictions, and {MAX_PAIRS:,} pairs of a cell and a prediction"
        )
    return listed


def _joined(feedback: Hashable, blocks: Sequence[FeedbackBlock], predictions: int) -> Reply:
    """Make one reply of these blocks, in which each cell tells the fewest lies that it can."""
    by_cost: dict[Cost, int] = {}
    survivors = 0
    for cells, _, cost in sorted(blocks, key=lambda block: block.cost.lies):
        if cells & ~survivors:
            by_cost[cost] = by_cost.get(cost, 0) | cells & ~survivors
            survivors |= cells
    charged = union([cells for cost, cells in by_cost.items() if cost.charges])
    if by_cost.keys() <= {FREE, MISTAKE}:
        return Reply(feedback, survivors, charged, predictions)
    costs = sorted(by_cost.items(), key=lambda pair: (not pair[0].charges, pair[0]))
    return Reply(feedback, survivors, charged, predictions, tuple(costs))

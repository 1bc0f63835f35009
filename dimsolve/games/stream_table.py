"""A round table for an adversary who fixes its stream before the learner draws.

Such an adversary cannot answer each prediction apart. Its *move* is a truth and what is shown of it, and that settles
the feedback and the loss of every prediction at once.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import combinations, islice
from math import inf
from typing import Any, NamedTuple

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import used_codes
from dimsolve.games.cost import LossScale
from dimsolve.games.models.base import MAX_PREDICTIONS, BoundModel
from dimsolve.games.models.feedback import Labels, spell
from dimsolve.games.round_table import MAX_PAIRS, RoundTable
from dimsolve.support.bitsets import members
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer

MAX_SET_LABELS = 12  # where every set of labels must be listed


class StreamMove(NamedTuple):
    truth: Any
    shown: Hashable  # None if the truth leaves no choice
    wrong: int  # the predictions for which it is a mistake
    feedbacks: tuple[Hashable, ...]  # one for each prediction
    lies: dict[int, int]  # the cells that explain it, each with the lies that this takes
    losses: tuple[Value, ...]  # one for each prediction


class StreamTable(RoundTable):
    """The moves that some cell explains; with `others`, also the truths of those cells, for regret.

    `signals[p][m]` is the first move that the learner cannot tell from move m after predicting p. The table is *blind*
    if that does not depend on p, and *open* if the learner can tell all moves apart.
    """

    def __init__(self, model: BoundModel, cells: Sequence[Labels], others: Sequence[Labels], timer: Timer) -> None:
        explained = _truths(model, cells, others, timer)
        choices = model.predictions(model.labels) if others else model.predictions_at(cells)
        most = min(MAX_PAIRS // max(1, len(explained)), MAX_PREDICTIONS)
        predictions = list(islice(choices, most + 1))
        _check_size(model, len(explained), len(predictions))
        super().__init__(model, cells, timer, predictions)
        self.others = others
        self.moves: list[StreamMove] = []
        for truth, lies in explained.items():
            timer.check()
            self.moves += self._moves_with(truth, lies)
            _check_size(model, len(self.moves), len(predictions))
        # For each prediction, the first move that gives each feedback.
        self._first: list[dict[Hashable, int]] = [{} for _ in self.predictions]
        self.signals = []
        for p, first in enumerate(self._first):
            timer.check()
            self.signals.append([first.setdefault(move.feedbacks[p], m) for m, move in enumerate(self.moves)])
        self.is_blind = all(signals == self.signals[0] for signals in self.signals)
        self.is_open = all(len(first) == len(self.moves) for first in self._first)
        self.losses = set[Value]().union(*(move.losses for move in self.moves))

    def content(self) -> Hashable:
        """Return a value that is equal for two tables only if they are the same in all but their models."""
        moves = tuple((m.truth, m.shown, m.feedbacks, m.losses, tuple(m.lies.items())) for m in self.moves)
        return tuple(self.cells), self.predictions, moves

    def losses_of_cells(self, move: StreamMove) -> list[Value]:
        """For regret in a game with costs, list what a move costs each cell: the loss of predicting its label."""
        return [move.losses[self.position[own_prediction(self.model, cell)]] for cell in self.cells]

    def _moves_with(self, truth: Any, lies: dict[int, int]) -> Iterator[StreamMove]:
        """Yield a move for each thing that can be shown of the truth."""
        groups = [(alike, list(dict.fromkeys(self.model.costs(truth, p)))) for p, alike in self.alike(truth)]
        has_choice = any(len(outcomes) > 1 for _, outcomes in groups)
        by_shown = [
            {self.model.shown(feedback) if has_choice else None: (feedback, price) for feedback, price in outcomes}
            for _, outcomes in groups
        ]
        for (_, outcomes), distinct in zip(groups, by_shown, strict=True):
            if distinct.keys() != by_shown[0].keys() or len(distinct) < len(outcomes):
                raise InputError(
                    f"{self.model.name} has no game against a stream that is fixed in advance: for the truth "
                    f"{spell(truth):.80}, the adversary's choice of feedback depends on the prediction; "
                    "make that choice a part of the truth"
                )
        for shown in by_shown[0]:
            wrong = 0
            feedbacks: list[Hashable] = [None] * len(self.predictions)
            losses: list[Value] = [0] * len(self.predictions)
            for (alike, _), distinct in zip(groups, by_shown, strict=True):
                feedback, price = distinct[shown]
                if price.spent or price.loss == inf:
                    raise InputError(
                        f"{self.model.name} has a budget or an infinite loss, and the values of a randomised learner, "
                        "like a learner's worst case, are only for finite costs"
                    )
                if price.loss:
                    wrong |= alike
                for p in members(alike):
                    feedbacks[p], losses[p] = feedback, price.loss
            yield StreamMove(truth, shown, wrong, tuple(feedbacks), lies, tuple(losses))

    def listed(self, prediction: Hashable) -> int | None:
        """Return the prediction's position, or None. If feedback never depends on it, 0 stands for an unlisted one."""
        return self.position.get(prediction, 0 if _shows_alike(self.model) else None)

    def move_behind(self, p: int, feedback: Any) -> int | None:
        """Return the first move that gives this feedback to a prediction. An unlisted set counts as a label of it."""
        readings = [feedback]
        if self.model.any_set and self.model.shows_set:
            readings += [cell for cell in self.others if cell <= feedback]
        return next((self._first[p][told] for told in readings if told in self._first[p]), None)


def tables_by_instance(
    model: BoundModel,
    H: HypothesisClass,
    regret: bool,
    timer: Timer,
    names: Iterable[Hashable] | None = None,
    every_set: bool = False,
) -> Iterator[StreamTable]:
    """Yield the table of the cells at each instance. Equal tables are one. `names` replace the class's instances.

    With `every_set`, no set is left out of a game for regret on the ground that an optimal learner need not see it.
    """
    others = other_cells(model, H.is_multi_label, every_set) if regret else []
    tables: dict[Hashable, StreamTable] = {}
    for x, column in zip(names or H.instances, H.table.codes.T, strict=True):
        timer.check()
        cells = tuple(H.cell_sets[code] for code in used_codes(column, len(H.cell_sets)))
        if model.varies or cells not in tables:
            table = StreamTable(model.at(x), cells, others, timer)
            yield tables.setdefault(table.content() if model.varies else cells, table)
        else:
            yield tables[cells]


def loss_scale(tables: Collection[StreamTable]) -> LossScale | None:
    """Return the scale of a game's losses, or None if they only count mistakes."""
    losses = set[Value]().union(*(table.losses for table in tables))
    if losses <= {0, 1} and not any(table.model.states_costs for table in tables):
        return None
    return LossScale().with_losses(losses - {0} or {1})


def own_prediction(model: BoundModel, cell: Labels) -> Hashable:
    """Return what a hypothesis with this cell predicts, where regret compares the learner's costs with its own."""
    label = next(iter(cell), None)
    if len(cell) != 1 or (model.labels and label not in model.predictions(model.labels)):
        raise InputError(
            f"with the costs of {model.name}, regret needs each cell to be one label that the learner may predict, "
            f"and {spell(cell):.80} is not"
        )
    return label


def _truths(
    model: BoundModel, cells: Sequence[Labels], others: Sequence[Labels], timer: Timer
) -> dict[Any, dict[int, int]]:
    """Map each truth of the cells and the others to the cells that explain it, each with the fewest lies."""
    explained: dict[Any, dict[int, int]] = {}
    for c, cell in enumerate([*cells, *others]):
        timer.check()
        for truth, lies in model.truths(cell, model.labels):
            try:
                known = explained.setdefault(truth, {})
            except TypeError:
                raise InputError(f"the model {model.name}: the truth {truth!r:.80} is not hashable") from None
            if c < len(cells):
                known[c] = min(int(lies), known.get(c, lies))
    return explained


def _check_size(model: BoundModel, moves: int, predictions: int) -> None:
    if predictions > MAX_PREDICTIONS or moves * predictions > MAX_PAIRS:
        raise InputError(
            f"a round of {model.name} is too large for a randomised learner's game: the limits are "
            f"{MAX_PREDICTIONS:,} predictions, and {MAX_PAIRS:,} pairs of a prediction and a move of the adversary"
        )


def other_cells(model: BoundModel, multi_label: bool, every_set: bool = False) -> list[Labels]:
    """Return the cells whose truths, with those of the class, are all that matter for regret.

    If what is shown does not depend on the prediction, a set that is no cell is no worse for the learner than one
    label of it (R1 in specs/randomized-certificates.md).
    """
    singletons = [Labels([y]) for y in model.labels]
    if not (model.any_set or multi_label) or (_shows_alike(model) and not every_set):
        return singletons
    count = len(model.labels)
    if count > MAX_SET_LABELS:
        raise InputError(
            f"the regret of {model.name} ranges over every set of labels, "
            f"so the limit is {MAX_SET_LABELS} labels, not {count}"
        )
    return [Labels(labels) for size in range(1, count + 1) for labels in combinations(model.labels, size)]


def _shows_alike(model: BoundModel) -> bool:
    """Tell whether a built-in model's feedback is the same for a right prediction as for a wrong one."""
    if model.is_own:
        return False
    told = [[feedback for feedback, _ in model.outcomes(Labels([0]), p)] for p in model.predictions([0, 1])]
    return told[0] == told[-1]

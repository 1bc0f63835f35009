"""A round table for an adversary who fixes its stream before the learner draws.

Such an adversary cannot answer each prediction apart. Its *move* is a truth and what is shown of it, and that settles
the feedback and the loss of every prediction at once.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, islice
from typing import Any, NamedTuple

from dimsolve.games.models.base import MAX_PREDICTIONS, BoundModel
from dimsolve.games.models.feedback import Labels, spell
from dimsolve.games.round_table import MAX_PAIRS, RoundTable
from dimsolve.support.bitsets import members
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Budget

MAX_SET_LABELS = 12  # where every set of labels must be listed


class StreamMove(NamedTuple):
    truth: Any
    shown: Hashable  # None if the truth leaves no choice
    wrong: int  # the predictions for which it is a mistake
    feedbacks: tuple[Hashable, ...]  # one for each prediction
    lies: dict[int, int]  # the cells that explain it, each with the lies that this takes


class StreamTable(RoundTable):
    """The moves that some cell explains; with `others`, also the truths of those cells, for regret.

    `signals[p][m]` is the first move that the learner cannot tell from move m after predicting p. The table is *blind*
    if that does not depend on p, and *open* if the learner can tell all moves apart.
    """

    def __init__(self, model: BoundModel, cells: Sequence[Labels], others: Sequence[Labels], budget: Budget) -> None:
        explained: dict[Any, dict[int, int]] = defaultdict(dict)
        for c, cell in enumerate([*cells, *others]):
            budget.check()
            for truth, lies in model.truths(cell, model.labels):
                known = explained[_hashable(model, truth)]
                if c < len(cells):
                    known[c] = min(int(lies), known.get(c, lies))
        choices = model.predictions(model.labels) if others else model.predictions_at(cells)
        predictions = list(islice(choices, min(MAX_PAIRS // max(1, len(explained)), MAX_PREDICTIONS) + 1))
        _check_size(model, len(explained), len(predictions))
        super().__init__(model, cells, budget, predictions)
        self.others, self.moves = others, list[StreamMove]()
        for truth, lies_of in explained.items():
            budget.check()
            self.moves += [StreamMove(truth, *rest, lies_of) for rest in self._choices(truth)]
            _check_size(model, len(self.moves), len(predictions))
        self._first: list[dict[Hashable, int]] = [{} for _ in self.predictions]
        self.signals = []
        for p, first in enumerate(self._first):
            budget.check()
            self.signals.append([first.setdefault(move.feedbacks[p], m) for m, move in enumerate(self.moves)])
        self.is_blind = all(signals == self.signals[0] for signals in self.signals)
        self.is_open = all(len(first) == len(self.moves) for first in self._first)

    def _choices(self, truth: Any) -> Iterator[tuple[Hashable, int, tuple[Hashable, ...]]]:
        groups = [(alike, list(dict.fromkeys(self.model.outcomes(truth, p)))) for p, alike in self.alike(truth)]
        several = any(len(outcomes) > 1 for _, outcomes in groups)
        by_shown = [{self.model.shown(o[0]) if several else None: o for o in outcomes} for _, outcomes in groups]
        if any(f.keys() != by_shown[0].keys() or len(f) < len(o) for f, (_, o) in zip(by_shown, groups, strict=True)):
            raise InputError(
                f"{self.model.name} has no game against a stream that is fixed in advance: for the truth "
                f"{spell(truth):.80}, the adversary's choice of feedback depends on the prediction; "
                "make that choice a part of the truth"
            )
        for shown in by_shown[0]:
            wrong, feedbacks = 0, list[Hashable]([None] * len(self.predictions))
            for (alike, _), outcomes in zip(groups, by_shown, strict=True):
                feedback, loss = outcomes[shown]
                wrong |= alike if loss else 0
                for p in members(alike):
                    feedbacks[p] = feedback
            yield shown, wrong, tuple(feedbacks)

    def listed(self, prediction: Hashable) -> int | None:
        """The prediction's position. Where feedback never depends on it, any stands for one that is of no use here."""
        return self.position.get(prediction, 0 if _shows_alike(self.model) else None)

    def move_behind(self, p: int, feedback: Any) -> int | None:
        """The first move that gives this feedback to a prediction. An unlisted set counts as one of its labels."""
        stand_ins = [cell for cell in self.others if self.model.any_set and self.model.shows_set and cell <= feedback]
        return next((self._first[p][told] for told in (feedback, *stand_ins) if told in self._first[p]), None)


def _hashable(model: BoundModel, truth: Any) -> Any:
    try:
        hash(truth)
    except TypeError:
        raise InputError(f"the model {model.name}: the truth {truth!r:.80} is not hashable") from None
    return truth


def _check_size(model: BoundModel, moves: int, predictions: int) -> None:
    if predictions > MAX_PREDICTIONS or moves * predictions > MAX_PAIRS:
        raise InputError(
            f"a round of {model.name} is too large for a randomised learner's game: the limits are "
            f"{MAX_PREDICTIONS:,} predictions, and {MAX_PAIRS:,} pairs of a prediction and a move of the adversary"
        )


def other_cells(model: BoundModel, multi_label: bool) -> list[Labels]:
    """The cells whose truths, with those of the class, are all that matter for regret.

    If what is shown does not depend on the prediction, a set that is no cell is no worse for the learner than one
    label of it (docs/randomized.md).
    """
    singletons = [Labels([y]) for y in model.labels]
    if not (model.any_set or multi_label) or _shows_alike(model):
        return singletons
    if (count := len(model.labels)) > MAX_SET_LABELS:
        raise InputError(
            f"the regret of {model.name} ranges over every set of labels, "
            f"so the limit is {MAX_SET_LABELS} labels, not {count}"
        )
    return [Labels(labels) for size in range(1, count + 1) for labels in combinations(model.labels, size)]


def _shows_alike(model: BoundModel) -> bool:
    """Whether a built-in model's feedback is the same for a right prediction as for a wrong one."""
    if model.is_own:
        return False
    told = [[feedback for feedback, _ in model.outcomes(Labels([0]), p)] for p in model.predictions([0, 1])]
    return told[0] == told[-1]

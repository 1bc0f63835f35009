"""A user's model in a certificate: what its methods returned for the class's cells, and never its code."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dimsolve.checker import checker
from dimsolve.classes.formats.json_values import value_from_json, value_to_json
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import in_order
from dimsolve.games.models.base import BoundModel, Outcomes
from dimsolve.games.models.feedback import Labels
from dimsolve.games.models.user_model import UserModel
from dimsolve.support.errors import InputError, naming
from dimsolve.support.limits import Timer

Exchange = tuple[Hashable, Hashable]  # a prediction, and the feedback to it
_CellsLeft = frozenset[tuple[Labels, tuple[int, int]]]  # of a reply: the cells that survive, with their losses and lies


@dataclass(frozen=True, eq=False)
class StatedModel(UserModel):
    """The model that a file states. It knows the outcomes of the file's cells, and no truths."""

    choices: tuple[Hashable, ...] = ()
    feedbacks: tuple[Hashable, ...] = ()
    stated: dict[tuple[Labels, Hashable], Outcomes] = field(default_factory=dict)

    def predictions(self, labels: Sequence[Hashable]) -> Iterable[Hashable]:
        return self.choices

    def fates(self, cell: Labels, p: Hashable) -> Outcomes:
        return self.stated[cell, p]

    def renamed_rounds(
        self, moved: Mapping[Hashable, Hashable], timer: Timer | None = None
    ) -> dict[Exchange, Exchange] | None:
        """Say what each prediction and feedback become when the labels are renamed; None if the table can tell."""
        key = frozenset(moved.items())
        if key not in self._renamings:
            self._renamings[key] = self._match(moved, timer or Timer())
        return self._renamings[key]

    @cached_property
    def _renamings(self) -> dict[object, dict[Exchange, Exchange] | None]:
        return {}

    def _match(self, moved: Mapping[Hashable, Hashable], timer: Timer) -> dict[Exchange, Exchange] | None:
        cells = {cell: cell for cell, _ in self.stated}
        images = {cell: _renamed(cell, moved) for cell in cells}
        unmatched = defaultdict(list)  # the predictions, by the effects of their replies
        for p in self.choices:
            timer.check()
            feedback_with = {effect: feedback for feedback, effect in self._effects(p, cells).items()}
            unmatched[frozenset(feedback_with)].append((p, feedback_with))
        found: dict[Exchange, Exchange] = {}
        for p in self.choices:
            timer.check()
            effects = self._effects(p, images)
            alike = unmatched[frozenset(effects.values())]
            if not alike:
                return None
            image, feedback_with = alike.pop()
            found |= {(p, feedback): (image, feedback_with[effect]) for feedback, effect in effects.items()}
        return found

    def _effects(self, p: Hashable, images: Mapping[Labels, Labels]) -> dict[Hashable, _CellsLeft]:
        """Return the effect of each feedback to p, with each cell called by its image."""
        survivors = defaultdict(set)
        for cell, image in images.items():
            for feedback, cost in self.stated[cell, p].items():
                survivors[feedback].add((image, cost))
        return {feedback: frozenset(some) for feedback, some in survivors.items()}


def _renamed(cell: Labels, moved: Mapping[Hashable, Hashable]) -> Labels:
    return Labels(moved.get(y, y) for y in cell)


def state_rules(model: BoundModel, H: HypothesisClass, timer: Timer) -> StatedModel:
    """Run a user's model on every cell of a class."""
    choices = tuple(model.predictions(model.labels))
    stated: dict[tuple[Labels, Hashable], Outcomes] = {}
    for cell in H.cell_sets:
        timer.check()
        stated |= {(cell, p): model.fates(cell, p) for p in choices}
    feedbacks = tuple(in_order({feedback for outcomes in stated.values() for feedback in outcomes}))
    return StatedModel(
        model.labels, lies=model.lies, title=model.name, choices=choices, feedbacks=feedbacks, stated=stated
    )


def symmetric_rules(model: BoundModel, H: HypothesisClass, timer: Timer) -> StatedModel | None:
    """Return a user's model on a class if it treats all the labels in the cells alike, so that they may be renamed."""
    labels = in_order(Labels().union(*H.cell_sets))
    swap = dict(zip(labels[:2], reversed(labels[:2]), strict=True))
    cycle = dict(zip(labels, labels[1:] + labels[:1], strict=True))
    generators = swap, cycle  # of all permutations
    if any({_renamed(cell, moved) for cell in H.cell_sets} != set(H.cell_sets) for moved in generators):
        return None
    stated = state_rules(model, H, timer)
    return None if any(stated.renamed_rounds(moved, timer) is None for moved in generators) else stated


def rules_to_json(model: StatedModel, H: HypothesisClass) -> dict[str, Any]:
    """Make the "rules" of a file."""
    number = {feedback: i for i, feedback in enumerate(model.feedbacks)}

    def outcomes(cell: Labels) -> list[list[list[int]]]:
        return [sorted([number[f], *cost] for f, cost in model.fates(cell, p).items()) for p in model.choices]

    with naming(f"the model {model.name}"):
        predictions = list(map(value_to_json, model.choices))
        feedbacks = list(map(value_to_json, model.feedbacks))
    cells = zip(H.table.cells, H.cell_sets, strict=True)
    rounds = [{"cell": list(positions) or None, "outcomes": outcomes(cell)} for positions, cell in cells]
    return {"predictions": predictions, "feedbacks": feedbacks, "rounds": rounds}


def rules_from_json(data: dict[str, Any], claim: checker.Claim, labels: Sequence[Hashable]) -> StatedModel:
    """Return the model of a file whose claim the checker has read. `labels` are those of the file's class."""
    assert isinstance(claim.rules, checker.StatedRules)
    try:
        choices = tuple(map(value_from_json, data["rules"]["predictions"]))
        feedbacks = tuple(map(value_from_json, data["rules"]["feedbacks"]))
    except (InputError, RecursionError) as error:
        raise checker.InvalidCertificate(f"rules: {error}") from None
    stated: dict[tuple[Labels, Hashable], Outcomes] = {}
    for written, by_prediction in claim.rules.outcomes.items():
        cell = Labels(labels[int(y)] for y in written) if "labels" in data["class"] else Labels(written)
        for p, outcomes in zip(choices, by_prediction, strict=True):
            stated[cell, p] = {feedbacks[f]: cost for f, cost in outcomes.items()}
    verdict = claim.verdict
    return StatedModel(
        tuple(labels), lies=verdict.lies, title=verdict.model, choices=choices, feedbacks=feedbacks, stated=stated
    )

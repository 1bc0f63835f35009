"""A user's model in a certificate: what its methods returned for the class's cells, and never its code."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import starmap
from math import inf
from typing import Any

from dimsolve.checker import checker
from dimsolve.classes.formats.json_values import value_from_json, value_to_json
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import in_order
from dimsolve.games.building import distinct_rounds
from dimsolve.games.cost import Cost, LossScale
from dimsolve.games.models.base import BoundModel, Outcomes
from dimsolve.games.models.feedback import Labels
from dimsolve.games.models.user_model import UserModel
from dimsolve.support.errors import InputError, naming
from dimsolve.support.fractions import Value, simplest
from dimsolve.support.limits import Timer

Exchange = tuple[Hashable, Hashable]  # a prediction, and the feedback to it
_CellsLeft = frozenset[tuple[Labels, Cost]]  # of a reply: the cells that survive, with their costs


@dataclass(frozen=True, eq=False)
class StatedModel(UserModel):
    """The model that a file states. It knows the outcomes of the file's cells, and no truths.

    If its rules differ by instance, those are in `tables`, and it only lists all their predictions and feedback.
    """

    choices: tuple[Hashable, ...] = ()
    feedbacks: tuple[Hashable, ...] = ()
    stated: dict[tuple[Labels, Hashable], Outcomes] = field(default_factory=dict)
    tables: Mapping[Hashable, "StatedModel"] = field(default_factory=dict)  # by instance

    @cached_property
    def varies(self) -> bool:
        return bool(self.tables)

    def at(self, x: Any) -> "StatedModel":
        return self.tables.get(x, self)

    def predictions(self, labels: Sequence[Hashable]) -> Iterable[Hashable]:
        return self.choices

    def predictions_at(self, cells: Sequence[Labels]) -> Iterable[Hashable]:
        return self.choices

    def fates(self, cell: Labels, p: Hashable) -> Outcomes:
        return self.stated[cell, p]

    @cached_property
    def costs_stated(self) -> set[Cost]:
        """Every cost in its rules, at any instance."""
        tables = {self, *self.tables.values()}
        return {cost for table in tables for outcomes in table.stated.values() for cost in outcomes.values()}

    @cached_property
    def denominator(self) -> int:
        """That which its finite losses have in common."""
        return LossScale().with_losses(cost.loss for cost in self.costs_stated if cost.loss < inf).denominator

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
    """Run a user's model on every cell of a class; or if it varies, on those at each instance."""
    if not model.varies:
        return state_table(model, H.cell_sets, timer)
    rounds, number_of = distinct_rounds(H, model, timer)
    tables = [state_table(local, [H.cell_sets[code] for code in palette], timer) for palette, local in rounds]
    return replace(
        tables[0],
        choices=tuple(in_order({p for table in tables for p in table.choices})),
        feedbacks=tuple(in_order({feedback for table in tables for feedback in table.feedbacks})),
        stated={},
        tables={x: tables[number] for x, number in zip(H.instances, number_of, strict=True)},
    )


def state_table(model: BoundModel, cells: Iterable[Labels], timer: Timer) -> StatedModel:
    """Run the model that holds at one instance on these cells."""
    choices = tuple(model.predictions(model.labels))
    stated: dict[tuple[Labels, Hashable], Outcomes] = {}
    for cell in cells:
        timer.check()
        stated |= {(cell, p): model.fates(cell, p) for p in choices}
    feedbacks = tuple(in_order({feedback for outcomes in stated.values() for feedback in outcomes}))
    terms: dict[str, Any] = {"lies": model.lies, "budget": model.budget, "title": model.name}
    return StatedModel(model.labels, choices=choices, feedbacks=feedbacks, stated=stated, **terms)


def symmetric_rules(model: BoundModel, H: HypothesisClass, timer: Timer) -> StatedModel | None:
    """Return a user's model on a class if it treats all the labels in the cells alike, so that they may be renamed."""
    labels = in_order(Labels().union(*H.cell_sets))
    swap = dict(zip(labels[:2], reversed(labels[:2]), strict=True))
    cycle = dict(zip(labels, labels[1:] + labels[:1], strict=True))
    generators = swap, cycle  # of all permutations
    cells = set(H.cell_sets)
    if model.varies or any({_renamed(cell, moved) for cell in cells} != cells for moved in generators):
        return None
    stated = state_rules(model, H, timer)
    return None if any(stated.renamed_rounds(moved, timer) is None for moved in generators) else stated


def in_units(loss: Value, denominator: int) -> int | str:
    """Write a loss or a bound as a file has it."""
    return checker.INFINITE if loss == inf else int(loss * denominator)


def rules_to_json(model: StatedModel, H: HypothesisClass, denominator: int) -> dict[str, Any]:
    """Make the "rules" of a file whose unit is 1 / denominator."""
    number = {feedback: i for i, feedback in enumerate(model.feedbacks)}
    position = {p: i for i, p in enumerate(model.choices)}
    written = dict(zip(H.cell_sets, H.table.cells, strict=True))

    def outcome(feedback: Hashable, cost: Cost) -> list[Any]:
        return [number[feedback], in_units(cost.loss, denominator), cost.lies, *([cost.spent] if cost.spent else [])]

    def outcomes(table: StatedModel, cell: Labels) -> list[list[list[Any]]]:
        return [sorted(starmap(outcome, table.fates(cell, p).items())) for p in table.choices]

    def rounds(table: StatedModel) -> list[dict[str, Any]]:
        cells = dict.fromkeys(cell for cell, _ in table.stated)
        return [{"cell": list(written[cell]) or None, "outcomes": outcomes(table, cell)} for cell in cells]

    with naming(f"the model {model.name}"):
        values = {
            "predictions": list(map(value_to_json, model.choices)),
            "feedbacks": list(map(value_to_json, model.feedbacks)),
        }
    if not model.varies:
        return values | {"rounds": rounds(model)}
    instances = defaultdict(list)
    for x, name in enumerate(H.instances):
        instances[model.at(name)].append(x)
    tables = [
        {"instances": some, "predict": [position[p] for p in table.choices], "rounds": rounds(table)}
        for table, some in instances.items()
    ]
    return values | {"tables": tables}


def rules_from_json(data: dict[str, Any], claim: checker.Claim, H: HypothesisClass) -> StatedModel:
    """Return the model of a file whose claim the checker has read. H has the file's labels and instances."""
    rules, verdict = claim.rules, claim.verdict
    assert isinstance(rules, checker.StatedRules)
    try:
        choices = tuple(map(value_from_json, data["rules"]["predictions"]))
        feedbacks = tuple(map(value_from_json, data["rules"]["feedbacks"]))
    except (InputError, RecursionError) as error:
        raise checker.InvalidCertificate(f"rules: {error}") from None
    terms: dict[str, Any] = {"lies": verdict.lies, "budget": verdict.budget, "title": verdict.model}
    whole = StatedModel(tuple(H.labels), choices=choices, feedbacks=feedbacks, **terms)

    def cost(loss: Any, lies: int, spent: int = 0) -> Cost:
        return Cost(inf if loss == checker.INFINITE else simplest(loss * claim.unit), lies, spent)

    def table(read: checker.StatedRules, rounds: list[dict[str, Any]]) -> StatedModel:
        offered = tuple(choices[p] for p in read.offered)
        stated: dict[tuple[Labels, Hashable], Outcomes] = {}
        for written, entry in zip(read.outcomes, rounds, strict=True):
            cell = Labels(H.labels[int(y)] for y in written) if "labels" in data["class"] else Labels(written)
            for p, outcomes in zip(offered, entry["outcomes"], strict=True):
                stated[cell, p] = {feedbacks[f]: cost(*numbers) for f, *numbers in outcomes}
        return replace(whole, choices=offered, stated=stated)

    if not rules.table_at:
        return table(rules, data["rules"]["rounds"])
    in_file = zip(dict.fromkeys(rules.table_at.values()), data["rules"]["tables"], strict=True)
    tables = {read: table(read, item["rounds"]) for read, item in in_file}
    return replace(whole, tables={H.instances[x]: tables[read] for x, read in rules.table_at.items()})

"""A user's model in a certificate: what its methods returned for the class's cells, and never its code."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from dimsolve.checker import checker
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.json_file import value_from_json, value_to_json
from dimsolve.classes.table import in_order
from dimsolve.games.models.base import BoundModel, Outcomes
from dimsolve.games.models.feedback import Labels
from dimsolve.games.models.user_model import UserModel
from dimsolve.support.errors import InputError, naming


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


def state_rules(model: BoundModel, H: HypothesisClass) -> StatedModel:
    choices = tuple(model.predictions(model.labels))
    stated = {(cell, p): model.fates(cell, p) for cell in H.cell_sets for p in choices}
    feedbacks = tuple(in_order({feedback for fates in stated.values() for feedback in fates}))
    return StatedModel(
        model.labels, lies=model.lies, title=model.name, choices=choices, feedbacks=feedbacks, stated=stated
    )


def rules_to_json(model: StatedModel, H: HypothesisClass) -> dict[str, Any]:
    number = {feedback: i for i, feedback in enumerate(model.feedbacks)}

    def outcomes(cell: Labels) -> list[list[list[int]]]:
        return [sorted([number[f], *fate] for f, fate in model.fates(cell, p).items()) for p in model.choices]

    with naming(f"the model {model.name}"):
        data = {
            "predictions": list(map(value_to_json, model.choices)),
            "feedbacks": list(map(value_to_json, model.feedbacks)),
        }
    cells = zip(H.table.cells, H.cell_sets, strict=True)
    return {
        **data,
        "rounds": [{"cell": list(positions) or None, "outcomes": outcomes(cell)} for positions, cell in cells],
    }


def rules_from_json(data: dict[str, Any], rules: checker.Rules, H: HypothesisClass) -> StatedModel:
    """From a file that the checker has accepted, and what it reads of the claim."""
    try:
        choices, feedbacks = (tuple(map(value_from_json, data["rules"][key])) for key in ("predictions", "feedbacks"))
    except (InputError, RecursionError) as error:
        raise checker.InvalidCertificate(f"rules: {error}") from None
    stated = {
        (frozenset(H.labels[int(y)] if "labels" in data["class"] else y for y in cell), p): {
            feedbacks[int(f)]: fate for f, fate in fates.items()
        }
        for cell, outcomes in rules.own.items()
        for p, fates in zip(choices, outcomes, strict=True)
    }
    return StatedModel(
        H.labels, lies=rules.claim.lies, title=rules.model, choices=choices, feedbacks=feedbacks, stated=stated
    )

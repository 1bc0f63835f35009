"""The certificate of a randomised game: its file, its verdict, and a user's model as the file states it."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import floor
from typing import Any

from dimsolve.checker import checker, randomized_checker
from dimsolve.checker.checker import Verdict
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.json_file import class_parts, value_to_json
from dimsolve.classes.table import in_order
from dimsolve.games.models.base import BoundModel
from dimsolve.games.problem import Problem
from dimsolve.games.stream_table import StreamTable, other_cells
from dimsolve.proofs.checking import as_invalid
from dimsolve.proofs.claims import parameters_of
from dimsolve.proofs.saving import Savable, Subject
from dimsolve.proofs.writing import dump
from dimsolve.support.errors import naming
from dimsolve.support.fractions import between, in_brief
from dimsolve.support.limits import Budget


@dataclass(frozen=True)
class RandomizedVerdict(Verdict):
    """Its bounds are fractions. `quantity` is "expected_mistakes" or "minimax_regret"."""

    lower: Fraction  # type: ignore[assignment]
    upper: Fraction | None  # type: ignore[assignment]
    quantity: str = randomized_checker.MISTAKES

    @property
    def game(self) -> str:
        return f"{self.quantity} of {super().game}"

    def _bounds(self) -> str:
        if self.upper is None:
            return f"{self.game} >= {in_brief(self.lower, floor)} (no upper bound is proved)"
        return between(self.lower, self.game, self.upper)


def randomized_claim(data: dict[str, Any], max_bytes: int, budget: Budget, proofs: bool) -> RandomizedVerdict:
    """Return what a file claims, and with `proofs` check that it is proved."""
    with as_invalid():
        if proofs:
            budget.report("checking the strategies")
            lower, upper = randomized_checker.check(data, max_bytes, budget.check)
        else:
            _, lower, upper = randomized_checker.read_claim(data, max_bytes, budget.check)
    game: dict[str, Any] = {key: data[key] for key in ("quantity", "horizon", "list_size", "lies") if key in data}
    game |= {"own_model": "rules" in data, "family": checker.family_of(data)}
    rows = data["class"]["rows"]
    return RandomizedVerdict(data["model"], lower, upper, len(rows), len(rows[0]), **game)


@dataclass(frozen=True, eq=False, repr=False)
class RandomizedCertificate(Savable):
    """The adversary's strategy for `lower` and, unless `upper` is None, the learner's for `upper`.

    It is a claim until `verify` has accepted its file.
    """

    H: HypothesisClass
    lower: Fraction
    upper: Fraction | None
    _problem: Problem[HypothesisClass]
    _game: dict[str, Any]
    _proofs: dict[str, Any]

    @property
    def claim(self) -> RandomizedVerdict:
        """What `verify` returns if it accepts the file."""
        sizes: dict[str, Any] = {"hypotheses": len(self.H), "instances": len(self.H.instances)}
        game = {"quantity": self._game["quantity"], **parameters_of(self._problem)}
        return RandomizedVerdict(lower=self.lower, upper=self.upper, **sizes, **game)

    def _subject(self) -> Subject:
        return Subject(self.H, self._problem.model, self._problem.model.family)

    def _pieces(self, budget: Budget) -> Iterable[bytes]:
        head = {"format": randomized_checker.FORMAT, "version": randomized_checker.VERSION}
        table = class_parts(self.H, checker.Limits(poll=budget.check).each)
        return map(str.encode, dump(head | self._game | {"class": table} | self._proofs))

    def __repr__(self) -> str:
        return f"<Certificate: {self.claim}>"


class StatedMoves:
    """What a user's model does with the cells of a class. In the file, all else names a position in these lists."""

    def __init__(self, model: BoundModel, H: HypothesisClass, regret: bool, budget: Budget) -> None:
        table = StreamTable(model, H.cell_sets, other_cells(model, H.is_multi_label) if regret else [], budget)
        told = in_order({feedback for move in table.moves for feedback in move.feedbacks})
        self.predictions, self.feedbacks = table.position, {feedback: i for i, feedback in enumerate(told)}
        self.moves: dict[tuple[Any, Hashable], int] = {(m.truth, m.shown): i for i, m in enumerate(table.moves)}
        with naming(f"the model {model.name}"):
            self.rules = {
                "predictions": list(map(value_to_json, self.predictions)),
                "feedbacks": list(map(value_to_json, self.feedbacks)),
                "moves": [
                    {
                        "outcomes": [[self.feedbacks[f], move.wrong >> p & 1] for p, f in enumerate(move.feedbacks)],
                        "cells": sorted([list(H.table.cells[c]), lies] for c, lies in move.lies.items()),
                    }
                    for move in table.moves
                ],
            }

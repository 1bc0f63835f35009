"""What a certificate claims, in the terms of `Spec.lean`. Unlike the proof, this has to be right."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from dimsolve.checker import checker
from dimsolve.checker.checker import Claim, Cost, Label, Labels
from dimsolve.classes.table import Codes
from dimsolve.proofs.checking import CheckedFile
from dimsolve.proofs.coded_table import CodedTable
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer
from dimsolve.theorems.core import optional
from dimsolve.theorems.words import as_words

STATED = "Stated"
# The models that `Spec.lean` defines, and whether a cell is one label there, or a list of them.
HAS_ONE_LABEL = {
    "Ldim": True,
    "ListLdim": True,
    "SLdim": True,
    "LDset": False,
    "LDknown": False,
    "LDunknown": False,
    "BLdim": False,
    STATED: False,
}

# For each cell and then for each prediction: each feedback, with its cost.
RoundTable: TypeAlias = list[tuple[list[int], list[list[tuple[int, Cost]]]]]


class NoTheorem(InputError):
    """The file is about something that the verified checker does not know."""


@dataclass
class Statement:
    """A claim whose labels are numbered from 0. Hypotheses, instances and cells keep the file's numbers."""

    claim: Claim
    codes: Codes

    @property
    def model(self) -> str:
        return STATED if self.claim.verdict.own_model else self.claim.verdict.model

    @property
    def table(self) -> checker.Table:
        return self.claim.rules.table

    @property
    def terms(self) -> checker.Terms:
        return self.claim.rules.terms

    @property
    def lower(self) -> int | None:
        """The lower bound, in the file's unit; None if it is infinite."""
        return None if self.claim.lower == math.inf else int(self.claim.lower)

    @cached_property
    def labels(self) -> list[Label]:
        """The labels as the checker calls them, in order. A class that is nowhere defined gets one, to predict."""
        return sorted(self.table.all_labels, key=lambda y: (isinstance(y, str), y)) or [0]

    @cached_property
    def _label_numbers(self) -> dict[Label, int]:
        return {y: number for number, y in enumerate(self.labels)}

    def numbered(self, labels: Labels) -> list[int]:
        return sorted(self._label_numbers[y] for y in labels)

    @cached_property
    def cells(self) -> list[list[int]]:
        return list(map(self.numbered, self.table.cells))

    @cached_property
    def family(self) -> list[list[int]]:
        """The sets of the family, if the model has one."""
        return list(map(self.numbered, self.table.family)) if self.claim.verdict.family else []

    @cached_property
    def rules(self) -> dict[checker.ModelRules, int]:
        """The rules that hold at some instance, with their numbers."""
        distinct = dict.fromkeys(map(self.claim.rules.at, range(self.table.width)))
        return {local: number for number, local in enumerate(distinct)}

    @cached_property
    def rules_at(self) -> list[int]:
        return [self.rules[self.claim.rules.at(x)] for x in range(self.table.width)]

    @property
    def stated_rules(self) -> list[checker.StatedRules]:
        """The same rules if the file states them, and none for a named model."""
        return [local for local in self.rules if isinstance(local, checker.StatedRules)]

    @cached_property
    def round_tables(self) -> list[RoundTable]:
        """The stated rules, for the cells of the class."""
        return [
            [
                (self.numbered(cell), [list(outcomes[p].items()) for p in local.offered])
                for cell, outcomes in local.outcomes.items()
                if cell in self.table.code_of
            ]
            for local in self.stated_rules
        ]

    @cached_property
    def most_predictions(self) -> int:
        """The most predictions that stated rules offer at an instance."""
        return max(len(local.predictions or ()) for local in self.rules)

    def as_words(self, timer: Timer) -> bytearray:
        """Write the file that `withStatement` in `Main.lean` reads."""
        terms = self.terms
        stated = (self.most_predictions, self.round_tables, self.rules_at) if self.model == STATED else ()
        fields = (
            (self.table.size, self.table.width, len(self.labels)),
            (terms.lies, terms.budget, optional(terms.horizon)),
            list(terms.offsets or ()),
            (optional(self.lower), optional(self.claim.upper)),
            self.cells,
            self.codes.T,
            list(self.model.encode()),
            terms.list_size or self.family or stated,  # what the model takes beside the class
        )
        return as_words(fields, timer)


def statement_of(checked: CheckedFile) -> Statement:
    """Return what a file claims, or refuse by name what is no deterministic game of a round table."""
    verdict, claim = checked.verdict, checked.claim
    if verdict is None:
        raise NoTheorem("Lean cannot check a wired tree, which holds no class")
    if verdict.quantity != checker.DIMENSION:
        raise NoTheorem(f"Lean cannot check the {verdict.game}: its learner is randomised")
    if claim is None or not (verdict.own_model or verdict.model in HAS_ONE_LABEL):
        raise NoTheorem(f"Lean cannot check {verdict.model}: it has no definition in Spec.lean")
    table = claim.rules.table
    assert isinstance(table, CodedTable)
    return Statement(claim, table.codes)

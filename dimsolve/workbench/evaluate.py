"""Whether a table meets a hunt's condition, and if not, how near it comes."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dimsolve.classes.hypothesis_class import Family, HypothesisClass
from dimsolve.games.models.base import BoundModel
from dimsolve.quantities.result import Bounds
from dimsolve.support.bitsets import members
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import GRACE, Budget
from dimsolve.support.user_code import digest
from dimsolve.workbench.condition import Condition, Number, Values
from dimsolve.workbench.digests import rules_digest
from dimsolve.workbench.quantities import BUILT_IN, DIMENSION, SIZES, Models, Quantity, Solved, TaskSettings
from dimsolve.workbench.space import Rows, Space, to_class, to_multi_label_class

Test = Callable[[HypothesisClass], Any]

MET = -math.inf
_MOST_DIGESTED_CELLS = 1 << 14


def named_dimensions(test: Condition | Test) -> dict[Quantity, BoundModel | None]:
    """The dimensions that a written condition names."""
    if not isinstance(test, Condition):
        return {}
    return {quantity: test.models[quantity.name] for quantity in test.quantities if quantity.name not in SIZES}


@dataclass(frozen=True)
class Judge:
    space: Space
    condition: Condition | Test
    score: Callable[[HypothesisClass], float] | None
    family: Family | None
    horizon: int | None
    solving: TaskSettings

    @property
    def models(self) -> Models:
        return self.condition.models if isinstance(self.condition, Condition) else BUILT_IN

    @property
    def named(self) -> dict[Quantity, BoundModel | None]:
        return named_dimensions(self.condition)

    def distance(self, rows: Rows, labels: Sequence[int], cap: float = math.inf) -> Number | float | None:
        """`MET`, or a number that is lower for a nearer miss (inexact above `cap`); None if a limit left it open."""
        try:
            if isinstance(self.condition, Condition):
                return self.condition.shortfall(self.values(rows, labels), max(cap, 0)) or MET
            if holds(self.condition, H := to_class(rows, labels, self.family)):
                return MET
            if self.score is None or cap == MET:
                return 0
            if not math.isfinite(score := self.score(H)):
                raise InputError(f"the score must be a finite number, not {score}")
            return -score
        except LimitReached:
            return None

    def meets(self, rows: Rows, labels: Sequence[int]) -> bool | None:
        distance = self.distance(rows, labels, MET)
        return None if distance is None else distance == MET

    @cached_property
    def has_own_model(self) -> bool:
        return any(model and model.is_own for model in self.models.values())

    @property
    def runs_own_code(self) -> bool:
        return self.has_own_model or not isinstance(self.condition, Condition)

    def rules_digest(self, budget: Budget) -> str | None:
        """Digest what the user's models do with every cell of the space. Return None if that is not known."""
        if not self.has_own_model or self.space.cell_count > _MOST_DIGESTED_CELLS:
            return None
        cells = [frozenset[Hashable](members(self.space.cell(number))) for number in range(self.space.cell_count)]
        own = [(model, quantity.kind) for quantity, model in self.named.items() if model and model.is_own]
        budget = Budget(budget.remaining + GRACE)
        digests = [rules_digest(model, kind, range(self.space.labels), cells, budget) for model, kind in own]
        return None if None in digests else digest(repr(digests))

    @cached_property
    def _shares_menu(self) -> bool:
        randomized = any(quantity.kind != DIMENSION for quantity in self.named)
        return not (self.space.single_label or self.space.partial or self.has_own_model or randomized)

    def values(self, rows: Rows, labels: Sequence[int]) -> Values:
        H = to_multi_label_class(rows, labels) if self._shares_menu else to_class(rows, labels, self.family)
        return values_of(H, len(H), lambda quantity: self.solving.solve(H, quantity, self.models, self.horizon))


def values_of(H: HypothesisClass, distinct: int, solve: Callable[[Quantity], Solved]) -> Values:
    """Each is computed when it is first asked for. One that a limit stops raises `LimitReached`."""
    known: dict[Quantity, Number] = {_HYPOTHESES: distinct, _INSTANCES: len(H.instances), _LABELS: len(H.labels)}

    def value(quantity: Quantity) -> Number:
        if quantity not in known:
            result = solve(quantity)
            if result.value is None:
                raise LimitReached(str(result.stopped))
            known[quantity] = result.value
        return known[quantity]

    return value


def holds(test: Test, H: HypothesisClass) -> bool:
    if (answer := test(H)) is None or isinstance(answer, Bounds):
        raise InputError(f"the condition must return True or False, not {answer!r}")
    return bool(answer)


_HYPOTHESES, _INSTANCES, _LABELS = map(Quantity, SIZES)

"""Whether a table meets a hunt's condition, and if not, how near it comes."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dimsolve.classes.hypothesis_class import Family, HypothesisClass
from dimsolve.quantities.quantity import Quantity
from dimsolve.quantities.result import DIMENSION, Result
from dimsolve.quantities.solver import Solver
from dimsolve.support.bitsets import members
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.fractions import Value
from dimsolve.support.limits import GRACE, Timer
from dimsolve.support.user_code import digest
from dimsolve.workbench.condition import SIZES, Condition, Values
from dimsolve.workbench.digests import rules_digest
from dimsolve.workbench.space import Rows, Space, to_class, to_multi_label_class
from dimsolve.workbench.task_settings import TaskSettings

# A user's function as a condition.
Predicate = Callable[[HypothesisClass], Any]

MET = -math.inf
_MOST_DIGESTED_CELLS = 1 << 14


def posed_quantities(test: Condition | Predicate, horizon: int | None) -> dict[Quantity, Quantity]:
    """Map each quantity that a written condition names to the one that is solved for it."""
    named = test.quantities if isinstance(test, Condition) else []
    return {quantity: with_horizon(quantity, horizon) for quantity in named}


def with_horizon(quantity: Quantity, horizon: int | None) -> Quantity:
    """Give a quantity the run's horizon, unless it has its own: one condition may compare games of several lengths."""
    posed = quantity if "horizon" in quantity.parameters else quantity.fitted(horizon=horizon)
    posed.check_parameters()
    return posed


@dataclass(frozen=True)
class Judge:
    """One question of a hunt: a space of tables, a condition, and all that is needed to try it on a table."""

    space: Space
    condition: Condition | Predicate
    score: Callable[[HypothesisClass], float] | None
    family: Family | None
    horizon: int | None
    solving: TaskSettings

    @cached_property
    def posed(self) -> dict[Quantity, Quantity]:
        """The quantities that the condition names, each with the one that is solved for it."""
        return posed_quantities(self.condition, self.horizon)

    def distance(self, rows: Rows, labels: Sequence[int], cap: float = math.inf) -> Value | None:
        """Return `MET`, or a number that is lower for a nearer miss (inexact above `cap`); None after a limit."""
        try:
            if isinstance(self.condition, Condition):
                return self.condition.shortfall(self.values(rows, labels), max(cap, 0)) or MET
            H = to_class(rows, labels, self.family)
            if holds(self.condition, H):
                return MET
            if self.score is None or cap == MET:
                return 0
            score = self.score(H)
            if not math.isfinite(score):
                raise InputError(f"the score must be a finite number, not {score}")
            return -score
        except LimitReached:
            return None

    def meets(self, rows: Rows, labels: Sequence[int]) -> bool | None:
        """Say whether a table meets the condition, or return None if a limit left that open."""
        distance = self.distance(rows, labels, MET)
        return None if distance is None else distance == MET

    @property
    def has_own_model(self) -> bool:
        return any(quantity.runs_own_code for quantity in self.posed)

    @property
    def runs_own_code(self) -> bool:
        return self.has_own_model or not isinstance(self.condition, Condition)

    def rules_digest(self, timer: Timer) -> str | None:
        """Digest what the user's models do with every cell of the space. Return None if that is not known."""
        if not self.has_own_model or self.space.cell_count > _MOST_DIGESTED_CELLS:
            return None
        cells = [frozenset[Hashable](members(cell)) for cell in self.space.cells()]
        timer = Timer(timer.remaining + GRACE)
        own = [quantity for quantity in self.posed if quantity.runs_own_code]
        labels, instances = range(self.space.labels), range(self.space.instances)
        digests = [rules_digest(quantity, labels, cells, instances, timer) for quantity in own]
        if None in digests:
            return None
        # In a log without this mark, an infinite value met no comparison.
        marks = ["infinite"] if any(self._may_be_infinite(self.posed[quantity], timer) for quantity in own) else []
        return digest(repr([*digests, *marks]))

    def _may_be_infinite(self, quantity: Quantity, timer: Timer) -> bool:
        """Say whether a game without a horizon is infinite on the one instance that has every kind of cell."""
        if quantity.kind != DIMENSION or "horizon" in quantity.parameters:
            return False
        H = to_class([[cell] for cell in self.space.cells()], range(self.space.labels), self.family)
        try:
            return Solver(H, quantity, time_limit=timer.remaining).shatters(math.inf)
        except (InputError, LimitReached):
            return True

    @cached_property
    def _shares_menu(self) -> bool:
        """Whether every table may list all the cells of the space, so that one round table serves them all."""
        if self.space.single_label or self.space.partial:
            return False
        return all(quantity.ignores_unused_cells for quantity in self.posed)

    def values(self, rows: Rows, labels: Sequence[int]) -> Values:
        """Return the function that gives a table's values to the condition."""
        H = to_multi_label_class(rows, labels) if self._shares_menu else to_class(rows, labels, self.family)
        return values_of(H, len(H), lambda quantity: self.solving.solve(H, self.posed[quantity]))


def values_of(H: HypothesisClass, distinct: int, solve: Callable[[Quantity], Result]) -> Values:
    """Return a function that computes each value when it is first asked for. After a limit it raises `LimitReached`."""
    known: dict[Quantity | str, Value] = dict(zip(SIZES, (distinct, len(H.instances), len(H.labels)), strict=True))

    def value(named: Quantity | str) -> Value:
        found = known.get(named)
        if found is None:
            assert not isinstance(named, str)
            result = solve(named)
            if not result.exact:
                raise LimitReached(str(result.stopped))
            found = known[named] = result.lower
        return found

    return value


def holds(test: Predicate, H: HypothesisClass) -> bool:
    """Call a user's condition, and refuse an answer that is no truth value."""
    answer = test(H)
    if answer is None or isinstance(answer, Result):
        raise InputError(f"the condition must return True or False, not {answer!r}")
    return bool(answer)

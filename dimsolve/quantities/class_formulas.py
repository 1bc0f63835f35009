"""Formulas in which the class is the unknown, and the values that its quantities can take together."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import cycle, islice, permutations, product
from typing import Any, NamedTuple

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.encodings.circuit import FALSE
from dimsolve.encodings.unknown_bounds import UnknownGame
from dimsolve.encodings.unknown_class import UnknownClass
from dimsolve.games.building import build_game
from dimsolve.games.comparing import Effect, can_imitate, effects
from dimsolve.games.cost import FREE
from dimsolve.games.problem import Problem
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Timer

# By name, the least and the greatest value.
Case = Mapping[str, Sequence[int]]

# On two labels, to force a mistake on a shattered instance, the adversary shows the label that was not predicted.
_SHATTERING = [[Effect((cell,), (cell,))] for cell in (1, 2)]


class UnknownShape:
    """The classes of the given sizes whose cells are among `cells`. `sample` is one that has all of those cells."""

    def __init__(self, sizes: tuple[int, int, int], cells: Sequence[frozenset[int]]) -> None:
        self.sizes = sizes
        self.hypotheses, self.instances, self.labels = sizes
        rows = [[cell] * self.instances for cell in islice(cycle(cells), max(self.hypotheses, len(cells)))]
        undefined = None if all(cells) else frozenset[int]()
        self.sample = HypothesisClass(rows, labels=range(self.labels), undefined=undefined)
        self.cells = self.sample.table.cells


class BoundLiterals(NamedTuple):
    """Functions from a value to a literal. If the literal is true, the unknown class keeps to that bound."""

    at_least: Callable[[int], int]
    at_most: Callable[[int], int]

    @classmethod
    def exact(cls, reaches: Callable[[int], int]) -> "BoundLiterals":
        """Make both from a literal that is true exactly if the value is reached."""
        return cls(reaches, lambda value: -reaches(value + 1))


class Inequality(NamedTuple):
    """If one quantity is at least `threshold`, another is at least as large, or at least `cap`."""

    threshold: int = 0
    cap: float = math.inf

    def holds(self, one: int, other: int) -> bool:
        return one < self.threshold or other >= min(one, self.cap)


class QuantityFormula(ABC):
    """A whole-numbered quantity of an unknown class. `least` is its lowest value on any class."""

    least = 0

    @abstractmethod
    def most(self, rows: int) -> int:
        """Return a bound on the value, for a class of so many distinct rows."""

    @abstractmethod
    def literals(self, table: UnknownClass) -> BoundLiterals:
        """Return the functions that add its bounds to the table's circuit."""

    def inequality_with(self, other: "QuantityFormula", timer: Timer) -> Inequality | None:
        """Return how this value bounds the other from below, if that is known."""
        return None


class RowsFormula(QuantityFormula):
    """The number of distinct hypotheses."""

    least = 1

    def __init__(self, shape: UnknownShape) -> None:
        self.shape = shape

    def most(self, rows: int) -> int:
        return int(min(rows, len(self.shape.cells) ** min(self.shape.instances, 64)))

    def literals(self, table: UnknownClass) -> BoundLiterals:
        return BoundLiterals.exact(table.has_distinct_rows)


class GameFormula(QuantityFormula):
    """A model's dimension: a tree for a lower bound, and a strategy for an upper bound."""

    def __init__(self, name: str, problem: Problem[Any], shape: UnknownShape, timer: Timer) -> None:
        if problem.model.gamma is not None:
            raise InputError(f"{name} has no formula: its covers are fractional")
        if problem.model.varies:
            raise InputError(f"{name} has no formula: its rules differ by instance")
        self.shape = shape
        self.horizon = problem.horizon
        self.game = build_game(Problem(problem.H, problem.model), timer)
        if self.game.facts.prices:
            raise InputError(f"{name} has no formula: it has a budget, or losses other than 0 and 1")
        if self.game.facts.trap and self.horizon is None:
            raise InputError(f"{name} has no formula without a horizon: it is infinite on some of these classes")
        self._effects: list[list[Effect]] | None = None

    def most(self, rows: int) -> int:
        return int(self.game.ceiling({FREE: (1 << rows) - 1}, self.horizon))

    def literals(self, table: UnknownClass) -> BoundLiterals:
        game = UnknownGame(table, self.game, self.horizon)
        return BoundLiterals(game.tree, game.strategy)

    def effects(self, timer: Timer) -> list[list[Effect]]:
        """Return, for each prediction, what its replies do to the cells."""
        if self._effects is None:
            self._effects = effects(self.game, timer)
        return self._effects

    def inequality_with(self, other: QuantityFormula, timer: Timer) -> Inequality | None:
        if not isinstance(other, GameFormula) or other.horizon != self.horizon:
            return None
        imitates = partial(can_imitate, other.effects(timer), self.effects(timer), timer)
        if imitates():
            return Inequality()
        if imitates(revealed=True):  # which holds only for a tree with no round to spare
            rounds = self.game.longest(self.shape.hypotheses * (self.game.facts.lies + 1), self.horizon)
            if rounds <= self.most(self.shape.hypotheses):
                return Inequality(int(rounds), rounds)
        return None


class SetFormula(QuantityFormula):
    """The size of the largest shattered set."""

    def __init__(self, shape: UnknownShape) -> None:
        self.shape = shape

    def most(self, rows: int) -> int:
        defined = [cell for cell in self.shape.cells if cell]
        return min(rows.bit_length() - 1, self.shape.instances) if len(defined) > 1 else 0

    def literals(self, table: UnknownClass) -> BoundLiterals:
        return BoundLiterals.exact(table.shatters_a_set)

    def inequality_with(self, other: QuantityFormula, timer: Timer) -> Inequality | None:
        if not isinstance(other, GameFormula) or self.shape.cells != ((0,), (1,)):
            return None
        if not can_imitate(other.effects(timer), _SHATTERING, timer):
            return None
        return Inequality() if other.horizon is None else Inequality(cap=other.horizon)


class ClassFormulas:
    """The formulas of several quantities over one unknown class. `ranges` has the values that each can take."""

    def __init__(self, shape: UnknownShape, formulas: Mapping[str, QuantityFormula]) -> None:
        self.shape = shape
        self.formulas = formulas
        self.ranges = {name: range(one.least, one.most(shape.hypotheses) + 1) for name, one in formulas.items()}

    def possible_values(self, timer: Timer) -> Iterator[dict[str, int]]:
        """Yield every choice of values that no known inequality rules out."""
        inequalities = []
        for one, other in permutations(self.formulas, 2):
            inequality = self.formulas[one].inequality_with(self.formulas[other], timer)
            if inequality is not None:
                inequalities.append((one, other, inequality))
        most = {name: cache(formula.most) for name, formula in self.formulas.items()}
        rows_name = next((name for name, formula in self.formulas.items() if isinstance(formula, RowsFormula)), "")
        for choice in product(*self.ranges.values()):
            timer.check()
            values = dict(zip(self.ranges, choice, strict=True))
            rows = values.get(rows_name, self.shape.hypotheses)
            is_ordered = all(inequality.holds(values[one], values[other]) for one, other, inequality in inequalities)
            if is_ordered and all(value <= most[name](rows) for name, value in values.items()):
                yield values

    def encode(self, cases: Sequence[Case], label_symmetry: bool, memory: int, timer: Timer) -> UnknownClass:
        """Encode the classes whose quantities are within the bounds of one of the cases."""
        table = UnknownClass(self.shape.sizes, self.shape.cells, memory, timer)
        table.break_symmetry(label_symmetry)
        literals = {name: formula.literals(table) for name, formula in self.formulas.items()}
        at_least = {name: cache(pair.at_least) for name, pair in literals.items()}
        at_most = {name: cache(pair.at_most) for name, pair in literals.items()}
        alternatives = []
        try:
            for case in cases:
                bounds = [at_most[name](high) for name, (_, high) in case.items() if high < self.ranges[name][-1]]
                bounds += [at_least[name](low) for name, (low, _) in case.items() if low > self.ranges[name][0]]
                alternatives.append(table.circuit.all(bounds))
        except RecursionError:
            raise LimitReached("memory", "the formula's games are too long") from None
        table.circuit.add(*alternatives or [FALSE])
        return table

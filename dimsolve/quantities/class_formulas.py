"""Formulas in which the class is the unknown, and the values that its quantities can take together."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import cycle, islice, permutations, product
from typing import Any, NamedTuple

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.encodings.circuit import FALSE
from dimsolve.encodings.unknown import Unknown
from dimsolve.encodings.unknown_bounds import UnknownGame
from dimsolve.encodings.unknown_class import UnknownClass
from dimsolve.encodings.unknown_words import MOST_INSTANCES, UnknownWords, Words
from dimsolve.games.building import build_game
from dimsolve.games.comparing import Effect, can_imitate, effects
from dimsolve.games.cost import FREE
from dimsolve.games.problem import Problem
from dimsolve.quantities.inequalities import LITTLESTONE, RELATED, Bounds, chain_up_to, tightened
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Timer

# By name, the least and the greatest value.
Case = Mapping[str, Sequence[int]]

# On two labels, to force a mistake on a shattered instance, the adversary shows the label that was not predicted.
_SHATTERING = [[Effect((cell,), (cell,))] for cell in (1, 2)]


class UnknownShape:
    """The classes of the given sizes whose cells are among `cells`. `sample` is one that has all of those cells.

    If they are `cyclic`, each row's rotations are rows too.
    """

    def __init__(self, sizes: tuple[int, int, int], cells: Sequence[frozenset[int]], cyclic: bool = False) -> None:
        self.sizes = sizes
        self.cyclic = cyclic
        self.hypotheses, self.instances, self.labels = sizes
        rows = [[cell] * self.instances for cell in islice(cycle(cells), max(self.hypotheses, len(cells)))]
        undefined = None if all(cells) else frozenset[int]()
        self.sample = HypothesisClass(rows, labels=range(self.labels), undefined=undefined)
        self.cells = self.sample.table.cells

    @property
    def fits_words(self) -> bool:
        """Whether a formula can have a variable for each row that there may be."""
        return self.cells == ((0,), (1,)) and self.instances <= MOST_INSTANCES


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

    def written(self, one: str, other: str) -> str:
        smaller = one if self.cap == math.inf else f"min({one}, {self.cap})"
        return f"{smaller} <= {other}" + f" if {one} >= {self.threshold}" * bool(self.threshold)


class OnWords(NamedTuple):
    """A quantity of a set of words. Each function gives a literal that, if it is true, makes the set keep to a bound.

    With `in_a_part`, `at_least` can hold for some part of a set that keeps to it, though perhaps not for the whole.
    """

    at_least: Callable[[Words, int], int]
    at_most: Callable[[Words, int], int]
    never_falls_with_more_rows: bool = True
    in_a_part: bool = False

    @classmethod
    def exact(cls, reaches: Callable[[Words, int], int]) -> "OnWords":
        return cls(reaches, lambda words, value: -reaches(words, value + 1))


class QuantityFormula(ABC):
    """A whole-numbered quantity of an unknown class. `least` is its lowest value on any class.

    A class is encoded by its cells, or by its words if it is binary. `by_words` is None if the quantity cannot be.
    """

    name = ""  # as the inequalities know it
    least = 0
    needs_words = False
    by_words: "OnWords | None" = None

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
    by_words = OnWords(Words.has_at_least, Words.has_at_most)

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
        self.name = name
        self.by_words = OnWords.exact(Words.shatters_a_tree) if name == LITTLESTONE else None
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

    by_words = OnWords.exact(Words.shatters_a_set)

    def __init__(self, name: str, shape: UnknownShape) -> None:
        self.name = name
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


class WordFormula(QuantityFormula):
    """A quantity that has a formula only over the words of a binary class. `most` is of its rows and instances."""

    needs_words = True

    def __init__(self, name: str, shape: UnknownShape, most: Callable[[int, int], int], by_words: OnWords) -> None:
        if not shape.fits_words:
            raise InputError(f"{name} has no formula but with two labels, on at most {MOST_INSTANCES} instances")
        self.name = name
        self.shape = shape
        self.by_words = by_words
        self._most = most

    def most(self, rows: int) -> int:
        return self._most(min(rows, 1 << self.shape.instances), self.shape.instances)

    def literals(self, table: UnknownClass) -> BoundLiterals:
        raise InputError(f"{self.name} has no formula over the cells of a table")


class ClassFormulas:
    """The formulas of several quantities over one unknown class. `ranges` has the values that each can take."""

    def __init__(self, shape: UnknownShape, formulas: Mapping[str, QuantityFormula]) -> None:
        self.shape = shape
        self.formulas = formulas
        self.ranges = {name: range(one.least, one.most(shape.hypotheses) + 1) for name, one in formulas.items()}
        self._on_words = {name: one.by_words for name, one in formulas.items() if one.by_words}
        needing = [name for name, one in formulas.items() if one.needs_words]
        lacking = [name for name in formulas if name not in self._on_words]
        if needing and lacking:
            raise InputError(f"{needing[0]} has a formula only over words, and {lacking[0]} only over cells")
        # Run logs hold the cubes of the other hunts, which are those of the cells.
        self.uses_words = bool(needing) or (shape.cyclic and shape.fits_words and not lacking)

    def choices(self, timer: Timer) -> Iterator[tuple[dict[str, int], Iterator[str]]]:
        """Yield every choice of values within the ranges, with the known inequalities that it breaks, as text.

        No class has values that break one. Those are worked out only as they are asked for.
        """
        inequalities = []
        for one, other in permutations(self.formulas, 2):
            inequality = self.formulas[one].inequality_with(self.formulas[other], timer)
            if inequality is not None:
                inequalities.append((one, other, inequality, inequality.written(one, other)))
        most = {name: cache(formula.most) for name, formula in self.formulas.items()}
        rows_name = next((name for name, formula in self.formulas.items() if isinstance(formula, RowsFormula)), "")
        related = {name: one.name for name, one in self.formulas.items() if self.uses_words and one.name in RELATED}
        following = cache(lambda name, value: tightened({related[name]: Bounds(value, value)}, binary=True))

        def broken(values: Mapping[str, int]) -> Iterator[str]:
            for one, other, inequality, text in inequalities:
                if not inequality.holds(values[one], values[other]):
                    yield text
            for one, other in permutations(related, 2):
                bounds = following(one, values[one])
                if bounds[related[other]].lower > values[other]:
                    yield chain_up_to(related[other], bounds)
            rows = values.get(rows_name, self.shape.hypotheses)
            for name, value in values.items():
                if value > most[name](rows):
                    yield f"the bound on {name} by counting the hypotheses"

        for choice in product(*self.ranges.values()):
            timer.check()
            values = dict(zip(self.ranges, choice, strict=True))
            yield values, broken(values)

    def encode(self, cases: Sequence[Case], label_symmetry: bool, memory: int, timer: Timer) -> Unknown:
        """Encode the classes whose quantities are within the bounds of one of the cases."""
        try:
            return (self._by_words if self.uses_words else self._by_cells)(cases, label_symmetry, memory, timer)
        except RecursionError:
            raise LimitReached("memory", "the formula's games are too long") from None

    def _binding(self, case: Case) -> tuple[dict[str, int], dict[str, int]]:
        """Return the lower and the upper bounds of a case that not every class keeps to."""
        lower = {name: low for name, (low, _) in case.items() if low > self.ranges[name][0]}
        return lower, {name: high for name, (_, high) in case.items() if high < self.ranges[name][-1]}

    def _by_cells(self, cases: Sequence[Case], label_symmetry: bool, memory: int, timer: Timer) -> UnknownClass:
        table = UnknownClass(self.shape.sizes, self.shape.cells, memory, timer)
        if self.shape.cyclic:
            table.require_rotations()
        else:
            table.break_symmetry(label_symmetry)
        literals = {name: formula.literals(table) for name, formula in self.formulas.items()}
        at_least = {name: cache(pair.at_least) for name, pair in literals.items()}
        at_most = {name: cache(pair.at_most) for name, pair in literals.items()}
        alternatives = []
        for lower, upper in map(self._binding, cases):
            bounds = [at_most[name](high) for name, high in upper.items()]
            bounds += [at_least[name](low) for name, low in lower.items()]
            alternatives.append(table.circuit.all(bounds))
        table.circuit.add(*alternatives or [FALSE])
        return table

    def _by_words(self, cases: Sequence[Case], label_symmetry: bool, memory: int, timer: Timer) -> UnknownWords:
        cube = UnknownWords(self.shape.sizes, self.shape.cyclic, memory, timer)
        on_words = self._on_words
        places = {name: cube.part() if one.in_a_part else cube.words for name, one in on_words.items()}
        at_least = cache(lambda name, low: on_words[name].at_least(places[name], low))
        at_most = cache(lambda name, words, high: on_words[name].at_most(words, high))
        alternatives = []
        for lower, upper in map(self._binding, cases):
            bounds = [at_least(name, low) for name, low in lower.items()]
            for name, high in upper.items():
                # That the parts keep to the bound too is implied, but saying so shortens a refutation.
                parts = [places[other] for other in lower] if on_words[name].never_falls_with_more_rows else []
                bounds += [at_most(name, words, high) for words in (cube.words, *parts)]
            alternatives.append(cube.circuit.all(bounds))
        cube.circuit.add(*alternatives or [FALSE])
        if not self.shape.cyclic:
            bounded = [places[name] for case in cases for name in self._binding(case)[0] if on_words[name].in_a_part]
            cube.break_symmetry([*bounded, cube.words][0], label_symmetry)
        return cube

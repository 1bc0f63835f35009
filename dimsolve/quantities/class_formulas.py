"""Formulas in which the class is the unknown, and the values that its dimensions can take together."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import cycle, islice, permutations, product
from typing import Any, NamedTuple

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.encodings.circuit import FALSE
from dimsolve.encodings.unknown_bounds import UnknownGame
from dimsolve.encodings.unknown_class import UnknownClass
from dimsolve.games.building import build_game
from dimsolve.games.comparing import Effect, can_imitate, effects
from dimsolve.games.game import Game
from dimsolve.games.models.base import BoundModel
from dimsolve.games.problem import make_problem
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Budget

VC, ROWS = "VC", "hypotheses"

# By name, the least and the greatest value.
Case = Mapping[str, Sequence[int]]

# On two labels, to force a mistake on a shattered instance, the adversary shows the label that was not predicted.
_SHATTERING = [[Effect((cell,), (cell,))] for cell in (1, 2)]


class Dimension(NamedTuple):
    model: BoundModel
    options: Mapping[str, Any]  # for `make_problem`


class ClassFormulas:
    """For the classes of the given sizes that are made of `cells`. A quantity is a dimension, `VC` or `ROWS`."""

    def __init__(
        self,
        sizes: tuple[int, int, int],
        cells: Sequence[frozenset[int]],
        quantities: Mapping[str, Dimension | None],
        horizon: int | None,
        budget: Budget,
    ) -> None:
        self.sizes, self.horizon, (n, m, labels) = sizes, horizon, sizes
        rows = [[cell] * m for cell in islice(cycle(cells), max(n, len(cells)))]
        H = HypothesisClass(rows, labels=range(labels), undefined=None if all(cells) else frozenset())
        self.cells, self.games = H.table.cells, dict[str, Game]()
        for name, dimension in quantities.items():
            if dimension is None:
                continue
            problem = make_problem(H, dimension.model, **dimension.options)
            if problem.model.gamma is not None:
                raise InputError(f"{name} has no formula: its covers are fractional")
            self.games[name] = game = build_game(problem, budget)
            if game.facts.trap and horizon is None:
                raise InputError(f"{name} has no formula without a horizon: it is infinite on some of these classes")
        self.ranges = {name: range(name == ROWS, self._most(name, n) + 1) for name in quantities}

    def _most(self, name: str, rows: int) -> int:
        """The counting bound for a class of so many rows."""
        if name == ROWS:
            return min(rows, len(self.cells) ** min(self.sizes[1], 64))
        if name == VC:
            return min(rows.bit_length() - 1, self.sizes[1]) if sum(map(bool, self.cells)) > 1 else 0
        game = self.games[name]
        return game.bounds({0: ((1 << rows) - 1) * game.tiers}, self.horizon)[1]

    def possible_values(self, budget: Budget) -> Iterator[dict[str, int]]:
        """Every choice of values that no known inequality rules out."""
        menus = {name: effects(game, budget) for name, game in self.games.items()}
        rules = []  # (a, b, least, most): if a ≥ least, then b ≥ min(a, most)
        for a, b in permutations(menus, 2):
            if can_imitate(menus[b], menus[a], budget):
                rules.append((a, b, 0, self.ranges[a].stop))
            elif can_imitate(menus[b], menus[a], budget, revealed=True):  # for a tree with no round to spare
                rounds = self.games[a].longest(self.sizes[0] * (self.games[a].facts.lies + 1), self.horizon)
                rules += [(a, b, int(rounds), int(rounds))] if rounds in self.ranges[a] else []
        for b in menus if VC in self.ranges and self.cells == ((0,), (1,)) else ():
            if can_imitate(menus[b], _SHATTERING, budget):
                rules.append((VC, b, 0, self.ranges[VC].stop if self.horizon is None else self.horizon))
        most = cache(self._most)
        for choice in product(*self.ranges.values()):
            budget.check()
            values = dict(zip(self.ranges, choice, strict=True))
            if all(values[a] < least or values[b] >= min(values[a], cap) for a, b, least, cap in rules) and all(
                value <= most(name, values.get(ROWS, self.sizes[0])) for name, value in values.items()
            ):
                yield values

    def encode(self, cases: Sequence[Case], label_symmetry: bool, memory: int, budget: Budget) -> UnknownClass:
        """The classes whose quantities are within the bounds of one of the cases."""
        table = UnknownClass(self.sizes, self.cells, memory, budget)
        table.break_symmetry(label_symmetry)
        games = {name: UnknownGame(table, game, self.horizon) for name, game in self.games.items()}

        @cache
        def at_least(name: str, value: int) -> int:
            return games[name].tree(value) if name in games else reaches(name, value)

        @cache
        def at_most(name: str, value: int) -> int:
            return games[name].strategy(value) if name in games else -reaches(name, value + 1)

        def reaches(name: str, value: int) -> int:
            return table.shatters_a_set(value) if name == VC else table.has_distinct_rows(value)

        literals = []
        try:
            for case in cases:
                bounds = [at_most(n, high) for n, (_, high) in case.items() if high < self.ranges[n][-1]]
                bounds += [at_least(n, low) for n, (low, _) in case.items() if low > self.ranges[n][0]]
                literals.append(table.circuit.all(bounds))
        except RecursionError:
            raise LimitReached("memory", "the formula's games are too long") from None
        table.circuit.add(*literals or [FALSE])
        return table

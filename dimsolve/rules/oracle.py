"""The oracle of a class that is given by a rule."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.engines.choice import make_settings
from dimsolve.games.building import build_game
from dimsolve.games.game import Game, fewest_hypotheses
from dimsolve.games.problem import Problem
from dimsolve.games.round_table import Reply, RoundTable
from dimsolve.oracles.table import TableOracle
from dimsolve.proofs.tree import Node
from dimsolve.rules.menu import Position, Step
from dimsolve.rules.methods import Methods
from dimsolve.rules.rule import Codes, Rule
from dimsolve.rules.rule_class import RuleClass
from dimsolve.support.bitsets import to_flags
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Budget
from dimsolve.support.sharing import Shared

# Each method, for `without=`. None of them changes a value.
SWITCHES = ("guessing", "listing", "parts", "symmetry", "table", "trees", "wiring")

_MOST_INSTANCES = 4096
_MOST_CELLS = 1 << 22


class RuleOracle(Shared):
    """The position None is the start, which needs nothing to be built."""

    def __init__(
        self,
        problem: Problem[RuleClass],
        engine: str,
        memory: int | None,
        threads: int | None,
        block_depth: Any,
        without: Iterable[str],
    ) -> None:
        self.problem, self.engine = problem, str(engine).lower()
        if problem.model.gamma is not None:
            raise InputError(f"{problem.model.name} needs a table; if the class is small enough, use H.to_table()")
        if self.engine == "search":
            raise InputError("the engine 'search' needs a table; use 'sat' or 'cpsat', or H.to_table()")
        if block_depth is not None:
            raise InputError("block_depth is for tables; a rule class chooses its own formulas")
        if max(problem.offsets or [0]) >> 60:
            raise InputError("the offsets of a rule class must be below 2^60")
        self.settings = make_settings(self.engine.replace("auto", "sat"), memory, threads, None, without, SWITCHES)
        if self.settings.without >= {"listing", "trees"}:
            raise InputError("without both 'listing' and 'trees', nothing can prove an upper bound")
        self._methods: Methods | None = None
        self.trees: dict[int, Node] = {}  # of the start, by target
        H = problem.H
        cells = HypothesisClass([[cell] for cell in H.cell_sets], labels=H.labels)
        self._palette = Problem(
            cells, problem.model, problem.offsets and (0,) * len(cells)
        )  # a hypothesis for each cell

    def prepared(self, budget: Budget) -> Self | TableOracle:
        """A class that is small enough is listed."""
        problem, H, settings = self.problem, self.problem.H, self.settings
        if isinstance(H._rule, Rule):
            if "table" in settings.without or (instances := H._instances.measure(budget)) > _MOST_INSTANCES:
                return self
            if instances * H._hypotheses.measure(budget) > min(_MOST_CELLS, settings.memory // 16):
                return self
        listed = Problem(H._whole_table(budget), problem.model, problem.offsets, problem.horizon)
        return TableOracle(listed, make_settings(self.engine, settings.memory, settings.threads))

    def position(self, names: Iterable[Hashable] | None = None, offsets: Sequence[int] | None = None) -> None:
        return None

    def first_bounds(self, at: Position | None) -> tuple[int, int]:
        top, horizon = max(self.problem.offsets or [0]), self.problem.horizon
        reach = len(fewest_hypotheses(self._game.growth, self.problem.H._hypotheses.count)) - 2
        return max([top, *self.trees]), top + min(reach, reach if horizon is None else horizon)

    def bounds(self, at: Position | None, budget: Budget) -> tuple[int, int]:
        known, at = self.trees if at is None else {}, self._at(at, budget)
        return max([int(at.offsets.max(initial=0)), *known]), self._search(budget).upper(at)

    def reaches(self, at: Position | None, target: int, budget: Budget) -> bool:
        tree = self._search(budget).reaches(self._at(at, budget), target, budget)
        if tree and at is None:
            self.trees[target] = tree
        return tree is not None

    def tree(self, at: Position | None, target: int, budget: Budget) -> Node:
        side, offsets = self.problem.H._hypotheses, self.problem.offsets
        first = side.items[offsets.index(max(offsets))] if offsets and side.items else side.value(side.example)
        return self.trees[target] if target > max(offsets or [0]) else Node(witness=first)

    def stats(self) -> Mapping[str, int]:
        return self._methods.stats if self._methods else {}

    def hides_mistakes(self, budget: Budget) -> bool:
        return self._game.hides_mistakes

    def round_table(self, x: Any) -> RoundTable:
        return self._game.menu(0).table

    def cells(self, at: Position | None, x: Any) -> dict[int, int]:
        column = self._column(x, self._at(at, Budget()).rows)
        return dict(enumerate(np.bincount(column, minlength=len(self._palette.H)).tolist()))

    def holders(self, x: Any, cells: int) -> NDArray[np.bool_] | None:
        listed = self._search(Budget()).held.is_complete
        return to_flags(cells, len(self._palette.H))[self._column(x, slice(None))] if listed else None

    def live(self, at: Position | None) -> frozenset[Hashable] | None:
        held, rows = self._search(Budget()).held, self._at(at, Budget()).rows
        return frozenset(map(self.problem.H._hypotheses.value, held.bits[rows])) if held.is_complete else None

    def after(self, at: Position | None, x: Any, reply: Reply, rounds: int | None) -> Position:
        at = self._at(at, Budget())
        step = Step(self.problem.H._instances.rows([x])[0], reply.survivors, reply.charged * self._game.hides_mistakes)
        column = self._column(x, at.rows)
        kept, charged = (to_flags(mask, len(self._palette.H))[column] for mask in step[1:])
        return Position((*at.steps, step), at.rows[kept], (at.offsets + charged)[kept], rounds)

    def advance(self, at: Position | None, x: Any, reply: Reply) -> Position | None:
        if not self.reaches(after := self.after(at, x, reply, None), 0, Budget()):
            return None
        # Every later formula holds each round that is kept, so one that touches no hypothesis is dropped.
        touched = ((1 << len(self._palette.H)) - 1) & ~reply.survivors | after.steps[-1].charged
        matters = self.reaches(self.after(at, x, reply._replace(survivors=touched, charged=0), None), 0, Budget())
        return after if matters else after._replace(steps=after.steps[:-1])

    def highest(self, children: Sequence[Position | None], budget: Budget) -> int:
        return next(d for d in count(self._floor(children)) if not self._any_reaches(children, d, budget)) - 1

    def best(self, choices: Sequence[int], children: Callable[[int], Sequence[Position | None]], budget: Budget) -> int:
        # Upwards, since on a class that cannot be listed the counting bound is far above every score.
        depths = count(min(self._floor(children(choice)) for choice in choices))
        return next(choice for d in depths for choice in choices if not self._any_reaches(children(choice), d, budget))

    def _floor(self, children: Sequence[Position | None]) -> int:
        return max((int(child.offsets.max(initial=0)) for child in children if child), default=0)

    def _any_reaches(self, children: Sequence[Position | None], target: int, budget: Budget) -> bool:
        return any(self.reaches(child, target, budget) for child in children)

    @cached_property
    def _game(self) -> Game:
        game = build_game(self._palette, Budget())
        if game.facts.lies or game.facts.growth == 1:
            cause = "with lies" if game.facts.lies else "has no counting bound, so it"
            raise InputError(
                f"{self.problem.model.name} {cause} needs a table; if the class is small enough, use H.to_table()"
            )
        return game

    def games(self, budget: Budget) -> list[Game]:
        """The game with mistakes revealed and then, if it is another, the model's own."""
        if not self._game.hides_mistakes:
            return [self._game]
        revealed = build_game(self._palette, budget, parent_game=self._game)
        return [revealed] if self._game.facts.visible and self.problem.offsets is None else [revealed, self._game]

    def _search(self, budget: Budget) -> Methods:
        if self._methods is None:
            rule, games = self.problem.H._rule, self.games(budget)
            assert isinstance(rule, Rule)
            self._methods = Methods(rule, self.problem.H.cell_sets, games, self.problem.offsets, self.settings, budget)
        return self._methods

    def _at(self, at: Position | None, budget: Budget) -> Position:
        held = self._search(budget).held
        return at or Position((), np.arange(len(held.bits)), held.offsets, self.problem.horizon)

    def _column(self, x: Any, rows: NDArray[np.intp] | slice) -> Codes:
        search = self._search(Budget())
        return search.rule.codes(search.held.bits[rows], self.problem.H._instances.rows([x]), Budget())[:, 0]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_methods": None}  # the same pool comes back, without the memo

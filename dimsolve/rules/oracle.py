"""The oracle of a class that is given by a rule."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import count
from math import ceil, inf
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.engines.choice import make_settings
from dimsolve.games.bounds import fewest_hypotheses
from dimsolve.games.building import build_game, reveal_mistakes
from dimsolve.games.game import Game
from dimsolve.games.problem import Problem
from dimsolve.games.round_table import Reply, RoundTable
from dimsolve.oracles.ladder import Ladder
from dimsolve.oracles.table import TableOracle
from dimsolve.proofs.tree import Node
from dimsolve.rules.menu import PlayedRound, RulePosition
from dimsolve.rules.methods import Methods
from dimsolve.rules.rule import CellCodes, Rule
from dimsolve.rules.rule_class import RuleClass
from dimsolve.support.bitsets import to_flags
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer
from dimsolve.support.sharing import Shared

# Each method, for `without=`. None of them changes a value.
SWITCHES = ("guessing", "listing", "parts", "symmetry", "table", "trees", "wiring")

# Up to these sizes a class is listed, and solved as a table.
_MOST_INSTANCES = 4096
_MOST_CELLS = 1 << 22

_NEEDS_A_TABLE = "needs a table; if the class is small enough, use H.to_table()"


class RuleOracle(Shared):
    """An `Oracle`, whose methods are described there. The position None is the start, which needs nothing built."""

    def __init__(
        self,
        problem: Problem[RuleClass],
        engine: str,
        memory: int | None,
        threads: int | None,
        block_depth: Any,
        without: Iterable[str],
    ) -> None:
        self.problem = problem
        self.engine = str(engine).lower()
        self._top_offset = max(problem.offsets or [0])
        if problem.model.gamma is not None:
            raise InputError(f"{problem.model.name} {_NEEDS_A_TABLE}")
        if self.engine == "search":
            raise InputError("the engine 'search' needs a table; use 'sat' or 'cpsat', or H.to_table()")
        if block_depth is not None:
            raise InputError("block_depth is for tables; a rule class chooses its own formulas")
        if self._top_offset >= 1 << 60:
            raise InputError("the offsets of a rule class must be below 2^60")
        solver = "sat" if self.engine == "auto" else self.engine
        self.settings = make_settings(solver, memory, threads, None, without, SWITCHES)
        if self.settings.without >= {"listing", "trees"}:
            raise InputError("without both 'listing' and 'trees', nothing can prove an upper bound")
        self.trees: dict[int, Node] = {}  # of the start, by target
        self._methods: Methods | None = None
        # One instance and a hypothesis for each cell: its round is that of every instance.
        cells = HypothesisClass([[cell] for cell in problem.H.cell_sets], labels=problem.H.labels)
        self._one_round = Problem(cells, problem.model, (0,) * len(cells) if problem.offsets else None)

    def prepared(self, timer: Timer) -> Self | TableOracle:
        """Return the oracle of the class's table if that is small enough, and otherwise this one."""
        problem, settings = self.problem, self.settings
        if not self._should_list(timer):
            return self
        listed = Problem(problem.H._whole_table(timer), problem.model, problem.offsets, problem.horizon)
        return TableOracle(listed, make_settings(self.engine, settings.memory, settings.threads))

    def position(self, names: Iterable[Hashable] | None = None, offsets: Sequence[int] | None = None) -> None:
        return None

    def first_bounds(self, at: RulePosition | None) -> Ladder:
        deepest = len(fewest_hypotheses(self._game.bounds.growth, self.problem.H._hypotheses.count)) - 2
        if self.problem.horizon is not None:
            deepest = min(deepest, self.problem.horizon)
        return Ladder.of_whole_numbers(max([self._top_offset, *self.trees]), self._top_offset + deepest)

    def bounds(self, at: RulePosition | None, timer: Timer) -> Ladder:
        position = self._position(at, timer)
        lower = int(position.offsets.max(initial=0))
        if at is None:
            lower = max([lower, *self.trees])
        return Ladder.of_whole_numbers(lower, self._search(timer).upper(position))

    def reaches(self, at: RulePosition | None, target: Value, timer: Timer) -> bool:
        if target == inf:
            return False
        tree = self._search(timer).reaches(self._position(at, timer), ceil(target), timer)
        if tree and at is None:
            self.trees[ceil(target)] = tree
        return tree is not None

    def tree(self, at: RulePosition | None, target: Value, timer: Timer) -> Node:
        if target > self._top_offset:
            return self.trees[ceil(target)]
        hypotheses, offsets = self.problem.H._hypotheses, self.problem.offsets
        if offsets and hypotheses.items:
            return Node(witness=hypotheses.items[offsets.index(self._top_offset)])
        return Node(witness=hypotheses.value(hypotheses.example))

    def stats(self) -> Mapping[str, int]:
        return self._methods.stats if self._methods else {}

    def keeps_offsets(self, timer: Timer) -> bool:
        return self._game.keeps_offsets

    def round_table(self, x: Any) -> RoundTable:
        return self._game.menu(0).table

    def cells(self, at: RulePosition | None, x: Any) -> dict[int, int]:
        column = self._column(x, self._position(at, Timer()).rows)
        return dict(enumerate(np.bincount(column, minlength=len(self._one_round.H)).tolist()))

    def holders(self, x: Any, cells: int) -> NDArray[np.bool_] | None:
        if not self._search(Timer()).pool.is_complete:
            return None
        return self._are_among(self._column(x, slice(None)), cells)

    def live(self, at: RulePosition | None) -> frozenset[Hashable] | None:
        pool = self._search(Timer()).pool
        if not pool.is_complete:
            return None
        rows = self._position(at, Timer()).rows
        return frozenset(map(self.problem.H._hypotheses.value, pool.bits[rows]))

    def after(self, at: RulePosition | None, x: Any, reply: Reply, rounds: int | None) -> RulePosition:
        position = self._position(at, Timer())
        (instance,) = self.problem.H._instances.rows([x])
        played = PlayedRound(instance, reply.survivors, reply.charged if self._game.keeps_offsets else 0)
        column = self._column(x, position.rows)
        kept = self._are_among(column, played.survivors)
        offsets = np.where(self._are_among(column, played.charged), position.offsets + 1, position.offsets)
        return RulePosition((*position.history, played), position.rows[kept], offsets[kept], rounds)

    def advance(self, at: RulePosition | None, x: Any, reply: Reply) -> RulePosition | None:
        after = self.after(at, x, reply, None)
        if not self._has_a_hypothesis(after):
            return None
        # Every later formula holds each round that is kept, so one that touches no hypothesis is dropped.
        every_cell = (1 << len(self._one_round.H)) - 1
        touched = (every_cell & ~reply.survivors) | after.history[-1].charged
        if self._has_a_hypothesis(self.after(at, x, reply._replace(survivors=touched, charged=0), None)):
            return after
        return after._replace(history=after.history[:-1])

    def highest(self, children: Sequence[RulePosition | None], timer: Timer) -> int:
        target = _top_offset(children)
        while self._any_reaches(children, target, timer):
            target += 1
        return target - 1

    def best(
        self, choices: Sequence[int], children: Callable[[int], Sequence[RulePosition | None]], timer: Timer
    ) -> int:
        # Upwards, since on a class that cannot be listed the counting bound is far above every score.
        targets = count(min(_top_offset(children(choice)) for choice in choices))
        return next(
            choice for target in targets for choice in choices if not self._any_reaches(children(choice), target, timer)
        )

    def games(self, timer: Timer) -> list[Game]:
        """Return the game with mistakes revealed and then, if it is another, the model's own."""
        if not self._game.keeps_offsets:
            return [self._game]
        revealed = reveal_mistakes(self._game, timer)
        if self._game.facts.visible and self.problem.offsets is None:
            return [revealed]
        return [revealed, self._game]

    @cached_property
    def _game(self) -> Game:
        if self.problem.model.varies:
            raise InputError(f"{self.problem.model.name} has rules by instance, so it {_NEEDS_A_TABLE}")
        game = build_game(self._one_round, Timer())
        if game.facts.prices:
            raise InputError(f"{self.problem.model.name} has costs or a budget, so it {_NEEDS_A_TABLE}")
        if game.facts.lies:
            raise InputError(f"{self.problem.model.name} with lies {_NEEDS_A_TABLE}")
        if game.facts.growth == 1:
            raise InputError(f"{self.problem.model.name} has no counting bound, so it {_NEEDS_A_TABLE}")
        return game

    def _should_list(self, timer: Timer) -> bool:
        H = self.problem.H
        if not isinstance(H._rule, Rule):  # two plain lists are a table already
            return True
        if "table" in self.settings.without:
            return False
        instances = H._instances.measure(timer)
        most_cells = min(_MOST_CELLS, self.settings.memory // 16)
        return instances <= _MOST_INSTANCES and instances * H._hypotheses.measure(timer) <= most_cells

    def _search(self, timer: Timer) -> Methods:
        """Return the methods, which are made on the first call."""
        if self._methods is None:
            rule = self.problem.H._rule
            assert isinstance(rule, Rule)
            self._methods = Methods(rule, self.games(timer), self.problem.offsets, self.settings, timer)
        return self._methods

    def _position(self, at: RulePosition | None, timer: Timer) -> RulePosition:
        """Return the position itself, or for None the start."""
        pool = self._search(timer).pool
        return at or RulePosition((), np.arange(len(pool.bits)), pool.offsets, self.problem.horizon)

    def _column(self, x: Any, rows: NDArray[np.intp] | slice) -> CellCodes:
        """Return the cells that these rows of the pool have at an instance."""
        search = self._search(Timer())
        return search.rule.codes(search.pool.bits[rows], self.problem.H._instances.rows([x]), Timer())[:, 0]

    def _are_among(self, column: CellCodes, cells: int) -> NDArray[np.bool_]:
        """Return for each cell of the column whether the mask holds it."""
        return to_flags(cells, len(self._one_round.H))[column]

    def _has_a_hypothesis(self, position: RulePosition) -> bool:
        return self.reaches(position, 0, Timer())

    def _any_reaches(self, children: Sequence[RulePosition | None], target: int, timer: Timer) -> bool:
        return any(self.reaches(child, target, timer) for child in children)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_methods": None}  # the same pool comes back, without the memo


def _top_offset(positions: Sequence[RulePosition | None]) -> int:
    return max((int(position.offsets.max(initial=0)) for position in positions if position), default=0)

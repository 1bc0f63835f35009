"""The oracle of a table: its game and its engine together, with the memo that all questions share."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import log2
from threading import RLock
from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.engines.base import Engine, Settings
from dimsolve.engines.choice import build_engine
from dimsolve.games.building import build_game
from dimsolve.games.game import Game, Move, Position, State, tiers_for
from dimsolve.games.problem import Problem
from dimsolve.games.round_table import Reply, RoundTable
from dimsolve.oracles.trees import build_tree
from dimsolve.proofs.tree import Node
from dimsolve.support.bitsets import from_flags, lowest, members, to_flags, union
from dimsolve.support.errors import InfiniteValue, InputError
from dimsolve.support.limits import Budget
from dimsolve.support.sharing import Shared

if TYPE_CHECKING:
    from dimsolve.engines.search import SearchEngine
    from dimsolve.oracles.spread import Spread


class TablePosition(NamedTuple):
    """Equal rows never part, and their offsets rise together. So the search sees only those in `distinct`."""

    offsets: Position
    distinct: int
    rounds: int | None

    @property
    def searched(self) -> Position:
        if self.distinct == -1:
            return self.offsets
        return {offset: rows for offset, mask in self.offsets.items() if (rows := mask & self.distinct)}


class TableOracle(Shared):
    """The game and the engine are built at the first question, within its budget.

    With a `parent_game`, it plays that oracle's game with mistakes revealed. A deep copy shares the oracle, and a
    pickle drops its memo.
    """

    def __init__(self, problem: Problem[HypothesisClass], settings: Settings, parent_game: Game | None = None) -> None:
        self.problem, self.settings, self.parent_game = problem, settings, parent_game
        self.spread: Spread | None = None  # if set, it answers every question, which must be about the whole class
        self._game: Game | None = None
        self._engine: Engine | None = None
        self._relaxed: TableOracle | None = None
        self._lock = RLock()

    def prepared(self, budget: Budget) -> Self:
        return self

    def game(self, budget: Budget | None = None) -> Game:
        if self._game is None:
            self._game = build_game(
                self.problem, budget or Budget(), "helly" not in self.settings.without, self.parent_game
            )
        return self._game

    def position(self, names: Iterable[Hashable] | None = None, offsets: Sequence[int] | None = None) -> TablePosition:
        H, offsets = self.problem.H, offsets or self.problem.offsets
        masks = {0: (1 << len(H)) - 1}
        if names is not None or offsets is not None:
            live = np.full(len(H), names is None)
            live[H._rows_of(() if names is None else names)] = True
            levels = np.array(offsets, object if max(offsets) >> 62 else np.int64) if offsets else np.zeros(len(H), int)
            masks = {int(offset): from_flags(live & (levels == offset)) for offset in np.unique(levels[live])}
        distinct = -1
        if H.table.twins is not None and masks:  # of equal rows, the first with the highest offset
            order = np.concatenate([np.flatnonzero(to_flags(masks[j], len(H))) for j in sorted(masks, reverse=True)])
            firsts = np.zeros(len(H), np.bool_)
            firsts[order[np.unique(H.table.twins[order], return_index=True)[1]]] = True
            distinct = from_flags(firsts)
        if lies := self.problem.model.lies:
            tiers = tiers_for(len(H), lies)
            masks, distinct = {j: mask * tiers for j, mask in masks.items()}, max(distinct * tiers, -1)
        return TablePosition(masks, distinct, self.problem.horizon)

    def first_bounds(self, at: TablePosition) -> tuple[int, int] | None:
        top = max(at.offsets, default=-1)
        if self.problem.model.is_own:  # only its table can show that it has no trap
            return None if at.rounds is None else (top, top + at.rounds)
        return top, top + max(union(at.offsets.values()).bit_count() - 1, 0)

    def bounds(self, at: TablePosition, budget: Budget) -> tuple[int, int]:
        game, H = self.game(budget), self.problem.H
        if at.rounds is None and (trap := game.trap(union(at.searched.values()), budget)):
            raise _infinite(self.problem.model.name, H.instances[trap[0]], [H.names[h] for h in trap[1]])
        return game.bounds(at.searched, at.rounds)

    def reaches(self, at: TablePosition, target: int, budget: Budget) -> bool:
        state = self.game(budget).state(at.searched, target, at.rounds)
        return (
            self.spread.reaches(target, budget)
            if self.spread and state.space and state.depth
            else self.shatters(state, budget)
        )

    def tree(self, at: TablePosition, target: int, budget: Budget) -> Node:
        if not at.offsets:
            raise InputError("an empty version space has no tree")
        if target <= (top := max(at.offsets)):
            return Node(witness=self.problem.H.names[lowest(at.searched[top])])
        if self.spread:
            return self.spread.tree(target, budget)
        state = self.game(budget).state(at.searched, target, at.rounds)
        if not self.is_compiled:
            return build_tree(self, state, budget)
        from dimsolve.oracles.kernel_tree import grow_tree

        with self._lock:
            oracle, state = self.relax(state, budget) or (self, state)
            with oracle.compiled(budget) as engine:
                return grow_tree(engine, self.problem, state, budget)

    @property
    def is_compiled(self) -> bool:
        """Whether the kernel alone answers, so that it can also write the proofs."""
        return self.settings.engine == "search" and self.problem.model.gamma is None

    @contextmanager
    def compiled(self, budget: Budget) -> "Iterator[SearchEngine]":
        with self._lock:
            yield cast("SearchEngine", self._solver(budget))

    def hides_mistakes(self, budget: Budget) -> bool:
        return self.game(budget).hides_mistakes

    def round_table(self, x: Hashable) -> RoundTable:
        return self.game().menu(self.problem.H.column_of(x)).table

    def cells(self, at: TablePosition, x: Hashable) -> dict[int, int]:
        return self.game().live_cells(union(at.searched.values()), self.problem.H.column_of(x))

    def holders(self, x: Hashable, cells: int) -> NDArray[np.bool_]:
        game = self.game()
        return to_flags(game.rows(self.problem.H.column_of(x), [cells])[0], game.bits)[: game.hypotheses]

    def live(self, at: TablePosition) -> frozenset[Hashable]:
        return frozenset(self.problem.H.names[h] for h in members(self.game().split(union(at.offsets.values()))[0]))

    def after(self, at: TablePosition, x: Hashable, reply: Reply, rounds: int | None) -> TablePosition:
        return TablePosition(self.game().after(at.offsets, self.problem.H.column_of(x), reply), at.distinct, rounds)

    def advance(self, at: TablePosition, x: Hashable, reply: Reply) -> TablePosition | None:
        after = self.after(at, x, reply, None)
        return after if after.offsets else None

    def highest(self, children: Sequence[TablePosition], budget: Budget) -> int:
        downwards = range(self._ceiling(children, budget), -1, -1)
        return next((d for d in downwards if self._any_reaches(children, d, budget)), -1)

    def best(self, choices: Sequence[int], children: Callable[[int], Sequence[TablePosition]], budget: Budget) -> int:
        best, *rivals = choices
        # The best choice's score is at most the bar, which comes down only while some rival may be under it.
        bar = self._ceiling(children(best), budget) if rivals else -1
        while bar >= 0 and not all(self._surely(children(choice), bar, budget) for choice in rivals):
            if self._any_reaches(children(best), bar, budget):
                while rivals and self._any_reaches(children(rivals[0]), bar, budget):
                    del rivals[0]
                best, *rivals = rivals or [best]
            bar -= 1
        return best

    def _ceiling(self, children: Sequence[TablePosition], budget: Budget) -> int:
        return max((self.bounds(child, budget)[1] for child in children), default=-1)

    def _states(self, children: Sequence[TablePosition], target: int) -> list[State]:
        states = {self.game().state(child.searched, target, child.rounds): None for child in children}
        return sorted((state for state in states if state.space), key=lambda state: state.depth - log2(state.weight))

    def _any_reaches(self, children: Sequence[TablePosition], target: int, budget: Budget) -> bool:
        states = self._states(children, target)
        return self._surely(children, target, budget) or any(self.shatters(state, budget) for state in states)

    def _surely(self, children: Sequence[TablePosition], target: int, budget: Budget) -> bool:
        """A yes without a search among offsets, which can take far longer than every other question of a game."""
        return any(not state.depth or self.relax(state, budget) for state in self._states(children, target))

    def on_subclass(self, space: int) -> "TableOracle":
        """The same game on some rows alone, whose bitsets are narrow."""
        H = self.problem.H
        part = Problem(H.restrict([H.names[h] for h in members(space)]), self.problem.model)
        return TableOracle(part, self.settings, self.parent_game and build_game(part, Budget()))

    def shatters(self, state: State, budget: Budget) -> bool:
        if not state.space or not state.depth:
            return bool(state.space)
        with self._lock:
            if self.relax(state, budget) is not None:
                return True
            return not self._relaxation_decides(state) and self._solver(budget).shatters(state, budget)

    def move(self, state: State, budget: Budget) -> Move:
        with self._lock:
            return self._solver(budget).move(state, budget)

    def relax(self, state: State, budget: Budget) -> "tuple[TableOracle, State] | None":
        """A part of an offset state that shatters even if mistakes are revealed, a far smaller game to search."""
        if not self.game(budget).hides_mistakes or "relaxation" in self.settings.without:
            return None
        if self._relaxed is None:
            settings = self.settings._replace(memory=max(1, self.settings.memory // 4))
            self._relaxed = TableOracle(self.problem, settings, self.game())
        for j, level in reversed(list(enumerate(state.levels))):
            part = self._relaxed.game(budget).state({j: level}, state.depth, state.rounds)
            if self._relaxed.shatters(part, budget):
                return self._relaxed, part
        return None

    def stats(self) -> Counter[str]:
        total = Counter[str]()
        for part in self._engine, self._relaxed, self.spread:
            total.update(part.stats() if part else {})
        return total

    def _relaxation_decides(self, state: State) -> bool:
        return self._relaxed is not None and not state.owed and self.game().facts.visible

    def _solver(self, budget: Budget) -> Engine:
        if self._engine is None:
            game, gamma, settings = self.game(budget), self.problem.model.gamma, self.settings
            if game.hides_mistakes or gamma is not None:  # a quarter of the memory is the second memo's
                settings = settings._replace(memory=max(1, settings.memory // 4 * 3))
            engine = build_engine(game, settings, budget)
            if gamma is not None:
                from dimsolve.engines.measure import MeasureEngine

                engine = MeasureEngine(game, gamma, engine, self.settings.memory // 4)
            self._engine = engine
        return self._engine

    def __reduce__(self) -> tuple[Any, ...]:
        return TableOracle, (self.problem, self.settings)


def _infinite(model: str, x: Hashable, names: Sequence[Hashable]) -> InfiniteValue:
    some = ", ".join(map(repr, names[:10])) + ", ..." * (len(names) > 10)
    who = f"one of the hypotheses {some}, and rules none of them out" if names[1:] else f"the hypothesis {some}"
    return InfiniteValue(
        f"{model} is infinite on this class: the adversary can ask the instance {x!r} for ever, since every prediction "
        f"there has a truthful reply that is a mistake for {who}; a horizon makes the value finite"
    )

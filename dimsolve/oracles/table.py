"""A problem's game and engine together: yes-or-no questions about positions, with the memo that they share."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from threading import RLock
from typing import Any, Self

import numpy as np

from dimsolve.classes.table import listed
from dimsolve.engines.base import Engine, Settings
from dimsolve.engines.choice import build_engine
from dimsolve.games.game import Game, Move, Position, State
from dimsolve.models.problem import Problem, build_game
from dimsolve.support.bitsets import from_flags
from dimsolve.support.limits import Budget


class Oracle:
    """The game and the engine are built at the first question, within its budget.

    A deep copy shares the oracle, and a pickle drops its memo.
    """

    def __init__(self, problem: Problem, settings: Settings, *, revealed: bool = False) -> None:
        self.problem, self.settings, self.revealed = problem, settings, revealed
        self._game: Game | None = None
        self._engine: Engine | None = None
        self._relaxed: Oracle | None = None
        self._lock = RLock()

    def game(self, budget: Budget | None = None) -> Game:
        if self._game is None:
            helly = "helly" not in self.settings.without
            self._game = build_game(self.problem, budget or Budget(), revealed=self.revealed, helly=helly)
        return self._game

    def position(self, version_space: Iterable[Hashable] | None, offsets: Sequence[int] | None) -> Position:
        """Bitsets by offset, for hypotheses by name (None for all) and one offset per row."""
        H = self.problem.H
        if version_space is None and offsets is None:
            return {0: (1 << len(H)) - 1}
        live = np.full(len(H), version_space is None)
        if version_space is not None:
            live[[H.row_of(name) for name in listed(version_space, "the version space")]] = True
        if offsets is None:
            return {0: from_flags(live)} if live.any() else {}
        levels = np.array(offsets, object if max(offsets) >> 62 else np.int64)
        return {int(offset): from_flags(live & (levels == offset)) for offset in np.unique(levels[live])}

    def reaches(self, position: Position, target: int, rounds: int | None, budget: Budget) -> bool:
        """Whether the position's value, with `rounds` left (None for no horizon), is at least `target`."""
        return self.shatters(self.game(budget).state(position, target, rounds), budget)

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

    def relax(self, state: State, budget: Budget) -> "tuple[Oracle, State] | None":
        """A part of an offset state that shatters even if mistakes are revealed, a far smaller game to search."""
        if not self.game(budget).hidden or "relaxation" in self.settings.without:
            return None
        if self._relaxed is None:
            settings = self.settings._replace(memory=max(1, self.settings.memory // 4))
            self._relaxed = Oracle(self.problem, settings, revealed=True)
        for j, level in reversed(list(enumerate(state.levels))):
            part = self._relaxed.game(budget).state({j: level}, state.depth, state.rounds)
            if self._relaxed.shatters(part, budget):
                return self._relaxed, part
        return None

    def stats(self) -> Counter[str]:
        parts = [part.stats() for part in (self._engine, self._relaxed) if part is not None]
        return sum(parts[1:], parts[0]) if parts else Counter()

    def _relaxation_decides(self, state: State) -> bool:
        # With one label in each cell, the label shown gives the mistake away.
        return self._relaxed is not None and not state.owed and not self.problem.H.is_multi_label

    def _solver(self, budget: Budget) -> Engine:
        if self._engine is None:
            game, gamma, settings = self.game(budget), self.problem.gamma, self.settings
            if game.hidden or gamma is not None:  # a quarter of the memory is the second memo's
                settings = settings._replace(memory=max(1, settings.memory // 4 * 3))
            engine = build_engine(game, settings, budget)
            if gamma is not None:
                from dimsolve.engines.measure import MeasureEngine

                engine = MeasureEngine(game, gamma, engine, self.settings.memory // 4)
            self._engine = engine
        return self._engine

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Oracle, (self.problem, self.settings), {"revealed": self.revealed}

"""A problem's game and its engine together, with the memo that all questions about its states share."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from threading import RLock
from typing import TYPE_CHECKING, Any, cast

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.engines.base import Engine, Settings
from dimsolve.engines.choice import build_engine
from dimsolve.games.building import build_game, reveal_mistakes
from dimsolve.games.game import Game, Move
from dimsolve.games.problem import Problem
from dimsolve.games.state import State, grouped, top_offset
from dimsolve.support.limits import Timer
from dimsolve.support.sharing import Shared

if TYPE_CHECKING:
    from dimsolve.engines.search import SearchEngine


class GameSolver(Shared):
    """Says which states shatter. The game and the engine are built at the first question, within its timer.

    A deep copy shares the solver, and a pickle drops its memo.
    """

    def __init__(self, problem: Problem[HypothesisClass], settings: Settings, game: Game | None = None) -> None:
        self.problem = problem
        self.settings = settings
        self._game = game
        self._engine: Engine | None = None
        self._revealed: GameSolver | None = None  # of the same game with mistakes revealed
        self._lock = RLock()

    def game(self, timer: Timer | None = None) -> Game:
        if self._game is None:
            self._game = build_game(self.problem, timer or Timer(), self.settings.without)
        return self._game

    @property
    def is_compiled(self) -> bool:
        """Whether the kernel alone answers, so that it can also write the proofs."""
        return self.settings.engine == "search" and self.problem.model.gamma is None

    @contextmanager
    def compiled(self, timer: Timer) -> "Iterator[SearchEngine]":
        """Yield the kernel's engine, which no other thread may use meanwhile."""
        with self._lock:
            yield cast("SearchEngine", self._built_engine(timer))

    def shatters(self, state: State, timer: Timer) -> bool:
        if not state.space or not state.depth:
            return bool(state.space)
        with self._lock:
            if self.relax(state, timer) is not None:
                return True
            # With one offset and mistakes that show, revealing them has changed nothing.
            if (
                self._revealed is not None
                and state.depth < inf
                and not top_offset(state.position)
                and self.game().facts.visible
            ):
                return False
            return self._built_engine(timer).shatters(state, timer)

    def move(self, state: State, timer: Timer) -> Move:
        """Return the root of a tree for a state that shatters."""
        with self._lock:
            return self._built_engine(timer).move(state, timer)

    def relax(self, state: State, timer: Timer) -> "tuple[GameSolver, State] | None":
        """Find a part of an offset state that shatters even if mistakes are revealed, a far smaller game to search."""
        facts = self.game(timer).facts
        if not facts.keeps_offsets or facts.prices or state.depth == inf or "relaxation" in self.settings.without:
            return None
        with self._lock:
            if self._revealed is None:
                settings = self.settings._replace(memory=max(1, self.settings.memory // 4))
                game = reveal_mistakes(self.game(), timer, self.settings.without)
                self._revealed = GameSolver(self.problem, settings, game)
        for offset in sorted({cost.loss for cost in state.position}, reverse=True):
            high_enough = ((cost, rows) for cost, rows in state.position.items() if cost.loss >= offset)
            level = grouped((cost._replace(loss=offset), rows) for cost, rows in high_enough)
            part = self._revealed.game().state(level, state.depth, state.rounds)
            if self._revealed.shatters(part, timer):
                return self._revealed, part
        return None

    def stats(self) -> Counter[str]:
        total = self._engine.stats() if self._engine else Counter[str]()
        if self._revealed:
            total = total.copy()
            total.update(self._revealed.stats())
        return total

    def _built_engine(self, timer: Timer) -> Engine:
        if self._engine is None:
            game, settings = self.game(timer), self.settings
            gamma = self.problem.model.gamma
            if game.keeps_offsets or gamma is not None:  # a quarter of the memory is the second memo's
                settings = settings._replace(memory=max(1, settings.memory // 4 * 3))
            engine = build_engine(game, settings, timer)
            if gamma is not None:
                from dimsolve.engines.measure import MeasureEngine

                engine = MeasureEngine(game, gamma, engine, self.settings.memory // 4)
            self._engine = engine
        return self._engine

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.problem, self.settings)

"""The loop that `sat` and `cpsat` share: solve a block of levels, settle its frontier, cut, and solve again."""

from collections import Counter
from collections.abc import Iterator, MutableMapping
from itertools import islice
from math import inf

from dimsolve.encodings.block import Block, Draft
from dimsolve.encodings.level import LevelBlock
from dimsolve.encodings.solvers.backend import Backend
from dimsolve.encodings.solvers.choice import new_backend
from dimsolve.encodings.tree import TreeBlock
from dimsolve.engines.base import Settings, new_memo
from dimsolve.games.candidates import CandidateFinder
from dimsolve.games.game import Game, Move
from dimsolve.games.state import State
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer, in_worker
from dimsolve.support.recursion import Recursive, unwind

_FIRST_BATCH = 4
_SMALL_LEVEL = 256 << 20  # bytes that one level may take under any memory limit


class BlockEngine:
    def __init__(self, game: Game, settings: Settings) -> None:
        self.game = game
        self.settings = settings
        self.memo: MutableMapping[State, Move | None] = new_memo(game, settings.memory)  # None for a refuted state
        self.counts = Counter({"formulas": 0, "solver calls": 0, "conflicts": 0, "cuts": 0})
        self._running: Backend | None = None
        self._finder: CandidateFinder | None = None

    def shatters(self, state: State, timer: Timer) -> bool:
        return self._ask(state, timer) is not None

    def move(self, state: State, timer: Timer) -> Move:
        move = self._ask(state, timer)
        assert move is not None
        return move

    def stats(self) -> Counter[str]:
        return self.counts

    def _ask(self, state: State, timer: Timer) -> Move | None:
        """Settle a state off the main thread, where Ctrl-C cannot land inside a solver."""
        if state in self.memo:
            return self.memo[state]
        try:
            return in_worker(lambda own: unwind(self._solve(state, own)), timer, self._interrupt)
        finally:
            self._running = None

    def _interrupt(self) -> None:
        if running := self._running:
            running.interrupt()

    def _solve(self, state: State, timer: Timer) -> Recursive[Move | None]:
        """Return the root of a shattered tree for the state, or None if there is none."""
        if state in self.memo:
            return self.memo[state]
        self.counts["states"] += 1
        for block in self._blocks(state, timer):
            solver = self._new_solver(block)
            while True:
                self._running = solver
                true = solver.solve(timer)
                if true is None:
                    break
                draft = block.read(true, timer)
                for child in draft.frontier:
                    if not child.space or (yield self._solve(child, timer)) is None:
                        block.cut(child)
                        self.counts["cuts"] += 1
                        break
                else:
                    self._remember(draft)
                    _, root_move = draft.moves[0]
                    return root_move
        self.memo[state] = None
        return None

    def _remember(self, draft: Draft) -> None:
        """Put the moves of a draft whose frontier shatters in the memo, the root's last."""
        root, _ = draft.moves[0]
        for state, move in reversed(draft.moves):
            # Near a horizon, a reply may charge only hypotheses that the state has let go.
            children = [] if root.rounds is None else self.game.children(state, move.instance, move.replies)
            if state.space and all(child.space for child in children):
                self.memo[state] = move

    def _new_solver(self, block: Block) -> Backend:
        settings = self.settings
        if settings.block_depth == "whole":  # threads pay for their start only on a formula that is hard by itself
            return new_backend(settings.engine, block.formula, settings.threads or 0, self.counts)
        return new_backend(settings.engine, block.formula, 1, self.counts, short_calls=True)

    def _blocks(self, state: State, timer: Timer) -> Iterator[Block]:
        """Yield formulas such that the state shatters exactly if one of them leads to a tree."""
        settings = self.settings
        if settings.block_depth in (None, 1) or state.depth == inf:
            yield from self._level_blocks(state, timer)
        else:
            levels = None if settings.block_depth == "whole" else settings.block_depth
            yield TreeBlock(self.game, state, levels, settings.without, settings.memory, timer)

    def _level_blocks(self, state: State, timer: Timer) -> Iterator[LevelBlock]:
        """Yield one level for ever more instances at a time, since the first few usually do if any does."""
        game, settings = self.game, self.settings
        self._finder = self._finder or CandidateFinder(game, timer)
        child_bytes = (len(state.groups) + 1) * (game.hypotheses // 7 + 200)
        if self._finder.replies * child_bytes > max(settings.memory, _SMALL_LEVEL):
            raise LimitReached("memory", "one level of the tree would not fit in the memory limit")
        candidates = self._finder.at(state, timer)
        refuted: list[State] = []
        size = _FIRST_BATCH
        while batch := list(islice(candidates, size)):
            block = LevelBlock(game, state, batch, self.memo, "dominance" not in settings.without, timer)
            for child in refuted:
                timer.check()
                block.cut(child)
            yield block
            refuted = block.refuted
            size *= 4

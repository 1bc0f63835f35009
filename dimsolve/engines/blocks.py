"""The loop that `sat` and `cpsat` share: solve a block of levels, settle its frontier, cut, and solve again."""

from collections import Counter
from collections.abc import Callable, Container, Iterable
from typing import Protocol

from dimsolve.backends.formula import Clause, Formula
from dimsolve.encodings.block import Block
from dimsolve.encodings.level import LevelBlock
from dimsolve.encodings.tree import BYTES_PER_LITERAL, TreeBlock
from dimsolve.engines.base import Settings, new_memo
from dimsolve.games.game import Game, Move, State
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget, in_worker
from dimsolve.support.recursion import Recursive, unwind

# Up to this size one formula for the whole tree is about as fast as a formula for each node.
_SMALL_TREE = 1500
_SMALL_SPACE = 16


class Backend(Protocol):
    """A solver that holds one formula."""

    def add(self, clauses: Iterable[Clause]) -> None: ...

    def solve(self, budget: Budget) -> Container[int] | None:
        """The true variables of a model, or None if there is none. Any other outcome raises."""
        ...

    def interrupt(self) -> None:
        """Called from another thread once the budget has run out."""
        ...


class BlockEngine:
    def __init__(self, game: Game, settings: Settings, backend: Callable[[Formula, int, Budget], Backend]) -> None:
        self.game, self.settings, self.backend = game, settings, backend
        self.memo = new_memo(game, settings.memory)
        self.counts: Counter[str] = Counter()
        self.running: Backend | None = None

    def shatters(self, state: State, budget: Budget) -> bool:
        return self._ask(state, budget) is not None

    def move(self, state: State, budget: Budget) -> Move:
        move = self._ask(state, budget)
        assert move is not None
        return move

    def stats(self) -> Counter[str]:
        return self.counts

    def _ask(self, state: State, budget: Budget) -> Move | None:
        if state in self.memo:
            return self.memo[state]
        try:
            return in_worker(lambda own: unwind(self._solve(state, own, top=True)), budget, self._interrupt)
        finally:
            self.running = None

    def _interrupt(self) -> None:
        if running := self.running:
            running.interrupt()

    def _solve(self, state: State, budget: Budget, top: bool = False) -> Recursive[Move | None]:
        if state in self.memo:
            return self.memo[state]
        self.counts["states"] += 1
        block = self._encode(state, top, budget)
        # An empty clause needs no solver: counting has ruled out every instance.
        solver = None if () in block.formula.clauses[:1] else self._load(block, budget)
        while solver:
            self.running = solver
            self.counts["solver calls"] += 1
            true = solver.solve(budget)
            if true is None:
                break
            draft = block.read(true, budget)
            for child, handle in draft.frontier:
                if not child.space or (child.depth and not (yield self._solve(child, budget))):
                    self.counts["cuts"] += 1
                    solver.add(block.cut(handle))
                    break
            else:
                for inner, move in reversed(draft.moves):
                    # Near a horizon, a reply may charge only hypotheses that the state has let go.
                    if all(child.space for child in self.game.children(inner, move.instance, move.replies)):
                        self.memo[inner] = move
                return draft.moves[0][1]
        self.memo[state] = None
        return None

    def _load(self, block: Block, budget: Budget) -> Backend:
        # Threads pay for their start only on a formula that is hard by itself.
        hard = isinstance(block, TreeBlock) and self.settings.block_depth == "whole"
        return self.backend(block.formula, (self.settings.threads or 0) if hard else 1, budget)

    def _encode(self, state: State, top: bool, budget: Budget) -> Block:
        game, asked, without = self.game, self.settings.block_depth, self.settings.without
        if asked != 1 and (asked is not None or (top and state.space.bit_count() <= _SMALL_SPACE)):
            tree = TreeBlock(game, state, asked if isinstance(asked, int) else None, without, budget)
            if asked is not None or tree.literals <= min(_SMALL_TREE, self.settings.memory // BYTES_PER_LITERAL):
                tree.encode(self.settings.memory, budget)
                return tree
        children = sum(len(game.menus[i].replies(budget)) * n for i, n in Counter(game.menu_of).items())
        if children * len(state.levels) * (game.hypotheses // 7 + 200) > max(self.settings.memory, 256 << 20):
            raise LimitReached("memory", "one level of the tree would not fit in the memory limit")
        return LevelBlock(game, state, self.memo, "dominance" not in without, budget)

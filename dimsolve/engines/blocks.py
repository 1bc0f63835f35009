"""The loop that `sat` and `cpsat` share: solve a block of levels, settle its frontier, cut, and solve again."""

from collections import Counter

from dimsolve.backends.backend import Backend, new_backend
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


class BlockEngine:
    def __init__(self, game: Game, settings: Settings) -> None:
        self.game, self.settings = game, settings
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
        # Threads pay for their start only on a formula that is hard by itself.
        threads = (self.settings.threads or 0) if self.settings.block_depth == "whole" else 1
        # An empty clause needs no solver: counting has ruled out every instance.
        solver = None if () in block.formula.clauses[:1] else new_backend(self.settings.engine, block.formula, threads)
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
                    block.formula.clauses += block.cut(handle)
                    break
            else:
                for inner, move in reversed(draft.moves):
                    # Near a horizon, a reply may charge only hypotheses that the state has let go.
                    if all(child.space for child in self.game.children(inner, move.instance, move.replies)):
                        self.memo[inner] = move
                return draft.moves[0][1]
        self.memo[state] = None
        return None

    def _encode(self, state: State, top: bool, budget: Budget) -> TreeBlock | LevelBlock:
        game, asked, without = self.game, self.settings.block_depth, self.settings.without
        if asked != 1 and (
            asked is not None or (top and state.space.bit_count() <= _SMALL_SPACE and not game.facts.lies)
        ):
            tree = TreeBlock(game, state, asked if isinstance(asked, int) else None, without, budget)
            if asked is not None or tree.literals <= min(_SMALL_TREE, self.settings.memory // BYTES_PER_LITERAL):
                tree.encode(self.settings.memory, budget)
                return tree
        children = sum(len(game.menus[i].replies(budget)) * n for i, n in Counter(game.menu_of).items())
        if children * len(state.levels) * (game.bits // 7 + 200) > max(self.settings.memory, 256 << 20):
            raise LimitReached("memory", "one level of the tree would not fit in the memory limit")
        return LevelBlock(game, state, self.memo, "dominance" not in without, budget)

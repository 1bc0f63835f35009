"""The loop that `sat` and `cpsat` share: solve a block of levels, settle its frontier, cut, and solve again."""

from collections import Counter
from collections.abc import Iterator, MutableMapping
from itertools import islice

from dimsolve.encodings.block import Block
from dimsolve.encodings.level import LevelBlock
from dimsolve.encodings.solvers.backend import Backend, new_backend
from dimsolve.encodings.standing import StandingBlock
from dimsolve.encodings.tree import BYTES_PER_LITERAL, TreeBlock, rounds_needed
from dimsolve.engines.base import Settings, new_memo
from dimsolve.games.game import Game, Move, State
from dimsolve.games.options import Options
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget, in_worker
from dimsolve.support.recursion import Recursive, unwind

_USUAL_LEVELS = 2
# Every call costs in proportion to the whole formula. Past this many literals a formula for each state is far faster.
_MOST_LITERALS = 200_000
_FIRST_BATCH = 4


class BlockEngine:
    def __init__(self, game: Game, settings: Settings) -> None:
        self.game, self.settings = game, settings
        # A state's move or, if it is refuted, the largest state that is known to be refuted with it.
        self.memo: MutableMapping[State, Move | State] = new_memo(game, settings.memory)
        self.counts = Counter({"formulas": 0, "conflicts": 0})
        self.running: Backend | None = None
        self.standing: tuple[StandingBlock, Backend] | None = None
        # By default, the least depth whose standing formula is too large. CP-SAT loads all of it for each call.
        never = settings.engine == "cpsat" or game.facts.lies or "standing" in settings.without
        self.too_deep = 0 if never else float("inf")
        self.options: Options | None = None
        self.dominance = "dominance" not in settings.without

    def shatters(self, state: State, budget: Budget) -> bool:
        return isinstance(self._ask(state, budget), Move)

    def move(self, state: State, budget: Budget) -> Move:
        move = self._ask(state, budget)
        assert isinstance(move, Move)
        return move

    def stats(self) -> Counter[str]:
        return self.counts

    def _ask(self, state: State, budget: Budget) -> Move | State:
        if state in self.memo:
            return self.memo[state]
        try:
            return in_worker(lambda own: unwind(self._solve(state, own)), budget, self._interrupt)
        finally:
            self.running = None

    def _interrupt(self) -> None:
        if running := self.running:
            running.interrupt()

    def _solve(self, state: State, budget: Budget) -> Recursive[Move | State]:
        if state in self.memo:
            return self.memo[state]
        self.counts["states"] += 1
        refuted = state
        for block, solver in self._formulas(state, budget):
            assumptions, self.running = block.assumptions(state, budget), solver
            while (true := solver.solve(budget, assumptions)) is not None:
                draft = block.read(state, true, budget)
                for child, cut in draft.frontier:
                    found = (yield self._solve(child, budget)) if child.space else child
                    if isinstance(found, State):
                        cut(found)
                        break
                else:
                    self._remember(draft.moves)
                    return draft.moves[0][1]
                self.counts["cuts"] += 1
                self.running = solver
                if assumptions:  # the children's calls have moved it away from a tree that needs only one change
                    solver.prefer(true)
            if assumptions and self.dominance:
                refuted = block.widened(state, solver.core())
        self.memo[state] = refuted
        return refuted

    def _remember(self, moves: list[tuple[State, Move]]) -> None:
        for state, move in reversed(moves):
            # Near a horizon, a reply may charge only hypotheses that the state has let go.
            children = () if moves[0][0].rounds is None else self.game.children(state, move.instance, move.replies)
            if state.space and all(child.space for child in children):
                self.memo[state] = move

    def _formulas(self, state: State, budget: Budget) -> Iterator[tuple[Block, Backend]]:
        """The state shatters if one of them leads to a tree."""
        game, settings = self.game, self.settings
        if settings.block_depth == "whole":
            tree = TreeBlock(game, state, rounds_needed(game, state), settings.without, budget)
            tree.encode(settings.memory, budget)
            # Threads pay for their start only on a formula that is hard by itself.
            yield tree, new_backend(settings.engine, tree.formula, settings.threads or 0, self.counts)
        elif standing := self._standing(state, settings.block_depth, budget):
            yield standing
        else:
            yield from self._levels(state, budget)

    def _standing(self, state: State, asked: int | None, budget: Budget) -> tuple[StandingBlock, Backend] | None:
        """The run's one formula. It is built again only for a state that it cannot hold, or if it outgrows memory."""
        game, settings = self.game, self.settings
        levels = min(asked or _USUAL_LEVELS, max(rounds_needed(game, state), 1))
        room = settings.memory // BYTES_PER_LITERAL
        if self.standing and self.standing[0].serves(state, levels) and self.standing[0].added <= room:
            return self.standing
        depth = max(state.depth, game.hypotheses.bit_length() - 1)
        is_optional = asked in (None, 1)  # one level can also have a formula for each state
        if is_optional and depth >= self.too_deep:
            return None
        top, usual = State((1 << game.hypotheses) - 1, depth), min(asked or _USUAL_LEVELS, _USUAL_LEVELS)
        block = StandingBlock(game, top, max(levels, usual), self.memo, settings.without, budget)
        if is_optional and block.literals > min(room, _MOST_LITERALS):
            self.too_deep = depth
            return None
        if block.literals > room:  # then the least that holds this state
            block = StandingBlock(game, State(state.space, state.depth), levels, self.memo, settings.without, budget)
        block.encode(settings.memory, budget)
        self.standing = block, new_backend(settings.engine, block.formula, 1, self.counts, short_calls=True)
        return self.standing

    def _levels(self, state: State, budget: Budget) -> Iterator[tuple[LevelBlock, Backend]]:
        """Ever more instances at a time, since the first few usually do if any does."""
        game, size = self.game, _FIRST_BATCH
        self.options = self.options or Options(game, budget)
        if self.options.replies * len(state.levels) * (game.bits // 7 + 200) > max(self.settings.memory, 256 << 20):
            raise LimitReached("memory", "one level of the tree would not fit in the memory limit")
        options, refuted = self.options.at(state, budget), list[State]()
        while batch := list(islice(options, size)):
            block = LevelBlock(game, batch, self.memo, self.dominance, budget)
            for child in refuted:
                budget.check()
                block.cut(child)
            yield block, new_backend(self.settings.engine, block.formula, 1, self.counts, short_calls=True)
            refuted, size = block.refuted, size * 4

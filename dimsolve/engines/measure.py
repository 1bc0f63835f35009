"""The fractional cover: the adversary must make every *distribution* of predictions wrong with probability γ."""

from collections import Counter
from collections.abc import MutableMapping
from fractions import Fraction

from dimsolve.encodings.solvers.matrix_game import equilibrium
from dimsolve.engines.base import Engine, new_memo
from dimsolve.games.candidates import Candidate, CandidateFinder
from dimsolve.games.game import Game, Move
from dimsolve.games.state import State
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive, unwind


class MeasureEngine:
    """A fractional cover holds a plain one, so a state that the engine for plain covers refutes is refuted."""

    def __init__(self, game: Game, gamma: Fraction, plain: Engine, memory: int) -> None:
        self.game = game
        self.gamma = gamma
        self.plain = plain
        self.memo: MutableMapping[State, Move | None] = new_memo(game, memory)
        self.finder: CandidateFinder | None = None
        self.counts: Counter[str] = Counter()
        # The uniform distribution on a minimal cover of k replies makes each prediction wrong with probability 1/k.
        self.is_plain = gamma * 2 <= 1 and all(gamma * menu.branching <= 1 for menu in game.menus)

    def shatters(self, state: State, timer: Timer) -> bool:
        if self.is_plain:
            return self.plain.shatters(state, timer)
        return unwind(self._solve(state, timer)) is not None

    def move(self, state: State, timer: Timer) -> Move:
        if self.is_plain:
            x, replies, _ = self.plain.move(state, timer)
            cover = self.game.menu(x).minimal_cover(replies)
            return Move(x, cover, [Fraction(1, len(cover))] * len(cover))
        move = unwind(self._solve(state, timer))
        assert move is not None
        return move

    def stats(self) -> Counter[str]:
        return self.counts + self.plain.stats()

    def _solve(self, state: State, timer: Timer) -> Recursive[Move | None]:
        if state in self.memo:
            return self.memo[state]
        self.counts["states"] += 1
        move = None
        if self.plain.shatters(state, timer):
            self.finder = self.finder or CandidateFinder(self.game, timer)
            for candidate in self.finder.at(state, timer):
                move = yield self._cover(candidate, timer)
                if move:
                    break
        self.memo[state] = move
        return move

    def _cover(self, candidate: Candidate, timer: Timer) -> Recursive[Move | None]:
        """Find a fractional cover. Suppose that every open child shatters, and test those that the best one uses."""
        hopeful = dict(sorted(zip(candidate.replies, candidate.children, strict=True), key=lambda pair: pair[0].wrong))
        predictions = len(self.game.menu(candidate.instance).predictions)
        while hopeful:
            timer.check()
            self.counts["programmes"] += 1
            value, weights, _ = equilibrium(tuple(reply.wrong for reply in hopeful), predictions, timer)
            if value < self.gamma:
                break
            used = {reply: weight for reply, weight in zip(hopeful, weights, strict=True) if weight}
            for child in sorted({hopeful[reply] for reply in used}, key=lambda child: (child.weight, child.space)):
                if child.depth and not (yield self._solve(child, timer)):
                    hopeful = {reply: other for reply, other in hopeful.items() if not other.within(child)}
                    break
            else:
                return Move(candidate.instance, list(used), list(used.values()))
        return None

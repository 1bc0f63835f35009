"""The counting rules that a certificate may use, on a game's states: U2, U4, U5, U9 and U14 of docs/certificates.md.

The search prunes by whatever is true. A strategy may leave out only what a checker will find refuted, and must leave
out all of that, so these follow the format to the letter.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import inf

from dimsolve.games.game import Game, Position, State, fewest_hypotheses, nested, tidied
from dimsolve.support.limits import Timer

_CERTAIN = 1 << 32  # the chance 1
_MOST_TOSSES = 4096


def claimed_factor(game: Game) -> Fraction | None:
    """Return the factor that a strategy claims: each mistake takes so many times the hypotheses."""
    return None if game.facts.keeps_offsets or game.facts.trap else game.facts.growth


class Counting:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.factor = claimed_factor(game) or (Fraction(2) if game.facts.halving else None)
        self.least: Sequence[int] = [1]  # the fewest hypotheses on which 0, 1, 2, ... mistakes can be forced
        self.chances: list[list[int]] = []  # with lies, f(depth, lies left) up to the deepest start so far
        if self.factor and game.facts.lies:
            self.chances = [[_CERTAIN] * (game.facts.lies + 1)]
        elif self.factor:
            self.least = fewest_hypotheses(self.factor.as_integer_ratio(), game.hypotheses, game.fewest_for_one_mistake)

    def start(self, position: Position, target: int, horizon: int | None, timer: Timer) -> State | None:
        """Return the question whether a position reaches a target above its offsets; None if counting refutes it."""
        longest = sum(rows.bit_count() for rows in position.values()) - 1 if self.factor else inf
        if self.game.facts.halving:
            longest = min(longest, self.game.instances)
        if horizon is not None and horizon >= longest:
            horizon = None
        reach = longest if horizon is None else horizon
        able = {offset: rows for offset, rows in position.items() if target - offset <= reach}
        if not able:
            return None
        depth = target - min(able)
        self._extend_chances(depth, timer)
        return self.state(nested(able), depth, horizon if self.game.facts.keeps_offsets else None)

    def _extend_chances(self, depth: int, timer: Timer) -> None:
        while self.factor and self.chances and len(self.chances) <= min(depth, _MOST_TOSSES):
            timer.check()
            more, less = self.factor.as_integer_ratio()
            pairs = zip(self.chances[-1], [0, *self.chances[-1]], strict=False)
            self.chances.append([-(-(less * same + (more - less) * fewer) // more) for same, fewer in pairs])

    def state(self, levels: Sequence[int], depth: int, rounds: int | None) -> State | None:
        """Return the one state for nested bitsets of offset 0, 1, 2, ...; None if counting refutes it."""
        state = tidied(levels, depth, rounds)
        return None if state is None or self._refutes(state) else state

    def children(self, state: State, x: int, timer: Timer) -> Iterator[tuple[int, State]]:
        """Yield each reply at x that counting leaves open, by its position in the menu, with the state after it."""
        timer.check()
        rounds = None if state.rounds is None else state.rounds - 1
        for number, levels in enumerate(self.game.levels_after(state, x, self.game.menu(x).replies(timer))):
            if child := self.state(levels, state.depth, rounds):
                yield number, child

    def _refutes(self, state: State) -> bool:
        facts = self.game.facts
        if state.is_won:
            return False
        if facts.keeps_offsets:
            return facts.halving and state.weight < self.game.threshold.least_weight(state.depth)
        if not self.chances:
            return state.space.bit_count() < self.least[min(state.depth, len(self.least) - 1)]
        counts = [*(tier.bit_count() for tier in self.game.split(state.space)), 0]
        chances = self.chances[min(state.depth, _MOST_TOSSES)]
        volume = sum((counts[i] - counts[i + 1]) * chance for i, chance in enumerate(chances))
        return sum(counts) <= state.depth or volume < _CERTAIN

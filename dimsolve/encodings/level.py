"""One level of a tree as a formula: see encodings/level.md.

The state is known, so the children are too. The counting cut is applied while encoding, and no variable is spent on
a hypothesis.
"""

from collections.abc import Container, Mapping, Sequence

from dimsolve.encodings.block import Draft
from dimsolve.encodings.formula import Formula
from dimsolve.games.candidates import Candidate
from dimsolve.games.game import Game, Move
from dimsolve.games.menus import answers
from dimsolve.games.state import State
from dimsolve.support.limits import Timer


class LevelBlock:
    """The formula that says "one of these instances has replies that answer every prediction, and all shatter".

    `settled` is the engine's memo: a move for each state that shatters, and None for each that is refuted.
    """

    def __init__(
        self,
        game: Game,
        state: State,
        candidates: Sequence[Candidate],
        settled: Mapping[State, Move | None],
        dominance: bool,
        timer: Timer,
    ) -> None:
        self.game = game
        self.state = state
        self.candidates = candidates
        self.settled = settled
        self.dominance = dominance
        self.refuted: list[State] = []
        self.formula = formula = Formula()
        self.asks = formula.new(len(candidates))
        self.shatters: dict[State, int] = {}  # the variable of each child that is not ruled out
        formula.order = list(self.asks)
        formula.add(*self.asks)
        for ask, candidate in zip(self.asks, candidates, strict=True):
            timer.check()
            for child in candidate.children:
                if child not in self.shatters:
                    (self.shatters[child],) = formula.new()
            for replies in answers(candidate.replies, len(game.menu(candidate.instance).predictions)):
                formula.add(-ask, *{self.shatters[candidate.children[r]] for r in replies})
        for child in list(self.shatters):
            timer.check()
            if child in settled and settled[child] is None:
                self.cut(child)

    def read(self, true: Container[int], timer: Timer) -> Draft:
        """Return the instance that a model asks, with a minimal set of its replies."""
        asked = next(candidate for ask, candidate in zip(self.asks, self.candidates, strict=True) if ask in true)
        pairs = zip(asked.replies, asked.children, strict=True)
        chosen = {reply: child for reply, child in pairs if self.shatters.get(child, 0) in true}
        proved_first = sorted(chosen, key=lambda reply: chosen[reply] not in self.settled)
        cover = self.game.menu(asked.instance).minimal_cover(proved_first)
        # The lightest child is the likeliest to fail, so it goes first.
        frontier = [chosen[reply] for reply in reversed(cover) if chosen[reply].depth]
        return Draft([(self.state, Move(asked.instance, cover))], frontier)

    def cut(self, refuted: State) -> None:
        """Rule out a refuted child and, with dominance, every child within it."""
        self.refuted.append(refuted)
        outside = ~refuted.space
        for child in [child for child in self.shatters if not child.space & outside]:
            if child == refuted or (self.dominance and child.within(refuted)):
                self.formula.add(-self.shatters.pop(child))

"""One level of a tree as a formula: see encodings/level.md.

The state is known, so the children are too. The counting cut is applied while encoding, and no variable is spent on
a hypothesis.
"""

from collections.abc import Container, Mapping, Sequence

from dimsolve.encodings.block import Block, Draft
from dimsolve.encodings.formula import Formula
from dimsolve.games.game import Game, Move, State
from dimsolve.games.menus import answers
from dimsolve.games.options import Candidate
from dimsolve.support.limits import Budget


class LevelBlock(Block):
    def __init__(
        self,
        game: Game,
        options: Sequence[Candidate],
        known: Mapping[State, Move | State],
        dominance: bool,
        budget: Budget,
    ) -> None:
        """`known` holds the children that are settled already: each with its move, or a refuted state around it."""
        self.game, self.options, self.known, self.dominance = game, options, known, dominance
        self.formula = formula = Formula()
        self.asks = formula.new(len(options))
        formula.order = list(self.asks)
        formula.add(*self.asks)
        self.shatters: dict[State, int] = {}
        self.refuted: list[State] = []
        for ask, option in zip(self.asks, options, strict=True):
            budget.check()
            for child in option.children:
                if child not in self.shatters:
                    (self.shatters[child],) = formula.new()
            for replies in answers(option.replies, len(game.menu(option.instance).predictions)):
                formula.add(-ask, *{self.shatters[option.children[i]] for i in replies})
        for child in list(self.shatters):
            budget.check()
            if isinstance(refuted := known.get(child), State):
                self.cut(refuted)

    def read(self, state: State, true: Container[int], budget: Budget) -> Draft:
        option = next(option for ask, option in zip(self.asks, self.options, strict=True) if ask in true)
        pairs = zip(option.replies, option.children, strict=True)
        chosen = {reply: child for reply, child in pairs if self.shatters.get(child, 0) in true}
        proved_first = sorted(chosen, key=lambda reply: chosen[reply] not in self.known)
        cover = self.game.menu(option.instance).minimal_cover(proved_first)
        # The lightest child is the likeliest to fail, so it goes first.
        children = [chosen[reply] for reply in reversed(cover) if chosen[reply].depth]
        return Draft([(state, Move(option.instance, cover))], [(child, self.cut) for child in children])

    def cut(self, refuted: State) -> None:
        self.refuted.append(refuted)
        outside = ~refuted.space
        for child in [c for c in self.shatters if not c.space & outside]:
            if child.within(refuted) if self.dominance else child == refuted:
                self.formula.add(-self.shatters.pop(child))

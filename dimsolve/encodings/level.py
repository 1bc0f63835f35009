"""One level of a tree as a formula: see encodings/level.md.

The state is known, so the children are too. The counting cut is applied while encoding, and no variable is spent on
a hypothesis.
"""

from collections.abc import Container, Iterator, Mapping

from dimsolve.backends.formula import Clause, Formula
from dimsolve.encodings.block import Draft
from dimsolve.games.game import Game, Move, State
from dimsolve.games.menus import answers
from dimsolve.support.limits import Budget


class LevelBlock:
    def __init__(
        self, game: Game, state: State, known: Mapping[State, Move | None], dominance: bool, budget: Budget
    ) -> None:
        """`known` holds the children that are settled already: None for a refuted one."""
        self.game, self.state, self.known, self.dominance = game, state, known, dominance
        self.options = game.options(state, budget)
        self.formula = formula = Formula()
        self.asks = formula.new(len(self.options))
        formula.order = list(self.asks)
        formula.add(*self.asks)
        self.shatters: dict[State, int] = {}
        for ask, option in zip(self.asks, self.options, strict=True):
            budget.check()
            for child in option.children:
                if child not in self.shatters:
                    (self.shatters[child],) = formula.new()
            for replies in answers(option.replies, len(game.menu(option.instance).predictions)):
                formula.add(-ask, *{self.shatters[option.children[i]] for i in replies})
        for child in [child for child in self.shatters if known.get(child, True) is None]:
            budget.check()
            formula.clauses += self.cut(child)

    def read(self, true: Container[int], budget: Budget) -> Draft:
        option = next(option for ask, option in zip(self.asks, self.options, strict=True) if ask in true)
        pairs = zip(option.replies, option.children, strict=True)
        chosen = {reply: child for reply, child in pairs if self.shatters.get(child, 0) in true}
        proved_first = sorted(chosen, key=lambda reply: chosen[reply] not in self.known)
        cover = self.game.menu(option.instance).minimal_cover(proved_first)
        # The lightest child is the likeliest to fail, so it goes first.
        frontier = [(chosen[reply], chosen[reply]) for reply in reversed(cover)]
        return Draft([(self.state, Move(option.instance, cover))], frontier)

    def cut(self, refuted: State) -> Iterator[Clause]:
        if not self.dominance:
            gone = [refuted]
        else:
            outside = ~refuted.space
            gone = [child for child in self.shatters if not child.space & outside and child.within(refuted)]
        for child in gone:
            yield (-self.shatters.pop(child),)

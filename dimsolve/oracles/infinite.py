"""Why a value is infinite, in words. Its tree is the proof."""

from collections.abc import Hashable, Sequence
from math import inf

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.game import Game
from dimsolve.games.problem import Problem
from dimsolve.games.state import Position
from dimsolve.support.limits import Timer

_MOST_NAMES = 10


def why_infinite(problem: Problem[HypothesisClass], game: Game, position: Position, rounds: int | None) -> str:
    """Say how the adversary wins, from a position whose value is known to be infinite."""
    H, timer = problem.H, Timer()
    if not game.bounds.most_spent:
        trap = game.trap(position, timer)
        assert trap is not None, "nothing else makes such a game infinite"
        x, rows = trap
        return _trap_in_words(H.instances[x], [H.names[h] for h in rows])
    tables = [menu.table for menu in game.menus]
    fates = (table.model.fates(cell, p) for table in tables for cell in table.cells for p in table.predictions)
    costs = {cost for outcomes in fates for cost in outcomes.values()}
    ways = []
    if any(cost.spent for cost in costs):
        ways.append(f"to spend more than its budget of {game.bounds.budget}")
    if any(cost.loss == inf for cost in costs):
        ways.append("to take an infinite loss")
    if rounds is None and game.facts.prices and game.facts.prices.losses:
        ways.append("to go on losing for ever")
    return f"the adversary can force every learner {' or '.join(ways)}"


def _trap_in_words(x: Hashable, names: Sequence[Hashable]) -> str:
    some = ", ".join(map(repr, names[:_MOST_NAMES]))
    if len(names) > _MOST_NAMES:
        some += ", ..."
    who = f"one of the hypotheses {some}, and rules none of them out" if len(names) > 1 else f"the hypothesis {some}"
    return (
        f"the adversary can ask the instance {x!r} for ever, since every prediction there has a truthful reply that is "
        f"a mistake for {who}"
    )

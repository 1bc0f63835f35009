"""From a game's menus to its table of weights."""

from collections.abc import Collection, Sequence
from fractions import Fraction

from dimsolve.games.bounds import Facts
from dimsolve.games.cost import Cost
from dimsolve.games.menus import Menu, answers
from dimsolve.games.weights import Opening, Price, WeighedGame, Weights, find_weights
from dimsolve.support.bitsets import members, union
from dimsolve.support.limits import Timer


def weigh(menus: Sequence[Menu], facts: Facts, resolving: bool, hypotheses: int, timer: Timer) -> Weights:
    """Return the weights of a game with lies or prices.

    Without a factor above 1 they prove nothing. Those of the factor 2 then serve to put the moves in order.
    """
    denominator, budget = (facts.prices.denominator, facts.prices.budget) if facts.prices else (1, 0)
    costs = {cost for menu in menus for reply in menu.replies(timer) for cost, _ in reply.by_cost if cost.charges}
    prices = {cost: (int(cost.loss * denominator), cost.spent) for cost in costs}
    openings: Collection[frozenset[Opening]] = ()
    if facts.prices and facts.is_uniform and resolving:
        openings = {_openings(menu, prices, timer) for menu in menus if menu.replies(timer)}
    factor = facts.growth if facts.growth > 1 else Fraction(2)
    game = WeighedGame(set(prices.values()) or {(1, 0)}, factor, openings, facts.lies, budget, hypotheses)
    return find_weights(game, timer)


def _openings(menu: Menu, prices: dict[Cost, Price], timer: Timer) -> frozenset[Opening]:
    """Describe each prediction of a visible, resolving menu by its duels. Only their prices matter."""
    replies = menu.replies(timer)
    price_of = [prices[reply.by_cost[0][0]] for reply in replies]
    answering = answers(replies, len(menu.predictions))
    risks = [frozenset(price_of[r] for r in some) for some in answering]
    choices: dict[int, frozenset[frozenset[Price]]] = {}  # by the honest survivors
    for cells in {reply.honest for reply in replies}:
        timer.check()
        unsafe = union(reply.wrong for reply in replies if reply.honest & cells)
        choices[cells] = frozenset(risks[p] for p in members(menu.everything & ~unsafe))
    return frozenset(frozenset((price_of[r], choices[replies[r].honest]) for r in some) for some in answering)

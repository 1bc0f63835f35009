"""The counting rule for games with lies, costs or a budget: a weight for each hypothesis. See U9 in certificates.md.

A hypothesis weighs less, the further it is from winning. The learner can keep the total weight from growing, and a
hypothesis that has won weighs 1. So a state that weighs less than 1 is refuted.
"""

from bisect import bisect_right
from collections.abc import Collection
from fractions import Fraction
from heapq import heappop, heappush
from math import inf
from typing import NamedTuple

from dimsolve.support.limits import Timer

CERTAIN = 1 << 32  # the weight 1; weights are rounded up to whole numbers

_MOST_ROWS = 4096
_MOST_STEPS = 150_000  # for one table, where its rows may be thinned

Price = tuple[int, int]  # a loss in units, and what is spent
Weight = tuple[int, ...]  # of a hypothesis with 0, 1, 2, ... lies left

# A reply's price, and for each prediction that is safe for its survivors, the prices of the replies to that.
Duel = tuple[Price, frozenset[frozenset[Price]]]
Opening = frozenset[Duel]  # one for each reply to some prediction


class Weights(NamedTuple):
    """`rows[i][budget left]` is the weight of a hypothesis that needs `needs[i]` units or more."""

    needs: list[int]
    rows: list[list[Weight]]

    def of(self, need: float, left: int) -> Weight:
        """Return the weight of a hypothesis that has not won."""
        return self.rows[bisect_right(self.needs, need) - 1][left]


class WeighedGame(NamedTuple):
    """All that the weights depend on."""

    prices: Collection[Price]  # of the rounds that charge
    factor: Fraction
    openings: Collection[frozenset[Opening]]  # of each menu; none unless the game is visible and resolving
    lies: int
    budget: int
    hypotheses: int


def find_weights(game: WeighedGame, timer: Timer) -> Weights:
    """Work out the weights for ever higher needs, until the whole class weighs less than 1 or they stop falling."""
    if set(game.prices) == {(1, 0)}:  # a checker works this table out for itself, so it must be whole
        return _table(game, _MOST_ROWS, 0, timer)
    duels = sum(len(safe) for openings in game.openings for opening in openings for _, safe in opening)
    steps_for_a_row = (len(game.prices) + duels) * (game.budget + 1) * (game.lies + 1)
    most_rows = min(max(_MOST_STEPS // steps_for_a_row, 1), _MOST_ROWS)
    losses = {loss for loss, _ in game.prices if loss}
    table = _table(game, most_rows, max(losses, default=0), timer)
    # A coarse table shows how far the needs go, and so how close together the rows of the next can be.
    reach = inf
    while len(losses) > 1 and most_rows < reach and table.needs[-1] < 0.8 * reach:
        reach = table.needs[-1]
        table = _table(game, most_rows, reach / most_rows, timer)
    return table


def _table(game: WeighedGame, most_rows: int, mean_gap: float, timer: Timer) -> Weights:
    """Make a row for each need at which the weights can fall, but on average only one for each `mean_gap` units."""
    weights = Weights([], [])
    losses = {loss for loss, _ in game.prices if loss}
    waiting = [1]  # the needs that are one loss above those of a row
    last_change = 1
    while waiting and len(weights.rows) < most_rows:
        timer.check()
        need = max(waiting[0], 1 + int(len(weights.rows) * mean_gap))
        while waiting and waiting[0] <= need:
            heappop(waiting)
        for loss in losses:
            heappush(waiting, need + loss)
        weights.needs.append(need)
        weights.rows.append([])
        for left in range(game.budget + 1):
            weights.rows[-1].append(_weight(game, weights, need, left))
        if weights.rows[-2:-1] != weights.rows[-1:]:
            last_change = need
        is_light = game.hypotheses * weights.rows[-1][game.budget][game.lies] < CERTAIN
        if is_light or need - last_change > max(losses, default=0):
            break
    return weights


def _weight(game: WeighedGame, weights: Weights, need: int, left: int) -> Weight:
    """Return the least weight that the factor or the duels allow, from the weights after one round."""
    won = (CERTAIN,) * (game.lies + 1)
    after = {
        (loss, spent): won if loss >= need or spent > left else weights.of(need - loss, left - spent)
        for loss, spent in game.prices
    }
    worst = _highest(after.values())
    more, less = game.factor.as_integer_ratio()
    by_factor = _mean(worst, less, _with_a_lie(worst), more - less)
    if not game.openings:
        return by_factor
    risks: dict[frozenset[Price], Weight] = {}
    by_duel: dict[Duel, Weight] = {}

    def risk(prices: frozenset[Price]) -> Weight:
        return risks.get(prices) or risks.setdefault(prices, _highest([after[price] for price in prices]))

    def weight_for(duel: Duel) -> Weight:
        if duel not in by_duel:
            price, choices = duel
            by_duel[duel] = _apart(after[price], min(map(risk, choices)))
        return by_duel[duel]

    by_menu = [min(_highest(list(map(weight_for, opening))) for opening in openings) for openings in game.openings]
    return min(by_factor, _highest(by_menu))


def _apart(one: Weight, other: Weight) -> Weight:
    """Return the weight before two replies that no hypothesis survives both of without a lie.

    Without lies, that is one over the sum of the hypotheses that each of the two needs.
    """
    share, other_share = other[0], one[0]
    if_in_one = _mean(one, share, _with_a_lie(other), other_share)
    if_in_other = _mean(_with_a_lie(one), share, other, other_share)
    return _highest([if_in_one, if_in_other])


def _highest(weights: Collection[Weight]) -> Weight:
    return tuple(map(max, zip(*weights, strict=True)))


def _with_a_lie(weight: Weight) -> Weight:
    return (0, *weight[:-1])


def _mean(one: Weight, share: int, other: Weight, other_share: int) -> Weight:
    """Return the mean of two weights with these shares, rounded up."""
    whole = share + other_share
    return tuple([-(-(share * a + other_share * b) // whole) for a, b in zip(one, other, strict=True)])

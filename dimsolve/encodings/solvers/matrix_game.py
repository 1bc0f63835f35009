"""The exact value of one round against a randomised learner.

Reply i costs the learner 1 if its prediction is in the mask `wrong[i]`, and `later[i]` whatever it predicts.
In a game with costs, the 1 is `losses[i][p]`, which is a whole number.
"""

from collections.abc import Sequence
from fractions import Fraction
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached
from flint import fmpq

from dimsolve.encodings.solvers.linear import Program
from dimsolve.support.bitsets import lowest, union
from dimsolve.support.fractions import as_fraction
from dimsolve.support.limits import Timer

_ZERO = fmpq(0)
_ONE = fmpq(1)
_SMALL = 150  # entries, up to which pivoting in rationals is quicker than a call of GLOP

_Mixture = dict[int, fmpq]
Matrix = list[list[fmpq]]


class Saddle(NamedTuple):
    value: fmpq
    replies: _Mixture  # the adversary's distribution, which forces at least `value`
    predictions: _Mixture  # the learner's, which concedes at most `value`


class Equilibrium(NamedTuple):
    """A saddle in Python's fractions, with a weight for every reply and prediction."""

    value: Fraction
    replies: tuple[Fraction, ...]
    predictions: tuple[Fraction, ...]


@cached(LRUCache(1 << 14), key=lambda wrong, predictions, timer=None: (wrong, predictions), lock=Lock())
def equilibrium(wrong: tuple[int, ...], predictions: int, timer: Timer | None = None) -> Equilibrium:
    """Solve a round after which nothing is at stake. Its value is the probability of a mistake."""
    found = saddle(wrong, predictions, [_ZERO] * len(wrong), timer or Timer())
    return Equilibrium(
        as_fraction(found.value), _fractions(found.replies, len(wrong)), _fractions(found.predictions, predictions)
    )


def _fractions(weights: _Mixture, count: int) -> tuple[Fraction, ...]:
    return tuple(as_fraction(weights.get(i, _ZERO)) for i in range(count))


def saddle(
    wrong: Sequence[int], predictions: int, later: Sequence[fmpq], timer: Timer, losses: Sequence[Sequence[int]] = ()
) -> Saddle:
    """Return the value of the round, with an optimal distribution for each player."""
    order = sorted(range(len(wrong)), key=later.__getitem__, reverse=True)
    floor = later[order[0]] - (max(1, *map(max, losses)) if losses else 1)
    order = [i for i in order if later[i] > floor]  # no other reply can beat the first
    everything = (1 << predictions) - 1
    if safe := everything & ~union([wrong[i] for i in order]):
        return Saddle(later[order[0]], {order[0]: _ONE}, {lowest(safe): _ONE})
    right = {i: everything ^ wrong[i] for i in order}
    are_disjoint = sum(right.values()) == union(right.values())
    if are_disjoint and all(right.values()) and not losses:
        return _by_filling(right, later)
    patterns: dict[tuple[int, ...], int] = {}  # the first prediction with each column of losses
    for p in range(predictions):
        timer.check()
        patterns.setdefault(tuple([losses[i][p] if losses else wrong[i] >> p & 1 for i in order]), p)
    # Raised to be positive, the game is a cover: the least weight of replies that costs each prediction 1.
    raised = [later[i] - floor for i in order]
    matrix = [[rest + loss for rest, loss in zip(raised, pattern, strict=True)] for pattern in patterns]
    solved = _by_basis(matrix, timer) if len(order) * len(matrix) > _SMALL else None
    cover, packing = solved or _by_pivoting(matrix, timer)
    value = 1 / sum(cover.values(), _ZERO)
    chosen = list(patterns.values())
    return Saddle(
        value + floor,
        {order[i]: weight * value for i, weight in cover.items()},
        {chosen[p]: weight * value for p, weight in packing.items()},
    )


def _by_filling(right: dict[int, int], later: Sequence[fmpq]) -> Saddle:
    """Solve a round in which no prediction is right for two replies.

    The learner levels the costliest ones, which come first in `right`.
    """
    used: list[int] = []
    value = total = _ZERO
    for i in right:
        if len(used) > 1 and later[i] + 1 <= value:
            break
        used.append(i)
        total += later[i]
        value = (total - 1) / len(used) + 1
    level = value - 1
    chances = {lowest(right[i]): later[i] - level for i in used if later[i] != level}
    return Saddle(value, dict.fromkeys(used, fmpq(1, len(used))), chances)


def _by_basis(matrix: Matrix, timer: Timer) -> tuple[_Mixture, _Mixture] | None:
    """Return the cover and the packing at GLOP's basis; None unless they prove each other optimal."""
    replies = range(len(matrix[0]))
    program = Program(dict.fromkeys(replies, 1))
    program.add(((dict(enumerate(row)), 1) for row in matrix), timer)
    vertex = None if program.estimate(timer) is None else program.vertex(timer)
    if vertex is None:
        return None
    cover, packing = vertex
    covers = all(sum([row[i] * weight for i, weight in cover.items()]) >= 1 for row in matrix)
    packs = all(sum([matrix[p][i] * weight for p, weight in packing.items()]) <= 1 for i in replies)
    return vertex if covers and packs and sum(cover.values()) == sum(packing.values()) else None


def _by_pivoting(matrix: Matrix, timer: Timer) -> tuple[_Mixture, _Mixture]:
    """Return a least cover and a greatest packing, by the simplex method with Bland's rule."""
    first_slack = len(matrix)  # the predictions' variables come first, and then the replies' slacks
    rows = [[*column, _ONE] for column in zip(*matrix, strict=True)]
    costs = [-_ONE] * first_slack + [_ZERO]
    outside = list(range(first_slack))
    basis = list(range(first_slack, first_slack + len(rows)))
    while entering := [(name, j) for j, name in enumerate(outside) if costs[j].p < 0]:
        _, enter = min(entering)
        _, _, leave = min([(row[-1] / row[enter], basis[i], i) for i, row in enumerate(rows) if row[enter].p > 0])
        lead = rows[leave][enter]
        rows[leave][enter] = _ONE
        pivot = rows[leave] = [entry / lead for entry in rows[leave]]
        basis[leave], outside[enter] = outside[enter], basis[leave]
        for row in (*rows, costs):
            timer.check()
            factor = row[enter]
            if factor and row is not pivot:
                row[enter] = _ZERO
                row[:] = [entry - factor * other for entry, other in zip(row, pivot, strict=True)]
    cover = {name - first_slack: costs[j] for j, name in enumerate(outside) if name >= first_slack and costs[j]}
    packing = {name: row[-1] for name, row in zip(basis, rows, strict=True) if name < first_slack and row[-1]}
    return cover, packing

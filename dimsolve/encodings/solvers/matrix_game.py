"""The exact value of one round against a randomised learner.

Reply i costs the learner 1 if its prediction is in the mask `wrong[i]`, and `later[i]` whatever it predicts.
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
from dimsolve.support.limits import Budget

_ZERO, _ONE = fmpq(0), fmpq(1)
_SMALL = 150  # entries, up to which pivoting in rationals is quicker than a call of GLOP

Weights = dict[int, fmpq]
Matrix = list[list[fmpq]]


class Saddle(NamedTuple):
    value: fmpq
    replies: Weights  # the adversary's distribution, which forces at least `value`
    predictions: Weights  # the learner's, which concedes at most `value`


class Equilibrium(NamedTuple):
    """A saddle in Python's fractions, with a weight for every reply and prediction."""

    value: Fraction
    replies: tuple[Fraction, ...]
    predictions: tuple[Fraction, ...]


@cached(LRUCache(1 << 14), key=lambda wrong, predictions, budget=None: (wrong, predictions), lock=Lock())
def equilibrium(wrong: tuple[int, ...], predictions: int, budget: Budget | None = None) -> Equilibrium:
    """Of a round after which nothing is at stake. Its value is the probability of a mistake."""
    value, replies, chosen = saddle(wrong, predictions, [_ZERO] * len(wrong), budget or Budget())
    sides = (replies, len(wrong)), (chosen, predictions)
    return Equilibrium(
        as_fraction(value), *(tuple(as_fraction(side.get(i, _ZERO)) for i in range(count)) for side, count in sides)
    )


def saddle(wrong: Sequence[int], predictions: int, later: Sequence[fmpq], budget: Budget) -> Saddle:
    order = sorted(range(len(wrong)), key=later.__getitem__, reverse=True)
    floor, everything = later[order[0]] - 1, (1 << predictions) - 1
    order = [i for i in order if later[i] > floor]  # no other reply can beat the first
    if safe := everything & ~union([wrong[i] for i in order]):
        return Saddle(later[order[0]], {order[0]: _ONE}, {lowest(safe): _ONE})
    right = {i: everything ^ wrong[i] for i in order}
    if all(right.values()) and sum(right.values()) == union(right.values()):
        return _by_filling(right, later)
    patterns: dict[tuple[int, ...], int] = {}
    for p in range(predictions):
        budget.check()
        patterns.setdefault(tuple([wrong[i] >> p & 1 for i in order]), p)
    # Raised to be positive, the game is a cover: the least weight of replies that costs each prediction 1.
    raised = [(later[i] - floor, later[i] - floor + 1) for i in order]
    matrix = [[costs[loss] for costs, loss in zip(raised, pattern, strict=True)] for pattern in patterns]
    is_small = len(order) * len(matrix) <= _SMALL
    cover, packing = (not is_small and _by_basis(matrix, budget)) or _by_pivoting(matrix, budget)
    value, chosen = 1 / sum(cover.values(), _ZERO), list(patterns.values())
    return Saddle(
        value + floor,
        {order[i]: weight * value for i, weight in cover.items()},
        {chosen[p]: weight * value for p, weight in packing.items()},
    )


def _by_filling(right: dict[int, int], later: Sequence[fmpq]) -> Saddle:
    """No prediction is right for two replies, so the learner levels the costliest ones, which come first in `right`."""
    used: list[int] = []
    value = total = _ZERO
    for i in right:
        if len(used) > 1 and later[i] + 1 <= value:
            break
        used.append(i)
        total += later[i]
        value = (total - 1) / len(used) + 1
    chances = {lowest(right[i]): chance for i in used if (chance := later[i] + 1 - value)}
    return Saddle(value, dict.fromkeys(used, fmpq(1, len(used))), chances)


def _by_basis(matrix: Matrix, budget: Budget) -> tuple[Weights, Weights] | None:
    """None unless the vertex is a cover and a packing of one weight."""
    replies = range(len(matrix[0]))
    program = Program(dict.fromkeys(replies, 1))
    program.add(((dict(enumerate(row)), 1) for row in matrix), budget)
    if program.estimate(budget) is None or (vertex := program.vertex(budget)) is None:
        return None
    cover, packing = vertex
    covers = all(sum([row[i] * weight for i, weight in cover.items()]) >= 1 for row in matrix)
    packs = all(sum([matrix[p][i] * weight for p, weight in packing.items()]) <= 1 for i in replies)
    return vertex if covers and packs and sum(cover.values()) == sum(packing.values()) else None


def _by_pivoting(matrix: Matrix, budget: Budget) -> tuple[Weights, Weights]:
    """Maximise the packing by Bland's rule. Variables from `len(matrix)` on are the replies' slacks."""
    rows, costs = [[*column, _ONE] for column in zip(*matrix, strict=True)], [-_ONE] * len(matrix) + [_ZERO]
    outside, basis = list(range(len(matrix))), list(range(len(matrix), len(matrix) + len(rows)))
    while entering := [(name, j) for j, name in enumerate(outside) if costs[j].p < 0]:
        _, enter = min(entering)
        _, _, leave = min([(row[-1] / row[enter], basis[i], i) for i, row in enumerate(rows) if row[enter].p > 0])
        lead, rows[leave][enter] = rows[leave][enter], _ONE
        pivot = rows[leave] = [entry / lead for entry in rows[leave]]
        basis[leave], outside[enter] = outside[enter], basis[leave]
        for row in (*rows, costs):
            budget.check()
            if row is not pivot and (factor := row[enter]):
                row[enter] = _ZERO
                row[:] = [entry - factor * other for entry, other in zip(row, pivot, strict=True)]
    cover = {name - len(matrix): costs[j] for j, name in enumerate(outside) if name >= len(matrix) and costs[j]}
    return cover, {name: row[-1] for name, row in zip(basis, rows, strict=True) if name < len(matrix) and row[-1]}

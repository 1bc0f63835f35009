"""The exact value of one round against a randomised learner.

GLOP solves the linear programme in floats. Its answer is used only if, rounded to nearby fractions, the two players'
strategies prove the same value; otherwise a simplex method in fractions takes over.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from dimsolve.support.bitsets import members, union
from dimsolve.support.limits import Budget


class Equilibrium(NamedTuple):
    value: Fraction  # the probability of a mistake
    replies: tuple[Fraction, ...]  # the adversary's distribution, which forces at least `value`
    predictions: tuple[Fraction, ...]  # the learner's, which concedes at most `value`


def equilibrium(wrong: tuple[int, ...], predictions: int, budget: Budget | None = None) -> Equilibrium:
    """Solve the game in which reply i costs 1 against the predictions in the mask `wrong[i]`."""
    return _by_glop(wrong, predictions) or _by_simplex(wrong, predictions, budget or Budget())


def _normal(weights: Sequence[Fraction]) -> tuple[Fraction, ...]:
    total = sum(weights)
    return tuple(weight / total for weight in weights)


@lru_cache(maxsize=1 << 14)
def _by_glop(wrong: tuple[int, ...], predictions: int) -> Equilibrium | None:
    if safe := ((1 << predictions) - 1) & ~union(wrong):
        learner = tuple(Fraction(1 << p == safe & -safe) for p in range(predictions))
        return Equilibrium(Fraction(0), _normal([Fraction(1)] * len(wrong)), learner)
    from ortools.linear_solver import pywraplp

    # The fractional cover: the least total weight of replies that answers each prediction once. The value is 1/that.
    lp = pywraplp.Solver.CreateSolver("GLOP")
    rows = [lp.Constraint(1, lp.infinity()) for _ in range(predictions)]
    columns = [lp.NumVar(0, lp.infinity(), "") for _ in wrong]
    for column, mask in zip(columns, wrong, strict=True):
        lp.Objective().SetCoefficient(column, 1)
        for p in members(mask):
            rows[p].SetCoefficient(column, 1)
    if lp.Solve() != lp.OPTIMAL:
        return None
    cover = [Fraction(max(0, column.solution_value())).limit_denominator(10**6) for column in columns]
    packing = [Fraction(max(0, row.dual_value())).limit_denominator(10**6) for row in rows]
    if not any(cover) or not any(packing):
        return None
    adversary, learner = _normal(cover), _normal(packing)
    used = [(weight, mask) for weight, mask in zip(adversary, wrong, strict=True) if weight]
    forced = min(sum(weight for weight, mask in used if mask >> p & 1) for p in range(predictions))
    played = [(weight, p) for p, weight in enumerate(learner) if weight]
    conceded = max(sum(weight for weight, p in played if mask >> p & 1) for mask in wrong)
    return Equilibrium(Fraction(forced), adversary, learner) if forced == conceded else None


def _by_simplex(wrong: tuple[int, ...], predictions: int, budget: Budget) -> Equilibrium:
    """Maximise the packing, the cover's dual, by Bland's rule."""
    count = len(wrong)
    rows = [
        [Fraction((mask | 1 << predictions + i) >> j & 1) for j in range(predictions + count)] + [Fraction(1)]
        for i, mask in enumerate(wrong)
    ]
    costs = [Fraction(-1)] * predictions + [Fraction(0)] * (count + 1)
    basis = list(range(predictions, predictions + count))
    while (enter := next((j for j, cost in enumerate(costs[:-1]) if cost < 0), None)) is not None:
        _, _, leave = min((row[-1] / row[enter], basis[i], i) for i, row in enumerate(rows) if row[enter] > 0)
        pivot = rows[leave] = [entry / rows[leave][enter] for entry in rows[leave]]
        basis[leave] = enter
        for row in (*rows, costs):
            budget.check()
            if row is not pivot and (factor := row[enter]):
                row[:] = [entry - factor * other for entry, other in zip(row, pivot, strict=True)]
    packing = [rows[basis.index(p)][-1] if p in basis else Fraction(0) for p in range(predictions)]
    return Equilibrium(1 / costs[-1], _normal(costs[predictions:-1]), _normal(packing))

"""A written condition as a few *cases*, each of which only bounds the quantities; and their formulas."""

from math import prod

import numpy as np
from numpy.typing import NDArray

from dimsolve.quantities.class_formulas import Case, ClassFormulas, QuantityFormula, RowsFormula, UnknownShape
from dimsolve.support.bitsets import members
from dimsolve.support.errors import InputError, naming
from dimsolve.support.limits import Timer
from dimsolve.workbench.condition import SIZES, Condition
from dimsolve.workbench.evaluate import Judge

_MOST_LABELS = 12
_MOST_KINDS = 256  # of cell
_MOST_CELLS = 10_000
_MOST_CHOICES = 200_000

# What the condition says of one choice of values.
_HOLDS, _IMPOSSIBLE, _FAILS = 1, 0, -1


@naming("SAT cannot serve this hunt")
def formulas_for(judge: Judge, timer: Timer) -> ClassFormulas:
    """Return the formulas of a hunt's quantities. An `InputError` says why SAT cannot serve the hunt."""
    space, condition = judge.space, judge.condition
    if not isinstance(condition, Condition):
        raise InputError("a function has no formula; write the condition as text")
    if space.labels > _MOST_LABELS or space.cell_count > _MOST_KINDS:
        raise InputError(f"a formula takes {_MOST_LABELS} labels, or {_MOST_KINDS.bit_length() - 1} if cells hold sets")
    if space.hypotheses * space.instances > _MOST_CELLS:
        raise InputError(f"a formula takes at most {_MOST_CELLS:,} cells")
    shape = UnknownShape(space.sizes, [frozenset(members(cell)) for cell in space.cells()], space.cyclic)
    by_name: dict[str, QuantityFormula] = {}
    if "hypotheses" in condition.sizes:  # equal rows count once, so this size is not fixed as the others are
        by_name["hypotheses"] = RowsFormula(shape)
    for named, posed in judge.posed.items():
        by_name[str(named)] = posed.fitted(family=judge.family).formula(shape, timer)
    formulas = ClassFormulas(shape, by_name)
    if prod(map(len, formulas.ranges.values())) > _MOST_CHOICES:
        raise InputError(f"the condition's quantities have more than {_MOST_CHOICES:,} choices of values")
    return formulas


def cases_of(judge: Judge, formulas: ClassFormulas, timer: Timer) -> list[Case]:
    """Return cases such that a class meets the condition exactly if it is within the bounds of one of them.

    Each is a box of values, grown until one more step would take in values that fail. A side that reaches the end of
    its range needs no formula. Any other is drawn in again, past the values that no class can have.
    """
    outcomes = _outcomes(judge, formulas, timer)
    uncovered = np.asarray(outcomes == _HOLDS)
    cases: list[Case] = []
    while uncovered.any():
        timer.check()
        box = _grown_box(outcomes, np.argwhere(uncovered)[0].tolist())
        uncovered[box] = False
        held = np.argwhere(outcomes[box] == _HOLDS)
        case = {}
        for (name, span), side, inside in zip(formulas.ranges.items(), box, held.T.tolist(), strict=True):
            low = span.start if side.start <= span.start else side.start + min(inside)
            high = span[-1] if side.stop == span.stop else side.start + max(inside)
            case[name] = [low, high]
        cases.append(case)
    return cases


def _outcomes(judge: Judge, formulas: ClassFormulas, timer: Timer) -> NDArray[np.int8]:
    """Try the condition on every possible choice of values. The array has an axis for each quantity."""
    assert isinstance(judge.condition, Condition)
    sizes = dict(zip(SIZES, judge.space.sizes, strict=True))
    names = {named: str(named) for named in (*SIZES, *judge.posed)}
    outcomes = np.full([values.stop for values in formulas.ranges.values()], _IMPOSSIBLE, np.int8)
    for values in formulas.possible_values(timer):
        known = sizes | values
        shortfall = judge.condition.shortfall(lambda named: known[names[named]], 0)  # noqa: B023
        outcomes[tuple(values.values())] = _FAILS if shortfall else _HOLDS
    return outcomes


def _grown_box(outcomes: NDArray[np.int8], seed: list[int]) -> tuple[slice, ...]:
    """Grow a box around one choice of values, as far as no choice in it fails."""
    box = [slice(value, value + 1) for value in seed]
    for down, up in (0, 1), (1, 0):  # upper bounds first: a strategy is far larger than a tree
        for axis, size in enumerate(outcomes.shape):
            while box[axis].start >= down and box[axis].stop + up <= size:
                side = box[axis]
                box[axis] = slice(side.start - down, side.stop + up)
                if (outcomes[tuple(box)] == _FAILS).any():
                    box[axis] = side
                    break
    return tuple(box)

"""A written condition as a few *cases*, each of which only bounds the quantities; and their formulas."""

from math import prod

import numpy as np

from dimsolve.quantities.class_formulas import ROWS, Case, ClassFormulas, Dimension
from dimsolve.support.bitsets import members
from dimsolve.support.errors import InputError, naming
from dimsolve.support.limits import Budget
from dimsolve.workbench.condition import Condition
from dimsolve.workbench.evaluate import Judge
from dimsolve.workbench.quantities import DIMENSION, SIZES, takes

_MOST_LABELS, _MOST_KINDS, _MOST_CELLS, _MOST_CHOICES = 12, 256, 10_000, 200_000


@naming("SAT cannot serve this hunt")
def formulas_for(judge: Judge, budget: Budget) -> ClassFormulas:
    """An `InputError` says why SAT cannot serve the hunt."""
    space, condition = judge.space, judge.condition
    if not isinstance(condition, Condition):
        raise InputError("a function has no formula; write the condition as text")
    if space.labels > _MOST_LABELS or space.cell_count > _MOST_KINDS:
        raise InputError(f"a formula takes {_MOST_LABELS} labels, or {_MOST_KINDS.bit_length() - 1} if cells hold sets")
    if space.hypotheses * space.instances > _MOST_CELLS:
        raise InputError(f"a formula takes at most {_MOST_CELLS:,} cells")
    quantities: dict[str, Dimension | None] = {q.name: None for q in condition.quantities if q.name == ROWS}
    for quantity, model in judge.named.items():
        if quantity.kind != DIMENSION:
            raise InputError(f"{quantity} is a fraction, which has no formula")
        options = {"family": judge.family if takes(model, "family") else None, **quantity.options}
        quantities[str(quantity)] = None if model is None else Dimension(model, options)
    cells = [frozenset(members(space.cell(number))) for number in range(space.cell_count)]
    formulas = ClassFormulas(space.sizes, cells, quantities, judge.horizon, budget)
    if prod(map(len, formulas.ranges.values())) > _MOST_CHOICES:
        raise InputError(f"the condition's quantities have more than {_MOST_CHOICES:,} choices of values")
    return formulas


def cases_of(judge: Judge, formulas: ClassFormulas, budget: Budget) -> list[Case]:
    """A class meets the condition exactly if it is within the bounds of one of them.

    Each is a box of values, grown until one more step would take in values that fail. A side that reaches the end of
    its range needs no formula. Any other is drawn in again, past the values that no class can have.
    """
    assert isinstance(judge.condition, Condition)
    ranges, fixed = formulas.ranges, dict(zip(SIZES, judge.space.sizes, strict=True))
    verdicts = np.zeros([values.stop for values in ranges.values()], np.int8)  # 1: holds; −1: fails; 0: impossible
    for values in formulas.possible_values(budget):
        known = fixed | values
        shortfall = judge.condition.shortfall(lambda quantity: known[str(quantity)], 0)  # noqa: B023
        verdicts[tuple(values.values())] = -1 if shortfall else 1
    uncovered, cases = np.asarray(verdicts > 0), list[Case]()
    while uncovered.any():
        budget.check()
        box = [slice(i, i + 1) for i in np.argwhere(uncovered)[0].tolist()]
        for down, up in (0, 1), (1, 0):  # upper bounds first: a strategy is far larger than a tree
            for axis, size in enumerate(verdicts.shape):
                while (side := box[axis]).start >= down and side.stop + up <= size:
                    box[axis] = slice(side.start - down, side.stop + up)
                    if (verdicts[tuple(box)] < 0).any():
                        box[axis] = side
                        break
        uncovered[tuple(box)] = False
        held, case = np.argwhere(verdicts[tuple(box)] > 0), {}
        for (name, span), side, inside in zip(ranges.items(), box, held.T.tolist(), strict=True):
            low = span.start if side.start <= span.start else side.start + min(inside)
            case[name] = [low, span[-1] if side.stop == span.stop else side.start + max(inside)]
        cases.append(case)
    return cases

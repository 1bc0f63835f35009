"""A written condition as a few *cases*, each of which only bounds the quantities; and their formulas."""

from collections import Counter
from collections.abc import Callable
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
    meets = _test_of(judge)
    outcomes = np.full([values.stop for values in formulas.ranges.values()], _IMPOSSIBLE, np.int8)
    for values, broken in formulas.choices(timer):
        if not any(broken):
            outcomes[tuple(values.values())] = _HOLDS if meets(values) else _FAILS
    return outcomes


def _test_of(judge: Judge) -> Callable[[dict[str, int]], bool]:
    """Return the function that says whether a choice of values meets the hunt's condition."""
    condition = judge.condition
    assert isinstance(condition, Condition)
    sizes = dict(zip(SIZES, judge.space.sizes, strict=True))
    names = {named: str(named) for named in (*SIZES, *judge.posed)}

    def meets(values: dict[str, int]) -> bool:
        known = sizes | values
        return not condition.shortfall(lambda named: known[names[named]], 0)

    return meets


def why_no_case(judge: Judge, formulas: ClassFormulas, timer: Timer) -> str:
    """For a condition without a case, name inequalities that rule out every choice of values that meets it."""
    meets = _test_of(judge)
    left = [list(broken) for values, broken in formulas.choices(timer) if meets(values)]
    named = []
    while left:
        timer.check()
        ((most_useful, _),) = Counter(text for broken in left for text in dict.fromkeys(broken)).most_common(1)
        named.append(most_useful)
        left = [broken for broken in left if most_useful not in broken]
    ranges = ", ".join(f"{name} <= {values[-1]}" for name, values in formulas.ranges.items())
    if named:
        return f"It is ruled out by {' and '.join(named)}, among the values that these sizes allow ({ranges})."
    return f"It is ruled out by counting, by which these sizes have {ranges}." if ranges else "The sizes rule it out."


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

"""The tasks of a hunt by SAT. A case that is too hard for one task is split into *cubes*, by the choices in its trees.

A cube is the options that the first choices take, by their positions. Run logs hold cubes, so the order of the choices
and of their options is part of their format.
"""

from collections.abc import Iterable
from itertools import product
from math import prod
from typing import NamedTuple

from dimsolve.quantities.class_formulas import Case
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer, in_worker
from dimsolve.support.run_log import Record
from dimsolve.workbench.cases import formulas_for
from dimsolve.workbench.evaluate import Judge
from dimsolve.workbench.searching import outcome

# The conflicts of a task: some seconds at first, and twice as many in each later round, up to some minutes.
FIRST_CONFLICTS = 100_000
_DOUBLINGS = 5
_FEWEST_PARTS = 8


class Cube(NamedTuple):
    case: Case
    options: tuple[int, ...] = ()

    def parts(self, sizes: Iterable[int]) -> "list[Cube]":
        """Return the cubes for the next choices, which have so many options."""
        return [Cube(self.case, (*self.options, *more)) for more in product(*map(range, sizes))]


def conflicts_in(round_number: int) -> int:
    return FIRST_CONFLICTS << min(round_number, _DOUBLINGS)


def solve_cube(judge: Judge, memory: int, conflicts: int, task: tuple[int, Cube]) -> Record:
    """Return a find, a refutation, or in `parts` how to split the cube. One with too large a formula is undecided."""
    from dimsolve.encodings.solvers.sat import attempt

    _, (case, options) = task
    timer = Timer()
    try:
        table = formulas_for(judge, timer).encode([case], judge.space.label_symmetry, memory, timer)
    except LimitReached:
        return outcome(0, 1)
    choices = table.splits()
    formula = table.formula()
    for option, variables in zip(options, choices, strict=False):
        formula.clauses += [(-v,) for v in variables[:option]]
        if option < len(variables) - 1:  # the last option also stands for none of them, so the parts leave nothing out
            formula.clauses.append((variables[option],))
    sizes: list[int] = []
    for variables in choices[len(options) :]:
        if prod(sizes) >= _FEWEST_PARTS:
            break
        sizes.append(len(variables))
    try:
        true = in_worker(lambda own: attempt(formula, conflicts if sizes else 1 << 60, own), timer)
    except LimitReached:
        return outcome(0, 0) | {"parts": sizes}
    return outcome(1, 0, None if true is None else table.read(true))

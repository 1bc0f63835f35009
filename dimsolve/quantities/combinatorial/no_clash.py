"""Finding a teacher without a clash for a table of distinct rows, or showing that there is none."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, count
from math import comb

import numpy as np

from dimsolve.classes.table import Codes
from dimsolve.encodings.formula import Count, Formula
from dimsolve.support.bitsets import from_flags, members, union
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer, in_worker
from dimsolve.support.recursion import Recursive, unwind

Teacher = Sequence[Sequence[int]]  # the instances of each row

# The first turn of each method, which takes a second or a few. The clock has no part in them.
_STEPS = 1_000_000
_CONFLICTS = 20_000
_WORK = 5.0
_MOST_SETS = 50_000  # for backtracking


def is_refuted_by_counting(table: Codes, most: int, labels: int, timer: Timer) -> bool:
    """No two rows can get the same examples; and of the rows that differ at x alone, all but one must get x."""
    rows, instances = len(table), len(table[0])
    if rows > comb(instances, most) * labels**most:
        return True
    needed = 0
    for x in range(instances if rows > instances > 1 else 0):
        timer.check()
        needed += rows - len({row.tobytes() for row in np.delete(table, x, axis=1)})
    return needed > most * rows


def find_teacher(table: Codes, most: int, timer: Timer) -> Teacher | None:
    """Return `most` instances or fewer for each row, such that no two clash; or None.

    Backtracking finds a teacher soonest, SAT refutes small tables, and only the integer program can count. Each is
    hopeless where another is quick, so they take ever longer turns.
    """
    turns = ((method, 4**turn) for turn in count() for method in (_by_backtracking, _by_sat, _by_integer_program))
    while True:
        method, effort = next(turns)
        with suppress(LimitReached):
            return method(table, most, effort, timer)
        timer.check()


def _by_backtracking(table: Codes, most: int, effort: int, timer: Timer) -> Teacher | None:
    """Give a set to the row that has the fewest left, first one that leaves it few rivals. Those must then tell."""
    size, width = table.shape
    if comb(width, most) > _MOST_SETS:
        raise LimitReached("steps")
    sets = list(combinations(range(width), most))
    holding = [from_flags(np.array([x in chosen for chosen in sets])) for x in range(width)]
    agreeing = [[from_flags(flags) for flags in (table == row).T] for row in table]
    steps = effort * _STEPS

    def teach(options: dict[int, int]) -> Recursive[dict[int, tuple[int, ...]] | None]:
        """The options of each row that has no set yet are a bitset of positions in `sets`."""
        nonlocal steps
        if not options:
            return {}
        row = min(options, key=lambda row: options[row].bit_count())
        others = union(1 << other for other in options if other != row)
        ranked = []
        for i in members(options[row]):
            rivals = others
            for x in sets[i]:
                rivals &= agreeing[row][x]
            ranked.append((rivals.bit_count(), i, rivals))
        steps -= len(ranked)
        for rival_count, i, rivals in sorted(ranked):
            timer.check()
            steps -= size + rival_count * width // 2
            if steps < 0:
                raise LimitReached("steps")
            left = {other: its_options for other, its_options in options.items() if other != row}
            for rival in members(rivals):
                left[rival] &= union(holding[x] for x in range(width) if not agreeing[row][x] >> rival & 1)
            if all(left.values()) and (found := (yield teach(left))) is not None:
                found[row] = sets[i]
                return found
        return None

    taught = unwind(teach(dict.fromkeys(range(size), (1 << len(sets)) - 1)))
    return None if taught is None else [taught[row] for row in range(size)]


def _by_sat(table: Codes, most: int, effort: int, timer: Timer) -> Teacher | None:
    from dimsolve.encodings.solvers.sat import attempt

    formula, gets = _formula(table, most, timer)
    return _read(in_worker(partial(attempt, formula, effort * _CONFLICTS), timer), gets)


def _by_integer_program(table: Codes, most: int, effort: int, timer: Timer) -> Teacher | None:
    from dimsolve.encodings.solvers.cpsat import attempt_with_cuts

    formula, gets = _formula(table, most, timer)
    return _read(attempt_with_cuts(formula, effort * _WORK, timer), gets)


def _formula(table: Codes, most: int, timer: Timer) -> tuple[Formula, list[range]]:
    """Return the formula, and for each row the variables that give it each instance."""
    formula = Formula()
    (true,) = formula.new()
    formula.add(true)
    gets = [formula.new(table.shape[1]) for _ in table]
    formula.counts += [at_most(true, variables, most) for variables in gets]
    for g, h in combinations(range(len(table)), 2):
        timer.check()
        differing = np.flatnonzero(table[g] != table[h]).tolist()
        formula.add(*(gets[row][x] for row in (g, h) for x in differing))
    return formula, gets


def at_most(guard: int, variables: Sequence[int], most: int) -> Count:
    return Count(guard, [-variable for variable in variables], [1] * len(variables), len(variables) - most)


def _read(model: set[int] | None, gets: Sequence[range]) -> Teacher | None:
    return None if model is None else [[x for x, variable in enumerate(own) if variable in model] for own in gets]

"""A square system of linear equations, solved in rationals.

The bases of a game's programs are nearly triangular, so rows are eliminated one by one while they are short. FLINT
solves the dense core that remains.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import heapify, heappop, heappush

from flint import fmpq, fmpq_mat

from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

Coefficients = Mapping[int, int | fmpq]

_SHORT = 4
_LARGEST_CORE = 400  # FLINT cannot be interrupted
_ENTRY_BYTES = 400


def solve_system(
    rows: Sequence[Coefficients], right: Sequence[int | fmpq], memory: int, timer: Timer
) -> dict[int, fmpq] | None:
    """Return the value of each unknown that the rows name; None unless there is exactly one solution."""
    left: dict[int, dict[int, fmpq]] = {}  # the rows that are not yet eliminated
    sides = list(map(fmpq, right))
    users: dict[int, set[int]] = defaultdict(set)  # for each unknown, the rows that hold it
    for i, given in enumerate(rows):
        timer.check()
        left[i] = {j: fmpq(a) for j, a in given.items() if a}
        for j in left[i]:
            users[j].add(i)
    if len(users) != len(rows):
        return None
    waiting = [(len(row), i) for i, row in left.items()]
    heapify(waiting)
    entries = sum(length for length, _ in waiting)
    pivots = []
    while waiting:
        length, i = heappop(waiting)
        if i not in left or length != len(left[i]):  # the row has changed since it was queued
            continue
        if not length:
            return None
        if length > _SHORT and len(left) <= _LARGEST_CORE:
            break
        row = left.pop(i)
        for j in row:
            users[j].remove(i)
        pivot = min(row, key=lambda j: len(users[j]))
        lead = row.pop(pivot)
        pivots.append((pivot, lead, row, sides[i]))
        for k in users.pop(pivot):
            timer.check()
            other = left[k]
            entries -= len(other)
            factor = other.pop(pivot) / lead
            sides[k] -= factor * sides[i]
            for j, a in row.items():
                if entry := other.pop(j, 0) - factor * a:
                    other[j] = entry
                    users[j].add(k)
                else:
                    users[j].remove(k)
            heappush(waiting, (len(other), k))
            entries += len(other)
            if entries * _ENTRY_BYTES > memory:
                raise LimitReached("memory")
    core = fmpq_mat(len(left), len(users), [row.get(j, 0) for row in left.values() for j in users])
    try:
        solution = core.solve(fmpq_mat(len(left), 1, [sides[i] for i in left]))
    except ZeroDivisionError:
        return None
    values = dict(zip(users, solution.entries(), strict=True))
    for pivot, lead, row, side in reversed(pivots):
        timer.check()
        values[pivot] = (side - sum(a * values[j] for j, a in row.items())) / lead
    return values

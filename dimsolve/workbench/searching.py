"""A hunt's tasks: go through a batch of tables, or walk from one. Each depends on its arguments alone."""

import math
from random import Random
from typing import Any

from dimsolve.support.run_log import Record
from dimsolve.workbench.evaluate import MET, Judge
from dimsolve.workbench.orbits import IntArray
from dimsolve.workbench.space import Rows, Space

# The tables in one task of an exhaustive hunt.
BATCH = 2000


def outcome(examined: int, undecided: int, rows: Rows | None = None) -> Record:
    return {"examined": examined, "undecided": undecided, "rows": rows}


def is_outcome(space: Space | None, result: Any) -> bool:
    """Say whether a line of a run log holds what a task returns. Without a space, the find may have any size."""
    match result:
        case {"parts": parts} if not (
            isinstance(parts, list) and parts and all(type(k) is int and k > 0 for k in parts)
        ):
            return False
        case {"examined": int(), "undecided": int(), "rows": None}:
            return True
        case {"examined": int(), "undecided": int(), "rows": list(rows)}:
            if not (rows and all(isinstance(row, list) and row and len(row) == len(rows[0]) for row in rows)):
                return False
            cells = [cell for row in rows for cell in row]
            if not all(isinstance(cell, int) and cell >= 0 for cell in cells):
                return False
            return space is None or space.holds(rows)
    return False


def examine(judge: Judge, task: tuple[int, IntArray]) -> Record:
    """Go through a batch of tables, and stop at the first that meets the condition."""
    tables = task[1].tolist()
    labels = range(judge.space.labels)
    undecided = 0
    for examined, rows in enumerate(tables, 1):
        meets = judge.meets(rows, labels)
        if meets:
            return outcome(examined, undecided, rows)
        if meets is None:
            undecided += 1
    return outcome(len(tables), undecided)


def walk(judge: Judge, seed: int, start: Rows | None, task: tuple[int, int]) -> Record:
    """Redraw one cell at a time, and keep the change unless it takes the class further from the condition.

    Dimensions are small integers, so nearly every step is a tie, and accepting ties is what makes the walk move.
    How full the cells should be (or, with one label, how often it is not 0) depends much on the condition, so each
    walk draws a density of its own. In a cyclic space, each of its rows stands for its rotations too.
    """
    number, steps = task
    space = judge.space
    labels = range(space.labels)
    # Python promises the same numbers in every release for `random` alone.
    random = Random(f"{seed} {number}").random
    density = 0.7 * random()
    gaps = 0.1 + 0.4 * random() if space.partial else 0

    def below(count: int) -> int:
        return int(random() * count)

    def cell() -> int:
        if space.partial and random() < gaps:
            return 0
        if space.single_label:
            return 1 << below(space.labels) if random() < 0.3 + density else 1
        return 1 << below(space.labels) | sum(1 << y for y in labels if random() < density)

    count = space.hypotheses // space.instances + 1 if space.cyclic else space.hypotheses
    rows = [list(row) for row in start] if start else [[cell() for _ in range(space.instances)] for _ in range(count)]
    row, x = rows[0], 0  # the cell that was redrawn last
    old = row[x]
    current: Any = math.inf
    undecided = 0
    for step in range(1, steps + 1):
        table = space.table_from(rows)
        distance = math.inf if table is None else judge.distance(table, labels, current)
        if distance == MET:
            return outcome(step, undecided, table)
        if distance is None:
            undecided += 1
        if distance is not None and distance <= current:
            current = distance
        elif current < math.inf:  # until a first class is decided, there is none to go back to
            row[x] = old
        row, x = rows[below(len(rows))], below(space.instances)
        old = row[x]
        while row[x] == old and space.cell_count > 1:
            row[x] = cell()
    return outcome(steps, undecided)

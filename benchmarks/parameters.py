"""The combinatorial parameters by dimsolve's searches, and by direct formulas: python benchmarks/parameters.py.

It fails if the two disagree. Its second table has larger classes, with the bounds that their certificates prove.
"""

import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, count, pairwise, product

from run import table

from dimsolve import LimitReached, solve_dimension, verify
from dimsolve.classes.io.sources import resolve
from dimsolve.encodings.formula import Count, Formula
from dimsolve.encodings.solvers.sat import attempt
from dimsolve.support.limits import Timer

LIMIT = 20  # seconds

Rows = Sequence[Sequence[int]]
Option = tuple[int, set[int], set[int]]  # an instance, and the labels on its two sides
Sides = Sequence[int | None]  # that some row must have at the slots; None is either


def is_satisfiable(formula: Formula, timer: Timer) -> bool:
    return attempt(formula, 1 << 60, timer) is not None


def require(formula: Formula, literals: Sequence[int], least: int) -> None:
    (true,) = formula.new()
    formula.add(true)
    formula.counts.append(Count(true, literals, [1] * len(literals), least))


def fills_slots(rows: Rows, options: list[Option], wanted: list[Sides], kind: str, timer: Timer) -> bool:
    """Choose an option for each slot, such that some row has each of the wanted sides.

    Unless the kind is "sequence", the instances rise. If it is "hollow", no row is on all the first sides.
    """
    formula = Formula()
    slots = [formula.new(len(options)) for _ in wanted[0]]
    formula.at_most_one += slots
    formula.clauses += map(tuple, slots)
    for before, after in pairwise(slots) if kind != "sequence" else ():
        for variable, (x, *_) in zip(after, options, strict=True):
            formula.add(-variable, *(v for v, option in zip(before, options, strict=True) if option[0] < x))
    on_side = [[formula.new(2) for _ in slots] for _ in rows]
    for row, sides in zip(rows, on_side, strict=True):
        for (slot, variables), side in product(zip(slots, sides, strict=True), (0, 1)):
            formula.add(-variables[side], *(v for v, o in zip(slot, options, strict=True) if row[o[0]] in o[1 + side]))
        if kind == "hollow":
            formula.add(*(variables[1] for variables in sides))
    for pattern in wanted:
        shows = formula.new(len(rows))
        formula.add(*shows)
        for variable, sides in zip(shows, on_side, strict=True):
            formula.clauses += [(-variable, sides[i][side]) for i, side in enumerate(pattern) if side is not None]
    return is_satisfiable(formula, timer)


def has_pattern(name: str, rows: Rows, k: int, timer: Timer) -> bool:
    labels, instances = set().union(*rows), range(len(rows[0]))
    examples = [(x, {y}, labels - {y}) for x in instances for y in labels]
    cube = list(product((0, 1), repeat=k))

    def neighbours(size: int) -> list[Sides]:
        return [[int(i == j) for i in range(size)] for j in range(size)]

    if name == "HollowStar":
        return any(
            fills_slots(rows, examples, neighbours(size), "hollow", timer) for size in range(k, len(instances) + 1)
        )
    options, wanted, kind = {
        "Natarajan": ([(x, {a}, {b}) for x in instances for a, b in combinations(labels, 2)], cube, "set"),
        "Graph": (examples, cube, "set"),
        "Star": (examples, [[0] * k, *neighbours(k)], "set"),
        "Threshold": ([(x, {0}, {1}) for x in instances], [[1] * i + [0] * (k - i) for i in range(k + 1)], "sequence"),
        "Eluder": (examples, [([0] * i + [1] + [None] * k)[:k] for i in range(k + 1)], "sequence"),
    }[name]
    return fills_slots(rows, options, wanted, kind, timer)


def differences(one: Sequence[int], other: Sequence[int]) -> list[int]:
    return [x for x, (a, b) in enumerate(zip(one, other, strict=True)) if a != b]


def has_pseudo_cube(rows: Rows, k: int, timer: Timer) -> bool:
    formula = Formula()
    chosen, inside = formula.new(len(rows[0])), formula.new(len(rows))
    require(formula, chosen, k)
    formula.add(*inside)
    for (row, is_inside), x in product(zip(rows, inside, strict=True), range(len(chosen))):
        neighbours = [(h, differences(row, other)) for h, other in enumerate(rows) if other[x] != row[x]]
        variables = formula.new(len(neighbours))
        formula.add(-is_inside, -chosen[x], *variables)
        for variable, (h, differing) in zip(variables, neighbours, strict=True):
            formula.clauses += [(-variable, inside[h]), *((-variable, -chosen[z]) for z in differing if z != x)]
    return is_satisfiable(formula, timer)


def is_specified(row: Sequence[int], rows: Rows, most: int, timer: Timer) -> bool:
    formula = Formula()
    chosen = formula.new(len(row))
    require(formula, [-variable for variable in chosen], len(row) - most)
    formula.clauses += [tuple(chosen[x] for x in differences(row, other)) for other in rows if other != row]
    return is_satisfiable(formula, timer)


def teaching(rows: Rows, timer: Timer) -> int:
    most = 1
    for row in rows:
        while not is_specified(row, rows, most, timer):
            most += 1
    return most


def recursive_teaching(rows: Rows, timer: Timer) -> int:
    most = 1
    while len(rows) > 1:
        left = [row for row in rows if not is_specified(row, rows, most, timer)]
        most += len(left) == len(rows)
        rows = left
    return most


def no_clash_by_sat(rows: Rows, timer: Timer) -> int:
    def can_teach(most: int) -> bool:
        formula = Formula()
        gets = [formula.new(len(row)) for row in rows]
        for variables in gets:
            require(formula, [-variable for variable in variables], len(variables) - most)
        for g, h in combinations(range(len(rows)), 2):
            formula.add(*(gets[row][x] for row in (g, h) for x in differences(rows[g], rows[h])))
        return is_satisfiable(formula, timer)

    return next(filter(can_teach, count()))


def largest(has: Callable[[Rows, int, Timer], bool], rows: Rows, timer: Timer) -> int:
    return next(k - 1 for k in count(1) if not has(rows, k, timer))


BY_SAT = {
    "DS": partial(largest, has_pseudo_cube),
    "TD": teaching,
    "RTD": recursive_teaching,
    "NCTD": no_clash_by_sat,
}
SIDE_BY_SIDE = [
    ("Natarajan", "random_multiclass(100, 12, 4)"),
    ("Graph", "random_multiclass(100, 12, 4)"),
    ("DS", "random_multiclass(60, 8, 4)"),
    ("Star", "random_binary(40, 12)"),
    ("HollowStar", "random_binary(40, 12)"),
    ("Threshold", "random_binary(30, 12)"),
    ("Eluder", "random_binary(20, 10)"),
    ("TD", "random_binary(200, 30)"),
    ("RTD", "random_binary(100, 20)"),
    ("NCTD", "random_binary(70, 18)"),
    ("NCTD", "no_clash_above_vc"),
    ("NCTD", "total_orders(5)"),
]
LARGER = [
    ("Natarajan", "random_multiclass(500, 20, 4)"),
    ("Graph", "random_multiclass(2000, 40, 4)"),
    ("DS", "random_multiclass(500, 20, 4)"),
    ("Star", "total_orders(6)"),
    ("HollowStar", "halfspaces(4, 3)"),
    ("Threshold", "random_binary(100, 20)"),
    ("Eluder", "random_binary(150, 24)"),
    ("TD", "random_binary(1000, 50)"),
    ("RTD", "halfspaces(4, 3)"),
    ("NCTD", "chen_cheng_tang"),
    ("SelfDirected", "halfspaces(4, 3)"),
    ("BestOrder", "total_orders(5)"),
    ("WorstOrder", "intervals(12)"),
    ("Proper", "total_orders(6)"),
    ("Membership", "total_orders(7)"),
]


def side_by_side() -> Iterator[list[object]]:
    for name, call in SIDE_BY_SIDE:
        H = resolve(call)
        rows = list(dict.fromkeys(map(tuple, H.rows)))
        result = solve_dimension(H, name, threads=1, time_limit=60)
        seconds = result.stats["seconds"]
        start = time.perf_counter()
        try:
            value = BY_SAT.get(name, partial(largest, partial(has_pattern, name)))(rows, Timer(LIMIT))
        except LimitReached:
            value = None
        if value not in (None, result.value):
            sys.exit(f"the two ways disagree on {name} of {call}")
        ratio = float(f"{(time.perf_counter() - start) / seconds:.2g}")
        yield [name, f"`{call}`", result.value, f"{seconds:.2g} s", f"{'over ' * (value is None)}{ratio:,g}"]


def larger() -> Iterator[list[object]]:
    for name, call in LARGER:
        result = solve_dimension(resolve(call), name, time_limit=60)
        with warnings.catch_warnings(action="ignore"):
            certificate = result.certificate(upper=True)
        start = time.perf_counter()
        verdict = verify(certificate)
        proved = f"≥ {verdict.lower}" if verdict.upper is None else f"{verdict.lower} to {verdict.upper}"
        value = result.value if result.exact else f"{result.lower} to {result.upper}"
        times = f"{result.stats['seconds']:.1f} s", f"{time.perf_counter() - start:.1f} s"
        yield [name, f"`{call}`", value, times[0], "both" if verdict.lower == verdict.upper else proved, times[1]]


def main() -> None:
    print(
        table(["Parameter", "Class", "Value", "dimsolve", "SAT, times as long"], list(side_by_side())),
        flush=True,
    )
    print(table(["Parameter", "Class", "Value", "Solving", "Proved", "Checking"], list(larger())))


if __name__ == "__main__":
    main()

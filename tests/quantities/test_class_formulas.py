"""Formulas with the class as the unknown, on classes whose cells are fixed by assumptions."""

import math
from itertools import combinations, permutations, product
from random import Random

import brute_rounds
import own_models
import pytest
from pysat.solvers import Minisat22

from dimsolve import InputError
from dimsolve.quantities.class_formulas import ClassFormulas, RowsFormula, UnknownShape
from dimsolve.quantities.names import read_quantity
from dimsolve.support.limits import Timer

ROWS, VC = "hypotheses", "VC"
FAMILY = [{0, 1}, {1, 2}, {0, 2}, {2}]
# The model, its options, and whether a cell may hold several labels.
GAMES = {
    "Ldim": ("Ldim", {}, False),
    "LDset": ("LDset", {}, True),
    "LDknown": ("LDknown", {}, True),
    "LDunknown": ("LDunknown", {}, True),
    "SLdim": ("SLdim", {"family": FAMILY}, False),
    "BLdim": ("BLdim", {}, True),
    "ListLdim": ("ListLdim", {"list_size": 2}, False),
    "a lie": ("Ldim", {"lies": 1}, False),
    "a bandit's lie": ("BLdim", {"lies": 1}, False),
    "Apple": (own_models.Apple(), {}, False),
    "Silent": (own_models.Silent(), {}, False),
    **{f"drawn {seed}": (own_models.Drawn(Random(seed)), {}, False) for seed in range(8)},
}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def cells_of(labels, multi_label, partial=False):
    sizes = range(1 - partial, labels + 1 if multi_label else 2)
    return [frozenset(cell) for size in sizes for cell in combinations(range(labels), size)]


def brute(rows, name, labels, horizon):
    model, options, _ = GAMES[name]
    if isinstance(model, str):
        return brute_rounds.value(rows, brute_rounds.built_in(model, range(labels), **options), None, horizon)
    return brute_rounds.value(rows, brute_rounds.of_methods(model, range(labels)), None, horizon)


def formulas(sizes, cells, names, horizon=None):
    shape = UnknownShape(sizes, cells)

    def formula(name):
        if name == ROWS:
            return RowsFormula(shape)
        model, parameters, _ = GAMES.get(name, (name, {}, False))
        return read_quantity(model).fitted(horizon=horizon, **parameters).formula(shape, Timer())

    return ClassFormulas(shape, {name: formula(name) for name in names})


def admitted(made, case, label_symmetry, tables, ordered=False):
    """For each table, whether the formula of the case has it as a model."""
    with pytest.MonkeyPatch.context() as patch:
        if not ordered:
            patch.setattr("dimsolve.encodings.unknown_class.UnknownClass.break_symmetry", lambda *_: None)
        unknown = made.encode([case], label_symmetry, 1 << 32, Timer())
    variables = [v for row in unknown.allows for cell in row for v in cell]
    with Minisat22(bootstrap_with=unknown.formula().clauses) as solver:
        flags = ([y in cell for row in rows for cell in row for y in range(unknown.labels)] for rows in tables)
        return [solver.solve([v if flag else -v for v, flag in zip(variables, row, strict=True)]) for row in flags]


@pytest.mark.parametrize(("horizon", "partial"), [(None, False), slow(None, True), slow(2, False)])
@pytest.mark.parametrize("name", [slow(name) if name in ("LDknown", "LDunknown", "SLdim") else name for name in GAMES])
def test_trees_and_strategies_match_the_brute_force(name, horizon, partial):
    rng, model = Random(name), GAMES[name][0]
    is_small = not isinstance(model, str) or "lie" in name
    n, m, labels = (2, 2, 2) if is_small else (5, 3, 3)
    cells = cells_of(labels, GAMES[name][2], partial)
    tables = [[rng.choices(cells, k=m) for _ in range(n)] for _ in range(40)]
    tables += [[[cell] * m] * n for cell in cells] + [[[a] * m] + [[b] * m] * (n - 1) for a in cells for b in cells]
    values = [brute(rows, name, labels, horizon) for rows in tables]
    if math.inf in values:
        with pytest.raises(InputError, match="infinite"):
            formulas((n, m, labels), cells, [name], horizon)
        return
    made = formulas((n, m, labels), cells, [name], horizon)
    top = made.ranges[name][-1]
    assert max(values) <= top
    for d in range(min(top, max(values) + 1)):
        assert admitted(made, {name: [0, d]}, False, tables) == [value <= d for value in values]
        assert admitted(made, {name: [d + 1, top]}, False, tables) == [value > d for value in values]


def test_vc_and_the_number_of_rows():
    cells = cells_of(2, False)
    tables = [
        sorted(rows, key=lambda row: [min(cell) for cell in row])
        for rows in product(product(cells, repeat=2), repeat=4)
    ]
    made = formulas((4, 2, 2), cells, [VC, ROWS])
    sizes = [len(set(rows)) for rows in tables]
    for name, values in (VC, [{1: 0, 4: 2}.get(size, 1) for size in sizes]), (ROWS, sizes):
        for d in made.ranges[name]:
            case = {name: [d, d]}
            assert admitted(made, case, False, tables) == [value == d for value in values]


@pytest.mark.parametrize(
    ("sizes", "multi_label", "partial"),
    [((3, 2, 2), True, False), ((2, 2, 3), False, True), ((3, 3, 2), False, False), ((2, 2, 3), True, False)],
)
@pytest.mark.parametrize("label_symmetry", [True, False])
def test_breaking_symmetry_keeps_a_table_of_every_orbit(sizes, multi_label, partial, label_symmetry):
    (n, m, labels), cells = sizes, cells_of(sizes[2], multi_label, partial)
    tables = list(product(product(cells, repeat=m), repeat=n))
    flags = admitted(formulas(sizes, cells, []), {}, label_symmetry, tables, ordered=True)
    kept = [rows for rows, flag in zip(tables, flags, strict=True) if flag]
    renamings = list(permutations(range(labels))) if label_symmetry else [range(labels)]
    reached = {
        tuple(tuple(frozenset(names[x][y] for y in rows[h][x]) for x in columns) for h in order)
        for rows in kept
        for order, columns, names in product(
            permutations(range(n)), permutations(range(m)), product(renamings, repeat=m)
        )
    }
    assert reached == set(tables)
    assert len(kept) < len(tables) / 2


@pytest.mark.parametrize("horizon", [slow(None), 1, slow(2)])
@pytest.mark.parametrize(
    ("names", "sizes", "multi_label"),
    [
        (["LDset", "LDknown", "LDunknown", "BLdim"], (4, 2, 3), True),
        (["Ldim", "SLdim", "ListLdim", "BLdim"], (4, 2, 3), False),
        (["Ldim", "a lie", "Apple", "a bandit's lie"], (3, 2, 2), False),
    ],
)
def test_the_known_inequalities_hold_of_the_brute_force(names, sizes, multi_label, horizon):
    (n, m, labels), rng = sizes, Random(0)
    cells = cells_of(labels, multi_label)
    possible = possible_values(formulas(sizes, cells, [*names, ROWS], horizon))
    for _ in range(150):
        rows = [tuple(rng.choices(cells[: rng.randint(3, 7)], k=m)) for _ in range(n)]
        assert {name: brute(rows, name, labels, horizon) for name in names} | {ROWS: len(set(rows))} in possible


def possible_values(of_a_class):
    return [values for values, broken in of_a_class.choices(Timer()) if not any(broken)]


def test_the_papers_inequalities_are_found():
    names = ["LDset", "LDknown", "LDunknown"]
    possible = {tuple(v.values()) for v in possible_values(formulas((8, 3, 3), cells_of(3, True), names))}
    # On three instances, three hidden mistakes take every round, so they might as well be told.
    assert possible == {(a, b, c) for a, b, c in product(range(4), repeat=3) if a <= b <= c and (c < 3 or b == 3)}
    single = possible_values(formulas((8, 3, 2), cells_of(2, False), ["Ldim", "LDunknown", VC]))
    assert {tuple(v.values()) for v in single} == {(d, d, vc) for d in range(4) for vc in range(d + 1)}

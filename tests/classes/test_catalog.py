import random
from itertools import combinations, permutations, product
from math import comb

import networkx as nx
import pytest
from brute import minimax, parse

from dimsolve import HypothesisClass, InputError, catalog, load, solve_dimension, vc_dimension
from dimsolve.classes import table
from dimsolve.classes.io.sources import resolve
from dimsolve.cli.main import main


def functions(H):
    found = set(map(tuple, H.rows))
    assert len(found) == len(H)
    return found


def cube(n):
    return list(product((0, 1), repeat=n))


def holds(name, x):
    """The value of a formula such as 'x0 and not x2'."""
    values = {f"x{i}": bit for i, bit in enumerate(x)} | {"always": 1, "never": 0}
    return int(eval(name.replace("xor", "^"), values))


@pytest.mark.parametrize(
    ("source", "count", "rule"),
    [
        ("thresholds(5)", 6, lambda t, x: x >= t),
        ("intervals(6, 2)", 1 + 21 + 35, lambda e, x: any(a <= x < b for a, b in zip(e[::2], e[1::2], strict=True))),
        ("intervals(3, 99)", 8, lambda e, x: sum(end <= x for end in e) % 2),
        ("boxes(3)", 37, lambda box, x: box != () and all(a <= c < b for (a, b), c in zip(box, x, strict=True))),
        ("boxes(2, 3)", 28, lambda box, x: box != () and all(a <= c < b for (a, b), c in zip(box, x, strict=True))),
        ("subsets(6, 2)", 15, lambda members, x: x in members),
        ("all_functions(2, 3)", 9, lambda h, x: divmod(h, 3)[x]),
        ("total_orders(4)", 24, lambda ranks, x: ranks[x[0]] < ranks[x[1]]),
        ("conjunctions(3)", 28, holds),
        ("conjunctions(3, monotone=True)", 8, holds),
        ("disjunctions(4, 2)", 6, holds),
        ("disjunctions(4, 2, monotone=false)", 24, holds),
        ("parities(3)", 8, holds),
        ("hamming_balls(4, 1)", 16, lambda c, x: sum(a != b for a, b in zip(c, x, strict=True)) <= 1),
    ],
)
def test_a_hypothesis_does_what_its_name_says(source, count, rule):
    H = resolve(source)
    assert H.rows == [[rule(h, x) for x in H.instances] for h in H.names]
    assert len(functions(H)) == count


@pytest.mark.parametrize(("n", "w"), [(1, 1), (2, 0), (3, 1), (3, 4), (4, 2), (7, 1)])
def test_halfspaces_by_their_weights(n, w):
    expected = set()
    for weights in product(range(-w, w + 1), repeat=n):
        sums = [sum(v for v, bit in zip(weights, x, strict=True) if bit) for x in cube(n)]
        expected |= {tuple(s >= t for s in sums) for t in range(min(sums), max(sums) + 2)}
    assert functions(catalog.halfspaces(n, w)) == expected


def test_the_numbers_of_threshold_functions():
    assert [len(catalog.halfspaces(n, 10**9)) for n in range(1, 6)] == [4, 14, 104, 1882, 94572]


def test_halfspaces_are_counted_exactly_in_advance(monkeypatch):
    monkeypatch.setattr(table, "MAX_HYPOTHESES", 1882)
    assert len(catalog.halfspaces(4, 3)) == 1882
    monkeypatch.setattr(table, "MAX_HYPOTHESES", 1881)
    monkeypatch.setattr("dimsolve.classes.catalog.cube._distinct", None)
    with pytest.raises(InputError, match="too large"):
        catalog.halfspaces(4, 3)


@pytest.mark.parametrize(("n", "k"), [(1, 1), (2, 1), (3, 1), (3, 2)])
def test_decision_lists_by_peeling(n, k):
    """A function is a list if tests on which it is constant use up the cube."""
    tests = [
        {x for x in cube(n) if all(x[i] == bit for i, bit in zip(chosen, bits, strict=True))}
        for chosen in combinations(range(n), k)
        for bits in cube(k)
    ]

    def is_list(row):
        left = dict(zip(cube(n), row, strict=True))
        for test in tests * 2**n:
            if len({y for x, y in left.items() if x in test}) == 1:
                left = {x: y for x, y in left.items() if x not in test}
        return not left

    assert functions(catalog.decision_lists(n, k)) == set(filter(is_list, cube(2**n)))


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize(
    ("name", "n", "graph"),
    [
        ("path", 4, nx.path_graph(4)),
        ("cycle", 5, nx.cycle_graph(5)),
        ("complete", 4, nx.complete_graph(4)),
        ("star", 4, nx.star_graph(3)),
        ("grid", 3, nx.grid_2d_graph(3, 3)),
        ("hypercube", 3, nx.hypercube_graph(3)),
        ("half", 3, nx.Graph([(i, 3 + j) for i in range(3) for j in range(i, 3)])),
    ],
)
def test_named_graphs(name, n, graph, closed):
    rows = [[graph.has_edge(u, v) or (closed and u == v) for v in sorted(graph)] for u in sorted(graph)]
    assert catalog.neighbourhoods(name, n, closed=closed).rows == rows
    assert catalog.neighbourhoods(graph.edges, closed=closed).rows == rows


@pytest.mark.parametrize(
    ("source", "ldim", "vc"),
    [
        *((f"thresholds({n})", (n + 1).bit_length() - 1, 1) for n in (1, 2, 3, 6, 7, 15)),
        *((f"intervals({n})", d, min(d, 2)) for n, d in [(1, 1), (2, 2), (3, 2), (4, 3), (5, 3), (6, 4), (9, 5)]),
        *((f"total_orders({n})", d, n - 1) for n, d in enumerate([0, 1, 2, 4, 6], 1)),
        *((f"subsets({n}, {k})", min(k, n - k), min(k, n - k)) for n, k in [(6, 2), (6, 5), (7, 3)]),
        ("parities(4)", 4, 4),
        ("all_functions(4)", 4, 4),
        ("conjunctions(4, monotone=True)", 4, 4),
        ("product(thresholds(3), subsets(4, 1), thresholds(1))", 2 + 1 + 1, 3),
    ],
)
def test_closed_forms(source, ldim, vc):
    H = resolve(source)
    assert (solve_dimension(H, "Ldim").value, vc_dimension(H).value) == (ldim, vc)


@pytest.mark.parametrize(
    ("source", "vc"),
    [("intervals(30, 2)", 4), ("boxes(4)", 4), ("halfspaces(3, 2)", 4), ("conjunctions(3)", 3), ("intervals(200)", 2)],
)
def test_closed_forms_of_vc(source, vc):
    assert vc_dimension(resolve(source)).value == vc


@pytest.mark.parametrize(
    ("source", "values"),
    [
        ("set_below_known", [1, 2, 2]),
        ("known_below_unknown", [1, 1, 2]),
        ("three_apart", [1, 2, 3]),
        ("h3", [1, 1, 1]),
        ("two_constants(4)", [1, 1, 1]),
    ],
)
def test_multi_label_examples(source, values):
    assert [minimax(resolve(source).rows, model, horizon=4) for model in ("LDset", "LDknown", "LDunknown")] == values


@pytest.mark.parametrize(
    ("source", "sets", "sldim"),
    [
        ("co_singleton_constants(4)", 4, 3),
        ("eight_labels", 4, 1),
        ("ranking_constants(3)", 7, 2),
        ("hamming_constants(3, 2)", 8, 3),
    ],
)
def test_examples_with_a_family(source, sets, sldim):
    H = resolve(source)
    assert (len(H.family), minimax(H.rows, "SLdim", H.family, horizon=sldim + 1)) == (sets, sldim)


def test_random_classes_follow_pythons_stream():
    def draws(cell):
        stream = random.Random(7)
        return [[cell(stream.random()) for _ in range(4)] for _ in range(30)]

    pairs = [set(pair) for pair in combinations(range(5), 2)]
    assert catalog.random_binary(30, 4, 0.2, seed=7).rows == draws(lambda u: u < 0.2)
    assert catalog.random_multiclass(30, 4, 300, seed=7).rows == draws(lambda u: int(u * 300))
    assert catalog.random_multilabel(30, 4, 5, 2, seed=7).rows == draws(lambda u: pairs[int(u * comb(5, 2))])


def test_random_classes_never_change():
    assert catalog.random_multilabel(2, 3, 3).rows == parse("12 12 2, 1 01 2")
    assert catalog.random_multilabel(1, 1, 500, 3).rows == [[{422, 378, 210}]]
    assert catalog.random_multilabel(1, 1, 17).rows == [[{2, 3, 5, 7, 8, 12, 15}]]
    assert catalog.random_graph(3).rows == [[0, 0, 1], [0, 0, 1], [1, 1, 0]]


def test_a_union_matches_instances_by_name():
    first = HypothesisClass({"f": [0, 1], "g": [{0, 2}, 1]}, instances=["x", "y"])
    second = HypothesisClass({"f": [1, 0], "g": [3, 0]}, instances=["y", "x"])
    both = catalog.union(first, second)
    assert (both.names, both.rows) == (((0, "f"), (0, "g"), (1, "g")), parse("0 1, 02 1, 0 3"))


def test_a_product_keeps_only_a_shared_family():
    H = catalog.co_singleton_constants(3)
    assert catalog.product(H, H).rows == [list(pair) for pair in product(range(3), repeat=2)]
    assert (catalog.product(H, H).family, catalog.product(H, catalog.h3()).family) == (H.family, None)
    many = catalog.product(catalog.constants(200), catalog.constants(100))
    assert many.rows == [list(pair) for pair in product(range(200), range(100))]


def test_expressions():
    assert resolve(" intervals(n=5, k=2) ") == catalog.intervals(5, 2)
    assert resolve("product(total-orders(3), h3)") == catalog.product(catalog.total_orders(3), catalog.h3())
    assert resolve("neighbourhoods(complete, 3)") == resolve(f"neighbourhoods({list(permutations(range(3), 2))})")


def test_a_file_wins_over_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "h3").write_text("h,x\na,5\n")
    assert resolve("h3").rows == [[5]]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("absent.csv", "cannot read absent.csv"),
        ("absent (1).csv", "cannot read absent"),
        ("threshold(3)", "did you mean thresholds"),
        ("thresholds", r"thresholds\(n\): missing"),
        ("thresholds(3", "cannot read"),
        ("thresholds(m=3)", r"thresholds\(n\)"),
        ("thresholds(n=3, n=4)", "twice"),
        ("thresholds(2.5)", "n must be a whole number"),
        ("thresholds(3).rows", "cannot read"),
        ("thresholds(len('abc'))", "'len' is neither"),
        ("thresholds([n for n in (1,)])", "neither a plain value"),
        ("subsets(3, 4)", "k must be at most n = 3"),
        ("random_binary(3, 3, 2)", "density"),
        ("conjunctions(2, monotone=no)", "True or False"),
        ("neighbourhoods(wheel, 4)", "unknown graph"),
        ("neighbourhoods([(1, 2, 3)])", "edge 0"),
        ("union(thresholds(2), thresholds(3))", "same instances"),
        ("product(h4, h3)", "'h4' is not a class"),
        ("product(thresholds(999), thresholds(999))", "too large"),
        ("halfspaces(6, 9)", "too large"),
        ("decision_lists(7)", "too large"),
        ("decision_lists(5, 2)", "too large"),
    ],
)
def test_bad_expressions(source, message):
    with pytest.raises(InputError, match=message):
        resolve(source)


@pytest.mark.parametrize("size", [10**5, 10**30])
@pytest.mark.parametrize(
    "source",
    """thresholds(N) intervals(N,N) boxes(N) subsets(N,50000) all_functions(N) total_orders(N)
    neighbourhoods(hypercube,N)
    conjunctions(N) disjunctions(N,2) parities(N) decision_lists(N) halfspaces(N,N) halfspaces(12,N) hamming_balls(N,1)
    random_binary(N,N) random_multiclass(N,N,2) random_multilabel(N,N,99) random_graph(N) constants(N00)
    two_constants(N00) co_singleton_constants(N) ranking_constants(N) hamming_constants(N,2)""".split(),  # noqa: SIM905
)
def test_past_the_limits_of_size(source, size):
    with pytest.raises(InputError, match="too large"):
        resolve(source.replace("N", str(size)))


def test_the_command(tmp_path, capsys):
    assert main(["catalog"]) == 0
    listing = capsys.readouterr().out
    assert all(f"{name}(" in listing for name in [*catalog.CATALOG, "hamming", "ranking"])
    assert sorted(catalog.__all__) == sorted(["CATALOG", *catalog.CATALOG])
    assert main(["catalog", "intervals"]) == 0
    assert capsys.readouterr().out.startswith("intervals(n, k=1)\n\nUnions of")
    assert main(["show", "h3", "-o", str(tmp_path / "h3.csv")]) == 0
    assert load(tmp_path / "h3.csv") == catalog.h3()
    assert main(["show", "constants(3)", "--family", "co-singletons", "-o", str(tmp_path / "c.json")]) == 0
    assert load(tmp_path / "c.json") == catalog.co_singleton_constants(3)
    assert main(["show", "eight_labels", "-o", str(tmp_path / "h3.csv")]) == 2
    assert "save it as .json" in capsys.readouterr().err
    assert load(tmp_path / "h3.csv") == catalog.h3()

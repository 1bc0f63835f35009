"""The combinatorial parameters: their values, the inequalities between them, the published figures, and limits."""

import itertools
import re
from math import ceil, log2
from pathlib import Path
from random import Random

import brute_parameters as brute
import numpy as np
import pytest
from quick_seeds import seeds, slow_where

from dimsolve import HypothesisClass, InputError, Model, Result, catalog, hunt, solve_dimension, sweep, verify
from dimsolve.checker.checker import InvalidCertificate
from dimsolve.quantities.combinatorial import cuts, no_clash, parameter
from dimsolve.quantities.inequalities import RELATIONS, Bounds, tightened
from dimsolve.quantities.names import Names, read_quantity
from dimsolve.support.limits import Timer
from dimsolve.support.stopping import reached

NAMES = list(brute.DEFINITIONS)
HEXAGON = [[0, 1], [2, 1], [2, 3], [4, 3], [4, 5], [0, 5]]


def values(H, *names):
    return [solve_dimension(H, name).value for name in names]


def random_class(seed, **sizes):
    rng = Random(seed)
    labels = range(rng.choice([2, 2, 3, 4]))
    return brute.random_rows(rng, len(labels), **sizes), labels


@pytest.mark.parametrize("seed", seeds(400, 30))
def test_values_and_proofs_are_the_brute_forces(seed, monkeypatch):
    if seed % 2:  # what only larger classes would reach
        monkeypatch.setattr(cuts, "_FEWEST_FOR_THE_KERNEL", 0)
        monkeypatch.setattr(parameter, "_ALONE_SECONDS", 0)
    rows, labels = random_class(seed, most_rows=14 if seed < 300 else 22)
    H = HypothesisClass(rows, labels=labels)
    for name in brute.names_for(labels):
        result = solve_dimension(H, name)
        verdict = verify(result.certificate(upper=True), H, model=name)
        assert (result.value, verdict.lower, verdict.upper) == (brute.value(name, rows, labels),) * 3, name


@pytest.mark.parametrize("seed", seeds(300, 20))
def test_the_inequalities_hold_for_the_brute_force(seed):
    rows, labels = random_class(f"inequalities {seed}", most_rows=10)
    names = [*brute.names_for(labels), "Ldim", *["VC"] * (len(labels) == 2)]
    v = {name: brute.value(name, rows, labels) for name in names}
    most = min(len(rows[0]), len(set(map(tuple, rows))) - 1)
    assert v["Natarajan"] <= v["DS"] <= v["Graph"] <= v["Star"] <= v["Eluder"] <= most
    assert v["NCTD"] <= v["RTD"] <= v["SelfDirected"] <= v["BestOrder"] <= v["WorstOrder"] <= v["Ldim"]
    assert v["Ldim"] <= v["Proper"] <= v["Eluder"] and v["DS"] <= v["WorstOrder"]
    assert v["RTD"] <= v["TD"] <= v["Membership"] <= v["Eluder"] and v["TD"] <= v["Star"]
    assert v["HollowStar"] <= 1 + min(v["Star"], v["Proper"])
    if len(labels) == 2:
        assert v["Natarajan"] == v["DS"] == v["Graph"] == v["VC"] <= v["Threshold"] <= v["Eluder"]
        assert v["Ldim"] >= int(log2(v["Threshold"] + 1))
    for name, value in v.items():
        following = tightened({name: Bounds(value, value)}, binary=len(labels) == 2)
        assert all(following[other].lower <= v[other] <= following[other].upper for other in v)
    assert v["RTD"] == brute.rtd_of_all_parts(set(map(tuple, rows)), labels)


def test_bounds_follow_along_the_chains():
    found = tightened({"Threshold": Bounds(7, 7), "Proper": Bounds(0, 4)}, binary=True)
    assert (found["Ldim"][:2], found["HollowStar"].upper, found["NCTD"].upper) == ((3, 4), 5, 4)
    assert str(found["Ldim"].lower_by) == "Threshold <= 2^(Ldim + 1) - 2"
    assert tightened({"Graph": Bounds(3, 3)}, binary=False)["Ldim"].lower == 0
    assert len(set(map(str, RELATIONS))) == len(RELATIONS)


def test_with_more_labels_graph_may_exceed_ldim():
    cantor = [[h if h >> x & 1 else 0 for x in range(3)] for h in range(8)]
    assert values(cantor, "Graph", "Ldim") == [3, 1]


def test_warmuths_class():
    names = "VC", "Ldim", "RTD", "NCTD", "Star", "HollowStar", "Membership"
    assert values(catalog.warmuth(), *names) == [2, 3, 3, 2, 3, 4, 4]


@pytest.mark.parametrize("name", slow_where(["VC", "RTD", "NCTD"], lambda name: name == "NCTD"))
def test_chen_cheng_and_tangs_class(name):
    assert solve_dimension(catalog.chen_cheng_tang(), name).value == {"VC": 3, "RTD": 5, "NCTD": 3}[name]


@pytest.mark.parametrize("n", slow_where(range(1, 8), lambda n: n > 4))
def test_all_functions_need_half_of_the_points_without_a_clash(n):
    verdict = verify(solve_dimension(catalog.all_functions(n), "NCTD").certificate(upper=True))
    assert verdict.lower == verdict.upper == ceil(n / 2)


def test_the_hexagon():
    assert values(HEXAGON, "Natarajan", "DS") == [1, 2]


@pytest.mark.parametrize("n", slow_where(range(2, 8), lambda n: n > 5))
def test_total_orders(n):
    comparisons = {2: 1, 3: 3, 4: 5, 5: 7, 6: 10, 7: 13}[n]
    assert values(catalog.total_orders(n), "Membership", "Star", "RTD") == [comparisons, n * n // 4, n - 1]


@pytest.mark.parametrize("name", ["HollowStar", "Proper"])
def test_removing_a_row_may_raise_it(name):
    singletons = np.eye(3, dtype=int).tolist()
    assert values(singletons, name) > values([*singletons, [0, 0, 0]], name)


@pytest.mark.parametrize("name", ["TD", "RTD", "NCTD", "SelfDirected", "BestOrder", "Membership"])
def test_removing_instances_may_raise_it(name):
    """Of three bits and an indicator for each row, queries do best with the bits, and the others without them."""
    bits, indicators = np.array(list(itertools.product((0, 1), repeat=3))), np.eye(8, dtype=int)
    assert values(indicators if name == "Membership" else bits, name) > values(np.hstack([bits, indicators]), name)


@pytest.mark.parametrize("seed", seeds(60, 5))
def test_what_hunts_assume_is_true(seed):
    rows = brute.random_rows(Random(f"traits {seed}"), 2, 8, 4)
    flipped = [[1 - row[0], *row[1:]] for row in rows]
    for name in NAMES:
        quantity, value = read_quantity(name), brute.value(name, rows)
        assert value <= quantity.most(len(set(map(tuple, rows))), len(rows[0]))
        assert not quantity.ignores_label_names or brute.value(name, flipped) == value
        if quantity.never_falls_with_more_rows:
            assert all(brute.value(name, part) <= value for part in itertools.combinations(rows, len(rows) - 1) if part)


def test_renaming_the_labels_of_an_instance_changes_threshold():
    assert [values(rows, "Threshold") for rows in ([[0, 0], [1, 0], [1, 1]], [[1, 0], [0, 0], [0, 1]])] == [[2], [1]]


def test_a_hollow_star_may_use_a_label_that_no_hypothesis_has():
    wider = HypothesisClass([[0], [1]], labels=[0, 1, 2])
    assert (values([[0], [1]], "HollowStar"), solve_dimension(wider, "HollowStar").pattern.centre) == ([0], (2,))
    with pytest.raises(InvalidCertificate, match="the value depends on the labels"):
        verify(solve_dimension(wider, "HollowStar").certificate(), [[0], [1]])


@pytest.mark.parametrize("name", NAMES)
def test_a_class_that_does_not_fit_is_refused_by_name(name):
    with pytest.raises(InputError, match=f"^{name} is for classes with one label in each cell; this one has sets"):
        solve_dimension(catalog.h3(), name)
    with pytest.raises(InputError, match=f"^{name} .* has undefined cells"):
        solve_dimension(HypothesisClass([[0, "*"], [1, 1]], undefined="*"), name)


def test_threshold_takes_any_two_labels_and_no_more():
    assert values([["no", "no"], ["yes", "no"], ["yes", "yes"]], "Threshold") == [2]
    with pytest.raises(InputError, match="Threshold is for classes with two labels; this one has 6"):
        solve_dimension(HEXAGON, "Threshold")


@pytest.mark.slow
def test_patterns_and_games_may_be_longer_than_pythons_stack():
    n = 1100
    assert values(catalog.thresholds(n), "Threshold", "Eluder", "RTD", "SelfDirected") == [n, n, 1, 1]
    singletons = np.eye(n, dtype=np.uint8)
    assert values(singletons, "Star", "HollowStar", "Membership", "Proper") == [n - 1, n, n - 1, n - 1]


@pytest.mark.parametrize("name", NAMES)
def test_a_memory_limit_leaves_true_bounds(name):
    H = catalog.warmuth()
    value = solve_dimension(H, name).value
    results = [solve_dimension(H, name, memory_limit=size) for size in (1, 4000, 8000)]
    assert all(result.lower <= value <= result.upper for result in results)
    assert results[0].stopped == "memory" and all(result.stopped in (None, "memory") for result in results)


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_ctrl_c_stops_a_long_search_and_keeps_its_bounds(name, ctrl_c):
    H = catalog.random_binary(4000, 300)
    with ctrl_c(0.5):
        try:
            solve_dimension(H, name)
        except KeyboardInterrupt as interrupt:
            result = reached(interrupt, Result)
            raise
    assert result.stopped == "interrupt" and result.lower < result.upper


def test_a_proper_strategy_counts_a_repeated_instance_once():
    H = [[*row, *row] for row in itertools.product((0, 1), repeat=2)]
    assert verify(solve_dimension(H, "Proper").certificate()).upper == 2


def test_a_stopped_result_has_a_certificate():
    H = catalog.total_orders(4)
    for name in NAMES:
        result, value = solve_dimension(H, name, time_limit=0), solve_dimension(H, name).value
        verdict = verify(result.certificate(upper=True), H)
        assert result.lower <= verdict.lower <= value <= verdict.upper <= result.upper


@pytest.mark.parametrize("method", ["_by_backtracking", "_by_sat", "_by_integer_program"])
@pytest.mark.parametrize("seed", seeds(30, 3))
def test_each_method_alone_finds_nctd(seed, method):
    rng = Random(seed)
    rows = rng.sample(list(itertools.product(range(2 + seed % 2), repeat=4 - seed % 2)), rng.randint(4, 12))
    value = brute.value("NCTD", rows)
    fewer, enough = (getattr(no_clash, method)(np.array(rows), most, 1, Timer()) for most in (value - 1, value))
    assert fewer is None and max(map(len, enough)) == value
    for (f, its_set), (g, other_set) in itertools.combinations(zip(rows, enough, strict=True), 2):
        assert brute.where(f, g) & {*its_set, *other_set}


class Star(Model):
    """A user's model that happens to have a parameter's name. Every round is free."""

    def outcomes(self, truth, prediction):
        yield truth, 0


def test_a_users_model_keeps_a_parameters_name():
    H = catalog.warmuth()
    result = solve_dimension(H, Star())
    assert (result.model, result.value) == ("Star", 0)
    with pytest.raises(InvalidCertificate, match="a model of its own"):
        verify(result.certificate(), model="Star")
    with pytest.raises(InputError, match="Star names both"):
        Names().read_all(["Star", Star()])


@pytest.mark.slow
def test_a_users_model_is_meant_in_hunts_and_sweeps():
    assert hunt("Star > 0", models=[Star()], hypotheses=2, instances=1, workers=1).none_exists
    assert [cell.value for cell in sweep("thresholds", {"n": [3]}, Star(), workers=1).cells] == [0]


def test_the_manuals_separating_classes_have_their_values():
    page = (Path(__file__).parents[2] / "docs" / "parameters.md").read_text("utf-8")
    lines = re.findall(r"^\| `(\w+) < (\w+)` \| (\d), (\d) \| `([\d ]+)` \|$", page, re.M)
    assert len(lines) == 20
    for smaller, larger, low, high, words in lines:
        rows = [list(map(int, word)) for word in words.split()]
        labels = sorted({0, 1}.union(*rows))
        assert [brute.value(name, rows, labels) for name in (smaller, larger)] == [int(low), int(high)]

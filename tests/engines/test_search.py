"""The kernel on classes of many words, where it repacks, prunes and uses threads."""

from itertools import combinations, permutations, product
from random import Random

import pytest
from brute import reference
from own_models import Apple, Silent
from quick_seeds import seeds, slow_where

from dimsolve import HypothesisClass, Solver, catalog, solve_dimension, verify
from dimsolve.engines.base import SWITCHES


def sets(rng, hypotheses, instances, labels, size):
    return [[frozenset(rng.sample(range(labels), size)) for _ in range(instances)] for _ in range(hypotheses)]


def points(rng, hypotheses, instances, labels):
    return [[rng.randrange(labels) for _ in range(instances)] for _ in range(hypotheses)]


def balls(bits):
    return [{z for z in range(1 << bits) if (y ^ z).bit_count() <= 1} for y in range(1 << bits)]


def thinned(rng, rows):
    """Most of a structured class, so that its symmetries are nearly but not quite there."""
    return rng.sample(rows, len(rows) - rng.choice([0, 1, 5, len(rows) // 8]))


def intervals(n):
    return [[int(a <= x < b) for x in range(n)] for a, b in combinations(range(n + 1), 2)]


def orders(n):
    return [[int(p[a] < p[b]) for a, b in combinations(range(n), 2)] for p in permutations(range(n))]


FAMILIES = {
    "sparse": lambda rng: ("Ldim", [[int(rng.random() < 0.2) for _ in range(11)] for _ in range(600)], {}),
    "intervals": lambda rng: ("Ldim", thinned(rng, intervals(rng.randint(16, 24))), {}),
    "orders": lambda rng: ("Ldim", thinned(rng, orders(5)), {}),
    "multiclass": lambda rng: ("Ldim", points(rng, rng.randint(100, 400), 7, 3), {}),
    "grid": lambda rng: ("Ldim", thinned(rng, [list(row) for row in product(range(3), repeat=5)]), {}),
    "many cells": lambda rng: ("LDset", sets(rng, 300, 4, 9, 2), {}),
    "set": lambda rng: ("LDset", sets(rng, rng.randint(100, 400), 6, 3, 2), {}),
    "known": lambda rng: ("LDknown", sets(rng, rng.randint(70, 200), 6, 4, 2), {}),
    "known, many cells": lambda rng: ("LDknown", sets(rng, 140, 3, 9, 2), {}),
    "unknown": lambda rng: ("LDunknown", sets(rng, rng.randint(70, 140), 5, 3, 2), {}),
    "unknown, cells meet": lambda rng: ("LDunknown", sets(rng, rng.randint(20, 70), 4, 5, 3), {}),
    "unknown, many labels": lambda rng: ("LDunknown", sets(rng, 20, 3, rng.choice([9, 20]), 5), {}),
    "offsets": lambda rng: ("LDunknown", sets(rng, 70, 4, 4, 2), {"offsets": [rng.randrange(3) for _ in range(70)]}),
    "horizon": lambda rng: ("LDunknown", sets(rng, 70, 5, 3, 2), {"horizon": rng.randint(3, 4)}),
    "balls": lambda rng: ("SLdim", points(rng, rng.randint(20, 80), 3, 8), {"family": balls(3)}),
}


def proved(result, upper=True):
    certificate = result.certificate(upper)
    verdict = verify(certificate, certificate.H)
    return verdict.lower, verdict.upper


@pytest.mark.parametrize("family", slow_where(FAMILIES, lambda name: name not in ("grid", "set", "known", "horizon")))
def test_wide_classes_match_the_reference(family):
    model, rows, options = FAMILIES[family](Random(family))
    result = solve_dimension(rows, model, engine="search", **options)
    assert result.value == reference(rows, model, **options)
    assert proved(result) == (result.value, result.value)


@pytest.mark.parametrize("seed", seeds(3, quick=1))
@pytest.mark.parametrize("family", FAMILIES)
def test_no_switch_changes_a_value(family, seed):
    model, rows, options = FAMILIES[family](Random(seed))
    value = solve_dimension(rows, model, engine="search", without=SWITCHES, threads=1, **options).value
    for without in [(), ("avx512", "avx2"), *SWITCHES]:
        result = solve_dimension(rows, model, engine="search", without=without, **options)
        assert result.value == value, without
        if seed == 0:
            assert proved(result) == (value, value)


@pytest.mark.parametrize("family", FAMILIES)
def test_version_spaces_share_a_memo_safely(family):
    rng = Random(family)
    model, rows, options = FAMILIES[family](rng)
    options.pop("offsets", None)
    shared = Solver(rows, model, engine="search", **options)
    for _ in range(25):
        kept = rng.sample(range(len(rows)), rng.randint(1, len(rows)))
        alone = solve_dimension([rows[h] for h in kept], model, engine="search", without=SWITCHES, **options)
        assert shared.dimension(kept).value == alone.value


LONG = {
    "split": lambda rng: ("Ldim", [[int(rng.random() < 0.15) for _ in range(60)] for _ in range(3000)], {}),
    "cover": lambda rng: ("LDset", sets(rng, 2500, 14, 4, 2), {}),
    "revealed": lambda rng: ("LDknown", sets(rng, 800, 16, 4, 2), {}),
    "offset": lambda rng: ("LDunknown", sets(rng, 45, 9, 5, 3), {}),
    "family": lambda rng: ("SLdim", points(rng, 150, 8, 16), {"family": balls(4)}),
}


@pytest.mark.parametrize("shape", LONG)
def test_no_thread_count_or_memo_size_changes_a_value(shape):
    model, rows, options = LONG[shape](Random(1))
    value = solve_dimension(rows, model, threads=1, **options).value
    for threads, memory in [(2, None), (5, None), (3, 20_000), (1, 1)]:
        result = solve_dimension(rows, model, threads=threads, memory_limit=memory, **options)
        assert result.value == value
        assert result.stats["memo bytes"] <= max(memory or 2 << 30, 128)
        assert proved(result, upper=not memory) == (value, None if memory else value)


@pytest.mark.parametrize("shape", LONG)
def test_one_thread_gives_the_same_proofs_each_time(shape, tmp_path):
    model, rows, options = LONG[shape](Random(2))
    for name in "ab":
        solve_dimension(rows, model, threads=1, **options).certificate(upper=True).save(tmp_path / f"{name}.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()


def raters(rng, count, items, readers, labels):
    """On each item a few raters allow one label, and the others allow all."""
    said = [{h: rng.randrange(labels) for h in rng.sample(range(count), readers)} for _ in range(items)]
    return [[{column[h]} if h in column else set(range(labels)) for column in said] for h in range(count)]


@pytest.mark.parametrize("without", [[], ["rows"], ["avx512"], ["avx512", "avx2"]], ids=str)
@pytest.mark.parametrize("threads", [1, 3])
def test_the_beam_finds_a_tree_in_far_fewer_states(threads, without):
    rows = raters(Random(1), 28, 100, 6, 4)
    result = solve_dimension(rows, "LDunknown", threads=threads, without=without)
    assert proved(result) == (4, 4)
    if threads == 1:
        assert (
            4 * result.stats["states"] < solve_dimension(rows, "LDunknown", threads=1, without=["beam"]).stats["states"]
        )


@pytest.mark.parametrize("seed", seeds(20, quick=4))
def test_a_beam_that_misses_changes_no_value(seed):
    """These are near the counting bound, so the two searches take many turns. Some cells are undefined."""
    rng = Random(seed)
    rows = raters(rng, rng.randint(9, 12), rng.randint(17, 40), 4, 3)
    for _ in range(5):
        rng.choice(rows)[rng.randrange(17)] = "*"
    H = HypothesisClass(rows, undefined="*")
    options = {"horizon": rng.choice([None, 5, 6]), "offsets": [rng.randrange(2) for _ in rows]}
    value = solve_dimension(H, "LDunknown", without=SWITCHES, **options).value
    assert proved(solve_dimension(H, "LDunknown", **options)) == (value, value)


def test_symmetry_settles_a_class_with_exponentially_many_states():
    family = [set(range(40)) - {y} for y in range(40)]
    assert solve_dimension([[y] for y in range(40)], "SLdim", family=family).value == 39


def test_offsets_wider_than_a_word():
    """Each hypothesis in turn can be charged or shown to be the target, so the offsets spread over 70 levels."""
    rows = [[{int(x == h)} for x in range(70)] for h in range(71)]
    assert solve_dimension(rows, "LDunknown", offsets=range(71)).value == 70
    assert solve_dimension(rows, "LDunknown", offsets=[*range(70), 69]).value == 70


@pytest.mark.parametrize("model", ["Ldim", "LDset", "LDunknown"])
def test_the_tree_of_a_wide_class_keeps_its_names(model, tmp_path):
    rows = {f"h{h}": row for h, row in enumerate(product("ab", *[range(2)] * 11))}
    result = solve_dimension(rows, model)
    result.certificate().save(tmp_path / "tree.json")
    assert verify(tmp_path / "tree.json", rows).lower == 12
    assert {node.witness for node in result.tree.nodes() if node.is_leaf} == set(rows)


@pytest.mark.parametrize(
    ("H", "model", "options"),
    [
        pytest.param(catalog.random_binary(130, 9), "Ldim", {"lies": 1}, marks=pytest.mark.slow),
        pytest.param(catalog.random_multiclass(70, 5, 4), "Ldim", {"lies": 2}, marks=pytest.mark.slow),
        (catalog.random_multiclass(66, 3, 4), "ListLdim", {"list_size": 2, "lies": 2}),
        (catalog.random_multiclass(5, 3, 3), "BLdim", {"lies": 1}),
        (catalog.constants(13), "ListLdim", {"list_size": 2, "lies": 1}),  # more predictions than fit in a word
        (catalog.random_binary(70, 4), Apple(), {}),
        (catalog.random_binary(70, 7), Apple(), {"horizon": 3}),
        (catalog.random_multiclass(70, 7, 3), Silent(), {"horizon": 3}),
    ],
)
def test_the_general_search_agrees_with_sat_and_the_checker(H, model, options):
    value = solve_dimension(H, model, engine="sat", **options).value
    for threads in 1, 3:
        result = solve_dimension(H, model, engine="search", threads=threads, memory_limit=1 << 22, **options)
        assert result.value == value > 1
        assert proved(result) == (value, value)

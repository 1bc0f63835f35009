"""Bandit feedback, lists, lies, partial classes and users' models, against a brute force and against each other."""

import math
from contextlib import suppress
from fractions import Fraction
from itertools import count
from random import Random

import brute_rounds
import pytest
from own_models import (
    KINDS,
    PRICED_KINDS,
    Apple,
    Bandit,
    FromFamily,
    Known,
    OneLie,
    Pairs,
    ShownLabel,
    random_question,
    true_value,
)
from quick_seeds import seeds
from strategies import random_problem

from dimsolve import (
    HypothesisClass,
    InputError,
    LimitReached,
    Model,
    Solver,
    catalog,
    encode,
    families,
    solve_dimension,
    verify,
)
from dimsolve.support.limits import Timer

WAYS = [
    {"engine": "search"},
    {"engine": "sat"},
    {"engine": "cpsat"},
    {"engine": "search", "without": ["helly", "relaxation", "last-levels"]},
    {"engine": "sat", "block_depth": 2},
]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", seeds(40, quick=6))
def test_values_trees_and_strategies_agree_with_the_brute_force(kind, seed, tmp_path):
    H, model, options, rows, game = question = random_question(kind, seed)
    expected = true_value(question)
    for way in WAYS:
        if "block_depth" in way and (game.lies or kind in PRICED_KINDS):
            continue
        result = solve_dimension(H, model, **options, **way)
        told = (lambda y: (y, True)) if model == "LDknown" else lambda y: y
        assert result.value == expected <= brute_rounds.forced(result.tree, rows, game, options.get("offsets"), told)
        assert result.tree.depth <= options.get("horizon", math.inf)
        result.certificate(upper=True).save(tmp_path / "c.json")
        verdict = verify(tmp_path / "c.json", H, model=model)
        assert (verdict.lower, verdict.upper) == (expected, expected)


@pytest.mark.slow
def test_the_random_questions_are_not_trivial():
    for kind in KINDS:
        values = {true_value(random_question(kind, seed)) for seed in range(40)}
        assert {1, 2} <= values and (math.inf in values) == (kind in ("drawn", "written", *PRICED_KINDS))


@pytest.mark.parametrize("seed", range(15))
def test_the_reductions(seed):
    rng = Random(seed)
    hypotheses, instances, labels = rng.randint(20, 70), rng.randint(3, 6), rng.randint(3, 5)
    H = catalog.random_multiclass(hypotheses, instances, labels, seed)

    def value(model, **options):
        return solve_dimension(H, model, **options).value

    assert value("bandit") == value("SLdim", family=families.co_singletons(labels)) == value(Bandit())
    for m in (1, 2, 3):
        scale = Fraction(m, m + 1)
        assert value("list", list_size=m) == value("MSdim", family=families.singletons(labels), gamma=scale)
    assert value("ListLdim", list_size=2) == value(Pairs())
    assert value("Ldim", lies=1) == value(OneLie()) == value("ListLdim", list_size=1, lies=1) > value("Ldim", lies=0)
    assert solve_dimension(HypothesisClass(H.rows, undefined="*"), "Ldim").value == value("Ldim")


@pytest.mark.parametrize("seed", seeds(12, quick=4))
@pytest.mark.parametrize("name", ["Ldim", "LDset", "LDknown", "LDunknown", "SLdim"])
def test_a_built_in_model_restated_gives_the_same_value(name, seed, tmp_path):
    rng = Random(seed)
    rows, options = random_problem(rng, name, rng.randint(8, 40), rng.randint(2, 6), rng.randint(2, 5))
    H = HypothesisClass(rows, **options)
    own = FromFamily(H.family) if H.family else {"LDset": Model, "LDknown": Known}.get(name, ShownLabel)()
    game = {"horizon": rng.choice([None, None, 2])}
    if name == "LDunknown" and seed % 2:
        game["offsets"] = [rng.choice([0, 0, 1, 2]) for _ in rows]
    result = solve_dimension(H, own, **game, engine=rng.choice(["search", "sat"]))
    result.certificate(upper=True).save(tmp_path / "c.json")
    assert result.value == verify(tmp_path / "c.json", H, model=own).upper == solve_dimension(H, name, **game).value


@pytest.mark.parametrize("k", [0, 1, 2, 7, 60])
def test_lies_on_the_smallest_classes(k, tmp_path):
    assert solve_dimension(HypothesisClass([[0]], labels=[0, 1]), "Ldim", lies=k).value == k
    assert solve_dimension([[0]], "Ldim", lies=k).value == 0  # there is no other label to show
    solve_dimension([[0], [1]], "Ldim", lies=k).certificate(upper=True).save(tmp_path / "c.json")
    assert verify(tmp_path / "c.json").upper == verify(tmp_path / "c.json").lower == 2 * k + 1


def test_bandit_feedback_neither_halves_nor_asks_once():
    assert [solve_dimension(catalog.constants(n), "BLdim").value for n in (1, 2, 3, 40)] == [0, 1, 2, 39]


def test_a_wide_class_with_lies_and_version_spaces():
    solver = Solver(catalog.thresholds(130), "Ldim", lies=1)
    assert solver.dimension().value == solve_dimension(catalog.thresholds(130), OneLie()).value == 10
    assert [solver.dimension(space).value for space in ([], [70], [3, 129])] == [-1, 1, 3]


def test_an_undefined_cell_is_no_label():
    rows = [[0, "*"], ["*", 0], [1, 1]]
    partial, total = HypothesisClass(rows, undefined="*"), HypothesisClass(rows, labels=[0, 1, "*"])
    assert [solve_dimension(H, "BLdim").value for H in (partial, total)] == [1, 2]


@pytest.mark.parametrize("seed", range(10))
def test_msdim_of_a_partial_class(seed, tmp_path):
    H, _, _, rows, _ = random_question("ListLdim", seed)
    result = solve_dimension(H, "MSdim", family=families.singletons(H.labels), gamma="2/3")
    result.certificate(upper=True).save(tmp_path / "c.json")
    expected = brute_rounds.value(rows, brute_rounds.built_in("ListLdim", H.labels, list_size=2))
    assert result.value == verify(tmp_path / "c.json").upper == expected


@pytest.mark.parametrize("kind", ["BLdim", "ListLdim", "partial", "written"])
@pytest.mark.parametrize("seed", range(8))
def test_the_whole_formula_is_satisfiable_up_to_the_value(kind, seed, tmp_path):
    H, model, options, _, game = question = random_question(kind, seed)
    if game.lies:
        with pytest.raises(InputError, match="cannot count lies"):
            encode(H, model, 1, **options)
        return
    expected = true_value(question)
    for depth in (1, 2):
        assert encode(H, model, depth, **options).refute(tmp_path / "proof") == (expected < depth)


@pytest.mark.parametrize(
    ("rows", "model", "options", "message"),
    [
        ([[0]], "ListLdim", {}, "ListLdim needs list_size"),
        ([[0]], "ListLdim", {"list_size": 0}, "list_size must be a whole number of at least 1"),
        ([[0]], "Ldim", {"list_size": 2}, "list_size is for ListLdim, not Ldim"),
        ([[{0, 1}]], "ListLdim", {"list_size": 2}, "needs one label in each cell"),
        ([[0]], "LDset", {"lies": 1}, "lies belong to Ldim, BLdim and ListLdim, not LDset"),
        ([[0]], Bandit(), {"lies": 1}, "lies belong to"),
        ([[0]], "Ldim", {"lies": -1}, "lies must be a whole number"),
        ([[0]], "Ldim", {"lies": True}, "lies must be a whole number"),
        ([[0]], "Ldim", {"lies": 501}, "the limit of 500"),
        ([[{0, 1}]], "BLdim", {"lies": 1}, "a lie replaces the target's one label"),
        ([[0], [1]], "Ldim", {"lies": 1, "block_depth": 2}, "cannot count lies"),
        ([[0]], "BLdim", {"offsets": [1]}, "offsets belong to"),
        ([[y] for y in range(60)], "ListLdim", {"list_size": 9}, "too many predictions"),
    ],
)
def test_options_that_make_no_sense_are_refused(rows, model, options, message):
    with pytest.raises(InputError, match=message):
        solve_dimension(rows, model, **options)


@pytest.mark.parametrize("engine", ["search", "sat"])
@pytest.mark.parametrize(
    ("model", "options"), [("BLdim", {}), ("list", {"list_size": 2}), ("Ldim", {"lies": 1}), (Apple(), {})]
)
def test_a_stop_at_any_poll_never_becomes_a_value(model, options, engine, monkeypatch):
    H = catalog.random_multiclass(12, 3, 2 if isinstance(model, Apple) else 3)
    value, stops = solve_dimension(H, model, **options).value, 0
    for last in (int(1.7**i) for i in range(14)):
        polls, solver = count(1), Solver(H, model, engine=engine, **options)

        def check(timer, polls=polls, last=last):
            if next(polls) >= last:
                raise LimitReached("time")

        with monkeypatch.context() as patch, suppress(LimitReached):
            patch.setattr(Timer, "check", check)
            patch.setattr("dimsolve.games.building._shared", {})
            result = solver.dimension()
            assert result.lower <= value <= result.upper
            stops += not result.exact
        assert solver.dimension().value == value
    assert stops or (isinstance(model, Apple) and engine == "search")  # there the polls end with the table


def test_the_general_search_heeds_the_time_limit_and_ctrl_c(ctrl_c):
    H = catalog.random_binary(3000, 300, 0.2)
    result = solve_dimension(H, "Ldim", lies=3, time_limit=0.3)
    assert (result.value, result.stopped) == (None, "time")
    with ctrl_c(0.3):
        solve_dimension(H, "Ldim", lies=3)

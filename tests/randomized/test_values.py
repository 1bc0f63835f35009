"""Expected mistakes and minimax regret: known figures, a brute force, and what is refused."""

import sys
from fractions import Fraction
from functools import cache
from itertools import product
from math import comb
from random import Random

import brute_streams
import own_models
import pytest
from brute import parse
from quick_seeds import seeds
from randomized_questions import KINDS, random_question

from dimsolve import (
    HypothesisClass,
    InputError,
    Model,
    catalog,
    expected_mistakes,
    minimax_regret,
    solve_dimension,
    verify,
)
from dimsolve.quantities.randomized import programs, sequences, states

H3, PMB = catalog.h3(), ("LDset", "LDknown", "LDunknown")


@pytest.mark.parametrize("seed", seeds(14, quick=2))
@pytest.mark.parametrize("kind", KINDS)
def test_the_value_its_proofs_and_its_learner_match_the_brute_force(kind, seed, tmp_path, monkeypatch):
    if seed % 2:  # what is otherwise kept for larger games
        monkeypatch.setattr(states, "_PATIENCE", 1)
        monkeypatch.setattr(programs, "_FEW_NODES", 0)
        monkeypatch.setattr(sequences, "_FEWEST_ROWS", 3)
    question = random_question(kind, seed, work=6000)
    result = question.solve()
    assert type(result.value) is Fraction and result.stopped is None
    assert float(result.value) == pytest.approx(brute_streams.value(*question.for_brute), abs=1e-7)
    assert brute_streams.worst_case(*question.for_brute, result.learner()) == result.value
    (certificate := result.certificate(upper=True)).save(tmp_path / "proof.json")
    verdict = verify(tmp_path / "proof.json", question.H, model=question.model)
    assert verdict == certificate.claim and verdict.lower == verdict.upper == result.value


@pytest.mark.parametrize("model", PMB)
def test_the_expected_mistakes_on_h3(model):
    assert {expected_mistakes(H3, model, horizon=T).value for T in (1, 2, 3, 1000)} == {Fraction(1, 3)}


@pytest.mark.slow
def test_the_regret_on_h3_with_set_valued_feedback():
    assert {minimax_regret(H3, "LDset", horizon=T).value for T in (*range(1, 21), 50, 100)} == {Fraction(1, 3)}


def test_the_regret_on_h3_with_mistake_known_feedback():
    assert {minimax_regret(H3, "LDknown", horizon=T).value for T in range(1, 5)} == {Fraction(1, 3)}


@pytest.mark.slow
def test_the_regret_on_h3_with_mistake_unknown_feedback():
    values = [minimax_regret(H3, "LDunknown", horizon=T).value for T in range(1, 9)]
    assert list(map(str, values[:7])) == ["1/3", "4/9", "3/5", "4/5", "11/12", "21/20", "35/29"]
    assert [round(float(v), n) for v, n in zip(values[4:], (3, 2, 4, 4), strict=True)] == [0.917, 1.05, 1.2069, 1.3293]
    assert all(value > Fraction(T, 9) for T, value in enumerate(values, 1))


@pytest.mark.parametrize(
    ("text", "values"),
    [("0 0, 02 1, 1 0, 1 2", ["5/6", "1", "1"]), ("0 0 1, 1 2 1, 012 1 0, 012 1 1", ["5/6", "5/6", "1"])],
)
def test_the_classes_that_separate_the_models(text, values):
    assert [str(expected_mistakes(parse(text), model, horizon=3).value) for model in PMB] == values


@pytest.mark.parametrize("T", [*range(1, 12), 120])
def test_the_regret_of_two_constants(T):
    assert minimax_regret([[0], [1]], "Ldim", horizon=T).value == Fraction(T * comb(T - 1, (T - 1) // 2), 2**T)


def test_a_round_without_a_mistake_may_still_be_played():
    cube = list(product((0, 1), repeat=2))
    assert expected_mistakes(cube, "Ldim").value == expected_mistakes(cube, "Ldim", horizon=2).value == 1


def plain_recursion(rows, horizon):
    """The adversary shows one of j labels at random, which any learner misses with chance 1 - 1/j."""

    @cache
    def value(live, rounds):
        best = Fraction(0)
        for x in range(len(rows[0])) if rounds else ():
            parts = [frozenset(row for row in live if row[x] == y) for y in {row[x] for row in live} - {"*"}]
            later = sorted((value(part, rounds - 1) for part in parts if len(parts) > 1), reverse=True)
            best = max([best, *(1 + (sum(later[:j]) - 1) / j for j in range(2, len(later) + 1))])
        return best

    return value(frozenset(rows), horizon or float("inf"))


@pytest.mark.parametrize("seed", seeds(40, quick=3))
def test_the_randomised_littlestone_dimension(seed, tmp_path):
    rng = Random(seed)
    labels = rng.choice([[0, 1], [0, 0, 0, 1], [0, 0, 0, 1, 2], [0, 0, 1, "*"]])
    rows = [tuple(rng.choice(labels) for _ in range(8)) for _ in range(rng.randint(5, 30))]
    if seed < 8:
        named = (catalog.intervals(7 + seed // 2), catalog.total_orders(4))[seed % 2].rows
        columns = rng.sample(range(len(named[0])), len(named[0]))
        rows = [tuple(row[x] for x in columns) for row in rng.sample(named, len(named) - seed // 2)]
    H, horizon = HypothesisClass(rows, undefined="*"), rng.choice([None, None, 3, 5])
    result = expected_mistakes(H, "Ldim", horizon=horizon)
    assert result.value == plain_recursion(rows, horizon)
    d = solve_dimension(H, "Ldim", horizon=horizon).value
    assert Fraction(d, 2) <= result.value <= d
    result.certificate(upper=True).save(tmp_path / "proof.json")
    assert verify(tmp_path / "proof.json", H).upper == result.value


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_long_horizons_cost_nothing_where_an_instance_is_of_use_once(seed):
    rows = [*catalog.random_multilabel(7, 2, 3, 2, seed=seed).rows, [frozenset([0]), frozenset([seed % 3])]]
    for model in PMB:
        brute = brute_streams.value(rows, brute_streams.built_in(model, rows, range(3)), 3, False)
        assert float(expected_mistakes(rows, model, horizon=10**6).value) == pytest.approx(brute, abs=1e-7)


def test_symmetry_changes_no_value(monkeypatch):
    games = [(catalog.constants(4), "Ldim", 12), (catalog.hamming_constants(2, 2), "SLdim", 8), (H3, "LDunknown", 5)]
    values = [minimax_regret(H, model, horizon=T).value for H, model, T in games]
    monkeypatch.setattr("dimsolve.quantities.randomized.arrays.fits_a_search", lambda game: False)
    assert [minimax_regret(H, model, horizon=T).value for H, model, T in games] == values


def test_many_labels_need_no_list_of_all_sets():
    H = HypothesisClass(H3.rows, labels=range(40))
    assert minimax_regret(H, "LDunknown", horizon=2).value == Fraction(4, 9)
    with pytest.raises(InputError, match="every set of labels, so the limit is 12 labels, not 40"):
        minimax_regret(H, "LDknown", horizon=2)


def test_regret_is_negative_if_every_hypothesis_always_loses():
    H = HypothesisClass([[0]], labels=[0, 1])
    assert minimax_regret(H, "SLdim", family=[{1}], horizon=3).value == -3
    assert expected_mistakes(H, "SLdim", family=[{1}], horizon=3).value == 0


def test_no_rounds():
    for model in PMB:
        result = minimax_regret(H3, model, horizon=0)
        assert (
            result.value == 0 and result.adversary().finished and sum(result.learner().distribution("x").values()) == 1
        )


@pytest.mark.slow
def test_a_value_may_have_more_digits_than_python_prints(tmp_path):
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(640)
    try:
        result = expected_mistakes(HypothesisClass([[0]], labels=[0, 1]), "Ldim", horizon=2300, lies=1)
        assert result.value == 1 - Fraction(1, 2**2300)
        assert str(result) == "expected_mistakes(Ldim(lies 1), 2300) = 0.999999999..."
        result.certificate(upper=True).save(tmp_path / "proof.json")
        assert (verdict := verify(tmp_path / "proof.json")).lower == result.value and "= 0.9" in str(verdict)
    finally:
        sys.set_int_max_str_digits(limit)


class Nothing(Model):
    def truths(self, cell, labels):
        return []


@pytest.mark.parametrize(
    ("solve", "H", "model", "options", "message"),
    [
        (expected_mistakes, [[0], [1], [2]], "BLdim", {}, "BLdim need a horizon.*does not end by itself"),
        (expected_mistakes, [[0], [1]], "Ldim", {"lies": 1}, "Ldim with lies need a horizon"),
        (expected_mistakes, H3, "Ldim", {"horizon": 1}, "one label in each cell"),
        (expected_mistakes, catalog.eight_labels(), "MSdim", {"horizon": 1}, "MSdim has a scale.*SLdim"),
        (expected_mistakes, H3, own_models.Known(), {"horizon": 1}, "Known has no game against a stream"),
        (expected_mistakes, H3, "LDset", {"horizon": 1, "family": [{1}]}, "a family belongs to"),
        (expected_mistakes, [[y] for y in range(3000)], "Ldim", {}, "too large.*5,000,000 pairs"),
        (minimax_regret, H3, "LDset", {"horizon": None}, "needs a horizon"),
        (minimax_regret, H3, "LDset", {"horizon": -1}, "horizon must be a whole number"),
        (minimax_regret, H3, "LDset", {"horizon": 10**7}, "horizon is too large"),
        (minimax_regret, H3, "LDset", {"horizon": 1, "time_limit": -1}, "time_limit"),
        (minimax_regret, H3, "LDset", {"horizon": 1, "memory_limit": "1GB"}, "memory_limit"),
        (minimax_regret, [[0], [1]], own_models.OneLie(), {"horizon": 1}, "OneLie cannot have lies"),
        (minimax_regret, [[0], [1]], Nothing(), {"horizon": 1}, "no stream"),
    ],
)
def test_refusals(solve, H, model, options, message):
    with pytest.raises(InputError, match=message):
        solve(H, model, **options)

"""Games that end by themselves, and lower bounds that hold on at longer horizons."""

import csv
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import brute_streams
import pytest
from randomized_questions import random_question

from dimsolve import HypothesisClass, InputError, LimitReached, catalog, expected_mistakes, sweep, verify
from dimsolve.quantities.randomized import solving


@pytest.mark.parametrize("seed", [*range(5), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(5, 30))])
@pytest.mark.parametrize("kind", ["LDset", "LDknown", "LDunknown", "ListLdim"])
def test_without_a_horizon_the_value_is_that_of_long_games_and_is_proved(kind, seed):
    question = random_question(kind, seed)._replace(regret=False)
    result = question.solve(horizon=None)
    width = len(question.H.instances)
    assert result.horizon is None and result.value == question.solve(horizon=width + 2).value
    assert float(result.value) == pytest.approx(brute_streams.value(question.rows, question.game, width, False))
    verdict = verify(result.certificate(upper=True), question.H)
    assert (verdict.lower, verdict.upper, verdict.horizon) == (result.value, result.value, None)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", ["SLdim", "BLdim", "own", "costs"])
def test_any_other_game_is_refused_or_has_a_proof_for_streams_of_any_length(kind, seed):
    question = random_question(kind, seed)._replace(regret=False)
    try:
        result = question.solve(horizon=None)
    except InputError as error:
        assert "does not end by itself" in str(error)
    else:
        verdict = verify(result.certificate(upper=True), question.H)
        assert verdict.lower == verdict.upper == question.solve(horizon=len(question.H.instances) + 1).value


@pytest.mark.parametrize("model", ["LDset", "LDknown", "LDunknown"])
def test_a_stopped_game_without_a_horizon_proves_its_bounds(model, monkeypatch):
    stop_from(2, monkeypatch)
    H = catalog.three_apart()
    result = expected_mistakes(H, model)
    verdict = verify(result.certificate(upper=True), H)
    assert (verdict.lower, verdict.upper) == (result.lower, result.upper) and 0 < result.lower < result.upper


def stop_from(length, monkeypatch, asked=lambda horizon: True):
    """Let the memory run out in games of this length, or in all games that are solved for some horizons."""
    method = solving._method

    def limited(game, horizon):
        def solve(rounds, timer):
            if rounds >= length and asked(horizon):
                raise LimitReached("memory")
            return method(game, horizon)(rounds, timer)

        return solve

    monkeypatch.setattr(solving, "_method", limited)


def run(source, model, horizons, **options):
    with ThreadPoolExecutor(1) as executor:
        return sweep(source, {"horizon": horizons}, model, executor=executor, **options)


def test_a_sweep_carries_a_lower_bound_with_its_proof(tmp_path, monkeypatch):
    stop_from(2, monkeypatch, lambda horizon: horizon > 3)
    options = {"certificates": tmp_path / "proofs", "log": tmp_path / "log", "claim": "minimax_regret(LDunknown) > 1/2"}
    table = run("h3", "minimax_regret(LDunknown)", [9, 3, 5], **options)
    assert [(cell.lower, cell.stopped) for cell in table.cells] == [
        (Fraction(3, 5), stopped) for stopped in ("memory", None, "memory")
    ]
    assert all(cell.proved for cell in table.cells) and table.claim.holds and table.claim.proved
    with open(tmp_path / "proofs" / "table.csv", encoding="utf-8-sig", newline="") as file:
        assert {line["lower"] for line in csv.DictReader(file)} == {"'3/5"}
    checker = [sys.executable, "-I", "-S", tmp_path / "proofs" / "checker.py", tmp_path / "proofs"]
    assert "holds at all 3 points" in subprocess.run(checker, capture_output=True, text=True, check=True).stdout
    logged = (tmp_path / "log").read_text()
    assert run("h3", "minimax_regret(LDunknown)", [9, 3, 5], **options).cells == table.cells
    assert (tmp_path / "log").read_text() == logged


def test_regret_that_may_fall_is_not_carried(monkeypatch):
    H = HypothesisClass([["*"]], labels=[0, 1], undefined="*")  # it loses every round, and the learner half of them
    assert [cell.value for cell in run(H, "minimax_regret(Ldim)", [1, 4]).cells] == [Fraction(-1, 2), -2]
    stop_from(1, monkeypatch, lambda horizon: horizon > 1)
    assert run(H, "minimax_regret(Ldim)", [1, 4]).cells[1].lower <= -2

"""A limit gives proved bounds and never a value."""

import math
from fractions import Fraction

import pytest
from brute import parse

from dimsolve import HypothesisClass, LimitReached, catalog, expected_mistakes, minimax_regret, verify
from dimsolve.encodings.solvers.linear import Point, Program
from dimsolve.support.limits import Timer

H3, SEPARATING = catalog.h3(), parse("0 0 1, 1 2 1, 012 1 0, 012 1 1")
GAPS = HypothesisClass([[0, "*"], [1, 1], ["*", "*"]], undefined="*")
GAMES = {
    "pruned": (expected_mistakes, catalog.intervals(7), "Ldim", None),
    "backward": (minimax_regret, catalog.constants(3), "Ldim", 9),
    "a hypothesis that always loses": (minimax_regret, GAPS, "Ldim", 7),
    "family": (expected_mistakes, catalog.co_singleton_constants(4), "SLdim", 7),
    "hidden regret": (minimax_regret, H3, "LDunknown", 5),
    "hidden mistakes": (expected_mistakes, SEPARATING, "LDunknown", 5),
    "sequences": (minimax_regret, parse("0 0, 0 1, 12 2"), "LDknown", 2),
    "bandit": (expected_mistakes, catalog.constants(3), "BLdim", 3),
}


def assert_proved(result, H, value, path):
    assert result.lower <= value <= result.upper
    assert (result.value, result.stopped is None) == ((value, True) if result.exact else (None, False))
    result.certificate(upper=True).save(path)
    verdict = verify(path, H)
    assert (verdict.lower, verdict.upper) == (result.lower, result.upper)


@pytest.mark.parametrize("once", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", GAMES)
def test_a_stop_at_any_poll_leaves_bounds_with_proofs(name, once, monkeypatch, tmp_path):
    """If only one poll fails, shorter games are solved after it."""
    solve, H, model, horizon = GAMES[name]
    state = {}

    def check(self):
        state["polls"] += 1
        if state["polls"] == state["at"] or (state["polls"] > state["at"] and not once):
            raise LimitReached("time")

    def stopped_at(at):
        with monkeypatch.context() as patched:
            state.update(polls=0, at=at)
            patched.setattr(Timer, "check", check)
            return solve(H, model, horizon=horizon)

    value, polls = stopped_at(math.inf).value, state["polls"]
    places = range(30 if horizon is None else 1, polls, 1 + polls // 25)  # without one, the model is checked first
    results = [stopped_at(at) for at in places]
    for result in results:
        assert_proved(result, H, value, tmp_path / "proof.json")
    assert any(result.stopped == "time" for result in results)
    assert not once or sum(result.lower > 0 for result in results) > len(results) / 2 or H is GAPS


@pytest.mark.parametrize("fault", [lambda self, timer: None, lambda self, timer: Point({}, {})])
@pytest.mark.parametrize("name", ["hidden regret", "hidden mistakes", "sequences", "bandit"])
def test_a_basis_that_fails_leaves_close_bounds_and_players(name, fault, monkeypatch, tmp_path):
    solve, H, model, horizon = GAMES[name]
    value = solve(H, model, horizon=horizon).value
    monkeypatch.setattr(Program, "vertex", fault)
    result = solve(H, model, horizon=horizon)
    assert_proved(result, H, value, tmp_path / "proof.json")
    assert result.upper - result.lower < Fraction(1, 10**9) and result.stopped in ("precision", None)
    assert sum((learner := result.learner()).distribution(learner.H.instances[0]).values()) == 1
    assert not result.adversary().finished


def test_a_solver_that_fails_gives_no_value(monkeypatch):
    monkeypatch.setattr(Program, "estimate", lambda self, timer: None)
    result = minimax_regret(H3, "LDunknown", horizon=3)
    assert (result.value, result.lower, result.upper, result.stopped) == (None, 0, 2, "precision")


@pytest.mark.parametrize("model", ["LDknown", "LDunknown"])
def test_a_program_that_would_not_fit_is_not_built(model, monkeypatch, tmp_path):
    sizes, add = [], Program.add

    def counted(self, rows, timer):
        add(self, rows, timer)
        sizes.append(len(self.rows))

    monkeypatch.setattr(Program, "add", counted)
    result = minimax_regret(H3, model, horizon=60, memory_limit=3_000_000)
    assert result.stopped == "memory" and Fraction(1, 3) <= result.lower < result.upper <= 20 and max(sizes) < 1200
    assert_proved(result, H3, result.lower, tmp_path / "proof.json")
    assert "stopped by the memory limit" in str(result)
    for player in result.learner, result.adversary:
        with pytest.raises(LimitReached, match="before it had this player"):
            player()


def test_a_search_heeds_the_memory_limit():
    assert minimax_regret([[0], [1]], "Ldim", horizon=10**6, memory_limit=100_000).stopped == "memory"
    assert expected_mistakes(catalog.intervals(30), "Ldim", memory_limit=50_000).stopped == "memory"


def test_a_stopped_certificate_claims_only_what_it_proves(tmp_path):
    result = minimax_regret(H3, "LDunknown", horizon=3)
    with pytest.warns(UserWarning, match="the time limit was reached, so the certificate's .* bound is only"):
        result.certificate(upper=True, time_limit=0).save(tmp_path / "proof.json")
    verdict = verify(tmp_path / "proof.json")
    assert (verdict.lower, verdict.upper) == (0, 2)


@pytest.mark.slow
@pytest.mark.parametrize(("model", "horizon"), [("LDset", 5000), ("LDunknown", 11), ("LDknown", 6)])
def test_ctrl_c(model, horizon, ctrl_c):
    minimax_regret(H3, model, horizon=4)  # so that it does not land in an import
    with ctrl_c(after=1.5):
        minimax_regret(H3, model, horizon=horizon)

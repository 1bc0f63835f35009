"""The figures of the two papers' examples, and of the classes that show where their text needs care."""

import math
import runpy
from fractions import Fraction
from itertools import product
from pathlib import Path

import brute
import pytest
from test_agnostic import linear_games

from dimsolve import catalog, families, helly_number, msdim_profile, solve_dimension
from dimsolve.engines.choice import has_kernel
from dimsolve.learners import (
    EXP4,
    SOA,
    LastSetLearner,
    MeasureAdversary,
    SetExperts,
    SetWeightedMajority,
    TreeAdversary,
    UniformLearner,
    bounds,
    overlap_violation,
    play,
)

H3 = catalog.h3()


def test_h3_with_offsets():
    offsets = [(1, 0, 0), (1, 1, 0), (1, 1, 1)]
    assert [solve_dimension(H3, "LDunknown", offsets=given).value for given in offsets] == [1, 1, 2]


def test_ldunknown_by_horizon():
    def values(H, count):
        return [solve_dimension(H, "LDunknown", horizon=T).value for T in range(count)]

    assert values(catalog.three_apart(), 5) == [0, 1, 2, 2, 3]
    assert values(catalog.known_below_unknown(), 4) == [0, 1, 1, 2]


def test_theorem_3_6_and_corollary_4_2():
    for cells in product([{0}, {0, 1}, {1, 2}, {0, 2}], repeat=3):
        values = [solve_dimension([[cell] for cell in cells], model).value for model in ("set", "known", "unknown")]
        assert [value == 0 for value in values] == [bool(set.intersection(*cells))] * 3
    H = catalog.three_apart()
    assert [solve_dimension(H, model).value for model in ("set", "known", "unknown")] == [1, 2, 3]
    assert bounds.majority_mistakes(H) == 3


def test_algorithm_4_on_h3_with_one_set_repeated():
    regrets = play(SetWeightedMajority(H3), [("x", {1, 2})] * 40).regrets(expected=True)
    assert regrets[:4] == pytest.approx([1 / 3, 7 / 12, 3 / 4, 17 / 20], abs=1e-12)
    assert round(regrets[-1], 6) == 0.965583


def test_algorithm_4_has_linear_regret_without_the_condition():
    rows = brute.parse("0, 1")
    regrets = play(SetWeightedMajority(rows), [(0, 0), (0, 1)] * 60).regrets(expected=True)
    assert overlap_violation(rows) is not None
    assert regrets[1::2] == pytest.approx([T / 12 for T in range(2, 121, 2)])


def test_theorem_5_1_against_the_uniform_learner():
    games = linear_games(lambda: UniformLearner(H3.labels), 6, target="h1")
    assert sum(game.expected_mistakes - game.losses()["h1"] for game in games) / 3**6 == Fraction(2, 3)
    assert bounds.linear_regret(6) == Fraction(2, 3)


def test_example_1():
    """The label shown says nothing of the target, so a learner that guesses 1 or 2 loses half of the rounds."""
    H = catalog.two_constants()
    stream = [("x", {1, r}, r) for r in range(3, 101)]
    game = play(UniformLearner([1, 2]), stream, model="LDunknown", H=H)
    assert (game.regret("RST", expected=True), game.regret("PMB", expected=True)) == (49, -49)


def test_the_rates_of_the_expert_learners():
    learner = EXP4(H3, 1000)
    assert (learner.experts, round(learner.exploration, 6)) == (1002, 0.109836)
    assert round(bounds.exp4_regret(1, 1000, 3), 3) == 378.458
    assert round(SetExperts(H3, 100).eta, 6) == 0.303813
    assert bounds.set_regret(1, 100) == pytest.approx(1 + math.sqrt(200 * math.log(101)))


def test_the_batch_bounds():
    assert round(bounds.batch_error(10, 1000, 0.05), 6) == 0.092898
    assert bounds.agnostic_sample_size(H3, 0.1, 0.05) == 41


@pytest.mark.parametrize("n", [2, 3, 5, 9])
def test_rst_theorem_2(n):
    H = catalog.co_singleton_constants(n)
    assert (solve_dimension(H, "SLdim").value, helly_number(H)) == (n - 1, n)
    assert msdim_profile(H).steps == ((Fraction(1, n), n - 1), (1, 0))
    assert play(SOA(H, "SLdim"), TreeAdversary(H, "SLdim")).mistakes == n - 1
    assert play(UniformLearner(H.labels), MeasureAdversary(H, Fraction(1, n))).expected_mistakes == Fraction(n - 1, n)


def test_the_eight_label_example():
    H = catalog.eight_labels()
    assert (solve_dimension(H, "SLdim").value, helly_number(H), msdim_profile(H).sup) == (1, 4, Fraction(1, 4))
    streams = product([("x", shown) for shown in H.family], repeat=4)
    games = (play(LastSetLearner([5, 6, 7, 8]), stream, H=H) for stream in streams)
    assert max(regret for game in games for regret in game.regrets(expected=True)) == Fraction(1, 4)


def test_regret_can_be_negative_where_msdim_is_zero():
    rows, family = [[1], [2]], [{3, 4}, {4, 5}]
    assert msdim_profile(rows, family).steps == ((1, 0),)
    assert play(UniformLearner([4]), [(0, shown) for shown in family] * 5, model="SLdim", H=rows).regret() == -10


def test_ranking_and_hamming_constants():
    H = catalog.ranking_constants(3, 1)
    assert (len(H.family), helly_number(H), solve_dimension(H, "SLdim").value) == (7, 2, 2)
    assert families.ranking_set((0, 1, 1)) == {(3, 1, 2), (3, 2, 1)}
    H = catalog.hamming_constants(3, 2)
    assert (helly_number(H), solve_dimension(H, "SLdim").value) == (4, 3)


def test_thresholds():
    for n in range(1, 34):
        assert solve_dimension(catalog.thresholds(n), "Ldim").value == math.floor(math.log2(n + 1))


@pytest.mark.parametrize(
    ("items", "value"), [*enumerate([0, 1, 2, 4, 6, 9, 11, 14], 1), pytest.param(9, 18, marks=pytest.mark.slow)]
)
def test_total_orders(items, value):
    if items > 5 and not has_kernel():
        pytest.skip("too large for the constraint engines")
    assert solve_dimension(catalog.total_orders(items), "Ldim").value == value


@pytest.mark.slow
def test_the_reproduction_draws_every_picture(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    root = Path(__file__).parents[2]
    script = runpy.run_path(str(root / "benchmarks" / "reproduce.py"))
    script["main"](["--quick", "--out", str(tmp_path)])
    assert {path.stem for path in tmp_path.glob("*.png")} == set(script["FIGURES"])
    assert "sup γ·MSdim = 1/4" in capsys.readouterr().out


def test_no_learner_or_bound_of_the_papers_beats_the_optimum(capsys):
    script = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "optimal.py"))
    assert script["main"](["--quick"]) == 0
    assert "`LastSetLearner`: 0.25 (1.0×)" in capsys.readouterr().out

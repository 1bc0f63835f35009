"""Games with costs, budgets and rules by instance: the built-in ones, and the rules that a user's must keep to."""

import json
from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import product
from math import comb, inf
from pathlib import Path
from random import Random

import brute_rounds
import pytest
from damage import accepted, certificate
from quick_seeds import seeds

from dimsolve import (
    AbsoluteLoss,
    Abstain,
    AppleTasting,
    Certificate,
    Costs,
    FalsePositiveCap,
    FatShattering,
    HypothesisClass,
    InputError,
    InvalidCertificate,
    MistakeCap,
    Model,
    Solver,
    SquaredLoss,
    catalog,
    draw,
    encode,
    expected_mistakes,
    minimax_regret,
    solve_dimension,
    verify,
)
from dimsolve.learners import SOA, TreeAdversary, play
from dimsolve.oracles.table import TableOracle

DATA = Path(__file__).parents[1] / "data"
THIRD, HALF = Fraction(1, 3), Fraction(1, 2)


def value(H, model, **options):
    return solve_dimension(H, model, **options).value


def proved(H, model, **options):
    """The value, once both checkers have accepted both bounds."""
    verdict = accepted(certificate(H, model, **options))
    assert verdict.lower == verdict.upper
    return verdict.lower


def random_rows(rng, labels):
    width = rng.randint(1, 3)
    return [[rng.choice(labels) for _ in range(width)] for _ in range(rng.randint(2, 6))]


# Each model, with its labels, and its game written anew: the predictions, and (feedback, loss, spent) for y and p.
BUILT_IN = {
    "matrix": (
        Costs([[0, 2, HALF], [1, 0, 3], [inf, 1, 0]]),
        [0, 1, 2],
        [0, 1, 2],
        lambda y, p: (y, {(0, 1): 2, (0, 2): HALF, (1, 2): 3, (2, 0): inf}.get((y, p), p != y), 0),
    ),
    "dict": (
        Costs({"ill": {"treat": 0, "wait": 5}, "well": {"treat": 1, "wait": 0}}),
        ["ill", "well"],
        ["treat", "wait"],
        lambda y, p: (y, {("ill", "wait"): 5, ("well", "treat"): 1}.get((y, p), 0), 0),
    ),
    "false positives": (FalsePositiveCap(1), [0, 1], [0, 1], lambda y, p: (y, p != y, p > y)),
    "false negatives": (FalsePositiveCap(0, positive=0), [0, 1], [0, 1], lambda y, p: (y, p != y, p < y)),
    "price": (Abstain(THIRD), [0, 1, 2], [0, 1, 2, "?"], lambda y, p: (y, THIRD if p == "?" else p != y, 0)),
    "cap": (MistakeCap(1), [0, 1], [0, 1, "?"], lambda y, p: (y, p == "?", p == 1 - y)),
    "apples": (AppleTasting(2), [0, 1], [0, 1], lambda y, p: (y, 2 - 2 * y, 0) if p else ("nothing", y, 0)),
    "absolute": (AbsoluteLoss(), [0, 1, 4], [0, 1, 4], lambda y, p: (y, abs(y - p), 0)),
    "squared": (SquaredLoss(HALF), [0, 1, 2], [0, HALF, 1, 3 * HALF, 2], lambda y, p: (y, (y - p) ** 2, 0)),
}


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize("seed", seeds(20, quick=5))
def test_a_built_in_game_agrees_with_the_brute_force(name, seed):
    model, labels, predictions, outcome = BUILT_IN[name]
    rows = random_rows(Random(seed), labels)

    def replies(y, p):
        feedback, loss, spent = outcome(y, p)
        return [(feedback, loss, 0, spent)]

    expected = brute_rounds.value(rows, brute_rounds.Rounds(predictions, replies, 0, model.budget or 0))
    H = HypothesisClass(rows, labels=labels)
    assert proved(H, model) == value(H, model, engine="sat") == value(H, model, engine="cpsat") == expected
    solver = Solver(H, model)
    game = play(SOA(solver), TreeAdversary(solver), 50 if expected == inf else None)
    assert expected == inf or (game.loss == expected and game.spent <= (model.budget or 0))


def test_the_figures_on_thresholds():
    H = catalog.thresholds(30)
    assert [proved(H, FalsePositiveCap(k)) for k in (*range(5), inf)] == [30, 7, 5, 5, 4, 4]
    assert proved(H, Costs([[0, 2], [1, 0]])) == 6


def test_counting_is_exact_on_thresholds_even_for_very_unequal_costs():
    fewest = defaultdict(lambda: 1)
    for v in range(1, 1200):
        fewest[v] = fewest[v - 1000] + fewest[v - 1]
    result = solve_dimension(catalog.thresholds(1500), Costs([[0, 1000], [1, 0]]))
    assert result.value == result.counting_bound == max(v for v in fewest if fewest[v] <= 1501)


def test_a_cap_on_mistakes_on_thresholds_follows_the_binomial_sums():
    """Zhang and Chaudhuri: m > 0 abstentions, with k mistakes allowed, take C(m + k, ≤ k + 1) thresholds."""
    for n, k in product((1, 2, 5, 9, 10, 19, 60), range(4)):
        forced = [m for m in range(1, 99) if sum(comb(m + k, i) for i in range(k + 2)) <= n + 1]
        assert value(catalog.thresholds(n), MistakeCap(k)) == max(forced, default=0)


@pytest.mark.parametrize("seed", range(10))
def test_the_identities_between_games(seed):
    H = catalog.random_binary(5 + 3 * seed, 7, seed=seed)
    ldim = value(H, "Ldim")
    assert [value(H, MistakeCap(k)) == 0 for k in range(5)] == [k >= ldim for k in range(5)]
    assert value(H, FalsePositiveCap(0, positive=0)) == value(H, AppleTasting())
    assert value(H, Costs([[0, THIRD], [THIRD, 0]])) * 3 == value(H, AbsoluteLoss()) == ldim
    assert value(H, Abstain(HALF, inf)) * 2 == value(H, MistakeCap(0))


def fat_by_definition(rows, gamma):
    @cache
    def depth(alive):
        found = 0
        for x, row in product(range(len(rows[0])), alive):
            # The threshold may as well be γ/2 above a label.
            sides = [tuple(r for r in alive if r[x] <= row[x]), tuple(r for r in alive if r[x] >= row[x] + gamma)]
            if all(sides):
                found = max(found, 1 + min(map(depth, sides)))
        return found

    return depth(tuple(map(tuple, rows)))


@pytest.mark.parametrize("seed", seeds(60, quick=12))
def test_the_fat_shattering_dimension_is_that_of_its_definition(seed):
    rng = Random(seed)
    labels = rng.sample([-2, 0, THIRD, HALF, 1, 2, 3, 5, 8], rng.randint(2, 7))
    rows = [[rng.choice(labels) for _ in range(3)] for _ in range(rng.randint(2, 25))]
    for gamma in (THIRD, 1, Fraction(5, 2), 4):
        assert proved(rows, FatShattering(gamma)) == fat_by_definition(rows, gamma)


@pytest.mark.parametrize(
    ("rows", "make", "message"),
    [
        ([[0]], lambda: Abstain(0.1), r"write Fraction\(1, 10\)"),
        ([[0]], lambda: Abstain(-1), "from 0 up"),
        (HypothesisClass([["?"]], labels=["?"]), lambda: Abstain(1), "rename it"),
        ([[0]], lambda: MistakeCap(HALF), "whole number"),
        ([[0]], lambda: Costs([[0, 1], [1]]), "the same columns in each"),
        ([[0]], lambda: Costs("01"), "must be a list or a dict"),
        ([[0], [2]], lambda: Costs([[0, 1], [1, 0]]), "no row for the label 2"),
        ([["no"], ["yes"]], lambda: FalsePositiveCap(1), "positive"),
        ([["no"], ["yes"]], AppleTasting, "positive"),
        ([["low"], ["high"]], AbsoluteLoss, "number"),
        ([[0], [1]], lambda: SquaredLoss(step=0), "the step"),
        ([[0], [1]], lambda: SquaredLoss(step=Fraction(1, 10**9)), "limit"),
        ([[0], [1]], lambda: FatShattering(0), "gamma"),
        ([[{0, 1}]], lambda: FatShattering(1), "one correct label"),
    ],
)
def test_a_game_that_does_not_fit_is_refused(rows, make, message):
    with pytest.raises(InputError, match=message):
        solve_dimension(rows, make())


@pytest.mark.parametrize("options", [{}, {"horizon": 5}, {"without": ["gates"]}])
def test_a_fine_unit_costs_few_questions(options, monkeypatch):
    asked, reaches = [], TableOracle.reaches
    monkeypatch.setattr(TableOracle, "reaches", lambda *question: asked.append(question) or reaches(*question))
    almost = Fraction(999_999, 10**6)
    assert 4 * almost <= value(catalog.intervals(7), Costs([[0, 1], [almost, 0]]), **options) <= 4
    assert 0 < len(asked) < 30


def test_of_two_ways_to_give_one_feedback_the_adversary_takes_the_better():
    class TwoWays(Model):
        budget = 1

        def __init__(self, *prices):
            self.prices = prices

        def outcomes(self, truth, p):
            return [(truth, 0)] if p in truth else [(truth, *price) for price in self.prices]

    H = catalog.thresholds(3)
    assert proved(H, TwoWays((1, 0), (3, 0))) == 6
    assert proved(H, TwoWays((1, 0), (1, 1))) == proved(H, TwoWays((5, 1), (inf, 0))) == inf
    with pytest.raises(InputError, match="two ways, and neither is better"):
        solve_dimension(H, TwoWays((2, 0), (1, 1)))


class Weighted(Model):
    """A mistake at an instance costs that instance's weight."""

    def __init__(self, weights):
        self.weights = weights

    def at(self, x):
        return Costs([[0, self.weights[x]], [self.weights[x], 0]])


def test_rules_by_instance_follow_the_names_of_the_instances(tmp_path):
    H = HypothesisClass(catalog.all_functions(3).rows, instances=list("abc"))
    model = Weighted({"a": 1, "b": HALF, "c": 4})
    assert proved(H, model) == Fraction(11, 2)
    assert [value(H, model, horizon=t) for t in (1, 2)] == [4, 5]
    twins = HypothesisClass([[0, 0], [1, 1]], instances=list("ac"))  # equal columns under unequal rules
    assert proved(twins, model) == 4 == 2 * expected_mistakes(twins, model).value
    solve_dimension(H, model).certificate(upper=True).save(path := tmp_path / "c.json")
    assert verify(path, H, model=model).upper == Fraction(11, 2)
    with pytest.raises(InvalidCertificate, match="differ"):
        verify(path, H, model=Weighted({"a": HALF, "b": 1, "c": 4}))


def test_an_at_that_changes_its_own_object_still_gives_each_instance_its_rules():
    class Changing(Model):
        def at(self, x):
            self.weight = x + 1
            return self

        def outcomes(self, truth, p):
            return [(truth, self.weight * (p not in truth))]

    assert proved(catalog.all_functions(3), Changing()) == 1 + 2 + 3


class NoMistakes(Model):
    budget = 2

    def outcomes(self, truth, p):
        return [(truth, 0, p not in truth)]


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (Costs([[0, inf], [inf, 0]]), "to take an infinite loss"),
        (Costs([[HALF, 1], [1, HALF]]), "for ever"),
        (NoMistakes(), "budget"),
    ],
)
def test_an_infinite_value_has_a_reason_and_a_small_proof(model, reason):
    result = solve_dimension(H := catalog.intervals(30), model)
    assert result.value == proved(H, model) == inf and result.exact
    assert "= ∞: " in str(result) and reason in result.reason
    assert len(result.tree.nodes()) < 20


def test_a_budget_that_can_be_kept_is_no_infinite_value():
    assert [proved(catalog.thresholds(n), NoMistakes()) for n in (6, 7)] == [0, inf]
    assert [proved(catalog.thresholds(7), NoMistakes(), horizon=t) for t in (2, 3)] == [0, inf]


def test_apple_tasting_on_singletons_is_settled_by_symmetry():
    @cache
    def worth(missed, rounds):
        """`missed` has, in order, how often the learner has passed over the point of each live singleton."""
        found = missed[-1]
        for i in {missed.index(count) for count in missed} if rounds and len(missed) > 1 else ():
            others = missed[:i] + missed[i + 1 :]
            passing = worth(tuple(sorted([*others, missed[i] + 1])), rounds - 1)
            tasting = max(missed[i], 1 + worth(others, rounds - 1))
            found = max(found, min(passing, tasting))
        return found

    assert proved(catalog.subsets(40, 1), AppleTasting(), horizon=12) == worth((0,) * 40, 12)


def test_a_stopped_run_of_apple_tasting_is_bounded_by_the_instances():
    result = solve_dimension(catalog.random_binary(3000, 60), AppleTasting(), time_limit=1)
    assert result.lower <= result.upper <= 60


def test_a_formula_of_several_levels_refuses_costs_by_name():
    with pytest.raises(InputError, match="cannot count a budget, or losses other than 0 and 1"):
        encode(catalog.thresholds(3), Abstain(HALF), 1)


def test_a_built_in_game_has_a_name_which_a_users_own_class_may_take():
    H = catalog.thresholds(7)
    assert value(H, "Abstain(1/4, inf)") == value(H, "Abstain(Fraction(1, 4), math.inf)") == Fraction(7, 4)
    result = solve_dimension(H, type("Abstain", (Model,), {})())
    assert (result.model, result.value) == ("Abstain", 3)


def test_pictures_give_the_loss_and_what_is_spent():
    assert "(mistakes in rounds 1, 2, loss 2/3)" in draw(solve_dimension(catalog.thresholds(2), Abstain(THIRD)))
    assert "loss 0, 2 spent)" in draw(solve_dimension(catalog.thresholds(3), MistakeCap(1)))
    endless = draw(solve_dimension([[0], [1]], Costs([[1, 2], [2, 1]])))
    assert ">= ∞" in endless and "then the same round again" in endless


def test_regret_compares_with_the_costs_of_each_hypothesis():
    """The labels 0 and 1 are as good as each other, and so the first hypothesis loses nothing on a 1."""
    near = [[0, 0, 1], [0, 0, 1], [1, 1, 0]]
    H = HypothesisClass([[0], [2]], labels=range(3))
    once, twice = (minimax_regret(H, Costs([[k * loss for loss in row] for row in near]), horizon=2) for k in (1, 2))
    assert 2 * once.value == twice.value == 1
    game = play(once.learner(0), [(0, {1})] * 2, H=H)
    assert game.losses() == {0: 0, 1: 2}


@pytest.mark.parametrize("model", [MistakeCap(1), Abstain(HALF, inf)])
def test_a_randomised_value_refuses_a_budget_or_an_infinite_loss(model):
    with pytest.raises(InputError, match="only for finite costs"):
        expected_mistakes(catalog.thresholds(3), model, horizon=2)


def test_regret_with_costs_needs_one_label_in_each_cell():
    with pytest.raises(InputError, match="each cell to be one label"):
        minimax_regret([[{0, 1}], [0]], Costs([[0, 2], [1, 0]]), horizon=2)


STORED = {
    "weights": (catalog.thresholds(12), Abstain(THIRD)),
    "budget": (catalog.subsets(5, 2), MistakeCap(1)),
    "tables": (catalog.thresholds(3), Weighted([1, HALF, 4])),
    "endless": (catalog.thresholds(2), Costs([[1, inf], [2, 1]])),
}


@pytest.mark.parametrize("name", STORED)
def test_a_saved_file_opens_whole(name, tmp_path):
    H, model = STORED[name]
    path = DATA / f"certificate_v3_{name}.json"
    assert accepted(json.loads(path.read_text())).upper == verify(path, H, model=model).lower == value(H, model)
    Certificate.load(path).save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == path.read_text()


def test_a_saved_randomised_file_opens_whole():
    H, model = STORED["tables"]
    verdict = verify(DATA / "randomized_v2_costs.json", H, model=model)
    assert verdict.lower == verdict.upper == minimax_regret(H, model, horizon=2).value

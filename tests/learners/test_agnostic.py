"""The agnostic learners, against the papers' algorithms with every expert and weight written out."""

import math
from copy import deepcopy
from fractions import Fraction
from itertools import combinations, product
from random import Random

import brute
import pytest
from quick_seeds import seeds

from dimsolve import HypothesisClass, InputError, Solver, catalog
from dimsolve.learners import (
    EXP4,
    SOA,
    LinearRegretAdversary,
    MeasureExperts,
    RandomizedSOA,
    SetExperts,
    SetWeightedMajority,
    WeightedMajority,
    bounds,
    overlap_violation,
    play,
    random_stream,
)

TWO = brute.parse("0 0, 02 1, 1 0, 1 2, 12 01, 2 2")
SINGLE = HypothesisClass([[0, 0], [0, 1], [1, 2], [2, 0], [2, 2]], family=[{0, 1}, {0, 2}, {1, 2}, {0}])
ROUNDS = 7


class Listed:
    """An SOA that updates in the given rounds alone. Once nothing explains its feedback it plays label 0."""

    def __init__(self, learner, rounds):
        self.learner, self.rounds, self.weight = learner, rounds, 1.0

    def advice(self, x):
        if self.learner is None:
            return {0: 1}
        return self.learner.distribution(x) if hasattr(self.learner, "distribution") else {self.learner.predict(x): 1}

    def update(self, t, x, feedback):
        if t in self.rounds and self.learner is not None:
            try:
                self.learner.update(x, self.learner.predict(x), feedback)
            except InputError:
                self.learner = None


def listed_experts(learner, d):
    return [Listed(deepcopy(learner), part) for size in range(d + 1) for part in combinations(range(ROUNDS), size)]


def mixed(experts, x, total):
    return {y: sum(e.weight * e.advice(x).get(y, 0) for e in experts) / total for y in range(3)}


def padded(distribution):
    return pytest.approx({y: distribution.get(y, 0) for y in range(3)}, abs=1e-12)


@pytest.mark.parametrize("seed", seeds(4, quick=1))
@pytest.mark.parametrize("gamma", [None, "1/3", "1/2"])
def test_merged_weights_equal_listed_experts(gamma, seed):
    solver = Solver(TWO, "LDset") if gamma is None else Solver(SINGLE, "MSdim", gamma=gamma)
    learner = (SetExperts if gamma is None else MeasureExperts)(solver, ROUNDS, seed=seed)
    experts = listed_experts((SOA if gamma is None else RandomizedSOA)(solver), solver.dimension().value)
    assert learner.experts == len(experts) > ROUNDS
    eta = math.sqrt(2 * math.log(len(experts)) / ROUNDS)
    for t, (x, correct, _) in enumerate(random_stream(solver.H, solver.model, ROUNDS, noise=0.4, seed=seed)):
        assert mixed(experts, x, sum(e.weight for e in experts)) == padded(learner.distribution(x))
        learner.update(x, learner.predict(x), correct)
        for expert in experts:
            expert.weight *= math.exp(-eta * sum(p for y, p in expert.advice(x).items() if y not in correct))
            expert.update(t, x, correct)


@pytest.mark.parametrize("seed", seeds(6, quick=2))
def test_merged_exp4_equals_listed_experts(seed):
    solver, random = Solver(TWO, "LDknown"), Random(seed)
    learner, experts, uniform = EXP4(solver, ROUNDS, seed=seed), listed_experts(SOA(solver), 2), 1.0
    assert (learner.dimension, learner.experts) == (2, len(experts) + 1)
    gamma = math.sqrt(3 * math.log(len(experts) + 1) / ((math.e - 1) * ROUNDS))
    assert learner.exploration == pytest.approx(gamma) and gamma < 1
    for t, (x, correct, shown) in enumerate(random_stream(TWO, "LDknown", ROUNDS, noise=0.4, seed=seed)):
        total = uniform + sum(e.weight for e in experts)
        chances = {y: (1 - gamma) * (p + uniform / total / 3) + gamma / 3 for y, p in mixed(experts, x, total).items()}
        assert chances == padded(learner.distribution(x))
        prediction = random.randrange(3)
        learner.update(x, prediction, (shown, prediction not in correct))
        estimate = (prediction in correct) / chances[prediction]
        uniform *= math.exp(gamma / 3 * estimate / 3)
        for expert in experts:
            expert.weight *= math.exp(gamma / 3 * estimate * expert.advice(x).get(prediction, 0))
            expert.update(t, x, (shown, True))


def test_expected_regret_stays_under_each_bound_and_under_that_of_guessing():
    T = 600
    for learner, bound in (
        (EXP4(TWO, T, seed=0), bounds.exp4_regret(2, T, 3)),
        (SetExperts(TWO, T, seed=0), bounds.set_regret(2, T)),
        (MeasureExperts(SINGLE, T, 0, seed=0), bounds.set_regret(3, T)),
    ):
        stream = random_stream(learner.H, learner.model, T, target=0, noise=0.1, seed=0)
        game = play(learner, stream)
        assert game.regret(expected=True) <= bound
        assert game.expected_mistakes < 0.75 * sum(1 - len(correct) / 3 for _, correct, _ in stream)


@pytest.mark.parametrize("make", [EXP4, SetExperts])
def test_with_dimension_zero_a_shared_label_is_played(make):
    learner = make(brute.parse("01, 12"), 5, seed=0)
    assert [played.prediction for played in play(learner, [(0, {2})] * 5).rounds] == [1] * 5


def test_a_long_horizon_does_not_overflow():
    learner = SetExperts(catalog.thresholds(7), 10**120, seed=0)
    assert learner.experts > 10**350
    assert sum(learner.distribution(learner.H.instances[0]).values()) == pytest.approx(1)


def test_the_experts_refuse_what_their_bound_does_not_cover():
    with pytest.raises(InputError, match="round 3: the learner was built for 2 rounds"):
        play(SetExperts(TWO, 2), [(0, 0)] * 3)
    with pytest.raises(InputError, match="without a horizon"):
        EXP4(Solver(TWO, "LDknown", horizon=1), 10)
    with pytest.raises(InputError, match="not a set of the family"):
        MeasureExperts(SINGLE, 5, "1/2").update(0, 0, {1})


@pytest.mark.parametrize("seed", range(5))
def test_algorithm_4_as_printed_has_the_same_distribution(seed):
    learner, weights = SetWeightedMajority(TWO, seed=seed), [Fraction(1)] * len(TWO)
    for x, correct, _ in random_stream(TWO, "LDset", 20, noise=0.5, seed=seed):
        votes = {y: sum(w for w, row in zip(weights, TWO, strict=True) if y in row[x]) for y in range(3)}
        assert {y: vote / sum(votes.values()) for y, vote in votes.items()} == padded(learner.distribution(x))
        learner.update(x, prediction := learner.predict(x), correct)
        same, other = (1, Fraction(1, 2)) if prediction in correct else (2, 1)
        weights = [w * (same if row[x] == correct else other) for w, row in zip(weights, TWO, strict=True)]


def test_theorem_5_4_on_every_short_stream_and_a_long_one():
    H = catalog.h3()
    examples = [("x", set(labels)) for size in (1, 2) for labels in combinations((1, 2, 3), size)]
    for stream in [*product(examples, repeat=3), [examples[-1]] * 2000]:
        assert play(SetWeightedMajority(H), stream).regret(expected=True) <= bounds.constant_regret(H) == math.log2(3)


def test_the_condition_of_theorem_5_4():
    outcomes = set()
    for seed in range(40):
        random = Random(seed)
        rows = [[set(random.sample(range(5), random.randint(2, 5))) for _ in range(2)] for _ in range(3)]
        places = product(range(3), range(3), range(2))
        broken = [(h, g, x) for h, g, x in places if 2 * len(rows[g][x] - rows[h][x]) > len(rows[h][x])]
        assert overlap_violation(rows) in (broken or [None])
        outcomes.add(bool(broken))
    assert outcomes == {True, False}
    with pytest.raises(InputError, match=r"Theorem 5\.4 fails: at instance 0"):
        bounds.constant_regret([[0], [1]])


class Shows:
    """In place of the adversary's generator, so that an expectation is a sum over every sequence."""

    def __init__(self, labels):
        self.labels = iter(labels)

    def choice(self, labels):
        return next(self.labels)


class Echo:
    last = 1

    def predict(self, x):
        return self.last

    def update(self, x, prediction, feedback):
        self.last = feedback


def linear_games(make, rounds, target=None):
    for labels in product((1, 2, 3), repeat=rounds):
        adversary = LinearRegretAdversary(catalog.h3(), target=target)
        adversary._random = Shows(labels)
        yield play(make(), adversary, rounds)


@pytest.mark.parametrize("rounds", [1, 3, 5])
def test_the_linear_adversary_forces_a_ninth_of_the_rounds(rounds):
    games = list(linear_games(Echo, rounds))
    assert all(played.feedback in played.correct for game in games for played in game.rounds)
    assert Fraction(sum(game.regret() for game in games), len(games)) >= bounds.linear_regret(rounds)


def test_a_realizable_learner_is_stopped_by_the_linear_adversary():
    with pytest.raises(InputError, match=r"round \d+: no hypothesis"):
        play(WeightedMajority(catalog.h3()), LinearRegretAdversary(catalog.h3(), seed=0), 100)

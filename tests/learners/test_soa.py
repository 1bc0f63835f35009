"""The deterministic learners and the tree adversary, against the games played out by minimax."""

import math
import pickle
from copy import deepcopy
from itertools import product
from random import Random

import brute
import pytest

from dimsolve import HypothesisClass, InputError, LimitReached, Solver, catalog
from dimsolve.learners import SOA, TreeAdversary, WeightedMajority, play, random_stream

H3 = brute.parse("12, 02, 01")
APART = [
    brute.parse("0 0, 02 1, 1 0, 1 2"),
    brute.parse("0 0 1, 1 2 1, 012 1 0, 012 1 1"),
    brute.parse("2 1 012 0, 0 012 0 0, 12 0 02 0, 0 01 12 0, 012 02 12 1, 01 1 02 12, 01 1 1 2, 0 02 01 1"),
]
MODELS = ["Ldim", "LDset", "LDknown", "LDunknown", "SLdim"]


def drawn(model, seed):
    """A small class, at times with a repeated row, and a family if the model needs one."""
    random = Random(seed)
    most = 1 if model in ("Ldim", "SLdim") else 3

    def labels(most):
        return frozenset(random.sample(range(4), random.randint(1, most)))

    width = random.randint(1, 3)
    rows = [[labels(most) for _ in range(width)] for _ in range(random.randint(2, 5))]
    rows += rows[: seed % 2]
    return rows, [rows[0][0] | labels(1), *(labels(3) for _ in range(3))] if model == "SLdim" else None


def worst_case(learner, rows, model, family, position, rounds):
    worst = max(mistakes for _, mistakes in position)
    for x in range(len(rows[0]) if rounds else 0):
        prediction = learner.predict(x)
        for feedback, after in brute.successors(rows, model, family, position, x, prediction).items():
            taught = deepcopy(learner)
            taught.update(x, prediction, feedback)
            worst = max(worst, worst_case(taught, rows, model, family, after, rounds - 1))
    return worst


def start(rows, offsets=None):
    return frozenset(enumerate(offsets or [0] * len(rows)))


@pytest.mark.parametrize("engine", ["auto", "sat", "cpsat"])
@pytest.mark.parametrize("model", MODELS)
def test_the_worst_stream_draws_the_value_of_the_game(model, engine):
    for seed in range(8 if engine == "auto" else 2):
        rows, family = drawn(model, seed)
        learner = SOA(rows, model, family=family, engine=engine)
        assert worst_case(learner, rows, model, family, start(rows), 3) == brute.minimax(rows, model, family, None, 3)


@pytest.mark.parametrize("horizon", [1, 2, 3])
def test_it_is_optimal_for_a_horizon_and_offsets(horizon):
    for seed, rows in enumerate([H3, *APART, *(drawn("LDunknown", seed)[0] for seed in range(4))]):
        for offsets in (None, Random(seed).choices(range(2), k=len(rows))):
            learner = SOA(rows, "LDunknown", offsets=offsets, horizon=horizon)
            value = brute.minimax(rows, "LDunknown", None, offsets, horizon)
            assert worst_case(learner, rows, "LDunknown", None, start(rows, offsets), horizon) == value


def brute_score(rows, model, family, position, x, prediction, left):
    values = [-1]
    for after in map(dict, brute.successors(rows, model, family, position, x, prediction).values()):
        kept = [rows[h] for h in after]
        if model == "LDunknown":
            values.append(brute.minimax(kept, model, None, list(after.values()), left))
        elif after.items() - position:  # the round was a mistake
            values.append(brute.minimax(kept, model, family, None, left))
    return max(values)


@pytest.mark.parametrize("horizon", [None, 3])
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 25), marks=pytest.mark.slow)])
def test_scores_predictions_and_state_follow_the_definitions_whoever_predicts(model, horizon, seeds):
    for seed in seeds:
        (rows, family), random = drawn(model, seed), Random(seed)
        offsets = random.choices(range(3), k=len(rows)) if model == "LDunknown" else None
        learner = SOA(HypothesisClass(rows, labels=range(5)), model, family=family, offsets=offsets, horizon=horizon)
        position = start(rows, offsets)
        for played in range(3):
            x, left = random.randrange(len(rows[0])), horizon and horizon - played - 1
            scores = {p: brute_score(rows, model, family, position, x, p, left) for p in range(5)}
            assert learner.scores(x) == scores
            assert scores[learner.predict(x)] == min(scores.values())
            if model != "SLdim":
                support = {p: len({tuple(rows[h]) for h, _ in position if p in rows[h][x]}) for p in scores}
                assert learner.predict(x) == min(scores, key=lambda p: (scores[p], -support[p], p))
            prediction = random.randrange(6)
            if replies := list(brute.successors(rows, model, family, position, x, prediction).items()):
                feedback, position = random.choice(replies)
                learner.update(x, prediction, feedback)
                assert learner.version_space == dict(position).keys()
                assert offsets is None or all(learner.offsets[h] == owed for h, owed in position)
            else:
                break


def test_its_state_can_be_put_to_its_solver():
    solver = Solver(APART[2], "LDunknown")
    learner = SOA(solver)
    learner.update(0, 2, 0)
    kept = sorted(learner.version_space)
    value = brute.minimax([APART[2][h] for h in kept], "LDunknown", None, [learner.offsets[h] for h in kept])
    assert solver.dimension(learner.version_space, learner.offsets).value == value
    assert deepcopy(learner).solver is solver


def test_offsets_may_grow_without_bound_and_play_may_outlast_the_horizon():
    learner = SOA(H3, "LDunknown", offsets=[10**30, 0, 0], horizon=2)
    for _ in range(100):
        learner.update(0, 0, 1)
    assert (learner.offsets, learner.predict(0)) == ((10**30 + 100, 0, 0), 1)


@pytest.mark.parametrize("make", [SOA, WeightedMajority])
@pytest.mark.parametrize(
    ("model", "feedback", "message"),
    [
        ("LDunknown", 7, "no hypothesis of the version space explains"),
        ("LDunknown", {1}, "one label"),
        ("LDknown", (7, True), "no hypothesis of the version space explains"),
        ("LDknown", 1, "is a pair"),
        ("LDknown", (1, "no"), "is a pair"),
        ("LDknown", (0, True), "also calls the prediction"),
        ("LDset", {1}, "no hypothesis of the version space explains"),
        ("LDset", [1, 2], "a list is ambiguous"),
        ("LDset", set(), "is empty"),
    ],
)
def test_bad_feedback_is_refused_and_changes_nothing(make, model, feedback, message):
    learner = make(H3, model)
    before = learner.version_space, learner.predict(0), getattr(learner, "offsets", None)
    with pytest.raises(InputError, match=message):
        learner.update(0, 0, feedback)
    assert (learner.version_space, learner.predict(0), getattr(learner, "offsets", None)) == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SOA(H3), "a model is needed"),
        (lambda: SOA(catalog.eight_labels(), "MSdim"), "RandomizedSOA"),
        (lambda: TreeAdversary(catalog.eight_labels(), "MSdim"), "MeasureAdversary"),
        (lambda: WeightedMajority(catalog.eight_labels(), "SLdim"), "does not bound"),
        (lambda: SOA(Solver(H3, "set"), "known"), "the solver is for LDset"),
        (lambda: SOA(Solver(H3, "set"), horizon=2), "give horizon to the Solver"),
        (lambda: SOA(H3, "set").predict("y"), "no instance 'y'"),
        (lambda: SOA(catalog.eight_labels(), "SLdim").update("x", 1, {1}), "not a set of the family"),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_time_limit_never_becomes_a_prediction():
    solver = Solver(catalog.intervals(12, 2), "Ldim", engine="sat", time_limit=0)
    solver._oracle.game()
    with pytest.raises(LimitReached):
        SOA(solver).predict(solver.H.instances[5])


class Scripted:
    labels = ("unheard of",)  # a label of its own, which no class has

    def __init__(self, predictions):
        self.predictions = list(predictions)

    def predict(self, x):
        return self.predictions[0]

    def update(self, x, prediction, feedback):
        del self.predictions[0]


@pytest.mark.parametrize("model", MODELS)
def test_the_tree_adversary_forces_the_dimension_on_every_learner(model):
    classes = [drawn(model, seed) for seed in range(6)]
    for rows, family in classes + [(rows, None) for rows in APART if model not in ("Ldim", "SLdim")]:
        solver = Solver(rows, model, family=family)
        value, depth = brute.minimax(rows, model, family, None, 4), solver.dimension().tree.depth
        for predictions in product([*brute.labels_of(rows, family), "unheard of"], repeat=depth):
            adversary = TreeAdversary(solver)
            game = play(Scripted(predictions), adversary)
            assert game.mistakes >= value
            for played in game.rounds:
                truth = rows[adversary.target][played.instance]
                assert (played.feedback, played.mistake) in brute.feedbacks(model, truth, played.prediction, family)
        assert play(SOA(solver), TreeAdversary(solver)).mistakes == solver.dimension().value


def test_the_tree_adversary_counts_offsets_and_survives_an_early_stop():
    solver = Solver(H3, "LDunknown", offsets=[1, 1, 1])
    assert play(SOA(solver), TreeAdversary(solver)).mistakes + 1 == 2
    adversary = TreeAdversary(APART[2], "LDunknown")
    first = play(SOA(APART[2], "LDunknown"), adversary, 1).rounds[0]
    assert first.feedback in first.correct == APART[2][adversary.target][first.instance]
    assert not pickle.loads(pickle.dumps(adversary)).finished


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS[:4])
def test_weighted_majority_stays_within_log2_of_the_size(model):
    for rows in [drawn(model, seed)[0] for seed in range(6)] + APART * (model != "Ldim"):
        assert worst_case(WeightedMajority(rows, model), rows, model, None, start(rows), 3) <= math.log2(len(rows))


def test_weighted_majority_doubles_the_hypotheses_that_it_wronged():
    learner = WeightedMajority(brute.parse("0 0, 01 1, 01 1, 0 0"))
    learner.update(0, 1, 0)
    learner.update(0, 1, 0)
    assert learner.predict(1) == 0
    flipped = WeightedMajority(brute.parse("0 1, 01 0, 01 0, 01 0"))
    flipped.update(0, 1, 0)
    assert flipped.predict(1) == 0  # 3 against 2
    flipped.update(0, 1, 0)
    assert flipped.predict(1) == 1  # 3 against 4


def test_weighted_majority_on_a_class_too_large_to_solve():
    H = catalog.random_multilabel(20_000, 40, 4, 2, seed=0)
    learner = WeightedMajority(H)
    assert 0 < play(learner, random_stream(H, "unknown", 300, target=7, seed=0)).mistakes <= math.log2(len(H))
    assert 7 in learner.version_space

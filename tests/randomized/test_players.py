"""The optimal players in `play`. The learner is also in the conformance suite."""

import pickle
from collections import Counter
from fractions import Fraction
from statistics import fmean

import own_models
import pytest
from brute import parse
from quick_seeds import seeds
from randomized_questions import KINDS, random_question

from dimsolve import InputError, catalog, expected_mistakes, minimax_regret
from dimsolve.learners import SOA, Adversary, TreeAdversary, UniformLearner, play

H3 = catalog.h3()


@pytest.mark.parametrize("seed", seeds(7, quick=1))
@pytest.mark.parametrize("kind", KINDS)
def test_the_two_players_average_the_value(kind, seed):
    question = random_question(kind, seed, work=6000)
    result, horizon = question.solve(), question.options["horizon"]
    games = [play(result.learner(n), result.adversary(n)) for n in range(150)]
    assert all(len(game.rounds) == horizon if question.regret else len(game.rounds) <= horizon for game in games)
    if question.regret and kind == "own":  # a transcript's regret needs truths that are cells
        return
    mean = fmean(game.regret(expected=True) if question.regret else game.expected_mistakes for game in games)
    assert mean == pytest.approx(result.value, abs=0.25)
    if kind not in ("own", "lies", "costs") and not question.regret:
        assert all(min(game.losses().values()) == 0 for game in games)


def test_the_stream_depends_on_the_seed_alone():
    result = minimax_regret(H3, "LDknown", horizon=3)

    def stream(seed, guesses):
        adversary = result.adversary(seed)
        game = play(UniformLearner(guesses), adversary)
        assert isinstance(adversary, Adversary) and not hasattr(adversary, "sees_draw")
        return tuple((played.correct, played.feedback[0]) for played in game.rounds)

    assert all(stream(seed, [1]) == stream(seed, [2, 3]) for seed in range(20))
    firsts = Counter(stream(seed, [1])[0][0] for seed in range(600))
    assert len(firsts) == 3 and min(firsts.values()) > 160


def test_the_adversary_forces_the_value_on_another_learner():
    H = parse("0 0 1, 1 2 1, 012 1 0, 012 1 1")
    result = expected_mistakes(H, "LDunknown", horizon=3)
    soa = SOA(H, "LDunknown").solver
    assert fmean(play(SOA(soa), result.adversary(seed)).mistakes for seed in range(400)) > result.value - 0.1


def test_an_adversary_that_sees_the_draw_forces_the_dimension():
    H = catalog.thresholds(7)
    assert play(expected_mistakes(H, "Ldim").learner(0), TreeAdversary(H, "Ldim")).mistakes == 3


def test_a_finished_adversary_refuses():
    adversary = expected_mistakes(H3, "LDset", horizon=1).adversary(0)
    play(UniformLearner(H3.labels), adversary)
    with pytest.raises(InputError, match="has ended"):
        adversary.respond(1)


@pytest.mark.parametrize(("model", "feedback"), [("LDset", {1, 2}), ("LDknown", (3, False)), ("LDunknown", 3)])
def test_feedback_that_no_hypothesis_explains(model, feedback):
    learner = expected_mistakes([[{1, 3}], [{2}]], model, horizon=4).learner(0)
    learner.update(0, 2, {"LDset": {2}, "LDknown": (2, False), "LDunknown": 2}[model])
    with pytest.raises(InputError, match="no hypothesis of the version space explains"):
        learner.update(0, 3, feedback)
    assert learner.distribution(0) == {2: 1}


def test_regret_takes_any_set_of_the_labels_and_no_other_label():
    learner = minimax_regret(H3, "LDset", horizon=3).learner(0)
    learner.update("x", "an idle guess", {1, 2, 3})
    assert learner.distribution("x") == dict.fromkeys((1, 2, 3), Fraction(1, 3))
    with pytest.raises(InputError, match=r"no stream on the class's labels gives the feedback \{'1'\}"):
        learner.update("x", 1, {"1"})


@pytest.mark.parametrize("model", ["LDset", "LDknown", "LDunknown"])
def test_a_result_survives_pickling(model):
    copy = pickle.loads(pickle.dumps(result := minimax_regret(H3, model, horizon=3)))
    assert play(copy.learner(0), copy.adversary(0)) == play(result.learner(0), result.adversary(0))


def test_a_result_and_a_users_model_survive_pickling():
    result = pickle.loads(pickle.dumps(expected_mistakes(catalog.constants(3), own_models.Pairs(), horizon=2)))
    game = play(result.learner(0), result.adversary(0))
    assert (game.model, game.expected_mistakes, result.value) == ("Pairs", Fraction(1, 3), Fraction(1, 3))

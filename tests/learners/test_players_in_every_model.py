"""The SOA, the tree adversary and `play` in the models beyond the two papers."""

import math
import pickle
from copy import deepcopy
from random import Random

import brute_rounds
import pytest
from own_models import KINDS, Apple, Pairs, random_question, true_value
from quick_seeds import seeds

from dimsolve import HypothesisClass, InputError, Model, catalog
from dimsolve.learners import (
    SOA,
    SetExperts,
    SetWeightedMajority,
    TreeAdversary,
    WeightedMajority,
    online_to_batch,
    play,
    random_stream,
)


def check_soa(question):
    """Every history that a hypothesis explains, until the learner has nothing new to see."""
    H, model, options, rows, game = question
    if (bound := true_value(question)) == math.inf:
        return
    waiting, seen, worst = [(SOA(H, model, **options), brute_rounds.start(rows, options.get("offsets")), 0)], set(), 0
    while waiting:
        learner, position, played = waiting.pop()
        worst = max(worst, brute_rounds.highest(position))
        assert worst <= bound and learner.version_space == {h for h, *_ in position}
        key = position, played if "horizon" in options else None
        for x in H.instances if key not in seen and played != options.get("horizon") else ():
            p, scores = learner.predict(x), learner.scores(x)
            assert p not in scores or scores[p] == min(scores.values())
            for feedback, after in brute_rounds.successors(rows, game, position, x, p).items():
                (copy := deepcopy(learner)).update(x, p, feedback)
                waiting.append((copy, after, played + 1))
        seen.add(key)
    assert worst == bound


class Guesser:
    def __init__(self, game, seed):
        self.game, self.random = game, Random(seed)

    def predict(self, x):
        return self.random.choice(self.game.at(x)[0])

    def update(self, x, prediction, feedback):
        pass


def check_adversary(question):
    H, model, options, _, game = question
    bound = true_value(question)
    for learner in (SOA(H, model, **options), *(Guesser(game, seed) for seed in range(5))):
        adversary = TreeAdversary(H, model, **options)
        transcript = play(learner, adversary, 40 if adversary.endless else None)
        loss = math.inf if transcript.spent > game.budget else transcript.loss
        loss += options["offsets"][adversary.target] if "offsets" in options else 0
        if adversary.finished:
            assert loss == bound if isinstance(learner, SOA) else loss >= bound
        else:  # each round that is played again charges one of a few hypotheses
            assert bound == math.inf and transcript.mistakes >= 20 // len(H)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", seeds(20, quick=4))
def test_both_players_are_optimal(kind, seed):
    check_soa(random_question(kind, seed))
    check_adversary(random_question(kind, seed))


@pytest.mark.parametrize(
    ("model", "options"), [("BLdim", {}), ("ListLdim", {"list_size": 2}), (Pairs(), {}), ("Ldim", {"lies": 1})]
)
def test_streams_and_batches(model, options):
    H = catalog.random_multiclass(100, 5, 5)
    learner, stream = SOA(H, model, **options), random_stream(H, model, 60, target=8, seed=1)
    assert online_to_batch(learner, stream).error(stream) < 0.3
    transcript = play(pickle.loads(pickle.dumps(learner)), stream)
    assert 0 < transcript.mistakes == transcript.regret() <= learner.solver.dimension().value


def test_a_lie_is_borne_and_one_more_is_not():
    learner = SOA([[0], [1]], "Ldim", lies=1)
    assert play(learner, [(0, 1), (0, 0), (0, 0)]).losses() == {0: 1, 1: 2} and learner.version_space == {0}
    with pytest.raises(InputError, match="no hypothesis of the version space explains"):
        learner.update(0, 0, 1)


def test_the_papers_learners_on_a_partial_class():
    H = HypothesisClass([[0, "*", "*"], [1, 0, "*"], [1, 1, "*"]], undefined="*")
    stream = random_stream(H, "LDset", 20, target=0, seed=0)
    assert {example.instance for example in stream} == {0}
    for learner in (WeightedMajority(H, "LDset"), SetWeightedMajority(H, seed=0), SetExperts(H, 30, seed=0)):
        assert learner.predict(2) in H.labels
        assert play(learner, stream).losses() == {0: 0, 1: 20, 2: 20}
    transcript = play(SetWeightedMajority(H, seed=0), [(1, 0), (2, 0)])
    assert transcript.losses("RST") == transcript.losses("PMB") == {0: 2, 1: 1, 2: 2}


def test_truths_that_are_no_sets_can_be_played():
    class Plain(Model):
        def truths(self, cell, labels):
            return [(label, 0) for label in cell]

        def outcomes(self, truth, p):
            return [(truth, truth != p)]

    transcript = play(SOA([[0], [1]], Plain()), TreeAdversary([[0], [1]], Plain()))
    assert [(played.correct, played.mistake) for played in transcript.rounds] == [(1, True)]
    with pytest.raises(InputError, match="regret needs truths that are sets"):
        transcript.regret()
    with pytest.raises(InputError, match="a stream holds sets of labels"):
        random_stream([[0], [1]], Plain(), 1)


@pytest.mark.parametrize(
    ("model", "options", "prediction", "feedback", "message"),
    [
        ("BLdim", {}, 0, 1, "is True .right. or False"),
        ("ListLdim", {"list_size": 2}, 0, 1, "is a set or a list of labels"),
        ("ListLdim", {"list_size": 2}, [0, 1, 2], 1, "more than list_size = 2"),
        (Apple(), {}, "1", None, "'1' is not among the predictions of Apple"),
        (Apple(), {}, 0, {1}, "no hypothesis of the version space explains"),
    ],
)
def test_a_round_of_the_wrong_form_is_refused(model, options, prediction, feedback, message):
    with pytest.raises(InputError, match=message):
        SOA(catalog.constants(3), model, **options).update(0, prediction, feedback)


def test_a_longer_list_than_the_adversary_answers_is_refused():
    H = catalog.constants(4)
    with pytest.raises(InputError, match="more than list_size = 1"):
        play(SOA(H, "list", list_size=2), TreeAdversary(H, "list", list_size=1))

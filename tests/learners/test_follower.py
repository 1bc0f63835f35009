"""The follower of a game, against the rounds played out by brute force."""

from random import Random

import brute_rounds
import pytest
from own_models import KINDS, random_question, true_value

from dimsolve import Solver, catalog


@pytest.mark.parametrize("kind", KINDS)
def test_its_sequels_are_those_of_the_game_and_looking_at_them_changes_nothing(kind):
    followed = 0
    for seed in range(6):
        H, model, options, rows, game = question = random_question(kind, seed)
        random = Random(seed)
        start = follower = Solver(H, model, **options)._follower()
        position = brute_rounds.start(rows, options.get("offsets"))
        for _ in range(3):
            x = random.choice(H.instances)
            prediction = random.choice(game.at(x)[0])
            expected = brute_rounds.successors(rows, game, position, x, prediction)
            sequels = follower.sequels(x, prediction)
            assert {sequel.feedback for sequel in sequels} == expected.keys()
            assert follower.can_ask(x) == bool(expected)
            if sequels:
                feedback, _, follower = random.choice(sequels)
                position = expected[feedback]
                assert follower.version_space() == {h for h, *_ in position}
                assert max(follower.losses_by_target().values()) == brute_rounds.highest(position)
                followed += 1
        assert start.value() == true_value(question)
    assert followed


def test_nobody_is_alive_after_feedback_that_nothing_explains():
    follower = Solver(catalog.constants(2), "Ldim")._follower()
    x = follower.problem.H.instances[0]
    assert follower.after(x, follower.reply(x, 0, 7)) is None
    assert follower.sequel(x, 0, 7).follower.losses_by_target() == {}

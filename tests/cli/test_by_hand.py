"""A scripted student plays each side."""

import re
from random import Random

import own_models
import pytest

from dimsolve import HypothesisClass, Solver, catalog, expected_mistakes
from dimsolve.cli.main import main
from dimsolve.learners import SOA, play, random_stream
from dimsolve.learners.adversaries import AdaptiveAdversary
from dimsolve.learners.by_hand import HumanAdversary, HumanLearner


@pytest.fixture
def typing(monkeypatch):
    def typing(*answers):
        left = list(answers)

        def answer(prompt):
            if not left:
                raise EOFError
            print(prompt + left[0])
            return left.pop(0)

        monkeypatch.setattr("builtins.input", answer)

    return typing


@pytest.fixture
def obedient(monkeypatch, capsys):
    """A student who asks for a hint at every prompt, and follows it."""

    def answer(prompt):
        hint = re.search(
            r"^(?:The SOA would predict (.*)\.|Ask (.*): you.*|Reply (\w+)\.)$", capsys.readouterr().out, re.M
        )
        return next(word for word in hint.groups() if word is not None) if hint else "hint"

    monkeypatch.setattr("builtins.input", answer)


@pytest.mark.parametrize("kind", own_models.KINDS)
def test_the_hints_achieve_the_value_of_the_brute_force(kind, obedient):
    played = 0
    for seed in range(12):
        H, model, options, *_ = question = own_models.random_question(kind, seed)
        if (truth := own_models.true_value(question)) < float("inf"):
            solver, rounds = Solver(H, model, **options), options.get("horizon")
            for learner, adversary in (
                (HumanLearner(solver), AdaptiveAdversary(solver)),
                (SOA(solver), HumanAdversary(solver, against_soa=True)),
            ):
                game = play(learner, adversary, rounds)
                before = solver._problem.offsets_by_name().get(game.target, 0)
                assert before + game.loss == truth
            played += 1
    assert played


def test_the_adaptive_adversary_punishes_a_slip():
    class Eager:
        def predict(self, x):
            return 1

        def update(self, x, prediction, feedback):
            pass

    solver = Solver(catalog.subsets(6, 1), "Ldim")
    game = play(Eager(), AdaptiveAdversary(solver))
    assert solver.dimension().value == 1 and game.mistakes >= 5 and game.losses()[game.target] == 0


def test_a_student_as_the_learner(typing, capsys):
    typing("7", "?", " 1 ")
    assert main(["play", "h3", "--learner=human", "--model=LDknown"]) == 0
    printed = capsys.readouterr().out
    for line in (
        "Alive: 3 of 3",
        "'7' is none of the choices",
        "after 2, the adversary can force 1",
        "wrong.",
        "target: h1",
    ):
        assert line in printed


def test_a_student_as_the_adversary_may_give_up(typing, capsys):
    typing("hint", "0", "a", "quit")
    assert main(["play", "thresholds(7)", "--adversary=human"]) == 0
    printed = capsys.readouterr().out
    assert "Ask 3: you can force 3" in printed and "The learner predicts 0" in printed and "rounds: 1" in printed


def test_a_stream_that_no_hypothesis_explains(typing, capsys):
    typing(*[Random(i).choice("01") for i in range(30)], "hint")
    assert main(["play", "thresholds(3)", "--learner=human", "--adversary=random", "--noise=0.5"]) == 0
    assert "no prediction is better" in (printed := capsys.readouterr().out) and "rounds: 30" in printed


@pytest.mark.parametrize("words", [["--json"], ["--gamma=1/2"]])
def test_what_cannot_be_played_by_hand(words, capsys):
    assert main(["play", "co_singleton_constants(3)", "--learner=human", *words]) == 2
    assert "cannot be played by hand" in capsys.readouterr().err


def test_a_transcript_names_the_target():
    H = catalog.thresholds(7)
    assert play(SOA(H, "Ldim"), random_stream(H, "Ldim", 1, target=5)).target == 5
    assert play(SOA(H, "Ldim"), [(0, 1)]).target is None
    game = play(SOA(H, "Ldim"), expected_mistakes(H, "Ldim").adversary(seed=1))
    assert game.losses()[game.target] == 0


def rounds_printed(printed):
    return printed[printed.rindex("round   instance") :]


@pytest.mark.parametrize(
    ("words", "with_undo", "without"),
    [
        (["--learner=human"], ["undo", "0", "1", "undo", "u", "1", "0", "0", "undo", "1"], ["1", "0", "1"]),
        (["--learner=human", "--adversary=random", "--rounds=2"], ["0", "undo", "1", "1"], ["1", "1"]),
        (["--learner=human", "--adversary=tree"], ["0", "undo", "1", "1", "1"], ["1", "1", "1"]),
        (["--adversary=human"], ["0", "undo", "3", "a", "undo", "1", "b", "quit"], ["1", "b", "quit"]),
        (["--adversary=human", "--learner=uniform"], ["3", "a", "undo", "1", "b", "quit"], ["1", "b", "quit"]),
    ],
)
def test_what_is_taken_back_leaves_no_trace(words, with_undo, without, typing, capsys):
    transcripts = []
    for answers in (with_undo, without):
        typing(*answers)
        assert main(["play", "thresholds(7)", *words]) == 0
        transcripts.append(rounds_printed(capsys.readouterr().out))
    assert transcripts[0] == transcripts[1] and "rounds: 0" not in transcripts[0]


@pytest.mark.parametrize(
    ("instances", "typed", "meant"),
    [
        ([(0, 1), (1, 0)], "0,1", (0, 1)),
        ([(0, 1), (1, 0)], " (1,0) ", (1, 0)),
        ([("a", 1), (2,)], "a, 1", ("a", 1)),
        ([("a", 1), (2,)], "2", (2,)),
        ([(0, 1), "0,1"], "0,1", "0,1"),
    ],
)
def test_a_tuple_needs_no_brackets(instances, typed, meant, typing):
    solver = Solver(HypothesisClass([[0, 0], [1, 1]], instances=instances), "Ldim")
    typing(typed)
    assert HumanAdversary(solver, against_soa=True).instance() == meant


def test_an_answer_that_could_be_two_choices_is_neither(typing, capsys):
    solver = Solver(HypothesisClass([[0, 0], [1, 1]], instances=[((0, 1), 2), (0, (1, 2))]), "Ldim")
    typing("0,1,2", "(0,(1,2))")
    assert HumanAdversary(solver, against_soa=True).instance() == (0, (1, 2))
    assert "none of the choices" in capsys.readouterr().out


@pytest.mark.parametrize("words", [["play", "--learner=human"], ["play", "--adversary=human"], ["play"], ["draw"]])
def test_no_feedback_is_never_printed_as_none(words, typing, capsys):
    typing("0", "a", "0", "0")
    assert main([*words, "thresholds(2)", "--model=AppleTasting"]) == 0
    assert "nothing" in (printed := capsys.readouterr().out) and "None" not in printed

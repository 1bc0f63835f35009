"""The strategies that are drawn and tabulated are optimal, by brute force, and merging loses no case."""

import csv
import io
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import permutations
from math import prod
from random import Random
from xml.etree import ElementTree

import brute_streams
import numpy as np
import pytest
from randomized_questions import KINDS, random_question
from typesetting import in_a_column, needs_tex

from dimsolve import HypothesisClass, InputError, LimitReached, catalog, draw, expected_mistakes, minimax_regret
from dimsolve.cli.main import main
from dimsolve.quantities.randomized import readable
from dimsolve.quantities.randomized.groups import Group
from dimsolve.support.limits import Timer

SEEDS = [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 24))]


def tree(result, player, merged):
    return result.evidence.mixed_strategy(player, merged, Timer()).first


def paths(case, above=()):
    for later in case.later:
        yield (*above, later)
        yield from paths(later, (*above, later))


def streams(first):
    """Each stream with its chance, the number that it stands for, and the best hypotheses that are named."""
    for path in paths(first):
        if not path[-1].later:
            moves = tuple(case.step.move for case in path if case.step.move)
            yield moves, prod(case.step.chance for case in path), prod(case.alike for case in path), path[-1].step.best


def forced(question, drawn):
    """The loss of the best reply to the streams, less that of the best hypothesis, by the brute force's rules."""
    predictions, rounds, lies = question.game

    def round_of(x, truth, shown):
        fitting = (r for r in brute_streams.at(x, rounds) if r[0].move[0] == truth)
        return x, *next(r for r in fitting if shown is None or r[0].move[1] == shown)

    def best_reply(weighted):
        by_instance = defaultdict(list)
        for stream, chance in weighted:
            if stream:
                by_instance[stream[0][0]].append((stream, chance))
        return sum(min(after(some, p) for p in brute_streams.at(x, predictions)) for x, some in by_instance.items())

    def after(weighted, p):
        by_feedback, loss = defaultdict(list), 0
        for ((_, outcome, _), *rest), chance in weighted:
            feedback, lost = outcome(p)
            loss += chance * lost
            by_feedback[feedback].append((rest, chance))
        return loss + sum(map(best_reply, by_feedback.values()))

    weighted, best_loss = [], 0
    for moves, chance, _, (names, stated) in drawn:
        stream = [round_of(*move) for move in moves]
        unexplained = 1 if question.regret else lies + 1
        costs = [
            sum(unexplained if (c := cost(row[x])) is None else c for x, _, cost in stream) for row in question.rows
        ]
        assert stated == min(costs) and all(costs[h] == stated for h in names) and names
        horizon = question.options["horizon"]
        assert len(stream) == horizon if question.regret else len(stream) <= horizon and stated <= lies
        best_loss += chance * stated * question.regret
        weighted.append((stream, chance))
    return best_reply(weighted) - best_loss


def conceded(question, first):
    """The worst case of a learner who does what the table and its notes say."""
    rows, (predictions, rounds, _) = question.rows, question.game

    def column(x):
        varies = isinstance(rounds, dict)
        return [row[x] for row in rows], varies and [outcome(p) for outcome, _ in rounds[x] for p in predictions[x]]

    def loss(cases, stream, alive):
        if not stream:
            return 0
        (x, outcome), *rest = stream
        here = [case for case in cases if column(case.step.instance) == column(x)]
        if not here:  # it must know a right prediction
            possible = [o for o, cost in brute_streams.at(x, rounds) if any(cost(rows[h][x]) == 0 for h in alive)]
            assert any(all(not o(p)[1] for o in possible) for p in brute_streams.at(x, predictions))
            return loss(cases, rest, alive)
        total = 0
        assert sum(here[0].step.chances.values()) == 1
        for p, chance in here[0].step.chances.items():
            feedback, lost = outcome(p)
            later = [case for case in here[0].later if case.step.heard.prediction in (None, p)]
            if question.regret and question.model == "LDset" and feedback not in (c.step.heard.feedback for c in later):
                feedback = frozenset([min(feedback)])
            alike = [cost for o, cost in brute_streams.at(x, rounds) if o(p)[0] == feedback]
            left = [h for h in alive if any(cost(rows[h][x]) == 0 for cost in alike)]
            total += chance * (
                lost + loss([case for case in later if case.step.heard.feedback == feedback], rest, left)
            )
        return total

    every = brute_streams.streams(*question.for_brute)
    return max(loss(first.later, stream, range(len(rows))) - best for stream, best in every)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", KINDS)
def test_both_strategies_attain_the_value_and_merging_loses_nothing(kind, seed):
    question = random_question(kind, seed, work=3000)
    result = question.solve()
    listed = list(streams(tree(result, "adversary", False)))
    assert sum(chance for _, chance, _, _ in listed) == 1 and forced(question, listed) == result.value
    assert conceded(question, tree(result, "learner", False)) == result.value

    chances = {moves: chance for moves, chance, _, _ in listed}
    merged = list(streams(tree(result, "adversary", True)))
    assert sum(count for _, _, count, _ in merged) == len(listed)
    assert all(chances[moves] * count == chance for moves, chance, count, _ in merged)

    def decisions(merged):
        for path in paths(tree(result, "learner", merged)):
            history = tuple((case.step.heard, case.step.instance) for case in path)
            yield history, path[-1].step.chances, prod(case.alike for case in path)

    every = {history: chances for history, chances, _ in decisions(False)}
    assert sum(count for _, _, count in decisions(True)) == len(every)
    assert all(every[history] == chances for history, chances, _ in decisions(True))
    for player in ("adversary", "learner"):
        ElementTree.fromstring(draw(result, format="svg", player=player))
        assert "None" not in draw(result, player=player)


def test_a_group_has_the_orbits_and_the_subgroups_of_its_listed_elements():
    for seed in range(60):
        rng = Random(seed)
        generators = [rng.choice(list(permutations(range(6)))[:: rng.choice([1, 7, 24])]) for _ in range(2)]
        elements = [tuple(range(6))]
        for element in elements:
            elements += {tuple(g[i] for i in element) for g in generators} - set(elements)
        group = Group(6, map(np.array, generators), Timer())
        for point in rng.sample(range(6), 6):
            first = group.first_of(point)
            orbit = group.orbit(first)
            assert list(orbit) == sorted({element[point] for element in elements}) and first == min(orbit)
            assert all(tuple(way) in elements and way[member] == first for member, way in orbit.items())
            group, elements = group.fixing(first), [element for element in elements if element[first] == first]


def test_the_hard_distribution_of_a_symmetric_class_is_one_row():
    rows = list(csv.reader(io.StringIO(draw(expected_mistakes(catalog.all_functions(4), "Ldim"), format="csv"))))
    assert len(rows) == 2 and rows[1][:2] == ["1", str(2**4 * 4 * 3 * 2)] and ">= 2" in rows[1][-1]


def test_the_learner_for_h3_in_words():
    printed = draw(minimax_regret(catalog.h3(), "LDunknown", horizon=2), player="learner").splitlines()
    assert printed[0] == "The learner for minimax_regret(LDunknown, 2) <= 4/9"
    assert printed[3].split("  ")[0] == "1" and printed[3].endswith("1 (7/9), 2 (1/9), 3 (1/9)")


def test_a_long_strategy_is_cut_and_says_so(monkeypatch):
    result = minimax_regret(catalog.constants(2), "Ldim", horizon=40)
    for options in ({}, {"format": "svg"}, {"player": "learner"}, {"max_depth": 2}, {"max_depth": 0}):
        assert "is cut after round" in draw(result, **options)
    _, *rows = csv.reader(io.StringIO(draw(result, format="csv", max_depth=3)))
    assert sum(Fraction(row[0].lstrip("'")) for row in rows) == 1 and Counter(row[-2] for row in rows) == {"...": 4}
    monkeypatch.setattr(readable, "_MOST_PLAYS", 20)
    assert "cut after round 3" in draw(result)
    with pytest.raises(InputError, match="a depth of 3 fits"):
        draw(result, max_depth=5)
    with pytest.raises(LimitReached):
        draw(result, time_limit=0)


@needs_tex
@pytest.mark.slow
@pytest.mark.parametrize("player", ["adversary", "learner"])
def test_the_picture_and_the_table_fit_a_column_and_keep_names_as_text(player, tmp_path):
    H = HypothesisClass({"a_1": [{"$", "%"}], "b&": [{"%", "#"}], "=c": [{"#", "$"}]})
    result = minimax_regret(H, "LDunknown", horizon=2)
    draw(result, tmp_path / "tree.tex", player=player)
    table = draw(result, format="tabular", player=player, width=240)
    texts = in_a_column(tmp_path, rf"\input{{tree}}\par\noindent {table}")
    assert "$" in "".join(text for text, *_ in texts)


def test_the_command(tmp_path, capsys):
    game = ["draw", "h3", "--model", "minimax_regret(LDunknown)", "--horizon=2"]
    assert main(game) == 0 and ">= 4/9" in capsys.readouterr().out
    assert main([*game, "--unmerged", "-o", str(tmp_path / "hard.csv")]) == 0
    assert len((tmp_path / "hard.csv").read_text("utf-8").splitlines()) == 1 + 18
    assert main([*game, "-o", str(tmp_path / "hard.html")]) == 0
    page = (tmp_path / "hard.html").read_text("utf-8")
    assert "The adversary for" in page and "The learner for" in page and "<script" not in page
    for words, message in (
        ([*game, "--shared"], "no shared subtrees"),
        (["draw", "h3", "--model=LDset", "--player=learner"], "only a randomised value"),
        (["draw", "h3", "--model=LDset", "--format=csv"], "only a randomised strategy"),
    ):
        assert main(words) == 2 and message in capsys.readouterr().err
    assert main(["draw", "thresholds(3)", "--model=Membership"]) == 0 and "target" in capsys.readouterr().out

"""The checker of randomised games accepts no false bound, and stands alone."""

import json
import shutil
import subprocess
import sys
from copy import deepcopy
from fractions import Fraction
from pathlib import Path
from random import Random

import brute_streams
import own_models
import pytest
from quick_seeds import seeds
from randomized_questions import KINDS, random_question

from dimsolve import (
    Certificate,
    HypothesisClass,
    InputError,
    InvalidCertificate,
    LimitReached,
    catalog,
    expected_mistakes,
    minimax_regret,
    verify,
)
from dimsolve.checker import checker, randomized_checker
from dimsolve.checker.randomized_checker import RandomizedGame, check, forced, upper_bound

DATA, H3 = Path(__file__).parents[1] / "data", catalog.h3()
Invalid = randomized_checker.InvalidCertificate


@pytest.fixture
def path(tmp_path):
    return tmp_path / "proof.json"


def saved(result, path):
    result.certificate(upper=True).save(path)
    return json.loads(path.read_text())


def mutated(data, rng, keys):
    """With one value changed, dropped or repeated, somewhere under the keys."""
    data, places = deepcopy(data), []

    def visit(item, inner):
        for key in inner:
            places.append((item, key))
            if isinstance(below := item[key], dict | list):
                visit(below, list(below) if isinstance(below, dict) else range(len(below)))

    visit(data, keys)
    item, key = rng.choice(places)
    if (draw := rng.random()) < 0.25:
        del item[key]
    elif draw < 0.9 and type(item[key]) is int:
        item[key] = rng.choice([item[key] + 1, item[key] - 1, 0, 1, 2])
    else:
        other, at = rng.choice(places)
        item[key] = rng.choice([None, [], {}, True, "1/2", 1.5, -1, deepcopy(other[at])])
    return data


@pytest.mark.parametrize("seed", seeds(4, quick=1))
@pytest.mark.parametrize("kind", KINDS)
def test_no_changed_strategy_proves_more_than_the_value(kind, seed, path):
    question, rng = random_question(kind, seed, work=500), Random(seed)
    value, data = brute_streams.value(*question.for_brute), saved(question.solve(), path)
    game, checked = RandomizedGame(data, 1, lambda: None), 0
    for _ in range(60):
        changed = mutated(data, rng, ["lower", "upper"])
        try:
            check(changed | {side: changed.get(side) | {"bound": b} for side, b in [("lower", "-9"), ("upper", "9")]})
        except (Invalid, TypeError):  # the second, if a side is no longer an object
            continue
        lower, upper = forced(game, changed["lower"]["nodes"]), upper_bound(game, changed["upper"])
        assert lower - 1e-7 <= value / game.unit <= upper + 1e-7
        checked += 1
    assert checked


@pytest.mark.parametrize("kind", KINDS)
def test_damage_anywhere_is_refused_with_a_message(kind, path):
    question, rng, refused = random_question(kind, 1, work=300), Random(kind), 0
    data = saved(question.solve(), path)
    for _ in range(150):
        path.write_text(json.dumps(mutated(data, rng, list(data))))
        try:
            verify(path, question.H)
        except InvalidCertificate:
            refused += 1
    assert refused > 50


@pytest.mark.parametrize("model", ["LDset", "LDknown", "LDunknown"])
@pytest.mark.parametrize(("side", "sign"), [("lower", 1), ("upper", -1)])
def test_a_bound_that_is_too_good_by_a_hair(model, side, sign, path):
    data = saved(result := minimax_regret(H3, model, horizon=3), path)
    data[side]["bound"] = str(result.value + Fraction(sign, 10**60))
    with pytest.raises(Invalid, match=f"{side}: .* than the bound"):
        check(data)


def claim(model, rows, labels, quantity="expected_mistakes", **more):
    head = {"format": randomized_checker.FORMAT, "version": 1, "quantity": quantity, "model": model}
    return head | {"class": {"labels": list(range(labels)), "rows": rows}, "lower": {"bound": "-9", "nodes": []}} | more


COIN = [[1, 0, [0], None, 1], [1, 0, [1], None, 1]]
STAY = [[[[0, 1]], [[0, 0], [1, 0]]]]
FALSE = {
    "no hypothesis explains": claim(
        "Ldim", [[0], [1]], 2, lower={"bound": "1", "nodes": [COIN, [[1, 0, [y], None, None] for y in (0, 1)]]}
    ),
    "longer than the horizon": claim("Ldim", [[0], [1]], 2, horizon=0, lower={"bound": "1/2", "nodes": [COIN, []]}),
    "goes round in a circle": claim("Ldim", [[0], [1]], 2, upper={"bound": "0", "nodes": [STAY]}),
    "in a circle": claim("Ldim", [[0], [1]], 2, upper={"bound": "0", "nodes": [{"renamed": 0, "rows": [0, 1]}]}),
    # The learner is not told which set it was, so it cannot count the version space.
    "does worse": claim("LDunknown", [[0, 0], [[0, 2], 1], [1, 0], [1, 2]], 3, upper={"bound": "11/12", "nodes": []}),
    "learner does worse": claim("BLdim", [[0], [1], [2], [3]], 4, horizon=9, upper={"bound": "1", "nodes": []}),
    "the learner does worse": claim(
        "Ldim",
        [[0], [1]],
        2,
        "minimax_regret",
        horizon=3,
        upper={
            "bound": "1/2",
            "rounds": 2,
            "nodes": [[[[[0, 1], [1, 1]], [[0, 1], [1, 2]]]], [[[[0, 1]], []]], [[[[1, 1]], []]]],
        },
    ),
    "which regret needs": claim("Ldim", [[0]], 1, "minimax_regret", horizon=1, upper={"bound": "0", "nodes": [STAY]}),
    "some learner does better": claim(
        "Ldim", [[None]], 1, "minimax_regret", horizon=2, lower={"bound": "0", "nodes": []}
    ),
    "no move of the game": claim("Ldim", [[0], [1]], 2, lower={"bound": "0", "nodes": [[[1, 0, [0, 1], None, None]]]}),
    "the key 'lies' does not belong": claim("Ldim", [[0]], 2, "minimax_regret", horizon=1, lies=1),
}


@pytest.mark.parametrize("message", FALSE)
def test_false_claims(message):
    with pytest.raises(Invalid, match=message):
        check(FALSE[message])


def test_a_renaming_must_keep_every_split(path):
    data = saved(expected_mistakes(catalog.intervals(9), "Ldim"), path)
    node = max((node for node in data["upper"]["nodes"] if isinstance(node, dict)), key=lambda node: len(node["rows"]))
    rows = node["rows"]
    for node["rows"], message in (rows[1:] + rows[:1], "tables differ"), (rows[:1] + rows[:-1], "named twice"):
        with pytest.raises(Invalid, match=message):
            check(data)
    sets = claim("LDset", [[[0, 1]], [[1, 2]]], 3, upper={"bound": "9", "nodes": [{"renamed": None, "rows": [0, 1]}]})
    with pytest.raises(Invalid, match="allows no renaming"):
        check(sets)


def test_the_file_must_be_about_the_class_and_the_model(path):
    saved(minimax_regret(H3, "LDknown", horizon=2), path)
    assert str(verify(path, H3, model="known")).startswith("minimax_regret of LDknown(horizon 2) = 1/3 for the class")
    for options, message in [
        ({"H": H3.rows[::-1]}, "another class"),
        ({"H": HypothesisClass(H3.rows, labels=range(5))}, "depends on the labels"),
        ({"model": "LDset"}, "about LDknown, not LDset"),
    ]:
        with pytest.raises(InvalidCertificate, match=message):
            verify(path, **options)
    with pytest.raises(InputError, match="no tree; use verify"):
        Certificate.load(path)
    with pytest.raises(LimitReached, match="nothing is accepted"):
        verify(path, time_limit=0)
    saved(expected_mistakes(catalog.constants(3), own_models.Bandit(), horizon=2), path)
    assert verify(path, model=own_models.Bandit()).own_model
    with pytest.raises(InvalidCertificate, match="another model than Apple"):
        verify(path, model=own_models.Apple())


def test_the_example_in_the_manual():
    page = (DATA.parents[1] / "specs" / "randomized-certificates.md").read_text("utf-8")
    assert check(json.loads(page.split("```json")[1].split("```")[0])) == (Fraction(1, 2), Fraction(1, 2))


def test_a_lower_bound_alone_and_gzip(tmp_path):
    minimax_regret(H3, "LDunknown", horizon=2).certificate().save(path := tmp_path / "proof.json.gz")
    assert "4/9 (no upper bound is proved)" in str(verdict := verify(path)) and verdict.upper is None


@pytest.mark.parametrize(("name", "value"), [("known", "17/22"), ("renamed", "647/256"), ("own", "1")])
def test_files_of_version_1(name, value):
    verdict = verify(DATA / f"randomized_v1_{name}.json")
    assert str(verdict.lower) == str(verdict.upper) == value


def test_the_checker_runs_alone_on_the_standard_library(tmp_path):
    def run(module, file):
        command = [sys.executable, "-I", "-S", shutil.copy(module.__file__, tmp_path), file]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        return done.returncode, done.stdout + done.stderr

    status, text = run(randomized_checker, file := DATA / "randomized_v1_known.json")
    assert status == 0 and text.startswith("valid: 17/22 <= minimax_regret(LDknown; horizon 2) <= 17/22")
    (tmp_path / "cut.json").write_bytes(file.read_bytes()[:-20])
    assert run(randomized_checker, "cut.json")[0] == 1 and run(randomized_checker, "missing.json")[0] == 2
    assert run(checker, file) == (0, text) and run(checker, "cut.json")[0] == 1
    (tmp_path / "randomized_checker.py").unlink()
    assert "check it with randomized_checker.py" in run(checker, file)[1]

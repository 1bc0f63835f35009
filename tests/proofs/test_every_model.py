"""Certificates of bandit feedback, lists, lies, partial classes and users' models."""

import json
import math
import pickle
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from itertools import chain, combinations, islice, permutations, product
from pathlib import Path

import pytest
from brute_files import is_true
from damage import accepted, after_round, certificate, damaged, refusal
from own_models import KINDS, Apple, Bandit, OneLie, Pairs, Silent, random_question, true_value
from quick_seeds import slow_where

from dimsolve import (
    Certificate,
    HypothesisClass,
    InputError,
    InvalidCertificate,
    Model,
    catalog,
    draw,
    solve_dimension,
    verify,
)
from dimsolve.checker import checker

DATA = Path(__file__).parents[1] / "data"


def interesting(kind, seeds):
    questions = (random_question(kind, seed) for seed in seeds)
    return (question for question in questions if 0 < true_value(question) < math.inf)


def check_damage(question):
    H, model, options, _, _ = question
    data, outcomes = certificate(H, model, **options), Counter()
    for _ in damaged(data):
        outcomes[bool(verdict := accepted(data))] += 1
        assert not verdict or is_true(data), data
    assert outcomes[True] and outcomes[False]


@pytest.mark.parametrize("kind", slow_where(KINDS, lambda kind: kind != "ListLdim"))
def test_no_damaged_file_proves_a_false_bound(kind):
    for question in interesting(kind, range(12)):
        check_damage(question)


def check_counting(question):
    """Counting alone, with no state listed, at every bound below the value."""
    H, model, options, _, _ = question
    data = certificate(H, model, **{"horizon": 1, **options})
    if "horizon" not in options:
        del data["horizon"]
    for bound in range(math.ceil(min(true_value(question) / Fraction(data.get("unit", 1)), 12))):
        assert not accepted({**data, "lower": {"bound": 0, "tree": {"witness": 0}}, "upper": {"bound": bound}})


@pytest.mark.parametrize("kind", slow_where(KINDS, lambda kind: kind != "ListLdim"))
def test_no_counting_rule_is_used_where_it_is_false(kind):
    for seed in range(150):
        check_counting(random_question(kind, seed))


def true_renamings(game, states, size):
    """As many as U11 allows, later states first, which are nearer to the adversary's win."""
    found, originals = {}, set()
    for n, other in product(reversed(range(len(states))), range(len(states))):
        if n != other and n not in found and n not in originals and other not in found:
            mine, theirs = (checker.members(states[i].alive) for i in (n, other))
            for images in islice(permutations(theirs, len(mine)), 6):
                if game.renaming(states[n], states[other], range(size), images) is not None:
                    found[n] = [n, other, *images]
                    originals.add(other)
    return list(found.values())


def true_automorphisms(game, states, copies, size):
    """As many as U13 allows; the images need not differ."""
    return [
        [n, n, *images]
        for n, state in enumerate(states)
        for live in [game.live(state, range(size))] * (n not in copies)
        for images in islice(chain(permutations(live), product(live, repeat=len(live))), 30)
        if game.renaming(state, state, range(size), images) is not None
    ]


def round_names(data):
    """Every way to name a round in an entry of upper.states."""
    labels = range(len(data["class"]["labels"]))
    if "rules" in data:
        return list(product(*(range(len(data["rules"][key])) for key in ("predictions", "feedbacks"))))
    return {
        "LDknown": list(product(labels, repeat=2)),
        "LDunknown": list(product(labels, repeat=2)),
        "LDset": [*combinations(labels, 1), *combinations(labels, 2)],
        "SLdim": [[i] for i in range(len(data["class"].get("family", ())))],
    }.get(data["model"], [[y] for y in labels])


@pytest.mark.parametrize("kind", slow_where(KINDS, lambda kind: kind != "ListLdim"))
def test_no_list_of_states_proves_a_false_upper_bound(kind):
    """Every state that is not yet won is listed, at a bound one below the value; then also with renamings."""
    refused = copies = 0
    for H, model, options, _, _ in interesting(kind, range(80)):
        data = certificate(H, model, **options)
        if (bound := data["upper"]["bound"] - 1) < max(data.get("offsets", [0])):
            continue
        data.update(lower={"bound": 0, "tree": {"witness": 0}}, upper={"bound": bound, "states": []})
        rules, game, start = checker.read_board(data["upper"], checker.read_claim(data, checker.Limits()))
        states, names = [start], round_names(data)
        for parent, state in enumerate(states):
            for x in range(len(H.instances)):
                for name in names:
                    child = after_round(game, rules, state, [x, *name])
                    if child and not child.is_won and child not in states:
                        states.append(child)
                        data["upper"]["states"].append([parent, x, *name])
        data["upper"]["cites"] = [[n, *range(len(states))] for n in range(len(states))]
        assert "no safe prediction" in refusal(data)
        renamed = data["upper"]["renamed"] = true_renamings(game, states[:40], len(H))
        assert "no safe prediction" in refusal(data)
        renamed += (found := true_automorphisms(game, states[:40], {n for n, *_ in renamed}, len(H)))
        assert found and "no safe prediction" in refusal(data)
        refused, copies = refused + 1, copies + len(renamed)
    assert refused >= 10 and copies


PARTIAL = HypothesisClass([[0, "*"], [1, 0], [1, 1], ["*", 2]], undefined="*")
QUESTIONS = {
    "bandit": (catalog.constants(3), "BLdim", {}, "BLdim = 2"),
    "lists": (catalog.all_functions(2, 3), "ListLdim", {"list_size": 2}, "ListLdim(list_size 2) = 2"),
    "lies": (catalog.constants(2), "Ldim", {"lies": 1}, "Ldim(lies 1) = 3"),
    "partial": (PARTIAL, "Ldim", {}, "Ldim = 1"),
    "own": (catalog.thresholds(3), Apple(), {}, "Apple = 3 for the model in the file,"),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_saved_file_opens_whole(name, tmp_path):
    H, model, options, claim = QUESTIONS[name]
    path = DATA / f"certificate_v2_{name}.json"
    assert str(verify(path, H, model=model)).startswith(claim)
    loaded, fresh = Certificate.load(path), solve_dimension(H, model, **options).certificate(upper=True)
    assert loaded.H == H and loaded.claim == fresh.claim == pickle.loads(pickle.dumps(loaded)).claim
    loaded.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == path.read_text()
    fresh.save(tmp_path / "fresh.json")
    assert draw(tmp_path / "fresh.json") == draw(fresh)
    alone = subprocess.run(
        [sys.executable, "-I", "-S", checker.__file__, path], capture_output=True, text=True, check=True
    )
    assert alone.stdout.startswith(f"valid: {claim}")


@pytest.mark.parametrize("name", QUESTIONS)
def test_version_1_has_none_of_it(name):
    data = json.loads((DATA / f"certificate_v2_{name}.json").read_text())
    assert accepted(data) and not accepted({**data, "version": 1})


def test_the_file_must_be_about_the_model_given(tmp_path):
    class Generous(OneLie):
        lies = 2

    path, H = tmp_path / "c.json", catalog.constants(3)
    solve_dimension(H, OneLie()).certificate(upper=True).save(path)
    assert verify(path, model=OneLie).own_model and "OneLie" not in path.read_text().replace('"model": "OneLie"', "")
    for model, cause in (("Ldim", "about OneLie, not Ldim"), (Generous(), "1 lies, not 2")):
        with pytest.raises(InvalidCertificate, match=cause):
            verify(path, H, model=model)
    with pytest.raises(InvalidCertificate, match="depends on the labels"):
        verify(path, HypothesisClass(H.rows, labels=range(4)))
    solve_dimension(H, Bandit()).certificate().save(path)
    for model, cause in ((Model(), r"differ at the cell \{0\} and the prediction 0"), (Pairs(), "the prediction 0")):
        with pytest.raises(InvalidCertificate, match=cause):
            verify(path, H, model=model)
    solve_dimension(H, "BLdim").certificate().save(path)
    with pytest.raises(InvalidCertificate, match="about BLdim, not Bandit"):
        verify(path, H, model=Bandit())


def test_stated_rules_never_pass_for_a_built_in_model():
    class Ldim(Bandit):
        pass

    data = certificate(catalog.constants(3), Ldim())
    assert str(accepted(data)).startswith("OwnLdim = 2 for the model in the file")
    assert not any(accepted({**data, "model": name}) for name in ("Ldim", "LDIM", "Ldim = 2 and", "VC"))


def test_feedback_that_no_file_can_hold_is_refused_by_name(tmp_path):
    class Odd(Model):
        def outcomes(self, truth, p):
            return [(range(min(truth)), p not in truth)]

    result = solve_dimension([[0], [1]], Odd())
    with pytest.raises(InputError, match=r"the model Odd: range.* cannot be saved"):
        result.certificate(upper=True).save(tmp_path / "c.json")


def test_pictures_speak_of_each_model():
    def picture(name):
        H, model, options, _ = QUESTIONS[name]
        return draw(solve_dimension(H, model, **options))

    assert "predict 1, hear wrong → round 2" in picture("bandit")
    assert picture("lists").count("list without 2, show 2") == 4
    assert "(lie in round " in picture("lies")
    assert "predict 0, show nothing" in picture("own") and "(mistakes in rounds " in picture("own")
    assert "predict {0, 1}, show {2}" in draw(solve_dimension(catalog.constants(3), Pairs()))
    assert "Silent(horizon 1) ≥ 1" in draw(solve_dimension([[0], [1]], Silent(), horizon=1), format="dot")

"""The verified checker refuses every false bound, and accepts whatever the one-file checker does."""

import json
import math
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from brute_files import value_of
from by_lean import NEEDS_LEAN, elaborated, is_proved
from damage import accepted, certificate, spelt_out
from false_bounds import FALSE, claim, edge, lax_checker, leaf, node, stated
from mutations import mutated
from own_models import KINDS, random_question
from strategies import MODELS, random_problem
from symmetric import KINDS as SYMMETRIC
from symmetric import symmetric_question

from dimsolve import catalog
from dimsolve.proofs import checking
from dimsolve.theorems import core, elaboration, numbering, scales, statement, strategies, trees

pytestmark = NEEDS_LEAN
ROOT = Path(__file__).parents[2]
STORED = [*sorted(ROOT.glob("tests/data/certificate_*.json")), ROOT / "examples" / "by_hand.certificate.json"]


@pytest.mark.parametrize("name", [name for name, (data, *_) in FALSE.items() if data["model"] != "MSdim"])
def test_a_false_bound_is_refused_by_lean_itself(name, monkeypatch):
    """The elaborator reads the file with the checker that would accept it."""
    lax = lax_checker(name, monkeypatch)
    for module in checking, elaboration, numbering, scales, statement, strategies, trees:
        monkeypatch.setattr(module, "checker", lax)
    assert not is_proved(*elaborated(FALSE[name][0]))


def random_files(kind, seed):
    """The same question as the solver proves it, and with every state listed."""
    if kind in KINDS:
        H, model, options, *_ = random_question(kind, seed)
    else:
        model, (H, options) = kind, random_problem(Random(seed), kind, 7, 3, 3)
        if kind == "LDunknown" and seed % 2:
            options["offsets"] = Random(seed).choices([0, 0, 1, 4], k=len(H))
    return certificate(H, model, **options), spelt_out(H, model, **options)


def claiming(stated, **bounds):
    return replace(stated, claim=stated.claim._replace(**bounds))


@pytest.mark.parametrize("kind", [*MODELS, *KINDS])
def test_the_value_is_accepted_and_its_neighbours_are_not(kind):
    for data in (data for seed in range(15) for data in random_files(kind, seed)):
        value, (stated, proof) = value_of(data), elaborated(data)
        assert stated.claim.lower == value and is_proved(stated, proof)
        if value == math.inf:
            continue
        assert stated.claim.upper == value
        for false in value + 1, math.inf:
            assert not is_proved(claiming(stated, lower=false, upper=None), proof)
        if value:
            assert not is_proved(claiming(stated, lower=value - 1, upper=value - 1), proof)


@pytest.mark.parametrize("kind", [*MODELS, *KINDS])
def test_whatever_the_one_file_checker_accepts_is_proved(kind):
    rng, files = Random(kind), [data for seed in range(8) for data in random_files(kind, seed)]
    changed = [mutated(rng.choice(files), rng)[0] for _ in range(200)]
    valid = [data for data in changed if data not in files and accepted(data) and data["model"] != "MSdim"]
    assert len(valid) > 10
    for data in valid:
        assert is_proved(*elaborated(data)), data


@pytest.mark.parametrize("kind", SYMMETRIC)
def test_classes_with_hidden_symmetries(kind):
    for seed in range(4):
        H, model, options, _ = symmetric_question(kind, seed)
        assert is_proved(*elaborated(certificate(H, model, **options)))


@pytest.mark.parametrize("path", [path for path in STORED if "msdim" not in path.name], ids=lambda path: path.name)
def test_files_of_every_version(path):
    assert is_proved(*elaborated(json.loads(path.read_text("utf-8"))))


def test_renamed_states_and_automorphisms():
    stated, proof = elaborated(certificate(catalog.intervals(18, 2), "Ldim"))
    reasons = proof.strategy.reasons
    assert any(isinstance(reason, core.RenamedClaim) for reason in reasons)
    assert is_proved(stated, proof)


def test_an_automorphism_spares_instances():
    rows = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [0, 1, 1], [1, 0, 1], [2, 2, 2]]
    turned = [0, 0, 0, 2, 3, 1, 5, 6, 4, 7]
    data = spelt_out(rows, "Ldim")
    data["upper"] = {"bound": 2, "renamed": [turned]}
    stated, proof = elaborated(data)
    assert accepted(data) and len(proof.strategy.reasons[0].spared) == 2
    assert is_proved(stated, proof)


# A class, a model, and what its strategy must rest on.
COUNTED = {
    "duels": (catalog.thresholds(200), "Costs([[0, 7], [2, 0]])", "weights"),
    "a budget": (catalog.thresholds(60), "FalsePositiveCap(2)", "weights"),
    "lives": (catalog.intervals(8), "MistakeCap(1)", "finite"),
    "settling": (catalog.thresholds(40), "AppleTasting", "settles"),
    "lies": (catalog.thresholds(20), "Ldim(lies=2)", "factor"),
    "large covers": (catalog.all_functions(3, 4), "ListLdim(2)", "factor"),
    "small covers": (catalog.co_singleton_constants(9), "SLdim", "factor"),
    "overlap, visible": (catalog.random_multilabel(200, 8, 5, 3), "LDset", "overlap"),
    "overlap, hidden": (catalog.random_multilabel(40, 8, 5, 3), "LDunknown", "overlap"),
    "overlap, with ties": (catalog.random_multilabel(60, 8, 3, 2), "LDunknown", "overlap"),
    "a fixed predictor": (catalog.subsets(12, 3), "Ldim", "halving"),
}


@pytest.mark.parametrize("name", COUNTED)
def test_each_counting_rule_is_elaborated(name):
    H, model, rule = COUNTED[name]
    data = certificate(H, model)
    assert data["upper"].get(rule) or data["upper"]["facts"].get(rule)
    assert is_proved(*elaborated(data))


def test_one_node_wins_by_loss_on_one_path_and_by_spending_on_another():
    """The prediction 0 costs the only hypothesis a loss, and the prediction 1 spends."""
    rules = stated([(0, 1), (0, 0, 1)])
    data = claim("Mine", [[0]], 2, rules=rules, budget=1, horizon=3)
    data["lower"] |= {"nodes": [node(0, edge(0, child)) for child in (leaf(0), 0, 1)], "tree": 2}
    assert accepted(data) and is_proved(*elaborated(data))


def test_a_label_that_the_class_lacks_may_be_predicted():
    data = claim("LDunknown", [[0], [1]], upper={"bound": 2, "menus": [{"predict": [7]}], "facts": {}}, horizon=2)
    data["upper"]["states"] = [[0, 0, 7, 0], [0, 0, 7, 1]]
    assert accepted(data) and is_proved(*elaborated(data))


def test_a_class_that_is_nowhere_defined():
    data = claim("Ldim", [[None]], upper={"bound": 0})
    assert accepted(data) and is_proved(*elaborated(data))


def test_a_deep_tree():
    data = certificate(catalog.constants(2), "Ldim(lies=60)")
    assert data["lower"]["bound"] == 121 and is_proved(*elaborated(data))

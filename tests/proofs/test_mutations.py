"""Seeded changes to the structure of true certificates. Both checkers agree, and what they accept is true."""

import json
from collections import Counter
from itertools import islice
from pathlib import Path
from random import Random

import pytest
from brute_files import is_true
from damage import accepted, certificate, spelt_out
from mutations import MUTATIONS, mutated
from own_models import KINDS, Apple, random_question, true_value
from quick_seeds import slow_where
from strategies import MODELS, SEPARATING, random_problem
from symmetric import symmetric_question

from dimsolve import Certificate, catalog, draw
from dimsolve.proofs import fast_checker

DATA = Path(__file__).parents[1] / "data"
PAIRS = [{0, 1}, {1, 2}, {0, 2}]


def originals(kind):
    if kind in KINDS:
        questions = (random_question(kind, seed) for seed in range(30))
        return [spelt_out(q[0], q[1], **q[2]) for q in questions if true_value(q)][:10]
    if kind in MODELS:
        problems = [random_problem(Random(seed), kind, 6, 3, 3) for seed in range(6)]
        problems += [(rows, {}) for rows in list(SEPARATING.values())[:2] if kind in MODELS[1:4]]
        return [spelt_out(rows, kind, **options) for rows, options in problems]
    if kind == "MSdim":
        rows = catalog.all_functions(2, 3).rows[:6]
        return [spelt_out(rows, kind, family=PAIRS, gamma=gamma) for gamma in ("1/3", "1/2")]
    found = [certificate(catalog.constants(5), "BLdim"), certificate(catalog.co_singleton_constants(6), "SLdim")]
    assert "renamed" in json.dumps(found[-1])
    return [*found, certificate(catalog.thresholds(3), Apple())]


@pytest.mark.parametrize(
    "kind", slow_where([*MODELS, "MSdim", *KINDS, "from the kernel"], lambda kind: kind != "LDset")
)
def test_no_mutation_proves_a_false_bound(kind, tmp_path):
    rng, outcomes, files = Random(kind), Counter(), originals(kind)
    assert all(map(accepted, files))
    for _ in range(700):
        data, mutation = mutated(rng.choice(files), rng)
        outcomes[mutation, bool(verdict := accepted(data))] += 1
        if verdict:
            assert is_true(data), data
        if verdict and rng.random() < 0.1:
            (tmp_path / "c.json").write_text(json.dumps(data))
            assert f">= {verdict.lower}".replace("inf", "∞") in draw(Certificate.load(tmp_path / "c.json"))
    assert all(outcomes[mutation, False] for mutation in MUTATIONS)
    assert sum(bool(outcomes[mutation, True]) for mutation in MUTATIONS) >= 7


@pytest.mark.parametrize("bits", [0, 256, 512])
@pytest.mark.parametrize("model", slow_where(["Ldim", "LDknown", "LDunknown", "SLdim"], lambda model: model != "Ldim"))
def test_the_checkers_agree_on_classes_of_many_words(model, bits, monkeypatch):
    monkeypatch.setattr(fast_checker, "VECTOR_BITS", bits)
    rng, outcomes = Random(model), Counter()
    H = {
        "Ldim": catalog.random_binary(300, 10, 0.15),
        "LDknown": catalog.random_multilabel(140, 5, 4, 2),
        "LDunknown": catalog.random_multilabel(70, 4, 4, 2),
        "SLdim": catalog.all_functions(4, 3).with_family(PAIRS),
    }[model]
    original = spelt_out(H, model) if model != "SLdim" else certificate(H, model, threads=1)
    assert accepted(original) and original["upper"]["states"]
    for _ in range(40):
        data, _ = mutated(original, rng)
        outcomes[bool(accepted(data))] += 1
    assert outcomes[True] and outcomes[False]


@pytest.mark.parametrize("name", ["unknown", "msdim"])
def test_the_checkers_agree_on_version_1(name):
    original, rng = json.loads((DATA / f"certificate_v1_{name}.json").read_text()), Random(name)
    verdicts = [accepted(mutated(original, rng)[0]) for _ in range(300)]
    assert any(verdicts) and not all(verdicts)


def test_a_sheet_without_replies():
    """The fuzzer's find: nobody can err here, and an offset was added to the null pointer of the empty table."""
    data = certificate([[0], [1]], "SLdim", family=[{2}, {3}])
    assert accepted({**data, "upper": {"bound": 0}}).upper == 0


@pytest.mark.parametrize("kind", ["split", "partial", "set", "unknown", "lies"])
def test_the_checkers_agree_on_damaged_automorphisms(kind):
    """Those of the first seeds whose strategies have any."""
    questions = (symmetric_question(kind, seed) for seed in range(400))
    files = (certificate(H, model, threads=1, without=["gates"], **options) for H, model, options, _ in questions)
    links = lambda data: [*data["upper"].get("renamed", ()), *data["upper"].get("matched", ())]  # noqa: E731
    rng, refused = Random(kind), 0
    for original in islice((data for data in files if any(s == t for s, t, *_ in links(data))), 2):
        for _ in range(15):
            entry = rng.choice(links(data := json.loads(json.dumps(original))))
            i, j = rng.randrange(len(entry)), rng.randrange(len(entry))
            entry[i], entry[j] = entry[j], entry[i]
            refused += not accepted(data)
    assert refused >= 10

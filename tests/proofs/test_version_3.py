"""What version 3 adds: a packed class, claimed facts and menus, a unit of loss, and renamed labels in stated rules."""

import ast
import base64
import json
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from pathlib import Path
from random import Random

import brute_rounds
import numpy as np
import pytest
from brute_files import is_true, value_of
from damage import accepted, after_round, certificate, refusal
from own_models import Bandit, FromFamily, Known, OneLie, Pairs

from dimsolve import Certificate, HypothesisClass, InvalidCertificate, Solver, catalog, solve_dimension
from dimsolve import verify as verify_file
from dimsolve.checker import checker
from dimsolve.proofs import writing

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture
def packing(monkeypatch):
    """Pack every class, in lines so short that a plane has several."""
    monkeypatch.setattr(writing, "_MOST_PLAIN_CELLS", 0)
    monkeypatch.setattr(writing, "_CELLS_IN_A_LINE", 16)


@pytest.mark.parametrize("labels", [1, 2, 3, 4, 5, 17, 300])
def test_a_packed_class_is_the_class(labels, packing, tmp_path):
    rows = [[(5 * h + x) % labels for x in range(5)] for h in range(61)]
    solve_dimension(rows, "Ldim").certificate(upper=True).save(path := tmp_path / "c.json")
    data = json.loads(path.read_text())
    assert "rows" not in data["class"] and accepted(data) == verify_file(path, rows)
    assert Certificate.load(path).H.rows == rows
    table = checker.read_claim(data, checker.Limits()).rules.table
    assert [[min(table.cells[code]) for code in row] for row in table.rows] == rows
    if labels > 1:
        rows[60][4] = (rows[60][4] + 1) % labels
        with pytest.raises(InvalidCertificate, match="hypothesis 60, instance 4"):
            verify_file(path, rows)


def test_a_large_class_takes_a_bit_and_a_third_for_each_cell(tmp_path):
    H = HypothesisClass(np.eye(1000, dtype=int))
    solve_dimension(H, "Ldim").certificate(upper=True).save(path := tmp_path / "c.json")
    assert verify_file(path, H).upper == 1 and path.stat().st_size < 1000 * 1000 / 8 * 1.4


def test_the_one_file_checker_shows_a_packed_class_as_a_plain_one(request, tmp_path):
    H = HypothesisClass({"f": [{"a", "b"}, "*"], "g": ["c", "a"]}, undefined="*")
    shown = []
    for _ in range(2):
        solve_dimension(H, "LDset").certificate().save(path := tmp_path / "c.json")
        words = [sys.executable, "-I", "-S", checker.__file__, "--show-class", path]
        shown.append(subprocess.check_output(words, text=True))
        request.getfixturevalue("packing")
    assert "bits" in path.read_text() and shown[0] == shown[1] and '"a"|"b"\t*' in shown[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"bits": ["AA=="]}, "has 1 bytes, not 2"),
        ({"bits": ["/w==", "/w=="]}, "names a cell that class.cells lacks"),
        ({"bits": ["A A==", "AA=="]}, "base 64"),
        ({"bits": [0, 0]}, "base 64"),
        ({"bits": ["é"]}, "base 64"),
        ({"cells": [0, 1, [1]]}, "holds a cell twice"),
        ({"shape": [3, 0]}, "class.shape"),
        ({"shape": [10**6, 10**6]}, "too much memory"),
        ({"rows": [[0], [1], [2]]}, "does not belong"),
    ],
)
def test_a_damaged_packed_class_is_refused_with_its_cause(change, cause, packing):
    data = certificate([[0], [1], [2]], "Ldim")
    data["class"] |= change
    assert cause in refusal(data)


def test_a_cell_that_no_row_has_changes_no_class(packing, tmp_path):
    data = certificate(HypothesisClass([[0], [1]], labels=range(3)), "Ldim")
    data["class"] |= {"cells": [0, 1, 2], "bits": [base64.b64encode(bytes([0, 0b01000000])).decode()]}
    data["upper"] = {"bound": 1}
    (path := tmp_path / "c.json").write_text(json.dumps(data))
    assert accepted(data) == verify_file(path, [[0], [1]]) and Certificate.load(path).H.cell_sets == [{0}, {1}]


def test_no_earlier_version_has_any_of_it(request):
    data = certificate(catalog.constants(3), Bandit())
    plain = data | {"upper": {key: value for key, value in data["upper"].items() if key not in ("facts", "menus")}}
    assert accepted(plain) and accepted(plain | {"version": 2})
    assert not accepted(data | {"version": 2}) and not accepted(plain | {"version": 2, "unit": "1"})
    request.getfixturevalue("packing")
    packed = certificate(catalog.constants(3), Bandit())["class"]
    assert accepted(plain | {"class": packed}) and not accepted(plain | {"class": packed, "version": 2})


def test_a_saved_file_opens_whole():
    H = catalog.random_multilabel(12, 3, 7, 2)
    assert Certificate.load(DATA / "certificate_v3_packed.json").H == H
    assert accepted(json.loads((DATA / "certificate_v3_packed.json").read_text())).upper == 2


def test_the_core_of_the_checker_names_no_model():
    source = Path(checker.__file__).read_text()
    core = source[source.index("\nUNUSED = ") : source.index("\nMISTAKE = ")]
    nodes = list(ast.walk(ast.parse(core)))
    words = {getattr(node, key) for node in nodes for key in ("id", "attr") if hasattr(node, key)}
    words |= {node.value for node in nodes if isinstance(node, ast.Constant)}
    assert {"blocks", "feedbacks"} <= words
    assert words.isdisjoint([*checker.RULES, *(kind.__name__ for kind in checker.RULES.values()), "model", "version"])


def test_proving_asks_nothing_of_the_checker(monkeypatch):
    for name in "Table", "Menu", "Board":
        monkeypatch.setattr(getattr(checker, name), "__init__", lambda *_: pytest.fail("the checker was run"))
    made = [certificate(catalog.three_apart(), "LDunknown", engine=engine) for engine in ("search", "sat")]
    monkeypatch.undo()
    assert [accepted(data).upper for data in made] == [3, 3]


@pytest.mark.parametrize("model", ["LDknown", "LDunknown", Known()])
def test_menus_differ_from_instance_to_instance(model):
    H = catalog.random_multilabel(9, 9, 14, 2)
    part = H.names[::2]
    for result in solve_dimension(H, model), Solver(H, model).dimension(part):
        data = json.loads(result.certificate(upper=True)._text(writing.Timer()))
        assert len(data["upper"]["menus"]) > 1 and "show" in data["upper"]["menus"][0]
        assert accepted(data).lower == accepted(data).upper == result.value


def random_costs(rng):
    """A file without proofs, whose stated rules have losses of up to three units."""
    labels, width, lies = range(rng.randint(2, 3)), rng.randint(1, 2), rng.choice([0, 0, 1])

    def outcomes(y, p):
        honest = [rng.randrange(2), 0 if p == y else rng.randint(0, 3), 0]
        return [honest, [2, rng.randint(0, 2), 1]] if lies and rng.random() < 0.5 else [honest]

    rows = [[rng.choice(labels) for _ in range(width)] for _ in range(rng.randint(2, 3))]
    rounds = [{"cell": [y], "outcomes": [outcomes(y, p) for p in labels]} for y in labels]
    return {
        "format": checker.FORMAT,
        "version": 3,
        "model": "Priced",
        "unit": "1/2",
        "lies": lies,
        "horizon": rng.randint(1, 3),
        "offsets": [rng.choice([0, 0, 1]) for _ in rows],
        "class": {"labels": list(labels), "rows": rows},
        "rules": {"predictions": list(labels), "feedbacks": [0, 1, 2], "rounds": rounds},
        "lower": {"bound": 0, "tree": {"witness": 0}},
    }


def with_states(data, bound, only_refuted):
    """The file with a strategy that lists and cites each state that is not won, or each that is refuted."""
    upper = {"bound": bound, "states": []}
    rules, board, start = checker.read_board(upper, checker.read_claim(data | {"upper": upper}, checker.Limits()))
    states = [start] if start else []

    @cache
    def is_refuted(state):
        return not state.is_won and all(board.holds(state, x, is_refuted) for x in range(board.table.width))

    for parent, state in enumerate(states):
        for step in product(range(board.table.width), rules.offered, range(3)):
            child = after_round(board, rules, state, list(step))
            if child and child not in states and (is_refuted(child) if only_refuted else not child.is_won):
                states.append(child)
                upper["states"].append([parent, *step])
    return data | {"upper": upper | {"cites": [[n, *range(len(states))] for n in range(len(states))]}}


def test_with_losses_of_several_units_exactly_the_true_upper_bounds_have_a_proof():
    rng, seen = Random(0), Counter()
    for _ in range(150):
        data = random_costs(rng)
        value = value_of(data)
        assert accepted(with_states(data, value, only_refuted=True)).upper == Fraction(value, 2)
        if value > max(data["offsets"]):
            assert "no safe prediction" in refusal(with_states(data, value - 1, only_refuted=False))
        seen[value] += 1
    assert max(seen) > 3  # more than one round can cost


def test_a_tree_proves_the_sum_of_its_losses_in_the_unit(tmp_path):
    data = certificate([[0], [1]], Bandit())
    for entry in data["rules"]["rounds"]:
        for outcomes in entry["outcomes"]:
            outcomes[0][1] *= 3
    del data["upper"]
    assert "a loss must be" in refusal(data | {"version": 2})
    data |= {"unit": "1/4", "lower": data["lower"] | {"bound": 3}}
    assert str(accepted(data)).startswith("Bandit >= 3/4") and is_true(data)
    assert "only 3 of 4" in refusal(data | {"lower": data["lower"] | {"bound": 4}})
    assert all("unit must be" in refusal(data | {"unit": unit}) for unit in ("0", 0.25, "-1"))
    (path := tmp_path / "c.json").write_text(json.dumps(data))
    with pytest.raises(InvalidCertificate, match="differ at the cell"):
        verify_file(path, model=Bandit())
    assert Certificate.load(path).lower == Fraction(3, 4)


def co_singletons(count):
    return FromFamily(combinations(range(count), count - 1))


def test_a_model_that_treats_its_labels_alike_has_a_small_tree(tmp_path):
    H, model = catalog.constants(14), co_singletons(14)
    solve_dimension(H, model).certificate(upper=True).save(path := tmp_path / "c.json")
    assert verify_file(path, H, model=model).lower == 13 and path.stat().st_size < 100_000


@pytest.mark.parametrize("model", [co_singletons(6), Bandit(), Pairs(), OneLie(), Known()])
def test_a_renamed_copy_answers_in_the_models_own_terms(model, tmp_path):
    H = catalog.constants(6)
    game = brute_rounds.of_methods(model, H.labels)
    rows = [[frozenset(row)] for row in H.rows]
    result = solve_dimension(H, model, without=["gates"])
    result.certificate(upper=True).save(path := tmp_path / "c.json")
    assert accepted(json.loads(path.read_text())).lower == result.value == brute_rounds.value(rows, game)
    assert '"labels":[[' in path.read_text() or result.value < 5
    for tree in result.tree, Certificate.load(path).tree:
        assert brute_rounds.forced(tree, rows, game) == result.value


def test_a_model_that_tells_its_labels_apart_keeps_their_names():
    model = FromFamily([*combinations(range(7), 6), (0, 1)])
    data = certificate(catalog.constants(7), model, without=["gates"])
    assert '"labels": [[' not in json.dumps(data["lower"]) and accepted(data).lower == value_of(data) == 6

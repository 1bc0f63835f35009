"""Hunts on the combinatorial parameters: the formulas over words, cyclic classes, and walks from a given class."""

import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from random import Random

import brute_parameters as brute
import dratify
import pytest
from quick_seeds import seeds, slow_where

from dimsolve import HypothesisClass, InputError, catalog, hunt, load, solve_dimension
from dimsolve.cli.main import main
from dimsolve.encodings.solvers.sat import attempt
from dimsolve.encodings.unknown_words import UnknownWords
from dimsolve.quantities.class_formulas import UnknownShape
from dimsolve.quantities.names import read_quantity
from dimsolve.support.limits import Timer
from dimsolve.workbench import cubes

NAMES = [*brute.DEFINITIONS, "VC", "Ldim"]


def run(condition, hypotheses, instances, **options):
    with ThreadPoolExecutor(1) as executor:
        return hunt(condition, hypotheses=hypotheses, instances=instances, executor=executor, **options)


def can_hold(name, rows, side, value):
    """Say whether a bound's literal can be true on a class that is given."""
    sizes = len(rows), len(rows[0]), 2
    on_words = read_quantity(name).formula(UnknownShape(sizes, [frozenset([0]), frozenset([1])]), Timer()).by_words
    cube = UnknownWords(sizes, False, 1 << 30, Timer())
    held = {sum(y << x for x, y in enumerate(row)) for row in rows}
    for word, variable in enumerate(cube.words.variables):
        cube.circuit.add(variable if word in held else -variable)
    words = cube.part() if side == "at_least" and on_words.in_a_part else cube.words
    cube.circuit.add(getattr(on_words, side)(words, value))
    return attempt(cube.formula(), 1 << 40, Timer()) is not None


@pytest.mark.parametrize("seed", seeds(80, 4))
def test_each_formula_holds_exactly_for_the_true_bounds(seed):
    rng = Random(f"words {seed}")
    width = rng.randint(1, 4 if seed < 70 else 5)
    rows = rng.sample(list(itertools.product((0, 1), repeat=width)), rng.randint(1, min(1 << width, 14)))
    for name in NAMES:
        value = brute.value(name, rows)
        for bound in range(1, width + 1):
            assert can_hold(name, rows, "at_least", bound) == (value >= bound), (name, bound)
            assert can_hold(name, rows, "at_most", bound - 1) == (value < bound), (name, bound)


def classes_on_three_instances(most_rows):
    cube = list(itertools.product((0, 1), repeat=3))
    return [rows for rows in brute.subsets(cube) if 0 < len(rows) <= most_rows]


def is_cyclic(rows):
    return all((*row[1:], row[0]) in map(tuple, rows) for row in rows)


@pytest.mark.parametrize("seed", seeds(150, 10))
def test_sat_agrees_with_every_class(seed):
    rng = Random(f"hunts {seed}")
    most_rows, cyclic = rng.randint(2, 8), seed % 3 == 0
    names = [rng.choice(NAMES[:-2]), *rng.sample([*NAMES, "hypotheses"], 2)]
    a, b, c = names
    condition = rng.choice([f"{a} > {b} and {c} <= 2", f"{a} < {b} <= {c}", f"{a} == 2 and {b} == {rng.randint(1, 3)}"])

    def meets(rows):
        return eval(condition, {name: len(rows) if name == "hypotheses" else brute.value(name, rows) for name in names})

    exists = any(meets(rows) for rows in classes_on_three_instances(most_rows) if is_cyclic(rows) or not cyclic)
    for method in ["sat"] if cyclic else ["sat", "exhaustive"]:
        found = run(condition, most_rows, 3, method=method, cyclic=cyclic)
        assert (bool(found), found.none_exists) == (exists, not exists), condition


@pytest.mark.parametrize("pair", slow_where(itertools.pairwise(NAMES), lambda pair: pair[0] != "RTD"))
def test_sat_and_the_listing_find_the_same_largest_gap(pair, monkeypatch):
    monkeypatch.setattr(cubes, "FIRST_CONFLICTS", 30)  # so that cases are split
    for gap in " - ".join(pair), " - ".join(pair[::-1]):
        by_sat, listed = (run(None, 6, 4, maximize=gap, method=method) for method in ("sat", "exhaustive"))
        assert by_sat.optimal and listed.optimal and by_sat.value == listed.value


@pytest.mark.slow
def test_warmuths_class_is_the_smallest_with_vc_2_and_rtd_3():
    found = run("VC == 2 and RTD >= 3", "8..10", "4..6")
    assert found.optimal and (len(found.H), len(found.H.instances)) == (10, 5)
    assert [brute.value(name, found.H.rows) for name in ("VC", "RTD", "Star", "HollowStar")] == [2, 3, 3, 4]
    assert len(found._refuted) == 7  # 9 rows on 6 instances among them


@pytest.mark.slow
def test_vc_2_has_no_rtd_4_on_six_instances():
    assert run("VC <= 2 and RTD >= 4", 22, 6).none_exists


@pytest.mark.parametrize("condition", ["VC == 2 and RTD >= 3", "NCTD >= 2 and hypotheses <= 4"])
def test_a_refutation_has_a_drat_proof(condition, tmp_path):
    formula, proof = run(condition, 8, 4, method="sat").save_refutations(tmp_path)
    assert dratify.check_proof(dratify.parse_dimacs(formula.read_text()), proof.read_text()).ok
    assert "says that a row has bit x of w" in formula.read_text()
    assert ("are lemmas" in formula.read_text()) == ("NCTD" in condition)


def test_the_inequalities_alone_may_refute():
    assert "by NCTD <= RTD <= SelfDirected <= BestOrder <= WorstOrder <= Ldim <= Proper" in str(
        run("NCTD > Proper", 30, 8)
    )


def test_no_hunt_renames_the_labels_of_threshold():
    assert run("Threshold == 1 and Star == 2", 3, 2) and run("Threshold == 2 and Star == 2", 3, 2)
    with pytest.raises(InputError, match="renaming an instance's labels changes Threshold"):
        run("Threshold == 1", 3, 2, label_symmetry=True)


@pytest.mark.parametrize(
    ("condition", "options", "message"),
    [
        ("DS > 1", {"labels": 3}, "DS has no formula but with two labels"),
        ("Star > BLdim", {}, "Star has a formula only over words, and BLdim only over cells"),
    ],
)
def test_sat_says_what_it_cannot_serve(condition, options, message):
    with pytest.raises(InputError, match=message):
        run(condition, 4, 3, method="sat", **options)


@pytest.mark.parametrize("method", ["sat", "walk"])
def test_a_cyclic_hunt_finds_warmuths_class(method):
    found = run("VC == 2 and RTD >= 3", 10, 5, cyclic=True, method=method, steps=300)
    assert is_cyclic(found.H.rows) and solve_dimension(found.H, "RTD").value == 3


def test_none_among_cyclic_classes_says_so():
    found = run("Threshold >= 3", 4, 3, cyclic=True)
    assert found.none_exists and "no cyclic single-label class" in str(found) and "covers only classes" in str(found)
    assert run("Threshold >= 3", 4, 3)
    with pytest.raises(InputError, match="cyclic classes are not listed"):
        run("Threshold >= 3", 4, 3, cyclic=True, method="exhaustive")


@pytest.mark.parametrize("hypotheses", range(1, 6))
def test_a_cyclic_hunt_by_cells_agrees_with_every_class(hypotheses):
    words = list(itertools.product(range(3), repeat=2))
    cyclic = [rows for rows in brute.subsets(words) if 0 < len(rows) <= hypotheses and is_cyclic(rows)]
    found = run(None, hypotheses, 2, labels=3, maximize="Ldim - hypotheses / 10", cyclic=True, method="sat")
    best = max(10 * brute.value("Ldim", rows) - len(rows) for rows in cyclic)
    assert found.optimal and 10 * found.value == best


def test_a_walk_starts_from_the_given_class():
    condition, start = "VC == 2 and RTD >= 3", catalog.warmuth()
    for sizes, cyclic in ((10, 5), False), ((13, 7), False), ((12, 5), True):
        found = run(condition, *sizes, start=start, cyclic=cyclic)
        assert (found.method, found.examined, len(found.H)) == ("walk", 1, 10)
    near = [[1 - start.rows[0][0], *start.rows[0][1:]], *start.rows[1:]]
    assert run(condition, 10, 5, start=near, steps=5).examined > 1
    named = HypothesisClass([["ny"[y] for y in row] for row in start.rows])
    assert run(condition, 10, 5, start=named).examined == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": catalog.all_functions(4)}, "the start has 16 hypotheses, 4 instances and 2 labels, which is more"),
        ({"start": [[{0, 1}], [{0}]]}, "the start has sets of labels"),
        ({"start": HypothesisClass([[0], ["*"]], undefined="*")}, "the start has undefined cells"),
        ({"start": [[0, 0, 0, 1]], "cyclic": True}, "the rotations of each row"),
        ({"start": [[0]], "method": "sat"}, "start is for walks"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        run("Star > 1", 8, 4, **options)


@pytest.mark.parametrize("other", [{"cyclic": True}, {"start": [[0, 1]]}])
def test_a_log_is_for_one_kind_of_hunt(other, tmp_path):
    options = {"method": "walk", "walks": 1, "steps": 5, "log": tmp_path / "log"}
    run("Star > 2", 4, 2, **options)
    assert not {"cyclic", "start"} & {
        key for key, value in json.loads(options["log"].read_text().splitlines()[0]).items() if value
    }
    with pytest.raises(InputError, match="log"):
        run("Star > 2", 4, 2, **options, **other)


@pytest.mark.slow
def test_the_command_takes_the_new_options(tmp_path, capsys):
    words = ["hunt", "VC == 2 and RTD >= 3", "--hypotheses=10", "--instances=5", "--workers=1"]
    assert main([*words, "--cyclic", "--start=warmuth", "-o", str(tmp_path / "find")]) == 0
    assert "after 1 steps" in capsys.readouterr().out and len(load(tmp_path / "find" / "class.json")) == 10
    assert main(["verify", str(tmp_path / "find" / "RTD.certificate.json")]) == 0

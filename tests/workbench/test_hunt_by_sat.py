"""Hunts with the class as the unknown: against the listing, in cubes, over ranges, and with their proofs."""

import json
import pickle
import re
from fractions import Fraction
from pathlib import Path

import dratify
import own_models
import pytest
from brute import minimax, parse
from test_hunt import run

from dimsolve import HypothesisClass, InputError, LimitReached, hunt, load, solve_dimension, verify
from dimsolve.cli.main import main
from dimsolve.encodings.solvers import sat
from dimsolve.workbench import cubes, methods

FAMILY = [{0, 1}, {1, 2}, {0, 2}]


def is_refuted(formula, proof):
    return dratify.check_proof(dratify.parse_dimacs(formula.read_text()), proof.read_text()).ok


@pytest.mark.parametrize(
    ("first", "second", "sizes", "options"),
    [
        ("LDset", "LDknown", (4, 2, 3), {}),
        ("LDknown", "LDunknown", (4, 3, 2), {}),
        ("LDknown", "LDunknown", (4, 4, 2), {}),
        ("LDset", "LDunknown", (4, 2, 2), {"partial": True}),
        ("LDunknown", "BLdim", (3, 2, 3), {"horizon": 2}),
        ("VC", "Ldim", (5, 4, 2), {}),
        ("Ldim", "SLdim", (4, 2, 3), {"family": FAMILY}),
        ("Ldim", "Ldim(lies=1) - 2", (3, 3, 2), {}),
        ("ListLdim(2)", "BLdim", (4, 2, 3), {}),
        ("Apple", "hypotheses - instances", (4, 2, 2), {"models": [own_models.Apple()], "single_label": True}),
    ],
)
@pytest.mark.slow
def test_sat_and_the_listing_agree_on_every_pair_of_values(first, second, sizes, options):
    answers = set()
    conditions = [f"{first} == {a} and {second} == {b}" for a in range(3) for b in range(4)]
    for condition in [*conditions, f"{first} != {second}", f"not 2 * ({first}) >= {second} or ({first}) ** 2 == 9"]:
        by_sat, listed = (run(condition, *sizes, method=method, **options) for method in ("sat", "exhaustive"))
        assert (bool(by_sat), by_sat.none_exists, by_sat.method) == (bool(listed), listed.none_exists, "sat"), condition
        answers.add(by_sat.none_exists)
    assert answers == {True, False}


@pytest.mark.slow
def test_a_find_past_the_listing_is_solved_again_shrunk_and_certified(tmp_path):
    found = run("LDknown - LDset >= 2", 9, 3, 4)
    assert (found.method, len(found.H), found.minimal, found.total) == ("sat", 8, True, None)
    found.save(tmp_path)
    for model, value in (("LDset", 1), ("LDknown", 3)):
        verdict = verify(tmp_path / f"{model}.certificate.json", found.H)
        assert verdict.lower == verdict.upper == minimax(found.H.rows, model) == value


def test_a_find_that_the_ordinary_engine_rejects_is_an_error(monkeypatch):
    monkeypatch.setattr("dimsolve.encodings.unknown_class.UnknownClass.read", lambda *_: [[1, 1]] * 4)
    with pytest.raises(InputError, match="second time"):
        run("LDset < LDknown", 4, 2, 3, method="sat")


def test_the_known_inequalities_need_no_formula():
    found = run("LDunknown < LDset or LDknown > log2(hypotheses)", 30, 8, 5)
    assert (found.none_exists, found.examined) == (True, 0)
    assert "It is ruled out by" in str(found)


@pytest.mark.parametrize(
    ("condition", "options", "message"),
    [
        ("MSdim(1/2) < SLdim", {"family": FAMILY}, r"MSdim\(1/2\) has no formula"),
        ("Silent > 1", {"models": [own_models.Silent()]}, "Silent has no formula without a horizon"),
        (lambda H: len(H) > 1, {}, "a function has no formula"),
    ],
)
def test_what_sat_cannot_serve_is_named_and_auto_does_without(condition, options, message, monkeypatch):
    with pytest.raises(InputError, match=message):
        run(condition, 3, 1, 3, method="sat", **options)
    monkeypatch.setattr(methods, "_FEW_CLASSES", 0)
    assert run(condition, 3, 1, 3, **options).method == "exhaustive"


@pytest.mark.slow
def test_limits_never_become_none_exists():
    for limit in {"memory_limit": 500_000}, {"total_time": 0}:
        found = run("LDknown - LDset >= 2", 8, 3, 3, method="sat", **limit)
        assert (bool(found), found.none_exists) == (False, False)
        assert "may still exist" in str(found)
    huge = run("LDknown < LDunknown and LDknown > 5", 200, 40, 5, method="sat")
    assert (huge.none_exists, huge.examined) == (False, 0) and huge.undecided


@pytest.mark.parametrize(
    ("condition", "sizes", "exists"),
    [
        ("LDknown < LDunknown", (4, 3, 2), False),
        ("LDknown < LDunknown", (4, 4, 2), True),
        ("Ldim < 2 < log2(hypotheses)", (5, 3, 2), False),
    ],
)
@pytest.mark.slow
def test_cubes_give_the_same_answer_and_resume_from_any_line(condition, sizes, exists, monkeypatch, tmp_path):
    monkeypatch.setattr(cubes, "FIRST_CONFLICTS", 8)
    log = tmp_path / "log"
    found, lines = run(condition, *sizes, method="sat", log=log), log.read_text().splitlines(keepends=True)
    assert (bool(found), found.none_exists) == (exists, not exists)
    assert any(json.loads(line)["task"]["cube"] for line in lines[1:])
    for kept in 2, len(lines) // 2, len(lines):
        log.write_text("".join(lines[:kept]))
        again = run(condition, *sizes, method="sat", log=log)
        assert (again.H, str(again), sorted(log.read_text().splitlines(keepends=True))) == (
            found.H,
            str(found),
            sorted(lines),
        )


def test_the_parts_of_a_cube_leave_no_class_out(monkeypatch):
    """Whatever class meets the condition must be found in some cube, however finely they are split."""
    attempt, calls = sat.attempt, []

    def only_small_cubes(formula, conflicts, timer):
        calls.append(conflicts)
        if conflicts < cubes.conflicts_in(2):
            raise LimitReached("conflicts")
        return attempt(formula, conflicts, timer)

    monkeypatch.setattr("dimsolve.encodings.solvers.sat.attempt", only_small_cubes)
    assert run("LDknown == 1 and LDunknown == 2", 4, 4, 2, method="sat")
    assert max(calls) == cubes.conflicts_in(2)


@pytest.mark.slow
def test_auto_goes_on_by_another_method_and_resumes_an_older_log(monkeypatch, tmp_path):
    monkeypatch.setattr(methods, "_FEW_CLASSES", 0)
    assert run("LDknown < LDunknown", 4, 3, 2).method == "sat"
    run("LDknown < LDunknown", 4, 3, 2, method="exhaustive", log=tmp_path / "log")
    before = (tmp_path / "log").read_text()
    assert run("LDknown < LDunknown", 4, 3, 2, log=tmp_path / "log").total == 792
    assert (tmp_path / "log").read_text() == before
    monkeypatch.setattr(cubes, "FIRST_CONFLICTS", 1)
    found = run("LDknown < LDunknown", 4, 3, 2)
    assert (found.method, found.none_exists) == ("exhaustive", True)


@pytest.mark.slow
def test_cubes_run_on_dask(monkeypatch, tmp_path):
    import distributed

    monkeypatch.setattr(cubes, "FIRST_CONFLICTS", 8)
    options = {"host": "127.0.0.1", "processes": True, "dashboard_address": None, "local_directory": str(tmp_path)}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        there = run("LDknown < LDunknown", 4, 4, 2, method="sat", executor=client.get_executor(), workers=None)
    here = run("LDknown < LDunknown", 4, 4, 2, method="sat")
    assert there.examined > 2 and (there.H, str(there)) == (here.H, str(here))


def test_a_refutation_passes_an_independent_checker_and_proves_nothing_else(tmp_path):
    found = pickle.loads(pickle.dumps(run("LDknown < LDunknown", 4, 3, 2, method="sat")))
    formula, proof = found.save_refutations(tmp_path)
    assert (formula.name, proof.name) == ("none-4x3x2.cnf", "none-4x3x2.drat")
    assert is_refuted(formula, proof)
    assert "c 0 <= LDknown <= 1 and 2 <= LDunknown <= 2\n" in formula.read_text()
    assert found.save_refutations(tmp_path) == [formula, proof]
    other = run("LDset > 2", 4, 3, 2, method="sat").save_refutations(tmp_path)
    assert other[0].name == "none-4x3x2-2.cnf" and is_refuted(*other) and "LDunknown" in formula.read_text()
    proof.write_text("0\n")
    assert not is_refuted(formula, proof)
    with pytest.raises(LimitReached):
        found.save_refutations(tmp_path / "late", time_limit=0)
    with pytest.raises(InputError, match="no refutation"):
        run("LDknown < LDunknown", 4, 4, 2, method="sat").save_refutations(tmp_path)


@pytest.mark.parametrize("method", ["sat", "exhaustive", "auto"])
def test_ranges_give_the_smallest_class(method, tmp_path):
    found = run("LDset < LDknown", "2..5", range(1, 3), range(2, 4), method=method, log=tmp_path / "log")
    assert (len(found.H), len(found.H.instances), len(found.H.labels), found.optimal) == (4, 2, 3, True)
    assert "The 11 earlier sizes" in str(found)
    before = (tmp_path / "log").read_text()
    none = run("LDset < LDknown", "2..3", "1..2", "2..3", method=method, log=tmp_path / "log")
    assert (none.none_exists, none.optimal, (tmp_path / "log").read_text()) == (True, False, before)


@pytest.mark.slow
def test_a_size_that_is_left_open_makes_no_class_the_smallest():
    found = run("LDset < LDknown", "3..4", 2, 3, method="walk", walks=5, steps=1000)
    assert found and not found.optimal and "may not be the smallest" in str(found)
    nothing = run("LDset > LDknown", "3..4", 2, 3, method="walk", walks=1, steps=10)
    assert not nothing.none_exists and "3 hypotheses" in str(nothing)


@pytest.mark.parametrize("method", ["sat", "exhaustive"])
@pytest.mark.parametrize(
    ("condition", "objective", "value"),
    [
        (None, "LDknown - LDset", 1),
        ("LDset == 2", "LDknown - LDset", 0),
        (None, "LDknown / hypotheses", Fraction(1, 2)),
        (None, "-LDset", 0),
    ],
)
@pytest.mark.slow
def test_the_largest_value(condition, objective, value, method):
    found = run(condition, 4, 2, 3, maximize=objective, method=method)
    values = {model: minimax(found.H.rows, model) for model in ("LDset", "LDknown")}
    assert (found.value, found.optimal, found.none_exists) == (value, True, False)
    assert eval(objective, {"hypotheses": Fraction(len(found.H))}, values) == value


def test_no_largest_value_without_a_refutation_or_without_a_class():
    walked = run(None, 4, 2, 3, maximize="LDset", method="walk", walks=2, steps=300)
    assert (walked.value, walked.optimal) == (2, False) and "may still exist" in str(walked)
    none = run("LDset > 5", 4, 2, 3, maximize="LDset", method="sat")
    assert (none.value, none.none_exists, none.optimal) == (None, True, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hypotheses": "5..3"}, "rising range"),
        ({"hypotheses": "0..3"}, "rising range"),
        ({"labels": "2-3"}, "rising range"),
        ({"hypotheses": "1..99999", "instances": "1..9"}, "10,000 sizes"),
        ({"hypotheses": "2..3", "maximize": "LDset"}, "one size"),
        ({"maximize": "LDset > 1"}, "is not a number"),
        ({"maximize": 3}, "must be text"),
        ({"maximize": "LDset", "condition": len}, "written condition"),
        ({"condition": None}, "must be text or a function"),
        ({"labels": 9, "method": "sat"}, "8 if cells hold sets"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        hunt(**{"condition": "LDset > 0", "hypotheses": 3, "instances": 2, **options})


@pytest.mark.slow
def test_the_command_saves_the_largest_gap_with_the_refutation_of_one_more(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    sizes = ["--hypotheses=4", "--instances=3", "--labels=2", "--workers=1"]
    assert main(["hunt", "--maximize", "LDunknown - LDset", *sizes, "--proof", "proof", "--output", "gap"]) == 0
    assert "It has LDunknown - LDset = 0. No multi-label class" in capsys.readouterr().out
    assert len(load("gap/class.json")) == 1
    assert is_refuted(tmp_path / "proof/none-4x3x2.cnf", tmp_path / "proof/none-4x3x2.drat")
    assert main(["hunt", "--maximize", "LDset", *sizes, "--method=walk", "--walks=1", "--steps=50"]) == 3
    assert main(["hunt", *sizes]) == main(["hunt", "LDset > 0", *sizes, "--labels=two"]) == 2


SEPARATIONS = [
    [cell.strip(" `") for cell in line.strip("|").split("|")]
    for line in (Path(__file__).parents[2] / "docs" / "hunts.md").read_text("utf-8").splitlines()
    if line.startswith("| `'")
]


@pytest.mark.parametrize(("condition", "sizes", "rows", "values", "options"), SEPARATIONS)
@pytest.mark.slow
def test_the_manuals_smallest_classes(condition, sizes, rows, values, options):
    flags, names = dict(re.findall(r"--(\S+) (\S+)", options)), condition.strip("'").split(" < ")
    H = HypothesisClass(parse(rows), labels=range(3))
    assert f"{len(H)} × {len(H.instances)} × 3" == sizes
    for name, value in zip(names, values.split(", "), strict=True):
        model, _, gamma = name.rstrip(")").partition("(")
        family = FAMILY if model in ("SLdim", "MSdim") else None
        assert solve_dimension(H, model, family=family, gamma=gamma or None).value == int(value)
    if len(names) == 2:  # the three together take half a minute
        found = run(condition.strip("'"), **flags)
        assert found.optimal and f"{len(found.H)} × {len(found.H.instances)} × {len(found.H.labels)}" == sizes

"""Formulas for other solvers, and the worked files of encodings/."""

import io
from pathlib import Path

import dratify
import pytest
from brute import forced, minimax
from hypothesis import given, settings
from hypothesis import strategies as st
from ortools.sat.python import cp_model
from pysat.formula import CNF
from pysat.solvers import Minisat22
from strategies import MODELS, SEPARATING, problems

from dimsolve import HypothesisClass, InputError, LimitReached, catalog, encode, verify
from dimsolve.cli.main import main
from dimsolve.encodings.level import LevelBlock
from dimsolve.encodings.solvers.dimacs import write_dimacs
from dimsolve.games.building import build_game
from dimsolve.games.candidates import CandidateFinder
from dimsolve.games.problem import make_problem
from dimsolve.games.state import State
from dimsolve.support.limits import Timer

WORKED = Path(__file__).parents[2] / "encodings"


def outside(path):
    """A model of a DIMACS file from a solver that dimsolve does not use, or None."""
    with Minisat22(bootstrap_with=CNF(from_file=str(path))) as solver:
        return solver.get_model() if solver.solve() else None


def proof_holds(formula, proof):
    return dratify.check_proof(dratify.parse_dimacs(formula.read_text()), proof.read_text()).ok


def check_the_value_and_one_more(rows, model, options, cuts, folder):
    value = minimax(rows, model, **options)
    formula = encode(rows, model, value, cuts=cuts, **options)
    formula.save(folder / "yes.cnf")
    tree = formula.read(outside(folder / "yes.cnf")).tree
    assert forced(tree, rows, model, options.get("family"), options.get("offsets")) >= value
    assert not formula.refute(folder / "no.drat")
    assert not (folder / "no.drat").exists()
    formula = encode(rows, model, value + 1, cuts=cuts, **options)
    formula.save(folder / "no.cnf")
    assert formula.refute(folder / "no.drat")
    assert proof_holds(folder / "no.cnf", folder / "no.drat")


@pytest.mark.slow
@pytest.mark.parametrize("cuts", [True, False])
@pytest.mark.parametrize("model", MODELS)
@given(data=st.data())
@settings(max_examples=25)
def test_the_formula_is_satisfiable_up_to_the_value_and_refuted_past_it(model, cuts, data, tmp_path_factory):
    rows, options = data.draw(problems(model))
    check_the_value_and_one_more(rows, model, options, cuts, tmp_path_factory.mktemp("formula"))


@pytest.mark.parametrize("cuts", [True, False])
@pytest.mark.parametrize(
    ("model", "options"), [("LDknown", {}), ("LDset", {"horizon": 0}), ("LDunknown", {"offsets": [0, 1, 0, 1]})]
)
def test_one_class_has_a_tree_and_a_refutation(model, options, cuts, tmp_path):
    check_the_value_and_one_more(SEPARATING[1, 2, 2], model, options, cuts, tmp_path)


def test_a_long_refutation_checks_and_a_truncated_one_does_not(tmp_path):
    formula, cnf, drat = encode(catalog.thresholds(6), "Ldim", 3, cuts=False), tmp_path / "f.cnf", tmp_path / "f.drat"
    formula.save(cnf)
    assert formula.refute(drat)
    assert proof_holds(cnf, drat)
    drat.write_text("0\n")
    assert not proof_holds(cnf, drat)


def test_a_cp_sat_model_and_its_response(tmp_path):
    rows = SEPARATING[1, 1, 2]
    for depth, status in [(3, cp_model.INFEASIBLE), (2, cp_model.OPTIMAL)]:
        formula, model, solver = encode(rows, "LDunknown", depth), cp_model.CpModel(), cp_model.CpSolver()
        formula.save(tmp_path / "f.pbtxt")
        assert model.proto.parse_text_format((tmp_path / "f.pbtxt").read_text())
        solver.parameters.catch_sigint_signal = False
        assert solver.solve(model) == status
    (tmp_path / "response.txt").write_text(str(solver.response_proto))
    assert forced(formula.read(tmp_path / "response.txt").tree, rows, "LDunknown") == 2


def test_the_binary_model_equals_the_text_one(tmp_path):
    from google.protobuf import text_format
    from ortools.sat.cp_model_pb2 import CpModelProto

    formula = encode(SEPARATING[1, 2, 2], "LDknown", 2)
    formula.save(tmp_path / "f.pb")
    formula.save(tmp_path / "f.pbtxt")
    text = text_format.Parse((tmp_path / "f.pbtxt").read_text(), CpModelProto())
    assert text.constraints and text == CpModelProto.FromString((tmp_path / "f.pb").read_bytes())


@pytest.mark.parametrize("layout", ["c solved\r\ns SATISFIABLE\r\nv {}\r\nv 0\r\n", "SAT\n{} 0\n", "\ufeff{}"])
def test_the_command_line_round_trip(layout, tmp_path, capsys):
    words = ["encode", "thresholds(3)", "--model", "Ldim", "--depth", "2"]
    assert main([*words, "-o", str(tmp_path / "f.cnf")]) == 0
    (tmp_path / "answer").write_text(layout.format(" ".join(map(str, outside(tmp_path / "f.cnf")))), "utf-8")
    assert main([*words, "--assignment", str(tmp_path / "answer"), "--certificate", str(tmp_path / "t.json")]) == 0
    assert "Ldim >= 2" in capsys.readouterr().out
    assert verify(tmp_path / "t.json", catalog.thresholds(3)).lower == 2


def test_the_command_line_writes_a_proof_only_if_there_is_one(tmp_path):
    cnf, drat = tmp_path / "f.cnf", tmp_path / "f.drat"
    words = ["encode", "thresholds(5)", "--model", "Ldim", "-o", str(cnf), "--proof", str(drat), "--depth"]
    assert (main([*words, "2"]), drat.exists()) == (2, False)
    assert main([*words, "3"]) == 0
    assert proof_holds(cnf, drat)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("s UNSATISFIABLE", "no assignment"),
        ("s UNKNOWN", "no assignment"),
        ("status: INFEASIBLE", "no assignment"),
        ("v 1 2 0", "does not satisfy"),
        ("", "does not satisfy"),
        ("v 1 -1 0", "both true and false"),
        ("v 1\nv two", "line 2"),
    ],
)
def test_a_wrong_answer_is_refused(text, cause, tmp_path):
    (tmp_path / "answer").write_text(text)
    with pytest.raises(InputError, match=cause):
        encode(catalog.thresholds(3), "Ldim", 2).read(tmp_path / "answer")


@pytest.mark.parametrize(
    ("name", "model", "options"),
    [("ListLdim(2)", "ListLdim", {"list_size": 2}), ("LDunknown(horizon=1)", "LDunknown", {"horizon": 1})],
)
def test_a_name_may_hold_its_parameters(name, model, options, tmp_path):
    rows = [[0, 0], [1, 0], [2, 1], [2, 2]]
    encode(rows, name, 1).save(tmp_path / "name.cnf")
    encode(rows, model, 1, **options).save(tmp_path / "keywords.cnf")
    assert (tmp_path / "name.cnf").read_text() == (tmp_path / "keywords.cnf").read_text()
    assert encode(rows, name, 1).read(outside(tmp_path / "name.cnf")).lower == 1


def test_what_cannot_be_encoded(tmp_path):
    for name, cause in ("VC", "no game"), ("Ldim(lies=1)", "without lies"), ("MSdim(1/2)", "fractional"):
        with pytest.raises(InputError, match=cause):
            encode([[0], [1]], name, 1)
    with pytest.raises(InputError, match="given twice"):
        encode([[0], [1]], "ListLdim(2)", 1, list_size=3)
    with pytest.raises(LimitReached, match="above the memory limit"):
        encode(catalog.intervals(60), "Ldim", 30)
    with pytest.raises(InputError, match="fractional"):
        encode([[0]], "MSdim", 1)
    with pytest.raises(InputError, match=r"must end in \.cnf"):
        encode([[0]], "Ldim", 1).save(tmp_path / "f.txt")


@pytest.mark.parametrize(
    ("name", "rows", "model", "options"),
    [
        ("cover.cnf", [[0], [1]], "Ldim", {}),
        ("offset.cnf", [[{0}], [{1}], [{0, 1}]], "LDunknown", {}),
    ],
)
def test_the_worked_trees_are_current(name, rows, model, options, tmp_path):
    formula = encode(rows, model, 1, **options)
    formula.save(tmp_path / name)
    assert (tmp_path / name).read_text() == (WORKED / name).read_text()
    assert forced(formula.read(outside(WORKED / name)).tree, rows, model) == 1


def test_the_worked_level_is_current():
    H, timer, text = HypothesisClass([[{1, 2}], [{0, 2}], [{0, 1}]]), Timer(), io.StringIO()
    game, state = build_game(make_problem(H, "LDset"), timer), State(0b111, 1)
    block = LevelBlock(game, state, list(CandidateFinder(game, timer).at(state, timer)), {}, True, timer)
    write_dimacs(block.formula, ["one level of LDset on H3: see level.md"], text, timer)
    assert text.getvalue() == (WORKED / "level.cnf").read_text()
    draft = block.read(set(outside(WORKED / "level.cnf")), timer)
    assert sorted(reply.survivors for reply in draft.moves[0][1].replies) == [0b001, 0b010, 0b100]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_an_answer_that_powershell_saved_names_its_encoding(encoding, tmp_path):
    (tmp_path / "answer").write_text("s SATISFIABLE\nv 1 0\n", encoding)
    with pytest.raises(InputError, match="UTF-16"):
        encode(catalog.thresholds(3), "Ldim", 2).read(tmp_path / "answer")

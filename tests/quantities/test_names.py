"""The parser of names, and a user's model with arguments wherever a name may stand."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from fractions import Fraction
from pathlib import Path

import pytest

from dimsolve import InputError, InvalidCertificate, Solver, catalog, find_core, hunt, solve_dimension, sweep, verify
from dimsolve.cli import runs
from dimsolve.cli.main import main
from dimsolve.quantities.names import Names, read_quantity

MINE = """from dimsolve import Model

class Near(Model):
    def __init__(self, reach, note=None):
        self.reach = reach

    def outcomes(self, truth, p):
        return [(truth, abs(min(truth) - p) > self.reach)]

def ramps(n):
    return [[a * x for x in range(3)] for a in range(n)]
"""
RAMPS = [[a * x for x in range(3)] for a in range(4)]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)
    with ThreadPoolExecutor(1) as executor:
        monkeypatch.setattr(runs, "cluster", lambda args: nullcontext(executor))
        yield {"executor": executor}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (" list( list_size=2,lies=1 ) ", "ListLdim(2, lies=1)"),
        ("MSdim('2/6')", "MSdim(1/3)"),
        ("minimax_regret(known(horizon=3))", "minimax_regret(LDknown, 3)"),
        ("LDunknown(offsets=[1, 0], horizon=0)", "LDunknown(horizon=0, offsets=(1, 0))"),
        ("SLdim(family=[{'a', 'b'}])", "SLdim(family=({'a', 'b'},))"),
        ("mine.py:Near(-2/4, horizon=2, note=('a',))", "Near(-1/2, note=('a',), horizon=2)"),
        ("expected_mistakes(mine.py:Near(1), 2)", "expected_mistakes(Near(1), 2)"),
    ],
)
def test_a_name_is_written_as_it_is_read(text, name):
    names = Names()
    quantity = names.read(text)
    assert str(quantity) == name and names.read(name) == quantity


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ldim(1)", "wrong arguments"),
        ("ListLdim(2, list_size=2)", "wrong arguments"),
        ("Ldim(lies=1, lies=2)", "wrong arguments"),
        ("Ldim(**{'lies': 1})", "wrong arguments"),
        ("VC(horizon=2)", "it takes none"),
        ("Ldim(lies=k)", "cannot read the argument 'k'"),
        ("MSdim(1/0)", "cannot read the argument"),
        ("Ldim(lies=open('made', 'w'))", "cannot read the argument"),
        ("open('made', 'w')", "unknown model 'open'"),
        ("Ldim(", "unknown model"),
        ("Ldim + 1", "unknown model"),
        ("", "unknown model"),
        (None, "unknown model"),
        pytest.param("Ldim(lies=" + "-" * 1500 + "1)", "nested too deeply", id="deep"),
        ("minimax_regret(VC, 2)", "VC is no game"),
        ("minimax_regret(MSdim(1/2), 2)", "has a scale"),
        ("minimax_regret(Ldim(horizon=1), 2)", "horizon is given twice"),
        ("expected_mistakes(LDunknown(offsets=[1]), 2)", "offsets"),
        ("mine.py:Near", "cannot make the model Near: TypeError"),
        ("mine.py:Near(Ldim)", "cannot be an argument"),
        ("mine.py:ramps(2)", "not a subclass"),
    ],
)
def test_a_bad_name_is_refused_and_never_run(text, cause):
    with pytest.raises(InputError, match=cause):
        read_quantity(text)
    assert not Path("made").exists()


def test_a_parameter_in_the_name_and_as_a_keyword_must_agree(here):
    H = catalog.constants(2)
    assert solve_dimension(H, "Ldim(lies=1)", lies=1).value == Solver(H, "Ldim(lies=1)").dimension().value == 3
    for ask in (
        lambda: solve_dimension(H, "Ldim(lies=0)", lies=1),
        lambda: solve_dimension(H, "minimax_regret(Ldim, 2)", horizon=3),
        lambda: Solver(H, "ListLdim(2)", list_size=1),
        lambda: sweep(H, {"lies": [0, 1]}, "Ldim(lies=0)", **here),
    ):
        with pytest.raises(InputError, match="given twice"):
            ask()


@pytest.mark.parametrize("command", ["solve", "core", "play", "draw", "randomized", "encode --depth=1 -o f.cnf"])
def test_a_flag_must_agree_with_the_name(command, capsys):
    words = [*command.split(), "constants(3)", "--model=ListLdim(2, horizon=2)"]
    assert main([*words, "--list-size=2"]) == 0
    for flag in ("--list-size=1", "--horizon=1"):
        assert main([*words, flag]) == 2 and "given twice" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["play", "encode --depth=1 -o f.cnf"])
def test_a_command_that_needs_a_game_refuses_another_quantity(command, capsys):
    assert main([*command.split(), "h3", "--model=minimax_regret(LDset, 2)"]) == 2
    assert "minimax_regret(LDset, 2) is no game" in capsys.readouterr().err
    assert main([*command.split(), "mine.py:ramps(4)", "--model=mine.py:Near(1)"]) == 0


def test_an_option_or_evidence_that_a_quantity_lacks_is_named():
    H = catalog.thresholds(3)
    for option in ({"engine": "sat"}, {"log": "log"}, {"horizon": 2}):
        with pytest.raises(InputError, match=f"{next(iter(option))} is not for VC"):
            solve_dimension(H, "VC", **option)
    plain, vc, regret = (solve_dimension(H, name) for name in ("Ldim", "VC", "minimax_regret(Ldim, 1)"))
    assert (regret.quantity, regret.model, regret.horizon) == ("minimax_regret", "Ldim", 1)
    assert (vc.quantity, vc.model, vc.horizon) == ("dimension", "VC", None)
    for ask in (lambda: vc.tree, lambda: regret.tree, lambda: plain.shattered, plain.learner, vc.adversary):
        with pytest.raises(InputError, match=r"a result for \w+.* has no "):
            ask()
    assert "VC = 1" in vc._repr_html_()


def test_verify_holds_a_file_to_the_parameters_that_are_named():
    lying = solve_dimension(catalog.constants(2), "Ldim", lies=1, horizon=2).certificate()
    regret = solve_dimension(catalog.h3(), "minimax_regret(LDset, 2)").certificate()
    near = solve_dimension(RAMPS, "mine.py:Near(1)").certificate()
    for certificate, right, wrong in (
        (lying, ["Ldim", "Ldim(lies=1)", "Ldim(horizon=2)"], ["Ldim(lies=0)", "Ldim(horizon=3)", "VC", "BLdim"]),
        (regret, ["LDset", "minimax_regret(LDset)"], ["minimax_regret(LDset, 3)", "LDset(horizon=2)"]),
        (near, ["mine.py:Near(1)"], ["mine.py:Near(0)", "mine.py:Near(1, offsets=[1, 0, 0, 0])"]),
    ):
        assert {verify(certificate, model=name).lower for name in right} == {certificate.lower}
        for name in wrong:
            with pytest.raises(InvalidCertificate, match="the file is about"):
                verify(certificate, model=name)


def test_a_sweep_keeps_a_models_arguments_apart_in_its_log_and_its_folder(here):
    reaches = [0, 3, -3, Fraction(1, 3), 1.5]
    expected = [solve_dimension(RAMPS, f"mine.py:Near({reach})", horizon=3).value for reach in reaches]
    assert expected == [1, 0, 3, 1, 1]

    def run(values):
        grid = {"n": 4, "k": values}
        table = sweep("mine.py:ramps", grid, "mine.py:Near(k)", horizon=3, log="log", certificates="proofs", **here)
        assert table.games == ("Near(k; horizon 3)",)
        return [cell.value for cell in table.cells]

    assert run(reaches[:2]) == expected[:2]
    assert run(reaches[::-1]) == expected[::-1]
    assert len(Path("log").read_text().splitlines()) == 1 + len(reaches)
    lines = list(csv.DictReader(Path("proofs/table.csv").read_text("utf-8-sig").splitlines()))
    assert len({line["game"] for line in lines}) == len(list(Path("proofs").glob("*.json"))) == len(reaches)
    assert main(["verify", "proofs", "--class", "mine.py:ramps"]) == 0


def test_a_parameter_of_the_grid_may_serve_the_class_and_the_names(here):
    table = sweep("constants", {"n": [2, 3]}, ["Ldim(lies=n)", "minimax_regret(Ldim, n)"], **here)
    names = ["Ldim(lies={})", "minimax_regret(Ldim, {})"]
    values = [solve_dimension(catalog.constants(n), name.format(n)).value for n in (2, 3) for name in names]
    assert [cell.value for cell in table.cells] == values
    with pytest.raises(InputError, match="cannot stand in a name"):
        sweep("constants", {"n": 2, "k": [object()]}, "mine.py:Near(k)", **here)
    with pytest.raises(InputError, match="take none"):
        sweep("constants", {"n": 2}, "LDunknown(offsets=[1, 0])", **here)


def test_one_command_takes_a_model_with_two_arguments(capsys):
    models = ["--model=mine.py:Near(0)", "--model=mine.py:Near(3)"]
    assert main(["solve", "mine.py:ramps(4)", *models, "--json", "--certificate=p.json", "--upper"]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert [(row["certificate"], row["value"]) for row in rows] == [("p.Near_0.json", 1), ("p.Near_3.json", 0)]
    assert main(["solve", "mine.py:ramps(4)", models[0], "--certificate=mine.py"]) == 2
    assert main(["sweep", "mine.py:ramps", "n=4", "k=0,3", "--model=mine.py:Near(k)"]) == 0
    assert [line.split()[-1] for line in capsys.readouterr().out.splitlines()[2:-1]] == ["1", "0"]


def test_a_condition_compares_a_model_with_itself(here):
    sizes = {"hypotheses": 2, "instances": 1, "single_label": True, **here}
    found = hunt("mine.py:Near(0) > mine.py:Near(1)", **sizes)
    assert [str(result) for result in found.results.values()] == ["Near(0) = 1", "Near(1) = 0"]
    assert [path.name for path in found.save("find")[1:]] == ["Near_0.certificate.json", "Near_1.certificate.json"]
    assert hunt("Near(0) < Near(1)", models=["mine.py:Near"], **sizes).none_exists
    assert len(find_core(RAMPS, "mine.py:Near(0) > mine.py:Near(3)", restarts=1).H) == 2


def test_sat_takes_no_inequality_from_a_game_of_another_length(here):
    sizes = {"hypotheses": 4, "instances": 2, "method": "sat", **here}
    assert hunt("Ldim > Ldim(horizon=1)", **sizes) and hunt("VC > Ldim(horizon=1)", **sizes)
    assert hunt("Ldim(horizon=2) > Ldim", horizon=1, **sizes)

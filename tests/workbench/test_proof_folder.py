"""A sweep's folder of proofs, checked by the package and by the checker alone."""

import csv
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dimsolve import InputError, InvalidCertificate, catalog, load, minimax_regret, solve_dimension, sweep, verify
from dimsolve.checker import checker
from dimsolve.cli.main import main

APPLES = f"{Path(__file__).parents[2] / 'examples' / 'apple_tasting.py'}:AppleTasting"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(source, grid, models="Ldim", **options):
    with ThreadPoolExecutor(1) as executor:
        return sweep(source, grid, models, executor=executor, certificates="proofs", **options)


def alone(*words):
    """With no library, and without dimsolve."""
    return subprocess.run([sys.executable, "-I", "-S", "proofs/checker.py", *words], capture_output=True, text=True)


def lines():
    with open("proofs/table.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("source", "grid", "models", "options"),
    [
        ("intervals", {"n": [1, 4], "k": [1, 2]}, ["Ldim", "VC", "BLdim", APPLES], {}),
        ("three_apart", {"horizon": [1, 3]}, None, {}),
        ("constants", {"n": [3], "gamma": ["1/3", "1/2"]}, None, {"family": "co-singletons"}),
        ("thresholds", {"n": [3], "lies": [0, 1]}, ["Ldim", "ListLdim"], {"list_size": 1, "horizon": 4}),
        ("h3", {"horizon": [2]}, None, {"quantities": ["dimension", "expected_mistakes", "minimax_regret"]}),
        ("neighbourhoods", {"graph": ["path", "cycle"], "n": [4], "closed": [True]}, "Ldim", {}),
    ],
)
def test_both_checkers_accept_the_folder(source, grid, models, options, capsys):
    table = run(source, grid, models, **options)
    assert all(cell.proved for cell in table.cells)
    assert {line["lower"].lstrip("'") for line in lines()} == {str(cell.value) for cell in table.cells}
    summary = f"all {len(lines())} lines of proofs/table.csv are proved, {len(lines())} of them as exact values"
    assert summary in alone("proofs").stdout
    assert main(["verify", "proofs", "--class", source]) == 0
    printed = capsys.readouterr().out
    assert summary in printed and printed.count("it is the class given") == len(lines())


def edit(old, new, name="table.csv"):
    text = (path := Path("proofs", name)).read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def swap_in_a_lower_bound():
    Path("proofs/n=3.Ldim.json").unlink()
    solve_dimension(catalog.thresholds(3), "Ldim").certificate().save("proofs/n=3.Ldim.json")


def swap_in_another_class():
    rows = catalog.thresholds(3).rows
    solve_dimension(rows[::-1], "Ldim").certificate(upper=True).save("proofs/n=3.Ldim.json")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda: edit("Ldim,2,2", "Ldim,3,3"), "the table has lower '3'"),
        (lambda: edit("Ldim,2,2", "Ldim,2,1"), "the table has upper '1'"),
        (lambda: edit("3,4,3,Ldim", "3,5,3,Ldim"), "|H|"),
        (lambda: edit("Ldim,2,2", "BLdim,2,2"), "game"),
        (lambda: edit("n=3.Ldim.json", "n=2.Ldim.json"), "|H|"),
        (lambda: edit("n=3.Ldim.json", "../proofs/n=3.Ldim.json"), "no certificate"),
        (lambda: edit("lower", "least"), "header"),
        (lambda: edit("\n3,", "\n3\x1b[2K,"), "control character"),
        (lambda: edit('"bound": 2', '"bound": 1', "n=3.Ldim.json"), "upper"),
        (lambda: Path("proofs/n=3.VC.json").unlink(), "no certificate"),
        (lambda: Path("proofs/table.csv").unlink(), "no table.csv"),
        (lambda: shutil.copy("proofs/n=3.VC.json", "proofs/mine.json"), "does not list"),
        (swap_in_a_lower_bound, "upper"),
        (swap_in_another_class, "another class"),
    ],
)
@pytest.mark.slow
def test_both_refuse_a_folder_that_does_not_prove_its_table(damage, message, capsys):
    run("thresholds", {"n": [2, 3]}, ["Ldim", "VC"])
    damage()
    assert (done := alone("proofs")).returncode == main(["verify", "proofs"]) == 1
    printed = capsys.readouterr()
    assert message in done.stderr and message in printed.err and "all 4" not in done.stdout + printed.out


@pytest.mark.parametrize("parting", [";", "\t", ", "])
@pytest.mark.slow
def test_a_table_that_was_saved_again(parting):
    run("thresholds", {"n": [2, 3]})
    table = Path("proofs/table.csv")
    table.write_text(table.read_text().replace(",", parting) + " \n", "utf-8-sig")
    assert "all 2 lines" in alone("proofs").stdout


def test_only_the_function_shows_that_a_line_has_the_wrong_parameter(capsys):
    run("thresholds", {"n": [3]})
    edit("\n3,", "\n4,")
    assert main(["verify", "proofs"]) == 0 and "no class was given" in capsys.readouterr().out
    assert main(["verify", "proofs", "--class=thresholds"]) == 1


def test_a_resumed_sweep_makes_only_the_proofs_that_are_missing():
    with ThreadPoolExecutor(1) as executor:
        sweep("thresholds", {"n": [1]}, log="run.jsonl", executor=executor)
    run("thresholds", {"n": [1, 2, 3]}, log="run.jsonl")
    Path("proofs/n=1.Ldim.json").unlink()
    edit('"bound": 1', '"bound":  1', "n=2.Ldim.json")
    run("thresholds", {"n": [1, 2, 3, 4]}, log="run.jsonl")
    solved = [json.loads(line)["task"]["parameters"]["n"] for line in Path("run.jsonl").read_text().splitlines()[1:]]
    assert sorted(solved) == [1, 1, 1, 2, 2, 3, 4] and alone("proofs").returncode == 0


def contents():
    return {path.name: path.read_bytes() for path in Path("proofs").iterdir()}


@pytest.mark.parametrize(
    ("source", "grid", "options", "message"),
    [
        ("thresholds", {"n": [3, 4]}, {}, "another class"),
        ("constants", {"n": [4]}, {}, "not in this grid"),
        ("constants", {"n": [3, 4]}, {"family": "singletons"}, "family"),
    ],
)
def test_another_sweep_leaves_a_folder_as_it_is(source, grid, options, message):
    run("constants", {"n": [3]}, "SLdim", family="co-singletons")
    before = contents()
    with pytest.raises(InputError, match=message):
        run(source, grid, "SLdim", **{"family": "co-singletons", **options})
    assert contents() == before


def test_a_further_model_joins_the_table_and_a_weaker_proof_replaces_none():
    run("intervals", {"n": [13]})
    before = contents()["n=13.Ldim.json"]
    run("intervals", {"n": [13]}, ["VC", "Ldim"], time_limit=0)
    run("intervals", {"n": [13]}, "VC")
    assert contents()["n=13.Ldim.json"] == before and "2 of them as exact" in alone("proofs").stdout
    assert [(line["game"], line["lower"], line["upper"]) for line in lines()] == [("VC", "2", "2"), ("Ldim", "6", "6")]


def test_both_refuse_a_repeated_column(capsys):
    run("intervals", {"n": [3], "k": [1]})
    edit("n,k,", "n,n,")
    assert (done := alone("proofs")).returncode == main(["verify", "proofs"]) == 1
    assert "'n' twice" in done.stderr and "'n' twice" in capsys.readouterr().err


def test_both_refuse_a_folder_that_mixes_families(capsys):
    options = {"gamma": "1/2", "family": "singletons"}
    run("constants", {"n": [3]}, ["SLdim", "MSdim"], **options)
    Path("proofs").rename("others")
    run("constants", {"n": [3]}, ["SLdim", "MSdim"], **options | {"family": "co-singletons"})
    shutil.copy("others/n=3.SLdim.json", "proofs")
    edit(*(Path(folder, "table.csv").read_text().splitlines()[1] for folder in ("proofs", "others")))
    assert (done := alone("proofs")).returncode == main(["verify", "proofs"]) == 1
    assert "family" in done.stderr and "family" in capsys.readouterr().err


@pytest.mark.slow
def test_a_proof_that_is_cut_short_is_never_tabled_as_exact(monkeypatch, capsys):
    monkeypatch.setattr(checker, "SET_STEPS", 0)
    (cell,) = run("intervals", {"n": [5]}, "VC").cells
    assert (cell.value, cell.proved, lines()[0]["lower"], lines()[0]["upper"]) == (2, False, "2", "")
    assert "0 of them as exact" in alone("proofs").stdout
    shutil.rmtree("proofs")
    assert main(["sweep", "intervals", "n=60", "--time-limit=0", "--certificates=proofs", "--workers=1"]) == 3
    assert "0 of them as exact" in alone("proofs").stdout


def test_names_that_files_cannot_tell_apart():
    names = ["a", "A", "a/b", "a?b", "=1+1", "../x", "猫"]
    run(lambda name: catalog.thresholds(1 + names.index(name)), {"name": names})
    assert len({line["certificate"].lower() for line in lines()}) == len(names) and alone("proofs").returncode == 0
    assert lines()[4]["name"] == "'=1+1"
    with pytest.raises(InputError, match="print alike"):
        run(lambda H: H, {"H": [catalog.thresholds(3), catalog.subsets(3, 1), catalog.subsets(3, 2)]})


def test_a_folder_of_other_work_is_refused():
    Path("proofs").mkdir()
    Path("proofs/table.csv").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        run("thresholds", {"n": [1]})


def test_several_files_and_their_classes(capsys):
    run("three_apart", {"horizon": [1]}, None)
    files = sorted(map(str, Path("proofs").glob("*.json")))
    assert main(["verify", *files, "--json"]) == 0
    assert [(v["certificate"], v["compared"]) for v in json.loads(capsys.readouterr().out)] == [
        (f, False) for f in files
    ]
    assert main(["verify", files[0], "--show-class", "--save-class=H.json"]) == 0
    assert "0|1|2" in capsys.readouterr().out and load("H.json") == catalog.three_apart()
    assert "0\t2\t1\t0|1|2\t0\n" in alone(files[0], "--show-class").stdout
    Path(files[0]).write_text("{")
    assert (done := alone(*files)).returncode == main(["verify", *files]) == 1
    assert done.stdout.count("valid") == capsys.readouterr().out.count("valid") == 2


def test_a_certificate_is_checked_without_a_file():
    H = catalog.h3()
    for result in (solve_dimension(H, "LDset"), minimax_regret(H, "LDset", horizon=2)):
        certificate = result.certificate(upper=True)
        assert verify(certificate) == certificate.claim
        assert (verify(certificate).compared, verify(certificate, H).compared) == (False, True)
        with pytest.raises(InvalidCertificate, match="another class"):
            verify(certificate, catalog.thresholds(2))
    with pytest.raises(InputError, match="give a certificate"):
        verify(result)

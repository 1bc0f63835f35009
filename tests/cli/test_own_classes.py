"""`file.py:f(8)` wherever a class may stand, and the models that a sweep picks."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dimsolve import catalog, load, sweep
from dimsolve.cli.main import main

MINE = """
import cpmpy as cp
from dimsolve import RuleClass

FIXED = [[0, 0], [0, 1], [1, 1]]

def steps(n, flip=False):
    return [[int((x >= t) != flip) for x in range(n)] for t in range(n + 1)]

def thresholds(n):
    return steps(2 * n + 1)

def ruled(bits):
    return RuleClass(cp.intvar(0, 2**bits - 1), cp.intvar(0, 2**bits - 1), [0, 1], lambda h, x, y: (h <= x) == y)

def broken(n):
    return 1 // n
"""


@pytest.fixture(autouse=True)
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in (Path("mine.py"), Path("my (old) code/mine.py")):
        path.parent.mkdir(exist_ok=True)
        path.write_text(MINE)


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("mine.py:steps(7)", 3),
        ("my (old) code/mine.py:steps(n=7, flip=true)", 3),
        ("mine.py:FIXED", 1),
        ("mine.py:thresholds(3)", 3),  # not the catalog's
        ("product(mine.py:thresholds(3), thresholds(3), mine.py:ruled(2))", 7),
        ("mine.py:ruled(4)", 4),
    ],
)
def test_solve(source, value, capsys):
    assert main(["solve", source, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["value"] == value


@pytest.mark.parametrize("source", ["mine.py:steps(7)", "mine.py:ruled(3)"])
@pytest.mark.slow
def test_every_command(source, capsys):
    for words, printed in [
        (["solve", source, "--model=Ldim", "--model=VC", "--certificate=p.json", "--upper"], "VC"),
        (["verify", "p.Ldim.json", "p.VC.json", "--class", source], "VC = 1 for the class in the file"),
        (["solve", source, "--family=singletons", "--certificate=low.json"], "SLdim"),
        (["verify", "low.Ldim.json", "--class", source], "the class given"),
        (["solve", source, "--as=table", "--family=singletons", "--gamma=1/2"], "MSdim(gamma 1/2; family {0} {1})   3"),
        (["draw", source, "--model=Ldim"], "Ldim >= 3"),
        (["play", source], "mistakes: 3"),
        (["play", source, "--learner=majority"], "mistakes: 3"),
        (["randomized", source], "3/2"),
        (["encode", source, "--model=Ldim", "--depth=4", "-o", "f.cnf", "--proof=f.drat"], "unsatisfiable"),
        (["show", source, "--transpose"], "transposed"),
        (["core", source, "--model=VC"], "2 hypotheses and 1 instance"),
        (["sweep", source, "horizon=1..4", "--workers=1"], "Ldim is first 1, 2, 3 at horizon = 1, 2, 3"),
        (["show", source, "-o", "saved.csv"], "8"),
    ]:
        assert main(words) == 0, words
        assert printed in capsys.readouterr().out
    assert len(load("saved.csv")) == 8


@pytest.mark.parametrize("command", ["play", "randomized"])
def test_vc_is_refused_by_name_where_a_game_is_needed(command, capsys):
    assert main([command, "thresholds(3)", "--model=VC"]) == 2 and "VC is no game" in capsys.readouterr().err
    assert main(["draw", "thresholds(3)", "--model=VC"]) == 2 and "VC has no shattered tree" in capsys.readouterr().err


def test_a_rule_class_is_listed_only_if_it_must_be(capsys):
    assert main(["solve", "mine.py:ruled(24)", "--horizon=2"]) == 0
    assert "RuleClass" in capsys.readouterr().out
    assert main(["show", "mine.py:ruled(24)"]) == 2
    assert "too large" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["mine.py:broken(0)"], "mine.py, line 17: ZeroDivisionError"),
        (["mine.py:broken(1)"], "mine.py:broken(1): "),
        (["mine.py:steps"], "steps(n, flip=False): missing a required argument"),
        (["mine.py:absent(1)"], "no function or class 'absent'"),
        (["yours.py:steps(1)"], "cannot load yours.py"),
        (["mine.py:steps(__import__('os'))"], "neither a file nor a named class"),
        (["mine.py:ruled(3)", "--engine=search"], "or --as table"),
        (["mine.py:steps(3)", "--as=words"], "option of a file"),
        (["mine.py:steps(3)", "--certificate=mine.py"], "also uses that file"),
    ],
)
def test_what_is_refused(words, message, capsys):
    assert main(["solve", *words]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.slow
def test_a_log_notices_that_a_function_inside_an_expression_has_changed(capsys):
    words = ["sweep", "product(mine.py:steps(n), h3)", "n=3", "--model=LDset", "--log=run.jsonl", "--workers=1"]
    assert main(words) == 0 and capsys.readouterr().out.split()[-1] == "3"
    Path("mine.py").write_text(MINE.replace("range(n + 1)", "range(2)"))
    assert main(words) == 0 and capsys.readouterr().out.split()[-1] == "2"


@pytest.mark.parametrize(
    ("source", "grid", "options", "models"),
    [
        ("thresholds", {"n": [1, 2]}, {}, ("Ldim",)),
        ("random_multilabel(5, 3, 3, size)", {"size": [1, 2]}, {}, ("LDset", "LDknown", "LDunknown")),
        ("co_singleton_constants", {"n": [2, 3]}, {}, ("Ldim", "SLdim")),
        (catalog.co_singleton_constants(3), {"gamma": ["1/3"]}, {}, ("Ldim", "SLdim", "MSdim")),
        ("constants", {"n": [3]}, {"family": "co-singletons", "list_size": 2}, ("Ldim", "SLdim", "ListLdim")),
    ],
)
def test_a_sweep_picks_the_models_that_fit(source, grid, options, models):
    with ThreadPoolExecutor(1) as executor:
        named = sweep(source, grid, models, executor=executor, **options)
        for _ in range(2):  # the second time from the log
            picked = sweep(source, grid, None, executor=executor, log="run.jsonl", **options)
            assert picked.models == models and picked.to_csv() == named.to_csv()
    assert all(cell.value is not None for cell in picked.cells)

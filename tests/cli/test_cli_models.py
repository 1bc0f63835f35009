"""Every command takes the models' options."""

import json
import shutil
from pathlib import Path

import pytest

from dimsolve.cli.main import main

APPLE = "apple_tasting.py:AppleTasting"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    shutil.copy(Path(__file__).parents[2] / "examples" / "apple_tasting.py", tmp_path)
    (tmp_path / "gaps.csv").write_text("name,a,b\nf,0,?\ng,1,0\nh,1,1\ni,?,2\n")
    monkeypatch.chdir(tmp_path)

    def command(*words, status=0):
        assert main(words) == status
        return "".join(capsys.readouterr())

    return command


@pytest.mark.parametrize(
    ("words", "value"),
    [
        (["constants(4)", "--model", "bandit"], 3),
        (["all_functions(2, 3)", "--model", "list", "--list-size", "2"], 2),
        (["constants(2)", "--model", "Ldim", "--lies", "2"], 5),
        (["gaps.csv", "--undefined", "?", "--model", "BLdim"], 2),
        (["thresholds(3)", "--model", APPLE], 3),
    ],
)
def test_solve_verify_draw_and_play(words, value, run):
    (row,) = json.loads(run("solve", *words, "--json", "--certificate", "c.json", "--upper"))
    assert row["value"] == row["certified_upper"] == value
    about = words[: words.index("--model") + 2]
    assert json.loads(run("verify", "c.json", "--json", "--class", *about))[0]["upper"] == value
    assert run("draw", "c.json") == run("draw", *words, "--threads", "1")
    assert json.loads(run("play", *words, "--json"))["mistakes"] == value
    assert f"mistakes: {value}" in run("play", *words)
    assert json.loads(run("play", *words, "--adversary", "random", "--json"))["mistakes"] <= value
    if "--lies" not in words:
        assert "unsatisfiable" in run("encode", *words, "--depth", str(value + 1), "--horizon", "4", "--proof", "p")


def test_the_table_names_each_parameter(run):
    table = run("solve", "constants(3)", "--list-size", "2", "--lies", "1")
    assert "Ldim(lies 1)" in table and "ListLdim(list_size 2; lies 1)" in table
    assert "undefined cells: 2" in run("solve", "gaps.csv", "--undefined", "?")


@pytest.mark.slow
def test_sweep_and_hunt(run):
    assert "AppleTasting is first 1, 2, 3 at n = 1, 2, 3" in run("sweep", "thresholds", "n=1..3", "--model", APPLE)
    assert "Ldim is first 1, 3, 5 at lies = 0, 1, 2" in run("sweep", "constants", "n=2", "lies=0..2")
    printed = run("hunt", "AppleTasting > Ldim", "--model", APPLE, "--partial", "--hypotheses", "3", "--instances", "2")
    assert "AppleTasting = 2" in printed
    assert "AppleTasting = 2 for the model" in run("verify", "find-1/AppleTasting.certificate.json", "--model", APPLE)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["solve", "h3", "--lies", "1"], "--lies belongs to Ldim, BLdim and ListLdim"),
        (["solve", "constants(3)", "--model", "Ldim", "--list-size", "2"], "--list-size belongs to ListLdim"),
        (["solve", "h3", "--undefined", "*"], "not of a named class"),
        (["solve", "two_constants", "--model", APPLE, "--certificate", "apple_tasting.py"], "also uses that file"),
        (["solve", "constants(3)", "--model", "nowhere.py:Mine"], "cannot load nowhere.py"),
        (["solve", "h3", "--model", "Apple"], "unknown model"),
        (["play", "constants(2)", "--lies", "1", "--learner", "majority", "--adversary", "random"], "--lies belongs"),
    ],
)
def test_refusals(words, message, run):
    assert message in run(*words, status=2)


@pytest.mark.parametrize(
    ("model", "value"), [("Abstain(1/3)", "4/3"), ("MistakeCap(1)", 1), ("Costs([[0, inf], [inf, 0]])", "inf")]
)
def test_games_with_costs_in_every_command(model, value, run):
    words = ["thresholds(5)", "--model", model]
    (row,) = json.loads(run("solve", *words, "--json", "--certificate", "c.json", "--upper"))
    assert row["value"] == row["certified_upper"] == value and ("reason" in row) == (value == "inf")
    assert json.loads(run("verify", "c.json", "--json", "--class", *words))[0]["upper"] == value
    assert run("draw", "c.json") == run("draw", *words, "--threads", "1")
    assert json.loads(run("play", *words, "--json"))["loss"] == value
    assert f"loss: {'∞' if value == 'inf' else value}" in run("play", *words)


def test_a_grid_may_give_a_model_an_infinite_parameter(run):
    assert "∞" in run("sweep", "thresholds", "n=3", "p=1/2,inf", "--model", "Abstain(p, inf)", "--workers", "1")

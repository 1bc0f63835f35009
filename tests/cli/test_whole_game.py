"""Whatever changes a value is named wherever the value is shown, and a certificate can be read in only one way."""

import json
from pathlib import Path

import pytest
from damage import certificate, refusal

from dimsolve import HypothesisClass, catalog, solve_dimension, verify
from dimsolve.cli.main import main

FAMILY = "family {0,1} {0,2} {1,2}"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        assert main(words) == 0
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("flags", "game", "keys"),
    [
        (["--model=SLdim", "--family=co-singletons"], f"SLdim({FAMILY})", {"family": [[0, 1], [0, 2], [1, 2]]}),
        (["--model=Ldim", "--lies=1"], "Ldim(lies 1)", {"lies": 1}),
        (["--model=LDunknown", "--offsets=1,0,2"], "LDunknown(offsets 1,0,2)", {"offsets": [1, 0, 2]}),
    ],
)
def test_every_output_names_the_game(run, flags, game, keys):
    assert game in run("solve", "constants(3)", *flags, "--certificate=p.json")
    assert game in run("verify", "p.json") and game in run("draw", "p.json") and verify("p.json").game == game
    objects = [
        json.loads(run("solve", "constants(3)", *flags, "--json"))[0],
        json.loads(run("verify", "p.json", "--json"))[0],
        json.loads(run("play", "constants(3)", *flags, "--json")),
    ]
    for found in objects:
        found["family"] = sorted(found.get("family") or ())
        assert {key: found[key] for key in keys} == keys


@pytest.mark.slow
def test_a_sweep_names_what_is_not_in_its_grid(run):
    words = ["sweep", "constants", "n=3", "--workers=1", "--output=t.csv", "--output=t.tex"]
    printed = run(*words, "--lies=1", "--horizon=4")
    assert all(
        "Ldim(lies 1; horizon 4)" in text for text in (printed, Path("t.csv").read_text(), Path("t.tex").read_text())
    )
    assert "SLdim(family co-singletons)" in run(*words, "--family=co-singletons", "--certificates=proofs")
    assert f"SLdim({FAMILY})" in Path("proofs/table.csv").read_text()


def test_long_parameters_that_differ_print_differently():
    H, labels = catalog.constants(30), frozenset(range(30))
    families = [[labels - {y} for y in labels], [labels - {y} for y in labels - {29}]]
    games = [solve_dimension(H, "SLdim", family=family, horizon=1).game for family in families]
    games += [
        solve_dimension(catalog.constants(50), "LDunknown", offsets=[0] * 49 + [k], horizon=1).game for k in (1, 2)
    ]
    assert len(set(games)) == 4 and max(map(len, games)) < 100


@pytest.mark.parametrize("key", ["labels", "instances", "names"])
@pytest.mark.parametrize(
    "spellings",
    [
        [{"set": [0, 1]}, {"set": [1, 0]}],
        [{"fraction": "1/2"}, {"fraction": "2/4"}],
        [{"fraction": "1/2"}, 0.5],
        [{"tuple": [1]}, {"tuple": [True]}],
        [{"tuple": [{"set": [0, 0]}]}, {"tuple": [{"set": [0]}]}],
        [1, 1.0],
    ],
)
def test_both_checkers_refuse_a_value_that_is_spelt_twice(key, spellings):
    data = certificate(HypothesisClass({"f": ["a", "a"], "g": ["b", "b"]}, instances=["x", "y"]), "Ldim")
    assert refusal(data) is None
    data["class"][key] = spellings
    assert refusal(data) == f"class.{key} holds a value twice"

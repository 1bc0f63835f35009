"""The randomised values in sweeps, in hunts and on the command line."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import product
from pathlib import Path

import brute_streams
import pytest

from dimsolve import InputError, catalog, hunt, sweep, verify
from dimsolve.cli.main import main
from dimsolve.workbench.condition import Condition
from dimsolve.workbench.task_settings import TaskSettings

ANSWERS = str(Path(__file__).parents[2] / "examples" / "answers.csv")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def here():
    with ThreadPoolExecutor(1) as executor:
        yield {"executor": executor}


def test_a_sweep_over_the_horizon_and_its_log(here, monkeypatch):
    def run(H=None):
        kinds, H = ["dimension", "minimax_regret"], H or catalog.h3()
        return sweep(H, {"horizon": [1, 2, 4]}, "LDunknown", quantities=kinds, log="log", **here)

    table = run()
    assert table.models == ("LDunknown", "minimax_regret(LDunknown)")
    assert [cell.value for cell in table.cells] == [1, Fraction(1, 3), 1, Fraction(4, 9), 1, Fraction(4, 5)]
    row = list(csv.DictReader(table.to_csv().splitlines()))[-1]
    assert (row["minimax_regret(LDunknown)"], row["minimax_regret(LDunknown) decimal"]) == ("'4/5", "0.8")
    assert r"& 4/5 \\" in table.to_latex() and "LDunknown decimal" not in row
    monkeypatch.delattr(TaskSettings, "solve")
    assert run() == table
    assert all(cell.error for cell in run(catalog.constants(3)).cells)  # since another class has to be solved
    Path("log").write_text(Path("log").read_text().replace('"lower": "4/9"', '"lower": "4/0"'))
    with pytest.raises(InputError, match="not a result"):
        run()


def test_a_stopped_cell_is_drawn_as_a_bar(here):
    figure = pytest.importorskip("matplotlib.figure")
    table = sweep("h3", {"horizon": [1, 40]}, "LDknown", quantities="minimax_regret", memory_limit=100_000, **here)
    exact, stopped = table.cells
    assert stopped.value is None and str(stopped).startswith("[1/3, ")
    curve, bar = table.plot(ax=figure.Figure().subplots()).lines
    assert curve.get_ydata()[0] == float(exact.value) and list(bar.get_ydata()) == [1 / 3, float(stopped.upper)]


@pytest.mark.parametrize(
    ("source", "grid", "model", "kinds", "message"),
    [
        ("thresholds", {"n": 2}, "Ldim", "minimax_regret", "needs a horizon"),
        ("thresholds", {"n": 2}, "VC", "expected_mistakes", "VC is no game"),
        ("thresholds", {"n": 2}, "Ldim", "regret", "the quantities are"),
        ("thresholds", {"n": 2, "horizon": 1, "lies": 1}, "Ldim", "minimax_regret", "cannot have lies"),
        (catalog.h3(), {"n": 2}, "LDset", "dimension", "one class has no parameter n"),
    ],
)
def test_what_a_sweep_refuses(source, grid, model, kinds, message):
    with pytest.raises(InputError, match=message):
        sweep(source, grid, model, quantities=kinds)


@pytest.mark.slow
def test_a_hunt_finds_the_largest_value_and_proves_it(here):
    found = hunt(maximize="minimax_regret(LDunknown)", hypotheses=2, instances=1, labels=3, horizon=2, **here)
    classes = ([[a], [b]] for a, b in product(brute_streams.subsets(range(3)), repeat=2))
    best = max(brute_streams.value(H, brute_streams.built_in("LDunknown", H, range(3)), 2, True) for H in classes)
    assert found.optimal and float(found.value) == pytest.approx(best)
    assert verify(found.save("find")[1], found.H).upper == found.value


@pytest.mark.slow
def test_a_hunt_compares_two_games(here):
    condition = "minimax_regret(known, 2) > minimax_regret(LDset, horizon=2)"
    found = hunt(condition, hypotheses=3, instances=2, labels=3, **here)
    assert found.results["minimax_regret(LDknown, 2)"].value > found.results["minimax_regret(LDset, 2)"].value
    assert hunt("expected_mistakes(Ldim) < Ldim / 2", hypotheses="1..4", instances=3, **here).none_exists


@pytest.mark.parametrize(
    ("condition", "options", "message"),
    [
        ("minimax_regret(LDset) > 1", {}, "needs a horizon"),
        ("minimax_regret > 1", {}, r"minimax_regret\(MODEL, ROUNDS\)"),
        ("minimax_regret(2, LDset) > 1", {}, "wrong arguments"),
        ("minimax_regret(LDset, 1, horizon=2) > 1", {}, "wrong arguments"),
        ("minimax_regret(labels, 2) > 1", {}, "cannot read the argument"),
        ("expected_mistakes(VC) > 1", {}, "VC is no game"),
        ("expected_mistakes(Ldim) > 1", {"method": "sat"}, "has no formula"),
    ],
)
def test_what_a_hunt_refuses(condition, options, message):
    with pytest.raises(InputError, match=message):
        hunt(condition, hypotheses=2, instances=2, **options)


def test_an_exact_value_is_never_taken_for_one_near_it():
    def values(quantity):
        assert str(quantity) == "expected_mistakes(Ldim(lies=1), 200)"
        return 1 - Fraction(1, 2**200)

    assert not Condition("floor(expected_mistakes(Ldim(lies=1), 200)) == 0").shortfall(values)
    assert Condition("expected_mistakes(Ldim(lies=1), 200) >= 1").shortfall(values)


def test_the_command_with_json_and_certificates(capsys):
    assert main(["randomized", "h3", "--regret", "--horizon=2", "--certificate=p.json", "--upper", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert [(row["model"], row["value"], row["certified_upper"]) for row in rows] == [
        ("LDset", "1/3", "1/3"),
        ("LDknown", "1/3", "1/3"),
        ("LDunknown", "4/9", "4/9"),
    ]
    assert main(["verify", "p.LDunknown.json", "--class", "h3", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0].items() >= {"quantity": "minimax_regret", "upper": "4/9"}.items()
    assert main(["randomized", "thresholds(7)", "--certificate=p.LDset.json"]) == 0  # an old certificate may go
    assert "expected_mistakes(Ldim)   3/2" in capsys.readouterr().out
    assert main(["verify", "--randomized-checker"]) == 0 and "randomized_checker.py" in capsys.readouterr().out


def test_the_commands_exit_statuses(capsys):
    assert main(["randomized", "h3", "--regret", "--horizon=50", "--model=unknown", "--memory-limit=100KB"]) == 3
    assert "(memory limit)" in capsys.readouterr().out
    assert (
        main(["randomized", "constants(3)", "--model=BLdim"])
        == main(["randomized", "thresholds(3)", "--regret", "--horizon=1", "--lies=1"])
        == 2
    )
    assert main(["play", "h3", "--regret"]) == main(["sweep", "h3", "horizon=1", "--transpose"]) == 2


@pytest.mark.slow
def test_a_class_file_is_swept_over_the_horizon(capsys):
    words = ["horizon=1..3", "--model=unknown", "--quantity=expected_mistakes", "--workers=1"]
    assert main(["sweep", ANSWERS, *words]) == 0
    assert [line.split()[-1] for line in capsys.readouterr().out.splitlines()[2:-1]] == ["2/3", "13/12", "11/8"]


def test_play_with_the_optimal_players(capsys):
    assert main(["play", "h3", "--learner=optimal", "--regret", "--horizon=4"]) == 0
    assert "rounds: 4" in (out := capsys.readouterr().out) and "minimax_regret(LDunknown, 4) = 4/5" in out
    assert main(["play", "thresholds(7)", "--adversary=optimal", "--learner=soa", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["rounds"]) == 3

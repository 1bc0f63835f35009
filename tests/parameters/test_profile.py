"""`profile`: every parameter within one time limit, its tables, its picture, its proofs and its command."""

import csv
import itertools
import json
import subprocess
import sys
from random import Random

import brute_parameters as brute
import pytest
from quick_seeds import seeds
from typesetting import in_a_column, needs_tex

from dimsolve import HypothesisClass, InputError, LimitReached, Model, catalog, profile
from dimsolve.cli.main import main
from dimsolve.drawing import pictures
from dimsolve.quantities.combinatorial.best_order import BestOrder
from dimsolve.quantities.inequalities import RELATED
from dimsolve.support.limits import Timer
from dimsolve.support.stopping import reached
from dimsolve.workbench import ClassProfile, profiling


@pytest.fixture(scope="module")
def warmuth():
    return profile(catalog.warmuth())


@pytest.mark.parametrize("seed", seeds(60, 6))
def test_it_has_every_parameter_that_fits(seed):
    rng = Random(f"profile {seed}")
    labels = range(rng.choice([2, 3]))
    rows = [*brute.random_rows(rng, len(labels))]
    rows += [[y] * len(rows[0]) for y in labels]
    found = profile(rows, time_limit=None)
    assert set(found.unfit) == (set() if len(labels) == 2 else {"VC", "Threshold"})
    assert {name: entry.value for name, entry in found.items()} == {
        name: brute.value(name, rows, labels) for name in RELATED - set(found.unfit)
    }
    assert found.exact and all(entry.result.value == entry.value for entry in found.values())


def test_other_classes_get_their_own_models():
    found = profile(catalog.set_below_known())
    assert {name: entry.value for name, entry in found.items()} == {"LDset": 1, "LDknown": 2, "LDunknown": 2}
    assert "sets of labels" in found.unfit["Star"] and "Not for this class: Ldim, VC" in repr(found)
    assert list(profile(HypothesisClass([[0, "*"], [1, 1]], undefined="*"))) == ["Ldim", "VC"]
    assert "SLdim" in profile(catalog.eight_labels())


def test_named_quantities_must_fit():
    found = profile(catalog.thresholds(2), ["Star", "expected_mistakes(Ldim)", "Ldim(horizon=0)"])
    assert [record["value"] for record in found.records()] == [2, "3/4", 0]
    with pytest.raises(InputError, match="Star is for classes with one label"):
        profile(catalog.h3(), "Star")
    with pytest.raises(InputError, match="at least one model"):
        profile(catalog.h3(), [])


@pytest.mark.slow
def test_a_class_past_the_limit_of_one_quantity_still_has_the_others():
    found = profile(catalog.constants(20_001), ["BLdim", "Graph"])
    assert list(found.unfit) == ["BLdim"] and found["Graph"].value == 1


def test_a_users_model_is_in_no_inequality():
    class Eluder(Model):
        def outcomes(self, truth, prediction):
            yield truth, 0

    assert [entry.value for entry in profile(catalog.warmuth(), [Eluder(), "Star"]).values()] == [0, 3]


def test_the_inequalities_tighten_what_a_limit_leaves_open(monkeypatch):
    def refuse(search, value, timer):
        raise LimitReached("memory")

    monkeypatch.setattr(BestOrder.search, "find", refuse)
    assert profile(catalog.warmuth())["BestOrder"].value == 3
    entry = profile(catalog.thresholds(7))["BestOrder"]
    assert (entry.lower, entry.upper, entry.value, entry.stopped) == (1, 3, None, "memory")
    assert "SelfDirected <= BestOrder" in entry.by


@pytest.mark.parametrize("error", [LimitReached("time"), KeyboardInterrupt()])
@pytest.mark.parametrize("polls", [1, 30, 100])
def test_a_stop_leaves_true_bounds(warmuth, error, polls, monkeypatch):
    count = itertools.count()

    def check(timer):
        if next(count) >= polls:
            monkeypatch.setattr(Timer, "remaining", 0.0)
            raise error

    monkeypatch.setattr(Timer, "check", check)
    try:
        found = profile(catalog.warmuth())
    except KeyboardInterrupt as interrupt:
        found = reached(interrupt, ClassProfile)
    assert all(entry.lower <= warmuth[name].value <= entry.upper for name, entry in found.items())
    causes = {entry.stopped for entry in found.values() if entry.value is None}
    assert causes == {"time" if isinstance(error, LimitReached) else "interrupt"} and " to " in repr(found)


def test_short_turns_go_on_until_all_is_settled(monkeypatch):
    monkeypatch.setattr(profiling, "_FIRST_TURN", 1e-5)
    told = []
    found = profile(catalog.total_orders(4), time_limit=None, progress=lambda *pair: told.append(pair))
    assert found.exact and found["Membership"].value == 5 and told[-1] == (17, 17)


def test_its_tables_agree(warmuth, tmp_path):
    for suffix in "csv", "json":
        warmuth.save(tmp_path / f"values.{suffix}")
    lines = list(csv.DictReader((tmp_path / "values.csv").read_text("utf-8-sig").splitlines()))
    records = json.loads((tmp_path / "values.json").read_text())
    values = {name: entry.value for name, entry in warmuth.items()}
    assert {line["name"]: int(line["value"]) for line in lines} == {r["name"]: r["value"] for r in records} == values
    assert "<th>RTD</th><td>3</td>" in warmuth._repr_html_() and r"RTD & 3 \\" in warmuth.to_latex()
    with pytest.raises(InputError, match=r"a table ends in \.csv or \.json or \.tex"):
        warmuth.save(tmp_path / "values.txt")


@needs_tex
@pytest.mark.slow
def test_its_latex_fits_a_column(warmuth, tmp_path):
    assert any("Membership" in text for text, *_ in in_a_column(tmp_path, warmuth.to_latex()))


@pytest.mark.slow
def test_no_line_of_its_picture_crosses_another_box(warmuth):
    from matplotlib.figure import Figure

    figure = Figure(layout="constrained")
    ax = warmuth.plot(ax=figure.subplots())
    figure.draw_without_rendering()
    boxes = {text.get_text(): text.get_bbox_patch().get_window_extent() for text in ax.texts}
    assert len(boxes) == 17 and "RTD = 3" in boxes and len(ax.lines) == 21
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes.values(), 2))
    for line in ax.lines:
        path = line.get_path().transformed(ax.transData)
        assert sum(path.intersects_bbox(box, filled=False) for box in boxes.values()) == 2


@pytest.mark.slow
def test_the_command_saves_proofs_that_a_referee_checks(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["profile", "warmuth", "--certificates", "proofs", "--evidence", "-o", "a.svg", "-o", "a.json"]) == 0
    printed = capsys.readouterr().out
    assert "(centre)" in printed and "No later hypothesis agrees" in printed and "round 1: name" in printed
    assert all(
        r["proved_lower"] == r["proved_upper"] == r["value"] for r in json.loads((tmp_path / "a.json").read_text())
    )
    done = subprocess.run([sys.executable, "-I", "-S", "proofs/checker.py", "proofs"], capture_output=True, text=True)
    assert done.returncode == 0 and "17 of them as exact values" in done.stdout
    assert main(["verify", "proofs", "--class", "warmuth"]) == 0
    assert main(["profile", "warmuth", "--model", "TD", "--certificates", "proofs"]) == 0
    assert main(["verify", "proofs"]) == 0 and "all 17 lines" in capsys.readouterr().out
    assert main(["profile", "thresholds(3)", "--certificates", "proofs"]) == 2
    assert "give a new or empty folder" in capsys.readouterr().err


def test_the_command_says_that_a_limit_was_hit(capsys):
    assert main(["profile", "total_orders(5)", "--time-limit=0", "--json"]) == 3
    assert "time" in {record["stopped"] for record in json.loads(capsys.readouterr().out)}


def test_evidence_that_is_too_wide_is_left_out(monkeypatch, capsys):
    monkeypatch.setattr(pictures, "_MOST_BOXES", 2)
    assert main(["profile", "warmuth", "--model=Proper", "--model=Star", "--evidence"]) == 0
    printed = capsys.readouterr().out
    assert "It is not shown: the picture would have over 2 boxes" in printed and "Each hypothesis after" in printed


def test_the_command_replaces_no_class_file(tmp_path, capsys):
    catalog.warmuth().save(tmp_path / "class.csv")
    assert main(["profile", "warmuth", "-o", str(tmp_path / "class.csv")]) == 2
    assert "it is a class file" in capsys.readouterr().err

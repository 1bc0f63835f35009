"""`dimsolve solve`, and what every command shares."""

import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from strategies import hard

from dimsolve import HypothesisClass, load, verify
from dimsolve.cli.main import COMMANDS, main

EXAMPLES = Path(__file__).parents[2] / "examples"
ANSWERS = str(EXAMPLES / "answers.csv")


def solved(capsys, *words):
    status = main(["solve", *map(str, words), "--json"])
    return status, {row["model"]: row for row in json.loads(capsys.readouterr().out)}


@pytest.mark.parametrize("engine", ["auto", "search", "sat", "cpsat"])
def test_every_model_that_fits(engine, capsys):
    status, rows = solved(capsys, ANSWERS, "--engine", engine)
    assert status == 0
    assert {model: (row["value"], row["lower"], row["upper"], row["exact"]) for model, row in rows.items()} == {
        "LDset": (1, 1, 1, True),
        "LDknown": (2, 2, 2, True),
        "LDunknown": (3, 3, 3, True),
    }


def test_a_family_and_gamma_add_their_models(capsys):
    _, rows = solved(capsys, "constants(5)", "--family", "co-singletons", "--gamma", "1/4")
    assert {model: row["value"] for model, row in rows.items()} == {"Ldim": 1, "SLdim": 4, "MSdim": 0}


def test_offsets_horizon_and_block_depth(capsys):
    assert solved(capsys, "h3()", "--offsets", "1,1,1")[1]["LDunknown"]["value"] == 2
    assert solved(capsys, ANSWERS, "--horizon", 3)[1]["LDunknown"]["value"] == 2
    row = solved(capsys, ANSWERS, "--model", "known", "--block-depth", "whole")[1]["LDknown"]
    assert (row["value"], row["engine"]) == (2, "sat")


def test_the_table_shows_vc_and_the_counting_bound(capsys):
    assert main(["solve", "intervals(8)"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["Ldim", "4", "5", "search"] in [line[:4] for line in lines]
    assert ["VC", "2"] in lines


def test_a_limit_is_exit_status_3_and_no_value(tmp_path, capsys):
    HypothesisClass(hard("Ldim")[0]).save(tmp_path / "hard.json")
    status, rows = solved(capsys, tmp_path / "hard.json", "--time-limit", 0.1)
    assert (status, rows["Ldim"]["value"], rows["Ldim"]["stopped"]) == (3, None, "time")


def test_certificates_for_one_model_and_for_several(tmp_path, capsys):
    solved(capsys, ANSWERS, "--model", "known", "--certificate", tmp_path / "one.json")
    assert verify(tmp_path / "one.json", load(ANSWERS)).lower == 2
    solved(capsys, ANSWERS, "--certificate", tmp_path / "all.json.gz", "--upper")
    verdicts = [verify(tmp_path / f"all.{model}.json.gz") for model in ("LDset", "LDknown", "LDunknown")]
    assert [(verdict.lower, verdict.upper) for verdict in verdicts] == [(1, 1), (2, 2), (3, 3)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.csv"], "missing.csv"),
        ([ANSWERS, "--model", "Ldim"], "one label in each cell"),
        ([ANSWERS, "--model", "set", "--model", "big"], "unknown model 'big'"),
        (["thresholds(3)", "--model", "SLdim"], "needs a family"),
        (["thresholds(3)", "--model", "Ldim", "--gamma", "1/2"], "--gamma belongs to MSdim"),
        ([ANSWERS, "--offsets", "1,0"], "one entry per hypothesis"),
        ([ANSWERS, "--time-limit", "-1"], "time_limit"),
        ([ANSWERS, "--certify-time-limit", "-1"], "time_limit"),
    ],
)
def test_bad_input_is_one_message_and_damages_nothing(words, cause, tmp_path, capsys):
    (tmp_path / "old.json").write_text("kept")
    assert main(["solve", *words, "--certificate", str(tmp_path / "old.json")]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def test_a_certificate_never_replaces_its_class(tmp_path, capsys):
    load(ANSWERS).save(path := tmp_path / "class.json")
    assert main(["solve", str(path), "--model", "set", "--certificate", str(path)]) == 2
    assert load(path) == load(ANSWERS)


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command, capsys):
    with pytest.raises(SystemExit) as stop:
        main([command, "--help"])
    assert stop.value.code == 0
    assert f"usage: dimsolve {command}" in capsys.readouterr().out


def test_live_bounds_go_to_a_terminal_only():
    words = [sys.executable, "-m", "dimsolve", "solve", ANSWERS, "--json"]
    assert subprocess.run(words, capture_output=True, check=True).stderr == b""
    reader, writer = pty.openpty()
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=writer, check=True, env={**os.environ, "TERM": "xterm"})
    assert b"<= LDset <=" in os.read(reader, 1 << 16)
    assert len(json.loads(done.stdout)) == 3
    os.close(reader), os.close(writer)

"""`dimsolve lean` and `dimsolve verify --lean`: what they say, what they refuse, and how they stop."""

import json
import shutil
import sys
import time
from pathlib import Path

import psutil
import pytest
from by_lean import NEEDS_LEAN

from dimsolve import InputError, LimitReached, catalog, expected_mistakes, load, solve_dimension, vc_dimension, verify
from dimsolve.cli.main import main
from dimsolve.support.limits import Timer
from dimsolve.theorems import checking, toolchain

ANSWERS = Path(__file__).parents[2] / "examples" / "answers.csv"


def needs_lean(test):
    for mark in NEEDS_LEAN:
        test = mark(test)
    return test


@pytest.fixture(autouse=True)
def proof(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    solve_dimension(load(ANSWERS), "LDunknown").certificate(upper=True).save("proof.json")


def test_without_lean_both_commands_say_how_to_install_it(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["verify", "proof.json"]) == 0
    assert main(["verify", "proof.json", "--lean"]) == 2
    assert "conda-forge lean4=4." in capsys.readouterr().err
    assert main(["lean", "proof.json", "-o", "theorem"]) == 0
    assert "conda-forge lean4=4." in capsys.readouterr().err and Path("theorem/Result.lean").exists()


def test_the_class_is_written_in_its_own_names(capsys):
    assert main(["lean", "proof.json", "-o", "theorem"]) == 0
    assert "roughly" not in capsys.readouterr().err
    written = Path("theorem/Class.lean").read_text("utf-8")
    assert "1 is hey" in written and "3 is stranger" in written and "[[1], [2], [0, 1, 2], [0]],  -- Ana" in written
    assert "theorem value : (LDunknown H).HasValue 3" in Path("theorem/Result.lean").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "solve"),
    [
        ("MSdim", lambda: solve_dimension(catalog.co_singleton_constants(3), "MSdim(1/3)")),
        ("VC", lambda: vc_dimension(catalog.thresholds(3))),
        ("expected_mistakes", lambda: expected_mistakes(catalog.thresholds(3), "Ldim", horizon=2)),
    ],
)
def test_what_is_no_deterministic_game_is_refused_by_name(name, solve, capsys):
    solve().certificate(upper=True).save("other.json")
    for command in ["verify", "other.json", "--lean"], ["lean", "other.json", "-o", "theorem"]:
        assert main(command) == 2
        assert name in capsys.readouterr().err.partition("Lean cannot check")[2]
    assert not Path("theorem").exists()


def test_a_wired_tree_is_refused_by_name():
    Path("wired.json").write_text('{"format": "dimsolve-wired-tree"}')
    with pytest.raises(InputError, match="Lean cannot check a wired tree"):
        verify("wired.json", lean=True)


def test_too_many_lists_are_refused(capsys):
    solve_dimension(catalog.constants(20), "ListLdim(19)").certificate().save("lists.json")
    assert main(["lean", "lists.json", "-o", "theorem"]) == 2
    assert "50,000 lists" in capsys.readouterr().err


def test_no_project_is_written_over_a_file_for_a_false_bound_or_past_the_time_limit(tmp_path, capsys):
    Path("mine").mkdir()
    Path("mine/Spec.lean").write_text("mine")
    data = json.loads(Path("proof.json").read_text("utf-8"))
    data["upper"]["bound"] = data["lower"]["bound"] = 4
    Path("false.json").write_text(json.dumps(data))
    before = sorted(tmp_path.rglob("*"))
    assert main(["lean", "proof.json", "-o", "mine"]) == 2
    assert "not empty" in capsys.readouterr().err
    assert main(["lean", "proof.json", "-o", "proof.json"]) == 2
    assert main(["lean", "false.json", "-o", "theorem"]) == 1
    assert main(["lean", "proof.json", "-o", "theorem", "--time-limit", "0"]) == 3
    assert sorted(tmp_path.rglob("*")) == before and Path("mine/Spec.lean").read_text() == "mine"


@pytest.mark.slow
def test_a_long_check_by_the_kernel_is_announced(capsys):
    solve_dimension(catalog.random_multilabel(2400, 18, 4, 2), "LDset").certificate(upper=True).save("large.json")
    assert main(["lean", "large.json", "-o", "theorem"]) == 0
    warning = capsys.readouterr().err
    assert "hours" in warning and "dimsolve verify --lean" in warning


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


PARENT = """
import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
open("pid.part", "w").write(str(child.pid))
os.rename("pid.part", "pid")
time.sleep(600)
"""


@pytest.mark.parametrize("stop", [LimitReached("time"), KeyboardInterrupt()], ids=["time limit", "Ctrl-C"])
def test_a_stop_ends_the_program_and_its_children(stop, tmp_path):
    class OnceBegun(Timer):
        def check(self):
            if Path("pid").exists():
                raise stop

    with pytest.raises(type(stop)):
        toolchain.run([sys.executable, "-c", PARENT], tmp_path, OnceBegun())
    child = int(Path("pid").read_text())
    for _ in range(1000):  # a signal takes a moment, and nothing may be there to reap the child
        if not is_running(child):
            break
        time.sleep(0.01)
    assert not is_running(child)


@needs_lean
def test_the_verdict_says_what_is_trusted(capsys):
    assert main(["verify", "proof.json", "--lean", "--class", str(ANSWERS)]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("valid: LDunknown = 3 ") and "it is the class given" in printed
    assert "trusts Spec.lean, Lean's kernel and compiler" in printed
    assert main(["verify", "proof.json", "--lean", "--json"]) == 0
    assert "compiler" in json.loads(capsys.readouterr().out)[0]["trusted"]
    assert verify("proof.json", lean=True).upper == 3


@needs_lean
def test_the_checker_is_kept(library, monkeypatch):
    programs, run = [], toolchain.run
    monkeypatch.setattr(
        toolchain, "run", lambda words, *rest: programs.append(Path(words[0]).stem) or run(words, *rest)
    )
    verify("proof.json", lean=True)
    assert programs == ["dimcheck"]


@needs_lean
def test_the_time_limit_holds_for_the_build_and_for_the_check(library, monkeypatch, tmp_path):
    solve_dimension(catalog.constants(1000), "Ldim").certificate(upper=True).save("slow.json")
    with pytest.raises(LimitReached, match="nothing is accepted"):
        verify("slow.json", lean=True, time_limit=3)
    monkeypatch.setattr(toolchain.platformdirs, "user_cache_path", lambda name: tmp_path / name)
    with pytest.raises(LimitReached, match="nothing is accepted"):
        verify("proof.json", lean=True, time_limit=1)
    assert not list(tmp_path.rglob("finished"))


@needs_lean
def test_a_fault_in_the_elaborator_only_makes_the_check_fail(monkeypatch, capsys):
    elaborate = checking.elaborate
    monkeypatch.setattr(checking, "elaborate", lambda *given: elaborate(*given)._replace(strategy=None))
    assert main(["verify", "proof.json", "--lean"]) == 1
    assert "the verified checker refuses" in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("true"), reason="needs a program that does nothing")
def test_a_checker_that_says_nothing_proves_nothing(monkeypatch):
    monkeypatch.setattr(toolchain, "need_lake", lambda: "lake")
    monkeypatch.setattr(toolchain, "compiled_checker", lambda timer: Path(shutil.which("true")))
    with pytest.raises(InputError, match="nothing is accepted"):
        verify("proof.json", lean=True)

"""Small stacks, old code pages, missing tools and a missing compiler."""

import ast
import os
import subprocess
import sys

import pytest

from dimsolve import HypothesisClass, draw, solve_dimension
from dimsolve.cli import main as program
from dimsolve.engines.choice import has_kernel

# Two constants with k lies have the value 2k + 1, and the search goes that many rounds deep.
DEEP = """
import sys, threading, warnings
from dimsolve import solve_dimension, verify

def solve():
    for lies in (20, 200):
        result = solve_dimension([[0], [1]], "Ldim", lies=lies, threads=2)
        with warnings.catch_warnings(action="ignore"):
            result.certificate().save(sys.argv[1])
        print([result.lower, result.upper, result.stopped == "memory", verify(sys.argv[1]).lower])

threading.stack_size(256 << 10)
solve() if sys.argv[2] == "main" else threading.Thread(target=solve).start()
"""


def python(*words, **environment):
    return subprocess.run([sys.executable, *map(str, words)], env=os.environ | environment, capture_output=True)


@pytest.mark.skipif(not has_kernel() or os.name != "posix", reason="the search, and ulimit")
@pytest.mark.parametrize("thread", ["main", "other"])
def test_a_search_too_deep_for_its_stack_stops_with_true_bounds(thread, tmp_path):
    small = ["sh", "-c", 'ulimit -s 256 && exec "$@"', "sh"] * (thread == "main")
    done = subprocess.run([*small, sys.executable, "-c", DEEP, tmp_path / "p.json", thread], capture_output=True)
    assert done.returncode == 0, done.stderr
    shallow, (lower, upper, stopped, proved) = map(ast.literal_eval, done.stdout.decode().splitlines())
    assert shallow == [41, 41, False, 41]
    assert 41 < proved <= lower <= 401 <= upper and stopped == (lower < upper)


def test_a_pipe_in_an_old_code_page_gets_the_whole_picture(tmp_path):
    (H := HypothesisClass({"猫": ["γ"], "é": ["≤"]})).save(path := tmp_path / "class.json")
    done = python("-m", "dimsolve", "draw", path, "--model=Ldim", PYTHONIOENCODING="cp1252")
    assert done.stdout.decode().splitlines() == draw(solve_dimension(H, "Ldim")).splitlines()
    for command in ("solve", "catalog", "play"):
        done = python(
            "-m", "dimsolve", command, path, *["--model=Ldim"] * (command == "play"), PYTHONIOENCODING="cp1252"
        )
        assert (done.returncode, done.stderr) == (0, b"")


def test_a_sweep_ends_on_a_machine_without_pgrep(tmp_path):
    done = python("-m", "dimsolve", "sweep", "thresholds", "n=7", "--workers=1", PATH=str(tmp_path))
    assert (done.returncode, done.stderr, done.stdout.splitlines()[2].split()) == (0, b"", [b"7", b"8", b"7", b"3"])


@pytest.mark.parametrize(("compiled", "engines"), [(True, "search, sat, cpsat"), (False, "sat, cpsat (no search")])
@pytest.mark.parametrize("flag", ["--version", "--vers"])
def test_the_version_lists_the_engines(flag, compiled, engines, monkeypatch, capsys):
    monkeypatch.setattr(program, "has_kernel", lambda: compiled)
    with pytest.raises(SystemExit):
        program.main([flag])
    assert capsys.readouterr().out.splitlines()[1].startswith(f"engines: {engines}")

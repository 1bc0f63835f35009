"""Ctrl-C and SIGTERM end each command as its time limit would."""

import csv
import json
import os
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from dimsolve import catalog, load, solve_dimension, verify

pytestmark = pytest.mark.skipif(os.name != "posix", reason="signals")

# Each function sends the signal to the command, at a point from which the run would go on for very long.
MINE = """
import os, threading, time
from dimsolve import catalog, solve_dimension

def stop():
    os.kill(int(open("pid").read()), int(os.environ["SIGNAL"]))

def soon(H):
    threading.Timer(2, stop).start()
    return H

def hard():
    return soon(catalog.random_binary(3000, 400, 0.2))

def steps(n):
    if n == 4:
        while not os.path.exists("proofs/n=3.Ldim.json"):  # the cell before may still be on its way
            time.sleep(0.05)
        time.sleep(1)
        stop()
        time.sleep(120)
    return catalog.thresholds(n)

def needs_two(H):
    if len(H) < 12:
        stop()
        time.sleep(120)
    return solve_dimension(H, "Ldim").value >= 2

def has_three(H):
    if len(H.instances) < 3:  # the find is being shrunk
        if not os.path.exists("sent"):
            open("sent", "w").close()
            stop()
        time.sleep(0.5)
    return len(H) == 3
"""


@pytest.fixture(params=[signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def stopped(request, tmp_path, monkeypatch):
    """`stopped(*words)` runs a command that gets the signal, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)

    def begin():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a job in the background starts with it ignored
        Path("pid").write_text(str(os.getpid()))

    def run(*words):
        command, settings = [sys.executable, "-m", "dimsolve", *words], os.environ | {"SIGNAL": f"{request.param:d}"}
        done = subprocess.run(command, env=settings, preexec_fn=begin, capture_output=True, text=True, timeout=110)
        assert done.returncode == 128 + request.param and "Traceback" not in done.stderr, done.stderr
        return done.stdout

    return run


@pytest.mark.slow
def test_solve_prints_its_bounds_and_saves_their_proof(stopped):
    (row,) = json.loads(stopped("solve", "mine.py:hard()", "--lies=1", "--certificate=p.json", "--json"))
    assert (row["value"], row["exact"], row["stopped"], row["lies"]) == (None, False, "interrupt", 1)
    assert 0 < verify("p.json").lower == row["certified_lower"] <= row["lower"] < row["upper"]


@pytest.mark.slow
def test_a_stopped_table_names_the_whole_game(stopped):
    line = stopped("solve", "mine.py:hard()", "--model=Ldim", "--lies=1", "--horizon=50").splitlines()[-1]
    assert line.startswith("Ldim(lies 1; horizon 50)") and "(interrupted)" in line


@pytest.mark.slow
def test_randomized_prints_its_bounds(stopped):
    (row,) = json.loads(stopped("randomized", "mine.py:hard()", "--json"))
    assert (row["value"], row["stopped"]) == (None, "interrupt") and Fraction(row["lower"]) < Fraction(row["upper"])


@pytest.mark.slow
def test_draw_draws_the_tree_that_it_has(stopped):
    stopped("draw", "mine.py:hard()", "--model=Ldim", "--lies=1", "-o", "tree.txt")
    assert Path("tree.txt").read_text().startswith("Ldim(lies 1) >= ")


@pytest.mark.slow
def test_a_sweep_saves_its_finished_cells_and_keeps_an_earlier_table(stopped):
    Path("t.csv").write_text("earlier")
    printed = stopped("sweep", "mine.py:steps", "n=1..5", "--workers=1", "--output=t.csv", "--certificates=proofs")
    assert [line.split()[-1] for line in printed.splitlines()[2:7]] == ["1", "1", "2", "interrupted", "interrupted"]
    with open("t-1.csv", encoding="utf-8-sig") as file:
        assert [row["Ldim"] for row in csv.DictReader(file)][:3] == ["1", "1", "2"]
    checked = subprocess.check_output([sys.executable, "proofs/checker.py", "proofs"], text=True)
    assert "all 3 lines" in checked and Path("t.csv").read_text() == "earlier"


@pytest.mark.slow
def test_core_saves_the_smallest_class_so_far(stopped):
    stopped("core", "thresholds(40)", "mine.py:needs_two", "-o", "core.json")
    core = load("core.json")
    assert len(core) < len(catalog.thresholds(40)) and solve_dimension(core, "Ldim").value >= 2


@pytest.mark.slow
def test_a_hunt_saves_a_find_that_it_was_shrinking(stopped):
    stopped(
        "hunt", "mine.py:has_three", "--hypotheses=3", "--instances=3", "--single-label", "--workers=1", "--output=f"
    )
    assert len(load("f/class.json")) == 3

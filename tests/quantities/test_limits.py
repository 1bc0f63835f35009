"""A limit or a Ctrl-C never becomes a value, and leaves everything usable. benchmarks/limits.py times them."""

import itertools
import json
import pickle
import signal
import subprocess
import sys
from random import Random

import pytest
from brute import forced, minimax
from strategies import MODELS, SEPARATING, hard, random_problem

from dimsolve import HypothesisClass, LimitReached, Solver, solve_dimension, verify
from dimsolve.support.limits import Timer

WAYS = [
    {"engine": "search"},
    {"engine": "sat"},
    {"engine": "cpsat"},
    {"engine": "sat", "block_depth": 2},
    {"engine": "cpsat", "block_depth": 2},
]
every_way = pytest.mark.parametrize("way", WAYS, ids=lambda way: "-".join(map(str, way.values())))


@every_way
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.slow
def test_a_stop_at_any_poll_leaves_true_bounds_and_a_sound_memo(model, way, monkeypatch):
    rows, options = random_problem(Random(3), model, 8, 3, 3)
    if model in MODELS[1:4]:
        rows = SEPARATING[1, 2, 3]
    value, stops = minimax(rows, model, **options), 0
    for last in (int(1.7**i) for i in range(16)):
        polls, solver = itertools.count(1), Solver(rows, model, **options, **way)

        def check(timer, polls=polls, last=last):
            if next(polls) >= last:
                raise LimitReached("time")

        with monkeypatch.context() as patch:
            patch.setattr(Timer, "check", check)
            result = solver.dimension()
        assert result.lower <= value <= result.upper
        assert (result.value, result.stopped) in [(value, None), (None, "time")]
        assert forced(result.tree, rows, model, options.get("family")) >= result.lower
        assert solver.dimension().value == value
        stops += not result.exact
    assert stops


@every_way
@pytest.mark.parametrize("model", ["Ldim", "LDunknown", "SLdim"])
@pytest.mark.slow
def test_a_time_limit_gives_bounds_and_the_best_tree(model, way, tmp_path):
    rows, options = hard(model)
    result = solve_dimension(rows, model, time_limit=0.3, **options, **way)
    assert (result.value, result.exact) == (None, False)
    assert result.stopped in ("time", "memory")
    assert 0 <= result.lower < result.upper
    result.certificate().save(tmp_path / "tree.json")
    assert verify(tmp_path / "tree.json").lower == result.lower


@every_way
def test_shatters_raises_rather_than_say_no(way):
    with pytest.raises(LimitReached):
        Solver(hard("Ldim")[0], "Ldim", time_limit=0.05, **way).shatters(7)


def test_no_time_at_all_still_gives_the_counting_bound():
    result = solve_dimension(SEPARATING[1, 2, 3], "LDset", time_limit=0)
    assert (result.lower, result.upper, result.stopped) == (0, 3, "time")


@pytest.mark.parametrize("engine", ["sat", "cpsat"])
@pytest.mark.slow
def test_a_formula_that_would_not_fit_is_never_built(engine, monkeypatch):
    from dimsolve.encodings.formula import Formula

    monkeypatch.setattr(Formula, "new", lambda *_: pytest.fail("a variable was made"))
    result = solve_dimension(hard("LDset")[0], "LDset", engine=engine, block_depth="whole", memory_limit=10_000)
    assert (result.value, result.stopped) == (None, "memory")


@pytest.mark.parametrize("engine", ["search", "sat", "cpsat"])
def test_a_tiny_memo_is_slow_but_right(engine):
    for values, rows in SEPARATING.items():
        assert (
            tuple(solve_dimension(rows, model, engine=engine, memory_limit=1).value for model in MODELS[1:4]) == values
        )


@every_way
@pytest.mark.slow
def test_ctrl_c_raises_and_the_process_goes_on(way, ctrl_c):
    solver = Solver(hard("Ldim")[0], "Ldim", **way)
    with ctrl_c(0.3):
        solver.dimension()
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert solver.dimension(range(4)).value == solve_dimension(hard("Ldim")[0][:4], "Ldim").value


def test_the_command_line_prints_its_bounds_on_ctrl_c(tmp_path):
    HypothesisClass(hard("Ldim")[0]).save(tmp_path / "hard.json")
    # The signal is sent from inside the run, once it has bounds to print.
    program = """
import signal, sys
from dimsolve.cli.main import main
from dimsolve.oracles.table import TableOracle as Oracle
reaches = Oracle.reaches
def interrupted(self, position, depth, *rest):
    if depth == 3:
        signal.raise_signal(signal.SIGINT)
    return reaches(self, position, depth, *rest)
Oracle.reaches = interrupted
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main(sys.argv[1:]))
"""
    words = [sys.executable, "-c", program, "solve", tmp_path / "hard.json", "--json"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    (row,) = json.loads(done.stdout)
    assert (done.returncode, row["value"], row["lower"], row["upper"]) == (130, None, 2, 11)
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("engine", ["search", "sat", "cpsat"])
@pytest.mark.parametrize("with_tree", [False, True])
def test_results_pickle(engine, with_tree):
    rows = SEPARATING[1, 2, 3]
    result = solve_dimension(rows, "LDunknown", engine=engine, progress=lambda lower, upper: None)
    if with_tree:
        assert not result.tree.is_leaf
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.value, copy.engine, copy.stats) == (3, engine, result.stats)
    assert forced(copy.tree, rows, "LDunknown") == 3

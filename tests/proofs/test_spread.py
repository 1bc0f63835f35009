"""One solve in parts. Small games are settled before any time is up, so most tests have the workers split at random."""

import json
import os
import signal
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random

import own_models
import pytest
from damage import accepted
from symmetric import KINDS, shuffled, symmetric_question

from dimsolve import InputError, LimitReached, catalog, solve_dimension, verify
from dimsolve.cli.main import main
from dimsolve.oracles import parts, spread
from dimsolve.support.limits import Timer

SLOW = catalog.random_multilabel(20000, 30, 4, 2)  # its refutation outlasts the first polls of the search


@pytest.fixture
def splitting(monkeypatch):
    """The tasks that were settled or split."""
    done, do = [], parts.PartWorker.do

    def at_random(self, task, seconds, timer):
        if task.kind != "settle":
            return do(self, task, seconds, timer)
        done.append(task.state)
        if Random(repr(task.state)).random() < (0.9 if len(done) < 200 else 0.1):
            return {"verdict": "split", "seconds": 0, "states": 0}
        return do(self, task, 1000, timer)

    monkeypatch.setattr(parts.PartWorker, "do", at_random)
    return done


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(spread, "_LEAST_SECONDS", 0.03)
    monkeypatch.setattr(spread, "_SHARE", 0)


@pytest.fixture
def threads():
    with ThreadPoolExecutor(2) as executor:
        yield executor


def proved(result):
    verdict = accepted(json.loads(b"".join(result.certificate(upper=True)._pieces(Timer()))))
    return verdict and (verdict.lower, verdict.upper)


def logged(path):
    return [json.loads(line) for line in path.read_text().splitlines()[1:]]


@pytest.mark.parametrize("kind", own_models.KINDS)
def test_parts_give_the_value_of_the_brute_force(kind, splitting, threads):
    for seed in range(40):
        H, model, options, *_ = question = own_models.random_question(kind, seed)
        result, truth = solve_dimension(H, model, executor=threads, **options), own_models.true_value(question)
        assert result.value == truth and proved(result) == (truth, truth)
    assert splitting


@pytest.mark.parametrize("kind", KINDS)
def test_the_proofs_of_the_parts_join(kind, splitting, threads):
    for seed in range(2):
        H, model, options, _ = symmetric_question(kind, seed)
        value = solve_dimension(H, model, **options).value
        splitting.clear()
        result = solve_dimension(H, model, executor=threads, without=["gates"] * seed, **options)
        assert result.value == value and proved(result) == (value, value) and result.stats["parts"] > value


def split_top(monkeypatch):
    do = parts.PartWorker.do

    def at_the_top(self, task, seconds, timer):
        is_split = task.kind == "settle" and task.state == self.start(task.state.depth, timer)
        return {"verdict": "split", "seconds": 0, "states": 0} if is_split else do(self, task, 1000, timer)

    monkeypatch.setattr(parts.PartWorker, "do", at_the_top)


@pytest.mark.slow
def test_one_part_stands_for_its_orbit(monkeypatch, tmp_path):
    split_top(monkeypatch)
    rows, counts = shuffled(catalog.halfspaces(5, 2).rows), []
    for without in [], ["symmetry"]:
        path = tmp_path / f"{without}"
        assert solve_dimension(rows, "Ldim", log=path, without=without).value == 11
        counts.append(sum(line["result"]["verdict"] == "refuted" for line in logged(path)))
    assert counts == [1, 32]


def test_renamed_trees_stay_small(monkeypatch, threads, tmp_path):
    split_top(monkeypatch)
    result = solve_dimension(H := catalog.co_singleton_constants(24), "SLdim", executor=threads)
    result.certificate(upper=True).save(tmp_path / "proof.json")
    assert verify(tmp_path / "proof.json", H).lower == result.tree.depth == 23


@pytest.mark.parametrize("share", [0.1, 0.5, 1])
def test_a_solve_resumes_from_any_part_of_its_log(share, splitting, tmp_path):
    H, model, options, _ = symmetric_question("unknown", 1)
    whole = solve_dimension(H, model, log=(path := tmp_path / "log"), **options)
    lines = path.read_text().splitlines(keepends=True)
    kept = 1 + int(share * (len(lines) - 1))
    path.write_text("".join(lines[:kept]) + '{"task": {"ne')
    del splitting[kept - 1 :]
    result = solve_dimension(H, model, log=path, **options)
    assert len(set(splitting)) == len(splitting) == len(logged(path)) > 10  # nothing was done twice
    assert proved(result) == (whole.value, whole.value)


def test_a_released_log_still_resumes(splitting, tmp_path):
    (path := tmp_path / "log").write_bytes((Path(__file__).parents[1] / "data" / "solve-log-v1.jsonl").read_bytes())
    assert solve_dimension(catalog.intervals(6), "Ldim", log=path).value == 4 and not splitting


def test_the_log_of_another_question_is_refused_and_kept(tmp_path):
    solve_dimension(H := catalog.intervals(6), "Ldim", log=(path := tmp_path / "log"))
    text = path.read_text()
    for other, model, options in (catalog.intervals(7), "Ldim", {}), (H, "BLdim", {}), (H, "Ldim", {"lies": 1}):
        with pytest.raises(InputError, match="the log of a different run"):
            solve_dimension(other, model, log=path, **options)
    assert path.read_text() == text


def test_a_log_serves_other_offsets_and_horizons(splitting, tmp_path):
    H = symmetric_question("offsets", 0)[0]
    for options in {}, {"horizon": 2}, {"offsets": [h % 3 for h in range(len(H))]}, {"horizon": 3}:
        value = solve_dimension(H, "LDunknown", **options).value
        assert solve_dimension(H, "LDunknown", log=tmp_path / "log", **options).value == value


class Failing(Executor):
    def __init__(self, after):
        self.left = after

    def submit(self, work, *arguments):
        future, self.left = Future(), self.left - 1
        future.set_result(work(*arguments)) if self.left >= 0 else future.set_exception(OSError("no route"))
        return future


@pytest.mark.parametrize("after", [0, 1, 7])
def test_a_failed_executor_costs_no_part(after, splitting):
    H, model, options, _ = symmetric_question("known", 0)
    with pytest.warns(UserWarning, match="the executor failed .*no route"):
        result = solve_dimension(H, model, executor=Failing(after), **options)
    assert len(set(splitting)) == len(splitting) > after
    assert proved(result) == (solve_dimension(H, model, **options).value,) * 2


def test_proofs_can_be_had_after_the_executor_is_closed(splitting):
    with ThreadPoolExecutor(1) as executor:
        result = solve_dimension(catalog.intervals(9), "Ldim", executor=executor)
    with pytest.warns(UserWarning, match="the executor failed"):
        assert proved(result) == (5, 5)


def test_a_time_limit_leaves_true_bounds_and_idle_threads(threads):
    result = solve_dimension(catalog.random_multilabel(5000, 40, 6, 3), "LDknown", executor=threads, time_limit=1)
    assert result.value is None and result.stopped == "time" and result.lower <= 8 <= result.upper
    threads.shutdown()
    assert not parts._running


def test_ctrl_c_stops_the_threads_and_keeps_the_log(ctrl_c, threads, tmp_path, monkeypatch):
    monkeypatch.setattr(spread, "_LEAST_SECONDS", 1000)
    monkeypatch.setattr(spread, "_MOST_SECONDS", 1000)
    with ctrl_c(1.5):
        solve_dimension(catalog.random_multilabel(9000, 60, 6, 3), "LDknown", executor=threads, log=tmp_path / "log")
    threads.shutdown()
    assert logged(tmp_path / "log") and not parts._running


@pytest.mark.slow
def test_processes_share_a_solve_and_its_proofs(hasty, tmp_path):
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        result = solve_dimension(SLOW, "LDset", executor=executor, log=tmp_path / "log")
        result.certificate(upper=True).save(tmp_path / "proof.json")
    verdict = verify(tmp_path / "proof.json", SLOW)
    assert verdict.lower == verdict.upper == solve_dimension(SLOW, "LDset").value
    assert any(line["result"]["verdict"] == "split" for line in logged(tmp_path / "log"))


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_value(hasty, tmp_path, capsys):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "processes": True, "dashboard_address": None, "scheduler_port": 0}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    SLOW.save(source := str(tmp_path / "slow.json"))
    words = ["solve", source, "--model=LDset", f"--log={tmp_path}/log", f"--certificate={tmp_path}/proof.json"]
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, local_directory=str(tmp_path), scheduler_kwargs=scheduler, **options
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
        ThreadPoolExecutor(1) as thread,
    ):
        victim = min(client.run(os.getpid).values())
        running = thread.submit(main, [*words, "--upper", f"--scheduler={cluster.scheduler_address}"])
        while not running.done() and not ((tmp_path / "log").exists() and "split" in (tmp_path / "log").read_text()):
            time.sleep(0.005)
        assert not running.done()
        os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
        assert running.result(timeout=200) == 0
    assert "executor failed" not in capsys.readouterr().err
    verdict = verify(tmp_path / "proof.json", SLOW)
    assert verdict.lower == verdict.upper == solve_dimension(SLOW, "LDset").value


def test_each_model_of_the_command_has_a_log_of_its_own(tmp_path):
    assert main(["solve", "h3", f"--log={tmp_path}/run.jsonl"]) == 0
    assert {path.name for path in tmp_path.iterdir()} == {f"run.LD{name}.jsonl" for name in ("set", "known", "unknown")}


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("Ldim", {"executor": "tcp://127.0.0.1:8786"}, "concurrent.futures.Executor"),
        ("Ldim", {"engine": "sat"}, "the engine sat does not"),
        ("MSdim", {"gamma": "1/2", "family": [{0}, {1}]}, "MSdim does not"),
    ],
)
def test_what_cannot_be_split_is_refused(model, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        solve_dimension([[0], [1]], model, log=tmp_path / "log", **options)
    assert not (tmp_path / "log").exists()


def test_the_command_refuses_before_the_first_model_is_solved(tmp_path):
    models = ["--model=SLdim", "--model=MSdim", "--gamma=1/2", "--family=singletons"]
    assert main(["solve", "thresholds(3)", *models, f"--log={tmp_path}/run.jsonl"]) == 2
    assert not list(tmp_path.iterdir())


def test_a_part_that_runs_out_of_memory_costs_no_other(monkeypatch, tmp_path):
    split_top(monkeypatch)
    H, do = catalog.random_multilabel(120, 10, 4, 2), parts.PartWorker.do
    too_large, done, asked = [], [], set()

    def short_of_memory_for_one(self, task, seconds, timer):
        is_last_question = task.state.depth == 3 and 4 in asked  # the value is 3
        asked.add(task.state.depth)
        if is_last_question and len(done) == 2 and not too_large:
            too_large.append(task)
        if task in too_large:
            raise LimitReached("memory", "no room")
        if is_last_question:
            done.append(task)
        return do(self, task, seconds, timer)

    monkeypatch.setattr(parts.PartWorker, "do", short_of_memory_for_one)
    assert solve_dimension(H, "LDset", executor=Failing(10**6), log=tmp_path / "log").stopped == "memory"
    too_large.clear()
    assert solve_dimension(H, "LDset", log=tmp_path / "log").value == 3
    assert len(done) == len(set(done)) > 4

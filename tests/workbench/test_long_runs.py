"""Run logs, killed runs, and a cluster that loses a worker."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dimsolve import InputError, hunt, sweep
from dimsolve.cli.main import main

DATA = Path(__file__).parents[1] / "data"

# Until the file "go" exists, a worker that is given n = 4 notes its process and waits.
STALLING = """
import os, time
from pathlib import Path

def rows(n, folder):
    if n == 4 and not Path(folder, "go").exists():
        Path(folder, f"{os.getpid()}.pid").touch()
        time.sleep(120)
    return [[int(x < h) for x in range(n)] for h in range(n + 1)]
"""
THRESHOLDS = [1, 1, 2, 2, 2, 2, 3]


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def stalled_worker(folder):
    return int(wait_for(lambda: list(folder.glob("*.pid")))[0].stem)


def thresholds(log, sizes=(1, 2, 3)):
    with ThreadPoolExecutor(1) as thread:
        return [cell.value for cell in sweep("thresholds", {"n": sizes}, log=log, executor=thread).cells]


def logged_sizes(log):
    return sorted(json.loads(line)["task"]["parameters"]["n"] for line in log.read_text().splitlines()[1:])


def test_a_log_that_is_cut_anywhere_resumes(tmp_path):
    log = tmp_path / "log"
    thresholds(log)
    whole = log.read_bytes()
    ends = [i for i, byte in enumerate(whole) if byte == 10]
    for size in {0, 1, *(end + step for end in ends for step in (-40, -1, 0, 1, 2))}:
        log.write_bytes(whole[:size])
        assert thresholds(log) == [1, 1, 2]
        assert logged_sizes(log) == [1, 2, 3]
        assert log.read_bytes().startswith(whole[: whole.rfind(b"\n", 0, size + 1) + 1])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "my notes", "not a run log"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "version 2"),
        (lambda text: text.replace("thresholds", "intervals"), "different run"),
        (lambda text: text.replace('"lower": 2', '"lower": 3'), "line 4"),
        (lambda text: text.replace('"result"', "", 1), "line 2"),
    ],
)
def test_a_file_that_is_not_this_log_is_refused_and_left_alone(damage, message, tmp_path):
    log = tmp_path / "log"
    thresholds(log)
    log.write_text(text := damage(log.read_text()))
    with pytest.raises(InputError, match=message):
        thresholds(log)
    assert log.read_text() == text


def test_logs_of_version_1_resume_without_any_solving(tmp_path):
    log = Path(shutil.copy(DATA / "sweep-log-v1.jsonl", tmp_path))
    with ThreadPoolExecutor(1) as thread:
        cells = sweep("intervals", {"n": range(1, 5)}, log=log, executor=thread).cells
    assert [cell.value for cell in cells] == [1, 2, 2, 3]
    assert log.read_bytes() == (DATA / "sweep-log-v1.jsonl").read_bytes()
    closed = ThreadPoolExecutor(1)
    closed.shutdown()
    log = shutil.copy(DATA / "hunt-log-v1.jsonl", tmp_path)
    found = hunt("LDknown<LDunknown", hypotheses=4, instances=3, labels=3, log=log, executor=closed)
    assert (found.examined, found.results["LDunknown"].value) == (6099, 2)


@pytest.mark.slow
def test_tasks_are_numbered_as_in_version_1(tmp_path):
    for name, condition, sizes, options in (
        ("hunt-log-v1.jsonl", "LDknown < LDunknown", (4, 3, 3), {}),
        ("walk-log-v1.jsonl", "LDset < LDknown", (5, 2, 3), {"method": "walk", "steps": 12, "seed": 1}),
    ):
        *lines, last = (DATA / name).read_text().splitlines(keepends=True)
        (log := tmp_path / name).write_text("".join(lines))
        with ThreadPoolExecutor(1) as thread:
            named = dict(zip(("hypotheses", "instances", "labels"), sizes, strict=True))
            hunt(condition, **named, **options, log=log, executor=thread, workers=1)
        assert last in log.read_text()


@pytest.mark.skipif(os.name != "posix", reason="signals")
@pytest.mark.parametrize("ctrl_c", [True, False])
@pytest.mark.slow
def test_a_killed_run_leaves_no_worker_and_resumes(ctrl_c, tmp_path, capsys):
    psutil = pytest.importorskip("psutil")
    (tmp_path / "mine.py").write_text(STALLING)
    log = tmp_path / "log"
    words = ["sweep", f"{tmp_path}/mine.py:rows", "n=1..7", f"folder={tmp_path}", "--workers=1", f"--log={log}"]
    with subprocess.Popen(
        [sys.executable, "-m", "dimsolve", *words],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        worker = psutil.Process(stalled_worker(tmp_path))
        wait_for(lambda: log.read_text().count("\n") == 4)
        if ctrl_c:
            os.killpg(process.pid, signal.SIGINT)  # as a terminal sends it
        else:
            process.kill()
        errors = process.communicate(timeout=90)[1]
    assert process.returncode == (130 if ctrl_c else -9) and "Traceback" not in errors

    def gone():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(gone)
    (tmp_path / "go").touch()
    assert main(words) == 0
    assert [int(line.split()[-1]) for line in capsys.readouterr().out.splitlines()[2:9]] == THRESHOLDS
    assert logged_sizes(log) == [1, 2, 3, 4, 5, 6, 7]


@pytest.fixture
def client(tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "processes": True, "dashboard_address": None, "scheduler_port": 0}
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            local_directory=str(tmp_path),
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            **options,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.slow
def test_a_cell_that_kills_its_worker_fails_alone(client):
    def rows(n):
        if n == 3:
            os._exit(1)
        return [[int(x < h) for x in range(n)] for h in range(n + 1)]

    cells = sweep(rows, {"n": range(1, 8)}, executor=client.get_executor()).cells
    assert [cell.value for cell in cells] == [1, 1, None, *THRESHOLDS[3:]] and "died" in cells[2].error


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_serial_results(client, tmp_path, capsys):
    (tmp_path / "mine.py").write_text(STALLING)
    source, grid = f"{tmp_path}/mine.py:rows", {"n": range(1, 8), "folder": str(tmp_path)}
    sizes = {"hypotheses": 5, "instances": 2, "labels": 3, "method": "walk", "steps": 12, "seed": 1, "workers": 4}
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(sweep, source, grid, executor=client.get_executor(), log=tmp_path / "log")
        victim = stalled_worker(tmp_path)
        assert victim in client.run(os.getpid).values() and not running.done()
        (tmp_path / "go").touch()
        os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
        remote = running.result(timeout=100)
        serial = sweep(source, grid, executor=thread)
        assert remote.to_csv() == serial.to_csv() and [cell.value for cell in remote.cells] == THRESHOLDS
        assert logged_sizes(tmp_path / "log") == [1, 2, 3, 4, 5, 6, 7]

        finds = [hunt("LDset < LDknown", executor=executor, **sizes) for executor in (client.get_executor(), thread)]
        assert (finds[0].H, finds[0].examined) == (finds[1].H, finds[1].examined) and finds[0]

        words = ["hunt", "LDknown < LDunknown", "--hypotheses=4", "--instances=3"]
        assert main([*words, f"--scheduler={client.scheduler.address}"]) == 0
        assert "All 792 were examined" in capsys.readouterr().out

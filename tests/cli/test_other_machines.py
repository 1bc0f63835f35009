"""Small stacks, containers, old code pages, full disks, missing tools, and a missing or old compiler."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from quick_seeds import slow_where

from dimsolve import HypothesisClass, draw, solve_dimension
from dimsolve.cli import main as program
from dimsolve.engines.choice import has_kernel
from dimsolve.support import limits, machine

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
@pytest.mark.parametrize("thread", slow_where(["main", "other"], lambda thread: thread == "main"))
def test_a_search_too_deep_for_its_stack_stops_with_true_bounds(thread, tmp_path):
    small = ["sh", "-c", 'ulimit -s 256 && exec "$@"', "sh"] if thread == "main" else []
    done = subprocess.run([*small, sys.executable, "-c", DEEP, tmp_path / "p.json", thread], capture_output=True)
    assert done.returncode == 0, done.stderr
    shallow, (lower, upper, stopped, proved) = map(ast.literal_eval, done.stdout.decode().splitlines())
    assert shallow == [41, 41, False, 41]
    assert 41 < proved <= lower <= 401 <= upper and stopped == (lower < upper)


def test_a_pipe_in_an_old_code_page_gets_the_whole_picture(tmp_path):
    H = HypothesisClass({"猫": ["γ"], "é": ["≤"]})
    path = tmp_path / "class.json"
    H.save(path)
    done = python("-m", "dimsolve", "draw", path, "--model=Ldim", PYTHONIOENCODING="cp1252")
    assert done.stdout.decode().splitlines() == draw(solve_dimension(H, "Ldim")).splitlines()
    for command in ["solve"], ["catalog"], ["play", "--model=Ldim"]:
        done = python("-m", "dimsolve", *command, path, PYTHONIOENCODING="cp1252")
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


@pytest.fixture
def container(tmp_path, monkeypatch):
    """`container(memberships, files)` puts the process in these control groups, on a large machine."""

    def enter(memberships, files):
        for name, text in {"memberships": memberships, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        forget()

    def forget():
        machine.memory.cache_clear()
        machine._core_quotas.cache_clear()

    monkeypatch.setattr(machine, "_MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    monkeypatch.setattr(machine, "_physical_memory", lambda: 2**40)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    yield enter
    forget()


@pytest.mark.parametrize(
    ("memberships", "files", "cores", "memory"),
    [
        ("0::/", {"cpu.max": "150000 100000", "memory.max": 3 << 28}, 2, 1 << 28),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 64, 2 << 30),
        (
            "0::/job/step",
            {"job/cpu.max": "400000 100000", "job/memory.max": 3 << 29, "job/step/memory.max": "max"},
            4,
            1 << 29,
        ),
        (
            "4:memory:/box\n3:cpu,cpuacct:/box",
            {
                "memory/memory.limit_in_bytes": 3 << 27,
                "cpu,cpuacct/cpu.cfs_quota_us": 50,
                "cpu,cpuacct/cpu.cfs_period_us": 100,
            },
            1,
            1 << 27,
        ),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100}, 64, 2 << 30),
    ],
)
def test_the_defaults_heed_a_containers_limits(container, memberships, files, cores, memory):
    container(memberships, files)
    assert (machine.cores(), limits.check_memory_limit(None)) == (cores, memory)


def test_workers_share_a_containers_memory(container):
    container("0::/", {"memory.max": 3 << 30})
    assert [limits.check_memory_limit(size, processes=4) for size in (None, 5)] == [1 << 28, 5]


@pytest.mark.skipif(os.name != "posix", reason="ulimit")
@pytest.mark.parametrize("blocks", slow_where([1, 3, 8], lambda blocks: blocks != 3))
def test_a_refutation_that_a_full_disk_cuts_short_is_an_error(blocks, tmp_path):
    """The limit on a file's size holds for the solver's scratch file, and not for the pipe that takes the proof."""
    words = ["encode", "intervals(9)", "--model=Ldim", "--depth=6", "--proof=/dev/stdout"]
    limited = ["sh", "-c", f'ulimit -f {blocks} && exec "$@"', "sh", sys.executable, "-B", "-m", "dimsolve", *words]
    done = subprocess.run(limited, capture_output=True, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, b"") and b"cut short" in done.stderr


@pytest.mark.skipif(os.name != "posix" or not shutil.which("c++"), reason="a compiler")
@pytest.mark.slow
def test_a_compiler_that_is_too_old_is_passed_over(tmp_path):
    """It takes the flag for C++20, and has only the library of C++17."""
    compiler = tmp_path / "old"
    compiler.write_text('#!/bin/sh\nexec c++ "$@" -std=c++17\n')
    compiler.chmod(0o755)
    words = [sys.executable, "-m", "cmake", "-S", Path(__file__).parents[2], "-B", tmp_path / "build"]
    done = subprocess.run(words, env=os.environ | {"CXX": str(compiler)}, capture_output=True, text=True)
    assert done.returncode == 0 and "No GCC or Clang with C++20" in done.stderr

"""Builds baseline.cpp, and runs it on the bitsets that baseline.py has prepared."""

import os
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

from baseline import Baseline

SOURCE = Path(__file__).with_name("baseline.cpp")


class Outcome(NamedTuple):
    proved: int
    is_value: bool
    seconds: float  # of the search alone
    states: int  # 0 if it was stopped


def build(folder: Path) -> Path:
    """Compile the program for this processor, and return its path."""
    program = folder / "baseline"
    compiler = os.environ.get("CXX", "c++")
    subprocess.run([compiler, "-std=c++20", "-O3", "-march=native", SOURCE, "-o", program], check=True)
    return program


def solve(program: Path, prepared: Baseline, limit: float) -> Outcome:
    """Run the program for at most so many seconds."""
    try:
        done = subprocess.run(program, input=_game_text(prepared).encode(), stdout=subprocess.PIPE, timeout=limit)
    except subprocess.TimeoutExpired as stopped:
        return Outcome((stopped.stdout or b"").count(b"proved"), False, limit, 0)
    done.check_returncode()
    *_, seconds, states = done.stdout.split()
    return Outcome(done.stdout.count(b"proved"), True, float(seconds), int(states))


def _game_text(prepared: Baseline) -> str:
    length = (prepared.everyone.bit_length() + 63) // 64

    def words(mask: int) -> list[int]:
        return memoryview(mask.to_bytes(8 * length, "little")).cast("Q").tolist()

    instances: list[tuple[list[int], list[list[int]]]]
    if prepared.game == "splits":
        instances = [([side], []) for side in prepared.sides]
    elif prepared.game == "covers":
        instances = prepared.rounds
    else:
        instances = [(list(allows.values()), []) for allows in prepared.allows]
    lines = [f"{_listed([words(mask) for mask in masks])} {_listed(answers)}" for masks, answers in instances]
    return "\n".join([prepared.game, str(int(prepared.halves)), _listed(words(prepared.everyone)), _listed(lines)])


def _listed(item: Any) -> str:
    """Write a list as its length and then its items."""
    return " ".join([str(len(item)), *map(_listed, item)]) if isinstance(item, list) else str(item)

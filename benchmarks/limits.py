"""Throughput on small and on large tables, and how soon a time limit and a Ctrl-C take hold on each engine."""

import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from dimsolve import HypothesisClass, catalog, families, solve_dimension

WAYS: list[dict[str, Any]] = [
    {"engine": "search"},
    {"engine": "sat"},
    {"engine": "cpsat"},
    {"engine": "sat", "block_depth": "whole"},
    {"engine": "cpsat", "block_depth": "whole"},
]
AFTER = 1.0


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def interrupted(work: Callable[[], object]) -> None:
    timer = threading.Timer(AFTER, signal.raise_signal, [signal.SIGINT])
    with suppress(KeyboardInterrupt):
        timer.start()
        work()
        timer.cancel()


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    rng = np.random.default_rng(0)
    for labels in (2, 4):
        small = rng.integers(labels, size=(10_000, 16, 8))
        taken = seconds(lambda small=small: [solve_dimension(rows, "Ldim", threads=1).value for rows in small])
        print(f"10,000 classes of 16 × 8 with {labels} labels, from arrays to values on one core: {taken:.2f} s")
    for labels in (2, 1000):
        large = rng.integers(labels, size=(10**6, 40))
        print(f"a 10^6 × 40 array with {labels} labels to a class: {seconds(partial(HypothesisClass, large)):.2f} s")

    problems = [
        (HypothesisClass(rng.integers(5, size=(10**6, 40))), "Ldim"),
        (HypothesisClass(rng.random((10**6, 100)) < 0.2), "Ldim"),
        (catalog.random_binary(300, 30_000, 0.1), "Ldim"),
        (catalog.intervals(30, 2), "Ldim"),
        (catalog.random_multilabel(5000, 40, 6, 3), "LDknown"),
        (catalog.random_multilabel(3000, 30, 400, 40), "LDunknown"),
        (catalog.random_multilabel(300, 16, 5, 3), "LDunknown"),
        (catalog.constants(1000).with_family(families.co_singletons(range(1000))), "SLdim"),
    ]
    print(f"\nThe longest delay over {len(problems)} hard classes, stopped after {AFTER:g} s:")
    for way in WAYS:
        solves = [partial(solve_dimension, H, model, **way) for H, model in problems]
        limit = max(seconds(partial(solve, time_limit=AFTER)) for solve in solves) - AFTER
        ctrl_c = max(seconds(partial(interrupted, solve)) for solve in solves) - AFTER
        print(f"{' '.join(way.values()):12} time limit {limit:.2f} s, Ctrl-C {ctrl_c:.2f} s")


if __name__ == "__main__":
    main()

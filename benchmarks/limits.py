"""Throughput on small and large tables, and how soon a time limit and a Ctrl-C take hold on each engine and proof."""

import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dimsolve import HypothesisClass, LimitReached, catalog, families, solve_dimension, verify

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


def interrupted(work: Callable[[], object], after: float = AFTER) -> None:
    timer = threading.Timer(after, signal.raise_signal, [signal.SIGINT])
    with suppress(KeyboardInterrupt):
        timer.start()
        work()
        timer.cancel()


def delays(work: Callable[..., object], whole: float) -> list[float]:
    """Return the longest delay of a time limit and of a Ctrl-C, at five points in work of `whole` seconds."""

    def limited(after: float) -> None:
        with suppress(LimitReached), warnings.catch_warnings(action="ignore"):
            work(time_limit=after)

    points = [whole * share for share in (0.02, 0.1, 0.3, 0.6, 0.85)]
    return [
        max(seconds(partial(stop, after)) - after for after in points) for stop in (limited, partial(interrupted, work))
    ]


def proof_delays(H: HypothesisClass, model: str, path: Path) -> dict[str, list[float]]:
    result = solve_dimension(H, model, time_limit=5)

    def certify(**limit: float) -> None:
        result.evidence.built.clear()  # or else the tree is built only once
        result.certificate(upper=True, **limit)

    save = partial(result.certificate(upper=True).save, path)
    phases = {"certifying": certify, "saving": save, "checking": partial(verify, path, H)}
    return {name: delays(work, seconds(work)) for name, work in phases.items()}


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

    proofs = [
        problems[0],
        (catalog.total_orders(9), "Ldim"),
        (catalog.intervals(400), "Ldim"),
        (catalog.random_multilabel(500, 20, 6, 3), "LDunknown"),
        (catalog.co_singleton_constants(70), "SLdim"),
    ]
    print(f"\nThe longest delay over the proofs of {len(proofs)} large classes:")
    with tempfile.TemporaryDirectory() as folder:
        found = [proof_delays(H, model, Path(folder, "proof.json")) for H, model in proofs]
    for phase in found[0]:
        limit, ctrl_c = np.max([one[phase] for one in found], axis=0)
        print(f"{phase:12} time limit {limit:.2f} s, Ctrl-C {ctrl_c:.2f} s")


if __name__ == "__main__":
    main()

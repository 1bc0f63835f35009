"""The work that is repeated when one solve is split into parts.

    python benchmarks/spread.py

With 1 and 2 workers, real processes are timed. For 64, the parts run one at a time, each with the memo of the next
worker; the time is an estimate, from dealing the parts' own times to whichever worker would be free.
"""

import heapq
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from typing import Any
from unittest.mock import patch

from cases import Case
from run import table

from dimsolve import HypothesisClass, solve_dimension
from dimsolve.oracles import spread
from dimsolve.oracles.part_queue import PartQueue
from dimsolve.oracles.parts import REFUTED, Part

MANY = 64
CASES = [
    Case("random_multiclass(20000,40,5)", "Ldim"),
    Case("random_multilabel(5000,40,6,3)", "LDknown"),
    Case("random_multilabel(130,14,5,3)", "LDunknown"),
    Case("intervals(24,3)", "Ldim", shuffled=True),
]


class InTurn(Executor):
    """Each thread has a memo of its own, but only one works at a time."""

    def __init__(self, workers: int) -> None:
        self.threads = cycle([ThreadPoolExecutor(1) for _ in range(workers)])

    def submit(self, work: Any, /, *arguments: Any, **_: Any) -> Future[Any]:
        future = next(self.threads).submit(work, *arguments)
        future.result()
        return future


def on_processes(H: HypothesisClass, model: str, workers: int) -> tuple[float, float]:
    with ProcessPoolExecutor(workers, get_context("spawn")) as executor:
        solve_dimension(H, model, executor=executor, horizon=3)  # starting the processes is not timed
        stats = solve_dimension(H, model, executor=executor).stats
    return stats["part seconds"], stats["seconds"]


def estimate(H: HypothesisClass, model: str) -> tuple[float, float]:
    """Estimate the work and the time on many workers.

    A part can begin once the result that led to it is in, and a question once the one before is over.
    """
    free = [0.0] * MANY
    ready: dict[Part, float] = {}
    latest = 0.0

    class Timed(PartQueue):
        def results(self, parts: Iterable[Part], *others: Any) -> Iterator[tuple[Part, Any]]:
            nonlocal latest
            parts = list(parts)
            for part in parts:
                is_new = all(other.target != part.target for other in ready)
                ready.setdefault(part, max(free) if is_new else latest)
            for part, result in super().results(parts, *others):
                end = max(free[0], ready[part]) + result["seconds"]
                heapq.heapreplace(free, end)
                if result["verdict"] != REFUTED:
                    latest = end
                yield part, result

    # So many workers would reach each part so much earlier in the run.
    with patch.object(spread, "PartQueue", Timed), patch.object(spread, "_SHARE", spread._SHARE / MANY):
        return solve_dimension(H, model, executor=InTurn(MANY)).stats["part seconds"], max(free)


def main() -> None:
    rows: list[list[object]] = []
    for case in CASES:
        H = case.build(0)
        alone = solve_dimension(H, case.model, threads=1).stats["seconds"]
        runs = [on_processes(H, case.model, 1), on_processes(H, case.model, 2), estimate(H, case.model)]
        cells = [f"{work / alone:.1f} times the work, {alone / seconds:.1f} times as fast" for work, seconds in runs]
        rows.append([f"`{case}`", case.model, f"{alone:.1f} s", *cells])
    print(table(["Class", "Model", "One thread", "1 worker", "2 workers", f"{MANY} workers (speed estimated)"], rows))


if __name__ == "__main__":
    main()

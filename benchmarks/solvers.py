"""PySAT's solvers on the two kinds of work here: python benchmarks/solvers.py short|long [NAME ...]

Short calls: `sat` on the small suite. Long calls: hunts by SAT. The last column is the most conflicts that a solver
took on a pigeonhole formula when it was given 200, since limits and Ctrl-C wait for that.
Kissat takes no assumptions and no further clauses, and Lingeling no budget of conflicts, so neither can serve.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import pairwise
from statistics import geometric_mean

from cases import SUITES
from pysat.examples.genhard import PHP
from pysat.solvers import Solver

from dimsolve import hunt, solve_dimension
from dimsolve.encodings.solvers import sat

SOLVERS = [
    "minicard",
    "gluecard3",
    "gluecard4",
    "minisat22",
    "glucose3",
    "glucose4",
    "glucose42",
    "maplesat",
    "maplechrono",
    "maplecm",
    "mergesat3",
    "cadical153",
    "cadical195",
    "cadical300",
]
HUNTS = [
    ("LDknown - LDset >= 2", 8, 3, 3),
    ("LDknown - LDset >= 2", 8, 4, 3),
    ("LDset <= 2 and LDknown >= 4", 16, 4, 3),
    ("LDset < LDknown < LDunknown", 8, 4, 3),
]
SHORT_LIMIT, LONG_LIMIT = 6, 40  # a run that is not over by then counts as that long


def short_calls(name: str) -> list[float]:
    """Return the seconds of each small class with this solver."""
    sat.FOR_SHORT_CALLS = name
    times = []
    for case in SUITES["small"]:
        result = solve_dimension(case.build(0), case.model, engine="sat", time_limit=SHORT_LIMIT)
        times.append(result.stats["seconds"] if result.exact else SHORT_LIMIT)
    return times


def long_calls(name: str) -> list[float]:
    """Return the seconds of each hunt with this solver."""
    sat.FOR_LONG_CALLS = name
    times = []
    for condition, n, m, labels in HUNTS:
        with ThreadPoolExecutor(1) as thread:
            start = time.perf_counter()
            sizes = {"hypotheses": n, "instances": m, "labels": labels}
            found = hunt(condition, **sizes, method="sat", executor=thread, workers=1, total_time=LONG_LIMIT)
            times.append(time.perf_counter() - start if found or found.none_exists else LONG_LIMIT)
    return times


def overrun(name: str) -> int:
    """Return the most conflicts that the solver took when it was given 200."""
    with Solver(name, PHP(11).clauses) as solver:
        counts = [0]
        while counts[-1] < 50_000:
            solver.conf_budget(200)
            solver.solve_limited()
            counts.append(solver.accum_stats()["conflicts"])
    return max(b - a for a, b in pairwise(counts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("calls", choices=("short", "long"))
    parser.add_argument("names", nargs="*", default=SOLVERS, metavar="NAME")
    args = parser.parse_args()
    work, chosen, limit = {
        "short": (short_calls, sat.FOR_SHORT_CALLS, SHORT_LIMIT),
        "long": (long_calls, sat.FOR_LONG_CALLS, LONG_LIMIT),
    }[args.calls]
    print(f"| Solver | Times as long as {chosen} | Not over in {limit} s | Conflicts for a budget of 200 |")
    print("|---|---|---|---|")
    first: list[float] = []
    for name in dict.fromkeys([chosen, *args.names]):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            times = fresh.submit(work, name).result()
        first = first or times
        ratio = geometric_mean(b / a for a, b in zip(first, times, strict=True))
        print(f"| `{name}` | {ratio:.2f} | {times.count(limit)} of {len(times)} | {overrun(name):,} |", flush=True)


if __name__ == "__main__":
    main()

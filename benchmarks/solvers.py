"""PySAT's solvers on the two kinds of work that SAT has here: python benchmarks/solvers.py [NAME ...]

Short calls: `sat` on the small suite, with the standing formula. Long calls: hunts by SAT. The last column is the most
conflicts that a solver took on a pigeonhole formula when it was given 200, since limits and Ctrl-C wait for that.
Kissat takes no assumptions and no further clauses, and Lingeling no budget, so neither can serve.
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
from dimsolve.backends import sat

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
    ("LDknown < LDunknown", 5, 4, 2),
    ("LDknown - LDset >= 2", 8, 3, 3),
    ("LDknown - LDset >= 2", 8, 4, 3),
    ("LDset <= 2 and LDknown >= 4", 16, 4, 3),
    ("Ldim >= 4 and VC == 1", 16, 15, 2),
]
LIMIT = 6


def short_calls(name: str) -> list[float]:
    sat.FOR_SHORT_CALLS, times = name, []
    for case in SUITES["small"]:
        result = solve_dimension(case.build(0), case.model, engine="sat", block_depth=2, time_limit=LIMIT)
        times.append(result.stats["seconds"] if result.exact else LIMIT)
    return times


def long_calls(name: str) -> list[float]:
    sat.FOR_LONG_CALLS, times = name, []
    for condition, n, m, labels in HUNTS:
        with ThreadPoolExecutor(1) as thread:
            start = time.perf_counter()
            sizes = {"hypotheses": n, "instances": m, "labels": labels}
            found = hunt(condition, **sizes, method="sat", executor=thread, workers=1, total_time=LIMIT)
            times.append(time.perf_counter() - start if found or found.none_exists else LIMIT)
    return times


def overrun(name: str) -> int:
    with Solver(name, PHP(11).clauses) as solver:
        counts = [0]
        while counts[-1] < 50_000:
            solver.conf_budget(200)
            solver.solve_limited()
            counts.append(solver.accum_stats()["conflicts"])
    return max(b - a for a, b in pairwise(counts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=SOLVERS, metavar="NAME")
    chosen = {short_calls: sat.FOR_SHORT_CALLS, long_calls: sat.FOR_LONG_CALLS}

    def measured(work, name):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            return fresh.submit(work, name).result()

    names, base = parser.parse_args().names, {work: measured(work, name) for work, name in chosen.items()}
    print(
        f"Times as long as the solver in use, in geometric mean. A run that is not over in {LIMIT} s counts as that.\n"
    )
    print("| Solver | Short calls | Long calls | Conflicts for a budget of 200 |\n|---|---|---|---|")
    for name in names:
        cells = []
        for work, first in base.items():
            times = first if name == chosen[work] else measured(work, name)
            ratio, late = geometric_mean(b / a for a, b in zip(first, times, strict=True)), times.count(LIMIT)
            cells.append(f"{ratio:.2f}" + f" ({late} not over)" * bool(late))
        print(f"| `{name}` | {' | '.join(cells)} | {overrun(name):,} |", flush=True)


if __name__ == "__main__":
    main()

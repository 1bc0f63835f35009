"""Bounds and times on classes given by a rule: python benchmarks/rules.py [--engine E] [--time-limit S] [NAME ...]

The exit status is 1 if a target is missed. The time includes declaring the class.
"""

import argparse
import runpy
import sys
import time
from pathlib import Path

from dimsolve import solve_dimension

EXAMPLES = Path(__file__).resolve().parent.parent / "examples" / "rules"

# The example and its arguments, the least lower bound, and the greatest upper bound.
TARGETS = {
    "disjunctions-16-2": ("disjunctions", (16, 2), 6, 6),
    "disjunctions-32-2": ("disjunctions", (32, 2), 7, 8),
    "conjunctions-6": ("conjunctions", (6,), 7, 7),
    "points-2": ("points", (2,), 2, 2),
    "points-3": ("points", (3,), 3, 3),
    "thresholds-20": ("thresholds", (20,), 20, 20),
    "thresholds-32": ("thresholds", (32,), 32, 32),
    "thresholds-62": ("thresholds", (62,), 62, 62),
    "intervals-16": ("intervals", (0, 2**16 - 1), 30, 31),
    "disjunctions-40-4": ("disjunctions", (40, 4), 12, 16),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all of {', '.join(TARGETS)}")
    parser.add_argument("--engine", default="sat", choices=("auto", "sat", "cpsat"))
    parser.add_argument("--time-limit", type=float, default=115, help="seconds for each class")
    options = parser.parse_args()
    if unknown := set(options.names).difference(TARGETS):
        parser.error(f"there is no target {min(unknown)!r}")
    print(f"{'class':20}{'target':>8}{'Ldim':>8}{'last bound (s)':>16}{'total (s)':>11}")
    missed = False
    for name in options.names or TARGETS:
        example, arguments, least, greatest = TARGETS[name]
        build = runpy.run_path(str(EXAMPLES / f"{example}.py"))[example]
        moments = {}  # when each pair of bounds was first reported
        start = time.perf_counter()
        result = solve_dimension(
            build(*arguments),
            "Ldim",
            engine=options.engine,
            time_limit=options.time_limit,
            threads=1,
            progress=lambda *bounds, moments=moments: moments.setdefault(bounds, time.perf_counter()),
        )
        end = time.perf_counter()
        met = least <= result.lower and result.upper <= greatest
        missed |= not met
        print(
            f"{name:20}{span(least, greatest):>8}{span(result.lower, result.upper):>8}"
            f"{max(moments.values(), default=end) - start:16.1f}{end - start:11.1f}{'' if met else '  missed'}",
            flush=True,
        )
    return int(missed)


def span(lower: int, upper: int) -> str:
    return str(lower) if lower == upper else f"{lower}..{upper}"


if __name__ == "__main__":
    sys.exit(main())

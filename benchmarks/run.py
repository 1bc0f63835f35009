"""Every engine and the baselines, side by side. Writes results.md and cactus.png, and fails if two answers disagree.

    python benchmarks/run.py                                   # everything: about a quarter of an hour
    python benchmarks/run.py --suite medium --way search --way search:without=dominance
    python benchmarks/run.py --suite small --way sat --way sat:block_depth=2

A way is "baseline" (in Python), "compiled" (the same in C++), or an engine with options. Each run has a process of its
own, so that its memory is its own.
"""

import argparse
import multiprocessing
import os
import platform
import resource
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import compiled_baseline
from baseline import Baseline
from cases import SUITES, Case, growth

from dimsolve import HypothesisClass, solve_dimension

BASELINES = ["baseline", "compiled"]
WAYS = [*BASELINES, "search", "sat", "cpsat"]


class Run(NamedTuple):
    lower: int
    upper: float
    seconds: float
    megabytes: float | None
    states: int

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    def __str__(self) -> str:
        if not self.exact:
            return "—"
        memory = "" if self.megabytes is None else f"{self.megabytes:.0f} MB, "
        return f"{self.seconds:.3g} s, {memory}{self.states:,}"


def options_of(way: str) -> dict[str, Any]:
    engine, *settings = way.split(":")
    options: dict[str, Any] = {"engine": engine}
    for name, value in (setting.split("=") for setting in settings):
        if name == "without":
            options[name] = value.split(",")
        else:
            options[name] = int(value) if value.isdecimal() else value
    return options


def peak_megabytes() -> float:
    # On Linux ru_maxrss keeps the parent's peak across exec.
    if sys.platform == "linux":
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def median_run(run_once: Callable[[], Run]) -> Run:
    """Return the median of up to five runs, since short runs are noisy."""
    runs: list[Run] = []
    while len(runs) < 5 and sum(run.seconds for run in runs) < 1:
        runs.append(run_once())
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def measure(H: HypothesisClass, model: str, way: str, limit: float) -> Run:
    """Building the class and importing a solver are not timed, nor is the baseline's preparation.

    An engine's time is the median of up to five runs, each with a new memo.
    """
    if way != "baseline":
        solve_dimension([[0], [1]], "Ldim", **options_of(way))

        def run_once() -> Run:
            result = solve_dimension(H, model, time_limit=limit, **options_of(way))
            return Run(result.lower, result.upper, result.stats["seconds"], None, int(result.stats["states"]))

        return median_run(run_once)._replace(megabytes=peak_megabytes())
    search = Baseline(H.rows, model, H.family)
    proved = [0]
    upper = float("inf")
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    start = time.perf_counter()
    with suppress(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, limit)
        upper = search.solve(proved.append)
        signal.setitimer(signal.ITIMER_REAL, 0)
    return Run(proved[-1], upper, time.perf_counter() - start, peak_megabytes(), search.states)


@cache
def compiled_program() -> tuple[Path, object]:
    """Return the compiled baseline, and the folder that lasts as long as it is held."""
    folder = tempfile.TemporaryDirectory()
    return compiled_baseline.build(Path(folder.name)), folder


def measure_compiled(H: HypothesisClass, model: str, program: Path, limit: float) -> Run:
    """Its time is the median of up to five runs, as an engine's is. Its memory is not measured."""
    prepared = Baseline(H.rows, model, H.family)

    def run_once() -> Run:
        proved, is_value, seconds, states = compiled_baseline.solve(program, prepared, limit)
        return Run(proved, proved if is_value else float("inf"), seconds, None, states)

    return median_run(run_once)


def compare(case: Case, ways: list[str], seed: int, limit: float) -> dict[str, Run]:
    H = case.build(seed)
    runs = {}
    for way in ways:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            if way == "compiled":
                runs[way] = fresh.submit(measure_compiled, H, case.model, compiled_program()[0], limit).result()
            else:
                runs[way] = fresh.submit(measure, H, case.model, way, limit).result()
        print(f"{case.model:10}{case!s:50}{way:12}{runs[way]}", file=sys.stderr)
    if max(run.lower for run in runs.values()) > min(run.upper for run in runs.values()):
        sys.exit(f"the answers disagree on {case}: {runs}")
    return runs


def value(runs: dict[str, Run]) -> str:
    lower, upper = max(run.lower for run in runs.values()), min(run.upper for run in runs.values())
    return str(lower) if lower == upper else f"{lower} to {upper}"


def table(header: list[str], rows: list[list[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in [header, ["---"] * len(header), *rows])


def speed(results: list[dict[str, Run]], way: str, other: str) -> str:
    """Say how many times as fast one way is as another, in geometric mean, on the classes that both settle."""
    ratios = [runs[other].seconds / runs[way].seconds for runs in results if runs[way].exact and runs[other].exact]
    if not ratios:
        return "—"
    figures = (float(f"{ratio:.3g}") for ratio in (geometric_mean(ratios), min(ratios), max(ratios)))
    return "{:,g} times ({:,g} to {:,g})".format(*figures) + f", on {len(ratios)}"


def report(results: dict[Case, dict[str, Run]], ways: list[str]) -> str:
    rows: list[list[object]] = [[f"`{c}`", c.model, value(runs), *runs.values()] for c, runs in results.items()]
    others = [way for way in ways if way in BASELINES] or ways[:1]
    speeds: list[list[object]] = []
    for way in [way for way in ways if way not in others]:
        models = dict.fromkeys(case.model for case in results) if way.startswith("search") else {}
        for model in ["all", *models]:
            some = [runs for case, runs in results.items() if model in ("all", case.model)]
            speeds.append([f"`{way}`", model, *(speed(some, way, other) for other in others)])
    header = ["Way", "Model", *(f"As fast as `{other}`" for other in others)]
    return f"{table(['Class', 'Model', 'Value', *ways], rows)}\n{table(header, speeds)}"


def growth_report(seed: int, limit: float) -> str:
    rows: list[list[object]] = []
    for cases in zip(growth(1, 1), growth(10, 1), growth(1, 10), strict=True):
        base, *larger = (compare(case, ["search"], seed, limit)["search"] for case in cases)
        cells = [
            f"{'' if run.exact else 'over '}{run.seconds / base.seconds:,.1f} times, value {value({'': run})}"
            for run in larger
        ]
        rows.append([f"`{cases[0]}`", cases[0].model, f"{base.seconds:.2g} s, value {base.lower}", *cells])
    return table(["Class", "Model", "search", "10 times the hypotheses", "10 times the instances"], rows)


def cactus(results: list[dict[str, Run]], ways: list[str], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 3.8), layout="constrained")
    panels = {"seconds": "seconds", "megabytes": "peak memory (MB)", "states": "states visited"}
    for axes, (field, title) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        for way, marker in zip(ways, "osD^v<>" * len(ways), strict=False):
            measured = (getattr(runs[way], field) for runs in results if runs[way].exact)
            costs = sorted(cost for cost in measured if cost is not None)
            axes.plot(range(1, len(costs) + 1), costs, marker=marker, markersize=3, label=way)
        axes.set(xlabel=f"classes settled, of {len(results)}", ylabel=title, yscale="log")
        axes.grid(alpha=0.3)
    figure.axes[0].legend()
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--suite", action="append", choices=[*SUITES, "growth"], help="default: all")
    parser.add_argument("--way", action="append", help=f"default: {', '.join(WAYS)}")
    parser.add_argument("--time-limit", type=float, default=8, metavar="S", help="for each run (default: 8)")
    parser.add_argument("--seed", type=int, default=0, help="of the random classes, and of the order of rows")
    parser.add_argument("--out", type=Path, default=Path("build/benchmark"), help="default: build/benchmark")
    args = parser.parse_args()
    ways = args.way or WAYS
    everything = []
    args.out.mkdir(parents=True, exist_ok=True)
    text = (
        f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}. Each cell has the time, "
        f"the peak memory and the states visited; a dash is a run that was not over in {args.time_limit:g} s.\n"
    )
    for suite in args.suite or [*SUITES, "growth"]:
        text += f"\n### {suite.capitalize()}\n\n"
        if suite == "growth":
            text += growth_report(args.seed, args.time_limit)
        else:
            results = {case: compare(case, ways, args.seed, args.time_limit) for case in SUITES[suite]}
            text += report(results, ways)
            everything += results.values()
    (args.out / "results.md").write_text(text, "utf-8")
    print(text)
    if everything:
        cactus(everything, ways, args.out / "cactus.png")


if __name__ == "__main__":
    main()

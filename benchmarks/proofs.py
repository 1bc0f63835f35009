"""What a proved value costs: solved, both bounds proved, saved and checked. Fails if a bound is not proved.

python benchmarks/proofs.py                    # the medium classes against the baseline, and the large ones
python benchmarks/proofs.py --suite hardest --suite symmetric
"""

import argparse
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import geometric_mean

from cases import SUITES, Case
from run import measure, table

from dimsolve import HypothesisClass, solve_dimension, verify

HARDEST = [
    Case("random_multiclass(20000,40,5)", "Ldim"),
    Case("random_multiclass(200,12,32)", "SLdim", ("hamming", 5, 3)),
]
SYMMETRIC = [
    Case(source, "Ldim", shuffled=True)
    for source in [
        "intervals(24,3)",
        "intervals(50,2)",
        "disjunctions(16,4)",
        "decision_lists(6)",
        "halfspaces(6,3)",
        "halfspaces(8,1)",
    ]
]
BASELINE_SECONDS = 20


def prove(H: HypothesisClass, model: str) -> tuple[int, list[float], float]:
    """Return the value; the seconds for solving, for proving and saving, and for checking; and the megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "proof.json")
        times = [time.perf_counter()]
        result = solve_dimension(H, model)
        times.append(time.perf_counter())
        result.certificate(upper=True).save(path)
        times.append(time.perf_counter())
        verdict = verify(path, H, max_bytes=1 << 30)
        times.append(time.perf_counter())
        if not verdict.lower == verdict.upper == result.value:
            sys.exit(f"{result}, but the certificate proves {verdict}")
        return verdict.lower, [end - start for start, end in pairwise(times)], path.stat().st_size / 1e6


def spread(ratios: list[float], digits: int = 1) -> str:
    mean, least, most = (f"{ratio:,.{digits}f}" for ratio in (geometric_mean(ratios), min(ratios), max(ratios)))
    return f"{mean} times ({least} to {most})"


def report(cases: list[Case], with_baseline: bool) -> str:
    rows: list[list[object]] = []
    costs, bare, proved = [], [], []
    for case in cases:
        H = case.build(0)
        value, times, megabytes = prove(H, case.model)
        rows.append([f"`{case}`", case.model, value, *(f"{t:.2f} s" for t in times), f"{megabytes:.1f} MB"])
        print(*rows[-1], file=sys.stderr)
        costs.append(sum(times) / times[0])
        run = measure(H, case.model, "baseline", BASELINE_SECONDS) if with_baseline else None
        if run is not None and run.exact:
            bare.append(run.seconds / times[0])
            proved.append(run.seconds / sum(times))
    text = table(["Class", "Model", "Value", "Solve", "Prove and save", "Check", "File"], rows)
    text += f"\n- A proved value takes {spread(costs)} as long as a bare one.\n"
    if proved:
        text += f"- On the {len(proved)} classes that the baseline settles, a bare value is {spread(bare)} as fast"
        text += f" as its bare value, and a proved one {spread(proved)}.\n"
    return text


def main() -> None:
    suites = {**SUITES, "hardest": HARDEST, "symmetric": SYMMETRIC}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--suite", action="append", choices=suites)
    prove(HypothesisClass([[0], [1]]), "Ldim")  # imports are not timed
    for name in parser.parse_args().suite or ["medium", "large"]:
        print(f"### {name}\n\n{report(suites[name], name in ('small', 'medium'))}")


if __name__ == "__main__":
    main()

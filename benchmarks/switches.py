"""What each rule of the search is worth on a class that suits it, and what symmetry costs on classes that have none.

    python benchmarks/switches.py

The two ways take turns, on one thread, and the least time of each counts.
"""

from cases import Case
from run import table

from dimsolve import solve_dimension

KNOWN = Case("random_multilabel(1000,22,4,2)", "LDknown")
RANDOM = [
    Case("random_binary(12000,140,0.1)", "Ldim"),
    Case("random_multilabel(20000,30,4,2)", "LDset"),
    KNOWN,
    Case("random_multilabel(40,8,5,3)", "LDunknown"),
    Case("random_multiclass(1000,10,32)", "SLdim", ("hamming", 5, 2)),
]
SUITED = [
    ("symmetry", Case("halfspaces(5,2)", "Ldim", shuffled=True)),
    ("orbits", Case("disjunctions(12,4)", "Ldim", shuffled=True)),
    ("gates", KNOWN),
    ("sifting", RANDOM[1]),
    ("sticky-prediction", KNOWN),
    ("overlap", Case("random_multilabel(100,12,3,2)", "LDunknown")),
    ("overlap", Case("random_multilabel(600,16,5,3)", "LDknown")),
    ("beam", Case("random_raters(30,200,8,4)", "LDunknown")),
    ("rows", Case("random_multilabel(60,10,5,3)", "LDunknown")),
    ("repack", KNOWN),
    ("dominance", Case("intervals(400)", "Ldim")),
    ("last-levels", Case("random_multilabel(560,20,6,3)", "LDknown")),
    ("look-ahead", Case("intervals(105)", "Ldim")),
    ("relaxation", Case("random_multiclass(2000,12,3)", "LDunknown")),
    ("helly", Case("random_multiclass(280,10,24)", "SLdim", ("ranking", 4, 1))),
    ("avx512", RANDOM[1]),
    ("avx512,avx2", RANDOM[1]),
]
SECONDS = 4  # for each line


def slowdown(switches: str, case: Case) -> float:
    """Return how many times as long the case takes without these switches."""
    H = case.build(0)
    times = ([], [])
    while sum(times[0]) + sum(times[1]) < SECONDS:
        for spent, without in zip(times, ((), switches.split(",")), strict=True):
            spent.append(solve_dimension(H, case.model, threads=1, without=without, time_limit=20).stats["seconds"])
    return min(times[1]) / min(times[0])


def main() -> None:
    lines = [*SUITED, *(("symmetry", case) for case in RANDOM)]
    rows: list[list[object]] = [
        [f"`{off}`", f"`{case}`", case.model, f"{slowdown(off, case):.3g}"] for off, case in lines
    ]
    print(table(["Off", "Class", "Model", "Times as slow"], rows))


if __name__ == "__main__":
    main()

"""Solve, prove and check the catalog's classes at growing sizes. Writes docs/known-values.md, and what
`dimsolve catalog NAME` prints.

    python benchmarks/known_values.py [--seconds 40] [--only NAME]...

A series grows until a value cannot be proved, or its time is up. It fails if a value contradicts a closed form.
"""

import argparse
import json
import shlex
import sys
import time
import warnings
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from run import table

from dimsolve import InputError, LimitReached, solve_dimension, verify
from dimsolve.classes.catalog import CATALOG
from dimsolve.classes.io.expressions import usage
from dimsolve.classes.io.sources import resolve
from dimsolve.cli.catalog import known_table

ROOT = Path(__file__).parent.parent
DATA = ROOT / "dimsolve/classes/catalog/known_values.json"
PAGE = ROOT / "docs/known-values.md"

BINARY = ("Ldim", "VC")
SETS = ("LDset", "LDknown", "LDunknown")
PATTERNS = ("Star", "HollowStar", "Threshold", "Eluder")
TEACHING = ("TD", "RTD", "NCTD")
ORDERS = ("SelfDirected", "BestOrder", "WorstOrder", "Proper", "Membership")
MORE_LABELS = ("Natarajan", "DS", "Graph")
MOST_CELLS = 50_000_000  # so that the certificate stays within what a checker reads by default

BOOK = "Shalev-Shwartz and Ben-David, Understanding Machine Learning, p. 292"
GRAZ = "TU Graz, course notes, http://www.igi.tugraz.at/lehre/CI/SS08/tutorials/VC_examples/node1.html"
SVMS = "http://www.svms.org/vc-dimension/"
KSZ = "Kirkpatrick, Simon and Zilles, ALT 2019"
RST = "Raman, Subedi and Tewari, arXiv 2306.06247, in the proof of Theorem 6"


class Form(NamedTuple):
    """It holds from the size `least` on."""

    model: str
    text: str
    value: Callable[[int], int]
    least: int = 0
    source: str | None = None

    def __str__(self) -> str:
        cited = f" ({self.source})" if self.source else ""
        sizes = f", for n ≥ {self.least}" if self.least else ""
        return f"{self.model} = {self.text}{sizes}{cited}"


class Series(NamedTuple):
    call: str  # N stands for the size
    sizes: range | None
    models: tuple[str, ...] = BINARY
    forms: tuple[Form, ...] = ()

    @property
    def name(self) -> str:
        return self.call.partition("(")[0]


def both(text: str, value: Callable[[int], int]) -> tuple[Form, ...]:
    return tuple(Form(model, text, value) for model in BINARY)


def constant(model: str, value: int, least: int = 0, source: str | None = None) -> tuple[Form]:
    return (Form(model, str(value), lambda n: value, least, source),)


def parameters(call: str, sizes: range | None, *forms: Form) -> list[Series]:
    """Return a series for each kind of combinatorial parameter."""
    kinds = (*PATTERNS, *TEACHING), ORDERS
    return [Series(call, sizes, kind, tuple(form for form in forms if form.model in kind)) for kind in kinds]


SERIES = [
    Series(
        "thresholds(N)",
        range(1, 301),
        forms=(Form("Ldim", "⌊log2(n + 1)⌋", lambda n: (n + 1).bit_length() - 1), *constant("VC", 1)),
    ),
    *parameters("thresholds(N)", range(1, 9), Form("Threshold", "n", lambda n: n), Form("Eluder", "n", lambda n: n)),
    Series("intervals(N)", range(1, 201), forms=constant("VC", 2, 2, f"on the real line: {GRAZ}")),
    *(
        Series(
            f"intervals(N, {k})", range(1, 61), forms=(Form("VC", f"min(n, {2 * k})", lambda n, k=k: min(n, 2 * k)),)
        )
        for k in (2, 3)
    ),
    *parameters("intervals(N)", range(1, 9)),
    Series("boxes(N)", range(1, 31), forms=constant("VC", 4, 3, f"in the plane: {SVMS}")),
    Series("boxes(N, 3)", range(1, 11), forms=constant("VC", 6, 3)),
    Series("subsets(N, 1)", range(2, 41), forms=(*constant("Ldim", 1, 2, BOOK), *constant("VC", 1))),
    *(
        Series(f"subsets(N, {k})", range(k, 31), forms=both(f"min({k}, n − {k})", lambda n, k=k: min(k, n - k)))
        for k in (2, 3, 4)
    ),
    Series("all_functions(N)", range(1, 17), forms=both("n", lambda n: n)),
    *parameters("all_functions(N)", range(1, 7), Form("NCTD", "⌈n/2⌉", lambda n: (n + 1) // 2, source=KSZ)),
    Series(
        "all_functions(N, 3)", range(1, 7), MORE_LABELS, tuple(Form(name, "n", lambda n: n) for name in MORE_LABELS)
    ),
    Series("all_functions(N, 3)", range(1, 11), ("Ldim", "BLdim"), (Form("Ldim", "n", lambda n: n),)),
    Series("total_orders(N)", range(1, 11), forms=(Form("VC", "n − 1", lambda n: n - 1),)),
    *parameters(
        "total_orders(N)",
        range(2, 7),
        Form("Star", "⌊n²/4⌋", lambda n: n * n // 4),
        Form("RTD", "n − 1", lambda n: n - 1),
    ),
    *(Series(f"neighbourhoods({graph}, N)", range(3, 41)) for graph in ("path", "cycle", "complete", "star", "half")),
    *(Series(f"neighbourhoods({graph}, N)", range(1, 11)) for graph in ("grid", "hypercube")),
    Series("conjunctions(N)", range(1, 11)),
    Series("conjunctions(N, monotone=True)", range(1, 13), forms=both("n", lambda n: n)),
    *(Series(f"disjunctions(N, {k})", range(k, 17)) for k in (2, 3, 4)),
    Series("parities(N)", range(1, 13), forms=both("n", lambda n: n)),
    Series("decision_lists(N)", range(1, 7)),
    Series("decision_lists(N, 2)", range(2, 5)),
    *(Series(f"halfspaces(N, {w})", range(1, 10), forms=(Form("VC", "n + 1", lambda n: n + 1),)) for w in (1, 2, 3)),
    *parameters("halfspaces(N, 3)", range(1, 5)),
    *(Series(f"hamming_balls(N, {radius})", range(1, 13)) for radius in (1, 2)),
    Series("h3()", None, SETS),
    Series("two_constants()", None, ("Ldim",)),
    Series(
        "constants(N)",
        range(1, 31),
        ("Ldim", "BLdim"),
        (*constant("Ldim", 1, 2), Form("BLdim", "n − 1", lambda n: n - 1)),
    ),
    Series("co_singleton_constants(N)", range(2, 41), ("Ldim", "SLdim"), (Form("SLdim", "n − 1", lambda n: n - 1),)),
    Series("eight_labels()", None, ("Ldim", "SLdim"), constant("SLdim", 1, source=RST)),
    Series("ranking_constants(N)", range(2, 8), ("Ldim", "SLdim")),
    *(Series(f"hamming_constants(N, {q})", range(q, 9), ("Ldim", "SLdim")) for q in (2, 3)),
    *(Series(f"{name}()", None, SETS) for name in ("set_below_known", "known_below_unknown", "three_apart")),
    *(
        Series(f"{name}()", None, models)
        for name in ("warmuth", "chen_cheng_tang", "no_clash_above_vc")
        for models in ((*BINARY, *PATTERNS, *TEACHING), ORDERS)
    ),
]

INTRODUCTION = """# Known values

`benchmarks/known_values.py` writes this page, and `dimsolve catalog NAME` prints the same. Each value was solved, both
of its bounds were proved, and the checker accepted the proofs against the class. A table ends where that no longer
fitted the script's time, or at a size set in the script; a dash is a value that was not proved.
[Benchmarks](benchmarks.md#proved-values) have some larger ones.

On a binary class, LDset, LDknown, LDunknown and BLdim equal Ldim, and Natarajan, DS and Graph equal VC.
Each closed form agrees with every value in its
table. One without a source is not traced to a publication here. The random classes, unions and products have no tables;
[sweep](tables.md) them.

Each command saves the proofs again, and `dimsolve verify` checks that folder, or the files that `solve` names.
"""


def proved(call: str, model: str, seconds: float) -> int | None:
    try:
        H = resolve(call)
        if H.table.codes.size > MOST_CELLS:
            return None
        result = solve_dimension(H, model, time_limit=seconds)
        if not result.exact:
            return None
        with warnings.catch_warnings(action="ignore"):
            verdict = verify(result.certificate(True, seconds), H, model=model, time_limit=2 * seconds)
    except (InputError, LimitReached):
        return None
    return result.value if verdict.lower == verdict.upper == result.value else None


def measure(series: Series, seconds: float) -> dict[str, Any]:
    values: dict[str, dict[int, int]] = {model: {} for model in series.models}
    for model, found in values.items():
        end = time.monotonic() + seconds
        for n in series.sizes or [0]:
            if time.monotonic() > end:
                break
            value = proved(series.call.replace("N", str(n)), model, seconds)
            if value is None:
                break
            found[n] = value
            if any(form.model == model and n >= form.least and form.value(n) != value for form in series.forms):
                sys.exit(f"{series.call} at {n} has {model} = {value}, against its closed form")
    rows = []
    call = series.call.replace("N", "n")
    for line, run in groupby(
        sorted(set().union(*values.values())), lambda n: [found.get(n) for found in values.values()]
    ):
        first, *rest = run
        rows.append([first, rest[-1] if rest else first, *line])
    commands = []
    for last, alike in groupby((model for model in values if values[model]), lambda model: max(values[model])):
        models = " ".join(f"--model {model}" for model in alike)
        commands.append(
            f"dimsolve sweep {shlex.quote(call)} n={series.sizes.start}..{last} {models} --certificates proofs"
            if series.sizes
            else f"dimsolve solve {series.name} {models} --certificate proof.json --upper"
        )
    print(call, rows[-1], flush=True)
    return {
        "call": call,
        "models": series.models,
        "rows": rows,
        "forms": list(map(str, series.forms)),
        "commands": commands,
    }


def page(data: dict[str, list[dict[str, Any]]]) -> str:
    parts = [INTRODUCTION]
    for name, entries in data.items():
        parts.append(f"## {name}\n\n`{usage(name, CATALOG[name])}`: {str(CATALOG[name].__doc__).splitlines()[0]}\n")
        for entry in entries:
            if len(entries) > 1:
                parts.append(f"**`{entry['call']}`**\n")
            header, *rows = known_table(entry)
            parts.append(table(header, rows).rstrip() + "\n")
            if entry["forms"]:
                parts.append("".join(f"- {form}\n" for form in entry["forms"]))
            parts.append("\n".join(["```sh", *entry["commands"], "```", ""]))
    return "\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=40, help="for each series and model (default: 40)")
    parser.add_argument("--only", action="append", metavar="NAME", help="keep the other classes' values as they are")
    args = parser.parse_args()
    data = json.loads(DATA.read_text("utf-8")) if args.only else {}
    for name, group in groupby(SERIES, lambda series: series.name):
        if not args.only or name in args.only:
            data[name] = [measure(series, args.seconds) for series in group]
    lines = (
        f" {json.dumps(name)}: [\n" + ",\n".join(f"  {json.dumps(e)}" for e in data[name]) + "\n ]" for name in data
    )
    DATA.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    PAGE.write_text(page(data), "utf-8")


if __name__ == "__main__":
    main()

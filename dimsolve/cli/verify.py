"""Check certificates from the definitions alone, and print what they prove.

  dimsolve verify proof.json other.json
  dimsolve verify proof.json --class answers.csv
  dimsolve verify proof.json --show-class --save-class class.json
  dimsolve verify proof.json --lean                  also by the verified checker, which is built on first use
  dimsolve verify proofs --class mine.py:paths       a sweep's folder, against its table and its function

The checker is one file that needs only Python; `dimsolve verify --checker` prints where it is. For the
certificates of `dimsolve randomized` it is another such file: `dimsolve verify --randomized-checker`.
"""

import argparse
import dataclasses
import os
import sys
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from dimsolve.checker import checker, randomized_checker
from dimsolve.classes.cell_text import ESCAPE
from dimsolve.classes.formats.json_values import sets_to_json
from dimsolve.classes.hypothesis_class import AnyClass, HypothesisClass, as_class
from dimsolve.classes.table import in_order
from dimsolve.classes.views import View
from dimsolve.cli import common, options
from dimsolve.cli.grid import read_value
from dimsolve.cli.outputs import check_outputs, inputs
from dimsolve.cli.show import print_class
from dimsolve.proofs.checking import CheckedFile
from dimsolve.quantities.names import read_quantity
from dimsolve.quantities.verification import verify_file
from dimsolve.support.errors import InputError, describe
from dimsolve.support.fractions import in_full


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("certificates", nargs="*", metavar="CERTIFICATE", help="a JSON file, which may be gzipped, or a sweep's folder")
    add("--checker", action="store_true", help="print the path of the stand-alone checker")
    add("--randomized-checker", action="store_true", help="the same, for a randomised learner's values")
    add("--class", dest="source", metavar="CLASS", help="the class that the files must be about, or a sweep's source")
    options.add(parser, *options.FILE, "--family")
    add("--model", metavar="M", help="what the files must be about, such as 'Ldim(lies=1)' or mine.py:MyModel")
    add("--show-class", action="store_true", help="print the class of each valid file, cut if it is large")
    add("--save-class", metavar="OUT", help="write the class of one valid file as .json, .csv or .tsv")
    add("--lean", action="store_true", help="check also with the checker that is proved sound in Lean; needs Lean")
    options.add(parser, "--json")
    add("--time-limit", type=float, metavar="S", help="for each file; a check that takes longer accepts nothing")
    add_size_option(parser)


def add_size_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--max-bytes",
        type=options.byte_count,
        default=checker.MAX_BYTES,
        metavar="SIZE",
        help=f"the largest certificate to read, unpacked (default: {checker.MAX_BYTES >> 20}MiB)",
    )


def refuse(cause: str) -> int:
    """Report an invalid certificate, and return the exit status for it."""
    print(f"dimsolve: invalid certificate: {cause}", file=sys.stderr)
    return common.INVALID


def run(args: argparse.Namespace) -> int:
    paths = args.certificates
    if [bool(paths), args.checker, args.randomized_checker].count(True) != 1:
        raise InputError("give certificates or a folder of them, or else --checker or --randomized-checker")
    if not paths:
        print((checker if args.checker else randomized_checker).__file__)
        return common.DONE
    if args.source is None and common.describes_class(args):
        raise InputError("--as, --family and their like describe the class of --class, which is missing")
    is_one = len(paths) == 1 and not os.path.isdir(paths[0])
    if args.save_class and not is_one:
        raise InputError("--save-class takes the class of one certificate")
    if args.show_class and args.json:
        raise InputError("--show-class prints a table, which is no JSON; use --save-class")
    check_outputs([], [*inputs(args), *paths], classes=[args.save_class] if args.save_class else [])
    verdicts: list[dict[str, Any]] = []
    quantity = None if args.model is None else read_quantity(args.model)
    one_class = cache(lambda: common.read_any_class(args))
    class_at = lru_cache(1)(lambda *point: _build(args, dict(point)))

    def prove(path: Path, point: dict[str, str] | None) -> checker.Proved:
        H = None
        if args.source is not None:
            H = class_at(*point.items()) if point else one_class()
        verdict, checked = verify_file(
            path, H, quantity, args.max_bytes, args.time_limit, progress=True, lean=args.lean
        )
        if args.show_class:
            print_class(View(checked.carried))
        if args.save_class:
            checked.carried.save(args.save_class)
        if args.json:
            verdicts.append({"certificate": str(path)} | _as_json(verdict))
        return as_proved(verdict, checked)

    if not checker.check_all(paths, prove, (lambda _: None) if args.json else print, "dimsolve: "):
        return common.INVALID
    if args.json:
        common.print_json(verdicts)
    return common.DONE


def as_proved(verdict: checker.Verdict, checked: CheckedFile) -> checker.Proved:
    """Return what the check of a folder needs to know of a valid file."""
    line = checker.as_line(verdict, in_full)
    labels = len(checked.data.get("class", {}).get("labels", ()))
    return checker.Proved(str(verdict), line, verdict.family, lambda: _cells(checked.carried), labels)


def _as_json(verdict: checker.Verdict) -> dict[str, Any]:
    fields = {field.name: getattr(verdict, field.name) for field in dataclasses.fields(verdict)}
    return fields | {"family": verdict.family and sets_to_json(verdict.family)}


def _cells(H: HypothesisClass) -> str:
    """Return a digest that is the same for equal tables, whatever the order of their labels."""
    cells = [repr(in_order(cell)) for cell in H.cell_sets]
    ranks = np.argsort(np.argsort(cells)).astype(H.table.codes.dtype)
    return checker.digest((sorted(cells), H.table.codes.shape, ranks[H.table.codes].tobytes()))


def _build(args: argparse.Namespace, point: dict[str, str]) -> AnyClass:
    """Build the class of a sweep's source at a line of its table."""
    from dimsolve.classes.io.sources import fit_family
    from dimsolve.workbench.builders import builder

    common.refuse_file_options(args)
    build = builder(args.source, list(point)).build
    try:
        H = build(**{name: read_value(text.removeprefix(ESCAPE)) for name, text in point.items()})
    except Exception as error:
        raise InputError(f"{args.source} failed at {point}: {describe(error)}") from error
    H = H if isinstance(H, AnyClass) else as_class(H)
    return H if args.family is None else H.with_family(fit_family(args.family, H))

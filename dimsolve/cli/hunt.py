"""Find a class whose dimensions meet a condition, shrink it, and save it with certificates.

  dimsolve hunt 'LDknown < LDunknown' --hypotheses 4 --instances 3 --labels 3
  dimsolve hunt 'LDset < LDknown < LDunknown' --hypotheses 12 --instances 4 --labels 4 --seed 1
  dimsolve hunt 'BLdim > Ldim' --hypotheses 5 --instances 4 --labels 3 -o gap
  dimsolve hunt 'LDset < LDknown' --hypotheses 2..6 --instances 1..3 --labels 2..3 --proof smallest
  dimsolve hunt --maximize 'LDknown - LDset' --hypotheses 8 --instances 3 --labels 4
  dimsolve hunt 'VC == 2 and RTD >= 3' --hypotheses 4..10 --instances 3..6

A condition compares hypotheses, instances, labels, and any quantities as `dimsolve solve --model` names them, such as
Ldim(lies=1), MSdim(1/3) or mine.py:Near(1).
It may use + - * / // % **, abs, ceil, floor, log2, max, min, sqrt, and, or, not.
Exit status: 0 found or none exists, 2 bad input, 3 the search ended without deciding.
"""

import argparse
from functools import partial
from pathlib import Path

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.sources import resolve
from dimsolve.classes.views import View
from dimsolve.cli import options
from dimsolve.cli.common import DONE, STOPPED
from dimsolve.cli.runs import run_options
from dimsolve.cli.show import print_class
from dimsolve.support.errors import InputError
from dimsolve.support.output import check_folder, first_free
from dimsolve.workbench.condition import SIZES
from dimsolve.workbench.hunt_result import Hunt, holds_another
from dimsolve.workbench.hunting import hunt
from dimsolve.workbench.methods import METHODS

_FOLDER = "find"  # with a number, unless --output names another
_KEYWORDS = (
    *SIZES,
    *("maximize", "single_label", "partial", "label_symmetry", "any_order", "cyclic", "unchanged"),
    *("method", "seed", "walks", "steps", "total_time"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    size = options.number_or_text
    add("condition", nargs="?", metavar="CONDITION", help="such as 'LDunknown > 2 * LDset + 1', or file.py:function")
    add("--hypotheses", type=size, required=True, metavar="N", help="or a range such as 4..10, to find the smallest")
    add("--instances", type=size, required=True, metavar="N", help="or a range")
    add("--labels", type=size, metavar="N", help="or a range (default: 2)")
    add("--maximize", metavar="EXPRESSION", help="such as 'LDknown - LDset'; then the condition may be left out")
    add(
        "--single-label",
        action="store_const",
        const=True,
        help="one label in each cell (the default if the condition names a model that needs it)",
    )
    add("--partial", action="store_true", help="cells may also be undefined")
    add("--model", action="append", default=[], metavar="FILE.py:CLASS", help="a model of your own; repeatable")
    add(
        "--label-symmetry",
        action=argparse.BooleanOptionalAction,
        help="whether the condition ignores the names of each instance's labels (default: only where that is proved)",
    )
    add("--any-order", action="store_true", help="your function ignores the order of hypotheses and instances")
    add("--cyclic", action="store_true", help="only classes in which each row's rotations are rows too")
    add("--unchanged", action="store_true", help="your function, and all that it reads, is as when --log was written")
    add("--method", choices=METHODS, help="default: auto, which picks by the condition and the sizes")
    add("--seed", type=int, metavar="N", help="of the walks (default: 0)")
    add("--walks", type=int, metavar="N", help="the most walks (default: 200)")
    add("--steps", type=int, metavar="N", help="in each walk (default: 5000)")
    add("--start", metavar="CLASS", help="a class file or a named class, from which every walk begins")
    add("--total-time", type=float, metavar="S", help="seconds for the whole search, and again for --proof")
    add("-o", "--output", metavar="FOLDER", help="for the find and its certificates (default: find-1, find-2, ...)")
    add("--proof", metavar="FOLDER", help="for the formula and the DRAT proof of each size or value that is refuted")
    options.add(parser, "--family", "--horizon", *options.LONG_RUN)


def run(args: argparse.Namespace) -> int:
    if args.condition is None and args.maximize is None:
        raise InputError("give a condition, or --maximize with an expression")
    check_folder(args.output or first_free(_FOLDER))
    if args.output and Path(args.output, "class.json").exists():
        check_folder(first_free(Path(args.output).resolve()))
    given = {name: value for name, value in options.values(args, *_KEYWORDS).items() if value is not None}
    if args.start is not None:
        given["start"] = resolve(args.start)
    if args.proof:
        check_folder(args.proof)
        given.setdefault("method", "sat")  # which refuses at once a hunt that has no formula
    with run_options(args) as shared:
        found = args.stop.run(partial(hunt, args.condition, models=args.model, **given, **shared), Hunt)
    folder = None if found.H is None else _save(found, found.H, args)
    if folder is None:
        print(found)
    if args.proof and found._refuted:
        paths = args.stop.finish(
            lambda seconds: found.save_refutations(args.proof, time_limit=seconds), args.total_time
        )
        print("Saved the refutations", *paths, sep="\n  ")
    elif args.proof:
        print("Nothing was refuted, so there is no proof to save.")
    if args.output and folder not in (None, args.output):  # a script must not take the earlier find for this one
        raise InputError(f"{args.output} holds an earlier find, so this one is in {folder}")
    return DONE if found.none_exists or found.optimal else STOPPED


def _save(found: Hunt, H: HypothesisClass, args: argparse.Namespace) -> Path | str:
    """Save and print a find, and return its folder."""
    is_taken = args.output and holds_another(args.output, H)
    folder = first_free(Path(args.output).resolve()) if is_taken else args.output or first_free(_FOLDER)
    try:
        paths = args.stop.finish(lambda seconds: found.save(folder, time_limit=seconds), args.time_limit)
    finally:
        _print(found, H)
    print("Saved", *paths, sep="\n  ")
    return folder


def _print(found: Hunt, H: HypothesisClass) -> None:
    print(found)
    print()
    print_class(View(H, len(H), len(H.instances)))
    print()
    for result in found.results.values():
        print(result)
        if evidence := result.evidence.in_words():
            print(f"  {evidence}")

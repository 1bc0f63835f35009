"""Find a class whose dimensions meet a condition, shrink it, and save it with certificates.

  dimsolve hunt 'LDknown < LDunknown' --hypotheses 4 --instances 3 --labels 3
  dimsolve hunt 'LDset < LDknown < LDunknown' --hypotheses 12 --instances 4 --labels 4 --seed 1
  dimsolve hunt 'Ldim > VC' --hypotheses 5 --instances 4 --out gap
  dimsolve hunt 'LDset < LDknown' --hypotheses 2..6 --instances 1..3 --labels 2..3 --proof smallest
  dimsolve hunt --maximize 'LDknown - LDset' --hypotheses 8 --instances 3 --labels 4

A condition compares Ldim, Ldim(lies=1), LDset, LDknown, LDunknown, SLdim, MSdim(1/3), BLdim, ListLdim(2), VC, the
models of --model, hypotheses, instances and labels; and the randomised values, such as expected_mistakes(Ldim) or
minimax_regret(LDunknown, 3) for three rounds.
It may use + - * / // % **, abs, ceil, floor, log2, max, min, sqrt, and, or, not.
Exit status: 0 found or none exists, 2 bad input, 3 the search ended without deciding.
"""

import argparse
from functools import partial
from pathlib import Path

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.cli.common import DONE, STOPPED, print_table
from dimsolve.cli.runs import add_run_options, run_options
from dimsolve.quantities.vc import VCResult
from dimsolve.support.errors import InputError
from dimsolve.support.output import check_folder, first_free
from dimsolve.workbench.hunt_result import Hunt, holds_another
from dimsolve.workbench.hunting import hunt
from dimsolve.workbench.methods import METHODS
from dimsolve.workbench.quantities import SIZES

_FOLDER = "find"  # with a number, unless --out names another
_OPTIONS = (*SIZES, "maximize", "single_label", "label_symmetry", "method", "seed", "walks", "steps", "total_time")


def _size(text: str) -> int | str:
    """The hunt reads a range, and refuses anything else."""
    try:
        return int(text)
    except ValueError:
        return text


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("condition", nargs="?", metavar="CONDITION", help="such as 'LDunknown > 2 * LDset + 1', or file.py:function")
    add("--hypotheses", type=_size, required=True, metavar="N", help="or a range such as 4..10, to find the smallest")
    add("--instances", type=_size, required=True, metavar="N", help="or a range")
    add("--labels", type=_size, metavar="N", help="or a range (default: 2)")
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
    add("--unchanged", action="store_true", help="your function, and all that it reads, is as when --log was written")
    add("--method", choices=METHODS, help="default: auto, which picks by the condition and the sizes")
    add("--seed", type=int, metavar="N", help="of the walks (default: 0)")
    add("--walks", type=int, metavar="N", help="the most walks (default: 200)")
    add("--steps", type=int, metavar="N", help="in each walk (default: 5000)")
    add("--total-time", type=float, metavar="S", help="seconds for the whole search, and again for --proof")
    add("--out", metavar="FOLDER", help="for the find and its certificates (default: a new one, find-1, find-2, ...)")
    add("--proof", metavar="FOLDER", help="for the formula and the DRAT proof of each size or value that is refuted")
    add_run_options(parser, "dimension of each class")


def run(args: argparse.Namespace) -> int:
    if args.condition is None and args.maximize is None:
        raise InputError("give a condition, or --maximize with an expression")
    check_folder(args.out or first_free(_FOLDER))
    if args.out and Path(args.out, "class.json").exists():
        check_folder(first_free(Path(args.out).resolve()))
    given = {name: value for name in _OPTIONS if (value := getattr(args, name)) is not None}
    if args.proof:
        check_folder(args.proof)
        given.setdefault("method", "sat")  # which refuses at once a hunt that has no formula
    with run_options(args) as options:
        given |= {name: getattr(args, name) for name in ("partial", "any_order", "unchanged")}
        found = args.stop.run(partial(hunt, args.condition, models=args.model, **given, **options), Hunt)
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
    if args.out and folder not in (None, args.out):  # a script must not take the earlier find for this one
        raise InputError(f"{args.out} holds an earlier find, so this one is in {folder}")
    return DONE if found.none_exists or found.optimal else STOPPED


def _save(found: Hunt, H: HypothesisClass, args: argparse.Namespace) -> Path | str:
    is_taken = args.out and holds_another(args.out, H)
    folder = first_free(Path(args.out).resolve()) if is_taken else args.out or first_free(_FOLDER)
    try:
        paths = args.stop.finish(lambda seconds: found.save(folder, time_limit=seconds), args.time_limit)
    finally:
        _print(found, H)
    print("Saved", *paths, sep="\n  ")
    return folder


def _print(found: Hunt, H: HypothesisClass) -> None:
    print(found)
    rows = ([h, *("|".join(sorted(map(str, H.allowed(h, x)))) or "*" for x in H.instances)] for h in H.names)
    print()
    print_table(["h", *(f"x = {x}" for x in H.instances)], rows)
    print()
    for result in found.results.values():
        print(result)
        if isinstance(result, VCResult):
            print(f"  shattered instances: {', '.join(map(str, result.shattered)) or 'none'}")

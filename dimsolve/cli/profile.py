"""Compute every parameter that fits a class, within one time limit.

examples:
  dimsolve profile warmuth
  dimsolve profile 'intervals(12)' --time-limit 10 -o values.csv -o order.pdf
  dimsolve profile 'total_orders(4)' --model Star --model Membership --evidence
  dimsolve profile class.csv --certificates proofs
"""

import argparse
from functools import partial

from dimsolve.cli import common, options
from dimsolve.cli.outputs import check_outputs, inputs
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Timer
from dimsolve.support.output import printable
from dimsolve.workbench.class_profile import TABLES, ClassProfile
from dimsolve.workbench.profiling import USUAL_SECONDS, profile
from dimsolve.workbench.tables import check_output


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add(parser, *options.CLASS)
    add("--model", action="append", metavar="M", help=f"{options.quantity_help()}; may repeat (default: all that fit)")
    limit = (
        f"seconds for all values, and again for all proofs and for the evidence (default: {USUAL_SECONDS:g}; or inf)"
    )
    add("--time-limit", type=float, default=USUAL_SECONDS, metavar="S", help=limit)
    options.add(parser, "--memory-limit", "--threads", "--json")
    add("--evidence", action="store_true", help="print each pattern, the teaching sets and each strategy")
    kinds = "a table (.csv, .json, .tex) or the picture of the order (.pdf, .png, .svg); may repeat"
    add("-o", "--output", action="append", default=[], metavar="OUT", help=kinds)
    add("--certificates", metavar="FOLDER", help="save a certificate for each value here, with the checkers")


def run(args: argparse.Namespace) -> int:
    if args.evidence and args.json:
        raise InputError("--evidence prints text, which is no JSON; --certificates saves the evidence as JSON")
    for path in args.output:
        check_output(path, TABLES)
    check_outputs(args.output, inputs(args))
    H = common.read_class(args)
    given = options.values(args, *options.LIMITS, "--threads", "--certificates")
    found = args.stop.run(partial(profile, H, args.model, progress=True, **given), ClassProfile)
    if args.json:
        print(found.to_json(), end="")
    else:
        print(f"{common.class_summary(H, args)}\n")
        header, *lines = found.table()
        common.print_table(header, lines)
        for note in found.notes():
            print(f"\n{note}")
    for path in args.output:
        found.save(args.stop.output(path))
    if args.evidence and not args.stop:
        _print_evidence(found, Timer(args.time_limit))
    is_proved = args.certificates is None or all(entry.is_proved for entry in found.values())
    return common.DONE if found.exact and is_proved else common.STOPPED


def _print_evidence(found: ClassProfile, timer: Timer) -> None:
    results = [entry.result for entry in found.values() if entry.result]
    for place, result in enumerate(results):
        try:
            text = result.evidence.in_full(timer.part(timer.remaining / (len(results) - place)))
        except (LimitReached, InputError) as error:  # such as a picture with too many boxes
            text = f"It is not shown: {error}."
        if text:
            print(f"\n{printable(result)}\n{text}")

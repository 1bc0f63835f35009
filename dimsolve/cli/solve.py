"""Compute the dimensions of a class, or any other quantities.

examples:
  dimsolve solve examples/answers.csv
  dimsolve solve 'intervals(40)' --model Ldim --certificate proof.json --upper
  dimsolve solve 'mine.py:paths(8)' --model 'ListLdim(2)' --model 'mine.py:Near(1)'
  dimsolve solve 'thresholds(20)' --lies 2
  dimsolve solve big.csv --scheduler tcp://127.0.0.1:8786 --log big.jsonl
  dimsolve solve 'thresholds(30)' --model 'FalsePositiveCap(1)' --model 'Abstain(1/4)'
  dimsolve solve 'constants(5)' --family co-singletons --model MSdim --gamma 1/5 --json
"""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from fractions import Fraction
from functools import partial
from math import ceil
from typing import Any, NamedTuple

from dimsolve.classes.hypothesis_class import AnyClass, as_table
from dimsolve.cli import common, options, proofs, runs
from dimsolve.quantities.built_in import QUANTITIES
from dimsolve.quantities.names import Names, usual_quantities
from dimsolve.quantities.quantity import Options, Quantity
from dimsolve.quantities.result import DIMENSION, Result
from dimsolve.quantities.solver import solve
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import Value, from_to, in_brief
from dimsolve.support.output import printable
from dimsolve.support.stopping import stop_text

# A figure that nobody asked for never holds up the others for long, and still less in a run with a time limit.
_SIDE_SECONDS = 2.0
_SIDE_SECONDS_UNDER_A_LIMIT = 0.5


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add(parser, *options.CLASS)
    add("--model", action="append", metavar="M", help=f"{options.quantity_help()}; may repeat (default: all that fit)")
    options.add(parser, *options.GAME, *options.SOLVING)
    levels = "levels of the tree in one formula, or 'whole', for sat and cpsat"
    add("--block-depth", type=options.number_or_text, metavar="N", help=levels)
    options.add(parser, *options.CLUSTER, *options.CERTIFICATE, "--json")


class _Solved(NamedTuple):
    """One result, with the time that it took and what its certificate proves."""

    result: Result
    seconds: float
    certified: dict[str, Any]


def run(args: argparse.Namespace) -> int:
    needs_table = args.upper or args.log or args.scheduler
    H = common.read_class(args) if needs_table else common.read_any_class(args)
    named = named_quantities(args, H)
    if not all(quantity.takes_rules for quantity in named):
        H = as_table(H)
    side_figures = [entry for entry in QUANTITIES if entry.is_side_figure and entry not in named]
    return solve_all(args, H, named, [quantity.file_word for quantity in named], side_figures)


def named_quantities(args: argparse.Namespace, H: AnyClass) -> list[Quantity]:
    """Return the quantities of `--model`, or else the models that fit the class and the flags."""
    if args.model:
        return Names().read_all(args.model)
    flags = options.values(args, "--offsets", "--gamma", "--list-size")
    return usual_quantities(H.is_multi_label, family=H.family, **flags)


def solve_all(
    args: argparse.Namespace,
    H: AnyClass,
    named: Sequence[Quantity],
    words: Sequence[str],
    side_figures: Sequence[Quantity] = (),
) -> int:
    """Solve, print and prove each quantity, and return the exit status. `words` tell their files apart."""
    proofs.check_certificate_options(args)
    given = options.solving_options(args)
    logs = proofs.for_each_model(given.log, words)
    paths = proofs.certificate_paths(args, words, logs)
    quantities = options.with_parameters(args, named, H)
    is_remote = options.any_given(args, "--scheduler")
    _check(H, quantities, given._replace(executor=Executor() if is_remote else None))  # one that runs nothing
    rows: list[_Solved] = []
    is_printed = False
    is_proved = True
    try:
        with runs.cluster(args) if is_remote or given.log else nullcontext() as executor:
            for quantity, log, path in zip(quantities, logs, paths, strict=True):
                begun = time.perf_counter()
                own = given._replace(executor=executor, log=log).only_for(quantity)
                result = args.stop.run(partial(solve, H, quantity, own, args.time_limit), Result)
                rows.append(_Solved(result, time.perf_counter() - begun, {}))
                if not args.json and (args.stop or len(rows) == len(quantities)):
                    _print(args, H, rows, list(_side_lines(args, H, side_figures, rows)))
                    is_printed = True
                elif path:  # a proof may take long, so the value never waits for it
                    proofs.tell(args, result)
                if path:
                    is_proved &= proofs.save_certificate(args, result, path, rows[-1].certified)
    finally:
        if args.json and rows:
            common.print_json(list(map(_as_json, rows)), indent=2)
        elif rows and not is_printed:
            _print(args, H, rows, [])
    return common.DONE if is_proved and all(row.result.exact for row in rows) else common.STOPPED


def _check(H: AnyClass, quantities: Sequence[Quantity], given: Options) -> None:
    """Check every quantity before the first is solved, and refuse an option that none of them uses."""
    for name in given.unused_by(quantities[0]):
        if all(name in given.unused_by(quantity) for quantity in quantities):
            raise InputError(f"{options.flag_for(name)} is not for {', '.join(q.name for q in quantities)}")
    for quantity in quantities:
        quantity.check_parameters()
        quantity.check(H)
        quantity.check_options(H, given.only_for(quantity))


def _side_lines(
    args: argparse.Namespace, H: AnyClass, side_figures: Sequence[Quantity], rows: Sequence[_Solved]
) -> Iterator[dict[str, Any]]:
    """Give each side figure that fits the class a short time, and yield its line of the table."""
    seconds = _SIDE_SECONDS if args.time_limit is None else min(args.time_limit, _SIDE_SECONDS_UNDER_A_LIMIT)
    quiet = Options(**options.values(args, "--memory-limit", "--threads"))
    for quantity in side_figures:
        if not args.stop and _fits(quantity, H):
            result = args.stop.run(partial(solve, H, quantity, quiet, seconds), Result)
            upper = min([result.upper, *(row.result.upper for row in rows if quantity.is_at_most(row.result))])
            yield {"name": result.game, "value": _value_text(result.lower, upper, result.stopped)}


def _fits(quantity: Quantity, H: AnyClass) -> bool:
    try:
        quantity.check(quantity.as_class(H))
    except InputError:
        return False
    return True


def _as_json(row: _Solved) -> dict[str, Any]:
    result = row.result
    keys = ("quantity", "model", "value", "lower", "upper", "exact", "counting_bound", "stopped", "engine")
    found = {key: getattr(result, key) for key in keys}
    if isinstance(result.lower, Fraction):
        found["decimal"] = float(result.lower) if result.exact else None
    if result.reason:
        found["reason"] = result.reason
    found |= common.parameters_as_json(result.evidence.parameters)
    return found | {"seconds": round(row.seconds, 4)} | row.certified


def _value_text(lower: Value, upper: Value, stopped: str | None) -> str:
    text = from_to(lower, upper)
    return text if lower == upper else f"{text} ({stop_text(stopped)})"


def _line(row: _Solved) -> dict[str, Any]:
    result = row.result
    has_decimal = result.exact and isinstance(result.value, Fraction)
    return {
        "name": result.game,
        "value": _value_text(result.lower, result.upper, result.stopped),
        "decimal": f"{float(result.value):.6f}" if has_decimal else None,
        "counting bound": None if result.counting_bound is None else in_brief(result.counting_bound, ceil),
        "engine": result.engine,
        "seconds": f"{row.seconds:.2f}",
    }


def _print(args: argparse.Namespace, H: AnyClass, rows: Sequence[_Solved], side_lines: list[dict[str, Any]]) -> None:
    """Print the class's summary and the table, without the columns that are empty."""
    lines = [*map(_line, rows), *side_lines]
    columns = [column for column in lines[0] if any(line.get(column) is not None for line in lines)]
    noun = "model" if all(row.result.quantity == DIMENSION for row in rows) else "quantity"
    print(f"{common.class_summary(H, args)}\n")
    cells = [["" if line.get(column) is None else line[column] for column in columns] for line in lines]
    common.print_table([noun, *columns[1:]], cells)
    for row in rows:
        if row.result.reason:
            print(f"\n{printable(row.result)}")
    sys.stdout.flush()

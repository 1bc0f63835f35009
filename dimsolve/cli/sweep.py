"""Tabulate quantities of a class over a grid of its parameters.

  dimsolve sweep intervals n=1..80 -o intervals.csv -o intervals.pdf
  dimsolve sweep intervals n=2..20:2 k=1,2 --model Ldim --model BLdim --time-limit 10 --log run.jsonl
  dimsolve sweep 'product(thresholds(n), intervals(n))' n=1..6
  dimsolve sweep thresholds n=1..20 lies=0..3 --certificates proofs
  dimsolve sweep mine.py:paths n=3..9 horizon=1..4 --model LDunknown
  dimsolve sweep mine.py:ramps n=4 k=0..3 --model 'mine.py:Near(k)'
  dimsolve sweep h3 horizon=1..8 --model LDset --model LDunknown --quantity minimax_regret -o regret.pdf
  dimsolve sweep examples/answers.csv horizon=1..3 --model LDunknown --quantity expected_mistakes

A cell that a limit stopped shows its bounds, as [lower, upper].
Exit status: 0 every cell is exact, 2 bad input or a failed cell, 3 a limit stopped a cell or its proof.
"""

import argparse
import math
import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from dimsolve.checker.checker import TABLE
from dimsolve.cli import options
from dimsolve.cli.common import BAD_INPUT, DONE, STOPPED, print_table, read_class, refuse_file_options
from dimsolve.cli.grid import read_grid
from dimsolve.cli.outputs import check_outputs, inputs
from dimsolve.cli.runs import run_options
from dimsolve.quantities.result import DIMENSION
from dimsolve.support.errors import InputError, in_points
from dimsolve.workbench.cell import point_text
from dimsolve.workbench.sweep_plan import RUN_PARAMETERS, read_names
from dimsolve.workbench.sweeping import known_kinds, sweep
from dimsolve.workbench.tables import Sweep, check_output, failures


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help="a named class, an expression, file.py:function, or a class file")
    add("grid", nargs="+", metavar="NAME=VALUES", help="such as n=1..80, n=10..50:10 or k=1,2,5")
    named = f"{options.quantity_help()}. An argument may be a NAME of the grid; repeatable (default: all that fit)"
    add("--model", action="append", metavar="M", help=named)
    add("--quantity", action="append", choices=known_kinds(), help=f"of each model; repeatable (default: {DIMENSION})")
    options.add(parser, *options.MODEL_PARAMETERS, *options.FILE, "--family")
    saves = "save the table (.csv, .tex) or the plot (.pdf, .png, .svg); repeatable"
    add("-o", "--output", action="append", default=[], metavar="FILE", help=saves)
    add("--x", metavar="NAME", help="the plot's axis (default: the parameter with the most values)")
    add("--width", type=options.points, metavar="W", help="of the plot on the page, such as 240pt or 8.5cm")
    add("--certificates", metavar="DIR", help="save each cell's proofs, their table and the checker")
    options.add(parser, "--latex-names", *options.LONG_RUN)


def run(args: argparse.Namespace) -> int:
    grid = read_grid(args.grid)
    if args.x is not None and args.x not in grid:
        raise InputError(f"--x {args.x}: the parameters are {', '.join(grid)}")
    for path in args.output:
        check_output(path)
    if args.width is not None:
        in_points(args.width, "--width", 100)
    table_of_proofs = args.certificates and os.path.join(args.certificates, TABLE)
    check_outputs(args.output, [*inputs(args), args.log, table_of_proofs])
    # A grid with a parameter of a class names that class, whatever files there are.
    in_names = {word for name in read_names(args.model or (), grid) for word in name.words}
    for word in in_names & grid.keys():  # as it is read in the name itself
        grid[word] = (math.inf if value == "inf" else value for value in grid[word])
    is_file = os.path.isfile(args.source) and grid.keys() <= {*RUN_PARAMETERS, *in_names}
    if not is_file:
        refuse_file_options(args)
    source = read_class(args) if is_file else args.source
    given = options.values(args, "--gamma", "--list-size", "--lies", "--certificates")
    with run_options(args) as shared:
        work = partial(sweep, source, grid, args.model, quantities=args.quantity or DIMENSION, **given, **shared)
        found: Sweep = args.stop.run(work, Sweep)
    if is_file:
        found = replace(found, title=args.source)
    with ExitStack() as steps:  # last in, first out: the files come first, and one that fails stops no other step
        steps.callback(_print, found)
        if any(cell.lower is not None for cell in found.cells):  # a run in which nothing worked replaces no table
            style = options.values(args, "--x", "--width", "--latex-names")
            for path in reversed(args.output):
                steps.callback(found.save, args.stop.output(path), **style)
    if args.certificates and any(cell.proved is not None for cell in found.cells):
        command = shlex.join(["python", os.path.join(args.certificates, "checker.py"), args.certificates])
        print(f"saved the proofs; to check them: {command}")
    for cell in found.cells:
        if cell.proved is False:
            print(f"dimsolve: {cell.model} at {point_text(cell.parameters)} is only partly proved", file=sys.stderr)
    if any(cell.error for cell in found.cells):
        return BAD_INPUT
    return STOPPED if any(cell.stopped or cell.proved is False for cell in found.cells) else DONE


def _print(found: Sweep) -> None:
    header, *rows = found.table()
    print_table(header, rows)
    for line in _rises(found):
        print(line)
    for line in failures(found):
        print(f"dimsolve: error: {line}", file=sys.stderr)


def _rises(found: Sweep) -> Iterator[str]:
    """Say where each model steps up along the one parameter that varies. A closed form is guessed from that."""
    varying = [name for name in found.parameters if len({str(cell.parameters[name]) for cell in found.cells}) > 1]
    if len(varying) != 1:
        return
    for model, game in zip(found.models, found.games, strict=True):
        points = [cell.parameters[varying[0]] for cell in found.cells if cell.model == model]
        values = [cell.value for cell in found.cells if cell.model == model and isinstance(cell.value, int)]
        whole = type(points[0]) is int and points == list(range(points[0], points[0] + len(values)))
        if whole and values == sorted(values) and values[0] < values[-1]:
            levels = sorted(set(values))
            firsts = ", ".join(str(points[values.index(level)]) for level in levels)
            yield f"{game} is first {', '.join(map(str, levels))} at {varying[0]} = {firsts}"

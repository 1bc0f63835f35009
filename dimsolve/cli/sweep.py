"""Tabulate quantities of a class over a grid of its parameters.

  dimsolve sweep intervals n=1..80 -o intervals.csv -o intervals.pdf
  dimsolve sweep intervals n=2..20:2 k=1,2 --model Ldim --model BLdim --time-limit 10 --log run.jsonl
  dimsolve sweep mine.py:duels n=2..9 --claim 'LDunknown == floor(log2(n))' --certificates proofs
  dimsolve sweep mine.py:duels n=2..9 --column 'gap=LDunknown - LDknown' --show n,gap -o gap.tex
  dimsolve sweep intervals n=1..40 --column 'halving=log2(hypotheses)' --log-x -o intervals.pdf
  dimsolve sweep 'product(thresholds(n), intervals(n))' n=1..6
  dimsolve sweep thresholds n=1..20 lies=0..3 --certificates proofs
  dimsolve sweep mine.py:paths n=3..9 horizon=1..4 --model LDunknown
  dimsolve sweep mine.py:ramps n=4 k=0..3 --model 'mine.py:Near(k)'
  dimsolve sweep h3 horizon=1..8 --model LDset --model LDunknown --quantity minimax_regret -o regret.pdf
  dimsolve sweep examples/answers.csv horizon=1..3 --model LDunknown --quantity expected_mistakes

A cell that a limit stopped shows its bounds, as [lower, upper].
Exit status: 0 every cell is exact, 2 bad input or a failed cell, 3 a limit stopped a cell or its proof.
With --claim: 0 it holds at every point, 1 it has a counterexample, 3 a point or its proof stays open.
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
from itertools import takewhile

from dimsolve.checker.checker import CLAIMS, TABLE
from dimsolve.cli import options
from dimsolve.cli.common import (
    BAD_INPUT,
    DONE,
    INVALID,
    STOPPED,
    fits_the_terminal,
    print_in_blocks,
    read_class,
    refuse_file_options,
)
from dimsolve.cli.grid import read_grid, split_at_commas
from dimsolve.cli.outputs import check_outputs, inputs
from dimsolve.cli.runs import run_options
from dimsolve.quantities.names import Names
from dimsolve.quantities.result import DIMENSION
from dimsolve.support.errors import InputError, in_points, whole_number
from dimsolve.workbench.cell import point_text
from dimsolve.workbench.layout import Layout
from dimsolve.workbench.sweep_plan import RUN_PARAMETERS, NameInGrid
from dimsolve.workbench.sweeping import known_kinds, read_columns, sweep
from dimsolve.workbench.tables import MOST_DECIMALS, Sweep, check_output, failures


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help="a named class, an expression, file.py:function, or a class file")
    add("grid", nargs="+", metavar="NAME=VALUES", help="such as n=1..80, n=10..50:10 or k=1,2,5")
    named = f"{options.quantity_help()}. An argument may be a NAME of the grid; repeatable (default: all that fit)"
    add("--model", action="append", metavar="M", help=named)
    add("--quantity", action="append", choices=known_kinds(), help=f"of each model; repeatable (default: {DIMENSION})")
    computed = "of quantities, sizes, parameters and earlier columns, or file.py:function; repeatable"
    add("--column", action="append", default=[], metavar="NAME=EXPRESSION", help=computed)
    add("--claim", action="append", metavar="CONDITION", help="to test at every point; several must all hold")
    add("--show", action="append", metavar="NAME,...", help="the columns to print, typeset and plot; a CSV has all")
    add("--decimals", type=int, metavar="N", help="round fractions, but for a CSV")
    options.add(parser, *options.MODEL_PARAMETERS, *options.FILE, "--family")
    saves = "save the table (.csv, .tex) or the plot (.pdf, .png, .svg); repeatable"
    add("-o", "--output", action="append", default=[], metavar="FILE", help=saves)
    add("--x", metavar="NAME", help="the column on the plot's axis (default: the parameter with the most values)")
    add("--log-x", action="store_true", help="make that axis logarithmic")
    add("--log-y", action="store_true", help="make the axis of the values logarithmic")
    add("--width", type=options.points, metavar="W", help="of a plot or a .tex table, such as 229pt or 8.5cm")
    add("--certificates", metavar="DIR", help="save each cell's proofs, their table and the checker")
    options.add(parser, "--latex-names", *options.LONG_RUN)


def run(args: argparse.Namespace) -> int:
    grid = read_grid(args.grid)
    columns = _read_columns(args.column)
    claims = args.claim or []
    claim = " and ".join(f"({text})" for text in claims) if len(claims) > 1 else next(iter(claims), None)
    fixed = options.values(args, *options.MODEL_PARAMETERS)
    chosen, computing, in_names = read_columns(args.model, columns, claim, grid, fixed)
    shown = args.show and [name for text in args.show for name in split_at_commas(text)]
    _check_outputs(args, shown or [], [*grid, *columns], [*(chosen or ()), *computing.needed])
    for word in in_names & grid.keys():  # as it is read in the name itself
        grid[word] = (math.inf if value == "inf" else value for value in grid[word])
    # A grid with a parameter of a class names that class, whatever files there are.
    is_file = os.path.isfile(args.source) and grid.keys() <= {*RUN_PARAMETERS, *in_names}
    if not is_file:
        refuse_file_options(args)
    source = read_class(args) if is_file else args.source
    given = options.values(args, "--gamma", "--list-size", "--lies", "--certificates")
    given |= {"quantities": args.quantity or DIMENSION, "columns": columns, "claim": claim}
    with run_options(args) as shared:
        found: Sweep = args.stop.run(partial(sweep, source, grid, args.model, **given, **shared), Sweep)
    if is_file:
        found = replace(found, title=args.source)
    try:
        found = found.showing(shown, decimals=args.decimals)
    finally:  # a column that is misspelt loses no work
        _save_and_print(args, found)
    return _status(args, found)


def _read_columns(words: list[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for word in words:
        name, _, text = (part.strip() for part in word.partition("="))
        if not name.isidentifier() or not text or text.startswith("="):
            raise InputError(f"--column {word!r} is not a name with its expression, such as 'gap=LDknown - LDset'")
        if name in columns:
            raise InputError(f"the column {name} is given twice")
        columns[name] = text
    return columns


def _check_outputs(args: argparse.Namespace, shown: list[str], words: list[str], names: list[NameInGrid]) -> None:
    """Refuse, before any work, a file that cannot be written, or a column that the table cannot have."""
    known = [*words, "hypotheses", "instances", *(name.text for name in names)]
    first_words = {_first_word(name) for name in (*known, "|H|", "|X|")}
    for flag, name in (*(("--show", name) for name in shown), ("--x", args.x)):
        if name is not None and _first_word(name) not in first_words and not Names().knows(_first_word(name)):
            raise InputError(f"{flag} {name}: there is no such column; name a quantity, or one of {', '.join(known)}")
    if args.decimals is not None:
        whole_number(args.decimals, "--decimals", most=MOST_DECIMALS)
    for path in args.output:
        check_output(path)
    if args.width is not None:
        in_points(args.width, "--width", 100)
    of_the_proofs = [os.path.join(args.certificates, name) for name in (TABLE, CLAIMS)] if args.certificates else []
    check_outputs(args.output, [*inputs(args), args.log, *of_the_proofs])


def _first_word(name: str) -> str:
    return name.partition("(")[0].strip().lower()


def _save_and_print(args: argparse.Namespace, found: Sweep) -> None:
    with ExitStack() as steps:  # last in, first out: the files come first, and one that fails stops no other step
        steps.callback(_print, found)
        if any(cell.seconds is not None for cell in found.cells):  # a run in which nothing worked replaces no table
            style = options.values(args, "--x", "--log-x", "--log-y", "--width", "--latex-names")
            for path in reversed(args.output):
                steps.callback(found.save, args.stop.output(path), **style)


def _status(args: argparse.Namespace, found: Sweep) -> int:
    """Say what the proofs lack, and return the exit status."""
    if args.certificates and any(cell.proved is not None for cell in found.cells):
        command = ["python", os.path.join(args.certificates, "checker.py"), args.certificates]
        if found._has_wired_tree:
            command = ["dimsolve", "verify", args.certificates, "--class", args.source]
        print(f"saved the proofs; to check them: {shlex.join(command)}")
    for cell in found.cells:
        if cell.proved is False:
            print(f"dimsolve: {cell.model} at {point_text(cell.parameters)} is only partly proved", file=sys.stderr)
    claim = found.claim
    if claim is not None and claim.holds is not None and claim.proved is False:
        print("dimsolve: the proofs in the folder do not settle the claim", file=sys.stderr)
    if claim is not None and claim.holds is False:
        return INVALID
    if any(cell.error for cell in found.cells):
        return BAD_INPUT
    if claim is not None:
        return DONE if claim.holds and claim.proved is not False else STOPPED
    return STOPPED if any(cell.stopped or cell.proved is False for cell in found.cells) else DONE


def _print(found: Sweep) -> None:
    """Print the table. In a narrow terminal it has short headings, and then goes in blocks of columns."""
    layout = found._layout()
    short = not fits_the_terminal(layout.grid())
    repeated = len(list(takewhile(lambda column: column.is_parameter, layout.shown)))
    print_in_blocks(layout.grid(short), repeated)
    for line in (*layout.notes(short), *_rises(found, layout)):
        print(line)
    for line in failures(found):
        print(f"dimsolve: error: {line}", file=sys.stderr)
    if found.claim is not None:
        print(found.claim)


def _rises(found: Sweep, layout: Layout) -> Iterator[str]:
    """Say where each model steps up along the one parameter that varies. A closed form is guessed from that."""
    varying = [name for name in found.parameters if len({str(cell.parameters[name]) for cell in found.cells}) > 1]
    if len(varying) != 1:
        return
    for column in layout.shown:
        if not column.has_cells or column.heading.is_curve:
            continue
        game = column.heading.in_full
        points = [cell.parameters[varying[0]] for cell in column.entries]
        values = [cell.value for cell in column.entries if isinstance(cell.value, int)]
        whole = type(points[0]) is int and points == list(range(points[0], points[0] + len(values)))
        if whole and values == sorted(values) and values[0] < values[-1]:
            levels = sorted(set(values))
            firsts = ", ".join(str(points[values.index(level)]) for level in levels)
            yield f"{game} is first {', '.join(map(str, levels))} at {varying[0]} = {firsts}"

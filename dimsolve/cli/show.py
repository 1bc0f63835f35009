"""Print a class as a table, or save it for a paper or as a class file.

examples:
  dimsolve show examples/answers.csv
  dimsolve show 'mine.py:paths(8)' --max-columns 20
  dimsolve show core.json -o core.tex --latex-names
"""

import argparse
from pathlib import Path

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.views import COLUMNS, ROWS, View
from dimsolve.cli import common, options
from dimsolve.cli.outputs import check_outputs, inputs
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.output import printable, replacing


def configure(parser: argparse.ArgumentParser) -> None:
    options.add(parser, *options.CLASS)
    add_view_options(parser)


def add_view_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    saves = "save the class as a LaTeX table (.tex) or a class file (.json, .csv, .tsv); repeatable"
    add("-o", "--output", action="append", default=[], metavar="OUT", help=saves)
    add("--max-rows", type=int, default=ROWS, metavar="N", help=f"hypotheses to print or typeset (default: {ROWS})")
    add("--max-columns", type=int, default=COLUMNS, metavar="N", help=f"instances likewise (default: {COLUMNS})")
    options.add(parser, "--latex-names")


def check_view_options(args: argparse.Namespace) -> None:
    whole_number(args.max_rows, "--max-rows", 1)
    whole_number(args.max_columns, "--max-columns", 1)
    for path in args.output:
        if Path(path).suffix.lower() not in (".tex", ".json", ".csv", ".tsv"):
            raise InputError(f"cannot write {path}: a table ends in .tex, and a class file in .json, .csv or .tsv")
    tables = [path for path in args.output if Path(path).suffix.lower() == ".tex"]
    check_outputs(tables, inputs(args), classes=[path for path in args.output if path not in tables])


def print_class(view: View) -> None:
    header, *rows = view.grid()
    common.print_table(header, rows)
    for note in view.notes():
        print(printable(note))


def save_class(H: HypothesisClass, args: argparse.Namespace) -> None:
    """Write the class to each output."""
    for path in map(args.stop.output, args.output):
        if path.suffix.lower() == ".tex":
            with replacing(path) as scratch:
                scratch.write_text(View(H, args.max_rows, args.max_columns).latex(args.latex_names), "utf-8")
        else:
            H.save(path)


def run(args: argparse.Namespace) -> int:
    check_view_options(args)
    H = common.read_class(args)
    print(f"{common.class_summary(H, args)}\n")
    print_class(View(H, args.max_rows, args.max_columns))
    save_class(H, args)
    return common.DONE

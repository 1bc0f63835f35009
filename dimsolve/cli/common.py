"""What the commands share: exit statuses, reading the class, and printing."""

import argparse
import json
import os
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import inf
from typing import Any

from dimsolve.classes.formats.json_values import sets_to_json
from dimsolve.classes.hypothesis_class import AnyClass, HypothesisClass, as_table
from dimsolve.cli import options
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import in_full
from dimsolve.support.grids import column_widths
from dimsolve.support.output import printable

DONE = 0
INVALID = 1
BAD_INPUT = 2
STOPPED = 3

_GAP = 3  # between the columns of a table


def describes_class(args: argparse.Namespace) -> bool:
    """Say whether any flag tells how to read a class."""
    return options.any_given(args, *options.FILE, "--family")


def refuse_file_options(args: argparse.Namespace) -> None:
    """Refuse the flags of a file, for a sweep's source that is none. It may still have a family."""
    if options.any_given(args, *options.FILE):
        raise InputError(f"--as, --transpose and their like describe a class file, and {args.source} is none")


def read_class(args: argparse.Namespace) -> HypothesisClass:
    """Read the class that the arguments name, as a table."""
    return as_table(read_any_class(args))


def read_any_class(args: argparse.Namespace) -> AnyClass:
    """Read the class that the arguments name, with its family. It may be given by a rule."""
    from dimsolve.classes.io.sources import resolve

    return resolve(args.source, **options.values(args, *options.FILE, "--family"))


def _read_as(args: argparse.Namespace) -> str:
    """Say in a few words how `read_class` took its source."""
    from dimsolve.classes.io.array_file import ARRAY_SUFFIXES
    from dimsolve.classes.io.expressions import own_names
    from dimsolve.classes.io.graph_file import GRAPH_SUFFIXES
    from dimsolve.classes.io.sources import names_a_file
    from dimsolve.classes.io.text_file import suffix_of

    suffix = suffix_of(args.source)
    form = args.form or ("matrix" if suffix in ARRAY_SUFFIXES else "table")
    neighbourhoods = f"{'closed' if args.closed else 'open'} neighbourhoods"
    if not names_a_file(args.source):
        words = ["your own class" if own_names(args.source) else "a named class"]
    elif suffix in GRAPH_SUFFIXES:
        words = ["read as a graph", neighbourhoods]
    elif form == "edges":
        words = ["read as edges", "directed" if args.directed else "undirected", neighbourhoods]
    else:
        words = [f"read as {form}", neighbourhoods] if args.closed else [f"read as {form}"]
    return ", ".join([*words, "transposed"] if args.transpose else words)


def class_summary(H: AnyClass, args: argparse.Namespace) -> str:
    """Describe the class in one line. It is printed above a table of values, so that a misread file shows."""
    if not isinstance(H, HypothesisClass):
        return repr(H)[1:-1]
    repeats = f" ({H.table.distinct:,} distinct)" if H.table.distinct < len(H) else ""
    gaps = f", undefined cells: {(H.table.codes == H.table.cells.index(())).sum():,}" if H.is_partial else ""
    sizes = f"hypotheses: {len(H):,}{repeats}, instances: {len(H.instances):,}, labels: {len(H.labels):,}{gaps}"
    return f"{sizes} ({_read_as(args)})"


def parameters_as_json(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Return a game's parameters for a JSON object."""
    found = dict(parameters)
    if "gamma" in found:
        found["gamma"] = str(found["gamma"])
    if "family" in found:
        found["family"] = sets_to_json(found["family"])
    return found


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. Cells are plain text, never markup, and none is cut short."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in header:
        table.add_column(Text(title), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(item)) for item in row))
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)


def fits_the_terminal(grid: Sequence[Sequence[str]]) -> bool:
    """Say whether `print_table` can print a table without folding a cell. A pipe takes any, unless COLUMNS is set."""
    if not sys.stdout.isatty() and "COLUMNS" not in os.environ:
        return True
    widths = column_widths(grid)
    return sum(widths) + _GAP * (len(widths) - 1) <= shutil.get_terminal_size().columns


def print_in_blocks(grid: Sequence[Sequence[str]], repeated: int) -> None:
    """Print a table in as many blocks as the terminal needs. Each starts with the first `repeated` columns."""
    columns = list(zip(*grid, strict=True))
    blocks = [columns[: repeated + 1]]
    for column in columns[repeated + 1 :]:
        if fits_the_terminal(list(zip(*blocks[-1], column, strict=True))):
            blocks[-1].append(column)
        else:
            blocks.append([*columns[:repeated], column])
    for i, block in enumerate(blocks):
        header, *rows = zip(*block, strict=True)
        print(end="\n" if i else "")
        print_table(header, rows)


def print_json(data: Any, indent: int | None = None) -> None:
    """Print JSON in which a fraction is text such as "1/3", and infinity is "inf"."""

    def exact(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: exact(value) for key, value in item.items()}
        if isinstance(item, list | tuple):
            return list(map(exact, item))
        return in_full(item) if isinstance(item, Fraction) or item in (inf, -inf) else item

    print(json.dumps(exact(data), indent=indent))

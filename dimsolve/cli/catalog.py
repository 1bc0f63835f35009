"""List the named classes and families, describe one with its known values, or count what a class holds.

examples:
  dimsolve catalog
  dimsolve catalog intervals
  dimsolve catalog 'intervals(20, k=2)'

To save a class as a file, use `dimsolve show CLASS -o FILE`.
"""

import argparse
import inspect
import json
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from dimsolve.classes.catalog import CATALOG
from dimsolve.classes.io.expressions import usage
from dimsolve.classes.io.sources import named_families
from dimsolve.cli import options
from dimsolve.cli.common import DONE, describes_class, print_table, read_class
from dimsolve.support.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", metavar="NAME", help="a name to describe, or a class or file to build")
    options.add(parser, *options.FILE, "--family")


def _description(function: Callable[..., Any]) -> str:
    return (inspect.getdoc(function) or "").partition("\n\n>>>")[0]


def known_table(entry: dict[str, Any]) -> list[list[Any]]:
    """Return a header, and a row for each run of sizes with the same values."""
    rows = [
        [f"{first}..{last}" if first < last else first, *("–" if value is None else value for value in values)]
        for first, last, *values in entry["rows"]
    ]
    table = [["n", *entry["models"]], *rows]
    has_size = not entry["call"].endswith("()")
    return table if has_size else [row[1:] for row in table]


def _print_known(name: str) -> None:
    """Print the record of a class's proved values. No solver reads it."""
    known = json.loads(files("dimsolve.classes.catalog").joinpath("known_values.json").read_text("utf-8"))
    for entry in known.get(name, ()):
        print(f"\nProved values of {entry['call']}:\n")
        header, *rows = known_table(entry)
        print_table(header, rows)
        print("", *entry["forms"], "To prove them again:", *(f"  {command}" for command in entry["commands"]), sep="\n")


def run(args: argparse.Namespace) -> int:
    families = named_families(())
    named = {**CATALOG, **families}
    builds = describes_class(args)
    if args.source is None:
        if builds:
            raise InputError("name a class, as in: dimsolve catalog 'thresholds(8)'")
        for title, entries in (("class", CATALOG), ("family (--family)", families)):
            rows = [(usage(name, entry), _description(entry).partition("\n")[0]) for name, entry in entries.items()]
            print_table([title, "what it is"], rows)
            print()
    elif not builds and args.source.replace("-", "_") in named:
        entry = named[args.source.replace("-", "_")]
        print(f"{usage(entry.__name__, entry)}\n\n{_description(entry)}")
        _print_known(entry.__name__)
    else:
        H = read_class(args)
        sizes = {"hypotheses": len(H), "distinct": H.table.distinct, "instances": len(H.instances)}
        sizes |= {"labels": len(H.labels), "sets in the family": len(H.family or ())}
        print_table(list(sizes), [list(sizes.values())])
    return DONE

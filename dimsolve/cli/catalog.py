"""List the named classes and families, describe one, or save a class as a file.

examples:
  dimsolve catalog
  dimsolve catalog intervals
  dimsolve catalog 'intervals(20, k=2)' --output intervals.csv
  dimsolve catalog table.csv --family 'hamming(q=2)' --output table.json
"""

import argparse
import inspect
from collections.abc import Callable
from typing import Any

from dimsolve.classes.catalog import CATALOG
from dimsolve.classes.sources import named_families, usage
from dimsolve.cli.common import DONE, add_reading_options, describes_class, print_table, read_class
from dimsolve.support.errors import InputError
from dimsolve.support.output import check_writable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", metavar="NAME", help="a name to describe, or a class or file to build")
    add_reading_options(parser)
    parser.add_argument("-o", "--output", metavar="OUT", help="write the class as .csv, .tsv or .json")


def _description(function: Callable[..., Any]) -> str:
    return (inspect.getdoc(function) or "").partition("\n\n>>>")[0]


def run(args: argparse.Namespace) -> int:
    families = named_families(())
    builds = args.output is not None or describes_class(args)
    if args.source is None:
        if builds:
            raise InputError("name a class, as in: dimsolve catalog 'thresholds(8)' --output thresholds.csv")
        for title, entries in (("class", CATALOG), ("family (--family)", families)):
            rows = [(usage(name, entry), _description(entry).partition("\n")[0]) for name, entry in entries.items()]
            print_table([title, "what it is"], rows)
            print()
    elif not builds and (entry := {**CATALOG, **families}.get(args.source.replace("-", "_"))):
        print(f"{usage(entry.__name__, entry)}\n\n{_description(entry)}")
    else:
        if args.output is not None:
            check_writable(args.output)
        H = read_class(args)
        if args.output is not None:
            H.save(args.output)
        sizes = {"hypotheses": len(H), "distinct": H.table.distinct, "instances": len(H.instances)}
        sizes |= {"labels": len(H.labels), "sets in the family": len(H.family or ())}
        print_table(list(sizes), [list(sizes.values())])
    return DONE

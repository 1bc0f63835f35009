"""What the commands share: exit statuses, the options that pose a problem, and tables."""

import argparse
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from dimsolve.classes.hypothesis_class import AnyClass, HypothesisClass, as_table
from dimsolve.classes.io.json_file import sets_to_json
from dimsolve.classes.io.reading import FORMS
from dimsolve.games.models.built_in import MODELS, find_model, owners
from dimsolve.games.problem import Problem
from dimsolve.quantities.solver import ENGINES
from dimsolve.support.errors import InputError
from dimsolve.support.output import printable

DONE, INVALID, BAD_INPUT, STOPPED = 0, 1, 2, 3

MODEL_HELP = f"one of {', '.join(MODELS)}, or your own as file.py:Class"
CLASS_HELP = "a class file, a named class such as 'thresholds(8)', or your own as 'mine.py:f(8)'"
GAME_OPTIONS = ("gamma", "list_size", "lies", "offsets", "family")

_READING = ("form", "columns", "closed", "directed", "transpose", "bare", "undefined", "empty", "family")


def add_class_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="CLASS", help=CLASS_HELP)
    add_reading_options(parser)


def add_reading_options(parser: argparse.ArgumentParser, family: bool = True) -> None:
    forms = "; ".join(f"{form}, if {meaning}" for form, meaning in FORMS.items())
    parser.add_argument(
        "--as",
        dest="form",
        choices=FORMS,
        help=f"what the file holds: {forms} (default: a table, if the file shows that it is one). "
        "table also lists a class given by a rule",
    )
    parser.add_argument(
        "--columns", metavar="H,X,Y", help="of a record (H,X if H contains X), or U,V of an edge: by name, or from 1"
    )
    parser.add_argument("--closed", action="store_true", help="each vertex of a graph is in its own neighbourhood")
    parser.add_argument(
        "--directed", action="store_true", help="with --as edges, a hypothesis is a vertex's successors"
    )
    parser.add_argument("--transpose", action="store_true", help="hypotheses are in columns")
    parser.add_argument(
        "--bare", action="store_true", help="like --as matrix, but refuses what may be edges or records"
    )
    parser.add_argument("--undefined", metavar="MARK", help="cells that hold this mark are undefined: a partial class")
    parser.add_argument("--empty", metavar="LABEL", help="what an empty cell holds; for undefined, give --undefined ''")
    if family:
        parser.add_argument(
            "--family",
            metavar="F",
            help="the sets that may be revealed, for SLdim and MSdim: a named family such as singletons, sets such as "
            "'a|b,b|c', or a file (default: the class's own)",
        )


def describes_class(args: argparse.Namespace) -> bool:
    return any(getattr(args, name) not in (None, False) for name in _READING)


def refuse_file_options(args: argparse.Namespace) -> None:
    """For a sweep's source that is no file. It may still have a family."""
    if any(getattr(args, name) not in (None, False) for name in _READING if name != "family"):
        raise InputError(f"--as, --transpose and their like describe a class file, and {args.source} is none")


def read_class(args: argparse.Namespace) -> HypothesisClass:
    """The class that `add_class_options` names, as a table."""
    return as_table(read_any_class(args))


def read_any_class(args: argparse.Namespace) -> AnyClass:
    """The class that `add_class_options` names, with its family. It may be given by a rule."""
    from dimsolve.classes.io.sources import resolve

    return resolve(args.source, **{name: getattr(args, name) for name in _READING})


def _read_as(args: argparse.Namespace) -> str:
    """How `read_class` took its source, in a few words."""
    from dimsolve.classes.io.array_file import ARRAY_SUFFIXES
    from dimsolve.classes.io.expressions import own_names
    from dimsolve.classes.io.graph_file import GRAPH_SUFFIXES
    from dimsolve.classes.io.sources import names_a_file
    from dimsolve.classes.io.text_file import suffix_of

    suffix = suffix_of(args.source)
    form = args.form or ("matrix" if args.bare or suffix in ARRAY_SUFFIXES else "table")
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
    """Printed above a table of values, so that a misread file shows."""
    if not isinstance(H, HypothesisClass):
        return repr(H)[1:-1]
    repeats = f" ({H.table.distinct:,} distinct)" if H.table.distinct < len(H) else ""
    gaps = f", undefined cells: {(H.table.codes == H.table.cells.index(())).sum():,}" if H.is_partial else ""
    sizes = f"hypotheses: {len(H):,}{repeats}, instances: {len(H.instances):,}, labels: {len(H.labels):,}{gaps}"
    return f"{sizes} ({_read_as(args)})"


def add_model_parameters(parser: argparse.ArgumentParser, *, without: Sequence[str] = ()) -> None:
    parser.add_argument("--list-size", type=int, metavar="M", help="the labels in each prediction of ListLdim")
    if "gamma" not in without:
        parser.add_argument("--gamma", metavar="G", help="the exact scale of MSdim, such as 1/3")
    if "lies" not in without:
        parser.add_argument("--lies", type=int, metavar="K", help=f"the most wrong labels, for {owners('lies')}")


def add_game_options(parser: argparse.ArgumentParser, *, for_formula: bool = False) -> None:
    add_model_parameters(parser, without=("gamma", "lies") if for_formula else ())
    parser.add_argument("--offsets", type=_offsets, metavar="N,N,...", help="mistakes so far per row, for LDunknown")
    parser.add_argument("--horizon", type=int, metavar="T", help="the number of rounds")


def game_options(args: argparse.Namespace, models: Sequence[object]) -> list[dict[str, Any]]:
    """For each model, the options of `add_game_options` that belong to it. One that belongs to none is refused."""
    found = [find_model(model) for model in models]
    given = {name: value for name in GAME_OPTIONS if (value := getattr(args, name, None)) is not None}
    for option in given:
        if not any(option in model.options for model in found):
            raise InputError(
                f"--{option.replace('_', '-')} belongs to {owners(option)}, not to {', '.join(m.name for m in found)}"
            )
    given.pop("family", None)  # it is the class's by now
    return [{"horizon": args.horizon} | {k: v for k, v in given.items() if k in model.options} for model in found]


def game_as_json(problem: Problem[Any]) -> dict[str, Any]:
    """Return the parameters that a game has, for a JSON object."""
    model = problem.model
    parameters = {
        "gamma": None if model.gamma is None else str(model.gamma),
        "list_size": model.list_size,
        "lies": model.lies or None,
        "horizon": problem.horizon,
        "offsets": problem.offsets,
        "family": model.family and sets_to_json(model.family),
    }
    return {name: value for name, value in parameters.items() if value is not None}


def add_engine(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--engine", default="auto", choices=ENGINES, help="default: auto, the fastest installed")


def add_engine_options(parser: argparse.ArgumentParser) -> None:
    add_engine(parser)
    add_limits(parser)
    parser.add_argument("--threads", type=int, metavar="N", help="default: every core")


def add_limits(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--time-limit", type=float, metavar="S", help="seconds for each model")
    parser.add_argument(
        "--memory-limit",
        type=byte_count,
        metavar="SIZE",
        help="such as 500MB (default: 2GiB, or a third of the memory)",
    )


def engine_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("engine", "time_limit", "memory_limit", "threads")}


def byte_count(text: str) -> int:
    found = re.fullmatch(r"(\d{1,30}(?:\.\d*)?)\s*(?:([kmgt])(i?))?b?", text.strip().lower())
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 500MB or 2GiB")
    return int(float(found[1]) * (1024 if found[3] else 1000) ** " kmgt".index(found[2] or " "))


def points(text: str) -> float:
    """A length on the page, in TeX's points."""
    if not (found := re.fullmatch(r"(\d{1,9}(?:\.\d*)?)\s*(pt|mm|cm|in|)", text.strip())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a length such as 240pt, 8.5cm or 3.3in")
    return float(found[1]) * {"mm": 72.27 / 25.4, "cm": 72.27 / 2.54, "in": 72.27}.get(found[2], 1)


def _offsets(text: str) -> list[int]:
    try:
        return [int(word) for word in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of whole numbers such as 1,0,0") from None


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are plain text, never markup, and none is cut short."""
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

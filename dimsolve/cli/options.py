"""The flags that several commands share, and what they turn into."""

import argparse
import re
from collections.abc import Sequence
from typing import Any

from dimsolve.classes.formats.reading import FORMS
from dimsolve.classes.hypothesis_class import AnyClass
from dimsolve.engines.base import ENGINES
from dimsolve.games.models.built_in import MODELS, owners
from dimsolve.games.problem import PARAMETERS
from dimsolve.quantities.names import listed_names
from dimsolve.quantities.quantity import Options, Quantity
from dimsolve.support.errors import InputError

GAME_HELP = f"one of {', '.join(MODELS)}, with any parameters as in 'ListLdim(2)'; or your own as 'file.py:Class(1)'"


def quantity_help() -> str:
    return f"one of {listed_names()}, with any parameters as in 'ListLdim(2)'; or your own model as 'file.py:Class(1)'"


def byte_count(text: str) -> int:
    """Read a size such as 500MB or 2GiB."""
    found = re.fullmatch(r"(\d{1,30}(?:\.\d*)?)\s*(?:([kmgt])(i?))?b?", text.strip().lower())
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 500MB or 2GiB")
    number, prefix, is_binary = found.groups()
    power = "kmgt".index(prefix) + 1 if prefix else 0
    return int(float(number) * (1024 if is_binary else 1000) ** power)


def points(text: str) -> float:
    """Read a length on the page, in TeX's points."""
    found = re.fullmatch(r"(\d{1,9}(?:\.\d*)?)\s*(pt|mm|cm|in|)", text.strip())
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not a length such as 229pt, 8.5cm or 3.3in")
    return float(found[1]) * {"mm": 72.27 / 25.4, "cm": 72.27 / 2.54, "in": 72.27}.get(found[2], 1)


def number_or_text(text: str) -> int | str:
    """Read a whole number, and leave anything else for the library to read or refuse."""
    try:
        return int(text)
    except ValueError:
        return text


def _offsets(text: str) -> list[int]:
    try:
        return [int(word) for word in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of whole numbers such as 1,0,0") from None


def _value(metavar: str, meaning: str, read: Any = str) -> dict[str, Any]:
    return {"metavar": metavar, "help": meaning, "type": read}


def _switch(meaning: str) -> dict[str, Any]:
    return {"action": "store_true", "help": meaning}


_FORMS = "; ".join(f"{form}, if {meaning}" for form, meaning in FORMS.items())

_SHARED: dict[str, dict[str, Any]] = {
    "source": _value("CLASS", "a class file, a named class such as 'thresholds(8)', or your own as 'mine.py:f(8)'"),
    "--as": {
        "dest": "form",
        "choices": FORMS,
        "help": f"what the file holds: {_FORMS} (default: a table, if the file shows that it is one). "
        "table also lists a class given by a rule",
    },
    "--columns": _value("H,X,Y", "of a record (H,X if H contains X), or U,V of an edge: by name, or from 1"),
    "--closed": _switch("each vertex of a graph is in its own neighbourhood"),
    "--directed": _switch("with --as edges, a hypothesis is a vertex's successors"),
    "--transpose": _switch("hypotheses are in columns"),
    "--undefined": _value("MARK", "cells that hold this mark are undefined: a partial class"),
    "--empty": _value("LABEL", "what an empty cell holds; for undefined, give --undefined ''"),
    "--family": _value(
        "F",
        f"the sets that may be revealed, for {owners('family')}: a named family such as singletons, sets such as "
        "'a|b,b|c', or a file (default: the class's own)",
    ),
    "--list-size": _value("M", f"the labels in each prediction of {owners('list_size')}", int),
    "--gamma": _value("G", f"the exact scale of {owners('gamma')}, such as 1/3"),
    "--lies": _value("K", f"the most wrong labels, for {owners('lies')}", int),
    "--offsets": _value("N,N,...", f"mistakes so far per row, for {owners('offsets')}", _offsets),
    "--horizon": _value("T", "the number of rounds", int),
    "--engine": {"default": "auto", "choices": ENGINES, "help": "default: auto, the fastest installed"},
    "--time-limit": _value("S", "seconds for each value", float),
    "--memory-limit": _value("SIZE", "such as 500MB (default: 2GiB, or a third of the memory)", byte_count),
    "--threads": _value("N", "default: every core", int),
    "--total-time": _value("S", "seconds for the whole search", float),
    "--workers": _value("N", "local processes, which share the default memory limit (default: one for each core)", int),
    "--log": _value("FILE", "write each result here as it arrives, and resume from it"),
    "--scheduler": _value("ADDRESS", "run on the Dask cluster with this scheduler"),
    "--certificate": _value(
        "OUT", "save the lower bound's proof (gzipped if OUT ends in .gz); with several models, as OUT.MODEL.json"
    ),
    "--upper": _switch("the certificate also proves the upper bound"),
    "--certify-time-limit": _value(
        "S", "seconds for the proofs, and again for saving them (default: --time-limit)", float
    ),
    "--latex-names": _switch("names and labels are LaTeX, not text"),
    "--json": _switch("print a list with one object for each result"),
}

FILE = ("--as", "--columns", "--closed", "--directed", "--transpose", "--undefined", "--empty")
CLASS = ("source", *FILE, "--family")
MODEL_PARAMETERS = ("--list-size", "--gamma", "--lies", "--horizon")
GAME = (*MODEL_PARAMETERS, "--offsets")
LIMITS = ("--time-limit", "--memory-limit")
SOLVING = ("--engine", *LIMITS, "--threads")
CLUSTER = ("--log", "--scheduler")
LONG_RUN = ("--engine", *LIMITS, "--workers", *CLUSTER)
CERTIFICATE = ("--certificate", "--upper", "--certify-time-limit")


def add(parser: argparse.ArgumentParser, *flags: str) -> None:
    """Add some of the shared flags to a command."""
    for flag in flags:
        parser.add_argument(flag, **_SHARED[flag])


def values(args: argparse.Namespace, *flags: str) -> dict[str, Any]:
    """Return the values of some flags, by the library's keywords. A flag that the command lacks has None."""
    keywords = [_SHARED.get(flag, {}).get("dest", flag.removeprefix("--").replace("-", "_")) for flag in flags]
    return {keyword: getattr(args, keyword, None) for keyword in keywords}


def any_given(args: argparse.Namespace, *flags: str) -> bool:
    return any(value is not None and value is not False for value in values(args, *flags).values())


def flag_for(keyword: str) -> str:
    return "--scheduler" if keyword == "executor" else f"--{keyword.replace('_', '-')}"


def solving_options(args: argparse.Namespace) -> Options:
    """Return the options that the flags give, with progress on a terminal."""
    given = values(args, "--engine", "--memory-limit", "--threads", "--block-depth", "--log")
    return Options(progress=True, **{name: value for name, value in given.items() if value is not None})


def with_parameters(args: argparse.Namespace, quantities: Sequence[Quantity], H: AnyClass) -> list[Quantity]:
    """Give each quantity the parameters among the flags that it takes. Refuse a flag that none takes."""
    given = values(args, *PARAMETERS)
    if args.family is not None:
        given["family"] = H.family  # by now the text has been fitted to the class
    for name, value in given.items():
        if value is not None and not any(name in quantity.takes for quantity in quantities):
            names = ", ".join(quantity.name for quantity in quantities)
            if name == "horizon":
                raise InputError(f"--horizon is not for {names}")
            raise InputError(f"{flag_for(name)} belongs to {owners(name)}, not to {names}")
    return [quantity.fitted(**given) for quantity in quantities]

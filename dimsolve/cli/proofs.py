"""Saving a certificate for each result of a command."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from dimsolve.cli.outputs import check_outputs, inputs
from dimsolve.quantities.result import Result
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import check_time_limit
from dimsolve.support.output import PathLike

_LEAST_TO_SAVE = 1.0  # seconds, or else a short limit would leave no file


def check_certificate_options(args: argparse.Namespace) -> None:
    if args.upper and not args.certificate:
        raise InputError("--upper adds to a certificate: give --certificate OUT")
    check_time_limit(args.certify_time_limit)


def for_each_model(path: PathLike | None, models: Sequence[str]) -> list[str | None]:
    """Return a path for each model: the path itself for one, and for several NAME.MODEL.json and so on."""
    if path is None:
        return [None for _ in models]
    if len(models) == 1:
        return [str(path)]
    stem, dot, suffixes = Path(path).name.partition(".")
    return [str(Path(path).parent / f"{stem}.{model}{dot}{suffixes}") for model in models]


def certificate_paths(
    args: argparse.Namespace, models: Sequence[str], logs: Sequence[str | None] = ()
) -> list[str | None]:
    """Return a certificate's path for each model, after checking that all can be written."""
    paths = for_each_model(args.certificate, models)
    check_outputs([], [*inputs(args), *logs], paths)
    return paths


def tell(args: argparse.Namespace, text: object) -> None:
    """Print a remark on standard error, unless it could get into JSON."""
    if not args.json or sys.stderr.isatty():  # a program may read both streams as one
        print(text, file=sys.stderr)


def save_certificate(args: argparse.Namespace, result: Result, path: str, details: dict[str, Any]) -> bool:
    """Prove and save a result, and say whether all that was asked for is proved. What is goes into `details`."""
    seconds = args.time_limit if args.certify_time_limit is None else args.certify_time_limit
    try:
        certificate = args.stop.finish(partial(result.certificate, args.upper, progress=True), seconds)
        saving = None if seconds is None else max(seconds, _LEAST_TO_SAVE)
        saved = certificate._save(path, saving, progress=True)
    except LimitReached as limit:
        print(f"dimsolve: {limit}", file=sys.stderr)
        return False
    path = path if saved == Path(path) else str(saved)  # as the user spelt it
    details.update(certificate=path, certified_lower=certificate.lower, certified_upper=certificate.upper)
    tell(args, f"saved {path}")
    return bool(certificate.lower == result.lower and (not args.upper or certificate.upper == result.upper))

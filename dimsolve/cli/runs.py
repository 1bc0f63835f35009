"""The options of long runs: limits, the run log, and where the tasks run."""

import argparse
import logging
import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any

from dimsolve.cli.common import add_engine, byte_count
from dimsolve.support.errors import InputError


def add_run_options(parser: argparse.ArgumentParser, unit: str) -> None:
    parser.add_argument("--family", metavar="F", help="the sets that may be revealed, as for `dimsolve solve`")
    parser.add_argument("--horizon", type=int, metavar="T", help="the number of rounds")
    add_engine(parser)
    parser.add_argument("--time-limit", type=float, metavar="S", help=f"seconds for each {unit}")
    parser.add_argument(
        "--memory-limit",
        type=byte_count,
        metavar="SIZE",
        help="for each worker (default: 2GiB, or their share of a third of the memory)",
    )
    parser.add_argument("--workers", type=int, metavar="N", help="local processes (default: one for each core)")
    add_cluster_options(parser)


def add_cluster_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--log", metavar="FILE", help="write each result here as it arrives, and resume from it")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")


@contextmanager
def run_options(args: argparse.Namespace) -> Iterator[dict[str, Any]]:
    """The keyword arguments for `add_run_options`, with the connection to a cluster held open."""
    names = ("family", "horizon", "engine", "time_limit", "memory_limit", "log", "workers")
    with cluster(args) as executor:
        yield {name: getattr(args, name) for name in names} | {"progress": True, "executor": executor}


@contextmanager
def cluster(args: argparse.Namespace) -> Iterator[Executor | None]:
    """The executor of `--scheduler`, if that is given."""
    executor = None
    with ExitStack() as stack:
        if args.scheduler is not None:
            client = stack.enter_context(_connect(args.scheduler))
            if not client.scheduler_info()["workers"]:
                print("dimsolve: the cluster has no workers yet; waiting for them", file=sys.stderr)
            executor = client.get_executor(pure=False)
        try:
            yield executor
        finally:
            if args.stop:
                hint = "run the same command to resume" if args.log else "with --log FILE, a run can be resumed"
                print(f"dimsolve: {hint}", file=sys.stderr)


def _connect(address: str) -> Any:
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise InputError('--scheduler needs Dask: run `pip install ".[cluster]"` in a clone of dimsolve') from None
    # A lost connection is reported with the tasks that it stopped, not as Dask's tracebacks.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        return distributed.Client(address, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address!r}: {error}") from None

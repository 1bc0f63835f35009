"""Where the tasks of a long run go: local processes, or a Dask cluster."""

import argparse
import logging
import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any

from dimsolve.cli import options
from dimsolve.support.errors import InputError


@contextmanager
def run_options(args: argparse.Namespace) -> Iterator[dict[str, Any]]:
    """Yield the keywords that sweeps and hunts share, with the connection to a cluster held open."""
    given = options.values(args, "--family", "--horizon", "--engine", *options.LIMITS, "--log", "--workers")
    with cluster(args) as executor:
        yield given | {"progress": True, "executor": executor}


@contextmanager
def cluster(args: argparse.Namespace) -> Iterator[Executor | None]:
    """Yield the executor of `--scheduler`, if that is given. After a signal, say how to resume."""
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

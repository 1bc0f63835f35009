"""Ctrl-C raises `KeyboardInterrupt` everywhere. On its way out, a long run attaches what it had reached."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

INTERRUPT = "interrupt"  # as a result's `stopped`
LAST_SECONDS = 3.0  # for what a run still does after Ctrl-C, such as proving the bound that it had reached


@contextmanager
def keeping(so_far: Callable[[], object]) -> Iterator[None]:
    """If Ctrl-C ends the block, let `reached` find `so_far`, which makes a result of the work that was done, or None.

    An outer block replaces an inner one, so a run that is a step of another never passes for the whole.
    """
    try:
        yield
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["so_far"] = so_far  # a subclass would change how an interrupted script ends
        raise


def reached(interrupt: KeyboardInterrupt, kind: type[T]) -> T | None:
    """Return the result that the interrupted run had reached, if there is one of this kind."""
    so_far = vars(interrupt).get("so_far")
    result = so_far() if so_far else None
    return result if isinstance(result, kind) else None


def stop_text(stopped: str | None) -> str:
    """Say what stopped a run, given a result's `stopped`."""
    return "interrupted" if stopped == INTERRUPT else f"{stopped} limit"


def last_limit(seconds: float | None) -> float:
    """Cut a time limit to what is left for a step after Ctrl-C."""
    return LAST_SECONDS if seconds is None else min(seconds, LAST_SECONDS)

"""Progress on standard error when that is a terminal, and under the cell in a notebook."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from dimsolve.support.errors import LimitReached
from dimsolve.support.fractions import in_brief
from dimsolve.support.limits import Timer, check_time_limit

# A user's function of (lower, upper) or of (done, total).
Report = Callable[[Any, Any], None]

_PAUSE = 0.1  # seconds between a notebook's updates of a bar
_BAR = 30  # its characters


def _in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "ipykernel" in sys.modules else None
    return hasattr(shell, "kernel")


def _can_show() -> bool:
    return sys.stderr.isatty() or _in_notebook()


@contextmanager
def reporting(progress: bool | Report, title: str, counted: bool = False) -> Iterator[Report]:
    """Yield the function to tell: the user's own, or one that draws a line of bounds, or a bar if work is `counted`."""
    if callable(progress):
        yield progress
        return
    if not progress or not _can_show():
        yield lambda *_: None
        return
    with _line(title, counted) as update:
        if counted:
            yield lambda done, total: update(completed=done, total=total)
        else:
            yield lambda lower, upper: update(
                description=f"{in_brief(lower)} <= {title} <= {in_brief(upper)}", refresh=True
            )


@contextmanager
def with_timer(time_limit: float | None, progress: bool, if_stopped: str | None = None) -> Iterator[Timer]:
    """Yield a timer for a user's time limit. With `progress`, a line shows what is reported to it.

    `if_stopped` becomes the message of the `LimitReached` that ends the block once the time is up.
    """
    timer = Timer(check_time_limit(time_limit))
    with ExitStack() as stack:
        if progress and _can_show():
            update = stack.enter_context(_line("", counted=False))
            timer.report = lambda doing: update(description=doing)
        try:
            yield timer
        except LimitReached as limit:
            if if_stopped is None or timer.remaining:
                raise
            raise LimitReached(limit.reason, if_stopped) from None


@contextmanager
def _line(title: str, counted: bool) -> Iterator[Callable[..., None]]:
    """Show a line of progress, and yield the function that updates it."""
    if _in_notebook():
        yield from _cell_line(title)
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn

    columns: Any = (
        (*Progress.get_default_columns(), MofNCompleteColumn()) if counted else (SpinnerColumn(), "{task.description}")
    )
    with Progress(
        *columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as line:
        yield partial(line.update, line.add_task(title, total=None))


def _cell_line(title: str) -> Iterator[Callable[..., None]]:
    """Show the line under a notebook's cell, where its last state stays. Rich would need widgets for that."""
    begun = time.monotonic()
    due = 0.0  # the time of the next update
    text = title
    handle = sys.modules["IPython"].display.display({"text/plain": text}, raw=True, display_id=True)

    def show() -> None:
        handle.update({"text/plain": f"{text}  ({time.monotonic() - begun:.1f} s)"}, raw=True)

    def update(description: str = "", completed: int = 0, total: int = 0, refresh: bool = False) -> None:
        nonlocal due, text
        filled = _BAR * completed // max(total, 1)
        text = description or f"{title} {'█' * filled}{'░' * (_BAR - filled)} {completed:,}/{total:,}"
        if refresh or time.monotonic() >= due:
            show()
            due = time.monotonic() + _PAUSE

    try:
        yield update
    finally:
        show()

"""Progress on standard error, when that is a terminal or a notebook."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget, check_time_limit

# A user's function of (lower, upper) or of (done, total).
Report = Callable[[int, int], None]


@contextmanager
def reporting(progress: bool | Report, title: str, counted: bool = False) -> Iterator[Report]:
    """Yield the function to tell: the user's own, or one that draws a line of bounds, or a bar if work is `counted`."""
    if callable(progress) or not progress or not (sys.stderr.isatty() or (counted and "ipykernel" in sys.modules)):
        yield progress if callable(progress) else lambda *_: None
        return
    with _line(title, counted) as update:
        if counted:
            yield lambda done, total: update(completed=done, total=total)
        else:
            yield lambda lower, upper: update(description=f"{lower} <= {title} <= {upper}")


@contextmanager
def watched(time_limit: float | None, progress: bool, if_stopped: str | None = None) -> Iterator[Budget]:
    """A budget for a user's time limit. With `progress`, a line shows what is reported to it."""
    budget = Budget(check_time_limit(time_limit))
    with ExitStack() as stack:
        if progress and sys.stderr.isatty():
            update = stack.enter_context(_line("", False))
            budget.report = lambda doing: update(description=doing)
        try:
            yield budget
        except LimitReached as limit:
            if if_stopped is None or budget.remaining:
                raise
            raise LimitReached(limit.reason, if_stopped) from None


@contextmanager
def _line(title: str, counted: bool) -> Iterator[Callable[..., None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn

    columns: Any = (
        (*Progress.get_default_columns(), MofNCompleteColumn()) if counted else (SpinnerColumn(), "{task.description}")
    )
    with Progress(
        *columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as line:
        yield partial(line.update, line.add_task(title, total=None))

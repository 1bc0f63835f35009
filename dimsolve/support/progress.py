"""Progress on standard error, when that is a terminal or a notebook."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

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
def watched(time_limit: float | None, progress: bool) -> Iterator[Budget]:
    """A budget for a user's time limit. With `progress`, a line shows what is reported to it."""
    seconds = check_time_limit(time_limit)
    if not progress or not sys.stderr.isatty():
        yield Budget(seconds)
        return
    with _line("", False) as update:
        yield Budget(seconds, lambda doing: update(description=doing))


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

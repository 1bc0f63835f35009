"""Progress on standard error, when that is a terminal or a notebook."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

# A user's function of (lower, upper) or of (done, total).
Report = Callable[[int, int], None]


@contextmanager
def reporting(progress: bool | Report, title: str, counted: bool = False) -> Iterator[Report]:
    """Yield the function to tell: the user's own, or one that draws a line of bounds, or a bar if work is `counted`."""
    if callable(progress) or not progress or not (sys.stderr.isatty() or (counted and "ipykernel" in sys.modules)):
        yield progress if callable(progress) else lambda *_: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn

    columns: Any = (
        (*Progress.get_default_columns(), MofNCompleteColumn()) if counted else (SpinnerColumn(), "{task.description}")
    )
    with Progress(
        *columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as line:
        task = line.add_task(title, total=None)
        if counted:
            yield lambda done, total: line.update(task, completed=done, total=total)
        else:
            yield lambda lower, upper: line.update(task, description=f"{lower} <= {title} <= {upper}")

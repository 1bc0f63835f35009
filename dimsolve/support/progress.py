"""Live bounds on standard error, when that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[int, int], None]


@contextmanager
def live_bounds(model: str, progress: bool | Report) -> Iterator[Report | None]:
    """Yield the function to tell new bounds to: the user's own, a status line, or none."""
    if callable(progress) or not progress or not sys.stderr.isatty():
        yield progress if callable(progress) else None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    columns = SpinnerColumn(), "{task.description}", TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as line:
        task = line.add_task(model, total=None)
        yield lambda lower, upper: line.update(task, description=f"{lower} <= {model} <= {upper}")

"""`sweep`: the quantities of a class over a grid of its parameters."""

import os
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import closing
from fractions import Fraction
from itertools import islice
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from dimsolve.classes.hypothesis_class import AnyClass, Family, as_family
from dimsolve.quantities.built_in import QUANTITIES
from dimsolve.quantities.names import Named, Names
from dimsolve.quantities.result import DIMENSION
from dimsolve.support.errors import InputError
from dimsolve.support.output import PathLike
from dimsolve.support.progress import Report, reporting
from dimsolve.support.run_log import Record, RunLog
from dimsolve.support.running import Runner
from dimsolve.support.stopping import keeping
from dimsolve.support.user_code import digest
from dimsolve.workbench.builders import builder
from dimsolve.workbench.cell_tasks import SweepWorker, is_result
from dimsolve.workbench.claim import judge
from dimsolve.workbench.computed import Computing
from dimsolve.workbench.proof_folder import ProofFolder
from dimsolve.workbench.sweep_plan import NameInGrid, SweepRequest, logged_value, read_names
from dimsolve.workbench.sweep_run import SweepRun
from dimsolve.workbench.tables import Sweep
from dimsolve.workbench.task_settings import TaskSettings

MOST_POINTS = 1_000_000


def sweep(
    source: str | Callable[..., Any] | AnyClass,
    grid: Mapping[str, Any],
    models: Named | Iterable[Named] | None = None,
    *,
    quantities: str | Iterable[str] = DIMENSION,
    columns: Mapping[str, str | Callable[..., Any]] | None = None,
    claim: str | None = None,
    family: str | Iterable[Iterable[Hashable]] | None = None,
    gamma: Fraction | int | str | None = None,
    horizon: int | None = None,
    list_size: int | None = None,
    lies: int | None = None,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | None = None,
    log: PathLike | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | Report = False,
    certificates: PathLike | None = None,
) -> Sweep:
    """Solve each quantity at each point of a grid. A stopped cell keeps its bounds, and a failed one its error.

    source: a function that returns a class, "file.py:function", a name in the catalog, or an expression in the
        parameters such as "product(thresholds(n), intervals(n))". For a grid of the solver's options alone, it
        may be a class.
    grid: the values of each parameter, or one value. "gamma", "horizon", "list_size" and "lies" go to the solver,
        unless the source has a parameter of that name.
    models: the names of any quantities, or models of your own. A name's arguments may be parameters of the grid, as
        in "mine.py:Near(k)". By default, those that `columns` and `claim` name, or else the models that fit.
    quantities: what to compute of each model: any of "dimension", "expected_mistakes" and "minimax_regret".
    columns: more columns, by name. Each is an expression as in a hunt, such as "LDunknown - LDknown", which may also
        name parameters and earlier columns. Or it is a function, whose arguments have such names; one that takes the
        class as `H` can take only the class's parameters beside it.
    claim: a condition in the same words, such as "LDunknown == floor(log2(n))". The result's `claim` has the outcome.
    family: the sets that may be revealed; text, as for `--family`, is fitted to each class.
    time_limit, memory_limit: for solving each cell, and again for its proofs.
    log: a file that takes each result as it arrives, and from which the call resumes, even with a larger grid. Each
        class is then built again, and a result is kept only if its class and its model's rules are the same.
    executor, workers: any `concurrent.futures.Executor`; by default, `workers` local processes, one for each core.
    progress: True draws a bar; a function is called with (done, total).
    certificates: a folder for both proofs of each cell, the table that they prove, the claim, and the checker.

    >>> [cell.value for cell in sweep("thresholds", {"n": range(1, 8)}).cells]
    [1, 1, 2, 2, 2, 2, 3]
    >>> print(sweep("thresholds", {"n": range(1, 8)}, claim="Ldim == floor(log2(n))").claim)
    The claim Ldim == floor(log2(n)) is false. It fails at 3 of 7 points, first at n = 1, where Ldim = 1.
    """
    axes = _axes(grid)
    kinds = _kinds(quantities)
    fixed = {"gamma": gamma, "horizon": horizon, "list_size": list_size, "lies": lies}
    chosen, computing, in_names = read_columns(models, columns, claim, axes, fixed)
    build, title, own, identity = builder(source, list(axes), in_names)
    computing.check(axes, own, with_proofs=certificates is not None)
    sets = family if family is None or isinstance(family, str) else as_family(family)
    runner = Runner(executor, workers)
    solving = TaskSettings.checked(engine, time_limit, memory_limit, runner.local_processes)
    folder = None if certificates is None else ProofFolder(certificates, {name: axes[name] for name in own})
    worker = SweepWorker(
        build, sets, solving, proves=folder is not None, is_logged=log is not None, measures=computing.measures
    )
    asked = SweepRequest(axes, own, fixed, sets, chosen, kinds, computing.needed, is_logged=log is not None)
    run = SweepRun(asked, worker, folder, is_named=identity is not None)

    def table() -> Sweep:
        headings = run.plan.columns | computing.headings()
        lines = [computing.completed(line) for line in run.lines()]
        cells = tuple(cell for line in lines for cell in line.cells.values())
        games = tuple(heading.in_full for heading in headings.values())
        judged = judge(computing, lines, own, folder)
        is_wired = folder is not None and folder.has_wired_tree
        return Sweep(title, tuple(axes), tuple(headings), cells, games, judged, tuple(headings.values()), is_wired)

    with (
        keeping(table),
        closing(RunLog(log, {} if log is None else _identity(identity, sets), is_result)) as book,
        reporting(progress, "cells", counted=True) as tell,
    ):
        run.run(runner, book, tell)
        return table()


def read_columns(
    models: Named | Iterable[Named] | None,
    columns: Mapping[str, Any] | None,
    claim: str | None,
    axes: Collection[str],
    fixed: Mapping[str, Any],
) -> tuple[list[NameInGrid] | None, Computing, set[str]]:
    """Return the chosen quantities, what is computed from quantities, and the parameters that either of them uses."""
    names = Names()
    chosen = None if models is None else read_names(models, axes, names)
    computing = Computing({} if columns is None else columns, claim, axes, fixed, names)
    words = {word for name in (*(chosen or ()), *computing.needed) for word in name.words}
    return chosen, computing, words | computing.parameters


def known_kinds() -> list[str]:
    """Return the values that `quantities=` takes."""
    return list(dict.fromkeys(quantity.kind for quantity in QUANTITIES))


def _kinds(quantities: str | Iterable[str]) -> list[str]:
    kinds = [quantities] if isinstance(quantities, str) or not isinstance(quantities, Iterable) else list(quantities)
    if not kinds or any(kind not in known_kinds() for kind in kinds):
        raise InputError(f"the quantities are {', '.join(known_kinds())}, not {quantities!r:.60}")
    return kinds


def _axes(grid: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Return the values of each parameter as a list, or refuse the grid."""
    if not isinstance(grid, Mapping) or not grid or not all(isinstance(name, str) for name in grid):
        raise InputError("the grid must give the values of at least one parameter, such as {'n': range(1, 9)}")
    axes = {}
    for name, given in grid.items():
        values = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
        axes[name] = [v.item() if isinstance(v, np.generic) else v for v in islice(values, MOST_POINTS + 1)]
        if not axes[name]:
            raise InputError(f"the parameter {name} has no values")
    if prod(map(len, axes.values())) > MOST_POINTS:
        raise InputError(f"the grid has more than the limit of {MOST_POINTS:,} points")
    return axes


def _identity(source: str | None, family: str | Family | None) -> Record:
    """Return what must be the same for a log to be resumed."""
    if isinstance(family, tuple):
        family = "#" + digest(repr(sorted(repr(logged_value("family", labels)) for labels in family)))
    elif family is not None and os.path.isfile(family):
        family = "#" + digest(repr(Path(family).read_bytes()))
    return {"command": "sweep", "source": source, "family": family}

"""`hunt`: find a class that meets a condition, or show that none of the given sizes does."""

import functools
import re
import sys
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from itertools import product
from math import prod
from typing import Any

from dimsolve.classes.hypothesis_class import Family, HypothesisClass, as_family
from dimsolve.classes.io.sources import fit_family
from dimsolve.games.models.built_in import owners
from dimsolve.quantities.names import Named, Names, one_or_several
from dimsolve.quantities.quantity import Quantity
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.limits import Timer, check_time_limit
from dimsolve.support.output import PathLike
from dimsolve.support.progress import Report
from dimsolve.support.run_log import Record, RunLog
from dimsolve.support.running import Runner
from dimsolve.support.user_code import FileFunction
from dimsolve.workbench.cases import formulas_for
from dimsolve.workbench.condition import SIZES, Condition, Objective, is_bare_function
from dimsolve.workbench.evaluate import Judge, Predicate
from dimsolve.workbench.extremes import Largest, Smallest
from dimsolve.workbench.hunt_result import Hunt
from dimsolve.workbench.methods import METHODS, SEED, STEPS, WALKS, Asker, listing
from dimsolve.workbench.searching import BATCH, is_outcome
from dimsolve.workbench.space import Space, to_class
from dimsolve.workbench.starts import read_start
from dimsolve.workbench.task_settings import TaskSettings

_MOST_LABELS = 1000
_MOST_CELLS = 1_000_000
_MOST_SIZES = 10_000

Size = int | range | str


def hunt(
    condition: str | Predicate | None = None,
    *,
    hypotheses: Size,
    instances: Size,
    labels: Size = 2,
    maximize: str | None = None,
    single_label: bool | None = None,
    partial: bool = False,
    models: Iterable[Named] = (),
    family: str | Iterable[Iterable[Hashable]] | None = None,
    horizon: int | None = None,
    label_symmetry: bool | None = None,
    any_order: bool = False,
    cyclic: bool = False,
    method: str = "auto",
    seed: int = SEED,
    walks: int = WALKS,
    steps: int = STEPS,
    start: Any = None,
    score: Callable[[HypothesisClass], float] | None = None,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | None = None,
    total_time: float | None = None,
    log: PathLike | None = None,
    unchanged: bool = False,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | Report = False,
) -> Hunt:
    """Find a class that meets a condition, and shrink it. The result depends on neither the executor nor timing.

    condition: text such as "LDunknown > 2 * LDset + 1", which may name any quantity; or a function of a
        `HypothesisClass` that returns a truth value. A function that cannot decide raises `LimitReached`.
    hypotheses, instances, labels: the sizes. Rows and columns may repeat, so smaller classes are covered too, unless a
        repeated column matters, as it can to HollowStar and to `cyclic`. With ranges, such as range(4, 11) or "4..10",
        the find has the fewest hypotheses, then instances, then labels.
    maximize: an expression such as "LDknown - LDset", to make as large as the sizes and the condition allow.
    single_label: one label in each cell; by default, if the condition names a model that needs it.
    partial: cells may also be undefined.
    models: your own models, which the condition names by their classes. It may also name one as file.py:Class.
    family: sets of the labels 0, 1, 2, ..., or text as for `--family`.
    label_symmetry: whether renaming one instance's labels leaves the condition as it is. By default that is assumed
        only where it is proved: for a written condition without Threshold, a family or a model of your own. For a
        function, True also says `any_order`.
    any_order: your word that a function ignores the order of hypotheses and instances, so that fewer tables are tried.
    cyclic: look only at classes in which each row's rotations are rows too. `none_exists` then speaks only of those.
    method: "exhaustive", "walk", "sat" (with the class as the unknown of a formula), or "auto".
    seed, walks, steps: the local search makes up to `walks` walks of `steps` steps, each from a random class.
    start: a class from which every walk begins instead. Its rows and columns are repeated to fill the sizes.
    score: with a function as the condition, a function that is higher for a nearer miss, to guide the walks.
    time_limit, memory_limit: for each dimension of each class; the latter also for a formula.
    total_time: seconds for the whole search.
    log: a file that takes each result as it arrives, and from which the same call resumes.
    unchanged: your word that a function, and all that it reads, is as when the log was written. Resuming needs it.
    executor, workers: any `concurrent.futures.Executor`; by default, `workers` local processes, one for each core.
    progress: True draws a bar; a function is called with (done, total).

    >>> hunt("LDset < LDknown", hypotheses=4, instances=2, labels=3).results["LDknown"].value
    2
    >>> hunt("LDset < LDknown", hypotheses=3, instances=2, labels=3).none_exists
    True
    """
    models = one_or_several(models)
    names = Names(models)
    given = None
    if condition is not None or maximize is None:
        given = _read_condition(condition, score, names, has_models=bool(models))
    objective = None if maximize is None else _read_objective(maximize, given, score, names)
    written = given if isinstance(given, Condition) else None
    test = objective.compared("==", None, written) if objective else given
    assert test is not None
    ranges = _read_sizes((hypotheses, instances, labels))
    if objective and prod(map(len, ranges)) > 1:
        raise InputError("maximize is for one size, not for ranges")

    is_written = isinstance(test, Condition)
    named = test.quantities if isinstance(test, Condition) else []
    if single_label is None:
        single_label = family is not None or bool(_unfit_for_sets(named))
    if label_symmetry is None:
        label_symmetry = is_written and family is None and all(quantity.ignores_label_names for quantity in named)
    ordered = not (is_written or label_symmetry or any_order)
    if not all(quantity.ignores_instance_names for quantity in named):
        ordered, label_symmetry = True, False
    kind = bool(single_label), bool(label_symmetry), bool(partial), ordered, bool(cyclic)
    spaces = [Space(n, m, y, *kind) for n, m, y in product(*ranges)]

    horizon = None if horizon is None else whole_number(horizon, "horizon")
    runner = Runner(executor, workers)
    timer = Timer(check_time_limit(total_time))
    solving = TaskSettings.checked(engine, time_limit, memory_limit, runner.local_processes)
    if family is not None and not isinstance(family, str):
        family = as_family(family)
    families = {count: None if family is None else _read_family(family, count) for count in ranges[2]}
    judges = [Judge(space, test, score, families[space.labels], horizon, solving) for space in spaces]
    _check_fit(judges[-1])
    seed = whole_number(seed, "seed")
    walks = whole_number(walks, "walks", 1, sys.maxsize)
    steps = whole_number(steps, "steps", 1, sys.maxsize)
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}; the methods are {', '.join(METHODS)}")
    first_rows = None if start is None else read_start(start, spaces)
    if first_rows and method not in ("auto", "walk"):
        raise InputError(f"start is for walks, not for the method {method!r}")
    method = "walk" if first_rows else method
    if method == "sat":
        formulas_for(judges[-1], Timer())  # refuses now what it cannot serve

    orbits = functools.lru_cache(1)(functools.partial(listing, method=method))
    several = objective is not None or len(spaces) > 1
    run = {} if log is None else _identity(judges[-1])
    if several:
        run |= {"method": method, "seed": seed, "steps": steps, "batch": BATCH}
        run |= {"maximize": objective and objective.normal_text, **dict.fromkeys(SIZES)}  # each task has its sizes
    elif method == "sat":
        run |= {"method": method}
    elif orbits(spaces[0]) is None:
        run |= {"method": "walk", "seed": seed, "steps": steps}
    else:
        run |= {"method": "exhaustive", "batch": BATCH}
    run |= {"start": first_rows} if first_rows else {}
    questions = Largest(judges[0], objective, written) if objective else Smallest(judges)
    with closing(RunLog(log, run, functools.partial(is_outcome, None if several else spaces[0]))) as book:
        asker = Asker(
            method, seed, walks, steps, runner, timer, book, bool(unchanged), progress, several, orbits, first_rows
        )
        return questions.run(asker.ask, method)


def _read_sizes(given: Sequence[Size]) -> list[range]:
    """Return the hypotheses, instances and labels as ranges, or refuse them."""
    ranges = [_read_size(size, name) for size, name in zip(given, SIZES, strict=True)]
    if ranges[0][-1] * ranges[1][-1] > _MOST_CELLS:
        raise InputError(f"the classes are too large: a hunt takes at most {_MOST_CELLS:,} cells")
    if ranges[2][-1] > _MOST_LABELS:
        raise InputError(f"a hunt takes at most {_MOST_LABELS} labels, not {ranges[2][-1]}")
    if prod(map(len, ranges)) > _MOST_SIZES:
        raise InputError(f"the ranges have more than the limit of {_MOST_SIZES:,} sizes")
    return ranges


def _read_size(size: Size, name: str) -> range:
    ends = re.fullmatch(r"\s*(\d{1,20})\s*\.\.\s*(\d{1,20})\s*", size) if isinstance(size, str) else None
    if ends:
        size = range(int(ends[1]), int(ends[2]) + 1)
    if not isinstance(size, str | range):
        size = whole_number(size, name, 1)
        return range(size, size + 1)
    if isinstance(size, range) and size and size.step > 0 and size.start > 0:
        return size
    raise InputError(f"{name} must be a whole number from 1, or a rising range such as 4..10, not {size!r}")


def _read_objective(text: object, condition: Condition | Predicate | None, score: object, names: Names) -> Objective:
    if not isinstance(text, str):
        raise InputError(f"maximize must be text such as 'LDknown - LDset', not {text!r:.60}")
    if score is not None or not isinstance(condition, Condition | None):
        raise InputError("maximize goes with a written condition or with none, and takes no score")
    return Objective(text, names)


def _unfit_for_sets(quantities: Iterable[Quantity]) -> list[str]:
    return [str(quantity) for quantity in quantities if not quantity.takes_sets]


def _read_condition(
    condition: str | Predicate | None, score: object, names: Names, has_models: bool
) -> Condition | Predicate:
    if isinstance(condition, str) and not is_bare_function(condition):
        if score is not None:
            raise InputError("score is for a function; a written condition guides the walks by itself")
        return Condition(condition, names)
    if has_models:
        raise InputError("models is for a written condition; a function calls solve_dimension by itself")
    if not (isinstance(condition, str) or callable(condition)):
        raise InputError(f"the condition must be text or a function of a class, not {condition!r:.60}")
    if score is not None and not callable(score):
        raise InputError(f"score must be a function of a class, not {score!r:.60}")
    return FileFunction(condition) if isinstance(condition, str) else condition


def _read_family(family: str | Iterable[Iterable[Hashable]], labels: int) -> Family:
    sets = fit_family(family, HypothesisClass([range(labels)])) if isinstance(family, str) else as_family(family)
    for label in frozenset[Hashable]().union(*sets):
        if label not in range(labels):
            raise InputError(f"the family has the label {label!r}, but the hunt's labels are 0 to {labels - 1}")
    return sets


def _check_fit(judge: Judge) -> None:
    """Refuse, before any work, a quantity that does not fit the classes of the hunt."""
    if not isinstance(judge.condition, Condition):
        return
    space, posed = judge.space, judge.posed
    unfit = _unfit_for_sets(posed)
    if unfit and not space.single_label:
        raise InputError(f"{min(unfit)} needs one label in each cell, so it cannot be used in a multi-label hunt")
    needs_family = any("family" in quantity.takes for quantity in posed)
    if needs_family != (judge.family is not None):
        raise InputError(f"{owners('family')} need a family, and a family needs one of them in the condition")
    tied = [str(quantity) for quantity in posed if not (quantity.ignores_label_names or quantity.runs_own_code)]
    if tied and space.label_symmetry:
        raise InputError(f"renaming an instance's labels changes {tied[0]}, so label_symmetry must be off")
    cells = [1 << y for y in range(space.labels)]
    if not space.single_label:
        cells.append((1 << space.labels) - 1)
    if space.partial:
        cells.append(0)
    sample = to_class([[cell] for cell in cells], range(space.labels), judge.family)
    for quantity in posed.values():
        quantity.check(sample)


def _identity(judge: Judge) -> Record:
    """Return what must be the same for a log to be resumed."""
    test, family = judge.condition, judge.family
    models = [quantity.model for quantity in judge.posed]
    return {
        "command": "hunt",
        "condition": test.normal_text if isinstance(test, Condition) else _name(test),
        **vars(judge.space),
        "partial": judge.space.partial or None,  # as in a log that has no such key
        "ordered": judge.space.ordered or None,
        "cyclic": judge.space.cyclic or None,
        "models": [model.name for model in models if model and model.is_own] or None,
        "family": family and sorted([y for y in range(judge.space.labels) if y in labels] for labels in family),
        "horizon": judge.horizon,
        "score": judge.score and _name(judge.score),
    }


def _name(function: Callable[..., Any]) -> str:
    if isinstance(function, FileFunction):
        return function.name
    return getattr(function, "__name__", type(function).__name__)

"""`hunt`: find a class that meets a condition, or show that none of the given sizes does."""

import functools
import re
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from itertools import product
from math import prod
from typing import Any

from dimsolve.classes.hypothesis_class import Family, HypothesisClass, as_family
from dimsolve.classes.io.sources import fit_family
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.built_in import owners
from dimsolve.games.models.model import Model
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.limits import Budget, check_time_limit
from dimsolve.support.output import PathLike
from dimsolve.support.progress import Report
from dimsolve.support.run_log import Record, RunLog
from dimsolve.support.running import Runner
from dimsolve.support.user_code import FileFunction, names_a_function
from dimsolve.workbench.cases import formulas_for
from dimsolve.workbench.condition import Condition, Objective
from dimsolve.workbench.evaluate import Judge, Test, named_dimensions
from dimsolve.workbench.extremes import Largest, Smallest
from dimsolve.workbench.hunt_result import Hunt
from dimsolve.workbench.methods import METHODS, SEED, STEPS, WALKS, Asker, listing
from dimsolve.workbench.quantities import SIZES, Models, Quantity, TaskSettings, named_models, takes
from dimsolve.workbench.searching import BATCH, is_outcome
from dimsolve.workbench.space import Space

_MOST_LABELS = 1000
_MOST_CELLS = 1_000_000
_MOST_SIZES = 10_000

Size = int | range | str


def hunt(
    condition: str | Test | None = None,
    *,
    hypotheses: Size,
    instances: Size,
    labels: Size = 2,
    maximize: str | None = None,
    single_label: bool | None = None,
    partial: bool = False,
    models: Iterable[str | Model] = (),
    family: str | Iterable[Iterable[Hashable]] | None = None,
    horizon: int | None = None,
    label_symmetry: bool | None = None,
    any_order: bool = False,
    method: str = "auto",
    seed: int = SEED,
    walks: int = WALKS,
    steps: int = STEPS,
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

    condition: text such as "LDunknown > 2 * LDset + 1" or "minimax_regret(LDknown, 3) > 1/2", or a function of a
        `HypothesisClass` that returns a truth value. A function that cannot decide raises `LimitReached`.
    hypotheses, instances, labels: the sizes. Rows and columns may repeat, so smaller classes are covered too. With
        ranges, such as range(4, 11) or "4..10", the find has the fewest hypotheses, then instances, then labels.
    maximize: an expression such as "LDknown - LDset", to make as large as the sizes and the condition allow.
    single_label: one label in each cell; by default, if the condition names a model that needs it.
    partial: cells may also be undefined.
    models: your own models, which the condition names by their classes.
    family: sets of the labels 0, 1, 2, ..., or text as for `--family`.
    label_symmetry: whether renaming one instance's labels leaves the condition as it is. By default that is assumed
        only where it is proved: for a written condition without a family or a model of your own. For a function, True
        also says `any_order`.
    any_order: your word that a function ignores the order of hypotheses and instances, so that fewer tables are tried.
    method: "exhaustive", "walk", "sat" (with the class as the unknown of a formula), or "auto".
    seed, walks, steps: the local search makes up to `walks` walks of `steps` steps, each from a random class.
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
    own_models = named_models(models)
    given = None if condition is None and maximize is not None else _read_condition(condition, score, own_models)
    objective = None if maximize is None else _read_objective(maximize, given, score, own_models)
    written = given if isinstance(given, Condition) else None
    test = objective.compared("==", None, written) if objective else given
    assert test is not None
    named, ranges = named_dimensions(test), _read_sizes((hypotheses, instances, labels))
    if objective and prod(map(len, ranges)) > 1:
        raise InputError("maximize is for one size, not for ranges")
    if single_label is None:
        single_label = family is not None or bool(_unfit_for_sets(named))
    own = any(model and model.is_own for model in named.values())
    is_written = isinstance(test, Condition)
    symmetric = (is_written and family is None and not own) if label_symmetry is None else bool(label_symmetry)
    kind = bool(single_label), symmetric, bool(partial), not (is_written or symmetric or any_order)
    horizon = None if horizon is None else whole_number(horizon, "horizon")
    runner, budget = Runner(executor, workers), Budget(check_time_limit(total_time))
    solving = TaskSettings.checked(engine, time_limit, memory_limit, runner.local_processes)
    if family is not None and not isinstance(family, str):
        family = as_family(family)
    families = {count: None if family is None else _read_family(family, count) for count in ranges[2]}
    spaces = [Space(n, m, y, *kind) for n, m, y in product(*ranges)]
    judges = [Judge(space, test, score, families[space.labels], horizon, solving) for space in spaces]
    _check_fit(judges[-1])
    seed, walks = whole_number(seed, "seed"), whole_number(walks, "walks", 1, sys.maxsize)
    steps = whole_number(steps, "steps", 1, sys.maxsize)
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}; the methods are {', '.join(METHODS)}")
    if method == "sat":
        formulas_for(judges[-1], Budget())  # refuses now what it cannot serve

    orbits = functools.lru_cache(1)(functools.partial(listing, method=method))
    run, several = {} if log is None else _identity(judges[-1]), bool(objective or spaces[1:])
    if several:
        run |= {"method": method, "seed": seed, "steps": steps, "batch": BATCH}
        run |= {"maximize": objective and objective.normal_text, **dict.fromkeys(SIZES)}  # each task has its sizes
    elif method == "sat":
        run |= {"method": method}
    elif orbits(spaces[0]) is None:
        run |= {"method": "walk", "seed": seed, "steps": steps}
    else:
        run |= {"method": "exhaustive", "batch": BATCH}
    questions = Largest(judges[0], objective, written) if objective else Smallest(judges)
    with closing(RunLog(log, run, functools.partial(is_outcome, None if several else spaces[0]))) as book:
        asker = Asker(method, seed, walks, steps, runner, budget, book, bool(unchanged), progress, several, orbits)
        return questions.run(asker.ask, method)


def _read_sizes(given: Sequence[Size]) -> list[range]:
    ranges = []
    for size, name in zip(given, SIZES, strict=True):
        if isinstance(size, str) and (ends := re.fullmatch(r"\s*(\d{1,20})\s*\.\.\s*(\d{1,20})\s*", size)):
            size = range(int(ends[1]), int(ends[2]) + 1)
        if isinstance(size, str) or (isinstance(size, range) and not (size and size.step > 0 and size.start > 0)):
            raise InputError(f"{name} must be a whole number from 1, or a rising range such as 4..10, not {size!r}")
        ranges.append(size if isinstance(size, range) else range(one := whole_number(size, name, 1), one + 1))
    if ranges[0][-1] * ranges[1][-1] > _MOST_CELLS:
        raise InputError(f"the classes are too large: a hunt takes at most {_MOST_CELLS:,} cells")
    if ranges[2][-1] > _MOST_LABELS:
        raise InputError(f"a hunt takes at most {_MOST_LABELS} labels, not {ranges[2][-1]}")
    if prod(map(len, ranges)) > _MOST_SIZES:
        raise InputError(f"the ranges have more than the limit of {_MOST_SIZES:,} sizes")
    return ranges


def _read_objective(text: object, condition: Condition | Test | None, score: object, models: Models) -> Objective:
    if not isinstance(text, str):
        raise InputError(f"maximize must be text such as 'LDknown - LDset', not {text!r:.60}")
    if score is not None or not isinstance(condition, Condition | None):
        raise InputError("maximize goes with a written condition or with none, and takes no score")
    return Objective(text, models)


def _unfit_for_sets(named: Mapping[Quantity, BoundModel | None]) -> list[str]:
    return [str(q) for q, model in named.items() if model is None or not model.takes_sets or q.lies]


def _read_condition(condition: str | Test | None, score: object, models: Models) -> Condition | Test:
    if isinstance(condition, str) and not names_a_function(condition):
        if score is not None:
            raise InputError("score is for a function; a written condition guides the walks by itself")
        return Condition(condition, models)
    if models:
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
    if not isinstance(judge.condition, Condition):
        return
    space, named = judge.space, judge.named
    for quantity, model in named.items():
        quantity.check(model, judge.horizon)
    if not space.single_label and (unfit := _unfit_for_sets(named)):
        raise InputError(f"{min(unfit)} needs one label in each cell, so it cannot be used in a multi-label hunt")
    if None in named.values() and space.labels > 2:
        raise InputError(f"VC is for classes with two labels, not {space.labels}")
    if any(takes(model, "family") for model in named.values()) == (judge.family is None):
        raise InputError(f"{owners('family')} need a family, and a family needs one of them in the condition")
    if judge.family is not None and space.label_symmetry:
        raise InputError(f"renaming an instance's labels changes {owners('family')}, so label_symmetry must be off")


def _identity(judge: Judge) -> Record:
    """What must be the same for a log to be resumed."""
    test, family = judge.condition, judge.family
    return {
        "command": "hunt",
        "condition": test.normal_text if isinstance(test, Condition) else _name(test),
        **vars(judge.space),
        "partial": judge.space.partial or None,  # as in a log that has no such key
        "ordered": judge.space.ordered or None,
        "models": [model.name for model in judge.named.values() if model and model.is_own] or None,
        "family": family and sorted([y for y in range(judge.space.labels) if y in labels] for labels in family),
        "horizon": judge.horizon,
        "score": judge.score and _name(judge.score),
    }


def _name(function: Callable[..., Any]) -> str:
    return (
        function.name if isinstance(function, FileFunction) else getattr(function, "__name__", type(function).__name__)
    )

"""`hunt`: find a class that meets a condition, or show that none of the given sizes does."""

import functools
import os
import re
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from itertools import repeat
from pathlib import Path
from typing import Any

from dimsolve.classes.files import load
from dimsolve.classes.hypothesis_class import Family, HypothesisClass, as_family
from dimsolve.classes.sources import fit_family
from dimsolve.dimensions.vc import VCResult
from dimsolve.models.base import BoundModel
from dimsolve.models.built_in import owners, usual_models
from dimsolve.models.model import Model
from dimsolve.models.own import OwnModel
from dimsolve.solving.result import Result
from dimsolve.support.errors import InfiniteValue, InputError, whole_number
from dimsolve.support.limits import Budget, check_time_limit
from dimsolve.support.output import PathLike, check_writable
from dimsolve.support.progress import Report, reporting
from dimsolve.support.user_code import FileFunction, names_a_function
from dimsolve.workbench.condition import Condition
from dimsolve.workbench.fingerprints import fingerprint, model_fingerprint
from dimsolve.workbench.judge import Judge, Test
from dimsolve.workbench.orbits import Orbits, can_list
from dimsolve.workbench.quantities import SIZES, Models, Quantity, TaskSettings, named_models, takes
from dimsolve.workbench.reads import Reads
from dimsolve.workbench.run_log import Record, RunLog
from dimsolve.workbench.running import Runner
from dimsolve.workbench.searching import BATCH, examine, is_outcome, walk
from dimsolve.workbench.shrinking import shrink
from dimsolve.workbench.space import Rows, Space, sizes_text, to_class
from dimsolve.workbench.tally import Search

METHODS = ("auto", "exhaustive", "walk")

_MOST_LISTED = 2_000_000  # by the method "auto"
_MOST_LABELS = 1000
_MOST_CELLS = 1_000_000


@dataclass(frozen=True)
class Hunt:
    """`H` is the shrunk find, or None. `none_exists` is True only if every class of the sizes was refuted exactly.

    `examined` counts classes (for a walk, steps) up to the find, and `undecided` those that a limit left open.
    `total` is the number of classes of the sizes, in an exhaustive hunt. `results` holds the find's dimensions by name.
    `minimal` is False if a limit kept the shrinking from trying everything.
    """

    H: HypothesisClass | None
    none_exists: bool
    method: str
    examined: int
    undecided: int
    total: int | None
    results: Mapping[str, Result | VCResult] = field(default_factory=dict)
    minimal: bool = False
    _summary: str = ""

    def save(self, folder: PathLike, *, time_limit: float | None = None) -> list[Path]:
        """Write class.json, and a certificate of both bounds for each model in `results`. Return the paths.

        A folder that holds another find is refused.
        """
        if self.H is None:
            raise InputError("the hunt found no class to save")
        check_folder(folder)
        if holds_another(folder, self.H):
            raise InputError(f"cannot save in {folder}: it holds an earlier find; give another folder")
        Path(folder).mkdir(exist_ok=True)
        paths = [Path(folder, "class.json")]
        self.H.save(paths[0])
        for name, result in self.results.items():
            if isinstance(result, Result):
                stem = re.sub(r"\W+", "-", name).removesuffix("-")
                paths.append(Path(folder, f"{stem}.certificate.json"))
                result.certificate(upper=True, time_limit=time_limit).save(paths[-1])
        return paths

    def __bool__(self) -> bool:
        return self.H is not None

    def __str__(self) -> str:
        return self._summary

    def __repr__(self) -> str:
        return f"<Hunt: {self}>"


def check_folder(folder: PathLike) -> None:
    """Refuse now a folder in which a find could not be saved."""
    if os.path.lexists(folder) and not Path(folder).is_dir():
        raise InputError(f"cannot save in {folder}: it is not a folder")
    check_writable(Path(folder, "class.json") if Path(folder).is_dir() else folder)


def holds_another(folder: PathLike, H: HypothesisClass) -> bool:
    if not (path := Path(folder, "class.json")).exists():
        return any(Path(folder).glob("*.certificate.json"))
    with suppress(InputError):
        return load(path, form="table") != H
    return True


def hunt(
    condition: str | Test,
    *,
    hypotheses: int,
    instances: int,
    labels: int = 2,
    single_label: bool | None = None,
    partial: bool = False,
    models: Iterable[str | Model] = (),
    family: str | Iterable[Iterable[Hashable]] | None = None,
    horizon: int | None = None,
    label_symmetry: bool | None = None,
    method: str = "auto",
    seed: int = 0,
    walks: int = 200,
    steps: int = 5000,
    score: Callable[[HypothesisClass], float] | None = None,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | None = None,
    total_time: float | None = None,
    log: PathLike | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | Report = False,
) -> Hunt:
    """Find a class that meets a condition, and shrink it. The result depends on neither the executor nor timing.

    condition: text such as "LDunknown > 2 * LDset + 1", or a function of a `HypothesisClass` that returns a truth
        value. A function that cannot decide raises `LimitReached`.
    hypotheses, instances, labels: the sizes. Rows and columns may repeat, so smaller classes are covered too.
    single_label: one label in each cell; by default, if the condition names a model that needs it.
    partial: cells may also be undefined.
    models: your own models, which the condition names by their classes.
    family: sets of the labels 0, 1, 2, ..., or text as for `--family`.
    label_symmetry: whether renaming one instance's labels leaves the condition as it is; by default, without a family
        or a model of your own.
    method: "exhaustive", "walk", or "auto", which is exhaustive up to 2,000,000 classes.
    seed, walks, steps: the local search makes up to `walks` walks of `steps` steps, each from a random class.
    score: with a function as the condition, a function that is higher for a nearer miss, to guide the walks.
    time_limit, memory_limit: for each dimension of each class. total_time: seconds for the whole search.
    log: a file that takes each result as it arrives, and from which the same call resumes.
    executor, workers: any `concurrent.futures.Executor`; by default, `workers` local processes, one for each core.
    progress: True draws a bar; a function is called with (done, total).

    >>> hunt("LDset < LDknown", hypotheses=4, instances=2, labels=3).results["LDknown"].value
    2
    >>> hunt("LDset < LDknown", hypotheses=3, instances=2, labels=3).none_exists
    True
    """
    test = _read_condition(condition, score, named_models(models))
    named = _named(test)
    sizes = [whole_number(size, name, 1) for size, name in zip((hypotheses, instances, labels), SIZES, strict=True)]
    if sizes[0] * sizes[1] > _MOST_CELLS:
        raise InputError(f"the classes are too large: a hunt takes at most {_MOST_CELLS:,} cells")
    if labels > _MOST_LABELS:
        raise InputError(f"a hunt takes at most {_MOST_LABELS} labels, not {labels}")
    sets = None if family is None else _read_family(family, labels)
    if single_label is None:
        single_label = sets is not None or bool(_unfit_for_sets(named))
    own = any(model and model.is_own for model in named.values())
    symmetric = sets is None and not own if label_symmetry is None else label_symmetry
    space = Space(sizes[0], sizes[1], sizes[2], bool(single_label), bool(symmetric), bool(partial))
    horizon = None if horizon is None else whole_number(horizon, "horizon")
    judge = Judge(space, test, score, sets, horizon, TaskSettings.checked(engine, time_limit, memory_limit))
    _check_fit(judge)
    seed, walks = whole_number(seed, "seed"), whole_number(walks, "walks", 1, sys.maxsize)
    steps = whole_number(steps, "steps", 1, sys.maxsize)
    runner, budget = Runner(executor, workers), Budget(check_time_limit(total_time))

    run, orbits = {} if log is None else _identity(judge), _orbits(space, method)
    work: Callable[[Any], Record]
    tasks: Iterable[tuple[int, Any]]
    if orbits is None:
        run |= {"method": "walk", "seed": seed, "steps": steps}
        work, tasks, total = functools.partial(walk, judge, seed), enumerate(repeat(steps, walks)), walks * steps
    else:
        run |= {"method": "exhaustive", "batch": BATCH}
        work, tasks, total = functools.partial(examine, judge), enumerate(orbits.batches(BATCH, budget)), orbits.count()
    reads = None if log is None or isinstance(test, Condition) else Reads(test, score)
    with (
        closing(RunLog(log, run, functools.partial(is_outcome, space))) as book,
        reporting(progress, "steps" if orbits is None else "classes", counted=True) as tell,
    ):
        search = Search(book, judge.solving, reads)
        stopped = search.run(runner, work, tasks, budget, lambda done: tell(done, total))

    rows, examined, undecided = search.tally()
    none_exists = orbits is not None and rows is None and examined == total and not undecided
    outcome = Hunt(None, none_exists, run["method"], examined, undecided, None if orbits is None else total)
    if rows is not None:
        outcome = _with_find(outcome, judge, rows)
    return replace(outcome, _summary=_summary(outcome, judge, stopped))


def _named(test: Condition | Test) -> dict[Quantity, BoundModel | None]:
    """The dimensions that a written condition names."""
    if not isinstance(test, Condition):
        return {}
    return {quantity: test.models[quantity.name] for quantity in test.quantities if quantity.name not in SIZES}


def _unfit_for_sets(named: Mapping[Quantity, BoundModel | None]) -> list[str]:
    return [str(q) for q, model in named.items() if model is None or not model.takes_sets or q.lies]


def _read_condition(condition: str | Test, score: object, models: Models) -> Condition | Test:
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
    space, named = judge.space, _named(judge.condition)
    if not space.single_label and (unfit := _unfit_for_sets(named)):
        raise InputError(f"{min(unfit)} needs one label in each cell, so it cannot be used in a multi-label hunt")
    if None in named.values() and (space.labels > 2 or space.partial):
        raise InputError(f"VC is for classes with two labels, not {'partial ones' if space.partial else space.labels}")
    if any(takes(model, "family") for model in named.values()) == (judge.family is None):
        raise InputError(f"{owners('family')} need a family, and a family needs one of them in the condition")
    if judge.family is not None and space.label_symmetry:
        raise InputError(f"renaming an instance's labels changes {owners('family')}, so label_symmetry must be off")


def _identity(judge: Judge) -> Record:
    """What must be the same for a log to be resumed."""
    test, family = judge.condition, judge.family
    return {
        "command": "hunt",
        "condition": test.normal_text if isinstance(test, Condition) else fingerprint(test),
        **vars(judge.space),
        "partial": judge.space.partial or None,  # as in a log that has no such key
        "models": [model_fingerprint(m) for m in _named(test).values() if isinstance(m, OwnModel)] or None,
        "family": family and sorted([y for y in range(judge.space.labels) if y in labels] for labels in family),
        "horizon": judge.horizon,
        "score": judge.score and fingerprint(judge.score),
    }


def _orbits(space: Space, method: str) -> Orbits | None:
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}; the methods are {', '.join(METHODS)}")
    if method == "walk" or (method == "auto" and not can_list(space)):
        return None
    orbits = Orbits(space)
    return orbits if method == "exhaustive" or orbits.count() <= _MOST_LISTED else None


def _with_find(outcome: Hunt, judge: Judge, rows: Rows) -> Hunt:
    if judge.meets(rows, range(judge.space.labels)) is False:
        raise InputError("a find did not meet the condition a second time; the function, or the log, has changed")
    rows, labels, minimal = shrink(judge, rows)
    H = to_class(sorted(map(tuple, rows)) if isinstance(judge.condition, Condition) else rows, labels, judge.family)
    if not (quantities := list(_named(judge.condition))):
        quantities = [Quantity(model.name) for model in usual_models(not judge.space.single_label, family=H.family)]
    results = {}
    for quantity in quantities:
        with suppress(InfiniteValue):  # another part of the condition holds
            results[str(quantity)] = judge.solving.solve(H, quantity, judge.models, judge.horizon)
    return replace(outcome, H=H, minimal=minimal, results=results)


def _summary(outcome: Hunt, judge: Judge, stopped: bool) -> str:
    space = judge.space
    kind = "partial " * space.partial + ("single-label" if space.single_label else "multi-label")
    effort = f"{outcome.examined:,} " + ("steps" if outcome.total is None else f"of {outcome.total:,} classes")
    if outcome.H is not None:
        sizes = sizes_text(len(outcome.H), len(outcome.H.instances), len(outcome.H.labels))
        doubt = "" if outcome.minimal else " A limit cut the shrinking short, so it may not be minimal."
        return f"Found a class after {effort}, and shrank it to {sizes}.{doubt}"
    if outcome.none_exists:
        symmetries = ", instances and each instance's labels" if space.label_symmetry else " and instances"
        finite = " with finite values" * judge.has_own_model
        return (
            f"None exists: no {kind} class with {space} meets the condition{finite}. "
            f"All {outcome.total:,} were examined, up to permuting hypotheses{symmetries}."
        )
    causes = ["the time ran out"] * stopped + [f"a limit left {outcome.undecided:,} undecided"] * bool(
        outcome.undecided
    )
    because = f" ({'; '.join(causes)})" if causes else ""
    return f"No find in {effort}{because}. A {kind} class with {space} may still exist."

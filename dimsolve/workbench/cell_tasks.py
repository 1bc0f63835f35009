"""What a sweep's workers do: build the class of a row, and solve its cells."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import cloudpickle

from dimsolve.classes.hypothesis_class import AnyClass, Family, GivenByRule, HypothesisClass, as_class, as_table
from dimsolve.classes.io.sources import fit_family
from dimsolve.quantities.quantity import Quantity
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.fractions import from_full, in_full
from dimsolve.support.limits import GRACE, Timer
from dimsolve.support.run_log import Record
from dimsolve.support.running import Parcel
from dimsolve.workbench.computed import CLASS, ColumnFunction, Measured
from dimsolve.workbench.digests import class_digest, rules_digest
from dimsolve.workbench.proof_folder import Proof, prove
from dimsolve.workbench.sweep_plan import CellTask
from dimsolve.workbench.task_settings import TaskSettings

FIELDS = ("lower", "upper", "stopped", "hypotheses", "instances", "seconds")


class Built(NamedTuple):
    """The class of a row. `traits` may call for other models, and `size` is roughly its bytes."""

    H: Parcel[AnyClass]
    identity: Record  # what a result of this class says of it
    rules: dict[str, str | None]  # by the name of a quantity, the digest of the user's model on this class
    traits: frozenset[str]
    size: int
    measured: Measured


class BuildTask(NamedTuple):
    """The task of building a row's class. `own` holds the row's quantities whose models are a user's."""

    row: str
    arguments: dict[str, Any]
    own: tuple[Quantity, ...]


class SolveTask(NamedTuple):
    """The task of solving one cell of a row."""

    row: str
    cell: CellTask
    H: Parcel[AnyClass]


@dataclass(frozen=True)
class SweepWorker:
    """What all tasks of a sweep share. Calling it does one task."""

    build: Callable[..., Any]
    family: str | Family | None
    solving: TaskSettings
    proves: bool
    is_logged: bool
    measures: Mapping[str, ColumnFunction]  # the computed columns that are functions of the class

    def __call__(self, task: BuildTask | SolveTask) -> Built | tuple[Record, Proof | None]:
        if isinstance(task, BuildTask):
            return self._build(task)
        return self._solve(task.H.open(), task.cell)

    def family_for(self, H: AnyClass) -> Family | None:
        """Return the sweep's family in the labels of a class."""
        return fit_family(self.family, H) if isinstance(self.family, str) else self.family

    def _build(self, task: BuildTask) -> Built:
        made = self.build(**task.arguments)
        H = made if isinstance(made, GivenByRule) else as_class(made)
        if isinstance(self.family, tuple) or task.own:
            _check_labels(H)
        identity: Record = {"table": class_digest(H)}
        size = 0
        measured = {name: function({**task.arguments, CLASS: H}) for name, function in self.measures.items()}
        measured["labels"] = len(H.labels)
        if isinstance(H, HypothesisClass):
            identity |= _sizes(H)
            measured |= _sizes(H)
            size = H.table.codes.nbytes
        rules = {}
        instances = H.instances if isinstance(H, HypothesisClass) else ()
        if self.is_logged:
            for quantity in task.own:
                timer = Timer(Timer(self.solving.time_limit).remaining + GRACE)
                rules[str(quantity)] = rules_digest(quantity, H.labels, H.cell_sets, instances, timer)
        traits = frozenset(name for name, holds in (("multi_label", H.is_multi_label), ("family", H.family)) if holds)
        return Built(Parcel(H), identity, rules, traits, size, measured)

    def _solve(self, H: AnyClass, cell: CellTask) -> tuple[Record, Proof | None]:
        quantity = cell.quantity.fitted(horizon=cell.horizon)
        if isinstance(H, GivenByRule) and (self.proves or not quantity.takes_rules):
            with suppress(InputError, LimitReached):  # a class that is too large to list has no table
                H = as_table(H, Timer(self.solving.time_limit))
        if "family" in quantity.takes:
            quantity = quantity.with_parameters(family=self.family_for(H))
        start = time.perf_counter()
        result = self.solving.solve(H, quantity)
        lower, upper = (n if isinstance(n, int) else in_full(n) for n in (result.lower, result.upper))
        found: Record = {"lower": lower, "upper": upper, "stopped": result.stopped}
        found |= _sizes(H) | {"seconds": round(time.perf_counter() - start, 6)}
        if result.evidence.holds_for_longer:
            found["holds_for_longer"] = True
        proof = prove(result, self.solving.time_limit, isinstance(H, HypothesisClass)) if self.proves else None
        if proof:
            found["proof"] = proof.record()
        if is_short(found):
            found |= vars(self.solving)
        return found, proof


def _check_labels(H: AnyClass) -> None:
    """Refuse labels that a family or a user's model would not know once the class has gone to another process."""
    for label, copy in zip(H.labels, cloudpickle.loads(cloudpickle.dumps(H.labels)), strict=True):
        if label != copy:
            raise InputError(f"the label {label!r:.60} does not equal its own copy; use text, or an Enum")


def _sizes(H: AnyClass) -> Record:
    if isinstance(H, HypothesisClass):
        return {"hypotheses": len(H), "instances": len(H.instances)}
    return {"hypotheses": None, "instances": None}


def is_short(result: Record) -> bool:
    """Say whether a limit stopped the value or its proof."""
    if result["stopped"]:
        return True
    if "proof" not in result:
        return False
    *_, proved_lower, proved_upper = result["proof"]["line"]
    return bool(proved_lower != proved_upper)


def is_result(result: Any) -> bool:
    """Say whether a line of a run log holds a cell's result."""
    match result:
        case {"lower": int() | str(), "upper": int() | str(), "stopped": None | str()}:
            with suppress(ValueError, KeyError):
                lower, upper, stopped, *_ = cell_fields(result).values()
                return bool(lower <= upper and (lower == upper) == (stopped is None))
    return False


def cell_fields(result: Record) -> Record:
    """Return the fields of a `Cell` from a result as a log holds it, with fractions as text."""
    found = {name: result[name] for name in FIELDS}
    return found | {name: from_full(found[name]) for name in ("lower", "upper") if isinstance(found[name], str)}

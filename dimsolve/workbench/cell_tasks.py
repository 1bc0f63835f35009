"""What a sweep's workers do: build the class of a row, and solve its cells."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import cloudpickle

from dimsolve.classes.given_by_rule import GivenByRule
from dimsolve.classes.hypothesis_class import AnyClass, Family, HypothesisClass, as_class, as_table
from dimsolve.classes.io.sources import fit_family
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.fractions import from_full, in_full
from dimsolve.support.limits import GRACE, Budget
from dimsolve.support.run_log import Record
from dimsolve.support.running import Parcel
from dimsolve.workbench.digests import class_digest, rules_digest
from dimsolve.workbench.proof_folder import Proof, prove
from dimsolve.workbench.quantities import DIMENSION, Models, Quantity, TaskSettings, takes
from dimsolve.workbench.sweep_plan import CellTask

FIELDS = ("lower", "upper", "stopped", "hypotheses", "instances", "seconds")


class Built(NamedTuple):
    """The class of a row. `traits` may call for other models, and `size` is roughly its bytes."""

    H: Parcel[AnyClass]
    identity: Record  # what a result of this class says of it
    rules: dict[Quantity, str | None]  # the digests of the user's models on it
    traits: frozenset[str]
    size: int


class Build(NamedTuple):
    """The task of building a row's class. `own` holds the quantities of the user's models that are to be digested."""

    row: str
    arguments: dict[str, Any]
    own: frozenset[Quantity]


class Solve(NamedTuple):
    """The task of solving one cell of a row."""

    row: str
    cell: CellTask
    H: Parcel[AnyClass]


@dataclass(frozen=True)
class SweepWorker:
    build: Callable[..., Any]
    models: Models
    family: str | Family | None
    solving: TaskSettings
    proves: bool

    def __call__(self, task: Build | Solve) -> Built | tuple[Record, Proof | None]:
        return self._build(task) if isinstance(task, Build) else self._solve(task.H.open(), task.cell)

    def family_for(self, H: AnyClass) -> Family | None:
        """Return the sweep's family in the labels of a class."""
        return fit_family(self.family, H) if isinstance(self.family, str) else self.family

    def _build(self, task: Build) -> Built:
        made = self.build(**task.arguments)
        H = made if isinstance(made, GivenByRule) else as_class(made)
        self._check_labels(H)
        identity, size, rules = {"table": class_digest(H)}, 0, {}
        if isinstance(H, HypothesisClass):
            identity, size = identity | _sizes(H), H.table.codes.nbytes
        for quantity in task.own:
            if model := self.models[quantity.name]:
                budget = Budget(Budget(self.solving.time_limit).remaining + GRACE)
                rules[quantity] = rules_digest(model, quantity.kind, H.labels, H.cell_sets, budget)
        traits = frozenset(name for name, holds in (("multi_label", H.is_multi_label), ("family", H.family)) if holds)
        return Built(Parcel(H), identity, rules, traits, size)

    def _check_labels(self, H: AnyClass) -> None:
        """A class travels between processes, and a family or a user's model must still know its labels."""
        if isinstance(self.family, tuple) or any(model and model.is_own for model in self.models.values()):
            for label, copy in zip(H.labels, cloudpickle.loads(cloudpickle.dumps(H.labels)), strict=True):
                if label != copy:
                    raise InputError(f"the label {label!r:.60} does not equal its own copy; use text, or an Enum")

    def _solve(self, H: AnyClass, cell: CellTask) -> tuple[Record, Proof | None]:
        quantity = cell.quantity
        if isinstance(H, GivenByRule) and (self.proves or not self._takes_rules(quantity)):
            with suppress(InputError, LimitReached):  # a class that is too large to list has no table
                H = as_table(H, Budget(self.solving.time_limit))
        family = self.family_for(H) if takes(self.models[quantity.name], "family") else None
        start = time.perf_counter()
        result = self.solving.solve(H, quantity, self.models, cell.horizon, family)
        lower, upper = (in_full(n) if isinstance(n, Fraction) else n for n in (result.lower, result.upper))
        found: Record = {"lower": lower, "upper": upper, "stopped": result.stopped}
        found |= _sizes(H) | {"seconds": round(time.perf_counter() - start, 6)}
        proof = prove(result, self.solving.time_limit, isinstance(H, HypothesisClass)) if self.proves else None
        if proof:
            found["proof"] = proof.record()
        return found | (vars(self.solving) if is_short(found) else {}), proof

    def _takes_rules(self, quantity: Quantity) -> bool:
        return self.models[quantity.name] is not None and quantity.kind == DIMENSION and quantity.gamma is None


def _sizes(H: AnyClass) -> Record:
    if isinstance(H, HypothesisClass):
        return {"hypotheses": len(H), "instances": len(H.instances)}
    return {"hypotheses": None, "instances": None}


def is_short(result: Record) -> bool:
    """Whether a limit stopped the value or its proof."""
    return bool(result["stopped"] or ("proof" in result and len(set(result["proof"]["line"][-2:])) > 1))


def is_result(result: Any) -> bool:
    """Whether a line of a run log holds a cell's result."""
    match result:
        case {"lower": int() | str(), "upper": int() | str(), "stopped": None | str()}:
            with suppress(ValueError, KeyError):
                lower, upper, stopped, *_ = cell_fields(result).values()
                return bool(lower <= upper and (lower == upper) == (stopped is None))
    return False


def cell_fields(result: Record) -> Record:
    """A log holds a fraction as text."""
    found = {name: result[name] for name in FIELDS}
    return found | {name: from_full(found[name]) for name in ("lower", "upper") if isinstance(found[name], str)}

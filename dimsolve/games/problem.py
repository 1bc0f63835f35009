"""What to solve: a class, a model and the model's parameters, all checked."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from numbers import Rational, Real
from typing import Any, Generic, TypeVar

import numpy as np

from dimsolve.classes.doubts import may_be_sets, refuse_misspelt_family
from dimsolve.classes.hypothesis_class import GivenByRule, HypothesisClass, as_family
from dimsolve.classes.table import in_order, listed
from dimsolve.games.models.base import MAX_LIES, BoundModel
from dimsolve.games.models.built_in import MODELS, find_model, owners
from dimsolve.support.errors import InputError, whole_number

C = TypeVar("C", bound=HypothesisClass | GivenByRule)

_BELONGS_TO = {
    "family": "a family belongs to",
    "gamma": "gamma is for",
    "offsets": "offsets belong to",
    "list_size": "list_size is for",
    "lies": "lies belong to",
}
_AS_LISTED = "if the labels are meant, list them all in the class's labels= (for a file, use --as table)"
NEEDED = {"gamma": "1/3", "list_size": 2}  # each with an example


@dataclass(frozen=True, eq=False)
class Problem(Generic[C]):
    """A model with its labels and parameters, on a class that it fits."""

    H: C
    model: BoundModel
    offsets: tuple[int, ...] | None = None
    horizon: int | None = None

    def offsets_by_name(self) -> dict[Hashable, int]:
        return dict(zip(_names(self.H) or (), self.offsets, strict=True)) if self.offsets else {}

    def parameters(self) -> dict[str, Any]:
        """Return the parameters that this game has, by name."""
        model = self.model
        values = {
            "gamma": model.gamma,
            "list_size": model.list_size,
            "lies": model.lies or None,
            "horizon": self.horizon,
            "offsets": self.offsets,
            "family": model.family,
        }
        return {name: value for name, value in values.items() if value is not None}


def _names(H: HypothesisClass | GivenByRule) -> Sequence[Hashable] | None:
    return H.names if isinstance(H, HypothesisClass) else H._names


def make_problem(
    H: C,
    model: object,
    *,
    family: Iterable[Iterable[Hashable]] | None = None,
    gamma: object = None,
    offsets: Iterable[int] | None = None,
    horizon: int | None = None,
    list_size: int | None = None,
    lies: int | None = None,
) -> Problem[C]:
    """Return the problem, after checking that the model fits the class and its parameters."""
    found = find_model(model)
    if found.takes_sets:
        _refuse_tuples_for_sets(H)
    elif H.is_multi_label:
        raise InputError(
            f"{found.name} needs one label in each cell, but {H._first_set()}; "
            f"the models for sets are {', '.join(name for name, other in MODELS.items() if other.takes_sets)}"
        )
    _check_given(found, family=family, gamma=gamma, list_size=list_size, lies=lies)
    lies = as_lies(found.lies if lies is None else lies)
    if lies and H.is_multi_label and not found.is_own:
        raise InputError(f"a lie replaces the target's one label, but {H._first_set()}")
    labels = H.labels
    sets = None
    if "family" in found.options:
        sets = H.family if family is None else as_family(family)
        if sets is None:
            raise InputError(f"{found.name} needs a family: the sets of labels that may be revealed")
        revealed = frozenset().union(*sets)
        _check_family(H, revealed)
        labels = (*labels, *in_order(revealed.difference(labels)))
    scale = None if gamma is None else as_gamma(gamma)
    size = None if list_size is None else PARAMETERS["list_size"](list_size)
    bound = replace(found, labels=labels, family=sets, gamma=scale, list_size=size, lies=lies)
    rounds = None if horizon is None else PARAMETERS["horizon"](horizon)
    return Problem(H, bound, as_offsets(H, bound, offsets), rounds)


def _refuse_tuples_for_sets(H: HypothesisClass | GivenByRule) -> None:
    """Refuse a class of tuples for a model of sets, since each tuple may have been meant as several labels."""
    if H._labels_are_listed or H.family or H.is_multi_label:
        return
    tuples = [label for label in H.labels if isinstance(label, tuple)]
    if len(tuples) == len(H.labels) and may_be_sets(tuples):
        raise InputError(f"every cell is a tuple, which is one label; write a set for several labels or, {_AS_LISTED}")


def _check_family(H: HypothesisClass | GivenByRule, revealed: frozenset[Hashable]) -> None:
    """Refuse a family that brings a new label and lacks one of the class's. Only numbers cannot be misspelt."""
    used = frozenset[Hashable]().union(*H.cell_sets)
    new = revealed.difference(H.labels if H._labels_are_listed else used)
    absent = used - revealed
    if not all(isinstance(label, Real) for label in new | absent):
        refuse_misspelt_family(new, absent, f"spell them alike or, {_AS_LISTED}")


def _check_given(model: BoundModel, **parameters: object) -> None:
    """Refuse a parameter that the model does not take, and a missing one that it needs."""
    for name, value in parameters.items():
        if value is not None and name not in model.options:
            raise misplaced(name, [model.name])
        if value is None and name in model.options and name in NEEDED:
            raise InputError(f"{model.name} needs {name}, such as {NEEDED[name]!r}")


def misplaced(parameter: str, given_to: Iterable[str]) -> InputError:
    """Return the error for a parameter that none of these models or quantities takes."""
    names = ", ".join(given_to)
    if parameter in _BELONGS_TO:
        return InputError(f"{_BELONGS_TO[parameter]} {owners(parameter)}, not {names}")
    return InputError(f"{parameter} is not for {names}")


def as_lies(lies: object) -> int:
    """Return a number of lies, or refuse it."""
    count = whole_number(lies, "lies")
    if count > MAX_LIES:
        raise InputError(f"lies must be at most the limit of {MAX_LIES}, not {count}")
    return count


def as_gamma(gamma: object) -> Fraction:
    """Return an exact scale in [0, 1], or refuse it."""
    if isinstance(gamma, float | np.floating):
        raise InputError(f"gamma must be exact, and the float {gamma} is not; write Fraction(1, 3) or '1/3'")
    if isinstance(gamma, Rational) and not isinstance(gamma, bool):
        scale = Fraction(int(gamma.numerator), int(gamma.denominator))
    elif isinstance(gamma, str) and re.fullmatch(r"\s*-?(\d+/0*[1-9]\d*|\d*\.?\d+([eE]-?\d{1,3})?)\s*", gamma):
        scale = Fraction(gamma)
    else:
        raise InputError(f"gamma must be a Fraction, an int or a string such as '1/3', not {gamma!r}")
    if not 0 <= scale <= 1:
        raise InputError(f"gamma must be between 0 and 1, not {scale}")
    return scale


def as_offsets(
    H: HypothesisClass | GivenByRule, model: BoundModel, offsets: Iterable[int] | None
) -> tuple[int, ...] | None:
    """Return one offset for each hypothesis, in the class's order, from a list or a dict by name."""
    if offsets is None:
        return None
    _check_given(model, offsets=offsets)
    names = _names(H)
    if names is None:
        raise InputError("offsets need one entry per hypothesis, so the hypotheses must be a plain list")
    found = _whole_offsets(offsets)
    if isinstance(found, Mapping):
        if stray := set(found).symmetric_difference(names):
            raise InputError(f"offsets by name need every hypothesis and no other; see {in_order(stray)[0]!r}")
        return tuple(found[name] for name in names)
    if len(found) != len(names):
        raise InputError(f"offsets need one entry per hypothesis: there are {len(found)} for {len(names)}")
    return found


def _whole_offsets(offsets: Any) -> tuple[int, ...] | dict[Hashable, int]:
    if hasattr(offsets, "keys"):  # a dict, or a Series of pandas
        return {name: whole_number(offsets[name], "an offset") for name in offsets.keys()}  # noqa: SIM118
    return tuple(whole_number(offset, "an offset") for offset in listed(offsets, "offsets"))


# The parameters of games, each with the function that checks a value and gives it its one form.
PARAMETERS: dict[str, Callable[[Any], Any]] = {
    "gamma": as_gamma,
    "list_size": partial(whole_number, name="list_size", least=1),
    "lies": as_lies,
    "horizon": partial(whole_number, name="horizon"),
    "offsets": _whole_offsets,
    "family": as_family,
}

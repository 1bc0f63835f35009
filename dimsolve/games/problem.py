"""What to solve: a class, a model and the model's parameters, all checked."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, Generic, TypeVar

import numpy as np

from dimsolve.classes.doubts import may_be_sets, refuse_misspelt_family
from dimsolve.classes.given_by_rule import GivenByRule
from dimsolve.classes.hypothesis_class import HypothesisClass, as_family
from dimsolve.classes.table import in_order, listed
from dimsolve.games.models.base import MAX_LIES, BoundModel
from dimsolve.games.models.built_in import MODELS, find_model, owners
from dimsolve.support.errors import InputError, whole_number

C = TypeVar("C", bound=HypothesisClass | GivenByRule)

_NOUNS = {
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
    H: C
    model: BoundModel
    offsets: tuple[int, ...] | None = None
    horizon: int | None = None

    def offsets_by_name(self) -> dict[Hashable, int]:
        return dict(zip(_names(self.H) or (), self.offsets, strict=True)) if self.offsets else {}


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
    """Check that the model fits the class and its parameters."""
    found, labels, sets = find_model(model), H.labels, None
    if not found.takes_sets and H.is_multi_label:
        raise InputError(
            f"{found.name} needs one label in each cell, but {H._first_set()}; "
            f"the models for sets are {', '.join(name for name, other in MODELS.items() if other.takes_sets)}"
        )
    if found.takes_sets:
        _refuse_tuples_for_sets(H)
    check_options([found], family=family, gamma=gamma, list_size=list_size, lies=lies)
    if (lies := as_lies(found.lies if lies is None else lies)) and H.is_multi_label and not found.is_own:
        raise InputError(f"a lie replaces the target's one label, but {H._first_set()}")
    if "family" in found.options:
        sets = H.family if family is None else as_family(family)
        if sets is None:
            raise InputError(f"{found.name} needs a family: the sets of labels that may be revealed")
        revealed = frozenset().union(*sets)
        _check_family(H, revealed)
        labels = (*labels, *in_order(revealed.difference(labels)))
    scale = None if gamma is None else as_gamma(gamma)
    size = None if list_size is None else whole_number(list_size, "list_size", 1)
    bound = replace(found, labels=labels, family=sets, gamma=scale, list_size=size, lies=lies)
    rounds = None if horizon is None else whole_number(horizon, "horizon")
    return Problem(H, bound, as_offsets(H, bound, offsets), rounds)


def _refuse_tuples_for_sets(H: HypothesisClass | GivenByRule) -> None:
    """Whoever asks a model for sets about a class of tuples may have meant each tuple as several labels."""
    if H._labels_are_listed or H.family or H.is_multi_label:
        return
    tuples = [label for label in H.labels if isinstance(label, tuple)]
    if len(tuples) == len(H.labels) and may_be_sets(tuples):
        raise InputError(f"every cell is a tuple, which is one label; write a set for several labels or, {_AS_LISTED}")


def _check_family(H: HypothesisClass | GivenByRule, revealed: frozenset[Hashable]) -> None:
    """Refuse a family that brings a new label and lacks one of the class's. Only numbers cannot be misspelt."""
    used = frozenset[Hashable]().union(*H.cell_sets)
    new, absent = revealed.difference(H.labels if H._labels_are_listed else used), used - revealed
    if not all(isinstance(label, Real) for label in new | absent):
        refuse_misspelt_family(new, absent, f"spell them alike or, {_AS_LISTED}")


def check_options(models: Iterable[BoundModel], **options: object) -> None:
    """Refuse an option that none of the models takes, and a missing one that some model needs."""
    for option, value in options.items():
        takers = [model.name for model in models if option in model.options]
        if value is not None and not takers:
            raise InputError(f"{_NOUNS[option]} {owners(option)}, not {', '.join(m.name for m in models) or 'VC'}")
        if value is None and takers and option in NEEDED:
            raise InputError(f"{takers[0]} needs {option}, such as {NEEDED[option]!r}")


def as_lies(lies: object) -> int:
    if (count := whole_number(lies, "lies")) > MAX_LIES:
        raise InputError(f"lies must be at most the limit of {MAX_LIES}, not {count}")
    return count


def as_gamma(gamma: object) -> Fraction:
    """An exact scale in [0, 1]."""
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
    if offsets is None:
        return None
    check_options([model], offsets=offsets)
    if (names := _names(H)) is None:
        raise InputError("offsets need one entry per hypothesis, so the hypotheses must be a plain list")
    if hasattr(offsets, "keys"):
        by_name: Any = offsets
        if stray := set(by_name.keys()).symmetric_difference(names):
            raise InputError(f"offsets by name need every hypothesis and no other; see {in_order(stray)[0]!r}")
        offsets = [by_name[name] for name in names]
    found = tuple(whole_number(offset, "an offset") for offset in listed(offsets, "offsets"))
    if len(found) != len(names):
        raise InputError(f"offsets need one entry per hypothesis: there are {len(found)} for {len(names)}")
    return found

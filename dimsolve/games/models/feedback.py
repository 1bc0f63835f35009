"""Checks of the labels and sets that users give: as predictions, as feedback, and to a model."""

from collections.abc import Hashable, Sequence, Set
from decimal import Decimal
from fractions import Fraction
from math import inf, isfinite
from numbers import Rational

import numpy as np

from dimsolve.classes.table import LIST_READINGS, in_order, is_missing
from dimsolve.games.cost import as_loss
from dimsolve.support.errors import InputError

Labels = frozenset[Hashable]


def as_label(value: object, noun: str) -> Hashable:
    """Return the value if it can be a label. `noun` names it in the error."""
    try:
        hash(value)
    except TypeError:
        pass
    else:
        if not isinstance(value, Set) and not is_missing(value):
            return value
    raise InputError(f"{noun} must be one label, not {value!r:.80}")


def as_set(value: object, noun: str) -> Labels:
    """Return the value as a set of labels. As in a cell of a class, anything but a set is one label."""
    if isinstance(value, list | np.ndarray):
        raise InputError(f"{noun}: {LIST_READINGS.partition(', or use')[0]}")
    given = value if isinstance(value, Set) else [value]
    labels = frozenset(as_label(label, f"a member of {noun}") for label in given)
    if not labels:
        raise InputError(f"{noun} is empty; every round needs a correct label")
    return labels


def only_label(truth: Labels, model: str) -> Hashable:
    """Return the truth's label, for a model that allows only one."""
    if len(truth) > 1:
        raise InputError(f"{model} has one correct label in each round, not {spell(truth)}")
    return next(iter(truth))


def with_positive(labels: Sequence[Hashable], positive: Hashable) -> Sequence[Hashable]:
    """Return a class's labels, unless it has several and none of them is the one that a model calls positive."""
    if len(labels) > 1 and positive not in labels:
        raise InputError(f"the positive label {positive!r} is not among {spell(set(labels)):.80}; name it by positive=")
    return labels


def as_number(label: object) -> Fraction:
    """Return a numeric label exactly. A float stands for the decimal that it prints as, which is what a file had."""
    if isinstance(label, Rational):
        return Fraction(int(label.numerator), int(label.denominator))
    if isinstance(label, float | np.floating | Decimal) and isfinite(label):
        return Fraction(str(label))
    raise InputError(f"the labels must be finite numbers, and {label!r:.60} is not")


def as_positive(value: object, noun: str) -> Fraction:
    """Return an exact, finite number above 0, or refuse it."""
    number = as_loss(value, noun)
    if not 0 < number < inf:
        raise InputError(f"{noun} must be finite and above 0, not {number}")
    return Fraction(number)


def unexplained(instance: Hashable, prediction: Hashable, feedback: object) -> InputError:
    """Make the error for feedback that leaves no hypothesis."""
    return InputError(
        f"no hypothesis of the version space explains the feedback {spell(feedback)} to the prediction "
        f"{prediction!r} at instance {instance!r}; only an agnostic learner can go on from here"
    )


def spell(value: object) -> str:
    """Return `repr(value)`, but so that a set reads the same in every process."""
    return "{" + ", ".join(map(repr, in_order(value))) + "}" if isinstance(value, Set) else repr(value)

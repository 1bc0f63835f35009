"""Checks of the labels and sets that users give as predictions and as feedback."""

from collections.abc import Hashable, Set

import numpy as np

from dimsolve.classes.table import LIST_READINGS, in_order, is_missing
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


def unexplained(instance: Hashable, prediction: Hashable, feedback: object) -> InputError:
    """Make the error for feedback that leaves no hypothesis."""
    return InputError(
        f"no hypothesis of the version space explains the feedback {spell(feedback)} to the prediction "
        f"{prediction!r} at instance {instance!r}; only an agnostic learner can go on from here"
    )


def spell(value: object) -> str:
    """Return `repr(value)`, but so that a set reads the same in every process."""
    return "{" + ", ".join(map(repr, in_order(value))) + "}" if isinstance(value, Set) else repr(value)

"""What a learner is told in each model, checked in one place."""

from collections.abc import Hashable, Set
from typing import Any, NamedTuple

import numpy as np

from dimsolve.classes.table import LIST_READINGS, in_order, is_missing
from dimsolve.support.errors import InputError

SHOWS_SET = ("LDset", "SLdim", "MSdim")


def as_label(value: object, noun: str) -> Hashable:
    try:
        hash(value)
    except TypeError:
        pass
    else:
        if not isinstance(value, Set) and not is_missing(value):
            return value
    raise InputError(f"{noun} must be one label, not {value!r:.80}")


def as_set(value: object, noun: str) -> frozenset[Hashable]:
    """As in a cell of a class, anything but a set is one label."""
    if isinstance(value, list | np.ndarray):
        raise InputError(f"{noun}: {LIST_READINGS.partition(', or use')[0]}")
    labels = frozenset(
        as_label(label, f"a member of {noun}") for label in (value if isinstance(value, Set) else [value])
    )
    if not labels:
        raise InputError(f"{noun} is empty; every round needs a correct label")
    return labels


def as_feedback(model: str, prediction: object, feedback: object) -> Any:
    """A label, a pair (label, was_mistake) or a frozenset, as the model asks."""
    as_label(prediction, "the prediction")
    noun = f"the feedback of {model}"
    if model in SHOWS_SET:
        return as_set(feedback, noun)
    if model != "LDknown":
        return as_label(feedback, noun)
    if not isinstance(feedback, tuple | list) or len(feedback) != 2 or not isinstance(feedback[1], bool | np.bool_):
        raise InputError(f"{noun} is a pair (label, True or False for a mistake), not {feedback!r:.80}")
    label, mistake = as_label(feedback[0], f"the label in {noun}"), bool(feedback[1])
    if mistake and label == prediction:
        raise InputError(f"the feedback shows {label!r} as correct, and also calls the prediction {label!r} a mistake")
    return label, mistake


def explains(model: str, cell: Set[Hashable], prediction: Hashable, feedback: Any) -> bool:
    """Whether a target with this cell can give the checked feedback."""
    if model == "LDset":
        return bool(cell == feedback)
    if model in SHOWS_SET:
        return bool(cell <= feedback)
    if model == "LDknown":
        return feedback[0] in cell and (prediction not in cell) == feedback[1]
    return feedback in cell


def unexplained(instance: Hashable, prediction: Hashable, feedback: object) -> InputError:
    return InputError(
        f"no hypothesis of the version space explains the feedback {spell(feedback)} to the prediction "
        f"{prediction!r} at instance {instance!r}; only an agnostic learner can go on from here"
    )


def spell(value: object) -> str:
    """`repr`, but a set reads the same in every process."""
    return "{" + ", ".join(map(repr, in_order(value))) + "}" if isinstance(value, Set) else repr(value)


class Example(NamedTuple):
    """A round of a stream: the correct labels at an instance, and the one to show where the model shows only one."""

    instance: Hashable
    correct: frozenset[Hashable]
    shown: Hashable

    def feedback(self, model: str, prediction: Hashable) -> Any:
        """What the model tells a learner that made this prediction."""
        if model in SHOWS_SET:
            return self.correct
        if model == "Ldim" and len(self.correct) > 1:
            raise InputError(f"Ldim has one correct label in each round, not {spell(self.correct)}")
        return (self.shown, prediction not in self.correct) if model == "LDknown" else self.shown


def as_example(item: object) -> Example:
    """Take (instance, correct) or (instance, correct, shown). By default the least correct label is shown."""
    if not isinstance(item, tuple | list) or len(item) not in (2, 3):
        raise InputError(f"an example is (instance, correct labels) or (instance, correct, shown), not {item!r:.80}")
    correct = as_set(item[1], "the set of correct labels")
    shown = in_order(correct)[0] if len(item) == 2 else as_label(item[2], "the label shown")
    if shown not in correct:
        raise InputError(f"the label shown, {shown!r}, is not among the correct labels {spell(correct)}")
    return Example(item[0], correct, shown)

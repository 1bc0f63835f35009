"""Checks on the names, instances and labels that a user lists."""

from collections import Counter
from collections.abc import Hashable, Iterable

from dimsolve.classes.table import MAX_HYPOTHESES, in_order, listed, plain_values
from dimsolve.support.errors import InputError


def distinct(values: Iterable[Hashable], noun: str, limit: int = MAX_HYPOTHESES) -> tuple[Hashable, ...]:
    if isinstance(values, set | frozenset):
        raise InputError(f"{noun} are matched by position, so they must be a list, not a set")
    found = tuple(plain_values(listed(values, noun, limit)))
    try:
        repeats = len(set(found)) < len(found)
    except TypeError as error:
        raise InputError(f"{noun} must be hashable: {error}") from None
    if repeats:
        raise InputError(f"{noun} must be distinct, but {Counter(found).most_common(1)[0][0]!r} repeats")
    return found


def as_axis(values: Iterable[Hashable], noun: str, limit: int = MAX_HYPOTHESES) -> list[Hashable]:
    """A set is sorted, since its own order changes from one process to the next."""
    return plain_values(listed(in_order(values) if isinstance(values, set | frozenset) else values, noun, limit))


def as_members(values: Iterable[Hashable], noun: str) -> set[Hashable]:
    try:
        return set(listed(values, noun))
    except TypeError as error:
        raise InputError(f"{noun} must hold hashable values: {error}") from None

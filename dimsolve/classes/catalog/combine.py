"""Unions and products of classes."""

import itertools
from collections.abc import Hashable, Sequence
from math import prod
from typing import Any

import numpy as np

from dimsolve.classes.hypothesis_class import HypothesisClass, as_table
from dimsolve.classes.table import Codes, check_size, in_order
from dimsolve.support.errors import InputError


def _as_tables(classes: Sequence[Any]) -> list[HypothesisClass]:
    if not classes:
        raise InputError("give at least one class")
    for given in classes:
        if isinstance(given, str | int):
            raise InputError(f"{given!r} is not a class")
    return [as_table(H) for H in classes]


def _renumbered(parts: list[HypothesisClass]) -> list[Codes]:
    """Return each part's table, with its cells numbered after those of the parts before it."""
    *starts, total = itertools.accumulate((len(H.table.cells) for H in parts), initial=0)
    return [H.table.codes.astype(np.min_scalar_type(total)) + start for H, start in zip(parts, starts, strict=True)]


def _joined(parts: list[HypothesisClass], codes: Codes, names: Any, instances: Sequence[Hashable]) -> HypothesisClass:
    """Return the class of these codes, with all the parts' labels, and their family if they have the same one."""
    return HypothesisClass._from_codes(
        codes,
        [cell for H in parts for cell in H.cell_sets],
        names=names,
        instances=instances,
        labels=dict.fromkeys(label for H in parts for label in H.labels),
        family=parts[0].family if len({frozenset(H.family or ()) for H in parts}) == 1 else None,
    )


def union(*classes: Any) -> HypothesisClass:
    """The distinct hypotheses of classes that have the same instances.

    Hypothesis h of class i is named (i, h).

    >>> union([[0, 1], [1, 1]], [[1, 1], [1, 0]]).names
    ((0, 0), (0, 1), (1, 1))
    """
    parts = _as_tables(classes)
    instances = parts[0].instances
    for i, H in enumerate(parts):
        if stray := set(H.instances).symmetric_difference(instances):
            raise InputError(
                f"a union needs the same instances in every class, but only one of classes 0 and {i} has "
                f"{in_order(stray)[0]!r}; a product puts classes side by side"
            )
    check_size(sum(map(len, parts)), len(instances))
    tables = [codes[:, list(map(H.column_of, instances))] for H, codes in zip(parts, _renumbered(parts), strict=True)]
    both = _joined(parts, np.vstack(tables), [(i, name) for i, H in enumerate(parts) for name in H.names], instances)
    twins = both.table.twins
    return both if twins is None else both.restrict(both.names[h] for h in np.unique(twins))


def product(*classes: Any) -> HypothesisClass:
    """One hypothesis from each class, side by side on disjoint copies of their instances.

    Instance x of class i is named (i, x), and a hypothesis by the tuple of its parts' names.

    >>> product([[0], [1]], [[2], [3]]).rows
    [[0, 2], [0, 3], [1, 2], [1, 3]]
    """
    parts = _as_tables(classes)
    count = prod(map(len, parts))
    check_size(count, sum(len(H.instances) for H in parts))
    tables = []
    repeats = count  # of each row of a part, one after another
    for codes in _renumbered(parts):
        repeats //= len(codes)
        tables.append(codes[np.arange(count) // repeats % len(codes)])
    instances = [(i, x) for i, H in enumerate(parts) for x in H.instances]
    return _joined(parts, np.hstack(tables), itertools.product(*(H.names for H in parts)), instances)

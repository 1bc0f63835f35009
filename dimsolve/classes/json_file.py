"""A class as a JSON object: the body of a class file, and the class inside a certificate.

    {"labels": [value, ...], "instances": [value, ...], "names": [value, ...],
     "rows": [[cell, ...], ...], "family": [[label, ...], ...]}

A cell is a label or an array of labels. With "labels", a label is a position in that table; without it, a value.
"""

import math
from collections.abc import Hashable
from fractions import Fraction
from typing import Any

import numpy as np

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import in_order
from dimsolve.errors import InputError


def value_to_json(value: Any) -> Any:
    """A label, an instance or a name in a form from which it comes back equal."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, tuple):
        return {"tuple": [value_to_json(part) for part in value]}
    if isinstance(value, frozenset):
        return {"set": [value_to_json(part) for part in in_order(value)]}
    if isinstance(value, Fraction):
        return {"fraction": str(value)}
    raise InputError(
        f"{value!r} cannot be saved: files hold strings, integers, finite floats, Booleans, fractions, "
        "and tuples and frozensets of these"
    )


def value_from_json(data: Any) -> Hashable:
    match data:
        case {"tuple": list(parts)}:
            return tuple(map(value_from_json, parts))
        case {"set": list(parts)}:
            return frozenset(map(value_from_json, parts))
        case {"fraction": str(text)} if text.replace("/", "", 1).removeprefix("-").isdecimal():
            try:
                return Fraction(text)
            except (ValueError, ZeroDivisionError):
                pass
        case None | str() | int() | float():
            return data
    raise InputError(f'{data!r:.60} is not a value; write a tuple as {{"tuple": [...]}}')


def all_labels(H: HypothesisClass) -> tuple[Hashable, ...]:
    """The class's labels, then those that only its family holds."""
    return (*H.labels, *in_order(frozenset().union(*H.family or ()).difference(H.labels)))


def class_to_json(H: HypothesisClass) -> dict[str, Any]:
    labels = all_labels(H)
    data: dict[str, Any] = {"labels": [value_to_json(label) for label in labels]}
    for key, values in (("instances", H.instances), ("names", H.names)):
        if not isinstance(values, range):
            data[key] = [value_to_json(value) for value in values]
    cells = [cell[0] if len(cell) == 1 else list(cell) for cell in H.table.cells]
    data["rows"] = [[cells[code] for code in row] for row in H.table.codes.tolist()]
    if H.family is not None:
        position = {label: y for y, label in enumerate(labels)}
        data["family"] = [sorted(position[label] for label in labels) for labels in H.family]
    return data


def class_from_json(data: dict[str, Any]) -> HypothesisClass:
    def array(item: Any, place: str) -> list[Any]:
        if not isinstance(item, list):
            raise InputError(f"{place} must be an array")
        return item

    def values(key: str) -> list[Hashable] | None:
        return None if data.get(key) is None else [value_from_json(item) for item in array(data[key], f'"{key}"')]

    labels = values("labels")

    def label(item: Any, place: str) -> Hashable:
        if labels is None:
            return value_from_json(item)
        if type(item) is not int or not 0 <= item < len(labels):
            raise InputError(f'{place}: {item!r:.60} is not a position in "labels", which has {len(labels)} entries')
        return labels[item]

    def cells(row: Any, place: str) -> list[Hashable]:
        return [
            frozenset(label(y, place) for y in cell) if isinstance(cell, list) else label(cell, place)
            for cell in array(row, place)
        ]

    rows = [cells(row, f"row {h}") for h, row in enumerate(array(data.get("rows"), '"rows"'))]
    family = data.get("family")
    if family is not None:
        family = [[label(y, "the family") for y in array(s, "a set of the family")] for s in array(family, '"family"')]
    return HypothesisClass(rows, instances=values("instances"), names=values("names"), labels=labels, family=family)

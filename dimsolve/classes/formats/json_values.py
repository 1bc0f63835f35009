"""Labels, names and instances to and from JSON, and a class as an object of them.

That object is the body of a class file, and the class inside a certificate:

    {"labels": [value, ...], "instances": [value, ...], "names": [value, ...],
     "rows": [[cell, ...], ...], "family": [[label, ...], ...]}

A cell is a label or an array of labels, or from version 2 on null if it is undefined. With "labels", a number is a
position in that table; without it, a value.
"""

import math
from collections.abc import Hashable, Iterable
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from dimsolve.classes.class_data import ClassData
from dimsolve.classes.table import Each, Numbered, in_order
from dimsolve.support.errors import InputError

CLASS_FORMAT = "dimsolve-class"
CLASS_VERSION = 2  # the newest; version 1 has no undefined cells

# These are the same in JSON. A tuple of them, such as a point of the cube, takes no call for each member.
_PLAIN_TYPES = frozenset({int, str, bool})


def value_to_json(value: Any) -> Any:
    """Return a label, an instance or a name in a form from which it comes back equal."""
    if type(value) in _PLAIN_TYPES:
        return value
    if isinstance(value, tuple):
        is_flat = _PLAIN_TYPES.issuperset(map(type, value))
        return {"tuple": list(value if is_flat else map(value_to_json, value))}
    if isinstance(value, np.generic) and not isinstance(value.item(), np.generic):
        return value_to_json(value.item())
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, frozenset):
        return {"set": [value_to_json(part) for part in in_order(value)]}
    if isinstance(value, Fraction):
        return {"fraction": str(value)}
    raise InputError(
        f"{value!r} cannot be saved: files hold strings, integers, finite floats, Booleans, fractions, "
        "and tuples and frozensets of these"
    )


def value_from_json(data: Any) -> Hashable:
    """Return the value that `value_to_json` wrote, or refuse the data."""
    if isinstance(data, dict):
        if isinstance(data.get("tuple"), list):
            parts = data["tuple"]
            is_flat = _PLAIN_TYPES.issuperset(map(type, parts))
            return tuple(parts if is_flat else map(value_from_json, parts))
        if isinstance(data.get("set"), list):
            return frozenset(map(value_from_json, data["set"]))
        text = data.get("fraction")
        if isinstance(text, str) and text.replace("/", "", 1).removeprefix("-").isdecimal():
            with suppress(ValueError, ZeroDivisionError):
                return Fraction(text)
    elif data is None or isinstance(data, (str, int, float)):
        return data
    raise InputError(f'{data!r:.60} is not a value; write a tuple as {{"tuple": [...]}}')


def sets_to_json(sets: Iterable[Iterable[Hashable]]) -> list[list[Any]]:
    """Write sets of labels by the labels' values, in one order."""
    return [list(map(value_to_json, in_order(labels))) for labels in in_order(sets)]


def class_parts(H: ClassData, each: Each = iter) -> dict[str, Any]:
    """Return the object of a class, with iterators for its arrays, and with its rows `Numbered`."""
    data: dict[str, Any] = {"labels": map(value_to_json, H.labels)}
    if not isinstance(H.instances, range):
        data["instances"] = map(value_to_json, H.instances)
    if not isinstance(H.names, range):
        data["names"] = map(value_to_json, H.names)
    data["rows"] = Numbered(H.table.codes, list(map(_cell_to_json, each(H.table.cells))), each)
    if H.family is not None:
        position = {label: y for y, label in enumerate(H.labels)}
        data["family"] = (sorted(position[label] for label in labels) for labels in each(H.family))
    return data


def _cell_to_json(cell: tuple[int, ...]) -> int | list[int] | None:
    if not cell:
        return None
    return cell[0] if len(cell) == 1 else list(cell)

"""A class as a JSON object: the body of a class file, and the class inside a certificate.

    {"labels": [value, ...], "instances": [value, ...], "names": [value, ...],
     "rows": [[cell, ...], ...], "family": [[label, ...], ...]}

A cell is a label or an array of labels, or from version 2 on null if it is undefined. With "labels", a number is a
position in that table; without it, a value.
"""

import math
from collections.abc import Hashable, Iterable
from fractions import Fraction
from itertools import starmap
from typing import Any

import numpy as np

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import Each, Numbered, check_size, in_order, number_rows
from dimsolve.support.errors import InputError

_UNDEFINED = object()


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


def sets_to_json(sets: Iterable[Iterable[Hashable]]) -> list[list[Any]]:
    """Write sets of labels by the labels' values, in one order."""
    return [list(map(value_to_json, in_order(labels))) for labels in in_order(sets)]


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


def class_parts(H: HypothesisClass, each: Each = iter) -> dict[str, Any]:
    """The object of a class, with iterators for its arrays, and with its rows `Numbered`."""
    data: dict[str, Any] = {"labels": map(value_to_json, H.labels)}
    for key, values in (("instances", H.instances), ("names", H.names)):
        if not isinstance(values, range):
            data[key] = map(value_to_json, values)
    cells = [cell[0] if len(cell) == 1 else list(cell) or None for cell in each(H.table.cells)]
    data["rows"] = Numbered(H.table.codes, cells, each)
    if H.family is not None:
        position = {label: y for y, label in enumerate(H.labels)}
        data["family"] = (sorted(position[label] for label in labels) for labels in each(H.family))
    return data


def class_to_json(H: HypothesisClass) -> dict[str, Any]:
    data = class_parts(H)
    codes, cells, _ = data["rows"]
    data["rows"] = ([cells[code] for code in row] for row in codes.tolist())
    return {key: list(items) for key, items in data.items()}


def _array(item: Any, place: str) -> list[Any]:
    if not isinstance(item, list):
        raise InputError(f"{place} must be an array")
    return item


def _values(data: dict[str, Any], key: str) -> list[Hashable] | None:
    return None if data.get(key) is None else [_value(item, f'"{key}"') for item in _array(data[key], f'"{key}"')]


def _value(item: Any, place: str) -> Hashable:
    try:
        return value_from_json(item)
    except InputError as error:  # `naming` would slow a large table down
        raise InputError(f"{place}: {error}") from None


def _label(item: Any, labels: list[Hashable] | None, place: str) -> Hashable:
    if labels is None or (isinstance(item, str | dict) and _value(item, place) in labels):
        return _value(item, place)
    if type(item) is not int or not 0 <= item < len(labels):
        raise InputError(f'{place}: {item!r:.60} is not a position in "labels", which has {len(labels)} entries')
    return labels[item]


def family_from_json(data: Any, each: Each = iter) -> list[list[Hashable]]:
    """The "family" of a class's object, or an array of sets."""
    labels, sets = (_values(data, "labels"), data.get("family")) if isinstance(data, dict) else (None, data)
    return [
        [_label(item, labels, f"set {i} of the family") for item in _array(members, f"set {i} of the family")]
        for i, members in enumerate(each(_array(sets, '"family"')))
    ]


def class_from_json(data: dict[str, Any], partial: bool = False) -> HypothesisClass:
    labels, names, rows = _values(data, "labels"), _values(data, "names"), data.get("rows")
    if isinstance(rows, dict) and names is None:
        names, rows = list(rows), list(rows.values())
    each = rows.each if isinstance(rows, Numbered) else iter

    def cell(item: Any, place: str) -> object:
        if partial and item is None:
            return _UNDEFINED
        return frozenset(_label(y, labels, place) for y in (item if isinstance(item, list) else [item]))

    def is_plain(item: Any) -> bool:
        return type(item) is int and (labels is None or 0 <= item < len(labels))

    def cells(h: int, row: Any) -> list[Any]:
        """Whole numbers stay as they are, and are looked up once."""
        if set(map(type, _array(row, f"row {h}"))) == {int} and is_plain(min(row)) and is_plain(max(row)):
            return list(row)
        return [item if is_plain(item) else cell(item, f"row {h}, cell {x}") for x, item in enumerate(each(row))]

    if isinstance(rows, Numbered):  # by a reader that has checked the cells
        check_size(*rows.codes.shape)
        codes, values = rows.codes, cells(0, rows.values)
    else:
        check_size(len(_array(rows, '"rows"')), 1)
        codes, values = number_rows(starmap(cells, enumerate(_array(rows, '"rows"'))), lambda h, x: f"row {h}")
    table = Numbered(codes, [frozenset([labels[v]]) if labels and type(v) is int else v for v in each(values)], each)
    return HypothesisClass(
        table,
        instances=_values(data, "instances"),
        names=names,
        labels=labels,
        family=None if data.get("family") is None else family_from_json(data, each),
        undefined=_UNDEFINED if partial else None,
    )

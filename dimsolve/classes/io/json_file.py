"""Reading a class from JSON: a class file, or the class inside a certificate. `formats.json_values` has its form."""

import json
import re
from collections import Counter
from collections.abc import Hashable
from typing import Any

from dimsolve.classes.formats.json_values import (
    CLASS_FORMAT,
    CLASS_VERSION,
    value_from_json,
)
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.numbering import number_rows
from dimsolve.classes.table import Each, Numbered, check_size
from dimsolve.support.errors import InputError, naming

_OPTIONAL_KEYS = ("format", "version", "comment", "labels", "instances", "names", "family")
_UNDEFINED = object()


def starts_as_json(text: str) -> bool:
    """Say whether a text starts as a JSON object does, or as an array of arrays."""
    return bool(re.match(r'\s*(\{\s*"|\[\s*\[)', text))


def parse_json(text: str) -> Any:
    """Parse JSON, and refuse an object that has a key twice."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        repeated, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise InputError(f"the key {repeated!r} appears twice")
    return found


def class_from_document(data: Any, null_is_undefined: bool) -> HypothesisClass:
    """Check the format, the version and the keys of a class file, and return its class."""
    if isinstance(data, list):
        data = {"rows": data}
    if not isinstance(data, dict):
        raise InputError('a class is an object with "rows", or an array of rows')
    if data.get("format", CLASS_FORMAT) != CLASS_FORMAT:
        message = f"the format is {data['format']!r:.60}, not {CLASS_FORMAT!r}, so this is no class file"
        if "certificate" in str(data["format"]):
            message += "; `dimsolve verify FILE --save-class OUT` saves its class"
        raise InputError(message)
    version = data.get("version", 1)
    if type(version) is not int or version < 1:
        raise InputError(f'"version" must be a whole number from 1, not {version!r:.60}')
    if version > CLASS_VERSION:
        raise InputError(
            f"the file has format version {version}, and this release reads {CLASS_VERSION}; upgrade dimsolve"
        )
    for key in data:
        if key != "rows" and key not in _OPTIONAL_KEYS:
            raise InputError(f'unknown key {key!r:.60}; a class has "rows", and may have {", ".join(_OPTIONAL_KEYS)}')
    labels = data.get("labels")
    has_shifted_number = isinstance(labels, list) and any(type(y) is int and y != i for i, y in enumerate(labels))
    if has_shifted_number and "format" not in data:
        raise InputError(
            'a number in "rows" may be a label or a position in "labels"; leave "labels" out if it is a label, '
            f'or add "format": "{CLASS_FORMAT}" if it is a position'
        )
    return class_from_json(data, partial=version > 1 or null_is_undefined)


def class_from_json(data: dict[str, Any], partial: bool = False) -> HypothesisClass:
    """Return the class of an object, whose rows may come `Numbered`. If it is `partial`, null is an undefined cell."""
    labels = _values(data, "labels")
    names = _values(data, "names")
    rows = data.get("rows")
    if isinstance(rows, dict) and names is None:
        names = list(rows)
        rows = list(rows.values())

    if isinstance(rows, Numbered):  # by a reader that has checked the cells
        check_size(*rows.codes.shape)
        codes, values, each = rows
        values = _read_row(values, "row 0", labels, partial, each)
    else:
        rows = _array(rows, '"rows"')
        check_size(len(rows), 1)
        read_rows = (_read_row(row, f"row {h}", labels, partial) for h, row in enumerate(rows))
        codes, values, each = number_rows(read_rows, lambda h, x: f"row {h}")
    if labels:
        values = [frozenset([labels[value]]) if type(value) is int else value for value in each(values)]

    return HypothesisClass(
        Numbered(codes, values, each),
        instances=_values(data, "instances"),
        names=names,
        labels=labels,
        family=None if data.get("family") is None else family_from_json(data, each),
        undefined=_UNDEFINED if partial else None,
    )


def family_from_json(data: Any, each: Each = iter) -> list[list[Hashable]]:
    """Return the "family" of a class's object, or an array of sets, as lists of labels."""
    labels = None
    if isinstance(data, dict):
        labels = _values(data, "labels")
        data = data.get("family")
    family = []
    for i, members in enumerate(each(_array(data, '"family"'))):
        place = f"set {i} of the family"
        family.append([_label(item, labels, place) for item in _array(members, place)])
    return family


def _read_row(row: Any, place: str, labels: list[Hashable] | None, partial: bool, each: Each = iter) -> list[Any]:
    """Return the cells of a row. Whole numbers stay as they are, so that each is looked up only once."""

    def is_whole(item: Any) -> bool:
        return type(item) is int and (labels is None or 0 <= item < len(labels))

    def read_cell(item: Any, place: str) -> object:
        if partial and item is None:
            return _UNDEFINED
        members = item if isinstance(item, list) else [item]
        return frozenset(_label(member, labels, place) for member in members)

    items = _array(row, place)
    if set(map(type, items)) == {int} and is_whole(min(items)) and is_whole(max(items)):
        return items
    return [item if is_whole(item) else read_cell(item, f"{place}, cell {x}") for x, item in enumerate(each(items))]


def _label(item: Any, labels: list[Hashable] | None, place: str) -> Hashable:
    """Return the label that an item spells, or whose position in `labels` it is."""
    if labels is None or isinstance(item, str | dict):
        try:
            value = value_from_json(item)
        except InputError as error:  # `naming` would slow a large table down
            raise InputError(f"{place}: {error}") from None
        if labels is None or value in labels:
            return value
    if type(item) is not int or not 0 <= item < len(labels):
        raise InputError(f'{place}: {item!r:.60} is not a position in "labels", which has {len(labels)} entries')
    return labels[item]


def _values(data: dict[str, Any], key: str) -> list[Hashable] | None:
    """Return the values in the array under a key, or None if there is no such key."""
    if data.get(key) is None:
        return None
    items = _array(data[key], f'"{key}"')
    with naming(f'"{key}"'):
        return list(map(value_from_json, items))


def _array(item: Any, place: str) -> list[Any]:
    if not isinstance(item, list):
        raise InputError(f"{place} must be an array")
    return item

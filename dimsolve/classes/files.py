"""Class files: CSV for tables, and JSON for everything."""

import json
import re
from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any

from dimsolve.classes.cells import parse_label
from dimsolve.classes.csv_file import class_from_csv, class_to_csv, read_text
from dimsolve.classes.hypothesis_class import HypothesisClass, as_class
from dimsolve.classes.json_file import class_from_json, class_to_json
from dimsolve.support.errors import InputError, naming
from dimsolve.support.output import PathLike, check_writable, replacing

FORMAT, VERSION = "dimsolve-class", 2

_KEYS = ("format", "version", "comment", "labels", "instances", "names", "rows", "family")


def load(path: PathLike, *, bare: bool = False, undefined: Hashable = None) -> HypothesisClass:
    """Read a class from a CSV or JSON file. A family in the file becomes `H.family`.

    A CSV has a header of instances, then a row for each hypothesis with its name first; `a|b` is a set of labels.
    With `bare`, it is a matrix without header or names. Cells that hold the mark `undefined` make a partial class.
    """
    text, mark = read_text(path), None if undefined is None else str(undefined).strip()
    if mark == "":
        raise InputError("an empty cell cannot be told from a row that was cut short; mark undefined cells with *, say")
    try:
        with naming(path):
            H = _from_document(parse_json(text), mark) if is_json(path, text) else class_from_csv(text, bare, mark)
            return H if mark is None else _without_mark(H, mark)
    except RecursionError:
        raise InputError(f"{path}: values are nested too deeply") from None


def _without_mark(H: HypothesisClass, mark: str) -> HypothesisClass:
    """The mark has been read as a label where JSON holds it, or where a spreadsheet wrote -1 as -1.0."""
    marks: set[Hashable] = {mark}
    with suppress(InputError):
        marks.add(parse_label(mark))
    if marks.isdisjoint(H.labels):
        return H
    if any(labels & marks and labels - marks for labels in H.cell_sets) or any(marks & s for s in H.family or ()):
        raise InputError(f"{mark!r} marks a whole cell as undefined, so it cannot be in a set")
    cells, labels = [cell - marks for cell in H.cell_sets], [label for label in H.labels if label not in marks]
    axes = {key: axis for key in ("names", "instances") if not isinstance(axis := getattr(H, key), range)}
    return HypothesisClass._from_codes(H.table.codes, cells, labels=labels, family=H.family, **axes)


def is_json(path: PathLike, text: str) -> bool:
    return Path(path).suffix.lower() == ".json" or bool(re.match(r'\s*(\{\s*"|\[\s*\[)', text))


def parse_json(text: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise InputError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} appears twice")
        return found

    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from None


def _from_document(data: Any, mark: str | None) -> HypothesisClass:
    if isinstance(data, list):
        data = {"rows": data}
    if not isinstance(data, dict):
        raise InputError('a class is an object with "rows", or an array of rows')
    if data.get("format", FORMAT) != FORMAT:
        raise InputError(f"the format is {data['format']!r:.60}, not {FORMAT!r}, so this is no class file")
    version = data.get("version", 1)
    if type(version) is not int or version < 1:
        raise InputError(f'"version" must be a whole number from 1, not {version!r:.60}')
    if version > VERSION:
        raise InputError(f"the file has format version {version}, and this release reads {VERSION}; upgrade dimsolve")
    if key := next((repr(key) for key in data if key not in _KEYS), None):
        raise InputError(f'unknown key {key:.60}; a class has "rows", and may have {", ".join(_KEYS[:-2])}, family')
    labels = data.get("labels") if "format" not in data else None
    if isinstance(labels, list) and any(type(y) is int and y != i for i, y in enumerate(labels)):
        raise InputError(
            'a number in "rows" may be a label or a position in "labels"; leave "labels" out if it is a label, '
            f'or add "format": "{FORMAT}" if it is a position'
        )
    return class_from_json(data, partial=version > 1 or mark == "null")


def _to_document(H: HypothesisClass) -> str:
    """One row to a line, so that the file can be read and compared. It has the lowest version that holds the class."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    entries = []
    for key, value in {"format": FORMAT, "version": 1 + H.is_partial, **class_to_json(H)}.items():
        text = "[\n    " + ",\n    ".join(map(encode, value)) + "\n  ]" if key in ("rows", "family") else encode(value)
        entries.append(f'  "{key}": {text}')
    return "{\n" + ",\n".join(entries) + "\n}\n"


def save(H: HypothesisClass, path: PathLike) -> None:
    """Write a class as .json, .csv or .tsv, by the suffix. A class that would not read back the same is refused."""
    check_writable(path)
    match Path(path).suffix.lower():
        case ".json":
            content = _to_document(as_class(H)).encode(errors="backslashreplace")
        case ".csv" | ".tsv" as suffix:
            text = class_to_csv(as_class(H), "," if suffix == ".csv" else "\t")
            # Without the byte-order mark, Excel garbles text that is not ASCII.
            content = text.encode("ascii" if text.isascii() else "utf-8-sig")
        case _:
            raise InputError(f"cannot write {path}: a class file ends in .json, .csv or .tsv")
    with replacing(path) as scratch:
        scratch.write_bytes(content)

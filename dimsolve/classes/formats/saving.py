"""Saving a class as JSON, which holds everything, or as CSV, which holds a plain table."""

import csv
import io
import json
import re
from collections.abc import Hashable
from pathlib import Path

from dimsolve.classes.cell_text import ESCAPE, is_summary, spreadsheet_bytes, spreadsheet_text
from dimsolve.classes.class_data import ClassData
from dimsolve.classes.doubts import label_doubts
from dimsolve.classes.formats.csv_table import read_table
from dimsolve.classes.formats.json_values import CLASS_FORMAT, class_parts, value_to_json
from dimsolve.classes.formats.reading import Reading
from dimsolve.classes.formats.text_rows import split_lines
from dimsolve.classes.table import in_order
from dimsolve.support.errors import InputError
from dimsolve.support.output import PathLike, check_writable, replacing

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def save(H: ClassData, path: PathLike) -> None:
    """Write a class as .json, .csv or .tsv, by the suffix. A class that would not read back the same is refused."""
    check_writable(path)
    suffix = Path(path).suffix.lower()
    if suffix == ".json":
        content = _json_text(H).encode(errors="backslashreplace")
    elif suffix in _SEPARATORS:
        content = spreadsheet_bytes(_csv_text(H, _SEPARATORS[suffix]))
    else:
        raise InputError(f"cannot write {path}: a class file ends in .json, .csv or .tsv")
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def looks_saved(text: str) -> bool:
    """Say whether a text is laid out as `save` writes a CSV, with its first cell and its line ends."""
    return bool(re.match(r"hypothesis[,\t][^\n]*\r\n", text)) and text.endswith("\r\n")


def _json_text(H: ClassData) -> str:
    """Write one row to a line, so that the file can be read and compared, in the lowest version that holds it."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    parts = class_parts(H)
    codes, cells, _ = parts["rows"]
    parts["rows"] = ([cells[code] for code in row.tolist()] for row in codes)
    texts = {"format": encode(CLASS_FORMAT), "version": encode(2 if H.is_partial else 1)}
    for key, items in parts.items():
        if key in ("rows", "family"):
            texts[key] = "[\n    " + ",\n    ".join(map(encode, items)) + "\n  ]"
        else:
            texts[key] = encode(list(items))
    return "{\n" + ",\n".join(f'  "{key}": {text}' for key, text in texts.items()) + "\n}\n"


def _csv_text(H: ClassData, separator: str) -> str:
    """Write a class as text that reads back as the same class. What a CSV cannot hold is refused."""
    if H.family is not None:
        raise _csv_refusal("it has a family")
    if H.is_partial:
        raise _csv_refusal("it has undefined cells, whose mark would be read as a label")
    if unused := set(H.labels).difference(*H.cell_sets):
        raise _csv_refusal(f"no hypothesis uses the label {in_order(unused)[0]!r}")
    cells = _cell_texts(H)
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator)
    writer.writerow(["hypothesis", *map(_value_text, H.instances)])
    for name, row in zip(H.names, H.table.codes, strict=True):
        writer.writerow([_value_text(name), *map(cells.__getitem__, row.tolist())])
    _check_reads_back(H, out.getvalue())
    return out.getvalue()


def _cell_texts(H: ClassData) -> list[str]:
    """Return the text of each distinct cell. A label that a reader would doubt gets an apostrophe."""
    doubtful = label_doubts(H.labels, is_data=True)
    labels = []
    for label in H.labels:
        text = _value_text(label)
        if "|" in text:
            raise _csv_refusal(f"the label {label!r} would be read as a set")
        labels.append(ESCAPE + text if label in doubtful and label == text else text)
    cells = ["|".join(labels[y] for y in cell) for cell in H.table.cells]
    # A spreadsheet would take -1|2 for a formula.
    return [f" {cell}" if "|" in cell and cell.startswith("-") else cell for cell in cells]


def _value_text(value: Hashable) -> str:
    if isinstance(value, tuple):
        parts = list(map(_value_text, value))
        return f"({parts[0]},)" if len(parts) == 1 else f"({', '.join(parts)})"
    plain = value_to_json(value)  # which refuses what no file holds
    if not isinstance(plain, str):
        return str(value)
    return ESCAPE + plain if is_summary(plain) else spreadsheet_text(plain)


def _check_reads_back(H: ClassData, text: str) -> None:
    try:
        back = read_table(split_lines(text), Reading(), is_saved=True)
    except InputError as error:
        raise _csv_refusal(f"it would not read back ({error})") from None
    labels = set[Hashable]().union(*back.cells)
    for saved, read in ((H.labels, labels), (H.instances, back.instances), (H.names, back.names)):
        if lost := set(saved).difference(read):
            raise _csv_refusal(f"{in_order(lost)[0]!r} would not read back as it is")


def _csv_refusal(cause: str) -> InputError:
    return InputError(f"a CSV cannot hold this class: {cause}; save it as .json")

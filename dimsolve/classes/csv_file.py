"""A class as CSV: a header of instances, then a row for each hypothesis with its name first; `a|b` is a set."""

import csv
import io
import re
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dimsolve.classes.cells import parse_labels, parse_name, split_cell, spreadsheet_text
from dimsolve.classes.csv_layout import BARE, check_body, check_header, check_names
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.json_file import value_to_json
from dimsolve.classes.table import MAX_HYPOTHESES, Codes, check_size, first_cell, in_order, number_rows
from dimsolve.support.errors import InputError, naming
from dimsolve.support.output import PathLike

MAX_FILE_BYTES = 2 << 30


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_text(path: PathLike) -> str:
    try:
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is too large: the limit is {MAX_FILE_BYTES >> 30} GiB")
        return Path(path).read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line} is not UTF-8 text; in a spreadsheet, save as 'CSV UTF-8'") from None


def read_rows(path: PathLike) -> list[Row]:
    """The (line number, cells) of a CSV as a spreadsheet saves it.

    Cells are stripped. Empty rows, and empty cells at the end of a row, are left out. A title is a row like any other.
    """
    text = read_text(path)
    with naming(path):
        return split_rows(text)


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            cells = list(map(str.strip, record))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; is a quotation mark left open?") from None


def _separator(lines: list[str]) -> str:
    """The one that splits the most rows. A comma loses a tie, since it also stands inside numbers and names."""

    def split(separator: str) -> int:
        try:
            rows = [row.cells for row in islice(_rows(lines, separator), 50)]
        except InputError:
            return 0
        return sum(len(cells) > 1 and not cells[0].endswith((",", ";")) for cells in rows)

    counts = {separator: split(separator) for separator in "\t;,"}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ","


def split_rows(text: str) -> list[Row]:
    if "\0" in text:
        raise InputError("the file is not UTF-8 text; in a spreadsheet, save as 'CSV UTF-8'")
    lines = io.StringIO(text, newline="").readlines()
    if len(lines) > MAX_HYPOTHESES:  # counting is much quicker than parsing
        check_size(sum(1 for line in lines if line.strip(",;\t\r\n ")) - 1, 1)
    if hint := re.match(r'"?sep=([,;\t])"?[,;\t]*[\r\n]', text):  # Excel's way to name the separator
        return list(_rows(["", *lines[1:]], hint[1]))
    return list(_rows(lines, _separator(lines)))


def _below_title(rows: list[Row], bare: bool) -> list[Row]:
    """Drop a title: lines of one cell, comments, and short lines that an empty one parts from the table."""
    width = Counter(len(row.cells) for row in reversed(rows[:200])).most_common(1)[0][0]
    comments = {row.line for row in rows[:200] if len(row.cells) != width and row.cells[0].startswith("# ")}
    top = next(i for i, row in enumerate(rows) if len(row.cells) >= width and row.line not in comments)
    parted = max((i for i in range(1, top + 1) if rows[i].line > rows[i - 1].line + 1), default=0)
    if len(rows) > top + 1 and rows[top + 1].line > rows[top].line + 1:  # every line has an empty one after it
        parted = 0
    for i, (line, cells) in enumerate(rows[:top]):
        filled = [cell for cell in cells if cell]
        is_title = i < parted or len(filled) == 1 or line in comments
        if not is_title or (bare and any(_is_data(text, rows[top:]) for text in filled)):
            return rows[i:]
    return rows[top:]


def _is_data(text: str, rows: list[Row]) -> bool:
    return "|" in text or not isinstance(parse_name(text), str) or any(text in row.cells for row in rows)


def _rectangle(rows: list[Row], bare: bool) -> tuple[list[Row], list[int]]:
    """The table without its title and its empty columns, and the numbers of its columns in the file."""
    rows = _below_title(rows, bare) if rows else rows
    if len(rows) < 2 - bare:
        raise InputError("the class has no hypotheses" + (f": the one line is its header; {BARE}" if rows else ""))
    width = len(rows[0].cells)
    for line, cells in rows:
        if len(cells) != width:
            raise InputError(
                f"ragged rows or an empty cell: line {line} ends at column {len(cells)}, "
                f"but line {rows[0].line} at column {width}"
            )
    kept = [x for x in range(width) if any(row.cells[x] for row in rows)]
    if bare:  # with no header to say otherwise, an empty column inside the matrix is missing data
        kept = list(range(kept[0], width))
    elif len(kept) < 2:
        raise InputError(f"the class has no instances: no commas, semicolons or tabs part line {rows[0].line}; {BARE}")
    if len(kept) < width:
        rows = [Row(line, [cells[x] for x in kept]) for line, cells in rows]
    return rows, [x + 1 for x in kept]


def _cells(
    codes: Codes, texts: list[str], lines: list[int], columns: list[int], mark: str | None
) -> list[frozenset[Hashable]]:
    """Each distinct text is read once."""

    def place(code: int) -> str:
        h, x = first_cell(codes == code)
        return f"line {lines[h]}, column {columns[x]}"

    parts, first = [], dict[str, int]()
    for code, text in enumerate(texts):
        try:
            parts.append([] if text == mark else split_cell(text))
        except InputError as error:
            raise InputError(f"{place(code)}: {error}") from None
        for part in parts[-1]:
            first.setdefault(part, code)
    labels = parse_labels(first, lambda part: place(first[part]))
    return [frozenset(labels[part] for part in cell) for cell in parts]


def class_from_csv(text: str, bare: bool = False, mark: str | None = None) -> HypothesisClass:
    rows, columns = _rectangle(split_rows(text), bare)
    names = instances = None
    if not bare:
        (top, header), rows, columns = rows[0], rows[1:], columns[1:]
        if again := next((line for line, cells in rows if cells == header), None):
            raise InputError(f"line {again} repeats the header on line {top}; delete it, or {BARE}")
        first_column = [row.cells.pop(0) for row in rows]
        instances, names = list(map(parse_name, header[1:])), list(map(parse_name, first_column))
        check_names(header[1:], instances, "header", columns, "column")
        check_names(first_column, names, "first column", [row.line for row in rows], "line")
    lines = [row.line for row in rows]
    codes, texts = number_rows([row.cells for row in rows], lambda h, x: f"line {lines[h]}")
    cells = _cells(codes, texts, lines, columns, mark)
    if not bare:
        check_header(header, first_column, cells, top)
    check_body(codes, texts, cells, lines, bare)
    return HypothesisClass._from_codes(codes, cells, names=names, instances=instances)


def _spelled(value: Hashable) -> str:
    match value_to_json(value):
        case str(text):
            return spreadsheet_text(text)
        case {"tuple": _}:
            parts = [_spelled(part) for part in value]  # type: ignore[attr-defined]
            return f"({', '.join(parts)}{',' * (len(parts) == 1)})"
    return str(value)


def class_to_csv(H: HypothesisClass, separator: str = ",") -> str:
    """The class as text that reads back as the same class. What a CSV cannot hold is refused."""

    def refuse(cause: str) -> InputError:
        return InputError(f"a CSV cannot hold this class: {cause}; save it as .json")

    if H.family is not None:
        raise refuse("it has a family")
    if H.is_partial:
        raise refuse("it has undefined cells, whose mark would be read as a label")
    if unused := set(H.labels).difference(*H.cell_sets):
        raise refuse(f"no hypothesis uses the label {in_order(unused)[0]!r}")
    labels, instances, names = ([_spelled(value) for value in values] for values in (H.labels, H.instances, H.names))
    for label, text in zip(H.labels, labels, strict=True):
        if "|" in text:
            raise refuse(f"the label {label!r} would be read as a set")
    cells = ["|".join(labels[y] for y in cell) for cell in H.table.cells]
    # A spreadsheet would take -1|2 for a formula.
    cells = [f" {cell}" if "|" in cell and cell.startswith("-") else cell for cell in cells]
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator)
    writer.writerow(["hypothesis", *instances])
    writer.writerows(
        [name, *map(cells.__getitem__, row.tolist())] for name, row in zip(names, H.table.codes, strict=True)
    )
    try:
        back = class_from_csv(out.getvalue())
    except InputError as error:
        raise refuse(f"it would not read back ({error})") from None
    for ours, theirs in ((H.labels, back.labels), (H.instances, back.instances), (H.names, back.names)):
        if lost := set(ours).difference(theirs):
            raise refuse(f"{in_order(lost)[0]!r} would not read back as it is")
    return out.getvalue()

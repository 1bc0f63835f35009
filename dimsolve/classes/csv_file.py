"""A class as CSV: a header of instances, then a row for each hypothesis with its name first; `a|b` is a set."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from dimsolve.classes.cells import ESCAPE, parse_labels, parse_name, split_cell, spreadsheet_text
from dimsolve.classes.csv_layout import CORNER, check_body, check_header, check_names
from dimsolve.classes.doubts import label_doubts, layout_doubts
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.json_file import value_to_json
from dimsolve.classes.reading import OtherForm, Reading
from dimsolve.classes.table import first_cell, in_order, number_rows
from dimsolve.classes.text_file import Row, check_lines, split_lines, split_rows
from dimsolve.support.errors import InputError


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


def _with_corner(rows: list[Row]) -> list[Row]:
    """R leaves out the first cell of the header."""
    width = len(rows[-1].cells)
    top = next(i for i, row in enumerate(rows) if len(row.cells) == width)
    if top and len((above := rows[top - 1]).cells) == width - 1 and not CORNER.fullmatch(rows[top].cells[0]):
        above.cells.insert(0, "")
    return rows


def _rectangle(rows: list[Row], bare: bool) -> tuple[list[Row], list[int]]:
    """The table without its title and its empty columns, and the numbers of its columns in the file."""
    rows = _below_title(rows, bare) if rows else rows
    if len(rows) < 2 - bare:
        raise OtherForm("the class has no hypotheses" + ": the one line is its header" * bool(rows))
    width = len(rows[0].cells)
    for line, cells in rows:
        if len(cells) != width:
            raise OtherForm(
                f"ragged rows or an empty cell: line {line} ends at column {len(cells)}, "
                f"but line {rows[0].line} at column {width}"
            )
    kept = [x for x in range(width) if any(row.cells[x] for row in rows)]
    if bare:  # with no header to say otherwise, an empty column inside the matrix is missing data
        kept = list(range(kept[0], width))
    elif len(kept) < 2:
        raise OtherForm(f"the class has no instances: no commas, semicolons or tabs part line {rows[0].line}")
    if len(kept) < width:
        rows = [Row(line, [cells[x] for x in kept]) for line, cells in rows]
    return rows, [x + 1 for x in kept]


def parse_cells(texts: Sequence[str], place: Callable[[int], str], how: Reading) -> list[frozenset[Hashable]]:
    """The labels in each of the distinct texts of a file. `place` says where the text of some number stands."""
    parts, first = [], dict[str, int]()
    for code, text in enumerate(texts):
        try:
            parts.append([] if text == how.mark else split_cell(text))
        except InputError as error:
            raise InputError(f"{place(code)}: {error}") from None
        for part in parts[-1]:
            first.setdefault(part, code)
    labels = parse_labels(first, lambda part: place(first[part]))
    marked = {label for text, label in labels.items() if text.startswith(ESCAPE)}
    how.doubts.extend(label_doubts(list(dict.fromkeys(labels.values())), marked).values())
    return [frozenset(labels[part] for part in cell) for cell in parts]


def class_from_csv(lines: list[str], how: Reading) -> HypothesisClass:
    """A table or a matrix."""
    check_lines(lines)
    bare = how.form == "matrix"
    rows = split_rows(lines, spaces=bare or how.outright)
    firsts = [row.cells[0] for row in rows if len(row.cells) > 1]
    if bare and len(firsts) < len(rows) and not any(map(str.isdecimal, firsts)):
        rows = split_rows(lines)  # one column, whose labels may hold spaces
    rows, columns = _rectangle(_with_corner(rows) if rows and how.outright and not bare else rows, bare)
    names = instances = None
    header = [""]
    if bare and not rows[0].cells[0]:
        raise OtherForm(
            f"line {rows[0].line}, column {columns[0]}: the cell is empty, as the corner of a header may be"
        )
    if not bare:
        (top, header), rows, columns = rows[0], rows[1:], columns[1:]
        if again := next((line for line, cells in rows if cells == header), None):
            raise OtherForm(f"line {again} repeats the header on line {top}")
        first_column = [row.cells.pop(0) for row in rows]
        instances, names = list(map(parse_name, header[1:])), list(map(parse_name, first_column))
        check_names(header[1:], instances, "header", columns, "column")
        check_names(first_column, names, "first column", [row.line for row in rows], "line")
    numbers = [row.line for row in rows]
    codes, texts = number_rows([row.cells for row in rows], lambda h, x: f"line {numbers[h]}")

    def place(code: int) -> str:
        h, x = first_cell(codes == code)
        return f"line {numbers[h]}, column {columns[x]}"

    cells = parse_cells(texts, place, how)
    if not bare and not how.outright:
        check_header(header, first_column, cells, top)
    check_body(codes, texts, cells, numbers, bare)
    H = HypothesisClass._from_codes(codes, cells, names=names, instances=instances)
    if not (bare and how.outright):
        how.doubts.extend(layout_doubts(H, header[0], how.transpose))
    return H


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
    doubtful = label_doubts(H.labels)
    labels = [ESCAPE * (y in doubtful and y == text) + text for y, text in zip(H.labels, labels, strict=True)]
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
        back = class_from_csv(split_lines(out.getvalue()), Reading("table", outright=False))
    except InputError as error:
        raise refuse(f"it would not read back ({error})") from None
    for ours, theirs in ((H.labels, back.labels), (H.instances, back.instances), (H.names, back.names)):
        if lost := set(ours).difference(theirs):
            raise refuse(f"{in_order(lost)[0]!r} would not read back as it is")
    return out.getvalue()

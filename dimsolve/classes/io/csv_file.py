"""A class as CSV: a header of instances, then a row for each hypothesis with its name first; `a|b` is a set."""

import csv
import io
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from dimsolve.classes.doubts import label_doubts, refuse_doubts
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.cells import ESCAPE, is_summary, parse_labels, parse_name, split_cell, spreadsheet_text
from dimsolve.classes.io.csv_rows import check_body, check_names, matrix_rows, table_rows
from dimsolve.classes.io.json_file import value_to_json
from dimsolve.classes.io.layout import Layout, lenient_cell
from dimsolve.classes.io.lines import refuse_sizes
from dimsolve.classes.io.reading import OtherForm, Reading
from dimsolve.classes.io.text_file import Row, check_lines, split_lines, split_rows
from dimsolve.classes.table import Codes, first_cell, in_order, number_rows
from dimsolve.support.errors import InputError

_EMPTY = "the cell is empty; fill it in, or say what it is by --empty LABEL or, for a partial class, --undefined ''"


def looks_saved(text: str) -> bool:
    """Whether a text is laid out as `save` writes a CSV, with its first cell and its line ends."""
    return bool(re.match(r"hypothesis[,\t][^\n]*\r\n", text)) and text.endswith("\r\n")


def parse_cells(
    texts: Sequence[str], place: Callable[[int], str], how: Reading, is_saved: bool = False
) -> list[frozenset[Hashable]]:
    """Return the labels in each of the distinct texts of a file. `place` says where the text of some number stands."""
    parts, first = [], dict[str, int]()
    for code, text in enumerate(texts):
        if not text and not how.takes_empty_cells:
            raise InputError(f"{place(code)}: {_EMPTY}")
        text = text or how.empty or ""
        try:
            parts.append([] if text == how.mark else split_cell(text))
        except InputError as error:
            raise InputError(f"{place(code)}: {error}") from None
        for part in parts[-1]:
            first.setdefault(part, code)
    labels = parse_labels(first, lambda part: place(first[part]))
    if not how.as_it_stands:
        written = {labels[part]: first[part] for text, cell in zip(texts, parts, strict=True) if text for part in cell}
        marked = {label for text, label in labels.items() if text.startswith(ESCAPE) or text in (how.empty, how.mark)}
        # Earlier releases saved text beside numbers without an apostrophe.
        doubts = label_doubts(list(written), marked, is_data=not is_saved)
        remedy = "put an apostrophe before each" + (", or use --as table" if how.form is None else "")
        refuse_doubts((f"{place(written[label])}: {doubt}" for label, doubt in doubts.items()), remedy)
    return [frozenset(labels[part] for part in cell) for cell in parts]


def class_from_table(lines: list[str], how: Reading, is_saved: bool = False) -> HypothesisClass:
    """Read a table. Unless the user has called it one or dimsolve has saved it, it must show that it is."""
    check_lines(lines)
    ((top, header), *rows), columns, has_title = table_rows(split_rows(lines, spaces=how.as_it_stands), how)
    if again := next((line for line, cells in rows if cells == header), None):
        raise OtherForm(f"line {again} repeats the header on line {top}")
    first_column, numbers = [row.cells.pop(0) for row in rows], [row.line for row in rows]
    instances, names = list(map(parse_name, header[1:])), list(map(parse_name, first_column))
    check_names(header[1:], instances, "header", columns[1:], "column")
    check_names(first_column, names, "first column", numbers, "line")
    codes, texts, place = _numbered(rows, columns[1:])
    if not is_saved and (has_title or not how.as_it_stands):
        seen = [frozenset[Hashable]() if text == how.mark else lenient_cell(text) for text in texts]
        layout = Layout(codes, seen, header[1:], first_column, header[0])
        if how.as_it_stands and layout.doubt_of_header():
            raise InputError(f"line {top} may be data below a header that is parted otherwise; delete any title")
        if not how.as_it_stands and (doubt := layout.doubt_of_file(how.transpose)):
            raise OtherForm("; also, ".join([doubt, *_faults_in_cells(texts, place, how)[:1]]))
    cells = parse_cells(texts, place, how, is_saved)
    check_body(codes, texts, cells, numbers, bare=False)
    return HypothesisClass._from_codes(codes, cells, names=names, instances=instances)


def _faults_in_cells(texts: Sequence[str], place: Callable[[int], str], how: Reading) -> list[str]:
    """Return what a user should know before saying that the file is a table: what that would refuse, or let through."""
    try:
        cells = parse_cells(texts, place, replace(how, form="table"))
    except InputError as error:
        return [str(error)]
    return list(label_doubts(in_order(frozenset().union(*cells)), (), is_data=True).values())


def class_from_matrix(lines: list[str], how: Reading) -> HypothesisClass:
    check_lines(lines)
    rows = split_rows(lines, spaces=True)
    firsts = [row.cells[0] for row in rows if row.width > 1]
    if len(firsts) < sum(row.width > 0 for row in rows) and not any(map(str.isdecimal, firsts)):
        rows = split_rows(lines)  # one column, whose labels may hold spaces
    rows, columns = matrix_rows(rows, how)
    if not rows[0].cells[0] and not how.takes_empty_cells:
        raise InputError(f"line {rows[0].line}, column {columns[0]}: {_EMPTY}; above names, use --as table")
    if len(rows) > 3:
        refuse_sizes(rows)
    codes, texts, place = _numbered(rows, columns)
    check_body(codes, texts, list(map(lenient_cell, texts)), [row.line for row in rows], bare=True)
    return HypothesisClass._from_codes(codes, parse_cells(texts, place, how))


def _numbered(rows: list[Row], columns: list[int]) -> tuple[Codes, list[str], Callable[[int], str]]:
    """Number the distinct texts, and return a function that says where the text of some number first stands."""
    codes, texts = number_rows([row.cells for row in rows], lambda h, x: f"line {rows[h].line}")

    def place(code: int) -> str:
        h, x = first_cell(codes == code)
        return f"line {rows[h].line}, column {columns[x]}"

    return codes, texts, place


def _spelled(value: Hashable) -> str:
    match value_to_json(value):
        case str(text):
            return ESCAPE + text if is_summary(text) else spreadsheet_text(text)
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
    doubtful = label_doubts(H.labels, (), is_data=True)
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
        back = class_from_table(split_lines(out.getvalue()), Reading(), is_saved=True)
    except InputError as error:
        raise refuse(f"it would not read back ({error})") from None
    for ours, theirs in ((H.labels, back.labels), (H.instances, back.instances), (H.names, back.names)):
        if lost := set(ours).difference(theirs):
            raise refuse(f"{in_order(lost)[0]!r} would not read back as it is")
    return out.getvalue()

"""Reading a CSV: a header of instances, then a row for each hypothesis with its name first; `a|b` is a set."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from dimsolve.classes.cell_text import ESCAPE, parse_labels, parse_name, split_cell
from dimsolve.classes.doubts import label_doubts, refuse_doubts
from dimsolve.classes.formats.csv_rows import check_body, check_names, table_rectangle
from dimsolve.classes.formats.reading import OtherForm, Reading
from dimsolve.classes.formats.text_rows import Row, check_line_count, split_rows
from dimsolve.classes.layout import TableEvidence, lenient_cell
from dimsolve.classes.numbering import number_rows
from dimsolve.classes.table import Codes, first_cell, in_order
from dimsolve.support.errors import InputError

EMPTY_CELL = "the cell is empty; fill it in, or say what it is by --empty LABEL or, for a partial class, --undefined ''"

# Says where the text with some code first stands in the file.
TextPlace = Callable[[int], str]


class CsvTable(NamedTuple):
    """A table whose cell [h, x] is `cells[codes[h, x]]`. An empty set is undefined."""

    codes: Codes
    cells: list[frozenset[Hashable]]
    names: list[Hashable]
    instances: list[Hashable]


def read_table(lines: list[str], how: Reading, is_saved: bool) -> CsvTable:
    """Read a table. Unless the user has called it one or dimsolve has saved it, it must show that it is."""
    check_line_count(lines)
    rectangle = table_rectangle(split_rows(lines, spaces=how.as_it_stands), how)
    header, *rows = rectangle.rows
    for row in rows:
        if row.cells == header.cells:
            raise OtherForm(f"line {row.line} repeats the header on line {header.line}")
    corner, *titles = header.cells
    first_column = [row.cells.pop(0) for row in rows]
    line_numbers = [row.line for row in rows]
    column_numbers = rectangle.columns[1:]

    instances = list(map(parse_name, titles))
    names = list(map(parse_name, first_column))
    check_names(titles, instances, "header", column_numbers, "column")
    check_names(first_column, names, "first column", line_numbers, "line")

    codes, texts, place = number_texts(rows, column_numbers)
    if not is_saved and (rectangle.has_title or not how.as_it_stands):
        rough_cells = [frozenset[Hashable]() if text == how.mark else lenient_cell(text) for text in texts]
        evidence = TableEvidence(codes, rough_cells, titles, first_column, corner)
        if how.as_it_stands:
            if evidence.doubt_of_header():
                raise InputError(
                    f"line {header.line} may be data below a header that is parted otherwise; delete any title"
                )
        elif doubt := evidence.doubt_of_file(how.transpose):
            fault = _first_fault_in_cells(texts, place, how)
            raise OtherForm(f"{doubt}; also, {fault}" if fault else doubt)
    cells = parse_cells(texts, place, how, is_saved)
    check_body(codes, texts, cells, line_numbers, is_matrix=False)
    return CsvTable(codes, cells, names, instances)


def number_texts(rows: list[Row], column_numbers: list[int]) -> tuple[Codes, list[str], TextPlace]:
    """Number the distinct texts of the cells. Return their codes, the texts, and a function that places each."""
    codes, texts, _ = number_rows([row.cells for row in rows], lambda h, x: f"line {rows[h].line}")

    def place(code: int) -> str:
        h, x = first_cell(codes == code)
        return f"line {rows[h].line}, column {column_numbers[x]}"

    return codes, texts, place


def parse_cells(
    texts: Sequence[str], place: TextPlace, how: Reading, is_saved: bool = False
) -> list[frozenset[Hashable]]:
    """Return the labels in each of the distinct texts of a file."""
    split_texts = []
    first_code: dict[str, int] = {}  # of the first cell in which each spelling of a label occurs
    for code, text in enumerate(texts):
        try:
            spellings = _spellings_in(text, how)
        except InputError as error:
            raise InputError(f"{place(code)}: {error}") from None
        split_texts.append(spellings)
        for spelling in spellings:
            first_code.setdefault(spelling, code)
    labels = parse_labels(first_code, lambda spelling: place(first_code[spelling]))

    if not how.as_it_stands:
        written = [spellings for text, spellings in zip(texts, split_texts, strict=True) if text]
        code_of = {labels[spelling]: first_code[spelling] for spellings in written for spelling in spellings}
        marked = {label for text, label in labels.items() if text.startswith(ESCAPE) or text in (how.empty, how.mark)}
        # Earlier releases saved text beside numbers without an apostrophe.
        doubts = label_doubts(list(code_of), is_data=not is_saved, marked=marked)
        remedy = "put an apostrophe before each"
        if how.form is None:
            remedy += ", or use --as table"
        refuse_doubts((f"{place(code_of[label])}: {doubt}" for label, doubt in doubts.items()), remedy)
    return [frozenset(labels[spelling] for spelling in spellings) for spellings in split_texts]


def _spellings_in(text: str, how: Reading) -> list[str]:
    """Return the text of each label in a cell. An undefined cell has none."""
    if not text and not how.takes_empty_cells:
        raise InputError(EMPTY_CELL)
    text = text or how.empty or ""
    return [] if text == how.mark else split_cell(text)


def _first_fault_in_cells(texts: Sequence[str], place: TextPlace, how: Reading) -> str | None:
    """Return what a user should know before saying that the file is a table: what that would refuse, or let through."""
    try:
        cells = parse_cells(texts, place, replace(how, form="table"))
    except InputError as error:
        return str(error)
    doubts = label_doubts(in_order(frozenset().union(*cells)), is_data=True)
    return next(iter(doubts.values()), None)

"""A class as a matrix in text: cells alone, with no header and no names."""

from dimsolve.classes.formats.csv_rows import check_body, matrix_rectangle
from dimsolve.classes.formats.csv_table import EMPTY_CELL, number_texts, parse_cells
from dimsolve.classes.formats.reading import Reading
from dimsolve.classes.formats.text_rows import Row, check_line_count, split_rows
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.lines import refuse_sizes
from dimsolve.classes.layout import lenient_cell
from dimsolve.support.errors import InputError


def class_from_matrix(lines: list[str], how: Reading) -> HypothesisClass:
    """Read a matrix, or refuse a first or last row or column that may be no data."""
    check_line_count(lines)
    rows, columns, _ = matrix_rectangle(_split(lines), how)
    if not rows[0].cells[0] and not how.takes_empty_cells:
        raise InputError(f"line {rows[0].line}, column {columns[0]}: {EMPTY_CELL}; above names, use --as table")
    if len(rows) > 3:
        refuse_sizes(rows)
    codes, texts, place = number_texts(rows, columns)
    check_body(codes, texts, list(map(lenient_cell, texts)), [row.line for row in rows], is_matrix=True)
    return HypothesisClass._from_codes(codes, parse_cells(texts, place, how))


def _split(lines: list[str]) -> list[Row]:
    """Split the lines, at spaces too, unless the matrix is one column of words that may hold spaces."""
    rows = split_rows(lines, spaces=True)
    has_line_of_one_cell = any(row.width == 1 for row in rows)
    if has_line_of_one_cell and not any(row.width > 1 and row.cells[0].isdecimal() for row in rows):
        return split_rows(lines)
    return rows

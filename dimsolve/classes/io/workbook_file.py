"""The one sheet of an .xlsx workbook as the text of a CSV, so that both are read by the same rules."""

import csv
import io
import warnings
from typing import Any

from dimsolve.classes.cell_text import ESCAPE
from dimsolve.classes.io.text_file import check_zipped_bytes, files_library, refusing_damage
from dimsolve.classes.table import check_size
from dimsolve.support.errors import InputError


def workbook_text(content: bytes) -> str:
    """Return a line for each row of the sheet. A formula gives the value that was saved with it."""
    openpyxl = files_library("openpyxl", ".xlsx")
    with refusing_damage(".xlsx file"):
        check_zipped_bytes(content)
        with warnings.catch_warnings(action="ignore"):  # about styles and drawings that it drops
            book = openpyxl.load_workbook(io.BytesIO(content))
            sheet = _only_sheet(book)
            has_formulas = any(cell.data_type == "f" for row in sheet.iter_rows() for cell in row)
            saved = openpyxl.load_workbook(io.BytesIO(content), data_only=True)[sheet.title] if has_formulas else sheet
    _refuse_merged_cells(sheet)
    rows = ([_cell_text(cell, saved[cell.coordinate].value) for cell in row] for row in sheet.iter_rows())
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(rows)
    return text.getvalue()


def _only_sheet(book: Any) -> Any:
    for sheet in book.worksheets:
        check_size(sheet.max_row, sheet.max_column)
    filled = [sheet for sheet in book.worksheets if any(value is not None for row in sheet.values for value in row)]
    if len(filled) != 1:
        raise InputError(f"the workbook must have one sheet with cells, and has {[s.title for s in filled]!r:.200}")
    return filled[0]


def _refuse_merged_cells(sheet: Any) -> None:
    """Refuse merged cells, of which all but the first would pass for empty. A title alone in its row may span."""
    for merged in sheet.merged_cells.ranges:
        is_alone = len([cell for cell in sheet[merged.min_row] if cell.value is not None]) <= 1
        if merged.min_row != merged.max_row or not is_alone:
            raise InputError(f"the cells {merged.coord} are merged; give each its own value")


def _cell_text(cell: Any, value: Any) -> str:
    """Return a cell, whose saved value is `value`, as it would stand in a CSV."""
    if cell.data_type == "f" and value is None:
        raise InputError(f"cell {cell.coordinate} is a formula with no saved value; paste the values in its place")
    if not isinstance(value, str | int | float | None):
        raise InputError(f"cell {cell.coordinate} holds the date or time {value}; if it is a label, write it as text")
    if value is None:
        return ""
    if getattr(cell, "quotePrefix", False):  # a spreadsheet hides the apostrophe that was typed before a cell
        return f"{ESCAPE}{value}"
    return str(value)

"""The rows of a text, as people and spreadsheets part its cells."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from dimsolve.classes.cell_text import ESCAPE
from dimsolve.classes.table import MAX_HYPOTHESES, check_size
from dimsolve.support.errors import InputError

PADDING = ",;\t\r\n "  # what may stand round the text of a line

_SEPARATOR_LINE = re.compile(r'"?sep=([,;\t])"?[,;\t]*[\r\n]')  # Excel's way to name the separator
_SAMPLE = 50  # rows by which the separator is chosen


class Row(NamedTuple):
    """The cells of a line, and its number from 1."""

    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """The number of cells, up to the last that is not empty."""
        width = len(self.cells)
        while width and not self.cells[width - 1]:
            width -= 1
        return width


def split_lines(text: str) -> list[str]:
    """Split a text after each line ending, of any of the three kinds."""
    return io.StringIO(text, newline="").readlines()


def check_line_count(lines: list[str]) -> None:
    """Refuse too many hypotheses by counting their lines, which is much quicker than parsing them."""
    if len(lines) > MAX_HYPOTHESES:
        check_size(sum(1 for line in lines if line.strip(PADDING)) - 1, 1)


def split_rows(lines: list[str], spaces: bool = False, separator: str | None = None) -> list[Row]:
    """Split each line that has a cell or a separator. With `spaces`, those part the cells if little else does."""
    named = _SEPARATOR_LINE.match(lines[0]) if lines else None
    if named:
        return list(_rows(["", *lines[1:]], named[1]))
    return list(_rows(lines, separator or _choose_separator(lines, spaces)))


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    spaced = (line.strip(PADDING).replace("\t", " ") for line in lines)
    reader = csv.reader(spaced if separator == " " else lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            cells = list(map(str.strip, record))
            if len(cells) > 1 or any(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; is a quotation mark left open?") from None


def _choose_separator(lines: list[str], spaces: bool) -> str:
    """Return the one that splits the most rows. A comma loses a tie, since it also stands inside numbers and names."""
    counts = {separator: _count_split_rows(lines, separator) for separator in "\t;,"}
    if spaces and _count_split_rows(lines, " ") > 2 * max(counts.values()):
        return " "
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ","


def _count_split_rows(lines: list[str], separator: str) -> int:
    """Count those of the first rows that the separator cleanly splits."""
    filled = (row for row in _rows(lines, separator) if row.width)
    try:
        first_cells = [row.cells[0] for row in islice(filled, _SAMPLE) if row.width > 1]
    except InputError:
        return 0
    if separator == " ":  # text with an apostrophe may hold spaces
        first_cells = [cell for cell in first_cells if not cell.startswith(ESCAPE)]
    return len([cell for cell in first_cells if not cell.endswith((",", ";"))])

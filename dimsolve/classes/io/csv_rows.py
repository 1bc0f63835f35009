"""Which lines of a CSV are its table, and the refusal of those that may be no data: headings, totals and sizes."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from dimsolve.classes.io.cells import ESCAPE, is_summary
from dimsolve.classes.io.layout import CORNER, Cells
from dimsolve.classes.io.reading import OtherForm, Reading
from dimsolve.classes.io.text_file import Row
from dimsolve.classes.table import Codes, used_codes
from dimsolve.support.errors import InputError

_HEAD = 200  # lines among which a title is looked for


def table_rows(rows: list[Row], how: Reading) -> tuple[list[Row], list[int], bool]:
    """Return a table's lines, its header first; the file's numbers of its columns; and whether it had a title."""
    rows = [row for row in rows if row.width]
    if rows and how.as_it_stands:
        _add_corner(rows)
    top = _title_lines(rows) if rows else 0
    if len(rows := rows[top:]) < 2:
        raise OtherForm("the class has no hypotheses" + (": the one line is its header" if rows else ""))
    rows = _rectangle(rows, rows[0].width)
    kept = [x for x in range(rows[0].width) if any(row.cells[x] for row in rows)]
    if len(kept) < 2:
        raise OtherForm(f"the class has no instances: no commas, semicolons or tabs part line {rows[0].line}")
    return _in_columns(rows, kept), [x + 1 for x in kept], top > 0


def matrix_rows(rows: list[Row], how: Reading) -> tuple[list[Row], list[int]]:
    """Return a matrix's lines, and the file's numbers of its columns."""
    if how.takes_empty_cells and (blank := next((row for row in rows if not row.width), None)):
        raise InputError(f"line {blank.line} may be a hypothesis or an empty line; fill in a cell, or delete it")
    if not (rows := [row for row in rows if row.width]):
        raise InputError("the class has no hypotheses")
    top = _title_lines(rows)
    below = {cell for row in rows[top : top + _HEAD] for cell in row.cells if cell}
    top = next((i for i, row in enumerate(rows[:top]) if _may_be_data(row, below)), top)
    if how.takes_empty_cells:
        if top and len(rows[top - 1].cells) == len(rows[top].cells):
            raise InputError(f"line {rows[top - 1].line} may be a title or a hypothesis; delete it, or move it down")
        return _rectangle(rows[top:], width := len(rows[top].cells)), list(range(1, width + 1))
    rows = _rectangle(rows[top:], width := max(row.width for row in rows[top:]))
    # With no header to say otherwise, an empty column inside the matrix is missing data.
    kept = list(range(next(x for x in range(width) if any(row.cells[x] for row in rows)), width))
    return _in_columns(rows, kept), [x + 1 for x in kept]


def _title_lines(rows: list[Row]) -> int:
    """Count the lines of a title: those of one cell, comments, and short ones that an empty line parts off."""
    head = rows[:_HEAD]
    usual = Counter(row.width for row in reversed(head)).most_common(1)[0][0]
    comments = {row.line for row in head if row.width != usual and row.cells[0].startswith("# ")}
    width = max(row.width for row in head if row.line not in comments)
    top = next(i for i, row in enumerate(head) if row.width == width and row.line not in comments)
    parted = max((i for i in range(1, top + 1) if rows[i].line > rows[i - 1].line + 1), default=0)
    if len(rows) > top + 1 and rows[top + 1].line > rows[top].line + 1:  # every line has an empty one after it
        parted = 0
    for i, (line, cells) in enumerate(rows[:top]):
        if i >= parted and sum(map(bool, cells)) > 1 and line not in comments:
            return i
    return top


def _may_be_data(row: Row, below: set[str]) -> bool:
    """Whether a line above a matrix may be a row that was cut short or is parted otherwise, or may give its sizes."""
    if row.cells[0].startswith("# "):
        return False
    words = [word for cell in row.cells for word in re.split(r"[\s,;|]+", cell) if word]
    return "|" in "".join(row.cells) or all(word in below or not re.search(r"[^\W\d]", word) for word in words)


def _add_corner(rows: list[Row]) -> None:
    """R leaves out the first cell of the header."""
    width = max(row.width for row in rows[:_HEAD])
    top = next(i for i, row in enumerate(rows) if row.width == width)
    if top and (above := rows[top - 1]).width == width - 1:
        is_spaced = len(rows) > top + 1 and rows[top + 1].line > rows[top].line + 1
        is_next = is_spaced or above.line + 1 == rows[top].line
        if is_next and not any(CORNER.fullmatch(row.cells[0]) for row in (above, rows[top])):
            above.cells.insert(0, "")


def _rectangle(rows: list[Row], width: int) -> list[Row]:
    for line, cells in rows:
        if len(cells) < width or any(cells[width:]):
            longest = next((row for row in rows if row.width == width), rows[0])
            raise OtherForm(
                f"ragged rows: line {line} ends at column {Row(line, cells).width}, "
                f"but line {longest.line} at column {width}"
            )
        del cells[width:]
    return rows


def _in_columns(rows: list[Row], kept: list[int]) -> list[Row]:
    return rows if len(kept) == len(rows[0].cells) else [Row(line, [cells[x] for x in kept]) for line, cells in rows]


def check_names(texts: Sequence[str], names: Sequence[Hashable], noun: str, places: Sequence[int], unit: str) -> None:
    """Refuse names that are missing, repeat, or name a total. `places` are the numbers of their lines or columns."""
    first: dict[Hashable, int] = {}
    for text, name, place in zip(texts, names, places, strict=True):
        if not text:
            raise OtherForm(f"{unit} {place} has no name in the {noun}")
        if first.setdefault(name, place) != place:
            raise OtherForm(f"the {noun} repeats {text!r} ({unit}s {first[name]} and {place})")
    for text, place in zip(texts, places, strict=True):
        if is_summary(text) and (place == places[-1] or "total" in text.lower()):
            raise InputError(
                f"{unit} {place} is named {text!r}, so it is most likely no data; "
                "delete it, or put an apostrophe before the name"
            )


def _is_heading(codes: Codes, cells: Cells, bare: bool) -> bool:
    """Whether the first row of `codes` reads as names for the rest."""
    top = codes[0].tolist()
    if len(codes) < 3 - bare or len(set(top)) < len(top) or any(len(cells[code]) != 1 for code in top):
        return False
    values = [label for code in top for label in cells[code]]
    rest: set[Hashable] = set().union(*(cells[code] for code in used_codes(codes[1:], len(cells))))
    distinct = len(set(values)) == len(values)
    if all(isinstance(value, str) and not value.isdecimal() for value in values) and rest.isdisjoint(values):
        words = [isinstance(label, str) for label in rest]
        varied = all(words) and len(rest) >= codes[1:].size  # as in a,b above c,d
        return distinct and (not any(words) or (bare and len(top) > 1 and not varied))
    counting = values in (list(range(len(top))), list(range(1, len(top) + 1)))
    return bare and counting and len(top) > 2 and len(rest) < len(top) and len(rest) < codes[1:].size / 2


def _is_sum(codes: Codes, cells: Cells) -> bool:
    """Whether the last row of `codes` adds up the others, to numbers that they do not hold."""
    values = [label for cell in cells for label in cell]
    if len(codes) < 4 or codes.shape[1] < 2 or any(len(cell) != 1 for cell in cells):
        return False
    if not all(isinstance(value, int) and abs(value) < 1 << 40 for value in values):
        return False
    numbers = np.array(values, np.int64)
    if not all(numbers[column[:-1]].sum() == numbers[column[-1]] for column in codes.T):
        return False
    return not np.isin(numbers[codes[-1]], numbers[used_codes(codes[:-1], len(cells))]).all()


def check_body(codes: Codes, texts: Sequence[str], cells: Cells, lines: Sequence[int], bare: bool) -> None:
    """Refuse headings and totals among the data."""
    if bare and codes.shape[1] == 1 and all(re.fullmatch(r"[01]{2,}|[^\s']+(\s+\S+)+", text) for text in texts):
        raise InputError(
            f"line {lines[0]}: {texts[0]!r:.60} may be a whole row, as with --as words "
            "(if it is one label, put an apostrophe before it)"
        )

    def heads(side: Codes) -> bool:
        """Marked text is never a heading."""
        return not any(texts[code].startswith(ESCAPE) for code in side[0].tolist()) and _is_heading(side, cells, bare)

    for found, place, cause in (
        (heads(codes), f"line {lines[0]}", "a header"),
        (bare and heads(codes.T), "the first column", "names"),
        (_is_sum(codes, cells), f"line {lines[-1]}", "totals"),
        (_is_sum(codes.T, cells), "the last column", "totals"),
    ):
        if found:
            remedy = "use --as table, " if bare and cause != "totals" else ""
            raise InputError(f"{place} looks like {cause}, not data; {remedy}delete it, or move it if it is data")

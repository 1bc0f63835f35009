"""Which lines of a CSV are its table, and the refusal of those that may be no data: headings, totals and sizes."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from dimsolve.classes.cell_text import ESCAPE, is_summary
from dimsolve.classes.formats.reading import OtherForm, Reading
from dimsolve.classes.formats.text_rows import Row
from dimsolve.classes.layout import CORNER, CellSets
from dimsolve.classes.table import Codes, used_codes
from dimsolve.support.errors import InputError

_HEAD = 200  # lines among which a title is looked for


class Rectangle(NamedTuple):
    """The rows of a table or a matrix, all of one width, without the title and the empty columns round them."""

    rows: list[Row]
    columns: list[int]  # the number of each in the file, from 1
    has_title: bool


def table_rectangle(rows: list[Row], how: Reading) -> Rectangle:
    """Find a table among the rows of a file. Its first row is the header."""
    rows = [row for row in rows if row.width]
    if not rows:
        raise OtherForm("the class has no hypotheses")
    if how.as_it_stands:
        _add_corner(rows)
    top = _count_title_lines(rows)
    rows = rows[top:]
    if len(rows) < 2:
        raise OtherForm("the class has no hypotheses: the one line is its header")
    width = rows[0].width
    _cut_to_width(rows, width)
    filled = [x for x in range(width) if any(row.cells[x] for row in rows)]
    if len(filled) < 2:
        raise OtherForm(f"the class has no instances: no commas, semicolons or tabs part line {rows[0].line}")
    return _keep_columns(rows, filled, has_title=top > 0)


def matrix_rectangle(rows: list[Row], how: Reading) -> Rectangle:
    """Find a matrix among the rows of a file."""
    blank_lines = [row.line for row in rows if not row.width]
    if how.takes_empty_cells and blank_lines:
        raise InputError(f"line {blank_lines[0]} may be a hypothesis or an empty line; fill in a cell, or delete it")
    rows = [row for row in rows if row.width]
    if not rows:
        raise InputError("the class has no hypotheses")
    top = _count_title_lines(rows)
    below = {cell for row in rows[top : top + _HEAD] for cell in row.cells if cell}
    top = next((i for i, row in enumerate(rows[:top]) if _may_be_data(row, below)), top)
    title, rows = rows[:top], rows[top:]
    if how.takes_empty_cells:
        width = len(rows[0].cells)
        if title and len(title[-1].cells) == width:
            raise InputError(f"line {title[-1].line} may be a title or a hypothesis; delete it, or move it down")
        _cut_to_width(rows, width)
        return _keep_columns(rows, range(width), has_title=top > 0)
    width = max(row.width for row in rows)
    _cut_to_width(rows, width)
    # With no header to say otherwise, an empty column inside the matrix is missing data.
    first_filled = next(x for x in range(width) if any(row.cells[x] for row in rows))
    return _keep_columns(rows, range(first_filled, width), has_title=top > 0)


def _count_title_lines(rows: list[Row]) -> int:
    """Count the lines of a title: those of one cell, comments, and short ones that an empty line parts off."""
    head = rows[:_HEAD]
    usual_width, _ = Counter(row.width for row in reversed(head)).most_common(1)[0]
    comments = {row.line for row in head if row.width != usual_width and row.cells[0].startswith("# ")}
    width = max(row.width for row in head if row.line not in comments)
    top = next(i for i, row in enumerate(head) if row.width == width and row.line not in comments)
    is_double_spaced = _has_gap_after(rows, top)
    parted_off = 0 if is_double_spaced else max((i + 1 for i in range(top) if _has_gap_after(rows, i)), default=0)
    for i in range(parted_off, top):
        filled = [cell for cell in rows[i].cells if cell]
        if len(filled) > 1 and rows[i].line not in comments:
            return i
    return top


def _has_gap_after(rows: list[Row], i: int) -> bool:
    """Say whether an empty line parts row i from the next."""
    return i + 1 < len(rows) and rows[i + 1].line > rows[i].line + 1


def _may_be_data(row: Row, below: set[str]) -> bool:
    """Say whether a line above a matrix may be a row that is cut short or parted otherwise, or may give its sizes."""
    if row.cells[0].startswith("# "):
        return False
    if any("|" in cell for cell in row.cells):
        return True
    pieces = [piece for cell in row.cells for piece in re.split(r"[\s,;|]+", cell) if piece]
    with_letters = [piece for piece in pieces if re.search(r"[^\W\d]", piece)]
    return below.issuperset(with_letters)


def _add_corner(rows: list[Row]) -> None:
    """Give the header an empty first cell if it lacks one, as R writes it."""
    width = max(row.width for row in rows[:_HEAD])
    top = next(i for i, row in enumerate(rows) if row.width == width)
    if top == 0 or rows[top - 1].width != width - 1:
        return
    header = rows[top - 1]
    is_parted_off = _has_gap_after(rows, top - 1) and not _has_gap_after(rows, top)
    if not is_parted_off and not any(CORNER.fullmatch(row.cells[0]) for row in (header, rows[top])):
        header.cells.insert(0, "")


def _cut_to_width(rows: list[Row], width: int) -> None:
    """Drop the empty cells past `width`, and refuse a row that is shorter or longer."""
    for row in rows:
        if len(row.cells) < width or any(row.cells[width:]):
            example = next((other for other in rows if other.width == width), rows[0])
            raise OtherForm(
                f"ragged rows: line {row.line} ends at column {row.width}, but line {example.line} at column {width}"
            )
        del row.cells[width:]


def _keep_columns(rows: list[Row], kept: Sequence[int], has_title: bool) -> Rectangle:
    if len(kept) < len(rows[0].cells):
        rows = [Row(line, [cells[x] for x in kept]) for line, cells in rows]
    return Rectangle(rows, [x + 1 for x in kept], has_title)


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


def check_body(codes: Codes, texts: Sequence[str], cells: CellSets, lines: Sequence[int], is_matrix: bool) -> None:
    """Refuse headings and totals among the data. Each code stands for one of the `texts`, read as one of `cells`."""
    if is_matrix and codes.shape[1] == 1 and all(re.fullmatch(r"[01]{2,}|[^\s']+(\s+\S+)+", text) for text in texts):
        raise InputError(
            f"line {lines[0]}: {texts[0]!r:.60} may be a whole row, as with --as words "
            "(if it is one label, put an apostrophe before it)"
        )
    remedy = "delete it, or move it if it is data"
    remedy_for_heading = f"use --as table, {remedy}" if is_matrix else remedy
    if _starts_with_heading(codes, texts, cells, is_matrix):
        raise InputError(f"line {lines[0]} looks like a header, not data; {remedy_for_heading}")
    if is_matrix and _starts_with_heading(codes.T, texts, cells, is_matrix):
        raise InputError(f"the first column looks like names, not data; {remedy_for_heading}")
    if _ends_with_totals(codes, cells):
        raise InputError(f"line {lines[-1]} looks like totals, not data; {remedy}")
    if _ends_with_totals(codes.T, cells):
        raise InputError(f"the last column looks like totals, not data; {remedy}")


def _starts_with_heading(codes: Codes, texts: Sequence[str], cells: CellSets, is_matrix: bool) -> bool:
    """Say whether the first row of `codes` reads as names for the rest. Text with an apostrophe never does."""
    top = codes[0].tolist()
    fewest_rows = 2 if is_matrix else 3
    if len(codes) < fewest_rows or len(set(top)) < len(top):
        return False
    if any(len(cells[code]) != 1 or texts[code].startswith(ESCAPE) for code in top):
        return False
    heading = [label for code in top for label in cells[code]]
    body = codes[1:]
    labels: set[Hashable] = set().union(*(cells[code] for code in used_codes(body, len(cells))))
    if all(isinstance(title, str) and not title.isdecimal() for title in heading) and labels.isdisjoint(heading):
        if len(set(heading)) < len(heading):
            return False
        is_text = [isinstance(label, str) for label in labels]
        if not any(is_text):
            return True
        has_only_new_words = all(is_text) and len(labels) >= body.size  # as in a,b above c,d
        return is_matrix and len(top) > 1 and not has_only_new_words
    counts_up = heading in (list(range(len(top))), list(range(1, len(top) + 1)))
    has_few_labels = len(labels) < len(top) and len(labels) < body.size / 2
    return is_matrix and counts_up and len(top) > 2 and has_few_labels


def _ends_with_totals(codes: Codes, cells: CellSets) -> bool:
    """Say whether the last row of `codes` adds up the others, to numbers that they do not hold."""
    if len(codes) < 4 or codes.shape[1] < 2 or any(len(cell) != 1 for cell in cells):
        return False
    values = [label for cell in cells for label in cell]
    if not all(isinstance(value, int) and abs(value) < 1 << 40 for value in values):
        return False
    numbers = np.array(values, np.int64)
    if not all(numbers[column[:-1]].sum() == numbers[column[-1]] for column in codes.T):
        return False
    return not np.isin(numbers[codes[-1]], numbers[used_codes(codes[:-1], len(cells))]).all()

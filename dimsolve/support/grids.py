"""One table, as text, CSV, HTML or LaTeX. It is a list of rows, the header first, with notes beside it."""

import csv
import html
import io
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any, TypeVar

from dimsolve.support.errors import InputError, in_points
from dimsolve.support.output import printable

T = TypeVar("T")
GridRows = Sequence[Sequence[object]]

MORE = "..."
MOST_ROWS = 200  # of a sweep or a transcript in a notebook


def ends(items: Sequence[T], most: int) -> list[T | None]:
    """Return at most so many of the first and the last items, with one None for those left out.

    >>> ends(range(9), 3)
    [0, 1, None, 8]
    """
    if len(items) <= most:
        return list(items)
    return [*items[: (most + 1) // 2], None, *items[len(items) - most // 2 :]]


def shortened(grid: GridRows) -> GridRows:
    """Cut a long table to its first and last rows, with a row of dots between them."""
    header, *rows = grid
    return [header, *(row or [MORE] * len(header) for row in ends(rows, MOST_ROWS))]


def column_widths(grid: Sequence[Sequence[str]]) -> list[int]:
    """Return the width of each column on a terminal, where some characters take two places."""
    from rich.cells import cell_len

    return [max(map(cell_len, column)) for column in zip(*grid, strict=True)]


def as_text(grid: GridRows, notes: Sequence[str] = (), *, flush_left: bool = False) -> str:
    """Return the table in columns that are flush right, or left, with the notes below it."""
    from rich.cells import cell_len

    rows = [[printable(item) for item in row] for row in grid]
    widths = column_widths(rows)

    def padded(item: str, width: int) -> str:
        spaces = " " * (width - cell_len(item))
        return item + spaces if flush_left else spaces + item

    lines = ["  ".join(map(padded, row, widths)).rstrip() for row in rows]
    return "\n".join([*lines, *notes])


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """Return the rows as CSV. Their text must be safe for a spreadsheet already."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def as_html(grid: GridRows, notes: Sequence[str] = (), *, named_rows: bool = False) -> str:
    """Return the table, if it has a header, with the notes below it. With `named_rows`, its first column is bold."""

    def cell(item: object, tag: str) -> str:
        return f"<{tag}>{html.escape(printable(item))}</{tag}>"

    def line(row: Sequence[object], first_tag: str, tag: str) -> str:
        return f"<tr>{cell(row[0], first_tag)}{''.join(cell(item, tag) for item in row[1:])}</tr>"

    table = ""
    if grid:
        header, *rows = grid
        body = "\n".join(line(row, "th" if named_rows else "td", "td") for row in rows)
        table = f"<table><thead>{line(header, 'th', 'th')}</thead><tbody>\n{body}\n</tbody></table>"
    below = "".join(f"<p>{html.escape(note)}</p>" for note in notes)
    # MathJax would take dollar signs for formulas, were it not for the class.
    return f'<div class="tex2jax_ignore mathjax_ignore">{table}{below}</div>'


def as_tabular(
    grid: Sequence[Sequence[str]], columns: str, notes: Sequence[str] = (), footer: Sequence[str] = ()
) -> str:
    """Return a `tabular` that needs no package, with the notes as comments, and the footer's lines set below it.

    Its cells and its footer must be LaTeX already.
    """
    comments = [f"% {note}" for note in notes]
    header, *rows = (" & ".join(row) + r" \\" for row in grid)
    body = [r"\hline", header, r"\hline", *rows, r"\hline"]
    body += [rf"\multicolumn{{{len(grid[0])}}}{{l}}{{\footnotesize {line}}} \\" for line in footer]
    return "\n".join([*comments, rf"\begin{{tabular}}{{{columns}}}", *body, r"\end{tabular}", ""])


def fitted(tabular: str, width: float | None) -> str:
    """Return LaTeX that sets a `tabular` within so many points, if a width is given. TeX does the measuring.

    The gaps are narrowed first, and then the type. If that is not enough, LaTeX warns.
    """
    if width is None:
        return tabular
    too_wide = rf"\ifdim\wd0>{in_points(width, 'width', 20):g}pt "
    tighter = r"\tabcolsep=3pt", r"\footnotesize", r"\scriptsize\tabcolsep=2pt"
    lines = [
        r"\begingroup\def\dimsolvetable{%",
        tabular.rstrip() + "}%",
        r"\sbox0{\dimsolvetable}%",
        *(rf"{too_wide}{step}\relax\sbox0{{\dimsolvetable}}\fi" for step in tighter),
        rf"{too_wide}\PackageWarning{{dimsolve}}{{The table is still \the\wd0\space wide; show fewer columns}}\fi",
        r"\usebox0\endgroup",
    ]
    return "\n".join([*lines, ""])


def pandas() -> Any:
    """Import pandas, which dimsolve does not require."""
    try:
        return import_module("pandas")
    except ImportError:
        raise InputError("a DataFrame needs pandas: run `pip install pandas`") from None

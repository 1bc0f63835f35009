"""A sweep's table for the eye: which columns it shows, under which headings, and what it says below."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from dimsolve.support import grids
from dimsolve.support.errors import InputError
from dimsolve.support.latex import latex, number
from dimsolve.support.output import printable
from dimsolve.workbench.cell import Cell
from dimsolve.workbench.headings import Heading

_FOOTER = 44  # characters in a line below a LaTeX table, which fit the column of a paper that has two


class Column(NamedTuple):
    """A parameter, a size, or a column of `Cell`s. A user chooses it by its `name`, or by its heading in full."""

    name: str
    heading: Heading
    entries: Sequence[Any]
    is_parameter: bool = False

    @property
    def has_cells(self) -> bool:
        return isinstance(self.entries[0], Cell)

    @property
    def value_count(self) -> int:
        """How many different entries it has."""
        return len(set(map(printable, self.entries)))

    @property
    def varies(self) -> bool:
        return self.value_count > 1


def find(columns: Sequence[Column], name: str) -> Column:
    """Return the column that a user names, in any case and with any spaces, unless that is ambiguous."""

    def loosely(text: object) -> str:
        return "".join(str(text).lower().split())

    exactly = [column for column in columns if name == column.name]
    nearly = [column for column in columns if loosely(name) in map(loosely, (column.name, column.heading.in_full))]
    if not exactly and len(nearly) != 1:
        raise InputError(f"there is no column {name!r:.80}; the columns are {', '.join(c.name for c in columns)}")
    return (exactly or nearly)[0]


class Layout:
    """The `columns`, and those `shown`. A parameter or a size that is the same in several rows is said once, below.

    `chosen` names the columns to show instead. With `decimals`, those that hold fractions are rounded.
    """

    def __init__(self, columns: Sequence[Column], chosen: Sequence[str] | None, decimals: int | None) -> None:
        self.columns = columns
        known = [column for column in columns if any(entry != "" for entry in column.entries)]
        is_long = len(columns[0].entries) > 1
        if chosen is None:
            self.shown = [column for column in known if column.has_cells or column.varies or not is_long]
        else:
            self.shown = [find(columns, name) for name in chosen]
        names = [column.name for column in self.shown]
        unshown = [column for column in known if column.name not in names and not column.has_cells]
        self._constant = [c for c in unshown if not c.varies and (c.is_parameter or chosen is None)]
        self._decimals = decimals
        # What several quantities all share, such as "horizon 4", is said once too, where the headings are short.
        details = [c.heading.details for c in self.shown if c.heading.is_quantity]
        self._shared = [text for text in details[0] if all(text in other for other in details)] if details[1:] else []

    def grid(self, short: bool = False) -> list[list[str]]:
        """Return the header and the rows as text."""
        header = [self._short(column).short() if short else column.heading.in_full for column in self.shown]
        return [header, *map(list, zip(*(map(printable, self._entries(c)) for c in self.shown), strict=True))]

    def notes(self, short: bool = False) -> list[str]:
        """Return the lines below the table."""
        said = ", ".join(f"{c.heading.in_full} = {printable(c.entries[0])}" for c in self._constant)
        lines = [f"In every row, {said}."] if said else []
        if short:
            meanings = [f"{heading.symbol}: {heading.meaning}" for heading in self._letters()]
            lines += ["; ".join([*meanings, *self._shared]) + "."] if meanings or self._shared else []
        return lines

    def as_latex(self, latex_names: bool) -> str:
        """Return a `tabular` with short headings."""

        def spelt(item: Any) -> str:
            if latex_names and isinstance(item, str):
                return f"{{{item}}}"
            return number(item) or latex(printable(item))

        def entries(column: Column) -> list[str]:
            if not column.has_cells:
                return list(map(spelt, column.entries))
            return [f"${text}$" if _is_negative(text) else latex(text) for text in self._entries(column)]

        header = [self._short(column).as_latex() for column in self.shown]
        rows = zip(*map(entries, self.shown), strict=True)
        # Each part of the footer in LaTeX, after the text whose length stands for its width.
        parts = [
            (f"{c.heading.in_full} = {printable(c.entries[0])}", f"{c.heading.as_latex()} = {spelt(c.entries[0])}")
            for c in self._constant
        ]
        parts += [(f"{h.symbol}: {h.meaning}", f"${h.symbol}$: {h.meaning}") for h in self._letters()]
        parts += [(text, latex(text)) for text in self._shared]
        return grids.as_tabular([header, *rows], "r" * len(header), footer=_in_lines(parts))

    def _short(self, column: Column) -> Heading:
        heading = column.heading
        return heading._replace(details=tuple(text for text in heading.details if text not in self._shared))

    def _letters(self) -> list[Heading]:
        """Return a heading for each letter that needs explaining."""
        return list({c.heading.symbol: c.heading for c in self.shown if c.heading.meaning}.values())

    def _entries(self, column: Column) -> list[Any]:
        if not column.has_cells:
            return list(column.entries)
        bounds = [bound for cell in column.entries for bound in (cell.lower, cell.upper) if bound is not None]
        has_fractions = any(bound % 1 > 0 for bound in bounds)
        return [cell.text(self._decimals if has_fractions else None) for cell in column.entries]


def _is_negative(text: str) -> bool:
    return text.startswith("-") and text.isascii()


def _in_lines(parts: Sequence[tuple[str, str]]) -> list[str]:
    """Join the parts of a footer into lines that are short enough."""
    lines: list[list[str]] = []
    room = 0
    for text, written in parts:
        if len(text) > room:
            lines.append([])
            room = _FOOTER
        lines[-1].append(written)
        room -= len(text) + 2
    return ["; ".join(line) + "." for line in lines]

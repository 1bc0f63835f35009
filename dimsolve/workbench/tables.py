"""The result of a sweep, as rows of text, CSV and LaTeX."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dimsolve.classes.cell_text import spreadsheet_bytes, spreadsheet_text
from dimsolve.support import grids
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import in_full
from dimsolve.support.latex import latex, number, variable
from dimsolve.support.output import PathLike, check_writable, printable, replacing
from dimsolve.support.stopping import stop_text
from dimsolve.workbench.cell import Cell, point_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class Sweep:
    """`cells` goes through the grid, its last parameter fastest, and at each point through `models`.

    `games` has the heading of each model's column, with the parameters that are the same at every point.
    """

    title: str
    parameters: tuple[str, ...]
    models: tuple[str, ...]
    cells: tuple[Cell, ...]
    games: tuple[str, ...]

    def table(self) -> list[list[Any]]:
        """Return a header, and for each point its parameters, |H|, |X| and a `Cell` for each model."""
        table: list[list[Any]] = [[*self.parameters, "|H|", "|X|", *self.games]]
        for start in range(0, len(self.cells), len(self.models)):
            cells = self.cells[start : start + len(self.models)]
            sizes = next(((c.hypotheses, c.instances) for c in cells if c.hypotheses is not None), ("", ""))
            table.append([*cells[0].parameters.values(), *sizes, *cells])
        return table

    def to_csv(self) -> str:
        """Return the table as CSV. Each model has a column for its value, empty unless exact, and two for its bounds.

        Infinity is inf. Fractions are text, in full, and have a fourth column with the value as a decimal.
        """
        header, *rows = self.table()
        first = len(self.parameters) + 2  # the first column of cells
        fractional = {cell.model for cell in self.cells if Fraction in (type(cell.lower), type(cell.upper))}

        def columns(cell: Cell) -> dict[str, Any]:
            """Return a cell's entries, by the ending of their column's name."""
            numbers = {"": cell.value, " lower": cell.lower, " upper": cell.upper}
            if cell.model not in fractional:
                return numbers
            texts = {ending: None if n is None else in_full(n) for ending, n in numbers.items()}
            return texts | {" decimal": None if cell.value is None else float(cell.value)}

        first_cells = zip(self.games, rows[0][first:], strict=True)
        names = [game + ending for game, cell in first_cells for ending in columns(cell)]
        lines = [[*header[:first], *names, "notes"]]
        for row in rows:
            cells = row[first:]
            entries = [entry for cell in cells for entry in columns(cell).values()]
            notes = [f"{c.model}: {c.error or stop_text(c.stopped)}" for c in cells if c.error or c.stopped]
            lines.append([*row[:first], *entries, "; ".join(notes)])
        text = io.StringIO()
        csv.writer(text).writerows(map(for_spreadsheet, line) for line in lines)
        return text.getvalue()

    def to_dataframe(self) -> Any:
        """Return a row for each point. Each model has a column for its value, if exact, and two for its bounds."""
        pandas = grids.pandas()
        header, *rows = self.table()
        first = len(self.parameters) + 2  # the first column of cells
        columns = [pandas.Series([row[i] for row in rows], name=name) for i, name in enumerate(self.parameters)]
        numbers = {header[i]: [row[i] or None for row in rows] for i in (first - 2, first - 1)}
        for i, model in enumerate(self.games, first):
            for member, name in (("value", model), ("lower", f"{model} lower"), ("upper", f"{model} upper")):
                numbers[name] = [getattr(row[i], member) for row in rows]
        for name, values in numbers.items():  # no floats, which would round a fraction
            is_whole = all(isinstance(value, int | None) for value in values)
            columns.append(pandas.Series(values, name=name, dtype="Int64" if is_whole else object))
        return pandas.concat(columns, axis=1)

    def to_latex(self, *, latex_names: bool = False) -> str:
        """Return a `tabular` that needs no package. Words are text, or LaTeX if `latex_names`."""

        def spelt(item: Any) -> str:
            if latex_names and isinstance(item, str):
                return f"{{{item}}}"
            return number(item) or latex(printable(item))

        header = [*map(variable, self.parameters), "$|H|$", "$|X|$", *map(latex, self.games)]
        return grids.as_tabular([header, *(list(map(spelt, row)) for row in self.table()[1:])], "r" * len(header))

    def plot(self, *, x: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the values against `x`, by default the parameter with the most values. Bounds are drawn as bars."""
        from dimsolve.workbench.plots import Plotted, new_axes, plot

        return plot(Plotted(self.title, self.parameters, self.games, self.cells), x, ax or new_axes())

    def save(
        self, path: PathLike, *, x: str | None = None, width: float | None = None, latex_names: bool = False
    ) -> None:
        """Write the table (.csv, .tex) or the plot against `x` (.pdf, .png, .svg), by the suffix.

        A plot with a `width`, in points, has text of 8 points at that width.
        """
        suffix = check_output(path)
        with replacing(path) as scratch:
            if suffix == ".csv":
                scratch.write_bytes(spreadsheet_bytes(self.to_csv()))
            elif suffix == ".tex":
                scratch.write_text(self.to_latex(latex_names=latex_names), "utf-8")
            else:
                from dimsolve.workbench.plots import save_plot

                save_plot(lambda ax: self.plot(x=x, ax=ax), scratch, width)

    def __repr__(self) -> str:
        return "\n".join([grids.as_text(self.table()), *failures(self)])

    def _repr_html_(self) -> str:
        return grids.as_html(grids.shortened(self.table()), failures(self))


def for_spreadsheet(item: Any) -> Any:
    if item is None or isinstance(item, int | float):
        return item
    return spreadsheet_text(item if isinstance(item, str) else printable(item))


def failures(sweep: Sweep) -> list[str]:
    """Return a line for each distinct error, with the first cell that it stopped."""
    stopped: dict[str, list[Cell]] = {}
    for cell in sweep.cells:
        if cell.error is not None:
            stopped.setdefault(cell.error, []).append(cell)
    lines = []
    for error, (first, *more) in stopped.items():
        others = f" and {len(more)} more" if more else ""
        lines.append(f"{first.model} at {point_text(first.parameters)}{others} failed: {printable(error)}")
    return lines


def check_output(path: PathLike, tables: Sequence[str] = (".csv", ".tex")) -> str:
    """Return the suffix of a plot or of one of these kinds of table, and refuse any other."""
    suffix = Path(path).suffix.lower()
    if suffix in (".pdf", ".png", ".svg"):
        import_module("dimsolve.workbench.plots")  # refuses if Matplotlib is missing
    elif suffix not in tables:
        raise InputError(
            f"cannot write {path}: a table ends in {' or '.join(tables)}, and a plot in .pdf, .png or .svg"
        )
    check_writable(path)
    return suffix

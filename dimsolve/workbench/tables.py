"""The result of a sweep, as rows of text, CSV and LaTeX."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from importlib import import_module
from math import ceil, floor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dimsolve.classes.io.cells import spreadsheet_bytes, spreadsheet_text
from dimsolve.support import grids
from dimsolve.support.errors import InputError, in_points
from dimsolve.support.fractions import in_brief, in_full
from dimsolve.support.latex import latex, number, tabular, variable
from dimsolve.support.output import PathLike, check_writable, printable, replacing
from dimsolve.support.stopping import stop_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def point_text(point: Mapping[str, Any]) -> str:
    return ", ".join(f"{printable(name)} = {printable(value)}" for name, value in point.items())


@dataclass(frozen=True)
class Cell:
    """One model at one point. `lower` and `upper` are true bounds, or None if the cell failed with `error`.

    In a sweep with certificates, `proved` says whether its file proves both bounds.
    """

    parameters: Mapping[str, Any]
    model: str
    lower: int | Fraction | None = None
    upper: int | Fraction | None = None
    stopped: str | None = None
    hypotheses: int | None = None
    instances: int | None = None
    seconds: float | None = None
    error: str | None = None
    proved: bool | None = None

    @property
    def value(self) -> int | Fraction | None:
        """None if a limit or an error stopped the cell."""
        return self.lower if self.lower == self.upper else None

    def __str__(self) -> str:
        if self.lower is None or self.upper is None:
            return "failed" if self.stopped is None else stop_text(self.stopped)
        if self.value is None:
            return f"[{in_brief(self.lower, floor)}, {in_brief(self.upper, ceil)}]"
        return in_brief(self.value)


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
        """A header, and for each point its parameters, |H|, |X| and a `Cell` for each model."""
        table: list[list[Any]] = [[*self.parameters, "|H|", "|X|", *self.games]]
        for start in range(0, len(self.cells), len(self.models)):
            cells = self.cells[start : start + len(self.models)]
            sizes = next(((c.hypotheses, c.instances) for c in cells if c.hypotheses is not None), ("", ""))
            table.append([*cells[0].parameters.values(), *sizes, *cells])
        return table

    def to_csv(self) -> str:
        """Each model has a column for its value, empty unless exact, and two for its bounds.

        Fractions are text, in full, and have a fourth column with the value as a decimal.
        """
        (header, *rows), first = self.table(), len(self.parameters) + 2
        fractional = {cell.model for cell in self.cells if isinstance(cell.lower, Fraction)}

        def columns(cell: Cell) -> dict[str, Any]:
            numbers = {"": cell.value, " lower": cell.lower, " upper": cell.upper}
            if cell.model in fractional:
                texts = {end: n if n is None else in_full(n) for end, n in numbers.items()}
                return texts | {" decimal": None if cell.value is None else float(cell.value)}
            return numbers

        names = [game + end for game, c in zip(self.games, rows[0][first:], strict=True) for end in columns(c)]
        lines = [[*header[:first], *names, "notes"]]
        for row in rows:
            cells = row[first:]
            notes = [f"{c.model}: {c.error or stop_text(c.stopped)}" for c in cells if c.error or c.stopped]
            lines.append([*row[:first], *(n for c in cells for n in columns(c).values()), "; ".join(notes)])
        text = io.StringIO()
        csv.writer(text).writerows(
            [
                item
                if item is None or isinstance(item, int | float)
                else spreadsheet_text(item if isinstance(item, str) else printable(item))
                for item in line
            ]
            for line in lines
        )
        return text.getvalue()

    def to_dataframe(self) -> Any:
        """A row for each point. Each model has a column for its value, missing unless exact, and two for its bounds."""
        (header, *rows), first, pandas = self.table(), len(self.parameters) + 2, grids.pandas()
        columns = [pandas.Series([row[i] for row in rows], name=name) for i, name in enumerate(self.parameters)]
        numbers = {
            name: [row[i] or None for row in rows] for i, name in enumerate(header[first - 2 : first], first - 2)
        }
        for i, model in enumerate(self.games, first):
            for end, name in (("value", model), ("lower", f"{model} lower"), ("upper", f"{model} upper")):
                numbers[name] = [getattr(row[i], end) for row in rows]
        for name, values in numbers.items():  # no floats, which would round a fraction
            is_whole = not any(isinstance(value, Fraction) for value in values)
            columns.append(pandas.Series(values, name=name, dtype="Int64" if is_whole else object))
        return pandas.concat(columns, axis=1)

    def to_latex(self, *, latex_names: bool = False) -> str:
        """A `tabular` that needs no package. Parameters are mathematics; words are text, or LaTeX if `latex_names`."""

        def spelt(item: Any) -> str:
            if latex_names and isinstance(item, str):
                return f"{{{item}}}"
            return number(item) or latex(printable(item))

        header = [*map(variable, self.parameters), "$|H|$", "$|X|$", *map(latex, self.games)]
        return tabular([header, *(list(map(spelt, row)) for row in self.table()[1:])], "r" * len(header))

    def plot(self, *, x: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the values against `x`, by default the parameter with the most values. Bounds are drawn as bars."""
        from dimsolve.workbench.plots import new_axes, plot

        return plot(self, x, ax or new_axes())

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

                save_plot(self, x, scratch, None if width is None else in_points(width, "width", 100))

    def __repr__(self) -> str:
        return "\n".join([grids.as_text(self.table()), *failures(self)])

    def _repr_html_(self) -> str:
        return grids.as_html(grids.shortened(self.table()), failures(self))


def failures(sweep: Sweep) -> list[str]:
    """A line for each distinct error, with the first cell that it stopped."""
    stopped: dict[str, list[Cell]] = {}
    for cell in sweep.cells:
        if cell.error is not None:
            stopped.setdefault(cell.error, []).append(cell)
    return [
        f"{first.model} at {point_text(first.parameters)}{f' and {len(more)} more' if more else ''} failed: "
        f"{printable(error)}"
        for error, (first, *more) in stopped.items()
    ]


def check_output(path: PathLike) -> str:
    """The suffix of a file that `Sweep.save` can write."""
    suffix = Path(path).suffix.lower()
    if suffix in (".pdf", ".png", ".svg"):
        import_module("dimsolve.workbench.plots")  # refuses if Matplotlib is missing
    elif suffix not in (".csv", ".tex"):
        raise InputError(f"cannot write {path}: a table ends in .csv or .tex, and a plot in .pdf, .png or .svg")
    check_writable(path)
    return suffix

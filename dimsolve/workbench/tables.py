"""The result of a sweep, as rows of text, CSV and LaTeX."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from dimsolve.classes.cell_text import spreadsheet_bytes, spreadsheet_text
from dimsolve.support import grids
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.fractions import in_full
from dimsolve.support.output import PathLike, check_writable, printable, replacing
from dimsolve.support.stopping import stop_text
from dimsolve.workbench.cell import Cell, point_text
from dimsolve.workbench.claim import SweepClaim
from dimsolve.workbench.headings import Heading
from dimsolve.workbench.layout import Column, Layout

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_DECIMALS = 100


@dataclass(frozen=True, repr=False)
class Sweep:
    """`cells` goes through the grid, its last parameter fastest, and at each point through `models`.

    `models` names the columns of cells, the computed ones last. `games` has their headings, with the parameters that
    are the same at every point. `claim` is the outcome of the sweep's claim, if it had one.
    """

    title: str
    parameters: tuple[str, ...]
    models: tuple[str, ...]
    cells: tuple[Cell, ...]
    games: tuple[str, ...]
    claim: SweepClaim | None
    _headings: tuple[Heading, ...]
    _has_wired_tree: bool = False  # among its proofs; only dimsolve can check that, with the class
    _chosen: tuple[str, ...] | None = None
    _decimals: int | None = None

    def showing(self, columns: str | Iterable[str] | None = None, *, decimals: int | None = None) -> Self:
        """Return the same sweep, to be printed, typeset and plotted with only these columns, or with rounded fractions.

        A column is a parameter, "hypotheses", "instances", or one of `models`. CSV and DataFrames always hold all.
        """
        chosen = self._chosen if columns is None else tuple([columns] if isinstance(columns, str) else columns)
        if chosen == ():
            raise InputError("a table needs at least one column")
        places = self._decimals if decimals is None else whole_number(decimals, "decimals", most=MOST_DECIMALS)
        shown = replace(self, _chosen=chosen, _decimals=places)
        shown._layout()  # which refuses an unknown column
        return shown

    def _columns(self) -> list[Column]:
        _, *rows = self.table()
        headings = [*map(Heading.of_variable, (*self.parameters, "|H|", "|X|")), *self._headings]
        names = [*self.parameters, "hypotheses", "instances", *self.models]
        if "horizon" in self.parameters and "T" not in names:
            headings[names.index("horizon")] = Heading("horizon", "T", meaning="horizon", is_variable=True)
        columns = zip(names, headings, zip(*rows, strict=True), strict=True)
        return [Column(*column, is_parameter=i < len(self.parameters)) for i, column in enumerate(columns)]

    def _layout(self) -> Layout:
        return Layout(self._columns(), self._chosen, self._decimals)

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
        return grids.as_csv(map(for_spreadsheet, line) for line in lines)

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
        """Return a `tabular` that needs no package, with short headings. Words are text, or LaTeX if `latex_names`."""
        return self._layout().as_latex(latex_names)

    def plot(
        self, *, x: str | None = None, log_x: bool = False, log_y: bool = False, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw the values against the column `x`, by default the parameter with the most values.

        Bounds are drawn as bars, and a computed column that depends on no quantity as a dashed reference curve.
        """
        from dimsolve.workbench.plots import Plotted, new_axes, plot

        plotted = Plotted(self.title, self._layout(), x, log_x, log_y)
        return plot(plotted, ax or new_axes())

    def save(
        self,
        path: PathLike,
        *,
        x: str | None = None,
        log_x: bool = False,
        log_y: bool = False,
        width: float | None = None,
        latex_names: bool = False,
    ) -> None:
        """Write the table (.csv, .tex) or the plot (.pdf, .png, .svg), by the suffix.

        With a `width` in points, a plot has text of 8 points at that width, and a .tex table is set tighter to fit it.
        """
        suffix = check_output(path)
        with replacing(path) as scratch:
            if suffix == ".csv":
                scratch.write_bytes(spreadsheet_bytes(self.to_csv()))
            elif suffix == ".tex":
                scratch.write_text(grids.fitted(self.to_latex(latex_names=latex_names), width), "utf-8")
            else:
                from dimsolve.workbench.plots import save_plot

                save_plot(lambda ax: self.plot(x=x, log_x=log_x, log_y=log_y, ax=ax), scratch, width)

    def _notes(self, layout: Layout) -> list[str]:
        return [*layout.notes(), *failures(self), *([] if self.claim is None else [str(self.claim)])]

    def __repr__(self) -> str:
        layout = self._layout()
        return grids.as_text(layout.grid(), self._notes(layout))

    def _repr_html_(self) -> str:
        layout = self._layout()
        return grids.as_html(grids.shortened(layout.grid()), self._notes(layout))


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

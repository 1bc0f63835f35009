"""A sweep as a plot: a line for each model and each setting of the other parameters."""

import warnings
from collections.abc import Callable, Sequence
from math import inf, nan
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from dimsolve.support.errors import InputError, in_points
from dimsolve.support.output import printable
from dimsolve.workbench.cell import Cell, point_text
from dimsolve.workbench.layout import Column, Layout, find

try:
    from matplotlib import rc_context, rcParams
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator, MaxNLocator
except ImportError:
    raise InputError('a plot needs Matplotlib: run `pip install ".[plot]"` in a clone of dimsolve') from None

_MARKERS = "osD^v<>"
# Names are text, whatever dollar signs they hold.
_PLAIN = {"parse_math": False, "usetex": False}


class Plotted(NamedTuple):
    """What a plot shows of a `Sweep`: the columns that its layout shows, against the one named `x`."""

    title: str
    layout: Layout
    x: str | None
    log_x: bool
    log_y: bool


def new_axes() -> Axes:
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained").subplots()


def save_plot(draw: Callable[[Axes], object], path: Path, width: float | None) -> None:
    """Write what a function draws. With a `width` in points, its text has 8 points at that width."""
    style: Any = {"pdf.fonttype": 42}  # publishers refuse Matplotlib's usual Type 3 fonts
    if width is not None:
        width = in_points(width, "width", 100)
        style |= {"figure.figsize": (width / 72.27, width / 100), "font.size": 8, "axes.titlesize": 8}
    with rc_context(style):
        figure = Figure(layout="constrained")
        draw(figure.subplots())
        figure.savefig(path, dpi=200 if width is None else 400)


def _mark_bounds(ax: Axes, at: float, cell: Cell, colour: Any) -> None:
    """Draw what is known of a cell that has no finite value."""
    if cell.lower is None or cell.upper is None:
        return
    if cell.value is None:
        ends = [float(bound) for bound in (cell.lower, cell.upper) if -inf < bound < inf]
        ax.plot([at] * len(ends), ends, ":_", color=colour, markersize=9)
    elif cell.value == inf:
        ax.plot([at], [0.97], "^", color=colour, transform=ax.get_xaxis_transform(), scaley=False)
        ax.annotate("∞", (at, 0.97), (5, -3), xycoords=ax.get_xaxis_transform(), textcoords="offset points")


def plot(sweep: Plotted, ax: Axes) -> Axes:
    """Draw the values, bounds as dotted bars, ∞ as a triangle at the top, and reference curves as dashed lines."""
    parameters = [column for column in sweep.layout.columns if column.is_parameter]
    longest = max(parameters, key=lambda column: column.value_count)
    across = longest if sweep.x is None else find(sweep.layout.columns, sweep.x)
    along = across if across.is_parameter else longest  # the parameter that changes along each line
    others = [column for column in parameters if column is not along and column.varies]
    drawn = [column for column in sweep.layout.shown if column.has_cells and column.name != across.name]
    if not drawn:
        raise InputError("there is nothing to plot: no column of values is shown")
    places = _places(across, ax, sweep.log_x)

    line_count = _draw_lines(ax, places, drawn, others)

    cells = [cell for column in drawn if not column.heading.is_curve for cell in column.entries]
    is_whole = all(isinstance(cell.lower, int | None) or cell.lower == inf for cell in cells)
    if sweep.log_y:
        ax.set_yscale("log", base=2, nonpositive="mask")
        _as_plain_numbers(ax.yaxis)
    else:
        ax.yaxis.set_major_locator(MaxNLocator(integer=is_whole, min_n_ticks=1))
    _warn_of_points_left_out(sweep, across, places, drawn)
    ax.set_title(printable(sweep.title)).update(_PLAIN)
    ax.set_xlabel(printable(across.heading.in_full)).update(_PLAIN)
    ax.set_ylabel(drawn[0].heading.in_full if len(drawn) == 1 else "value").update(_PLAIN)
    ax.grid(alpha=0.3)
    if line_count > 1:
        for text in ax.legend().get_texts():
            text.update(_PLAIN)
    return ax


def _places(across: Column, ax: Axes, is_log: bool) -> list[float | None]:
    """Set the horizontal axis up, and return the place of each row on it: None for one that has no finite number."""
    values = [entry.value if isinstance(entry, Cell) else entry for entry in across.entries]
    numbers = [float(value) if isinstance(value, Real) and value not in (inf, -inf) else None for value in values]
    if across.is_parameter and None in numbers:
        if is_log:
            raise InputError(f"a logarithmic axis needs finite numbers, and {across.name} has other values")
        ticks = {text: i for i, text in enumerate(dict.fromkeys(map(printable, values)))}
        ax.set_xticks(list(ticks.values()), list(ticks), **_PLAIN)
        return [ticks[printable(value)] for value in values]
    if is_log:
        ax.set_xscale("log", base=2)
        _as_plain_numbers(ax.xaxis)
    elif all(isinstance(value, int) for value in values):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    return [None if number is None or (is_log and number <= 0) else number for number in numbers]


def _as_plain_numbers(axis: Axis) -> None:
    """Write the ticks of a logarithmic axis as 1/2, 1, 2, 4. Where those are too few, those between get numbers too."""

    def between(value: float, _: object) -> str:
        low, high = axis.get_view_interval()
        return f"{value:g}" if high < 4 * low else ""

    axis.set_major_formatter(lambda value, _: f"{value:.6g}" if value >= 1 else f"1/{1 / value:.6g}")
    axis.set_minor_locator(LogLocator(2, (1.25, 1.5, 1.75)))
    axis.set_minor_formatter(between)


def _markers(number: int, count: int) -> dict[str, Any]:
    size = rcParams["font.size"] * (0.3 if count > 30 else 0.6)
    # Models often agree, and must not hide each other.
    return {"marker": _MARKERS[number % len(_MARKERS)], "markersize": size, "fillstyle": "none"}


def _draw_lines(ax: Axes, places: Sequence[float | None], drawn: Sequence[Column], others: Sequence[Column]) -> int:
    """Draw a line for each column and each setting of the other parameters, and return the number of lines."""
    series: dict[tuple[str, int], list[tuple[float, Cell]]] = {}  # by the other parameters, and the column
    for row, at in enumerate(places):
        setting = point_text({column.name: column.entries[row] for column in others})
        for c, column in enumerate(drawn):
            series.setdefault((setting, c), []).extend([] if at is None else [(at, column.entries[row])])
    colours: dict[str, Any] = {}  # of the first line of each setting, which its reference curve shares
    has_one_curve = sum(column.heading.is_curve for column in drawn) == 1
    for i, ((setting, c), points) in enumerate(series.items()):
        heading = drawn[c].heading
        look = _markers(i, len(points))
        if heading.is_curve:
            look = {"linestyle": "--", "color": colours.get(setting) if setting and has_one_curve else None}
        label = ", ".join(filter(None, (heading.in_full, setting)))
        colours.setdefault(setting, _draw_line(ax, sorted(points, key=lambda point: point[0]), label, look))
    return len(series)


def _draw_line(ax: Axes, points: Sequence[tuple[float, Cell]], label: str, look: dict[str, Any]) -> Any:
    """Draw one line with its bounds, and return its colour."""
    heights = [nan if cell.value is None or abs(cell.value) == inf else float(cell.value) for _, cell in points]
    (line,) = ax.plot([at for at, _ in points], heights, label=label, linewidth=1, **look)
    for at, cell in points:
        _mark_bounds(ax, at, cell, line.get_color())
    return line.get_color()


def _warn_of_points_left_out(
    sweep: Plotted, across: Column, places: Sequence[float | None], drawn: Sequence[Column]
) -> None:
    for row, at in enumerate(places):
        cells = [column.entries[row] for column in drawn]
        too_low = [cell.model for cell in cells if sweep.log_y and cell.lower is not None and cell.lower <= 0]
        if at is None or too_low:
            name = across.name if at is None else too_low[0]
            point = point_text(cells[0].parameters)
            warnings.warn(f"the plot leaves out some points: at {point}, {name} has no place on its axis", stacklevel=4)
            return

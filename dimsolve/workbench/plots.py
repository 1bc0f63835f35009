"""A sweep as a plot: a line for each model and each setting of the other parameters."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import cycle
from math import inf, nan
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from dimsolve.support.errors import InputError, in_points
from dimsolve.support.output import printable
from dimsolve.workbench.cell import Cell, point_text

try:
    from matplotlib import rc_context, rcParams
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator
except ImportError:
    raise InputError('a plot needs Matplotlib: run `pip install ".[plot]"` in a clone of dimsolve') from None

_MARKERS = "osD^v<>"
# Names are text, whatever dollar signs they hold.
_PLAIN = {"parse_math": False, "usetex": False}


class Plotted(NamedTuple):
    """What a plot shows of a `Sweep`."""

    title: str
    parameters: Sequence[str]
    games: Sequence[str]
    cells: Sequence[Cell]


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
        ends = [float(bound) for bound in (cell.lower, cell.upper) if bound < inf]
        ax.plot([at] * len(ends), ends, ":_", color=colour, markersize=9)
    elif cell.value == inf:
        ax.plot([at], [0.97], "^", color=colour, transform=ax.get_xaxis_transform(), scaley=False)
        ax.annotate("∞", (at, 0.97), (5, -3), xycoords=ax.get_xaxis_transform(), textcoords="offset points")


def plot(sweep: Plotted, x: str | None, ax: Axes) -> Axes:
    """Draw the values against the parameter `x`, bounds as dotted bars, and ∞ as a triangle at the top."""
    values = {
        name: {printable(c.parameters[name]): c.parameters[name] for c in sweep.cells} for name in sweep.parameters
    }
    x = max(values, key=lambda name: len(values[name])) if x is None else x
    if x not in values:
        raise InputError(f"cannot plot against {x!r}; the parameters are {', '.join(values)}")
    numeric = all(isinstance(value, Real) and value != inf for value in values[x].values())
    places = {text: float(value) if numeric else i for i, (text, value) in enumerate(values[x].items())}
    series: dict[str, list[Cell]] = {}
    for cell, game in zip(sweep.cells, cycle(sweep.games)):
        others = {name: value for name, value in cell.parameters.items() if name != x and len(values[name]) > 1}
        series.setdefault(f"{game}, {point_text(others)}" if others else game, []).append(cell)

    for i, (label, cells) in enumerate(series.items()):
        points = sorted(((places[printable(cell.parameters[x])], cell) for cell in cells), key=lambda point: point[0])
        (line,) = ax.plot(
            [at for at, _ in points],
            [nan if cell.value in (None, inf) else float(cell.value or 0) for _, cell in points],
            label=label,
            marker=_MARKERS[i % len(_MARKERS)],
            markersize=rcParams["font.size"] * (0.3 if len(places) > 30 else 0.6),
            fillstyle="none",  # models often agree, and must not hide each other
            linewidth=1,
        )
        for at, cell in points:
            _mark_bounds(ax, at, cell, line.get_color())

    is_whole = not any(isinstance(cell.lower, Fraction) for cell in sweep.cells)
    ax.yaxis.set_major_locator(MaxNLocator(integer=is_whole, min_n_ticks=1))
    if not numeric:
        ax.set_xticks(list(places.values()), list(places), **_PLAIN)
    elif all(isinstance(value, int) for value in values[x].values()):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.set_title(printable(sweep.title)).update(_PLAIN)
    ax.set_xlabel(printable(x)).update(_PLAIN)
    noun = "dimension" if is_whole else "value"
    ax.set_ylabel(sweep.games[0] if len(sweep.games) == 1 else noun).update(_PLAIN)
    ax.grid(alpha=0.3)
    if len(series) > 1:
        for text in ax.legend().get_texts():
            text.update(_PLAIN)
    return ax

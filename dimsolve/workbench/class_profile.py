"""The parameters of one class, as text, HTML, CSV, JSON, LaTeX and a picture."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import floor
from typing import TYPE_CHECKING, Any

from dimsolve.classes.cell_text import spreadsheet_bytes
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.quantities.inequalities import is_binary
from dimsolve.quantities.result import Result
from dimsolve.support import grids
from dimsolve.support.fractions import Value, from_to, in_brief, in_full
from dimsolve.support.latex import latex
from dimsolve.support.output import PathLike, replacing
from dimsolve.support.stopping import stop_text
from dimsolve.workbench.tables import check_output, for_spreadsheet

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TABLES = (".csv", ".json", ".tex")


@dataclass(frozen=True)
class Entry:
    """True bounds on one parameter. `stopped` is None, or what left them apart.

    `by` has the inequalities that gave a bound. `result` has the evidence, and is None only if the time ran out first.
    `proved` has the bounds of its certificate, if one was saved.
    """

    lower: Value
    upper: Value
    stopped: str | None
    by: tuple[str, ...]
    result: Result | None
    proved: tuple[Value, Value | None] | None

    @property
    def value(self) -> Value | None:
        """The value, or None if a limit left it open."""
        return self.lower if self.lower == self.upper else None

    @property
    def is_proved(self) -> bool:
        """Whether its certificate proves both bounds."""
        return self.proved == (self.lower, self.upper)

    def __str__(self) -> str:
        return _bounds_text(self.lower, self.upper)


def _bounds_text(lower: Value, upper: Value | None) -> str:
    if upper is None:
        return f"at least {in_brief(lower, floor)}"
    return from_to(lower, upper)


class ClassProfile(Mapping[str, Entry]):
    """An `Entry` for each parameter that fits `H`, by its name. `unfit` says why each of the others does not."""

    def __init__(self, H: HypothesisClass, entries: Mapping[str, Entry], unfit: Mapping[str, str]) -> None:
        self.H = H
        self.unfit = unfit
        self._entries = entries

    def __getitem__(self, name: str) -> Entry:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def exact(self) -> bool:
        """Whether every value is settled."""
        return all(entry.value is not None for entry in self.values())

    def table(self) -> list[list[str]]:
        """Return a header and a line for each parameter, without the columns that are empty."""
        lines = [["parameter", "value", "stopped", "bounded by", "proved"]]
        for name, entry in self.items():
            proved = _bounds_text(*entry.proved) if entry.proved else ""
            why = [stop_text(entry.stopped), ", ".join(entry.by)] if entry.stopped else ["", ""]
            lines.append([name, str(entry), *why, proved])
        return [list(line) for line in zip(*(c for c in zip(*lines, strict=True) if any(c[1:])), strict=True)]

    def notes(self) -> list[str]:
        """Return the line that names the parameters that do not fit, if there are any."""
        return [f"Not for this class: {', '.join(self.unfit)}."] if self.unfit else []

    def records(self) -> list[dict[str, Any]]:
        """Return a plain record for each parameter. A fraction or infinity is text, and what is not known is None."""
        found = []
        for name, entry in self.items():
            proved_lower, proved_upper = entry.proved or (None, None)
            numbers = {"value": entry.value, "lower": entry.lower, "upper": entry.upper}
            numbers |= {"proved_lower": proved_lower, "proved_upper": proved_upper}
            plain = {key: n if isinstance(n, int | None) else in_full(n) for key, n in numbers.items()}
            found.append({"name": name, **plain, "stopped": entry.stopped, "by": ", ".join(entry.by) or None})
        return found

    def to_json(self) -> str:
        return json.dumps(self.records(), indent=2) + "\n"

    def to_csv(self) -> str:
        records = self.records()
        lines = (map(for_spreadsheet, record.values()) for record in records)
        return grids.as_csv([list(records[0]), *lines])

    def to_latex(self) -> str:
        """Return a `tabular` of the values that needs no package."""
        return grids.as_tabular([list(map(latex, line[:2])) for line in self.table()], "lr", self.notes())

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the order of the parameters, each above those that never exceed it, with this class's values."""
        from dimsolve.workbench.order_plot import plot_order
        from dimsolve.workbench.plots import new_axes

        boxes = {name: (str(entry), entry.value is not None) for name, entry in self.items()}
        return plot_order(boxes, is_binary(self.H), ax or new_axes())

    def save(self, path: PathLike, *, width: float | None = None) -> None:
        """Write the table (.csv, .json, .tex) or the picture (.pdf, .png, .svg), by the suffix.

        A picture with a `width`, in points, has text of at most 8 points at that width.
        """
        suffix = check_output(path, TABLES)
        with replacing(path) as scratch:
            if suffix == ".csv":
                scratch.write_bytes(spreadsheet_bytes(self.to_csv()))
            elif suffix in TABLES:
                scratch.write_text(self.to_json() if suffix == ".json" else self.to_latex(), "utf-8")
            else:
                from dimsolve.workbench.plots import save_plot

                save_plot(lambda ax: self.plot(ax=ax), scratch, width)

    def __repr__(self) -> str:
        return grids.as_text(self.table(), self.notes())

    def _repr_html_(self) -> str:
        return grids.as_html(self.table(), self.notes(), named_rows=True)

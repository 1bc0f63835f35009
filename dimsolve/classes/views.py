"""A class for the eye: as text, HTML or LaTeX, cut if it is large, and as a DataFrame."""

from collections.abc import Callable, Hashable
from functools import cache, cached_property
from typing import Any

import numpy as np

from dimsolve.classes.class_data import ClassData
from dimsolve.classes.table import in_order
from dimsolve.classes.typeset import as_latex, phrase
from dimsolve.support import grids
from dimsolve.support.errors import whole_number

ROWS = 32
COLUMNS = 12

_MOST_SETS = 12  # of a family, that are shown
_UNDEFINED = "*"


class View:
    """The first and the last of the hypotheses and of the instances."""

    def __init__(self, H: ClassData, max_rows: int = ROWS, max_columns: int = COLUMNS) -> None:
        self.H = H
        self._max_rows = whole_number(max_rows, "max_rows", 1)
        self._max_columns = whole_number(max_columns, "max_columns", 1)
        # The positions that are shown. None stands for those that are left out.
        self.rows = grids.ends(range(len(H.names)), self._max_rows)
        self.columns = grids.ends(range(len(H.instances)), self._max_columns)

    def grid(self) -> list[list[str]]:
        """Return the header and the rows as plain text."""
        return self._grid(str, self._cell_text, grids.MORE, grids.MORE)

    def notes(self) -> list[str]:
        """Return the lines for what the cells do not show: the family, and what was cut."""
        if not self.H.family:
            return self._cut_notes()
        shown = grids.ends(self.H.family, _MOST_SETS)
        sets = [grids.MORE if labels is None else self._cell_text(labels) for labels in shown]
        return [f"family: {', '.join(sets)}", *self._cut_notes()]

    def text(self) -> str:
        return grids.as_text(self.grid(), self.notes())

    def html(self, *notes: str) -> str:
        return grids.as_html(self.grid(), [*self.notes(), *notes], named_rows=True)

    def latex(self, latex_names: bool) -> str:
        """Return a `tabular`. Names and labels are text, unless `latex_names` says that they are LaTeX."""

        def write_name(value: Hashable) -> str:
            return as_latex(phrase(value), latex_names)

        def write_cell(labels: frozenset[Hashable]) -> str:
            if not labels:
                return r"$\ast$"
            return write_name(labels if self.H.is_multi_label else next(iter(labels)))

        grid = self._grid(write_name, write_cell, r"$\vdots$", r"$\cdots$")
        # Cells are short, and the usual gaps would be most of the table's width.
        columns = "l|" + r"@{\hspace{0.7em}}".join(["c"] * len(self.columns))
        return grids.as_tabular(grid, columns, self._cut_notes())

    def _cut_notes(self) -> list[str]:
        cuts = []
        if len(self.H.names) > self._max_rows:
            cuts.append(f"{self._max_rows:,} of {len(self.H.names):,} hypotheses")
        if len(self.H.instances) > self._max_columns:
            cuts.append(f"{self._max_columns:,} of {len(self.H.instances):,} instances")
        return [f"Cut to {' and '.join(cuts)}."] if cuts else []

    def _grid(
        self,
        write_name: Callable[[Hashable], str],
        write_cell: Callable[[frozenset[Hashable]], str],
        more_rows: str,
        more_columns: str,
    ) -> list[list[str]]:
        """Return the header and the rows. `more_rows` and `more_columns` stand for those that are left out."""
        H = self.H

        @cache
        def write_code(code: int) -> str:
            return write_cell(frozenset(H.labels[y] for y in H.table.cells[code]))

        grid = [["", *(more_columns if x is None else write_name(H.instances[x]) for x in self.columns)]]
        for h in self.rows:
            if h is None:
                grid.append([more_rows, *("" if x is None else more_rows for x in self.columns)])
            else:
                cells = (more_columns if x is None else write_code(int(H.table.codes[h, x])) for x in self.columns)
                grid.append([write_name(H.names[h]), *cells])
        return grid

    def _cell_text(self, labels: frozenset[Hashable]) -> str:
        """Write a cell as in a CSV."""
        return "|".join(map(self._label_text, in_order(labels))) or _UNDEFINED

    def _label_text(self, label: Hashable) -> str:
        """Write a label. Text that could be taken for a set, a gap or another label is quoted."""
        is_ambiguous = isinstance(label, str) and ("|" in label or label in self._taken_texts)
        return repr(label) if is_ambiguous else str(label)

    @cached_property
    def _taken_texts(self) -> set[str]:
        return {str(y) for y in self.H.labels if not isinstance(y, str)} | {_UNDEFINED}


def dataframe(H: ClassData) -> Any:
    """Return the whole table for pandas: of frozensets in a multi-label class, and with None where it is undefined."""
    pandas = grids.pandas()
    cells: list[Hashable]
    if H.is_multi_label:
        cells = [cell or None for cell in H.cell_sets]
    else:
        cells = [next(iter(cell), None) for cell in H.cell_sets]
    labels_fit = all(type(y) is int and abs(y) < 1 << 63 for y in H.labels)
    kind = np.int64 if labels_fit and not H.is_multi_label and not H.is_partial else object
    names = pandas.Index(H.names, name="hypothesis", tupleize_cols=False)
    instances = pandas.Index(H.instances, name="instance", tupleize_cols=False)
    return pandas.DataFrame(np.fromiter(cells, kind)[H.table.codes], names, instances, kind)

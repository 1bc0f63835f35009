"""A class for the eye: as text, HTML or LaTeX, cut if it is large, and as a DataFrame."""

from collections.abc import Callable, Hashable
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dimsolve.classes.table import in_order
from dimsolve.classes.typeset import as_latex, phrase
from dimsolve.support import grids
from dimsolve.support.errors import whole_number
from dimsolve.support.latex import tabular

if TYPE_CHECKING:
    from dimsolve.classes.hypothesis_class import HypothesisClass

ROWS, COLUMNS = 32, 12

_MOST_SETS = 12
_UNDEFINED = "*"


class View:
    """The first and the last of the hypotheses and of the instances."""

    def __init__(self, H: "HypothesisClass", max_rows: int = ROWS, max_columns: int = COLUMNS) -> None:
        self.H = H
        self.rows = grids.ends(range(len(H)), whole_number(max_rows, "max_rows", 1))
        self.columns = grids.ends(range(len(H.instances)), whole_number(max_columns, "max_columns", 1))
        self.sizes = [(max_rows, len(H), "hypotheses"), (max_columns, len(H.instances), "instances")]

    @property
    def cuts(self) -> list[str]:
        cut = [f"{most:,} of {count:,} {noun}" for most, count, noun in self.sizes if most < count]
        return [f"Cut to {' and '.join(cut)}."] if cut else []

    def notes(self) -> list[str]:
        """What the cells do not show."""
        sets = [
            grids.MORE if shown is None else self._cell(shown) for shown in grids.ends(self.H.family or (), _MOST_SETS)
        ]
        return [f"family: {', '.join(sets)}"] * bool(sets) + self.cuts

    def grid(self) -> list[list[str]]:
        return self._grid(str, self._cell, grids.MORE, grids.MORE)

    def text(self) -> str:
        return "\n".join([grids.as_text(self.grid()), *self.notes()])

    def html(self, *notes: str) -> str:
        return grids.as_html(self.grid(), [*self.notes(), *notes], named_rows=True)

    def latex(self, latex_names: bool) -> str:
        def cell(labels: frozenset[Hashable]) -> str:
            if not labels:
                return r"$\ast$"
            return name(labels if self.H.is_multi_label else next(iter(labels)))

        def name(value: Hashable) -> str:
            return as_latex(phrase(value), latex_names)

        grid = self._grid(name, cell, r"$\vdots$", r"$\cdots$")
        # Cells are short, and the usual gaps would be most of the table's width.
        columns = "l|" + r"c@{\hspace{0.7em}}" * (len(self.columns) - 1) + "c"
        return "".join(f"% {cut}\n" for cut in self.cuts) + tabular(grid, columns)

    def _grid(
        self, name: Callable[[Hashable], str], cell: Callable[[frozenset[Hashable]], str], down: str, across: str
    ) -> list[list[str]]:
        H, spelt = self.H, cache(lambda code: cell(frozenset(self.H.labels[y] for y in self.H.table.cells[code])))
        grid = [["", *(across if x is None else name(H.instances[x]) for x in self.columns)]]
        for h in self.rows:
            if h is None:
                grid.append([down, *("" if x is None else down for x in self.columns)])
            else:
                cells = (across if x is None else spelt(int(H.table.codes[h, x])) for x in self.columns)
                grid.append([name(H.names[h]), *cells])
        return grid

    @cached_property
    def _doubtful(self) -> set[str]:
        return {str(y) for y in self.H.labels if not isinstance(y, str)} | {_UNDEFINED}

    def _cell(self, labels: frozenset[Hashable]) -> str:
        """As in a CSV. Text that could be taken for a set, a gap or another label is quoted."""
        doubtful = self._doubtful
        texts = (repr(y) if isinstance(y, str) and ("|" in y or y in doubtful) else str(y) for y in in_order(labels))
        return "|".join(texts) or _UNDEFINED


def dataframe(H: "HypothesisClass") -> Any:
    pandas, is_whole = grids.pandas(), all(type(y) is int and abs(y) < 1 << 63 for y in H.labels)
    cells = [cell or None if H.is_multi_label else next(iter(cell), None) for cell in H.cell_sets]
    kind = np.int64 if is_whole and not H.is_multi_label and not H.is_partial else object
    names, instances = (
        pandas.Index(values, name=noun, tupleize_cols=False)
        for values, noun in ((H.names, "hypothesis"), (H.instances, "instance"))
    )
    return pandas.DataFrame(np.fromiter(cells, kind)[H.table.codes], names, instances, kind)

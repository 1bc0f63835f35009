"""`Pattern`: a part of a class that shows a lower bound, in the class's own names."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Self

from dimsolve.classes.splits import Splits
from dimsolve.classes.views import ROWS
from dimsolve.proofs.witnesses import Occurrence
from dimsolve.support import grids


@dataclass(frozen=True, repr=False)
class Pattern:
    """`traces[i]` has the labels of `hypotheses[i]` at the `instances`. `caption` says what they show in this order.

    `centre` is None, or for a hollow star the labels that no hypothesis has.
    """

    instances: tuple[Hashable, ...]
    hypotheses: tuple[Hashable, ...]
    traces: tuple[tuple[Hashable, ...], ...]
    centre: tuple[Hashable, ...] | None
    caption: str

    @classmethod
    def of(cls, found: Occurrence, splits: Splits, caption: str) -> Self:
        labels = splits.H.labels
        traces = tuple(tuple(labels[y] for y in splits.labels[r, list(found.instances)].tolist()) for r in found.rows)
        centre = None if found.centre is None else tuple(labels[y] for y in found.centre)
        return cls(splits.instance_names(found.instances), tuple(map(splits.name, found.rows)), traces, centre, caption)

    def _grid(self) -> grids.GridRows:
        rows = [(name, *trace) for name, trace in zip(self.hypotheses, self.traces, strict=True)]
        shown = [row or [grids.MORE] * (1 + len(self.instances)) for row in grids.ends(rows, ROWS)]
        return [("", *self.instances), *([("(centre)", *self.centre)] if self.centre else []), *shown]

    def __repr__(self) -> str:
        return grids.as_text(self._grid(), [self.caption]) if self.instances else "The pattern has no instances."

    def _repr_html_(self) -> str:
        return grids.as_html(self._grid(), [self.caption], named_rows=True)

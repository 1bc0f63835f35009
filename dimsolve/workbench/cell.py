"""One cell of a sweep's table."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, floor
from typing import Any

from dimsolve.support.fractions import Value, in_brief
from dimsolve.support.output import printable
from dimsolve.support.stopping import stop_text


def point_text(point: Mapping[str, Any]) -> str:
    """Write a point of a grid, as in "n = 4, k = 2"."""
    return ", ".join(f"{printable(name)} = {printable(value)}" for name, value in point.items())


@dataclass(frozen=True)
class Cell:
    """One quantity at one point. `lower` and `upper` are true bounds, or None if the cell failed with `error`.

    `model` is the name of its column. In a sweep with certificates, `proved` says whether its file proves both bounds.
    """

    parameters: Mapping[str, Any]
    model: str
    lower: Value | None = None
    upper: Value | None = None
    stopped: str | None = None
    hypotheses: int | None = None
    instances: int | None = None
    seconds: float | None = None
    error: str | None = None
    proved: bool | None = None

    @property
    def value(self) -> Value | None:
        """The value, or None if a limit or an error stopped the cell."""
        return self.lower if self.lower == self.upper else None

    def __str__(self) -> str:
        if self.lower is None or self.upper is None:
            return "failed" if self.stopped is None else stop_text(self.stopped)
        if self.value is None:
            return f"[{in_brief(self.lower, floor)}, {in_brief(self.upper, ceil)}]"
        return in_brief(self.value)

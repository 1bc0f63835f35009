"""The answer to one question: true bounds, and the evidence behind them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from dimsolve.certificates.tree import Node
from dimsolve.support.limits import check_time_limit

if TYPE_CHECKING:
    from dimsolve.certificates.certificate import Certificate


class Evidence(Protocol):
    """Builds a result's proofs when they are first asked for. It must pickle."""

    def tree(self) -> Node: ...

    def certificate(self, result: "Result", upper: bool, time_limit: float | None) -> "Certificate": ...


@dataclass(frozen=True, eq=False)
class Result:
    """`lower` and `upper` are always true bounds. `stopped` is None, or the limit that was hit: "time" or "memory"."""

    model: str
    lower: int
    upper: int
    engine: str
    stopped: str | None
    stats: Mapping[str, float]
    _evidence: Evidence = field(repr=False)

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    @property
    def value(self) -> int | None:
        """The dimension, or None if a limit stopped the run."""
        return self.lower if self.exact else None

    @property
    def tree(self) -> Node:
        """The shattered tree behind `lower`, built on first use."""
        return self._evidence.tree()

    def certificate(self, upper: bool = False, time_limit: float | None = None) -> "Certificate":
        """The class and the tree, ready to save; with `upper`, also the learner's strategy.

        `time_limit` bounds the pass that proves the upper bound. If that proves less than `self.upper`, it warns.
        """
        return self._evidence.certificate(self, upper, check_time_limit(time_limit))

    def __str__(self) -> str:
        if self.exact:
            return f"{self.model} = {self.lower}"
        return f"{self.lower} <= {self.model} <= {self.upper} (stopped by the {self.stopped} limit)"

    def __repr__(self) -> str:
        return f"<Result: {self}>"

    def _repr_html_(self) -> str:
        from dimsolve.certificates.pictures import result_html

        return result_html(self)

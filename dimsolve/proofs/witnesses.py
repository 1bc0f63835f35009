"""What shows one bound on a combinatorial parameter, in rows and positions: a pattern, teaching sets or a policy."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from dimsolve.classes.splits import Splits
from dimsolve.proofs.policy import Policy


class Occurrence(NamedTuple):
    """Instances, and rows whose traces on them make a pattern. `centre` has labels that no row has together."""

    instances: Sequence[int]
    rows: Sequence[int]
    centre: Sequence[int] | None = None

    @property
    def size(self) -> int:
        return len(self.instances)

    def as_json(self, splits: Splits) -> dict[str, Any]:
        return {"instances": self.instances, "rows": [splits.firsts[r] for r in self.rows], "centre": self.centre}


class Teaching(NamedTuple):
    """The instances that each row gets. If the order of the rows matters, it is that in which they are taught."""

    sets: Mapping[int, Sequence[int]]

    @property
    def size(self) -> int:
        return max(map(len, self.sets.values()))

    def as_json(self, splits: Splits) -> dict[str, Any]:
        return {"sets": [[splits.firsts[r], sorted(instances)] for r, instances in self.sets.items()]}


Witness: TypeAlias = Occurrence | Teaching | Policy

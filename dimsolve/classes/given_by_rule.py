"""What the layers below `rules` know of a class that is given by a rule."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self

from dimsolve.classes.tree_circuit import Fault, TreeCircuit
from dimsolve.support.limits import Budget
from dimsolve.support.sharing import Shared

if TYPE_CHECKING:
    from dimsolve.classes.hypothesis_class import Family, HypothesisClass


class GivenByRule(Shared, ABC):
    labels: tuple[Hashable, ...]
    family: "Family | None"
    cell_sets: list[frozenset[Hashable]]
    _labels_are_listed = True
    _names: Sequence[Hashable] | None  # if the hypotheses are a plain list

    @property
    def is_multi_label(self) -> bool:
        """Whether some hypothesis allows several labels at some instance."""
        return any(len(cell) > 1 for cell in self.cell_sets)

    @abstractmethod
    def allowed(self, hypothesis: Any, instance: Any) -> frozenset[Hashable]: ...

    @abstractmethod
    def with_family(self, family: Iterable[Iterable[Hashable]]) -> Self: ...

    @abstractmethod
    def _whole_table(self, budget: Budget) -> "HypothesisClass": ...

    @abstractmethod
    def confirm(self, sub_table: "HypothesisClass") -> None: ...

    @abstractmethod
    def _sub_table(self, hypotheses: Sequence[Hashable], instances: Sequence[Hashable]) -> "HypothesisClass": ...

    @abstractmethod
    def _ranges(self) -> dict[str, list[tuple[int, int]]]:
        """Of the variables of the hypotheses, and of the instances."""

    @abstractmethod
    def _translation(self) -> object:
        """Plain values that, with the labels and the cells, settle the whole table."""

    @abstractmethod
    def _fault(self, wiring: TreeCircuit, budget: Budget) -> Fault | None: ...

    @abstractmethod
    def _first_set(self) -> str: ...

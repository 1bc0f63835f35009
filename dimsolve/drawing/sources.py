"""What a picture needs of a tree and of a certificate. Those show pictures of themselves, so they lie above this."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any, Protocol, runtime_checkable

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.problem import Problem


class DrawnEdge(Hashable, Protocol):
    @property
    def predictions(self) -> frozenset[Hashable] | None: ...
    @property
    def shown(self) -> Any: ...
    @property
    def child(self) -> "DrawnNode": ...
    @property
    def weight(self) -> Fraction | None: ...

    @property
    def again(self) -> bool: ...


@runtime_checkable
class DrawnNode(Hashable, Protocol):
    @property
    def instance(self) -> Hashable: ...
    @property
    def edges(self) -> Sequence[DrawnEdge]: ...
    @property
    def witness(self) -> Hashable: ...
    @property
    def depth(self) -> int: ...
    @property
    def is_leaf(self) -> bool: ...


class DrawnClaim(Protocol):
    @property
    def game(self) -> str: ...


class DrawnCertificate(Protocol):
    @property
    def tree(self) -> DrawnNode: ...
    @property
    def claim(self) -> DrawnClaim: ...
    @property
    def lower(self) -> Any: ...
    @property
    def subtable(self) -> bool: ...
    @property
    def _problem(self) -> Problem[HypothesisClass]: ...

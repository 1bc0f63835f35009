"""What the solver and the SOA ask of a class in a model, whether it is a table or is given by a rule."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from dimsolve.engines.base import Settings
from dimsolve.games.problem import Problem
from dimsolve.games.round_table import Reply, RoundTable
from dimsolve.oracles.ladder import Ladder
from dimsolve.proofs.tree import Node
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer

P = TypeVar("P")


class Oracle(Protocol[P]):
    """P is the oracle's own position, rounds left included; nobody else looks inside. Instances are the user's."""

    problem: Problem[Any]
    settings: Settings

    def prepared(self, timer: Timer) -> "Oracle[Any]":
        """Return the oracle to ask from now on: this one, or a faster one for the same problem."""

    def position(self, names: Iterable[Hashable] | None = None, offsets: Sequence[int] | None = None) -> P:
        """Return the start, for some of the hypotheses or with other offsets."""

    def first_bounds(self, at: P) -> Ladder:
        """Return bounds that need no game, in case the time is up first. Only the ends of this ladder count."""

    def bounds(self, at: P, timer: Timer) -> Ladder:
        """Return the values that counting leaves possible."""

    def reaches(self, at: P, target: Value, timer: Timer) -> bool:
        """Say whether the value is at least `target`."""

    def tree(self, at: P, target: Value, timer: Timer) -> Node:
        """Return the tree for a target that is reached."""

    def stats(self) -> Mapping[str, int]: ...

    def keeps_offsets(self, timer: Timer) -> bool:
        """Say whether positions keep offsets. Otherwise a value counts only the mistakes to come."""

    def round_table(self, x: Any) -> RoundTable: ...

    def cells(self, at: P, x: Any) -> dict[int, int]:
        """Return the cells of the round table that may be live, each with the number of hypotheses known to have it."""

    def holders(self, x: Any, cells: int) -> NDArray[np.bool_] | None:
        """Flag the hypotheses that have one of these cells. Return None if they are too many to list."""

    def live(self, at: P) -> frozenset[Hashable] | None:
        """Return the names of the live hypotheses; None if they are too many to list."""

    def after(self, at: P, x: Any, reply: Reply, rounds: int | None) -> P:
        """Return the position that a reply would leave, with so many rounds to go."""

    def advance(self, at: P, x: Any, reply: Reply) -> P | None:
        """Return the position after a round that was really played, or None if no hypothesis explains it."""

    def highest(self, children: Sequence[P], timer: Timer) -> Value:
        """Return the highest value among the positions, or −1."""

    def best(self, choices: Sequence[int], children: Callable[[int], Sequence[P]], timer: Timer) -> int:
        """Return the first of the choices whose children's highest value is least."""

"""Where a play stands, and the questions that can be asked of that."""

from collections.abc import Iterable, Mapping
from math import inf
from typing import NamedTuple

from dimsolve.games.cost import FREE, Cost
from dimsolve.support.bitsets import union
from dimsolve.support.fractions import Value

# The live hypotheses as bitsets, by what the rounds so far have cost if one of them is the target. None is empty.
Position = Mapping[Cost, int]


class State(NamedTuple):
    """The question "can the adversary force a loss of `depth` more on a hypothesis of the lowest offset?".

    The adversary also wins if the learner overspends. A state is won at depth 0, and lost with an empty space.
    """

    space: int
    depth: Value
    groups: tuple[tuple[Cost, int], ...] = ()  # its position in order, from the offset 0; empty if nothing has a cost
    rounds: int | None = None  # None if the horizon does not bind

    @property
    def position(self) -> Position:
        """The position whose value reaches `depth` if the state shatters."""
        return dict(self.groups) if self.groups else {FREE: self.space}

    @property
    def is_won(self) -> bool:
        return not self.depth

    @property
    def weight(self) -> int:
        """The sum of 2^offset, in a game whose losses are 0 and 1."""
        return sum([rows.bit_count() << int(cost.loss) for cost, rows in self.groups]) or self.space.bit_count()

    def within(self, other: "State") -> bool:
        """Say whether `other` is at least as good for the adversary."""
        if self.space & ~other.space:
            return False
        if other.rounds is not None and (self.rounds is None or self.rounds > other.rounds):
            return False
        if not (self.groups or other.groups):
            return other.depth <= self.depth
        shift = 0 if self.depth == other.depth else other.depth - self.depth
        theirs = other.position.items()
        for cost, rows in self.position.items():
            least = cost._replace(loss=cost.loss + shift)
            if rows & ~union(their_rows for their_cost, their_rows in theirs if their_cost.is_as_good_as(least)):
                return False
        return True


LOST = State(0, 1)


def grouped(parts: Iterable[tuple[Cost, int]]) -> Position:
    """Return the position of some bitsets with their costs. Those of one cost become one group."""
    groups: dict[Cost, int] = {}
    for cost, rows in parts:
        groups[cost] = groups.get(cost, 0) | rows
    return groups


def state_of(position: Position, target: Value, rounds: int | None) -> State:
    """Return the one form of the question whether a position, in which nobody has won, reaches a target."""
    lowest = 0 if target == inf else min(position).loss
    # No finite loss brings an infinite target any nearer.
    groups = grouped(
        (cost._replace(loss=0 if target == inf else cost.loss - lowest), rows) for cost, rows in position.items()
    )
    in_order = () if groups.keys() == {FREE} else tuple(sorted(groups.items()))
    return State(union(groups.values()), target - lowest, in_order, rounds)


def top_offset(position: Position) -> Value:
    """Return the highest offset of a live hypothesis, or −1 if there is none."""
    return max(position).loss if position else -1


def nested(position: Position) -> list[int]:
    """List, for each whole offset from 0 to a position's highest, the hypotheses that have at least that."""
    offsets = range(int(top_offset(position)) + 1)
    return [union(rows for cost, rows in position.items() if cost.loss >= offset) for offset in offsets]


def from_nested(levels: list[int]) -> Position:
    """Return the position that `nested` lists in this way."""
    exactly = (low ^ high for low, high in zip(levels, [*levels[1:], 0], strict=True))
    return {Cost(offset): rows for offset, rows in enumerate(exactly) if rows}

"""What every encoding offers an engine: a formula for the top levels of one state's tree."""

from collections.abc import Container
from typing import NamedTuple, Protocol

from dimsolve.encodings.formula import Formula
from dimsolve.games.game import Move
from dimsolve.games.state import State
from dimsolve.support.limits import Timer


class Draft(NamedTuple):
    """The top of a tree. It is part of a shattered tree if every state of its frontier shatters."""

    moves: list[tuple[State, Move]]  # each node after its parent
    frontier: list[State]  # the likeliest to fail first


class Block(Protocol):
    formula: Formula

    def read(self, true: Container[int], timer: Timer) -> Draft:
        """Return the top of the tree that a model of the formula describes."""

    def cut(self, refuted: State) -> None:
        """Add clauses that rule out a state of the last draft's frontier, and with it that draft."""

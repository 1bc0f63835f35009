"""What every encoding offers an engine: a formula for the top levels of a tree."""

from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from dimsolve.encodings.formula import Formula
from dimsolve.games.game import Move, State
from dimsolve.support.limits import Budget


class Draft(NamedTuple):
    """The top of a tree, the root first. It is part of a shattered tree if every frontier state shatters.

    The likeliest to fail comes first. Each has its *cut*, which takes a refuted state around it, and rules that out.
    """

    moves: list[tuple[State, Move]]
    frontier: list[tuple[State, Callable[[State], None]]]


class Block:
    formula: Formula

    def assumptions(self, state: State, budget: Budget) -> Sequence[int]:
        """The literals under which the formula is about this state."""
        return ()

    def read(self, state: State, true: Container[int], budget: Budget) -> Draft:
        raise NotImplementedError

    def widened(self, state: State, core: Sequence[int]) -> State:
        """The largest state that meets these of its assumptions."""
        return state

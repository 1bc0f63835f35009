"""What the two encodings offer an engine: a formula for the top levels of a tree, and cuts that refine it."""

from collections.abc import Container, Iterable
from typing import Any, NamedTuple, Protocol

from dimsolve.backends.formula import Clause, Formula
from dimsolve.games.game import Move, State
from dimsolve.support.limits import Budget


class Draft(NamedTuple):
    """The top of a tree, the root first. It is part of a shattered tree if every frontier state shatters."""

    moves: list[tuple[State, Move]]
    frontier: list[tuple[State, Any]]  # each with what `cut` needs to know of it


class Block(Protocol):
    formula: Formula

    def read(self, true: Container[int], budget: Budget) -> Draft:
        """The draft that a model of the formula describes."""
        ...

    def cut(self, refuted: Any) -> Iterable[Clause]:
        """Clauses that keep a refuted frontier state, and every state within it, off the frontier."""
        ...

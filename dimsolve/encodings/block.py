"""What the two encodings offer an engine.

Each has a `formula` for the top levels of a tree. It can `read` a model as a draft, and `cut` gives the clauses that
keep a refuted frontier state, and every state within it, off the frontier.
"""

from typing import Any, NamedTuple

from dimsolve.games.game import Move, State


class Draft(NamedTuple):
    """The top of a tree, the root first. It is part of a shattered tree if every frontier state shatters."""

    moves: list[tuple[State, Move]]
    frontier: list[tuple[State, Any]]  # each with what `cut` needs to know of it

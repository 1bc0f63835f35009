"""What every engine is given, and what it offers."""

from collections import Counter
from typing import Any, Literal, NamedTuple, Protocol

from cachetools import LRUCache

from dimsolve.games.game import Game, Move
from dimsolve.games.state import State
from dimsolve.support.limits import USUAL_MEMORY, Timer

ENGINES = ("auto", "search", "sat", "cpsat")

# Each pruning rule, for `without=`. None of them changes a value.
SWITCHES = (
    "avx2",
    "avx512",
    "beam",
    "counting",
    "dominance",
    "gates",
    "helly",
    "last-levels",
    "look-ahead",
    "orbits",
    "overlap",
    "relaxation",
    "repack",
    "rows",
    "sifting",
    "sticky-prediction",
    "symmetry",
)


class Settings(NamedTuple):
    """The options that say how to solve, once `make_settings` has checked them."""

    engine: str
    memory: int = USUAL_MEMORY
    threads: int | None = None
    block_depth: int | Literal["whole"] | None = None
    without: frozenset[str] = frozenset()


class Engine(Protocol):
    """States are never won or lost already. A limit raises `LimitReached`, and leaves the engine usable."""

    def shatters(self, state: State, timer: Timer) -> bool:
        """Return whether the adversary can force the state's depth."""
        ...

    def move(self, state: State, timer: Timer) -> Move:
        """Return the root of a tree for a state that shatters."""
        ...

    def stats(self) -> Counter[str]:
        """Return the counts of the work so far."""
        ...


def new_memo(game: Game, memory: int) -> LRUCache[State, Any]:
    """Return a memo of a move for each state, which forgets the oldest when it fills `memory` bytes."""
    bitset_bytes = game.hypotheses // 7 + 40
    move_bytes = 500 + 8 * max(len(menu.predictions) for menu in game.menus)
    groups = (game.hypotheses.bit_length() if game.keeps_offsets else 1) * (game.facts.lies + 1)
    return LRUCache(max(1, memory // (move_bytes + 2 * groups * bitset_bytes)))

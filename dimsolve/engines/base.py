"""What every engine is given, and what it offers."""

from collections import Counter
from typing import Any, Literal, NamedTuple, Protocol

from cachetools import LRUCache

from dimsolve.games.game import Game, Move, State
from dimsolve.support.limits import USUAL_MEMORY, Budget

ENGINES = ("auto", "search", "sat", "cpsat")

# Each pruning rule, for `without=`. None of them changes a value.
SWITCHES = (
    "avx2",
    "avx512",
    "counting",
    "dominance",
    "gates",
    "helly",
    "last-levels",
    "look-ahead",
    "orbits",
    "order",
    "relaxation",
    "repack",
    "sifting",
    "standing",
    "sticky-prediction",
    "symmetry",
)


class Settings(NamedTuple):
    engine: str
    memory: int = USUAL_MEMORY
    threads: int | None = None
    block_depth: int | Literal["whole"] | None = None
    without: frozenset[str] = frozenset()


class Engine(Protocol):
    """States are never won or lost already. A limit raises `LimitReached`, and leaves the engine usable."""

    def shatters(self, state: State, budget: Budget) -> bool: ...

    def move(self, state: State, budget: Budget) -> Move:
        """The root of a tree for a state that shatters."""
        ...

    def stats(self) -> Counter[str]: ...


def new_memo(game: Game, memory: int) -> LRUCache[State, Any]:
    """A memo of a move or a state for each state, that forgets the oldest when it fills `memory` bytes."""
    bitset = game.bits // 7 + 40
    entry = 500 + 8 * max(len(menu.predictions) for menu in game.menus)
    levels = game.hypotheses.bit_length() if game.hides_mistakes else 1
    return LRUCache(max(1, memory // (entry + 2 * levels * bitset)))

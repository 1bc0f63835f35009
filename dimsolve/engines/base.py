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
    "avx2",  # the search's loops for that instruction set
    "avx512",
    "beam",  # with hidden mistakes, take turns with a narrow search that only looks for a tree
    "counting",  # the counting cuts inside a formula of several levels
    "dominance",  # a child within a refuted sibling is refuted, and one around a shattered sibling shatters
    "gates",  # apply symmetry, or else sifting, only where it earns its cost
    "helly",  # count by the sizes of the covers, such as the family's Helly number
    "last-levels",  # stop at the first instance that settles the last level or two
    "look-ahead",  # with two labels, try first the side that has fewer ways to go on
    "orbits",  # once an instance has failed, try only one of each orbit
    "overlap",  # the sharper counting bound where any two cells of an instance share a safe prediction
    "relaxation",  # with hidden mistakes, first try for a tree that works with them revealed
    "repack",  # squeeze a shrunken version space into fewer words, without the instances that no longer matter
    "rows",  # with hidden mistakes and up to 16 labels, weigh a small state's children many instances at once
    "sifting",  # with visible mistakes and more than two labels, refute most instances two rounds ahead in one loop
    "sticky-prediction",  # keep to one prediction while it is nearly the best, so that orders of moves meet in the memo
    "symmetry",  # canonical keys, orbits and renamings; in formulas, ordered edges and merged instances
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

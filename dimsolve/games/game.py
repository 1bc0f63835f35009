"""A class and its menus as a game on bitsets of hypotheses: states, steps, and the bounds that close a state."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from math import comb, inf
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from dimsolve.classes.table import Table
from dimsolve.games.facts import find_trap
from dimsolve.games.menus import Menu, ReplyMenu
from dimsolve.games.round_table import Reply as Reply
from dimsolve.support.bitsets import from_flags, lowest, members
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

# The live hypotheses, as bitsets by offset. Without offsets it is {0: version space}; no bitset is empty.
# With lies a bitset has a tier of n bits for each: bit i·n + h says that h is alive, and has i lies or more left.
Position = Mapping[int, int]

_MASK_BYTES = 256 << 20
_WIDEST_SPREAD = 100_000


class State(NamedTuple):
    """The question "can the adversary force `depth` more mistakes on a hypothesis of the lowest offset?".

    It is won at depth 0, and lost with an empty space.
    """

    space: int
    depth: int
    owed: tuple[int, ...] = ()  # owed[j]: the hypotheses whose offset is more than j above the lowest
    rounds: int | None = None  # None if the horizon does not bind

    @property
    def levels(self) -> tuple[int, ...]:
        return (self.space, *self.owed)

    @property
    def weight(self) -> int:
        """The sum of 2^offset."""
        return self.space.bit_count() + sum(level.bit_count() << j for j, level in enumerate(self.owed))

    @property
    def is_won(self) -> bool:
        """Whether some hypothesis has all the mistakes that it needs."""
        return len(self.owed) >= self.depth

    @property
    def position(self) -> Position:
        """The position whose value reaches `depth` if the state shatters."""
        exactly = (low ^ high for low, high in zip(self.levels, (*self.owed, 0), strict=True))
        return {offset: rows for offset, rows in enumerate(exactly) if rows}

    def within(self, other: "State") -> bool:
        """Say whether `other` is at least as good for the adversary."""
        if self.space & ~other.space:
            return False
        if other.rounds is not None and (self.rounds is None or self.rounds > other.rounds):
            return False
        shift = other.depth - self.depth
        theirs = other.levels
        if len(self.levels) + shift > len(theirs):
            return False
        return not any(level & ~theirs[max(j + shift, 0)] for j, level in enumerate(self.levels))


LOST = State(0, 1)


class Move(NamedTuple):
    """A node of a shattered tree: replies that answer every prediction, and whose children all shatter."""

    instance: int
    replies: Sequence[Reply]
    weights: Sequence[Fraction] | None = None  # the adversary's distribution, for a fractional cover


class Facts(NamedTuple):
    """What the round tables show of a game."""

    keeps_offsets: bool  # states keep offsets
    visible: bool  # every survivor of a mistake is charged
    halving: bool  # the learner can keep the sum of 2^offset from growing, and no instance is of use twice
    growth: Fraction  # each mistake takes this many times the hypotheses; 1 if nothing of the kind is known
    lies: int
    trap: bool  # some version space may have an infinite value
    overlap: Fraction = Fraction(0)  # this share of any cell's safe predictions is safe for any other cell


class Threshold(NamedTuple):
    """In a halving game, a state that is not won is refuted if its sum of 2^−need is below `more` / `less`."""

    more: int
    less: int
    is_refuted_too: bool  # whether a state of exactly that sum is

    def least_weight(self, depth: int) -> int:
        """Return the least sum of 2^offset that it leaves open at this depth."""
        whole, rest = divmod(self.more << depth, self.less)
        return whole + 1 if rest or self.is_refuted_too else whole


@lru_cache(maxsize=256)
def bounds_of_overlap(shared: int, whole: int) -> tuple[int, Threshold]:
    """Return what the overlap shared / whole gives: the fewest hypotheses for one mistake, and the threshold (U14)."""
    lacking = whole - shared
    fewest = -(-whole // lacking) + 1
    return fewest, Threshold(whole + lacking, 2 * lacking, is_refuted_too=whole % lacking != 0)


@lru_cache(maxsize=256)
def fewest_hypotheses(growth: tuple[int, int], most: int, for_one_mistake: int = 2) -> tuple[int, ...]:
    """List the fewest hypotheses that shatter depth 0, 1, 2, ... at this growth, up to the first above `most`."""
    more, less = growth
    sizes = [1]
    while sizes[-1] <= most:
        grown = (sizes[-1] * more + less - 1) // less
        sizes.append(max(sizes[-1] + 1, grown, for_one_mistake))
    return tuple(sizes)


def tiers_for(hypotheses: int, lies: int) -> int:
    """Return the factor that copies a bitset into every tier."""
    return sum([1 << i * hypotheses for i in range(lies + 1)]) if lies else 1


def nested(position: Position) -> list[int]:
    """List, for each offset from a position's lowest to its highest, the hypotheses that have at least that."""
    top, base = max(position), min(position)
    if top - base > _WIDEST_SPREAD:
        raise LimitReached("memory", f"offsets that are more than {_WIDEST_SPREAD:,} apart would not fit in memory")
    levels = [position[top]]
    for offset in range(top - 1, base - 1, -1):
        levels.append(levels[-1] | position.get(offset, 0))
    return levels[::-1]


def tidied(levels: Sequence[int], depth: int, rounds: int | None) -> State | None:
    """Return the state of nested bitsets, without those who cannot get there in time; None if nobody is left."""
    count = len(levels)
    while count and not levels[count - 1]:
        count -= 1
    first = 0 if rounds is None else max(0, depth - rounds)
    if first >= count:
        return None
    while first + 1 < count and levels[first + 1] == levels[first]:
        first += 1
    return State(levels[first], depth - first, tuple(levels[first + 1 : count]), rounds)


@dataclass(eq=False, repr=False)
class Game:
    """A class in a model, as plain data. The search, the prover and the players all read this, and no model.

    The game at instance x follows `menus[menu_of[x]]`, which holds its round table. In a cover game every survivor of
    a reply is charged. In an offset game (`keeps_offsets`) some are not.
    """

    table: Table
    menus: Sequence[Menu]
    facts: Facts
    menu_of: Sequence[int]

    def __post_init__(self) -> None:
        facts = self.facts
        self.hypotheses = len(self.table.codes)
        self.instances = len(self.menu_of)
        self.bits = self.hypotheses * (facts.lies + 1)
        self.keeps_offsets = facts.keeps_offsets
        self.asks_once = facts.halving  # no tree needs an instance twice on one path
        self.tiers = tiers_for(self.hypotheses, facts.lies)
        self.growth = more, less = facts.growth.as_integer_ratio()  # fractions are slow, and small games are many
        self._counts_sizes = more > less and not facts.lies
        self.fewest_for_one_mistake, self.threshold = bounds_of_overlap(*facts.overlap.as_integer_ratio())
        self._fewest: Sequence[int] = ()
        if self._counts_sizes:
            self._fewest = fewest_hypotheses(
                self.growth, 2 << self.hypotheses.bit_length(), self.fewest_for_one_mistake
            )

    def least_weight(self, depth: int) -> int:
        """Return the least weight of a state that shatters this depth, and is not won already."""
        if self.keeps_offsets and self.facts.halving and depth:
            return self.threshold.least_weight(depth)
        return self.fewest(depth)

    def fewest(self, depth: int) -> int:
        """Return the least weight of a state that shatters this depth, even if it is won already."""
        if not self._counts_sizes:
            return 1 if self.facts.trap else depth + 1
        return 1 << depth if self.keeps_offsets else self._fewest[min(depth, len(self._fewest) - 1)]

    def has_volume(self, space: int, depth: int) -> bool:
        """Say whether Berlekamp's count of the ways to place the lies that are left allows this depth."""
        if not self.facts.lies:
            return True
        more, less = self.growth
        sizes = map(int.bit_count, self.split(space)[: depth + 1])
        ways = sum(size * comb(depth, i) * (more - less) ** i * less ** (depth - i) for i, size in enumerate(sizes))
        return bool(ways >= more**depth)

    def split(self, space: int) -> list[int]:
        """Return the tiers of a bitset."""
        everyone = (1 << self.hypotheses) - 1
        return [space >> i * self.hypotheses & everyone for i in range(self.facts.lies + 1)]

    def menu(self, x: int) -> Menu:
        return self.menus[self.menu_of[x]]

    @cached_property
    def disjoint(self) -> bool:
        """Whether no hypothesis survives two replies at one instance, in a cover game that halves."""
        menus = (isinstance(menu, ReplyMenu) and menu.is_disjoint for menu in self.menus)
        return self.facts.halving and not self.keeps_offsets and all(menus)

    @cached_property
    def _masks(self) -> LRUCache[int, dict[int, int]]:
        largest = max(len(menu.predictions) + len(menu.palette) for menu in self.menus)
        return LRUCache(max(1, _MASK_BYTES // (largest * (self.bits // 7 + 100))))

    def rows(self, x: int, cells: Iterable[int]) -> list[int]:
        """Return, for each mask over the palette of x, the hypotheses whose cell at x is in it, in every tier."""
        known = self._masks.get(x)
        if known is None:
            known = self._masks[x] = {}
        return [known[mask] if mask in known else known.setdefault(mask, self._rows(x, mask)) for mask in cells]

    def _rows(self, x: int, cells: int) -> int:
        palette = self.menu(x).palette
        chosen = np.zeros(len(self.table.cells), np.bool_)
        chosen[[palette[i] for i in members(cells)]] = True
        return from_flags(chosen[self.table.codes[:, x]]) * self.tiers

    def live_cells(self, space: int, x: int) -> dict[int, int]:
        """Count the hypotheses of a bitset that have each cell of the palette of x, if any has it."""
        holders = self.rows(x, [1 << c for c in range(len(self.menu(x).palette))])
        space &= (1 << self.hypotheses) - 1
        return {c: (rows & space).bit_count() for c, rows in enumerate(holders) if rows & space}

    def trap(self, space: int, timer: Timer) -> tuple[int, list[int]] | None:
        """Find an instance, and hypotheses on which it forces mistakes for ever. Without them the value is finite."""
        if not self.facts.trap:
            return None
        for x in range(self.instances):
            timer.check()
            live = sum([1 << c for c in self.live_cells(space, x)])
            if cells := find_trap(self.menu(x).table, live, self.facts.visible, timer):
                return x, [lowest(rows & space) for rows in self.rows(x, [1 << c for c in members(cells)])]
        return None

    def longest(self, size: int, rounds: int | None = None) -> float:
        """Return the most rounds that a tree on `size` bits needs."""
        if self.facts.trap or (self.keeps_offsets and not self.facts.halving):
            return inf if rounds is None else rounds
        longest = min(size - 1, self.instances) if self.asks_once else size - 1
        return longest if rounds is None else min(longest, rounds)

    def bounds(self, position: Position, rounds: int | None) -> tuple[int, int]:
        """Bound the value from below and above, without search. With no horizon the position must have no trap."""
        if not position:
            return -1, -1
        top = max(position)
        if self.facts.trap and rounds is not None:
            return top, top + rounds
        size = sum(rows.bit_count() for rows in position.values())
        reach = range(int(min(size - 1, self.longest(size, rounds))))
        return top, top + bisect_left(reach, True, key=lambda d: self.state(position, top + d + 1, rounds) is LOST)

    def nest(self, position: Position, target: int, rounds: int | None) -> tuple[list[int], int]:
        """Return the hypotheses that can still reach `target` as nested bitsets, and the depth above the lowest."""
        top = max(position, default=0)
        if top >= target:
            return [position.get(top, 0)], 0
        reach = self.longest(sum(rows.bit_count() for rows in position.values()), rounds)
        able = {offset: rows for offset, rows in position.items() if target - offset <= reach}
        return (nested(able), target - min(able)) if able else ([0], 1)

    def state(self, position: Position, target: int, rounds: int | None) -> State:
        """Return the question whether the position's value is at least `target`."""
        if len(position) == 1 and rounds is None:  # the usual question, which small classes ask by the million
            ((offset, space),) = position.items()
            depth = max(target - offset, 0)
            size = space.bit_count()
            is_possible = depth <= self.longest(size) and size >= self.least_weight(depth)
            return State(space, depth) if is_possible and self.has_volume(space, depth) else LOST
        return self.normal(*self.nest(position, target, rounds), rounds if self.keeps_offsets else None)

    def normal(self, levels: Sequence[int], depth: int, rounds: int | None) -> State:
        """Return the one state for nested bitsets of offset 0, 1, 2, ..., or `LOST` if a bound closes it."""
        if len(levels) > depth and levels[depth]:
            return State(levels[depth], 0)
        state = tidied(levels, depth, rounds)
        if state is None or state.weight < self.least_weight(state.depth):
            return LOST
        if not self.has_volume(state.space, state.depth):
            return LOST
        if rounds is not None and rounds >= self.longest(state.space.bit_count()):
            return state._replace(rounds=None)
        return state

    def after(self, position: Position, x: int, reply: Reply) -> Position:
        """Return the position after any reply at x. Offsets rise only where mistakes are hidden."""
        kept, charged = self.rows(x, (reply.survivors, reply.charged if self.keeps_offsets else 0))
        after: dict[int, int] = {}
        for offset, rows in position.items():
            rows = self._lied(rows, x, reply)
            for level, part in (offset, rows & kept & ~charged), (offset + 1, rows & charged):
                if part:
                    after[level] = after.get(level, 0) | part
        return after

    def _lied(self, space: int, x: int, reply: Reply) -> int:
        """Return a bitset once the reply's lies are spent."""
        for lies, cells in reply.lying:
            (liars,) = self.rows(x, [cells])
            space = space & ~liars | space >> lies * self.hypotheses & liars
        return space

    def levels_after(self, state: State, x: int, replies: Sequence[Reply]) -> Iterator[list[int]]:
        """Yield the nested bitsets of a state after each reply at x; none, if the reply charges nobody."""
        survivors = self.rows(x, [reply.survivors for reply in replies])
        losers = self.rows(x, [reply.charged for reply in replies])
        before = state.levels
        for reply, kept, charged in zip(replies, survivors, losers, strict=True):
            levels = [self._lied(level, x, reply) for level in before] if reply.lying else before
            if levels[0] & charged:
                pairs = zip(levels, (*levels[1:], 0), strict=True)
                yield [levels[0] & kept, *[(high | low & charged) & kept for low, high in pairs]]
            else:
                yield []

    def children(self, state: State, x: int, replies: Sequence[Reply]) -> list[State]:
        """Return the state after each reply at x."""
        if self.keeps_offsets or self.facts.lies:
            rounds = None if state.rounds is None else state.rounds - 1
            return [self.normal(levels, state.depth, rounds) for levels in self.levels_after(state, x, replies)]
        depth = state.depth - 1
        needed = self.fewest(depth)
        spaces = [state.space & kept for kept in self.rows(x, [reply.survivors for reply in replies])]
        return [State(space, depth) if space.bit_count() >= needed else LOST for space in spaces]

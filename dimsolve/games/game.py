"""A class and its menus as a game on bitsets of hypotheses: states, steps, and the bounds that close a state."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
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
from dimsolve.support.limits import Budget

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

    def within(self, other: "State") -> bool:
        """Whether `other` is at least as good for the adversary."""
        if other.rounds is not None and (self.rounds is None or self.rounds > other.rounds):
            return False
        shift, theirs = other.depth - self.depth, other.levels
        return all(
            j + shift < len(theirs) and not level & ~theirs[max(j + shift, 0)] for j, level in enumerate(self.levels)
        )


LOST = State(0, 1)


class Move(NamedTuple):
    """A node of a shattered tree: replies that answer every prediction, and whose children all shatter."""

    instance: int
    replies: Sequence[Reply]
    weights: Sequence[Fraction] | None = None  # the adversary's distribution, for a fractional cover


class Facts(NamedTuple):
    """What the round tables show of a game."""

    hides_mistakes: bool  # states keep offsets
    visible: bool  # every survivor of a mistake is charged
    halving: bool  # the learner can keep the sum of 2^offset from growing, and no instance is of use twice
    growth: Fraction  # each mistake takes this many times the hypotheses; 1 if nothing of the kind is known
    lies: int
    trap: bool  # some version space may have an infinite value


@lru_cache(maxsize=256)
def fewest_hypotheses(growth: tuple[int, int], most: int) -> tuple[int, ...]:
    """The sizes that shatter depth 0, 1, 2, ... at this growth, up to the first above `most`."""
    sizes = [1]
    while sizes[-1] <= most:
        sizes.append(max(sizes[-1] + 1, -(-sizes[-1] * growth[0] // growth[1])))
    return tuple(sizes)


def tiers_for(hypotheses: int, lies: int) -> int:
    """The factor that copies a bitset into every tier."""
    return sum([1 << i * hypotheses for i in range(lies + 1)]) if lies else 1


class Game:
    """The game at instance x follows `menus[menu_of[x]]`.

    In a cover game every survivor of a reply is charged. In an offset game (`hides_mistakes`) some are not.
    """

    def __init__(self, table: Table, menus: Sequence[Menu], facts: Facts, menu_of: Sequence[int]) -> None:
        self.table, self.menus, self.facts, self.menu_of = table, menus, facts, menu_of
        self.hypotheses, self.instances = len(table.codes), len(menu_of)
        self.bits = self.hypotheses * (facts.lies + 1)
        self.hides_mistakes, self.asks_once = facts.hides_mistakes, facts.halving
        self.tiers = tiers_for(self.hypotheses, facts.lies)
        self.growth = more, less = facts.growth.as_integer_ratio()  # fractions are slow, and small games are many
        self._counts_sizes = more > less and not facts.lies
        self._fewest = fewest_hypotheses(self.growth, 2 << self.hypotheses.bit_length()) if self._counts_sizes else ()

    def fewest(self, depth: int) -> int:
        """A state of less weight does not shatter this depth."""
        if not self._counts_sizes:
            return 1 if self.facts.trap else depth + 1
        return 1 << depth if self.hides_mistakes else self._fewest[min(depth, len(self._fewest) - 1)]

    def has_volume(self, space: int, depth: int) -> bool:
        """Berlekamp's count of the ways to place the lies that are left, for any growth."""
        if not self.facts.lies:
            return True
        (more, less), sizes = self.growth, map(int.bit_count, self.split(space)[: depth + 1])
        ways = sum(size * comb(depth, i) * (more - less) ** i * less ** (depth - i) for i, size in enumerate(sizes))
        return bool(ways >= more**depth)

    def split(self, space: int) -> list[int]:
        """The tiers of a bitset."""
        everyone = (1 << self.hypotheses) - 1
        return [space >> i * self.hypotheses & everyone for i in range(self.facts.lies + 1)]

    def menu(self, x: int) -> Menu:
        return self.menus[self.menu_of[x]]

    @cached_property
    def disjoint(self) -> bool:
        """Whether no hypothesis survives two replies at one instance, in a cover game that halves."""
        menus = (isinstance(menu, ReplyMenu) and menu.is_disjoint for menu in self.menus)
        return self.facts.halving and not self.hides_mistakes and all(menus)

    @cached_property
    def _masks(self) -> LRUCache[int, dict[int, int]]:
        largest = max(len(menu.predictions) + len(menu.palette) for menu in self.menus)
        return LRUCache(max(1, _MASK_BYTES // (largest * (self.bits // 7 + 100))))

    def rows(self, x: int, cells: Iterable[int]) -> list[int]:
        """For each mask over the palette of x, the hypotheses whose cell at x is in it, in every tier."""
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
        """The cells of the palette of x that some of the hypotheses have, with the number of those."""
        holders = self.rows(x, [1 << c for c in range(len(self.menu(x).palette))])
        space &= (1 << self.hypotheses) - 1
        return {c: live.bit_count() for c, rows in enumerate(holders) if (live := rows & space)}

    def trap(self, space: int, budget: Budget) -> tuple[int, list[int]] | None:
        """An instance, and hypotheses on which it can force mistakes for ever. Without them the value is finite."""
        for x in range(self.instances if self.facts.trap else 0):
            budget.check()
            live = sum([1 << c for c in self.live_cells(space, x)])
            if cells := find_trap(self.menu(x).table, live, self.facts.visible, budget):
                return x, [lowest(rows & space) for rows in self.rows(x, [1 << c for c in members(cells)])]
        return None

    def longest(self, size: int, rounds: int | None = None) -> float:
        """The most rounds that a tree on `size` bits needs."""
        if self.facts.trap or (self.hides_mistakes and not self.facts.halving):
            return inf if rounds is None else rounds
        return min(size - 1, self.instances if self.asks_once else size, size if rounds is None else rounds)

    def bounds(self, position: Position, rounds: int | None) -> tuple[int, int]:
        """A lower and an upper bound on the value, without search. With no horizon the position must have no trap."""
        if not position:
            return -1, -1
        top, size = max(position), sum(mask.bit_count() for mask in position.values())
        if self.facts.trap and rounds is not None:
            return top, top + rounds
        reach = range(int(min(size - 1, self.longest(size, rounds))))
        return top, top + bisect_left(reach, True, key=lambda d: self.state(position, top + d + 1, rounds) is LOST)

    def nest(self, position: Position, target: int, rounds: int | None) -> tuple[list[int], int]:
        """The hypotheses that can still reach `target` as nested bitsets, and the depth above the lowest of them."""
        top = max(position, default=0)
        if top >= target:
            return [position.get(top, 0)], 0
        reach = self.longest(sum(mask.bit_count() for mask in position.values()), rounds)
        base = min((offset for offset in position if offset + reach >= target), default=None)
        if base is None:
            return [0], 1
        if top - base > _WIDEST_SPREAD:
            raise LimitReached("memory", f"offsets that are more than {_WIDEST_SPREAD:,} apart would not fit in memory")
        levels = [position[top]]
        for offset in range(top - 1, base - 1, -1):
            levels.append(levels[-1] | position.get(offset, 0))
        return levels[::-1], target - base

    def state(self, position: Position, target: int, rounds: int | None) -> State:
        """The question whether the position's value is at least `target`."""
        if len(position) == 1 and rounds is None:  # the usual question, which small classes ask by the million
            ((offset, space),) = position.items()
            depth = max(target - offset, 0)
            possible = depth <= self.longest(size := space.bit_count()) and size >= self.fewest(depth)
            return State(space, depth) if possible and self.has_volume(space, depth) else LOST
        return self.normal(*self.nest(position, target, rounds), rounds if self.hides_mistakes else None)

    def normal(self, levels: Sequence[int], depth: int, rounds: int | None) -> State:
        """The one state for nested bitsets of offset 0, 1, 2, ..., or `LOST` if a bound closes it."""
        count = len(levels)
        while count and not levels[count - 1]:
            count -= 1
        if not count:
            return LOST
        if count > depth:
            return State(levels[depth], 0)
        first = 0 if rounds is None else max(0, depth - rounds)  # the others cannot get there in time
        if first >= count:
            return LOST
        while first + 1 < count and levels[first + 1] == levels[first]:
            first += 1
        space = levels[first]
        if rounds is not None and rounds >= self.longest(space.bit_count()):
            rounds = None
        state = State(space, depth - first, tuple(levels[first + 1 : count]), rounds)
        return state if state.weight >= self.fewest(state.depth) and self.has_volume(space, state.depth) else LOST

    def after(self, position: Position, x: int, reply: Reply) -> Position:
        """The position after any reply at x."""
        kept, charged = self.rows(x, (reply.survivors, reply.charged * self.hides_mistakes))
        after: dict[int, int] = {}
        for offset, rows in position.items():
            rows = self._lied(rows, x, reply)
            for level, part in (offset, rows & kept & ~charged), (offset + 1, rows & charged):
                if part:
                    after[level] = after.get(level, 0) | part
        return after

    def _lied(self, space: int, x: int, reply: Reply) -> int:
        """The bitset once the reply's lies are spent."""
        for lies, cells in reply.lying:
            (liars,) = self.rows(x, [cells])
            space = space & ~liars | space >> lies * self.hypotheses & liars
        return space

    def children(self, state: State, x: int, replies: Sequence[Reply]) -> list[State]:
        """The state after each reply at x."""
        space, depth, _, rounds = state
        survivors = self.rows(x, [reply.survivors for reply in replies])
        if not self.hides_mistakes and not self.facts.lies:
            needed = self.fewest(depth - 1)
            return [State(s, depth - 1) if (s := space & kept).bit_count() >= needed else LOST for kept in survivors]
        found, left = [], None if rounds is None else rounds - 1
        for reply, kept, charged in zip(replies, survivors, self.rows(x, [r.charged for r in replies]), strict=True):
            levels = [self._lied(level, x, reply) for level in state.levels] if reply.lying else state.levels
            raised = [(high | low & charged) & kept for low, high in zip(levels, (*levels[1:], 0), strict=True)]
            found.append(self.normal([levels[0] & kept, *raised], depth, left) if levels[0] & charged else LOST)
        return found

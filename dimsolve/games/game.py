"""A class and its menus as a game on bitsets of hypotheses: its steps, and the bounds that need no search."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from dimsolve.classes.table import Table
from dimsolve.games.bounds import Bounds, Facts
from dimsolve.games.cost import FREE, Cost
from dimsolve.games.facts import find_trap
from dimsolve.games.menus import Menu, ReplyMenu
from dimsolve.games.round_table import Reply as Reply
from dimsolve.games.state import LOST, Position, State, grouped, top_offset
from dimsolve.games.weights import Weights
from dimsolve.support.bitsets import from_flags, lowest, members, union
from dimsolve.support.fractions import Value, simplest
from dimsolve.support.limits import Timer

_MASK_BYTES = 256 << 20
_MOST_TARGETS = 1 << 60  # that counting is tried on, by bisection


class Move(NamedTuple):
    """A node of a shattered tree: replies that answer every prediction, and whose children all shatter."""

    instance: int
    replies: Sequence[Reply]
    weights: Sequence[Fraction] | None = None  # the adversary's distribution, for a fractional cover


@dataclass(eq=False, repr=False)
class Game:
    """A class in a model, as plain data. The search, the prover and the players all read this, and no model.

    The game at instance x follows `menus[menu_of[x]]`, which holds its round table. In a cover game each survivor of a
    reply is charged 1, so a position is a version space. Any other game `keeps_offsets`.
    """

    table: Table
    menus: Sequence[Menu]
    facts: Facts
    menu_of: Sequence[int]
    weights: Weights | None = None  # of a weighed game. Without a factor above 1 they only put the moves in order

    def __post_init__(self) -> None:
        facts = self.facts
        self.hypotheses = len(self.table.codes)
        self.instances = len(self.menu_of)
        self.keeps_offsets = facts.keeps_offsets
        self.asks_once = facts.halving  # no tree needs an instance twice on one path
        self.bounds = Bounds(facts, self.hypotheses, self.weights if self.weights and facts.growth > 1 else None)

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
        return LRUCache(max(1, _MASK_BYTES // (largest * (self.hypotheses // 7 + 100))))

    def rows(self, x: int, cells: Iterable[int]) -> list[int]:
        """Return, for each mask over the palette of x, the hypotheses whose cell at x is in it."""
        known = self._masks.get(x)
        if known is None:
            known = self._masks[x] = {}
        return [known[mask] if mask in known else known.setdefault(mask, self._rows(x, mask)) for mask in cells]

    def _rows(self, x: int, cells: int) -> int:
        palette = self.menu(x).palette
        chosen = np.zeros(len(self.table.cells), np.bool_)
        chosen[[palette[i] for i in members(cells)]] = True
        return from_flags(chosen[self.table.codes[:, x]])

    def live_cells(self, space: int, x: int) -> dict[int, int]:
        """Count the hypotheses of a bitset that have each cell of the palette of x, if any has it."""
        holders = self.rows(x, [1 << c for c in range(len(self.menu(x).palette))])
        return {c: (rows & space).bit_count() for c, rows in enumerate(holders) if rows & space}

    def trap(self, position: Position, timer: Timer) -> tuple[int, list[int]] | None:
        """Find an instance and some live hypotheses that are a trap. Without one, the value is finite."""
        if not self.facts.trap:
            return None
        space = union(position.values())
        for x in range(self.instances):
            timer.check()
            live = sum([1 << c for c in self.live_cells(space, x)])
            if cells := find_trap(self.menu(x).table, live, self.facts.visible, timer):
                return x, [lowest(rows & space) for rows in self.rows(x, [1 << c for c in members(cells)])]
        return None

    def longest(self, lives: int, rounds: int | None = None) -> float:
        """Return the most rounds that a tree needs, for a position with so many lives."""
        if self.facts.trap or (self.keeps_offsets and not self.facts.halving):
            return inf if rounds is None else rounds
        longest = min(lives - 1, self.instances) if self.asks_once else lives - 1
        return longest if rounds is None else min(longest, rounds)

    def ceiling(self, position: Position, rounds: int | None) -> Value:
        """Return a bound, without search, on the value of a position if that is finite."""
        if not position:
            return -1
        bounds, top = self.bounds, top_offset(position)
        # A learner with a finite value is charged only in rounds that take a life, or spend.
        charges = bounds.lives(position) - 1
        if self.facts.trap and rounds is not None:
            charges = rounds
        elif self.facts.trap:
            charges += sum([rows.bit_count() * (bounds.budget - cost.spent) for cost, rows in position.items()])
        if self.facts.settles:
            charges = min(charges, self.instances)
        if rounds is not None:
            charges = min(charges, rounds)
        steps = bounds.units(charges * bounds.heaviest)
        if steps < _MOST_TARGETS:
            steps = bisect_left(
                range(steps),
                True,
                key=lambda step: self.state(position, top + (step + 1) * bounds.unit, rounds) is LOST,
            )
        return simplest(top + steps * bounds.unit)

    def state(self, position: Position, target: Value, rounds: int | None) -> State:
        """Return the question whether the position's value is at least `target`, or `LOST` if a bound closes it."""
        bounds = self.bounds
        if isinstance(target, Fraction):
            target = simplest(bounds.units(target) * bounds.unit)
        if FREE in position and len(position) == 1 and not self.keeps_offsets and not self.facts.lies:
            # The usual question, which small classes ask by the million.
            space = position[FREE]
            size = space.bit_count()
            is_possible = target <= self.longest(size, rounds) and (
                not 0 < target < inf or size >= bounds.fewest(int(target))
            )
            return State(space, max(target, 0)) if is_possible else LOST
        able = bounds.able(position, target, self.longest(bounds.lives(position), rounds))
        state = bounds.open_state(able, target, rounds if self.keeps_offsets else None)
        if state is None:
            return LOST
        if state.rounds is not None and state.rounds >= self.longest(bounds.lives(state.position)):
            return state._replace(rounds=None)
        return state

    def after(self, position: Position, x: int, reply: Reply) -> Position:
        """Return the position after any reply at x. In a cover game offsets do not rise."""
        costs = reply.by_cost
        return self._charged(
            position, x, costs if self.keeps_offsets else [(Cost(lies=c.lies), some) for c, some in costs]
        )

    def _charged(self, position: Position, x: int, costs: Sequence[tuple[Cost, int]]) -> Position:
        """Return the position after the hypotheses with some cells at x have paid each cost. No others survive."""
        payers = self.rows(x, [cells for _, cells in costs])
        return grouped(
            (before.plus(cost), rows & paying)
            for (cost, _), paying in zip(costs, payers, strict=True)
            for before, rows in position.items()
            if rows & paying and before.lies + cost.lies <= self.facts.lies
        )

    def child(self, state: State, x: int, reply: Reply) -> State | None:
        """Return the state after a reply, as a certificate has it; None if it charges nobody or counting refutes it."""
        bounds = self.bounds
        rounds = None if state.rounds is None else state.rounds - 1
        after = self._charged(state.position, x, reply.by_cost)
        able = after if rounds is None else bounds.able(after, state.depth, rounds)
        (charged,) = self.rows(x, [reply.charged])
        return bounds.open_state(able, state.depth, rounds) if charged & union(able.values()) else None

    def repeats(self, state: State, x: int, reply: Reply) -> int:
        """Return those whom a reply charges, if it leaves the adversary all that it had; and otherwise 0."""
        honest, charged = self.rows(x, [reply.honest, reply.charged])
        return state.space & charged if state.rounds is None and not state.space & ~honest else 0

    def children(self, state: State, x: int, replies: Sequence[Reply]) -> list[State]:
        """Return the state after each reply at x. For an infinite target, a reply that can be repeated has won."""
        if self.keeps_offsets or self.facts.lies or state.depth == inf:
            return [self._searched_child(state, x, reply) for reply in replies]
        depth = int(state.depth) - 1
        needed = self.bounds.fewest(depth)
        spaces = [state.space & kept for kept in self.rows(x, [reply.survivors for reply in replies])]
        return [State(space, depth) if space.bit_count() >= needed else LOST for space in spaces]

    def _searched_child(self, state: State, x: int, reply: Reply) -> State:
        if state.depth == inf and (charged := self.repeats(state, x, reply)):
            return State(charged, 0)
        child = self.child(state, x, reply)
        if child is None or child.rounds is None:
            return child or LOST
        return self.state(child.position, child.depth, child.rounds)

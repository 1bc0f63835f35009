"""Bounds on the dimension of an unknown class, as a tree and as a learner's strategy: see encodings/hunts.md."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from itertools import pairwise
from math import comb
from operator import and_
from typing import NamedTuple

from dimsolve.encodings.circuit import FALSE, TRUE
from dimsolve.encodings.tree import rounds_needed
from dimsolve.encodings.unknown_class import UnknownClass
from dimsolve.games.comparing import Effect, effects
from dimsolve.games.game import Game, State
from dimsolve.support.bitsets import union

Join = Callable[[Iterable[int]], int]


class _Logic(NamedTuple):
    """An `Effect` holds masks of cells, or the literals that say the same of one hypothesis."""

    true: int
    all: Join
    any: Join

    def then(self, first: Effect, second: Effect) -> Effect:
        """Lies add up, and so do charges, as far as `first` counts them."""

        def added(a: Sequence[int], b: Sequence[int]) -> tuple[int, ...]:
            return tuple(self.any([self.all(two) for two in zip(a[i::-1], b, strict=False)]) for i in range(len(a)))

        charged = added((self.true, *first.charged), (self.true, *second.charged))
        return Effect(added(first.kept, second.kept), charged[1:])


_MASKS = _Logic(-1, lambda masks: reduce(and_, masks), union)


class UnknownGame:
    """A game on the unknown class. `game` has its cells and its instances, and at least as many hypotheses."""

    def __init__(self, table: UnknownClass, game: Game, horizon: int | None) -> None:
        self.table, self.game, self.horizon, self.circuit = table, game, horizon, table.circuit
        self.answers = effects(game, table.budget)
        self.replies = list(dict.fromkeys(reply for group in self.answers for reply in group))
        self.logic = _Logic(TRUE, self.circuit.all, self.circuit.any)

    def _start(self, depth: int, true: int = TRUE, false: int = FALSE) -> Effect:
        """Where mistakes are visible, the rounds count them."""
        return Effect((true,) * (self.game.facts.lies + 1), (false,) * depth * self.game.hides_mistakes)

    def _of(self, cell: range, effect: Effect) -> Effect:
        return Effect(*(tuple([self.table.within(cell, mask) for mask in masks]) for masks in effect))

    def _has_witness(self, fates: Iterable[Effect]) -> int:
        return self.circuit.any([self.circuit.all([fate.kept[-1], *fate.charged[-1:]]) for fate in fates])

    def tree(self, depth: int) -> int:
        """A variable that implies that the dimension is at least `depth`."""
        table, circuit, game = self.table, self.circuit, self.game
        everyone = ((1 << table.hypotheses) - 1) * game.tiers
        levels, width = rounds_needed(game, State(everyone, depth, (), self.horizon)), game.menu(0).branching
        table.make_room(table.hypotheses * max(width, 1) ** min(levels, 64))
        (root,) = circuit.new()
        nodes = [(root, [self._start(depth)] * table.hypotheses, list[range]())]
        for level in range(levels):
            below = []
            for used, fates, above in nodes:
                asks = table.choice((level, 0), table.instances)
                circuit.add(-used, *asks, self._has_witness(fates) if game.hides_mistakes else FALSE)
                for earlier in above if game.asks_once else ():
                    circuit.clauses += [(-a, -b) for a, b in zip(earlier, asks, strict=True)]
                column, goes_on = [self._cell_at(asks, row) for row in table.allows], circuit.any(asks)
                for edge in self._edges(goes_on, level, width):
                    table.make_room()
                    after = [
                        self.logic.then(fate, self._picked(edge, c)) for fate, c in zip(fates, column, strict=True)
                    ]
                    if not game.hides_mistakes and not game.facts.lies:
                        alive = (fate.kept[0] for fate in after)
                        circuit.add(-goes_on, table.count(alive, game.fewest(depth - level - 1)))
                    below.append((goes_on, after, [*above, asks]))
            nodes = below
        for used, fates, _ in nodes:
            table.make_room()
            circuit.add(-used, self._has_witness(fates))
        return root

    def _cell_at(self, asks: range, row: Sequence[range]) -> range:
        """A copy of the row's cell at the instance that is asked."""
        cell = self.circuit.new(self.table.labels)
        for ask, original in zip(asks, row, strict=True):
            for a, b in zip(cell, original, strict=True):
                self.circuit.clauses += (-ask, a, -b), (-ask, -a, b)
        return cell

    def _edges(self, guard: int, level: int, width: int) -> list[dict[Effect, int]]:
        """Each edge's variable for each reply. There is an edge for each prediction, unless fewer always do."""
        slots = self.answers if width >= len(self.answers) else [self.replies] * width
        edges = [dict(zip(slot, self.table.choice((level, 1), len(slot)), strict=True)) for slot in slots]
        if slots is self.answers:
            self.circuit.clauses += [(-guard, *edge.values()) for edge in edges]
            return edges
        self.circuit.clauses += [
            (-guard, *(edge[reply] for edge in edges for reply in group)) for group in self.answers
        ]
        for left, right in pairwise(list(edge.values()) for edge in edges):  # in the order of their replies
            self.circuit.clauses += [(-pick, *left[: r + 1]) for r, pick in enumerate(right)]
        return edges

    def _picked(self, edge: dict[Effect, int], cell: range) -> Effect:
        circuit, options = self.circuit, [self._of(cell, reply) for reply in edge]

        def chosen(literals: Sequence[int]) -> int:
            return circuit.any([circuit.all(pair) for pair in zip(edge.values(), literals, strict=True)])

        kept = tuple(chosen([option.kept[i] for option in options]) for i in range(self.game.facts.lies + 1))
        return Effect(kept, (chosen([option.charged[0] for option in options]),))

    def strategy(self, bound: int) -> int:
        """A literal that holds exactly if the dimension is at most `bound`.

        A history is the effect of its replies at each instance, so the orders of the same rounds share their gates.
        """
        table, circuit, game = self.table, self.circuit, self.game
        table.make_room(table.hypotheses * comb(table.instances, min(bound + 1, table.instances)))
        everything = (1 << len(table.cells)) - 1
        fresh = self._start(bound + 1, everything, 0)

        @cache
        def fates(history: tuple[tuple[int, Effect], ...]) -> list[Effect]:
            if not history:
                return [self._start(bound + 1)] * table.hypotheses
            (x, effect), before = history[-1], fates(history[:-1])
            return [self.logic.then(f, self._of(row[x], effect)) for f, row in zip(before, table.allows, strict=True)]

        @cache
        def after(effect: Effect, reply: Effect) -> Effect:
            kept, charged = _MASKS.then(effect, reply)
            return Effect(kept, tuple(mask & kept[-1] for mask in charged))

        @cache
        def holds(history: tuple[tuple[int, Effect], ...], rounds: int | None) -> int:
            """Whether the learner keeps to the bound from here, with so many rounds to come."""
            table.make_room(holds.cache_info().currsize)
            parts = [-self._has_witness(fates(history))] if game.hides_mistakes or rounds == 0 else []
            played = dict(history)
            for x in range(table.instances if rounds != 0 else 0):
                if x in played and game.asks_once:
                    continue
                effect, safe = played.get(x, fresh), {}
                for reply in self.replies:
                    new = after(effect, reply)
                    if not new.kept[-1] or (new == effect and game.hides_mistakes):
                        safe[reply] = TRUE
                    else:
                        safe[reply] = holds(tuple(sorted((played | {x: new}).items())), rounds and rounds - 1)
                parts.append(circuit.any([circuit.all([safe[reply] for reply in group]) for group in self.answers]))
            return circuit.all(parts)

        return holds((), self.horizon if game.hides_mistakes else bound + 1)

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
from dimsolve.games.game import Game
from dimsolve.games.state import State
from dimsolve.support.bitsets import union

_Join = Callable[[Iterable[int]], int]
# For each instance that has been asked, the effect of all its replies so far.
_History = tuple[tuple[int, Effect], ...]


class _EffectAlgebra(NamedTuple):
    """The connectives of an `Effect`, which holds masks of cells, or literals that say the same of one hypothesis."""

    true: int
    all: _Join
    any: _Join

    def then(self, first: Effect, second: Effect) -> Effect:
        """Return the effect of one after the other. Lies add up, and so do charges, as far as `first` counts them."""
        charged = self._added((self.true, *first.charged), (self.true, *second.charged))
        return Effect(self._added(first.kept, second.kept), charged[1:])

    def _added(self, a: Sequence[int], b: Sequence[int]) -> tuple[int, ...]:
        """Add two unary counts: place i of the sum holds if a[j] and b[i − j] do, for some j."""
        return tuple(self.any([self.all(two) for two in zip(a[i::-1], b, strict=False)]) for i in range(len(a)))


_MASKS = _EffectAlgebra(-1, lambda masks: reduce(and_, masks), union)


class _OpenNode(NamedTuple):
    """A node of the tree whose edges are still to be made."""

    used: int
    fates: list[Effect]  # of each hypothesis, on the path so far
    asked_above: list[range]


class UnknownGame:
    """A game on the unknown class. `game` has its cells and its instances, and at least as many hypotheses."""

    def __init__(self, table: UnknownClass, game: Game, horizon: int | None) -> None:
        self.table = table
        self.game = game
        self.horizon = horizon
        self.circuit = table.circuit
        self.answers = effects(game, table.timer)  # for each prediction, the replies that answer it
        self.replies = list(dict.fromkeys(reply for group in self.answers for reply in group))
        self.literals = _EffectAlgebra(TRUE, self.circuit.all, self.circuit.any)

    def tree(self, depth: int) -> int:
        """Return a variable that implies that the dimension is at least `depth`."""
        table, circuit, game = self.table, self.circuit, self.game
        everyone = (1 << table.hypotheses) - 1
        levels = rounds_needed(game, State(everyone, depth, (), self.horizon))
        table.make_room(table.hypotheses * max(game.menu(0).branching, 1) ** min(levels, 64))
        (root,) = circuit.new()
        nodes = [_OpenNode(root, [self._start(depth)] * table.hypotheses, [])]
        for level in range(levels):
            nodes = [child for node in nodes for child in self._expand(node, level, depth)]
        for node in nodes:
            table.make_room()
            circuit.add(-node.used, self._has_witness(node.fates))
        return root

    def strategy(self, bound: int) -> int:
        """Return a literal that holds exactly if the dimension is at most `bound`.

        A history is the effect of its replies at each instance, so the orders of the same rounds share their gates.
        """
        table, circuit, game = self.table, self.circuit, self.game
        table.make_room(table.hypotheses * comb(table.instances, min(bound + 1, table.instances)))
        everything = (1 << len(table.cells)) - 1
        unasked = self._start(bound + 1, everything, 0)

        @cache
        def fates(history: _History) -> list[Effect]:
            if not history:
                return [self._start(bound + 1)] * table.hypotheses
            x, effect = history[-1]
            pairs = zip(fates(history[:-1]), table.allows, strict=True)
            return [self.literals.then(fate, self._effect_on(row[x], effect)) for fate, row in pairs]

        @cache
        def after(effect: Effect, reply: Effect) -> Effect:
            kept, charged = _MASKS.then(effect, reply)
            return Effect(kept, tuple(mask & kept[-1] for mask in charged))

        @cache
        def holds(history: _History, rounds: int | None) -> int:
            """Return the literal that says that the learner keeps to the bound from here, for so many rounds."""
            table.make_room(holds.cache_info().currsize)
            if rounds == 0:
                return -self._has_witness(fates(history))
            parts = [-self._has_witness(fates(history))] if game.keeps_offsets else []
            played = dict(history)
            rounds_left = None if rounds is None else rounds - 1
            for x in range(table.instances):
                if x in played and game.asks_once:
                    continue
                effect = played.get(x, unasked)
                safe = {}
                for reply in self.replies:
                    new = after(effect, reply)
                    if not new.kept[-1] or (new == effect and game.keeps_offsets):
                        safe[reply] = TRUE
                    else:
                        safe[reply] = holds(tuple(sorted((played | {x: new}).items())), rounds_left)
                parts.append(circuit.any([circuit.all([safe[reply] for reply in group]) for group in self.answers]))
            return circuit.all(parts)

        return holds((), self.horizon if game.keeps_offsets else bound + 1)

    def _start(self, depth: int, true: int = TRUE, false: int = FALSE) -> Effect:
        """Return the effect of no round. It counts charges only where mistakes are hidden: elsewhere the rounds do."""
        charged = (false,) * depth if self.game.keeps_offsets else ()
        return Effect((true,) * (self.game.facts.lies + 1), charged)

    def _effect_on(self, cell: range, effect: Effect) -> Effect:
        """Turn an effect on masks of cells into literals about the cell with these variables."""
        kept = tuple([self.table.within(cell, mask) for mask in effect.kept])
        return Effect(kept, tuple([self.table.within(cell, mask) for mask in effect.charged]))

    def _has_witness(self, fates: Iterable[Effect]) -> int:
        return self.circuit.any([self.circuit.all([fate.kept[-1], *fate.charged[-1:]]) for fate in fates])

    def _expand(self, node: _OpenNode, level: int, depth: int) -> list[_OpenNode]:
        """Let the node ask an instance, and return the nodes under its edges."""
        table, circuit, game = self.table, self.circuit, self.game
        asks = table.choice((level, 0), table.instances)
        circuit.add(-node.used, *asks, self._has_witness(node.fates) if game.keeps_offsets else FALSE)
        if game.asks_once:
            for earlier in node.asked_above:
                circuit.clauses += [(-a, -b) for a, b in zip(earlier, asks, strict=True)]
        column = [self._cell_at(asks, row) for row in table.allows]
        goes_on = circuit.any(asks)
        children = []
        for edge in self._edges(goes_on, level):
            table.make_room()
            pairs = zip(node.fates, column, strict=True)
            fates = [self.literals.then(fate, self._picked(edge, cell)) for fate, cell in pairs]
            if not game.keeps_offsets and not game.facts.lies:
                alive = (fate.kept[0] for fate in fates)
                circuit.add(-goes_on, table.count(alive, game.bounds.fewest(depth - level - 1)))
            children.append(_OpenNode(goes_on, fates, [*node.asked_above, asks]))
        return children

    def _cell_at(self, asks: range, row: Sequence[range]) -> range:
        """Return a copy of the row's cell at the instance that is asked."""
        cell = self.circuit.new(self.table.labels)
        for ask, original in zip(asks, row, strict=True):
            for a, b in zip(cell, original, strict=True):
                self.circuit.clauses += (-ask, a, -b), (-ask, -a, b)
        return cell

    def _edges(self, guard: int, level: int) -> list[dict[Effect, int]]:
        """Return each edge's variable for each reply. There is an edge for each prediction, unless fewer always do."""
        circuit, width = self.circuit, self.game.menu(0).branching
        one_for_each_prediction = width >= len(self.answers)
        slots = self.answers if one_for_each_prediction else [self.replies] * width
        edges = [dict(zip(slot, self.table.choice((level, 1), len(slot)), strict=True)) for slot in slots]
        if one_for_each_prediction:
            circuit.clauses += [(-guard, *edge.values()) for edge in edges]
            return edges
        circuit.clauses += [(-guard, *(edge[reply] for edge in edges for reply in group)) for group in self.answers]
        for left, right in pairwise(list(edge.values()) for edge in edges):  # in the order of their replies
            circuit.clauses += [(-pick, *left[: r + 1]) for r, pick in enumerate(right)]
        return edges

    def _picked(self, edge: dict[Effect, int], cell: range) -> Effect:
        """Return the effect on this cell of the reply that the edge picks."""
        circuit = self.circuit
        options = [self._effect_on(cell, reply) for reply in edge]

        def chosen(literals: Sequence[int]) -> int:
            return circuit.any([circuit.all(pair) for pair in zip(edge.values(), literals, strict=True)])

        kept = tuple(chosen([option.kept[i] for option in options]) for i in range(self.game.facts.lies + 1))
        return Effect(kept, (chosen([option.charged[0] for option in options]),))

"""From an engine's moves to a tree, in Python: for sat, cpsat and MSdim.

A subtree depends only on its witnesses, which are often few. So it also serves any other version space that holds
them, and answers any prediction that none of them allows. That keeps trees over many labels small.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from hashlib import blake2b
from math import inf
from typing import NamedTuple

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import Table
from dimsolve.engines.game_solver import GameSolver
from dimsolve.games.game import Game, Move
from dimsolve.games.menus import LabelMenu, Menu
from dimsolve.games.problem import Problem
from dimsolve.games.round_table import Reply
from dimsolve.games.state import State
from dimsolve.proofs.tree import Again, Edge, Node
from dimsolve.support.bitsets import lowest, members, union
from dimsolve.support.errors import LimitReached
from dimsolve.support.fractions import Value
from dimsolve.support.limits import SMALL_TREE, Timer
from dimsolve.support.recursion import Recursive, unwind

_FEW_WITNESSES = 64
_LATEST = 24
_WIDE = 4096
_NODE_BYTES = 250  # roughly, and the same for an edge


class Planned(NamedTuple):
    """An edge without its child."""

    reply: Reply
    predictions: frozenset[int]  # those that it must answer, as positions in the round table's
    weight: Fraction | None = None


def plan_edges(menu: Menu, replies: Sequence[Reply], waiting: set[int]) -> list[Planned]:
    """Choose the replies that answer these predictions, each with those that it is the first to answer."""
    plan = []
    for reply in replies:
        if answered := frozenset([p for p in waiting if reply.wrong >> menu.stand_in[p] & 1]):
            plan.append(Planned(reply, answered))
            waiting = waiting - answered
    return plan


def make_edges(menu: Menu, plan: Sequence[Planned], children: Sequence[Node]) -> tuple[Edge, ...]:
    """Give planned edges their children. The first takes every prediction that the others do not list."""
    table = menu.table
    edges: list[Edge] = []
    for (reply, answered, weight), child in zip(plan, children, strict=True):
        listed = edges and answered and not table.model.list_size  # a label answers every list that lacks it
        edges.append(Edge(table.named(answered) if listed else None, table.model.shown(reply.feedback), child, weight))
    return tuple(edges)


class NodeFactory:
    """Makes nodes in the user's terms, and only one of any two that are equal."""

    def __init__(self, H: HypothesisClass) -> None:
        self.H = H
        self.nodes: dict[object, Node] = {}

    def leaf(self, h: int) -> Node:
        return self.nodes.get(h) or self.nodes.setdefault(h, Node(witness=self.H.names[h]))

    def plan(self, game: Game, space: int, move: Move) -> list[Planned]:
        """Choose the replies that a node needs. A label that is right for no live hypothesis is answered by any."""
        if move.weights is not None:
            return [Planned(reply, frozenset(), w) for reply, w in zip(move.replies, move.weights, strict=True)]
        menu = game.menu(move.instance)
        live = {p for p, rows in enumerate(game.rows(move.instance, menu.table.right)) if rows & space}
        return plan_edges(menu, menu.minimal_cover(move.replies), live)

    def node(self, game: Game, x: int, plan: Sequence[Planned], children: Sequence[Node]) -> Node:
        edges = make_edges(game.menu(x), plan, children)
        return self.nodes.setdefault((x, edges), Node(self.H.instances[x], edges))


class _Subtree(NamedTuple):
    root: Node
    witnesses: frozenset[int] | None  # None if they are many


class _TreeBuilder:
    def __init__(self, H: HypothesisClass, memory: int, timer: Timer) -> None:
        self.factory = NodeFactory(H)
        self.memory = memory
        self.timer = timer
        self.poll = timer.counting("building the tree: {:,} nodes")
        self.by_state: dict[object, _Subtree] = {}
        self.by_witness: dict[tuple[Value, int], list[_Subtree]] = {}  # by depth and first witness

    def visit(self, solver: GameSolver, state: State) -> Recursive[_Subtree]:
        if not state.depth:
            return self._leaf(state)
        game = solver.game(self.timer)
        if game.disjoint:  # no state occurs twice
            is_wide = game.hypotheses >= max(_WIDE, 8 * state.space.bit_count()) and state.depth > 5
            return (yield self._build_on_subclass(solver, state) if is_wide else self._expand(solver, state))
        key = game.keeps_offsets, _key(state)
        if key not in self.by_state:
            if relaxed := solver.relax(state, self.timer):
                self.by_state[key] = yield self.visit(*relaxed)
            else:
                self.by_state[key] = self._reuse(game, state) or (yield self._expand(solver, state))
        return self.by_state[key]

    def _build_on_subclass(self, solver: GameSolver, state: State) -> Recursive[_Subtree]:
        """Build a subtree in the same game on its own rows alone, whose bitsets are narrow."""
        game, H = solver.game(), solver.problem.H
        part = H.restrict([H.names[h] for h in members(state.space)])
        # The part has fewer cells, and numbers them anew. The menus stay if its table keeps the old numbers.
        table = Table(game.table.codes[list(members(state.space))], game.table.cells, game.table.labels)
        narrow = GameSolver(Problem(part, solver.problem.model), solver.settings, replace(game, table=table))
        builder = _TreeBuilder(part, self.memory, self.timer)
        subtree = yield builder.visit(narrow, State((1 << len(part)) - 1, state.depth))
        self.memory = builder.memory
        return _Subtree(subtree.root, None)

    def _leaf(self, state: State) -> _Subtree:
        h = lowest(state.space)
        return _Subtree(self.factory.leaf(h), frozenset([h]))

    def _reuse(self, game: Game, state: State) -> _Subtree | None:
        """Find a subtree of the same depth whose witnesses are all alive."""
        if self.by_witness and not game.keeps_offsets and state.space.bit_count() <= 4 * _FEW_WITNESSES:
            space = set(members(state.space))
            for h in space:
                for subtree in self.by_witness.get((state.depth, h), ())[-_LATEST:]:
                    if subtree.witnesses and subtree.witnesses <= space:
                        return subtree
        return None

    def _expand(self, solver: GameSolver, state: State) -> Recursive[_Subtree]:
        self.poll(len(self.factory.nodes))
        game = solver.game(self.timer)
        move = solver.move(state, self.timer)
        x = move.instance
        plan = self.factory.plan(game, state.space, move)
        unanswered = frozenset().union(*(edge.predictions for edge in plan))
        edges: list[Planned] = []
        below: list[_Subtree] = []
        for edge, child in zip(plan, game.children(state, x, [edge.reply for edge in plan]), strict=True):
            answered = edge.predictions & unanswered
            if answered or edge.weight:
                if state.depth == inf and game.repeats(state, x, edge.reply):
                    subtree = self._leaf(child)._replace(
                        root=Again(witness=solver.problem.H.names[lowest(child.space)])
                    )
                else:
                    subtree = (yield self.visit(solver, child)) if child.depth else self._leaf(child)
                answered |= _wrong_for_all(game, x, subtree.witnesses, unanswered)
                unanswered -= answered
                edges.append(Planned(edge.reply, answered, edge.weight))
                below.append(subtree)
        self.memory -= _NODE_BYTES * (1 + len(edges))
        if self.memory < 0:
            raise LimitReached("memory", "the tree would not fit in the memory limit")
        root = self.factory.node(game, x, edges, [subtree.root for subtree in below])
        witnesses = frozenset().union(*(subtree.witnesses or () for subtree in below))
        if len(witnesses) > _FEW_WITNESSES or not all(subtree.witnesses for subtree in below):
            return _Subtree(root, None)
        grown = _Subtree(root, witnesses)
        if not (game.keeps_offsets or game.disjoint or game.facts.lies):
            self.by_witness.setdefault((state.depth, min(witnesses)), []).append(grown)
        return grown


def _wrong_for_all(game: Game, x: int, witnesses: frozenset[int] | None, predictions: frozenset[int]) -> set[int]:
    """Return those of the predictions that no witness allows, where a label is shown. Its edge answers them too."""
    menu = game.menu(x)
    if not witnesses or not isinstance(menu, LabelMenu):
        return set()
    cells = union([1 << menu.palette.index(game.table.codes.item(h, x)) for h in witnesses])
    return {p for p in predictions if not menu.table.right[p] & cells}


def _key(state: State) -> object:
    """Return a state or, if it is wide, its digest: a wide bitset for each node would take more than the tree."""
    if state.space.bit_length() <= 512:
        return state
    digest = blake2b(digest_size=24)
    for rows in state.position.values():
        digest.update(rows.to_bytes((state.space.bit_length() + 7) // 8, "little"))
    return digest.digest(), tuple(state.position), state.depth, state.rounds


def build_tree(solver: GameSolver, root: State, timer: Timer) -> Node:
    """Return the tree of a state that shatters."""
    builder = _TreeBuilder(solver.problem.H, max(solver.settings.memory, SMALL_TREE), timer)
    return unwind(builder.visit(solver, root)).root

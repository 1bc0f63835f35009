"""From an engine's moves to a tree.

A subtree depends only on its witnesses, which are often few. So it also serves any other version space that holds
them, and answers any prediction that none of them allows. That keeps trees over many labels small.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from fractions import Fraction
from hashlib import blake2b
from typing import NamedTuple

from dimsolve.certificates.tree import Edge, Node
from dimsolve.games.game import Game, Move, State
from dimsolve.games.menus import LabelMenu, Reply, Shown
from dimsolve.models.problem import Problem
from dimsolve.oracles.table import Oracle
from dimsolve.support.bitsets import lowest, members
from dimsolve.support.limits import Budget
from dimsolve.support.recursion import Recursive, unwind

_FEW_WITNESSES = 64
_LATEST = 24
_WIDE = 4096


class Planned(NamedTuple):
    """An edge without its child."""

    reply: Reply
    labels: frozenset[int]  # the live labels that it answers
    weight: Fraction | None


class NodeFactory:
    """Makes nodes in the user's terms, and only one of any two that are equal."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.nodes: dict[object, Node] = {}
        self.sets: dict[frozenset[int], frozenset[Hashable]] = {}

    def leaf(self, h: int) -> Node:
        return self.nodes.get(h) or self.nodes.setdefault(h, Node(witness=self.problem.H.names[h]))

    def plan(self, game: Game, space: int, move: Move) -> list[Planned]:
        """The replies that the node needs. A label that no live hypothesis allows is answered by any."""
        if move.weights is not None:
            return [Planned(reply, frozenset(), w) for reply, w in zip(move.replies, move.weights, strict=True)]
        menu, plan = game.menu(move.instance), []
        rights = zip(menu.right, game.rows(move.instance, menu.right.values()), strict=True)
        live = {label for label, rows in rights if rows & space}
        for reply in menu.minimal_cover(move.replies):
            if labels := frozenset([label for label in live if reply.wrong >> menu.stand_in[label] & 1]):
                plan.append(Planned(reply, labels, None))
                live -= labels
        return plan

    def node(self, x: int, plan: Sequence[Planned], children: Sequence[Node]) -> Node:
        """The first edge takes every label that the others do not list."""
        edges = tuple(
            Edge(self._set(labels) if i and labels else None, self._shown(reply.shown), child, weight)
            for i, ((reply, labels, weight), child) in enumerate(zip(plan, children, strict=True))
        )
        return self.nodes.setdefault((x, edges), Node(self.problem.H.instances[x], edges))

    def _shown(self, shown: Shown) -> Hashable:
        return self.problem.labels[shown] if isinstance(shown, int) else self._set(shown)

    def _set(self, labels: frozenset[int]) -> frozenset[Hashable]:
        if labels not in self.sets:
            self.sets[labels] = frozenset(self.problem.labels[y] for y in labels)
        return self.sets[labels]


class _Subtree(NamedTuple):
    root: Node
    witnesses: frozenset[int] | None  # None if they are many


class _TreeBuilder:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.factory, self.budget = NodeFactory(problem), budget
        self.by_state: dict[object, _Subtree] = {}
        self.by_witness: dict[tuple[int, int], list[_Subtree]] = {}  # by depth and first witness

    def visit(self, oracle: Oracle, state: State) -> Recursive[_Subtree]:
        if not state.depth:
            return self._leaf(state)
        game = oracle.game(self.budget)
        if game.disjoint:  # no state occurs twice
            wide = game.hypotheses >= max(_WIDE, 8 * state.space.bit_count()) and state.depth > 5
            return (yield self._build_on_subclass(oracle, state) if wide else self._expand(oracle, state))
        key = oracle.revealed, _key(state)
        if key not in self.by_state:
            if relaxed := oracle.relax(state, self.budget):
                self.by_state[key] = yield self.visit(*relaxed)
            else:
                self.by_state[key] = self._reuse(oracle, state) or (yield self._expand(oracle, state))
        return self.by_state[key]

    def _build_on_subclass(self, oracle: Oracle, state: State) -> Recursive[_Subtree]:
        """Grow a small part of a large class as a class of its own, whose bitsets are narrow."""
        H = oracle.problem.H
        part = replace(oracle.problem, H=H.restrict([H.names[h] for h in members(state.space)]), offsets=None)
        everyone = State((1 << len(part.H)) - 1, state.depth)
        own = Oracle(part, oracle.settings, revealed=oracle.revealed)
        return _Subtree((yield _TreeBuilder(part, self.budget).visit(own, everyone)).root, None)

    def _leaf(self, state: State) -> _Subtree:
        h = lowest(state.space)
        return _Subtree(self.factory.leaf(h), frozenset([h]))

    def _reuse(self, oracle: Oracle, state: State) -> _Subtree | None:
        if self.by_witness and not oracle.game().hidden and state.space.bit_count() <= 4 * _FEW_WITNESSES:
            space = set(members(state.space))
            for h in space:
                for subtree in self.by_witness.get((state.depth, h), ())[-_LATEST:]:
                    if subtree.witnesses and subtree.witnesses <= space:
                        return subtree
        return None

    def _expand(self, oracle: Oracle, state: State) -> Recursive[_Subtree]:
        self.budget.check()
        game, move = oracle.game(self.budget), oracle.move(state, self.budget)
        x, plan = move.instance, self.factory.plan(game, state.space, move)
        unanswered = frozenset().union(*(edge.labels for edge in plan))
        edges: list[Planned] = []
        below: list[_Subtree] = []
        for edge, child in zip(plan, game.children(state, x, [edge.reply for edge in plan]), strict=True):
            labels = edge.labels & unanswered
            if labels or edge.weight:
                subtree = (yield self.visit(oracle, child)) if child.depth else self._leaf(child)
                if subtree.witnesses and isinstance(game.menu(x), LabelMenu):
                    codes, cells = game.table.codes, game.table.cells
                    labels |= unanswered.difference(*[cells[codes.item(h, x)] for h in subtree.witnesses])
                unanswered -= labels
                edges.append(Planned(edge.reply, labels, edge.weight))
                below.append(subtree)
        known = [subtree.witnesses for subtree in below if subtree.witnesses]
        witnesses = frozenset().union(*known)
        few = len(known) == len(below) and len(witnesses) <= _FEW_WITNESSES
        grown = _Subtree(self.factory.node(x, edges, [subtree.root for subtree in below]), witnesses if few else None)
        if few and not game.hidden and not game.disjoint:
            self.by_witness.setdefault((state.depth, min(witnesses)), []).append(grown)
        return grown


def _key(state: State) -> object:
    """A wide bitset for each node would take far more memory than the tree."""
    if state.space.bit_length() <= 512:
        return state
    digest = blake2b(digest_size=24)
    for level in state.levels:
        digest.update(level.to_bytes((state.space.bit_length() + 7) // 8, "little"))
    return digest.digest(), len(state.owed), state.depth, state.rounds


def build_tree(oracle: Oracle, root: State, budget: Budget) -> Node:
    """The tree of a state that shatters."""
    return unwind(_TreeBuilder(oracle.problem, budget).visit(oracle, root)).root

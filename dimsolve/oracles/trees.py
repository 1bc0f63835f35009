"""From an engine's moves to a tree, in Python: for sat, cpsat and MSdim.

A subtree depends only on its witnesses, which are often few. So it also serves any other version space that holds
them, and answers any prediction that none of them allows. That keeps trees over many labels small.
"""

from collections.abc import Sequence
from fractions import Fraction
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.game import Game, Move, State
from dimsolve.games.menus import LabelMenu, Menu
from dimsolve.games.round_table import Reply
from dimsolve.proofs.tree import Edge, Node
from dimsolve.support.bitsets import lowest, members, union
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import SMALL_TREE, Budget
from dimsolve.support.recursion import Recursive, unwind

if TYPE_CHECKING:
    from dimsolve.oracles.table import TableOracle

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
    """The replies that answer these predictions."""
    plan = []
    for reply in replies:
        if answered := frozenset([p for p in waiting if reply.wrong >> menu.stand_in[p] & 1]):
            plan.append(Planned(reply, answered))
            waiting = waiting - answered
    return plan


def make_edges(menu: Menu, plan: Sequence[Planned], children: Sequence[Node]) -> tuple[Edge, ...]:
    """The first edge takes every prediction that the others do not list."""
    table, edges = menu.table, list[Edge]()
    for (reply, answered, weight), child in zip(plan, children, strict=True):
        listed = edges and answered and not table.model.list_size  # a label answers every list that lacks it
        edges.append(Edge(table.named(answered) if listed else None, table.model.shown(reply.feedback), child, weight))
    return tuple(edges)


class NodeFactory:
    """Makes nodes in the user's terms, and only one of any two that are equal."""

    def __init__(self, H: HypothesisClass) -> None:
        self.H, self.nodes = H, dict[object, Node]()

    def leaf(self, h: int) -> Node:
        return self.nodes.get(h) or self.nodes.setdefault(h, Node(witness=self.H.names[h]))

    def plan(self, game: Game, space: int, move: Move) -> list[Planned]:
        """The replies that the node needs. A label that is right for no live hypothesis is answered by any."""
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
    def __init__(self, H: HypothesisClass, memory: int, budget: Budget) -> None:
        self.factory, self.memory, self.budget = NodeFactory(H), memory, budget
        self.poll = budget.counting("building the tree: {:,} nodes")
        self.by_state: dict[object, _Subtree] = {}
        self.by_witness: dict[tuple[int, int], list[_Subtree]] = {}  # by depth and first witness

    def visit(self, oracle: "TableOracle", state: State) -> Recursive[_Subtree]:
        if not state.depth:
            return self._leaf(state)
        game = oracle.game(self.budget)
        if game.disjoint:  # no state occurs twice
            wide = game.hypotheses >= max(_WIDE, 8 * state.space.bit_count()) and state.depth > 5
            return (yield self._build_on_subclass(oracle, state) if wide else self._expand(oracle, state))
        key = oracle.parent_game is None, _key(state)
        if key not in self.by_state:
            if relaxed := oracle.relax(state, self.budget):
                self.by_state[key] = yield self.visit(*relaxed)
            else:
                self.by_state[key] = self._reuse(oracle, state) or (yield self._expand(oracle, state))
        return self.by_state[key]

    def _build_on_subclass(self, oracle: "TableOracle", state: State) -> Recursive[_Subtree]:
        own = oracle.on_subclass(state.space)
        everyone = State((1 << len(own.problem.H)) - 1, state.depth)
        subtree = yield (builder := _TreeBuilder(own.problem.H, self.memory, self.budget)).visit(own, everyone)
        self.memory = builder.memory
        return _Subtree(subtree.root, None)

    def _leaf(self, state: State) -> _Subtree:
        h = lowest(state.space)
        return _Subtree(self.factory.leaf(h), frozenset([h]))

    def _reuse(self, oracle: "TableOracle", state: State) -> _Subtree | None:
        if self.by_witness and not oracle.game().hides_mistakes and state.space.bit_count() <= 4 * _FEW_WITNESSES:
            space = set(members(state.space))
            for h in space:
                for subtree in self.by_witness.get((state.depth, h), ())[-_LATEST:]:
                    if subtree.witnesses and subtree.witnesses <= space:
                        return subtree
        return None

    def _expand(self, oracle: "TableOracle", state: State) -> Recursive[_Subtree]:
        self.poll(len(self.factory.nodes))
        game, move = oracle.game(self.budget), oracle.move(state, self.budget)
        x, plan = move.instance, self.factory.plan(game, state.space, move)
        unanswered = frozenset().union(*(edge.predictions for edge in plan))
        edges: list[Planned] = []
        below: list[_Subtree] = []
        for edge, child in zip(plan, game.children(state, x, [edge.reply for edge in plan]), strict=True):
            labels = edge.predictions & unanswered
            if labels or edge.weight:
                subtree = (yield self.visit(oracle, child)) if child.depth else self._leaf(child)
                if subtree.witnesses and isinstance(menu := game.menu(x), LabelMenu):
                    cells = union([1 << menu.palette.index(game.table.codes.item(h, x)) for h in subtree.witnesses])
                    labels |= {p for p in unanswered if not menu.table.right[p] & cells}
                unanswered -= labels
                edges.append(Planned(edge.reply, labels, edge.weight))
                below.append(subtree)
        self.memory -= _NODE_BYTES * (1 + len(edges))
        if self.memory < 0:
            raise LimitReached("memory", "the tree would not fit in the memory limit")
        known = [subtree.witnesses for subtree in below if subtree.witnesses]
        witnesses = frozenset().union(*known)
        few = len(known) == len(below) and len(witnesses) <= _FEW_WITNESSES
        grown = _Subtree(
            self.factory.node(game, x, edges, [subtree.root for subtree in below]), witnesses if few else None
        )
        if few and not game.hides_mistakes and not game.disjoint and not game.facts.lies:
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


def build_tree(oracle: "TableOracle", root: State, budget: Budget) -> Node:
    """The tree of a state that shatters."""
    return unwind(
        _TreeBuilder(oracle.problem.H, max(oracle.settings.memory, SMALL_TREE), budget).visit(oracle, root)
    ).root

"""From an engine's moves to a tree."""

from collections.abc import Hashable
from hashlib import blake2b

from dimsolve.bitsets import lowest
from dimsolve.certificates.tree import Edge, Node
from dimsolve.games.game import Game, Move, State
from dimsolve.games.menus import Reply, Shown
from dimsolve.games.models import Problem
from dimsolve.limits import Budget
from dimsolve.oracle import Oracle
from dimsolve.recursion import Recursive, unwind


class Nursery:
    """Makes nodes in the user's terms, and only one of any two that are equal."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.nodes: dict[object, Node] = {}
        self.sets: dict[frozenset[int], frozenset[Hashable]] = {}

    def leaf(self, state: State) -> Node:
        h = lowest(state.space)
        return self.nodes.setdefault(h, Node(witness=self.problem.H.names[h]))

    def plan(self, game: Game, state: State, move: Move) -> dict[Reply, frozenset[int] | None]:
        """The replies that the node needs, each with the labels that it answers (None for all others)."""
        if move.weights is not None:
            return dict.fromkeys(move.replies)
        menu = game.menu(move.instance)
        # A label that no live hypothesis allows is answered by any reply.
        rights = zip(menu.right, game.rows(move.instance, menu.right.values()), strict=True)
        live = [label for label, rows in rights if rows & state.space]
        answered: dict[Reply, list[int]] = {}
        for reply in menu.minimal_cover(move.replies):
            if labels := [label for label in live if reply.wrong >> menu.stand_in[label] & 1]:
                answered[reply] = labels
                live = [label for label in live if not reply.wrong >> menu.stand_in[label] & 1]
        return {reply: frozenset(labels) if i else None for i, (reply, labels) in enumerate(answered.items())}

    def node(self, move: Move, plan: dict[Reply, frozenset[int] | None], children: list[Node]) -> Node:
        weights = move.weights or [None] * len(plan)
        edges = tuple(
            Edge(None if labels is None else self._set(labels), self._shown(reply.shown), child, weight)
            for (reply, labels), child, weight in zip(plan.items(), children, weights, strict=True)
        )
        return self.nodes.setdefault((move.instance, edges), Node(self.problem.H.instances[move.instance], edges))

    def _shown(self, shown: Shown) -> Hashable:
        return self.problem.labels[shown] if isinstance(shown, int) else self._set(shown)

    def _set(self, labels: frozenset[int]) -> frozenset[Hashable]:
        if labels not in self.sets:
            self.sets[labels] = frozenset(self.problem.labels[y] for y in labels)
        return self.sets[labels]


def _key(state: State) -> object:
    """A wide bitset for each node would take far more memory than the tree."""
    if state.space.bit_length() <= 512:
        return state
    digest = blake2b(digest_size=24)
    for level in state.levels:
        digest.update(level.to_bytes((state.space.bit_length() + 7) // 8, "little"))
    return digest.digest(), len(state.owed), state.depth, state.rounds


def grow(oracle: Oracle, root: State, budget: Budget) -> Node:
    """The tree of a state that shatters."""
    nursery = Nursery(oracle.problem)
    grown: dict[object, Node] = {}

    def visit(oracle: Oracle, state: State) -> Recursive[Node]:
        if not state.depth:
            return nursery.leaf(state)
        key = oracle.revealed, _key(state)
        if key not in grown:
            budget.check()
            if relaxed := oracle.relax(state, budget):
                grown[key] = yield visit(*relaxed)
            else:
                game, move = oracle.game(budget), oracle.move(state, budget)
                plan, children = nursery.plan(game, state, move), []
                for child in game.children(state, move.instance, list(plan)):
                    children.append((yield visit(oracle, child)))
                grown[key] = nursery.node(move, plan, children)
        return grown[key]

    return unwind(visit(oracle, root))

"""Every history of a game as a tree in arrays, and a learner who keeps one distribution for each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from dimsolve.encodings.solvers.automorphisms import Permutation
from dimsolve.quantities.randomized.arrays import Arrays
from dimsolve.quantities.randomized.plans import LearnerPlan, Turn
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget

Rationals = NDArray[np.object_]
Indices = NDArray[np.intp]

Frees = Literal["agreed", "seen", None]

ZERO: Any = fmpq(0)  # NumPy's types do not allow for its use as an array
ONE: Any = fmpq(1)
_LEVEL_BYTES = 1000
_MOST_COST = 30_000  # within 16 bits; only a tree with a single branch gets so deep
_CHUNK = 50_000  # entries between two polls


class HistoryTree:
    """Its nodes are numbered level by level. A branch is an edge of the learner's, or a move of a stream.

    `costs[n, h]` is the least cost of h so far, and a node has a live hypothesis. An instance is *free* at a node if
    the learner can predict there without risk and ignore the round, so it has no branches. By `frees`, those are the
    instances at which the live hypotheses are "agreed", or those "seen" already, or none.
    """

    def __init__(
        self,
        arrays: Arrays,
        of_streams: bool,
        depth: int,
        frees: Frees,
        node_bytes: int,
        budget: Budget,
    ) -> None:
        self.arrays, game = arrays, arrays.game
        at, added = (arrays.move_at, arrays.costs) if of_streams else (arrays.edge_at, arrays.edge_costs)
        node_bytes += 40 + 6 * game.size + 2 * len(game.columns)
        # risky[h, a]: whether action a can be a mistake if h is the target
        self.risky = np.zeros((game.size, len(arrays.action_at)), np.float32)
        for m, (wrong, actions) in enumerate(zip(arrays.wrong, arrays.action, strict=True)):
            budget.check()
            self.risky[np.ix_(arrays.costs[m] == 0, actions[wrong])] = 1
        self.starts, self.is_whole, self.bytes = [0, 1], False, 0  # it is whole if no history goes on past it
        parent, branch, costs = [np.zeros(1, np.intp)], [np.zeros(1, np.intp)], [np.zeros((1, game.size), np.int16)]
        free, children = [np.zeros((1, len(game.columns)), np.bool_)], list[NDArray[np.int32]]()
        while True:
            if frees == "agreed":
                free[-1] = np.logical_or.reduceat(self.safe(costs[-1]), arrays.first_action[:-1], axis=1)
            is_last = len(children) == depth
            if is_last and (of_streams or game.regret):
                break
            budget.check()
            self._hold((self.starts[-1] - self.starts[-2]) * len(at) * (2 if is_last else 10))
            opened = ~free[-1][:, at]
            for b in range(len(at)) if not game.regret else ():
                budget.check()
                opened[:, b] &= (costs[-1] + added[b]).min(axis=1) <= game.most
            self.is_whole = not opened.any()
            if self.is_whole or is_last:
                break
            self.starts.append(self.starts[-1] + (count := int(opened.sum())))
            self._hold(count * node_bytes + _LEVEL_BYTES)
            nodes, branches = np.nonzero(opened)
            children.append(np.full(opened.shape, -1, np.int32))
            children[-1][nodes, branches] = np.arange(*self.starts[-2:])
            parent.append(nodes + self.starts[-3])
            branch.append(branches)
            costs.append(np.minimum(costs[-1][nodes] + added[branches], _MOST_COST))
            free.append(free[-1][nodes])
            free[-1][np.arange(len(nodes)), at[branches]] = frees == "seen"
        self.parent, self.branch = np.concatenate(parent), np.concatenate(branch)
        self.costs, self.free = np.concatenate(costs), np.concatenate(free)
        self._children = np.concatenate([*children, np.full((1, len(at)), -1, np.int32)])
        self.size = self.starts[-1]

    def _hold(self, size: int) -> None:
        self.bytes += size
        if self.bytes > self.arrays.game.memory:
            raise LimitReached("memory")

    def safe(self, costs: NDArray[np.int16]) -> NDArray[np.bool_]:
        """The actions that are right for every hypothesis without a cost."""
        return np.asarray((costs == 0) @ self.risky == 0)

    def child(self, nodes: Any, branches: Any) -> Any:
        """−1 if there is none."""
        return self._children[np.minimum(nodes, len(self._children) - 1), branches]

    def chunks(self, width: int, budget: Budget, backwards: bool = False) -> Iterator[slice]:
        """Runs of nodes within a level, short enough to poll between them if each has `width` fractions."""
        step = 1 + _CHUNK // width
        runs = [
            slice(at, min(at + step, end)) for start, end in pairwise(self.starts) for at in range(start, end, step)
        ]
        for run in reversed(runs) if backwards else runs:
            budget.check()
            yield run

    def images(self, branches: Permutation) -> Permutation:
        """Of the nodes, under a symmetry that permutes the branches so."""
        images = np.zeros(self.size, np.intp)
        for start, end in pairwise(self.starts[1:]):
            images[start:end] = self.child(images[self.parent[start:end]], branches[self.branch[start:end]])
        return images

    def least_risk(self, risks: Rationals, budget: Budget) -> fmpq:
        """The loss of the best reply, if `risks[n, a]` is the chance of a mistake by a at n. It changes `risks`."""
        arrays, later = self.arrays, np.full(self.size, ZERO)
        for nodes in self.chunks(len(arrays.action_at), budget, backwards=True):
            totals = np.minimum.reduceat(risks[nodes], arrays.first_action[:-1], axis=1).sum(axis=1) + later[nodes]
            if nodes.start and arrays.blind:
                np.add.at(later, self.parent[nodes], totals)
            elif nodes.start:
                np.add.at(risks, (self.parent[nodes], arrays.edge_action[self.branch[nodes]]), totals)
        return totals[0]  # type: ignore[no-any-return]

    def behaviour(self, weights: NDArray[Any], budget: Budget) -> NDArray[Any]:
        """The chance of each action at each node. With no weights, it guesses as most of the best hypotheses do."""
        arrays, chances = self.arrays, weights.copy()
        starts, one = arrays.first_action[:-1], ONE if weights.dtype == object else 1.0
        for nodes in self.chunks(len(arrays.action_at), budget):
            risks = (self.costs[nodes] == self.costs[nodes].min(axis=1, keepdims=True)) @ self.risky
            guesses = risks == np.minimum.reduceat(risks, starts, axis=1)[:, arrays.action_at]
            given = np.logical_or.reduceat(weights[nodes].astype(np.bool_), starts, axis=1)[:, arrays.action_at]
            filled = np.where(guesses & ~given, one, weights[nodes])
            chances[nodes] = filled / np.add.reduceat(filled, starts, axis=1)[:, arrays.action_at]
        return chances


def paired(first: Permutation, second: Permutation) -> Permutation:
    """The permutation of the pairs, numbered row by row."""
    return (first[:, None] * len(second) + second).ravel()


def spread(values: dict[int, fmpq], size: int) -> Rationals:
    found = np.full(size, ZERO)
    found[list(values)] = list(values.values())
    return found


@dataclass(frozen=True, eq=False)
class TreeLearner(LearnerPlan):
    tree: HistoryTree
    chances: Rationals
    rounds: int | None
    start: int = 0

    def turn(self, node: int, x: int, budget: Budget) -> Turn:
        tree, arrays = self.tree, self.tree.arrays
        actions, first = slice(*arrays.first_action[x : x + 2]), arrays.first_move[x]
        if tree.free[node, x]:
            live = tree.costs[node] == 0
            return Turn(
                {int(tree.safe(tree.costs[node])[actions].argmax()): ONE},
                lambda p, move: node if (arrays.edge_costs[arrays.edge[first + move, p], live] == 0).any() else None,
            )

        def after(p: int, move: int) -> int | None:
            return child if (child := int(tree.child(node, arrays.edge[first + move, p]))) >= 0 else None

        return Turn({p: chance for p, chance in enumerate(self.chances[node, actions]) if chance}, after)

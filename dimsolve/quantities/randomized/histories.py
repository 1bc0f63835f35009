"""Every history of a game as a tree in arrays, and a learner who keeps one distribution for each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from dimsolve.encodings.solvers.automorphisms import Permutation
from dimsolve.quantities.randomized.arrays import Arrays
from dimsolve.quantities.randomized.game import CostArray
from dimsolve.quantities.randomized.plans import LearnerPlan, Turn
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

Rationals = NDArray[np.object_]
Indices = NDArray[np.intp]

Frees = Literal["agreed", "seen", None]

ZERO: Any = fmpq(0)  # NumPy's types do not allow for its use as an array
ONE: Any = fmpq(1)
_LEVEL_BYTES = 1000
_MOST_COST = 30_000  # within 16 bits; only a tree with a single branch gets so deep
_CHUNK = 50_000  # entries between two polls


class _Level(NamedTuple):
    """The nodes at one depth. Each array has a row for each."""

    parent: Indices
    branch: Indices  # that leads to the node
    costs: CostArray
    free: NDArray[np.bool_]


def _risky_actions(arrays: Arrays, timer: Timer) -> NDArray[np.float32]:
    """Return 1 for each target and action that can be a mistake for it, in floats for fast products."""
    risky = np.zeros((arrays.game.size, len(arrays.action_at)), np.float32)
    for move, costs in enumerate(arrays.costs):
        timer.check()
        risky[np.ix_(costs == 0, arrays.wrong_actions(move))] = 1
    return risky


class HistoryTree:
    """Its nodes are numbered level by level. A branch is an edge of the learner's, or a move of a stream.

    `costs[n, h]` is the least cost of h so far, and a node has a live hypothesis. An instance is *free* at a node if
    the learner can predict there without risk and ignore the round, so it has no branches. By `frees`, those are the
    instances at which the live hypotheses are "agreed", or those "seen" already, or none.
    """

    def __init__(
        self, arrays: Arrays, depth: int, frees: Frees, node_bytes: int, timer: Timer, *, of_streams: bool = False
    ) -> None:
        game = arrays.game
        self.arrays = arrays
        self.risky = _risky_actions(arrays, timer)
        self.starts = [0, 1]  # of the levels, and then the end of the last
        self.is_whole = False  # whether no history goes on past the tree
        self.bytes = 0
        self._branch_at = arrays.move_at if of_streams else arrays.edge_at
        self._branch_costs = arrays.costs if of_streams else arrays.edge_costs
        node_bytes += 40 + 3 * arrays.costs.itemsize * game.size + 2 * len(game.columns)
        root = np.zeros(1, np.intp)
        level = _Level(
            root, root, np.zeros((1, game.size), arrays.costs.dtype), np.zeros((1, len(game.columns)), np.bool_)
        )
        levels = [level]
        children: list[NDArray[np.int32]] = []  # of each level but the last, by node and branch
        while True:
            if frees == "agreed":
                level.free[:] = np.logical_or.reduceat(self.safe(level.costs), arrays.first_action[:-1], axis=1)
            is_last = len(children) == depth
            if is_last and (of_streams or game.regret):
                break
            # The last level's branches are found only to learn whether the tree is whole.
            timer.check()
            self._hold(len(level.costs) * len(self._branch_at) * (2 if is_last else 10))
            opened = self._open_branches(level, timer)
            self.is_whole = not opened.any()
            if self.is_whole or is_last:
                break
            count = int(opened.sum())
            self._hold(count * node_bytes + _LEVEL_BYTES)
            first_parent, first_child = self.starts[-2:]
            self.starts.append(first_child + count)
            children.append(np.full(opened.shape, -1, np.int32))
            children[-1][opened] = np.arange(first_child, first_child + count)
            level = self._next_level(level, first_parent, opened, frees)
            levels.append(level)
        self.parent, self.branch, self.costs, self.free = map(np.concatenate, zip(*levels, strict=True))
        self._children = np.concatenate([*children, np.full((1, len(self._branch_at)), -1, np.int32)])
        self.size = self.starts[-1]

    def _open_branches(self, level: _Level, timer: Timer) -> NDArray[np.bool_]:
        """Return, by node and branch, whether the instance is not free and a hypothesis stays alive."""
        game = self.arrays.game
        opened: NDArray[np.bool_] = ~level.free[:, self._branch_at]
        if not game.regret:
            for branch, added in enumerate(self._branch_costs):
                timer.check()
                opened[:, branch] &= (level.costs + added).min(axis=1) <= game.most_cost
        return opened

    def _next_level(self, level: _Level, first_parent: int, opened: NDArray[np.bool_], frees: Frees) -> _Level:
        parents, branches = np.nonzero(opened)
        costs = level.costs[parents] + self._branch_costs[branches]
        if costs.itemsize == 2:
            costs = np.minimum(costs, _MOST_COST)
        free = level.free[parents]
        if frees == "seen":
            free[np.arange(len(parents)), self._branch_at[branches]] = True
        return _Level(first_parent + parents, branches, costs, free)

    def _hold(self, size: int) -> None:
        self.bytes += size
        if self.bytes > self.arrays.game.memory:
            raise LimitReached("memory")

    def safe(self, costs: CostArray) -> NDArray[np.bool_]:
        """Return the actions that are right for every hypothesis without a cost."""
        return np.asarray((costs == 0) @ self.risky == 0)

    def child(self, nodes: Any, branches: Any) -> Any:
        """Return the child of each node along its branch, or −1 if there is none."""
        return self._children[np.minimum(nodes, len(self._children) - 1), branches]

    def chunks(self, width: int, timer: Timer, backwards: bool = False) -> Iterator[slice]:
        """Yield runs of nodes within a level, short enough to poll between them if each has `width` fractions."""
        step = 1 + _CHUNK // width
        runs = [
            slice(at, min(at + step, end)) for start, end in pairwise(self.starts) for at in range(start, end, step)
        ]
        if backwards:
            runs.reverse()
        for run in runs:
            timer.check()
            yield run

    def images(self, branches: Permutation) -> Permutation:
        """Return the images of the nodes, under a symmetry that permutes the branches so."""
        images = np.zeros(self.size, np.intp)
        for start, end in pairwise(self.starts[1:]):
            images[start:end] = self.child(images[self.parent[start:end]], branches[self.branch[start:end]])
        return images

    def least_risk(self, risks: Rationals, timer: Timer) -> fmpq:
        """Return the loss of the best reply, if `risks[n, a]` is the mean loss of a at n. Change `risks`."""
        arrays = self.arrays
        later = np.full(self.size, ZERO)  # in a blind game, the loss below each node, which no action changes
        for nodes in self.chunks(len(arrays.action_at), timer, backwards=True):
            totals = np.minimum.reduceat(risks[nodes], arrays.first_action[:-1], axis=1).sum(axis=1) + later[nodes]
            if nodes.start == 0:
                break
            if arrays.blind:
                np.add.at(later, self.parent[nodes], totals)
            else:
                np.add.at(risks, (self.parent[nodes], arrays.edge_action[self.branch[nodes]]), totals)
        return totals[0]  # type: ignore[no-any-return]

    def behaviour(self, weights: NDArray[Any], timer: Timer) -> NDArray[Any]:
        """Return the chance of each action at each node. Without weights, guess as most of the best hypotheses do."""
        arrays = self.arrays
        starts = arrays.first_action[:-1]
        one = ONE if weights.dtype == object else 1.0
        chances = weights.copy()
        for nodes in self.chunks(len(arrays.action_at), timer):
            is_best = self.costs[nodes] == self.costs[nodes].min(axis=1, keepdims=True)
            risks = is_best @ self.risky
            guesses = risks == np.minimum.reduceat(risks, starts, axis=1)[:, arrays.action_at]
            given = np.logical_or.reduceat(weights[nodes].astype(np.bool_), starts, axis=1)[:, arrays.action_at]
            filled = np.where(guesses & ~given, one, weights[nodes])
            chances[nodes] = filled / np.add.reduceat(filled, starts, axis=1)[:, arrays.action_at]
        return chances


def paired(first: Permutation, second: Permutation) -> Permutation:
    """Return the permutation of the pairs, numbered row by row."""
    return (first[:, None] * len(second) + second).ravel()


def spread(values: dict[int, fmpq], size: int) -> Rationals:
    """Return an array with these values at their positions, and 0 elsewhere."""
    found = np.full(size, ZERO)
    found[list(values)] = list(values.values())
    return found


@dataclass(frozen=True, eq=False)
class TreeLearner(LearnerPlan):
    tree: HistoryTree
    chances: Rationals
    rounds: int | None
    start: int = 0

    def turn(self, node: int, x: int, timer: Timer) -> Turn:
        tree, arrays = self.tree, self.tree.arrays
        actions = arrays.actions_of(x)

        def edge(p: int, move: int) -> Any:
            return arrays.edge[arrays.first_move[x] + move, p]

        def stay(p: int, move: int) -> int | None:
            is_explained = (arrays.edge_costs[edge(p, move), tree.costs[node] == 0] == 0).any()
            return node if is_explained else None

        def go_down(p: int, move: int) -> int | None:
            child = int(tree.child(node, edge(p, move)))
            return child if child >= 0 else None

        if tree.free[node, x]:
            first_safe = int(tree.safe(tree.costs[node])[actions].argmax())
            return Turn({first_safe: ONE}, stay)
        return Turn({p: chance for p, chance in enumerate(self.chances[node, actions]) if chance}, go_down)

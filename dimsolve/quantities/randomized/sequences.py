"""Games whose feedback depends on the prediction: the sequence form, with rows added as they are violated.

The learner's variable for an action at a history is the product of its own chances on the way there. Its loss on a
stream that is fixed in advance is then linear, and each orbit of streams is a row.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from dimsolve.encodings.solvers.automorphisms import orbits
from dimsolve.encodings.solvers.elimination import Row
from dimsolve.encodings.solvers.linear import Point
from dimsolve.quantities.randomized.arrays import Arrays
from dimsolve.quantities.randomized.histories import ONE, ZERO, Frees, HistoryTree, Indices, Rationals
from dimsolve.quantities.randomized.plans import PlannedMove, Streams
from dimsolve.quantities.randomized.programs import FRACTION_BYTES, HistoryProgram
from dimsolve.support.limits import Budget

_MEETINGS = 200_000  # of a stream and an action, between two polls
_FEWEST_ROWS = 200
_TOLERANCE = 1e-9


class SequenceProgram(HistoryProgram):
    def __init__(self, arrays: Arrays, rounds: int, budget: Budget) -> None:
        game = arrays.game
        frees: Frees = "seen" if game.settles else None
        tree = HistoryTree(arrays, False, rounds - 1, frees, 4 * FRACTION_BYTES * len(arrays.action_at), budget)
        self.streams = streams = HistoryTree(arrays, True, rounds, frees, FRACTION_BYTES, budget)
        super().__init__(tree, rounds, budget)
        self.orbit = orbits(streams.size, (streams.images(symmetry.moves) for symmetry, _ in self.symmetries), budget)
        # A stream that can go on is no worse for the learner than one that does.
        self.ends = np.flatnonzero(np.bincount(streams.parent[1:], minlength=streams.size) == 0)
        self.leaves = self.ends[np.unique(self.orbit[self.ends], return_index=True)[1]]
        self.gains = (rounds - streams.costs[self.leaves].min(axis=1).astype(int)) * game.regret
        self.listed: dict[int, int] = {}  # the leaf of each row that is a stream's
        self.constrained: set[int] = set()  # the variables whose instance has its row

    def meetings(
        self, leaves: Indices, played: NDArray[np.bool_] | None, budget: Budget
    ) -> Iterator[tuple[Indices, Indices, Indices, NDArray[np.bool_]]]:
        """The actions that may be `played` on some streams: the stream, the node, the action, and if it is wrong."""
        arrays, streams, depth = self.arrays, self.streams, len(self.streams.starts) - 2
        step = max(1, _MEETINGS // arrays.action.shape[1] ** depth)
        for first in range(0, len(leaves), step):
            below = leaves[first : first + step].copy()
            paths = np.full((depth, len(below)), -1)
            for t in reversed(range(depth)):
                deep = below >= streams.starts[t + 1]
                paths[t, deep], below[deep] = streams.branch[below[deep]], streams.parent[below[deep]]
            which, nodes = np.arange(len(below)), np.zeros(len(below), np.intp)
            for moves in paths:
                budget.check()
                actions = arrays.action[moves[which]]
                able = (actions >= 0) & (moves[which] >= 0)[:, None]
                i, p = np.nonzero(able if played is None else able & played[nodes[:, None], actions])
                which, nodes = which[i], nodes[i]
                yield first + which, nodes, actions[i, p], arrays.wrong[moves[which], p]
                nodes = self.tree.child(nodes, arrays.edge[moves[which], p])

    def payoffs(self, chances: NDArray[Any], budget: Budget) -> NDArray[Any]:
        """Of each leaf, in floats or rationals as the chances are."""
        tree, plan = self.tree, chances.copy()
        for run in tree.chunks(plan.shape[1], budget):
            if run.start:
                plan[run] *= plan[tree.parent[run], self.arrays.edge_action[tree.branch[run]]][:, None]
        totals: NDArray[Any] = self.gains.astype(plan.dtype)
        for which, nodes, actions, wrong in self.meetings(self.leaves, plan.astype(np.bool_), budget):
            np.add.at(totals, which[wrong], plan[nodes[wrong], actions[wrong]])
        return totals

    def estimate(self, budget: Budget) -> Point | None:
        point, waiting = Point({}, {}), np.ones(len(self.leaves), np.bool_)
        while True:
            weights = np.zeros(self.variables.max() + 1)
            weights[list(point.primal)] = list(map(float, point.primal.values()))
            excess = self.payoffs(self.tree.behaviour(weights[self.variables], budget), budget) - weights[0]
            violated = np.flatnonzero(waiting & ((excess > _TOLERANCE) | waiting.all()))
            if not len(violated):
                return point
            chosen = violated[np.argsort(-excess[violated], kind="stable")[: max(_FEWEST_ROWS, len(self.listed) // 2)]]
            waiting[chosen] = False
            self.program.add(self._rows(chosen, budget), budget)
            budget.report(f"rows for {len(self.listed):,} of {len(self.leaves):,} streams")
            if (found := self.program.estimate(budget)) is None:
                return None
            point = found

    def _rows(self, chosen: Indices, budget: Budget) -> Iterator[tuple[Row, int]]:
        arrays, tree = self.arrays, self.tree
        rows: list[Counter[int]] = [Counter({0: 1}) for _ in chosen]
        for which, nodes, actions, wrong in self.meetings(self.leaves[chosen], None, budget):
            variables = self.variables[nodes, actions]
            for i, j in zip(which[wrong].tolist(), variables[wrong].tolist(), strict=True):
                rows[i][j] -= 1
            for j, at in zip(*(side.tolist() for side in np.unique(variables, return_index=True)), strict=True):
                if j not in self.constrained:
                    row = self.choice_row(node := nodes[at], arrays.action_at[actions[at]])
                    self.constrained.update(row)
                    if node:
                        row[int(self.variables[tree.parent[node], arrays.edge_action[tree.branch[node]]])] = -1
                    yield row, int(node == 0)
        for row, i in zip(rows, chosen.tolist(), strict=True):
            self.listed[len(self.program.rows)] = int(self.leaves[i])
            yield row, int(self.gains[i])

    def conceded(self, chances: Rationals, budget: Budget) -> fmpq:
        return fmpq(self.payoffs(chances, budget).max())

    def forced(self, dual: dict[int, fmpq], is_rough: bool, budget: Budget) -> tuple[fmpq, Streams]:
        by_orbit = {int(self.orbit[self.listed[i]]): weight for i, weight in dual.items() if i in self.listed}
        by_orbit = by_orbit or {int(self.orbit[self.leaves[0]]): ONE}
        leaves = self.ends[np.isin(self.orbit[self.ends], list(by_orbit))]
        sizes, total = np.bincount(self.orbit[leaves]), sum(by_orbit.values())
        chances = np.array([by_orbit[orbit] / total / int(sizes[orbit]) for orbit in self.orbit[leaves].tolist()])
        risks = np.full(self.variables.shape, ZERO)
        for which, nodes, actions, wrong in self.meetings(leaves, None, budget):
            np.add.at(risks, (nodes[wrong], actions[wrong]), chances[which[wrong]])
        gains = (self.rounds - self.streams.costs[leaves].min(axis=1).astype(int)) * self.game.regret
        flows: dict[int, dict[int, fmpq]] = defaultdict(dict)
        for node, chance in zip(leaves.tolist(), chances, strict=True):
            budget.check()
            while node:
                below = flows[parent := int(self.streams.parent[node])]
                below[node], node = below.get(node, ZERO) + chance, parent
        steps = {
            parent: [
                PlannedMove(flow, *self.arrays.place(self.streams.branch[node]), node) for node, flow in below.items()
            ]
            for parent, below in flows.items()
        }
        return (chances * gains.astype(object)).sum() + self.tree.least_risk(risks, budget), Streams(steps)

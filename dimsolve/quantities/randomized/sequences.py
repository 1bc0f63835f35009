"""Games whose feedback depends on the prediction: the sequence form, with rows added as they are violated.

The learner's variable for an action at a history is the product of its own chances on the way there. Its loss on a
stream that is fixed in advance is then linear, and each orbit of streams is a row.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from dimsolve.encodings.solvers.automorphisms import orbits
from dimsolve.encodings.solvers.elimination import Coefficients
from dimsolve.encodings.solvers.linear import Point
from dimsolve.quantities.randomized.arrays import Arrays
from dimsolve.quantities.randomized.histories import ONE, ZERO, Frees, HistoryTree, Indices, Rationals
from dimsolve.quantities.randomized.plans import PlannedMove, Streams
from dimsolve.quantities.randomized.programs import FRACTION_BYTES, HistoryProgram
from dimsolve.support.limits import Timer

_MEETINGS = 200_000  # of a stream and an action, between two polls
_FEWEST_ROWS = 200
_TOLERANCE = 1e-9


class _Meetings(NamedTuple):
    """Actions that a learner may take in one round of some streams. The arrays have an entry for each."""

    streams: Indices  # positions in the streams that were asked about
    nodes: Indices  # of the learner's tree
    actions: Indices
    losses: NDArray[np.int64]


class SequenceProgram(HistoryProgram):
    """A stream is a node of the tree `streams`. `ends` are those that cannot go on, and `leaves` one of each orbit."""

    def __init__(self, arrays: Arrays, rounds: int, timer: Timer) -> None:
        frees: Frees = "seen" if arrays.game.settles else None
        tree = HistoryTree(arrays, rounds - 1, frees, 4 * FRACTION_BYTES * len(arrays.action_at), timer)
        streams = self.streams = HistoryTree(arrays, rounds, frees, FRACTION_BYTES, timer, of_streams=True)
        super().__init__(tree, rounds, timer)
        self.orbit = orbits(streams.size, (streams.images(symmetry.moves) for symmetry, _ in self.symmetries), timer)
        # A stream that can go on is no worse for the learner than one that does.
        self.ends = np.flatnonzero(np.bincount(streams.parent[1:], minlength=streams.size) == 0)
        _, first_of_orbits = np.unique(self.orbit[self.ends], return_index=True)
        self.leaves = self.ends[first_of_orbits]
        self.gains = self._gains(self.leaves)
        self.listed: dict[int, int] = {}  # the leaf of each row that is a stream's
        self.constrained: set[int] = set()  # the variables whose instance has its row

    def _gains(self, ends: Indices) -> NDArray[np.int_]:
        """Return what each stream pays beside the learner's mistakes."""
        if not self.game.regret:
            return np.zeros(len(ends), int)
        best_losses: NDArray[np.int_] = self.streams.costs[ends].min(axis=1).astype(int)
        return self.rounds * self.game.heaviest - best_losses

    def _moves_by_round(self, ends: Indices) -> NDArray[np.int_]:
        """Return the move of each stream in each round, or −1 after its end."""
        streams = self.streams
        depth = len(streams.starts) - 2
        moves = np.full((depth, len(ends)), -1)
        nodes = ends.copy()
        for t in reversed(range(depth)):
            is_deeper = nodes >= streams.starts[t + 1]
            moves[t, is_deeper] = streams.branch[nodes[is_deeper]]
            nodes[is_deeper] = streams.parent[nodes[is_deeper]]
        return moves

    def meetings(self, ends: Indices, played: NDArray[np.bool_] | None, timer: Timer) -> Iterator[_Meetings]:
        """Follow the learner along some streams, through every action or only those that are `played` at a node."""
        arrays = self.arrays
        depth = len(self.streams.starts) - 2
        batch_size = max(1, _MEETINGS // arrays.action.shape[1] ** depth)
        for first in range(0, len(ends), batch_size):
            batch = ends[first : first + batch_size]
            # An entry for each stream and each node that the learner may have reached on it.
            streams = np.arange(len(batch))
            nodes = np.zeros(len(batch), np.intp)
            for moves in self._moves_by_round(batch):
                timer.check()
                actions = arrays.action[moves[streams]]
                is_possible = (actions >= 0) & (moves[streams] >= 0)[:, None]
                if played is not None:
                    is_possible &= played[nodes[:, None], actions]
                entries, predictions = np.nonzero(is_possible)
                streams, nodes = streams[entries], nodes[entries]
                losses = arrays.loss[moves[streams], predictions]
                yield _Meetings(first + streams, nodes, actions[entries, predictions], losses)
                nodes = self.tree.child(nodes, arrays.edge[moves[streams], predictions])

    def _last_actions(self, nodes: Any) -> tuple[Any, Any]:
        """Return the parents of some of the learner's nodes, and the actions that it took there."""
        return self.tree.parent[nodes], self.arrays.edge_action[self.tree.branch[nodes]]

    def payoffs(self, chances: NDArray[Any], timer: Timer) -> NDArray[Any]:
        """Return what each leaf wins from a learner, in floats or rationals as its chances are."""
        products = chances.copy()  # of the learner's own chances, up to each action
        for run in self.tree.chunks(products.shape[1], timer):
            if run.start > 0:
                products[run] *= products[self._last_actions(run)][:, None]
        totals: NDArray[Any] = self.gains.astype(products.dtype)
        for streams, nodes, actions, losses in self.meetings(self.leaves, products.astype(np.bool_), timer):
            wrong = losses > 0
            risks = self.arrays.weighted(products[nodes[wrong], actions[wrong]], losses[wrong])
            np.add.at(totals, streams[wrong], risks)
        return totals

    def estimate(self, timer: Timer) -> Point | None:
        point = Point({}, {})
        lacks_row = np.ones(len(self.leaves), np.bool_)
        while True:
            weights = np.zeros(self.variables.max() + 1)
            weights[list(point.primal)] = list(map(float, point.primal.values()))
            chances = self.tree.behaviour(weights[self.variables], timer)
            excess = self.payoffs(chances, timer) - weights[0]
            is_first_pass = lacks_row.all()
            violated = np.flatnonzero(lacks_row if is_first_pass else lacks_row & (excess > _TOLERANCE))
            if not len(violated):
                return point
            worst_first = violated[np.argsort(-excess[violated], kind="stable")]
            chosen = worst_first[: max(_FEWEST_ROWS, len(self.listed) // 2)]
            lacks_row[chosen] = False
            self.program.add(self._rows(chosen, timer), timer)
            timer.report(f"rows for {len(self.listed):,} of {len(self.leaves):,} streams")
            found = self.program.estimate(timer)
            if found is None:
                return None
            point = found

    def _rows(self, chosen: Indices, timer: Timer) -> Iterator[tuple[Coefficients, int]]:
        """Yield the rows of the weights that some leaves meet for the first time, and then those of the leaves."""
        rows: list[Counter[int]] = [Counter({0: 1}) for _ in chosen]
        for streams, nodes, actions, losses in self.meetings(self.leaves[chosen], None, timer):
            variables = self.variables[nodes, actions]
            for stream, variable, loss in np.column_stack([streams, variables, losses])[losses > 0].tolist():
                rows[stream][variable] -= loss
            distinct, first_entries = np.unique(variables, return_index=True)
            for variable, entry in zip(distinct.tolist(), first_entries.tolist(), strict=True):
                if variable not in self.constrained:
                    yield self._weight_row(nodes[entry], self.arrays.action_at[actions[entry]])
        for row, leaf in zip(rows, chosen.tolist(), strict=True):
            self.listed[len(self.program.rows)] = int(self.leaves[leaf])
            yield row, int(self.gains[leaf])

    def _weight_row(self, node: int, x: int) -> tuple[Coefficients, int]:
        """Return the row by which the weights at an instance add up to that of the action before; at the root, to 1."""
        row = self.choice_row(node, x)
        self.constrained.update(row)
        if node == 0:
            return row, 1
        row[int(self.variables[self._last_actions(node)])] = -1
        return row, 0

    def conceded(self, chances: Rationals, timer: Timer) -> fmpq:
        return fmpq(self.payoffs(chances, timer).max())

    def forced(self, dual: dict[int, fmpq], is_rough: bool, timer: Timer) -> tuple[fmpq, Streams]:
        ends, chances = self._drawn_streams(dual)
        risks = np.full(self.variables.shape, ZERO)
        for streams, nodes, actions, losses in self.meetings(ends, None, timer):
            wrong = losses > 0
            np.add.at(
                risks, (nodes[wrong], actions[wrong]), self.arrays.weighted(chances[streams[wrong]], losses[wrong])
            )
        gained = (chances * self._gains(ends).astype(object)).sum()
        plan = self._plan(ends, chances, timer)
        return gained + self.tree.least_risk(risks, timer), plan

    def _drawn_streams(self, dual: dict[int, fmpq]) -> tuple[Indices, Rationals]:
        """Return the adversary's streams and their chances. A row's weight is shared evenly over its orbit."""
        weights = {int(self.orbit[self.listed[row]]): weight for row, weight in dual.items() if row in self.listed}
        if not weights:
            weights = {int(self.orbit[self.leaves[0]]): ONE}
        ends = self.ends[np.isin(self.orbit[self.ends], list(weights))]
        sizes = np.bincount(self.orbit[ends])
        total = sum(weights.values())
        return ends, np.array([weights[orbit] / total / int(sizes[orbit]) for orbit in self.orbit[ends].tolist()])

    def _plan(self, ends: Indices, chances: Rationals, timer: Timer) -> Streams:
        """Return the adversary who draws these streams a round at a time."""
        flows: dict[int, dict[int, fmpq]] = defaultdict(dict)  # the chance of each child of each node
        for node, chance in zip(ends.tolist(), chances, strict=True):
            timer.check()
            while node > 0:
                parent = int(self.streams.parent[node])
                flows[parent][node] = flows[parent].get(node, ZERO) + chance
                node = parent
        steps: dict[int, list[PlannedMove]] = {parent: [] for parent in flows}
        for parent, children in flows.items():
            for child, flow in children.items():
                x, move = self.arrays.place(self.streams.branch[child])
                steps[parent].append(PlannedMove(flow, x, move, child))
        return Streams(steps)

"""Games whose feedback hides the move but does not depend on the prediction: one program over all histories.

Beside the learner's chances, it has a variable for each history and hypothesis: what the adversary can still win if
that one is the target. A *choice* is a target and a move, and there is a row for each history and choice.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from dimsolve.encodings.solvers.elimination import Row
from dimsolve.encodings.solvers.linear import Point, program_bytes
from dimsolve.quantities.randomized.arrays import Arrays, GameSymmetry
from dimsolve.quantities.randomized.histories import ONE, ZERO, HistoryTree, Indices, Rationals, spread
from dimsolve.quantities.randomized.plans import PlannedMove
from dimsolve.quantities.randomized.programs import FRACTION_BYTES, HistoryProgram, round_down
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget


def _choices(arrays: Arrays, budget: Budget) -> tuple[Indices, Indices]:
    """Targets and moves, by target. For regret, a move is left out if another looks the same and pays more."""
    useful = arrays.costs <= arrays.game.most
    for m, edge in enumerate(arrays.edge[:, 0]) if arrays.game.regret else ():
        budget.check()
        for other in np.flatnonzero(arrays.edge[:, 0] == edge):
            losses = (arrays.wrong[other].astype(int) - arrays.wrong[m])[arrays.action[m] >= 0]
            margins = arrays.costs[m] - arrays.costs[other]
            useful[m] &= (margins + losses.min() < 0) | (margins + losses.max() == 0)
    targets, moves = np.nonzero(useful.T)
    return targets, moves


class HiddenProgram(HistoryProgram):
    def __init__(self, arrays: Arrays, rounds: int, budget: Budget) -> None:
        game = arrays.game
        self.target, self.move = _choices(arrays, budget)
        self.edge, self.at = arrays.edge[self.move, 0], arrays.move_at[self.move]
        self.gain = (1 - arrays.costs[self.move, self.target].astype(int)) * game.regret
        self.width = len(self.move) + len(arrays.action_at) + game.size
        tree = HistoryTree(
            arrays, False, rounds - 1, None if game.regret else "agreed", FRACTION_BYTES * self.width, budget
        )
        super().__init__(tree, rounds, budget)
        # Whether a choice is open at a node.
        self.open = (tree.costs[:, self.target] <= game.most) & ~tree.free[:, self.at]
        self.row_orbits = self.orbits(len(self.move), self._choice_images, budget)
        self.rows = np.unique(self.row_orbits[self.open], return_index=True)[1]
        if program_bytes(len(self.rows), len(self.rows) * (2 + arrays.action.shape[1])) > game.memory:
            raise LimitReached("memory")

    def _choice_images(self, symmetry: GameSymmetry) -> Indices:
        size = len(self.arrays.move_at)
        images = symmetry.hypotheses[self.target] * size + symmetry.moves[self.move]
        return np.searchsorted(self.target * size + self.move, images)

    def estimate(self, budget: Budget) -> Point | None:
        budget.report(f"a program of {len(self.rows):,} rows")
        self.program.add(self._rows(budget), budget)
        return self.program.estimate(budget)

    def _rows(self, budget: Budget) -> Iterator[tuple[Row, int]]:
        arrays, instances = self.arrays, {}
        stakes = self.orbits(self.game.size, lambda symmetry: symmetry.hypotheses, budget) + self.variables.max() + 1
        stakes[0] = 0
        nodes, choices = (side[self.rows] for side in np.nonzero(self.open))
        for node, k, child in zip(nodes, choices, self.tree.child(nodes, self.edge[choices]), strict=True):
            row, move = {int(stakes[node, self.target[k]]): 1}, self.move[k]
            for j in self.variables[node, arrays.action[move, arrays.wrong[move]]].tolist():
                row[j] = row.get(j, 0) - 1
            yield row | ({int(stakes[child, self.target[k]]): -1} if child >= 0 else {}), int(self.gain[k])
            weights = self.choice_row(node, self.at[k])
            instances[min(weights)] = weights
        yield from ((weights, 1) for weights in instances.values())

    def conceded(self, chances: Rationals, budget: Budget) -> fmpq:
        arrays, stakes = self.arrays, np.full((self.tree.size + 1, self.game.size), ZERO)  # the last is past the end
        for run in self.tree.chunks(self.width * arrays.action.shape[1], budget, backwards=True):
            losses = np.where(arrays.wrong, chances[run][:, arrays.action], ZERO).sum(axis=2)
            nodes, k = np.nonzero(self.open[run])
            later = stakes[self.tree.child(nodes + run.start, self.edge[k]), self.target[k]]
            won = losses[nodes, self.move[k]] + self.gain[k].astype(object) + later
            np.maximum.at(stakes, (nodes + run.start, self.target[k]), won)
        return stakes[0].max()  # type: ignore[no-any-return]

    def forced(self, dual: dict[int, fmpq], is_rough: bool, budget: Budget) -> tuple[fmpq, "_HiddenAdversary"]:
        arrays, tree, listed = self.arrays, self.tree, self.row_orbits[self.open][self.rows]
        sizes = np.bincount(self.row_orbits.ravel())
        shared = {int(listed[i]): weight / int(sizes[listed[i]]) for i, weight in dual.items() if i < len(listed)}
        weights = np.where(self.open, spread(shared, len(sizes))[self.row_orbits], ZERO)
        adversary = _HiddenAdversary(self, weights)
        risks, gained, reached = np.full((tree.size, len(arrays.action_at)), ZERO), ZERO, {adversary.start: ONE}
        while reached:
            before, reached = reached, {}
            for state, chance in before.items():
                budget.check()
                for k, share in adversary.shares(state).items():
                    flow, move = chance * (round_down(share) if is_rough else share), self.move[k]
                    risks[state[0], arrays.action[move, arrays.wrong[move]]] += np.array(flow)
                    gained += flow * int(self.gain[k])
                    after = adversary.after(state, k)
                    reached[after] = reached.get(after, ZERO) + flow
        return gained + tree.least_risk(risks, budget), adversary


HiddenState = tuple[int, int | None]


@dataclass(frozen=True, eq=False)
class _HiddenAdversary:
    """Its state is a node, or −1 past the last, and the target, which it draws with the first move."""

    of: HiddenProgram
    weights: Rationals
    start: HiddenState = 0, None

    def shares(self, state: HiddenState) -> dict[int, fmpq]:
        node, target = state
        choices = np.flatnonzero(self.of.open[node] & (node >= 0) & (target is None or self.of.target == target))
        weights = {k: self.weights[node, k] for k in choices.tolist() if self.weights[node, k]}
        if not weights and self.of.game.regret:  # the stream must go on
            weights = dict.fromkeys(choices[:1].tolist(), ONE)
        total = sum(weights.values())
        return {k: weight / total for k, weight in weights.items()}

    def after(self, state: HiddenState, k: int) -> HiddenState:
        return int(self.of.tree.child(state[0], self.of.edge[k])), int(self.of.target[k])

    def steps(self, state: HiddenState, budget: Budget) -> list[PlannedMove]:
        places = ((k, share, *self.of.arrays.place(self.of.move[k])) for k, share in self.shares(state).items())
        return [PlannedMove(share, x, move, self.after(state, k)) for k, share, x, move in places]

"""Games whose feedback hides the move but does not depend on the prediction: one program over all histories.

Beside the learner's chances, it has a variable for each history and hypothesis: what the adversary can still win if
that one is the target. A *choice* is a target and a move, and there is a row for each history and choice.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from dimsolve.encodings.solvers.elimination import Coefficients
from dimsolve.encodings.solvers.linear import Point, program_bytes
from dimsolve.quantities.randomized.arrays import Arrays, GameSymmetry
from dimsolve.quantities.randomized.histories import ONE, ZERO, Frees, HistoryTree, Indices, Rationals, spread
from dimsolve.quantities.randomized.plans import PlannedMove
from dimsolve.quantities.randomized.programs import FRACTION_BYTES, HistoryProgram, round_down
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

HiddenState = tuple[int, int | None]  # a node, or −1 past the last, and the target, which is drawn with the first move


def _choices(arrays: Arrays, timer: Timer) -> tuple[Indices, Indices]:
    """Return the choices' targets and moves. For regret, a move is left out if another looks the same and pays more."""
    useful = arrays.costs <= arrays.game.most_cost
    if arrays.game.regret:
        edges = arrays.edge[:, 0]
        for move, edge in enumerate(edges):
            timer.check()
            for other in np.flatnonzero(edges == edge):
                # What the other move pays more than this one: by prediction, and by target.
                more_mistakes = (arrays.loss[other] - arrays.loss[move])[arrays.action[move] >= 0]
                fewer_losses = arrays.costs[move] - arrays.costs[other]
                may_pay_less = fewer_losses + more_mistakes.min() < 0
                never_pays_more = fewer_losses + more_mistakes.max() == 0
                useful[move] &= may_pay_less | never_pays_more
    targets, moves = np.nonzero(useful.T)
    return targets, moves


class HiddenProgram(HistoryProgram):
    """`target`, `move`, `edge`, `instance` and `gain` are by choice. A *stake* is what the adversary can still win."""

    def __init__(self, arrays: Arrays, rounds: int, timer: Timer) -> None:
        game = arrays.game
        self.target, self.move = _choices(arrays, timer)
        self.edge = arrays.edge[self.move, 0]
        self.instance = arrays.move_at[self.move]
        self.gain = np.zeros(len(self.move), int)  # what a choice pays beside the learner's mistake
        if game.regret:
            self.gain = game.heaviest - arrays.costs[self.move, self.target].astype(int)
        self.width = len(self.move) + len(arrays.action_at) + game.size  # the fractions of a node
        frees: Frees = None if game.regret else "agreed"
        tree = HistoryTree(arrays, rounds - 1, frees, FRACTION_BYTES * self.width, timer)
        super().__init__(tree, rounds, timer)
        # By node and choice.
        self.is_open = (tree.costs[:, self.target] <= game.most_cost) & ~tree.free[:, self.instance]
        self.row_orbits = self.orbits(len(self.move), self._choice_images, timer)
        # The first of each orbit among the open pairs, which gets the row.
        _, self.rows = np.unique(self.row_orbits[self.is_open], return_index=True)
        if program_bytes(len(self.rows), len(self.rows) * (2 + arrays.action.shape[1])) > game.memory:
            raise LimitReached("memory")

    def _choice_images(self, symmetry: GameSymmetry) -> Indices:
        size = len(self.arrays.move_at)
        images = symmetry.hypotheses[self.target] * size + symmetry.moves[self.move]
        return np.searchsorted(self.target * size + self.move, images)

    def estimate(self, timer: Timer) -> Point | None:
        timer.report(f"a program of {len(self.rows):,} rows")
        self.program.add(self._rows(timer), timer)
        return self.program.estimate(timer)

    def _rows(self, timer: Timer) -> Iterator[tuple[Coefficients, int]]:
        """Yield the rows that make a stake cover each choice, and then those that make the weights add up to 1."""
        first_stake = self.variables.max() + 1
        stakes = first_stake + self.orbits(self.game.size, lambda symmetry: symmetry.hypotheses, timer)
        stakes[0] = 0  # at the root, every target's is the value
        nodes, choices = (side[self.rows] for side in np.nonzero(self.is_open))
        children = self.tree.child(nodes, self.edge[choices])
        weight_rows = {}
        for node, k, child in zip(nodes, choices, children, strict=True):
            row = {int(stakes[node, self.target[k]]): 1}
            variables = self.variables[node, self.arrays.wrong_actions(self.move[k])]
            for j, loss in zip(variables.tolist(), self.arrays.losses(self.move[k]).tolist(), strict=True):
                row[j] = row.get(j, 0) - loss
            if child >= 0:
                row[int(stakes[child, self.target[k]])] = -1
            yield row, int(self.gain[k])
            weights = self.choice_row(node, self.instance[k])
            weight_rows[min(weights)] = weights
        for weights in weight_rows.values():
            yield weights, 1

    def conceded(self, chances: Rationals, timer: Timer) -> fmpq:
        arrays = self.arrays
        stakes = np.full((self.tree.size + 1, self.game.size), ZERO)  # the last row is past the end
        for run in self.tree.chunks(self.width * arrays.action.shape[1], timer, backwards=True):
            losses = arrays.weighted(np.where(arrays.wrong, chances[run][:, arrays.action], ZERO), arrays.loss).sum(
                axis=2
            )
            in_run, choices = np.nonzero(self.is_open[run])
            nodes = run.start + in_run
            targets = self.target[choices]
            later = stakes[self.tree.child(nodes, self.edge[choices]), targets]
            won = losses[in_run, self.move[choices]] + self.gain[choices].astype(object) + later
            np.maximum.at(stakes, (nodes, targets), won)
        return stakes[0].max()  # type: ignore[no-any-return]

    def forced(self, dual: dict[int, fmpq], is_rough: bool, timer: Timer) -> tuple[fmpq, "_HiddenAdversary"]:
        adversary = _HiddenAdversary(self, self._choice_weights(dual))
        risks = np.full((self.tree.size, len(self.arrays.action_at)), ZERO)
        gained = ZERO
        level = {adversary.start: ONE}  # the chance of each state at one depth
        while level:
            next_level: dict[HiddenState, fmpq] = {}
            for state, chance in level.items():
                timer.check()
                node, _ = state
                for k, share in adversary.shares(state).items():
                    flow = chance * (round_down(share) if is_rough else share)
                    risk = self.arrays.weighted(np.array(flow), self.arrays.losses(self.move[k]))
                    risks[node, self.arrays.wrong_actions(self.move[k])] += risk
                    gained += flow * int(self.gain[k])
                    after = adversary.after(state, k)
                    next_level[after] = next_level.get(after, ZERO) + flow
            level = next_level
        return gained + self.tree.least_risk(risks, timer), adversary

    def _choice_weights(self, dual: dict[int, fmpq]) -> Rationals:
        """Return the adversary's weight by node and choice. A row's weight is shared evenly over its orbit."""
        orbit_of_row = self.row_orbits[self.is_open][self.rows].tolist()
        sizes = np.bincount(self.row_orbits.ravel())
        by_orbit = {}
        for row, weight in dual.items():
            if row < len(orbit_of_row):
                orbit = orbit_of_row[row]
                by_orbit[orbit] = weight / int(sizes[orbit])
        return np.where(self.is_open, spread(by_orbit, len(sizes))[self.row_orbits], ZERO)


@dataclass(frozen=True, eq=False)
class _HiddenAdversary:
    program: HiddenProgram
    weights: Rationals  # by node and choice
    start: HiddenState = 0, None

    def shares(self, state: HiddenState) -> dict[int, fmpq]:
        """Return the chance of each choice that it may make."""
        node, target = state
        if node < 0:
            return {}
        is_open = self.program.is_open[node]
        if target is not None:
            is_open = is_open & (self.program.target == target)
        choices = np.flatnonzero(is_open).tolist()
        weights = {k: self.weights[node, k] for k in choices if self.weights[node, k]}
        if not weights and self.program.game.regret:  # the stream must go on
            weights = dict.fromkeys(choices[:1], ONE)
        total = sum(weights.values())
        return {k: weight / total for k, weight in weights.items()}

    def after(self, state: HiddenState, k: int) -> HiddenState:
        node, _ = state
        return int(self.program.tree.child(node, self.program.edge[k])), int(self.program.target[k])

    def steps(self, state: HiddenState, timer: Timer) -> list[PlannedMove]:
        steps = []
        for k, share in self.shares(state).items():
            x, move = self.program.arrays.place(self.program.move[k])
            steps.append(PlannedMove(share, x, move, self.after(state, k)))
        return steps

"""What the two linear programs over histories share: from a solver's point to proved bounds.

A point only suggests two strategies. The bounds are what those strategies concede and force in the game, in rationals.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable

import numpy as np
from flint import fmpq

from dimsolve.encodings.solvers.automorphisms import Permutation, orbits
from dimsolve.encodings.solvers.linear import Point, Program
from dimsolve.quantities.randomized.arrays import GameSymmetry
from dimsolve.quantities.randomized.histories import HistoryTree, Indices, Rationals, TreeLearner, paired, spread
from dimsolve.quantities.randomized.plans import AdversaryPlan, Solution
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget

FRACTION_BYTES = 150
_FEW_NODES = 30  # for which no symmetry is looked for
_GRID = 1 << 44

round_up = np.frompyfunc(lambda chance: fmpq((chance * _GRID).ceil(), _GRID), 1, 1)
round_down = np.frompyfunc(lambda chance: fmpq((chance * _GRID).floor(), _GRID), 1, 1)


class HistoryProgram(ABC):
    """Variable 0 is the value, and `variables[n, a]` the learner's weight on an action, shared by its orbit.

    For regret every round pays 1 more, so that no payoff is negative. A strategy with too much weight then only
    concedes more, and one with too little forces less. So the rows can be inequalities, and chances can be rounded.
    """

    def __init__(self, tree: HistoryTree, rounds: int, budget: Budget) -> None:
        self.tree, self.arrays, self.game, self.rounds = tree, tree.arrays, tree.arrays.game, rounds
        symmetries = self.arrays.symmetries(budget) if tree.size > _FEW_NODES else []
        self.symmetries = [(symmetry, tree.images(symmetry.edges)) for symmetry in symmetries]
        self.variables = 1 + self.orbits(len(self.arrays.action_at), lambda symmetry: symmetry.actions, budget)
        self.program = Program({0: 1}, self.game.memory)

    def orbits(self, width: int, images: Callable[[GameSymmetry], Permutation], budget: Budget) -> Indices:
        """Of the pairs of a node and one of `width` things."""
        pairs = (paired(nodes, images(symmetry)) for symmetry, nodes in self.symmetries)
        return orbits(self.tree.size * width, pairs, budget).reshape(self.tree.size, width)

    @abstractmethod
    def estimate(self, budget: Budget) -> Point | None:
        """An optimum in floats; None if the solver fails."""

    @abstractmethod
    def conceded(self, chances: Rationals, budget: Budget) -> fmpq: ...

    @abstractmethod
    def forced(self, dual: dict[int, fmpq], is_rough: bool, budget: Budget) -> tuple[fmpq, AdversaryPlan]: ...

    def solve(self, budget: Budget) -> Solution:
        if (estimate := self.estimate(budget)) is None:
            raise LimitReached("precision")
        stopped, exacting = "precision", budget.part(0.7 * budget.remaining)  # the rest is for the estimate's bounds
        exacting.report("solving the basis in rationals")
        try:
            vertex = self.program.vertex(exacting)
            if vertex is not None and (found := self._proved(vertex, False, exacting)).lower == found.upper:
                return found
        except LimitReached as limit:
            stopped = limit.reason
        finally:
            del self.program  # a plan may keep this object, and must neither hold the solver nor fail to pickle
        return self._proved(estimate, True, budget)._replace(stopped=stopped)

    def _proved(self, point: Point, is_rough: bool, budget: Budget) -> Solution:
        budget.report("proving the bounds")
        chances = self.tree.behaviour(self.weights(point), budget)
        for nodes in self.tree.chunks(chances.shape[1], budget) if is_rough else ():
            chances[nodes] = round_up(chances[nodes])
        (lower, adversary), extra = self.forced(point.dual, is_rough, budget), self.rounds * self.game.regret
        learner = TreeLearner(self.tree, chances, None if self.tree.is_whole else self.rounds)
        return Solution(lower - extra, self.conceded(chances, budget) - extra, adversary, learner)

    def weights(self, point: Point) -> Rationals:
        size = int(self.variables.max()) + 1
        return spread({j: weight for j, weight in point.primal.items() if j < size}, size)[self.variables]

    def choice_row(self, node: int, x: int) -> Counter[int]:
        """The learner's weights at an instance."""
        return Counter(self.variables[node, slice(*self.arrays.first_action[x : x + 2])].tolist())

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
from dimsolve.support.limits import Timer

FRACTION_BYTES = 150
_FEW_NODES = 30  # for which no symmetry is looked for
_GRID = 1 << 44

round_up = np.frompyfunc(lambda chance: fmpq((chance * _GRID).ceil(), _GRID), 1, 1)
round_down = np.frompyfunc(lambda chance: fmpq((chance * _GRID).floor(), _GRID), 1, 1)


class HistoryProgram(ABC):
    """Variable 0 is the value, and `variables[n, a]` the learner's weight on an action, shared by its orbit.

    For regret every round pays the heaviest loss more, so that no payoff is negative.
    A strategy with too much weight then only concedes more, and one with too little forces less.
    So the rows can be inequalities, and chances can be rounded.
    """

    def __init__(self, tree: HistoryTree, rounds: int, timer: Timer) -> None:
        self.tree = tree
        self.arrays = tree.arrays
        self.game = tree.arrays.game
        self.rounds = rounds
        symmetries = self.arrays.symmetries(timer) if tree.size > _FEW_NODES else []
        self.symmetries = [(symmetry, tree.images(symmetry.edges)) for symmetry in symmetries]
        self.variables = 1 + self.orbits(len(self.arrays.action_at), lambda symmetry: symmetry.actions, timer)
        self.program = Program({0: 1}, self.game.memory)

    def orbits(self, width: int, images: Callable[[GameSymmetry], Permutation], timer: Timer) -> Indices:
        """Return the orbit of each pair of a node and one of `width` things."""
        pairs = (paired(nodes, images(symmetry)) for symmetry, nodes in self.symmetries)
        return orbits(self.tree.size * width, pairs, timer).reshape(self.tree.size, width)

    @abstractmethod
    def estimate(self, timer: Timer) -> Point | None:
        """Return an optimum in floats, or None if the solver fails."""

    @abstractmethod
    def conceded(self, chances: Rationals, timer: Timer) -> fmpq:
        """Return the most that a learner with these chances pays on any stream."""

    @abstractmethod
    def forced(self, dual: dict[int, fmpq], is_rough: bool, timer: Timer) -> tuple[fmpq, AdversaryPlan]:
        """Return what the adversary of a dual point wins from any learner, and its plan."""

    def solve(self, timer: Timer) -> Solution:
        """Solve in floats, and then in rationals. If the second fails, return the bounds that the first proves."""
        estimate = self.estimate(timer)
        if estimate is None:
            raise LimitReached("precision")
        stopped = "precision"
        exact_timer = timer.part(0.7 * timer.remaining)  # the rest is for the estimate's bounds
        exact_timer.report("solving the basis in rationals")
        try:
            vertex = self.program.vertex(exact_timer)
            if vertex is not None:
                found = self._proved(vertex, exact_timer, is_rough=False)
                if found.lower == found.upper:
                    return found
        except LimitReached as limit:
            stopped = limit.reason
        finally:
            del self.program  # a plan may keep this object, and must neither hold the solver nor fail to pickle
        return self._proved(estimate, timer, is_rough=True)._replace(stopped=stopped)

    def _proved(self, point: Point, timer: Timer, *, is_rough: bool) -> Solution:
        """Return the bounds that a point's two strategies attain. Those of a rough point are rounded, to stay short."""
        timer.report("proving the bounds")
        chances = self.tree.behaviour(self.weights(point), timer)
        if is_rough:
            for nodes in self.tree.chunks(chances.shape[1], timer):
                chances[nodes] = round_up(chances[nodes])
        forced, adversary = self.forced(point.dual, is_rough, timer)
        conceded = self.conceded(chances, timer)
        extra_pay = self.rounds * self.game.heaviest if self.game.regret else 0
        learner = TreeLearner(self.tree, chances, None if self.tree.is_whole else self.rounds)
        return Solution(forced - extra_pay, conceded - extra_pay, adversary, learner)

    def weights(self, point: Point) -> Rationals:
        """Return the learner's weight on each action at each node."""
        size = int(self.variables.max()) + 1
        return spread({j: weight for j, weight in point.primal.items() if j < size}, size)[self.variables]

    def choice_row(self, node: int, x: int) -> Counter[int]:
        """Return the row that adds up the learner's weights at an instance."""
        return Counter(self.variables[node, self.arrays.actions_of(x)].tolist())

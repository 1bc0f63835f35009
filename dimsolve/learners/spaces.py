"""The policy on version spaces that are bitsets, for the learners that keep many of them or play a distribution."""

from collections.abc import Hashable
from fractions import Fraction

from dimsolve.classes.hypothesis_class import as_class
from dimsolve.encodings.solvers.matrix_game import equilibrium
from dimsolve.learners.policy import Policy
from dimsolve.oracles.table import TableOracle, TablePosition
from dimsolve.quantities.solver import Solver
from dimsolve.support.bitsets import union

# Positions in the labels, with their chances.
Measure = tuple[tuple[int, Fraction], ...]


class SpacePolicy(Policy):
    oracle: TableOracle

    def __init__(self, solver: Solver) -> None:
        as_class(solver.H)
        super().__init__(solver)
        self.number = {label: y for y, label in enumerate(self.model.labels)}

    def at(self, space: int) -> TablePosition:
        return TablePosition({0: space} if space else {}, self.start.distinct, None)

    def survivors(self, space: int, x: Hashable, prediction: Hashable, feedback: object) -> int:
        return union(self.oracle.after(self.at(space), x, self.reply(x, prediction, feedback), None).offsets.values())

    def advice(self, space: int, x: Hashable) -> Measure:
        """The SOA's label or, with a scale γ, a distribution above 1 − γ on each set that keeps the dimension at m,
        for the least m. An empty version space plays the first label.
        """
        if not space or (gamma := self.model.gamma) is None:
            return ((self.number[self.choose(self.at(space), x, None)] if space else 0, Fraction(1)),)
        oracle, at, budget, table = self.oracle, self.at(space), self.budget(), self.oracle.round_table(x)
        ranked = [table.predictions[p] for p in self.ranked(table, oracle.cells(at, x))]
        sets = {reply.feedback: oracle.after(at, x, reply, None) for reply in table.replies(budget)}
        best: Measure | None = None
        for depth in range(max((oracle.bounds(child, budget)[1] for child in sets.values()), default=-1), -1, -1):
            if keeping := [shown for shown, child in sets.items() if oracle.reaches(child, depth, budget)]:
                alike: dict[tuple[bool, ...], Hashable] = {}
                for label in ranked:
                    alike.setdefault(tuple(label in shown for shown in keeping), label)
                labels = list(alike.values())
                wrong = tuple(sum(1 << i for i, y in enumerate(labels) if y not in shown) for shown in keeping)
                value, _, weights = equilibrium(wrong, len(labels), budget)
                measure = tuple(sorted((self.number[y], w) for y, w in zip(labels, weights, strict=True) if w))
                if value and value >= gamma:
                    # If no set keeps more, every measure ties, and the one that concedes least here is played.
                    return best or measure
                best = measure
        return best or ((self.number[ranked[0]], Fraction(1)),)

"""Learners that weigh the hypotheses themselves. They need no solver, so they run on a class of any size."""

from collections.abc import Callable, Hashable
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.hypothesis_class import HypothesisClass, as_class
from dimsolve.games.models.feedback import Labels, unexplained
from dimsolve.games.players import Randomized
from dimsolve.quantities.names import Named, read_game
from dimsolve.support.errors import InputError

# The games of PMB Corollary 4.2. They have no parameters: lies and offsets would break its bound.
HALVING = ("Ldim", "LDset", "LDknown", "LDunknown")


def _votes(H: HypothesisClass, codes: NDArray[Any], exponents: NDArray[np.int64]) -> dict[Hashable, float]:
    """Return, for each label in order, the sum of 2^exponent over the cells that hold it, up to a common factor.

    Where every cell is undefined, the first label has it all.
    """
    totals = np.bincount(codes, np.exp2(np.maximum(exponents - exponents.max(), -1000)))
    votes: dict[int, float] = {}
    for code in np.flatnonzero(totals).tolist():
        for y in H.table.cells[code]:
            votes[y] = votes.get(y, 0.0) + float(totals[code])
    return {H.labels[y]: votes[y] for y in sorted(votes)} or {H.labels[0]: 1.0}


def _rows_where(H: HypothesisClass, codes: NDArray[Any], holds: Callable[[Labels], bool]) -> NDArray[np.bool_]:
    """Return whether each cell of a column has a property, which is tested once for equal cells."""
    used = np.flatnonzero(np.bincount(codes)).tolist()
    return np.isin(codes, [code for code in used if holds(H.cell_sets[code])])


class WeightedMajority:
    """At most log2 |H| mistakes on a realizable stream, in Ldim, LDset, LDknown and LDunknown (PMB Corollary 4.2).

    A live hypothesis weighs 2^(the mistakes so far if it is the target), and the heaviest label is predicted, so the
    total weight never grows.

    >>> learner = WeightedMajority([[{1, 2}], [{0, 2}], [{0, 1}]])
    >>> learner.update(0, learner.predict(0), 2)
    >>> sorted(learner.version_space), learner.predict(0)
    ([0, 1], 2)
    """

    def __init__(self, H: Any, model: Named = "LDunknown") -> None:
        game = read_game(model).without("horizon")  # it plays alike for any number of rounds
        if str(game) not in HALVING:
            raise InputError(f"log2 |H| does not bound {game}; use SOA or RandomizedSOA")
        problem = game.problem(as_class(H))
        self.H = problem.H
        self.model = game.name
        self._model = problem.model
        self._live = np.arange(len(self.H))
        self._offsets = np.zeros(len(self.H), np.int64)  # of the live hypotheses

    @property
    def version_space(self) -> frozenset[Hashable]:
        """The names of the hypotheses that explain all feedback so far."""
        return frozenset(self.H.names[h] for h in self._live.tolist())

    def predict(self, x: Hashable) -> Hashable:
        """Return the heaviest label, and on ties the first."""
        votes = _votes(self.H, self.H.table.codes[self._live, self.H.column_of(x)], self._offsets)
        return max(votes, key=votes.__getitem__)

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        """Learn from a round. Feedback that nothing explains changes nothing."""
        prediction, feedback = self._model.check_round(prediction, feedback)
        codes = self.H.table.codes[self._live, self.H.column_of(x)]
        kept = _rows_where(self.H, codes, lambda cell: feedback in self._model.fates(cell, prediction))
        if not kept.any():
            raise unexplained(x, prediction, feedback)
        charged = _rows_where(self.H, codes, lambda cell: prediction not in cell)
        self._offsets = np.where(charged, self._offsets + 1, self._offsets)[kept]
        self._live = self._live[kept]


class SetWeightedMajority(Randomized):
    """PMB Algorithm 4, for any stream of sets. Its regret is at most log2 |H| if there is no `overlap_violation`.

    Whatever it predicts, its weights are proportional to 2^−(the rounds in which h(x) was not the set shown).

    >>> SetWeightedMajority([[{0, 1}], [{0}]], seed=0).distribution(0)
    {0: 0.6666666666666666, 1: 0.3333333333333333}
    """

    model = "LDset"

    def __init__(self, H: Any, *, seed: int | None = None) -> None:
        super().__init__(seed)
        problem = read_game(self.model).problem(as_class(H))
        self.H, self._model = problem.H, problem.model
        self._losses = np.zeros(len(self.H), np.int64)

    def distribution(self, x: Hashable) -> dict[Hashable, float]:
        votes = _votes(self.H, self.H.table.codes[:, self.H.column_of(x)], -self._losses)
        total = sum(votes.values())
        return {label: vote / total for label, vote in votes.items()}

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        """Learn from the set of correct labels, which need not be any hypothesis's."""
        _, correct = self._model.check_round(prediction, feedback)
        codes = self.H.table.codes[:, self.H.column_of(x)]
        is_exact = _rows_where(self.H, codes, lambda cell: cell == correct)
        self._losses = np.where(is_exact, self._losses, self._losses + 1)
        self._played += 1


def overlap_violation(H: Any) -> tuple[Hashable, Hashable, Hashable] | None:
    """Return None if the class meets the condition of PMB Theorem 5.4, or else (h, g, x) with 2·|g(x) − h(x)| > |h(x)|.

    >>> overlap_violation([[{1, 2}], [{0, 2}], [{0, 1}]]), overlap_violation([[0], [1]])
    (None, (0, 1, 0))
    """
    cls = as_class(H)
    cells = cls.cell_sets
    checked = set()
    for x, column in zip(cls.instances, cls.table.codes.T, strict=True):
        codes, rows = np.unique(column, return_index=True)
        if codes.tobytes() in checked:
            continue
        checked.add(codes.tobytes())
        for (ours, h), (theirs, g) in permutations(zip(codes.tolist(), rows.tolist(), strict=True), 2):
            if 2 * len(cells[theirs] - cells[ours]) > len(cells[ours]):
                return cls.names[h], cls.names[g], x
    return None

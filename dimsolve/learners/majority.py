"""Learners that weigh the hypotheses themselves. They need no solver, so they run on a class of any size."""

from collections.abc import Hashable, Iterable
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.hypothesis_class import HypothesisClass, as_class
from dimsolve.games.models.built_in import find_model
from dimsolve.games.models.feedback import unexplained
from dimsolve.games.models.model import Model
from dimsolve.games.players import Randomized
from dimsolve.games.problem import make_problem
from dimsolve.support.errors import InputError

# The models of PMB Corollary 4.2.
HALVING = ("Ldim", "LDset", "LDknown", "LDunknown")


def _votes(H: HypothesisClass, codes: NDArray[Any], exponents: NDArray[np.int64]) -> dict[Hashable, float]:
    """For each label in order, the sum of 2^exponent over the cells that hold it, up to a common factor.

    Where every cell is undefined, the first label has it all.
    """
    totals = np.bincount(codes, np.exp2(np.maximum(exponents - exponents.max(), -1000)))
    votes: dict[int, float] = {}
    for code in np.flatnonzero(totals).tolist():
        for y in H.table.cells[code]:
            votes[y] = votes.get(y, 0.0) + float(totals[code])
    return {H.labels[y]: votes[y] for y in sorted(votes)} or {H.labels[0]: 1.0}


def _among(codes: NDArray[Any], chosen: Iterable[int]) -> NDArray[np.bool_]:
    return np.isin(codes, list(chosen))


class WeightedMajority:
    """At most log2 |H| mistakes on a realizable stream, in Ldim, LDset, LDknown and LDunknown (PMB Corollary 4.2).

    A live hypothesis weighs 2^(the mistakes so far if it is the target), and the heaviest label is predicted, so the
    total weight never grows.

    >>> learner = WeightedMajority([[{1, 2}], [{0, 2}], [{0, 1}]])
    >>> learner.update(0, learner.predict(0), 2)
    >>> sorted(learner.version_space), learner.predict(0)
    ([0, 1], 2)
    """

    def __init__(self, H: Any, model: str | Model = "LDunknown") -> None:
        if (name := find_model(model).name) not in HALVING:
            raise InputError(f"log2 |H| does not bound {name}; use SOA or RandomizedSOA")
        problem = make_problem(as_class(H), model)
        self.H, self.model, self._model = problem.H, name, problem.model
        self._live, self._offsets = np.arange(len(self.H)), np.zeros(len(self.H), np.int64)

    @property
    def version_space(self) -> frozenset[Hashable]:
        """The names of the hypotheses that explain all feedback so far."""
        return frozenset(self.H.names[h] for h in self._live.tolist())

    def predict(self, x: Hashable) -> Hashable:
        """The heaviest label, and on ties the first."""
        votes = _votes(self.H, self.H.table.codes[self._live, self.H.column_of(x)], self._offsets)
        return max(votes, key=votes.__getitem__)

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        """Learn from a round. Feedback that nothing explains changes nothing."""
        prediction, feedback = self._model.check_round(prediction, feedback)
        codes, cells = self.H.table.codes[self._live, self.H.column_of(x)], self.H.cell_sets
        palette = np.flatnonzero(np.bincount(codes)).tolist()
        kept = _among(codes, (code for code in palette if feedback in self._model.fates(cells[code], prediction)))
        if not kept.any():
            raise unexplained(x, prediction, feedback)
        charged = _among(codes, (code for code in palette if prediction not in cells[code]))
        self._live, self._offsets = self._live[kept], (self._offsets + charged)[kept]


class SetWeightedMajority(Randomized):
    """PMB Algorithm 4, for any stream of sets. Its regret is at most log2 |H| if there is no `overlap_violation`.

    Whatever it predicts, its weights are proportional to 2^−(the rounds in which h(x) was not the set shown).

    >>> SetWeightedMajority([[{0, 1}], [{0}]], seed=0).distribution(0)
    {0: 0.6666666666666666, 1: 0.3333333333333333}
    """

    model = "LDset"

    def __init__(self, H: Any, *, seed: int | None = None) -> None:
        super().__init__(seed)
        problem = make_problem(as_class(H), self.model)
        self.H, self._model = problem.H, problem.model
        self._losses = np.zeros(len(self.H), np.int64)

    def distribution(self, x: Hashable) -> dict[Hashable, float]:
        votes = _votes(self.H, self.H.table.codes[:, self.H.column_of(x)], -self._losses)
        total = sum(votes.values())
        return {label: vote / total for label, vote in votes.items()}

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        """Learn from the set of correct labels, which need not be any hypothesis's."""
        _, correct = self._model.check_round(prediction, feedback)
        codes, cells = self.H.table.codes[:, self.H.column_of(x)], self.H.cell_sets
        exact = _among(codes, (code for code in np.flatnonzero(np.bincount(codes)).tolist() if cells[code] == correct))
        self._losses, self._played = self._losses + ~exact, self._played + 1


def overlap_violation(H: Any) -> tuple[Hashable, Hashable, Hashable] | None:
    """None if the class meets the condition of PMB Theorem 5.4; otherwise (h, g, x) with 2·|g(x) − h(x)| > |h(x)|.

    >>> overlap_violation([[{1, 2}], [{0, 2}], [{0, 1}]]), overlap_violation([[0], [1]])
    (None, (0, 1, 0))
    """
    cls = as_class(H)
    cells, checked = cls.cell_sets, set()
    for x, column in zip(cls.instances, cls.table.codes.T, strict=True):
        codes, rows = np.unique(column, return_index=True)
        if codes.tobytes() not in checked:
            checked.add(codes.tobytes())
            for (ours, h), (theirs, g) in permutations(zip(codes.tolist(), rows.tolist(), strict=True), 2):
                if 2 * len(cells[theirs] - cells[ours]) > len(cells[ours]):
                    return cls.names[h], cls.names[g], x
    return None

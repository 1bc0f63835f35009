"""Agnostic learners over one SOA expert for each subset of at most d rounds, without listing the experts.

An expert updates only in the rounds of its subset, so its future depends on its version space and its number of updates
alone. One weight for each such state gives the same distribution as one weight for each expert.
"""

import math
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from dimsolve.games.players import Randomized
from dimsolve.learners.arguments import as_solver
from dimsolve.learners.bounds import expert_count
from dimsolve.oracles.follower import Follower
from dimsolve.oracles.policy import best_distribution, best_prediction
from dimsolve.quantities.solver import Solver
from dimsolve.support.errors import InputError, LimitReached, whole_number
from dimsolve.support.sharing import Shared

Serials = NDArray[np.int64]  # numbers from a `_Numbering`
Advice = tuple[tuple[int, Fraction], ...]  # positions in the labels, with their chances

_MOST_REMEMBERED = 32_000_000  # entries in all of a pool's tables


class _Numbering(dict[Any, int]):
    """Numbers values in the order in which they are first seen."""

    def __init__(self) -> None:
        self.listed: list[Any] = []

    def __missing__(self, value: Hashable) -> int:
        self[value] = len(self)
        self.listed.append(value)
        return self[value]


class _Pool(Shared):
    """Numbers for the experts' version spaces and advice. None ever changes, so copies of a learner share them."""

    def __init__(self, start: Follower) -> None:
        self.start = start
        self.model = start.model
        self.label_positions = {label: y for y, label in enumerate(self.model.labels)}
        self.spaces = _Numbering()  # of bitsets
        self.advices = _Numbering()
        self._tables: LRUCache[Hashable, Serials] = LRUCache(_MOST_REMEMBERED, getsizeof=len)

    def advice(self, spaces: Serials, x: Hashable) -> Serials:
        """Return the number of each version space's advice at x."""
        return self._look_up((x,), spaces, lambda space: self.advices[self._advice(space, x)])

    def updated(self, spaces: Serials, x: Hashable, shown: Hashable) -> Serials:
        """Return the number of each version space after an update on the label or the set shown."""
        return self._look_up((x, shown), spaces, lambda space: self.spaces[self._survivors(space, x, shown)])

    def _advice(self, space: int, x: Hashable) -> Advice:
        """Return what the SOA plays on a version space; on an empty one, the first label."""
        rows = self.spaces.listed[space]
        if not rows:
            return ((0, Fraction(1)),)
        follower = self.start.with_live_rows(rows)
        if self.model.gamma is None:
            return ((self.label_positions[best_prediction(follower, x)], Fraction(1)),)
        return tuple((self.label_positions[label], chance) for label, chance in best_distribution(follower, x).items())

    def _survivors(self, space: int, x: Hashable, shown: Hashable) -> int:
        """Return the rows of a version space that explain what is shown."""
        prediction, feedback = self.model.labels[0], shown
        if self.model.name == "LDknown":  # the expert supposes that its own advice was wrong
            ((y, _),) = self.advices.listed[self.advice(np.array([space]), x)[0]]
            prediction, feedback = self.model.labels[y], (shown, True)
            if prediction == shown:
                return 0
        follower = self.start.with_live_rows(self.spaces.listed[space])
        later = follower.after(x, follower.reply(x, prediction, feedback))
        return later.live_rows() if later else 0

    def _look_up(self, key: Hashable, spaces: Serials, compute: Callable[[int], int]) -> Serials:
        """Return `compute` of each version space, from the key's table, whose entries are −1 until they are needed."""
        table = self._tables.get(key, np.zeros(0, np.int64))
        if len(table) < len(self.spaces):
            table = np.concatenate([table, np.full(len(self.spaces) - len(table), -1)])
            if len(table) <= _MOST_REMEMBERED:
                self._tables[key] = table
        for number in dict.fromkeys(spaces[table[spaces] < 0].tolist()):
            table[number] = compute(number)
        return table[spaces]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_tables": LRUCache(_MOST_REMEMBERED, getsizeof=len)}


class _Experts(Randomized):
    """`dimension` is the size of the largest subset, and `experts` the number of experts that the weights stand for."""

    def __init__(self, solver: Solver, horizon: int, seed: int | None) -> None:
        super().__init__(seed)
        self.solver = solver
        self.H = solver.H
        self.model = solver.model
        self.horizon = whole_number(horizon, "horizon", 1, 10**308)  # it must fit in a float
        if solver._problem.horizon is not None:
            raise InputError("the experts need a Solver without a horizon")
        result = solver.dimension()
        if result.value is None:
            raise LimitReached(str(result.stopped), f"the experts need the exact dimension, but {result}")
        self.dimension = result.value
        self.experts = expert_count(self.dimension, self.horizon)
        self._pool = _Pool(solver._follower())
        self._labels = self._pool.model.labels
        # One entry for each state: its version space, its number of updates, and the logarithm of its weight.
        self._spaces = np.array([self._pool.spaces[self._pool.start.live_rows()]])
        self._updates = np.zeros(1, np.int64)
        self._logs = np.zeros(1)

    def _advice(self, x: Hashable) -> Serials:
        if self._played == self.horizon:
            raise InputError(f"the learner was built for {self.horizon} rounds, and has played them all")
        return self._pool.advice(self._spaces, self.H.instances[self.H.column_of(x)])

    def _mix(self, x: Hashable) -> tuple[dict[int, float], float]:
        """Return the experts' advice averaged by weight, and the logarithm of their total weight."""
        advice = self._advice(x)
        # A state stands for as many experts as there are ways to go on.
        rounds_left = self.horizon - self._played
        futures = [math.log(expert_count(self.dimension - k, rounds_left)) for k in range(self.dimension + 1)]
        logs = self._logs + np.array(futures)[self._updates]
        masses = np.bincount(advice, np.exp(logs - logs.max()))
        total = math.fsum(masses)
        mixed: dict[int, float] = {}
        for number in np.flatnonzero(masses).tolist():
            for y, chance in self._pool.advices.listed[number]:
                mixed[y] = mixed.get(y, 0.0) + float(masses[number]) / total * float(chance)
        return dict(sorted(mixed.items())), float(logs.max()) + math.log(total)

    def _advance(self, x: Hashable, shown: Hashable, rewarded: Iterable[Hashable], rate: float) -> None:
        """Multiply each weight by exp(rate · the chance that its advice gives the rewarded labels), and branch."""
        pool = self._pool
        positions = {pool.label_positions.get(label) for label in rewarded}
        advice = self._advice(x)
        gains = np.zeros(len(pool.advices))
        for number in np.flatnonzero(np.bincount(advice)).tolist():
            gains[number] = sum(float(chance) for y, chance in pool.advices.listed[number] if y in positions)
        logs = self._logs + rate * gains[advice]
        # Each state stays, for the experts that skip this round, and has a successor, for those that update.
        may_update = self._updates < self.dimension
        self._merge_states(
            np.concatenate([self._spaces, pool.updated(self._spaces[may_update], x, shown)]),
            np.concatenate([self._updates, self._updates[may_update] + 1]),
            np.concatenate([logs, logs[may_update]]),
        )
        self._played += 1

    def _merge_states(self, spaces: Serials, updates: NDArray[np.int64], logs: NDArray[np.float64]) -> None:
        """Keep each state once. Its weights are added on the scale of the largest, so that none underflows."""
        keys = spaces * (self.dimension + 1) + updates
        largest = np.full(keys.max() + 1, -np.inf)
        np.maximum.at(largest, keys, logs)
        sums = np.bincount(keys, np.exp(logs - largest[keys]))
        states = np.flatnonzero(sums)
        self._logs = largest[states] + np.log(sums[states])
        self._spaces, self._updates = np.divmod(states, self.dimension + 1)


class EXP4(_Experts):
    """EXP4 over mistake-known SOA experts and the uniform expert: regret O(√(|Y|·T·d·ln T)), PMB Theorem 5.2.

    `exploration` is its rate γ. `H` may be a `Solver` for LDknown.

    >>> learner = EXP4([[{1, 2}], [{0, 2}], [{0, 1}]], 1000, seed=0)
    >>> learner.experts, round(learner.exploration, 6)
    (1002, 0.109836)
    """

    def __init__(self, H: Any, horizon: int, *, engine: str = "auto", seed: int | None = None) -> None:
        super().__init__(as_solver(H, "LDknown", engine), horizon, seed)
        self.experts += 1
        self.exploration = min(1.0, math.sqrt(len(self._labels) * math.log(self.experts) / (math.e - 1) / horizon))
        self._uniform = 0.0  # the logarithm of the uniform expert's weight

    def distribution(self, x: Hashable) -> dict[Hashable, float]:
        mixed, weight = self._mix(x)
        if not self.dimension:  # a shared label is wrong only when every hypothesis is
            return {self._labels[y]: chance for y, chance in mixed.items()}
        followed = (1 - self.exploration) * math.exp(weight - np.logaddexp(weight, self._uniform))
        spread = (1 - followed) / len(self._labels)
        return {label: followed * mixed.get(y, 0.0) + spread for y, label in enumerate(self._labels)}

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        """Learn from (a correct label, whether the prediction was a mistake)."""
        _, (shown, mistake) = self._pool.model.check_round(prediction, feedback)
        chance = 0.0 if mistake else self.distribution(x).get(prediction, 0.0)
        rate = self.exploration / len(self._labels) / chance if chance else 0.0
        self._advance(x, shown, [prediction], rate)
        self._uniform += rate / len(self._labels)


class _ExponentialWeights(_Experts):
    """The whole set is shown, so every expert's expected loss is known. `eta` is the learning rate."""

    @property
    def eta(self) -> float:
        return math.sqrt(2 * math.log(self.experts) / self.horizon)

    def distribution(self, x: Hashable) -> dict[Hashable, float]:
        return {self._labels[y]: chance for y, chance in self._mix(x)[0].items()}

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        """Learn from the set of correct labels, which no hypothesis needs to explain."""
        _, correct = self._pool.model.check_round(prediction, feedback)
        self._advance(x, correct, correct, self.eta)  # a gain is 1 − the loss, and a common factor does not matter


class SetExperts(_ExponentialWeights):
    """Weighted majority over set-valued SOA experts: regret O(√(T·d·ln T)), PMB Theorem 5.5.

    `H` may be a `Solver` for LDset.

    >>> round(SetExperts([[{1, 2}], [{0, 2}], [{0, 1}]], 100, seed=0).eta, 6)
    0.303813
    """

    def __init__(self, H: Any, horizon: int, *, engine: str = "auto", seed: int | None = None) -> None:
        super().__init__(as_solver(H, "LDset", engine), horizon, seed)


class MeasureExperts(_ExponentialWeights):
    """Exponential weights over randomised SOA experts: regret d + γT + O(√(T·d·ln T)) for d = MSdim_γ, RST Theorem 6.

    `H` may be a `Solver` for MSdim.

    >>> MeasureExperts([[0], [1]], 10, "1/2", family=[{0}, {1}], seed=0).experts
    11
    """

    def __init__(
        self,
        H: Any,
        horizon: int,
        gamma: Fraction | int | str | None = None,
        *,
        family: Iterable[Iterable[Hashable]] | None = None,
        engine: str = "auto",
        seed: int | None = None,
    ) -> None:
        super().__init__(as_solver(H, "MSdim", engine, family=family, gamma=gamma), horizon, seed)

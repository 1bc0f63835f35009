"""One node as a formula: an instance whose replies keep enough of the listed hypotheses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimsolve.encodings.circuit import Bits, constants
from dimsolve.encodings.integers import Arithmetic, binary, weighted
from dimsolve.encodings.solvers.query import BYTES_PER_OPERAND, Query
from dimsolve.engines.base import Settings
from dimsolve.rules.menu import RuleMenu
from dimsolve.rules.pool import HypothesisPool
from dimsolve.rules.rule import CellCodes
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

# A hypothesis further than this behind the first is counted as if it were this far, which only weakens the count.
_MOST_BEHIND = 12

# How well a hypothesis comes out of a reply. The first two are also the places, in a pair from `RuleMenu.outcomes`,
# of the literal that says that it does better than that.
_DROPPED, _KEPT, _CHARGED = range(3)


class Goal(NamedTuple):
    """Can the adversary force, on one of these rows of the hypothesis pool, the mistakes that it still needs?"""

    rows: NDArray[np.intp]
    needs: NDArray[np.int64]
    rounds: int | None

    def among(self, chosen: NDArray[np.intp] | NDArray[np.bool_]) -> "Goal":
        """Return the same goal for some of the rows."""
        return Goal(self.rows[chosen], self.needs[chosen], self.rounds)


class InstanceProposer:
    """The formula is built when the first instance is asked for."""

    def __init__(
        self, menu: RuleMenu, pool: HypothesisPool, goal: Goal, settings: Settings, stats: Counter[str]
    ) -> None:
        self.menu = menu
        self.pool = pool
        self.goal = goal
        self.settings = settings
        self.stats = stats
        self.is_exhausted = False
        self._cuts: list[NDArray[np.int64]] = []  # each says how well every row came out of a reply that failed

    def cut(self, kept: NDArray[np.intp], needs: NDArray[np.int64]) -> None:
        """Note that a child was refuted. From now on every reply must do better than it for some hypothesis."""
        outcomes = np.full(len(self.goal.rows), _DROPPED)
        outcomes[kept] = np.where(needs < self.goal.needs[kept], _CHARGED, _KEPT)
        self._cuts.append(outcomes)

    def exclude(self, column: CellCodes, replies: Sequence[int]) -> None:
        """Note that these replies fail by counting at an instance with these cells, if the formula cannot tell."""
        if np.ptp(self.goal.needs) > _MOST_BEHIND:
            for r in replies:
                charged, kept = self.menu.charges[r][column], self.menu.keeps[r][column]
                self._cuts.append(np.select([charged, kept], [_CHARGED, _KEPT], _DROPPED))

    def instances(self, timer: Timer) -> Iterator[Bits]:
        """Yield instances that no cut rules out. When they run out, no instance of the class wins."""
        menu = self.menu
        query = Query(self.settings.engine, stats=self.stats)
        self._check_memory()
        x = menu.rule.instances.new(query)
        used = query.circuit.new(len(menu.replies))
        hypotheses = self.pool.bits[self.goal.rows]
        if "symmetry" not in self.settings.without:
            for pair in self.pool.swaps.ordered(hypotheses, self.goal.needs, timer):
                first, second = (binary([x[bit] for bit in bits]) for bits in pair)
                query.require(Arithmetic(query.circuit).at_least(first, second))
        by_hypothesis = []
        for h in hypotheses:
            timer.check()
            by_hypothesis.append(menu.outcomes(query.circuit, constants(h), x))
        by_reply = list(zip(*by_hypothesis, strict=True))
        for replies in menu.answers:
            query.require(*(used[r] for r in replies))
        for guard, fates in zip(used, by_reply, strict=True):
            timer.check()
            query.require(-guard, *(charged for _, charged in fates))
            self._require_count(query, guard, fates)
        while True:
            while self._cuts:
                failed = self._cuts.pop().tolist()
                for guard, fates in zip(used, by_reply, strict=True):
                    pairs = zip(fates, failed, strict=True)
                    query.require(-guard, *{fate[outcome] for fate, outcome in pairs if outcome != _CHARGED})
            if not query.solve(timer):
                self.is_exhausted = True
                return
            yield query.read(x)

    def _check_memory(self) -> None:
        menu, items = self.menu, self.menu.rule.hypotheses.items
        operands = menu.size // len(items) + 3 * len(menu.replies) if items else menu.size  # for each hypothesis
        if len(self.goal.rows) * operands * BYTES_PER_OPERAND > self.settings.memory // 2:
            raise LimitReached("memory", "the formula of one node would pass the memory limit")

    def _require_count(self, query: Query, guard: int, fates: Sequence[tuple[int, int]]) -> None:
        """Require that, if the reply is used, its child passes the counting bound."""
        needs = np.minimum(self.goal.needs, self.goal.needs.min() + _MOST_BEHIND).tolist()
        most = max(needs)
        shares = [(fate, 1 << (most - need)) for fate, need in zip(fates, needs, strict=True)]
        if self.menu.keeps_offsets:  # a mistake doubles the weight
            weight = weighted((literal, share) for fate, share in shares for literal in fate)
            query.require_weight(guard, weight, 1 << most)
        else:
            weight = weighted((survives, share) for (survives, _), share in shares)
            query.require_weight(guard, weight, self.menu.fewest(most - 1))

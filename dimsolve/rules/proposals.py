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
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget

# A hypothesis further than this behind the first is counted as if it were this far, which only weakens the count.
_MOST_BEHIND = 12


class Space(NamedTuple):
    """Can the adversary force, on one of these rows of the hypothesis pool, the mistakes that it still needs?"""

    rows: NDArray[np.intp]
    needs: NDArray[np.int64]
    rounds: int | None


class Proposer:
    """The formula is built when the first instance is asked for."""

    def __init__(
        self, game: RuleMenu, held: HypothesisPool, space: Space, settings: Settings, stats: Counter[str]
    ) -> None:
        self.game, self.held, self.space, self.settings, self.stats = game, held, space, settings, stats
        self.is_exhausted = False
        self._cuts: list[NDArray[np.int64]] = []

    def cut(self, kept: NDArray[np.intp], needs: NDArray[np.int64]) -> None:
        """A child was refuted. From now on every reply must do better than it for some hypothesis."""
        leads = np.zeros(len(self.space.rows), np.int64)
        leads[kept] = 1 + self.space.needs[kept] - needs
        self._cuts.append(leads)  # 0: not in the child; 1: survives; 2: survives and is charged

    def exclude(self, column: NDArray[np.uint16], replies: Sequence[int]) -> None:
        """These replies fail by counting at an instance with these cells. The formula's own count may be weaker."""
        if np.ptp(self.space.needs) > _MOST_BEHIND:
            self._cuts += [self.game.keeps[r][column].astype(np.int64) + self.game.charges[r][column] for r in replies]

    def instances(self, budget: Budget) -> Iterator[Bits]:
        """Instances that no cut rules out. When they run out, no instance of the class wins."""
        game, query = self.game, Query(self.settings.engine, stats=self.stats)
        items = game.rule.hypotheses.items
        each = game.size // len(items) + 3 * len(game.replies) if items else game.size
        if len(self.space.rows) * each * BYTES_PER_OPERAND > self.settings.memory // 2:
            raise LimitReached("memory", "the formula of one node would pass the memory limit")
        x, used = game.rule.instances.new(query), query.circuit.new(len(game.replies))
        hypotheses, outcomes = self.held.bits[self.space.rows], []
        if "symmetry" not in self.settings.without:
            for pair in self.held.symmetry.ordered(hypotheses, self.space.needs, budget):
                query.require(Arithmetic(query.circuit).at_least(*(binary([x[b] for b in bits]) for bits in pair)))
        for h in hypotheses:
            budget.check()
            outcomes.append(game.outcomes(query.circuit, constants(h), x))
        by_reply = list(zip(*outcomes, strict=True))
        for replies in game.answers:
            query.require(*(used[r] for r in replies))
        for guard, fates in zip(used, by_reply, strict=True):
            budget.check()
            query.require(-guard, *(charged for _, charged in fates))
            self._count(query, guard, fates)
        while True:
            while self._cuts:
                leads = self._cuts.pop().tolist()
                for guard, fates in zip(used, by_reply, strict=True):
                    query.require(-guard, *{fate[lead] for fate, lead in zip(fates, leads, strict=True) if lead < 2})
            if not query.solve(budget):
                self.is_exhausted = True
                return
            yield query.read(x)

    def _count(self, query: Query, guard: int, fates: Sequence[tuple[int, int]]) -> None:
        needs = np.minimum(self.space.needs, self.space.needs.min() + _MOST_BEHIND).tolist()
        most = max(needs)
        shares = [(fate, 1 << most - need) for fate, need in zip(fates, needs, strict=True)]
        if self.game.hides_mistakes:  # a mistake doubles the weight
            query.require_weight(guard, weighted((lit, share) for fate, share in shares for lit in fate), 1 << most)
        else:
            kept = weighted((fate[0], share) for fate, share in shares)
            query.require_weight(guard, kept, self.game.fewest(most - 1))

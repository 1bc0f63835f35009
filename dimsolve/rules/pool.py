"""The hypotheses that a search can hold: all of them if they are few enough, and otherwise a sample."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from dimsolve.encodings.circuit import Bits, constants
from dimsolve.encodings.solvers.query import Query
from dimsolve.rules.rule import Codes, Rule
from dimsolve.rules.symmetry import Symmetry
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget

POOL = 256

_MOST_LISTED = 1 << 19
_SAMPLE = 1 << 16
_TWIN_SECONDS = 2.0


class HypothesisPool:
    """`pool` holds instances to try first. `distinct` leaves out rows proved to repeat."""

    def __init__(
        self, rule: Rule, offsets: Sequence[int] | None, engine: str, memory: int, listing: bool, budget: Budget
    ) -> None:
        self.rule, self.random, self.symmetry = rule, np.random.default_rng(0), Symmetry(rule, engine)
        side = rule.hypotheses
        room = max(1, memory // (4 * (side.width + 4 * POOL)))
        self.is_complete = offsets is not None or (listing and side.measure(budget) <= min(room, _MOST_LISTED))
        self.bits = side.members(budget) if self.is_complete else side.sample(min(room, _SAMPLE), self.random, budget)
        self.offsets = np.zeros(len(self.bits), np.int64) if offsets is None else np.array(offsets, np.int64)
        self._use(self._first_instances(budget))
        self.distinct = np.ones(len(self.bits), np.bool_)
        if self.is_complete:
            rare: list[Bits] = []
            with suppress(LimitReached):  # a repeat that stays only weakens the counting
                for x in self._drop_repeats(engine, budget.part(min(_TWIN_SECONDS, budget.remaining / 10))):
                    rare.append(x)
            if rare:  # chance did not find these
                self._use(np.concatenate([self.pool, rare[:POOL]]))

    def codes(self, budget: Budget, rows: NDArray[np.intp]) -> Codes:
        """The cells of all rows at the pool, of which at least these rows are filled in."""
        missing = rows[~self._known[rows]]
        for part in np.split(missing, range(4096, len(missing), 4096)):
            self._codes[part] = self.rule.codes(self.bits[part], self.pool, budget)
            self._known[part] = True
        return self._codes

    def _use(self, pool: Bits) -> None:
        self.pool = pool
        self._codes = np.zeros((len(self.bits), len(pool)), np.uint16)
        self._known = np.zeros(len(self.bits), np.bool_)

    def _first_instances(self, budget: Budget) -> Bits:
        """Uniform instances, small ones, and some of every density: many rules are nearly constant on uniform ones."""
        side = self.rule.instances
        uniform = side.sample(POOL // 2, self.random, budget)
        biased = self.random.random((POOL // 2, side.width)) < self.random.random((POOL // 2, 1))
        if max(side.widths) > 4:
            biased = np.concatenate([biased[::2], side.small(POOL // 2, self.random)])
        return np.unique(np.concatenate([uniform, biased[side.holds(biased)]]), axis=0)

    def _drop_repeats(self, engine: str, budget: Budget) -> Iterator[Bits]:
        """Rows that agree on the pool are one row, unless the solver finds an instance that parts them: yield it."""
        rule = self.rule
        reader = rule.code_reader
        order = np.argsort(-self.offsets, kind="stable")
        groups = _alike(order, self.codes(budget, order))
        while groups:
            group = groups.pop()
            query = Query(engine)
            x = rule.instances.new(query)
            first, last = (reader.copy(query.circuit, constants(self.bits[h]), x) for h in group[[0, -1]])
            query.require(*map(query.circuit.xor, first, last))
            if query.solve(budget):
                yield (parting := query.read(x))
                column = rule.codes(self.bits[group], parting[None], budget)[:, 0]
                groups += [part for code in np.unique(column) if len(part := group[column == code]) > 1]
            else:
                self.distinct[group[-1]] = False
                groups += [group[:-1]] if len(group) > 2 else []


def _alike(order: NDArray[np.intp], codes: Codes) -> list[NDArray[np.intp]]:
    """The groups of two or more equal rows, each in the given order."""
    groups: dict[int, list[int]] = {}
    for h in order.tolist():
        groups.setdefault(hash(codes[h].tobytes()), []).append(h)
    return [np.array(group) for group in groups.values() if len(group) > 1]

"""The hypotheses that a search can hold: all of them if they are few enough, and otherwise a sample."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from dimsolve.encodings.circuit import Bits, constants
from dimsolve.encodings.solvers.query import Query
from dimsolve.engines.base import Settings
from dimsolve.rules.rule import CellCodes, Rule
from dimsolve.rules.symmetry import Swaps
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

INSTANCES_AT_HAND = 256

_MOST_LISTED = 1 << 19
_SAMPLE = 1 << 16
_REPEAT_SECONDS = 2.0  # for finding hypotheses with equal rows


class HypothesisPool:
    """`bits` holds the hypotheses, and `instances` those to try first. `distinct` leaves out rows proved to repeat."""

    def __init__(self, rule: Rule, offsets: Sequence[int] | None, settings: Settings, timer: Timer) -> None:
        self.rule = rule
        self.random = np.random.default_rng(0)
        self.swaps = Swaps(rule, settings.engine)
        side = rule.hypotheses
        room = max(1, settings.memory // (4 * (side.width + 4 * INSTANCES_AT_HAND)))
        may_list = "listing" not in settings.without
        self.is_complete = offsets is not None or (may_list and side.measure(timer) <= min(room, _MOST_LISTED))
        self.bits = side.members(timer) if self.is_complete else side.sample(min(room, _SAMPLE), self.random, timer)
        self.offsets = np.zeros(len(self.bits), np.int64) if offsets is None else np.array(offsets, np.int64)
        self._use(self._first_instances(timer))
        self.distinct = np.ones(len(self.bits), np.bool_)
        if self.is_complete:
            rare: list[Bits] = []
            with suppress(LimitReached):  # a repeat that stays only weakens the counting
                for x in self._drop_repeats(settings.engine, timer.part(min(_REPEAT_SECONDS, timer.remaining / 10))):
                    rare.append(x)
            if rare:  # chance did not find these
                self._use(np.concatenate([self.instances, rare[:INSTANCES_AT_HAND]]))

    def codes(self, rows: NDArray[np.intp], timer: Timer) -> CellCodes:
        """Return the cells of all rows at `instances`, of which at least these rows are filled in."""
        missing = rows[~self._known[rows]]
        for part in np.split(missing, range(4096, len(missing), 4096)):
            self._codes[part] = self.rule.codes(self.bits[part], self.instances, timer)
            self._known[part] = True
        return self._codes

    def _use(self, instances: Bits) -> None:
        self.instances = instances
        self._codes = np.zeros((len(self.bits), len(instances)), np.uint16)
        self._known = np.zeros(len(self.bits), np.bool_)

    def _first_instances(self, timer: Timer) -> Bits:
        """Draw instances of every density, and small ones: many rules are nearly constant on uniform ones."""
        side, half = self.rule.instances, INSTANCES_AT_HAND // 2
        uniform = side.sample(half, self.random, timer)
        biased = self.random.random((half, side.width)) < self.random.random((half, 1))
        if max(side.widths) > 4:
            biased = np.concatenate([biased[::2], side.small(half, self.random)])
        return np.unique(np.concatenate([uniform, biased[side.holds(biased)]]), axis=0)

    def _drop_repeats(self, engine: str, timer: Timer) -> Iterator[Bits]:
        """Mark each row that equals one of no lower offset. Yield each instance that parts rows that looked alike."""
        rule = self.rule
        order = np.argsort(-self.offsets, kind="stable")
        groups = _alike(order, self.codes(order, timer))
        while groups:
            group = groups.pop()
            query = Query(engine)
            x = rule.instances.new(query)
            first, last = (rule.code_reader.copy(query.circuit, constants(self.bits[h]), x) for h in group[[0, -1]])
            query.require(*map(query.circuit.xor, first, last))
            if query.solve(timer):
                parting = query.read(x)
                yield parting
                column = rule.codes(self.bits[group], parting[None], timer)[:, 0]
                parts = [group[column == code] for code in np.unique(column)]
            else:
                self.distinct[group[-1]] = False
                parts = [group[:-1]]
            groups += [part for part in parts if len(part) > 1]


def _alike(order: NDArray[np.intp], codes: CellCodes) -> list[NDArray[np.intp]]:
    """Return the groups of two or more equal rows, each in the given order."""
    groups: dict[int, list[int]] = {}
    for h in order.tolist():
        groups.setdefault(hash(codes[h].tobytes()), []).append(h)
    return [np.array(group) for group in groups.values() if len(group) > 1]

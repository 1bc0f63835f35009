"""The no-clash teaching dimension."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from dimsolve.encodings.unknown_words import Words
from dimsolve.proofs.witnesses import Teaching
from dimsolve.quantities.combinatorial.no_clash import Teacher, at_most, find_teacher, is_refuted_by_counting
from dimsolve.quantities.combinatorial.parameter import CombinatorialParameter
from dimsolve.quantities.combinatorial.rtd import RTD
from dimsolve.quantities.combinatorial.specifying import PeelingSearch
from dimsolve.support.bitsets import members, union
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

_BYTES_PER_LITERAL = 100  # in the formula and in the solver


class _NoClashSearch(PeelingSearch):
    """A row that is peeled off clashes with no later one, so only the rows that are left need a formula."""

    def find(self, value: int, timer: Timer) -> Teaching | None:
        taught, left = self.peel(value, timer)
        rows, instances = list(members(left)), [x for x, _ in self.splits.distinct]
        table = self.splits.labels[np.ix_(rows, instances)]
        sets: Teacher | None = []
        if rows and is_refuted_by_counting(table, value, len(self.splits.H.table.cells), timer):
            sets = None
        elif len(rows) * table.size * _BYTES_PER_LITERAL > 2 * self.splits.memory:
            raise LimitReached("memory")
        elif rows:
            sets = find_teacher(table, value, timer)
        if sets is None:
            self.hard_rows = left
            return None
        others = {row: tuple(instances[i] for i in chosen) for row, chosen in zip(rows, sets, strict=True)}
        return Teaching(dict(sorted((taught | others).items())))


def _taught_around(sets: Sequence[int], instances: int, words: list[int], timer: Timer) -> dict[int, int] | None:
    """Give each of the words one of the sets, without a clash, and then as many other words as can have one."""
    table = np.array([[word >> x & 1 for x in range(instances)] for word in words], np.uint8)
    teacher = find_teacher(table, sets[0].bit_count(), timer)
    if teacher is None:
        return None
    taught = {word: union(1 << x for x in chosen) for word, chosen in zip(words, teacher, strict=True)}
    for word in sorted(set(range(1 << instances)).difference(words)):
        timer.check()
        rivals = [word ^ other for other, its_set in taught.items() if not (word ^ other) & its_set]
        for chosen in sets:
            if all(chosen & differing for differing in rivals):
                taught[word] = chosen
                break
    return taught


class NCTD(CombinatorialParameter):
    """The fewest instances that each row must get, if any two rows are to differ on one that either of them got."""

    name = "NCTD"
    caption = "Any two hypotheses differ on an instance that one of them has."
    is_largest = False
    is_logarithmic = reaches_in_a_part = True
    search = _NoClashSearch

    def reaches(self, words: Words, value: int) -> int:
        """Say that the words reach it for RTD, and rule out one by one those that a teacher then serves."""
        has_no_teacher = words.escapes(partial(_taught_around, list(words.sets(value - 1)), words.instances))
        return words.circuit.all([RTD().reaches(words, value), has_no_teacher])

    def stays_within(self, words: Words, value: int) -> int:
        circuit, present = words.circuit, words.variables
        words.unknown.make_room(len(present) ** 2 / 2)
        (guard,) = circuit.new()
        gets = [circuit.new(words.instances) for _ in present]
        circuit.counts += [at_most(guard, variables, value) for variables in gets]
        for one, other in combinations(range(len(present)), 2):
            words.unknown.timer.check()
            differing = (gets[word][x] for word in (one, other) for x in members(one ^ other))
            circuit.add(-guard, -present[one], -present[other], *differing)
        return guard

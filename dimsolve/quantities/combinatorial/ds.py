"""The dimension of Daniely and Shalev-Shwartz."""

from collections import defaultdict
from collections.abc import Sequence

from dimsolve.classes.splits import Split
from dimsolve.encodings.unknown_words import Words
from dimsolve.proofs.witnesses import Occurrence
from dimsolve.quantities.combinatorial.graph import Graph, GraphSearch
from dimsolve.quantities.combinatorial.natarajan import Natarajan
from dimsolve.quantities.combinatorial.parameter import CombinatorialParameter
from dimsolve.support.bitsets import lowest
from dimsolve.support.limits import Timer

Traces = dict[tuple[int, ...], int]  # each with the rows that have it


class _PseudoCubeSearch(GraphSearch):
    """A pseudo-cube is one on each subset of its instances, where each trace stands for 2^k if k instances are gone."""

    def find(self, value: int, timer: Timer) -> Occurrence | None:
        if all(len(parts) == 2 for _, parts in self.splits.distinct):  # then a pseudo-cube is a cube
            return super().find(value, timer)
        return self._grow((), {(): self.splits.everyone}, self.splits.distinct, value, timer)

    def _grow(
        self, instances: tuple[int, ...], cube: Traces, splits: Sequence[Split], more: int, timer: Timer
    ) -> Occurrence | None:
        if not more:
            return Occurrence(instances, [lowest(rows) for _, rows in sorted(cube.items())])
        grown = [(split, larger) for split in splits if (larger := _pseudo_cube(cube, split[1], more - 1, timer))]
        later = [split for split, _ in grown]
        for i, ((x, _), larger) in enumerate(grown[: max(0, len(grown) - more + 1)]):
            if found := self._grow((*instances, x), larger, later[i + 1 :], more - 1, timer):
                return found
        return None


def _pseudo_cube(cube: Traces, parts: Sequence[int], more: int, timer: Timer) -> Traces:
    """Return the largest pseudo-cube on one more instance whose traces have the rows for `more` instances after it."""
    traces = {}
    for trace, rows in cube.items():
        timer.check()
        for i, part in enumerate(parts):
            if (some := rows & part).bit_count() >> more:
                traces[*trace, i] = some
    size = len(next(iter(cube))) + 1
    before = 0
    while len(traces) != before:
        before = len(traces)
        for place in range(size):
            timer.check()
            if not len(traces) >> size:
                return {}
            lines = defaultdict(list)
            for trace in traces:
                lines[trace[:place] + trace[place + 1 :]].append(trace)
            for line in lines.values():
                if len(line) == 1:
                    del traces[line[0]]
    return traces


class DS(CombinatorialParameter):
    """The most instances with a pseudo-cube: traces of which each has an x-neighbour among them, for every x."""

    name = "DS"
    caption = "For each hypothesis and each instance, another differs from it there alone."
    is_largest = is_logarithmic = True
    search = _PseudoCubeSearch
    starts_from = (Graph(), Natarajan())

    def reaches(self, words: Words, value: int) -> int:
        return words.shatters_a_set(value)

"""The graph dimension."""

from collections.abc import Iterator, Sequence

from dimsolve.encodings.unknown_words import Words
from dimsolve.quantities.combinatorial.cuts import CutSearch
from dimsolve.quantities.combinatorial.parameter import CombinatorialParameter


class GraphSearch(CutSearch):
    def sides(self, parts: Sequence[int]) -> Iterator[tuple[int, int]]:
        everyone = self.splits.everyone
        is_one_cut = len(parts) == 2 and parts[0] | parts[1] == everyone
        return ((part, everyone ^ part) for part in (parts[:1] if is_one_cut else parts))


class Graph(CombinatorialParameter):
    """The most instances of which each subset is exactly where some trace differs from one trace."""

    name = "Graph"
    caption = "Each subset of the instances is where one of the hypotheses differs from the first."
    is_largest = is_logarithmic = True
    search = GraphSearch

    def reaches(self, words: Words, value: int) -> int:
        return words.shatters_a_set(value)

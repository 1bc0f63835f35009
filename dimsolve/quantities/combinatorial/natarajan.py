"""The Natarajan dimension."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from dimsolve.encodings.unknown_words import Words
from dimsolve.quantities.combinatorial.cuts import CutSearch
from dimsolve.quantities.combinatorial.graph import Graph
from dimsolve.quantities.combinatorial.parameter import CombinatorialParameter


class _NatarajanSearch(CutSearch):
    def sides(self, parts: Sequence[int]) -> Iterator[tuple[int, int]]:
        return combinations(parts, 2)


class Natarajan(CombinatorialParameter):
    """The most instances on which two traces differ everywhere, and all their mixtures are traces."""

    name = "Natarajan"
    caption = "The first and the last hypothesis differ everywhere, and the others are all their mixtures."
    is_largest = is_logarithmic = True
    search = _NatarajanSearch
    starts_from = (Graph(),)

    def reaches(self, words: Words, value: int) -> int:
        return words.shatters_a_set(value)

"""A group of permutations, given by generators: its orbits, and the subgroup that fixes a point."""

from collections.abc import Iterable

import numpy as np

from dimsolve.encodings.solvers.automorphisms import Permutation
from dimsolve.support.limits import Timer


def inverse(permutation: Permutation) -> Permutation:
    return np.argsort(permutation)


class Group:
    """It acts on the points from 0 to `size` − 1. As arrays, `g[h]` does h first, and then g."""

    def __init__(self, size: int, generators: Iterable[Permutation], timer: Timer) -> None:
        self.size = size
        self.identity = np.arange(size)
        self._timer = timer
        self._generators = self._thinned(generators)
        self._first: dict[int, int] = {}
        self._orbits: dict[int, dict[int, Permutation]] = {}

    def first_of(self, point: int) -> int:
        """Return the least point of an orbit."""
        if point not in self._first:
            members = [point]
            seen = {point}
            for member in members:  # the list grows as it is read
                images = {int(generator[member]) for generator in self._generators} - seen
                members += images
                seen |= images
            self._first |= dict.fromkeys(members, min(members))
        return self._first[point]

    def orbit(self, first: int) -> dict[int, Permutation]:
        """Return the points of an orbit in order, each with an element that takes it to the least, `first`."""
        if first not in self._orbits:
            ways_there = {first: self.identity}
            members = [first]
            for member in members:
                self._timer.check()
                for generator in self._generators:
                    image = int(generator[member])
                    if image not in ways_there:
                        ways_there[image] = generator[ways_there[member]]
                        members.append(image)
            self._orbits[first] = {member: inverse(ways_there[member]) for member in sorted(members)}
        return self._orbits[first]

    def fixing(self, first: int) -> "Group":
        """Return the elements that fix the least point of an orbit. By Schreier's lemma, these generate them."""
        ways_back = self.orbit(first)
        if len(ways_back) == 1:
            return self
        loops = (
            ways_back[int(generator[member])][generator[way_there]]
            for member, way_there in zip(ways_back, map(inverse, ways_back.values()), strict=True)
            for generator in self._generators
        )
        return Group(self.size, loops, self._timer)

    def _thinned(self, generators: Iterable[Permutation]) -> list[Permutation]:
        """Return generators of the same group, no two of which agree up to the first point that they move (Sims)."""
        kept: dict[tuple[int, int], tuple[Permutation, Permutation]] = {}  # each with its inverse
        for generator in generators:
            self._timer.check()
            while (moved := np.flatnonzero(generator != self.identity)).size:
                key = int(moved[0]), int(generator[moved[0]])
                if key not in kept:
                    kept[key] = generator, inverse(generator)
                    break
                generator = kept[key][1][generator]
        return [generator for generator, _ in kept.values()]

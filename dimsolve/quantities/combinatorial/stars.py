"""Growing a star by one example at a time, for Star and HollowStar."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

Example = tuple[int, int]  # an instance, and the rows that have the example's label there


class GrowingStar(NamedTuple):
    """`centre` has the rows that agree with all the examples, and `neighbours[i]` those that differ at example i alone.

    The `candidates` are the examples that would leave every neighbour, and make a new one.
    """

    examples: tuple[Example, ...]
    centre: int
    neighbours: Sequence[int]
    candidates: Sequence[Example]

    def grown(self, example: Example, candidates: Iterable[Example]) -> Self:
        """Return the star with one more example, and with those of the candidates that still fit."""
        x, rows = example
        centre = self.centre & rows
        neighbours = [neighbour & rows for neighbour in self.neighbours]
        changed = [new for new, old in zip(neighbours, self.neighbours, strict=True) if new != old]
        neighbours.append(self.centre ^ centre)
        kept = [other for other in candidates if other[1] & centre != centre and other[0] != x]
        for neighbour in (*changed, neighbours[-1]):
            kept = [other for other in kept if other[1] & neighbour]
        return type(self)((*self.examples, example), centre, neighbours, kept)

    def leaving(self, least: int) -> list[Example]:
        """Return the candidates that leave so many rows in the centre, first those that leave most."""
        sized = [((example[1] & self.centre).bit_count(), example) for example in self.candidates]
        sized.sort(key=lambda pair: -pair[0])
        return [example for size, example in sized if size >= least]

    @property
    def instances(self) -> list[int]:
        return [x for x, _ in self.examples]

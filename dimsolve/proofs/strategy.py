"""The learner's strategy, as the arrays that a file's "upper" is written from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from dimsolve.games.game import Game
from dimsolve.proofs.flat_tree import Numbers
from dimsolve.support.fractions import Value

Mixture = tuple[tuple[int, int], ...]  # positions among a menu's predictions, each with a whole weight


class Links(NamedTuple):
    """Arrays of numbers, end to end."""

    starts: Numbers  # of each, and the end of the last
    numbers: Numbers

    @classmethod
    def of(cls, arrays: Sequence[Sequence[int]] = ()) -> Self:
        starts = np.cumsum([0, *map(len, arrays)], dtype=np.int32)
        return cls(starts, np.array([n for numbers in arrays for n in numbers], np.int32))

    @classmethod
    def chain(cls, some: Sequence[Self]) -> Self:
        lengths = np.concatenate([[0], *(np.diff(links.starts) for links in some)])
        return cls(np.cumsum(lengths, dtype=np.int32), np.concatenate([links.numbers for links in some]))

    @property
    def places(self) -> Numbers:
        """The position of each number in its array."""
        return np.arange(len(self.numbers), dtype=np.int32) - np.repeat(self.starts[:-1], np.diff(self.starts))


class Listing(NamedTuple):
    """The states of a strategy, and the links between them. specs/certificates.md says what each kind means."""

    states: Numbers  # a row for each: its parent, an instance, and a position among the replies of that menu
    cites: Links
    renamed: Links
    matched: Links

    @classmethod
    def of(cls, states: Sequence[Sequence[int]] = (), cites: Sequence[Sequence[int]] = ()) -> Self:
        return cls(np.array(states, np.int32).reshape(-1, 3), Links.of(cites), Links.of(), Links.of())

    def joined(self, parts: Mapping[int, Self]) -> "Listing":
        """Add the listing of each part, which starts at the state of that number. The parts are renumbered in place."""
        count = len(self.states)
        for start, part in parts.items():
            numbers = np.arange(count, count + len(part.states) + 1, dtype=np.int32)
            numbers[0] = start
            count += len(part.states)
            part.states[:, 0] = numbers[part.states[:, 0]]
            part.cites.numbers[:] = numbers[part.cites.numbers]
            for links in part.renamed, part.matched:
                is_state = links.places < 2
                links.numbers[is_state] = numbers[links.numbers[is_state]]
        states, *links_of_each_kind = zip(self, *parts.values(), strict=True)
        return Listing(np.concatenate(states), *map(Links.chain, links_of_each_kind))


@dataclass(frozen=True, eq=False)
class Strategy:
    """A proof that the value of a game is at most `bound`. If no state is listed, counting proves it."""

    bound: Value
    game: Game
    listing: Listing = field(default_factory=Listing.of)
    order: Sequence[int] | None = None  # in which renamings count the rows, if not as they stand
    mixtures: Mapping[tuple[int, int], Mixture] = field(default_factory=dict)  # by state and instance

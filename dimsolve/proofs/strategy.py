"""The learner's strategy, as the arrays that a file's "upper" is written from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from dimsolve.checker.checker import Label
from dimsolve.proofs.flat_tree import Numbers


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


@dataclass(frozen=True, eq=False)
class Strategy:
    """With a bound alone, counting proves it."""

    bound: int
    others: dict[str, Any] = field(default_factory=dict)  # more keys of "upper", as JSON
    replies: Sequence[Sequence[Label]] = ()
    states: Numbers = field(default_factory=lambda: np.zeros((0, 3), np.int32))  # parent, instance, place in `replies`
    cites: Links = field(default_factory=Links.of)
    renamed: Links = field(default_factory=Links.of)
    matched: Links = field(default_factory=Links.of)

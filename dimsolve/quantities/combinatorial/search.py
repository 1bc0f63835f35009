"""What every search for a combinatorial parameter has: bounds that move only on a proof, and a witness of one."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any, Generic, TypeVar

from dimsolve.classes.splits import Splits
from dimsolve.proofs.witnesses import Witness
from dimsolve.quantities.quantity import Options
from dimsolve.support.limits import Timer

T = TypeVar("T")


class Search(ABC):
    """The search for the largest pattern, or for the cheapest teacher or learner, of one class.

    It may be stopped by its timer and asked again. `hard_rows` are those that defeated its last refuted teacher.
    """

    hard_rows: int | None = None

    def __init__(self, splits: Splits, options: Options) -> None:
        self.splits = splits
        self.options = options

    @abstractmethod
    def attain(self, value: int, timer: Timer) -> int | None:
        """Look for a witness of this value or a better one. Return what it shows, or None if there is none."""

    @abstractmethod
    def witness(self, value: int, timer: Timer) -> Witness:
        """Return the witness of the best value that has been attained, which is given."""


class DirectSearch(Search):
    """A search that has its witness in hand when it succeeds."""

    _best: Witness

    @abstractmethod
    def find(self, value: int, timer: Timer) -> Witness | None:
        """Return a witness of this value or a better one, or None if there is none."""

    def attain(self, value: int, timer: Timer) -> int | None:
        found = self.find(value, timer)
        if found is None:
            return None
        self._best = found
        return found.size

    def witness(self, value: int, timer: Timer) -> Witness:
        return self._best


class Memo(dict[Hashable, T], Generic[T]):
    """What is known of sets of rows. When it is full it forgets everything, which costs only time."""

    def __init__(self, room: int) -> None:
        self.room = room

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, (self.room,)  # a pickled result goes without it

    def remember(self, key: Hashable, value: T) -> None:
        if len(self) >= self.room:
            self.clear()
        self[key] = value

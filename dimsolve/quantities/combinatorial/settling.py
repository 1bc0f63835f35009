"""Closing the bounds on one combinatorial parameter of one class."""

from collections.abc import Callable

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.splits import splits_of
from dimsolve.oracles.ladder import Deepening, Ladder
from dimsolve.proofs.witnesses import Witness
from dimsolve.quantities.combinatorial.search import Search
from dimsolve.quantities.inequalities import Bounds
from dimsolve.quantities.quantity import Options
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer, check_memory_limit


class Settling:
    """True bounds, and the search that moves them. A witness shows the lower one if `is_largest`, or else the upper.

    `attained` is what the search's best witness shows. A bound that came from an inequality may be better.
    """

    def __init__(self, H: HypothesisClass, kind: type[Search], is_largest: bool, most: int, options: Options) -> None:
        self.H = H
        self.is_largest = is_largest
        self.lower, self.upper = 0, most
        self.weakest = 0 if is_largest else most  # of the bounds that a witness shows
        self.attained: int | None = None
        self._refuted = -1  # the highest value for which no teacher or learner was found
        self._kind = kind
        self._options = Options(memory_limit=options.memory_limit, threads=options.threads)
        self._search: Search | None = None
        self._built: Witness | None = None

    def prepare(self, timer: Timer) -> Search:
        if self._search is None:
            splits = splits_of(self.H, check_memory_limit(self._options.memory_limit) // 2, timer)
            self._search = self._kind(splits, self._options)
        return self._search

    def narrow(self, known: Bounds) -> None:
        self.lower, self.upper = max(self.lower, known.lower), min(self.upper, known.upper)

    def run(self, timer: Timer, report: Callable[[Value, Value], None]) -> None:
        """Make the bounds meet, or raise `LimitReached`."""
        ladder = Ladder.of_whole_numbers(self.lower, self.upper)
        Deepening(self._reaches, ladder).run(timer, lambda *_: report(self.lower, self.upper))

    def _reaches(self, value: Value, timer: Timer) -> bool:
        if self.lower < value <= self.upper:
            self._attain(int(value) if self.is_largest else int(value) - 1, timer)
        return value <= self.lower

    def _attain(self, value: int, timer: Timer) -> None:
        """Look for a witness of the value, and move the bound that its presence or its absence proves."""
        found = self.prepare(timer).attain(value, timer)
        if found is not None:
            self.attained, self._built = found, None
            self.narrow(Bounds(lower=found) if self.is_largest else Bounds(upper=found))
        elif self.is_largest:
            self.narrow(Bounds(upper=value - 1))
        else:
            self._refuted = value
            self.narrow(Bounds(lower=value + 1))

    def hard_rows(self, lower: int) -> int | None:
        """Return the rows at which the search proved a lower bound, if it did."""
        return self._search.hard_rows if self._search and lower <= self._refuted + 1 else None

    def has_attained(self, value: int) -> bool:
        return self.attained is not None and (self.attained >= value if self.is_largest else self.attained <= value)

    def witness(self, value: int, timer: Timer) -> Witness:
        """Return a witness of a bound that is known to hold, or of a better one."""
        if not self.has_attained(value):
            self._attain(value, timer)
        if self.attained is None or not self.has_attained(value):
            raise RuntimeError("the search refutes a bound that the inequalities give; please report this")
        if self._built is None:
            self._built = self.prepare(timer).witness(self.attained, timer)
        return self._built

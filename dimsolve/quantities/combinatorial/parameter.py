"""What the combinatorial parameters share as quantities: which classes fit, and how a search is run."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.models.built_in import MODELS
from dimsolve.quantities.combinatorial.evidence import ParameterEvidence
from dimsolve.quantities.combinatorial.search import Search
from dimsolve.quantities.combinatorial.settling import Settling
from dimsolve.quantities.dimension import Dimension
from dimsolve.quantities.inequalities import LITTLESTONE, Bounds, is_binary, tightened
from dimsolve.quantities.quantity import Options, Quantity
from dimsolve.quantities.result import Result
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import GRACE, Timer
from dimsolve.support.progress import reporting
from dimsolve.support.stopping import INTERRUPT, keeping

if TYPE_CHECKING:
    from dimsolve.encodings.unknown_words import Words
    from dimsolve.quantities.class_formulas import QuantityFormula, UnknownShape

LDIM = Dimension(MODELS[LITTLESTONE])

_ALONE_SECONDS = 0.05  # for a search, before another parameter is asked
_ASKING_SECONDS = 3.0  # the most for each of those


@dataclass(frozen=True)
class CombinatorialParameter(Quantity):
    """The size of a largest pattern, or else the cost of the best teacher or learner. Its evidence shows that one.

    A subclass has a `name`, a `search`, and the circuit `reaches` for hunts.
    """

    is_largest: ClassVar[bool]
    search: ClassVar[type[Search]]
    caption: ClassVar[str]  # says what its evidence shows
    # The parameters whose bounds are worth having first, because they come cheaper than its own refutation.
    starts_from: ClassVar[Sequence[Quantity]] = ()
    is_logarithmic: ClassVar[bool] = False  # whether the value d needs 2^d rows
    never_falls_with_more_rows: ClassVar[bool] = True
    reaches_in_a_part: ClassVar[bool] = False  # whether `reaches` may hold only for some part of a class that does

    checker_file = "parameter_checker.py"
    ignores_label_names = True
    reserves_its_name = False  # words such as Threshold and Proper are natural names for a model
    instead_of_a_tree = "is no model's game (`dimsolve profile --evidence` shows its evidence)"

    def check(self, H: HypothesisClass) -> None:
        if H.is_multi_label or H.is_partial:
            found = "sets of labels" if H.is_multi_label else "undefined cells"
            raise InputError(f"{self.name} is for classes with one label in each cell; this one has {found}")

    def most(self, rows: int, instances: int) -> int:
        """Return a bound on the value, for a class of so many distinct rows and instances."""
        return min(instances, rows.bit_length() - 1 if self.is_logarithmic else rows - 1)

    def solve(self, H: HypothesisClass, options: Options, timer: Timer) -> Result:
        return self.solve_further(H, None, Bounds(), options, timer)

    def solve_further(
        self, H: HypothesisClass, earlier: Result | None, known: Bounds, options: Options, timer: Timer
    ) -> Result:
        start = time.perf_counter()
        self.check(H)
        counting_bound = self.most(H.table.distinct, len(H.instances))
        if earlier is not None and isinstance(earlier.evidence, ParameterEvidence):
            settling = earlier.evidence.settling
        else:
            settling = Settling(H, self.search, self.is_largest, counting_bound, options)
        settling.narrow(known)

        def result(stopped: str | None) -> Result:
            evidence = ParameterEvidence(self.name, self.caption, settling, settling.lower, settling.upper)
            stats = {"seconds": time.perf_counter() - start}
            return Result(settling.lower, settling.upper, stopped, evidence, "python", counting_bound, stats)

        try:
            with keeping(lambda: result(INTERRUPT)), reporting(options.progress, self.name) as report:
                report(settling.lower, settling.upper)
                settling.prepare(Timer(timer.remaining + GRACE))
                if self.starts_from and earlier is None:
                    with suppress(LimitReached):
                        settling.run(timer.part(_ALONE_SECONDS), report)
                    self._ask_others(H, settling, options._replace(progress=False), timer)
                settling.run(timer, report)
        except LimitReached as limit:
            return result(limit.reason)
        except MemoryError:
            return result("memory")
        return result(None)

    def _ask_others(self, H: HypothesisClass, settling: Settling, options: Options, timer: Timer) -> None:
        for other in self.starts_from:
            if settling.lower < settling.upper and timer.remaining:
                try:
                    found = other.solve(H, options, timer.part(min(timer.remaining / 10, _ASKING_SECONDS)))
                except InputError:  # the class is past a limit of the other's
                    continue
                settling.narrow(tightened({other.name: Bounds(found.lower, found.upper)}, is_binary(H))[self.name])

    # As a formula over the words of an unknown binary class.

    @abstractmethod
    def reaches(self, words: "Words", value: int) -> int:
        """Return the literal that says that the value, which is 1 or more, is reached."""

    def stays_within(self, words: "Words", value: int) -> int:
        """Return a literal that holds only if the value is not exceeded, and that can hold whenever it is not."""
        return -self.reaches(words, value + 1)

    def formula(self, shape: "UnknownShape", timer: Timer) -> "QuantityFormula":
        from dimsolve.quantities.class_formulas import OnWords, WordFormula

        on_words = OnWords(self.reaches, self.stays_within, self.never_falls_with_more_rows, self.reaches_in_a_part)
        return WordFormula(self.name, shape, self.most, on_words)

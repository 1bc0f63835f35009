"""The VC dimension of a binary class, with a shattered set."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.engines.choice import has_kernel, make_settings
from dimsolve.games.models.built_in import usual_models
from dimsolve.oracles.ladder import Deepening, Ladder
from dimsolve.quantities.quantity import Options, Quantity
from dimsolve.quantities.result import Evidence, Result
from dimsolve.quantities.shattering import Cut, most_even_first, shatter
from dimsolve.support.bitsets import from_flags
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer
from dimsolve.support.progress import reporting
from dimsolve.support.stopping import INTERRUPT, keeping

if TYPE_CHECKING:
    from dimsolve.proofs.certificate import Certificate
    from dimsolve.quantities.class_formulas import QuantityFormula, UnknownShape

_CELLS_PER_STEP = 1 << 22


@dataclass(frozen=True)
class VC(Quantity):
    """The size of the largest set of instances on which a binary class gives every pattern of labels."""

    name = "VC"
    uses = ("without",)
    is_side_figure = True
    ignores_label_names = True

    def check(self, H: HypothesisClass) -> None:
        labels = len(_defined_codes(H))
        if H.is_multi_label or labels > 2:
            found = "sets of labels" if H.is_multi_label else f"{labels} labels"
            raise InputError(f"the VC dimension is for classes with two labels, one in each cell; this one has {found}")

    def solve(self, H: HypothesisClass, options: Options, timer: Timer) -> Result:
        start = time.perf_counter()
        engine = "search" if has_kernel() else "sat"
        settings = make_settings(engine, options.memory_limit, options.threads, None, options.without)
        self.check(H)
        is_compiled = has_kernel() and not H.is_partial  # the kernel takes only two kinds of cell
        largest: Sequence[int] = ()
        find: Callable[[int, Timer], Sequence[int]]

        def reaches(size: Value, part: Timer) -> bool:
            nonlocal largest
            chosen = find(int(size), part)
            largest = chosen or largest
            return bool(chosen)

        def result(stopped: str | None) -> Result:
            evidence = SetEvidence(self.name, H, tuple(H.instances[x] for x in sorted(largest)), int(bounds.upper))
            stats = {"seconds": time.perf_counter() - start}
            search = "search" if is_compiled else "python"
            return Result(len(largest), bounds.upper, stopped, evidence, search, counting_bound, stats)

        counting_bound = min(H.table.distinct.bit_length() - 1, len(H.instances))
        bounds = Deepening(reaches, Ladder.of_whole_numbers(0, counting_bound))
        try:
            with keeping(partial(result, INTERRUPT)), reporting(options.progress, self.name) as report:
                report(bounds.lower, bounds.upper)
                if H.is_partial:
                    cuts = _partial_cuts(H, timer)
                    most = len(cuts)
                else:
                    cuts, heaviest = _cuts(H, timer)
                    most = min(len(cuts), heaviest, _by_runs(H, timer))
                bounds = Deepening(reaches, Ladder.of_whole_numbers(0, min(most, counting_bound)))
                if is_compiled:
                    from dimsolve.engines.search import set_finder

                    find = set_finder(H.table.codes, settings, timer)
                else:
                    find = partial(_in_python, (1 << H.table.distinct) - 1, cuts)
                bounds.run(timer, report)
        except LimitReached as limit:
            return result(limit.reason)
        return result(None)

    def is_at_most(self, other: Result) -> bool:
        """Say so of the usual model without parameters, for which a shattered set is a shattered tree."""
        return other.game == usual_models(multi_label=False)[0].name

    def formula(self, shape: "UnknownShape", timer: Timer) -> "QuantityFormula":
        from dimsolve.quantities.class_formulas import SetFormula

        return SetFormula(self.name, shape)


@dataclass(frozen=True, eq=False)
class SetEvidence(Evidence):
    """A shattered set. The checker proves `upper` by a search of its own."""

    H: HypothesisClass
    instances: tuple[Hashable, ...]
    upper: int

    def shattered(self) -> tuple[Hashable, ...]:
        return self.instances

    def certificate(self, upper: bool, timer: Timer) -> "Certificate":
        from dimsolve.proofs.shattered import certify_set

        return certify_set(self.H, self.instances, self.upper if upper else None, timer)

    def in_words(self) -> str:
        return f"shattered instances: {', '.join(map(str, self.instances)) or 'none'}"


def _in_python(rows: int, cuts: list[Cut], size: int, timer: Timer) -> list[int]:
    return [x for x, _, _ in shatter([rows], cuts, size, timer)]


def _defined_codes(H: HypothesisClass) -> list[int]:
    return [code for code, cell in enumerate(H.table.cells) if cell]


def _distinct_rows(H: HypothesisClass) -> Any:
    """Return an index that picks each distinct row of the table once."""
    twins = H.table.twins
    return slice(None) if twins is None else twins == np.arange(len(twins))


def _partial_cuts(H: HypothesisClass, timer: Timer) -> list[Cut]:
    """Return the distinct ways to cut the distinct hypotheses of a partial class, the most even first."""
    defined = _defined_codes(H)
    if len(defined) < 2:
        return []
    rows = _distinct_rows(H)
    first_instance: dict[tuple[int, int], int] = {}
    for x in range(len(H.instances)):
        timer.check()
        column = H.table.codes[rows, x]
        one, other = sorted(from_flags(column == code) for code in defined)
        if one:
            first_instance.setdefault((one, other), x)
    return most_even_first([(x, one, other) for (one, other), x in first_instance.items()])


def _cuts(H: HypothesisClass, timer: Timer) -> tuple[list[Cut], int]:
    """Return the distinct ways to cut the distinct hypotheses, the most even first, and a bound on a shattered set.

    On a shattered set some hypothesis always takes the rarer label, so the bound is the most that any takes it.
    """
    codes = H.table.codes
    rows = _distinct_rows(H)
    step = max(1, _CELLS_PER_STEP // len(codes))
    rare_labels = np.zeros(H.table.distinct, np.int32)
    first_instance: dict[int, int] = {}
    for start in range(0, codes.shape[1], step):
        timer.check()
        block = np.ascontiguousarray(codes[rows, start : start + step].T, np.bool_)
        block = block ^ block[:, :1]  # so that a column and its complement are one
        block ^= 2 * block.sum(axis=1, keepdims=True) > len(rare_labels)
        packed_block = np.packbits(block, axis=1, bitorder="little")
        for x, (flags, packed) in enumerate(zip(block, packed_block, strict=True), start):
            timer.check()
            mask = int.from_bytes(packed.tobytes(), "little")
            if mask and first_instance.setdefault(mask, x) == x:
                rare_labels += flags
    everyone = (1 << len(rare_labels)) - 1
    cuts = [(x, mask, everyone ^ mask) for mask, x in first_instance.items()]
    return most_even_first(cuts), int(rare_labels.max())


def _by_runs(H: HypothesisClass, timer: Timer) -> int:
    """Bound a shattered set by twice the most runs of either label, since some hypothesis alternates on it."""
    codes = H.table.codes
    most_runs = [0, 0]
    step = max(1, _CELLS_PER_STEP // codes.shape[1])
    for start in range(0, len(codes), step):
        timer.check()
        rows = codes[start : start + step]
        runs = 1 + np.count_nonzero(rows[:, 1:] != rows[:, :-1], axis=1)
        for label in (0, 1):
            own_runs = np.where(rows[:, 0] == label, runs + 1, runs) // 2
            most_runs[label] = max(most_runs[label], int(own_runs.max()))
    return 2 * min(most_runs)

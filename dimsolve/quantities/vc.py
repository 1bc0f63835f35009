"""The VC dimension of a binary class, with a shattered set."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import InitVar, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from dimsolve.classes.hypothesis_class import HypothesisClass, as_class
from dimsolve.engines.choice import has_kernel, make_settings
from dimsolve.quantities.deepening import Deepening
from dimsolve.quantities.result import Bounds
from dimsolve.support.bitsets import from_flags
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Budget, check_time_limit
from dimsolve.support.progress import Report, reporting, with_budget
from dimsolve.support.stopping import INTERRUPT, keeping

if TYPE_CHECKING:
    from dimsolve.proofs.certificate import Certificate

Column = tuple[int, int, int]  # the instance's position, the hypotheses with one label there, and those with the other

_CELLS_PER_STEP = 1 << 22


@dataclass(frozen=True)
class VCResult(Bounds[int]):
    """`shattered` holds `lower` instances."""

    lower: int
    upper: int
    shattered: tuple[Hashable, ...]
    stopped: str | None = None
    _H: InitVar[HypothesisClass | None] = None  # no field, so that equal answers are equal
    model = "VC"

    def __post_init__(self, H: HypothesisClass | None) -> None:
        object.__setattr__(self, "_H", H)

    def certificate(
        self, upper: bool = False, time_limit: float | None = None, *, progress: bool = False
    ) -> "Certificate":
        """The class and the shattered set, ready to save; with `upper`, also the claim that no larger set is shattered.

        The checker proves that by a search of its own. If that takes too long, it is left out, with a warning.
        """
        from dimsolve.proofs.shattered import certify_set

        with with_budget(time_limit, progress) as budget:
            return certify_set(vars(self)["_H"], self.shattered, self.upper if upper else None, budget)


def is_binary(H: HypothesisClass) -> bool:
    """Whether every cell that is defined holds one label, and at most two labels are used."""
    return len(_defined_codes(H)) <= 2 and not H.is_multi_label


def check_binary(H: HypothesisClass) -> None:
    if not is_binary(H):
        found = "sets of labels" if H.is_multi_label else f"{len(_defined_codes(H))} labels"
        raise InputError(f"the VC dimension is for classes with two labels, one in each cell; this one has {found}")


def is_compiled(H: HypothesisClass) -> bool:
    """Whether the kernel searches this class for shattered sets. It takes only two kinds of cell."""
    return has_kernel() and not H.is_partial


def _defined_codes(H: HypothesisClass) -> list[int]:
    return [code for code, cell in enumerate(H.table.cells) if cell]


def vc_dimension(
    H: Any,
    *,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    threads: int | None = None,
    progress: bool | Report = False,
    without: Iterable[str] = (),
) -> VCResult:
    """The size of the largest set of instances on which a binary class gives every pattern of labels.

    In a partial class, each pattern needs a hypothesis that is defined on the whole set. The options are those of
    `solve_dimension`.

    >>> result = vc_dimension([[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 1, 1]])
    >>> result.value, result.shattered
    (2, (0, 2))
    """
    budget, H = Budget(check_time_limit(time_limit)), as_class(H)
    settings = make_settings("search" if has_kernel() else "sat", memory_limit, threads, None, without)
    check_binary(H)
    count, found = H.table.distinct, list[Sequence[int]]([()])
    find: Callable[[int, Budget], Sequence[int]]

    def reaches(size: int, part: Budget) -> bool:
        if chosen := find(size, part):
            found.append(chosen)
        return bool(chosen)

    def result(stopped: str | None) -> VCResult:
        shattered = tuple(H.instances[x] for x in sorted(found[-1]))
        return VCResult(len(shattered), bounds.upper, shattered, stopped if len(shattered) < bounds.upper else None, H)

    bounds = Deepening(reaches, 0, min(count.bit_length() - 1, len(H.instances)))
    try:
        with keeping(partial(result, INTERRUPT)), reporting(progress, VCResult.model) as report:
            report(bounds.lower, bounds.upper)
            if H.is_partial:
                columns = _partial_columns(H, budget)
                bounds.upper = min(bounds.upper, len(columns))
            else:
                columns, heaviest = _columns(H, budget)
                bounds.upper = min(bounds.upper, len(columns), heaviest, _by_runs(H, budget))
            if is_compiled(H):
                from dimsolve.engines.search import set_finder

                find = set_finder(H.table.codes, settings, budget)
            else:
                find = partial(_shatter, [(1 << count) - 1], columns)
            bounds.run(budget, report)
    except LimitReached as limit:
        return result(limit.reason)
    return result(None)


def _distinct_rows(H: HypothesisClass) -> Any:
    twins = H.table.twins
    return slice(None) if twins is None else twins == np.arange(len(twins))


def _partial_columns(H: HypothesisClass, budget: Budget) -> list[Column]:
    """The distinct ways to cut the distinct hypotheses of a partial class, the most even first."""
    rows, defined, first = _distinct_rows(H), _defined_codes(H), dict[tuple[int, int], int]()
    for x in range(len(H.instances)) if len(defined) == 2 else ():
        budget.check()
        column = H.table.codes[rows, x]
        one, other = sorted(from_flags(column == code) for code in defined)
        if one:
            first.setdefault((one, other), x)
    return sorted(((x, *sides) for sides, x in first.items()), key=lambda c: -min(map(int.bit_count, c[1:])))


def _columns(H: HypothesisClass, budget: Budget) -> tuple[list[Column], int]:
    """The distinct ways to cut the distinct hypotheses, the most even first, and a bound on a shattered set.

    On a shattered set some hypothesis always takes the rarer label, so the bound is the most that any takes it.
    """
    codes, rows = H.table.codes, _distinct_rows(H)
    step = max(1, _CELLS_PER_STEP // len(codes))
    weights, first = np.zeros(H.table.distinct, np.int32), dict[int, int]()
    for start in range(0, codes.shape[1], step):
        budget.check()
        block = np.ascontiguousarray(codes[rows, start : start + step].T, np.bool_)
        block = block ^ block[:, :1]  # so that a column and its complement are one
        block ^= 2 * block.sum(axis=1, keepdims=True) > len(weights)
        for x, (flags, packed) in enumerate(
            zip(block, np.packbits(block, axis=1, bitorder="little"), strict=True), start
        ):
            budget.check()
            if (mask := int.from_bytes(packed.tobytes(), "little")) and first.setdefault(mask, x) == x:
                weights += flags
    everyone = (1 << len(weights)) - 1
    columns = [(x, mask, everyone ^ mask) for mask, x in first.items()]
    return sorted(columns, key=lambda c: -c[1].bit_count()), int(weights.max())


def _by_runs(H: HypothesisClass, budget: Budget) -> int:
    """On a shattered set some hypothesis alternates, so the set is at most twice the most runs of either label."""
    codes, most = H.table.codes, [0, 0]
    step = max(1, _CELLS_PER_STEP // codes.shape[1])
    for start in range(0, len(codes), step):
        budget.check()
        rows = codes[start : start + step]
        changes = np.count_nonzero(rows[:, 1:] != rows[:, :-1], axis=1)
        most = [max(most[label], int((changes + 1 + (rows[:, 0] == label)).max()) // 2) for label in (0, 1)]
    return 2 * min(most)


def _shatter(blocks: list[int], columns: list[Column], more: int, budget: Budget) -> tuple[int, ...]:
    """So many columns that shatter every block, or none: the kernel's search, without its symmetry."""
    least = 1 << more - 1
    blocks.sort(key=int.bit_count)  # the smallest rules out the most
    for block in blocks:
        kept = []
        for start in range(0, len(columns), 256):
            budget.check()
            some = columns[start : start + 256]
            kept += [c for c in some if (c[1] & block).bit_count() >= least and (c[2] & block).bit_count() >= least]
        if len(columns := kept) < more:
            return ()
    if more == 1:
        return (columns[0][0],)
    for i, (x, *sides) in enumerate(columns[: len(columns) - more + 1]):
        halves = [block & side for side in sides for block in blocks]
        if found := _shatter(halves, columns[i + 1 :], more - 1, budget):
            return (x, *found)
    return ()

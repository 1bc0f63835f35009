"""The threshold dimension."""

from collections.abc import Sequence
from functools import cache

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.encodings.unknown_words import Subcube, Words
from dimsolve.proofs.witnesses import Occurrence
from dimsolve.quantities.combinatorial.parameter import LDIM, CombinatorialParameter
from dimsolve.quantities.combinatorial.search import DirectSearch
from dimsolve.quantities.inequalities import is_binary
from dimsolve.support.bitsets import lowest, members
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive, unwind

_Column = tuple[int, int]  # an instance, and the rows with the first label there


class _ChainSearch(DirectSearch):
    def find(self, value: int, timer: Timer) -> Occurrence | None:
        columns = {parts[min(parts)]: x for x, parts in enumerate(self.splits.parts) if len(parts) > 1}
        candidates = [(x, zeros) for zeros, x in columns.items()]
        return unwind(_grow((), [], self.splits.everyone, candidates, value, timer))


def _grow(
    instances: tuple[int, ...], steps: list[int], top: int, candidates: Sequence[_Column], more: int, timer: Timer
) -> Recursive[Occurrence | None]:
    """Add `more` instances, and then as many as the first choices allow.

    `steps[i]` has the rows with the second label at the first i instances alone, and `top` those with it at all.
    """
    timer.check()
    candidates = [column for column in candidates if 0 != column[1] & top != top]
    if more <= 0 and not candidates:
        return Occurrence(instances, [lowest(rows) for rows in (*steps, top)])
    if len(candidates) < more:
        return None
    for x, zeros in sorted(candidates, key=lambda column: (column[1] & top).bit_count()):
        new_top = top & ~zeros
        if new_top.bit_count() < more:
            break
        new_steps = [rows & zeros for rows in (*steps, top)]
        kept = candidates
        for rows in (new for new, old in zip(new_steps, (*steps, 0), strict=True) if new != old):
            kept = [column for column in kept if column[1] & rows]
        if (found := (yield _grow((*instances, x), new_steps, new_top, kept, more - 1, timer))) is not None:
            return found
    return None


class Threshold(CombinatorialParameter):
    """The most instances on which some traces form a chain from one label everywhere to the other everywhere."""

    name = "Threshold"
    caption = "From one hypothesis to the next, one more instance changes from the first label to the second."
    is_largest = True
    ignores_label_names = False
    search = _ChainSearch
    starts_from = (LDIM,)

    def check(self, H: HypothesisClass) -> None:
        super().check(H)
        if not is_binary(H):
            raise InputError(f"{self.name} is for classes with two labels; this one has {len(H.table.cells)}")

    def reaches(self, words: Words, value: int) -> int:
        circuit = words.circuit

        @cache
        def ends_a_chain(cube: Subcube) -> int:
            below = [ends_a_chain(cube.flipped(x)) for x in members(cube.ones)]
            return circuit.all([words.has(cube), circuit.any(below)]) if below else words.has(cube)

        return circuit.any([ends_a_chain(Subcube(fixed, fixed)) for fixed in words.sets(value)])

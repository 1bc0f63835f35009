"""The search for shattered sets, which VC and its kin for more labels share."""

from collections.abc import Sequence

from dimsolve.support.limits import Timer

Cut = tuple[int, int, int]  # the instance's position, the hypotheses on one side there, and those on the other


def most_even_first(cuts: Sequence[Cut]) -> list[Cut]:
    return sorted(cuts, key=lambda cut: -min(cut[1].bit_count(), cut[2].bit_count()))


def shatter(blocks: list[int], cuts: list[Cut], more: int, timer: Timer) -> tuple[Cut, ...]:
    """Return `more` cuts that shatter every block, or none. This is the kernel's search, without its symmetry."""
    least = 1 << (more - 1)
    blocks.sort(key=int.bit_count)  # the smallest rules out the most
    for block in blocks:
        kept = []
        for start in range(0, len(cuts), 256):
            timer.check()
            some = cuts[start : start + 256]
            kept += [c for c in some if (c[1] & block).bit_count() >= least and (c[2] & block).bit_count() >= least]
        cuts = kept
        if len(cuts) < more:
            return ()
    if more == 1:
        return (cuts[0],)
    for i, cut in enumerate(cuts[: len(cuts) - more + 1]):
        halves = [block & side for side in cut[1:] for block in blocks]
        if found := shatter(halves, cuts[i + 1 :], more - 1, timer):
            return (cut, *found)
    return ()

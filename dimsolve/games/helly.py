"""A quick upper bound on the Helly number of the sets at one instance, for the counting bound."""

from collections.abc import Sequence

_MOST_STEPS = 30_000


def largest_minimal_cover(sets: Sequence[int], everything: int) -> int:
    """An upper bound on the size of a minimal cover of `everything`; exact unless the enumeration is long.

    Each member of a minimal cover has an element of its own. Enumerate the covers by their lowest uncovered element,
    and leave a branch as soon as a member loses its last own element.
    """
    trivial = min(len(sets), everything.bit_count())
    if all((everything ^ s).bit_count() <= 1 for s in sets):  # singletons are shown: any two cover
        return min(trivial, 2)
    largest = steps = 0
    stack: list[tuple[int, list[int], Sequence[int]]] = [(everything, [], sets)]
    while stack:
        uncovered, owns, usable = stack.pop()
        element = uncovered & -uncovered
        rest = [s for s in usable if not s & element]
        for s in usable:
            if not s & element:
                continue
            left = uncovered & ~s
            if not left:
                largest = max(largest, len(owns) + 1)
            elif len(owns) + 1 + min(left.bit_count(), len(rest)) > largest:
                kept = [*(own & ~s for own in owns), uncovered & s]
                following = [t for t in rest if t & left]
                for own in kept:
                    following = [t for t in following if own & ~t]
                stack.append((left, kept, following))
                steps += len(rest) * len(kept)
                if steps > _MOST_STEPS:
                    return trivial
            rest.append(s)
    return largest

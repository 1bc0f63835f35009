"""A quick upper bound on the Helly number of the sets at one instance, for the counting bound."""

from collections.abc import Sequence

_MOST_STEPS = 30_000


def largest_minimal_cover(sets: Sequence[int], everything: int) -> int:
    """Return an upper bound on the size of a minimal cover of `everything`. It is exact unless the search is long.

    Each member of a minimal cover has an element of its own. Enumerate the covers by their lowest uncovered element,
    and leave a branch as soon as a member loses its last own element.
    """
    trivial = min(len(sets), everything.bit_count())
    if all((everything ^ member).bit_count() <= 1 for member in sets):  # singletons are shown: any two cover
        return min(trivial, 2)
    largest = steps = 0
    # The uncovered elements, each chosen member's own elements, and the sets that may still be chosen.
    stack: list[tuple[int, list[int], Sequence[int]]] = [(everything, [], sets)]
    while stack:
        uncovered, own_elements, usable = stack.pop()
        element = uncovered & -uncovered
        size = len(own_elements) + 1
        rest = [other for other in usable if not other & element]
        for member in usable:
            if not member & element:
                continue
            left = uncovered & ~member
            if not left:
                largest = max(largest, size)
            elif size + min(left.bit_count(), len(rest)) > largest:
                still_own = [*(own & ~member for own in own_elements), uncovered & member]
                following = [other for other in rest if other & left]
                for own in still_own:
                    following = [other for other in following if own & ~other]
                stack.append((left, still_own, following))
                steps += len(rest) * len(still_own)
                if steps > _MOST_STEPS:
                    return trivial
            rest.append(member)
    return largest

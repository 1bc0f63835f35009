"""A large family of hypotheses in which some groups of bits can be flipped at will: see encodings/wired.md."""

from collections.abc import Callable, Generator, Sequence

import numpy as np

from dimsolve.encodings.circuit import TRUE, Bits, constants
from dimsolve.encodings.solvers.query import Query
from dimsolve.rules.domain import Side

Group = tuple[int, ...]
# Solves a query under assumptions, and yields whenever its turn is over.
Solve = Callable[[Query, Sequence[int]], Generator[None, None, bool]]

_TRIALS = 32


def member(base: Bits, groups: Sequence[Group], flips: Sequence[int]) -> list[int]:
    """The bits of a member, given a literal for each group that says whether it is flipped."""
    bits = constants(base)
    for group, flip in zip(groups, flips, strict=True):
        for bit in group:
            bits[bit] = -flip if bits[bit] == TRUE else flip
    return bits


def free_groups(
    side: Side, base: Bits, new_query: Callable[[], Query], solve: Solve, random: np.random.Generator
) -> Generator[None, None, list[Group]]:
    """Single bits, the lowest places first, and then pairs, as long as every member meets the constraints.

    A uniform `base` is likely to lie in one of the largest such families, since those hold the most hypotheses.
    """

    def are_free(groups: Sequence[Group]) -> Generator[None, None, bool]:
        query = new_query()
        query.require(-side.constraint.copy(query.circuit, member(base, groups, query.circuit.new(len(groups))))[0])
        return not (yield from solve(query, ()))

    groups: list[Group] = [(bit,) for bit in range(side.width)]
    if (yield from are_free(groups)):
        return groups
    places = [place for width in side.widths for place in range(width)]
    left, groups, trials = sorted(range(side.width), key=places.__getitem__), [], np.tile(base, (_TRIALS, 1))
    for in_pairs in False, True:
        for bit in left[:]:
            partners = sorted(set(left) - {bit}, key=lambda other: abs(other - bit))
            options: list[Group] = [(bit, other) for other in partners] if in_pairs else [(bit,)]
            if bit not in left or not options:
                continue
            flips = np.zeros((len(options), 1, side.width), np.bool_)
            flips[np.arange(len(options))[:, None], 0, options] = True
            likely = side.holds((trials ^ flips).reshape(-1, side.width)).reshape(-1, _TRIALS).all(axis=1)
            for i in np.flatnonzero(likely):
                if (yield from are_free([*groups, options[i]])):
                    groups.append(options[i])
                    left = [other for other in left if other not in options[i]]
                    trials = trials ^ (flips[i] & (random.random((_TRIALS, 1)) < 0.5))
                    break
    return groups

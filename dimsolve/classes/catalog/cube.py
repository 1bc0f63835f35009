"""Boolean functions. The instances are the points of the cube, as tuples of 0s and 1s; x0 is the first bit."""

from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import combinations, combinations_with_replacement, product
from math import comb, factorial, isqrt, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.catalog.parts import at_most, binary, choose, power, switch
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import check_size
from dimsolve.support.bitsets import from_flags
from dimsolve.support.errors import InputError, whole_number

Flags = NDArray[np.bool_]
Term = tuple[tuple[int, int], ...]  # (variable, the value that makes its literal true)


def _variables(n: int) -> Flags:
    """Row i is the variable xi at every point."""
    check_size(1, power(2, whole_number(n, "n", 1)))
    points = np.arange(1 << n)
    return np.array([points >> place & 1 for place in reversed(range(n))], np.bool_)


def _on_cube(rows: Any, n: int, names: Iterable[Hashable] | None = None) -> HypothesisClass:
    return binary(np.asarray(rows), instances=product((0, 1), repeat=n), names=names)


def _terms(n: int, sizes: Iterable[int], monotone: bool) -> list[Term]:
    return [
        tuple(zip(chosen, signs, strict=True))
        for size in sizes
        for chosen in combinations(range(n), size)
        for signs in product((1,) if monotone else (1, 0), repeat=size)
    ]


def _literals(x: Flags, term: Term) -> Flags:
    return np.array([x[i] if sign else ~x[i] for i, sign in term], np.bool_).reshape(len(term), x.shape[1])


def _name(term: Term, joint: str, empty: str) -> str:
    return f" {joint} ".join(f"x{i}" if sign else f"not x{i}" for i, sign in term) or empty


def conjunctions(n: int, *, monotone: bool = False) -> HypothesisClass:
    """Conjunctions of literals over n variables, with the constant 0; if monotone, of variables, without it.

    >>> conjunctions(1).names
    ('always', 'x0', 'not x0', 'never')
    """
    x, monotone = _variables(n), switch(monotone, "monotone")
    check_size(2**n if monotone else 3**n + 1, 1 << n)
    terms = _terms(n, range(n + 1), monotone)
    rows, names = [_literals(x, term).all(axis=0) for term in terms], [_name(term, "and", "always") for term in terms]
    return _on_cube(rows, n, names) if monotone else _on_cube([*rows, ~rows[0]], n, [*names, "never"])


def disjunctions(n: int, k: int, *, monotone: bool = True) -> HypothesisClass:
    """Disjunctions of exactly k of n variables; unless monotone, each may be negated."""
    x, k, monotone = _variables(n), at_most(k, "k", n, "n"), switch(monotone, "monotone")
    check_size(choose(n, k) << (0 if monotone else k), 1 << n)
    terms = _terms(n, [k], monotone)
    return _on_cube([_literals(x, term).any(axis=0) for term in terms], n, [_name(t, "or", "never") for t in terms])


def parities(n: int) -> HypothesisClass:
    """The parity of each subset of n variables."""
    x = _variables(n)
    check_size(1 << n, 1 << n)
    terms = _terms(n, range(n + 1), monotone=True)
    rows = [np.logical_xor.reduce(_literals(x, term)) for term in terms]
    return _on_cube(rows, n, [_name(term, "xor", "never") for term in terms])


def hamming_balls(n: int, radius: int) -> HypothesisClass:
    """For each point of the n-cube, the points that differ from it in at most radius bits."""
    near = _variables(n).sum(axis=0) <= whole_number(radius, "radius")
    check_size(1 << n, 1 << n)
    points = np.arange(1 << n)
    return _on_cube([near[points ^ centre] for centre in points], n, product((0, 1), repeat=n))


def decision_lists(n: int, k: int = 1) -> HypothesisClass:
    """The functions of n variables that are decision lists whose tests are conjunctions of at most k literals.

    n is at most 6, or 4 if k is above 1.
    """
    x, k = _variables(n), at_most(k, "k", n, "n", 1)
    if n > 4 and k > 1:  # decision_lists(5, 2) is past the limit of hypotheses, but takes seconds to get there
        raise InputError("the class is too large: with k above 1, n can be at most 4")
    # Lists of single literals that use every variable: ordered partitions of them whose last block has at least two.
    partitions = [1]
    for size in range(1, n + 1):
        partitions.append(sum(comb(size, block) * partitions[size - block] for block in range(1, size + 1)))
    check_size((partitions[n] - n * partitions[n - 1]) << (n + 1), 1 << n)
    tests = [
        from_flags(np.logical_and.reduce(_literals(x, term))) for term in _terms(n, range(1, k + 1), monotone=False)
    ]
    # That check leaves n <= 6, so a function fits in 64 bits.
    found = newest = np.array([0, (1 << (1 << n)) - 1], np.uint64)
    while len(newest):
        before = found
        for test in map(np.uint64, tests):
            found = _merged(found, newest | test, newest & ~test)
        newest = found[~np.isin(found, before, assume_unique=True)]
    bits = np.unpackbits(found.astype("<u8").view(np.uint8).reshape(-1, 8), axis=1, count=1 << n, bitorder="little")
    return _on_cube(bits, n)


def _merged(*parts: NDArray[Any]) -> NDArray[Any]:
    values: NDArray[Any] = np.sort(np.concatenate(parts))
    return values.compress(np.append(True, values[1:] != values[:-1]))


def halfspaces(n: int, w: int) -> HypothesisClass:
    """Threshold functions on the n-cube with whole weights from -w to w.

    >>> len(halfspaces(3, 2))
    104
    """
    x = _variables(n)
    # Larger weights give nothing new: Muroga's bound, (n + 1)^((n + 1) / 2) / 2^n.
    rows = _sorted_halfspaces(x, min(whole_number(w, "w"), isqrt((n + 1) ** (n + 1)) >> n))
    # Every other halfspace comes from these by permuting the variables, and then negating some.
    for i in range(1, n):
        rows = _distinct([_cubes(rows, n).swapaxes(1 + j, 1 + i) for j in range(i + 1)])
    for i in range(n):
        rows = _distinct([_cubes(rows, n), np.flip(_cubes(rows, n), 1 + i)])
    return _on_cube(rows, n)


def _cubes(rows: Flags, n: int) -> Flags:
    return rows.reshape(-1, *[2] * n)


def _distinct(parts: list[Flags]) -> Flags:
    packed = [np.packbits(part.reshape(len(part), -1), axis=1) for part in parts]
    width = packed[0].shape[1]
    merged = _merged(
        *(np.ascontiguousarray(part).view(f">u{width}" if width <= 8 else f"V{width}").ravel() for part in packed)
    )
    merged = merged.astype(f">u{width}") if width <= 8 else merged
    return np.unpackbits(merged.view(np.uint8).reshape(-1, width), axis=1, count=parts[0][0].size).view(np.bool_)


def _sorted_halfspaces(x: Flags, w: int) -> Flags:
    """Those with weights 0 <= w0 <= w1 <= ... Their images are counted, to refuse a large class in advance."""
    n, points = x.shape
    found: dict[bytes, Flags] = {}
    count = 0
    for largest in range(w + 1):
        for smaller in combinations_with_replacement(range(largest + 1), n - 1):
            sums = np.array([*smaller, largest]) @ x
            for threshold in range(int(sums.max()) + 2):
                row = sums >= threshold
                if found.setdefault(row.tobytes(), row) is row:
                    # Variables of equal influence are interchangeable, and one of none can be negated freely.
                    influences = Counter((2 * (x & row).sum(axis=1) - row.sum()).tolist())
                    count += factorial(n) // prod(map(factorial, influences.values())) << (n - influences[0])
                    check_size(count, points)
    return np.array(list(found.values()))

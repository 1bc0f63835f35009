"""Boolean functions. The instances are the points of the cube, as tuples of 0s and 1s; x0 is the first bit."""

from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import combinations, combinations_with_replacement, product
from math import comb, factorial, isqrt, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.catalog.parts import at_most, binary, capped_comb, capped_power, true_or_false
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import check_size
from dimsolve.support.bitsets import from_flags
from dimsolve.support.errors import InputError, whole_number

Flags = NDArray[np.bool_]
Literals = tuple[tuple[int, int], ...]  # (variable, the value that makes its literal true)


def _variables(n: int) -> Flags:
    """Return the matrix whose row i is the variable xi at every point."""
    check_size(1, capped_power(2, whole_number(n, "n", 1)))
    points = np.arange(1 << n)
    return np.array([points >> place & 1 for place in reversed(range(n))], np.bool_)


def _on_cube(rows: Any, n: int, names: Iterable[Hashable] | None = None) -> HypothesisClass:
    return binary(np.asarray(rows), instances=product((0, 1), repeat=n), names=names)


def _terms(n: int, sizes: Iterable[int], monotone: bool) -> list[Literals]:
    """List the sets of literals that have these sizes."""
    return [
        tuple(zip(chosen, signs, strict=True))
        for size in sizes
        for chosen in combinations(range(n), size)
        for signs in product((1,) if monotone else (1, 0), repeat=size)
    ]


def _literals(x: Flags, term: Literals) -> Flags:
    """Return a row for each literal of the term, with its value at every point."""
    return np.array([x[i] if sign else ~x[i] for i, sign in term], np.bool_).reshape(len(term), x.shape[1])


def _name(term: Literals, joint: str, empty: str) -> str:
    return f" {joint} ".join(f"x{i}" if sign else f"not x{i}" for i, sign in term) or empty


def conjunctions(n: int, *, monotone: bool = False) -> HypothesisClass:
    """Conjunctions of literals over n variables, with the constant 0; if monotone, of variables, without it.

    >>> conjunctions(1).names
    ('always', 'x0', 'not x0', 'never')
    """
    x = _variables(n)
    monotone = true_or_false(monotone, "monotone")
    check_size(2**n if monotone else 3**n + 1, 1 << n)
    terms = _terms(n, range(n + 1), monotone)
    rows = [_literals(x, term).all(axis=0) for term in terms]
    names = [_name(term, "and", "always") for term in terms]
    if not monotone:
        rows.append(~rows[0])
        names.append("never")
    return _on_cube(rows, n, names)


def disjunctions(n: int, k: int, *, monotone: bool = True) -> HypothesisClass:
    """Disjunctions of exactly k of n variables; unless monotone, each may be negated."""
    x = _variables(n)
    k = at_most(k, "k", n, "n")
    monotone = true_or_false(monotone, "monotone")
    signs = 1 if monotone else 2**k
    check_size(capped_comb(n, k) * signs, 1 << n)
    terms = _terms(n, [k], monotone)
    rows = [_literals(x, term).any(axis=0) for term in terms]
    return _on_cube(rows, n, [_name(term, "or", "never") for term in terms])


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
    x = _variables(n)
    k = at_most(k, "k", n, "n", 1)
    if n > 4 and k > 1:  # decision_lists(5, 2) is past the limit of hypotheses, but takes seconds to get there
        raise InputError("the class is too large: with k above 1, n can be at most 4")
    check_size(_count_full_lists(n), 1 << n)
    # That check leaves n <= 6, so a function fits in 64 bits.
    terms = _terms(n, range(1, k + 1), monotone=False)
    tests = [from_flags(np.logical_and.reduce(_literals(x, term))) for term in terms]
    constant_one = (1 << x.shape[1]) - 1
    found = newest = np.array([0, constant_one], np.uint64)
    while len(newest):  # put each test, with either answer, before each of the newest lists
        before = found
        for test in map(np.uint64, tests):
            found = _merged(found, newest | test, newest & ~test)
        newest = found[~np.isin(found, before, assume_unique=True)]
    bits = np.unpackbits(found.astype("<u8").view(np.uint8).reshape(-1, 8), axis=1, count=1 << n, bitorder="little")
    return _on_cube(bits, n)


def _count_full_lists(n: int) -> int:
    """Count the decision lists of single literals that use every variable.

    Up to signs, these are the ordered partitions of the variables whose last block has at least two.
    """
    partitions = [1]
    for size in range(1, n + 1):
        partitions.append(sum(comb(size, block) * partitions[size - block] for block in range(1, size + 1)))
    return (partitions[n] - n * partitions[n - 1]) << (n + 1)


def _merged(*parts: NDArray[Any]) -> NDArray[Any]:
    """Return the distinct values of the arrays, sorted."""
    values: NDArray[Any] = np.sort(np.concatenate(parts))
    return values.compress(np.append(True, values[1:] != values[:-1]))


def halfspaces(n: int, w: int) -> HypothesisClass:
    """Threshold functions on the n-cube with whole weights from -w to w.

    >>> len(halfspaces(3, 2))
    104
    """
    x = _variables(n)
    # Larger weights give nothing new: Muroga's bound, (n + 1)^((n + 1) / 2) / 2^n.
    largest_useful = isqrt((n + 1) ** (n + 1)) >> n
    rows = _sorted_halfspaces(x, min(whole_number(w, "w"), largest_useful))
    # Every other halfspace comes from these by permuting the variables, and then negating some.
    for i in range(1, n):
        rows = _distinct([_cubes(rows, n).swapaxes(1 + j, 1 + i) for j in range(i + 1)])
    for i in range(n):
        rows = _distinct([_cubes(rows, n), np.flip(_cubes(rows, n), 1 + i)])
    return _on_cube(rows, n)


def _cubes(rows: Flags, n: int) -> Flags:
    """Give each function an axis for each variable."""
    return rows.reshape(-1, *[2] * n)


def _distinct(parts: list[Flags]) -> Flags:
    """Return the distinct functions as rows, sorted. Each is packed into one value, so that NumPy can sort them."""
    packed = [np.packbits(part.reshape(len(part), -1), axis=1) for part in parts]
    width = packed[0].shape[1]
    kind = f">u{width}" if width <= 8 else f"V{width}"
    merged = _merged(*(np.ascontiguousarray(part).view(kind).ravel() for part in packed))
    merged = merged.astype(kind, copy=False)  # joining them gave integers the machine's order of bytes
    return np.unpackbits(merged.view(np.uint8).reshape(-1, width), axis=1, count=parts[0][0].size).view(np.bool_)


def _sorted_halfspaces(x: Flags, w: int) -> Flags:
    """Return those with weights 0 <= w0 <= w1 <= ... Their images are counted, to refuse a large class in advance."""
    n, points = x.shape
    found: dict[bytes, Flags] = {}
    count = 0
    for largest in range(w + 1):
        for smaller in combinations_with_replacement(range(largest + 1), n - 1):
            sums = np.array([*smaller, largest]) @ x
            for threshold in range(int(sums.max()) + 2):
                row = sums >= threshold
                if row.tobytes() not in found:
                    found[row.tobytes()] = row
                    count += _count_images(x, row)
                    check_size(count, points)
    return np.array(list(found.values()))


def _count_images(x: Flags, row: Flags) -> int:
    """Count the halfspaces that come from this one by permuting and negating variables."""
    n = len(x)
    # Variables of equal influence are interchangeable, and negating one that has none changes nothing.
    influences = Counter((2 * (x & row).sum(axis=1) - row.sum()).tolist())
    orders = factorial(n) // prod(map(factorial, influences.values()))
    return orders << (n - influences[0])

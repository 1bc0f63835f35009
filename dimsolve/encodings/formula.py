"""Constraints on Boolean variables, numbered from 1 as in DIMACS, and their translation to clauses."""

from collections.abc import Callable, Container, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from dimsolve.support.limits import Timer

Clause = tuple[int, ...]


class Count(NamedTuple):
    """If `guard` holds, the weights of the true literals add up to at least `bound`."""

    guard: int
    literals: Sequence[int]
    weights: Sequence[int]
    bound: int


class Formula:
    """Clauses, choices of at most one literal, and counts."""

    def __init__(self) -> None:
        self.variables = 0
        self.clauses: list[Clause] = []
        self.at_most_one: list[Sequence[int]] = []
        self.counts: list[Count] = []
        self.order: list[int] = []  # one of these holds in every model; the earlier are the likelier
        # For what is too long to write out. Given a model, each returns a clause that refutes it, or None.
        self.lemmas: list[Callable[[Container[int], Timer], Clause | None]] = []

    def new(self, count: int = 1) -> range:
        """Return so many new variables."""
        self.variables += count
        return range(self.variables - count + 1, self.variables + 1)

    def add(self, *literals: int) -> None:
        """Add the clause that one of the literals holds."""
        self.clauses.append(literals)

    def holds(self, true: Container[int]) -> bool:
        """Return whether the clauses and the choices hold if these variables, and no others, are true."""
        clauses_hold = all(any((abs(v) in true) == (v > 0) for v in clause) for clause in self.clauses)
        return clauses_hold and all(sum(v in true for v in choice) <= 1 for choice in self.at_most_one)


def at_most_one_clauses(literals: Sequence[int], spare: Formula) -> Iterator[Clause]:
    """Yield the clauses that let at most one literal hold. New variables are taken from `spare`."""
    if len(literals) <= 5:
        yield from ((-a, -b) for a, b in combinations(literals, 2))
        return
    earlier = literals[0]
    for literal in literals[1:]:
        (so_far,) = spare.new()
        yield from ((-earlier, -literal), (-earlier, so_far), (-literal, so_far))
        earlier = so_far


def count_clauses(count: Count, spare: Formula, timer: Timer) -> Iterator[Clause]:
    """Yield the clauses of a weighted sequential counter. PySAT's own take neither weights nor a guard."""
    rest = sum(count.weights)
    if rest < count.bound:
        yield (-count.guard,)
        return
    # owing[k] says that the literals not yet read must still weigh k.
    owing = {count.bound: count.guard}
    for literal, weight in zip(count.literals, count.weights, strict=True):
        timer.check()
        rest -= weight
        still_owed = sorted({*owing, *(k - weight for k in owing)})
        later = {k: spare.new()[0] for k in still_owed if 0 < k <= rest}
        for k, variable in owing.items():
            yield (-variable, literal, later[k]) if k in later else (-variable, literal)
            if k > weight:
                yield (-variable, later[k - weight])
        owing = later


def as_clauses(formula: Formula, timer: Timer) -> Formula:
    """Return a copy that has clauses alone."""
    plain = Formula()
    plain.variables = formula.variables
    plain.clauses = formula.clauses[:]
    plain.lemmas = formula.lemmas
    for literals in formula.at_most_one:
        plain.clauses += at_most_one_clauses(literals, plain)
    for count in formula.counts:
        plain.clauses += count_clauses(count, plain, timer)
    return plain

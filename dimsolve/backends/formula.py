"""Constraints on Boolean variables, numbered from 1 as in DIMACS, and their translation to clauses."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from dimsolve.support.limits import Budget

Clause = tuple[int, ...]


class Count(NamedTuple):
    """If `guard` holds, the weights of the true literals add up to at least `bound`."""

    guard: int
    literals: Sequence[int]
    weights: Sequence[int]
    bound: int


class Formula:
    def __init__(self) -> None:
        self.variables = 0
        self.clauses: list[Clause] = []
        self.at_most_one: list[Sequence[int]] = []
        self.counts: list[Count] = []
        self.order: list[int] = []  # one of these holds in every model; the earlier are the likelier

    def new(self, count: int = 1) -> range:
        self.variables += count
        return range(self.variables - count + 1, self.variables + 1)

    def add(self, *literals: int) -> None:
        self.clauses.append(literals)

    def holds(self, true: Container[int]) -> bool:
        """Whether these variables, and no others, being true satisfies the clauses and the choices."""
        return all(any((abs(v) in true) == (v > 0) for v in clause) for clause in self.clauses) and all(
            sum(v in true for v in choice) <= 1 for choice in self.at_most_one
        )


class Cnf:
    """A formula's clauses, with new variables for its other constraints. `variables` is final after the iteration."""

    def __init__(self, formula: Formula, budget: Budget) -> None:
        self.formula, self.budget, self.variables = formula, budget, formula.variables

    def __iter__(self) -> Iterator[Clause]:
        self.variables = self.formula.variables
        for i, clause in enumerate(self._clauses()):
            if not i % 1024:
                self.budget.check()
            yield clause

    def _clauses(self) -> Iterator[Clause]:
        yield from self.formula.clauses
        for literals in self.formula.at_most_one:
            yield from self._at_most_one(literals)
        for count in self.formula.counts:
            yield from self._at_least(count)

    def _new(self) -> int:
        self.variables += 1
        return self.variables

    def _at_most_one(self, literals: Sequence[int]) -> Iterable[Clause]:
        if len(literals) <= 5:
            yield from ((-a, -b) for a, b in combinations(literals, 2))
            return
        earlier = literals[0]
        for literal in literals[1:]:
            so_far = self._new()
            yield from ((-earlier, -literal), (-earlier, so_far), (-literal, so_far))
            earlier = so_far

    def _at_least(self, count: Count) -> Iterable[Clause]:
        """A weighted sequential counter. PySAT's own counters take neither weights nor a guard."""
        rest = sum(count.weights)
        if rest < count.bound:
            yield (-count.guard,)
            return
        # owing[k] says that the literals not yet read must still weigh k.
        owing = {count.bound: count.guard}
        for literal, weight in zip(count.literals, count.weights, strict=True):
            rest -= weight
            later = {k: self._new() for k in sorted({*owing, *(k - weight for k in owing)}) if 0 < k <= rest}
            for k, variable in owing.items():
                yield (-variable, literal, later[k]) if k in later else (-variable, literal)
                if k > weight:
                    yield (-variable, later[k - weight])
            owing = later

"""Integer arithmetic in a circuit. Its size follows the number of bits, never the range, and nothing overflows."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dimsolve.encodings.circuit import FALSE, TRUE, Circuit

# A unary counter propagates better than adders, and is used while it has at most this many cells.
_MOST_UNARY = 2000


class Integer(NamedTuple):
    """A constant plus the weights of the literals that are true."""

    weights: dict[int, int]
    constant: int = 0

    @property
    def low(self) -> int:
        return self.constant + sum(weight for weight in self.weights.values() if weight < 0)

    @property
    def high(self) -> int:
        return self.constant + sum(weight for weight in self.weights.values() if weight > 0)

    def positive(self) -> "Integer":
        """The same number with no negative weight."""
        return weighted(((lit if w > 0 else -lit, abs(w)) for lit, w in self.weights.items()), self.low)


def weighted(pairs: Iterable[tuple[int, int]], constant: int = 0) -> Integer:
    """From pairs of a literal and its weight."""
    weights: dict[int, int] = defaultdict(int)
    for literal, weight in pairs:
        weights[literal] += weight
    constant += weights.pop(TRUE, 0)
    return Integer({literal: weight for literal, weight in weights.items() if weight and literal != FALSE}, constant)


def number(value: int) -> Integer:
    return Integer({}, value)


def binary(bits: Sequence[int], low: int = 0) -> Integer:
    """`low` plus the number with these bits, the lowest first."""
    return weighted(((bit, 1 << place) for place, bit in enumerate(bits)), low)


def linear(*terms: tuple[int, Integer]) -> Integer:
    """From pairs of a coefficient and a number."""
    pairs = ((literal, factor * weight) for factor, term in terms for literal, weight in term.weights.items())
    return weighted(pairs, sum(factor * term.constant for factor, term in terms))


class Arithmetic:
    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit

    def bits(self, term: Integer, width: int) -> list[int]:
        """The term modulo 2^width, by a tree of adders."""
        circuit, term = self.circuit, term.positive()
        pairs = [*term.weights.items(), (TRUE, term.constant)]
        found: list[int] = []
        carries: list[int] = []
        for place in range(width):
            column = deque([*(literal for literal, weight in pairs if weight >> place & 1), *carries])
            carries = []
            while len(column) > 1:
                a, b = column.popleft(), column.popleft()
                c = column.popleft() if column else FALSE
                odd = circuit.xor(a, b)
                column.append(circuit.xor(odd, c))
                carries.append(circuit.any([circuit.all([a, b]), circuit.all([odd, c])]))
            found.append(column[0] if column else FALSE)
        return found

    def at_least(self, a: Integer, b: Integer) -> int:
        difference = linear((1, a), (-1, b))
        if difference.low >= 0 or difference.high < 0:
            return TRUE if difference.low >= 0 else FALSE
        if self._is_small_count(difference):
            return self._count(difference.positive())
        circuit, holds = self.circuit, TRUE
        for left, right in self._sides(difference):
            holds = circuit.any([circuit.all([left, -right]), circuit.all([circuit.any([left, -right]), holds])])
        return holds

    def equal(self, a: Integer, b: Integer) -> int:
        difference = linear((1, a), (-1, b))
        if not difference.low <= 0 <= difference.high:
            return FALSE
        if len(difference.weights) > 2 and self._is_small_count(difference):
            return self.circuit.all([self.at_least(a, b), self.at_least(b, a)])
        return self.circuit.all([-self.circuit.xor(left, right) for left, right in self._sides(difference)])

    def pick(self, conditions: Sequence[int], terms: Sequence[Integer]) -> Integer:
        """The term whose condition holds; at most one may."""
        circuit, low = self.circuit, min(term.low for term in terms)
        width = (max(term.high for term in terms) - low).bit_length()
        rows = [
            [circuit.all([condition, bit]) for bit in self.bits(Integer(term.weights, term.constant - low), width)]
            for condition, term in zip(conditions, terms, strict=True)
        ]
        return binary([circuit.any(column) for column in zip(*rows, strict=True)], low)

    def choose(self, condition: int, then: Integer, otherwise: Integer) -> Integer:
        return self.pick([condition, -condition], [then, otherwise])

    def negated_if(self, condition: int, term: Integer) -> Integer:
        if abs(condition) == TRUE:
            return linear((-condition, term))
        return self.choose(condition, linear((-1, term)), term)

    def absolute(self, term: Integer) -> Integer:
        width = max(-term.low, term.high).bit_length()
        return binary(self.bits(self.negated_if(-self.at_least(term, number(0)), term), width))

    def product(self, a: Integer, b: Integer) -> Integer:
        if not a.weights or not b.weights:
            return linear((b.constant, a)) if a.weights else linear((a.constant, b))
        if a == b and a.low < 0:  # or a solver would have to find out that a square is not negative
            a = b = self.absolute(a)
        left, right = ([*t.weights.items(), (TRUE, t.constant)] for t in map(self._short, (a, b)))
        return weighted((self.circuit.all([p, q]), v * w) for p, v in left for q, w in right if v and w)

    def divide(self, a: Integer, b: Integer) -> tuple[Integer, Integer]:
        """Return a // b and a % b as Python has them, rounded down. They mean nothing if b is 0."""
        rest, divisor, digits = self.absolute(a), self.absolute(b), []
        for place in reversed(range(rest.high.bit_length())):
            step = linear((1 << place, divisor))
            fits = self.at_least(rest, step)
            width = min(rest.high, step.high - 1).bit_length()
            pairs = zip(self.bits(linear((1, rest), (-1, step)), width), self.bits(rest, width), strict=True)
            rest = binary([self.circuit.choose(fits, less, same) for less, same in pairs])
            digits.append(fits)
        a_negative, b_negative = (-self.at_least(term, number(0)) for term in (a, b))
        signs_differ = self.circuit.xor(a_negative, b_negative)
        if signs_differ == FALSE:
            return binary(digits[::-1]), self.negated_if(b_negative, rest)
        # A negative quotient that is not whole goes one further from zero, and its remainder is what b has left.
        goes_further = self.circuit.all([signs_differ, -self.equal(rest, number(0))])
        size = linear((1, binary(digits[::-1])), (1, weighted([(goes_further, 1)])))
        rest = self.choose(goes_further, linear((1, divisor), (-1, rest)), rest)
        return self.negated_if(signs_differ, size), self.negated_if(b_negative, rest)

    def _short(self, term: Integer) -> Integer:
        low, width = term.low, (term.high - term.low).bit_length()
        if len(term.weights) <= width:
            return term
        return binary(self.bits(Integer(term.weights, term.constant - low), width), low)

    def _sides(self, difference: Integer) -> Iterable[tuple[int, int]]:
        """The bits of the positive and the negative part. Two plain variables need no adder this way."""
        left, right = (
            Integer(
                {literal: sign * weight for literal, weight in difference.weights.items() if sign * weight > 0},
                max(0, sign * difference.constant),
            )
            for sign in (1, -1)
        )
        width = max(left.high, right.high).bit_length()
        return zip(self.bits(left, width), self.bits(right, width), strict=True)

    @staticmethod
    def _is_small_count(term: Integer) -> bool:
        cells = len(term.weights) * min(-term.low, term.high + 1)
        return cells <= _MOST_UNARY and all(abs(weight) == 1 for weight in term.weights.values())

    def _count(self, term: Integer) -> int:
        """Whether a term with positive weights is at least 0."""
        circuit, bound, rest = self.circuit, -term.constant, sum(term.weights.values())
        reached: dict[int, int] = {}  # reached[k]: the literals read so far weigh k or more
        for literal, weight in term.weights.items():
            rest -= weight
            read = term.high + bound - rest
            reached = {
                k: circuit.any(
                    [
                        reached.get(k, FALSE),
                        circuit.all([literal, TRUE if k <= weight else reached.get(k - weight, FALSE)]),
                    ]
                )
                for k in range(max(1, bound - rest), min(bound, read) + 1)
            }
        return reached[bound]

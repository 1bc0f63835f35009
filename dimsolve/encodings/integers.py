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
        """Return the same number with no negative weight."""
        pairs = ((literal if weight > 0 else -literal, abs(weight)) for literal, weight in self.weights.items())
        return weighted(pairs, self.low)

    def minus(self, value: int) -> "Integer":
        return Integer(self.weights, self.constant - value)


def weighted(pairs: Iterable[tuple[int, int]], constant: int = 0) -> Integer:
    """Return the sum of a constant and of pairs of a literal and its weight."""
    weights: dict[int, int] = defaultdict(int)
    for literal, weight in pairs:
        weights[literal] += weight
    constant += weights.pop(TRUE, 0)
    return Integer({literal: weight for literal, weight in weights.items() if weight and literal != FALSE}, constant)


def number(value: int) -> Integer:
    return Integer({}, value)


def binary(bits: Sequence[int], low: int = 0) -> Integer:
    """Return `low` plus the number with these bits, the lowest first."""
    return weighted(((bit, 1 << place) for place, bit in enumerate(bits)), low)


def linear(*terms: tuple[int, Integer]) -> Integer:
    """Return the sum of pairs of a coefficient and a number."""
    pairs = ((literal, factor * weight) for factor, term in terms for literal, weight in term.weights.items())
    return weighted(pairs, sum(factor * term.constant for factor, term in terms))


class Arithmetic:
    """Operations on integers that need gates. A comparison returns a literal."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit

    def bits(self, term: Integer, width: int) -> list[int]:
        """Return the bits of the term modulo 2^width, the lowest first, by a tree of adders."""
        circuit = self.circuit
        term = term.positive()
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
        if difference.low >= 0:
            return TRUE
        if difference.high < 0:
            return FALSE
        if self._is_small_count(difference):
            return self._count(difference.positive())
        circuit = self.circuit
        holds = TRUE  # of the lower bits
        for left, right in self._sides(difference):
            is_greater = circuit.all([left, -right])
            is_no_less = circuit.any([left, -right])
            holds = circuit.any([is_greater, circuit.all([is_no_less, holds])])
        return holds

    def equal(self, a: Integer, b: Integer) -> int:
        difference = linear((1, a), (-1, b))
        if not difference.low <= 0 <= difference.high:
            return FALSE
        if len(difference.weights) > 2 and self._is_small_count(difference):
            return self.circuit.all([self.at_least(a, b), self.at_least(b, a)])
        return self.circuit.all([-self.circuit.xor(left, right) for left, right in self._sides(difference)])

    def pick(self, conditions: Sequence[int], terms: Sequence[Integer]) -> Integer:
        """Return the term whose condition holds; at most one may."""
        circuit = self.circuit
        low = min(term.low for term in terms)
        width = (max(term.high for term in terms) - low).bit_length()
        rows = [
            [circuit.all([condition, bit]) for bit in self.bits(term.minus(low), width)]
            for condition, term in zip(conditions, terms, strict=True)
        ]
        return binary([circuit.any(column) for column in zip(*rows, strict=True)], low)

    def choose(self, condition: int, then: Integer, otherwise: Integer) -> Integer:
        return self.pick([condition, -condition], [then, otherwise])

    def negated_if(self, condition: int, term: Integer) -> Integer:
        if condition == TRUE:
            return linear((-1, term))
        if condition == FALSE:
            return linear((1, term))
        return self.choose(condition, linear((-1, term)), term)

    def absolute(self, term: Integer) -> Integer:
        width = max(-term.low, term.high).bit_length()
        return binary(self.bits(self.negated_if(self._is_negative(term), term), width))

    def product(self, a: Integer, b: Integer) -> Integer:
        if not a.weights:
            return linear((a.constant, b))
        if not b.weights:
            return linear((b.constant, a))
        if a == b and a.low < 0:  # or a solver would have to find out that a square is not negative
            a = b = self.absolute(a)
        left, right = ([*term.weights.items(), (TRUE, term.constant)] for term in map(self._short, (a, b)))
        return weighted((self.circuit.all([p, q]), v * w) for p, v in left for q, w in right if v and w)

    def divide(self, a: Integer, b: Integer) -> tuple[Integer, Integer]:
        """Return a // b and a % b as Python has them, rounded down. They mean nothing if b is 0."""
        rest, divisor = self.absolute(a), self.absolute(b)
        digits = []  # of the quotient, the highest first
        for place in reversed(range(rest.high.bit_length())):
            step = linear((1 << place, divisor))
            fits = self.at_least(rest, step)
            width = min(rest.high, step.high - 1).bit_length()
            pairs = zip(self.bits(linear((1, rest), (-1, step)), width), self.bits(rest, width), strict=True)
            rest = binary([self.circuit.choose(fits, less, same) for less, same in pairs])
            digits.append(fits)
        a_negative, b_negative = self._is_negative(a), self._is_negative(b)
        signs_differ = self.circuit.xor(a_negative, b_negative)
        if signs_differ == FALSE:
            return binary(digits[::-1]), self.negated_if(b_negative, rest)
        # A negative quotient that is not whole goes one further from zero, and its remainder is what b has left.
        goes_further = self.circuit.all([signs_differ, -self.equal(rest, number(0))])
        size = linear((1, binary(digits[::-1])), (1, weighted([(goes_further, 1)])))
        rest = self.choose(goes_further, linear((1, divisor), (-1, rest)), rest)
        return self.negated_if(signs_differ, size), self.negated_if(b_negative, rest)

    def _is_negative(self, term: Integer) -> int:
        return -self.at_least(term, number(0))

    def _short(self, term: Integer) -> Integer:
        """Return the same number with no more literals than it has bits."""
        low = term.low
        width = (term.high - low).bit_length()
        if len(term.weights) <= width:
            return term
        return binary(self.bits(term.minus(low), width), low)

    def _sides(self, difference: Integer) -> Iterable[tuple[int, int]]:
        """Return the bits of the positive and the negative part, in pairs. Two plain variables so need no adder."""
        weights, constant = difference.weights.items(), difference.constant
        left = Integer({literal: weight for literal, weight in weights if weight > 0}, max(0, constant))
        right = Integer({literal: -weight for literal, weight in weights if weight < 0}, max(0, -constant))
        width = max(left.high, right.high).bit_length()
        return zip(self.bits(left, width), self.bits(right, width), strict=True)

    @staticmethod
    def _is_small_count(term: Integer) -> bool:
        cells = len(term.weights) * min(-term.low, term.high + 1)
        return cells <= _MOST_UNARY and all(abs(weight) == 1 for weight in term.weights.values())

    def _count(self, term: Integer) -> int:
        """Return the literal that says that a term with positive weights is at least 0, by a unary counter."""
        circuit = self.circuit
        bound = -term.constant
        read, unread = 0, sum(term.weights.values())
        reached: dict[int, int] = {}  # reached[k]: the literals read so far weigh k or more
        for literal, weight in term.weights.items():
            read += weight
            unread -= weight
            before, reached = reached, {}
            for k in range(max(1, bound - unread), min(bound, read) + 1):
                nearly = TRUE if k <= weight else before.get(k - weight, FALSE)
                reached[k] = circuit.any([before.get(k, FALSE), circuit.all([literal, nearly])])
        return reached[bound]

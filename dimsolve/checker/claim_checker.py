"""Check a sweep's claim, such as LDunknown == floor(log2(n)), against the table that a folder of proofs proves.

checker.py calls this file, which must lie beside it, once every line of the table is proved. It needs only Python 3.10
or later. specs/certificates.md gives the format. A claim is parsed, and never run as Python. The parts of this file:

1. The arithmetic of claims, which hunts use too.
2. The same arithmetic on bounds, for values that are not exact.
3. The lines of claims.csv.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise, product
from typing import Any, NamedTuple

Value = int | Fraction | float  # the only floats are the infinite ones

# ================================================================================================ 1. Arithmetic

# Logarithms and roots have 300 digits, and numbers that agree to 200 places are equal: log2(9) is 2 * log2(3).
# With the limits on their size, log2(2**k - 1) is never taken for k, nor sqrt(2) / 2**k for 0.
_DIGITS = Context(prec=300)
_TIE = Fraction(1, 10**200)
_MOST_ROUGH_BITS = 256
_MOST_ROUGH = Fraction(1 << _MOST_ROUGH_BITS)
_MOST_BITS = 100_000
_INFINITE = math.inf, -math.inf


class Undefined(ArithmeticError):
    """There is no such number, as with 1/0, log2(0) or ∞ − ∞."""


class Refused(ValueError):
    """The claim cannot be read or computed, or its file says something false."""


class Rough(Fraction):
    """A logarithm or a root, or a number that was computed from one."""


def computed(function: Callable[..., Any], *arguments: Value) -> Value:
    """Apply a function. Only a rough number is taken for the whole number that it nearly is, never an exact one."""
    try:
        if any(isinstance(number, float) for number in arguments):
            return _with_infinity(function, arguments)
        value = function(*arguments)
    except ZeroDivisionError:
        raise Undefined from None
    if any(isinstance(number, Rough) for number in (value, *arguments)):
        if function in (operator.mul, Fraction, _power) and value and not 1 / _MOST_ROUGH <= abs(value) <= _MOST_ROUGH:
            raise Refused(f"a number that is not exact is too small or too large, at over {_MOST_ROUGH_BITS} bits")
        return round(value) if -_TIE <= value - round(value) <= _TIE else Rough(value)
    exact: Value = value.numerator if value.denominator == 1 else value
    return exact


def _with_infinity(function: Any, arguments: Sequence[Value]) -> Value:
    """Apply a function to numbers of which one is infinite. What has no limit is undefined."""
    first, last = arguments[0], arguments[-1]
    if function is Fraction:
        value = first * sign(last) if first in _INFINITE and last not in _INFINITE else 0 * first
    elif function in (operator.add, operator.sub, operator.mul):  # a large fraction would not fit in a float
        value = function(*(number if number in _INFINITE else sign(number) for number in arguments))
    elif function in (operator.neg, operator.pos, abs, max, min):
        value = function(*arguments)
    elif function in (math.ceil, math.floor) or (first == math.inf and function in (_log2, _square_root)):
        value = first
    elif function is _power and last > 0 and (first == math.inf or (last == math.inf and first > 1)):
        value = math.inf
    else:
        raise Undefined
    if value != value:  # NaN
        raise Undefined
    return value


def sign(number: Value) -> int:
    return (number > 0) - (number < 0)


def gap(left: Value, right: Value) -> Value:
    """Return left − right, which is 0 for equal infinities too."""
    return 0 if left == right else computed(operator.sub, left, right)


def _decimal(value: int | Fraction) -> Decimal:
    size = abs(int(value)) if isinstance(value, Rough) else max(abs(value.numerator), value.denominator)
    if size > _MOST_ROUGH:
        raise Refused(f"a logarithm or a root of a number of over {_MOST_ROUGH_BITS} bits is too large to compute")
    return _DIGITS.divide(value.numerator, value.denominator)


@lru_cache(maxsize=4096, typed=True)
def _log2(value: int | Fraction) -> Value:
    if value <= 0:
        raise Undefined
    if value.numerator.bit_count() == value.denominator.bit_count() == 1:
        return value.numerator.bit_length() - value.denominator.bit_length()
    return Rough(_DIGITS.divide(_DIGITS.ln(_decimal(value)), _DIGITS.ln(2)))


@lru_cache(maxsize=4096, typed=True)
def _power(base: int | Fraction, exponent: int | Fraction) -> Value:
    if max(exponent, -exponent) * (max(abs(base.numerator), base.denominator) - 1).bit_length() > _MOST_BITS:
        raise Refused("a power is too large to compute")
    if exponent.denominator == 1:
        return Fraction(base) ** int(exponent)
    if base < 0 or (base == 0 and exponent < 0):
        raise Undefined
    return Rough(_DIGITS.power(_decimal(base), _decimal(exponent)))


def _square_root(value: int | Fraction) -> Value:
    return _power(value, Fraction(1, 2))


def _quotient(a: Value, b: Value) -> Value:
    return math.floor(computed(Fraction, a, b))


def _remainder(a: Value, b: Value) -> Value:
    return a - b * _quotient(a, b)


OPERATORS: dict[type, Callable[..., Value]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: Fraction,
    ast.FloorDiv: _quotient,
    ast.Mod: _remainder,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
FUNCTIONS: dict[str, Callable[..., Value]] = {
    "abs": abs,
    "ceil": math.ceil,
    "floor": math.floor,
    "log2": _log2,
    "max": max,
    "min": min,
    "sqrt": _square_root,
}
# The signs of left − right for which each comparison holds.
SIGNS: dict[type, frozenset[int]] = {
    ast.Lt: frozenset({-1}),
    ast.LtE: frozenset({-1, 0}),
    ast.Eq: frozenset({0}),
    ast.NotEq: frozenset({-1, 1}),
    ast.GtE: frozenset({0, 1}),
    ast.Gt: frozenset({1}),
}
ALL_SIGNS = frozenset({-1, 0, 1})


def constant(node: ast.expr) -> Value | None:
    """Return the number that a node spells, or None. A decimal is exact: 0.1 is a tenth."""
    match node:
        case ast.Constant(int() | float() as value) if not isinstance(value, bool) and value != math.inf:
            return value if isinstance(value, int) else Fraction(str(value))
        case ast.Name("inf"):
            return math.inf
    return None


def operation(node: ast.expr) -> tuple[Callable[..., Value], list[ast.expr]] | None:
    """Return the function that a node applies, with its arguments, or None."""
    match node:
        case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
            return OPERATORS[type(op)], [operand]
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            return OPERATORS[type(op)], [left, right]
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            takes_several = name in ("min", "max")
            if not arguments or (len(arguments) > 1) != takes_several:
                raise Refused(f"needs {'two or more arguments' if takes_several else 'one argument'}")
            return FUNCTIONS[name], arguments
    return None


# ==================================================================================================== 2. Bounds

HOLDS, FAILS, OPEN = "holds", "fails", "open"


class Span(NamedTuple):
    """A number that lies between these two, or is one of them."""

    lower: Value
    upper: Value

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper


class Unknown(ArithmeticError):
    """The bounds say nothing of a number, not even that it is defined."""


# Gives the bounds of a name, or raises `Undefined` or `Unknown`.
Lookup = Callable[[ast.expr], Span]


def span_of(node: ast.expr, lookup: Lookup) -> Span:
    """Return bounds on an expression. They meet if those of its names do."""
    number = constant(node)
    if number is not None:
        return Span(number, number)
    applied = operation(node)
    if applied is None:
        return lookup(node)
    function, arguments = applied
    spans = [span_of(argument, lookup) for argument in arguments]
    if all(span.is_exact for span in spans):
        value = computed(function, *(span.lower for span in spans))
        return Span(value, value)
    try:
        values = [computed(function, *corner) for corner in _corners(function, spans)]
    except Undefined:
        raise Unknown from None
    return Span(min(values), max(values))


def _corners(function: Callable[..., Value], spans: list[Span]) -> Iterator[Sequence[Value]]:
    """Yield arguments among which a function takes its least and its greatest value on the spans.

    The ends serve where it only rises or only falls in each argument.
    """
    first, last = spans[0], spans[-1]
    may_divide_by_zero = function in (Fraction, _quotient) and last.lower <= 0 <= last.upper
    if may_divide_by_zero or function is _remainder or (function is _power and first.lower < 0):
        raise Unknown
    if function in (min, max):
        yield from zip(*spans, strict=True)
        return
    if function is abs and first.lower < 0 < first.upper:
        yield (0,)
    yield from product(*spans)


def outcome_of(node: ast.expr, lookup: Lookup, negated: bool = False) -> str:
    """Say whether a claim holds or fails for all values within the bounds, or else that it is open.

    A comparison with an undefined side fails, and so does its negation.
    """
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            return outcome_of(operand, lookup, not negated)
        case ast.BoolOp(op, parts):
            outcomes = [outcome_of(part, lookup, negated) for part in parts]
            needs_all = isinstance(op, ast.And) != negated
        case ast.Compare(left, ops, others) if all(type(op) in SIGNS for op in ops):
            signs = [ALL_SIGNS - SIGNS[type(op)] if negated else SIGNS[type(op)] for op in ops]
            outcomes = [_compared(*sides, s, lookup) for sides, s in zip(pairwise([left, *others]), signs, strict=True)]
            needs_all = not negated
        case _:
            raise Refused(f"{ast.unparse(node)!r:.80} is no comparison")
    decisive, otherwise = (FAILS, HOLDS) if needs_all else (HOLDS, FAILS)
    if decisive in outcomes:
        return decisive
    return OPEN if OPEN in outcomes else otherwise


def _compared(left: ast.expr, right: ast.expr, signs: frozenset[int], lookup: Lookup) -> str:
    try:
        one, other = span_of(left, lookup), span_of(right, lookup)
    except Undefined:
        return FAILS
    except Unknown:
        return OPEN
    possible = set(range(sign(gap(one.lower, other.upper)), sign(gap(one.upper, other.lower)) + 1))
    if possible <= signs:
        return HOLDS
    return OPEN if possible & signs else FAILS


# ================================================================================================= 3. claims.csv


def read_number(text: str) -> Value | None:
    """Return the number in a cell of a table, or None."""
    text = text.removeprefix("'")  # an apostrophe keeps a spreadsheet from making 1/3 a date
    if re.fullmatch(r"-?inf", text):
        return float(text)
    if not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]{1,3})?(/[1-9][0-9]*)?", text):
        return None
    above, _, below = text.partition("/")
    return Fraction(Decimal(above)) / Fraction(Decimal(below or 1))  # int() would stop at 4,300 digits


# A line of the proved table (|H|, |X|, the game and its two bounds), with the number of labels in its file.
ProvedLine = tuple[Sequence[str], int]


def _spans_of(proved: Sequence[ProvedLine]) -> dict[str, Span]:
    """Return the bounds of each game on one class, and the sizes of that class, by name."""
    spans = {}
    for (hypotheses, instances, game, *bounds), labels in proved:
        lower, upper = map(read_number, bounds)
        is_part = game.endswith(" on a sub-table")  # which says nothing of the whole, but for its lower bound
        spans[game] = Span(-math.inf if lower is None else lower, math.inf if upper is None or is_part else upper)
        sizes = {"hypotheses": int(hypotheses), "instances": int(instances), "labels": labels}
        spans |= {name: Span(size, size) for name, size in sizes.items() if size and not is_part}
    return spans


def outcome_at(claim: str, point: Mapping[str, str], proved: Sequence[ProvedLine]) -> str:
    """Return the outcome of a claim on one class, given the class's parameters and its lines of the table."""
    spans = _spans_of(proved)

    def lookup(node: ast.expr) -> Span:
        match node:
            case ast.Name(name) if name in point:
                number = read_number(point[name])
                if number is None:
                    raise Refused(f"the parameter {name} is no number")
                return Span(number, number)
            case ast.Name(name) | ast.Constant(str(name)):
                if name not in spans:
                    raise Unknown
                return spans[name]
        raise Refused(f"{ast.unparse(node)!r:.80} is no number, name or operation")

    # A game's name stands in square brackets unless it is one word. The parser gets it in quotes.
    games = "|".join([*map(re.escape, spans), r"[^\]]*"])
    quoted = re.sub(rf"\[({games})\]", lambda found: repr(found[1]), claim)
    try:
        return outcome_of(ast.parse(quoted, mode="eval").body, lookup)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Refused(f"cannot check the claim {claim!r:.200}: {error}") from None


def check(
    parameters: Sequence[str], lines: Sequence[Sequence[str]], proved: Mapping[tuple[str, ...], Sequence[ProvedLine]]
) -> Iterator[str]:
    """Yield a sentence for each line, and one for all. Raise `Refused` unless each outcome follows from the proofs.

    A line has the parameters of a class, the claim on it, and the outcome. `proved` is by those parameters.
    """
    places: dict[str, list[str]] = {HOLDS: [], FAILS: [], OPEN: []}
    claims = {line[-2].removeprefix("'") for line in lines}
    for number, (*values, written, stated) in enumerate(lines, 1):
        claim = written.removeprefix("'")
        point = dict(zip(parameters, values, strict=True))
        place = ", ".join(f"{name} = {value}" for name, value in point.items()) or f"line {number}"
        if stated != OPEN:  # which says nothing
            found = outcome_at(claim, point, proved.get(tuple(values), []))
            if tuple(values) not in proved or found != stated:
                cause = f"by the proofs it is {found!r}" if tuple(values) in proved else "no proof is about that class"
                raise Refused(f"{place}: the outcome of {claim!r:.200} is given as {stated!r:.20}, but {cause}")
        places[stated].append(place if len(claims) == 1 else f"{place}: {claim}")
        yield f"{place}: {claim} {'is open' if stated == OPEN else stated}"
    subject = f"the claim {claims.pop()}" if len(claims) == 1 else "the claim"
    if failures := places[FAILS]:
        yield f"{subject} is FALSE: it fails at {len(failures)} of {len(lines)} points, first at {failures[0]}"
    elif places[OPEN]:
        yield f"{subject} is NOT SETTLED: {len(places[OPEN])} of {len(lines)} points are open"
    else:
        yield f"{subject} holds at all {len(lines)} points"

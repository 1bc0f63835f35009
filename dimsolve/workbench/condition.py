"""A condition on quantities and sizes: parsed into a tree of comparisons, and never run as Python."""

import ast
import math
import operator
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from dimsolve.quantities.names import Names, listed_names
from dimsolve.quantities.quantity import Quantity
from dimsolve.support.errors import InputError, LimitReached, naming
from dimsolve.support.fractions import Value, simplest

SIZES = ("hypotheses", "instances", "labels")

# Gives the value of a quantity, or of one of the `SIZES`.
Values = Callable[[Quantity | str], Value]
Term = Callable[[Values], Value]

# Logarithms and roots have 60 digits, and numbers that agree to 40 places are equal: log2(9) is 2 * log2(3).
_DIGITS = Context(prec=60)
_TIE = Fraction(1, 10**40)
_INFINITE = math.inf, -math.inf
_MOST_BITS = 100_000
_UNDEFINED = 1_000_000  # the shortfall of a comparison that divides by zero, or that fails by an infinite gap


class _Undefined(ArithmeticError):
    pass


class _Rough(Fraction):
    """A logarithm or a root, or a number that was computed from one."""


def _computed(function: Callable[..., Any], *arguments: Value) -> Value:
    """Apply a function. Only a rough number is taken for the whole number that it nearly is, never an exact one."""
    if any(isinstance(number, float) for number in arguments):
        return _with_infinity(function, arguments)
    value = function(*arguments)
    if any(isinstance(number, _Rough) for number in (value, *arguments)):
        return round(value) if -_TIE <= value - round(value) <= _TIE else _Rough(value)
    return simplest(value)


def _with_infinity(function: Any, arguments: Sequence[Value]) -> Value:
    """Apply a function to numbers of which one is infinite. What has no limit, such as ∞ − ∞, is undefined."""
    first, last = arguments[0], arguments[-1]
    if function is Fraction:
        value = first * _sign(last) if first in _INFINITE and last not in _INFINITE else 0 * first
    elif function in (operator.add, operator.sub, operator.mul):  # a large fraction would not fit in a float
        value = function(*(number if number in _INFINITE else _sign(number) for number in arguments))
    elif function in (operator.neg, operator.pos, abs, max, min):
        value = function(*arguments)
    elif function in (math.ceil, math.floor) or (first == math.inf and function in (_log2, _square_root)):
        value = first
    elif function is _power and last > 0 and (first == math.inf or (last == math.inf and first > 1)):
        value = math.inf
    else:
        raise _Undefined
    if value != value:  # NaN
        raise _Undefined
    return value


def _decimal(value: int | Fraction) -> Decimal:
    return _DIGITS.divide(value.numerator, value.denominator)


@lru_cache(maxsize=4096)
def _log2(value: int | Fraction) -> Value:
    if value <= 0:
        raise _Undefined
    return _Rough(_DIGITS.divide(_DIGITS.ln(_decimal(value)), _DIGITS.ln(2)))


@lru_cache(maxsize=4096)
def _power(base: int | Fraction, exponent: int | Fraction) -> Value:
    if max(exponent, -exponent) * (max(abs(base.numerator), base.denominator) - 1).bit_length() > _MOST_BITS:
        raise InputError("a power in the condition is too large to compute")
    if exponent.denominator == 1:
        return Fraction(base) ** int(exponent)
    if base < 0 or (base == 0 and exponent < 0):
        raise _Undefined
    return _Rough(_DIGITS.power(_decimal(base), _decimal(exponent)))


def _square_root(value: int | Fraction) -> Value:
    return _power(value, Fraction(1, 2))


_OPERATORS: dict[type, Callable[..., Value]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: Fraction,
    ast.FloorDiv: lambda a, b: math.floor(_computed(Fraction, a, b)),
    ast.Mod: lambda a, b: a - b * math.floor(_computed(Fraction, a, b)),
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "abs": abs,
    "ceil": math.ceil,
    "floor": math.floor,
    "log2": _log2,
    "max": max,
    "min": min,
    "sqrt": _square_root,
}
# The signs of left − right for which each comparison holds.
_SIGNS: dict[type, frozenset[int]] = {
    ast.Lt: frozenset({-1}),
    ast.LtE: frozenset({-1, 0}),
    ast.Eq: frozenset({0}),
    ast.NotEq: frozenset({-1, 1}),
    ast.GtE: frozenset({0, 1}),
    ast.Gt: frozenset({1}),
}


class _Comparison(NamedTuple):
    left: Term
    right: Term
    signs: frozenset[int]

    def shortfall(self, values: Values, cap: float) -> Value:
        try:
            left, right = self.left(values), self.right(values)
            gap = 0 if left == right else _computed(operator.sub, left, right)
        except (ZeroDivisionError, _Undefined):
            return _UNDEFINED
        if _sign(gap) in self.signs:
            return 0
        distance = _UNDEFINED if isinstance(gap, float) else max(gap, -gap)
        return distance if 0 in self.signs else distance + 1  # a strict comparison is still one step away at a tie


def _sign(number: Value) -> int:
    if number == 0:
        return 0
    return 1 if number > 0 else -1


@dataclass(frozen=True)
class _Junction:
    """Every part, or any. A part that a limit stopped matters only if the others leave the answer open."""

    parts: "list[_Comparison | _Junction]"
    every: bool

    def shortfall(self, values: Values, cap: float) -> Value:
        found: list[Value] = []
        stopped = None
        for part in self.parts:
            try:
                found.append(part.shortfall(values, cap))
            except LimitReached as limit:
                stopped = limit
                continue
            is_settled = sum(found) > cap if self.every else found[-1] == 0
            if is_settled:
                break
        total = sum(found) if self.every else min(found, default=1)
        is_open = total == 0 if self.every else total != 0
        if stopped and is_open:
            raise stopped
        return total


class Condition:
    """A written condition. `quantities` and `sizes` list what it names, in order. `names` knows a user's models.

    >>> values = {"LDset": 2, "LDknown": 2, "LDunknown": 3}
    >>> Condition("LDset < LDknown < LDunknown").shortfall(lambda quantity: values[str(quantity)])
    1
    """

    def __init__(self, text: str, names: Names | None = None) -> None:
        self.names = names or Names()
        self.text = " ".join(self.names.as_text(text).split())
        self.quantities: list[Quantity] = []
        self.sizes: list[str] = []
        try:
            tree = ast.parse(self.text, mode="eval").body
            self._root = self._test(tree, negated=False)
            self.normal_text = ast.unparse(tree)
        except SyntaxError as error:
            place = f"column {error.offset}" if error.offset else "its end"
            raise InputError(
                f"cannot read the condition {self.text!r} at {place}; "
                "write it like 'LDunknown > 2 * LDset + 1 and LDknown == 2'"
            ) from None
        except (RecursionError, MemoryError):
            raise InputError("the condition is nested too deeply") from None

    def shortfall(self, values: Values, cap: float = math.inf) -> Value:
        """Return 0 if the condition holds, and otherwise how far it is from holding; anything above `cap` once past it.

        Only the values that this needs are asked for. `LimitReached` says that they did not decide it.
        """
        return self._root.shortfall(values, cap)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.text, self.names)

    def _refuse(self, node: ast.expr, cause: str) -> InputError:
        return InputError(f"{self._place(node)} {cause}")

    def _place(self, node: ast.expr) -> str:
        return f"in the condition, {ast.get_source_segment(self.text, node)!r}"

    def _test(self, node: ast.expr, negated: bool) -> _Junction:
        """Read a truth value. Negations move down to the comparisons, so that each has a distance."""
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return self._test(operand, not negated)
            case ast.BoolOp(op, parts):
                return _Junction([self._test(part, negated) for part in parts], isinstance(op, ast.And) != negated)
            case ast.Compare(left, ops, others) if all(type(op) in _SIGNS for op in ops):
                terms = [self._term(side) for side in (left, *others)]
                signs = [_SIGNS[type(op)] for op in ops]
                if negated:
                    signs = [frozenset({-1, 0, 1}) - allowed for allowed in signs]
                return _Junction(list(map(_Comparison, terms, terms[1:], signs)), not negated)
        raise self._refuse(node, "is not a comparison; use <, <=, ==, !=, >= or >, joined by and, or, not")

    def _term(self, node: ast.expr) -> Term:
        """Read a number."""
        match node:
            case ast.Constant(int() | float() as value) if not isinstance(value, bool) and value != math.inf:
                number = value if isinstance(value, int) else Fraction(str(value))
                return lambda values: number
            case ast.Name("inf"):
                return lambda values: math.inf
            case ast.Name(name) if name.lower() in SIZES:
                return self._size(name.lower())
            case ast.Name(name) if not self.names.knows(name):
                known = ", ".join([listed_names(), *self.names.own_words, *SIZES])
                raise self._refuse(node, f"is unknown; the names are {known}")
            case ast.Name():
                return self._quantity(node)
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return self._applied(_OPERATORS[type(sign)], [operand])
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return self._applied(_OPERATORS[type(op)], [left, right])
            case ast.BinOp(_, ast.BitXor(), _):
                raise self._refuse(node, "has ^; write a power as **")
            case ast.Call(ast.Name(name)) if name not in _FUNCTIONS and self.names.knows(name):
                return self._quantity(node)
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                several = name in ("min", "max")
                if not arguments or (len(arguments) > 1) != several:
                    raise self._refuse(node, f"needs {'two or more arguments' if several else 'one argument'}")
                return self._applied(_FUNCTIONS[name], arguments)
        raise self._refuse(node, f"is not a number, a name, + - * / // % ** or one of {', '.join(_FUNCTIONS)}")

    def _applied(self, function: Callable[..., Value], arguments: list[ast.expr]) -> Term:
        terms = [self._term(argument) for argument in arguments]
        return lambda values: _computed(function, *[term(values) for term in terms])

    def _size(self, size: str) -> Term:
        if size not in self.sizes:
            self.sizes.append(size)
        return lambda values: values(size)

    def _quantity(self, node: ast.expr) -> Term:
        with naming(self._place(node)):
            read = self.names.read_node(node)
            refuse_parameters_of_a_class(read)
        quantity = next((earlier for earlier in self.quantities if str(earlier) == str(read)), read)
        if quantity not in self.quantities:
            self.quantities.append(quantity)
        return lambda values: values(quantity)


def is_bare_function(text: str) -> bool:
    """Say whether text is just `file.py:name`, and no call or condition that begins so."""
    file, _, name = text.rpartition(":")
    is_one_file = os.path.isfile(file) or not re.search(r"[<>=(]|\.py:", file)
    return file.endswith(".py") and name.isidentifier() and is_one_file


def refuse_parameters_of_a_class(quantity: Quantity) -> None:
    """Refuse a name that fits only one class, since sweeps, hunts and cores go through many."""
    if "offsets" in quantity.parameters:
        raise InputError("offsets are those of one class's hypotheses, so sweeps, hunts and cores take none")
    if "family" in quantity.parameters:
        raise InputError("in sweeps, hunts and cores the family is the class's or an option, and not part of a name")


class Objective(Condition):
    """An expression to maximize. As a condition, it holds where the expression is defined."""

    def _test(self, node: ast.expr, negated: bool) -> _Junction:
        self._expression = self._term(node)
        return _Junction([_Comparison(self._expression, self._expression, _SIGNS[ast.Eq])], True)

    def value(self, values: Values) -> Value:
        return _computed(operator.pos, +self._expression(values))

    def compared(self, sign: str, value: Value | None, condition: Condition | None) -> Condition:
        """Add to the condition that the expression compares so with the value; or with itself, if there is none."""
        text = f"{self.normal_text} {sign} {self.normal_text if value is None else value}"
        return Condition(text if condition is None else f"({condition.normal_text}) and {text}", self.names)

"""A condition on dimensions and sizes: parsed into a tree of comparisons, and never run as Python."""

import ast
import math
import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import zip_longest
from typing import Any, NamedTuple

from dimsolve.games.problem import NEEDED
from dimsolve.quantities.randomized.values import QUANTITIES
from dimsolve.support.errors import InfiniteValue, InputError, LimitReached
from dimsolve.workbench.quantities import BUILT_IN, PARAMETERS, SIZES, Models, Quantity, named_models, takes

Number = int | Fraction
Values = Callable[[Quantity], Number]
Term = Callable[[Values], Number]

# Logarithms and roots have 60 digits, and numbers that agree to 40 places are equal: log2(9) is 2 * log2(3).
_DIGITS = Context(prec=60)
_TIE = Fraction(1, 10**40)
_MOST_BITS = 100_000
_UNDEFINED = 1_000_000  # the shortfall of a comparison that divides by zero, or names an infinite value


class _Undefined(ArithmeticError):
    pass


class _Rough(Fraction):
    """A logarithm or a root, or a number that was computed from one."""


def _computed(function: Callable[..., Number], *arguments: Number) -> Number:
    """Only a rough number is taken for the whole number that it nearly is; an exact value may come as near."""
    value = function(*arguments)
    if any(isinstance(number, _Rough) for number in (value, *arguments)):
        return round(value) if -_TIE <= value - round(value) <= _TIE else _Rough(value)
    return value.numerator if value.denominator == 1 else value


def _decimal(value: Number) -> Decimal:
    return _DIGITS.divide(value.numerator, value.denominator)


@lru_cache(maxsize=4096)
def _log2(value: Number) -> Number:
    if value <= 0:
        raise _Undefined
    return _Rough(_DIGITS.divide(_DIGITS.ln(_decimal(value)), _DIGITS.ln(2)))


@lru_cache(maxsize=4096)
def _power(base: Number, exponent: Number) -> Number:
    if max(exponent, -exponent) * (max(abs(base.numerator), base.denominator) - 1).bit_length() > _MOST_BITS:
        raise InputError("a power in the condition is too large to compute")
    if exponent.denominator == 1:
        return Fraction(base) ** int(exponent)
    if base < 0 or (base == 0 and exponent < 0):
        raise _Undefined
    return _Rough(_DIGITS.power(_decimal(base), _decimal(exponent)))


_OPERATORS: dict[type, Callable[..., Number]] = {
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
_FUNCTIONS: dict[str, Callable[..., Number]] = {
    "abs": abs,
    "ceil": math.ceil,
    "floor": math.floor,
    "log2": _log2,
    "max": max,
    "min": min,
    "sqrt": lambda value: _power(value, Fraction(1, 2)),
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

    def shortfall(self, values: Values, cap: float) -> Number:
        try:
            gap = _computed(operator.sub, self.left(values), self.right(values))
        except (ZeroDivisionError, _Undefined, InfiniteValue):
            return _UNDEFINED
        return 0 if (gap > 0) - (gap < 0) in self.signs else max(gap, -gap) + (0 not in self.signs)


@dataclass(frozen=True)
class _Junction:
    """Every part, or any. A part that a limit stopped matters only if the others leave the answer open."""

    parts: "list[_Comparison | _Junction]"
    every: bool

    def shortfall(self, values: Values, cap: float) -> Number:
        found: list[Number] = []
        stopped = None
        for part in self.parts:
            try:
                found.append(part.shortfall(values, cap))
            except LimitReached as limit:
                stopped = limit
                continue
            if sum(found) > cap if self.every else not found[-1]:
                break
        total = sum(found) if self.every else min(found, default=1)
        if stopped and (total == 0) == self.every:
            raise stopped
        return total


class Condition:
    """`quantities` lists what the text names, in order.

    >>> values = {"LDset": 2, "LDknown": 2, "LDunknown": 3}
    >>> Condition("LDset < LDknown < LDunknown").shortfall(lambda quantity: values[quantity.name])
    1
    """

    def __init__(self, text: str, own: Models | None = None) -> None:
        self.text, self.models = " ".join(text.split()), {**BUILT_IN, **(own or {})}
        self.quantities: list[Quantity] = []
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

    def shortfall(self, values: Values, cap: float = math.inf) -> Number:
        """0 if the condition holds, and otherwise how far it is from holding; anything above `cap` once past it.

        Only the values that this needs are asked for. `LimitReached` says that they did not decide it.
        """
        return self._root.shortfall(values, cap)

    def __reduce__(self) -> tuple[Any, ...]:
        return Condition, (self.text, self.models)

    def _refuse(self, node: ast.expr, cause: str) -> InputError:
        return InputError(f"in the condition, {ast.get_source_segment(self.text, node)!r} {cause}")

    def _test(self, node: ast.expr, negated: bool) -> _Junction:
        """Negations move down to the comparisons, so that each has a distance."""
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return self._test(operand, not negated)
            case ast.BoolOp(op, parts):
                return _Junction([self._test(part, negated) for part in parts], isinstance(op, ast.And) != negated)
            case ast.Compare(left, ops, others) if all(type(op) in _SIGNS for op in ops):
                terms = [self._term(side) for side in (left, *others)]
                signs = [_SIGNS[type(op)] ^ ({-1, 0, 1} if negated else set()) for op in ops]
                return _Junction(list(map(_Comparison, terms, terms[1:], signs)), not negated)
        raise self._refuse(node, "is not a comparison; use <, <=, ==, !=, >= or >, joined by and, or, not")

    def _term(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(int() | float() as value) if not isinstance(value, bool) and value != math.inf:
                number = value if isinstance(value, int) else Fraction(str(value))
                return lambda values: number
            case ast.Name(name):
                return self._use(self._quantity(node, name, [], []))
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return self._applied(_OPERATORS[type(sign)], [operand])
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return self._applied(_OPERATORS[type(op)], [left, right])
            case ast.BinOp(_, ast.BitXor(), _):
                raise self._refuse(node, "has ^; write a power as **")
            case ast.Call(ast.Name(name), arguments, keywords) if name not in _FUNCTIONS and self._spelt(name):
                return self._use(self._quantity(node, name, arguments, keywords))
            case ast.Call(ast.Name(name)) if name in QUANTITIES:
                return self._use(self._randomized(node, name))
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                several = name in ("min", "max")
                if not arguments or (len(arguments) > 1) != several:
                    raise self._refuse(node, f"needs {'two or more arguments' if several else 'one argument'}")
                return self._applied(_FUNCTIONS[name], arguments)
        raise self._refuse(node, f"is not a number, a name, + - * / // % ** or one of {', '.join(_FUNCTIONS)}")

    def _applied(self, function: Callable[..., Number], arguments: list[ast.expr]) -> Term:
        terms = [self._term(argument) for argument in arguments]
        return lambda values: _computed(function, *[term(values) for term in terms])

    def _spelt(self, name: str) -> str | None:
        with suppress(InputError):
            return name if name in self.models else next(iter(named_models(name)))
        return None

    def _quantity(self, node: ast.expr, name: str, arguments: list[ast.expr], keywords: list[ast.keyword]) -> Quantity:
        """A parameter that the model needs may come first, without its name."""
        if name.lower() in SIZES:
            return Quantity(name.lower())
        if (spelt := self._spelt(name)) is None:
            names = (*self.models, *SIZES, *(f"{kind}(MODEL, ROUNDS)" for kind in QUANTITIES))
            raise self._refuse(node, f"is unknown; the names are {', '.join(names)}")
        model = self.models[spelt]
        needed = [option for option in NEEDED if takes(model, option)]
        pairs = [*zip_longest(needed[: len(arguments)], arguments), *((word.arg, word.value) for word in keywords)]
        given = {str(k): v.value if isinstance(v, ast.Constant) else ast.unparse(v).replace(" ", "") for k, v in pairs}
        if len(given) < len(pairs) or not all(option in PARAMETERS and takes(model, option) for option in given):
            allowed = " and ".join(f"{option}=" for option in PARAMETERS if takes(model, option))
            raise self._refuse(node, f"has the wrong arguments; {spelt} takes {allowed or 'none'}")
        for option in needed:
            if given.get(option) is None:
                noun = "scale" if option == "gamma" else option
                raise self._refuse(node, f"needs its {noun}, as in {spelt}({NEEDED[option]})")
        return Quantity.of(spelt, model, given)

    def _randomized(self, node: ast.Call, kind: str) -> Quantity:
        """A model, then perhaps the horizon."""
        rest = [*node.args[1:], *(word.value if word.arg == "horizon" else None for word in node.keywords)]
        horizons = [part.value for part in rest if isinstance(part, ast.Constant) and type(part.value) is int]
        match node.args[0] if node.args and len(horizons) == len(rest) < 2 else None:
            case ast.Name(name) as game if self._spelt(name):
                quantity = self._quantity(game, name, [], [])
            case ast.Call(ast.Name(name), arguments, keywords) as game if self._spelt(name):
                quantity = self._quantity(game, name, arguments, keywords)
            case _:
                raise self._refuse(node, f"has the wrong arguments; write {kind}(MODEL) or {kind}(MODEL, ROUNDS)")
        return quantity._replace(kind=kind, horizon=horizons[0] if horizons else None)

    def _use(self, quantity: Quantity) -> Term:
        if quantity not in self.quantities:
            self.quantities.append(quantity)
        return lambda values: values(quantity)


class Objective(Condition):
    """An expression to maximize. As a condition, it holds where the expression is defined."""

    def _test(self, node: ast.expr, negated: bool) -> _Junction:
        self._expression = self._term(node)
        return _Junction([_Comparison(self._expression, self._expression, _SIGNS[ast.Eq])], True)

    def value(self, values: Values) -> Number:
        return _computed(operator.pos, +self._expression(values))

    def compared(self, sign: str, value: Number | None, condition: Condition | None) -> Condition:
        """The condition, and that the expression compares so with the value; or with itself, if there is none."""
        text = f"{self.normal_text} {sign} {self.normal_text if value is None else value}"
        return Condition(text if condition is None else f"({condition.normal_text}) and {text}", self.models)

    def __reduce__(self) -> tuple[Any, ...]:
        return Objective, (self.text, self.models)

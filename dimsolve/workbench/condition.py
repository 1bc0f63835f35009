"""A condition on quantities and sizes: parsed into a tree of comparisons, and never run as Python."""

import ast
import math
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from dimsolve.checker import claim_checker as arithmetic
from dimsolve.quantities.names import Names, listed_names
from dimsolve.quantities.quantity import Quantity
from dimsolve.support.errors import InputError, LimitReached, naming
from dimsolve.support.fractions import Value, simplest

SIZES = ("hypotheses", "instances", "labels")

# Gives the value of a quantity, or of one of the `SIZES`.
Values = Callable[[Quantity | str], Value]
Term = Callable[[Values], Value]

_UNDEFINED = 1_000_000  # the shortfall of a comparison that divides by zero, or that fails by an infinite gap


def _applied(function: Callable[..., Value], terms: Sequence[Term], values: Values) -> Value:
    try:
        return arithmetic.computed(function, *[term(values) for term in terms])
    except arithmetic.Refused as error:
        raise InputError(f"in the condition, {error}") from None


class _Comparison(NamedTuple):
    left: Term
    right: Term
    signs: frozenset[int]

    def shortfall(self, values: Values, cap: float) -> Value:
        try:
            gap = arithmetic.gap(self.left(values), self.right(values))
        except arithmetic.Undefined:
            return _UNDEFINED
        if arithmetic.sign(gap) in self.signs:
            return 0
        distance = _UNDEFINED if isinstance(gap, float) else max(gap, -gap)
        return distance if 0 in self.signs else distance + 1  # a strict comparison is still one step away at a tie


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

    noun = "the condition"

    def __init__(self, text: str, names: Names | None = None) -> None:
        self.names = names or Names()
        self.text = " ".join(self.names.as_text(text).split())
        self.quantities: list[Quantity] = []
        self.sizes: list[str] = []
        try:
            self.tree = ast.parse(self.text, mode="eval").body
            self._root = self._test(self.tree, negated=False)
            self.normal_text = ast.unparse(self.tree)
        except SyntaxError as error:
            place = f"column {error.offset}" if error.offset else "its end"
            raise InputError(
                f"cannot read {self.noun} {self.text!r} at {place}; "
                "write it like 'LDunknown > 2 * LDset + 1 and LDknown == 2', with == for equality"
            ) from None
        except (RecursionError, MemoryError):
            raise InputError(f"{self.noun} is nested too deeply") from None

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
        return f"in {self.noun}, {ast.get_source_segment(self.text, node)!r}"

    def _test(self, node: ast.expr, negated: bool) -> _Junction:
        """Read a truth value. Negations move down to the comparisons, so that each has a distance."""
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return self._test(operand, not negated)
            case ast.BoolOp(op, parts):
                return _Junction([self._test(part, negated) for part in parts], isinstance(op, ast.And) != negated)
            case ast.Compare(left, ops, others) if all(type(op) in arithmetic.SIGNS for op in ops):
                terms = [self._term(side) for side in (left, *others)]
                signs = [arithmetic.SIGNS[type(op)] for op in ops]
                if negated:
                    signs = [arithmetic.ALL_SIGNS - allowed for allowed in signs]
                return _Junction(list(map(_Comparison, terms, terms[1:], signs)), not negated)
        raise self._refuse(node, "is not a comparison; use <, <=, ==, !=, >= or >, joined by and, or, not")

    def _term(self, node: ast.expr) -> Term:
        """Read a number."""
        number = arithmetic.constant(node)
        if number is not None:
            return lambda values: number
        try:
            applied = arithmetic.operation(node)
        except arithmetic.Refused as error:
            raise self._refuse(node, str(error)) from None
        if applied:
            function, arguments = applied
            return partial(_applied, function, [self._term(argument) for argument in arguments])
        match node:
            case ast.Name(name) if name.lower() in SIZES:
                return self._size(name.lower())
            case ast.Name(name) | ast.Call(ast.Name(name)) if self.names.knows(name):
                return self._quantity(node)
            case ast.Name():
                raise self._refuse(node, f"is unknown; the names are {', '.join(self._known_names())}")
            case ast.BinOp(_, ast.BitXor(), _):
                raise self._refuse(node, "has ^; write a power as **")
        functions = ", ".join(arithmetic.FUNCTIONS)
        raise self._refuse(node, f"is not a number, a name, + - * / // % ** or one of {functions}")

    def _known_names(self) -> list[str]:
        return [listed_names(), *self.names.own_words, *SIZES]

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
        return _Junction([_Comparison(self._expression, self._expression, arithmetic.SIGNS[ast.Eq])], True)

    def value(self, values: Values) -> Value:
        return simplest(+self._expression(values))

    def compared(self, sign: str, value: Value | None, condition: Condition | None) -> Condition:
        """Add to the condition that the expression compares so with the value; or with itself, if there is none."""
        text = f"{self.normal_text} {sign} {self.normal_text if value is None else value}"
        return Condition(text if condition is None else f"({condition.normal_text}) and {text}", self.names)

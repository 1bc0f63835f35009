"""From CPMpy expressions to a circuit.

CPMpy's own route to clauses adds variables that are constrained but not defined, and one for each value of a wide
integer. Here every gate is a function of the declared bits, so a rule can be negated, copied and evaluated.

Each operation has Python's meaning, not CPMpy's: // and % round down, and a negative index counts from the end. Where
Python would raise an error, the value is *undefined*, and so is all that depends on it.
"""

import copy
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import product
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from cpmpy.expressions.core import BoolVal, Expression
from cpmpy.expressions.variables import NegBoolView, _IntVarImpl

from dimsolve.encodings.circuit import FALSE, TRUE, Circuit
from dimsolve.encodings.integers import Arithmetic, Integer, linear, number, weighted
from dimsolve.support.errors import InputError

# CPMpy decomposes these into an equivalent expression on the same variables, whose size does not follow their range.
_DECOMPOSED = frozenset(
    {"AllDifferent", "AllDifferentExceptN", "AllDifferentExcept0", "AllEqual", "AllEqualExceptN", "Count"}
    | {"Decreasing", "DecreasingStrict", "Increasing", "IncreasingStrict", "NegativeTable", "ShortTable", "Table"}
)
# The arguments of each operation that are lists of numbers.
_LISTS = {
    **dict.fromkeys(("element", "nd_element", "count", "short_table"), (0,)),
    **dict.fromkeys(("wsum", "among", "lex_less", "lex_lesseq", "table", "negative_table"), (0, 1)),
    **dict.fromkeys(("allequal_except_n", "alldifferent_except_n", "alldifferent_except_0"), (0, 1)),
    "indomain": (1,),
}
UNDEFINED = "divides by zero or has an index past the end; guard that, as in (x == 0) | (h // x > 1)"


def is_variable(item: object) -> bool:
    return isinstance(item, _IntVarImpl) and not isinstance(item, NegBoolView)


def leaves(item: Any) -> Iterator[Any]:
    """Yield the entries of nested lists, tuples and arrays."""
    if isinstance(item, list | tuple | np.ndarray):
        for part in item.flat if isinstance(item, np.ndarray) else item:
            yield from leaves(part)
    else:
        yield item


def private_copy(declared: Any) -> Any:
    """Copy the variables in nested lists, tuples and arrays, so that no expression built before can hold them."""
    if isinstance(declared, np.ndarray):
        parts = np.fromiter(map(private_copy, declared.flat), object)
        return parts.reshape(declared.shape).view(type(declared))
    if isinstance(declared, list | tuple):
        return getattr(declared, "_make", type(declared))(map(private_copy, declared))
    return copy.copy(declared)


class PartialTruth(NamedTuple):
    """Two literals. Whether it `holds` means nothing unless it is `defined`."""

    holds: int
    defined: int


class Translator:
    """`variables` has the value of each CPMpy variable that may be used, by its `id`. `place` is for messages."""

    def __init__(self, circuit: Circuit, variables: Mapping[int, Integer], place: str) -> None:
        self.circuit = circuit
        self.variables = variables
        self.place = place
        self.arithmetic = Arithmetic(circuit)
        self._done: dict[int, tuple[Any, Integer, int]] = {}  # holds each expression, so that its id stays its own

    def condition(self, given: Any) -> PartialTruth:
        """Translate a constraint, or a list of constraints that must all hold."""
        with self._shallow():
            return self._all([self._truth(part) for part in leaves(given)])

    def integer(self, given: Any) -> tuple[Integer, int]:
        """Translate a number or a condition, and say whether it is defined."""
        with self._shallow():
            return self._value(given)

    @contextmanager
    def _shallow(self) -> Iterator[None]:
        """Turn Python's limit on recursion into a refusal."""
        try:
            yield
        except RecursionError:
            raise InputError(f"{self.place} is nested too deeply; use cp.sum, cp.any or cp.all on a list") from None

    def _truth(self, item: Any) -> PartialTruth:
        if isinstance(item, Expression) and item.is_bool():
            value, defined = self._value(item)
            if value.weights:
                (literal,) = value.weights
                return PartialTruth(literal, defined)
            return PartialTruth(TRUE if value.constant else FALSE, defined)
        if isinstance(item, Integral | np.bool_) and int(item) in (0, 1):
            return PartialTruth(TRUE if item else FALSE, TRUE)
        raise InputError(f"{self.place} must give a condition, not {item!r:.60}")

    def _value(self, item: Any) -> tuple[Integer, int]:
        """Return a number, which for a condition is 0 or 1, and the literal that says that it is defined."""
        if isinstance(item, Integral | np.bool_ | BoolVal):
            return number(int(item)), TRUE
        if not isinstance(item, Expression):
            raise InputError(f"{self.place} uses {item!r:.60}, but a rule computes with whole numbers only")
        if isinstance(item, NegBoolView):
            return weighted([(-self._truth(~item).holds, 1)]), TRUE
        if is_variable(item):
            if id(item) not in self.variables:
                raise InputError(
                    f"{self.place} uses the variable {item.name}, which is not one of its arguments; build every "
                    "condition inside the function, from its arguments, where a mistaken `or` can be seen"
                )
            return self.variables[id(item)], TRUE
        if id(item) not in self._done:
            self._done[id(item)] = item, *self._operation(item)
        _, value, defined = self._done[id(item)]
        return value, defined

    def _operation(self, item: Any) -> tuple[Integer, int]:
        if item.name in ("and", "or", "->", "ite"):
            holds, defined = self._guarding(item.name, [self._truth(part) for part in item.args])
            return weighted([(holds, 1)]), defined
        operands = [self._value(part) for part in _operands(item)]
        values = [value for value, _ in operands]
        defined_parts = [literal for _, literal in operands]
        if item.name in ("element", "nd_element"):
            return self._element(item, values, defined_parts)
        if item.is_bool():
            return weighted([(self._predicate(item, values), 1)]), self.circuit.all(defined_parts)
        value, defined = self._function(item, values)
        return value, self.circuit.all([defined, *defined_parts])

    def _guarding(self, name: str, parts: list[PartialTruth]) -> PartialTruth:
        """Translate a connective in which one part may guard another, as in (x == 0) | (h // x > 1)."""
        match name:
            case "and":
                return self._all(parts)
            case "or":
                return _negated(self._all(list(map(_negated, parts))))
            case "->":
                return _negated(self._all([parts[0], _negated(parts[1])]))
        (holds, defined), then, otherwise = parts
        choose = self.circuit.choose
        chosen_is_defined = choose(holds, then.defined, otherwise.defined)
        return PartialTruth(choose(holds, then.holds, otherwise.holds), self.circuit.all([defined, chosen_is_defined]))

    def _all(self, parts: Sequence[PartialTruth]) -> PartialTruth:
        """Return the conjunction. One part that is defined and false settles it, whatever the others are."""
        circuit = self.circuit
        defined = circuit.all(part.defined for part in parts)
        if defined != TRUE:
            defined = circuit.any([defined, *(circuit.all([part.defined, -part.holds]) for part in parts)])
        return PartialTruth(circuit.all(part.holds for part in parts), defined)

    def _element(self, item: Any, values: Sequence[Integer], defined: Sequence[int]) -> tuple[Integer, int]:
        """Translate an array that is indexed by variables. The operands are its entries, and then the indices."""
        circuit, equal = self.circuit, self.arithmetic.equal
        shape = item.args[0].shape if item.name == "nd_element" else (len(values) - 1,)
        entries, indices = values[: -len(shape)], values[-len(shape) :]
        at_each = [
            [circuit.any([equal(index, number(i)), equal(index, number(i - size))]) for i in range(size)]
            for index, size in zip(indices, shape, strict=True)
        ]
        picks = [circuit.all(at) for at in product(*at_each)]
        has_entry = circuit.any(circuit.all(pair) for pair in zip(picks, defined, strict=False))
        return self.arithmetic.pick(picks, entries), circuit.all([has_entry, *defined[-len(shape) :]])

    def _predicate(self, item: Any, values: Sequence[Integer]) -> int:
        """Return the literal of a comparison, or of another condition in which no part guards another."""
        circuit, at_least, equal = self.circuit, self.arithmetic.at_least, self.arithmetic.equal
        truths = (self._truth(part).holds for part in item.args)
        match item.name:
            case "not":
                return -next(truths)
            case "xor":
                return reduce(circuit.xor, truths)
            case "==":
                return equal(*values)
            case "!=":
                return -equal(*values)
            case ">=":
                return at_least(*values)
            case "<":
                return -at_least(*values)
            case "<=":
                return at_least(*reversed(values))
            case ">":
                return -at_least(*reversed(values))
            case "indomain":
                return circuit.any([equal(values[0], value) for value in values[1:]])
            case "lex_less" | "lex_lesseq":
                holds = TRUE if item.name == "lex_lesseq" else FALSE  # if the lists are equal
                for a, b in reversed(_paired(values)):
                    holds = circuit.choose(equal(a, b), holds, at_least(b, a))
                return holds
        return self.condition(self._decomposed(item)).holds

    def _function(self, item: Any, values: Sequence[Integer]) -> tuple[Integer, int]:
        """Return the value of an operation on numbers, and whether it is defined where its operands are."""
        circuit, arithmetic = self.circuit, self.arithmetic
        match item.name:
            case "sum":
                return linear(*((1, value) for value in values)), TRUE
            case "wsum":
                return linear(*((weight.constant, value) for weight, value in _paired(values))), TRUE
            case "sub":
                return linear((1, values[0]), (-1, values[1])), TRUE
            case "-":
                return linear((-1, values[0])), TRUE
            case "mul":
                return arithmetic.product(*values), TRUE
            case "pow":
                return reduce(arithmetic.product, [values[0]] * values[1].constant, number(1)), TRUE
            case "abs":
                return arithmetic.absolute(values[0]), TRUE
            case "max":
                return reduce(lambda a, b: arithmetic.choose(arithmetic.at_least(a, b), a, b), values), TRUE
            case "min":
                return reduce(lambda a, b: arithmetic.choose(-arithmetic.at_least(a, b), a, b), values), TRUE
            case "div" | "mod":
                quotient, remainder = arithmetic.divide(*values)
                divisor_is_zero = arithmetic.equal(values[1], number(0))
                return quotient if item.name == "div" else remainder, -divisor_is_zero
            case "among":  # CPMpy's decomposition counts a repeated value twice
                terms, wanted = values[: len(item.args[0])], values[len(item.args[0]) :]
                return weighted((circuit.any([arithmetic.equal(a, b) for b in wanted]), 1) for a in terms), TRUE
            case "nvalue":
                repeats = (circuit.any([arithmetic.equal(a, b) for b in values[:i]]) for i, a in enumerate(values))
                return weighted((-repeat, 1) for repeat in repeats), TRUE
        return self._value(self._decomposed(item))

    def _decomposed(self, item: Any) -> Any:
        """Return a global constraint as a plainer expression, or refuse it."""
        if type(item).__name__ in _DECOMPOSED:
            equivalent, defining = item.decompose()
            if not defining:
                return equivalent
        raise InputError(f"{self.place} uses {type(item).__name__}, which a rule cannot hold; write it out")


def _negated(condition: PartialTruth) -> PartialTruth:
    return PartialTruth(-condition.holds, condition.defined)


def _paired(values: Sequence[Integer]) -> list[tuple[Integer, Integer]]:
    """Pair the entries of two lists of one length, which are given end to end."""
    half = len(values) // 2
    return list(zip(values[:half], values[half:], strict=True))


def _operands(item: Any) -> Iterator[Any]:
    """Yield an operation's numbers. A list where one number belongs stays a list, and so is refused."""
    arguments = item.args[:1] if item.name == "short_table" else item.args  # its table has wild cards
    for position, argument in enumerate(arguments):
        if position in _LISTS.get(item.name, ()):
            yield from argument.flat if isinstance(argument, np.ndarray) else argument
        else:
            yield argument

"""From CPMpy expressions to a circuit.

CPMpy's own route to clauses adds variables that are constrained but not defined, and one for each value of a wide
integer. Here every gate is a function of the declared bits, so a rule can be negated, copied and evaluated.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from numbers import Integral
from typing import Any

import numpy as np
from cpmpy.expressions.core import BoolVal, Expression
from cpmpy.expressions.variables import NegBoolView, _IntVarImpl

from dimsolve.backends.circuit import FALSE, TRUE, Circuit
from dimsolve.backends.integers import Arithmetic, Integer, linear, number, weighted
from dimsolve.support.errors import InputError

# CPMpy decomposes these into an equivalent expression on the same variables, whose size does not follow their range.
_DECOMPOSED = frozenset(
    {"AllDifferent", "AllDifferentExceptN", "AllDifferentExcept0", "AllEqual", "AllEqualExceptN", "Count"}
    | {"Decreasing", "DecreasingStrict", "Increasing", "IncreasingStrict", "NegativeTable", "ShortTable", "Table"}
)


def is_variable(item: object) -> bool:
    return isinstance(item, _IntVarImpl) and not isinstance(item, NegBoolView)


def leaves(item: Any) -> Iterator[Any]:
    """The entries of nested lists, tuples and arrays."""
    if isinstance(item, list | tuple | np.ndarray):
        for part in item.flat if isinstance(item, np.ndarray) else item:
            yield from leaves(part)
    else:
        yield item


class Translator:
    """`variables` are the CPMpy variables that may be used, by name; `place` is for messages."""

    def __init__(self, circuit: Circuit, variables: Mapping[str, Integer], place: str) -> None:
        self.circuit, self.variables, self.place = circuit, variables, place
        self.arithmetic = Arithmetic(circuit)
        self._done: dict[int, tuple[Any, Integer, int]] = {}  # holds each expression, so that its id stays its own

    def condition(self, given: Any) -> int:
        """A constraint, or a list of constraints that must all hold."""
        with self._shallow():
            return self.circuit.all([self._truth(part) for part in leaves(given)])

    def integer(self, given: Any) -> tuple[Integer, int]:
        """A number or a condition, and whether it is defined."""
        with self._shallow():
            return self._value(given)

    @contextmanager
    def _shallow(self) -> Iterator[None]:
        try:
            yield
        except RecursionError:
            raise InputError(f"{self.place} is nested too deeply; use cp.sum, cp.any or cp.all on a list") from None

    def _truth(self, item: Any) -> int:
        if isinstance(item, Expression) and item.is_bool():
            value = self._value(item)[0]
            return next(iter(value.weights), TRUE if value.constant else FALSE)
        if isinstance(item, Integral | np.bool_) and int(item) in (0, 1):
            return TRUE if item else FALSE
        raise InputError(f"{self.place} must give a condition, not {item!r:.60}")

    def _value(self, item: Any) -> tuple[Integer, int]:
        """The value, and whether it is defined. As in CPMpy, the nearest condition round an undefined one is false."""
        if isinstance(item, Integral | np.bool_ | BoolVal):
            return number(int(item)), TRUE
        if not isinstance(item, Expression):
            raise InputError(f"{self.place} uses {item!r:.60}, but a rule computes with whole numbers only")
        if isinstance(item, NegBoolView):
            return weighted([(-self._truth(~item), 1)]), TRUE
        if is_variable(item):
            if item.name not in self.variables:
                raise InputError(f"{self.place} uses the variable {item.name}, which is not one of its arguments")
            return self.variables[item.name], TRUE
        if id(item) not in self._done:
            parts = item.args[0] if item.name == "short_table" else item.args  # its table has wild cards
            operands = [self._value(part) for part in leaves(parts)]
            values, defined = [value for value, _ in operands], [literal for _, literal in operands]
            if item.is_bool():
                holds = self.circuit.all([self._predicate(item, values), *defined])
                self._done[id(item)] = item, weighted([(holds, 1)]), TRUE
            else:
                value, total = self._function(item, values)
                self._done[id(item)] = item, value, self.circuit.all([total, *defined])
        return self._done[id(item)][1:]

    def _predicate(self, item: Any, values: Sequence[Integer]) -> int:
        circuit, at_least, equal = self.circuit, self.arithmetic.at_least, self.arithmetic.equal
        truths = map(self._truth, leaves(item.args))
        match item.name:
            case "and":
                return circuit.all(truths)
            case "or":
                return circuit.any(truths)
            case "not":
                return -next(truths)
            case "->":
                return circuit.any([-next(truths), next(truths)])
            case "xor":
                return reduce(circuit.xor, truths)
            case "ite":
                return circuit.choose(*truths)
            case "==" | "!=":
                return equal(*values) * (1 if item.name == "==" else -1)
            case ">=" | "<":
                return at_least(*values) * (1 if item.name == ">=" else -1)
            case "<=" | ">":
                return at_least(*values[::-1]) * (1 if item.name == "<=" else -1)
            case "indomain":
                return circuit.any([equal(values[0], value) for value in values[1:]])
            case "lex_less" | "lex_lesseq":
                holds, half = TRUE if item.name == "lex_lesseq" else FALSE, len(values) // 2
                for a, b in reversed(list(zip(values[:half], values[half:], strict=True))):
                    holds = circuit.choose(equal(a, b), holds, at_least(b, a))
                return holds
        return self.condition(self._decomposed(item))

    def _function(self, item: Any, values: Sequence[Integer]) -> tuple[Integer, int]:
        circuit, arithmetic = self.circuit, self.arithmetic
        match item.name:
            case "sum":
                return linear(*((1, value) for value in values)), TRUE
            case "wsum":
                half = len(values) // 2
                return linear(*((w.constant, v) for w, v in zip(values[:half], values[half:], strict=True))), TRUE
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
            case "min" | "max":
                sign = 1 if item.name == "max" else -1
                return reduce(lambda a, b: arithmetic.choose(sign * arithmetic.at_least(a, b), a, b), values), TRUE
            case "div" | "mod":
                return arithmetic.divide(*values)[item.name == "mod"], -arithmetic.equal(values[1], number(0))
            case "element" | "nd_element":
                shape = item.args[0].shape if item.name == "nd_element" else (len(values) - 1,)
                entries, indices = values[: -len(shape)], values[-len(shape) :]
                picks = [
                    circuit.all([arithmetic.equal(index, number(i)) for index, i in zip(indices, at, strict=True)])
                    for at in np.ndindex(shape)
                ]
                return arithmetic.pick(picks, entries), circuit.any(picks)
            case "among":  # CPMpy's decomposition counts a repeated value twice
                terms, wanted = values[: len(item.args[0])], values[len(item.args[0]) :]
                return weighted((circuit.any([arithmetic.equal(a, b) for b in wanted]), 1) for a in terms), TRUE
            case "nvalue":
                repeats = (circuit.any([arithmetic.equal(a, b) for b in values[:i]]) for i, a in enumerate(values))
                return weighted((-repeat, 1) for repeat in repeats), TRUE
        return self._value(self._decomposed(item))

    def _decomposed(self, item: Any) -> Any:
        if type(item).__name__ in _DECOMPOSED:
            equivalent, defining = item.decompose()
            if not defining:
                return equivalent
        raise InputError(f"{self.place} uses {type(item).__name__}, which a rule cannot hold; write it out")

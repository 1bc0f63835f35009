"""What a sweep computes from its cells: the expressions and functions of further columns, and its claim."""

import ast
import inspect
import keyword
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import inf, isnan
from numbers import Integral, Rational, Real
from typing import Any, NamedTuple

import numpy as np

from dimsolve.checker import claim_checker
from dimsolve.checker.claim_checker import Refused, Rough, Span, Undefined, Unknown
from dimsolve.quantities.names import Names
from dimsolve.support.errors import InputError, describe
from dimsolve.support.fractions import Value, simplest
from dimsolve.support.running import Failure
from dimsolve.support.stopping import INTERRUPT
from dimsolve.support.user_code import FileFunction
from dimsolve.workbench.cell import Cell
from dimsolve.workbench.condition import SIZES, Condition, Objective, Term, is_bare_function
from dimsolve.workbench.headings import Heading
from dimsolve.workbench.sweep_plan import GridPoint, NameInGrid

CLASS = "H"  # the argument by which a column's function takes the class

# The sizes of a class, and what the functions of the class returned, by name.
Measured = Mapping[str, Any]


class SolvedLine(NamedTuple):
    """One point of the grid. `cells` and, in a sweep with proofs, `files` are by the name of the column."""

    point: GridPoint
    cells: Mapping[str, Cell]
    measured: Measured
    files: Mapping[str, str]
    spans: Mapping[str, Span] = {}  # of the computed columns, with all their digits


class Written(Condition):
    """A claim. Beside what a hunt's condition names, it may name `variables`: parameters, and columns.

    `named` has what each of its names stands for: a quantity, or the word of a variable or a size.
    """

    noun = "the claim"

    def __init__(self, text: str, names: Names, axes: Collection[str], variables: Collection[str]) -> None:
        self._axes = axes
        self._variables = variables
        self.named: dict[ast.expr, NameInGrid | str] = {}
        super().__init__(text, names)

    @property
    def columns_and_words(self) -> list[str]:
        """What it names, in order and without repeats. A quantity goes by the name of its column."""
        return list(dict.fromkeys(map(self.word_for, self.named)))

    def word_for(self, node: ast.expr) -> str:
        named = self.named[node]
        return named if isinstance(named, str) else named.text

    def _term(self, node: ast.expr) -> Term:
        if isinstance(node, ast.Name) and node.id in self._variables and self._has_another_meaning(node.id):
            raise self._refuse(node, "names a parameter, but also a quantity or a number; rename the parameter")
        if isinstance(node, ast.Name) and (node.id in self._variables or node.id.lower() in SIZES):
            return self._noted(node, node.id if node.id in self._variables else node.id.lower())
        return super()._term(node)

    def _has_another_meaning(self, word: str) -> bool:
        """Say whether a word is ∞, or the name of a quantity as its column spells it."""
        listed = self.names.listed(word)
        return word == "inf" or word in self.names.own_words or (listed is not None and listed.name == word)

    def _quantity(self, node: ast.expr) -> Term:
        return self._noted(node, NameInGrid(ast.unparse(node), self.names, self._axes))

    def _noted(self, node: ast.expr, named: NameInGrid | str) -> Term:
        self.named[node] = named
        return lambda values: values(self.word_for(node))

    def _known_names(self) -> list[str]:
        return [*self._variables, *super()._known_names()]


class Expression(Written, Objective):
    """The expression of a column."""

    noun = "the column"


class ColumnFunction:
    """A user's function as a column. Each of its arguments that has no default is given by name."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self._function = function
        try:
            parameters = inspect.signature(function).parameters.values()
        except (TypeError, ValueError):
            raise InputError(f"the column {name}: its function has no named arguments; write it with def") from None
        self.takes = [parameter.name for parameter in parameters if parameter.default is parameter.empty]

    def __call__(self, arguments: Mapping[str, Any]) -> Value | Failure | None:
        """Return the function's number, None if it has none, or its error."""
        try:
            return _as_number(self._function(**{name: arguments[name] for name in self.takes}))
        except Exception as error:
            return Failure(describe(error))


def _as_number(returned: object) -> Value | None:
    if isinstance(returned, Integral | np.bool_):
        return int(returned)
    if isinstance(returned, Rational):
        return simplest(Fraction(returned))
    if isinstance(returned, np.float16 | np.float32):  # a claim allows only for the rounding of Python's floats
        raise InputError(f"a column's function returned a {returned.dtype}, which has too few digits; use float64")
    if isinstance(returned, Real):
        number = float(returned)
        if isnan(number):
            return None
        return number if abs(number) == inf else Rough(number)
    if returned is None:
        return None
    raise InputError(f"a column's function must return a number or None, not {returned!r:.60}")


def parameter_value(name: str, value: Any) -> Value:
    """Return the value of a parameter as an exact number, or refuse it. A float is the decimal that it prints as."""
    number = None if isinstance(value, bool) else claim_checker.read_number(str(value))
    if number is None:
        raise InputError(f"the parameter {name} is used as a number, but has the value {value!r:.60}")
    return simplest(number)


class Computing:
    """The computed columns of a sweep, in order, and its claim.

    `needed` has the quantities that they name, and `parameters` the parameters of the grid.
    """

    def __init__(
        self,
        columns: Mapping[str, Any],
        claim: str | None,
        axes: Collection[str],
        fixed: Mapping[str, Any],
        names: Names,
    ) -> None:
        if not isinstance(columns, Mapping):
            raise InputError(f"columns must be a dict such as {{'gap': 'LDknown - LDset'}}, not {columns!r:.60}")
        if not isinstance(claim, str | None):
            raise InputError(f"a claim must be text such as 'Ldim <= n', not {claim!r:.60}")
        self._names = names
        self._axes = axes
        self._fixed = {name: value for name, value in fixed.items() if value is not None and name not in axes}
        self.columns: dict[str, Expression | ColumnFunction] = {}
        self._arguments: dict[str, dict[str, str]] = {}  # of each function: the column or the word behind each one
        self.needed: list[NameInGrid] = []
        self.parameters: set[str] = set()
        for name, given in columns.items():
            self.columns[name] = self._read_column(name, given)
        self.claim = None if claim is None else self._read(Written, claim)

    @property
    def measures(self) -> dict[str, ColumnFunction]:
        """The functions of the class, which run where the class is built."""
        functions = {name: column for name, column in self.columns.items() if isinstance(column, ColumnFunction)}
        return {name: function for name, function in functions.items() if CLASS in function.takes}

    def _read(self, kind: type[Written], text: str) -> Any:
        written = kind(text, self._names, self._axes, [*self._axes, *self._fixed, *self.columns])
        self.needed += [named for named in written.named.values() if isinstance(named, NameInGrid)]
        self.parameters.update(word for word in written.columns_and_words if word in self._axes)
        return written

    def _read_column(self, name: str, given: Any) -> Expression | ColumnFunction:
        if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
            raise InputError(f"the name of a column must be one word, such as gap, not {name!r:.60}")
        taken = {*self._axes, *self._fixed, *claim_checker.FUNCTIONS, CLASS, "inf"}
        if name in taken or name.lower() in SIZES or self._names.knows(name):
            raise InputError(f"the column {name} has the name of a parameter, a size, a quantity or a function")
        if isinstance(given, str) and not is_bare_function(given):
            expression: Expression = self._read(Expression, given)
            return expression
        if not (isinstance(given, str) or callable(given)):
            raise InputError(f"the column {name} must be an expression or a function, not {given!r:.60}")
        function = ColumnFunction(name, FileFunction(given) if isinstance(given, str) else given)
        words = {word: self._read(Expression, word).columns_and_words for word in function.takes if word != CLASS}
        self._arguments[name] = {argument: word for argument, (word,) in words.items()}
        return function

    def check(self, axes: Mapping[str, Sequence[Any]], of_the_class: Collection[str], with_proofs: bool) -> None:
        """Refuse, before any work, what no line of the table could compute."""
        for name, function in self.measures.items():
            if others := set(function.takes) - {CLASS, *of_the_class}:
                raise InputError(f"the column {name} takes the class as {CLASS}, so it cannot also take {min(others)}")
        written = [column for column in (*self.columns.values(), self.claim) if isinstance(column, Written)]
        values = {**axes, **{name: [value] for name, value in self._fixed.items()}}
        for word in {word for one in written for word in one.columns_and_words}.intersection(values):
            for value in values[word]:
                parameter_value(word, value)
        if with_proofs and self.claim is not None:
            for word in self._rests_on(self.claim.columns_and_words):
                if word in self._arguments:
                    raise InputError(
                        f"the referee's checker cannot run the function of the column {word}; "
                        "write that column as an expression, or test the claim without certificates"
                    )

    def _words_of(self, column: str) -> list[str]:
        found = self.columns[column]
        return found.columns_and_words if isinstance(found, Expression) else list(self._arguments[column].values())

    def _rests_on(self, words: Sequence[str]) -> list[str]:
        """Return the words, and those of every column among them in turn."""
        found = list(words)
        for word in found:  # the list grows as it is read
            found += [inner for inner in self._words_of(word) if inner not in found] if word in self.columns else []
        return found

    def headings(self) -> dict[str, Heading]:
        quantities = {name.text for name in self.needed} | self.measures.keys()
        return {name: Heading.of_variable(name, quantities.isdisjoint(self._rests_on([name]))) for name in self.columns}

    def completed(self, line: SolvedLine) -> SolvedLine:
        """Return the line with the cells of the computed columns."""
        cells: dict[str, Cell] = dict(line.cells)
        spans: dict[str, Span] = {}
        line = line._replace(cells=cells, spans=spans)
        for name in self.columns:
            sources = [cells[word] for word in self._words_of(name) if word in cells] or list(line.cells.values())
            stopped = next((cell.stopped for cell in sources if cell.stopped), None)
            cell = partial(Cell, line.point, name)
            try:
                span = spans[name] = self._span_of_column(name, line)
            except Undefined:
                cells[name] = cell()
            except Unknown:
                error = next((cell.error for cell in sources if cell.error), None)
                if not (stopped or error):
                    error = "a class that is given by a rule has no sizes"
                cells[name] = cell(stopped=stopped, error=error)
            except (Refused, InputError) as refusal:
                cells[name] = cell(error=str(refusal))
            else:
                lower, upper = (float(end) if isinstance(end, Rough) else end for end in span)
                cells[name] = cell(lower, upper, None if span.is_exact else stopped or INTERRUPT)
        return line

    def _span_of_column(self, name: str, line: SolvedLine) -> Span:
        column = self.columns[name]
        if isinstance(column, Expression):
            return claim_checker.span_of(column.tree, self.lookup(column, line))
        if CLASS in column.takes:
            if name not in line.measured:  # the class was not built
                raise Unknown
            returned = line.measured[name]
        else:
            returned = column({key: self._argument(word, line) for key, word in self._arguments[name].items()})
        if returned is None:
            raise Undefined
        if isinstance(returned, Failure):
            raise InputError(returned.message)
        return Span(returned, returned)

    def given_at(self, line: SolvedLine) -> GridPoint:
        """Return the parameters of a line as they were given: those of its point, and those of the whole sweep."""
        return self._fixed | line.point

    def _argument(self, word: str, line: SolvedLine) -> Any:
        """Return a parameter as it was given, or an exact value. A function is never called with a mere bound."""
        given = self.given_at(line)
        if word in given:
            return given[word]
        span = self._span(word, line)
        if not span.is_exact:
            raise Unknown
        return float(span.lower) if isinstance(span.lower, Rough) else span.lower

    def lookup(self, written: Written, line: SolvedLine) -> claim_checker.Lookup:
        """Return the function that gives the bounds of each name in a claim or an expression, at one point."""
        return lambda node: self._span(written.word_for(node), line)

    def _span(self, word: str, line: SolvedLine) -> Span:
        if word in line.spans:
            return line.spans[word]
        given = self.given_at(line)
        if word in given:
            number = parameter_value(word, given[word])
        elif word in line.cells:
            cell = line.cells[word]
            if cell.lower is None or cell.upper is None:
                raise Unknown if cell.error or cell.stopped else Undefined
            return Span(simplest(cell.lower), simplest(cell.upper))
        elif word in line.measured:
            number = line.measured[word]
        else:
            raise Unknown
        return Span(number, number)

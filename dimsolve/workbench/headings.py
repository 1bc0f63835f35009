"""The heading of a sweep's column: in full, short for a narrow terminal, and as mathematics."""

import ast
from typing import NamedTuple

from dimsolve.quantities.dimension import with_details
from dimsolve.quantities.quantity import Quantity
from dimsolve.support.latex import latex, variable


class Heading(NamedTuple):
    """A name in full, and in its short form: a symbol with a subscript, and then any arguments and details in brackets.

    `details` are parameters that are the same in every row, such as "lies 1". `meaning` explains a symbol that is only
    a letter. A `curve` is a computed column that depends on no quantity.
    """

    in_full: str
    symbol: str
    subscript: str = ""
    arguments: str = ""
    details: tuple[str, ...] = ()
    meaning: str = ""
    is_variable: bool = False  # whether its symbol is set in italics
    is_quantity: bool = False
    is_curve: bool = False

    @classmethod
    def of_variable(cls, name: str, is_curve: bool = False) -> "Heading":
        return cls(name, name, is_variable=True, is_curve=is_curve)

    def short(self) -> str:
        glue = "_" if self.meaning and self.subscript else ""
        return with_details(f"{self.symbol}{glue}{self.subscript}", self._in_brackets())

    def as_latex(self) -> str:
        if self.subscript:
            symbol = self.symbol if self.is_variable else _upright(self.symbol)
            written = f"${symbol}_{{{_upright(self.subscript)}}}$"
        elif self.symbol.startswith("|"):
            written = f"${self.symbol}$"
        else:
            written = variable(self.symbol) if self.is_variable else latex(self.symbol)
        return written + latex(with_details("", self._in_brackets()))

    def _in_brackets(self) -> str:
        return "; ".join(filter(None, (self.arguments, *self.details)))


def _upright(text: str) -> str:
    return rf"\mathrm{{{text}}}" if text.isascii() and text.isalnum() else rf"\mbox{{\scriptsize {latex(text)}}}"


def heading_of(quantity: Quantity, name: str, in_full: str, details: tuple[str, ...]) -> Heading:
    """Return the heading of a quantity's column. Its `name` may hold parameters of the grid, which stay as words."""
    word, arguments = _taken_apart(name)
    subject = quantity.subject
    if quantity.letter and arguments:
        game, *others = arguments
        is_bare = game.lower() in (subject.name.lower(), subject.short_name)
        subscript = (subject.short_name or subject.name) if is_bare else game
        meaning = quantity.kind.replace("_", " ")
        return Heading(
            in_full, quantity.letter, subscript, ", ".join(others), details, meaning, is_variable=True, is_quantity=True
        )
    subscript = quantity.short_name if quantity.short_name and word.endswith(quantity.short_name) else ""
    if subscript == word:  # the name was written in its short form
        subscript = ""
    return Heading(in_full, word.removesuffix(subscript), subscript, ", ".join(arguments), details, is_quantity=True)


def _taken_apart(name: str) -> tuple[str, list[str]]:
    """Return the word of a name, and its arguments as they are written."""
    try:
        call = ast.parse(name, mode="eval").body
    except SyntaxError:  # a model that was given as an object may have any arguments
        return name, []
    if not isinstance(call, ast.Call):
        return name, []
    return ast.unparse(call.func), [ast.get_source_segment(name, node) or "" for node in (*call.args, *call.keywords)]

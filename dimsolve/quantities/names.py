"""The one parser of names such as `ListLdim(2)`, `mine.py:Near(1)` and `minimax_regret(LDknown, 3)`.

A name is parsed, and never run as Python. Only a user's own file is run, to get their model's class.
"""

import ast
import inspect
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from math import inf
from typing import Any

from dimsolve.games.models.arguments import Arguments, value_text
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.built_in import MODELS, STATED_MODELS, usual_models
from dimsolve.games.models.model import Model
from dimsolve.games.models.user_model import ModelSource, UserModel, own_model, title_for
from dimsolve.quantities.built_in import QUANTITIES
from dimsolve.quantities.dimension import Dimension
from dimsolve.quantities.quantity import Quantity
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import simplest
from dimsolve.support.user_code import FileFunction

# What may stand for a quantity: its name, a user's model or the class of one, or the quantity itself.
Named = str | Model | type[Model] | Quantity

_STATED = {name.lower(): model for name, model in STATED_MODELS.items()}


def read_quantity(given: Named) -> Quantity:
    """Return the quantity that a name or a user's model stands for.

    >>> print(read_quantity("minimax_regret(list(list_size=2), horizon=3)"))
    minimax_regret(ListLdim(2), 3)
    """
    return Names().read(given)


def read_game(given: Named) -> Dimension:
    """Return the model's dimension that a name stands for, and refuse any other quantity."""
    quantity = read_quantity(given)
    if isinstance(quantity, Dimension):
        return quantity
    games = ", ".join([*MODELS, *STATED_MODELS])
    instead = quantity.instead_of_a_tree
    raise InputError(f"{quantity} {instead or 'is no game, so it has no tree and no players'}; the games are {games}")


def usual_quantities(multi_label: bool, **parameters: object) -> list[Quantity]:
    """Return the quantities to report if none is named."""
    return [Dimension(model) for model in usual_models(multi_label, **parameters)]


def listed_names() -> str:
    """List the names of all quantities, for a message."""
    return ", ".join([*(quantity.usage for quantity in QUANTITIES), *STATED_MODELS])


def one_or_several(given: Named | Iterable[Named]) -> list[Named]:
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)


class Names:
    """Reads names. It knows the list of quantities, and each user's model that it has seen, by the model's class.

    It can be pickled, and then reads the same names in another process without opening any file.
    """

    def __init__(self, models: Named | Iterable[Named] = ()) -> None:
        self._listed = tuple(QUANTITIES)
        self._sources: dict[str, ModelSource] = {}
        self._models: dict[tuple[str, str], UserModel] = {}  # by their word and their arguments
        for model in one_or_several(models):
            text = self.as_text(model)
            if text not in self._sources:  # a bare class may get its arguments later
                self.read(text)

    @property
    def own_words(self) -> list[str]:
        """The words of the user's models."""
        return list(self._sources)

    def read(self, given: Named, values: Mapping[str, Any] | None = None) -> Quantity:
        """Return the quantity that is named. Its arguments may be the words of `values`."""
        if isinstance(given, Quantity):
            return given
        if isinstance(given, BoundModel):
            return Dimension(given)
        text = self.as_text(given)
        if text.isidentifier():
            return self._call(text, Arguments())
        try:
            return self.read_node(_parse(text), values)
        except RecursionError:
            raise InputError(f"the name {text!r:.40} is nested too deeply") from None

    def read_all(self, given: Named | Iterable[Named]) -> list[Quantity]:
        """Return the quantities that are named, without repeats."""
        by_name: dict[str, Quantity] = {}
        for one in one_or_several(given):
            quantity = self.read(self.as_text(one))
            earlier = by_name.setdefault(str(quantity), quantity)
            if quantity.runs_own_code != earlier.runs_own_code:
                raise InputError(f"{quantity} names both a quantity of dimsolve and your own model; rename its class")
            if len(quantity.parameters) > len(earlier.parameters):  # Ldim(lies=0) prints as Ldim, but says more
                by_name[str(quantity)] = quantity
        return list(by_name.values())

    def as_text(self, given: Named) -> str:
        """Return a name or a condition as text, with a plain word for each user's model. That word is then known."""
        if isinstance(given, BoundModel):
            given = Dimension(given)
        if isinstance(given, Quantity):
            if isinstance(given.model, UserModel):
                self._remember(given.model)
            return str(given)
        if isinstance(given, Model):
            return self._remember(own_model(given, self._taken()))
        if isinstance(given, type) and issubclass(given, Model):
            return self._add_source(given)
        if not isinstance(given, str):
            raise self._unknown(given)
        if ".py:" in given:
            from dimsolve.classes.io.expressions import own_names

            for written in sorted(set(own_names(given)), key=len, reverse=True):
                given = given.replace(written, self._add_source(FileFunction(written)))
        return given.strip()

    def knows(self, word: str) -> bool:
        """Say whether a word names a quantity."""
        return word in self._sources or self.listed(word) is not None or word.lower() in _STATED

    def listed(self, word: str) -> Quantity | None:
        """Return the entry of the list that has this word, in any case."""
        word = word.lower()
        return next((entry for entry in self._listed if word in (entry.name.lower(), entry.short_name)), None)

    def words_in(self, text: str) -> set[str]:
        """Return the words among the arguments of a name."""
        if text.isidentifier():
            return set()
        nodes = list(ast.walk(_parse(text)))
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        return {node.id for node in nodes if isinstance(node, ast.Name) and node not in called}

    def read_node(self, node: ast.expr, values: Mapping[str, Any] | None = None) -> Quantity:
        """Return the quantity that a parsed word or call names."""
        match node:
            case ast.Name(word):
                return self._call(word, Arguments())
            case ast.Call(ast.Name(word), positional, keywords):
                if not self.knows(word):
                    raise self._unknown(word)
                named = {str(keyword.arg): self._value(keyword.value, values or {}) for keyword in keywords}
                if len(named) < len(keywords) or any(keyword.arg is None for keyword in keywords):
                    raise InputError(f"{word} has the wrong arguments; name each parameter once")
                unnamed = tuple(self._value(argument, values or {}) for argument in positional)
                return self._call(word, Arguments(unnamed, tuple(named.items())))
        raise self._unknown(ast.unparse(node))

    def _value(self, node: ast.expr, values: Mapping[str, Any]) -> Any:
        """Return an argument: a plain value, a fraction, a word of `values`, or a quantity."""
        match node:
            case ast.Constant(None | int() | float() | str() as value):
                return value
            case ast.Name(word) if word in values:
                return self._as_written(values[word])
            case ast.Name("inf") | ast.Attribute(ast.Name("math"), "inf"):
                return inf
            case ast.Name(word) | ast.Call(ast.Name(word)) if self.knows(word):
                return self.read_node(node, values)
            case ast.Tuple(items):
                return tuple(self._value(item, values) for item in items)
            case ast.List(items):
                return [self._value(item, values) for item in items]
        with suppress(TypeError, ZeroDivisionError):
            match node:
                case ast.UnaryOp(ast.USub(), number):
                    return -self._value(number, values)
                case ast.BinOp(numerator, ast.Div(), denominator) | ast.Call(
                    ast.Name("Fraction"), [numerator, denominator], []
                ):
                    return simplest(Fraction(self._value(numerator, values), self._value(denominator, values)))
                case ast.Set(items):
                    return frozenset(self._value(item, values) for item in items)
                case ast.Dict(keys, items) if all(keys):
                    pairs = zip(filter(None, keys), items, strict=True)
                    return {self._value(key, values): self._value(item, values) for key, item in pairs}
        raise InputError(
            f"cannot read the argument {ast.unparse(node)!r:.60}; "
            "write a number, a fraction, text in quotes, a model, or in a sweep a parameter of the grid"
        )

    def _as_written(self, value: Any) -> Any:
        """Return a value as its text is read, so that equal names never stand for different values."""
        with suppress(InputError):
            written = self._value(_parse(value_text(value)), {})
            if written == value:
                return written
        raise InputError(f"{value!r:.60} cannot stand in a name; use numbers, text, and tuples, lists or sets of them")

    def _call(self, word: str, arguments: Arguments) -> Quantity:
        if word in self._sources:
            return self._own_dimension(word, arguments)
        if entry := self.listed(word):
            return entry.read(arguments)
        if word.lower() in _STATED:
            return self._own_dimension(self._add_source(_STATED[word.lower()]), arguments)
        raise self._unknown(word)

    def _own_dimension(self, word: str, arguments: Arguments) -> Dimension:
        """Make a user's model from the arguments. `horizon` and `offsets` are the game's, unless the class has them."""
        source = self._sources[word]
        for value in (*arguments.positional, *dict(arguments.named).values()):
            if isinstance(value, Quantity):
                raise InputError(f"{value} cannot be an argument of {word}; if text is meant, put it in quotes")
        for_game = {"horizon", "offsets"}.intersection(dict(arguments.named))
        if for_game and not isinstance(source, Model):
            for_game -= inspect.signature(source).parameters.keys()
        own = arguments._replace(named=tuple(pair for pair in arguments.named if pair[0] not in for_game))
        key = word, str(own)
        if key not in self._models:
            self._models[key] = own_model(source, self._taken(), own)
        parameters = {name: value for name, value in arguments.named if name in for_game}
        return Dimension(self._models[key]).with_parameters(**parameters)

    def _remember(self, model: UserModel) -> str:
        self._add_source(model.source, model.title)
        self._models.setdefault((model.title, str(model.arguments)), model)
        return model.title

    def _add_source(self, source: ModelSource, word: str | None = None) -> str:
        word = word or title_for(source, self._taken())
        if not _is_same(self._sources.setdefault(word, source), source):
            raise InputError(
                f"two of the models have the name {word}; give each a class of its own, "
                f"or name them with their arguments, as in 'mine.py:{word}(1)'"
            )
        return word

    def _taken(self) -> list[str]:
        return [entry.name for entry in self._listed if entry.reserves_its_name]

    def _unknown(self, given: object) -> InputError:
        return InputError(f"unknown model {given!r:.80}; the names are {', '.join([listed_names(), *self._sources])}")


def _parse(text: str) -> ast.expr:
    try:
        return ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(
            f"unknown model {text!r:.80}; write a name like Ldim, 'ListLdim(2)' or 'mine.py:Near(1)'"
        ) from None


def _is_same(one: ModelSource, other: ModelSource) -> bool:
    if isinstance(one, FileFunction) and isinstance(other, FileFunction):
        return (one.path, one.name) == (other.path, other.name)
    return one is other

"""A user's model, with a check of everything that its methods return."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from fractions import Fraction
from functools import cached_property
from itertools import islice
from math import inf
from typing import Any, Self

import numpy as np

from dimsolve.classes.table import in_order
from dimsolve.games.cost import Cost, as_budget, as_loss
from dimsolve.games.models.arguments import Arguments
from dimsolve.games.models.base import MAX_PREDICTIONS, BoundModel, Outcomes
from dimsolve.games.models.feedback import Labels, spell
from dimsolve.games.models.model import Model
from dimsolve.support.errors import InputError, describe, naming
from dimsolve.support.user_code import FileFunction

_NUMBERS = (int, float, Fraction, np.integer, np.bool_)
_MEMBERS = ("predictions", "truths", "outcomes", "lies")
# A helper may well have one of these in its name. If `budget` is misspelt, the first outcome that spends is refused.
_SHORT_MEMBERS = ("at", "budget")

# Where a user's model comes from: an instance, a class, or either of these in a file.
ModelSource = Model | type[Model] | FileFunction


@dataclass(frozen=True, eq=False)
class UserModel(BoundModel):
    """A user's model, which keeps what its methods have given. A file's model travels as the file's text.

    `title` is the name of its class, and `arguments` are those that a name such as `mine.py:Near(1)` gave the class.
    """

    source: Model | FileFunction = field(default_factory=Model)
    title: str = "Model"
    arguments: Arguments = field(default=Arguments())
    may_spend: bool = False  # whether it states a budget, even an infinite one
    place: str = ""  # in a model that `at` returned, the instance, for messages

    options = ("offsets",)
    takes_sets = True
    by_membership = False
    is_own = True
    __eq__, __hash__ = object.__eq__, object.__hash__

    @cached_property
    def name(self) -> str:
        """The name in certificates, which must be an identifier: Near_1 for Near(1)."""
        return self.title + self.arguments.as_suffix()

    @cached_property
    def rules(self) -> Model:
        """The user's own object."""
        return self.source if isinstance(self.source, Model) else _instance(self.source.__wrapped__, self.arguments)

    @property
    def states_costs(self) -> bool:
        return self.rules._states_costs

    @cached_property
    def varies(self) -> bool:
        at = self.rules.at
        return not self.place and callable(at) and getattr(at, "__func__", None) is not Model.at

    def at(self, x: Any) -> Self:
        if not self.varies:
            return self
        if x not in self._local_models:
            place = f" at the instance {x!r:.60}"
            with naming(f"the model {self.name}{place}"):
                self._local_models[x] = replace(self, source=_local_rules(self.rules, x), place=place)
        return self._local_models[x]

    def predictions(self, labels: Sequence[Hashable]) -> Iterable[Hashable]:
        return self._predictions

    def predictions_at(self, cells: Sequence[Labels]) -> Iterable[Hashable]:
        return self._predictions

    def truths(self, cell: Labels, labels: Sequence[Hashable]) -> list[tuple[Any, int]]:
        if cell not in self._truths:
            found = _tuples("truths", "pairs (truth, lies)", (2,), self.rules.truths, cell, self.labels)
            for _, lies in found:
                if not _is_whole(lies):
                    raise InputError(f"`truths` gives {lies!r:.60} lies, which is no whole number")
            affordable = [(_frozen(truth), int(lies)) for truth, lies in found if lies <= self.lies]
            self._truths[cell] = in_order(affordable)  # a set's own order changes from one process to the next
        return self._truths[cell]

    def outcomes(self, truth: Any, p: Any) -> list[tuple[Any, ...]]:
        form = "pairs (feedback, loss) or triples (feedback, loss, spent)"
        return _tuples("outcomes", form, (2, 3), self.rules.outcomes, truth, p)

    def costs(self, truth: Any, p: Any) -> list[tuple[Hashable, Cost]]:
        found = [(_hashable(feedback, "feedback"), self._price(*price)) for feedback, *price in self.outcomes(truth, p)]
        if not found:
            raise InputError(f"`truths` allows {spell(truth):.80}, but `outcomes` has nothing to say to it")
        return in_order(found) if len(found) > 1 else found

    def _price(self, loss: object, spent: Any = 0) -> Cost:
        """Check the two numbers of an outcome."""
        if not _is_whole(spent):
            raise InputError(f"`outcomes` spends {spent!r:.60}, which is no whole number from 0 up")
        if spent and not self.may_spend:
            raise InputError("`outcomes` spends, but the model has no `budget`; for no limit, write budget = math.inf")
        return Cost(as_loss(loss, "a loss in `outcomes`"), 0, 0 if self.budget is None else int(spent))

    def fates(self, cell: Labels, p: Hashable) -> Outcomes:
        found = self._fates.get((cell, p))
        if found is None:
            try:
                found = self._fates[cell, p] = self._run(cell, p)
            except InputError as error:  # spelling out the place in advance would take longer than the call
                place = f"at the cell {spell(cell):.200} and the prediction {spell(p):.200}"
                raise InputError(f"the model {self.name}{self.place}, {place}: {error}") from error.__cause__
        return found

    def price(self, truth: Any, p: Any, *feedback: Hashable) -> Cost:
        outcomes = self.costs(truth, p)
        matching = [price for told, price in outcomes if told in feedback]
        return max(matching or [price for _, price in outcomes], key=self._harm)

    def _harm(self, cost: Cost) -> Cost:
        """Return a cost in the form in which it is compared: nothing is worse than what the learner cannot afford."""
        budget = self.budget or 0
        return Cost(inf, cost.lies, budget + 1) if cost.against(budget).spent > budget else cost

    def check_prediction(self, p: object) -> Hashable:
        found = _hashable(p, "prediction")
        if self.labels and found not in self._predictions:
            raise InputError(f"{spell(found):.80} is not among the predictions of {self.name}")
        return found

    def check_feedback(self, p: Hashable, feedback: object) -> Hashable:
        return _hashable(feedback, "feedback")

    def _run(self, cell: Labels, p: Hashable) -> Outcomes:
        """Run the user's methods on one cell and prediction, and refuse outcomes that are ambiguous."""
        ways: dict[Hashable, list[Cost]] = {}
        for truth, lies in self.truths(cell, self.labels):
            for feedback, price in self.costs(truth, p):
                other = self._spellings.setdefault((p, feedback), feedback)
                if other is not feedback and _booleans(other) != _booleans(feedback):
                    raise InputError(
                        f"the feedback {feedback!r:.80} equals {other!r:.80} in Python, so the learner "
                        "could not tell them apart; give one of them another value, such as None"
                    )
                ways.setdefault(feedback, []).append(Cost(price.loss, lies, price.spent))
        return {feedback: self._best_way(feedback, costs) for feedback, costs in ways.items()}

    def _best_way(self, feedback: Hashable, costs: list[Cost]) -> Cost:
        """Return, of the ways to give one feedback, the one that is best for the adversary in every respect."""
        if len(costs) == 1:
            return costs[0]
        best = max(costs, key=lambda cost: (self._harm(cost).price, -cost.lies))
        for other in costs:
            if not self._harm(best).is_as_good_as(self._harm(other)):
                raise InputError(
                    f"the feedback {spell(feedback):.80} comes in two ways, and neither is better for the adversary: "
                    f"with {_in_words(best)}, and with {_in_words(other)}; tell them apart in the feedback"
                )
        return best

    @cached_property
    def _predictions(self) -> dict[Hashable, None]:
        if not self.labels:  # as yet without a class
            return {}
        with naming(f"the model {self.name}{self.place}"):
            found = [_hashable(p, "prediction") for p in _listed("predictions", self.rules.predictions, self.labels)]
            if not found:
                raise InputError("`predictions` leaves the learner nothing to say")
            first: dict[Hashable, Hashable] = {}
            for p in in_order(found):
                if _booleans(first.setdefault(p, p)) != _booleans(p):
                    raise InputError(f"the predictions {first[p]!r:.80} and {p!r:.80} are equal in Python")
        return dict.fromkeys(first)

    @cached_property
    def _truths(self) -> dict[Labels, list[tuple[Any, int]]]:
        return {}

    @cached_property
    def _fates(self) -> dict[tuple[Labels, Hashable], Outcomes]:
        return {}

    @cached_property
    def _spellings(self) -> dict[tuple[Hashable, Hashable], Hashable]:
        return {}

    @cached_property
    def _local_models(self) -> dict[Hashable, Self]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {given.name: getattr(self, given.name) for given in fields(self)}


def own_model(source: ModelSource, taken: Iterable[str], arguments: Arguments | None = None) -> UserModel:
    """Make a user's model from its source and the arguments for its class. `taken` is as for `title_for`."""
    arguments = arguments or Arguments()
    rules = _instance(source.__wrapped__ if isinstance(source, FileFunction) else source, arguments)
    kept = source if isinstance(source, FileFunction) else rules
    title = title_for(source, taken)
    with naming(f"the model {title}"):
        budget = as_budget(rules.budget)
    return UserModel(
        source=kept,
        title=title,
        arguments=arguments,
        lies=rules.lies,
        budget=budget if isinstance(budget, int) else None,
        may_spend=budget is not None,
    )


def title_for(source: ModelSource, taken: Iterable[str]) -> str:
    """Return the name of a model's class, with "Own" in front if that name is `taken` by something built in."""
    if isinstance(source, FileFunction):
        name = source.name
    else:
        name = source.__name__ if isinstance(source, type) else type(source).__name__
    name = re.sub(r"\W", "_", name)
    return name if name.isidentifier() and name.lower() not in map(str.lower, taken) else f"Own{name}"


def _instance(given: Any, arguments: Arguments) -> Model:
    """Return the user's object, which is `given` itself or is made by calling it."""
    if isinstance(given, Model):
        if arguments:
            raise InputError(f"the model {type(given).__name__} is made already, so it takes no arguments")
        rules = given
    else:
        try:
            rules = given(*arguments.positional, **dict(arguments.named))
        except Exception as error:
            call = f"{given.__name__}({arguments})" if arguments else given.__name__
            raise InputError(f"cannot make the model {call}: {describe(error)}") from error
        if not isinstance(rules, Model):
            raise InputError(f"{given.__name__} is not a subclass of dimsolve.Model")
    _check_names(rules)
    return rules


def _local_rules(rules: Model, x: Any) -> Model:
    """Return the user's object for one instance."""
    try:
        local = rules.at(x)
    except Exception as error:
        raise InputError(f"`at` failed: {describe(error)}") from error
    if not isinstance(local, Model):
        raise InputError(f"`at` must return a Model, not {local!r:.60}; if it is a helper, begin its name with `_`")
    _check_names(local)
    return copy(local)  # `at` may change one object and return it each time


def _check_names(rules: Model) -> None:
    """Refuse a member that was likely meant as one of the model's own, since the default would be solved instead."""
    owners = [rules, *(kind for kind in type(rules).__mro__ if kind not in Model.__mro__)]
    members = {name: value for owner in owners for name, value in getattr(owner, "__dict__", {}).items()}
    known = (*_MEMBERS, *_SHORT_MEMBERS)
    added = {name: value for name, value in members.items() if name not in known and not name.startswith("__")}
    methods = [name for name, value in added.items() if callable(value) or isinstance(value, classmethod)]
    missing = [member for member in _MEMBERS if member not in members]
    for member in missing:
        suspects = list(added) if member == "lies" else methods
        for name in suspects:
            if not name.startswith("_") and _is_near(name, member):
                raise InputError(
                    f"the model {type(rules).__name__} has `{name}`, and no `{member}`; rename it to `{member}`, "
                    "or begin its name with an underscore if it is a helper"
                )
    if methods and members.keys().isdisjoint((*_MEMBERS, "at")):
        raise InputError(
            f"the model {type(rules).__name__} has `{methods[0]}`, which is never called; "
            "a model's rules are `predictions`, `truths`, `outcomes`, `at`, `lies` and `budget`"
        )


def _is_near(name: str, member: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower().split("_")
    return bool(get_close_matches(member, [name.lower(), *words], cutoff=0.77))


def _listed(method: str, call: Callable[..., Iterable[Any]], *arguments: Any) -> list[Any]:
    """Call a user's method, and return its items. Its errors become bad input."""
    try:
        found = list(islice(call(*arguments), MAX_PREDICTIONS + 1))
    except Exception as error:
        raise InputError(f"`{method}` failed: {describe(error)}") from error
    if len(found) > MAX_PREDICTIONS:
        raise InputError(f"`{method}` gives more than the limit of {MAX_PREDICTIONS:,} items")
    return found


def _tuples(
    method: str, form: str, lengths: tuple[int, ...], call: Callable[..., Iterable[Any]], *arguments: Any
) -> list[Any]:
    found = _listed(method, call, *arguments)
    for item in found:
        if not isinstance(item, (tuple, list)) or len(item) not in lengths:
            raise InputError(f"`{method}` must give a list of {form}, but it holds {item!r:.80}")
    return found


def _is_whole(number: Any) -> bool:
    return isinstance(number, _NUMBERS) and bool(0 <= number < inf) and not number % 1


def _in_words(cost: Cost) -> str:
    return f"the loss {cost.loss}, {cost.lies} lies and {cost.spent} spent"


def _frozen(value: Any) -> Any:
    return frozenset(value) if isinstance(value, set) else value


def _hashable(value: Any, noun: str) -> Hashable:
    value = _frozen(value)
    try:
        hash(value)
    except TypeError:
        raise InputError(f"the {noun} {value!r:.80} is not hashable; write a tuple or a set") from None
    if value != value:
        raise InputError(f"the {noun} is NaN, which equals nothing")
    return value  # type: ignore[no-any-return]


def _booleans(value: Hashable) -> object:
    """Say where a value has Booleans. That tells False from 0, which are equal."""
    return list(map(_booleans, value)) if isinstance(value, tuple) else isinstance(value, bool | np.bool_)

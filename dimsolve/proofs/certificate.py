"""A class and the proofs of its bounds, and the file that holds them."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

from dimsolve.checker import checker
from dimsolve.classes.given_by_rule import GivenByRule
from dimsolve.classes.hypothesis_class import HypothesisClass, as_class
from dimsolve.classes.io.json_file import class_parts, value_from_json
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.model import Model
from dimsolve.games.problem import Problem, make_problem
from dimsolve.proofs.checking import Checked, check_file, checking
from dimsolve.proofs.claims import parameters_of
from dimsolve.proofs.flat_tree import EdgeLabel, FlatTree, Renaming, flatten
from dimsolve.proofs.model_table import StatedModel, rules_from_json, rules_to_json, state_rules
from dimsolve.proofs.saving import Savable, Subject
from dimsolve.proofs.strategy import Strategy
from dimsolve.proofs.tree import Node
from dimsolve.proofs.writing import dump, tree_parts, upper_parts
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.limits import Budget
from dimsolve.support.output import PathLike


@dataclass(frozen=True, eq=False, repr=False)
class Certificate(Savable):
    """A shattered tree for `lower` and, unless `upper` is None, the learner's strategy for `upper`.

    It is a claim until `verify` has accepted its file.
    """

    _problem: Problem[HypothesisClass]
    tree: Node
    lower: int
    subtable: bool = False
    _strategy: Strategy | None = None
    _loaded: bytearray | None = None  # saved again as it was, since its strategy follows its own numbering
    _whole: GivenByRule | None = None  # the class of which H is a sub-table

    @classmethod
    def from_tree(
        cls,
        H: Any,
        model: str | Model,
        tree: Node,
        lower: int,
        *,
        family: Iterable[Iterable[Hashable]] | None = None,
        gamma: Fraction | int | str | None = None,
        offsets: Iterable[int] | None = None,
        horizon: int | None = None,
        list_size: int | None = None,
        lies: int | None = None,
        subtable: bool = False,
    ) -> Self:
        """The claim that a tree forces `lower` mistakes. `subtable` says that H is a part of a larger class."""
        problem = make_problem(
            as_class(H),
            model,
            family=family,
            gamma=gamma,
            offsets=offsets,
            horizon=horizon,
            list_size=list_size,
            lies=lies,
        )
        return cls(problem, tree, whole_number(lower, "lower"), bool(subtable))

    @classmethod
    def load(
        cls,
        path: PathLike,
        *,
        max_bytes: int = checker.MAX_BYTES,
        time_limit: float | None = None,
        progress: bool = False,
    ) -> Self:
        """Check a file as `verify` does, and read it back."""
        with checking(time_limit, progress) as budget:
            checked = check_file(path, max_bytes, budget)
            if isinstance(checked, dict) and checked["format"] == checker.RANDOMIZED_FORMAT:
                raise InputError(f"{path} holds a randomised game's strategies, and no tree; use verify(path)")
            if isinstance(checked, dict):
                raise InputError(f"{path} is a wired tree, which means nothing without its class; use verify(path, H)")
            if checked.tree is None:
                raise InputError(f"{path} holds a shattered set, and no tree; use verify(path)")
            H, verdict = checked.read_class(), checked.rules.claim
            options = {key: getattr(verdict, key) for key in ("gamma", "offsets", "horizon", "list_size")}
            if verdict.own_model:
                problem = make_problem(H, rules_from_json(checked.data, checked.rules, H), **options)
            else:
                problem = make_problem(H, verdict.model, lies=verdict.lies or None, **options)
            strategy = None if verdict.upper is None else Strategy(verdict.upper)
            return cls(problem, _read_tree(checked, problem), verdict.lower, verdict.subtable, strategy, checked.text)

    @property
    def H(self) -> HypothesisClass:
        return self._problem.H

    @property
    def model(self) -> str:
        return self._problem.model.name

    @property
    def upper(self) -> int | None:
        return None if self._strategy is None else self._strategy.bound

    @property
    def claim(self) -> checker.Verdict:
        """What `verify` returns if it accepts the file."""
        sizes: dict[str, Any] = {"hypotheses": len(self.H), "instances": len(self.H.instances)}
        game = parameters_of(self._problem)
        return checker.Verdict(lower=self.lower, upper=self.upper, subtable=self.subtable, **sizes, **game)

    def _subject(self) -> Subject:
        model = self._problem.model
        return Subject(self._whole or self.H, model, model.family)

    def _pieces(self, budget: Budget) -> Iterable[bytes | bytearray]:
        if self._loaded:
            return [self._loaded]
        data, H, model = claim_parts(self._problem, budget)
        data |= {"subtable": True} if self.subtable else {}
        data["lower"] = {"bound": self.lower, **tree_parts(flatten(self.tree, budget), H, model, budget)}
        data |= {"upper": upper_parts(self._strategy)} if self._strategy else {}
        return map(str.encode, dump(data))

    def __repr__(self) -> str:
        return f"<Certificate: {self.claim}>"


def claim_parts(
    problem: Problem[HypothesisClass], budget: Budget
) -> tuple[dict[str, Any], HypothesisClass, BoundModel]:
    """The keys of a file that state a problem; and the class and the model as the file has them."""
    model = problem.model
    H = problem.H if model.family is None else problem.H.with_family(model.family)
    stated = state_rules(model, H) if model.is_own else None
    data = {
        "format": checker.FORMAT,
        "version": checker.VERSION,
        "model": model.name,
        "gamma": None if model.gamma is None else str(model.gamma),
        "list_size": model.list_size,
        "lies": model.lies or None,
        "horizon": problem.horizon,
        "offsets": None if problem.offsets is None else list(problem.offsets),
        "class": class_parts(H, checker.Limits(poll=budget.check).each),
        "rules": stated and rules_to_json(stated, H),
    }
    return {key: value for key, value in data.items() if value is not None}, H, stated or model


def _read_tree(checked: Checked, problem: Problem[HypothesisClass]) -> Node:
    assert checked.tree is not None
    H, model, (wiring, depths, edges, renamings) = problem.H, problem.model, checked.tree
    values = [value_from_json(value) for value in checked.data["class"].get("labels", ())]
    choices, feedbacks = (model.choices, model.feedbacks) if isinstance(model, StatedModel) else (values, values)

    def value(item: checker.Label, values: Sequence[Hashable] = values) -> Hashable:
        return values[int(item)] if values else item

    def head(edge: checker.Edge) -> EdgeLabel:
        shown = frozenset(value(item, feedbacks) for item in edge.shown)
        return EdgeLabel(
            None if edge.predictions is None else frozenset(value(item, choices) for item in edge.predictions),
            shown if model.shows_set else next(iter(shown), False),  # an edge that shows nothing says "not right"
            None if model.gamma is None else edge.weight,
        )

    def renaming(read: checker.Renaming) -> Renaming:
        labels = {x: {value(y): value(z) for y, z in moved.items()} for x, moved in read.labels.items()}
        return Renaming(read.hypotheses, read.instances, labels)

    each = checked.rules.limits.each
    heads, moved = list(map(head, each(edges))), {n: renaming(read) for n, read in each(renamings.items())}
    return FlatTree(wiring, depths, heads, moved, H.names, H.instances, model.shows_set, model.shows_label).root

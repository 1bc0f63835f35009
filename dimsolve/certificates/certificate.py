"""A class and the proofs of its bounds, and the file that holds them."""

import gzip
import json
import warnings
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from pathlib import Path
from typing import Any, Self

from dimsolve.certificates import checker
from dimsolve.certificates.stated_rules import StatedModel, rules_from_json, rules_to_json, state_rules
from dimsolve.certificates.tree import Edge, Node
from dimsolve.certificates.verification import read_checked, read_class
from dimsolve.classes.hypothesis_class import HypothesisClass, as_class
from dimsolve.classes.json_file import class_to_json, value_from_json
from dimsolve.models.base import BoundModel
from dimsolve.models.model import Model
from dimsolve.models.problem import Problem, make_problem
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.output import PathLike, replacing


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """A shattered tree for `lower` and, unless `upper` is None, the learner's strategy for `upper`.

    It is a claim until `verify` has accepted its file.
    """

    _problem: Problem[HypothesisClass]
    tree: Node
    lower: int
    subtable: bool = False
    _strategy: dict[str, Any] | None = None
    _loaded: dict[str, Any] | None = None  # saved again as it was, since its strategy follows its own numbering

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
    def load(cls, path: PathLike, *, max_bytes: int = checker.MAX_BYTES) -> Self:
        """Check a file as `verify` does, and read it back."""
        data, verdict = read_checked(path, max_bytes)
        H, rules = read_class(data), checker.read_claim(data)
        options = {key: getattr(verdict, key) for key in ("gamma", "offsets", "horizon", "list_size")}
        if verdict.own_model:
            problem = make_problem(H, rules_from_json(data, rules, H), **options)
        else:
            problem = make_problem(H, verdict.model, lies=verdict.lies or None, **options)
        tree = _tree_from_json(data, rules, problem)
        return cls(problem, tree, verdict.lower, verdict.subtable, data.get("upper"), data)

    @property
    def H(self) -> HypothesisClass:
        return self._problem.H

    @property
    def model(self) -> str:
        return self._problem.model.name

    @property
    def upper(self) -> int | None:
        return None if self._strategy is None else int(self._strategy["bound"])

    @property
    def claim(self) -> checker.Verdict:
        """What `verify` returns if it accepts the file."""
        p, H = self._problem, self.H
        game = p.model.gamma, p.offsets, p.horizon, self.subtable, p.model.list_size, p.model.lies, p.model.is_own
        return checker.Verdict(self.model, self.lower, self.upper, len(H), len(H.instances), *game)

    def save(self, path: PathLike) -> None:
        """Write the file; it is gzipped if its name ends in .gz."""
        with replacing(path) as scratch:
            text = "".join(_lines(self._loaded or self._to_json())).encode()
            scratch.write_bytes(gzip.compress(text, 6, mtime=0) if Path(path).suffix.lower() == ".gz" else text)
        if len(text) > checker.MAX_BYTES:
            warnings.warn(f"{path} holds {len(text):,} bytes, so checking it needs --max-bytes", stacklevel=2)

    def _to_json(self) -> dict[str, Any]:
        problem, model = self._problem, self._problem.model
        H = problem.H if model.family is None else problem.H.with_family(model.family)
        stated = state_rules(model, H) if model.is_own else None
        data = {
            "format": checker.FORMAT,
            # The lowest version that holds the claim, so that a referee's older checker reads it.
            "version": 1 if model.name in checker.IN_VERSION_1 and not model.lies and not H.is_partial else 2,
            "model": model.name,
            "gamma": None if model.gamma is None else str(model.gamma),
            "list_size": model.list_size,
            "lies": model.lies or None,
            "horizon": problem.horizon,
            "offsets": None if problem.offsets is None else list(problem.offsets),
            "subtable": self.subtable or None,
            "class": class_to_json(H),
            "rules": stated and rules_to_json(stated, H),
            "lower": {"bound": self.lower, **_tree_to_json(self.tree, H, stated or model)},
            "upper": self._strategy,
        }
        return {key: value for key, value in data.items() if value is not None}

    def __repr__(self) -> str:
        return f"<Certificate: {self.claim}>"


def _tree_to_json(tree: Node, H: HypothesisClass, model: BoundModel) -> dict[str, Any]:
    position = {p: i for i, p in enumerate(model.choices if isinstance(model, StatedModel) else H.labels)}
    shows = model.feedbacks if isinstance(model, StatedModel) else model.family or H.labels
    number = {shown: i for i, shown in enumerate(shows)}
    written: dict[Node, Any] = {}
    nodes: list[Any] = []

    def edge_to_json(edge: Edge, scale: int) -> dict[str, Any]:
        data: dict[str, Any] = {}
        if edge.weight is not None:
            data["weight"] = int(edge.weight * scale)
        elif edge.predictions is not None and not model.shows_set:  # a set says what it answers
            # A label that the class does not have is answered by any edge.
            data["predict"] = sorted(position[p] for p in edge.predictions if p in position)
        try:
            if model.shows_set:
                data["show"] = number[frozenset(edge.shown)] if model.family else sorted(number[y] for y in edge.shown)
            elif model.shows_label or model.is_own:
                data["show"] = number[edge.shown]
        except (KeyError, TypeError):
            raise InputError(
                f"the tree shows {edge.shown!r}, which is no reply of {model.name} on this class"
            ) from None
        return {**data, "child": written[edge.child]}

    for node in tree.nodes():
        if node.is_leaf:
            written[node] = {"witness": H.row_of(node.witness)}
        else:
            scale = lcm(*(edge.weight.denominator for edge in node.edges if edge.weight))
            edges = [edge_to_json(edge, scale) for edge in node.edges if edge.weight != 0]
            written[node] = len(nodes)
            nodes.append({"instance": H.column_of(node.instance), "edges": edges})
    return {"nodes": nodes[:-1], "tree": nodes[-1] if nodes else written[tree]}


def _tree_from_json(data: dict[str, Any], rules: checker.Rules, problem: Problem[HypothesisClass]) -> Node:
    H, model = problem.H, problem.model
    values = [value_from_json(value) for value in data["class"].get("labels", ())]
    choices, feedbacks = (model.choices, model.feedbacks) if isinstance(model, StatedModel) else (values, values)

    def named(items: checker.Labels, values: Sequence[Hashable]) -> frozenset[Hashable]:
        return frozenset(values[int(y)] if values else y for y in items)

    nodes: list[Node] = []
    for _, subject, read in checker.read_tree(data["lower"], rules):
        total = sum(edge.weight for edge in read)
        edges = [
            Edge(
                None if predictions is None else named(predictions, choices),
                # An edge that shows nothing says that the prediction was not right.
                named(shown, feedbacks) if model.shows_set else next(iter(named(shown, feedbacks)), False),
                nodes[child],
                Fraction(weight, total) if model.gamma is not None else None,
            )
            for predictions, shown, child, weight in read
        ]
        nodes.append(Node(H.instances[subject], edges) if edges else Node(witness=H.names[subject]))
    return nodes[-1]


def _lines(data: dict[str, Any], indent: str = "") -> Iterator[str]:
    """JSON with a line for each row, node and state, so that a person can read it."""
    compact = json.JSONEncoder(separators=(",", ":")).encode
    for i, (key, value) in enumerate(data.items()):
        yield f'{"," if i else "{"}\n{indent} "{key}": '
        if key in ("class", "rules", "lower", "upper"):
            yield from _lines(value, " ")
        elif key in ("rows", "rounds", "nodes", "states", "mixtures") and value:
            yield "[\n" + ",\n".join(map(compact, value)) + "]"
        else:
            yield compact(value)
    yield "}" if indent else "\n}\n"

"""A tree as arrays, which is how the kernel builds one and how a file holds it. Its `Node`s are made on demand."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.models.base import BoundModel
from dimsolve.proofs.model_table import StatedModel
from dimsolve.proofs.tree import Again, Edge, Node
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive, unwind

Numbers = NDArray[np.int32]


class TreeArrays(NamedTuple):
    """Every node after its children, and the root last. Node n has the edges `starts[n]` to `starts[n + 1]`."""

    subjects: Numbers  # a node's instance, a leaf's witness, or the node that is renamed
    starts: Numbers
    labels: Numbers  # for each edge, the position of its `EdgeLabel`
    children: Numbers

    @classmethod
    def of(cls, subjects: Sequence[int], children: Sequence[Sequence[int]]) -> Self:
        """Make the arrays of nodes that have these children, with a label of its own for each edge."""
        starts = np.cumsum([0, *map(len, children)])
        ends = [child for some in children for child in some]
        return cls(*(np.array(numbers, np.int32) for numbers in (subjects, starts, range(len(ends)), ends)))


class EdgeLabel(NamedTuple):
    """An `Edge` without its child. The weights at a node are whole, and count in proportion."""

    predictions: frozenset[Hashable] | None
    shown: Any
    weight: int | None = None
    again: bool = False


class TreeRenaming(NamedTuple):
    """New names for rows, for columns, and for the labels at each column as it was before. What is not named stays."""

    rows: dict[int, int]
    columns: dict[int, int]
    labels: dict[int, dict[Any, Any]]

    def after(self, inner: Self) -> "TreeRenaming":
        """Return the renaming that applies `inner`, and then this one."""
        labels = {
            x: _composed(self.labels.get(inner.columns.get(x, x), {}), inner.labels.get(x, {}))
            for x in {*self.labels, *inner.labels, *inner.columns}
        }
        return TreeRenaming(_composed(self.rows, inner.rows), _composed(self.columns, inner.columns), labels)


def _composed(outer: dict[Any, Any], inner: dict[Any, Any]) -> dict[Any, Any]:
    return outer | {old: outer.get(new, new) for old, new in inner.items()}


_SAME = TreeRenaming({}, {}, {})


class Vocabulary(NamedTuple):
    """What a tree's numbers stand for, and what its edges show. `stated` is needed to rename a user's labels."""

    names: Sequence[Hashable] = ()
    instances: Sequence[Hashable] = ()
    shows_set: bool = False
    shows_label: bool = False
    stated: StatedModel | None = None

    @classmethod
    def of(cls, H: HypothesisClass, model: BoundModel, stated: StatedModel | None = None) -> Self:
        return cls(H.names, H.instances, model.shows_set, model.shows_label, stated)


class _Used(NamedTuple):
    """The rows and the columns that a subtree uses."""

    rows: frozenset[int]
    columns: frozenset[int]


@dataclass(frozen=True, eq=False)
class FlatTree:
    arrays: TreeArrays
    depths: Numbers
    labels: Sequence[EdgeLabel]
    renamings: dict[int, TreeRenaming]  # by node
    vocabulary: Vocabulary
    _made: dict[object, "FlatNode"] = field(default_factory=dict)
    _used: dict[int, _Used] = field(default_factory=dict)

    @property
    def root(self) -> Node:
        return self.node(len(self.depths) - 1)

    def node(self, n: int, renaming: TreeRenaming = _SAME) -> "FlatNode":
        """Return a node under new names. It is made only once."""
        while n in self.renamings:
            renaming = renaming.after(self.renamings[n])
            n = int(self.arrays.subjects[n])
        key: object = n
        if not self.depths[n]:
            witness = int(self.arrays.subjects[n])
            key = "leaf", renaming.rows.get(witness, witness)
        elif any(renaming):  # copies that have the same witnesses in the same places are as good as one another
            rows, columns = map(list, self.used_by(n))
            key = n, *map(renaming.rows.get, rows, rows), *map(renaming.columns.get, columns, columns)
        if key not in self._made:
            self._made[key] = FlatNode(self, n, renaming)
        return self._made[key]

    def edges(self, n: int, renaming: TreeRenaming) -> tuple[Edge, ...]:
        span = self._span(n)
        labels = [self.labels[i] for i in self.arrays.labels[span].tolist()]
        below = (self.node(child, renaming) for child in self.arrays.children[span].tolist())
        children = [
            Again(witness=child._witnesses()[0]) if label.again else child
            for label, child in zip(labels, below, strict=True)
        ]
        moved = renaming.labels.get(int(self.arrays.subjects[n]))
        if moved and self.vocabulary.stated:
            x = self.vocabulary.instances[self.arrays.subjects[n]]
            return _renamed_by_table(labels, children, moved, self.vocabulary.stated.at(x))
        if moved:
            labels = [self._renamed(label, moved) for label in labels]
        is_unlisted = all(label.predictions is None and label.weight is None for label in labels)
        if labels and is_unlisted and self.vocabulary.shows_set:
            labels = _with_predictions(labels)
        total = sum(label.weight or 0 for label in labels)
        return tuple(
            Edge(predictions, shown, child, Fraction(weight, total) if weight else None)
            for (predictions, shown, weight, _), child in zip(labels, children, strict=True)
        )

    def used_by(self, n: int) -> _Used:
        return self._used.get(n) or unwind(self._gather(n))

    def _gather(self, n: int) -> Recursive[_Used]:
        if n in self._used:
            return self._used[n]
        subject = int(self.arrays.subjects[n])
        children = self.arrays.children[self._span(n)].tolist()
        if renaming := self.renamings.get(n):
            original = yield self._gather(subject)
            rows = {renaming.rows.get(h, h) for h in original.rows}
            columns = {renaming.columns.get(x, x) for x in original.columns}
        elif children:
            rows, columns = set(), {subject}
            for child in children:
                below = yield self._gather(child)
                rows |= below.rows
                columns |= below.columns
        else:
            rows, columns = {subject}, set()
        self._used[n] = _Used(frozenset(rows), frozenset(columns))
        return self._used[n]

    def _span(self, n: int) -> slice:
        return slice(*self.arrays.starts[n : n + 2].tolist())

    def _renamed(self, label: EdgeLabel, moved: dict[Any, Any]) -> EdgeLabel:
        def images(labels: Iterable[Hashable]) -> frozenset[Hashable]:
            return frozenset(moved.get(y, y) for y in labels)

        predictions, shown, weight, again = label
        if self.vocabulary.shows_set:
            shown = images(shown)
        elif self.vocabulary.shows_label:
            shown = moved.get(shown, shown)
        return EdgeLabel(predictions and images(predictions), shown, weight, again)

    def __getstate__(self) -> dict[str, Any]:
        return vars(replace(self, _made={}, _used={}))


def _with_predictions(labels: list[EdgeLabel]) -> list[EdgeLabel]:
    """Give each edge after the first the labels that its set is the first to lack."""
    found = [labels[0]]
    common = labels[0].shown
    for label in labels[1:]:
        found.append(EdgeLabel(common - label.shown, label.shown))
        common = common & label.shown
    return found


def _renamed_by_table(
    labels: list[EdgeLabel], children: Sequence[Node], moved: dict[Any, Any], stated: StatedModel
) -> tuple[Edge, ...]:
    """Rename the edges of a user's model, whose table says which prediction and feedback each becomes."""
    image_of = stated.renamed_rounds(moved)
    assert image_of is not None, "labels are renamed only where the model treats them alike"
    unlisted = set(stated.choices).difference(*(label.predictions or () for label in labels))
    edges = []
    for label, child in zip(labels, children, strict=True):
        answered = defaultdict(set)  # by the new feedback, which may depend on the prediction
        for p in stated.choices:
            if p in (unlisted if label.predictions is None else label.predictions):
                prediction, feedback = image_of[p, label.shown]
                answered[feedback].add(prediction)
        edges += [Edge(frozenset(predictions), feedback, child) for feedback, predictions in answered.items()]
    return tuple(edges)


class FlatNode(Node):
    __slots__ = ("flat", "n", "renaming")

    def __init__(self, flat: FlatTree, n: int, renaming: TreeRenaming) -> None:
        self.flat = flat
        self.n = n
        self.renaming = renaming
        self.depth = int(flat.depths[n])
        subject = int(flat.arrays.subjects[n])
        self.instance = flat.vocabulary.instances[renaming.columns.get(subject, subject)] if self.depth else None
        self.witness = None if self.depth else flat.vocabulary.names[renaming.rows.get(subject, subject)]

    def __getattr__(self, name: str) -> tuple[Edge, ...]:
        """Make the edges. Python calls this only until their slot is filled."""
        if name != "edges":
            raise AttributeError(f"'Node' object has no attribute {name!r}")
        self.edges = self.flat.edges(self.n, self.renaming)
        return self.edges

    def _witnesses(self) -> list[Hashable]:
        rows = {self.renaming.rows.get(h, h) for h in self.flat.used_by(self.n).rows}
        return [self.flat.vocabulary.names[h] for h in sorted(rows)]

    def __reduce__(self) -> tuple[Any, ...]:
        return FlatTree.node, (self.flat, self.n, self.renaming)


def flatten(tree: Node, timer: Timer) -> FlatTree:
    """Return the arrays of any tree."""
    if isinstance(tree, FlatNode) and tree is tree.flat.root:
        return tree.flat
    number: dict[Node, int] = {}
    names: dict[Hashable, int] = {}
    instances: dict[Hashable, int] = {}
    subjects: list[int] = []
    children: list[list[int]] = []
    labels: list[EdgeLabel] = []

    def visit(node: Node) -> Recursive[None]:
        timer.check()
        edges = [edge for edge in node.edges if edge.weight != 0]
        for edge in edges:
            if edge.child not in number:
                yield visit(edge.child)
        scale = lcm(*(edge.weight.denominator for edge in edges if edge.weight))
        for edge in edges:
            weight = None if edge.weight is None else int(edge.weight * scale)
            labels.append(EdgeLabel(edge.predictions, edge.shown, weight, edge.again))
        known, subject = (instances, node.instance) if edges else (names, node.witness)
        number[node] = len(subjects)
        subjects.append(known.setdefault(subject, len(known)))
        children.append([number[edge.child] for edge in edges])

    unwind(visit(tree))
    depths = np.array([node.depth for node in number], np.int32)
    return FlatTree(TreeArrays.of(subjects, children), depths, labels, {}, Vocabulary(list(names), list(instances)))

"""A tree as arrays, which is how the kernel builds one and how a file holds it. Its `Node`s are made on demand."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dimsolve.checker import checker
from dimsolve.proofs.tree import Edge, Node
from dimsolve.support.limits import Budget
from dimsolve.support.recursion import Recursive, unwind

Numbers = NDArray[np.int32]


class TreeArrays(NamedTuple):
    """Every node after its children, and the root last. Node n has the edges `starts[n]` to `starts[n + 1]`."""

    subjects: Numbers  # a node's instance, a leaf's witness, or the node that is renamed
    starts: Numbers
    heads: Numbers  # for each edge, the position of its `EdgeLabel`
    children: Numbers

    @classmethod
    def of(cls, subjects: Sequence[int], children: Sequence[Sequence[int]]) -> Self:
        """With a head of its own for each edge."""
        starts, ends = np.cumsum([0, *map(len, children)]), [child for some in children for child in some]
        return cls(*(np.array(numbers, np.int32) for numbers in (subjects, starts, range(len(ends)), ends)))


class CheckedTree(NamedTuple):
    """A file's tree, in the file's own numbers."""

    wiring: TreeArrays
    depths: Numbers
    heads: list[checker.Edge]
    renamings: dict[int, checker.Renaming]


class EdgeLabel(NamedTuple):
    """An `Edge` without its child. The weights at a node are whole, and count in proportion."""

    predictions: frozenset[Hashable] | None
    shown: Any
    weight: int | None = None


class Renaming(NamedTuple):
    """Of rows, of columns, and of the labels at each column as it was before. What is not named stays."""

    rows: dict[int, int]
    columns: dict[int, int]
    labels: dict[int, dict[Any, Any]]

    def after(self, inner: Self) -> "Renaming":
        labels = {
            x: _composed(self.labels.get(inner.columns.get(x, x), {}), inner.labels.get(x, {}))
            for x in {*self.labels, *inner.labels, *inner.columns}
        }
        return Renaming(_composed(self.rows, inner.rows), _composed(self.columns, inner.columns), labels)


def _composed(outer: dict[Any, Any], inner: dict[Any, Any]) -> dict[Any, Any]:
    return outer | {old: outer.get(new, new) for old, new in inner.items()}


_SAME = Renaming({}, {}, {})


@dataclass(frozen=True, eq=False)
class FlatTree:
    wiring: TreeArrays
    depths: Numbers
    heads: Sequence[EdgeLabel]
    renamings: dict[int, Renaming]  # by node
    names: Sequence[Hashable]
    instances: Sequence[Hashable]
    shows_set: bool = False
    shows_label: bool = False
    _made: dict[object, "FlatNode"] = field(default_factory=dict)
    _below: dict[int, tuple[frozenset[int], frozenset[int]]] = field(default_factory=dict)

    @property
    def root(self) -> Node:
        return self.node(len(self.depths) - 1)

    def node(self, n: int, renaming: Renaming = _SAME) -> "FlatNode":
        while n in self.renamings:
            n, renaming = int(self.wiring.subjects[n]), renaming.after(self.renamings[n])
        key: object = n
        if not self.depths[n]:
            key = ~renaming.rows.get(row := int(self.wiring.subjects[n]), row)
        elif any(renaming):  # copies that have the same witnesses in the same places are as good as one another
            rows, columns = ([*some] for some in self.below(n))
            key = n, *map(renaming.rows.get, rows, rows), *map(renaming.columns.get, columns, columns)
        return self._made.get(key) or self._made.setdefault(key, FlatNode(self, n, renaming))

    def edges(self, n: int, renaming: Renaming) -> tuple[Edge, ...]:
        span, moved = self._span(n), renaming.labels.get(int(self.wiring.subjects[n]))
        heads = [self.heads[i] for i in self.wiring.heads[span].tolist()]
        if moved:
            heads = [self._renamed(head, moved) for head in heads]
        if self.shows_set and heads and all(head.predictions is None and head.weight is None for head in heads):
            common = heads[0].shown  # each edge answers the labels that its set is the first to lack
            for i, head in enumerate(heads[1:], 1):
                heads[i], common = EdgeLabel(common - head.shown, head.shown), common & head.shown
        total = sum(head.weight or 0 for head in heads)
        return tuple(
            Edge(predictions, shown, self.node(child, renaming), Fraction(weight, total) if weight else None)
            for (predictions, shown, weight), child in zip(heads, self.wiring.children[span].tolist(), strict=True)
        )

    def below(self, n: int) -> tuple[frozenset[int], frozenset[int]]:
        """The rows and the columns that a subtree uses."""
        return self._below.get(n) or unwind(self._gather(n))

    def _gather(self, n: int) -> Recursive[tuple[frozenset[int], frozenset[int]]]:
        if n not in self._below:
            subject, children = int(self.wiring.subjects[n]), self.wiring.children[self._span(n)].tolist()
            rows, columns = (set(), {subject}) if children else ({subject}, set[int]())
            if renaming := self.renamings.get(n):
                some, others = yield self._gather(subject)
                rows, columns = {renaming.rows.get(h, h) for h in some}, {renaming.columns.get(x, x) for x in others}
            for child in children:
                some, others = yield self._gather(child)
                rows, columns = rows | some, columns | others
            self._below[n] = frozenset(rows), frozenset(columns)
        return self._below[n]

    def _span(self, n: int) -> slice:
        return slice(*self.wiring.starts[n : n + 2].tolist())

    def _renamed(self, head: EdgeLabel, moved: dict[Any, Any]) -> EdgeLabel:
        def each(labels: Iterable[Hashable]) -> frozenset[Hashable]:
            return frozenset(moved.get(y, y) for y in labels)

        predictions, shown, weight = head
        shown = each(shown) if self.shows_set else moved.get(shown, shown) if self.shows_label else shown
        return EdgeLabel(predictions and each(predictions), shown, weight)

    def __getstate__(self) -> dict[str, Any]:
        return vars(replace(self, _made={}, _below={}))


class FlatNode(Node):
    __slots__ = ("flat", "n", "renaming")

    def __init__(self, flat: FlatTree, n: int, renaming: Renaming) -> None:
        self.flat, self.n, self.renaming = flat, n, renaming
        self.depth, subject = int(flat.depths[n]), int(flat.wiring.subjects[n])
        self.instance = flat.instances[renaming.columns.get(subject, subject)] if self.depth else None
        self.witness = None if self.depth else flat.names[renaming.rows.get(subject, subject)]

    def __getattr__(self, name: str) -> tuple[Edge, ...]:
        """Called only until the slot of the edges is filled."""
        if name != "edges":
            raise AttributeError(f"'Node' object has no attribute {name!r}")
        self.edges = self.flat.edges(self.n, self.renaming)
        return self.edges

    def _witnesses(self) -> list[Hashable]:
        rows = {self.renaming.rows.get(h, h) for h in self.flat.below(self.n)[0]}
        return [self.flat.names[h] for h in sorted(rows)]

    def __reduce__(self) -> tuple[Any, ...]:
        return FlatTree.node, (self.flat, self.n, self.renaming)


def flatten(tree: Node, budget: Budget) -> FlatTree:
    if isinstance(tree, FlatNode) and tree is tree.flat.root:
        return tree.flat
    number: dict[Node, int] = {}
    names: dict[Hashable, int] = {}
    instances: dict[Hashable, int] = {}
    subjects, children, heads = list[int](), list[list[int]](), list[EdgeLabel]()

    def visit(node: Node) -> Recursive[None]:
        budget.check()
        edges = [edge for edge in node.edges if edge.weight != 0]
        for edge in edges:
            if edge.child not in number:
                yield visit(edge.child)
        scale = lcm(*(edge.weight.denominator for edge in edges if edge.weight))
        heads.extend(
            EdgeLabel(e.predictions, e.shown, None if e.weight is None else int(e.weight * scale)) for e in edges
        )
        known, subject = (instances, node.instance) if edges else (names, node.witness)
        number[node] = len(subjects)
        subjects.append(known.setdefault(subject, len(known)))
        children.append([number[edge.child] for edge in edges])

    unwind(visit(tree))
    depths = np.array([node.depth for node in number], np.int32)
    return FlatTree(TreeArrays.of(subjects, children), depths, heads, {}, list(names), list(instances))

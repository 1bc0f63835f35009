"""A shattered tree in the user's own labels, instances and names. Many paths may share one subtree."""

from collections.abc import Container, Hashable, Iterable, Mapping, Set
from fractions import Fraction
from typing import Any, NamedTuple

from dimsolve.support.errors import InputError


class Edge(NamedTuple):
    """The adversary answers `predictions` by showing `shown`; None stands for every label that no other edge lists.

    In an MSdim tree every edge has None, and `weight` is its share of the adversary's distribution. In a ListLdim
    tree too every edge has None: it answers the lists that lack its label.
    """

    predictions: frozenset[Hashable] | None
    shown: Any
    child: "Node"
    weight: Fraction | None = None

    @property
    def again(self) -> bool:
        """Whether the adversary goes on to ask the same node again. The child then names whom the round charges."""
        return isinstance(self.child, Again)


class Node:
    """An instance and its edges, or a leaf and its witness: a hypothesis that gives every reply above it."""

    __slots__ = ("depth", "edges", "instance", "witness")

    def __init__(self, instance: Hashable = None, edges: Iterable[Edge] = (), witness: Hashable = None) -> None:
        self.instance = instance
        self.edges = tuple(edges)
        self.witness = witness
        self.depth: int = max((edge.child.depth + 1 for edge in self.edges), default=0)

    @property
    def is_leaf(self) -> bool:
        return not self.depth

    def reply(self, prediction: Any) -> tuple[Any, "Node"]:
        """Return what the adversary shows, and the next node, for a label, a list, or labels with their chances."""
        if self.is_leaf:
            raise InputError("a leaf has no replies")
        edge = self._edge_for(prediction)
        return edge.shown, self if edge.again else edge.child

    def _edge_for(self, prediction: Any) -> Edge:
        unlisted = [edge for edge in self.edges if edge.predictions is None]
        if self.edges[0].weight is not None:
            chances = prediction if hasattr(prediction, "keys") else {prediction: 1}
            return min(self.edges, key=lambda edge: sum(chances.get(label, 0) for label in edge.shown))
        if isinstance(prediction, Set | list) and len(unlisted) == len(self.edges) > 1:
            for edge in self.edges:
                if edge.shown not in prediction:
                    return edge
            raise InputError(f"the list {prediction!r:.80} is longer than those that this tree answers")
        if isinstance(prediction, Mapping | list | set):
            raise InputError(f"this tree answers one label, not {prediction!r}")
        listing = [edge for edge in self.edges if edge.predictions and prediction in edge.predictions]
        return (listing or unlisted or self.edges)[0]

    def nodes(self) -> list["Node"]:
        """List every distinct node, each after its children; this one is last."""
        found = [self]
        seen = {id(self)}
        for node in found:
            for edge in node.edges:
                if id(edge.child) not in seen:
                    seen.add(id(edge.child))
                    found.append(edge.child)
        return sorted(found, key=lambda node: node.depth)

    def _witnesses(self) -> list[Hashable]:
        return list(dict.fromkeys(node.witness for node in self.nodes() if node.is_leaf))

    def __repr__(self) -> str:
        if self.is_leaf:
            return f"<Leaf: witness {self.witness!r}>"
        return f"<Node: instance {self.instance!r}, {len(self.edges)} edges, depth {self.depth}>"

    def _repr_html_(self) -> str:
        from dimsolve.drawing.renderers import tree_html

        return tree_html(self)

    def __reduce__(self) -> tuple[Any, ...]:
        # Flat, since a tree can be deeper than pickle's recursion.
        nodes = self.nodes()
        number = {id(node): i for i, node in enumerate(nodes)}
        flat = [
            (node.instance, [(e.predictions, e.shown, number[id(e.child)], e.weight) for e in node.edges], node.witness)
            for node in nodes
        ]
        return _from_flat, (flat, {i for i, node in enumerate(nodes) if isinstance(node, Again)})


class Again(Node):
    """A leaf that sends the play back to its parent. A learner that comes here for ever loses without end."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"<Again: witness {self.witness!r}>"


def _from_flat(flat: list[Any], again: Container[int] = ()) -> Node:
    nodes: list[Node] = []
    for instance, edges, witness in flat:
        kind = Again if len(nodes) in again else Node
        nodes.append(kind(instance, (Edge(p, shown, nodes[i], weight) for p, shown, i, weight in edges), witness))
    return nodes[-1]

"""A wired tree as nodes, which are made as it is walked."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.tree_circuit import TreeCircuit
from dimsolve.proofs.tree import Edge, Node
from dimsolve.support.errors import InputError

_MOST_LISTED_ROUNDS = 20


class WiredTree(NamedTuple):
    """The functions give a row of bits in the user's terms. Every node has the `edges`, each for one answer."""

    wiring: TreeCircuit
    hypothesis: Callable[[NDArray[np.bool_]], Hashable]
    instance: Callable[[NDArray[np.bool_]], Hashable]
    edges: Sequence[tuple[Edge, bool]]


class WiredNode(Node):
    """Its children are made when they are first asked for."""

    __slots__ = ("answers", "tree")

    def __init__(self, tree: WiredTree, answers: tuple[bool, ...] = ()) -> None:
        self.tree = tree
        self.answers = answers
        self.depth = len(tree.wiring.instances) - len(answers)
        bits = np.array(tree.wiring.run(answers))
        self.instance = tree.instance(bits) if self.depth else None
        self.witness = None if self.depth else tree.hypothesis(bits)

    def __getattr__(self, name: str) -> tuple[Edge, ...]:
        """Make the edges. Python calls this only until their slot is filled."""
        if name != "edges":
            raise AttributeError(f"'Node' object has no attribute {name!r}")
        edges = self.tree.edges if self.depth else ()
        self.edges = tuple(edge._replace(child=WiredNode(self.tree, (*self.answers, a))) for edge, a in edges)
        return self.edges

    def nodes(self) -> list[Node]:
        if self.depth > _MOST_LISTED_ROUNDS:
            raise InputError(f"a wired tree of depth {self.depth} has too many nodes to list; walk it with reply()")
        return super().nodes()

    def _witnesses(self) -> list[Hashable]:
        """List one witness. Every round is a mistake for each of them, so one stands for all."""
        return [WiredNode(self.tree, (*self.answers, *[False] * self.depth)).witness]

    def __reduce__(self) -> tuple[Any, ...]:
        return WiredNode, (self.tree, self.answers)

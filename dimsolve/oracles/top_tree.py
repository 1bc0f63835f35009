"""The top of a tree whose lower parts are grown by workers."""

from collections.abc import Mapping
from itertools import takewhile

import numpy as np

from dimsolve.games.game import Move
from dimsolve.games.state import State
from dimsolve.oracles.parts import PartWorker
from dimsolve.oracles.trees import NodeFactory, make_edges
from dimsolve.proofs.counting import open_children
from dimsolve.proofs.flat_tree import EdgeLabel, FlatTree, TreeArrays, TreeRenaming, Vocabulary
from dimsolve.proofs.tree import Node
from dimsolve.support.bitsets import lowest
from dimsolve.support.limits import Timer

Branches = list[tuple[EdgeLabel, State]]


class TopTree:
    def __init__(self, worker: PartWorker) -> None:
        self.worker = worker
        # In the order in which they were found. One that was split has its instance; a part has None.
        self.shattering: dict[State, int | None] = {}
        self._branches: dict[State, Branches] = {}

    def parts(self, start: State, timer: Timer) -> list[State]:
        """List the parts whose trees that of `start` needs."""
        states = self._below(start, timer)
        return [state for state in states if state in self.shattering and self.shattering[state] is None]

    def joined(self, start: State, trees: Mapping[State, FlatTree], timer: Timer) -> Node:
        """Return the tree of `start`, given those of its parts."""
        joining = _Joining()
        roots: dict[State, int] = {}
        for state in self._below(start, timer):
            if state in trees:
                roots[state] = joining.add_tree(trees[state])
                continue
            branches = self._branches.get(state, [])
            x = self.shattering.get(state)
            subject = lowest(state.space) if x is None else x
            roots[state] = joining.add_node(subject, [(label, roots[child]) for label, child in branches])
        problem = self.worker.oracle.problem
        stated = next((tree.vocabulary.stated for tree in trees.values() if tree.vocabulary.stated), None)
        return joining.tree(Vocabulary.of(problem.H, problem.model, stated)).root

    def _below(self, start: State, timer: Timer) -> list[State]:
        """List the states of the tree's top, each after its children. Those that are won are leaves."""
        found: dict[State, None] = {}

        def visit(state: State) -> None:
            x = self.shattering.get(state)
            if x is not None and state not in found:
                if state not in self._branches:
                    self._branches[state] = self._branch(state, x, timer)
                for _, child in self._branches[state]:
                    visit(child)
            found[state] = None

        visit(start)
        return list(found)

    def _branch(self, state: State, x: int, timer: Timer) -> Branches:
        """Choose replies at x that answer every prediction, and lead to states that were known to shatter before."""
        game = self.worker.oracle.game(timer)
        menu = game.menu(x)
        earlier = list(takewhile(lambda other: other != state, self.shattering))
        children = {}
        for number, child in open_children(game, state, x, timer):
            timer.check()
            known = child if child.is_won else next((other for other in earlier if other.within(child)), None)
            if known:
                children[menu.replies(timer)[number]] = known
        plan = NodeFactory(self.worker.oracle.problem.H).plan(game, state.space, Move(x, list(children)))
        edges = make_edges(menu, plan, [Node(witness=0)] * len(plan))
        return [(EdgeLabel(e.predictions, e.shown), children[its.reply]) for e, its in zip(edges, plan, strict=True)]


class _Joining:
    """The arrays of one tree, made from whole subtrees and single nodes in turn."""

    def __init__(self) -> None:
        self._pieces: list[TreeArrays] = []  # each with the ends of its nodes' edges, and without the first start
        self._depths: list[np.ndarray] = []
        self._root_depths: dict[int, int] = {}
        self._labels: list[EdgeLabel] = []
        self._renamings: dict[int, TreeRenaming] = {}
        self._nodes = 0
        self._edges = 0

    def add_tree(self, tree: FlatTree) -> int:
        """Add a subtree, and return the number of its root."""
        subjects = tree.arrays.subjects.copy()
        subjects[list(tree.renamings)] += self._nodes
        self._renamings |= {n + self._nodes: renaming for n, renaming in tree.renamings.items()}
        arrays = tree.arrays._replace(subjects=subjects, children=tree.arrays.children + self._nodes)
        return self._add(arrays, tree.depths, list(tree.labels))

    def add_node(self, subject: int, edges: list[tuple[EdgeLabel, int]]) -> int:
        """Add a node whose children were added before, and return its number."""
        children = [child for _, child in edges]
        depth = max((self._root_depths[child] + 1 for child in children), default=0)
        labels = [label for label, _ in edges]
        return self._add(TreeArrays.of([subject], [children]), np.array([depth], np.int32), labels)

    def _add(self, arrays: TreeArrays, depths: np.ndarray, labels: list[EdgeLabel]) -> int:
        ends = arrays.starts[1:] + self._edges
        self._pieces.append(arrays._replace(starts=ends, labels=arrays.labels + len(self._labels)))
        self._depths.append(depths)
        self._labels += labels
        self._nodes += len(arrays.subjects)
        self._edges += len(arrays.children)
        self._root_depths[self._nodes - 1] = int(depths[-1])
        return self._nodes - 1

    def tree(self, vocabulary: Vocabulary) -> FlatTree:
        subjects, ends, labels, children = map(np.concatenate, zip(*self._pieces, strict=True))
        arrays = TreeArrays(subjects, np.insert(ends, 0, 0), labels, children)
        return FlatTree(arrays, np.concatenate(self._depths), self._labels, self._renamings, vocabulary)

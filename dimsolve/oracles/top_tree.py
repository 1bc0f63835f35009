"""The top of a tree whose lower parts are grown by workers."""

from collections.abc import Mapping
from itertools import accumulate, takewhile
from operator import or_

import numpy as np

from dimsolve.checker.checker import State, is_won, within
from dimsolve.games.game import Move
from dimsolve.oracles.strategy import position_of
from dimsolve.oracles.table import TableOracle
from dimsolve.oracles.trees import NodeFactory, make_edges
from dimsolve.proofs.flat_tree import EdgeLabel, FlatTree, Renaming, TreeArrays
from dimsolve.proofs.tree import Node
from dimsolve.support.bitsets import lowest
from dimsolve.support.limits import Budget

Branches = list[tuple[EdgeLabel, State]]


class TopTree:
    def __init__(self, oracle: TableOracle) -> None:
        self.oracle = oracle
        # In the order in which they were found. One that was split has its instance; a part has None.
        self.shattering: dict[State, int | None] = {}
        self._branches: dict[State, Branches] = {}

    def parts(self, start: State, budget: Budget) -> list[State]:
        """Those whose trees that of `start` needs."""
        return [state for state in self._below(start, budget) if self.shattering.get(state, 0) is None]

    def joined(self, start: State, trees: Mapping[State, FlatTree], budget: Budget) -> Node:
        H, model = self.oracle.problem.H, self.oracle.problem.model
        pieces: list[tuple[TreeArrays, np.ndarray]] = []
        heads, renamings, roots, depth = (
            list[EdgeLabel](),
            dict[int, Renaming](),
            dict[State, int](),
            dict[State, int](),
        )
        nodes = edges = 0
        for state in self._below(start, budget):
            first, x = len(heads), self.shattering.get(state)
            if state in trees:
                (subjects, starts, its, children), depths = trees[state].wiring, trees[state].depths
                subjects, children = subjects.copy(), children + nodes
                subjects[list(trees[state].renamings)] += nodes
                renamings |= {n + nodes: renaming for n, renaming in trees[state].renamings.items()}
                heads += trees[state].heads
            else:
                branches = self._branches.get(state, [])
                subject = lowest(state[1][-1]) if x is None else x
                subjects, starts, its, children = TreeArrays.of([subject], [[roots[child] for _, child in branches]])
                depths = np.array([max((depth[child] + 1 for _, child in branches), default=0)], np.int32)
                heads += [head for head, _ in branches]
            pieces.append((TreeArrays(subjects, starts[1:] + edges, its + first, children), depths))
            nodes, edges = nodes + len(subjects), edges + len(children)
            roots[state], depth[state] = nodes - 1, int(depths[-1])
        subjects, starts, its, children = map(np.concatenate, zip(*(wiring for wiring, _ in pieces), strict=True))
        wiring, depths = (
            TreeArrays(subjects, np.insert(starts, 0, 0), its, children),
            np.concatenate([d for _, d in pieces]),
        )
        return FlatTree(wiring, depths, heads, renamings, H.names, H.instances, model.shows_set, model.shows_label).root

    def _below(self, start: State, budget: Budget) -> list[State]:
        """The states of the tree's top, each after its children. Those that are won are leaves."""
        found: dict[State, None] = {}

        def visit(state: State) -> None:
            if (x := self.shattering.get(state)) is not None and state not in found:
                if state not in self._branches:
                    self._branches[state] = self._branch(state, x, budget)
                for _, child in self._branches[state]:
                    visit(child)
            found[state] = None

        visit(start)
        return list(found)

    def _branch(self, state: State, x: int, budget: Budget) -> Branches:
        """The checker's replies showed that the state shatters. Each has one at least as good among the search's."""
        game, (need, levels, rounds), offsets = self.oracle.game(budget), state, position_of(state).offsets
        earlier, children = list(takewhile(state.__ne__, self.shattering)), {}
        for reply in game.menu(x).replies(budget):
            budget.check()
            if game.rows(x, [reply.charged])[0] & levels[0] and (after := game.after(offsets, x, reply)):
                nested = accumulate((after.get(j, 0) for j in range(max(after), -1, -1)), or_)
                child = need - (not game.hides_mistakes), tuple(nested)[::-1], rounds - 1
                if known := child if is_won(child) else next((some for some in earlier if within(some, child)), None):
                    children[reply] = known
        plan = NodeFactory(self.oracle.problem.H).plan(game, levels[0], Move(x, list(children)))
        edges = make_edges(game.menu(x), plan, [Node(witness=0)] * len(plan))
        return [
            (EdgeLabel(e.predictions, e.shown), children[planned.reply]) for e, planned in zip(edges, plan, strict=True)
        ]

"""A tree that the kernel grows, in the user's terms."""

from collections.abc import Hashable

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.engines.search import SearchEngine, within_memory
from dimsolve.games.game import State
from dimsolve.games.menus import LabelMenu
from dimsolve.games.problem import Problem
from dimsolve.proofs.flat_tree import EdgeLabel, FlatTree, Renaming, TreeArrays
from dimsolve.proofs.tree import Node
from dimsolve.support.limits import SMALL_TREE, Budget


def grow_tree(engine: SearchEngine, problem: Problem[HypothesisClass], root: State, budget: Budget) -> Node:
    game, H, model = engine.game, problem.H, problem.model
    position = {label: y for y, label in enumerate(model.labels)} if model.family else {}
    with within_memory():
        wiring, depths, edges, renamings = engine.kernel.grow(
            engine.question(root),
            H.table.cells,
            [sorted(position[label] for label in shown) for shown in model.family or ()],
            model.is_own,  # its rules may treat each label in a way of its own
            game.disjoint,
            not (model.shows_set or model.list_size),  # a set or a label says which predictions it answers
            max(engine.memory, SMALL_TREE),
            budget.counting("building the tree: {:,} nodes"),
        )

    def head(x: int, number: int, answered: list[int]) -> EdgeLabel:
        budget.check()
        menu = game.menu(x)
        reply = menu.reply(0, number) if isinstance(menu, LabelMenu) else menu.replies(budget)[number]
        listed = (p for p, i in enumerate(menu.stand_in) if answered[i >> 6] >> (i & 63) & 1)
        return EdgeLabel(menu.table.named(frozenset(listed)) if answered else None, model.shown(reply.feedback))

    def named(moved: dict[int, int]) -> dict[Hashable, Hashable]:
        budget.check()
        return {model.labels[old]: model.labels[new] for old, new in moved.items()}

    copies = {
        n: Renaming(rows, columns, {x: named(moved) for x, moved in labels.items()})
        for n, (rows, columns, labels) in renamings.items()
    }
    heads = [head(*edge) for edge in edges]
    return FlatTree(
        TreeArrays(*wiring), depths, heads, copies, H.names, H.instances, model.shows_set, model.shows_label
    ).root

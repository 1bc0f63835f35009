"""A tree that the kernel grows, in the user's terms."""

from collections.abc import Hashable

from dimsolve.engines.game_solver import GameSolver
from dimsolve.engines.search import within_memory
from dimsolve.games.menus import LabelMenu
from dimsolve.games.state import State
from dimsolve.proofs.flat_tree import EdgeLabel, FlatTree, TreeArrays, TreeRenaming, Vocabulary
from dimsolve.proofs.model_table import symmetric_rules
from dimsolve.proofs.tree import Node
from dimsolve.support.limits import SMALL_TREE, Timer


def grow_tree(solver: GameSolver, root: State, is_whole_class: bool, timer: Timer) -> Node:
    """Return the tree of a state that shatters. Subtrees that differ only in their names are grown once."""
    solver, root = solver.relax(root, timer) or (solver, root)
    game = solver.game(timer)
    H, model = solver.problem.H, solver.problem.model
    # A user's rules may treat each label in a way of its own, and the checker tests that on the certificate's cells.
    # Those of a part of a multi-label class may lack the symmetry of the whole.
    stated = None
    if model.is_own and not game.disjoint and (is_whole_class or not H.is_multi_label):
        stated = symmetric_rules(model, H, timer)
    keeps_labels = model.is_own and stated is None
    # An instance may stand for another only if the certificate has the same rules at both. On a part of the class
    # those may be stated apart, since they are stated for the cells that occur.
    rules_of = (game.menu_of if is_whole_class else range(game.instances)) if model.varies else []
    lists_predictions = not (model.shows_set or model.list_size)  # a set or a label says which it answers
    position = {label: y for y, label in enumerate(model.labels)} if model.family else {}
    with solver.compiled(timer) as engine, within_memory():
        arrays, depths, edges, renamings = engine.kernel.grow(
            engine.question(root),
            H.table.cells,
            [sorted(position[label] for label in shown) for shown in model.family or ()],
            keeps_labels,
            rules_of,
            game.disjoint,
            lists_predictions,
            max(engine.memory, SMALL_TREE),
            timer.counting("building the tree: {:,} nodes"),
        )

    def edge_label(x: int, number: int, answered: list[int], again: bool) -> EdgeLabel:
        """`answered` has the words of a mask over the menu's predictions, or none for all that are left."""
        timer.check()
        menu = game.menu(x)
        reply = menu.reply(0, number) if isinstance(menu, LabelMenu) else menu.replies(timer)[number]
        listed = (p for p, i in enumerate(menu.stand_in) if answered[i // 64] >> i % 64 & 1)
        predictions = menu.table.named(frozenset(listed)) if answered else None
        return EdgeLabel(predictions, model.shown(reply.feedback), again=again)

    def in_labels(moved: dict[int, int]) -> dict[Hashable, Hashable]:
        timer.check()
        return {model.labels[old]: model.labels[new] for old, new in moved.items()}

    copies = {
        n: TreeRenaming(rows, columns, {x: in_labels(moved) for x, moved in labels.items()})
        for n, (rows, columns, labels) in renamings.items()
    }
    labels = [edge_label(*edge) for edge in edges]
    return FlatTree(TreeArrays(*arrays), depths, labels, copies, Vocabulary.of(H, model, stated)).root

"""A rough forecast of how long Lean's kernel will take over a proof."""

from dimsolve.theorems import core
from dimsolve.theorems.elaboration import Proof
from dimsolve.theorems.statement import Statement

# Seconds for each, fitted to the projects of benchmarks/lean.py.
_CELL = 0.0002  # of the class
_EDGE = 0.005  # of a tree
_ROUND = 0.001  # that the check of a strategy plays
_ENTRY = 0.001  # of a menu, of a scale or of a renaming


def kernel_seconds(statement: Statement, proof: Proof) -> float:
    trees, strategy = proof.trees, proof.strategy
    menus = [*trees.menus, *(strategy.menus if strategy else ())]
    entries = sum(len(menu.predictions) * len(menu.replies) * len(menu.cells) for menu in menus)
    edges, renamings, waiting = 0, [], list(trees.trees)
    while waiting:
        tree = waiting.pop()
        if isinstance(tree, core.Ask):
            edges += len(tree.edges)
            waiting += [child for _, child in tree.edges]
        elif isinstance(tree, core.RenamedTree):
            renamings.append(tree.names)
    if strategy:
        renamings.append(strategy.merging)
        for reason in strategy.reasons:
            renamings += reason.automorphisms if isinstance(reason, core.Answered) else [reason.names]
        replies = sum(len(menu.replies) for menu in strategy.menus)
        entries += replies * sum(len(scale.weights) ** 2 for scale in strategy.counting.scales)
    most_replies = max(len(menu.replies) for menu in menus)
    entries += sum(len(names.instances) * (len(names.sources) + most_replies**2) for names in renamings)
    return _CELL * statement.codes.size + _EDGE * edges + _ROUND * proof.rounds + _ENTRY * entries

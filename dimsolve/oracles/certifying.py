"""From bounds to their certificate."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from dimsolve.classes.given_by_rule import GivenByRule
from dimsolve.games.problem import Problem
from dimsolve.oracles.protocol import Oracle
from dimsolve.oracles.proving import FIRST_SHARE, prove
from dimsolve.oracles.table import TableOracle, TablePosition
from dimsolve.proofs.certificate import Certificate
from dimsolve.proofs.claims import name_of
from dimsolve.proofs.tree import Node
from dimsolve.proofs.wired import WiredCertificate
from dimsolve.proofs.wired_tree import WiredNode
from dimsolve.support.bitsets import to_flags
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import GRACE, Budget

_MOST_UNFOLDED_ROUNDS, _MOST_UNFOLDED_CELLS = 16, 1 << 24


def best_tree(
    oracle: Oracle[Any], at: Any, build: Callable[[Budget], Node], lower: int, budget: Budget
) -> tuple[Node, int]:
    """The tree that `build` gives for `lower`, or else the deepest within the limits; and the bound that it proves."""
    try:
        return build(Budget(max(FIRST_SHARE * budget.remaining, GRACE), budget.report)), lower
    except LimitReached as limit:
        reason, budget = limit.reason, budget.part(budget.remaining / 2)
    # Only a table's tree can be stopped: that of a rule class is found by solving.
    tree = oracle.tree(at, proved := max(at.offsets), budget)
    with suppress(LimitReached):
        for depth in range(proved + 1, lower):
            budget.check()
            tree, proved = oracle.tree(at, depth, budget), depth
    name = name_of(oracle.problem)
    _warn(f"only {name} >= {proved}, not >= {lower}", reason)
    return tree, proved


def certify(
    oracle: TableOracle, at: TablePosition, tree: Node, lower: int, upper: int | None, budget: Budget
) -> Certificate:
    """The certificate of a version space carries the version space as its class."""
    problem, size = oracle.problem, len(oracle.problem.H)
    offsets = np.full(size, -1, object if max(at.offsets) >> 62 else np.int64)
    for offset, mask in at.offsets.items():
        offsets[to_flags(mask & (1 << size) - 1, size)] = offset
    rows = np.flatnonzero(offsets >= 0)
    H = problem.H if len(rows) == size else problem.H.restrict(problem.H.names[h] for h in rows.tolist())
    problem = replace(problem, H=H, offsets=tuple(offsets[rows].tolist()) if max(at.offsets) else None)
    if upper is None:
        return Certificate(problem, tree, lower)
    strategy, stopped = prove(oracle, problem, rows, upper, budget)
    if stopped:
        name = name_of(problem)
        _warn(f"only {name} <= {strategy.bound}, not <= {upper}" if strategy else "no upper bound", stopped)
    return Certificate(problem, tree, lower, _strategy=strategy)


def _warn(proved: str, limit: str) -> None:
    warnings.warn(f"the certificate proves {proved}: certifying reached its {limit} limit", stacklevel=4)


def certify_by_rule(problem: Problem[GivenByRule], tree: Node, lower: int) -> Certificate:
    """For a class given by a rule, the certificate carries the rows and columns that the tree uses.

    Those of a wired tree may be far too many, and then it carries the wiring.
    """
    if isinstance(tree, WiredNode) and not _has_small_table(tree):
        return WiredCertificate(problem, tree, lower, subtable=True, _wiring=tree.tree.wiring)  # type: ignore[arg-type]
    nodes = tree.nodes()
    witnesses = list(dict.fromkeys(node.witness for node in nodes if node.is_leaf))
    instances = list(dict.fromkeys(node.instance for node in reversed(nodes) if not node.is_leaf))
    by_name = problem.offsets_by_name()
    offsets = tuple(by_name[witness] for witness in witnesses) if by_name else None
    part = Problem(problem.H._sub_table(witnesses, instances), problem.model, offsets, problem.horizon)
    return Certificate(part, tree, lower, subtable=True, _whole=problem.H)


def _has_small_table(tree: Node) -> bool:
    """A sub-table is the better certificate while it is small, since checking it needs no solver and no class."""
    level, instances = [tree], set[object]()
    for _ in range(tree.depth):
        instances.update(node.instance for node in level)
        if tree.depth > _MOST_UNFOLDED_ROUNDS or len(instances) << tree.depth > _MOST_UNFOLDED_CELLS:
            return False
        level = [edge.child for node in level for edge in node.edges]
    return True

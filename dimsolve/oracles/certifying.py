"""From bounds to their certificate."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dimsolve.classes.hypothesis_class import GivenByRule, HypothesisClass
from dimsolve.games.problem import Problem
from dimsolve.games.state import top_offset
from dimsolve.oracles.protocol import Oracle
from dimsolve.oracles.table import TableOracle, TablePosition
from dimsolve.proofs.certificate import Certificate
from dimsolve.proofs.claims import name_of
from dimsolve.proofs.proving import FIRST_SHARE, prove_upper
from dimsolve.proofs.tree import Node
from dimsolve.proofs.verification import Subject
from dimsolve.proofs.wired import wired_claim, wired_text
from dimsolve.proofs.wired_tree import WiredNode
from dimsolve.support.bitsets import to_flags
from dimsolve.support.errors import LimitReached
from dimsolve.support.fractions import Value, in_brief, simplest
from dimsolve.support.limits import GRACE, Timer

_MOST_UNFOLDED_ROUNDS = 16
_MOST_UNFOLDED_CELLS = 1 << 24


def best_tree(
    oracle: Oracle[Any], at: Any, build: Callable[[Timer], Node], lower: Value, timer: Timer
) -> tuple[Node, Value]:
    """Return the tree that `build` gives for `lower`, or else the deepest within the limits; and what it proves."""
    try:
        return build(Timer(max(FIRST_SHARE * timer.remaining, GRACE), timer.report)), lower
    except LimitReached as limit:
        reason = limit.reason
    # Only a table's tree can be stopped: that of a rule class is found by solving.
    timer = timer.part(timer.remaining / 2)
    assert isinstance(oracle, TableOracle)
    proved = top_offset(at.costs)
    tree = oracle.tree(at, proved, timer)
    with suppress(LimitReached):
        step = oracle.game(timer).bounds.heaviest
        while (target := simplest(proved + step)) < lower:
            timer.check()
            tree, proved = oracle.tree(at, target, timer), target
    _warn(f"only {name_of(oracle.problem)} >= {proved}, not >= {in_brief(lower)}", reason)
    return tree, proved


def certify(
    oracle: TableOracle, at: TablePosition, tree: Node, lower: Value, upper: Value | None, timer: Timer
) -> Certificate:
    """Make the certificate of a table's position from its tree, and prove `upper` unless that is None."""
    problem = _problem_at(oracle, at)
    if upper is None:
        return Certificate._of_game(problem, tree, lower)
    strategy, stopped = prove_upper(oracle, at.searched, upper, partial(oracle.lister, at), timer)
    if stopped and strategy:
        _warn(f"only {name_of(problem)} <= {strategy.bound}, not <= {upper}", stopped)
    elif stopped:
        _warn("no upper bound", stopped)
    return Certificate._of_game(problem, tree, lower, strategy)


def _problem_at(oracle: TableOracle, at: TablePosition) -> Problem[HypothesisClass]:
    """Return the problem whose class is a position's version space, with the position's offsets."""
    whole, rows = oracle.problem.H, oracle.rows_of(at)
    H = whole if len(rows) == len(whole) else whole.restrict(whole.names[h] for h in rows.tolist())
    if not top_offset(at.costs):
        return replace(oracle.problem, H=H, offsets=None)
    offsets = np.zeros(len(whole), object)
    for cost, members in at.costs.items():
        offsets[to_flags(members, len(whole))] = cost.loss
    return replace(oracle.problem, H=H, offsets=tuple(offsets[rows].tolist()))


def _warn(proved: str, limit: str) -> None:
    warnings.warn(f"the certificate proves {proved}: certifying reached its {limit} limit", stacklevel=4)


def certify_by_rule(problem: Problem[GivenByRule], tree: Node, lower: int) -> Certificate:
    """Make the certificate of a class given by a rule. It carries the rows and columns that the tree uses.

    Those of a wired tree may be far too many, and then it carries the tree's circuit.
    """
    subject = Subject.of(problem)
    if isinstance(tree, WiredNode) and not _has_small_table(tree):
        text = partial(wired_text, problem, tree.tree.wiring)
        return Certificate(wired_claim(problem, lower), problem.H, subject, text, (problem, tree))
    nodes = tree.nodes()
    witnesses = list(dict.fromkeys(node.witness for node in nodes if node.is_leaf))
    instances = list(dict.fromkeys(node.instance for node in reversed(nodes) if not node.is_leaf))
    by_name = problem.offsets_by_name()
    offsets = tuple(by_name[witness] for witness in witnesses) if by_name else None
    part = Problem(problem.H._sub_table(witnesses, instances), problem.model, offsets, problem.horizon)
    return replace(Certificate._of_game(part, tree, lower, subtable=True), _subject=subject)


def _has_small_table(tree: Node) -> bool:
    """Say whether a tree's sub-table is small. It is then the better certificate: checking it needs no solver."""
    level = [tree]
    instances: set[object] = set()
    for _ in range(tree.depth):
        instances.update(node.instance for node in level)
        if tree.depth > _MOST_UNFOLDED_ROUNDS or len(instances) << tree.depth > _MOST_UNFOLDED_CELLS:
            return False
        level = [edge.child for node in level for edge in node.edges]
    return True

"""From a tree and bounds to their certificate."""

import warnings
from dataclasses import replace

from dimsolve.certificates import checker
from dimsolve.certificates.certificate import Certificate
from dimsolve.certificates.tree import Node
from dimsolve.classes.given_by_rule import GivenByRule
from dimsolve.models.problem import Problem
from dimsolve.oracles.strategy import prove
from dimsolve.oracles.table import TableOracle, TablePosition
from dimsolve.support.bitsets import members
from dimsolve.support.limits import Budget


def certify(
    oracle: TableOracle, at: TablePosition, tree: Node, lower: int, upper: int | None, time_limit: float | None
) -> Certificate:
    """The certificate of a version space carries the version space as its class."""
    problem = oracle.problem
    offset_of = {h: offset for offset, mask in at.offsets.items() for h in members(mask) if h < len(problem.H)}
    rows = sorted(offset_of)
    H = problem.H if len(rows) == len(problem.H) else problem.H.restrict(problem.H.names[h] for h in rows)
    problem = replace(problem, H=H, offsets=tuple(offset_of[h] for h in rows) if max(at.offsets) else None)
    if upper is None:
        return Certificate(problem, tree, lower)
    budget, bare = Budget(time_limit), Certificate(problem, Node(witness=H.names[0]), 0)
    strategy, stopped = prove(oracle, rows, checker.read_claim(bare._to_json()), upper, budget)
    if strategy is None or strategy["bound"] > upper:
        proved = f"only {problem.model.name} <= {strategy['bound']}, not <= {upper}" if strategy else "no upper bound"
        message = f"the certificate proves {proved}: certifying reached its {stopped} limit"
        warnings.warn(message, stacklevel=3)
    return Certificate(problem, tree, lower, _strategy=strategy)


def certify_sub_table(problem: Problem[GivenByRule], tree: Node, lower: int) -> Certificate:
    """For a class given by a rule, the certificate carries the rows and columns that the tree uses."""
    nodes = tree.nodes()
    witnesses = list(dict.fromkeys(node.witness for node in nodes if node.is_leaf))
    instances = list(dict.fromkeys(node.instance for node in reversed(nodes) if not node.is_leaf))
    by_name = problem.offsets_by_name()
    offsets = tuple(by_name[witness] for witness in witnesses) if by_name else None
    part = Problem(problem.H._sub_table(witnesses, instances), problem.model, offsets, problem.horizon)
    return Certificate(part, tree, lower, subtable=True)

"""`solve_dimension` for a rule class."""

import time
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dimsolve.certificates.tree import Node
from dimsolve.rules.oracle import RuleOracle
from dimsolve.rules.posing import RuleProblem, pose_rule
from dimsolve.rules.rule import Rule
from dimsolve.rules.rule_class import RuleClass
from dimsolve.solving.deepening import Deepening, Report
from dimsolve.solving.result import Result
from dimsolve.solving.solver import Solver
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Budget, check_time_limit
from dimsolve.support.progress import live_bounds

if TYPE_CHECKING:
    from dimsolve.certificates.certificate import Certificate


@dataclass
class RuleEvidence:
    problem: RuleProblem
    source: Node | Result  # the tree, or the result on the class's table

    def tree(self) -> Node:
        return self.source if isinstance(self.source, Node) else self.source.tree

    def certificate(self, result: Result, upper: bool, time_limit: float | None) -> "Certificate":
        from dimsolve.certificates.certificate import Certificate

        if upper:
            raise InputError(
                "a rule class's certificate holds a sub-table, which cannot prove an upper bound; "
                "if the class is small enough, solve H.to_table()"
            )
        problem, tree = self.problem, self.tree()
        H, nodes = problem.H, tree.nodes()
        witnesses = list(dict.fromkeys(node.witness for node in nodes if node.is_leaf))
        instances = list(dict.fromkeys(node.instance for node in reversed(nodes) if not node.is_leaf))
        table = H._sub_table(witnesses, instances or [H._instances.value(H._instances.example)])
        offsets = None
        if problem.offsets is not None:
            by_name = dict(zip(H._hypotheses.items or (), problem.offsets, strict=True))
            offsets = [by_name[witness] for witness in witnesses]
        family, horizon = problem.palette.family, problem.horizon
        return Certificate.from_tree(
            table, result.model, tree, result.lower, family=family, offsets=offsets, horizon=horizon, subtable=True
        )


def solve_rule_class(
    H: RuleClass,
    model: str,
    *,
    family: Iterable[Iterable[Hashable]] | None = None,
    gamma: object = None,
    offsets: Iterable[int] | None = None,
    horizon: int | None = None,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | None = None,
    threads: int | None = None,
    progress: bool | Report = False,
    block_depth: Any = None,
    without: Iterable[str] = (),
) -> Result:
    """What `solve_dimension` does with a `RuleClass`."""
    start, budget = time.perf_counter(), Budget(check_time_limit(time_limit))
    problem = pose_rule(H, model, family, offsets, horizon, engine, memory_limit, threads, without)
    model, settings, offsets = problem.palette.model, problem.settings, problem.offsets
    if gamma is not None:
        raise InputError(f"gamma is for MSdim, not {model}")
    if block_depth is not None:
        raise InputError("block_depth is for tables; a rule class chooses its own formulas")
    side, top, stopped = H._hypotheses, max(offsets or [0]), None
    first = side.items[offsets.index(top)] if offsets and side.items else side.value(side.example)
    evidence = RuleEvidence(problem, Node(witness=first))
    oracle: RuleOracle | None = None

    def reaches(target: int, budget: Budget) -> bool:
        assert oracle is not None
        tree = oracle.reaches(oracle.start, target, budget)
        evidence.source = tree or evidence.source
        return tree is not None

    # This holds before anything is measured. Only SLdim can do better than halving.
    reach = side.count - 1 if model == "SLdim" else side.count.bit_length() - 1
    bounds = Deepening(reaches, top, top + min(reach, reach if horizon is None else horizon), None)
    try:
        # A small class takes no time to prepare, and its bounds may settle the value.
        preparing = Budget(budget.remaining + 0.2)
        if (table := problem.as_table(preparing)) is not None:
            found = Solver(
                table,
                model,
                family=problem.palette.family,
                offsets=offsets,
                horizon=horizon,
                engine=engine,
                time_limit=None if time_limit is None else budget.remaining,
                memory_limit=memory_limit,
                threads=threads,
                progress=progress,
            ).dimension()
            evidence.source, stats = found, {**found.stats, "seconds": time.perf_counter() - start}
            return Result(model, found.lower, found.upper, found.engine, found.stopped, stats, evidence)
        assert isinstance(H._rule, Rule)
        with live_bounds(model, progress) as bounds.report:
            oracle = RuleOracle(problem, H._rule, preparing)
            bounds.upper = oracle.upper(oracle.start)
            bounds.run(budget)
    except LimitReached as limit:
        stopped = limit.reason
    except MemoryError:
        stopped = "memory"
    stats = {"seconds": time.perf_counter() - start, "states": 0, **(oracle.stats if oracle else {})}
    stopped = stopped if bounds.lower < bounds.upper else None
    return Result(model, bounds.lower, bounds.upper, settings.engine, stopped, stats, evidence)

"""One question, split into parts that workers settle.

A part that outlasts its time is *split*: the learner guesses a prediction at each instance, and each state that the
guesses lead to is a part in turn. That is the top of a strategy, so the kernel's own walk lists it, with its orbits and
renamings. A part that shatters makes the learner guess again, and a split state with no guess left shatters too.
"""

import hashlib
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

from dimsolve.checker.checker import State
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.problem import Problem
from dimsolve.oracles.dispatch import Dispatcher
from dimsolve.oracles.kernel_strategy import Listing, Lost, Top
from dimsolve.oracles.parts import REFUTED, SHATTERS, SPLIT, Task, Worker
from dimsolve.oracles.table import TableOracle
from dimsolve.oracles.top_tree import TopTree
from dimsolve.proofs.model_table import rules_to_json, state_rules
from dimsolve.proofs.strategy import Strategy
from dimsolve.proofs.tree import Node
from dimsolve.support.limits import Budget
from dimsolve.support.output import PathLike
from dimsolve.support.run_log import Record, RunLog
from dimsolve.support.user_code import digest

# A part's time is a share of the time so far, so the parts are few, and none keeps the other workers idle for long.
_SHARE, _LEAST_SECONDS, _MOST_SECONDS = 0.25, 0.25, 300.0
_PATIENCE = 4


class Spread:
    def __init__(self, oracle: TableOracle, executor: Executor | None) -> None:
        self._local = Worker(TableOracle(oracle.problem, oracle.settings))
        self._dispatcher, self._log = Dispatcher(executor, self._local), RunLog(None, {}, _is_result)
        self._verdicts: dict[State, str] = {}
        self._top = TopTree(self._local.oracle)
        self._begun, self._stats = time.monotonic(), Counter[str]()

    @contextmanager
    def running(self, log: PathLike | None) -> Iterator[None]:
        """The log is open meanwhile."""
        try:
            if log is not None:
                self._log = RunLog(log, _run_of(self._local.oracle.problem), _is_result)
            yield
        finally:
            self._dispatcher.stop()
            self._log.close()
            self._log = RunLog(None, {}, _is_result)

    def stats(self) -> Counter[str]:
        return self._stats

    def reaches(self, target: int, budget: Budget) -> bool:
        start = self._local.start(target, budget)
        return start is not None and self._settle(start, target, budget) is None

    def tree(self, target: int, budget: Budget) -> Node:
        with self.running(None):
            start = self._local.start(target, budget)
            if start is None or self._settle(start, target, budget):
                raise RuntimeError("the solver found no tree for a state that shatters; please report this")
            tasks = [Task("tree", state, target) for state in self._top.parts(start, budget)]
            return self._top.joined(start, self._gather(tasks, "building the tree", budget), budget)

    def strategy(self, bound: int, start: State, budget: Budget) -> Strategy:
        with self.running(None):
            if not (top := self._settle(start, bound + 1, budget)):
                raise RuntimeError("the solver found no strategy for a state that is refuted; please report this")
            tasks = [Task("listing", state, bound + 1) for state in top.parts.values()]
            listed = self._gather(tasks, f"proving the bound {bound}", budget)
            listing = top.listing.joined({n: listed[state] for n, state in top.parts.items()})
            return self._local.lister(bound + 1, budget).strategy(bound, listing)

    def _settle(self, start: State, target: int, budget: Budget) -> Top | None:
        """The top of a strategy whose parts are all refuted, or None if the state shatters."""
        while (verdict := self._recall(start, budget)) != SHATTERS:
            top: Top | Lost = Top(Listing.empty(), {0: start})
            begun = time.monotonic()
            if verdict == SPLIT:
                split = [state for state, its in self._verdicts.items() if its == SPLIT]
                top = self._local.lister(target, budget).top(start, split, self._top.shattering, budget)
            if isinstance(top, Lost):
                self._verdicts[top.state], self._top.shattering[top.state] = SHATTERS, top.instance
            elif self._refute([*top.parts.values()], target, time.monotonic() - begun, budget):
                return top
        return None

    def _refute(self, parts: list[State], target: int, listed_in: float, budget: Budget) -> bool:
        """Whether all are refuted. Once one is not, it stops as soon as listing the top again is worth its time."""
        due, refuted = time.monotonic() + _PATIENCE * listed_in, True
        verdicts = [self._recall(state, budget) for state in parts]
        if SHATTERS in verdicts or SPLIT in verdicts:
            return False
        tasks = [Task("settle", state, target) for state, verdict in zip(parts, verdicts, strict=True) if not verdict]
        for found in self._dispatcher.results(tasks, self._seconds, budget):
            for task, result in found.items():
                self._log.add(_name_of(task.state), result)
                self._note(task.state, result["verdict"])
                self._stats.update({"parts": 1, "part seconds": result["seconds"], "states": result["states"]})
                refuted &= result["verdict"] == REFUTED
            if not refuted and time.monotonic() >= due:
                break
        return refuted

    def _recall(self, state: State, budget: Budget) -> str | None:
        budget.check()
        if state not in self._verdicts and (logged := self._log.get(_name_of(state))):
            self._note(state, logged["verdict"])
        return self._verdicts.get(state)

    def _note(self, state: State, verdict: str) -> None:
        self._verdicts[state] = verdict
        if verdict == SHATTERS:
            self._top.shattering[state] = None

    def _seconds(self) -> float:
        return min(max(_SHARE * (time.monotonic() - self._begun), _LEAST_SECONDS), _MOST_SECONDS)

    def _gather(self, tasks: list[Task], doing: str, budget: Budget) -> dict[State, Any]:
        gathered: dict[State, Any] = {}
        for found in self._dispatcher.results(tasks, self._seconds, budget):
            gathered |= {task.state: result for task, result in found.items() if task.kind != "settle"}
            budget.report(f"{doing}: {len(gathered):,} of {len(tasks):,} parts")
        return gathered


def _run_of(problem: Problem[HypothesisClass]) -> Record:
    """All that a state's verdict depends on. The offsets and the horizon are in the states."""
    H, model = problem.H, problem.model
    place = {label: y for y, label in enumerate(model.labels)}
    family = sorted(sorted(place[label] for label in shown) for shown in model.family or ())
    table = H.table.codes.shape, hashlib.sha256(H.table.codes.data).hexdigest(), H.table.cells, len(place), family
    rules = digest(repr(rules_to_json(state_rules(model, H), H))) if model.is_own else None
    game = {"model": model.name, "rules": rules, "list_size": model.list_size, "lies": model.lies}
    return {"command": "solve", "class": digest(repr(table)), **game}


def _name_of(state: State) -> Record:
    need, levels, rounds = state
    live = hashlib.sha256(" ".join(map(hex, levels)).encode()).hexdigest()[:32]
    return {"need": need, "rounds": rounds if isinstance(rounds, int) else None, "live": live}


def _is_result(result: Any) -> bool:
    return isinstance(result, dict) and result.get("verdict") in (SHATTERS, REFUTED, SPLIT)


@contextmanager
def in_parts(oracle: TableOracle, executor: Executor | None, log: PathLike | None) -> Iterator[TableOracle]:
    """Yield an oracle for the same problem whose questions, trees and strategies are shared among workers.

    The log is open within the block. The oracle can still make its proofs afterwards.
    """
    oracle.spread = Spread(oracle, executor)
    with oracle.spread.running(log):
        yield oracle

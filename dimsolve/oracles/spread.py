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
from math import inf
from typing import Any

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.game import Game
from dimsolve.games.problem import Problem
from dimsolve.games.state import State, nested, top_offset
from dimsolve.oracles.part_queue import PartQueue
from dimsolve.oracles.parts import REFUTED, SHATTERS, SPLIT, Part, PartWorker
from dimsolve.oracles.table import TableOracle, TablePosition
from dimsolve.oracles.top_tree import TopTree
from dimsolve.proofs.kernel_strategy import Lost, Top
from dimsolve.proofs.model_table import rules_to_json, state_rules
from dimsolve.proofs.proving import Lister
from dimsolve.proofs.strategy import Listing, Strategy
from dimsolve.proofs.tree import Node
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer
from dimsolve.support.output import PathLike
from dimsolve.support.run_log import Record, RunLog
from dimsolve.support.user_code import digest

# A part's time is a share of the time so far, so the parts are few, and none keeps the other workers idle for long.
_SHARE = 0.25
_LEAST_SECONDS, _MOST_SECONDS = 0.25, 300.0
_PATIENCE = 4  # the top is listed again only after this many times as long as listing it took


@contextmanager
def in_parts(oracle: TableOracle, executor: Executor | None, log: PathLike | None) -> Iterator[TableOracle]:
    """Yield an oracle for the same problem whose questions, trees and strategies are shared among workers.

    The log is open within the block. The oracle can still make its proofs afterwards.
    """
    spread = SpreadOracle(oracle, executor)
    with spread.running(log):
        yield spread


class SpreadOracle(TableOracle):
    """Every question must be about the whole class. A pickle is a plain oracle."""

    def __init__(self, oracle: TableOracle, executor: Executor | None) -> None:
        super().__init__(oracle.problem, oracle.settings)
        self._local = PartWorker(oracle)
        self._queue = PartQueue(executor, self._local, self._seconds)
        self._log = RunLog(None, {}, _is_result)
        self._verdicts: dict[State, str] = {}
        self._top = TopTree(self._local)
        self._begun = time.monotonic()
        self._stats = Counter[str]()

    @contextmanager
    def running(self, log: PathLike | None = None) -> Iterator[None]:
        """Keep the log open within the block, and leave no part running after it."""
        try:
            if log is not None:
                self._log = RunLog(log, _run_of(self.problem), _is_result)
            yield
        finally:
            self._queue.stop()
            self._log.close()
            self._log = RunLog(None, {}, _is_result)

    def game(self, timer: Timer | None = None) -> Game:
        return self._local.oracle.game(timer)

    def stats(self) -> Counter[str]:
        return self._stats

    def reaches(self, at: TablePosition, target: Value, timer: Timer) -> bool:
        if target == inf:  # no strategy refutes that, so it has no parts
            return self._local.oracle.reaches(at, target, timer)
        state = self.game(timer).state(at.searched, target, at.rounds)
        if not state.space or not state.depth:
            return bool(state.space)
        start = self._local.start(target, timer)
        return start is not None and self._settle(start, timer) is None

    def tree(self, at: TablePosition, target: Value, timer: Timer) -> Node:
        if not top_offset(at.costs) < target < inf:
            return self._local.oracle.tree(at, target, timer)
        with self.running():
            start = self._local.start(target, timer)
            if start is None or self._settle(start, timer):
                raise RuntimeError("the solver found no tree for a state that shatters; please report this")
            parts = [Part("tree", state) for state in self._top.parts(start, timer)]
            return self._top.joined(start, self._gather(parts, "building the tree", timer), timer)

    def lister(self, at: TablePosition, timer: Timer) -> Lister:
        return self._strategy

    def _strategy(self, bound: Value, start: State, timer: Timer) -> Strategy:
        with self.running():
            top = self._settle(start, timer)
            if top is None:
                raise RuntimeError("the solver found no strategy for a state that is refuted; please report this")
            parts = [Part("listing", state) for state in top.parts.values()]
            listed = self._gather(parts, f"proving the bound {bound}", timer)
            listing = top.listing.joined({n: listed[state] for n, state in top.parts.items()})
            return self._local.lister(timer).strategy(bound, listing)

    def _settle(self, start: State, timer: Timer) -> Top | None:
        """Return the top of a strategy whose parts are all refuted, or None if the state shatters."""
        while (verdict := self._recall(start, timer)) != SHATTERS:
            top: Top | Lost = Top(Listing.of(), {0: start})
            begun = time.monotonic()
            if verdict == SPLIT:
                split = [state for state, its in self._verdicts.items() if its == SPLIT]
                top = self._local.lister(timer).top(start, split, self._top.shattering, timer)
            if isinstance(top, Lost):
                self._verdicts[top.state] = SHATTERS
                self._top.shattering[top.state] = top.instance
            elif self._refute(list(top.parts.values()), time.monotonic() - begun, timer):
                return top
        return None

    def _refute(self, states: list[State], listed_in: float, timer: Timer) -> bool:
        """Say whether all are refuted. Once one is not, stop as soon as listing the top again is worth its time."""
        due = time.monotonic() + _PATIENCE * listed_in
        verdicts = {state: self._recall(state, timer) for state in states}
        if {SHATTERS, SPLIT}.intersection(verdicts.values()):
            return False
        are_refuted = True
        parts = [Part("settle", state) for state, verdict in verdicts.items() if not verdict]
        for part, result in self._queue.results(parts, timer):
            self._take_verdict(part, result)
            are_refuted = are_refuted and result["verdict"] == REFUTED
            if not are_refuted and time.monotonic() >= due:
                break
        return are_refuted

    def _take_verdict(self, part: Part, result: Record) -> None:
        self._log.add(_name_of(part.state, self.game()), result)
        self._note(part.state, result["verdict"])
        self._stats.update({"parts": 1, "part seconds": result["seconds"], "states": result["states"]})

    def _recall(self, state: State, timer: Timer) -> str | None:
        """Return a state's verdict from this run or from the log, if it has one."""
        timer.check()
        logged = None if state in self._verdicts else self._log.get(_name_of(state, self.game(timer)))
        if logged:
            self._note(state, logged["verdict"])
        return self._verdicts.get(state)

    def _note(self, state: State, verdict: str) -> None:
        self._verdicts[state] = verdict
        if verdict == SHATTERS:
            self._top.shattering[state] = None

    def _seconds(self) -> float:
        return min(max(_SHARE * (time.monotonic() - self._begun), _LEAST_SECONDS), _MOST_SECONDS)

    def _gather(self, parts: list[Part], doing: str, timer: Timer) -> dict[State, Any]:
        """Return the trees or the listings of these parts."""
        gathered: dict[State, Any] = {}
        for part, result in self._queue.results(parts, timer):
            if part.kind != "settle":  # an earlier call may have left such a one running
                gathered[part.state] = result
            timer.report(f"{doing}: {len(gathered):,} of {len(parts):,} parts")
        return gathered

    def __reduce__(self) -> tuple[Any, ...]:
        return TableOracle, (self.problem, self.settings)


def _run_of(problem: Problem[HypothesisClass]) -> Record:
    """Return all that a state's verdict depends on, for a log. The offsets and the horizon are in the states."""
    H, model = problem.H, problem.model
    place = {label: y for y, label in enumerate(model.labels)}
    family = sorted(sorted(place[label] for label in shown) for shown in model.family or ())
    table = H.table.codes.shape, hashlib.sha256(H.table.codes.data).hexdigest(), H.table.cells, len(place), family
    game = {"model": model.name, "rules": None, "list_size": model.list_size, "lies": model.lies}
    if model.is_own:
        stated = state_rules(model, H, Timer())
        game["rules"] = digest(repr(rules_to_json(stated, H, stated.denominator)))
        if stated.denominator > 1:
            game["unit"] = f"1/{stated.denominator}"
        if any(cost.spent for cost in stated.costs_stated):
            game["budget"] = model.budget
    return {"command": "solve", "class": digest(repr(table)), **game}


def _name_of(state: State, game: Game) -> Record:
    """Name a state in a log."""
    if game.facts.prices:
        words = [f"{loss} {lies} {spent} {rows:x}" for (loss, lies, spent), rows in state.position.items()]
    else:  # a bitset for each offset, which holds a hypothesis again for each lie that it has left
        copies = [1 << i * game.hypotheses for i in range(game.facts.lies + 1)]
        repeated = {cost: rows * sum(copies[: len(copies) - cost.lies]) for cost, rows in state.position.items()}
        words = list(map(hex, nested(repeated)))
    live = hashlib.sha256(" ".join(words).encode()).hexdigest()[:32]
    return {"need": game.bounds.units(state.depth), "rounds": state.rounds, "live": live}


def _is_result(result: Any) -> bool:
    return isinstance(result, dict) and result.get("verdict") in (SHATTERS, REFUTED, SPLIT)

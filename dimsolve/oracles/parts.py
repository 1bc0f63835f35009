"""One part of a game, and what a worker does with it: settle it within its time, or prove what was found."""

import threading
import time
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import cloudpickle

from dimsolve.games.state import State
from dimsolve.oracles.table import TableOracle, TablePosition
from dimsolve.proofs.counting import first_state
from dimsolve.proofs.flat_tree import FlatTree, Vocabulary, flatten
from dimsolve.proofs.kernel_strategy import KernelLister
from dimsolve.support.errors import LimitReached
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer

SHATTERS, REFUTED, SPLIT = "shatters", "refuted", "split"


class Part(NamedTuple):
    """A state, and what to do with it."""

    kind: Literal["settle", "tree", "listing"]
    state: State


class PartWorker:
    """Does the parts of one problem, and keeps its memo between them."""

    def __init__(self, oracle: TableOracle) -> None:
        self.oracle = oracle
        self._whole = oracle.position()
        self._lister: KernelLister | None = None

    def start(self, target: Value, timer: Timer) -> State | None:
        """Return the first state of the question whether the value reaches a target; None if counting refutes it."""
        return first_state(self.oracle.game(timer), self._whole.searched, target, self._whole.rounds)

    def lister(self, timer: Timer) -> KernelLister:
        if self._lister is None:
            self._lister = KernelLister(self.oracle, self.oracle.rows_of(self._whole), timer)
        return self._lister

    def do(self, part: Part, seconds: float, timer: Timer) -> Any:
        """Return a part's tree, its listing, or its verdict. One that is not settled in so many seconds is split."""
        at = TablePosition(part.state.position, None, part.state.rounds)
        if part.kind == "tree":
            return _without_names(flatten(self.oracle.tree(at, part.state.depth, timer), timer))
        if part.kind == "listing":
            return self.lister(timer).listing(part.state, lambda done: timer.check(), timer)
        with self.oracle.compiled(timer):  # built first, or else a large class could use up every part's time
            begun = time.perf_counter()
            states_before = self.oracle.stats()["states"]
        try:
            verdict = SHATTERS if self.oracle.reaches(at, part.state.depth, _Share(timer, seconds)) else REFUTED
        except LimitReached as limit:
            if limit.reason != "time" or not timer.remaining:
                raise
            verdict = SPLIT
        states = self.oracle.stats()["states"] - states_before
        return {"verdict": verdict, "seconds": round(time.perf_counter() - begun, 6), "states": states}


def _without_names(tree: FlatTree) -> FlatTree:
    """Leave out the class's names, which whoever asked has already."""
    return replace(tree, vocabulary=Vocabulary(stated=tree.vocabulary.stated))


class _Share(Timer):
    """Some seconds of a timer, which end early if the whole is cut short."""

    def __init__(self, whole: Timer, seconds: float) -> None:
        super().__init__(seconds)
        self.whole = whole

    def check(self) -> None:
        self.whole.check()
        super().check()


class SentPart(NamedTuple):
    """A part as it is sent. The pickled `oracle` goes only to a worker that has said that it lacks the class."""

    run: str
    oracle: bytes | None
    part: Part
    seconds: float
    time_limit: float


_latest = threading.local()
_running: dict[Timer, str] = {}


def run_part(sent: SentPart) -> Any:
    """Do a part on this worker, which keeps the latest class and its memo. Return None if it lacks the class."""
    if getattr(_latest, "run", None) != sent.run:
        if sent.oracle is None:
            return None
        _latest.worker = PartWorker(cloudpickle.loads(sent.oracle))
        _latest.run = sent.run
    timer = Timer(sent.time_limit)
    _running[timer] = sent.run
    try:
        return _latest.worker.do(sent.part, sent.seconds, timer)
    except LimitReached as limit:
        return limit
    finally:
        del _running[timer]


def call_off(run: str) -> None:
    """Stop a run's parts on the threads of this process."""
    for timer, its_run in _running.copy().items():
        if its_run == run:
            timer.deadline = 0

"""One part of a game, and what a worker does with it: settle it within its time, or prove what was found."""

import threading
import time
from typing import Any, Literal, NamedTuple

import cloudpickle
import numpy as np

from dimsolve.checker.checker import Game, InvalidCertificate, State, hold_replies
from dimsolve.oracles.kernel_strategy import KernelLister
from dimsolve.oracles.proving import checkers_game
from dimsolve.oracles.strategy import position_of
from dimsolve.oracles.table import TableOracle
from dimsolve.proofs.flat_tree import FlatTree, flatten
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget

SHATTERS, REFUTED, SPLIT = "shatters", "refuted", "split"


class Task(NamedTuple):
    """The state is one of the checker's game, in the question whether the value reaches `target`."""

    kind: Literal["settle", "tree", "listing"]
    state: State
    target: int


class Worker:
    """A class's oracle, with the checker's game."""

    def __init__(self, oracle: TableOracle) -> None:
        self.oracle, self._clock = oracle, Budget()  # the checker's game polls one budget for life
        self._game: Game | None = None
        self._lister: tuple[int, KernelLister] | None = None

    def start(self, target: int, budget: Budget) -> State | None:
        """None if counting refutes the target."""
        problem, self._clock.deadline = self.oracle.problem, budget.deadline
        try:
            if self._game is None:
                hold_replies(game := checkers_game(self.oracle, problem, max(problem.offsets or [0]), self._clock)[0])
                self._game = game
            return self._game.start(target)
        except InvalidCertificate as error:
            raise LimitReached("memory", str(error)) from None

    def lister(self, target: int, budget: Budget) -> KernelLister:
        self.start(target, budget)
        assert self._game is not None
        tosses, rows = len(self._game.chances), np.arange(len(self.oracle.problem.H))
        if self._lister is None or self._lister[0] != tosses:  # the table of U9 grows with the target
            self._lister = tosses, KernelLister(self.oracle, self._game, rows, budget)
        return self._lister[1]

    def do(self, task: Task, seconds: float, budget: Budget) -> Any:
        """A part that is not settled in so many seconds is to be split."""
        kind, state, target = task
        if kind == "tree":
            return self._tree(state, budget)
        if kind == "listing":
            return self.lister(target, budget).listing(state, lambda done: budget.check(), budget)
        with self.oracle.compiled(budget):  # or else a large class could use up every part's time
            begun, states = time.perf_counter(), self.oracle.stats()["states"]
        try:
            verdict = (
                SHATTERS if self.oracle.reaches(position_of(state), state[0], _Share(budget, seconds)) else REFUTED
            )
        except LimitReached as limit:
            if limit.reason != "time" or not budget.remaining:
                raise
            verdict = SPLIT
        states = self.oracle.stats()["states"] - states
        return {"verdict": verdict, "seconds": round(time.perf_counter() - begun, 6), "states": states}

    def _tree(self, state: State, budget: Budget) -> FlatTree:
        """Without the class's names, which whoever asked has already."""
        flat = flatten(self.oracle.tree(position_of(state), state[0], budget), budget)
        return FlatTree(flat.wiring, flat.depths, flat.heads, flat.renamings, (), ())


class _Share(Budget):
    """Ends early if the whole budget is cut short."""

    def __init__(self, whole: Budget, seconds: float) -> None:
        super().__init__(seconds)
        self.whole = whole

    def check(self) -> None:
        self.whole.check()
        super().check()


class Order(NamedTuple):
    """A task as it is sent. The pickled `oracle` goes only to a worker that has asked for it."""

    run: str
    oracle: bytes | None
    task: Task
    seconds: float
    time_limit: float


_kept = threading.local()
_under_way: dict[Budget, str] = {}


def run_part(order: Order) -> Any:
    """None if this thread lacks the class. It keeps that of the latest run, with its memo."""
    if getattr(_kept, "run", None) != order.run:
        if order.oracle is None:
            return None
        _kept.worker, _kept.run = Worker(cloudpickle.loads(order.oracle)), order.run
    _under_way[budget := Budget(order.time_limit)] = order.run
    try:
        return _kept.worker.do(order.task, order.seconds, budget)
    except LimitReached as limit:
        return limit
    finally:
        del _under_way[budget]


def call_off(run: str) -> None:
    """Stop the run's tasks on the threads of this process."""
    for budget, its in _under_way.copy().items():
        if its == run:
            budget.deadline = 0

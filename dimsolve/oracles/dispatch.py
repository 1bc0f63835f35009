"""Hands the parts of one solve to an executor, as fast as its workers take them."""

import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import Any

import cloudpickle

from dimsolve.oracles.parts import Order, Task, Worker, call_off, run_part
from dimsolve.oracles.table import TableOracle
from dimsolve.support.errors import InputError, LimitReached, describe
from dimsolve.support.limits import Budget

_FEWEST, _MOST = 2, 10_000  # tasks that are out at once
_SHORT_WAIT = 0.1  # seconds


class Dispatcher:
    """Without an executor, or once it has failed, the `local` worker does the tasks."""

    def __init__(self, executor: Executor | None, local: Worker) -> None:
        self._executor, self._local, self._run = executor, local, uuid.uuid4().hex
        self._out: dict[Future[Any], tuple[Task, float]] = {}
        self._window = _FEWEST
        problem, settings = local.oracle.problem, local.oracle.settings
        try:
            remote = TableOracle(problem, settings._replace(threads=settings.threads or 1))
            self._oracle = None if executor is None else cloudpickle.dumps(remote)
        except Exception as error:
            raise InputError(f"the class or the model cannot be sent to a worker: {describe(error)}") from error

    def results(self, tasks: Iterable[Task], seconds: Callable[[], float], budget: Budget) -> Iterator[dict[Task, Any]]:
        """The results, none or some at a time. If it is left early, a later call cancels the tasks that it lacks.

        Those that have begun cannot be cancelled, and their results come up too.
        """
        wanted = dict.fromkeys(tasks)
        for future in [future for future, (task, _) in self._out.items() if task not in wanted and future.cancel()]:
            del self._out[future]
        out = {task for task, _ in self._out.values()}
        waiting = iter([task for task in wanted if task not in out])
        while wanted and self._executor:
            while len(self._out) < self._window and self._executor and (task := next(waiting, None)):
                self._send(task, None, seconds(), budget)
            budget.check()
            for task in (found := self._arrived(seconds, budget)):
                wanted.pop(task, None)
            yield found
        for task in wanted:
            budget.check()
            yield {task: self._local.do(task, seconds(), budget)}

    def stop(self) -> None:
        for future in self._out:
            future.cancel()
        self._out.clear()
        call_off(self._run)

    def _send(self, task: Task, oracle: bytes | None, seconds: float, budget: Budget) -> None:
        try:
            if self._executor:
                order = Order(self._run, oracle, task, seconds, budget.remaining)
                self._out[self._executor.submit(run_part, order)] = task, time.monotonic()
        except Exception as error:
            self._give_up(describe(error))

    def _arrived(self, seconds: Callable[[], float], budget: Budget) -> dict[Task, Any]:
        found, failure, limit = {}, None, None
        wait(self._out, min(budget.remaining, 0.2), FIRST_COMPLETED)
        for future in [future for future in self._out if future.done()]:
            if future not in self._out:
                break
            task, sent = self._out.pop(future)
            if future.cancelled() or (error := future.exception()):
                failure = "it was closed" if future.cancelled() else describe(error or Exception())
            elif (result := future.result()) is None:
                self._send(task, self._oracle, seconds(), budget)
            elif not isinstance(result, LimitReached):
                found[task] = result
                self._adapt(time.monotonic() - sent, result["seconds"] if task.kind == "settle" else None)
            elif result.reason != "time":
                self._out[future], limit = (task, sent), result  # it comes up again once the others are logged
            elif budget.remaining:  # it had the time limit of an earlier call
                self._send(task, None, seconds(), budget)
        if failure:
            self._give_up(failure)
        if limit and not found:
            raise limit
        return found

    def _adapt(self, turnaround: float, worked: float | None) -> None:
        """An executor does not tell its size, and a task may prove needless. So more go out only while few wait."""
        hardly = worked is None or turnaround - worked < max(worked / 2, _SHORT_WAIT)
        self._window = min(max(self._window + (1 if hardly else -1), _FEWEST), _MOST)

    def _give_up(self, cause: str) -> None:
        warnings.warn(f"the executor failed ({cause}), so this process does the remaining parts", stacklevel=2)
        self.stop()
        self._executor = None

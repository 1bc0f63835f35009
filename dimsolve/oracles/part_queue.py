"""Which parts of one solve the task runner may start, and who does them if its executor fails."""

import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor
from typing import Any

import cloudpickle

from dimsolve.oracles.parts import Part, PartWorker, SentPart, call_off, run_part
from dimsolve.oracles.table import TableOracle
from dimsolve.support.errors import InputError, LimitReached, describe
from dimsolve.support.limits import Timer
from dimsolve.support.running import Failure, Runner

_FEWEST, _MOST = 2, 10_000  # parts that are out at once
_SHORT_WAIT = 0.1  # seconds


class PartQueue(Iterator[SentPart]):
    """Without an executor, or once it has failed, the `local` worker does the parts. `seconds` gives each its time."""

    def __init__(self, executor: Executor | None, local: PartWorker, seconds: Callable[[], float]) -> None:
        self._local = local
        self._seconds = seconds
        self._run = uuid.uuid4().hex
        self._runner = None if executor is None else Runner(executor, _MOST)
        self._oracle = None if executor is None else _pickled(local.oracle)
        self._window = _FEWEST
        self._waiting: deque[tuple[Part, bytes | None]] = deque()
        self._out: dict[Part, float] = {}  # with the time at which each was sent
        self._timer = Timer()
        self._arrivals: Generator[tuple[SentPart, Any], None, None] | None = None

    def __next__(self) -> SentPart:
        """Give the runner its next task, if one may start now."""
        if not self._waiting or len(self._out) >= self._window:
            raise StopIteration
        part, oracle = self._waiting.popleft()
        self._out[part] = time.monotonic()
        return SentPart(self._run, oracle, part, self._seconds(), self._timer.remaining)

    def results(self, parts: Iterable[Part], timer: Timer) -> Iterator[tuple[Part, Any]]:
        """Yield each part with its result. If it is left early, a later call also yields those that had begun."""
        wanted = dict.fromkeys(parts)
        if self._runner is not None:
            yield from self._from_executor(self._runner, wanted, timer)
        for part in wanted:
            timer.check()
            yield part, self._local.do(part, self._seconds(), timer)

    def stop(self) -> None:
        """Give up the parts that are out."""
        if self._arrivals is not None:
            self._arrivals.close()
        self._arrivals = None
        self._out.clear()
        call_off(self._run)

    def _from_executor(self, runner: Runner, wanted: dict[Part, None], timer: Timer) -> Iterator[tuple[Part, Any]]:
        """Yield results, and take their parts out of `wanted`. After a setback, only those that are out are awaited."""
        if self._arrivals is None or timer is not self._timer:
            self.stop()
            self._timer = timer
            self._arrivals = runner.results(run_part, self, timer)
        self._waiting = deque((part, None) for part in wanted if part not in self._out)
        setback: Failure | LimitReached | None = None
        while wanted and (self._waiting or self._out):
            sent, result = self._next_arrival()
            turnaround = time.monotonic() - self._out.pop(sent.part)
            if isinstance(result, Failure | LimitReached):
                setback = setback or result
                self._waiting.clear()
            elif result is not None:
                wanted.pop(sent.part, None)
                self._adapt(turnaround, result["seconds"] if sent.part.kind == "settle" else None)
                yield sent.part, result
            elif setback is None and sent.part in wanted:  # its worker lacks the class
                self._waiting.appendleft((sent.part, self._oracle))
        if isinstance(setback, LimitReached) and wanted:
            raise setback
        if isinstance(setback, Failure):
            cause = setback.message
            warnings.warn(f"the executor failed ({cause}), so this process does the remaining parts", stacklevel=2)
            self.stop()
            self._runner = None

    def _next_arrival(self) -> tuple[SentPart, Any]:
        assert self._arrivals is not None
        try:
            return next(self._arrivals)
        except BaseException:  # a limit or Ctrl-C has ended the runner
            self.stop()
            raise

    def _adapt(self, turnaround: float, worked: float | None) -> None:
        """Send more parts at once only while few wait: an executor does not tell its size, and some prove needless."""
        hardly_waited = worked is None or turnaround - worked < max(worked / 2, _SHORT_WAIT)
        self._window = min(self._window + 1, _MOST) if hardly_waited else max(self._window - 1, _FEWEST)


def _pickled(oracle: TableOracle) -> bytes:
    """Pickle an oracle for workers, which have one thread each unless the user has said otherwise."""
    settings = oracle.settings._replace(threads=oracle.settings.threads or 1)
    try:
        return bytes(cloudpickle.dumps(TableOracle(oracle.problem, settings)))
    except Exception as error:
        raise InputError(f"the class or the model cannot be sent to a worker: {describe(error)}") from error

"""Handing tasks to an executor, and their results back as they arrive. The executor does all the scheduling."""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from itertools import islice
from queue import SimpleQueue
from typing import Any, Generic, NamedTuple, TypeVar, cast

import cloudpickle
import loky
import psutil

from dimsolve.support.errors import InputError, describe, whole_number
from dimsolve.support.limits import Timer, arrivals, check_executor
from dimsolve.support.machine import cores

T = TypeVar("T")

# The tasks that wait in an executor whose size is not known.
_WINDOW = 256
_MOST_WORKERS, _MOST_PER_CORE = 1_000_000, 8
_LOST = CancelledError("the executor closed, or was lost")


class Failure(NamedTuple):
    """A task that raised an error, or whose process died."""

    message: str


class Parcel(Generic[T]):
    """A value that any executor can pickle, even a lambda or one from a notebook. It is unpickled only when opened."""

    def __init__(self, value: T | None, pickled: bytes | Failure | None = None) -> None:
        self._value, self._pickled = value, pickled

    def open(self) -> T:
        if isinstance(self._pickled, Failure):
            raise InputError(self._pickled.message)
        return cast(T, self._value if self._pickled is None else cloudpickle.loads(self._pickled))

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            return Parcel, (None, self._pickled or cloudpickle.dumps(self._value))
        except Exception as error:  # an executor would hide the cause
            return Parcel, (None, Failure(f"the function or its class cannot be sent to another process: {error}"))


def _attempt(work: Parcel[Callable[[Any], Any]], task: Any, call: str) -> Any:
    """Run a task on a worker. `call` is new each time, since Dask answers a call that it has seen from its cache."""
    try:
        return work.open()(task)
    except (Exception, SystemExit) as error:
        return Failure(describe(error))


def _serve(parent: int) -> None:
    """Set a worker up to leave Ctrl-C to its parent, and to end with the parent even if that is killed."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)  # on Windows, getppid does not change when the parent ends
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class Runner:
    """The user's executor, which is left open, or a pool of `workers` processes that lasts for one run."""

    def __init__(self, executor: Executor | None, workers: int | None) -> None:
        check_executor(executor)
        self._given = executor
        usual = min(cores(), loky.cpu_count())  # which knows the most that Windows can wait for
        self._workers = usual if workers is None else whole_number(workers, "workers", 1, _MOST_WORKERS)
        if executor is None:  # the pool starts them all at once
            self._workers = min(self._workers, _MOST_PER_CORE * usual)
        self.size = None if executor is not None and workers is None else self._workers
        self._window = _WINDOW if self.size is None else 2 * self.size

    @property
    def local_processes(self) -> int:
        """How many tasks may share this machine's memory. An executor's workers may be elsewhere."""
        return self._workers if self._given is None else 1

    def results(
        self, work: Callable[[T], Any], tasks: Iterable[T], timer: Timer | None = None
    ) -> Generator[tuple[T, Any], None, None]:
        """Yield each task with `work(task)` or a `Failure`, in any order. Closing this gives up the tasks left.

        An iterator that has run out is asked again after each result, so a result may lead to further tasks.
        """
        portable = Parcel(work)
        waiting = iter(tasks)
        timer = timer or Timer()
        # A process that dies fails every task that it had been given. These are then run alone, to find the cause.
        while suspects := (yield from self._until_broken(portable, waiting, self._window, timer)):
            for suspect in suspects:
                if (yield from self._until_broken(portable, iter([suspect]), 1, timer)):
                    yield suspect, Failure("its process died; it may have run out of memory")

    def _until_broken(
        self, work: Parcel[Any], tasks: Iterator[T], window: int, timer: Timer
    ) -> Generator[tuple[T, Any], None, list[T]]:
        """Yield results until the tasks run out or a process dies. Return the tasks that were lost with it."""
        running: dict[Future[Any], T] = {}
        finished: SimpleQueue[Future[Any]] = SimpleQueue()
        suspects: list[T] = []
        with self._executor(min(window, self._workers)) as executor:
            try:
                while True:
                    room = 0 if suspects else window - len(running)
                    for task in islice(tasks, room):
                        future = _submit(executor, work, task)
                        running[future] = task
                        future.add_done_callback(finished.put)
                    if not running:
                        return suspects
                    timer.check()
                    done = arrivals(finished, min(timer.remaining, 1.0))
                    for future in [future for future in running if future in done]:
                        task = running.pop(future)
                        error = _LOST if future.cancelled() else future.exception()
                        if self._is_death(error):
                            suspects.append(task)
                        else:
                            yield task, future.result() if error is None else Failure(describe(error))
            finally:
                if self._given is not None:  # our own pool is shut down with its tasks
                    for future in running:
                        future.cancel()

    def _is_death(self, error: BaseException | None) -> bool:
        """Say whether a task was lost with its process, and can be run again. A user's broken pool stays broken."""
        if self._given is None:
            return isinstance(error, BrokenExecutor)
        return type(error).__name__ == "KilledWorker"  # Dask's, which need not be installed

    @contextmanager
    def _executor(self, workers: int) -> Iterator[Executor]:
        if self._given is not None:
            yield self._given
            return
        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        pool = loky.ProcessPoolExecutor(workers, initializer=_serve, initargs=(os.getpid(),), env=one_thread)
        try:
            yield pool
        finally:
            pool.shutdown(kill_workers=True)


def _submit(executor: Executor, work: Parcel[Any], task: Any) -> Future[Any]:
    try:
        return executor.submit(_attempt, work, task, os.urandom(8).hex())
    except Exception as error:  # a broken executor must not lose the results that are in
        failed: Future[Any] = Future()
        failed.set_exception(error)
        return failed

"""The one stop predicate that every long computation polls."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from numbers import Real
from queue import Empty, SimpleQueue
from typing import TypeVar

from dimsolve.support import machine
from dimsolve.support.errors import InputError, LimitReached, whole_number

T = TypeVar("T")

USUAL_MEMORY = 2 << 30
_MEMORY_SHARES = 3  # the memo and a proof may each take the limit, and the class and Python need room too
SMALL_TREE = 4 << 20  # bytes that a tree may take under any memory limit
GRACE = 0.2  # seconds past a time limit, so that even a limit of 0 leaves what takes no time


def check_time_limit(seconds: object) -> float | None:
    """Return a time limit as a float, or refuse it."""
    if seconds is None:
        return None
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not float(seconds) >= 0:
        raise InputError(f"time_limit must be a number of seconds, at least 0, not {seconds!r}")
    return float(seconds)


def default_memory(processes: int = 1) -> int:
    """Return the memory limit for each of so many processes, where the user sets none."""
    return min(USUAL_MEMORY, machine.memory() // (_MEMORY_SHARES * processes))


def check_memory_limit(size: object, processes: int = 1) -> int:
    """Return a memory limit in bytes, or refuse it. None stands for the default."""
    if isinstance(size, float) and size.is_integer():
        size = int(size)
    return default_memory(processes) if size is None else whole_number(size, "memory_limit, in bytes,", 1)


def check_executor(executor: object) -> None:
    """Refuse what is neither an executor nor None."""
    if executor is not None and not isinstance(executor, Executor):
        raise InputError(
            "executor must be a concurrent.futures.Executor, such as Dask's client.get_executor(), "
            f"not {executor!r:.60}"
        )


class Timer:
    """The time that is left for one question, and where to `report` what is being done."""

    def __init__(self, seconds: float | None = None, report: Callable[[str], None] = lambda doing: None) -> None:
        self.deadline = math.inf if seconds is None else time.monotonic() + seconds
        self.report = report

    @property
    def remaining(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    def check(self) -> None:
        """Raise `LimitReached` once the time is up."""
        if time.monotonic() >= self.deadline:
            raise LimitReached("time")

    def part(self, seconds: float) -> "Timer":
        """Return a timer that ends after `seconds`, or with this one."""
        return Timer(min(seconds, self.remaining), self.report)

    def counting(self, doing: str) -> Callable[[int], None]:
        """Return a poll for compiled code, which says how much it has done. `doing` has a field for that number."""

        def poll(done: int) -> None:
            self.check()
            self.report(doing.format(done))

        poll(0)
        return poll


def arrivals(finished: SimpleQueue[Future[T]], seconds: float) -> set[Future[T]]:
    """Wait at most so long for a future to put itself in the queue, and take all that have.

    `concurrent.futures.wait` takes each future's lock. Ctrl-C can leave one held, and its task then never ends.
    """
    try:
        first = finished.get(timeout=seconds)
    except Empty:
        return set()
    return {first, *(finished.get() for _ in range(finished.qsize()))}


def in_worker(work: Callable[[Timer], T], timer: Timer, interrupt: Callable[[], None] = lambda: None) -> T:
    """Run `work` off the main thread, so that Ctrl-C never lands inside a solver library.

    On Ctrl-C or at the deadline, the timer that `work` polls runs out and `interrupt` is called until it ends.
    """
    own = timer.part(math.inf)
    outcome: Future[T] = Future()
    finished: SimpleQueue[Future[T]] = SimpleQueue()
    outcome.add_done_callback(finished.put)

    def run() -> None:
        try:
            outcome.set_result(work(own))
        except BaseException as error:
            outcome.set_exception(error)

    worker = threading.Thread(target=run)
    try:
        worker.start()
        while not arrivals(finished, 0.02) and timer.remaining:
            pass
    finally:
        own.deadline = -math.inf
        while worker.is_alive() and not outcome.done():
            interrupt()  # repeated, since a stop that arrives before the solver starts is lost
            worker.join(0.01)
    return outcome.result()

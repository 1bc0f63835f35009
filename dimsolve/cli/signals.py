"""Ctrl-C and SIGTERM end a command as its time limit would: what it has reached is printed and saved."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from dimsolve.support.output import PathLike, free_name
from dimsolve.support.stopping import last_limit, reached

T = TypeVar("T")

_ONE_STOP = 1.0  # seconds within which signals count as one; `timeout` sends one to the process and one to its group


class Stop:
    """The first signal that a command gets. It is true once there has been one.

    A signal raises `KeyboardInterrupt` until the command has a result. From then on the first one waits, so that it
    cannot cut printing or saving short, except inside `allowed`. A later signal always raises.
    """

    def __init__(self) -> None:
        self.number: int | None = None
        self._time = 0.0
        self._waits = False

    def __bool__(self) -> bool:
        return self.number is not None

    @property
    def status(self) -> int:
        """The exit status that a shell gives a program which this signal has ended."""
        return 128 + (self.number or signal.SIGINT)

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Handle both signals meanwhile. One that is ignored, as Ctrl-C is in a background job, stays so."""
        is_main = threading.current_thread() is threading.main_thread()
        numbers = [n for n in (signal.SIGINT, signal.SIGTERM) if is_main and signal.getsignal(n) != signal.SIG_IGN]
        before = {number: signal.signal(number, self._handle) for number in numbers}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    @contextmanager
    def allowed(self) -> Iterator[None]:
        """Let a signal end the block with `KeyboardInterrupt`. After one, the block does not begin."""
        try:
            self._waits = False
            if self:
                raise KeyboardInterrupt
            yield
        except KeyboardInterrupt:
            self.number = self.number or signal.SIGINT
            raise
        finally:
            self._waits = True

    def run(self, work: Callable[[], T], kind: type[Any]) -> T:
        """Return the result of the work or, after a signal, the one of this kind that it had reached."""
        try:
            with self.allowed():
                return work()
        except KeyboardInterrupt as interrupt:
            result = reached(interrupt, kind)
            if result is None:
                raise
            return result  # type: ignore[no-any-return]

    def finish(self, work: Callable[[float | None], T], seconds: float | None) -> T:
        """Do a last step, which takes a time limit. After a signal it gets a few seconds, from the start again."""
        with suppress(KeyboardInterrupt), self.allowed():
            return work(seconds)
        return work(last_limit(seconds))

    def output(self, path: PathLike) -> Path:
        """Return where to save a result. That of a stopped run goes beside a file, which may hold a whole one."""
        if not (self and Path(path).is_file()):
            return Path(path)
        beside = free_name(path)
        print(f"dimsolve: {path} is kept, and what this run reached goes to {beside}", file=sys.stderr)
        return beside

    def _handle(self, number: int, frame: object) -> None:
        if not self:
            self.number = number
            self._time = time.monotonic()
            if self._waits:
                return
        elif time.monotonic() < self._time + _ONE_STOP:
            return
        raise KeyboardInterrupt

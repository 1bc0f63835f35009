"""Ctrl-C may come at any moment of the wait for a worker, and must leave the worker able to end."""

import sys
import time
from concurrent.futures import Executor, Future
from contextlib import suppress
from itertools import count
from threading import Thread

import pytest

from dimsolve import LimitReached
from dimsolve.support.limits import Timer, in_worker
from dimsolve.support.running import Runner


def ends(function, *arguments):
    thread = Thread(target=function, args=arguments, daemon=True)
    thread.start()
    thread.join(10)
    return not thread.is_alive()


def interrupted(wait, is_waiting, calls):
    """Call `wait`, and interrupt it as a signal would, after so many calls of built-in functions while it waits."""
    made = count()

    def interrupt(frame, event, argument):
        if event == "c_return" and is_waiting() and next(made) == calls:
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt, LimitReached):
        try:
            sys.setprofile(interrupt)
            wait()
        finally:
            sys.setprofile(None)


class Busy(Executor):
    """Its one task runs until the test ends it."""

    def submit(self, *_):
        self.future = Future()
        self.future.set_running_or_notify_cancel()
        return self.future


@pytest.mark.parametrize("calls", range(20))
def test_an_executor_can_still_end_its_task(calls):
    executor, timer, handed_out = Busy(), Timer(0.1), []

    def tasks():
        yield "task"
        handed_out.append(True)

    results = Runner(executor, None).results(str, tasks(), timer)
    interrupted(lambda: next(results), lambda: handed_out and timer.remaining, calls)
    assert ends(executor.future.set_result, None)


@pytest.mark.parametrize("calls", range(20))
def test_a_solvers_thread_is_still_joined(calls):
    timer, started = Timer(0.2), []

    def work(own):
        time.sleep(0.03)
        started.append(True)
        while own.remaining:
            time.sleep(0.01)

    assert ends(interrupted, lambda: in_worker(work, timer), lambda: started and timer.remaining, calls)

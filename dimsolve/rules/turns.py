"""Taking turns: a search is a generator that yields whenever its time is up, and later goes on where it was."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import TypeVar

from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

T = TypeVar("T")

# Work that yields at the end of each turn, and at last returns a T.
Resumable = Generator[None, None, T]


@dataclass
class TimeShare:
    """The time of a search that takes turns. Whoever resumes the search sets it anew."""

    question: Timer  # of all the turns together
    turn: Timer  # of the one that is running
    seconds: float  # the length of a full turn


def in_turns(work: Callable[[Timer], T], time: TimeShare) -> Resumable[T]:
    """Try the work again in each turn until it has an answer. It must keep what it has learnt."""
    while True:
        try:
            return work(time.turn)
        except LimitReached as limit:
            if limit.reason != "time":
                raise
        yield None

"""Running a hunt's tasks that its log lacks, and adding up what they found."""

from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import takewhile
from typing import Any

from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Timer
from dimsolve.support.run_log import Record, RunLog
from dimsolve.support.running import Failure, Runner
from dimsolve.workbench.space import Rows
from dimsolve.workbench.task_settings import TaskSettings


class TaskRun:
    """One run of numbered tasks. The find is that of the lowest number, whichever came back first.

    `key` gives a number's task as the log has it. `rules` is the digest of the user's models, if there is one. A logged
    result counts if it has that digest, or if it has none and the user has said that their code is `unchanged`.
    """

    def __init__(
        self, log: RunLog, key: Callable[[int], object], solving: TaskSettings, rules: str | None, unchanged: bool
    ) -> None:
        self.log = log
        self.key = key
        self.solving = solving
        self.rules = rules
        self.unchanged = unchanged
        self.outcomes: dict[int, Record] = {}
        self.find: int | None = None
        self.first_open: int = 0
        self.examined: int = 0

    def run(
        self,
        runner: Runner,
        work: Callable[[Any], Record],
        tasks: Iterable[tuple[int, Any]],
        timer: Timer,
        tell: Callable[[int], None],
    ) -> str | None:
        """Do the tasks that the log lacks. Return "time" if that ran out."""

        def is_open(task: tuple[int, Any]) -> bool:
            logged = self.log.get(self.key(task[0]), self._counts)
            if logged is None or (logged["undecided"] and self.solving.differs_from(logged)):
                return True
            tell(self._note(task[0], logged))
            return False

        wanted = filter(is_open, takewhile(lambda _: self.find is None, tasks))
        try:
            with closing(runner.results(work, wanted, timer)) as results:
                failures: dict[int, Failure] = {}
                for (number, _), result in results:
                    if isinstance(result, Failure):
                        failures[number] = result
                    else:
                        self._log(number, result)
                        tell(self._note(number, result))
                    if self.find is not None and self.first_open > self.find:
                        break
                    if self.first_open in failures:  # one that comes after the find does not matter
                        raise InputError(f"a task of the hunt failed: {failures[self.first_open].message}")
        except LimitReached as limit:
            return limit.reason
        return None

    def _log(self, number: int, result: Record) -> None:
        record = dict(result)
        if self.rules is not None:
            record["rules"] = self.rules
        if result["undecided"]:
            record |= vars(self.solving)
        self.log.add(self.key(number), record)

    def tally(self) -> tuple[Rows | None, int, int]:
        """Return the find, and how many classes were examined and left undecided up to it."""
        counted = [outcome for number, outcome in self.outcomes.items() if self.find is None or number <= self.find]
        rows = None if self.find is None else self.outcomes[self.find]["rows"]
        return rows, sum(outcome["examined"] for outcome in counted), sum(outcome["undecided"] for outcome in counted)

    def _counts(self, logged: Record) -> bool:
        return logged.get("rules") == self.rules or (self.unchanged and None in (logged.get("rules"), self.rules))

    def _note(self, number: int, outcome: Record) -> int:
        """Take in a task's outcome, and return how many classes have been examined."""
        self.outcomes[number] = outcome
        if outcome["rows"] is not None and (self.find is None or number < self.find):
            self.find = number
        while self.first_open in self.outcomes:
            self.first_open += 1
        self.examined += int(outcome["examined"])
        return self.examined

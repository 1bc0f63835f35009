"""Whether a class of one size meets a condition, by the method that the user chose or that suits it best."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import count, repeat
from typing import Any, NamedTuple

from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import GRACE, Timer
from dimsolve.support.progress import Report, reporting
from dimsolve.support.run_log import Record, RunLog
from dimsolve.support.running import Runner
from dimsolve.support.stopping import INTERRUPT, keeping
from dimsolve.workbench.cases import cases_of, formulas_for, why_no_case
from dimsolve.workbench.cubes import Cube, conflicts_in, solve_cube
from dimsolve.workbench.evaluate import Judge
from dimsolve.workbench.hunt_tasks import TaskRun
from dimsolve.workbench.orbits import Orbits, can_list
from dimsolve.workbench.ordered import OrderedTables, can_number
from dimsolve.workbench.searching import BATCH, examine, walk
from dimsolve.workbench.space import Rows, Space
from dimsolve.workbench.starts import fitted

METHODS = ("auto", "exhaustive", "walk", "sat")
SEED = 0
WALKS = 200
STEPS = 5000

# The method "auto" lists the first number of classes at once, and the second after a short try of SAT.
_FEW_CLASSES = 20_000
_MOST_LISTED = 2_000_000
_SHORT_TRY_MEMORY = 600 << 20


class Answer(NamedTuple):
    """What one question of a hunt came to. `rows` is the find, if there is one.

    `stopped` is None, "time" or "interrupt". `total` is the number of classes, if they were listed, and `cases` that of
    the cases, for SAT. If there is no case, `ruled_out` says why.
    """

    judge: Judge
    method: str
    rows: Rows | None
    none_exists: bool
    examined: int
    undecided: int
    stopped: str | None
    total: int | None = None
    cases: int = 0
    ruled_out: str = ""


ClassListing = Orbits | OrderedTables


def listing(space: Space, method: str) -> ClassListing | None:
    """Return the classes of the space, if the method may list them."""
    if space.cyclic and method == "exhaustive":
        raise InputError("cyclic classes are not listed; use the method 'sat' or 'walk'")
    is_small = can_number(space) if space.ordered else can_list(space)
    if method in ("walk", "sat") or space.cyclic or (method == "auto" and not is_small):
        return None
    classes = OrderedTables(space) if space.ordered else Orbits(space)
    return classes if method == "exhaustive" or classes.count() <= _MOST_LISTED else None


@dataclass(frozen=True)
class Asker:
    """What the questions of one hunt share. If there are `several`, each task in the log says which it is for.

    After Ctrl-C, `ask` leaves the answer so far with the interrupt.
    """

    method: str
    seed: int
    walks: int
    steps: int
    runner: Runner
    timer: Timer
    log: RunLog
    unchanged: bool  # the user's word for their code
    progress: bool | Report
    several: bool
    orbits: Callable[[Space], ClassListing | None]  # `listing`, which takes a while
    start: Rows | None = None  # of every walk

    def ask(self, judge: Judge) -> Answer:
        """Search the judge's space for a class that meets its condition."""
        rules = None if self.log.path is None else judge.rules_digest(self.timer)
        if rules is None and judge.runs_own_code and self.log.was_resumed and not self.unchanged:
            raise InputError(
                f"the log {self.log.path} cannot show that your code still gives its results; if neither the code nor "
                "anything that it reads has changed, say so by --unchanged (unchanged=True), or else give another file"
            )
        search = partial(TaskRun, self.log, solving=judge.solving, rules=rules, unchanged=self.unchanged)
        if self.method == "sat":
            return self._by_sat(judge, search, judge.solving.memory_limit, count())
        if self.method == "auto" and self._is_worth_a_try(judge):
            answer = self._by_sat(judge, search, min(judge.solving.memory_limit, _SHORT_TRY_MEMORY), range(1))
            if answer.rows is not None or answer.none_exists or answer.stopped:
                return answer
        return self._one_by_one(judge, search(partial(self._key, judge)), self.orbits(judge.space))

    def _is_worth_a_try(self, judge: Judge) -> bool:
        """Say whether to try SAT first: not for one short list, the user's own walks, or a log of another method."""
        if (self.seed, self.walks, self.steps) != (SEED, WALKS, STEPS):
            return False
        orbits = None if self.several else self.orbits(judge.space)
        if orbits is not None and orbits.count() <= _FEW_CLASSES:
            return False
        try:
            formulas_for(judge, Timer())
        except InputError:
            return False
        return self.log.get(self._key(judge, 0)) is None

    def _key(self, judge: Judge, task: object) -> object:
        if not self.several:
            return task
        return {"sizes": judge.space.sizes, "condition": getattr(judge.condition, "normal_text", None), "task": task}

    def _one_by_one(self, judge: Judge, search: TaskRun, orbits: ClassListing | None) -> Answer:
        """Examine every class of a listing or, without one, take walks."""
        work: Callable[[Any], Record]
        tasks: Iterable[Any]
        if orbits is None:
            work = partial(walk, judge, self.seed, self.start and fitted(self.start, judge.space))
            tasks = repeat(self.steps, self.walks)
            total = self.walks * self.steps
        else:
            work = partial(examine, judge)
            tasks = orbits.batches(BATCH, self.timer)
            total = orbits.count()

        def answer(stopped: str | None) -> Answer:
            rows, examined, undecided = search.tally()
            if orbits is None:
                return Answer(judge, "walk", rows, False, examined, undecided, stopped)
            none_exists = rows is None and examined == total and not undecided
            return Answer(judge, "exhaustive", rows, none_exists, examined, undecided, stopped, total)

        noun = "steps" if orbits is None else "classes"
        with keeping(partial(answer, INTERRUPT)), reporting(self.progress, noun, counted=True) as tell:
            return answer(search.run(self.runner, work, enumerate(tasks), self.timer, lambda done: tell(done, total)))

    def _by_sat(self, judge: Judge, new_search: Callable[..., TaskRun], memory: int, rounds: Iterable[int]) -> Answer:
        """Solve the cubes in rounds, so that an easy case never waits for a hard one."""
        try:
            timer = Timer(self.timer.remaining + GRACE)
            formulas = formulas_for(judge, timer)
            cases = cases_of(judge, formulas, timer)
        except LimitReached:
            return Answer(judge, "sat", None, False, 0, 0, "time")
        if not cases:
            try:
                reason = why_no_case(judge, formulas, timer)
            except LimitReached:  # the answer is settled, with or without the names of the inequalities
                reason = "The known inequalities rule it out."
            return Answer(judge, "sat", None, True, 0, 0, None, ruled_out=reason)
        cubes = list(map(Cube, cases))
        searches: list[TaskRun] = []

        def answer(stopped: str | None) -> Answer:
            tallies = [search.tally() for search in searches]
            rows = tallies[-1][0] if tallies else None
            examined = sum(count for _, count, _ in tallies)
            undecided = sum(count for _, _, count in tallies)
            none_exists = rows is None and not (cubes or undecided or stopped)
            return Answer(judge, "sat", rows, none_exists, examined, undecided, stopped, cases=len(cases))

        stopped = None
        with keeping(partial(answer, INTERRUPT)), reporting(self.progress, "cubes", counted=True) as tell:
            for number in rounds:
                so_far = answer(None)
                if not cubes or stopped or so_far.rows is not None:
                    break
                keys = [self._key(judge, {"case": cube.case, "cube": cube.options}) for cube in cubes]
                search = new_search(keys.__getitem__)
                searches.append(search)
                work = partial(solve_cube, judge, memory, conflicts_in(number))
                report = partial(_tell_more, tell, so_far.examined, len(cubes))
                stopped = search.run(self.runner, work, enumerate(cubes), self.timer, report)
                splits = sorted((i, result["parts"]) for i, result in search.outcomes.items() if "parts" in result)
                cubes = [part for i, sizes in splits for part in cubes[i].parts(sizes)]
            return answer(stopped)


def _tell_more(tell: Report, before: int, total: int, done: int) -> None:
    tell(before + done, before + total)

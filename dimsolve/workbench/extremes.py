"""Hunts of several questions: the smallest class among some sizes, and the largest value at one size."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace

from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.fractions import Value, in_brief
from dimsolve.support.stopping import INTERRUPT, keeping, reached
from dimsolve.workbench.condition import Condition, Objective
from dimsolve.workbench.evaluate import Judge
from dimsolve.workbench.hunt_result import Hunt, check_find, conclude, game_text, reason, why_stopped
from dimsolve.workbench.methods import Answer
from dimsolve.workbench.space import in_boxes


class Questions(ABC):
    """Each answer settles which question comes next. `next` is None once there is none."""

    next: Judge | None

    def run(self, ask: Callable[[Judge], Answer], method: str) -> Hunt:
        """Ask the questions, and return the hunt. After Ctrl-C, the hunt so far is left with the interrupt."""
        with keeping(lambda: self._conclusion(in_haste=True)):
            while judge := self.next:
                try:
                    answer = ask(judge)
                except KeyboardInterrupt as interrupt:
                    self._take_last(reached(interrupt, Answer) or Answer(judge, method, None, False, 0, 0, INTERRUPT))
                    raise
                except InputError as error:
                    self._fail(judge, error)
                else:
                    self._take(answer)
            return self._conclusion(in_haste=False)

    @abstractmethod
    def _take(self, answer: Answer) -> None:
        """Note an answer, and choose the next question."""

    @abstractmethod
    def _take_last(self, answer: Answer) -> None:
        """Note the answer that Ctrl-C cut short, without any more work."""

    def _fail(self, judge: Judge, error: InputError) -> None:
        """Handle a question that ended in an error."""
        raise error

    @abstractmethod
    def _conclusion(self, in_haste: bool) -> Hunt:
        """Return the hunt that the answers so far make."""


class Smallest(Questions):
    """The sizes in turn. None stands for another, since a condition may name the sizes, or depend on unused labels."""

    def __init__(self, judges: Sequence[Judge]) -> None:
        self._judges = judges
        self._answers: list[Answer] = []
        self.next = judges[0]

    def _take(self, answer: Answer) -> None:
        self._answers.append(answer)
        is_over = answer.rows is not None or answer.stopped or len(self._answers) >= len(self._judges)
        self.next = None if is_over else self._judges[len(self._answers)]

    _take_last = _take

    def _conclusion(self, in_haste: bool) -> Hunt:
        answers = self._answers
        answer = answers[-1]
        is_range = len(self._judges) > 1
        refuted = [earlier.judge for earlier in answers if earlier.none_exists]
        open_ones = [earlier for earlier in answers if earlier.rows is None and not earlier.none_exists]
        if answer.rows is None and not open_ones and len(answers) < len(self._judges):  # stopped between two sizes
            open_ones = [Answer(self._judges[len(answers)], answer.method, None, False, 0, 0, answer.stopped)]
        if answer.rows is None and open_ones:
            answer = open_ones[0]._replace(stopped=answer.stopped)
        remark = ""
        if is_range and answer.rows is not None and open_ones:
            remark = f"It may not be the smallest: one with {open_ones[0].judge.space} may exist."
        elif is_range and (answer.rows is not None or answer.none_exists):
            earlier = len(answers) - 1
            few = {0: "That was the first size of the ranges.", 1: "The one earlier size of the ranges has none."}
            remark = few.get(earlier, f"The {earlier:,} earlier sizes of the ranges have none.")
        sizes = tuple(judge.space.sizes for judge in refuted)
        if is_range and open_ones:
            which = (
                f"Refuted, as hypotheses x instances x labels: {in_boxes(sizes)}." if sizes else "No size is refuted."
            )
            remark = f"{remark} {which}".strip()
        written = [judge for judge in refuted if isinstance(judge.condition, Condition)]
        optimal = answer.rows is not None and not open_ones
        return conclude(answer, in_haste, remark, optimal=optimal, refuted_sizes=sizes, _refuted=written)


class Largest(Questions):
    """Each find raises the bar for the next, until there is none. The first asks only that the objective be defined."""

    def __init__(self, judge: Judge, objective: Objective, condition: Condition | None) -> None:
        self._objective = objective
        self._condition = condition
        self.next = judge
        self._best: tuple[Answer, Value] | None = None
        self._failure: str | None = None

    def _take(self, answer: Answer) -> None:
        self._take_last(answer)
        self._raise_bar(answer.judge)

    def _take_last(self, answer: Answer) -> None:
        self._last = answer
        self.next = None

    def _raise_bar(self, judge: Judge) -> None:
        """Make the last answer's find the best, if it has one, and ask for more."""
        rows = self._last.rows
        if rows is None:
            return
        check_find(judge, rows)
        try:
            value = self._objective.value(judge.values(rows, range(judge.space.labels)))
        except LimitReached:
            self._last = self._last._replace(rows=None, undecided=self._last.undecided + 1)
            return
        equal, more = (self._objective.compared(sign, value, self._condition) for sign in ("==", ">"))
        self._best = self._last._replace(judge=replace(self._last.judge, condition=equal)), value
        self._last = self._last._replace(rows=None)
        self.next = replace(self._last.judge, condition=more)

    def _fail(self, judge: Judge, error: InputError) -> None:
        """End the hunt, but keep the best find."""
        if self._best is None:
            raise error
        self._failure = str(error)
        self._take_last(Answer(judge, self._best[0].method, None, False, 0, 0, None))

    def _conclusion(self, in_haste: bool) -> Hunt:
        if in_haste:
            self._raise_bar(replace(self._last.judge, solving=self._last.judge.solving.after_interrupt()))
        last = self._last
        judge = last.judge
        refuted = [judge] if last.none_exists else []
        if self._best is None:
            return conclude(last, in_haste, _refuted=refuted)
        best, value = self._best
        is_short = isinstance(value, float) or value.denominator < 10**6
        shown = in_brief(value) if is_short else f"about {float(value):.6g}"
        if last.none_exists:
            others = f"No {judge.space.kind} class with {judge.space} has more{game_text(judge)}. {reason(last)}"
        else:
            cause = self._failure or why_stopped(last)
            others = f"A class with more may still exist ({cause})." if cause else "A class with more may still exist."
        remark = f"It has {self._objective.normal_text} = {shown}. {others}"
        return conclude(best, in_haste, remark, value=value, optimal=last.none_exists, _refuted=refuted)

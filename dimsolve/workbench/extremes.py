"""Hunts of several questions: the smallest class among some sizes, and the largest value at one size."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from dimsolve.support.errors import LimitReached
from dimsolve.workbench.condition import Condition, Number, Objective
from dimsolve.workbench.finds import Hunt, check_find, conclude, reason
from dimsolve.workbench.judge import Judge
from dimsolve.workbench.methods import Answer

Ask = Callable[[Judge], Answer]


def smallest(ask: Ask, judges: Sequence[Judge]) -> Hunt:
    """The sizes in turn. None stands for another, since a condition may name the sizes, or depend on unused labels."""
    answers: list[Answer] = []
    for judge in judges:
        answers.append(answer := ask(judge))
        if answer.rows is not None or answer.stopped:
            break
    refuted = [earlier.judge for earlier in answers if earlier.none_exists]
    open_ones = [earlier for earlier in answers if earlier.rows is None and not earlier.none_exists]
    if answer.rows is None and open_ones:
        answer = open_ones[0]._replace(stopped=answer.stopped)
    remark = ""
    if len(judges) > 1 and answer.rows is not None and open_ones:
        remark = f"It may not be the smallest: one with {open_ones[0].judge.space} may exist."
    elif len(judges) > 1 and (answer.rows is not None or answer.none_exists):
        earlier = len(answers) - 1
        remark = {0: "That was the first size of the ranges.", 1: "The one earlier size of the ranges has none."}.get(
            earlier, f"The {earlier:,} earlier sizes of the ranges have none."
        )
    written = [judge for judge in refuted if isinstance(judge.condition, Condition)]
    return conclude(answer, remark, optimal=answer.rows is not None and not open_ones, _refuted=written)


def largest(ask: Ask, judge: Judge, objective: Objective, condition: Condition | None) -> Hunt:
    """Each find raises the bar for the next, until there is none. The judge asks only that the objective be defined."""
    best: Answer | None = None
    value: Number | None = None
    while (answer := ask(judge)).rows is not None:
        check_find(judge, answer.rows)
        try:
            value = objective.value(judge.values(answer.rows, range(judge.space.labels)))
        except LimitReached:
            answer = answer._replace(rows=None, undecided=answer.undecided + 1)
            break
        best = answer._replace(judge=replace(judge, condition=objective.compared("==", value, condition)))
        judge = replace(judge, condition=objective.compared(">", value, condition))
    refuted = [judge] * answer.none_exists
    if best is None or value is None:
        return conclude(answer, _refuted=refuted)
    shown = str(value) if value.denominator < 10**6 else f"about {float(value):.6g}"
    others = f"No {judge.space.kind} class with {judge.space} has more. {reason(answer)}"
    doubt = f"A class with more may still exist{' (the time ran out)' * answer.stopped}."
    remark = f"It has {objective.normal_text} = {shown}. {others if answer.none_exists else doubt}"
    return conclude(best, remark, value=value, optimal=answer.none_exists, _refuted=refuted)

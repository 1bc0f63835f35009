"""The expected mistakes of the best randomised learner, on the worst stream that some hypothesis explains."""

from dataclasses import dataclass

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.problem import Problem
from dimsolve.quantities.randomized.values import RandomizedValue
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer


@dataclass(frozen=True)
class ExpectedMistakes(RandomizedValue):
    """Without a horizon, it is the randomised Littlestone dimension."""

    name = "expected_mistakes"
    is_regret = False

    def problem(self, H: HypothesisClass) -> Problem[HypothesisClass]:
        problem = super().problem(H)
        if problem.horizon is None:
            _refuse_endless_game(problem)
        return problem


def _refuse_endless_game(problem: Problem[HypothesisClass]) -> None:
    """Refuse a game whose value is known only for a given number of rounds."""
    from dimsolve.games.stream_table import StreamTable, tables_by_instance
    from dimsolve.quantities.randomized.game import splits

    H, model = problem.H, problem.model
    timer = Timer()
    tables = (
        {*tables_by_instance(model, H, False, timer)} if model.varies else [StreamTable(model, H.cell_sets, [], timer)]
    )
    parts_the_class = all(map(splits, tables)) and not model.lies
    right_answers = (table.everything ^ move.wrong for table in tables for move in table.moves)
    has_one_right_answer = all(right.bit_count() <= 1 for right in right_answers)
    if parts_the_class and has_one_right_answer:
        return
    game = f"{model.name} with lies" if model.lies else model.name
    message = f"the expected mistakes of {game} need a horizon"
    message += ", unless the feedback names the target's one correct label"
    if parts_the_class:
        message += f"; from {H.table.distinct - 1:,} rounds on, the value stays the same"
    raise InputError(message)

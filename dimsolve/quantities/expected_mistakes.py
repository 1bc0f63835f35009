"""The expected mistakes of the best randomised learner, on the worst stream that some hypothesis explains."""

from dataclasses import dataclass
from functools import cache

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.problem import Problem
from dimsolve.quantities.randomized.values import RandomizedValue
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer

_FEW_CELLS = 1000


@dataclass(frozen=True)
class ExpectedMistakes(RandomizedValue):
    """Without a horizon, streams may have any length. For Ldim, that is the randomised Littlestone dimension."""

    name = "expected_mistakes"
    letter = "M"
    is_regret = False

    def problem(self, H: HypothesisClass) -> Problem[HypothesisClass]:
        problem = super().problem(H)
        if problem.horizon is None:
            _refuse_endless_game(problem)
        return problem


def _refuse_endless_game(problem: Problem[HypothesisClass]) -> None:
    """Refuse a game unless it ends by itself: each round leaves a prediction that is right for ever at its instance."""
    from dimsolve.games.facts import is_resolving
    from dimsolve.games.stream_table import StreamTable, tables_by_instance

    H, model = problem.H, problem.model
    timer = Timer()
    settles = cache(lambda table: is_resolving(table, timer, always=True))
    if not model.lies:
        # One table of all the cells stands for every instance, and is quicker than going through them.
        if not model.varies and len(H.cell_sets) <= _FEW_CELLS and settles(StreamTable(model, H.cell_sets, [], timer)):
            return
        if all(map(settles, tables_by_instance(model, H, False, timer))):
            return
    game = f"{model.name} with lies" if model.lies else model.name
    raise InputError(
        f"the expected mistakes of {game} need a horizon, since this game does not end by itself: "
        "after a round, the learner may still not know a right answer at its instance"
    )

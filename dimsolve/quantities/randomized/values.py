"""`expected_mistakes` and `minimax_regret`."""

import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any

from flint import fmpq

from dimsolve.checker.randomized_checker import MISTAKES
from dimsolve.checker.randomized_checker import REGRET as REGRET
from dimsolve.classes.hypothesis_class import HypothesisClass, as_class
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.built_in import find_model, without_scale
from dimsolve.games.models.model import Model
from dimsolve.games.problem import Problem, make_problem
from dimsolve.games.stream_table import StreamTable
from dimsolve.quantities.randomized.game import StreamGame, splits
from dimsolve.quantities.randomized.result import RandomizedResult
from dimsolve.quantities.randomized.solving import ProvedBound, Proving
from dimsolve.support.errors import InputError, LimitReached, whole_number
from dimsolve.support.fractions import as_fraction
from dimsolve.support.limits import GRACE, Budget, check_memory_limit
from dimsolve.support.progress import with_budget
from dimsolve.support.stopping import INTERRUPT, keeping

MAX_HORIZON = 1_000_000
_SHORTER_SECONDS = 1.0  # for shorter games after Ctrl-C


def expected_mistakes(
    H: Any,
    model: str | Model,
    *,
    horizon: int | None = None,
    family: Iterable[Iterable[Hashable]] | None = None,
    list_size: int | None = None,
    lies: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = False,
) -> RandomizedResult:
    """The expected mistakes of the best randomised learner, on the worst stream that some hypothesis explains.

    The adversary fixes the stream, of at most `horizon` rounds, knowing the learner but not its draws (Pour, Mansouri
    and Ben-David, Definitions 2.1 to 2.3; Raman, Subedi and Tewari, Definition 4). For Ldim the horizon may be left
    out, which gives the randomised Littlestone dimension. The other options are those of `solve_dimension`.
    The value is a `Fraction`; a run that a limit stops has proved bounds and no value.

    >>> expected_mistakes([[0, 0], [0, 1], [1, 1]], "Ldim")
    <Result: expected_mistakes(Ldim) = 3/4>
    """
    problem = pose(H, model, False, horizon=horizon, family=family, list_size=list_size, lies=lies)
    return solve_problem(problem, False, time_limit, memory_limit, progress)


def minimax_regret(
    H: Any,
    model: str | Model,
    *,
    horizon: int,
    family: Iterable[Iterable[Hashable]] | None = None,
    list_size: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = False,
) -> RandomizedResult:
    """The expected regret of the best randomised learner, on the worst of all streams of `horizon` rounds.

    Regret is the learner's mistakes less the loss of the best hypothesis (Pour, Mansouri and Ben-David, Definitions 2.4
    to 2.6; Raman, Subedi and Tewari, Definition 3). The rest is as for `expected_mistakes`.

    >>> H3 = [[{1, 2}], [{0, 2}], [{0, 1}]]
    >>> [str(minimax_regret(H3, model, horizon=3).value) for model in ("LDset", "LDknown", "LDunknown")]
    ['1/3', '1/3', '3/5']
    """
    problem = pose(H, model, True, horizon=horizon, family=family, list_size=list_size)
    return solve_problem(problem, True, time_limit, memory_limit, progress)


QUANTITIES: dict[str, Callable[..., RandomizedResult]] = {MISTAKES: expected_mistakes, REGRET: minimax_regret}


def check_model(model: BoundModel, regret: bool, horizon: int | None) -> None:
    """Refuse what has no such value on any class."""
    if (plain := without_scale(model)).name != model.name:
        raise InputError(f"{model.name} has a scale, not a game of its own; its rounds are those of {plain.name}")
    if regret and model.lies:
        raise InputError(
            f"regret ranges over every stream, so {model.name} cannot have lies; ask for expected mistakes"
        )
    if regret and horizon is None:
        raise InputError("minimax regret needs a horizon")
    if horizon is not None:
        whole_number(horizon, "horizon", most=MAX_HORIZON)


def pose(H: Any, model: object, regret: bool, horizon: int | None, **options: Any) -> Problem[HypothesisClass]:
    found = find_model(model)
    check_model(replace(found, lies=options.get("lies") or found.lies), regret, horizon)
    problem = make_problem(as_class(H), found, horizon=horizon, **options)
    if horizon is None:
        table = StreamTable(problem.model, problem.H.cell_sets, [], Budget())
        parts = splits(table) and not problem.model.lies
        if not parts or any((table.everything ^ move.wrong).bit_count() > 1 for move in table.moves):
            enough = f"; from {problem.H.table.distinct - 1:,} rounds on, the value stays the same" * parts
            raise InputError(
                f"the expected mistakes of {found.name}{' with lies' * bool(problem.model.lies)} need a horizon, "
                f"unless the feedback names the target's one correct label{enough}"
            )
    return problem


def solve_problem(
    problem: Problem[HypothesisClass], regret: bool, time_limit: float | None, memory_limit: int | None, progress: bool
) -> RandomizedResult:
    start, memory = time.perf_counter(), check_memory_limit(memory_limit)
    rounds = max(1, problem.H.table.distinct - 1) if problem.horizon is None else problem.horizon
    proving: Proving | None = None

    def result(stopped: str | None) -> RandomizedResult:
        if proving is None:
            game, lower, upper = None, ProvedBound(fmpq(-rounds if regret else 0)), ProvedBound(fmpq(rounds))
        else:
            game, lower, upper = proving.game, proving.lower, proving.upper
        return RandomizedResult(
            REGRET if regret else MISTAKES,
            problem.model.name,
            problem.horizon,
            as_fraction(lower.bound),
            as_fraction(upper.bound),
            stopped if lower.bound < upper.bound else None,
            {"seconds": time.perf_counter() - start},
            problem,
            game,
            (lower, upper),
        )

    def interrupted() -> RandomizedResult:
        if proving is not None:
            proving.solve_shorter(Budget(_SHORTER_SECONDS))
        return result(INTERRUPT)

    with keeping(interrupted), with_budget(time_limit, progress) as budget:
        try:
            proving = Proving(
                StreamGame(problem.H, problem.model, regret, memory, Budget(budget.remaining + GRACE)), rounds
            )
        except LimitReached as limit:
            return result(limit.reason)
        return result(proving.solve(budget))

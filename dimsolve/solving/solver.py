"""`solve_dimension`, and the `Solver` that keeps its memo between questions."""

import time
from collections.abc import Hashable, Iterable
from fractions import Fraction
from numbers import Integral
from typing import Any, Literal, Self

from dimsolve.classes.hypothesis_class import HypothesisClass, as_class, is_rule_class
from dimsolve.engines.choice import make_settings
from dimsolve.games.game import Position
from dimsolve.models.problem import as_offsets, make_problem
from dimsolve.oracles.table import Oracle
from dimsolve.solving.deepening import Deepening, Report
from dimsolve.solving.evidence import TableEvidence
from dimsolve.solving.result import Result
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Budget, check_time_limit
from dimsolve.support.progress import live_bounds


class Solver:
    """Answers questions about the version spaces of one class in one model, and remembers what it has proved.

    It takes the options of `solve_dimension`; `time_limit` holds for each question. A version space is a collection
    of names. A deep copy shares the memo, and a pickle drops it.

    >>> solver = Solver([[0, 0], [0, 1], [1, 0], [1, 1]], "Ldim")
    >>> solver.dimension().value, solver.dimension([0, 1, 2]).value, solver.shatters(2, [0, 1, 2])
    (2, 1, False)
    """

    def __init__(
        self,
        H: Any,
        model: str,
        *,
        family: Iterable[Iterable[Hashable]] | None = None,
        gamma: Fraction | int | str | None = None,
        offsets: Iterable[int] | None = None,
        horizon: int | None = None,
        engine: str = "auto",
        time_limit: float | None = None,
        memory_limit: int | None = None,
        threads: int | None = None,
        progress: bool | Report = False,
        block_depth: int | Literal["whole"] | None = None,
        without: Iterable[str] = (),
    ) -> None:
        problem = make_problem(as_class(H), model, family, gamma, offsets, horizon)
        self._oracle = Oracle(problem, make_settings(engine, memory_limit, threads, block_depth, without))
        self._time_limit, self._progress = check_time_limit(time_limit), progress

    @property
    def H(self) -> HypothesisClass:
        return self._oracle.problem.H

    @property
    def model(self) -> str:
        return self._oracle.problem.model

    def dimension(
        self, version_space: Iterable[Hashable] | None = None, offsets: Iterable[int] | None = None
    ) -> Result:
        """The dimension of a version space (by default the whole class); −1 for an empty one."""
        start, budget, oracle = time.perf_counter(), Budget(self._time_limit), self._oracle
        asked, horizon = self._position(version_space, offsets), oracle.problem.horizon
        position, stopped = asked, None
        # These hold in every model, in case the time is up before the game is built.
        size, top = sum(mask.bit_count() for mask in asked.values()), max(asked, default=-1)
        bounds = Deepening(lambda d, b: oracle.reaches(position, d, horizon, b), top, top + max(size - 1, 0), None)
        try:
            with live_bounds(self.model, self._progress) as bounds.report:
                # The game of a small class takes no time to build, and its bounds may settle the value.
                game = oracle.game(Budget(budget.remaining + 0.2))
                position = game.without_twins(asked)
                bounds.lower, bounds.upper = game.bounds(position, horizon)
                bounds.run(budget)
        except LimitReached as limit:
            stopped = limit.reason
        except MemoryError:
            stopped = "memory"
        stats = {"seconds": time.perf_counter() - start, "states": 0, **oracle.stats()}
        stopped = stopped if bounds.lower < bounds.upper else None
        evidence = TableEvidence(oracle, asked, bounds.lower)
        return Result(self.model, bounds.lower, bounds.upper, oracle.settings.engine, stopped, stats, evidence)

    def shatters(
        self, d: int, version_space: Iterable[Hashable] | None = None, offsets: Iterable[int] | None = None
    ) -> bool:
        """Whether the dimension is at least d. A limit raises `LimitReached`: it is never a no."""
        if isinstance(d, bool) or not isinstance(d, Integral):
            raise InputError(f"d must be a whole number, not {d!r}")
        budget = Budget(self._time_limit)
        position = self._oracle.game(budget).without_twins(self._position(version_space, offsets))
        return d < 0 or self._oracle.reaches(position, int(d), self._oracle.problem.horizon, budget)

    def _position(self, version_space: Iterable[Hashable] | None, offsets: Iterable[int] | None) -> Position:
        given = self._oracle.problem.offsets if offsets is None else as_offsets(self.H, self.model, offsets)
        return self._oracle.position(version_space, given)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def solve_dimension(
    H: Any,
    model: str,
    *,
    family: Iterable[Iterable[Hashable]] | None = None,
    gamma: Fraction | int | str | None = None,
    offsets: Iterable[int] | None = None,
    horizon: int | None = None,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | None = None,
    threads: int | None = None,
    progress: bool | Report = False,
    block_depth: int | Literal["whole"] | None = None,
    without: Iterable[str] = (),
) -> Result:
    """The number of mistakes that the best learner can be forced to make on H, with a shattered tree.

    H is a `HypothesisClass`, anything that its constructor takes, or a `RuleClass`. The models are Ldim (Littlestone),
    LDset, LDknown and LDunknown (Pour, Mansouri and Ben-David, arXiv 2602.09402), and SLdim and MSdim (Raman, Subedi
    and Tewari, arXiv 2306.06247).

    family: the sets of labels that may be revealed, for SLdim and MSdim; by default `H.family`.
    gamma: the exact scale of MSdim.
    offsets: the mistakes already made if each hypothesis is the target, for LDunknown.
    horizon: the number of rounds.
    engine: "auto", "search", "sat" or "cpsat".
    time_limit, memory_limit: seconds, and bytes for the memo or a formula. A stopped run has true bounds and no value.
    threads: by default, every core.
    progress: True shows live bounds on a terminal; a function is called with (lower, upper).
    block_depth: the levels of the tree in one formula, or "whole", for sat and cpsat.
    without: pruning rules to switch off.

    >>> H = [[{0}, {0}], [{0, 2}, {1}], [{1}, {0}], [{1}, {2}]]
    >>> [solve_dimension(H, model).value for model in ("LDset", "LDknown", "LDunknown")]
    [1, 2, 2]
    """
    options: dict[str, Any] = {
        "family": family,
        "gamma": gamma,
        "offsets": offsets,
        "horizon": horizon,
        "engine": engine,
        "time_limit": time_limit,
        "memory_limit": memory_limit,
        "threads": threads,
        "progress": progress,
        "block_depth": block_depth,
        "without": without,
    }
    if is_rule_class(H):
        from dimsolve.rules import solve_rule_class

        return solve_rule_class(H, model, **options)
    return Solver(H, model, **options).dimension()

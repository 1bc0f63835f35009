"""`solve_dimension`, and the `Solver` that keeps its memo between questions."""

import time
from collections.abc import Hashable, Iterable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from numbers import Integral
from typing import Any, Literal

from dimsolve.classes.given_by_rule import GivenByRule
from dimsolve.classes.hypothesis_class import as_class
from dimsolve.engines.base import ENGINES as ENGINES
from dimsolve.engines.choice import has_kernel as has_kernel
from dimsolve.engines.choice import make_settings as make_settings
from dimsolve.games.models.model import Model
from dimsolve.games.problem import as_offsets, make_problem
from dimsolve.oracles.protocol import Oracle
from dimsolve.oracles.table import TableOracle
from dimsolve.quantities.deepening import Deepening
from dimsolve.quantities.result import Result
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import GRACE, Budget, check_executor, check_time_limit
from dimsolve.support.output import PathLike
from dimsolve.support.progress import Report, reporting
from dimsolve.support.sharing import Shared
from dimsolve.support.stopping import INTERRUPT, keeping

_NEEDS_A_TABLE = "a question about a version space or other offsets needs a table; use H.to_table()"


class Solver(Shared):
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
        model: str | Model,
        *,
        family: Iterable[Iterable[Hashable]] | None = None,
        gamma: Fraction | int | str | None = None,
        offsets: Iterable[int] | None = None,
        horizon: int | None = None,
        list_size: int | None = None,
        lies: int | None = None,
        engine: str = "auto",
        time_limit: float | None = None,
        memory_limit: int | None = None,
        threads: int | None = None,
        progress: bool | Report = False,
        block_depth: int | Literal["whole"] | None = None,
        without: Iterable[str] = (),
    ) -> None:
        H = H if isinstance(H, GivenByRule) else as_class(H)
        self._problem = problem = make_problem(
            H, model, family=family, gamma=gamma, offsets=offsets, horizon=horizon, list_size=list_size, lies=lies
        )
        self._time_limit, self._progress = check_time_limit(time_limit), progress
        self._oracle: Oracle[Any]
        if isinstance(H, GivenByRule):
            from dimsolve.rules.oracle import RuleOracle

            self._oracle = RuleOracle(problem, engine, memory_limit, threads, block_depth, without)
        else:
            self._oracle = TableOracle(problem, make_settings(engine, memory_limit, threads, block_depth, without))

    @property
    def H(self) -> Any:
        return self._problem.H

    @property
    def model(self) -> str:
        return self._problem.model.name

    def dimension(
        self, version_space: Iterable[Hashable] | None = None, offsets: Iterable[int] | None = None
    ) -> Result:
        """The dimension of a version space (by default the whole class); −1 for an empty one."""
        start, budget = time.perf_counter(), Budget(self._time_limit)
        offsets = None if offsets is None else self._checked_offsets(offsets)
        asked = self._problem if offsets is None else replace(self._problem, offsets=offsets)
        bounds: Deepening | None = None

        def result(bounds: Deepening, stopped: str | None) -> Result:
            stats = {"seconds": time.perf_counter() - start, "states": 0, **oracle.stats()}
            stopped = stopped if bounds.lower < bounds.upper else None
            engine = oracle.settings.engine
            return Result(self.model, bounds.lower, bounds.upper, engine, stopped, stats, asked, oracle, at)

        with keeping(lambda: bounds and result(bounds, INTERRUPT)):
            # A small class takes no time to prepare, and its bounds may settle the value.
            preparing = Budget(budget.remaining + GRACE)
            with suppress(LimitReached):  # the limit comes up again below, once there are bounds to return
                self._prepared(preparing)
            oracle, at = self._oracle, self._position(version_space, offsets)
            first = oracle.first_bounds(at) or oracle.bounds(at, preparing)
            bounds = Deepening(lambda d, part: oracle.reaches(at, d, part), *first)
            try:
                with reporting(self._progress, self.model) as report:
                    bounds.lower, bounds.upper = oracle.bounds(at, preparing)
                    bounds.run(budget, report)
            except LimitReached as limit:
                return result(bounds, limit.reason)
            except MemoryError:
                return result(bounds, "memory")
            return result(bounds, None)

    def shatters(
        self, d: int, version_space: Iterable[Hashable] | None = None, offsets: Iterable[int] | None = None
    ) -> bool:
        """Whether the dimension is at least d. A limit raises `LimitReached`: it is never a no."""
        if isinstance(d, bool) or not isinstance(d, Integral):
            raise InputError(f"d must be a whole number, not {d!r}")
        oracle, at = self._prepared(budget := Budget(self._time_limit)), self._position(version_space, offsets)
        return d < 0 or oracle.reaches(at, int(d), budget)

    def _prepared(self, budget: Budget) -> Oracle[Any]:
        self._oracle = self._oracle.prepared(budget)
        return self._oracle

    def _position(self, version_space: Iterable[Hashable] | None, offsets: Iterable[int] | None) -> Any:
        if isinstance(self.H, GivenByRule) and version_space is not None:
            raise InputError(_NEEDS_A_TABLE)
        return self._oracle.position(version_space, None if offsets is None else self._checked_offsets(offsets))

    def _checked_offsets(self, offsets: Iterable[int]) -> tuple[int, ...] | None:
        if isinstance(self.H, GivenByRule):
            raise InputError(_NEEDS_A_TABLE)
        checked = as_offsets(self.H, model := self._problem.model, offsets)
        if not model.hides_mistakes and self._problem.offsets is None:
            raise InputError(f"to ask {self.model} about other offsets, make the Solver with offsets")
        return checked


def oracle_for_parts(solver: Solver) -> TableOracle:
    if not isinstance(oracle := solver._oracle, TableOracle):
        raise InputError("an executor or a log needs a table; if the class is small enough, use H.to_table()")
    if not oracle.is_compiled:
        cause = f"the engine {oracle.settings.engine}" if oracle.settings.engine != "search" else solver.model
        raise InputError(f"an executor or a log needs the compiled search, which {cause} does not use")
    return oracle


def solve_dimension(
    H: Any,
    model: str | Model,
    *,
    family: Iterable[Iterable[Hashable]] | None = None,
    gamma: Fraction | int | str | None = None,
    offsets: Iterable[int] | None = None,
    horizon: int | None = None,
    list_size: int | None = None,
    lies: int | None = None,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | None = None,
    threads: int | None = None,
    progress: bool | Report = False,
    block_depth: int | Literal["whole"] | None = None,
    without: Iterable[str] = (),
    executor: Executor | None = None,
    log: PathLike | None = None,
) -> Result:
    """The number of mistakes that the best learner can be forced to make on H, with a shattered tree.

    H is a `HypothesisClass`, anything that its constructor takes, or a `RuleClass`. The models are Ldim (Littlestone),
    LDset, LDknown and LDunknown (Pour, Mansouri and Ben-David, arXiv 2602.09402), SLdim and MSdim (Raman, Subedi and
    Tewari, arXiv 2306.06247), BLdim (bandit feedback), ListLdim (lists of labels), and any `Model` of your own.

    family: the sets of labels that may be revealed, for SLdim and MSdim; by default `H.family`.
    gamma: the exact scale of MSdim.
    offsets: the mistakes already made if each hypothesis is the target, for LDunknown and your own models.
    horizon: the number of rounds.
    list_size: the labels in each prediction of ListLdim.
    lies: the most rounds in which the correct label is not the target's, for Ldim, BLdim and ListLdim.
    engine: "auto", "search", "sat" or "cpsat".
    time_limit, memory_limit: seconds, and bytes for the memo or a formula. A stopped run has true bounds and no value.
    threads: by default, every core.
    progress: True shows live bounds on a terminal; a function is called with (lower, upper).
    block_depth: the levels of the tree in one formula, or "whole", for sat and cpsat.
    without: pruning rules to switch off.
    executor: any `concurrent.futures.Executor`, such as Dask's, whose workers then share the solve and its proofs.
    log: a file to which each finished part of the solve is written, and from which it resumes.

    >>> H = [[{0}, {0}], [{0, 2}, {1}], [{1}, {0}], [{1}, {2}]]
    >>> [solve_dimension(H, model).value for model in ("LDset", "LDknown", "LDunknown")]
    [1, 2, 2]
    """
    options = dict(locals())
    del options["executor"], options["log"]
    solver = Solver(**options)
    if executor is None and log is None:
        return solver.dimension()
    check_executor(executor)
    whole = oracle_for_parts(solver)
    from dimsolve.oracles.spread import in_parts

    with in_parts(whole, executor, log) as solver._oracle:
        return solver.dimension()

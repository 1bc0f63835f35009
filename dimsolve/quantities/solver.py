"""The public functions that solve one class. Each turns its keywords into a `Quantity` and `Options` at once."""

from collections.abc import Hashable, Iterable
from concurrent.futures import Executor
from fractions import Fraction
from functools import partial
from math import inf
from numbers import Rational
from typing import TYPE_CHECKING, Any, Literal

from dimsolve.games.cost import as_loss
from dimsolve.quantities.dimension import DimensionSearch
from dimsolve.quantities.expected_mistakes import ExpectedMistakes
from dimsolve.quantities.minimax_regret import MinimaxRegret
from dimsolve.quantities.names import Named, read_game, read_quantity
from dimsolve.quantities.quantity import Options, Quantity
from dimsolve.quantities.result import Result
from dimsolve.quantities.vc import VC
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer, check_memory_limit, check_time_limit
from dimsolve.support.output import PathLike
from dimsolve.support.progress import Report

if TYPE_CHECKING:
    from dimsolve.oracles.follower import Follower


def solve(H: Any, quantity: Quantity, options: Options, time_limit: float | None) -> Result:
    """Check a user's class and options, and compute the quantity."""
    H = quantity.as_class(H)
    quantity.check_parameters()
    if unused := options.unused_by(quantity):
        raise InputError(f"{unused[0]} is not for {quantity.name}")
    if options.memory_limit is not None:
        check_memory_limit(options.memory_limit)
    if options.threads is not None:
        whole_number(options.threads, "threads", 1)
    return quantity.solve(H, options, Timer(check_time_limit(time_limit)))


class Solver(DimensionSearch):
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
        model: Named,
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
        dimension = read_game(model).with_parameters(
            family=family, gamma=gamma, offsets=offsets, horizon=horizon, list_size=list_size, lies=lies
        )
        options = Options(engine, memory_limit, threads, progress, block_depth, without)
        super().__init__(dimension, dimension.as_class(H), options)
        self._time_limit = check_time_limit(time_limit)

    @property
    def H(self) -> Any:
        """The class."""
        return self._problem.H

    @property
    def model(self) -> str:
        """The model's name."""
        return self._problem.model.name

    def dimension(
        self, version_space: Iterable[Hashable] | None = None, offsets: Iterable[int] | None = None
    ) -> Result:
        """Solve for the dimension of a version space, by default the whole class. That of an empty one is −1."""
        return self._solve(Timer(self._time_limit), version_space, offsets)

    def _follower(self) -> "Follower":
        """Return the game before its first round, for a player to follow."""
        from dimsolve.oracles.follower import Follower

        timer = partial(Timer, self._time_limit)
        return Follower.at_start(self._problem, self._prepared(timer()), timer)

    def shatters(
        self, d: Value, version_space: Iterable[Hashable] | None = None, offsets: Iterable[int] | None = None
    ) -> bool:
        """Say whether the dimension is at least d. A limit raises `LimitReached`: it is never a no."""
        if isinstance(d, bool) or not (isinstance(d, Rational) or d == inf):
            raise InputError(f"d must be a whole number, a Fraction or math.inf, not {d!r}")
        timer = Timer(self._time_limit)
        oracle = self._prepared(timer)
        at = self._position(version_space, offsets)
        return d < 0 or oracle.reaches(at, as_loss(d), timer)


def solve_dimension(
    H: Any,
    model: Named,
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
    """Solve for the mistakes that the best learner can be forced to make on H in a model, or for another quantity.

    H is a `HypothesisClass`, anything that its constructor takes, or a `RuleClass`. The models are Ldim (Littlestone),
    LDset, LDknown and LDunknown (Pour, Mansouri and Ben-David, arXiv 2602.09402), SLdim and MSdim (Raman, Subedi and
    Tewari, arXiv 2306.06247), BLdim (bandit feedback), ListLdim (lists of labels), and any `Model` of your own.

    model: a `Model`, or a name with any parameters, such as "Ldim", "ListLdim(2)", "mine.py:Near(1)", "VC" or
        "minimax_regret(LDknown, 3)". A parameter may be in the name or a keyword; if both, they must agree.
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
    quantity = read_quantity(model).with_parameters(
        family=family, gamma=gamma, offsets=offsets, horizon=horizon, list_size=list_size, lies=lies
    )
    options = Options(engine, memory_limit, threads, progress, block_depth, without, executor, log)
    return solve(H, quantity, options, time_limit)


def vc_dimension(
    H: Any,
    *,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    threads: int | None = None,
    progress: bool | Report = False,
    without: Iterable[str] = (),
) -> Result:
    """Solve for the size of the largest set of instances on which a binary class gives every pattern of labels.

    In a partial class, each pattern needs a hypothesis that is defined on the whole set. The options are those of
    `solve_dimension`.

    >>> result = vc_dimension([[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 1, 1]])
    >>> result.value, result.shattered
    (2, (0, 2))
    """
    options = Options(memory_limit=memory_limit, threads=threads, progress=progress, without=without)
    return solve(H, VC(), options, time_limit)


def expected_mistakes(
    H: Any,
    model: Named,
    *,
    horizon: int | None = None,
    family: Iterable[Iterable[Hashable]] | None = None,
    list_size: int | None = None,
    lies: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = False,
) -> Result:
    """Solve for the expected mistakes of the best randomised learner, on the worst stream that a hypothesis explains.

    The adversary fixes the stream, of at most `horizon` rounds, knowing the learner but not its draws (Pour, Mansouri
    and Ben-David, Definitions 2.1 to 2.3; Raman, Subedi and Tewari, Definition 4). Where the game ends by itself,
    the horizon may be left out; for Ldim, that gives the randomised Littlestone dimension. The other options are those
    of `solve_dimension`.
    The value is a `Fraction`; a run that a limit stops has proved bounds and no value.

    >>> expected_mistakes([[0, 0], [0, 1], [1, 1]], "Ldim")
    <Result: expected_mistakes(Ldim) = 3/4>
    """
    game = read_quantity(model).with_parameters(horizon=horizon, family=family, list_size=list_size, lies=lies)
    return solve(H, ExpectedMistakes().of(game), Options(memory_limit=memory_limit, progress=progress), time_limit)


def minimax_regret(
    H: Any,
    model: Named,
    *,
    horizon: int,
    family: Iterable[Iterable[Hashable]] | None = None,
    list_size: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = False,
) -> Result:
    """Solve for the expected regret of the best randomised learner, on the worst of all streams of `horizon` rounds.

    Regret is the learner's mistakes less the loss of the best hypothesis (Pour, Mansouri and Ben-David, Definitions 2.4
    to 2.6; Raman, Subedi and Tewari, Definition 3). The rest is as for `expected_mistakes`.

    >>> H3 = [[{1, 2}], [{0, 2}], [{0, 1}]]
    >>> [str(minimax_regret(H3, model, horizon=3).value) for model in ("LDset", "LDknown", "LDunknown")]
    ['1/3', '1/3', '3/5']
    """
    game = read_quantity(model).with_parameters(horizon=horizon, family=family, list_size=list_size)
    return solve(H, MinimaxRegret().of(game), Options(memory_limit=memory_limit, progress=progress), time_limit)

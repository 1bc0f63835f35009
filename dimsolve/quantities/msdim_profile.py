"""MSdim at every scale: a step function with exact breakpoints."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from dimsolve.classes.hypothesis_class import as_class
from dimsolve.engines.measure import MeasureEngine
from dimsolve.games.problem import as_gamma
from dimsolve.games.state import State
from dimsolve.oracles.table import TableOracle
from dimsolve.quantities.solver import Solver
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer, check_time_limit


@dataclass(frozen=True, repr=False)
class Profile:
    """Each step (γ, d) says that MSdim is d above the step before it, up to and including γ. The last is (1, 0)."""

    steps: tuple[tuple[Fraction, int], ...]

    def __call__(self, gamma: Fraction | int | str) -> int:
        scale = as_gamma(gamma)
        return next(d for end, d in self.steps if scale <= end)

    @property
    def breakpoints(self) -> tuple[Fraction, ...]:
        """The scales just above which MSdim drops."""
        return tuple(end for end, _ in self.steps[:-1])

    @property
    def sup(self) -> Fraction:
        """The supremum of γ·MSdim_γ: the expected mistakes that can be forced on any learner (RST Theorem 4)."""
        return max(end * d for end, d in self.steps)

    def __repr__(self) -> str:
        return "<Profile: " + ", ".join(f"{d} up to {end}" for end, d in self.steps) + ">"


def msdim_profile(
    H: Any,
    family: Iterable[Iterable[Hashable]] | None = None,
    *,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | None = None,
    threads: int | None = None,
) -> Profile:
    """Solve for the function γ → MSdim_γ on [0, 1] (Raman, Subedi and Tewari, arXiv 2306.06247, Definition 7).

    The options are those of `solve_dimension`. At the time limit it raises `LimitReached`.

    >>> profile = msdim_profile([[0], [1], [2]], [{0, 1}, {0, 2}, {1, 2}])
    >>> profile, profile("1/3"), profile("0.34"), profile.sup
    (<Profile: 2 up to 1/3, 0 up to 1>, 2, 0, Fraction(2, 3))
    """
    limits: dict[str, Any] = {"time_limit": time_limit, "memory_limit": memory_limit, "threads": threads}
    timer = Timer(check_time_limit(time_limit))
    solver = Solver(as_class(H), "MSdim", family=family, gamma=0, engine=engine, **limits)
    top = solver.dimension()
    if top.stopped:
        raise LimitReached(top.stopped)
    model = solver._problem.model
    plain = solver._oracle  # its memo serves every scale
    assert isinstance(plain, TableOracle)
    game = plain.game(timer)
    position = plain.position().searched
    # By Cramer's rule, a round's value has a denominator of at most n·n!, for a matrix of rank n.
    denominator = math.factorial(min(len(model.family or ()), len(model.labels)) + 1)
    steps: dict[Fraction, int] = {}
    reached = Fraction(0)
    d = top.lower
    while d:
        # No round has a value between the scale reached and this one, so no breakpoint is passed.
        above = reached + Fraction(1, reached.denominator * denominator)
        measure = MeasureEngine(game, above, plain, plain.settings.memory // 4)
        while d and not measure.shatters(game.state(position, d, None), timer):
            steps.setdefault(reached, d)
            d -= 1
        if d:
            reached = _weakest_round(measure, game.state(position, d, None), timer)
    return Profile((*steps.items(), (Fraction(1), 0)))


def _weakest_round(measure: MeasureEngine, root: State, timer: Timer) -> Fraction:
    """Return the largest scale at which the engine's tree for this state is still shattered."""
    weakest = Fraction(1)
    stack = [root]
    seen = {root}
    while stack:
        timer.check()
        state = stack.pop()
        x, replies, weights = measure.move(state, timer)
        pairs = list(zip(replies, weights or (), strict=True))
        for p in range(len(measure.game.menu(x).predictions)):
            weakest = min(weakest, Fraction(sum(weight for reply, weight in pairs if reply.wrong >> p & 1)))
        children = {child for child in measure.game.children(state, x, replies) if child.depth} - seen
        seen |= children
        stack += children
    return weakest

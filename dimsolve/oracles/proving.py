"""The best upper bound that can be proved within the limits, whoever lists the states."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

from numpy.typing import NDArray

from dimsolve.checker import checker
from dimsolve.checker.checker import Game, InvalidCertificate, Limits, State
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.problem import Problem
from dimsolve.oracles.strategy import list_states
from dimsolve.oracles.table import TableOracle
from dimsolve.proofs.certificate import claim_parts
from dimsolve.proofs.coded_table import CodedTable
from dimsolve.proofs.strategy import Strategy
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import GRACE, Budget

# The part of the time for the bound that is wanted. Looser ones are far cheaper, and get the rest.
FIRST_SHARE = 0.85


def prove(
    oracle: TableOracle, problem: Problem[HypothesisClass], rows: NDArray[Any], bound: int, budget: Budget
) -> tuple[Strategy | None, str | None]:
    """The strategy for a true `bound`, or for the best one within the limits, if any; and the limit that was hit.

    The problem's class is the given `rows` of the oracle's.
    """
    budget.report(f"proving the bound {bound}")
    best, stopped = None, None
    try:
        game, others = checkers_game(oracle, problem, bound, preparing := Budget(budget.remaining + GRACE))
        if (start := game.start(bound + 1)) is None:
            return Strategy(bound, others), None
        low, high = bound, bound + (problem.horizon or len(rows) * (game.lies + 1))
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if game.start(middle + 1) else (low, middle)
        best = None if game.start(high + 1) else Strategy(high)  # counting may bound nothing
        lister = cache(partial(_lister, oracle, game, rows, preparing))
        try:
            best = lister()(bound, start, budget.part(FIRST_SHARE * budget.remaining))
        except LimitReached as limit:
            stopped = limit.reason
            with suppress(LimitReached):
                for looser in range(high - 1, bound, -1):
                    budget.check()
                    best = lister()(looser, game.start(looser + 1) or start, budget)
    except LimitReached as limit:
        stopped = limit.reason
    except InvalidCertificate:  # the checker's game is past one of its limits
        stopped = "memory"
    return best and replace(best, others=others | best.others), stopped


def checkers_game(
    oracle: TableOracle, problem: Problem[HypothesisClass], bound: int, budget: Budget
) -> tuple[Game, dict[str, int]]:
    """With the search's own count of covers, and the key that claims it, if that helps and the checker confirms it."""
    data = claim_parts(problem, budget)[0]
    parts, data["lower"] = data["class"], {"bound": 0, "tree": None}
    data["class"] = {key: list(parts[key]) for key in ("labels", "family") if key in parts} | {"rows": parts["rows"]}
    game = Game(rules := checker.read_claim(data, Limits(poll=budget.check), CodedTable))
    if game.growth and game.start(bound + 1) and (growth := oracle.game(budget).facts.growth) > game.growth:
        with suppress(InvalidCertificate):
            return Game(rules, growth), {"cover" if growth.denominator == 1 else "helly": growth.numerator}
    return game, {}


def _lister(
    oracle: TableOracle, game: Game, rows: NDArray[Any], budget: Budget
) -> Callable[[int, State, Budget], Strategy]:
    checker.hold_replies(game)
    if not oracle.is_compiled:
        return partial(list_states, oracle, game, rows)
    from dimsolve.oracles.kernel_strategy import KernelLister

    return oracle.spread.strategy if oracle.spread else KernelLister(oracle, game, rows, budget)

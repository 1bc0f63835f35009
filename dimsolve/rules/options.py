"""From the user's options to the oracle of a rule class."""

from collections.abc import Iterable
from typing import Any

from dimsolve.engines.choice import make_settings
from dimsolve.models.problem import Problem
from dimsolve.rules.oracle import RuleOracle
from dimsolve.support.errors import InputError

# Each method, for `without=`. None of them changes a value.
SWITCHES = ("guessing", "listing", "parts", "symmetry", "table", "trees")


def rule_oracle(
    problem: Problem[Any],
    engine: str,
    memory: int | None,
    threads: int | None,
    block_depth: Any,
    without: Iterable[str],
) -> RuleOracle:
    if problem.model.gamma is not None:
        raise InputError(f"{problem.model.name} needs a table; if the class is small enough, use H.to_table()")
    if (engine := str(engine).lower()) == "search":
        raise InputError("the engine 'search' needs a table; use 'sat' or 'cpsat', or H.to_table()")
    if block_depth is not None:
        raise InputError("block_depth is for tables; a rule class chooses its own formulas")
    if max(problem.offsets or [0]) >> 60:
        raise InputError("the offsets of a rule class must be below 2^60")
    settings = make_settings("sat" if engine == "auto" else engine, memory, threads, None, without, SWITCHES)
    if settings.without >= {"listing", "trees"}:
        raise InputError("without both 'listing' and 'trees', nothing can prove an upper bound")
    return RuleOracle(problem, settings, engine)

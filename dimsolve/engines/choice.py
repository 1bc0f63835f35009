"""From the user's options to an engine."""

import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any

from dimsolve.engines.base import ENGINES, SWITCHES, Engine, Settings
from dimsolve.games.game import Game
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.limits import Timer, check_memory_limit

_NO_KERNEL = "dimsolve was installed without its search kernel, which needs a C++20 compiler"


@cache
def has_kernel() -> bool:
    """Return whether the compiled search is installed."""
    return find_spec("dimsolve._kernel") is not None


@cache
def _fastest() -> str:
    """Return the engine for "auto". The cache makes it warn only once."""
    if has_kernel():
        return "search"
    warnings.warn(f"{_NO_KERNEL}; using the slower engine 'sat'", RuntimeWarning, stacklevel=5)
    return "sat"


def make_settings(
    engine: str,
    memory_limit: float | None = None,
    threads: int | None = None,
    block_depth: Any = None,
    without: Iterable[str] = (),
    known: Sequence[str] = SWITCHES,
) -> Settings:
    """Check the options that say how to solve, and choose the engine for "auto"."""
    name = str(engine).lower()
    if name not in ENGINES:
        raise InputError(f"unknown engine {engine!r}; the engines are {', '.join(ENGINES)}")
    if name == "auto":
        name = _fastest() if block_depth is None else "sat"
    if name == "search" and not has_kernel():
        raise InputError(f"{_NO_KERNEL}; reinstall with one, or use the engine 'sat'")
    if block_depth is not None:
        if name == "search":
            raise InputError("block_depth is for the engines sat and cpsat")
        if block_depth != "whole":
            block_depth = whole_number(block_depth, "block_depth, unless it is 'whole',", 1)
    switches = frozenset([without] if isinstance(without, str) else without)
    if unknown := switches.difference(known):
        raise InputError(f"unknown switch {min(unknown)!r}; the switches are {', '.join(known)}")
    return Settings(
        name,
        check_memory_limit(memory_limit),
        None if threads is None else whole_number(threads, "threads", 1),
        block_depth,
        switches,
    )


def build_engine(game: Game, settings: Settings, timer: Timer) -> Engine:
    """Return the engine that the settings name. Its library is imported only now."""
    if settings.engine == "search":
        from dimsolve.engines.search import SearchEngine

        return SearchEngine(game, settings, timer)
    from dimsolve.engines.blocks import BlockEngine

    return BlockEngine(game, settings)

"""From the name of an engine to a solver. Each library is imported only when it is used."""

from collections import Counter

from dimsolve.encodings.formula import Formula
from dimsolve.encodings.solvers.backend import Backend


def new_backend(
    engine: str, formula: Formula, threads: int = 1, stats: Counter[str] | None = None, short_calls: bool = False
) -> Backend:
    """Return the solver of "sat" or "cpsat" for a formula. 0 threads are as many as there are cores.

    `short_calls` says that the formula will get many easy questions, and not a few hard ones.
    """
    if engine == "cpsat":
        from dimsolve.encodings.solvers.cpsat import CpSat

        return CpSat(formula, threads, stats)
    from dimsolve.encodings.solvers import sat

    return sat.PySat(formula, sat.FOR_SHORT_CALLS if short_calls else sat.FOR_LONG_CALLS, stats)

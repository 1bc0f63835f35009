"""`profile`: every parameter of one class, within one time limit."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Any

from dimsolve.classes.hypothesis_class import HypothesisClass, as_table
from dimsolve.proofs.verification import Subject
from dimsolve.quantities.built_in import QUANTITIES
from dimsolve.quantities.inequalities import RELATED, Bounds, is_binary, tightened
from dimsolve.quantities.names import Named, Names, usual_quantities
from dimsolve.quantities.quantity import Options, Quantity
from dimsolve.quantities.result import Result
from dimsolve.support.errors import InputError, LimitReached, whole_number
from dimsolve.support.limits import GRACE, Timer, check_memory_limit, check_time_limit
from dimsolve.support.output import PathLike
from dimsolve.support.progress import Report, reporting
from dimsolve.support.stopping import INTERRUPT, keeping, reached
from dimsolve.workbench.class_profile import ClassProfile, Entry
from dimsolve.workbench.proof_folder import ProofFolder, file_name, prove

USUAL_SECONDS = 60.0

_FIRST_TURN = 0.05  # seconds
_GROWTH = 6  # from one turn to the next
_MEMORY_SHARES = 4  # about so many searches keep a large memo between their turns


def profile(
    H: Any,
    models: Named | Iterable[Named] | None = None,
    *,
    time_limit: float | None = USUAL_SECONDS,
    memory_limit: int | None = None,
    threads: int | None = None,
    certificates: PathLike | None = None,
    progress: bool | Report = False,
) -> ClassProfile:
    """Solve for every parameter that fits a class, and tighten their bounds by the known inequalities.

    They take ever longer turns, so the cheapest are settled first.

    models: the quantities to solve instead. Each must fit.
    time_limit: seconds for all the values together, and again for all the proofs; None for no limit.
    memory_limit, threads: as for `solve_dimension`.
    certificates: a new folder for a certificate of each value, the table that they prove, and the checkers.
    progress: True draws a bar; a function is called with (done, total).

    >>> from dimsolve import catalog
    >>> found = profile(catalog.warmuth())
    >>> [found[name].value for name in ("VC", "NCTD", "RTD", "Ldim")]
    [2, 2, 3, 3]
    """
    seconds = check_time_limit(time_limit)
    timer = Timer(seconds)
    H = as_table(H, Timer(timer.remaining + GRACE))
    memory = max(1, check_memory_limit(memory_limit) // _MEMORY_SHARES)
    options = Options(memory_limit=memory, threads=None if threads is None else whole_number(threads, "threads", 1))
    quantities, unfit = _fitting(H, models)
    folder = None if certificates is None else _folder(certificates, H)
    run = _ProfileRun(H, quantities, unfit)
    with keeping(lambda: run.so_far(INTERRUPT)):
        with reporting(progress, "parameters", counted=True) as tell:
            run.solve(options, timer, lambda done: tell(done, len(quantities)))
        if folder is not None:
            with reporting(progress, "proofs", counted=True) as tell:
                run.prove(folder, Timer(seconds), lambda done: tell(done, len(quantities)))
    return run.so_far("time")


def _fitting(H: HypothesisClass, models: Named | Iterable[Named] | None) -> tuple[list[Quantity], dict[str, str]]:
    """Return the quantities to solve, and why each of the others does not fit."""
    if models is not None:
        named = Names().read_all(models)
        if not named:
            raise InputError("give at least one model, or None for all that fit")
        for quantity in named:
            quantity.check_parameters()
            quantity.check(H)
        return named, {}
    fitting = usual_quantities(H.is_multi_label, family=H.family)
    for quantity in fitting:
        quantity.check(H)
    unfit = {}
    for quantity in QUANTITIES:
        if quantity.name in RELATED and quantity not in fitting:
            try:
                quantity.check(H)
                fitting.append(quantity)
            except InputError as error:
                unfit[quantity.name] = str(error)
    return fitting, unfit


def _folder(path: PathLike, H: HypothesisClass) -> ProofFolder:
    """Open the folder of proofs, and refuse one that holds another class's."""
    folder = ProofFolder(path, {})
    if folder.has_files({}):
        folder.read_files({}, lambda name: Subject(H, None, None))
    return folder


class _ProfileRun:
    """The bounds so far on each quantity, by its name, with its last result."""

    def __init__(self, H: HypothesisClass, quantities: Sequence[Quantity], unfit: dict[str, str]) -> None:
        self._H = H
        self._quantities = {str(quantity): quantity for quantity in quantities}
        self._unfit = unfit
        borrows_a_name = any(quantity.runs_own_code and str(quantity) in RELATED for quantity in quantities)
        self._is_related = not (H.is_multi_label or H.is_partial or borrows_a_name)  # by the inequalities
        self._known: dict[str, Bounds] = {}
        self._results: dict[str, Result] = {}
        self._proved: dict[str, tuple[Any, Any]] = {}

    def solve(self, options: Options, timer: Timer, tell: Callable[[int], None]) -> None:
        """Give the open quantities turns. The last turns share all the time that is left."""
        with_grace = Timer(timer.remaining + GRACE)
        turn = _FIRST_TURN
        while waiting := self._open():
            for place, name in enumerate(waiting):
                tell(len(self._quantities) - len(self._open()))
                if not (timer if name in self._results else with_grace).remaining:
                    continue
                share = timer.remaining / (len(waiting) - place)
                self._take_turn(name, options, timer.part(turn if turn * _GROWTH / 2 < share else share))
            if not timer.remaining:
                break
            turn *= _GROWTH
        tell(len(self._quantities) - len(self._open()))

    def _open(self) -> list[str]:
        """Return the quantities that a turn may help: also one that lacks only its own result, for the evidence."""
        results = self._results
        return [name for name in self._quantities if name not in results or results[name].stopped == "time"]

    def _take_turn(self, name: str, options: Options, timer: Timer) -> None:
        known = self._known.get(name, Bounds())
        try:
            result = self._quantities[name].solve_further(self._H, self._results.get(name), known, options, timer)
        except KeyboardInterrupt as interrupt:
            if cut_short := reached(interrupt, Result):
                self._take(name, cut_short)
            raise
        except InputError as error:  # a limit on size that only solving shows; the others may still be had
            if len(self._quantities) == 1:
                raise
            self._unfit[name] = str(error)
            del self._quantities[name]
        else:
            self._take(name, result)

    def _take(self, name: str, result: Result) -> None:
        """Note a result, and what follows from it for the others."""
        earlier = self._results.get(name)
        # A quantity that starts afresh may get less far in a last, short turn.
        is_worse = earlier is not None and (result.lower < earlier.lower or result.upper > earlier.upper)
        self._results[name] = replace(earlier, stopped=result.stopped) if earlier and is_worse else result
        bounds = self._known.get(name, Bounds(result.lower, result.upper))
        if result.lower > bounds.lower:
            bounds = bounds._replace(lower=result.lower, lower_by=None)
        if result.upper < bounds.upper:
            bounds = bounds._replace(upper=result.upper, upper_by=None)
        self._known[name] = bounds
        if self._is_related:
            self._known = tightened(self._known, is_binary(self._H))
        if any(bounds.lower > bounds.upper for bounds in self._known.values()):
            raise RuntimeError(f"{result} contradicts the known inequalities; please report this")

    def prove(self, folder: ProofFolder, timer: Timer, tell: Callable[[int], None]) -> None:
        """Save a certificate for each result. The quickest to solve go first, and leave their time to the others."""
        names = sorted(self._results, key=lambda name: (not self._results[name].exact, self._seconds(name)))
        files = {name: file_name({}, quantity, None) for name, quantity in self._quantities.items()}
        try:
            for place, name in enumerate(names):
                tell(place)
                share = max(timer.remaining / (len(names) - place), GRACE)
                limit = None if share == inf else share
                # The table says what is proved, as the warnings would.
                with suppress(LimitReached), warnings.catch_warnings(action="ignore"):
                    proof = prove(self._results[name], limit, upper=True)
                    folder.put(files[name], proof, limit)
                    self._proved[name] = proof.claim.lower, proof.claim.upper
        finally:
            folder.write_table([], [({}, list(files.values()))])

    def _seconds(self, name: str) -> float:
        return self._results[name].stats.get("seconds", 0)

    def so_far(self, cause: str) -> ClassProfile:
        """Return the profile. `cause` is what stopped the quantities that more time would help."""
        entries = {}
        for name in self._quantities:
            lower, upper, *relations = self._known.get(name, Bounds(-inf if name not in RELATED else 0))
            result = self._results.get(name)
            stopped = result.stopped if result and result.stopped not in (None, "time") else cause
            by = tuple(str(relation) for relation in relations if relation)
            entries[name] = Entry(lower, upper, None if lower == upper else stopped, by, result, self._proved.get(name))
        return ClassProfile(self._H, entries, self._unfit)

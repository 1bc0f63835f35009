"""`find_core`: the hypotheses and instances of a class that account for a value."""

import ast
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from random import Random
from typing import Any

from dimsolve.classes.hypothesis_class import HypothesisClass, as_table
from dimsolve.classes.views import View
from dimsolve.games.models.model import Model
from dimsolve.quantities.names import Named, Names, one_or_several, usual_quantities
from dimsolve.quantities.quantity import Quantity
from dimsolve.quantities.result import Result
from dimsolve.support.errors import InputError, LimitReached, whole_number
from dimsolve.support.limits import Timer, check_time_limit
from dimsolve.support.progress import Report, reporting
from dimsolve.support.stopping import keeping
from dimsolve.support.user_code import FileFunction
from dimsolve.workbench.condition import Condition, Objective, Values, is_bare_function
from dimsolve.workbench.evaluate import Predicate, holds, posed_quantities, values_of, with_horizon
from dimsolve.workbench.shrinking import deletions, descend, on_a_part
from dimsolve.workbench.space import counted
from dimsolve.workbench.task_settings import TaskSettings

_MOST_RESTARTS = 100
_USUAL_TRIALS = 10_000

Kept = frozenset[int]  # hypothesis h as h, and instance x as −1 − x


@dataclass(frozen=True)
class Core:
    """`H` is a part of the class, with its names, that still meets `condition`; `results` holds its values.

    It is `minimal` if no single hypothesis or instance can go, which only a limit can leave open. Another core may be
    smaller. `sizes` holds the hypotheses and instances at which each order of deletion ended.
    """

    H: HypothesisClass
    condition: str
    results: Mapping[str, Result]
    minimal: bool
    sizes: tuple[tuple[int, int], ...]

    def __str__(self) -> str:
        size = f"{counted(len(self.H), 'hypothesis', 'hypotheses')} and {counted(len(self.H.instances), 'instance')}"
        orders = f"{counted(len(self.sizes), 'order')} of deletion"
        most_h, most_x = max(self.sizes)
        doubt = "None of them can go." if self.minimal else "A limit cut the shrinking short, so more may go."
        return f"A core for {self.condition} has {size}. {doubt} The largest from {orders} was {most_h} × {most_x}."

    def __repr__(self) -> str:
        return f"<Core: {self}>"

    def _repr_html_(self) -> str:
        return View(self.H).html(str(self), *map(str, self.results.values()))


def find_core(
    H: Any,
    keep: Named | Iterable[Named] | Predicate | None = None,
    *,
    models: Iterable[Named] = (),
    horizon: int | None = None,
    restarts: int | None = None,
    seed: int = 0,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | None = None,
    total_time: float | None = None,
    progress: bool | Report = False,
) -> Core:
    """Delete hypotheses and instances while a value or a condition is kept. Cells, labels and the family stay.

    keep: a model, a quantity such as "MSdim(1/3)" or an expression, whose value is kept; a condition as in
        `hunt`, such as "LDset < LDknown"; a list of these; or a function of a class. By default, each model that fits.
    models: your own models, which the text names by their classes.
    horizon: the number of rounds, in every model whose name gives none.
    restarts: the orders of deletion, of which the one with the fewest hypotheses, and then instances, wins. By
        default there are up to 100, and no new one starts after 10,000 classes have been tried.
    seed: of those orders.
    time_limit, memory_limit: for each dimension of each class that is tried.
    total_time: seconds for the whole search, after which the best core so far is solved once more, and returned.
    progress: True draws a bar; a function is called with (done, total).

    >>> from dimsolve import catalog
    >>> core = find_core(catalog.intervals(10), "VC")
    >>> len(core.H), len(core.H.instances), core.results["VC"].value
    (4, 2, 2)
    """
    timer = Timer(check_time_limit(total_time))
    solving = TaskSettings.checked(engine, time_limit, memory_limit)
    orders = _MOST_RESTARTS if restarts is None else whole_number(restarts, "restarts", 1)
    horizon = None if horizon is None else whole_number(horizon, "horizon")
    random = Random(whole_number(seed, "seed"))
    whole = as_table(H, timer)

    def values(part: HypothesisClass) -> Values:
        def solve(quantity: Quantity) -> Result:
            total_ends_first = total_time is not None and (time_limit is None or timer.remaining <= time_limit)
            settings = replace(solving, time_limit=timer.remaining) if total_ends_first else solving
            return settings.solve(part, with_horizon(quantity, horizon))

        return values_of(part, part.table.distinct, solve)

    whole_values = values(whole)
    test = _read(keep, whole, Names(models), whole_values)
    posed = posed_quantities(test, horizon)
    is_met = _meets(test, whole, whole_values)
    if is_met is None:
        raise LimitReached("time" if time_limit or total_time else "memory", "a limit left the class's own value open")
    if not is_met:
        found = ", ".join(map(str, solving.solve_each(whole, posed).values()))
        raise InputError(f"the class does not meet the condition: {found}".removesuffix(": "))
    search = _CoreSearch(whole, lambda part: _meets(test, part, values(part)), timer)

    def best_core(settings: TaskSettings) -> Core:
        ends = search.ends_so_far()
        kept, minimal = min(ends, key=lambda end: (_sizes(end[0]), not end[1]))
        core = _part(whole, kept)
        text = test.normal_text if isinstance(test, Condition) else "the condition"
        return Core(core, text, settings.solve_each(core, posed), minimal, tuple(_sizes(kept) for kept, _ in ends))

    with keeping(lambda: best_core(solving.after_interrupt())):
        with reporting(progress, "orders", counted=True) as tell, suppress(LimitReached):
            while len(search.ends) < orders and (restarts or search.trials < _USUAL_TRIALS):
                tell(len(search.ends), orders)
                search.try_an_order(random)
            tell(len(search.ends), len(search.ends))
        return best_core(solving)


class _CoreSearch:
    """Deletes from a class in one order after another. `ends` has where each ended, and whether that is minimal."""

    def __init__(self, H: HypothesisClass, meets: Callable[[HypothesisClass], bool | None], timer: Timer) -> None:
        self._H = H
        self._class_meets = meets
        self._timer = timer
        self._everything = self._best = frozenset(range(-len(H.instances), len(H)))
        self._tried: dict[bytes, bool | None] = {}  # by a digest, since the sets may be large
        self.ends: list[tuple[Kept, bool]] = []

    @property
    def trials(self) -> int:
        return len(self._tried)

    def try_an_order(self, random: Random) -> None:
        steps = deletions(_groups(self._H, len(self.ends), random))
        self.ends.append(descend(self._everything, steps, self._meets))

    def ends_so_far(self) -> list[tuple[Kept, bool]]:
        """Return the ends, and the best part of an order that was cut short if it is smaller than all of them."""
        if any(_sizes(kept) <= _sizes(self._best) for kept, _ in self.ends):
            return self.ends
        return [*self.ends, (self._best, False)]

    def _meets(self, kept: Kept) -> bool | None:
        key = sha256(array("l", sorted(kept))).digest()
        if key not in self._tried:
            self._tried[key] = all(_sizes(kept)) and on_a_part(lambda: self._class_meets(_part(self._H, kept)))
        if self._tried[key] and _sizes(kept) < _sizes(self._best):
            self._best = kept
        self._timer.check()
        return self._tried[key]


def _read(keep: Any, H: HypothesisClass, names: Names, values: Values) -> Condition | Predicate:
    """Return what must be kept as one condition. An expression becomes the condition that it keeps its value."""
    if callable(keep) and not isinstance(keep, Model | type):
        return keep  # type: ignore[no-any-return]
    if isinstance(keep, str) and is_bare_function(keep):
        function = FileFunction(keep)
        if not isinstance(function.__wrapped__, type):  # a class is a model
            return function
    if keep is None:
        keep = usual_quantities(H.is_multi_label, family=H.family)
    parts = []
    for text in map(names.as_text, one_or_several(keep)):
        if _is_condition(text):
            Condition(text, names)  # so that a mistake is reported in the user's own words
            parts.append(f"({text})")
            continue
        expression = Objective(text, names)
        try:
            parts.append(f"({expression.normal_text} == {expression.value(values)})")
        except ArithmeticError:
            raise InputError(f"{text} is undefined on this class") from None
    if not parts:
        raise InputError("give at least one model or condition to keep")
    return Condition(" and ".join(parts), names)


def _is_condition(text: str) -> bool:
    try:
        tree = ast.parse(" ".join(text.split()), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True  # which says what is wrong
    return any(isinstance(node, ast.Compare) for node in ast.walk(tree))


def _meets(test: Condition | Predicate, H: HypothesisClass, values: Values) -> bool | None:
    try:
        return not test.shortfall(values, 0) if isinstance(test, Condition) else holds(test, H)
    except LimitReached:
        return None


def _groups(H: HypothesisClass, number: int, random: Random) -> Iterator[Sequence[int]]:
    """Yield by turns the instances first, the hypotheses first, or both at once. Each finds cores that others miss."""
    rows = list(range(len(H)))
    columns = list(range(-len(H.instances), 0))
    for group in ((columns, rows), (rows, columns), (rows + columns,))[number % 3]:
        yield random.sample(group, len(group))


def _sizes(kept: Kept) -> tuple[int, int]:
    """Count the hypotheses and the instances."""
    columns = len([item for item in kept if item < 0])
    return len(kept) - columns, columns


def _part(H: HypothesisClass, kept: Kept) -> HypothesisClass:
    return H._part(sorted(h for h in kept if h >= 0), sorted(-1 - x for x in kept if x < 0))

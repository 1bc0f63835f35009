"""`find_core`: the hypotheses and instances of a class that account for a value."""

import ast
from array import array
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from random import Random
from typing import Any

from dimsolve.classes.hypothesis_class import HypothesisClass, as_table
from dimsolve.classes.views import View
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.built_in import usual_models
from dimsolve.games.models.model import Model
from dimsolve.support.errors import InputError, LimitReached, whole_number
from dimsolve.support.limits import Budget, check_time_limit
from dimsolve.support.progress import Report, reporting
from dimsolve.support.stopping import keeping
from dimsolve.support.user_code import FileFunction, names_a_function
from dimsolve.workbench.condition import Condition, Objective, Values
from dimsolve.workbench.evaluate import Test, holds, named_dimensions, values_of
from dimsolve.workbench.quantities import BUILT_IN, Quantity, Solved, TaskSettings, named_models
from dimsolve.workbench.shrinking import deletions, descend, on_a_part

_MOST_RESTARTS, _USUAL_TRIALS = 100, 10_000

Kept = frozenset[int]  # hypothesis h as h, and instance x as −1 − x


@dataclass(frozen=True)
class Core:
    """`H` is a part of the class, with its names, that still meets `condition`; `results` holds its values.

    It is `minimal` if no single hypothesis or instance can go, which only a limit can leave open. Another core may be
    smaller. `sizes` holds the hypotheses and instances at which each order of deletion ended.
    """

    H: HypothesisClass
    condition: str
    results: Mapping[str, Solved]
    minimal: bool
    sizes: tuple[tuple[int, int], ...]

    def __str__(self) -> str:
        (h, x), (most_h, most_x) = self.H.table.codes.shape, max(self.sizes)
        size = f"{h} hypothes{'i' if h == 1 else 'e'}s and {x} instance{'s' * (x != 1)}"
        orders = f"{len(self.sizes)} order{'s' * (len(self.sizes) != 1)} of deletion"
        doubt = "None of them can go." if self.minimal else "A limit cut the shrinking short, so more may go."
        return f"A core for {self.condition} has {size}. {doubt} The largest from {orders} was {most_h} × {most_x}."

    def __repr__(self) -> str:
        return f"<Core: {self}>"

    def _repr_html_(self) -> str:
        return View(self.H).html(str(self), *map(str, self.results.values()))


def find_core(
    H: Any,
    keep: str | Model | Iterable[str | Model] | Test | None = None,
    *,
    models: Iterable[str | Model] = (),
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

    keep: a model, or an expression such as "MSdim(1/3)", whose value is kept; a condition as in `hunt`, such as
        "LDset < LDknown"; a list of these; or a function of a class. By default, the value of each model that fits.
    models: your own models, which the text names by their classes.
    horizon: the number of rounds, in every model.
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
    budget, solving = Budget(check_time_limit(total_time)), TaskSettings.checked(engine, time_limit, memory_limit)
    orders = _MOST_RESTARTS if restarts is None else whole_number(restarts, "restarts", 1)
    horizon = None if horizon is None else whole_number(horizon, "horizon")
    random, whole = Random(whole_number(seed, "seed")), as_table(H, budget)

    own = dict(named_models(models))
    known = ChainMap(own, dict(BUILT_IN))

    def solve(part: HypothesisClass, quantity: Quantity) -> Solved:
        if total_time is None or (time_limit is not None and time_limit < budget.remaining):
            return solving.solve(part, quantity, known, horizon)
        return replace(solving, time_limit=budget.remaining).solve(part, quantity, known, horizon)

    def values(part: HypothesisClass) -> Values:
        return values_of(part, part.table.distinct, partial(solve, part))

    test = _read(keep, whole, own, horizon, first := values(whole))
    verdicts: dict[bytes, bool | None] = {}  # by a digest, since the sets may be large
    best = everything = frozenset(range(-len(whole.instances), len(whole)))

    def part_meets(kept: Kept) -> bool | None:
        part = _part(whole, kept)
        return _meets(test, part, values(part))

    def meets(kept: Kept) -> bool | None:
        nonlocal best
        if (key := sha256(array("l", sorted(kept))).digest()) not in verdicts:
            verdicts[key] = all(_sizes(kept)) and on_a_part(partial(part_meets, kept))
        if verdicts[key] and _sizes(kept) < _sizes(best):
            best = kept
        budget.check()
        return verdicts[key]

    if (verdict := _meets(test, whole, first)) is None:
        raise LimitReached("time" if time_limit or total_time else "memory", "a limit left the class's own value open")
    if not verdict:
        found = list(map(str, solving.solve_each(whole, named_dimensions(test), known, horizon).values()))
        raise InputError(f"the class does not meet the condition{': ' * bool(found)}{', '.join(found)}")
    ends: list[tuple[Kept, bool]] = []

    def best_core(solving: TaskSettings) -> Core:
        found = ends if ends and _sizes(best) >= min(_sizes(kept) for kept, _ in ends) else [*ends, (best, False)]
        kept, minimal = min(found, key=lambda end: (_sizes(end[0]), not end[1]))
        core, text = _part(whole, kept), test.normal_text if isinstance(test, Condition) else "the condition"
        results = solving.solve_each(core, named_dimensions(test), known, horizon)
        return Core(core, text, results, minimal, tuple(_sizes(kept) for kept, _ in found))

    with keeping(lambda: best_core(solving.after_interrupt())):
        with reporting(progress, "orders", counted=True) as tell, suppress(LimitReached):
            while len(ends) < orders and (restarts or len(verdicts) < _USUAL_TRIALS):
                tell(len(ends), orders)
                ends.append(descend(everything, deletions(_groups(whole, len(ends), random)), meets))
            tell(len(ends), len(ends))
        return best_core(solving)


def _read(
    keep: Any, H: HypothesisClass, own: dict[str, BoundModel | None], horizon: int | None, values: Values
) -> Condition | Test:
    """An expression becomes the condition that it keeps its value. The models in `keep` join `own`."""
    if callable(keep) and not isinstance(keep, Model | type):
        return keep  # type: ignore[no-any-return]
    if isinstance(keep, str) and names_a_function(keep) and not isinstance((f := FileFunction(keep)).__wrapped__, type):
        return f
    keep = usual_models(H.is_multi_label, family=H.family) if keep is None else keep
    parts = []
    for part in [keep] if isinstance(keep, str) or not isinstance(keep, Iterable) else keep:
        if not isinstance(part, str) or names_a_function(part):
            own |= (named := named_models(part))
            (part,) = named
        test = Condition(part, own) if _is_condition(part) else Objective(part, own)
        for quantity, model in named_dimensions(test).items():
            quantity.check(model, horizon)
        if isinstance(test, Objective):
            try:
                part = f"{test.normal_text} == {test.value(values)}"
            except ArithmeticError:
                raise InputError(f"{part} is undefined on this class") from None
        parts.append(f"({part})")
    if not parts:
        raise InputError("give at least one model or condition to keep")
    return Condition(" and ".join(parts), own)


def _is_condition(text: str) -> bool:
    try:
        tree = ast.parse(" ".join(text.split()), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True  # which says what is wrong
    return any(isinstance(node, ast.Compare) for node in ast.walk(tree))


def _meets(test: Condition | Test, H: HypothesisClass, values: Values) -> bool | None:
    try:
        return not test.shortfall(values, 0) if isinstance(test, Condition) else holds(test, H)
    except LimitReached:
        return None


def _groups(H: HypothesisClass, number: int, random: Random) -> Iterator[Sequence[int]]:
    """By turns the instances first, the hypotheses first, and both at once. Each finds cores that the others miss."""
    rows, columns = list(range(len(H))), list(range(-len(H.instances), 0))
    for group in ((columns, rows), (rows, columns), (rows + columns,))[number % 3]:
        yield random.sample(group, len(group))


def _sizes(kept: Kept) -> tuple[int, int]:
    columns = sum(item < 0 for item in kept)
    return len(kept) - columns, columns


def _part(H: HypothesisClass, kept: Kept) -> HypothesisClass:
    return H._part(sorted(h for h in kept if h >= 0), sorted(-1 - x for x in kept if x < 0))

"""From a problem to its game: a round table for each palette, the form of menu that fits them, and their facts."""

from collections.abc import Sequence
from fractions import Fraction
from threading import Lock

import numpy as np
from cachetools import LRUCache

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import Table
from dimsolve.games.game import Facts, Game
from dimsolve.games.menus import LabelMenu, Menu, ReplyMenu
from dimsolve.models.facts import has_one_reply_per_feedback, is_resolving, is_visible, shown_labels
from dimsolve.models.problem import Problem
from dimsolve.models.round_table import RoundTable
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Budget

MAX_PALETTE = 20_000

_SMALL_PALETTE = 32

# Small classes are solved by the million, and nearly all of them have the same few cells.
_shared: LRUCache[object, tuple[list[Menu], Facts]] = LRUCache(256)
_sharing = Lock()


def build_game(
    problem: Problem[HypothesisClass], budget: Budget, helly: bool = True, hider: Game | None = None
) -> Game:
    """The problem's game; or the easier form of the game `hider`, in which the learner is told of its mistakes."""
    H, model = problem.H, problem.model
    with_offsets = hider is None and model.hides_mistakes

    def menus(palettes: Sequence[Sequence[int]]) -> tuple[list[Menu], Facts]:
        if hider is None:
            tables = [RoundTable(model, [H.cell_sets[code] for code in palette], budget) for palette in palettes]
        else:
            tables = [menu.table.revealed() for menu in hider.menus]
        return _menus(palettes, tables, with_offsets, helly, budget)

    if len(H.table.cells) > _SMALL_PALETTE:
        palettes, menu_of = ([m.palette for m in hider.menus], hider.menu_of) if hider else _palettes(H.table, budget)
        return Game(H.table, *menus(palettes), menu_of)
    # A few spare cells at an instance cost less than looking for them. The repr tells the label 1 from True.
    key = model, repr(model.labels), H.table.cells, hider is None, helly
    with _sharing:
        found = _shared.get(key)
    if found is None:
        found = menus([range(len(H.table.cells))])
        with _sharing:
            _shared[key] = found
    return Game(H.table, *found, [0] * len(H.instances))


def _menus(
    palettes: Sequence[Sequence[int]], tables: list[RoundTable], with_offsets: bool, helly: bool, budget: Budget
) -> tuple[list[Menu], Facts]:
    visible = all(is_visible(table, budget) for table in tables)
    hidden = with_offsets or not visible
    if hidden or not all(map(has_one_reply_per_feedback, tables)):  # otherwise listed replies are searched faster
        labels: list[Menu] = []
        for palette, table in zip(palettes, tables, strict=True):
            if (feedbacks := shown_labels(table, hidden, budget)) is None:
                break
            labels.append(LabelMenu(palette, table, feedbacks, revealed=not hidden))
        else:
            return labels, Facts(hidden, visible, halving=True, growth=Fraction(2))
    menus = [ReplyMenu(palette, table, budget) for palette, table in zip(palettes, tables, strict=True)]
    unresolved = [menu for menu in menus if menu.listed and not is_resolving(menu.table, budget)]
    growth = Fraction(2)
    for menu in unresolved:
        budget.check()
        growth = min(growth, Fraction(menu.branching, menu.branching - 1) if helly else Fraction(1))
    return list(menus), Facts(hidden, visible, not unresolved, growth)


def _palettes(table: Table, budget: Budget) -> tuple[Sequence[Sequence[int]], Sequence[int]]:
    """The distinct palettes, and each instance's."""
    numbers: dict[tuple[int, ...], int] = {}
    chosen = []
    for column in table.codes.T:
        budget.check()
        palette = tuple(np.unique(column).tolist())
        if len(palette) > MAX_PALETTE:
            raise InputError(f"an instance has {len(palette):,} distinct cells; the limit is {MAX_PALETTE:,}")
        chosen.append(numbers.setdefault(palette, len(numbers)))
    return list(numbers), chosen

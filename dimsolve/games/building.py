"""From a problem to its game: a round table for each palette, the form of menu that fits them, and their facts."""

from collections.abc import Sequence
from fractions import Fraction
from threading import Lock

import numpy as np
from cachetools import LRUCache

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import Table
from dimsolve.games.facts import find_trap, has_one_reply_per_feedback, is_resolving, is_visible, shown_labels
from dimsolve.games.game import Facts, Game
from dimsolve.games.menus import LabelMenu, Menu, ReplyMenu
from dimsolve.games.problem import Problem
from dimsolve.games.round_table import RoundTable
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Budget

MAX_PALETTE = 20_000

_SMALL_PALETTE, _TINY_PALETTE, _SMALL_TABLE = 32, 8, 256

# Small classes are solved by the million, and nearly all of them have the same few cells.
_shared: LRUCache[object, tuple[list[Menu], Facts]] = LRUCache(256)
_sharing = Lock()


def build_game(
    problem: Problem[HypothesisClass], budget: Budget, helly: bool = True, parent_game: Game | None = None
) -> Game:
    """Build the problem's game, or the easier form of `parent_game` in which the learner is told of its mistakes."""
    H, model = problem.H, problem.model
    with_offsets = parent_game is None and (model.hides_mistakes or problem.offsets is not None)

    def menus(palettes: Sequence[Sequence[int]]) -> tuple[list[Menu], Facts]:
        if parent_game is None:
            tables = [RoundTable(model, [H.cell_sets[code] for code in palette], budget) for palette in palettes]
        elif labels := [menu.told() for menu in parent_game.menus if isinstance(menu, LabelMenu)]:
            return list(labels), parent_game.facts._replace(hides_mistakes=False, visible=True)
        else:
            tables = [menu.table.revealed() for menu in parent_game.menus]
        return _menus(palettes, tables, with_offsets, helly, budget)

    # A few spare cells at an instance cost less than looking for them, unless they weaken the counting bound.
    if not model.is_own and len(H.table.cells) <= (_SMALL_PALETTE if model.by_membership else _TINY_PALETTE):
        key = (
            model,
            repr(model.labels),
            H.table.cells,
            parent_game is None,
            helly,
        )  # the repr tells the label 1 from True
        with _sharing:
            found = _shared.get(key)
        if found is None:
            found = menus([range(len(H.table.cells))])
            with _sharing:
                _shared[key] = found
        if H.table.codes.size <= _SMALL_TABLE or found[1].growth >= 2:
            return Game(H.table, *found, [0] * len(H.instances))
    palettes, menu_of = (
        ([m.palette for m in parent_game.menus], parent_game.menu_of) if parent_game else _palettes(H.table, budget)
    )
    return Game(H.table, *menus(palettes), menu_of)


def _menus(
    palettes: Sequence[Sequence[int]], tables: list[RoundTable], with_offsets: bool, helly: bool, budget: Budget
) -> tuple[list[Menu], Facts]:
    visible, lies = all(is_visible(table, budget) for table in tables), tables[0].model.lies
    hidden = with_offsets or not visible
    if not lies and (hidden or not all(map(has_one_reply_per_feedback, tables))):  # listed replies are searched faster
        labels: list[Menu] = []
        for palette, table in zip(palettes, tables, strict=True):
            if (feedbacks := shown_labels(table, hidden, budget)) is None:
                break
            labels.append(LabelMenu(palette, table, feedbacks, revealed=not hidden))
        else:
            return labels, Facts(hidden, visible, True, Fraction(2), lies, False)
    menus = [ReplyMenu(palette, table, budget) for palette, table in zip(palettes, tables, strict=True)]
    resolves = {menu: is_resolving(menu.table, budget) for menu in menus if menu.listed}
    halving = all(resolves.values()) and not lies
    trap = not halving and any(find_trap(menu.table, menu.table.defined, visible, budget) for menu in resolves)
    if hidden or trap:
        growth = Fraction(2 if halving else 1)
    else:
        growth = min((menu.growth(resolves[menu], helly, budget) for menu in resolves), default=Fraction(2))
    return list(menus), Facts(hidden, visible, halving, growth, lies, trap)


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

"""From a problem to its game: a round table for each palette, the form of menu that fits them, and their facts."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from threading import Lock

from cachetools import LRUCache

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import Table, used_codes
from dimsolve.games.facts import (
    find_trap,
    has_one_reply_per_feedback,
    is_resolving,
    is_visible,
    overlap_at,
    shown_labels,
)
from dimsolve.games.game import Facts, Game
from dimsolve.games.menus import LabelMenu, Menu, ReplyMenu
from dimsolve.games.problem import Problem
from dimsolve.games.round_table import RoundTable
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer

MAX_PALETTE = 20_000

_SMALL_PALETTE = 32
_TINY_PALETTE = 8  # for a model whose table takes a call for each pair of a cell and a prediction
_SMALL_TABLE = 256

# Small classes are solved by the million, and nearly all of them have the same few cells.
_shared: LRUCache[object, tuple[list[Menu], Facts]] = LRUCache(256)
_sharing = Lock()

Palette = Sequence[int]


def build_game(problem: Problem[HypothesisClass], timer: Timer, without: Collection[str] = ()) -> Game:
    """Run a problem's model on the cells of its class, and return the game. `without` names switches that are off."""
    H, model = problem.H, problem.model

    def menus_for(palettes: Sequence[Palette]) -> tuple[list[Menu], Facts]:
        tables = [RoundTable(model, [H.cell_sets[code] for code in palette], timer) for palette in palettes]
        return _menus(palettes, tables, model.hides_mistakes or problem.offsets is not None, without, timer)

    # A few spare cells at an instance cost less than looking for them, unless they weaken the counting bound.
    if not model.is_own and len(H.table.cells) <= (_SMALL_PALETTE if model.by_membership else _TINY_PALETTE):
        key = model, repr(model.labels), H.table.cells, frozenset(without)  # the repr tells the label 1 from True
        with _sharing:
            found = _shared.get(key)
        if found is None:
            found = menus_for([range(len(H.table.cells))])
            with _sharing:
                _shared[key] = found
        menus, facts = found
        is_small = H.table.codes.size <= _SMALL_TABLE
        if is_small or facts.growth >= 2:
            # Two cells that do not meet may never be at one instance.
            if not is_small and H.is_multi_label and not facts.overlap:
                at_instances = ((menus[0], palette) for palette in _each_palette(H.table, timer))
                facts = _with_overlap(facts, at_instances, without, timer)
            return Game(H.table, menus, facts, [0] * len(H.instances))
    palettes, menu_of = _palettes(H.table, timer)
    return Game(H.table, *menus_for(palettes), menu_of)


def reveal_mistakes(game: Game, timer: Timer, without: Collection[str] = ()) -> Game:
    """Return the easier form of an offset game, in which the learner is told of its mistakes."""
    menus: list[Menu] = [menu.told for menu in game.menus if isinstance(menu, LabelMenu)]
    if menus:
        facts = game.facts._replace(keeps_offsets=False, visible=True)
    else:
        tables = [menu.table.revealed() for menu in game.menus]
        menus, facts = _menus([menu.palette for menu in game.menus], tables, False, without, timer)
    return Game(game.table, menus, facts, game.menu_of)


def _menus(
    palettes: Sequence[Palette], tables: list[RoundTable], with_offsets: bool, without: Collection[str], timer: Timer
) -> tuple[list[Menu], Facts]:
    """Make a menu of each round table, and find the facts of their game."""
    menus, facts = _in_one_form(palettes, tables, with_offsets, "helly" not in without, timer)
    return menus, _with_overlap(facts, ((menu, range(len(menu.palette))) for menu in menus), without, timer)


def _with_overlap(
    facts: Facts, instances: Iterable[tuple[Menu, Iterable[int]]], without: Collection[str], timer: Timer
) -> Facts:
    """Add the least overlap at any instance, each given as its menu and the places of its cells in that."""
    is_counted = facts.halving if facts.keeps_offsets else facts.growth > 1 and not facts.lies
    if not is_counted or "overlap" in without:
        return facts
    least = Fraction(1)
    for menu, cells in instances:
        least = min(least, overlap_at(menu.table, cells, menu.predictions, timer))
        if not least:
            break
    return facts._replace(overlap=least) if least < 1 else facts


def _in_one_form(
    palettes: Sequence[Palette], tables: list[RoundTable], with_offsets: bool, helly: bool, timer: Timer
) -> tuple[list[Menu], Facts]:
    """Make menus that all name labels, or else all list replies, with every fact but the overlap."""
    visible = all(is_visible(table, timer) for table in tables)
    hidden = with_offsets or not visible
    lies = tables[0].model.lies
    if not lies and (hidden or not all(map(has_one_reply_per_feedback, tables))):  # listed replies are searched faster
        labels = _label_menus(palettes, tables, hidden, timer)
        if labels is not None:
            return labels, Facts(hidden, visible, halving=True, growth=Fraction(2), lies=lies, trap=False)
    menus = [ReplyMenu(palette, table, timer) for palette, table in zip(palettes, tables, strict=True)]
    resolves = {menu: is_resolving(menu.table, timer) for menu in menus if menu.listed}
    halving = all(resolves.values()) and not lies
    trap = not halving and any(find_trap(menu.table, menu.table.defined, visible, timer) for menu in resolves)
    if hidden or trap:
        growth = Fraction(2 if halving else 1)
    else:
        growth = min((menu.growth(resolves[menu], helly, timer) for menu in resolves), default=Fraction(2))
    return list(menus), Facts(hidden, visible, halving, growth, lies, trap)


def _label_menus(
    palettes: Sequence[Palette], tables: list[RoundTable], hidden: bool, timer: Timer
) -> list[Menu] | None:
    """Make the menus of a game in which every feedback amounts to a label that the target allows; else None."""
    menus: list[Menu] = []
    for palette, table in zip(palettes, tables, strict=True):
        feedbacks = shown_labels(table, hidden, timer)
        if feedbacks is None:
            return None
        menus.append(LabelMenu(palette, table, feedbacks, revealed=not hidden))
    return menus


def _palettes(table: Table, timer: Timer) -> tuple[list[Palette], list[int]]:
    """List the distinct palettes, and give the number of each instance's."""
    numbers: dict[Palette, int] = {}
    chosen = [numbers.setdefault(palette, len(numbers)) for palette in _each_palette(table, timer)]
    return list(numbers), chosen


def _each_palette(table: Table, timer: Timer) -> Iterator[Palette]:
    for column in table.codes.T:
        timer.check()
        palette = tuple(used_codes(column, len(table.cells)))
        if len(palette) > MAX_PALETTE:
            raise InputError(f"an instance has {len(palette):,} distinct cells; the limit is {MAX_PALETTE:,}")
        yield palette

"""From a problem to its game: a round table for each palette, the form of menu that fits them, and their facts."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import Table, used_codes
from dimsolve.games.bounds import Facts, Prices
from dimsolve.games.cost import FREE, MISTAKE, LossScale
from dimsolve.games.facts import (
    can_settle,
    find_trap,
    has_one_reply_per_feedback,
    is_resolving,
    is_visible,
    overlap_at,
    shown_labels,
)
from dimsolve.games.game import Game
from dimsolve.games.menus import LabelMenu, Menu, ReplyMenu
from dimsolve.games.models.base import BoundModel
from dimsolve.games.problem import Problem
from dimsolve.games.round_table import RoundTable
from dimsolve.games.weighing import weigh
from dimsolve.support.errors import InputError, naming
from dimsolve.support.limits import Timer

MAX_PALETTE = 20_000

_SMALL_PALETTE = 32
_TINY_PALETTE = 8  # for a model whose table takes a call for each pair of a cell and a prediction
_SMALL_TABLE = 256

Palette = Sequence[int]


class Round(NamedTuple):
    """What the game at an instance depends on: the cells that occur there, and the model that holds there."""

    palette: Palette
    model: BoundModel


class _Menus(NamedTuple):
    menus: list[Menu]
    facts: Facts
    resolving: bool


# Small classes are solved by the million, and nearly all of them have the same few cells.
_shared: LRUCache[object, _Menus] = LRUCache(256)
_sharing = Lock()


def build_game(problem: Problem[HypothesisClass], timer: Timer, without: Collection[str] = ()) -> Game:
    """Run a problem's model on the cells of its class, and return the game. `without` names switches that are off."""
    H, model = problem.H, problem.model

    def menus_for(rounds: Sequence[Round]) -> _Menus:
        tables = [RoundTable(local, [H.cell_sets[code] for code in palette], timer) for palette, local in rounds]
        with_offsets = model.hides_mistakes or problem.offsets is not None
        return _menus([palette for palette, _ in rounds], tables, with_offsets, without, timer)

    # A few spare cells at an instance cost less than looking for them, unless they weaken the counting bound.
    if not model.is_own and len(H.table.cells) <= (_SMALL_PALETTE if model.by_membership else _TINY_PALETTE):
        key = model, repr(model.labels), H.table.cells, frozenset(without)  # the repr tells the label 1 from True
        with _sharing:
            found = _shared.get(key)
        if found is None:
            found = menus_for([Round(range(len(H.table.cells)), model)])
            with _sharing:
                _shared[key] = found
        menus, facts, _ = found
        is_small = H.table.codes.size <= _SMALL_TABLE
        if is_small or facts.growth >= 2:
            # Two cells that do not meet may never be at one instance.
            if not is_small and H.is_multi_label and not facts.overlap:
                at_instances = ((menus[0], palette) for palette in _each_palette(H.table, timer))
                found = found._replace(facts=_with_overlap(facts, at_instances, without, timer))
            return _game(H.table, found, [0] * len(H.instances), timer)
    rounds, menu_of = distinct_rounds(H, model, timer)
    return _game(H.table, menus_for(rounds), menu_of, timer)


def reveal_mistakes(game: Game, timer: Timer, without: Collection[str] = ()) -> Game:
    """Return the easier form of an offset game without prices, in which the learner is told of its mistakes."""
    menus: list[Menu] = [menu.told for menu in game.menus if isinstance(menu, LabelMenu)]
    if menus:
        return Game(game.table, menus, game.facts._replace(keeps_offsets=False, visible=True), game.menu_of)
    tables = [menu.table.revealed() for menu in game.menus]
    found = _menus([menu.palette for menu in game.menus], tables, False, without, timer)
    return _game(game.table, found, game.menu_of, timer)


def _game(table: Table, found: _Menus, menu_of: Sequence[int], timer: Timer) -> Game:
    menus, facts, resolving = found
    weights = weigh(menus, facts, resolving, len(table.codes), timer) if facts.is_weighed else None
    return Game(table, menus, facts, menu_of, weights)


def _menus(
    palettes: Sequence[Palette], tables: list[RoundTable], with_offsets: bool, without: Collection[str], timer: Timer
) -> _Menus:
    """Make a menu of each round table, and find the facts of their game."""
    found = _in_one_form(palettes, tables, with_offsets, "helly" not in without, timer)
    at_instances = ((menu, range(len(menu.palette))) for menu in found.menus)
    return found._replace(facts=_with_overlap(found.facts, at_instances, without, timer))


def _with_overlap(
    facts: Facts, instances: Iterable[tuple[Menu, Iterable[int]]], without: Collection[str], timer: Timer
) -> Facts:
    """Add the least overlap at any instance, each given as its menu and the places of its cells in that."""
    is_counted = facts.halving if facts.keeps_offsets else facts.growth > 1 and not facts.is_weighed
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
) -> _Menus:
    """Make menus that all name labels, or else all list replies, with every fact but the overlap."""
    visible = all(is_visible(table, timer) for table in tables)
    hidden = with_offsets or not visible
    lies = tables[0].model.lies
    prices = _prices(tables)
    is_weighed = lies or prices
    if not is_weighed and (hidden or not all(map(has_one_reply_per_feedback, tables))):  # listed replies are faster
        labels = _label_menus(palettes, tables, hidden, timer)
        if labels is not None:
            return _Menus(labels, Facts(hidden, visible, True, Fraction(2), lies, trap=False), resolving=True)
    menus = [ReplyMenu(palette, table, timer) for palette, table in zip(palettes, tables, strict=True)]
    resolves = {menu: is_resolving(menu.table, timer) for menu in menus if menu.listed}
    resolving = all(resolves.values())
    halving = resolving and not is_weighed
    trap = not halving and any(find_trap(menu.table, menu.table.defined, visible, timer) for menu in resolves)
    factor = Fraction(2) if resolving else None
    if not hidden and all(menu.table.everything not in menu.table.wrong for menu in resolves):
        factor = min((menu.growth(resolves[menu], helly, timer) for menu in resolves), default=Fraction(2))
    settles = not (halving or lies or trap) and all(can_settle(menu.table, timer) for menu in resolves)
    if prices:
        facts = Facts(True, not hidden, halving, factor, lies, trap, settles=settles, prices=prices)
    else:
        facts = Facts(hidden, visible, halving, factor, lies, trap, settles=settles)
    return _Menus(list(menus), facts, resolving)


def _prices(tables: list[RoundTable]) -> Prices | None:
    """Return what the rounds can cost the learner, or None if that is only 0 and 1."""
    prices = {cost.price for table in tables for cost in table.costs}
    if prices <= {FREE, MISTAKE}:
        return None
    model = tables[0].model
    losses = tuple(sorted({price.loss for price in prices if price.loss}))
    with naming(f"the model {model.name}"):
        units = [Fraction(1, table.scale.denominator) for table in tables]
        denominator = LossScale().with_losses([*units, *(table.scale.heaviest for table in tables)]).denominator
    return Prices(losses, denominator, model.budget or 0, max(price.spent for price in prices))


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


def distinct_rounds(H: HypothesisClass, model: BoundModel, timer: Timer) -> tuple[list[Round], list[int]]:
    """List the distinct rounds, and give the number of each instance's. Models that do the same count as one."""
    rounds: list[Round] = []
    numbers: dict[Hashable, int] = {}
    chosen = []
    for x, palette in zip(H.instances, _each_palette(H.table, timer), strict=True):
        local = model.at(x)
        key: Hashable = palette
        if model.varies:
            table = RoundTable(local, [H.cell_sets[code] for code in palette], timer)
            fates = (tuple(local.fates(cell, p).items()) for cell in table.cells for p in table.predictions)
            key = palette, table.predictions, *fates
        chosen.append(numbers.setdefault(key, len(numbers)))
        if len(numbers) > len(rounds):
            rounds.append(Round(palette, local))
    return rounds, chosen


def _each_palette(table: Table, timer: Timer) -> Iterator[Palette]:
    for column in table.codes.T:
        timer.check()
        palette = tuple(used_codes(column, len(table.cells)))
        if len(palette) > MAX_PALETTE:
            raise InputError(f"an instance has {len(palette):,} distinct cells; the limit is {MAX_PALETTE:,}")
        yield palette

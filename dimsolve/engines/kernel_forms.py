"""A game's menus, rules and states in the forms that the kernel takes."""

import struct
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import accumulate
from math import inf
from weakref import WeakKeyDictionary

from dimsolve import _kernel
from dimsolve.games.bounds import Bounds, fewest_hypotheses
from dimsolve.games.cost import FREE, MISTAKE, Cost
from dimsolve.games.game import Game
from dimsolve.games.menus import LabelMenu, Menu
from dimsolve.games.state import State
from dimsolve.games.weights import Weights
from dimsolve.support.bitsets import members
from dimsolve.support.errors import LimitReached
from dimsolve.support.fractions import simplest
from dimsolve.support.limits import Timer

_FAR = 1 << 29  # rounds; it fits in the kernel's integers, and is far more than it searches
_COST = struct.Struct("<qii")

Question = tuple[bytes, int | None, int | None]  # a state: its words, its depth unless that is infinite, and its rounds

_listed: WeakKeyDictionary[Menu, _kernel.Menu] = WeakKeyDictionary()
_labelled: WeakKeyDictionary[Menu, _kernel.Menu] = WeakKeyDictionary()


def by_labels(menu: LabelMenu, timer: Timer) -> _kernel.Menu:
    """Return a menu that has a *slot*, which is a set of cells, for each label."""
    if menu not in _labelled:
        _labelled[menu] = _kernel.Menu(_cells(menu, menu.allows, timer), len(menu.predictions), b"", [], [], [], [])
    return _labelled[menu]


def by_replies(menu: Menu, game: Game, timer: Timer) -> _kernel.Menu:
    """Return a menu that lists its replies. In a cover game each is one slot; in any other, a slot for each cost."""
    if menu not in _listed:
        replies = menu.replies(timer)
        numbers: dict[object, int] = {}
        feedbacks = [numbers.setdefault(reply.feedback, len(numbers)) for reply in replies]
        wrong = b"".join(reply.wrong.to_bytes(bytes_for(len(menu.predictions)), "little") for reply in replies)
        slots = [reply.survivors for reply in replies]
        starts: list[int] = []
        fates: list[tuple[int, int, int, int]] = []
        complement: list[int] = []
        if not game.facts.is_cover:
            slots, complement, by_reply = _fates(menu, timer)
            starts = [0, *accumulate(map(len, by_reply))]
            units = game.bounds.units
            fates = [(slot, units(loss), lies, spent) for some in by_reply for slot, (loss, lies, spent) in some]
        cells = _cells(menu, slots, timer)
        _listed[menu] = _kernel.Menu(cells, len(menu.predictions), wrong, feedbacks, starts, fates, complement)
    return _listed[menu]


def _fates(menu: Menu, timer: Timer) -> tuple[list[int], list[int], list[list[tuple[int, Cost]]]]:
    """Return a menu's slots, the earlier complement of each or −1, and each reply's slots with their costs."""
    replies = menu.replies(timer)
    if isinstance(menu, LabelMenu):
        # Each instance may have a menu of its own. Two slots for every reply let the kernel weigh them all in one pass.
        slots = [cells for reply in replies for cells in (reply.charged, reply.survivors & ~reply.charged)]
        return slots, [-1] * len(slots), [[(2 * r, MISTAKE), (2 * r + 1, FREE)] for r in range(len(replies))]
    numbers: dict[int, int] = {}
    by_reply = []
    for reply in replies:
        timer.check()
        by_reply.append([(numbers.setdefault(cells, len(numbers)), cost) for cost, cells in reply.by_cost])
    every_cell = (1 << len(menu.palette)) - 1
    others = [numbers.get(every_cell ^ cells, slot) for cells, slot in numbers.items()]
    return list(numbers), [other if other < slot else -1 for slot, other in enumerate(others)], by_reply


def _cells(menu: Menu, slots: Iterable[int], timer: Timer) -> list[list[int]]:
    """Turn masks over a menu's palette into lists of the class's cells."""
    cells = []
    for mask in slots:
        timer.check()
        cells.append([menu.palette[i] for i in members(mask)])
    return cells


def rules_of(bounds: Bounds, weights: Weights | None, hypotheses: int) -> "_kernel._Rules":
    """Return what the kernel needs to know of a game beside its table and its menus."""
    facts = bounds.facts
    more, less = bounds.growth
    sizes = bounds.sizes or (fewest_hypotheses(bounds.growth, hypotheses) if facts.is_cover else [1])
    counting = facts.halving, not facts.trap, more >= 2 * less, sizes, bounds.threshold
    needs, rows = weights or ([], [])
    table = needs, [number for row in rows for weight in row for number in weight], bounds.weights is not None
    allowed = facts.lies, bounds.budget, bounds.units(bounds.heaviest), bounds.most_spent
    return counting, table, allowed, facts.keeps_offsets, facts.is_cover


def bytes_for(bits: int) -> int:
    """Count the bytes of the whole words that hold so many bits."""
    return (bits + 63) // 64 * 8


def to_question(state: State, bounds: Bounds, size: int, moved: Callable[[int], int] = int) -> Question:
    """Pack a state for a frame of `size` hypotheses. `moved` puts a bitset in the order of that frame."""
    if _FAR * bounds.heaviest < state.depth < inf:
        raise LimitReached("memory", f"the loss that is asked for is more than {_FAR:,} rounds away")
    width = bytes_for(size)
    words = moved(state.space).to_bytes(width, "little")
    for (loss, lies, spent), rows in state.groups:
        words += _COST.pack(bounds.units(loss), lies, spent) + moved(rows).to_bytes(width, "little")
    depth = None if state.depth == inf else bounds.units(state.depth)
    return words, depth, state.rounds and min(state.rounds, 2 * _FAR)


def from_question(question: Question, bounds: Bounds, size: int, moved: Callable[[bytes], int]) -> State:
    """Unpack a state of finite depth. `moved` reads a bitset of the frame, in the order of the game."""
    words, depth, rounds = question
    assert depth is not None
    width = bytes_for(size)
    groups = []
    for start in range(width, len(words), _COST.size + width):
        loss, lies, spent = _COST.unpack_from(words, start)
        rows = moved(words[start + _COST.size : start + _COST.size + width])
        groups.append((Cost(simplest(Fraction(loss, bounds.denominator)), lies, spent), rows))
    return State(moved(words[:width]), simplest(Fraction(depth, bounds.denominator)), tuple(groups), rounds)

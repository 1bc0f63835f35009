"""The compiled search: hands a game to the kernel, and its moves back."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from dimsolve import _kernel
from dimsolve.engines.base import Settings
from dimsolve.games.game import Game, Move, Reply, State
from dimsolve.games.menus import LabelMenu, Menu
from dimsolve.support.bitsets import members
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import DEFAULT_MEMORY, Budget

_INSTRUCTION_SETS = _kernel.instruction_sets()
_FAR = 1 << 30  # fits in the kernel's integers, and is far deeper than it searches


class _Compiled(NamedTuple):
    menu: _kernel.Menu
    slots: int
    splits: bool  # whether its replies are the two sides of a split, or it has none


_compiled: WeakKeyDictionary[Menu, _Compiled] = WeakKeyDictionary()


def _compile(menu: Menu, plain: bool, budget: Budget) -> _Compiled:
    if menu not in _compiled:
        fates: list[tuple[int, int, int]] = []
        if isinstance(menu, LabelMenu):
            slots, wrong, splits = menu.allows, b"", False
        else:
            replies = menu.replies(budget)
            slots, width = [reply.survivors for reply in replies], _bytes_for(len(menu.predictions))
            wrong = b"".join(reply.wrong.to_bytes(width, "little") for reply in replies)
            splits = not slots or (len(menu.palette) == 2 and sorted(slots) == [1, 2])
            if plain:
                parts = {(r, *fate): cells for r, reply in enumerate(replies) for fate, cells in _parts(reply) if cells}
                slots, fates = list(parts.values()), list(parts)
        cells = []
        for mask in slots:
            budget.check()
            cells.append([menu.palette[i] for i in members(mask)])
        _compiled[menu] = _Compiled(_kernel.Menu(cells, len(menu.predictions), wrong, fates), len(slots), splits)
    return _compiled[menu]


def _parts(reply: Reply) -> Iterator[tuple[tuple[int, int], int]]:
    """The survivors by their loss and their lies."""
    for lies, cells in (0, reply.honest), *reply.lying:
        yield from (((0, lies), cells & ~reply.charged), ((1, lies), cells & reply.charged))


def _bytes_for(bits: int) -> int:
    return (bits + 63) // 64 * 8


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class SearchEngine:
    def __init__(self, game: Game, settings: Settings, budget: Budget) -> None:
        self.game, self.width = game, _bytes_for(game.hypotheses)
        labels = isinstance(game.menus[0], LabelMenu)
        plain = bool(game.facts.lies or game.facts.trap or (game.hides_mistakes and not labels))
        menus = [_compile(menu, plain, budget) for menu in game.menus]
        if sum(menus[i].slots for i in game.menu_of) * self.width > max(settings.memory, DEFAULT_MEMORY):
            raise LimitReached("memory", "the game's table would not fit in the memory limit")
        if labels:
            shape = "offset" if game.hides_mistakes else "revealed"
        else:
            shape = "plain" if plain else "split" if all(menu.splits for menu in menus) else "cover"
        usable = [name not in settings.without for name in _INSTRUCTION_SETS]
        self.kernel = _kernel.Kernel(
            game.table.codes,
            shape,
            [menu.menu for menu in menus],
            game.menu_of,
            game.growth,
            game.facts.lies,
            list(settings.without),
            usable.index(True),
            min(settings.threads or _cores(), 256),
            min(settings.memory, 1 << 62),
            budget.check,
        )

    def shatters(self, state: State, budget: Budget) -> bool:
        return self._ask(state, False, budget)[0] >= 0

    def move(self, state: State, budget: Budget) -> Move:
        x, slots = self._ask(state, True, budget)
        assert x >= 0
        menu = self.game.menu(x)
        if isinstance(menu, LabelMenu):
            return Move(x, [menu.reply(p, y) for p, y in zip(slots[::2], slots[1::2], strict=True)])
        return Move(x, [menu.replies(budget)[slot] for slot in slots])

    def stats(self) -> Counter[str]:
        return Counter({"states": self.kernel.states, "memo bytes": self.kernel.memo_bytes})

    def _ask(self, state: State, want_move: bool, budget: Budget) -> tuple[int, list[int]]:
        tiers = (
            [tier for level in state.levels for tier in self.game.split(level)]
            if self.game.facts.lies
            else state.levels
        )
        levels = b"".join([tier.to_bytes(self.width, "little") for tier in tiers])
        depth, rounds = min(state.depth, _FAR), state.rounds and min(state.rounds, _FAR)
        try:
            return self.kernel.ask(levels, depth, rounds, want_move, budget.check)
        except MemoryError:
            raise LimitReached("memory", "the search ran out of memory, or went deeper than 2,000 rounds") from None

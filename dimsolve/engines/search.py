"""The compiled search: hands a game to the kernel, and its moves back."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from dimsolve import _kernel
from dimsolve.engines.base import Settings
from dimsolve.engines.kernel_forms import Question, by_labels, by_replies, bytes_for, rules_of, to_question
from dimsolve.games.bounds import Bounds, Facts
from dimsolve.games.game import Game, Move
from dimsolve.games.menus import LabelMenu, Menu
from dimsolve.games.state import State
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer, default_memory
from dimsolve.support.machine import cores

_INSTRUCTION_SETS = _kernel.instruction_sets()
_MOST_MEMORY = 1 << 62
_SPLITTING = Facts(keeps_offsets=False, visible=True, halving=True, factor=Fraction(2), lies=0, trap=False)


@contextmanager
def within_memory() -> Iterator[None]:
    """Raise the kernel's lack of memory as a limit."""
    try:
        yield
    except MemoryError:
        raise LimitReached("memory", "the search ran out of memory or of stack, or passed 2,000 rounds") from None


def _shape(game: Game, timer: Timer) -> str:
    """Name the search that is made for the game."""
    if isinstance(game.menus[0], LabelMenu):
        return "offset" if game.keeps_offsets else "revealed"
    if not game.facts.is_cover:
        return "general"
    return "split" if all(_splits(menu, timer) for menu in game.menus) else "cover"


def _splits(menu: Menu, timer: Timer) -> bool:
    """Say whether a menu's replies are the two sides of a split, or it has none."""
    slots = [reply.survivors for reply in menu.replies(timer)]
    return not slots or (len(menu.palette) == 2 and sorted(slots) == [1, 2])


def _make_kernel(
    codes: Any,
    shape: str,
    menus: list[_kernel.Menu],
    menu_of: Sequence[int],
    rules: "_kernel._Rules",
    settings: Settings,
    timer: Timer,
) -> _kernel.Kernel:
    fastest = [name not in settings.without for name in _INSTRUCTION_SETS].index(True)
    threads = min(settings.threads or cores(), 256)
    memory = min(settings.memory, _MOST_MEMORY)
    without = list(settings.without)
    return _kernel.Kernel(codes, shape, menus, menu_of, rules, without, fastest, threads, memory, timer.check)


def set_finder(codes: Any, settings: Settings, timer: Timer) -> Callable[[int, Timer], Sequence[int]]:
    """Return a search for so many shattered instances of a table with two kinds of cell. It may find none."""
    split = _kernel.Menu([[0], [1]], 2, b"", [], [], [], [])
    rules = rules_of(Bounds(_SPLITTING, len(codes), None), None, len(codes))
    with within_memory():
        kernel = _make_kernel(codes, "split", [split], [0] * codes.shape[1], rules, settings, timer)

    def find(size: int, timer: Timer) -> Sequence[int]:
        with within_memory():
            return kernel.shattered_set(size, timer.check)

    return find


class SearchEngine:
    def __init__(self, game: Game, settings: Settings, timer: Timer) -> None:
        self.game = game
        self.memory = min(settings.memory, _MOST_MEMORY)
        menus = [
            by_labels(menu, timer) if isinstance(menu, LabelMenu) else by_replies(menu, game, timer)
            for menu in game.menus
        ]
        slots = [menu.slots for menu in menus]
        table_bytes = sum(map(slots.__getitem__, game.menu_of)) * bytes_for(game.hypotheses)
        if table_bytes > max(settings.memory, default_memory()):
            raise LimitReached("memory", "the game's table would not fit in the memory limit")
        rules = rules_of(game.bounds, game.weights, game.hypotheses)
        self.kernel = _make_kernel(game.table.codes, _shape(game, timer), menus, game.menu_of, rules, settings, timer)

    def shatters(self, state: State, timer: Timer) -> bool:
        with within_memory():
            return self.kernel.shatters(self.question(state), timer.check)

    def move(self, state: State, timer: Timer) -> Move:
        with within_memory():
            x, slots = self.kernel.move(self.question(state), timer.check)
        menu = self.game.menu(x)
        if isinstance(menu, LabelMenu):
            return Move(x, [menu.reply(p, y) for p, y in zip(slots[::2], slots[1::2], strict=True)])
        return Move(x, [menu.replies(timer)[slot] for slot in slots])

    def stats(self) -> Counter[str]:
        return Counter({"states": self.kernel.states, "memo bytes": self.kernel.memo_bytes})

    def question(self, state: State) -> Question:
        return to_question(state, self.game.bounds, self.game.hypotheses)

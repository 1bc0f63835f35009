"""The compiled search: hands a game to the kernel, and its moves back."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from dimsolve import _kernel
from dimsolve.engines.base import Settings
from dimsolve.games.game import Game, Move, Reply, State, Threshold, bounds_of_overlap
from dimsolve.games.menus import LabelMenu, Menu
from dimsolve.support.bitsets import members
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer, default_memory
from dimsolve.support.machine import cores

_INSTRUCTION_SETS = _kernel.instruction_sets()
_MOST_MEMORY = 1 << 62
_FAR = 1 << 30  # fits in the kernel's integers, and is far deeper than it searches

Question = tuple[bytes, int, int | None]  # a state as the kernel takes it


class _Compiled(NamedTuple):
    menu: _kernel.Menu
    slots: int
    splits: bool  # whether its replies are the two sides of a split, or it has none


_compiled: WeakKeyDictionary[Menu, _Compiled] = WeakKeyDictionary()


def _compile(menu: Menu, is_plain: bool, timer: Timer) -> _Compiled:
    """Return a menu as the kernel takes it: *slots*, each a set of cells. The plain search has one for each cost."""
    if menu in _compiled:
        return _compiled[menu]
    if isinstance(menu, LabelMenu):
        compiled = _Compiled(compile_menu(menu, menu.allows, [], timer), len(menu.allows), splits=False)
    else:
        replies = menu.replies(timer)
        slots = [reply.survivors for reply in replies]
        splits = not slots or (len(menu.palette) == 2 and sorted(slots) == [1, 2])
        parts = {}
        if is_plain:
            parts = {(r, *cost): cells for r, reply in enumerate(replies) for cost, cells in by_cost(reply).items()}
            slots = list(parts.values())
        numbers: dict[object, int] = {}
        feedbacks = [numbers.setdefault(reply.feedback, len(numbers)) for reply in replies]
        kernel_menu = compile_menu(menu, slots, [reply.wrong for reply in replies], timer, list(parts), feedbacks)
        compiled = _Compiled(kernel_menu, len(slots), splits)
    _compiled[menu] = compiled
    return compiled


def compile_menu(
    menu: Menu,
    slots: Sequence[int],
    wrong: Sequence[int],
    timer: Timer,
    costs: Sequence[tuple[int, int, int]] = (),
    feedbacks: Sequence[int] = (),
) -> _kernel.Menu:
    """Hand the kernel masks over a menu's palette, and masks over its predictions."""
    cells = []
    for mask in slots:
        timer.check()
        cells.append([menu.palette[i] for i in members(mask)])
    width = bytes_for(len(menu.predictions))
    packed = b"".join(mask.to_bytes(width, "little") for mask in wrong)
    return _kernel.Menu(cells, len(menu.predictions), packed, costs, feedbacks)


def by_cost(reply: Reply) -> dict[tuple[int, int], int]:
    """Sort a reply's survivors by their loss and their lies."""
    found = {}
    for lies, cells in (0, reply.honest), *reply.lying:
        found[0, lies] = cells & ~reply.charged
        found[1, lies] = cells & reply.charged
    return {cost: cells for cost, cells in found.items() if cells}


def bytes_for(bits: int) -> int:
    """Count the bytes of the whole words that hold so many bits."""
    return (bits + 63) // 64 * 8


@contextmanager
def within_memory() -> Iterator[None]:
    """Raise the kernel's lack of memory as a limit."""
    try:
        yield
    except MemoryError:
        raise LimitReached("memory", "the search ran out of memory or of stack, or passed 2,000 rounds") from None


def to_question(tiers: Iterable[int], hypotheses: int, depth: int, rounds: int | None) -> Question:
    """Pack a state for the kernel, from the tiers of each level in turn."""
    width = bytes_for(hypotheses)
    return b"".join([tier.to_bytes(width, "little") for tier in tiers]), min(depth, _FAR), rounds and min(rounds, _FAR)


def _make_kernel(
    codes: Any,
    shape: str,
    menus: list[_kernel.Menu],
    menu_of: Sequence[int],
    bounds: tuple[tuple[int, int], int, Threshold],
    lies: int,
    settings: Settings,
    timer: Timer,
) -> _kernel.Kernel:
    fastest = [name not in settings.without for name in _INSTRUCTION_SETS].index(True)
    threads = min(settings.threads or cores(), 256)
    memory = min(settings.memory, _MOST_MEMORY)
    without = list(settings.without)
    return _kernel.Kernel(codes, shape, menus, menu_of, bounds, lies, without, fastest, threads, memory, timer.check)


def set_finder(codes: Any, settings: Settings, timer: Timer) -> Callable[[int, Timer], Sequence[int]]:
    """Return a search for so many shattered instances of a table with two kinds of cell. It may find none."""
    split = _kernel.Menu([[0], [1]], 2, b"", [], [])
    bounds = (2, 1), *bounds_of_overlap(0, 1)
    with within_memory():
        kernel = _make_kernel(codes, "split", [split], [0] * codes.shape[1], bounds, 0, settings, timer)

    def find(size: int, timer: Timer) -> Sequence[int]:
        with within_memory():
            return kernel.shattered_set(size, timer.check)

    return find


class SearchEngine:
    def __init__(self, game: Game, settings: Settings, timer: Timer) -> None:
        self.game = game
        self.memory = min(settings.memory, _MOST_MEMORY)
        shows_labels = isinstance(game.menus[0], LabelMenu)
        is_plain = bool(game.facts.lies or game.facts.trap or (game.keeps_offsets and not shows_labels))
        menus = [_compile(menu, is_plain, timer) for menu in game.menus]
        table_bytes = sum(menus[i].slots for i in game.menu_of) * bytes_for(game.hypotheses)
        if table_bytes > max(settings.memory, default_memory()):
            raise LimitReached("memory", "the game's table would not fit in the memory limit")
        if shows_labels:
            shape = "offset" if game.keeps_offsets else "revealed"
        elif is_plain:
            shape = "plain"
        else:
            shape = "split" if all(menu.splits for menu in menus) else "cover"
        compiled = [menu.menu for menu in menus]
        bounds = game.growth, game.fewest_for_one_mistake, game.threshold
        self.kernel = _make_kernel(
            game.table.codes, shape, compiled, game.menu_of, bounds, game.facts.lies, settings, timer
        )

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
        game = self.game
        tiers = [tier for level in state.levels for tier in game.split(level)] if game.facts.lies else state.levels
        return to_question(tiers, game.hypotheses, state.depth, state.rounds)

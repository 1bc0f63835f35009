"""The learner's strategy, as the kernel lists it. The kernel is given the checker's own replies and counting rules."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import accumulate
from math import inf
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dimsolve import _kernel
from dimsolve.checker.checker import Game, Menu, State
from dimsolve.engines.search import Question, bytes_for, to_question, within_memory
from dimsolve.oracles.table import TableOracle
from dimsolve.proofs.coded_table import CodedTable
from dimsolve.proofs.flat_tree import Numbers
from dimsolve.proofs.strategy import Links, Strategy
from dimsolve.support.bitsets import from_flags, to_flags
from dimsolve.support.limits import Budget


class Listing(NamedTuple):
    """A strategy's arrays, in the kernel's numbers for replies and rows."""

    states: Numbers
    cites: Links
    renamed: Links
    matched: Links

    @classmethod
    def of(cls, states: Numbers, *links: tuple[Numbers, Numbers]) -> Self:
        return cls(states.reshape(-1, 3), *(Links(*arrays) for arrays in links))

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros((0, 3), np.int32), Links.of(), Links.of(), Links.of())

    def joined(self, parts: Mapping[int, Self]) -> "Listing":
        """With the strategy of each part, which starts at the state of that number."""
        pieces, count = [self], len(self.states)
        for start, part in parts.items():
            numbers = np.arange(count, count + len(part.states) + 1, dtype=np.int32)
            numbers[0], count = start, count + len(part.states)
            part.states[:, 0], part.cites.numbers[:] = numbers[part.states[:, 0]], numbers[part.cites.numbers]
            for links in part.renamed, part.matched:
                is_state = links.places < 2
                links.numbers[is_state] = numbers[links.numbers[is_state]]
            pieces.append(part)
        states, *others = zip(*pieces, strict=True)
        return Listing(np.concatenate(states), *map(Links.chain, others))


class Top(NamedTuple):
    listing: Listing
    parts: dict[int, State]  # by their numbers in the listing; the most promising for the adversary first


class Lost(NamedTuple):
    """At this instance every prediction leads to a state that is won, or known to shatter."""

    state: State
    instance: int


class KernelLister:
    """The checker's game is that of the given `rows` of the oracle's class."""

    def __init__(self, oracle: TableOracle, game: Game, rows: NDArray[Any], budget: Budget) -> None:
        table, each = game.rules.table, game.limits.each
        assert isinstance(table, CodedTable)
        self.oracle, self.game = oracle, game
        with oracle.compiled(budget) as engine:
            kernel = engine.kernel
        # A part of the search's frame keeps its order of rows.
        places = kernel.places()[rows]
        self.order = np.argsort(places, kind="stable")
        self.places = places[self.order]
        replies = [reply for menu in game.menus for reply in menu.replies]
        found = {(int(loss), int(lies)) for reply in each(replies) for loss, lies in set(reply.fates.values())}
        fates = sorted(found | {(1, 0)}, key=lambda fate: (-fate[0], fate[1]))
        number = {menu: i for i, menu in enumerate(game.menus)}
        menu_of = [number[game.rules.menu(x)] for x in each(range(table.width))]
        self.names = [reply.name for reply in replies]
        self.first_name = np.array([0, *accumulate(len(menu.replies) for menu in game.menus)], np.int32)[menu_of]
        with within_memory():
            self.rules = kernel.rules(
                table.codes[self.order],
                [_compile(menu, fates, table) for menu in game.menus],
                menu_of,
                fates,
                game.hidden,
                game.halving,
                [min(size, table.size + 1) for size in game.least],
                game.chances if game.lies and game.growth else [],
                budget.check,
            )
        self._states: dict[Question, State] = {}
        self._question = cache(self._as_question)

    def __call__(self, bound: int, start: State, budget: Budget) -> Strategy:
        return self.strategy(
            bound, self.listing(start, budget.counting(f"proving the bound {bound}: {{:,}} states"), budget)
        )

    def listing(self, start: State, poll: Callable[[int], None], budget: Budget) -> Listing:
        with self.oracle.compiled(budget) as engine, within_memory():
            return Listing.of(
                *engine.kernel.prove(self.rules, self.places, self._as_question(start), engine.memory, poll)[:4]
            )

    def top(self, start: State, split: Iterable[State], shattering: Iterable[State], budget: Budget) -> Top | Lost:
        """The strategy in the `split` states, if every other state that is not known to shatter is refuted."""
        known = ([self._question(state) for state in some] for some in (split, shattering))
        with self.oracle.compiled(budget) as engine, within_memory():
            found = engine.kernel.prove_top(
                self.rules,
                self.places,
                self._question(start),
                next(known),
                next(known),
                engine.memory,
                lambda done: budget.check(),
            )
        if len(found) == 2:
            return Lost(self._as_state(found[0]), found[1])
        return Top(
            Listing.of(*found[:4]), {n: self._as_state(part) for n, part in self.game.limits.each(found[4].items())}
        )

    def strategy(self, bound: int, listing: Listing) -> Strategy:
        states, _, renamed, matched = listing
        states[:, 2] += self.first_name[states[:, 1]]
        for links, is_row in (renamed, renamed.places >= 2), (matched, matched.places // 2 == 1):
            links.numbers[is_row] = self.order[links.numbers[is_row]]
        ordered = not len(renamed.numbers) + len(matched.numbers) or (np.diff(self.order) > 0).all()
        return Strategy(bound, {} if ordered else {"order": self.order.tolist()}, self.names, *listing)

    def _as_question(self, state: State) -> Question:
        (need, levels, rounds), size, tiers = state, len(self.order), self.game.lies + 1
        flags = (to_flags(level, tiers * size).reshape(tiers, size) for level in self.game.limits.each(levels))
        ordered = (from_flags(tier[self.order]) for level in flags for tier in level)
        return to_question(ordered, size, need, rounds if isinstance(rounds, int) else None)

    def _as_state(self, question: Question) -> State:
        if question not in self._states:
            (packed, need, rounds), size = question, len(self.order)
            planes = np.frombuffer(packed, np.uint8).reshape(-1, self.game.lies + 1, bytes_for(size))
            flags = np.zeros((*planes.shape[:2], size), np.bool_)
            flags[..., self.order] = np.unpackbits(planes, axis=2, count=size, bitorder="little")
            levels = tuple(from_flags(level.ravel()) for level in flags)
            self._states[question] = need, levels, inf if rounds is None else rounds
        return self._states[question]


def _compile(menu: Menu, fates: Sequence[tuple[int, int]], table: CodedTable) -> _kernel.Menu:
    """Each reply has a slot for each fate. Where every hypothesis is undefined, the learner still has a prediction."""
    predictions, slots, wrong = len(menu.predictions) or 1, list[list[int]](), list[bytes]()
    for reply in table.limits.each(menu.replies):
        slots += ([table.code_of[cell] for cell, its in reply.fates.items() if its == fate] for fate in fates)
        wrong += [reply.wrong.to_bytes(bytes_for(predictions), "little")] * len(fates)
    return _kernel.Menu(slots, predictions, b"".join(wrong), [], [])

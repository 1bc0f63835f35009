"""The learner's strategy, as the kernel lists it from the game's menus and a certificate's counting rules."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimsolve.engines.game_solver import GameSolver
from dimsolve.engines.kernel_forms import Question, by_replies, from_question, to_question
from dimsolve.engines.search import within_memory
from dimsolve.games.state import State
from dimsolve.proofs.flat_tree import Numbers
from dimsolve.proofs.strategy import Links, Listing, Strategy
from dimsolve.support.bitsets import from_flags, to_flags
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer


class Top(NamedTuple):
    """The top of a strategy, whose last states are left to be refuted as parts."""

    listing: Listing
    parts: dict[int, State]  # by their numbers in the listing; the most promising for the adversary first


class Lost(NamedTuple):
    """At this instance every prediction leads to a state that is won, or known to shatter."""

    state: State
    instance: int


class KernelLister:
    """Lists strategies on some `rows` of a game."""

    def __init__(self, solver: GameSolver, rows: NDArray[Any], timer: Timer) -> None:
        self.solver = solver
        self.game = game = solver.game(timer)
        with solver.compiled(timer) as engine:
            kernel = engine.kernel
        # The kernel takes the rows in the order of the search's own table, so that a part of either keeps it.
        places = kernel.places()[rows]
        self.order = np.argsort(places, kind="stable")
        self.places = places[self.order]
        self.rows = rows[self.order]
        menus = [by_replies(menu, game, timer) for menu in game.menus]
        with within_memory():
            self.rules = kernel.rules(game.table.codes[self.rows], menus, game.menu_of, timer.check)
        self._question = cache(self._as_question)
        self._state = cache(self._as_state)

    def __call__(self, bound: Value, start: State, timer: Timer) -> Strategy:
        poll = timer.counting(f"proving the bound {bound}: {{:,}} states")
        return self.strategy(bound, self.listing(start, poll, timer))

    def listing(self, start: State, poll: Callable[[int], None], timer: Timer) -> Listing:
        """List the states below a start that is refuted. Rows are numbered in the kernel's order."""
        with self.solver.compiled(timer) as engine, within_memory():
            found = engine.kernel.prove(self.rules, self.places, self._as_question(start), engine.memory, poll)
        return _as_listing(*found[:4])

    def top(self, start: State, split: Iterable[State], shattering: Iterable[State], timer: Timer) -> Top | Lost:
        """List the strategy in the `split` states, if every other state that is not known to shatter is refuted."""
        with self.solver.compiled(timer) as engine, within_memory():
            found = engine.kernel.prove_top(
                self.rules,
                self.places,
                self._question(start),
                list(map(self._question, split)),
                list(map(self._question, shattering)),
                engine.memory,
                lambda done: timer.check(),
            )
        if len(found) == 2:
            return Lost(self._state(found[0]), found[1])
        parts = {}
        for number, question in found[4].items():
            timer.check()
            parts[number] = self._state(question)
        return Top(_as_listing(*found[:4]), parts)

    def strategy(self, bound: Value, listing: Listing) -> Strategy:
        """Make the strategy of a listing, whose rows are renumbered in place as the certificate's class has them."""
        renamed, matched = listing.renamed, listing.matched
        for links, is_row in (renamed, renamed.places >= 2), (matched, matched.places // 2 == 1):
            links.numbers[is_row] = self.order[links.numbers[is_row]]
        order_matters = len(renamed.numbers) + len(matched.numbers) > 0 and (np.diff(self.order) < 0).any()
        return Strategy(bound, self.game, listing, self.order.tolist() if order_matters else None)

    def _as_question(self, state: State) -> Question:
        def in_order(rows: int) -> int:
            return from_flags(to_flags(rows, self.game.hypotheses)[self.rows])

        return to_question(state, self.game.bounds, len(self.rows), in_order)

    def _as_state(self, question: Question) -> State:
        def in_the_game(words: bytes) -> int:
            flags = np.zeros(self.game.hypotheses, np.bool_)
            flags[self.rows] = np.unpackbits(np.frombuffer(words, np.uint8), count=len(self.rows), bitorder="little")
            return from_flags(flags)

        return from_question(question, self.game.bounds, len(self.rows), in_the_game)


def _as_listing(states: Numbers, *links: tuple[Numbers, Numbers]) -> Listing:
    return Listing(states.reshape(-1, 3), *(Links(*arrays) for arrays in links))

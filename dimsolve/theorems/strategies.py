"""Elaborating a certificate's strategy: each listed state is written out, and each renaming names its instances."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from dimsolve.checker import checker
from dimsolve.checker.checker import Cost, Matches, State, bitset, union
from dimsolve.theorems import core
from dimsolve.theorems.numbering import Numbering
from dimsolve.theorems.renamings import Matcher
from dimsolve.theorems.scales import elaborate_counting


class StrategyElaborator:
    """Replays the states of a strategy on the one-file checker's board, without checking them."""

    def __init__(self, upper: dict[str, Any], numbering: Numbering) -> None:
        self.numbering, self.terms, self.target = numbering, numbering.statement.terms, upper["bound"] + 1
        rules, self.board, start = checker.read_board(upper, numbering.statement.claim)
        self.board.column = numbering.column  # the same, by NumPy
        self.each, self.instances = self.board.limits.each, range(self.board.table.width)
        self.states: list[State] = []  # none, if the start needs no strategy
        self.cites: dict[int, list[int]] = defaultdict(list)
        self.copies: dict[int, core.RenamedClaim] = {}
        self.automorphisms: dict[int, list[tuple[core.Renaming, Matches]]] = defaultdict(list)
        if start:
            self._read(checker.read_strategy(upper, rules, self.board, start), start)

    def _read(self, strategy: checker.Strategy, start: State) -> None:
        board, states, step_of = self.board, self.states, lru_cache(256)(self.board.step)
        states.append(start)
        for parent, x, reply in self.each(strategy.rounds):
            states.append(board.after(states[parent], step_of(x, reply)) or State((), 0))
        self.cites = strategy.under
        if strategy.counts_anywhere:
            self.cites = self._cites_of_version_1()
        matcher = Matcher(board, self.numbering.statement.codes, strategy.ranks)
        for like in self.each(strategy.likenesses):
            names, matches = matcher.renaming(like, states[like.state], states[like.original])
            if like.state == like.original:
                self.automorphisms[like.state].append((names, matches))
            else:
                self.copies[like.state] = core.RenamedClaim(like.original, names)

    def _cites_of_version_1(self) -> dict[int, list[int]]:
        """Cite under each state what is listed under any equal one, and any listed state that a reply leads to."""
        board, numbers = self.board, {state: n for n, state in enumerate(self.states)}
        cited: dict[State, set[int]] = defaultdict(set)
        for n, state in enumerate(self.each(self.states)):
            children = (board.after(state, step) for x in self.instances for step, _ in board.steps(x))
            cited[state] |= {numbers[child] for child in children if child in numbers} | set(self.cites[n])
        return {n: sorted(cited[state]) for n, state in enumerate(self.states)}

    def elaborate(self) -> core.Strategy:
        board, terms = self.board, self.terms
        first_at = {menu: x for x, menu in reversed(list(enumerate(board.menu_at)))}
        menus = [self.numbering.menu(first_at[menu], menu, _merged(menu), self._settling(menu)) for menu in board.menus]
        numbers = {menu: number for number, menu in enumerate(board.menus)}
        rows = board.distinct_rows()
        by_offset = defaultdict(list)
        for h, offset in enumerate(terms.offsets or [0] * board.table.size):
            by_offset[offset].append(h)
        rounds = terms.horizon
        if board.facts.halving:  # U6
            rounds = min(sum(map(len, rows.values())) - 1, len(self.instances), *([] if rounds is None else [rounds]))
        # Where the certificate lists nothing, the start is refuted as it stands.
        states = self.states or [self._start(rows, rounds)]
        costs = dict.fromkeys(reply.parts[0][0] for menu in menus for reply in menu.replies)
        most_need = max((standing.need for standing, _ in states[0].groups), default=0)
        return core.Strategy(
            menus,
            core.Lookup(numbers[menu] for menu in board.menu_at),
            elaborate_counting(board, costs, most_need),
            Cost(loss=board.heaviest, spent=board.most_spent),
            _claim(self._start(by_offset, None)).state,
            _claim(self._start(rows, None)).state,
            self._merging(rows),
            core.optional(rounds),
            len(states) - 1,
            core.Lookup(map(_claim, self.each(states))),
            core.Lookup(map(self._reason, self.each(range(len(states))))),
        )

    def _start(self, rows: dict[int, Any], rounds: int | None) -> State:
        """Return the state of these rows, which are listed by offset, less those that have no time to win."""
        terms, limit = self.terms, math.inf if rounds is None else rounds
        standings = {
            checker.Standing(self.target - offset, terms.lies, terms.budget): some for offset, some in rows.items()
        }
        groups = (
            (standing, bitset(some)) for standing, some in standings.items() if self.board.can_win(standing, limit)
        )
        return State(tuple(groups), limit)

    def _merging(self, distinct: dict[int, Any]) -> core.Renaming:
        """U2: take each row to the one that is kept of its equals."""
        table = self.board.table
        if sum(map(len, distinct.values())) == table.size:
            return core.Renaming([], [], [])
        keys = table.row_keys()
        kept = {keys[h]: h for some in distinct.values() for h in some}
        return core.Renaming(list(range(table.size)), [kept[key] for key in keys], [(x, x) for x in self.instances])

    def _settling(self, menu: checker.Menu) -> int:
        if self.board.facts.halving:
            return menu.everything
        return menu.settling if self.board.facts.settles else 0

    def _reason(self, n: int) -> core.Reason:
        if n in self.copies:
            return self.copies[n]
        spared = self._spared(n) if n in self.automorphisms else []
        return core.Answered(self.cites.get(n, []), [names for names, _ in self.automorphisms.get(n, ())], spared)

    def is_refuted_under(self, n: int) -> Callable[[State], bool]:
        """Return the test that the checker has for the states one round after state n."""
        cited = [self.states[other] for other in self.cites.get(n, ())]
        return lambda child: any(checker.within(child, other) for other in cited) or self.board.is_last(child)

    def _spared(self, n: int) -> list[tuple[int, int]]:
        """U13: pair instances with images that lead to an answered one, and add each pair to its automorphism."""
        sources = defaultdict(list)
        for names, matches in self.automorphisms[n]:
            for x, images in matches.items():
                for image in images:
                    sources[image].append((x, names))
        known, spared, is_refuted = set[int](), [], self.is_refuted_under(n)
        for answered in self.instances:
            if answered in known or not self.board.holds(self.states[n], answered, is_refuted):
                continue
            known.add(answered)
            waiting = [answered]
            for image in waiting:
                for x, names in sources[image]:
                    if x not in known:
                        known.add(x)
                        waiting.append(x)
                        spared.append((x, image))
                        if (x, image) != names.instances[x]:
                            names.instances.append((x, image))
        return spared[::-1]


def _merged(menu: checker.Menu) -> Iterable[checker.Reply]:
    """Make one reply of any that do the same, as U12 counts them."""
    alike = defaultdict(list)
    for reply in menu.rules.limits.each(menu.replies):
        alike[frozenset(reply.costs.items())].append(reply)
    return (checker.Reply(some[0].costs, union(reply.wrong for reply in some)) for some in alike.values())


def _claim(state: State) -> core.Claim:
    groups = [
        (core.Standing(max(need, 0), lies, max(budget + 1, 0)), some) for (need, lies, budget), some in state.groups
    ]
    return core.Claim(groups, None if state.rounds == math.inf else core.Some(int(state.rounds)))

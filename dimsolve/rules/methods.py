"""The search on a rule class. Several methods take turns, since none is the best on every class."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

import numpy as np

from dimsolve.encodings.solvers.query import BYTES_PER_OPERAND, Query
from dimsolve.engines.base import Settings
from dimsolve.games.game import Game
from dimsolve.proofs.tree import Node
from dimsolve.proofs.wired_tree import WiredNode
from dimsolve.rules.menu import RuleMenu, RulePosition
from dimsolve.rules.pool import HypothesisPool
from dimsolve.rules.proposals import Goal
from dimsolve.rules.rule import Rule
from dimsolve.rules.splitting import Splitter
from dimsolve.rules.tree_formula import Outline, RuleTreeFormula
from dimsolve.rules.turns import Resumable, TimeShare, in_turns
from dimsolve.rules.wired import PathCheck, shortened, wired_tree
from dimsolve.rules.wiring_search import FoundTree, WiringSearch
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

_FIRST_TURN = 0.1  # seconds
_OPERANDS_PER_SECOND = 200_000
_WIDTHS = (2, 3, 5, 8, 16)
_DEEPEST = 64

# A running method yields None when its turn is over, and in the end a tree or False, a refutation.
# It may give up by ending.
_Attempt = Iterator[Node | bool | None]


class Methods:
    """The last of the `games` is the one that is asked about. Those before it are easier, and give trees."""

    def __init__(
        self, rule: Rule, games: Sequence[Game], offsets: Sequence[int] | None, settings: Settings, timer: Timer
    ) -> None:
        self.rule = rule
        self.settings = settings
        self.has_offsets = offsets is not None
        self.stats: Counter[str] = Counter()
        menus = [RuleMenu(rule, game, timer) for game in games]
        self.menu = menus[-1]
        self.pool = HypothesisPool(rule, offsets, settings, timer)
        self._splitters = [Splitter(self.pool, menu, settings, self.stats) for menu in menus]
        self._wiring_search = WiringSearch(menus[0], settings, self.stats)
        self._proved: FoundTree | None = None  # the deepest wired tree that has been checked on all its paths

    def upper(self, position: RulePosition) -> int:
        """Return the counting bound, on the mistakes so far and to come."""
        menu = self.menu
        if self.pool.is_complete:
            offsets = position.offsets[self.pool.distinct[position.rows]]
            if not len(offsets):
                return -1
            size, top = len(offsets), int(offsets.max())
            base = max(int(offsets.min()), top - 64)  # raising an offset keeps the bound true
            levels, sizes = np.unique(np.maximum(offsets, base) - base, return_counts=True)
            weight = sum(int(number) << int(level) for level, number in zip(levels, sizes, strict=True))
            counted = base + menu.depth(weight)
        else:
            size, top = self.rule.hypotheses.count, position.charging_rounds
            counted = top + menu.depth(size)
        if not menu.is_playable:
            return top
        rounds = size - 1
        if menu.asks_once:
            rounds = min(rounds, self.rule.instances.count)
        if position.rounds is not None:
            rounds = min(rounds, position.rounds)
        return min(counted, top + rounds)

    def reaches(self, position: RulePosition, target: int, timer: Timer) -> Node | None:
        """Return a tree that brings some hypothesis to `target` mistakes, or None if there is none."""
        if target > self.upper(position):
            return None
        if len(position.rows) and position.offsets.max() >= target:
            first = position.rows[position.offsets.argmax()]
            return Node(witness=self.rule.hypotheses.value(self.pool.bits[first]))
        time = TimeShare(timer, timer, _FIRST_TURN)
        attempts = self._attempts(position, target, time)
        while attempts:
            for attempt, share in list(attempts.items()):
                timer.check()
                time.turn = timer.part(time.seconds * share)
                try:
                    answer = next(attempt)
                except StopIteration:
                    del attempts[attempt]
                except LimitReached:  # a formula that does not fit ends one method, not the question
                    timer.check()
                    del attempts[attempt]
                else:
                    if answer is not None:
                        return answer if isinstance(answer, Node) else None
            time.seconds *= 2
        raise LimitReached("memory", "every formula that could settle the question would pass the memory limit")

    def _attempts(self, position: RulePosition, target: int, time: TimeShare) -> dict[_Attempt, float]:
        """Start each method that applies, and return it with its share of a turn."""
        without, is_listed = self.settings.without, self.pool.is_complete
        # Searching the hypotheses does better than the formulas if it has them all.
        guess_share, formula_share = (4, 0.25) if is_listed else (1, 1)
        live = self.pool.distinct[position.rows]
        goal = Goal(position.rows[live], target - position.offsets[live], position.rounds)
        attempts: dict[_Attempt, float] = {}
        if "wiring" not in without and not self.has_offsets and not position.history:
            attempts[self._by_wiring(target, time)] = formula_share
        if "guessing" not in without:
            for splitter in self._splitters:
                attempts[self._by_guessing(splitter, goal, time)] = guess_share
        if is_listed:
            attempts[self._by_listing(goal, time)] = 1
        if "trees" not in without and not self.has_offsets:
            # In a cover game every survivor has been charged in the same rounds.
            need = target if self.menu.keeps_offsets else max(0, target - position.charging_rounds)
            attempts[self._by_trees(position, need, time)] = formula_share
            if "parts" not in without and self.menu.is_playable:
                predictions = len(self.menu.answers)
                for p in range(predictions):
                    attempts[self._by_parts(position, need, p, time)] = formula_share / predictions
        return attempts

    def _by_wiring(self, target: int, time: TimeShare) -> _Attempt:
        """Look for a wired tree. The search goes on from one question to the next, and may be far ahead of them."""
        search, settings = self._wiring_search, self.settings
        while self._proved is None or self._proved.rounds < target:
            if search.depth < target:
                search.run(time.turn, time.question.part(time.question.remaining / 2))
            found = search.best
            if found and found.rounds >= target:
                check = PathCheck(self.rule, found.tree, time.question, settings.engine, settings.memory, self.stats)
                time.turn = time.question.part(time.seconds)
                fault = yield from in_turns(check.fault, time)
                if fault:
                    raise RuntimeError(f"a wiring whose rounds were each proved fails as a whole: {fault}")
                self._proved = found
            elif search.is_over:
                return
            else:
                yield None
        yield WiredNode(wired_tree(shortened(self._proved.tree, target), search.menu, self._proved.replies))

    def _by_guessing(self, splitter: Splitter, goal: Goal, time: TimeShare) -> _Attempt:
        """Try ever more guesses at each node, on ever more of the hypotheses: a shallow tree needs only a few."""
        order = self.pool.random.permutation(len(goal.rows))
        order = order[np.argsort(goal.needs[order], kind="stable")]
        fewest = self.menu.fewest(int(goal.needs.min(initial=_DEEPEST)))
        for width in _WIDTHS:
            part = goal.among(np.sort(order[: fewest * width**3]))
            tree = yield from in_turns(partial(splitter.search, part, width, False), time)
            if tree:
                yield tree

    def _by_listing(self, goal: Goal, time: TimeShare) -> _Attempt:
        """Search the listed hypotheses exactly."""
        width = 0 if "guessing" in self.settings.without else 2
        tree = yield from in_turns(partial(self._splitters[-1].search, goal, width, True), time)
        yield tree or False

    def _by_trees(self, position: RulePosition, need: int, time: TimeShare) -> _Attempt:
        """Solve the whole tree. That of an offset game can be deeper than `need`, so it grows until one side wins."""
        if not self.menu.keeps_offsets:
            solved = yield from self._solve(position, need, Outline(need), time)
            yield solved.tree() if solved else False
            return
        for levels in count(max(0, need - len(position.history))):
            depth = levels if position.rounds is None else min(levels, position.rounds)
            solved = yield from self._solve(position, need, Outline(depth), time)
            if solved:
                yield solved.tree()
                return
            top = yield from self._solve(position, need, Outline(depth, is_open=True), time)
            if not top:
                yield False

    def _by_parts(self, position: RulePosition, need: int, fixed_prediction: int, time: TimeShare) -> _Attempt:
        """Try to refute ever larger parts of the tree, round the path of a learner who keeps to one prediction."""
        for deviations in count() if self.menu.keeps_offsets else range(need - 1):
            depth = need + deviations if self.menu.keeps_offsets else need
            if position.rounds is not None and depth > position.rounds:
                return
            outline = Outline(depth, fixed_prediction, deviations, is_open=True)
            part = yield from self._solve(position, need, outline, time)
            if not part:
                yield False

    def _solve(
        self, position: RulePosition, need: int, outline: Outline, time: TimeShare
    ) -> Resumable[RuleTreeFormula | None]:
        """Return the outline's formula once it is solved, or None if it has no solution."""
        size = outline.size(self.menu, position)
        room = self.settings.memory // (2 if outline.fixed_prediction is None else 4)
        if size * BYTES_PER_OPERAND > room:
            raise LimitReached("memory")
        while size > _OPERANDS_PER_SECOND * time.turn.remaining:  # wait for a turn that is long enough to build it
            yield None
        query = Query(self.settings.engine, self.settings.threads, self.stats)
        formula = RuleTreeFormula(self.menu, position, need, outline, query, time.question)
        is_solved = yield from in_turns(query.solve, time)
        return formula if is_solved else None

"""The search on a rule class. Several methods take turns, since none is the best on every class."""

from collections import Counter
from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import TypeVar

import numpy as np

from dimsolve.encodings.solvers.query import BYTES_PER_OPERAND, Query
from dimsolve.engines.base import Settings
from dimsolve.games.game import Game
from dimsolve.proofs.tree import Node
from dimsolve.proofs.wired_tree import WiredNode, WiredTree
from dimsolve.rules.menu import Position, RuleMenu
from dimsolve.rules.pool import HypothesisPool
from dimsolve.rules.proposals import Space
from dimsolve.rules.rule import Rule
from dimsolve.rules.splitting import Splitter
from dimsolve.rules.tree_formula import Outline, RuleTreeFormula
from dimsolve.rules.wired import PathCheck, shortened, wired_tree
from dimsolve.rules.wiring_search import WiringSearch
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget

T = TypeVar("T")

_FIRST_TURN = 0.1
_OPERANDS_PER_SECOND = 200_000
_WIDTHS = (2, 3, 5, 8, 16)
_DEEPEST = 64


class _Turn:
    """The seconds that the running method may take, and the budget of the whole question."""

    def __init__(self, question: Budget) -> None:
        self.question, self.seconds, self.budget = question, _FIRST_TURN, question


# A method yields None when its turn is over, and in the end a tree or False, a refutation. It may give up by ending.
Method = Iterator[Node | bool | None]


class Methods:
    def __init__(
        self,
        rule: Rule,
        cell_sets: Sequence[frozenset[Hashable]],
        games: Sequence[Game],
        offsets: Sequence[int] | None,
        settings: Settings,
        budget: Budget,
    ) -> None:
        """The last of the `games` is the one that is asked about. Those before it are easier, and give trees."""
        self.rule, self.settings, self.has_offsets = rule, settings, offsets is not None
        self.stats: Counter[str] = Counter()
        menus, listing = [RuleMenu(rule, game, budget) for game in games], "listing" not in settings.without
        self.game = menus[-1]
        self.held = HypothesisPool(rule, offsets, settings.engine, settings.memory, listing, budget)
        self._splitters = [Splitter(self.held, menu, settings, self.stats) for menu in menus]
        self._wirings = WiringSearch(menus[0], cell_sets, settings, self.stats)
        self._wired: WiredTree | None = None  # the deepest that is proved

    def upper(self, position: Position) -> int:
        """The counting bound, on the mistakes so far and to come."""
        game, held = self.game, self.held
        if not held.is_complete:
            size, top = self.rule.hypotheses.count, sum(bool(step.charged) for step in position.steps)
            counted = top + game.depth(size)
        elif not len(offsets := position.offsets[held.distinct[position.rows]]):
            return -1
        else:
            size, top = len(offsets), int(offsets.max())
            base = max(int(offsets.min()), top - 64)  # raising an offset keeps the bound true
            levels = zip(*np.unique(np.maximum(offsets, base) - base, return_counts=True), strict=True)
            counted = base + game.depth(sum(int(number) << int(level) for level, number in levels))
        rounds = [size - 1, self.rule.instances.count if game.asks_once else size, position.rounds]
        return min(counted, top + min(limit for limit in rounds if limit is not None)) if game.is_playable else top

    def reaches(self, position: Position, target: int, budget: Budget) -> Node | None:
        """A tree that brings some hypothesis to `target` mistakes, or None if there is none."""
        if target > self.upper(position):
            return None
        if len(position.rows) and position.offsets.max() >= target:
            return Node(witness=self.rule.hypotheses.value(self.held.bits[position.rows[position.offsets.argmax()]]))
        turn = _Turn(budget)
        methods = self._methods(position, target, turn)
        while methods:
            for method, share in list(methods.items()):
                budget.check()
                turn.budget = budget.part(turn.seconds * share)
                try:
                    answer = next(method)
                except StopIteration:
                    del methods[method]
                except LimitReached:  # a formula that does not fit ends one method, not the question
                    budget.check()
                    del methods[method]
                else:
                    if answer is not None:
                        return answer if isinstance(answer, Node) else None
            turn.seconds *= 2
        raise LimitReached("memory", "every formula that could settle the question would pass the memory limit")

    def _methods(self, position: Position, target: int, turn: _Turn) -> dict[Method, float]:
        """Each method, with its share of the time."""
        without, complete = self.settings.without, self.held.is_complete
        live = self.held.distinct[position.rows]
        space = Space(position.rows[live], target - position.offsets[live], position.rounds)
        methods: dict[Method, float] = {}
        if "wiring" not in without and not self.has_offsets and not position.steps:
            methods[self._wire(target, turn)] = 0.25 if complete else 1
        if "guessing" not in without:
            methods |= {self._guess(splitter, space, turn): 4 if complete else 1 for splitter in self._splitters}
        if complete:
            methods[self._split(space, 0 if "guessing" in without else 2, turn)] = 1
        if not self.has_offsets and "trees" not in without:
            # In a cover game every survivor has been charged in the same rounds.
            need = target if self.game.hides_mistakes else max(0, target - sum(bool(s.charged) for s in position.steps))
            share = 0.25 if complete else 1
            methods[self._unfold(position, need, turn)] = share
            predictions = range(len(self.game.answers)) if "parts" not in without and self.game.is_playable else ()
            methods |= {self._refute(position, need, p, turn): share / len(predictions) for p in predictions}
        return methods

    def _wire(self, target: int, turn: _Turn) -> Method:
        """The search goes on from one question to the next, and may be far ahead of them."""
        search, settings = self._wirings, self.settings
        while self._wired is None or len(self._wired.wiring.instances) < target:
            if search.depth < target:
                search.run(turn.budget, turn.question.part(turn.question.remaining / 2))
            if search.best and search.depth >= target:
                wiring, pair = search.best
                check = PathCheck(
                    self.rule, search.cell_sets, wiring, turn.question, settings.engine, settings.memory, self.stats
                )
                turn.budget = turn.question.part(turn.seconds)
                if fault := (yield from _in_turns(check.fault, turn)):
                    raise RuntimeError(f"a wiring whose rounds were each proved fails as a whole: {fault}")
                self._wired = wired_tree(wiring, search.menu, pair)
            elif search.is_over:
                return
            else:
                yield None
        yield WiredNode(self._wired._replace(wiring=shortened(self._wired.wiring, target)))

    def _guess(self, splitter: Splitter, space: Space, turn: _Turn) -> Method:
        """Ever more guesses at each node, on ever more of the hypotheses: a shallow tree needs only a few of them."""
        order = self.held.random.permutation(len(space.rows))
        order = order[np.argsort(space.needs[order], kind="stable")]
        fewest = self.game.fewest(int(space.needs.min(initial=_DEEPEST)))
        for width in _WIDTHS:
            some = np.sort(order[: fewest * width**3])
            part = Space(space.rows[some], space.needs[some], space.rounds)
            if tree := (yield from _in_turns(partial(splitter.search, part, width, False), turn)):
                yield tree

    def _split(self, space: Space, width: int, turn: _Turn) -> Method:
        yield (yield from _in_turns(partial(self._splitters[-1].search, space, width, True), turn)) or False

    def _unfold(self, position: Position, need: int, turn: _Turn) -> Method:
        """The whole tree. That of an offset game can be deeper than `need`, so its depth grows until one side wins."""
        if not self.game.hides_mistakes:
            found = yield from self._solve(position, need, Outline(need), turn)
            yield found.tree() if found else False
            return
        for depth in count(max(0, need - len(position.steps))):
            depth = depth if position.rounds is None else min(depth, position.rounds)
            if found := (yield from self._solve(position, need, Outline(depth), turn)):
                yield found.tree()
            elif not (yield from self._solve(position, need, Outline(depth, open=True), turn)):
                yield False

    def _refute(self, position: Position, need: int, fixed_prediction: int, turn: _Turn) -> Method:
        """Ever larger parts of the tree, round the path of a learner who keeps to one prediction."""
        for deviations in count() if self.game.hides_mistakes else range(need - 1):
            depth = need + deviations if self.game.hides_mistakes else need
            if position.rounds is not None and depth > position.rounds:
                return
            if not (
                yield from self._solve(position, need, Outline(depth, fixed_prediction, deviations, open=True), turn)
            ):
                yield False

    def _solve(
        self, position: Position, need: int, outline: Outline, turn: _Turn
    ) -> Generator[None, None, RuleTreeFormula | None]:
        size = outline.size(self.game, position)
        if size * BYTES_PER_OPERAND > self.settings.memory // (2 if outline.fixed_prediction is None else 4):
            raise LimitReached("memory")
        while size > _OPERANDS_PER_SECOND * turn.budget.remaining:  # wait for a turn that is long enough to build it
            yield None
        query = Query(self.settings.engine, self.settings.threads, self.stats)
        unfolding = RuleTreeFormula(self.game, position, need, outline, query, turn.question)
        return unfolding if (yield from _in_turns(query.solve, turn)) else None


def _in_turns(work: Callable[[Budget], T], turn: _Turn) -> Generator[None, None, T]:
    """Try again in each turn until there is an answer. The work keeps what it has learnt."""
    while True:
        try:
            return work(turn.budget)
        except LimitReached as limit:
            if limit.reason != "time":
                raise
        yield None

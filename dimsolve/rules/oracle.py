"""Yes-or-no questions about a rule class. Several methods take turns, since none is the best on every class."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import count
from typing import Any, Self, TypeVar

import numpy as np

from dimsolve.backends.query import BYTES_PER_OPERAND, new_query
from dimsolve.certificates.tree import Node
from dimsolve.games.game import least
from dimsolve.rules.menu import Position, RuleMenu, Step
from dimsolve.rules.pool import HypothesisPool
from dimsolve.rules.posing import RuleProblem
from dimsolve.rules.proposals import Space
from dimsolve.rules.rule import Rule
from dimsolve.rules.splitting import Splitter
from dimsolve.rules.tree_formula import Outline, RuleTreeFormula
from dimsolve.support.bitsets import to_flags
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


class RuleOracle:
    def __init__(self, problem: RuleProblem, rule: Rule, budget: Budget) -> None:
        self.problem, self.rule, self.settings = problem, rule, problem.settings
        self.stats: Counter[str] = Counter()
        # With one label in each cell and no offsets, the label shown gives the mistake away.
        revealed = problem.palette.model == "LDunknown" and not problem.H.is_multi_label and problem.offsets is None
        self.game = RuleMenu(rule, problem.palette, revealed, budget)
        listing = "listing" not in self.settings.without
        self.roster = HypothesisPool(rule, problem.offsets, self.settings.engine, self.settings.memory, listing, budget)
        games = [RuleMenu(rule, problem.palette, True, budget), self.game] if self.game.hidden else [self.game]
        self._splitters = [Splitter(self.roster, game, self.settings, self.stats) for game in games]
        self.start = Position((), np.arange(len(self.roster.bits)), self.roster.offsets, problem.horizon)

    def after(self, position: Position, step: Step) -> Position:
        """The position once a round has been played."""
        column = self.rule.codes(self.roster.bits[position.rows], step.instance[None], Budget())[:, 0]
        kept, charged = (to_flags(mask, len(self.rule.cells))[column] for mask in (step.survivors, step.charged))
        rounds = None if position.rounds is None else max(0, position.rounds - 1)
        return Position((*position.steps, step), position.rows[kept], (position.offsets + charged)[kept], rounds)

    def upper(self, position: Position) -> int:
        """The counting bound, on the mistakes so far and to come."""
        game, roster = self.game, self.roster
        if not roster.is_complete:
            size, top = self.rule.hypotheses.count, sum(bool(step.charged) for step in position.steps)
            counted = top + game.depth(size)
        elif not len(offsets := position.offsets[roster.distinct[position.rows]]):
            return -1
        else:
            size, top = len(offsets), int(offsets.max())
            base = max(int(offsets.min()), top - 64)  # raising an offset keeps the bound true
            levels = zip(*np.unique(np.maximum(offsets, base) - base, return_counts=True), strict=True)
            counted = base + game.depth(sum(int(number) << int(level) for level, number in levels))
        rounds = [size - 1, self.rule.instances.count if game.once else size, position.rounds]
        return min(counted, top + min(limit for limit in rounds if limit is not None)) if game.is_playable else top

    def reaches(self, position: Position, target: int, budget: Budget) -> Node | None:
        """A tree that brings some hypothesis to `target` mistakes, or None if there is none."""
        if target > self.upper(position):
            return None
        if len(position.rows) and position.offsets.max() >= target:
            return Node(witness=self.rule.hypotheses.value(self.roster.bits[position.rows[position.offsets.argmax()]]))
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

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return RuleOracle, (self.problem, self.rule, Budget())  # the same roster comes back, without the memo

    def _methods(self, position: Position, target: int, turn: _Turn) -> dict[Method, float]:
        """Each method, with its share of the time."""
        without, complete = self.settings.without, self.roster.is_complete
        live = self.roster.distinct[position.rows]
        space = Space(position.rows[live], target - position.offsets[live], position.rounds)
        methods: dict[Method, float] = {}
        if "guessing" not in without:
            methods |= {self._guess(splitter, space, turn): 4 if complete else 1 for splitter in self._splitters}
        if complete:
            methods[self._split(space, 0 if "guessing" in without else 2, turn)] = 1
        if self.problem.offsets is None and "trees" not in without:
            # In a cover game every survivor has been charged in the same rounds.
            need = target if self.game.hidden else max(0, target - sum(bool(s.charged) for s in position.steps))
            share = 0.25 if complete else 1
            methods[self._unfold(position, need, turn)] = share
            predictions = range(len(self.game.answers)) if "parts" not in without and self.game.is_playable else ()
            methods |= {self._refute(position, need, p, turn): share / len(predictions) for p in predictions}
        return methods

    def _guess(self, splitter: Splitter, space: Space, turn: _Turn) -> Method:
        """Ever more guesses at each node, on ever more of the hypotheses: a shallow tree needs only a few of them."""
        order = self.roster.random.permutation(len(space.rows))
        order = order[np.argsort(space.needs[order], kind="stable")]
        fewest = least(int(space.needs.min(initial=_DEEPEST)), self.game.helly)
        for width in _WIDTHS:
            some = np.sort(order[: fewest * width**3])
            part = Space(space.rows[some], space.needs[some], space.rounds)
            if tree := (yield from _in_turns(partial(splitter.search, part, width, False), turn)):
                yield tree

    def _split(self, space: Space, width: int, turn: _Turn) -> Method:
        yield (yield from _in_turns(partial(self._splitters[-1].search, space, width, True), turn)) or False

    def _unfold(self, position: Position, need: int, turn: _Turn) -> Method:
        """The whole tree. That of an offset game can be deeper than `need`, so its depth grows until one side wins."""
        if not self.game.hidden:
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
        for deviations in count() if self.game.hidden else range(need - 1):
            depth = need + deviations if self.game.hidden else need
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
        query = new_query(self.settings.engine, self.settings.threads)
        unfolding = RuleTreeFormula(self.game, position, need, outline, query, turn.question)
        self.stats["solver_calls"] += 1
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

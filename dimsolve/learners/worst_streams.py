"""`worst_case`: the most that a given learner concedes, by trying every stream."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.hypothesis_class import HypothesisClass, as_class
from dimsolve.classes.table import in_order
from dimsolve.games.models.built_in import without_scale
from dimsolve.games.players import Learner
from dimsolve.games.problem import Problem
from dimsolve.games.stream_table import StreamMove, loss_scale, tables_by_instance
from dimsolve.learners.learner_states import ENTRY_BYTES, LearnerStates
from dimsolve.learners.playing import agreed_model, model_of, table_of
from dimsolve.learners.streams import Example
from dimsolve.quantities.dimension import Dimension
from dimsolve.quantities.names import Named, read_game
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.fractions import Value, in_brief, simplest
from dimsolve.support.limits import Timer, check_memory_limit, check_time_limit

_MOST_ROUNDS = 1000  # without a horizon

Belief = tuple[tuple[int, Any], ...]  # the chance of each state of the learner, by its number


@dataclass(frozen=True)
class WorstCase:
    """The most that a learner concedes in the mean, and a stream on which it does, which `play` takes.

    `value` is exact, unless the learner's chances are floats. If it is infinite, `stream` shows the learner coming back
    to where it was, with more loss. `target` is a hypothesis that explains the stream; for regret, a best one.
    """

    value: Value
    stream: list[Example]
    target: Hashable

    def __str__(self) -> str:
        value = f"{self.value:.9g}" if isinstance(self.value, float) and self.value < inf else in_brief(self.value)
        return f"{value}, on a stream of {len(self.stream)} rounds with the target {self.target}"


def worst_case(
    learner: Learner,
    H: Any = None,
    model: Named | None = None,
    *,
    horizon: int | None = None,
    regret: bool = False,
    time_limit: float | None = None,
    memory_limit: int | None = None,
) -> WorstCase:
    """Return a learner's expected mistakes on its worst realizable stream or, with `regret`, on the worst of all.

    The games are those of `expected_mistakes` and `minimax_regret`, so the value is at least theirs. Only copies of
    the learner play, so it is refused if it changes a class attribute, a global or a closure, which they all share. If
    it draws, it needs `distribution(x)`.

    H, model: as for `play`; needed only if the learner does not have them.
    horizon: the most rounds. It may be left out for the mistakes of a learner that has finitely many states.
    time_limit, memory_limit: either raises `LimitReached`, whose message has the worst case so far.

    >>> class Stubborn:
    ...     def predict(self, x): return 0
    ...     def update(self, x, prediction, feedback): pass
    >>> print(worst_case(Stubborn(), [[0, 0], [0, 1]], "Ldim", horizon=3))
    3, on a stream of 3 rounds with the target 1
    """
    if isinstance(learner, type) or not (hasattr(learner, "predict") and hasattr(learner, "update")):
        raise InputError(f"a learner is an object with the methods predict and update, not {learner!r:.60}")
    problem = _problem(learner, H, model, horizon)
    if regret and (problem.horizon is None or problem.model.lies):
        raise InputError("regret needs a horizon, and a model without lies")
    timer = Timer(check_time_limit(time_limit))
    rounds = list(_rounds(problem, regret, timer))
    states = LearnerStates(learner, problem.model, check_memory_limit(memory_limit))
    value, last = _Search(states, problem, rounds, regret, timer).run()
    path = last.rounds()
    states.confirm((x, partial(problem.model.at(x).respond, move.truth, move.shown)) for x, move, _ in path)
    target = problem.H.names[int(last.costs.argmin())]
    return WorstCase(simplest(value), [played.as_example() for played in path], target)


def _problem(learner: Learner, H: Any, model: Named | None, horizon: int | None) -> Problem[HypothesisClass]:
    table = table_of(learner) if H is None else as_class(H)
    if table is None:
        raise InputError("the learner does not have its class; give H")
    game = None if model is None else read_game(model)
    rules = agreed_model(game, model_of(learner))
    stated = {"family": rules.family, "list_size": rules.list_size, "lies": rules.lies or None}
    plain = without_scale(rules if game is None else game.model)
    if game is not None and game.offsets is not None:
        raise InputError("a worst case takes no offsets")
    named = Dimension(plain).fitted(**stated).with_parameters(horizon=game and game.horizon)
    return named.with_parameters(horizon=horizon).problem(table)


class _Round(NamedTuple):
    """A move at an instance, with what it costs each hypothesis: its loss for regret, and otherwise its lies."""

    instance: Hashable
    move: StreamMove
    costs: NDArray[Any]

    def as_example(self) -> Example:
        """Return it as a round of a stream. Where there is no choice of what to show, any correct label will do."""
        truth, shown = self.move.truth, self.move.shown
        has_labels = isinstance(truth, frozenset) and truth
        return Example(self.instance, truth, in_order(truth)[0] if shown is None and has_labels else shown)


def _rounds(problem: Problem[HypothesisClass], regret: bool, timer: Timer) -> Iterator[_Round]:
    """Yield every round. Equal instances stay apart, and no set is left out, since any learner may tell them apart."""
    H, model = problem.H, problem.model
    tables = list(tables_by_instance(model, H, regret, timer, every_set=model.shows_set))
    has_costs = loss_scale(set(tables)) is not None
    for x, table, codes in zip(H.instances, tables, H.table.codes.T, strict=True):
        _, cells = np.unique(codes, return_inverse=True)
        for move in table.moves:
            timer.check()
            by_cell: Sequence[Value] = [move.lies.get(c, model.lies + 1) for c in range(len(table.cells))]
            if regret and has_costs:
                by_cell = table.losses_of_cells(move)
            yield _Round(x, move, np.array(by_cell, object if has_costs else int)[cells])


class _Prefix(NamedTuple):
    """The start of a stream: where the learner may be after it, its mean loss, and the cost for each hypothesis."""

    belief: Belief
    loss: Any
    costs: NDArray[Any]
    before: "_Prefix | None" = None
    last: _Round | None = None

    def rounds(self) -> list[_Round]:
        found = []
        prefix = self
        while prefix.before is not None and prefix.last is not None:
            found.append(prefix.last)
            prefix = prefix.before
        return found[::-1]


class _Search:
    """Goes through the streams a round at a time. Of those that lead to one position, it keeps the worst."""

    def __init__(
        self, states: LearnerStates, problem: Problem[HypothesisClass], rounds: list[_Round], regret: bool, timer: Timer
    ) -> None:
        self.states = states
        self._model, self._horizon = problem.model, problem.horizon
        self._rounds = rounds
        self._regret = regret
        self._timer = timer
        self._worst = self._start = _Prefix(((0, 1),), 0, np.zeros(len(problem.H), int))

    def run(self) -> tuple[Value, _Prefix]:
        """Return the worst case, and its stream."""
        try:
            return self._deepen()
        except LimitReached as limit:
            advice = "; give a horizon" if self._horizon is None else ""
            so_far = "" if self._regret else f", and the worst case is at least {float(self._worst.loss):.6g}"
            raise LimitReached(limit.reason, f"{limit}{so_far}{advice}") from None

    def _deepen(self) -> tuple[Value, _Prefix]:
        level = {self._key(self._start): self._start}
        worst_at = dict(level)
        length = 0
        while level and length != self._horizon:
            length += 1
            # For mistakes a stream may end early, so a longer one counts only if it is worse.
            worst_at = {} if self._regret else worst_at
            level = self._next_level(level, worst_at)
            if not self._regret:
                self._worst = max([self._worst, *level.values()], key=self._score)
            if self._horizon is None:
                if looping := next(filter(self._comes_again, level.values()), None):
                    return inf, looping
                if length > _MOST_ROUNDS:
                    raise LimitReached("memory", f"the learner still has new states after {_MOST_ROUNDS:,} rounds")
        if self._regret:
            self._worst = max(level.values(), key=self._score)
        return self._score(self._worst), self._worst

    def _next_level(self, level: dict[Hashable, _Prefix], worst_at: dict[Hashable, _Prefix]) -> dict[Hashable, _Prefix]:
        found = {}
        for prefix in level.values():
            for played in self._rounds:
                self._timer.check()
                longer = self._extended(prefix, played)
                if longer is None:
                    continue
                key = self._key(longer)
                if key not in worst_at or self._score(longer) > self._score(worst_at[key]):
                    self.states.hold(ENTRY_BYTES + 16 * len(longer.costs) + 200 * len(longer.belief))
                    found[key] = worst_at[key] = longer
        return found

    def _comes_again(self, prefix: _Prefix) -> bool:
        """Say whether a stream that was kept has been at its last position before. It then had less loss there."""
        earlier = prefix.before
        while earlier is not None and np.array_equal(earlier.costs, prefix.costs):  # costs never fall
            if earlier.belief == prefix.belief:
                return True
            earlier = earlier.before
        return False

    def _key(self, prefix: _Prefix) -> Hashable:
        costs = prefix.costs - prefix.costs.min() if self._regret else prefix.costs
        return prefix.belief, tuple(costs.tolist())

    def _score(self, prefix: _Prefix) -> Any:
        return prefix.loss - min(prefix.costs.tolist()) if self._regret else prefix.loss

    def _extended(self, prefix: _Prefix, played: _Round) -> _Prefix | None:
        """Return the stream with one more round, or None if for mistakes no hypothesis explains that."""
        costs = prefix.costs + played.costs
        if not self._regret:
            costs = np.minimum(costs, self._model.lies + 1)
            if costs.min() > self._model.lies:
                return None
        x, truth, shown = played.instance, played.move.truth, played.move.shown
        local = self._model.at(x)
        loss = prefix.loss
        belief: dict[int, Any] = defaultdict(int)
        for state, reached in prefix.belief:
            for p, chance in self.states.chances(state, x).items():
                self._timer.check()
                feedback = local.respond(truth, shown, p)
                loss += reached * chance * local.price(truth, p, feedback).loss
                belief[self.states.after(state, x, p, feedback)] += reached * chance
        # Floats that add up to nearly 1 would keep two visits of a state apart.
        states = tuple((state, chance if len(belief) > 1 else 1) for state, chance in sorted(belief.items()))
        return _Prefix(states, loss, costs, prefix, played)

"""Any learner as a machine with numbered states, found by copying it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

from dimsolve.games.models.base import BoundModel
from dimsolve.games.players import Learner, distribution_of
from dimsolve.learners.copying import NEEDS_CHANCES, OWN_STATE, Snapshot, Surroundings
from dimsolve.learners.playing import check_labels
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.fractions import simplest

ENTRY_BYTES = 600

_FLOAT_SLACK = 1e-9
_COPY_FACTOR = 8  # the bytes of a learner, for each byte of its pickle
# What the copies share is compared after each of the first steps, since a change may be undone by the end. That can be
# a large table, so it is not compared after every step.
_WATCHED_STEPS = 50

Chances = dict[Hashable, Any]


class LearnerStates:
    """The states of a learner, by number, each with what it plays. `room` is the bytes that are left for more."""

    def __init__(self, learner: Learner, model: BoundModel, room: int) -> None:
        self.room = room
        self._given = learner
        self._model = model
        self._surroundings = Surroundings(learner)
        self._states: list[Snapshot] = []
        self._numbers: dict[object, int] = {}
        self._plays: dict[tuple[int, Hashable], tuple[Snapshot, Chances]] = {}
        self._next: dict[tuple[int, Hashable, Hashable, Hashable], int] = {}
        self._number(Snapshot(learner, self._surroundings).copy())

    def hold(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise LimitReached("memory")

    def _number(self, learner: Learner) -> int:
        state = Snapshot(learner, self._surroundings)
        if state.has_generator and not hasattr(learner, "distribution"):  # the value would be that of one seed
            raise InputError(f"the learner holds a random generator; {NEEDS_CHANCES}")
        if state.key not in self._numbers:
            self.hold(ENTRY_BYTES + _COPY_FACTOR * state.size)
            self._numbers[state.key] = len(self._states)
            self._states.append(state)
        return self._numbers[state.key]

    def chances(self, state: int, x: Hashable) -> Chances:
        """Return the chance of each prediction."""
        if (state, x) not in self._plays:
            self.hold(ENTRY_BYTES)
            learner = self._states[state].copy()  # predicting may change it
            chances = self._ask(learner, x)
            self._plays[state, x] = Snapshot(learner, self._surroundings), chances
        return self._plays[state, x][1]

    def _ask(self, learner: Learner, x: Hashable) -> Chances:
        given: Any = distribution_of(learner, x)
        if given is None:
            given = {learner.predict(x): 1}
        are_chances = all(isinstance(chance, Real) and float(chance) >= 0 for chance in given.values())
        if not are_chances or abs(sum(given.values()) - 1) > _FLOAT_SLACK:
            raise InputError(f"at the instance {x!r}, the learner's chances do not add up to 1: {given!r:.200}")
        chances: Chances = defaultdict(int)
        for p, chance in given.items():
            if chance:
                exact = simplest(Fraction(chance)) if isinstance(chance, Rational) else float(chance)
                chances[self._model.at(x).check_prediction(p)] += exact
        check_labels([chances], (), self._model, self._given, place=f"at the instance {x!r}")
        return dict(chances)

    def after(self, state: int, x: Hashable, prediction: Hashable, feedback: Hashable) -> int:
        key = state, x, prediction, feedback
        if key not in self._next:
            self.hold(ENTRY_BYTES)
            asked, _ = self._plays[state, x]
            learner = asked.copy()
            learner.update(x, prediction, feedback)
            if len(self._next) < _WATCHED_STEPS:
                self._surroundings.check()
                asked.check()
            self._next[key] = self._number(learner)
        return self._next[key]

    def confirm(self, stream: Iterable[tuple[Hashable, Callable[[Hashable], Hashable]]]) -> None:
        """Refuse the learner unless its copies have stood for it: on a stream, one that is not copied must play alike.

        A round is an instance, and the function that gives the feedback to a prediction.
        """
        self._surroundings.check()
        state, learner = 0, self._states[0].copy()
        for x, respond in stream:
            played, copied = self._ask(learner, x), self.chances(state, x)
            if any(abs(played.get(p, 0) - copied.get(p, 0)) > _FLOAT_SLACK for p in {*played, *copied}):
                raise InputError(
                    f"a copy of the learner does not play as the learner does; {OWN_STATE}, "
                    "and do not rely on the order of a set"
                )
            prediction = max(copied, key=copied.__getitem__)
            feedback = respond(prediction)
            learner.update(x, prediction, feedback)
            state = self.after(state, x, prediction, feedback)

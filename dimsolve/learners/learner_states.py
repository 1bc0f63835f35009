"""Any learner as a machine with numbered states, found by copying it."""

import hashlib
import io
import pickle
from collections import defaultdict
from collections.abc import Hashable, Sequence
from copy import deepcopy
from fractions import Fraction
from numbers import Rational, Real
from random import Random
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.models.base import BoundModel
from dimsolve.games.players import Learner, distribution_of
from dimsolve.learners.playing import check_labels
from dimsolve.oracles.follower import Follower
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.fractions import simplest
from dimsolve.support.sharing import Shared

ENTRY_BYTES = 600
FLOAT_SLACK = 1e-9
NEEDS_CHANCES = "give it a method distribution(x) with its chances"

_COPY_FACTOR = 8  # the bytes of a learner, for each byte of its pickle


class _StatePickler(pickle.Pickler):
    """Writes a learner's state, so that equal bytes mean equal play. What its copies share goes by its identity."""

    def __init__(self, file: io.BytesIO, kept: Sequence[object]) -> None:
        super().__init__(file)
        self._kept = set(map(id, kept))
        self.met_a_generator = False

    def persistent_id(self, item: Any) -> Any:
        self.met_a_generator |= isinstance(item, Random | np.random.Generator | np.random.RandomState)
        if isinstance(item, Follower) and isinstance(item.problem.H, HypothesisClass):
            return id(item.oracle), sorted(item.position.costs.items()), item.rounds_left, item.mistakes
        is_shared = id(item) in self._kept or isinstance(item, Shared | type | FunctionType | ModuleType)
        return id(item) if is_shared else None


class LearnerStates:
    """The states of a learner, by number, each with what it plays. `room` is the bytes that are left for more."""

    def __init__(self, learner: Learner, model: BoundModel, room: int) -> None:
        self.room = room
        self._model = model
        self._learners: list[Learner] = []
        self._numbers: dict[object, int] = {}
        self._plays: dict[tuple[int, Hashable], tuple[Learner, dict[Hashable, Any]]] = {}
        self._next: dict[tuple[int, Hashable, Hashable, Hashable], int] = {}
        # Copies share the class, which none of them changes.
        self._kept = [item for item in getattr(learner, "__dict__", {}).values() if isinstance(item, HypothesisClass)]
        self._number(self._copy(learner))

    def hold(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise LimitReached("memory")

    def _copy(self, learner: Learner) -> Learner:
        try:
            return deepcopy(learner, {id(item): item for item in self._kept})
        except TypeError as error:
            raise InputError(f"the learner cannot be copied: {error}") from None

    def _number(self, learner: Learner) -> int:
        text = io.BytesIO()
        pickler = _StatePickler(text, self._kept)
        key: object
        try:
            pickler.dump(learner)
            key = hashlib.sha256(text.getvalue()).digest()
        except (pickle.PicklingError, TypeError, AttributeError):
            key = object()  # it is then never taken for another
        if pickler.met_a_generator and not hasattr(learner, "distribution"):  # the value would be that of one seed
            raise InputError(f"the learner holds a random generator; {NEEDS_CHANCES}")
        if key not in self._numbers:
            self.hold(ENTRY_BYTES + _COPY_FACTOR * text.tell())
            self._numbers[key] = len(self._learners)
            self._learners.append(learner)
        return self._numbers[key]

    def chances(self, state: int, x: Hashable) -> dict[Hashable, Any]:
        """Return the chance of each prediction."""
        if (state, x) not in self._plays:
            self.hold(ENTRY_BYTES)
            learner = self._copy(self._learners[state])  # predicting may change it
            given = distribution_of(learner, x)
            self._plays[state, x] = learner, self._checked({learner.predict(x): 1} if given is None else given, x)
        return self._plays[state, x][1]

    def _checked(self, given: Any, x: Hashable) -> dict[Hashable, Any]:
        are_chances = all(isinstance(chance, Real) and float(chance) >= 0 for chance in given.values())
        if not are_chances or abs(sum(given.values()) - 1) > FLOAT_SLACK:
            raise InputError(f"at the instance {x!r}, the learner's chances do not add up to 1: {given!r:.200}")
        chances: dict[Hashable, Any] = defaultdict(int)
        for p, chance in given.items():
            if chance:
                exact = simplest(Fraction(chance)) if isinstance(chance, Rational) else float(chance)
                chances[self._model.at(x).check_prediction(p)] += exact
        check_labels([chances], (), self._model, self._learners[0], place=f"at the instance {x!r}")
        return chances

    def after(self, state: int, x: Hashable, prediction: Hashable, feedback: Hashable) -> int:
        key = state, x, prediction, feedback
        if key not in self._next:
            self.hold(ENTRY_BYTES)
            learner = self._copy(self._plays[state, x][0])
            learner.update(x, prediction, feedback)
            self._next[key] = self._number(learner)
        return self._next[key]

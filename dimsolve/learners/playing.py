"""`play`: a learner against an adversary or a stream."""

import sys
from collections.abc import Collection, Hashable, Iterable, Set
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from dimsolve.classes.hypothesis_class import HypothesisClass, as_class
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.built_in import find_model, without_scale
from dimsolve.games.models.feedback import spell
from dimsolve.games.models.model import Model
from dimsolve.games.players import Distribution, Learner, distribution_of
from dimsolve.learners.adversaries import Adversary
from dimsolve.learners.streams import MOST_ROUNDS, Example, as_example
from dimsolve.learners.transcript import Round, Transcript
from dimsolve.quantities.solver import Solver
from dimsolve.support.errors import InputError, naming, whole_number


class GivingUp(Exception):
    """A player ends the game, before the round has changed anything."""


def examples(stream: Iterable[Any], rounds: int | None = None) -> list[Example]:
    """Check a whole stream before any of it is played."""
    if isinstance(stream, str | bytes) or not isinstance(stream, Iterable):
        raise InputError(f"a stream is a collection of examples, not {stream!r:.60}; load_stream reads a file")
    found = []
    for number, item in enumerate(islice(stream, rounds), 1):
        with naming(f"round {number}"):
            found.append(as_example(item))
    return found


def agreed_model(*models: object) -> BoundModel:
    """The model of a game, from those that its parties name."""
    found = [find_model(model) for model in models if model is not None]
    if not found:
        raise InputError("the learner does not name its model, so the feedback is unknown; give model=")
    if len({without_scale(model).name for model in found}) > 1:
        raise InputError(f"the two sides must play one model, not {' and '.join({m.name: m for m in found})}")
    # The first to be named gives the name, and a party that has solved the game knows its labels and parameters.
    return next((model for model in found if model.labels and model.name == found[0].name), found[0])


def model_of(party: object) -> object:
    """The model that a learner or an adversary plays, with its parameters if it knows them."""
    solver, bound = getattr(party, "solver", None), getattr(party, "_model", None)
    if isinstance(solver, Solver):
        return solver._problem.model
    return bound if isinstance(bound, BoundModel) else getattr(party, "model", None)


def check_labels(predictions: Iterable[Any], truths: Iterable[Any], rules: BoundModel, learner: Learner) -> None:
    """Refuse a round's predictions if one is no label of the class, of any round, or of the learner's `labels`."""
    if rules.is_own:  # it has checked them against its own
        return
    own = getattr(learner, "labels", ())
    known, own = set(rules.labels).union(*truths), own if isinstance(own, Collection) else ()
    spelled = {str(label): label for label in known}
    for number, made in enumerate(predictions, 1):
        for label in (y for p in made for y in (p if isinstance(p, frozenset) else [p]) if y not in known):
            if (alike := spelled.get(str(label))) is not None or (rules.labels and label not in own):
                hint = f"the labels are {spell(known):.200}" if alike is None else f"did you mean {alike!r}?"
                raise InputError(f"round {number}: the prediction {label!r:.60} is no label; {hint}")


class _Replay:
    def __init__(self, stream: list[Example], model: BoundModel) -> None:
        self.stream, self.model, self.played = stream, model, 0

    @property
    def finished(self) -> bool:
        return self.played == len(self.stream)

    def instance(self) -> Hashable:
        return self.stream[self.played].instance

    def respond(self, prediction: Hashable, distribution: Distribution | None = None) -> Any:
        self.played += 1
        return self.stream[self.played - 1].feedback(self.model, prediction)

    def true_sets(self) -> list[frozenset[Hashable]]:
        return [example.correct for example in self.stream[: self.played]]


def play(
    learner: Learner,
    opponent: Adversary | Iterable[Any],
    rounds: int | None = None,
    *,
    model: str | Model | None = None,
    H: Any = None,
) -> Transcript:
    """Play at most `rounds` rounds, or until the opponent is finished. Both sides are changed by the game.

    The opponent is an adversary, or a stream of (instance, correct labels) or (instance, correct labels, label shown).
    `model` and `H` are needed only if neither side has them.

    >>> from dimsolve.learners import SOA, TreeAdversary
    >>> H = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> play(SOA(H, "Ldim"), TreeAdversary(H, "Ldim"))
    <Transcript, Ldim: 2 rounds, 2 mistakes>
    """
    limit = None if rounds is None else min(whole_number(rounds, "rounds"), sys.maxsize)
    rules = agreed_model(model, model_of(learner), model_of(opponent))
    if H is None:
        classes = (getattr(side, "H", None) for side in (learner, opponent))
        H = next((cls for cls in classes if isinstance(cls, HypothesisClass)), None)
    cls = None if H is None else as_class(H)
    rules = rules if rules.labels or cls is None else replace(rules, labels=cls.labels)
    adversary = opponent if isinstance(opponent, Adversary) else _Replay(examples(opponent, limit), rules)
    if getattr(adversary, "endless", False) and (limit is None or limit > MOST_ROUNDS):
        raise InputError(f"this adversary never finishes; give a number of rounds, up to {MOST_ROUNDS:,}")
    if adversary.true_sets():
        raise InputError("this adversary has already played; make a new one")
    history: list[tuple[Hashable, Hashable, Any, Distribution | None]] = []
    sees_draw = getattr(adversary, "sees_draw", False)
    with suppress(GivingUp):
        while len(history) != limit and not adversary.finished:
            with naming(f"round {len(history) + 1}"):
                x = adversary.instance()
                prediction, distribution = rules.check_prediction(learner.predict(x)), distribution_of(learner, x)
                feedback = adversary.respond(prediction, distribution)
                learner.update(x, prediction, feedback)
            history.append((x, prediction, feedback, None if sees_draw else distribution))
    played, truths = [], adversary.true_sets()
    check_labels(([p, *(distribution or ())] for _, p, _, distribution in history), truths, rules, learner)
    for (x, prediction, feedback, distribution), labels in zip(history, truths, strict=True):
        correct = labels if rules.is_own and not isinstance(labels, Set) else frozenset(labels)
        chances = (distribution or {prediction: 1}).items()
        risk = sum(chance for p, chance in chances if rules.loss(correct, p, feedback))
        played.append(Round(x, prediction, feedback, correct, rules.loss(correct, prediction, feedback), risk))
    return Transcript(rules.name, tuple(played), cls, getattr(opponent, "target", None))

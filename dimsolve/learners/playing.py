"""`play`: a learner against an adversary or a stream."""

import sys
from collections.abc import Collection, Hashable, Iterable, Iterator, Set
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from dimsolve.classes.hypothesis_class import HypothesisClass, as_class
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.built_in import without_scale
from dimsolve.games.models.feedback import spell
from dimsolve.games.players import Distribution, Learner, distribution_of
from dimsolve.learners.adversaries import Adversary
from dimsolve.learners.arguments import as_rules, check_agreement
from dimsolve.learners.streams import MOST_ROUNDS, Example, as_example
from dimsolve.learners.transcript import Round, Transcript
from dimsolve.proofs.tree import Node
from dimsolve.quantities.names import Named, read_game
from dimsolve.quantities.result import Result
from dimsolve.quantities.solver import Solver
from dimsolve.support.errors import InputError, naming, whole_number


class GivingUp(Exception):
    """A player ends the game, before the round has changed anything."""


class TakingBack(Exception):
    """A person at the terminal starts this round again, or goes back by so many `rounds`."""

    def __init__(self, rounds: int) -> None:
        self.rounds = rounds


class Person:
    """A player who may raise `TakingBack`."""

    def last_word(self) -> None:
        """Say that the game is over. The last round may still be taken back."""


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
    """Return the model of a game, from those that its parties name."""
    named = [model for model in models if model is not None]
    found = [as_rules(model) for model in named]
    if not found:
        raise InputError("the learner does not name its model, so the feedback is unknown; give model=")
    if len({without_scale(model).name for model in found}) > 1:
        names = dict.fromkeys(model.name for model in found)
        raise InputError(f"the two sides must play one model, not {' and '.join(names)}")
    # The first to be named gives the name, and a party that has solved the game knows its labels and parameters.
    rules = next((model for model in found if model.labels and model.name == found[0].name), found[0])
    for model, its_rules in zip(named, found, strict=True):
        if rules.labels and its_rules.name == rules.name:
            check_agreement(model, rules)
    return rules


def model_of(party: object) -> object:
    """Return the model that a learner or an adversary plays, with its parameters if it knows them."""
    solver = getattr(party, "solver", None)
    if isinstance(solver, Solver):
        return solver._problem.model
    bound = getattr(party, "_model", None)
    return bound if isinstance(bound, BoundModel) else getattr(party, "model", None)


def check_labels(
    predictions: Iterable[Any], truths: Iterable[Any], rules: BoundModel, learner: Learner, place: str | None = None
) -> None:
    """Refuse a round's predictions if one is no label of the class, of any round, or of the learner's `labels`."""
    if rules.is_own:  # it has checked them against its own
        return
    known = set(rules.labels).union(*truths)
    by_spelling = {str(label): label for label in known}
    declared = getattr(learner, "labels", ())
    if not isinstance(declared, Collection):
        declared = ()
    for number, made in enumerate(predictions, 1):
        for label in _labels_in(made):
            if label in known:
                continue
            refusal = f"{place or f'round {number}'}: the prediction {label!r:.60} is no label"
            if str(label) in by_spelling:
                raise InputError(f"{refusal}; did you mean {by_spelling[str(label)]!r}?")
            if rules.labels and label not in declared:
                raise InputError(f"{refusal}; the labels are {spell(known):.200}")


def _labels_in(predictions: Iterable[Hashable]) -> Iterator[Hashable]:
    for prediction in predictions:
        if isinstance(prediction, frozenset):
            yield from prediction
        else:
            yield prediction


class _Exchange(NamedTuple):
    """What is known of a round before the adversary has settled the correct sets."""

    instance: Hashable
    prediction: Hashable
    feedback: Any
    distribution: Distribution | None  # only if it gives the chance of a mistake


class _Replay:
    """A stream as an adversary."""

    def __init__(self, stream: list[Example], model: BoundModel) -> None:
        self.stream = stream
        self.model = model
        self.played = 0

    @property
    def finished(self) -> bool:
        return self.played == len(self.stream)

    def instance(self) -> Hashable:
        return self.stream[self.played].instance

    def respond(self, prediction: Hashable, distribution: Distribution | None = None) -> Any:
        example = self.stream[self.played]
        self.played += 1
        return example.feedback(self.model, prediction)

    def true_sets(self) -> list[frozenset[Hashable]]:
        return [example.correct for example in self.stream[: self.played]]


def play(
    learner: Learner,
    opponent: Adversary | Iterable[Any],
    rounds: int | None = None,
    *,
    model: Named | None = None,
    H: Any = None,
) -> Transcript:
    """Play at most `rounds` rounds, or until the opponent is finished. Both sides are changed by the game.

    The opponent is an adversary, or a stream of (instance, correct labels) or (instance, correct labels, label shown).
    `model` and `H` are needed only if neither side has them. A horizon in the model's name is the default of `rounds`.

    >>> from dimsolve.learners import SOA, TreeAdversary
    >>> H = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> play(SOA(H, "Ldim"), TreeAdversary(H, "Ldim"))
    <Transcript, Ldim: 2 rounds, 2 mistakes>
    """
    if model is not None:
        model = read_game(model)
        rounds = model.horizon if rounds is None else rounds
    limit = None if rounds is None else min(whole_number(rounds, "rounds"), sys.maxsize)
    rules = agreed_model(model, model_of(learner), model_of(opponent))
    table = table_of(learner, opponent) if H is None else as_class(H)
    if table is not None and not rules.labels:
        rules = replace(rules, labels=table.labels)
    adversary = opponent if isinstance(opponent, Adversary) else _Replay(examples(opponent, limit), rules)
    if getattr(adversary, "endless", False) and (limit is None or limit > MOST_ROUNDS):
        raise InputError(f"this adversary never finishes; give a number of rounds, up to {MOST_ROUNDS:,}")
    if adversary.true_sets():
        raise InputError("this adversary has already played; make a new one")
    exchanges = _play_rounds(learner, adversary, rules, limit)
    truths = adversary.true_sets()
    predictions = ([exchange.prediction, *(exchange.distribution or ())] for exchange in exchanges)
    check_labels(predictions, truths, rules, learner)
    played = tuple(_scored(exchange, truth, rules) for exchange, truth in zip(exchanges, truths, strict=True))
    priced = rules if _has_prices(rules, played) else None
    return Transcript(rules.name, played, table, getattr(opponent, "target", None), priced)


def table_of(*parties: object) -> HypothesisClass | None:
    """Return the first class of the players that is a table."""
    classes = (getattr(party, "H", None) for party in parties)
    return next((H for H in classes if isinstance(H, HypothesisClass)), None)


def _play_rounds(learner: Learner, adversary: Adversary, rules: BoundModel, limit: int | None) -> list[_Exchange]:
    exchanges: list[_Exchange] = []
    players = learner, adversary
    person = next((player for player in players if isinstance(player, Person)), None)
    saved: list[list[dict[str, Any]]] = []  # if a person plays: both players before each round
    with suppress(GivingUp):
        while True:
            if person:
                saved[len(exchanges) :] = [[_copied(vars(player)) for player in players]]
            try:
                if len(exchanges) == limit or adversary.finished:
                    if person and exchanges:
                        person.last_word()
                    break
                with naming(f"round {len(exchanges) + 1}"):
                    exchanges.append(_play_round(learner, adversary, rules))
            except TakingBack as undo:
                del exchanges[max(0, len(exchanges) - undo.rounds) :]
                for player, state in zip(players, saved[len(exchanges)], strict=True):
                    vars(player).update(state)
    return exchanges


def _copied(state: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of a player's attributes. Play changes no class, result or tree, and those may be large."""
    unchanging = HypothesisClass | Result | Node
    return deepcopy(state, {id(item): item for item in state.values() if isinstance(item, unchanging)})


def _play_round(learner: Learner, adversary: Adversary, rules: BoundModel) -> _Exchange:
    x = adversary.instance()
    prediction = rules.at(x).check_prediction(learner.predict(x))
    distribution = distribution_of(learner, x)
    feedback = adversary.respond(prediction, distribution)
    learner.update(x, prediction, feedback)
    return _Exchange(x, prediction, feedback, None if getattr(adversary, "sees_draw", False) else distribution)


def _scored(exchange: _Exchange, truth: Any, rules: BoundModel) -> Round:
    """Return the round with its price and its risk. Only a user's model has truths that are no sets."""
    x, prediction, feedback, distribution = exchange
    correct = truth if rules.is_own and not isinstance(truth, Set) else frozenset(truth)
    local = rules.at(x)
    chances = distribution or {prediction: 1}
    losses = ((chance, local.price(correct, p, feedback).loss) for p, chance in chances.items() if chance)
    risk = sum(chance * loss for chance, loss in losses if loss)
    price = local.price(correct, prediction, feedback)
    return Round(x, prediction, feedback, correct, price.charges, risk, price.loss, price.spent)


def _has_prices(rules: BoundModel, played: Iterable[Round]) -> bool:
    """Say whether the game has a budget, or some prediction could have had another loss than 0 or 1 in these rounds."""
    if not rules.is_own or rules.budget is not None:
        return rules.is_own
    seen = set()
    for x, prediction, _, correct, *_ in played:
        local = rules.at(x)
        if local.states_costs:
            return True
        key = local, correct if isinstance(correct, Hashable) else repr(correct), None if rules.labels else prediction
        if key not in seen:
            seen.add(key)
            if any(local.price(correct, p).loss not in (0, 1) for p in (prediction, *local.predictions(local.labels))):
                return True
    return False

"""The two optimal players as a page holds them, and their JSON, which game.js reads."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import inf, lcm
from typing import Any, NamedTuple

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.drawing.pictures import in_words, reply_in_words
from dimsolve.games.cost import Cost
from dimsolve.games.problem import Problem
from dimsolve.support.fractions import Value


class Move(NamedTuple):
    """A reply of the adversary, the loss that it adds for every target, and the number of the next position."""

    feedback: Any
    is_mistake: bool | None  # None where mistakes are hidden
    added: Value
    after: int


class Answer(NamedTuple):
    """An instance, a prediction, and replies to it."""

    instance: Hashable
    prediction: Hashable
    moves: Sequence[Move]


@dataclass
class Spot:
    """A position. Its costs and its value leave out the loss that all targets share.

    Against a person as the learner, `question` has each prediction at the adversary's instance, with the one reply.
    Against a person as the adversary, `answers` has the learner's prediction at each instance, with all replies.
    """

    groups: Sequence[tuple[Cost, int]]  # the live hypotheses as bitsets, by their cost
    value: Value
    is_over: bool
    rounds_left: int | None
    question: Sequence[Answer] = ()
    answers: Sequence[Answer] = ()


class GameGraph(NamedTuple):
    """Play starts at the first position, with a shared loss that is 0 unless the game has offsets."""

    first_loss: Value
    spots: Sequence[Spot]
    keeps_offsets: bool


def as_json(graph: GameGraph, problem: Problem[HypothesisClass]) -> dict[str, Any]:
    """Return the game for game.js. A loss is a whole number of units, or null for infinity. Each text stands once."""
    H, model = problem.H, problem.model
    moves = [move for spot in graph.spots for answer in (*spot.question, *spot.answers) for move in answer.moves]
    losses = {graph.first_loss, *(move.added for move in moves), *(spot.value for spot in graph.spots)}
    losses |= {cost.loss for spot in graph.spots for cost, _ in spot.groups}
    denominator = lcm(*(Fraction(loss).denominator for loss in losses - {inf}))
    texts: dict[str, int] = {}

    def units(loss: Value) -> int | None:
        return None if loss == inf else int(loss * denominator)

    def text(words: str) -> int:
        return texts.setdefault(words, len(texts))

    def listed(answer: Answer) -> list[Any]:
        replies = [
            [text(reply_in_words(model, move.feedback, move.is_mistake)), units(move.added), move.after]
            for move in answer.moves
        ]
        return [H.column_of(answer.instance), text(in_words(answer.prediction)), replies]

    def position(spot: Spot) -> list[Any]:
        groups = [[units(cost.harm(model.budget)), cost.lies, cost.spent, hex(rows)] for cost, rows in spot.groups]
        turns = [list(map(listed, answers)) for answers in (spot.question, spot.answers)]
        return [groups, units(spot.value), spot.rounds_left, *turns]

    return {
        "noun": "loss" if model.is_own else "mistakes",
        "hidden": graph.keeps_offsets,
        "lies": model.lies,
        "budget": model.budget,
        "denominator": denominator,
        "firstLoss": units(graph.first_loss),
        "instances": list(map(in_words, H.instances)),
        "positions": list(map(position, graph.spots)),
        "texts": list(texts),
    }

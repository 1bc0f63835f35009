"""A result's two plans, listed as the nodes of a certificate. The class's symmetries are unfolded."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache, partial
from typing import Any

from dimsolve.checker.randomized_checker import FORMAT, REGRET, VERSION
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.problem import Problem
from dimsolve.games.stream_table import StreamMove
from dimsolve.proofs.certificate import Certificate
from dimsolve.proofs.claims import claim_of
from dimsolve.proofs.stated_moves import StatedMoves
from dimsolve.proofs.verification import Subject
from dimsolve.proofs.writing import JsonText, class_json, compact, dump
from dimsolve.quantities.randomized.game import StreamGame
from dimsolve.quantities.randomized.plans import AdversaryPlan, LearnerPlan, whole_weights
from dimsolve.quantities.randomized.solving import ProvedBound, first_bounds
from dimsolve.support.errors import LimitReached
from dimsolve.support.fractions import as_fraction, in_full
from dimsolve.support.limits import GRACE, Timer

_NODE_BYTES = 500

Numbering = Callable[[Hashable], int]


def certify(
    quantity: str,
    problem: Problem[HypothesisClass],
    game: StreamGame | None,
    sides: Sequence[ProvedBound],
    timer: Timer,
) -> Certificate:
    """Make the certificate of the adversary's plan and, if `sides` has that too, of the learner's."""
    model = problem.model
    H = problem.H if model.family is None else problem.H.with_family(model.family)
    stated = StatedMoves(model, H, quantity == REGRET, Timer(timer.remaining + GRACE)) if model.is_own else None
    data: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "quantity": quantity,
        "model": model.name,
        "list_size": model.list_size,
        "lies": model.lies or None,
        "horizon": problem.horizon,
        "unit": stated and stated.unit,
        "rules": stated and stated.rules,
        "class": None,  # made when the text is, in this place
    }
    bounds = []
    for i, (side, (bound, plan, _)) in enumerate(zip(("lower", "upper"), sides, strict=False)):
        parts: dict[str, Any] = {"nodes": []}
        if game is not None and plan is not None:
            writer = _PlanWriter(game, H, stated, timer)
            try:
                parts = writer.adversary(plan) if side == "lower" else writer.learner(plan)
            except LimitReached as limit:
                bound = first_bounds(game, problem.horizon)[i].bound
                warnings.warn(f"{limit}, so the certificate's {side} bound is only {game.in_full(bound)}", stacklevel=3)
        bounds.append(game.in_full(bound) if game else as_fraction(bound))
        data[side] = {"bound": in_full(bounds[-1]), **parts}
    claim = replace(claim_of(problem, *bounds), quantity=quantity, budget=None)  # nothing is spent in these games
    return Certificate(claim, H, Subject(H, model, model.family), partial(_text, data, H))


def _text(data: dict[str, Any], H: HypothesisClass, timer: Timer) -> Iterable[bytes]:
    return dump(data | {"class": class_json(H, timer, may_pack=False)})


def _array(items: Iterable[str]) -> str:
    return f"[{','.join(items)}]"


class _PlanWriter:
    """Lists a plan's nodes. It writes the JSON itself, since a weight may be longer than Python's encoder takes."""

    def __init__(self, game: StreamGame, H: HypothesisClass, stated: StatedMoves | None, timer: Timer) -> None:
        self.game, self.stated, self.timer = game, stated, timer
        self.labels = {label: y for y, label in enumerate(H.labels)}
        self.prediction, self.feedback = cache(self._prediction), cache(self._feedback)

    def adversary(self, plan: AdversaryPlan) -> dict[str, Any]:
        def node(state: Hashable, number: Numbering) -> str:
            steps, edges = plan.steps(state, self.timer), []
            weights = whole_weights([step.weight for step in steps])
            for (_, x, m, after), weight in zip(steps, weights, strict=True):
                instance, table, _ = self.game.columns[x]
                edges.append(f"[{Decimal(weight)},{instance},{self._move(instance, table.moves[m])},{number(after)}]")
            return _array(edges)

        return {"nodes": self._nodes(plan.start, node)}

    def learner(self, plan: LearnerPlan) -> dict[str, Any]:
        def entry(state: Hashable, x: int, number: Numbering) -> str:
            self.timer.check()
            table, turn = self.game.columns[x].table, plan.turn(state, x, self.timer)
            weights = turn.whole()
            names = {p: self.prediction(table.predictions[p]) for p in weights}
            nexts: dict[Hashable, dict[int, int | None]] = defaultdict(dict)
            for p in names:
                for m in set(table.signals[p]):
                    after = turn.after(p, m)
                    is_listed = after is not None and not plan.is_trivial(after)
                    nexts[table.moves[m].feedbacks[p]][p] = number(after) if is_listed else None
            links = []
            for feedback, by_prediction in nexts.items():
                is_shared = len(set(by_prediction.values())) == 1
                for p, after in list(by_prediction.items())[: 1 if is_shared else None]:
                    if after is not None:
                        links.append(f"[{'' if is_shared else names[p] + ','}{self.feedback(feedback)},{after}]")
            return _array([_array(f"[{name},{Decimal(weights[p])}]" for p, name in names.items()), _array(links)])

        def node(state: Hashable, number: Numbering) -> str:
            if renamed := plan.renamed(state, self.timer):
                return compact({"renamed": number(renamed[0]), "rows": renamed[1]})
            entries = [entry(state, x, number) for x in range(len(self.game.columns))]
            return _array(entries[x] for x in self.game.column_at)

        if plan.is_trivial(plan.start):
            return {"nodes": []}
        return ({} if plan.rounds is None else {"rounds": plan.rounds}) | {"nodes": self._nodes(plan.start, node)}

    def _nodes(self, start: Hashable, node: Callable[[Hashable, Numbering], str]) -> JsonText:
        states, numbers, size = [start], {start: 0}, 0
        lines: list[str] = []

        def number(state: Hashable) -> int:
            if state not in numbers:
                numbers[state] = len(states)
                states.append(state)
            return numbers[state]

        for state in states:
            self.timer.check()
            self.timer.report(f"listing a strategy: {len(lines):,} nodes")
            lines.append(f",\n{node(state, number)}")
            size += len(lines[-1])
            if size + len(states) * (_NODE_BYTES + self.game.size // 8) > self.game.memory:
                raise LimitReached("memory")
        return JsonText(lines)

    def _labels(self, value: Any, is_set: bool) -> Any:
        return sorted(map(self.labels.__getitem__, value)) if is_set else self.labels[value]

    def _move(self, instance: int, move: StreamMove) -> str:
        if self.stated:
            return f"{self.stated.moves_at[instance][move.truth, move.shown]},null"
        return compact([self._labels(move.truth, True), None if move.shown is None else self.labels[move.shown]])[1:-1]

    def _prediction(self, p: Hashable) -> str:
        return compact(self.stated.predictions[p] if self.stated else self._labels(p, bool(self.game.model.list_size)))

    def _feedback(self, feedback: Any) -> str:
        model = self.game.model
        if self.stated or not (model.shows_set or model.shows_label):
            return compact(self.stated.feedbacks[feedback] if self.stated else feedback)
        # Feedback is what is shown, or a tuple that starts with it.
        shown = self._labels(model.shown(feedback), model.shows_set)
        return compact(shown if model.shown(feedback) is feedback else [shown, *feedback[1:]])

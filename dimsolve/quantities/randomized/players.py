"""The optimal learner and the optimal adversary, as `play` takes them."""

from bisect import bisect
from collections import Counter
from collections.abc import Hashable
from fractions import Fraction
from itertools import accumulate
from math import inf
from random import Random
from typing import Any

import numpy as np

from dimsolve.games.models.feedback import Labels, spell, unexplained
from dimsolve.games.players import Distribution, Randomized, as_seed
from dimsolve.games.stream_table import StreamTable
from dimsolve.quantities.randomized.game import StreamGame
from dimsolve.quantities.randomized.plans import AdversaryPlan, LearnerPlan, Turn, whole_weights
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer


class OptimalLearner(Randomized):
    """Concedes at most the result's `upper` on any stream. Past its horizon it starts afresh."""

    def __init__(self, game: StreamGame, plan: LearnerPlan, seed: int | None) -> None:
        super().__init__(seed)
        self.H = game.H
        self.model = game.model.name
        self._model = game.model
        self._game = game
        self._plan = plan
        self._state = plan.start

    def _turn(self, x: Hashable) -> tuple[StreamTable, Turn]:
        column = self._game.column_at[self.H.column_of(x)]
        return self._game.columns[column].table, self._plan.turn(self._state, column, Timer())

    def distribution(self, x: Hashable) -> dict[Hashable, Fraction]:
        """Return the exact probability of each prediction that it may make at x."""
        table, turn = self._turn(x)
        weights = turn.whole()
        total = sum(weights.values())
        return {table.predictions[p]: Fraction(weight, total) for p, weight in weights.items()}

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        """Learn from a round. Feedback that no stream of the game gives changes nothing."""
        table, turn = self._turn(x)
        prediction, feedback = self._model.at(x).check_round(prediction, feedback)
        p = table.listed(prediction)
        if p is None:
            raise InputError(f"this learner has no plan for the prediction {spell(prediction)} at instance {x!r}")
        move = table.move_behind(p, feedback)
        if move is None and self._game.regret:
            raise InputError(
                f"no stream on the class's labels gives the feedback {spell(feedback)} to {spell(prediction)}"
            )
        if move is None:
            raise unexplained(x, prediction, feedback)
        plan = self._plan
        is_last = plan.rounds is not None and (self._played + 1) % plan.rounds == 0
        state = plan.start if is_last else turn.after(p, move)
        if state is None:
            raise unexplained(x, prediction, feedback)
        self._state = state
        self._played += 1


class OptimalAdversary:
    """Draws its whole stream before the game. On average over its seeds, that forces the result's `lower`."""

    def __init__(self, game: StreamGame, plan: AdversaryPlan, seed: int | None) -> None:
        self.H = game.H
        self.model = game.model.name
        self.seed = as_seed(seed)
        self._model = game.model
        self._played = 0
        self._stream: list[tuple[Hashable, Any, Hashable]] = []  # instances, truths, and what is shown of them
        random = Random(f"adversary {self.seed}")
        state = plan.start
        while steps := plan.steps(state, Timer()):
            totals = list(accumulate(whole_weights([step.weight for step in steps])))
            step = steps[bisect(totals, random.randrange(totals[-1]))]
            column = game.columns[step.x]
            move = column.table.moves[step.move]
            self._stream.append((self.H.instances[column.instance], move.truth, move.shown))
            state = step.after

    @property
    def finished(self) -> bool:
        return self._played == len(self._stream)

    def instance(self) -> Hashable:
        x, _, _ = self._next_round()
        return x

    def _next_round(self) -> tuple[Hashable, Any, Hashable]:
        if self.finished:
            raise InputError("the adversary's stream has ended")
        return self._stream[self._played]

    def respond(self, prediction: Hashable, distribution: Distribution | None = None) -> Any:
        x, truth, shown = self._next_round()
        local = self._model.at(x)
        feedback = local.respond(truth, shown, local.check_prediction(prediction))
        self._played += 1
        return feedback

    @property
    def target(self) -> Hashable:
        """The first hypothesis that explains the stream so far, with the fewest lies; None if none does."""
        lies = np.zeros(len(self.H))
        rounds = Counter((x, truth) for x, truth, _ in self._stream[: self._played])
        for (x, truth), count in rounds.items():
            codes, places = np.unique(self.H.table.codes[:, self.H.column_of(x)], return_inverse=True)
            by_cell = np.array([self._lies_to_explain(x, self.H.cell_sets[code], truth) for code in codes.tolist()])
            lies += count * by_cell[places]
        return self.H.names[int(lies.argmin())] if lies.min() <= self._model.lies else None

    def _lies_to_explain(self, x: Hashable, cell: Labels, truth: Any) -> float:
        truths = self._model.at(x).truths(cell, self._model.labels)
        return min((lies for its_truth, lies in truths if its_truth == truth), default=inf)

    def true_sets(self) -> list[Any]:
        return [truth for _, truth, _ in self._stream[: self._played]]

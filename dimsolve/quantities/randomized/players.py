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

from dimsolve.games.models.feedback import spell, unexplained
from dimsolve.games.players import Distribution, Randomized, as_seed
from dimsolve.games.stream_table import StreamTable
from dimsolve.quantities.randomized.game import StreamGame
from dimsolve.quantities.randomized.plans import AdversaryPlan, LearnerPlan, Turn, whole_weights
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Budget


class OptimalLearner(Randomized):
    """Concedes at most the result's `upper` on any stream. Past its horizon it starts afresh."""

    def __init__(self, game: StreamGame, plan: LearnerPlan, seed: int | None) -> None:
        super().__init__(seed)
        self.H, self.model, self._model = game.H, game.model.name, game.model
        self._game, self._plan, self._state = game, plan, plan.start

    def _turn(self, x: Hashable) -> tuple[StreamTable, Turn]:
        column = self._game.column_at[self.H.column_of(x)]
        return self._game.columns[column].table, self._plan.turn(self._state, column, Budget())

    def distribution(self, x: Hashable) -> dict[Hashable, Fraction]:
        """The exact probability of each prediction that it may make at x."""
        table, turn = self._turn(x)
        total = sum((weights := turn.whole()).values())
        return {table.predictions[p]: Fraction(weight, total) for p, weight in weights.items()}

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        (table, turn), plan = self._turn(x), self._plan
        prediction, feedback = self._model.check_round(prediction, feedback)
        if (p := table.listed(prediction)) is None:
            raise InputError(f"this learner has no plan for the prediction {spell(prediction)} at instance {x!r}")
        move = table.move_behind(p, feedback)
        if move is None and self._game.regret:
            raise InputError(
                f"no stream on the class's labels gives the feedback {spell(feedback)} to {spell(prediction)}"
            )
        is_last = plan.rounds is not None and (self._played + 1) % plan.rounds == 0
        if move is None or (state := plan.start if is_last else turn.after(p, move)) is None:
            raise unexplained(x, prediction, feedback)
        self._state, self._played = state, self._played + 1


class OptimalAdversary:
    """Draws its whole stream before the game. On average over its seeds, that forces the result's `lower`."""

    def __init__(self, game: StreamGame, plan: AdversaryPlan, seed: int | None) -> None:
        self.H, self.model, self._model, self.seed = game.H, game.model.name, game.model, as_seed(seed)
        self._stream: list[tuple[Hashable, Any, Hashable]] = []
        self._played, random, state = 0, Random(f"adversary {self.seed}"), plan.start
        while steps := plan.steps(state, Budget()):
            totals = list(accumulate(whole_weights([step.weight for step in steps])))
            _, x, m, state = steps[bisect(totals, random.randrange(totals[-1]))]
            instance, table, _ = game.columns[x]
            self._stream.append((self.H.instances[instance], table.moves[m].truth, table.moves[m].shown))

    @property
    def finished(self) -> bool:
        return self._played == len(self._stream)

    def instance(self) -> Hashable:
        if self.finished:
            raise InputError("the adversary's stream has ended")
        return self._stream[self._played][0]

    def respond(self, prediction: Hashable, distribution: Distribution | None = None) -> Any:
        self.instance()
        _, truth, shown = self._stream[self._played]
        feedback = self._model.respond(truth, shown, self._model.check_prediction(prediction))
        self._played += 1
        return feedback

    @property
    def target(self) -> Hashable:
        """The first hypothesis that explains the stream so far, with the fewest lies; None if none does."""
        lies, model = np.zeros(len(self.H)), self._model
        for (x, truth), count in Counter((x, truth) for x, truth, _ in self._stream[: self._played]).items():
            told = [
                min((n for its, n in model.truths(cell, model.labels) if its == truth), default=inf)
                for cell in self.H.cell_sets
            ]
            lies += count * np.array(told)[self.H.table.codes[:, self.H.column_of(x)]]
        return self.H.names[int(lies.argmin())] if lies.min() <= model.lies else None

    def true_sets(self) -> list[Any]:
        return [truth for _, truth, _ in self._stream[: self._played]]

"""A game followed round by round: where it stands, and what it is still worth."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from math import inf
from typing import Any, NamedTuple, Self

from dimsolve.games.cost import FREE, Cost
from dimsolve.games.models.base import BoundModel
from dimsolve.games.problem import Problem
from dimsolve.games.round_table import Reply, RoundTable
from dimsolve.games.state import grouped
from dimsolve.oracles.protocol import Oracle
from dimsolve.proofs.tree import Node
from dimsolve.support.bitsets import union
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer
from dimsolve.support.sharing import Shared


class Sequel(NamedTuple):
    """Feedback that some live hypothesis can give, and the game after it."""

    feedback: Any
    is_mistake: bool | None  # None where mistakes are hidden
    follower: "Follower"


@dataclass(frozen=True, eq=False)
class Follower(Shared):
    """A position of an oracle. It never changes: a round gives a new one, so a player can look ahead."""

    problem: Problem[Any]  # as it was asked; the oracle's may be a rule class's table
    oracle: Oracle[Any]
    timer: Callable[[], Timer]  # gives the time for one question
    keeps_offsets: bool
    position: Any
    rounds_left: int | None
    mistakes: int = 0  # so far; where they are hidden, the position counts them for each hypothesis instead

    @classmethod
    def at_start(cls, problem: Problem[Any], oracle: Oracle[Any], timer: Callable[[], Timer]) -> Self:
        """Return a game before its first round."""
        return cls(problem, oracle, timer, oracle.keeps_offsets(timer()), oracle.position(), problem.horizon)

    @property
    def model(self) -> BoundModel:
        return self.problem.model

    def reply(self, x: Hashable, prediction: Hashable, feedback: object) -> Reply:
        """Check a user's prediction and feedback, and return what they do to the cells at x."""
        prediction, feedback = self.model.at(x).check_round(prediction, feedback)
        return self.oracle.round_table(x).reply(prediction, feedback)

    def after(self, x: Hashable, reply: Reply) -> Self | None:
        """Return the game one round later, or None if no live hypothesis can give the reply."""
        position = self.oracle.advance(self.position, x, reply)
        if position is None:
            return None
        rounds_left = None if self.rounds_left is None else max(self.rounds_left - 1, 0)
        mistakes = self.mistakes + 1 if reply.charged and not self.keeps_offsets else self.mistakes
        return replace(self, position=position._replace(rounds=rounds_left), rounds_left=rounds_left, mistakes=mistakes)

    def sequels(self, x: Hashable, prediction: Hashable) -> list[Sequel]:
        """Return every way in which the adversary can answer a prediction."""
        return self.sequels_by(x, self.replies(x, prediction))

    def replies(self, x: Hashable, prediction: Hashable) -> list[Reply]:
        """Return the replies to a prediction that some hypothesis can give, alive or not."""
        timer = self.timer()
        return RoundTable(self.model.at(x), self.oracle.round_table(x).cells, timer, [prediction]).replies(timer)

    def sequels_by(self, x: Hashable, replies: Iterable[Reply]) -> list[Sequel]:
        """Return the sequels of those replies that a live hypothesis can give."""
        sequels = []
        for reply in replies:
            if later := self.after(x, reply):
                is_mistake = None if self.keeps_offsets else bool(reply.charged)
                sequels.append(Sequel(reply.feedback, is_mistake, later))
        return sequels

    def can_ask(self, x: Hashable) -> bool:
        """Return whether a live hypothesis can answer at x. One that can answer one prediction can answer all."""
        return bool(self.sequels(x, self.oracle.round_table(x).predictions[0]))

    def value(self) -> Value:
        """Return the loss so far, plus that which can still be forced on the best learner."""
        return self.mistakes + self.oracle.highest([self.position], self.timer())

    def tree(self) -> Node:
        """Return a tree that forces the value from here. It is a leaf if no more can be forced."""
        return self.oracle.tree(self.position, self.value() - self.mistakes, self.timer())

    def version_space(self) -> frozenset[Hashable] | None:
        """Return the names of the live hypotheses, or None if a rule class has too many to list."""
        return self.oracle.live(self.position)

    # The rest needs a class that is a table.

    def costs_by_target(self) -> dict[Hashable, Cost]:
        """Return the live hypotheses in order, each with what the rounds so far have cost if it is the target."""
        costs: dict[Hashable, Cost] = {}
        for cost, rows in self.position.costs.items():
            for name in self.oracle.live(self.position._replace(costs={cost: rows})) or ():
                costs[name] = cost.plus(Cost(self.mistakes))
        return {name: costs[name] for name in sorted(costs, key=self.problem.H.row_of)}

    def losses_by_target(self) -> dict[Hashable, Value]:
        """Return the same with only the losses. One is infinite if the learner has passed its budget."""
        return {name: cost.harm(self.model.budget) for name, cost in self.costs_by_target().items()}

    def sequel(self, x: Hashable, prediction: Hashable, feedback: Any) -> Sequel:
        """Return the sequel with this feedback. If nothing explains the feedback, no hypothesis is alive in it."""
        for sequel in self.sequels(x, prediction):
            if sequel.feedback == feedback:
                return sequel
        return Sequel(feedback, None, self.with_live_rows(0))

    def without_shared_loss(self) -> tuple[Value, Self]:
        """Return the loss that every live hypothesis has so far, and the same game without it."""
        costs, budget = self.position.costs, self.model.budget
        least = min((cost.loss for cost in costs if cost.harm(budget) < inf), default=0)
        lowered = grouped((cost._replace(loss=max(cost.loss - least, 0)), rows) for cost, rows in costs.items())
        return self.mistakes + least, replace(self, position=self.position._replace(costs=lowered), mistakes=0)

    def live_rows(self) -> int:
        """Return the live hypotheses as a bitset, in which one row stands for all that equal it."""
        return union(self.position.searched.values())

    def with_live_rows(self, rows: int) -> Self:
        """Return the same game with these rows alive, none of which is owed a mistake."""
        return replace(self, position=self.position._replace(costs={FREE: rows} if rows else {}))

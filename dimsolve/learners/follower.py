"""A game followed round by round: where it stands, and what it is still worth."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from dimsolve.games.cost import FREE, Cost
from dimsolve.games.models.base import BoundModel
from dimsolve.games.round_table import Reply, RoundTable
from dimsolve.oracles.protocol import Oracle
from dimsolve.proofs.tree import Node
from dimsolve.quantities.solver import Solver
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
    """A position of a solver's oracle. It never changes: a round gives a new one, so a player can look ahead."""

    solver: Solver
    oracle: Oracle[Any]
    keeps_offsets: bool
    position: Any
    rounds_left: int | None
    mistakes: int = 0  # so far; where they are hidden, the position counts them for each hypothesis instead

    @classmethod
    def at_start(cls, solver: Solver) -> Self:
        """Return the solver's game before its first round."""
        oracle = solver._prepared(Timer(solver._time_limit))
        keeps_offsets = oracle.keeps_offsets(Timer(solver._time_limit))
        return cls(solver, oracle, keeps_offsets, oracle.position(), solver._problem.horizon)

    @property
    def model(self) -> BoundModel:
        return self.solver._problem.model

    def timer(self) -> Timer:
        """Return the time for one question."""
        return Timer(self.solver._time_limit)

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
        timer = self.timer()
        table = RoundTable(self.model.at(x), self.oracle.round_table(x).cells, timer, [prediction])
        sequels = []
        for reply in table.replies(timer):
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
        return {name: costs[name] for name in sorted(costs, key=self.solver.H.row_of)}

    def losses_by_target(self) -> dict[Hashable, Value]:
        """Return the same with only the losses. One is infinite if the learner has passed its budget."""
        return {name: cost.harm(self.model.budget) for name, cost in self.costs_by_target().items()}

    def sequel(self, x: Hashable, prediction: Hashable, feedback: Any) -> Sequel:
        """Return the sequel with this feedback. If nothing explains the feedback, no hypothesis is alive in it."""
        for sequel in self.sequels(x, prediction):
            if sequel.feedback == feedback:
                return sequel
        return Sequel(feedback, None, self.with_live_rows(0))

    def live_rows(self) -> int:
        """Return the live hypotheses as a bitset, in which one row stands for all that equal it."""
        return union(self.position.searched.values())

    def with_live_rows(self, rows: int) -> Self:
        """Return the same game with these rows alive, none of which is owed a mistake."""
        return replace(self, position=self.position._replace(costs={FREE: rows} if rows else {}))

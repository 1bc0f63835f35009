"""A game followed round by round with its exact value, and the adversary that makes the most of every slip."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from dimsolve.classes.hypothesis_class import as_class
from dimsolve.games.players import Distribution
from dimsolve.games.round_table import RoundTable
from dimsolve.learners.policy import Policy, refuse_scale
from dimsolve.proofs.tree import Node
from dimsolve.quantities.solver import Solver


class Option(NamedTuple):
    """A reply that some live hypothesis can give."""

    feedback: Any
    is_mistake: bool | None  # None where mistakes are hidden
    position: Any


class Umpire:
    """Totals count the mistakes so far, and those that can still be forced on the best learner."""

    def __init__(self, solver: Solver) -> None:
        refuse_scale(solver, None, "{} is played with distributions, so neither by hand nor by the adaptive adversary")
        self.H, self.policy = as_class(solver.H), Policy(solver)
        self._oracle, self._at, self._made = self.policy.oracle, self.policy.start, 0
        self._history: list[tuple[Hashable, Hashable, Any]] = []

    def alive(self, option: Option | None = None) -> dict[Hashable, int]:
        """Now, or after a reply: the live hypotheses, each with the learner's mistakes if it is the target."""
        at, made, found = *self._after(option), dict[Hashable, int]()
        for offset, mask in sorted(at.offsets.items()):
            found |= dict.fromkeys(self._oracle.live(at._replace(offsets={offset: mask})) or (), made + offset)
        return {name: found[name] for name in sorted(found, key=self.H.row_of)}

    def total(self, option: Option | None = None) -> int:
        at, made = self._after(option)
        return made + self._oracle.highest([at], self.policy.budget())

    def options(self, x: Hashable, prediction: Hashable) -> list[Option]:
        budget, hidden = self.policy.budget(), self.policy.hides_mistakes
        table = RoundTable(self.policy.model, self._oracle.round_table(x).cells, budget, [prediction])
        left = None if self._at.rounds is None else max(self._at.rounds - 1, 0)
        found = (
            Option(
                reply.feedback, None if hidden else bool(reply.charged), self._oracle.after(self._at, x, reply, left)
            )
            for reply in table.replies(budget)
        )
        return [option for option in found if option.position.offsets]

    def can_ask(self, x: Hashable) -> bool:
        """A hypothesis that can answer one prediction can answer all."""
        return bool(self.options(x, self._oracle.round_table(x).predictions[0]))

    def best_prediction(self, x: Hashable) -> Hashable:
        return self.policy.choose(self._at, x, self._at.rounds or None)

    def tree(self) -> Node:
        """One that forces the total from here. It is a leaf if no more can be forced."""
        return self._oracle.tree(self._at, self.total() - self._made, self.policy.budget())

    def advance(self, x: Hashable, prediction: Hashable, feedback: Any) -> Option:
        """After feedback that no hypothesis explains, none is alive."""
        unexplained = Option(feedback, None, self._at._replace(offsets={}))
        option = next((o for o in self.options(x, prediction) if o.feedback == feedback), unexplained)
        self._at, self._made = self._after(option)
        self._history.append((x, prediction, feedback))
        return option

    def _after(self, option: Option | None) -> tuple[Any, int]:
        return (self._at, self._made) if option is None else (option.position, self._made + bool(option.is_mistake))


class Umpired:
    """An adversary that keeps a hypothesis alive, and names as its target the one that is owed most mistakes."""

    sees_draw = True

    def __init__(self, solver: Solver) -> None:
        self.solver, self.H, self.model, self.umpire = solver, solver.H, solver.model, Umpire(solver)
        self.result = solver.dimension()

    @property
    def target(self) -> Hashable:
        return max(alive := self.umpire.alive(), key=alive.__getitem__)

    def true_sets(self) -> list[frozenset[Hashable]]:
        model, target = self.umpire.policy.model, self.target
        return [model.explain(self.H.allowed(target, x), p, feedback)[0] for x, p, feedback in self.umpire._history]


class AdaptiveAdversary(Umpired):
    """Walks a shattered tree, and changes to a deeper one whenever a prediction allows that."""

    def __init__(self, solver: Solver) -> None:
        super().__init__(solver)
        self._node, self._promised = self.umpire.tree(), self.umpire.total()

    @property
    def finished(self) -> bool:
        return self._node.is_leaf

    def instance(self) -> Hashable:
        return self._node.instance

    def respond(self, prediction: Hashable, distribution: Distribution | None = None) -> Any:
        umpire, x = self.umpire, self.instance()
        best = max(umpire.options(x, prediction), key=umpire.total)
        if (total := umpire.total(best)) > self._promised:
            umpire.advance(x, prediction, feedback := best.feedback)
            self._node, self._promised = umpire.tree(), total
        else:
            shown, self._node = self._node.reply(prediction)
            umpire.advance(x, prediction, feedback := umpire.policy.model.told(shown))
        return feedback

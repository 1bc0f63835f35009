"""The adversaries behind the papers' lower bounds, and one that makes the most of every slip. Each plays one game."""

from collections.abc import Hashable, Iterable
from fractions import Fraction
from math import inf
from random import Random
from typing import Any, Protocol, runtime_checkable

import numpy as np

from dimsolve.classes.hypothesis_class import as_class
from dimsolve.classes.table import in_order
from dimsolve.games.cost import Cost
from dimsolve.games.models.feedback import as_label
from dimsolve.games.players import Distribution, as_seed, chance_outside
from dimsolve.learners.arguments import as_solver, refuse_scale
from dimsolve.oracles.follower import Sequel
from dimsolve.proofs.tree import Node
from dimsolve.quantities.names import Named
from dimsolve.quantities.solver import Solver
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer


@runtime_checkable
class Adversary(Protocol):
    """Any object with these members.

    It may also have `H`, `model`, `target`, `endless` (it needs a number of rounds), and `sees_draw` (its replies
    depend on the label drawn, so a learner's distribution does not give the chance of a mistake).
    """

    @property
    def finished(self) -> bool: ...

    def instance(self) -> Hashable:
        """Return the instance of the next round."""
        ...

    def respond(self, prediction: Hashable, distribution: Distribution | None = None, /) -> Any:
        """Return the feedback. A randomised learner's distribution comes with its prediction."""
        ...

    def true_sets(self) -> list[frozenset[Hashable]]:
        """Return the correct labels of every round so far. Under mistake-unknown feedback they are chosen only now."""
        ...


class _TreeWalk:
    """An adversary that goes down the tree of a solver's result. It asks the solver nothing more."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self.H = solver.H
        self.model = solver.model
        self.result = solver.dimension()
        self._model = solver._problem.model
        self._node = self.result.tree
        self._history: list[tuple[Hashable, Hashable, Any]] = []  # instances, predictions and feedback
        self._totals: dict[Hashable, tuple[int, Cost]] = {}  # of some witnesses: the rounds added up, and their cost
        self._offsets = solver._problem.offsets_by_name()

    @property
    def finished(self) -> bool:
        return self._node.is_leaf

    @property
    def endless(self) -> bool:
        """Whether some learner is asked again and again for ever."""
        return _is_endless(self.result.lower, self._node)

    @property
    def target(self) -> Hashable:
        """A hypothesis that explains all feedback: of the witnesses still ahead, the one that has cost most."""
        if not self.solver._oracle.keeps_offsets(Timer()):
            node = self._node
            while not node.is_leaf:
                node = node.edges[0].child
            return node.witness
        return max(self._node._witnesses(), key=self._loss_if_target)

    def instance(self) -> Hashable:
        if self.finished:
            raise InputError("the adversary has reached a leaf of its tree")
        return self._node.instance

    def true_sets(self) -> list[frozenset[Hashable]]:
        return [truth for truth, _ in self._rounds(self.target)]

    def _rounds(self, target: Hashable, first: int = 0) -> list[tuple[Any, Cost]]:
        """Return the truth and the cost of each round from the `first`, if this is the target."""
        rounds = self._history[first:]
        return [self._model.at(x).explain(self.H.allowed(target, x), p, feedback) for x, p, feedback in rounds]

    def _loss_if_target(self, witness: Hashable) -> Value:
        counted, total = self._totals.get(witness) or (0, Cost(self._offsets.get(witness, 0)))
        for _, cost in self._rounds(witness, counted):
            total = total.plus(cost)
        self._totals[witness] = len(self._history), total
        return total.harm(self._model.budget)

    def _step(self, prediction: Hashable, answered: Any) -> Any:
        """Take the edge for `answered`, which is the prediction or its distribution, and return the feedback."""
        x = self.instance()
        edge = self._node._edge_for(answered)
        feedback = self._model.told(edge.shown)
        self._history.append((x, prediction, feedback))
        if not edge.again or self._loss_if_target(edge.child.witness) >= self.result.lower:
            self._node = edge.child
        return feedback


def _is_endless(value: Value, tree: Node) -> bool:
    return value == inf and any(edge.again for node in tree.nodes() for edge in node.edges)


class TreeAdversary(_TreeWalk):
    """Walks a shattered tree, and forces the loss `result.lower` (offsets included) on any deterministic learner.

    Or else it makes the learner pass its budget. `H` may be a `Solver` in place of a class and options.

    >>> adversary = TreeAdversary([[0], [1]], "Ldim")
    >>> adversary.instance(), adversary.respond(1), adversary.finished
    (0, 0, True)
    """

    sees_draw = True

    def __init__(
        self,
        H: Any,
        model: Named | None = None,
        *,
        family: Iterable[Iterable[Hashable]] | None = None,
        offsets: Iterable[int] | None = None,
        horizon: int | None = None,
        list_size: int | None = None,
        lies: int | None = None,
        engine: str = "auto",
    ) -> None:
        refuse_scale(H, model, "the adversary for {} is MeasureAdversary")
        solver = as_solver(
            H, model, engine, family=family, offsets=offsets, horizon=horizon, list_size=list_size, lies=lies
        )
        super().__init__(solver)

    def respond(self, prediction: Hashable, distribution: Distribution | None = None) -> Any:
        checked = self._model.at(self.instance()).check_prediction(prediction)
        return self._step(checked, checked)


class MeasureAdversary(_TreeWalk):
    """For MSdim_γ rounds it shows a set that the learner's distribution misses with chance γ or more (RST Theorem 4).

    It never looks at the label drawn. `H` may be a `Solver` for MSdim.

    >>> adversary = MeasureAdversary([[0], [1]], "1/2", family=[{0}, {1}])
    >>> adversary.respond(0, {0: 0.4, 1: 0.6})
    frozenset({0})
    """

    def __init__(
        self,
        H: Any,
        gamma: Fraction | int | str | None = None,
        *,
        family: Iterable[Iterable[Hashable]] | None = None,
        engine: str = "auto",
    ) -> None:
        super().__init__(as_solver(H, "MSdim", engine, family=family, gamma=gamma))

    def respond(self, prediction: Hashable, distribution: Distribution | None = None) -> Any:
        return self._step(prediction, distribution or {as_label(prediction, "the prediction"): 1})


class FollowingAdversary:
    """An adversary that follows the game on a table, and may give any answer that keeps a hypothesis alive."""

    sees_draw = True

    def __init__(self, solver: Solver) -> None:
        refuse_scale(solver, None, "{} is played with distributions, so neither by hand nor by the adaptive adversary")
        self.solver = solver
        self.H = as_class(solver.H)
        self.model = solver.model
        self.follower = solver._follower()
        self.result = solver.dimension()
        self._history: list[tuple[Hashable, Hashable, Any]] = []  # instances, predictions and feedback

    @property
    def target(self) -> Hashable:
        """The live hypothesis that has cost most."""
        losses = self.follower.losses_by_target()
        return max(losses, key=losses.__getitem__)

    def true_sets(self) -> list[frozenset[Hashable]]:
        model, target = self.follower.model, self.target
        return [model.at(x).explain(self.H.allowed(target, x), p, feedback)[0] for x, p, feedback in self._history]

    def answer(self, x: Hashable, prediction: Hashable, sequel: Sequel) -> Any:
        """End the round with one of its sequels, and return the feedback."""
        self.follower = sequel.follower
        self._history.append((x, prediction, sequel.feedback))
        return sequel.feedback


class AdaptiveAdversary(FollowingAdversary):
    """Walks a shattered tree, and changes to a deeper one whenever a prediction allows that."""

    def __init__(self, solver: Solver) -> None:
        super().__init__(solver)
        self._node = self.follower.tree()
        self._promised = self.follower.value()
        self.endless = _is_endless(self._promised, self._node)

    @property
    def finished(self) -> bool:
        return self._node.is_leaf

    def instance(self) -> Hashable:
        return self._node.instance

    def respond(self, prediction: Hashable, distribution: Distribution | None = None) -> Any:
        x = self.instance()
        sequel = max(self.follower.sequels(x, prediction), key=lambda sequel: sequel.follower.value())
        value = sequel.follower.value()
        if value > self._promised:
            self._node = sequel.follower.tree()
            self._promised = value
        else:
            edge = self._node._edge_for(prediction)
            sequel = self.follower.sequel(x, prediction, self.follower.model.told(edge.shown))
            if not edge.again or max(sequel.follower.losses_by_target().values()) >= self._promised:
                self._node = edge.child
        return self.answer(x, prediction, sequel)


class LinearRegretAdversary:
    """Forces an expected regret of T/9 on H3 under mistake-unknown feedback (PMB Theorem 5.1), and runs on any class.

    It repeats one instance, by default the first, and shows labels at random. At the end the correct set of a round is
    the target's if that holds the label shown, and otherwise that label alone. Unless `target` names a hypothesis, it
    is the one against which the learner did worst.

    >>> adversary = LinearRegretAdversary([[{1, 2}], [{0, 2}], [{0, 1}]], seed=0)
    >>> adversary.respond(0) in adversary.true_sets()[0]
    True
    """

    model = "LDunknown"
    finished = False
    endless = True

    def __init__(self, H: Any, *, instance: Hashable = None, target: Hashable = None, seed: int | None = None) -> None:
        self.H = as_class(H)
        self.seed = as_seed(seed)
        self._instance = self.H.instances[0] if instance is None else instance
        # Hypotheses with the same cell fare alike, so the first stands for all.
        _, first_rows = np.unique(self.H.table.codes[:, self.H.column_of(self._instance)], return_index=True)
        names = [self.H.names[h] for h in sorted(first_rows.tolist())]
        cells = {name: self.H.allowed(name, self._instance) for name in names}
        self._labels = in_order(frozenset().union(*cells.values()))
        if not self._labels:
            raise InputError(f"every hypothesis is undefined at the instance {self._instance!r}")
        self._cells = cells if target is None else {target: self.H.allowed(target, self._instance)}
        self._regrets: dict[Hashable, float | Fraction] = dict.fromkeys(self._cells, 0)  # if each is the target
        self._random = Random(f"adversary {self.seed}")
        self._shown: list[Hashable] = []

    @property
    def target(self) -> Hashable:
        return max(self._regrets, key=self._regrets.__getitem__)

    def instance(self) -> Hashable:
        return self._instance

    def respond(self, prediction: Hashable, distribution: Distribution | None = None) -> Hashable:
        chances = distribution or {as_label(prediction, "the prediction"): 1}
        shown: Hashable = self._random.choice(self._labels)
        for name, cell in self._cells.items():
            its_loss = 0 if shown in cell else 1
            self._regrets[name] += chance_outside(chances, _true_set(cell, shown)) - its_loss
        self._shown.append(shown)
        return shown

    def true_sets(self) -> list[frozenset[Hashable]]:
        cell = self._cells[self.target]
        return [_true_set(cell, shown) for shown in self._shown]


def _true_set(cell: frozenset[Hashable], shown: Hashable) -> frozenset[Hashable]:
    return cell if shown in cell else frozenset([shown])

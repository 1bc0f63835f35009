"""The adversaries behind the papers' lower bounds. Each plays one game."""

from collections.abc import Hashable, Iterable
from fractions import Fraction
from random import Random
from typing import Any, Protocol, runtime_checkable

import numpy as np

from dimsolve.classes.hypothesis_class import as_class
from dimsolve.classes.table import in_order
from dimsolve.games.models.feedback import as_label
from dimsolve.games.models.model import Model
from dimsolve.games.players import Distribution, as_seed, chance_outside
from dimsolve.learners.policy import as_solver, refuse_scale
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Budget


@runtime_checkable
class Adversary(Protocol):
    """Any object with these members.

    It may also have `H`, `model`, `target`, `endless` (it needs a number of rounds), and `sees_draw` (its replies
    depend on the label drawn, so a learner's distribution does not give the chance of a mistake).
    """

    @property
    def finished(self) -> bool: ...

    def instance(self) -> Hashable:
        """The instance of the next round."""
        ...

    def respond(self, prediction: Hashable, distribution: Distribution | None = None, /) -> Any:
        """The feedback. A randomised learner's distribution comes with its prediction."""
        ...

    def true_sets(self) -> list[frozenset[Hashable]]:
        """The correct labels of every round so far. Under mistake-unknown feedback they are chosen only now."""
        ...


class _TreeWalk:
    def __init__(self, H: Any, model: str | Model | None, engine: str, **options: Any) -> None:
        self.solver = as_solver(H, model, engine, **options)
        self.H, self.result, self._model = self.solver.H, self.solver.dimension(), self.solver._problem.model
        self._offsets = self.solver._problem.offsets_by_name()
        self.model, self._node = self.result.model, self.result.tree
        self._history: list[tuple[Hashable, Hashable, Any]] = []

    @property
    def finished(self) -> bool:
        return self._node.is_leaf

    @property
    def target(self) -> Hashable:
        """A hypothesis that explains all feedback: of the witnesses still ahead, the one owed most mistakes."""
        if not self.solver._oracle.hides_mistakes(Budget()):
            node = self._node
            while not node.is_leaf:
                node = node.edges[0].child
            return node.witness
        witnesses = self._node._witnesses()
        return max(witnesses, key=lambda name: self._offsets.get(name, 0) + sum(loss for _, loss in self._rounds(name)))

    def instance(self) -> Hashable:
        if self.finished:
            raise InputError("the adversary has reached a leaf of its tree")
        return self._node.instance

    def true_sets(self) -> list[frozenset[Hashable]]:
        return [truth for truth, _ in self._rounds(self.target)]

    def _rounds(self, target: Hashable) -> list[tuple[Any, int]]:
        """The truth and the loss of each round so far, if this is the target."""
        return [self._model.explain(self.H.allowed(target, x), p, feedback) for x, p, feedback in self._history]

    def _step(self, prediction: Hashable, answered: Any) -> Any:
        x = self.instance()
        shown, self._node = self._node.reply(answered)
        self._history.append((x, prediction, self._model.told(shown)))
        return self._history[-1][2]


class TreeAdversary(_TreeWalk):
    """Walks a shattered tree, and forces `result.lower` mistakes (offsets included) on any deterministic learner.

    `H` may be a `Solver` in place of a class and options.

    >>> adversary = TreeAdversary([[0], [1]], "Ldim")
    >>> adversary.instance(), adversary.respond(1), adversary.finished
    (0, 0, True)
    """

    sees_draw = True

    def __init__(
        self,
        H: Any,
        model: str | Model | None = None,
        *,
        family: Iterable[Iterable[Hashable]] | None = None,
        offsets: Iterable[int] | None = None,
        horizon: int | None = None,
        list_size: int | None = None,
        lies: int | None = None,
        engine: str = "auto",
    ) -> None:
        refuse_scale(H, model, "the adversary for {} is MeasureAdversary")
        super().__init__(
            H, model, engine, family=family, offsets=offsets, horizon=horizon, list_size=list_size, lies=lies
        )

    def respond(self, prediction: Hashable, distribution: Distribution | None = None) -> Any:
        return self._step(checked := self._model.check_prediction(prediction), checked)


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
        super().__init__(H, "MSdim", engine, family=family, gamma=gamma)

    def respond(self, prediction: Hashable, distribution: Distribution | None = None) -> Any:
        return self._step(prediction, distribution or {as_label(prediction, "the prediction"): 1})


class LinearRegretAdversary:
    """Forces an expected regret of T/9 on H3 under mistake-unknown feedback (PMB Theorem 5.1), and runs on any class.

    It repeats one instance, by default the first, and shows labels at random. At the end the correct set of a round is
    the target's if that holds the label shown, and otherwise that label alone. Unless `target` names a hypothesis, it
    is the one against which the learner did worst.

    >>> adversary = LinearRegretAdversary([[{1, 2}], [{0, 2}], [{0, 1}]], seed=0)
    >>> adversary.respond(0) in adversary.true_sets()[0]
    True
    """

    model, finished, endless = "LDunknown", False, True

    def __init__(self, H: Any, *, instance: Hashable = None, target: Hashable = None, seed: int | None = None) -> None:
        self.H, self.seed = as_class(H), as_seed(seed)
        self._instance = self.H.instances[0] if instance is None else instance
        _, rows = np.unique(self.H.table.codes[:, self.H.column_of(self._instance)], return_index=True)
        cells = {
            name: self.H.allowed(name, self._instance) for name in (self.H.names[h] for h in sorted(rows.tolist()))
        }
        self._labels = in_order(frozenset().union(*cells.values()))
        if not self._labels:
            raise InputError(f"every hypothesis is undefined at the instance {self._instance!r}")
        self._cells = cells if target is None else {target: self.H.allowed(target, self._instance)}
        self._excess: dict[Hashable, float | Fraction] = dict.fromkeys(self._cells, 0)
        self._random, self._shown = Random(f"adversary {self.seed}"), list[Hashable]()

    @property
    def target(self) -> Hashable:
        return max(self._excess, key=self._excess.__getitem__)

    def instance(self) -> Hashable:
        return self._instance

    def respond(self, prediction: Hashable, distribution: Distribution | None = None) -> Hashable:
        measure = distribution or {as_label(prediction, "the prediction"): 1}
        shown: Hashable = self._random.choice(self._labels)
        for name, cell in self._cells.items():
            self._excess[name] += chance_outside(measure, _true_set(cell, shown)) - (shown not in cell)
        self._shown.append(shown)
        return shown

    def true_sets(self) -> list[frozenset[Hashable]]:
        cell = self._cells[self.target]
        return [_true_set(cell, shown) for shown in self._shown]


def _true_set(cell: frozenset[Hashable], shown: Hashable) -> frozenset[Hashable]:
    return cell if shown in cell else frozenset([shown])

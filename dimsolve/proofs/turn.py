"""`Turn`: a place in the learner's strategy for a game with another order of moves, in the class's own names."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Self

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.splits import Splits
from dimsolve.proofs.policy import PLAYS, PREDICTS, Move, Policy, answers
from dimsolve.support.bitsets import lowest, members
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer, default_memory


@dataclass(frozen=True, repr=False)
class Turn:
    """The learner picks an `instance`, perhaps with a `prediction`, or names a `hypothesis`. The others are None.

    `after` gives the turn that follows one of the adversary's `answers`. At a leaf, `hypothesis` is the last one left.
    `claim` has the game, the sign and the bound that the whole strategy shows.
    """

    claim: tuple[str, str, int]
    _policy: Policy
    _rows: int

    @classmethod
    def first(cls, game: str, policy: Policy, is_lower_bound: bool) -> Self:
        return cls((game, ">=" if is_lower_bound else "<=", policy.size), policy, policy.splits.everyone)

    @classmethod
    def from_file(cls, data: dict[str, Any], H: HypothesisClass, timer: Timer) -> Self | None:
        """Return the first turn of the strategy in a valid certificate, or None if that has another witness."""
        is_lower_bound = "order" in data["lower"]
        side = data["lower"] if is_lower_bound else data.get("upper", {})
        if "order" not in side and "moves" not in side:
            return None
        splits = Splits(H, default_memory(), timer)
        return cls.first(
            data["model"], Policy.from_json(side, PLAYS.get(data["model"], PREDICTS), splits, timer), is_lower_bound
        )

    @property
    def H(self) -> HypothesisClass:
        return self._policy.splits.H

    @property
    def is_leaf(self) -> bool:
        return not self._rows & (self._rows - 1)

    @property
    def alive(self) -> tuple[Hashable, ...]:
        """The hypotheses that are left. Of equal ones, only the first is named."""
        return tuple(map(self._policy.splits.name, members(self._rows)))

    @property
    def cost(self) -> int:
        """A bound on the mistakes or queries that are still to come. In a fixed order, the adversary can force it."""
        return self._policy.cost(self._rows)

    @property
    def order(self) -> tuple[Hashable, ...] | None:
        """All the instances, if they come in a fixed order. Those at which the hypotheses agree have no turn."""
        order = self._policy.order
        return None if order is None else self._policy.splits.instance_names(order)

    @property
    def play(self) -> str:
        """What the learner does in this game: "asks", "predicts" or "names"."""
        return self._policy.play

    @property
    def _move(self) -> Move:
        return Move(row=lowest(self._rows)) if self.is_leaf else self._policy.move(self._rows)

    @property
    def instance(self) -> Hashable:
        x = self._move.instance
        return None if x is None else self._policy.splits.H.instances[x]

    @property
    def prediction(self) -> Hashable:
        label = self._move.prediction
        return None if label is None else self._policy.splits.H.labels[label]

    @property
    def hypothesis(self) -> Hashable:
        row = self._move.row
        return None if row is None else self._policy.splits.name(row)

    @property
    def answers(self) -> dict[Hashable, Self]:
        """The next turn after each label of the instance or, if a hypothesis was named, each (instance, label)."""
        splits, move = self._policy.splits, self._move
        found = {}
        for x, y, left in answers(splits, self._rows, move):
            label = splits.H.labels[y]
            found[label if move.row is None else (splits.H.instances[x], label)] = replace(self, _rows=left)
        return found

    def after(self, answer: Hashable) -> Self:
        """Return the turn that follows an answer, or refuse one that the adversary cannot give."""
        following = self.answers
        if answer not in following:
            possible = f"the answers are {list(following)!r:.200}" if following else "one hypothesis is left"
            raise InputError(f"{answer!r:.60} is no answer here; {possible}")
        return following[answer]

    def __repr__(self) -> str:
        if self.is_leaf:
            return f"<Turn: {self.hypothesis!r} is left>"
        move = self._move
        does = f"name {self.hypothesis!r}" if move.instance is None else f"instance {self.instance!r}"
        predicts = "" if move.prediction is None else f", predict {self.prediction!r}"
        return f"<Turn: {does}{predicts}, {self._rows.bit_count()} hypotheses alive>"

    def _repr_html_(self) -> str:
        from dimsolve.drawing.renderers import picture_html
        from dimsolve.drawing.strategy_picture import unfold_strategy

        return picture_html(lambda extent: unfold_strategy(self, extent))

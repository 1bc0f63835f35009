"""The record of a game, and its regret."""

from collections.abc import Hashable, Set
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate
from math import inf
from typing import Any, NamedTuple

import numpy as np

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import in_order
from dimsolve.classes.typeset import plain
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.built_in import MODELS
from dimsolve.games.stream_table import own_prediction
from dimsolve.support import grids
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import Value, in_brief, simplest
from dimsolve.support.output import printable

# A hypothesis has no loss in a round if it explains the correct set in this way.
_DEFINITIONS = {"PMB": frozenset.__eq__, "RST": frozenset.issubset}


class Round(NamedTuple):
    """A round is a `mistake` if it has a `loss`, or something is `spent` of the learner's budget.

    `risk` is the mean loss under the learner's distribution, which with losses of 0 and 1 is the chance of a mistake.
    """

    instance: Hashable
    prediction: Hashable
    feedback: Any
    correct: frozenset[Hashable]
    mistake: bool
    risk: float | Fraction
    loss: Value = 0
    spent: int = 0


@dataclass(frozen=True, repr=False)
class Transcript:
    """The rounds of a game. Regret is the learner's loss less that of the best hypothesis.

    Under the definition "PMB" a hypothesis loses a round unless h(x) is the correct set. Under "RST" it loses unless
    h(x) lies inside the correct set; for a multi-label class, that is PMB's equation 2.7. By default the definition is
    that of the model's paper. A hypothesis loses every round at which it is undefined.

    In a game with costs, a hypothesis has the loss of a learner who predicts its label.
    `target` names the hypothesis behind the correct sets, if the adversary or the random stream has one.
    """

    model: str
    rounds: tuple[Round, ...]
    H: HypothesisClass | None = None
    target: Hashable = None
    _priced: BoundModel | None = field(default=None, compare=False)  # the rules, if the game has costs or a budget

    @property
    def mistakes(self) -> int:
        return sum(1 for played in self.rounds if played.mistake)

    @property
    def loss(self) -> Value:
        """The learner's total loss. Unless the game has costs, that is its mistakes."""
        return simplest(sum(self._losses_of_rounds()))

    @property
    def spent(self) -> int:
        """What the learner has spent of its budget."""
        return sum(played.spent for played in self.rounds)

    @property
    def expected_mistakes(self) -> float | Fraction:
        """The sum of the rounds' risks, which needs no sampling."""
        return sum(played.risk for played in self.rounds)

    def losses(self, definition: str | None = None) -> dict[Hashable, Value]:
        """Return the loss of each hypothesis over the whole game."""
        H, totals, _ = self._losses(definition)
        return dict(zip(H.names, totals, strict=True))

    def regret(self, definition: str | None = None, *, expected: bool = False) -> float | Fraction:
        """Return the regret of the whole game; with `expected`, risks stand in for losses."""
        regrets = self.regrets(definition, expected=expected)
        return regrets[-1] if regrets else 0

    def regrets(self, definition: str | None = None, *, expected: bool = False) -> list[float | Fraction]:
        """Return the regret after each round, against the hypothesis that is best up to it."""
        ours = accumulate([played.risk for played in self.rounds] if expected else self._losses_of_rounds())
        _, _, least_losses = self._losses(definition)
        if inf in least_losses:
            raise InputError("regret is undefined, since every hypothesis has an infinite loss")
        return [loss - least for loss, least in zip(ours, least_losses, strict=True)]

    def to_dataframe(self) -> Any:
        """Return a pandas table with a row for each round, from 1."""
        pandas = grids.pandas()
        columns = {name: [played[i] for played in self.rounds] for i, name in enumerate(self._columns)}
        return pandas.DataFrame(columns, pandas.RangeIndex(1, len(self.rounds) + 1, name="round"))

    @property
    def _columns(self) -> tuple[str, ...]:
        """The fields of a round that say something in this game."""
        return Round._fields if self._priced else Round._fields[: Round._fields.index("loss")]

    def _losses_of_rounds(self) -> list[Value]:
        return [played.loss if self._priced else int(played.mistake) for played in self.rounds]

    def _losses(self, definition: str | None) -> tuple[HypothesisClass, list[Value], list[Value]]:
        """Return the class, the loss of each hypothesis in the end, and the least loss after each round."""
        default = "RST" if self.model in MODELS and "family" in MODELS[self.model].options else "PMB"
        explains = _DEFINITIONS.get(str(definition or default).upper())
        if explains is None:
            raise InputError(f"the definitions of regret are {' and '.join(_DEFINITIONS)}, not {definition!r}")
        H = self.H
        if H is None:
            raise InputError("regret needs a class with a table; give H= to play")
        totals = np.zeros(len(H), object if self._priced else np.int64)
        least_losses: list[Value] = []
        for played in self.rounds:
            if not isinstance(played.correct, frozenset):
                raise InputError(f"regret needs truths that are sets of labels, not {played.correct!r:.60}")
            codes = H.table.codes[:, H.column_of(played.instance)]
            counts = np.bincount(codes)
            lost = np.zeros(len(counts), totals.dtype)
            for code in np.flatnonzero(counts).tolist():
                cell = H.cell_sets[code]
                if self._priced:
                    local = self._priced.at(played.instance)
                    lost[code] = local.price(played.correct, own_prediction(local, cell)).loss
                else:
                    lost[code] = not cell or not explains(cell, played.correct)
            totals += lost[codes]
            least_losses.append(totals.min() if self._priced else int(totals.min()))
        return H, totals.tolist(), least_losses

    def __repr__(self) -> str:
        total = f"loss {in_brief(self.loss)}" if self._priced else f"{self.mistakes} mistakes"
        spent = f", {self.spent} spent" if self._priced and self._priced.budget is not None else ""
        return f"<Transcript, {self.model}: {len(self.rounds)} rounds, {total}{spent}>"

    def _repr_html_(self) -> str:
        header = ["round", *self._columns]
        rows = [[number, *map(as_words, played)][: len(header)] for number, played in enumerate(self.rounds, 1)]
        target = [] if self.target is None else [f"target: {printable(self.target)}"]
        return grids.as_html(grids.shortened([header, *rows]), [repr(self)[1:-1], *target])


def as_words(value: object) -> str:
    """Return a value as text, in which a set is written as in a CSV."""
    return "|".join(map(str, in_order(value))) if isinstance(value, Set) else plain(value)

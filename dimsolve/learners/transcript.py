"""The record of a game, and its regret."""

from collections.abc import Hashable, Set
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import in_order
from dimsolve.games.models.built_in import MODELS
from dimsolve.support import grids
from dimsolve.support.errors import InputError
from dimsolve.support.output import printable

# A hypothesis has no loss in a round if it explains the correct set in this way.
_DEFINITIONS = {"PMB": frozenset.__eq__, "RST": frozenset.issubset}


class Round(NamedTuple):
    """`risk` is the chance of a mistake under the learner's distribution; without one, it is 0 or 1."""

    instance: Hashable
    prediction: Hashable
    feedback: Any
    correct: frozenset[Hashable]
    mistake: bool
    risk: float | Fraction


@dataclass(frozen=True, repr=False)
class Transcript:
    """The rounds of a game. Regret is the learner's mistakes less the best hypothesis's loss.

    Under the definition "PMB" a hypothesis loses a round unless h(x) is the correct set. Under "RST" it loses unless
    h(x) lies inside the correct set; for a multi-label class, that is PMB's equation 2.7. By default the definition is
    that of the model's paper. A hypothesis loses every round at which it is undefined.

    `target` names the hypothesis behind the correct sets, if the adversary or the random stream has one.
    """

    model: str
    rounds: tuple[Round, ...]
    H: HypothesisClass | None = None
    target: Hashable = None

    @property
    def mistakes(self) -> int:
        return sum(1 for played in self.rounds if played.mistake)

    @property
    def expected_mistakes(self) -> float | Fraction:
        """The sum of the rounds' risks, which needs no sampling."""
        return sum(played.risk for played in self.rounds)

    def losses(self, definition: str | None = None) -> dict[Hashable, int]:
        """Return the loss of each hypothesis over the whole game."""
        H, totals, _ = self._losses(definition)
        return dict(zip(H.names, totals, strict=True))

    def regret(self, definition: str | None = None, *, expected: bool = False) -> float | Fraction:
        """Return the regret of the whole game; with `expected`, risks stand in for mistakes."""
        regrets = self.regrets(definition, expected=expected)
        return regrets[-1] if regrets else 0

    def regrets(self, definition: str | None = None, *, expected: bool = False) -> list[float | Fraction]:
        """Return the regret after each round, against the hypothesis that is best up to it."""
        ours = accumulate(played.risk if expected else int(played.mistake) for played in self.rounds)
        _, _, least_losses = self._losses(definition)
        return [loss - least for loss, least in zip(ours, least_losses, strict=True)]

    def to_dataframe(self) -> Any:
        """Return a pandas table with a row for each round, from 1."""
        pandas = grids.pandas()
        columns = {name: [played[i] for played in self.rounds] for i, name in enumerate(Round._fields)}
        return pandas.DataFrame(columns, pandas.RangeIndex(1, len(self.rounds) + 1, name="round"))

    def _losses(self, definition: str | None) -> tuple[HypothesisClass, list[int], list[int]]:
        """Return the class, the loss of each hypothesis in the end, and the least loss after each round."""
        default = "RST" if self.model in MODELS and "family" in MODELS[self.model].options else "PMB"
        explains = _DEFINITIONS.get(str(definition or default).upper())
        if explains is None:
            raise InputError(f"the definitions of regret are {' and '.join(_DEFINITIONS)}, not {definition!r}")
        H = self.H
        if H is None:
            raise InputError("regret needs a class with a table; give H= to play")
        totals = np.zeros(len(H), np.int64)
        least_losses = []
        for played in self.rounds:
            if not isinstance(played.correct, frozenset):
                raise InputError(f"regret needs truths that are sets of labels, not {played.correct!r:.60}")
            codes = H.table.codes[:, H.column_of(played.instance)]
            counts = np.bincount(codes)
            lost = np.zeros(len(counts), np.bool_)
            for code in np.flatnonzero(counts).tolist():
                lost[code] = not H.cell_sets[code] or not explains(H.cell_sets[code], played.correct)
            totals += lost[codes]
            least_losses.append(int(totals.min()))
        return H, totals.tolist(), least_losses

    def __repr__(self) -> str:
        return f"<Transcript, {self.model}: {len(self.rounds)} rounds, {self.mistakes} mistakes>"

    def _repr_html_(self) -> str:
        header = ["round", *Round._fields]
        rows = [[number, *map(as_words, played)] for number, played in enumerate(self.rounds, 1)]
        target = [] if self.target is None else [f"target: {printable(self.target)}"]
        return grids.as_html(grids.shortened([header, *rows]), [repr(self)[1:-1], *target])


def as_words(value: object) -> str:
    """Return a value as text, in which a set is written as in a CSV."""
    return "|".join(map(str, in_order(value))) if isinstance(value, Set) else str(value)

"""What stands behind the bounds on a combinatorial parameter, in the class's own names."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dimsolve.classes.splits import Splits
from dimsolve.proofs.pattern import Pattern
from dimsolve.proofs.policy import Policy
from dimsolve.proofs.turn import Turn
from dimsolve.proofs.witnesses import Occurrence, Teaching, Witness
from dimsolve.quantities.combinatorial.settling import Settling
from dimsolve.quantities.result import Evidence
from dimsolve.support import grids
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import GRACE, Timer
from dimsolve.support.output import printable

if TYPE_CHECKING:
    from dimsolve.proofs.certificate import Certificate

_MOST_LINES = 64  # of teaching sets


@dataclass(frozen=True, eq=False)
class ParameterEvidence(Evidence):
    """A witness of one bound, which is made when it is asked for. The checker proves the other by its own search."""

    caption: str
    settling: Settling
    lower: int
    upper: int

    @property
    def _shown(self) -> int:
        """The bound that a witness shows."""
        return self.lower if self.settling.is_largest else self.upper

    def _witness(self, timer: Timer) -> tuple[Witness, Splits]:
        return self.settling.witness(self._shown, timer), self.settling.prepare(timer).splits

    def pattern(self) -> Pattern:
        witness, splits = self._witness(Timer())
        return Pattern.of(witness, splits, self.caption) if isinstance(witness, Occurrence) else super().pattern()

    def teaching_sets(self) -> dict[Hashable, tuple[Hashable, ...]]:
        witness, splits = self._witness(Timer())
        if not isinstance(witness, Teaching):
            return super().teaching_sets()
        return {splits.name(row): splits.instance_names(sorted(chosen)) for row, chosen in witness.sets.items()}

    def strategy(self, timer: Timer) -> Turn:
        witness, _ = self._witness(timer)
        return (
            Turn.first(self.model, witness, self.settling.is_largest)
            if isinstance(witness, Policy)
            else super().strategy(timer)
        )

    def in_words(self) -> str | None:
        if not self.settling.has_attained(self._shown):  # finding it may take long
            return None
        with suppress(LimitReached):
            witness, splits = self._witness(Timer(GRACE))
            if isinstance(witness, Occurrence):
                return f"instances: {_listed(splits.instance_names(witness.instances))}"
            if isinstance(witness, Policy) and witness.order is not None:
                return f"order: {_listed(splits.instance_names(witness.order))}"
        return None

    def in_full(self, timer: Timer) -> str:
        from dimsolve.drawing.figure import Style
        from dimsolve.drawing.pictures import Extent
        from dimsolve.drawing.renderers import text
        from dimsolve.drawing.strategy_picture import unfold_strategy

        witness, splits = self._witness(timer)
        if isinstance(witness, Occurrence):
            return str(self.pattern())
        if isinstance(witness, Teaching):
            lines = [f"{printable(name)}: {_listed(chosen)}" for name, chosen in self.teaching_sets().items()]
            return "\n".join([*(line or grids.MORE for line in grids.ends(lines, _MOST_LINES)), self.caption])
        order = [] if witness.order is None else [f"order: {_listed(splits.instance_names(witness.order))}"]
        return "\n".join([*order, text(unfold_strategy(self.strategy(timer), Extent()), Style()) + self.caption])

    def as_html(self, timer: Timer) -> str:
        witness, _ = self._witness(timer)
        if isinstance(witness, Teaching):
            lines = [(name, _listed(chosen)) for name, chosen in self.teaching_sets().items()]
            return grids.as_html(grids.shortened([("hypothesis", "instances"), *lines]), [self.caption])
        return (self.pattern() if isinstance(witness, Occurrence) else self.strategy(timer))._repr_html_()

    def certificate(self, upper: bool, timer: Timer) -> "Certificate":
        from dimsolve.proofs.parameter_file import ParameterProof, certify_parameter

        settling = self.settling
        try:
            witness, splits = self._witness(timer.part(timer.remaining / 2))
        except LimitReached:
            last = Timer(timer.remaining + GRACE)
            best = settling.weakest if settling.attained is None else settling.attained
            witness, splits = settling.witness(best, last), settling.prepare(last).splits
        proof = ParameterProof(self.model, splits, witness, settling.is_largest, settling.hard_rows(self.lower))
        return certify_parameter(proof, self.lower, self.upper if upper else None, timer)


def _listed(names: tuple[Hashable, ...]) -> str:
    return ", ".join(map(printable, names)) or "none"

"""`Result`, the answer to one question: true bounds, and the evidence behind them."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from dimsolve.proofs.tree import Node
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.fractions import Value, between
from dimsolve.support.limits import Timer
from dimsolve.support.progress import with_timer
from dimsolve.support.stopping import INTERRUPT

if TYPE_CHECKING:
    from dimsolve.drawing.chances import MixedStrategy
    from dimsolve.proofs.certificate import Certificate
    from dimsolve.proofs.pattern import Pattern
    from dimsolve.proofs.turn import Turn

DIMENSION = "dimension"  # the kind of every quantity but the randomised values

_PICTURE_SECONDS = 1.0  # for the evidence that a notebook shows unasked


class NoEvidence(InputError, AttributeError):
    """A result was asked for a kind of evidence that its quantity does not have."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """What was asked, and what stands behind the bounds. A quantity's subclass overrides what it can give.

    `model` is the model's name or, without one, the quantity's. `quantity` is its kind.
    """

    model: str
    quantity: str = field(default=DIMENSION, kw_only=True)

    @property
    def game(self) -> str:
        """What was asked, with every parameter that changes the value."""
        return self.model

    @property
    def parameters(self) -> Mapping[str, Any]:
        """The parameters that the value depends on, those that come from the class included."""
        return {}

    @property
    def holds_for_longer(self) -> bool:
        """Whether the adversary behind the lower bound forces as much at every longer horizon, by the same proof."""
        return False

    def tree(self, timer: Timer) -> Node:
        raise self._lacks("shattered tree")

    def shattered(self) -> tuple[Hashable, ...]:
        raise self._lacks("shattered set")

    def pattern(self) -> "Pattern":
        raise self._lacks("pattern")

    def teaching_sets(self) -> dict[Hashable, tuple[Hashable, ...]]:
        raise self._lacks("teaching sets")

    def strategy(self, timer: Timer) -> "Turn":
        raise self._lacks("strategy to walk")

    def learner(self, seed: int | None) -> Any:
        raise self._lacks("randomised learner")

    def adversary(self, seed: int | None) -> Any:
        raise self._lacks("randomised adversary")

    def mixed_strategy(self, player: str, merged: bool, timer: Timer) -> "MixedStrategy":
        raise self._lacks("randomised strategy")

    def certificate(self, upper: bool, timer: Timer) -> "Certificate":
        raise self._lacks("certificate")

    def reason(self) -> str | None:
        """Say why the value is infinite, if it is."""
        return None

    def in_words(self) -> str | None:
        """Return the evidence as one line, if it is that short."""
        return None

    def in_full(self, timer: Timer) -> str | None:
        """Return the evidence as text of any length, if it has such a form."""
        return self.in_words()

    def as_html(self, timer: Timer) -> str:
        """Return the evidence for a notebook, or nothing."""
        return ""

    def _lacks(self, noun: str) -> NoEvidence:
        return NoEvidence(f"a result for {self.game} has no {noun}")


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The value of a quantity on a class, or bounds on it. `lower` and `upper` are true in every case.

    Each is an int, a `Fraction` or `math.inf`; for a randomised learner, always a `Fraction`.
    `stopped` is None, or what left them apart:
    "time", "memory", or "precision" if a linear program's floats led to no exact optimum.
    `counting_bound` is the upper bound that was known before any search.
    Asking for evidence that the quantity does not have, such as the `tree` of VC, raises `InputError`.
    """

    lower: Any
    upper: Any
    stopped: str | None
    evidence: Evidence
    engine: str | None = None
    counting_bound: Value | None = None
    stats: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.exact:  # a limit that came after the bounds had met stopped nothing
            object.__setattr__(self, "stopped", None)

    @property
    def exact(self) -> bool:
        """Whether the bounds meet."""
        return bool(self.lower == self.upper)

    @property
    def value(self) -> Any:
        """The value, or None if a limit stopped the run."""
        return self.lower if self.exact else None

    @property
    def model(self) -> str:
        """The model's name or, for a quantity without a model, its own."""
        return self.evidence.model

    @property
    def quantity(self) -> str:
        """The kind of value: "dimension", "expected_mistakes" or "minimax_regret"."""
        return self.evidence.quantity

    @property
    def game(self) -> str:
        """What was asked, with every parameter that changes the value."""
        return self.evidence.game

    @property
    def horizon(self) -> int | None:
        """The number of rounds, if one was given."""
        return self.evidence.parameters.get("horizon")

    @property
    def reason(self) -> str | None:
        """Why the value is infinite, in words; None for any other value."""
        return self.evidence.reason()

    @property
    def tree(self) -> Node:
        """For a model's dimension, the shattered tree behind `lower`. It is built on first use."""
        return self.evidence.tree(Timer())

    @property
    def shattered(self) -> tuple[Hashable, ...]:
        """For VC, a shattered set of `lower` instances."""
        return self.evidence.shattered()

    @property
    def pattern(self) -> "Pattern":
        """For Natarajan, Star and their kin, the instances and the hypotheses that show `lower`."""
        return self.evidence.pattern()

    @property
    def teaching_sets(self) -> dict[Hashable, tuple[Hashable, ...]]:
        """For TD, RTD and NCTD, at most `upper` instances for each distinct hypothesis; for RTD, in their order."""
        return self.evidence.teaching_sets()

    @property
    def strategy(self) -> "Turn":
        """For SelfDirected, Membership and their kin, the first turn of the learner's strategy."""
        return self.evidence.strategy(Timer())

    def learner(self, seed: int | None = None) -> Any:
        """Return, for a randomised value, a learner for `play` that concedes at most `upper` on every stream."""
        return self.evidence.learner(seed)

    def adversary(self, seed: int | None = None) -> Any:
        """Return, for a randomised value, a stream for `play`. On average over the seeds it forces `lower`."""
        return self.evidence.adversary(seed)

    def certificate(
        self, upper: bool = False, time_limit: float | None = None, *, progress: bool = False
    ) -> "Certificate":
        """Return the class and the proof of `lower`, ready to save; with `upper`, also the proof of `upper`.

        If `time_limit` or the solver's memory limit stops a proof, the certificate has the best bound that was proved,
        and a warning says so. `progress` shows a line on a terminal.
        """
        with with_timer(time_limit, progress) as timer:
            return self.evidence.certificate(bool(upper), timer)

    def __str__(self) -> str:
        bounds = between(self.lower, self.game, self.upper)
        if self.exact:
            return f"{bounds}: {self.reason}" if self.reason else bounds
        cause = "interrupted" if self.stopped == INTERRUPT else f"stopped by the {self.stopped} limit"
        return f"{bounds} ({cause})"

    def __repr__(self) -> str:
        return f"<Result: {self}>"

    def _repr_html_(self) -> str:
        """Show the bounds in Jupyter, with the evidence if it is quick to build."""
        import html

        try:
            picture = self.evidence.as_html(Timer(_PICTURE_SECONDS))
        except (LimitReached, InputError):
            picture = "<p>The evidence is large; <code>draw(result)</code> or an attribute builds it.</p>"
        return f"<p><b>{html.escape(str(self))}</b></p>{picture}"

"""The certificate of a combinatorial parameter: writing it, and reading a strategy back from it."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from dimsolve.checker import checker, parameter_checker
from dimsolve.classes.splits import Splits
from dimsolve.proofs.certificate import Certificate
from dimsolve.proofs.checking import check_file
from dimsolve.proofs.policy import Policy
from dimsolve.proofs.turn import Turn
from dimsolve.proofs.verification import ANY_SIZE, Subject
from dimsolve.proofs.witnesses import Witness
from dimsolve.proofs.writing import class_json, dump, in_lines
from dimsolve.support.bitsets import members
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer


@dataclass(frozen=True)
class ParameterProof:
    """A witness of the lower bound if `is_largest`, and otherwise of the upper. `hard_rows` help to prove the other."""

    name: str
    splits: Splits
    witness: Witness
    is_largest: bool
    hard_rows: int | None

    def certificate(self, searched: int | None) -> Certificate:
        """Return the certificate that claims the witness's bound, and leaves the other to the checker's search."""
        H, shown = self.splits.H, self.witness.size
        lower, upper = (shown, searched) if self.is_largest else (searched or 0, shown)
        claim = checker.Verdict(self.name, lower, upper, len(H), len(H.instances))
        strategy = Turn.first(self.name, self.witness, self.is_largest) if isinstance(self.witness, Policy) else None
        return Certificate(claim, H, Subject(H, None, None), partial(self._text, claim), _strategy=strategy)

    def _text(self, claim: checker.Verdict, timer: Timer) -> Iterable[bytes]:
        witness = self.witness
        shown = witness.as_json(timer) if isinstance(witness, Policy) else witness.as_json(self.splits)
        shown |= {key: in_lines(shown[key]) for key in ("moves", "sets") if key in shown}
        lower: dict[str, Any] = {"bound": claim.lower}
        upper: dict[str, Any] | None = None if claim.upper is None else {"bound": claim.upper}
        if self.is_largest:
            lower |= shown
        else:
            upper = {"bound": claim.upper, **shown}
            lower["rows"] = self.hard_rows and [self.splits.firsts[r] for r in members(self.hard_rows)]
        head = {"format": checker.PARAMETER_FORMAT, "version": parameter_checker.VERSION, "model": self.name}
        return dump(head | {"class": class_json(self.splits.H, timer), "lower": lower, "upper": upper})


def certify_parameter(proof: ParameterProof, lower: int, upper: int | None, timer: Timer) -> Certificate:
    """Return the certificate of a witness, with as much of the other bound as the checker's own search gets through."""
    wanted = upper if proof.is_largest else lower
    best = proof.certificate(None)
    cause = None
    if wanted is not None:
        cause = _failure(proof.certificate(wanted), timer if proof.is_largest else timer.part(0.8 * timer.remaining))
        if cause is None:
            best = proof.certificate(wanted)
    if cause and not proof.is_largest:
        for weaker in map(proof.certificate, range(1, lower)):
            if _failure(weaker, timer):
                break
            best = weaker
    if best.lower < lower or (upper is not None and (best.upper is None or best.upper > upper)):
        proved = checker.between(best.lower, proof.name, best.upper)
        warnings.warn(f"the certificate proves only {proved}: {cause or 'a limit was reached'}", stacklevel=4)
    return best


def _failure(certificate: Certificate, timer: Timer) -> str | None:
    """Check a certificate, and return the limit that stopped the check, if one did."""
    try:
        check_file(certificate, ANY_SIZE, timer)
    except (LimitReached, checker.TooManySets) as limit:
        return str(limit)
    except checker.InvalidCertificate as error:
        raise RuntimeError(f"the checker refuses the solver's answer ({error}); please report this") from None
    return None

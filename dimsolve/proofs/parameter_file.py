"""Making the certificate of a combinatorial parameter."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from dimsolve.checker import checker, parameter_checker
from dimsolve.classes.splits import Splits
from dimsolve.encodings.formula import Formula
from dimsolve.proofs.certificate import Certificate
from dimsolve.proofs.checking import check_own
from dimsolve.proofs.policy import Policy
from dimsolve.proofs.turn import Turn
from dimsolve.proofs.verification import ANY_SIZE, Subject
from dimsolve.proofs.witnesses import Witness
from dimsolve.proofs.writing import class_json, dump, in_lines
from dimsolve.support.bitsets import members
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer, in_worker

_FIRST_SHARE = 0.8  # of the time, for the bound that is wanted; weaker ones get the rest
_REFUTING_SECONDS = 10.0  # a proof that takes longer to find is past the checker's limit


@dataclass(frozen=True)
class ParameterProof:
    """A witness of the lower bound if `is_largest`, and otherwise of the upper. `hard_rows` help to prove the other."""

    name: str
    splits: Splits
    witness: Witness
    is_largest: bool
    hard_rows: int | None

    def certificate(self, searched: int | None, drat: list[str] | None = None) -> Certificate:
        """Return the certificate of the witness's bound. The other is left to the checker's search, or a DRAT proof."""
        H, shown = self.splits.H, self.witness.size
        lower, upper = (shown, searched) if self.is_largest else (searched or 0, shown)
        claim = checker.Verdict(self.name, lower, upper, len(H), len(H.instances))
        strategy = Turn.first(self.name, self.witness, self.is_largest) if isinstance(self.witness, Policy) else None
        return Certificate(claim, H, Subject(H, None, None), partial(self._text, claim, drat), _strategy=strategy)

    def _text(self, claim: checker.Verdict, drat: list[str] | None, timer: Timer) -> Iterable[bytes]:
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
            lower["drat"] = None if drat is None else in_lines(drat)
        head = {"format": checker.PARAMETER_FORMAT, "version": parameter_checker.VERSION, "model": self.name}
        return dump(head | {"class": class_json(self.splits.H, timer), "lower": lower, "upper": upper})

    def checked(self, searched: int, timer: Timer) -> Certificate:
        """Return a certificate of both bounds that the checker has accepted, or raise `LimitReached`."""
        try:
            certificate = self.certificate(searched, self._refutation(searched, timer))
            check_own(certificate, ANY_SIZE, timer)
        except (checker.TooManySets, parameter_checker.TooLong) as error:
            raise LimitReached("steps", str(error)) from None
        return certificate

    def _refutation(self, lower: int, timer: Timer) -> list[str] | None:
        """Return a DRAT proof of the lower bound, if the checker needs one."""
        parameter = parameter_checker.PARAMETERS[self.name]
        if not (isinstance(parameter, parameter_checker.Least) and parameter.formula and lower):
            return None
        from dimsolve.encodings.solvers.sat import refutation

        splits = self.splits
        rows = (tuple(splits.row(r)) for r in range(splits.size))
        H = parameter_checker.Class(rows, len(splits.H.labels), timer.check)
        hard = list(members(self.hard_rows or splits.everyone))
        if not parameter.suffices(H, lower - 1, hard):
            return None
        formula = Formula()
        formula.clauses = list(map(tuple, parameter.formula(H, lower - 1, hard)))
        formula.variables = max(abs(literal) for clause in formula.clauses for literal in clause)
        try:
            steps = in_worker(partial(refutation, formula), timer.part(_REFUTING_SECONDS))
        except LimitReached:
            timer.check()
            raise LimitReached("steps", "no DRAT proof was found that is short enough to check") from None
        return steps or []  # which the checker refuses


def certify_parameter(proof: ParameterProof, lower: int, upper: int | None, timer: Timer) -> Certificate:
    """Return the certificate of a witness, with as much of the other bound as the checker gets through."""
    wanted = upper if proof.is_largest else lower
    best = proof.certificate(None)
    cause = "a limit was reached"
    try:
        if wanted is not None:
            best = proof.checked(wanted, timer if proof.is_largest else timer.part(_FIRST_SHARE * timer.remaining))
    except LimitReached as limit:
        cause = str(limit)
        with suppress(LimitReached):
            for weaker in () if proof.is_largest else range(1, lower):
                best = proof.checked(weaker, timer)
    if best.lower < lower or (upper is not None and (best.upper is None or best.upper > upper)):
        proved = checker.between(best.lower, proof.name, best.upper)
        warnings.warn(f"the certificate proves only {proved}: {cause}", stacklevel=4)
    return best

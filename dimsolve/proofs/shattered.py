"""The certificate of the VC dimension."""

import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

from dimsolve.checker import checker
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.json_file import class_parts
from dimsolve.proofs.checking import check_file
from dimsolve.proofs.saving import Savable, Subject
from dimsolve.proofs.writing import dump
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget


@dataclass(frozen=True, eq=False, repr=False)
class SetCertificate(Savable):
    """A class and a set of instances that it shatters. It is a claim until `verify` has accepted its file."""

    H: HypothesisClass
    shattered: tuple[Hashable, ...]
    upper: int | None = None  # the checker finds its proof by itself
    model = checker.VC

    @property
    def lower(self) -> int:
        return len(self.shattered)

    @property
    def claim(self) -> checker.Verdict:
        """What `verify` returns if it accepts the file."""
        return checker.Verdict(self.model, self.lower, self.upper, len(self.H), len(self.H.instances))

    def _subject(self) -> Subject:
        return Subject(self.H, self.model, None)

    def _pieces(self, budget: Budget) -> Iterable[bytes]:
        data = {
            "format": checker.FORMAT,
            "version": checker.VERSION,
            "model": self.model,
            "class": class_parts(self.H, checker.Limits(poll=budget.check).each),
            "lower": {"bound": self.lower, "shattered": list(map(self.H.column_of, self.shattered))},
        }
        return map(str.encode, dump(data | ({} if self.upper is None else {"upper": {"bound": self.upper}})))

    def _with_upper(self, upper: int, budget: Budget) -> Self:
        """With that claim too, if the checker gets through its search."""
        try:
            check_file(both := replace(self, upper=upper), checker.MAX_BYTES, budget)
            return both
        except (LimitReached, checker.InvalidCertificate) as error:
            if isinstance(error, checker.InvalidCertificate) and checker.TOO_MANY_SETS not in str(error):
                raise RuntimeError(f"the checker refuses the solver's answer ({error}); please report this") from None
            warnings.warn(f"the certificate proves no upper bound: {str(error).rpartition(': ')[2]}", stacklevel=3)
            return self

    def __repr__(self) -> str:
        return f"<Certificate: {self.claim}>"


def certify_set(H: HypothesisClass, shattered: tuple[Hashable, ...], upper: int | None, budget: Budget) -> Any:
    """Make the certificate of a shattered set. It claims `upper` too, if the checker gets through its search."""
    certificate = SetCertificate(H, shattered)
    return certificate if upper is None else certificate._with_upper(upper, budget)

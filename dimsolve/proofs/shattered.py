"""The certificate of the VC dimension."""

import warnings
from collections.abc import Hashable, Iterable
from functools import partial

from dimsolve.checker import checker
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.proofs.certificate import Certificate
from dimsolve.proofs.checking import check_own
from dimsolve.proofs.verification import Subject
from dimsolve.proofs.writing import class_json, dump
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer


def certify_set(H: HypothesisClass, shattered: tuple[Hashable, ...], upper: int | None, timer: Timer) -> Certificate:
    """Make the certificate of a shattered set. It claims `upper` too, if the checker's own search gets through."""
    certificate = _certificate(H, shattered, upper)
    if upper is None:
        return certificate
    try:
        check_own(certificate, checker.MAX_BYTES, timer)
        return certificate
    except LimitReached as limit:
        cause = str(limit)
    except checker.TooManySets:
        cause = "there are too many sets of instances to try"
    warnings.warn(f"the certificate proves no upper bound: {cause}", stacklevel=3)
    return _certificate(H, shattered, None)


def _certificate(H: HypothesisClass, shattered: tuple[Hashable, ...], upper: int | None) -> Certificate:
    claim = checker.Verdict(checker.VC, len(shattered), upper, len(H), len(H.instances))
    return Certificate(
        claim, H, Subject(H, checker.VC, None), partial(_text, H, shattered, upper), _shattered=shattered
    )


def _text(H: HypothesisClass, shattered: tuple[Hashable, ...], upper: int | None, timer: Timer) -> Iterable[bytes]:
    return dump(
        {
            "format": checker.FORMAT,
            "version": checker.VERSION,
            "model": checker.VC,
            "class": class_json(H, timer),
            "lower": {"bound": len(shattered), "shattered": list(map(H.column_of, shattered))},
            "upper": None if upper is None else {"bound": upper},
        }
    )

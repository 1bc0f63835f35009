"""Checking a file, and then comparing it with the user's class and model."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

from dimsolve.checker.checker import InvalidCertificate, Verdict
from dimsolve.classes.hypothesis_class import AnyClass, Family
from dimsolve.games.models.model import Model
from dimsolve.games.problem import Problem
from dimsolve.proofs.checking import CheckedFile, Unsaved, check_file
from dimsolve.proofs.comparing import compare
from dimsolve.proofs.wired import check_wired
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Timer
from dimsolve.support.output import PathLike

ANY_SIZE = 1 << 50  # bytes; the limit on a file's size guards against other people's files, not the user's own


class Subject(NamedTuple):
    """What a certificate is about. A family replaces the class's own, and the model None stands for any."""

    H: AnyClass
    model: str | Model | None
    family: Family | None

    @classmethod
    def of(cls, problem: Problem[Any]) -> Self:
        return cls(problem.H, problem.model, problem.model.family)


def verified(
    path: PathLike | Unsaved, H: Any, model: str | Model | None, max_bytes: int, timer: Timer
) -> tuple[Verdict, CheckedFile]:
    """Check and compare a file. Return the verdict, and the file as it was read."""
    checked = check_file(path, max_bytes, timer)
    if checked.verdict is None:
        return check_wired(checked.data, H, model, timer), checked
    if H is not None or model is not None:
        timer.report("comparing the class")
        compare(checked, checked.verdict, H, model, timer)
    return replace(checked.verdict, compared=H is not None), checked


def claim_about(path: PathLike, subject: Subject, timer: Timer) -> Verdict | None:
    """Return what a saved file claims, without checking its proofs; or None if it is no certificate.

    Raises `InvalidCertificate` if it is about another class, family or model than the subject's.
    """
    H, model, family = subject
    try:
        checked = check_file(path, ANY_SIZE, timer, proofs=False)
    except InvalidCertificate:
        return None
    verdict = checked.verdict
    if family and (verdict is None or verdict.family):
        H = H.with_family(family)
    if verdict is None:
        return check_wired(checked.data, H, model, timer)
    compare(checked, verdict, H, model, timer)
    return verdict


def is_invalid(path: PathLike, timer: Timer) -> bool:
    """Say whether a file of the user's own is found not to prove its claim within the time."""
    try:
        verified(path, None, None, ANY_SIZE, timer)
    except InvalidCertificate:
        return True
    except (LimitReached, InputError):  # a wired tree needs its class, and `claim_about` has checked it
        pass
    return False

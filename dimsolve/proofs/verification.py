"""`verify`: a file is checked, and then compared with the user's class and model."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, Self

from dimsolve.checker import checker
from dimsolve.checker.checker import InvalidCertificate, Verdict
from dimsolve.classes.hypothesis_class import AnyClass, Family, HypothesisClass
from dimsolve.games.models.model import Model
from dimsolve.games.problem import Problem
from dimsolve.proofs.checking import Unsaved, check_file, checking
from dimsolve.proofs.comparing import compare
from dimsolve.proofs.wired import check_wired
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Budget
from dimsolve.support.output import PathLike

_ANY_SIZE = 1 << 50  # bytes; the limit on a file's size guards against other people's files, not the user's own


class Subject(NamedTuple):
    """What a certificate is about. A family replaces the class's own, and the model None stands for any."""

    H: AnyClass
    model: str | Model | None
    family: Family | None

    @classmethod
    def of(cls, problem: Problem[Any]) -> Self:
        return cls(problem.H, problem.model, problem.model.family)


def verify(
    path: PathLike | Unsaved,
    H: Any = None,
    *,
    model: str | Model | None = None,
    max_bytes: int = checker.MAX_BYTES,
    time_limit: float | None = None,
    progress: bool = False,
) -> Verdict:
    """Check a certificate or its file from the definitions alone. Return what it proves, or raise `InvalidCertificate`.

    With H, the file must be about H: the same cells in the same order and, if H has a family, the same family.
    The bounds of a randomised game are `Fraction`s, and its verdict has a `quantity`.
    A wired tree needs its `RuleClass` as H, and is checked by a SAT solver.
    With `model`, it must be about that model; a `Model` of your own is run again, and must give the file's rules.
    The verdict's `game` says, with every parameter, which game its `lower` and `upper` bound.
    `max_bytes` is the largest file to read, unpacked. A check that `time_limit` cuts short raises `LimitReached`.
    `progress` shows a line on a terminal.

    >>> from dimsolve import solve_dimension
    >>> H = [[{1, 2}], [{0, 2}], [{0, 1}]]
    >>> print(verify(solve_dimension(H, "LDset").certificate(upper=True), H))
    LDset = 1 for the class in the file (hypotheses: 3, instances: 1); it is the class given
    """
    with checking(time_limit, progress) as budget:
        return verified(path, H, model, max_bytes, budget)[0]


def verified(
    path: PathLike | Unsaved, H: Any, model: str | Model | None, max_bytes: int, budget: Budget
) -> tuple[Verdict, Callable[[], HypothesisClass]]:
    """Check and compare a file. Return the verdict, and a way to get the file's class."""
    checked = check_file(path, max_bytes, budget)
    if checked.verdict is None:
        return check_wired(checked.data, H, model, budget), lambda: checked.carried
    if H is not None or model is not None:
        budget.report("comparing the class")
        compare(checked, checked.verdict, H, model, budget)
    return replace(checked.verdict, compared=H is not None), lambda: checked.carried


def claim_about(path: PathLike, subject: Subject, budget: Budget) -> Verdict | None:
    """Return what a saved file claims, without checking its proofs; or None if it is no certificate.

    Raises `InvalidCertificate` if it is about another class, family or model than the subject's.
    """
    H, model, family = subject
    try:
        checked = check_file(path, _ANY_SIZE, budget, proofs=False)
    except InvalidCertificate:
        return None
    verdict = checked.verdict
    if family and (verdict is None or verdict.family):
        H = H.with_family(family)
    if verdict is None:
        return check_wired(checked.data, H, model, budget)
    compare(checked, verdict, H, model, budget)
    return verdict


def is_invalid(path: PathLike, budget: Budget) -> bool:
    """Say whether a file of the user's own is found not to prove its claim within the time."""
    try:
        verified(path, None, None, _ANY_SIZE, budget)
    except InvalidCertificate:
        return True
    except (LimitReached, InputError):  # a wired tree needs its class, and `claim_about` has checked it
        pass
    return False

"""`verify`: the checker, and the comparison of a certificate's class with the user's."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from dimsolve.checker import checker
from dimsolve.checker.checker import InvalidCertificate, Verdict
from dimsolve.checker.randomized_checker import REGRET
from dimsolve.classes.given_by_rule import GivenByRule
from dimsolve.classes.hypothesis_class import HypothesisClass, as_class, as_table
from dimsolve.classes.table import first_cell, in_order
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.built_in import find_model
from dimsolve.games.models.feedback import spell
from dimsolve.games.models.model import Model
from dimsolve.games.problem import as_lies
from dimsolve.proofs.checking import Checked, carried_class, check_file, checking
from dimsolve.proofs.model_table import rules_from_json, state_rules
from dimsolve.proofs.randomized import RandomizedVerdict, StatedMoves, randomized_claim
from dimsolve.proofs.saving import Savable, Subject
from dimsolve.proofs.wired import check_wired
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Budget
from dimsolve.support.output import PathLike

_ANY_SIZE = 1 << 50  # bytes; the limit on a file's size guards against other people's files, not the user's own


def verify(
    path: PathLike | Savable,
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
    path: PathLike | Savable, H: Any, model: str | Model | None, max_bytes: int, budget: Budget
) -> tuple[Verdict, Callable[[], HypothesisClass]]:
    """The verdict, and a way to get the file's class."""
    checked = check_file(path, max_bytes, budget)
    is_wired = isinstance(checked, dict) and checked["format"] == checker.WIRED_FORMAT

    @cache
    def carried() -> HypothesisClass:
        if is_wired:
            raise InputError("the file is a wired tree, which holds no class")
        return _carried(checked)

    if isinstance(checked, dict) and is_wired:
        return check_wired(checked, H, model, budget), carried
    verdict = _claim(checked, max_bytes, budget, proofs=True)
    if H is not None or model is not None:
        budget.report("comparing the class")
        _compare_claim(checked, carried(), verdict, H, model, budget)
    return replace(verdict, compared=H is not None), carried


def claim_about(path: PathLike, subject: Subject, budget: Budget) -> Verdict | None:
    """Return what a saved file claims, without checking its proofs; or None if it is no certificate.

    Raises `InvalidCertificate` if it is about another class, family or model than the subject's.
    """
    H, model, family = subject
    try:
        checked = check_file(path, _ANY_SIZE, budget, proofs=False)
        is_wired = isinstance(checked, dict) and checked["format"] == checker.WIRED_FORMAT
        verdict = None if is_wired else _claim(checked, _ANY_SIZE, budget, proofs=False)
    except InvalidCertificate:
        return None
    if verdict is None:
        assert isinstance(checked, dict)
        return check_wired(checked, H.with_family(family) if family else H, model, budget)
    H = H.with_family(family) if family and verdict.family else H
    _compare_claim(checked, _carried(checked), verdict, H, model, budget)
    return verdict


def is_invalid(path: PathLike, budget: Budget) -> bool:
    """Whether a file of the user's own is found not to prove its claim within the time."""
    try:
        verified(path, None, None, _ANY_SIZE, budget)
    except InvalidCertificate:
        return True
    except (LimitReached, InputError):  # a wired tree needs its class, and `claim_about` has checked it
        pass
    return False


def _claim(checked: Checked | dict[str, Any], max_bytes: int, budget: Budget, proofs: bool) -> Verdict:
    return randomized_claim(checked, max_bytes, budget, proofs) if isinstance(checked, dict) else checked.rules.claim


def _carried(checked: Checked | dict[str, Any]) -> HypothesisClass:
    return carried_class(checked["class"]) if isinstance(checked, dict) else checked.read_class()


def _compare_claim(
    checked: Checked | dict[str, Any],
    carried: HypothesisClass,
    verdict: Verdict,
    H: Any,
    model: str | Model | None,
    budget: Budget,
) -> None:
    budget.check()
    if H is None:
        H = carried
    elif isinstance(H, GivenByRule):
        try:
            H.confirm(carried) if verdict.subtable else _compare(carried, as_table(H, budget), budget)
        except InputError as error:
            raise InvalidCertificate(f"the file is about another class: {error}") from None
    else:
        _compare(carried, H := as_class(H), budget)
    if verdict.model in checker.WITH_FAMILY and H.family and set(H.family) != set(carried.family or ()):
        raise InvalidCertificate("class.family: the file is about another family")
    regret = isinstance(verdict, RandomizedVerdict) and verdict.quantity == REGRET
    # With a family, a label that no set holds is never right, and those of the sets were compared above.
    on_labels = verdict.lies or verdict.own_model or (regret and verdict.model not in checker.WITH_FAMILY)
    if on_labels and (stray := set(H.labels).symmetric_difference(carried.labels)):
        raise InvalidCertificate(
            f"class.labels: the value depends on the labels, and only one side has {in_order(stray)[0]!r}"
        )
    if str(model).upper() == checker.VC:
        if verdict.model != checker.VC:
            raise InvalidCertificate(f"model: the file is about {verdict.model}, not {checker.VC}")
    elif model is not None:
        _compare_model(checked, verdict, carried, replace(find_model(model), labels=H.labels), budget)


def _compare_model(
    checked: Checked | dict[str, Any], verdict: Verdict, H: HypothesisClass, model: BoundModel, budget: Budget
) -> None:
    if not (model.is_own and verdict.own_model):
        if model.name != verdict.model:
            raise InvalidCertificate(f"model: the file is about {verdict.model}, not {model.name}")
        return
    other = f"rules: the file is about another model than {model.name}"
    if as_lies(model.lies) != verdict.lies:
        raise InvalidCertificate(f"{other}; it has {verdict.lies} lies, not {model.lies}")
    if isinstance(checked, dict):
        stated = StatedMoves(replace(model, labels=H.labels), H, checked["quantity"] == REGRET, budget)
        if stated.rules != checked["rules"]:
            raise InvalidCertificate(other)
        return
    ours, theirs = state_rules(model, H), rules_from_json(checked.data, checked.rules, H)
    if stray := set(ours.choices).symmetric_difference(theirs.choices):
        raise InvalidCertificate(f"{other}; only one of them has the prediction {spell(in_order(stray)[0])}")
    for (cell, p), fates in ours.stated.items():
        if fates != theirs.fates(cell, p):
            raise InvalidCertificate(f"{other}; they differ at the cell {spell(cell)} and the prediction {spell(p)}")


def _compare(carried: HypothesisClass, H: HypothesisClass, budget: Budget) -> None:
    ours, theirs = H.table.codes, carried.table.codes
    if ours.shape != theirs.shape:
        raise InvalidCertificate(
            "the file is about another class: its table is {} by {}, not {} by {}".format(*theirs.shape, *ours.shape)
            + "; for a version space, compare it with H.restrict(...)" * (len(theirs) < len(ours))
        )
    code = {cell: i for i, cell in enumerate(H.cell_sets)}
    budget.check()
    as_ours = np.array([code.get(cell, -1) for cell in carried.cell_sets], np.int32)
    for top in range(0, len(ours), step := 1 + (1 << 20) // ours.shape[1]):
        budget.check()
        if (differs := as_ours[theirs[top : top + step]] != ours[top : top + step]).any():
            below, x = first_cell(differs)
            place = f"hypothesis {H.names[(h := top + below)]!r}, instance {H.instances[x]!r}"
            raise InvalidCertificate(f"class.rows[{h}][{x}]: the file is about another class; it differs at {place}")

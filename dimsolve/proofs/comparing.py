"""Whether a checked file is about the user's class and model."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dimsolve.checker.checker import VC, InvalidCertificate, Verdict
from dimsolve.checker.randomized_checker import REGRET
from dimsolve.classes.hypothesis_class import GivenByRule, HypothesisClass, as_class, as_table
from dimsolve.classes.table import Codes, first_cell, in_order, used_codes
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.built_in import find_model
from dimsolve.games.models.feedback import Labels, spell
from dimsolve.games.models.model import Model
from dimsolve.games.problem import as_lies
from dimsolve.proofs.checking import CheckedFile
from dimsolve.proofs.model_table import StatedModel, rules_from_json, state_table
from dimsolve.proofs.stated_moves import StatedMoves
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer

_CHUNK = 1 << 20  # cells between two polls


def compare(checked: CheckedFile, verdict: Verdict, H: Any, model: str | Model | None, timer: Timer) -> None:
    """Raise `InvalidCertificate` unless the file is about this class and this model, either of which may be None."""
    timer.check()
    if H is not None:
        H = H if isinstance(H, GivenByRule) else as_class(H)
        _compare_class(checked, verdict, H, timer)
    if str(model).upper() == VC:
        if verdict.model != VC:
            raise InvalidCertificate(f"model: the file is about {verdict.model}, not {VC}")
    elif model is not None:
        labels = checked.sample.labels if H is None else H.labels
        instances = H.instances if isinstance(H, HypothesisClass) else None
        _compare_model(checked, verdict, replace(find_model(model), labels=labels), instances, timer)


def _compare_class(checked: CheckedFile, verdict: Verdict, H: HypothesisClass | GivenByRule, timer: Timer) -> None:
    sample = checked.sample
    try:
        if isinstance(H, GivenByRule) and verdict.subtable:
            H.confirm(checked.carried)
        else:
            _compare_cells(*_coded_cells(checked), as_table(H, timer), timer)
    except InputError as error:
        raise InvalidCertificate(f"the file is about another class: {error}") from None
    if verdict.family and H.family and set(H.family) != set(sample.family or ()):
        raise InvalidCertificate("class.family: the file is about another family")
    # With a family, a label that no set holds is never right, and those of the sets were compared above.
    depends_on_labels = verdict.lies or verdict.own_model or (verdict.quantity == REGRET and not verdict.family)
    depends_on_labels = depends_on_labels or "centre" in checked.data["lower"]  # a hollow star's may have any label
    if depends_on_labels and set(H.labels) != set(sample.labels):
        stray = set(H.labels).symmetric_difference(sample.labels)
        raise InvalidCertificate(
            f"class.labels: the value depends on the labels, and only one side has {in_order(stray)[0]!r}"
        )


def _coded_cells(checked: CheckedFile) -> tuple[Codes, Sequence[Labels]]:
    """Return the file's matrix, and the cell that each of its numbers stands for."""
    sample = checked.sample
    if checked.table is None:
        return sample.table.codes, sample.cell_sets
    return checked.table.codes, [sample.cell_sets[code] for code in sample.table.codes[:, 0].tolist()]


def _compare_cells(theirs: Codes, cells: Sequence[Labels], H: HypothesisClass, timer: Timer) -> None:
    ours = H.table.codes
    if ours.shape != theirs.shape:
        sizes = "its table is {} by {}, not {} by {}".format(*theirs.shape, *ours.shape)
        advice = "; for a version space, compare it with H.restrict(...)" if len(theirs) < len(ours) else ""
        raise InvalidCertificate(f"the file is about another class: {sizes}{advice}")
    is_numbered_alike = tuple(cells) == tuple(H.cell_sets)
    our_code = {cell: code for code, cell in enumerate(H.cell_sets)}
    as_ours = np.array([our_code.get(cell, -1) for cell in cells], np.int32)
    step = 1 + _CHUNK // ours.shape[1]
    for top in range(0, len(ours), step):
        timer.check()
        some = theirs[top : top + step]
        differs = (some if is_numbered_alike else as_ours[some]) != ours[top : top + step]
        if differs.any():
            below, x = first_cell(differs)
            h = top + below
            place = f"hypothesis {H.names[h]!r}, instance {H.instances[x]!r}"
            raise InvalidCertificate(f"class.rows[{h}][{x}]: the file is about another class; it differs at {place}")


def _compare_model(
    checked: CheckedFile, verdict: Verdict, model: BoundModel, instances: Sequence[Hashable] | None, timer: Timer
) -> None:
    """Compare a named model by its name. Run a user's model again, and compare its rules with those in the file.

    `instances` are those of the user's class, which may have other names than the file's.
    """
    if not (model.is_own and verdict.own_model):
        if model.name != verdict.model:
            raise InvalidCertificate(f"model: the file is about {verdict.model}, not {model.name}")
        return
    sample = checked.sample
    other = f"rules: the file is about another model than {model.name}"
    if as_lies(model.lies) != verdict.lies:
        raise InvalidCertificate(f"{other}; it has {verdict.lies} lies, not {model.lies}")
    # Naming every instance takes reading the whole class, which may be large.
    by_instance = model.varies or "tables" in checked.data["rules"]
    H = checked.carried if by_instance else sample
    if checked.claim is None:
        named = instances if by_instance else None
        moves = StatedMoves(replace(model, labels=H.labels), H, verdict.quantity == REGRET, timer, named)
        if moves.rules != checked.data["rules"] or moves.unit != checked.data.get("unit"):
            raise InvalidCertificate(other)
        return
    theirs = rules_from_json(checked.data, checked.claim, H)
    if any(cost.spent for cost in theirs.costs_stated) and (model.budget or 0) != (verdict.budget or 0):
        raise InvalidCertificate(f"{other}; it has the budget {verdict.budget or 0}, not {model.budget}")
    if not by_instance:
        _compare_table(state_table(model, H.cell_sets, timer), theirs, other)
        return
    for x, (in_file, name) in enumerate(zip(H.instances, instances or H.instances, strict=True)):
        cells = [H.cell_sets[code] for code in used_codes(H.table.codes[:, x], len(H.cell_sets))]
        _compare_table(state_table(model.at(name), cells, timer), theirs.at(in_file), f"{other} at {name!r:.60}")


def _compare_table(ours: StatedModel, theirs: StatedModel, other: str) -> None:
    if stray := set(ours.choices).symmetric_difference(theirs.choices):
        raise InvalidCertificate(f"{other}; only one of them has the prediction {spell(in_order(stray)[0])}")
    for (cell, p), outcomes in ours.stated.items():
        if outcomes != theirs.fates(cell, p):
            raise InvalidCertificate(f"{other}; they differ at the cell {spell(cell)} and the prediction {spell(p)}")

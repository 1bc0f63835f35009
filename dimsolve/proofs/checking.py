"""Checking a file: by the compiled checker where there is one, and otherwise by the one-file checker."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from dimsolve.checker import checker, randomized_checker
from dimsolve.checker.checker import InvalidCertificate, Limits, Rules
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.json_file import class_from_json
from dimsolve.classes.table import Numbered
from dimsolve.proofs.coded_table import CodedTable
from dimsolve.proofs.flat_tree import CheckedTree, TreeArrays
from dimsolve.proofs.saving import Savable
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.limits import Budget
from dimsolve.support.output import PathLike
from dimsolve.support.progress import with_budget

_OTHER_FORMATS = checker.WIRED_FORMAT, checker.RANDOMIZED_FORMAT


@cache
def has_fast_checker() -> bool:
    return find_spec("dimsolve._checker") is not None


class Checked(NamedTuple):
    text: bytearray
    data: dict[str, Any]  # its long lists may be arrays
    rules: Rules
    table: CodedTable
    tree: CheckedTree | None  # VC has none, nor has a file whose proofs were not read

    def read_class(self) -> HypothesisClass:
        each = self.rules.limits.each
        rows = Numbered(self.table.codes, [list(cell) or None for cell in each(self.table.numbered)], each)
        return carried_class({**self.data["class"], "rows": rows})


def carried_class(data: dict[str, Any]) -> HypothesisClass:
    try:
        H = class_from_json(data, partial=True)
    except (InputError, RecursionError) as error:
        raise InvalidCertificate(f"class: {error}") from None
    H._labels_are_listed = True  # a certificate means what it says
    return H


@contextmanager
def checking(time_limit: float | None, progress: bool) -> Iterator[Budget]:
    with with_budget(time_limit, progress, "the time limit cut the check short, so nothing is accepted") as budget:
        yield budget
        budget.check()


@contextmanager
def as_invalid() -> Iterator[None]:
    """Each checker stands alone, so each has an error of its own."""
    try:
        yield
    except randomized_checker.InvalidCertificate as error:
        raise InvalidCertificate(str(error)) from None


def check_file(
    path: PathLike | Savable, max_bytes: int, budget: Budget, proofs: bool = True
) -> Checked | dict[str, Any]:
    """Read a file and check it, or without `proofs` only the form of its claim.

    The file of a wired tree or of a randomised game comes back as it was read, for a checker of its own.
    """
    limits = Limits(whole_number(max_bytes, "max_bytes"), budget.check)
    if not isinstance(path, str | os.PathLike | Savable):
        raise InputError(f"give a certificate or its file, such as result.certificate(upper=True), not {path!r:.60}")
    budget.report("reading the certificate")
    try:
        text = path._text(budget) if isinstance(path, Savable) else checker.read(path, limits)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if checker.RANDOMIZED_FORMAT.encode() in text:  # its weights may be too long for the other parsers
        with as_invalid():
            data = randomized_checker.parse(text, budget.check)
        if isinstance(data, dict) and data.get("format") == checker.RANDOMIZED_FORMAT:
            return data
    if isinstance(data := _parse(text, limits), dict) and data.get("format") in _OTHER_FORMATS:
        return dict(checker.parse(text, limits))
    return _check(text, data, limits, budget, proofs)


def check_text(text: bytearray, limits: Limits, budget: Budget) -> Checked:
    return _check(text, _parse(text, limits), limits, budget)


def _parse(text: bytearray, limits: Limits) -> Any:
    if not has_fast_checker():
        return checker.parse(text, limits)
    from dimsolve.proofs import fast_reading

    data = fast_reading.parse(text, limits)
    is_fractional = isinstance(data, dict) and "gamma" in data  # distributions need exact fractions of any size
    return fast_reading.parse(text, limits, ["class"]) if is_fractional else data


def _check(text: bytearray, data: Any, limits: Limits, budget: Budget, proofs: bool = True) -> Checked:
    """A tree or a strategy that the compiled checker does not read is checked by the one-file checker's code."""
    if has_fast_checker():
        from dimsolve.proofs import fast_checker, fast_reading
    with checker.shallow():
        rules = checker.read_claim(data, limits, CodedTable)
        table, lower, upper = rules.table, data["lower"], data.get("upper")
        assert isinstance(table, CodedTable)
        if not proofs:
            tree = None
        elif rules.model == checker.VC:
            checker.check_set(lower["shattered"], rules)
            tree = None
        elif has_fast_checker() and isinstance(lower["tree"], fast_reading.Packed):
            tree = fast_checker.check_tree(lower["tree"], rules, table, budget)
        else:
            budget.report("checking the tree")
            tree = _check_nodes(checker.read_tree(lower, rules), rules)
        if upper is not None and tree is not None:
            budget.report("checking the strategy")
            packed = all(isinstance(upper.get(key, ()), tuple) for key in ("states", "cites", "renamed", "matched"))
            if has_fast_checker() and packed and rules.claim.gamma is None:
                fast_checker.check_strategy(upper, rules, table, budget)
            else:
                checker.check_strategy(upper, rules)
    return Checked(text, data, rules, table, tree)


def _check_nodes(nodes: list[checker.Node], rules: Rules) -> CheckedTree:
    depths = np.array(checker.check_tree(nodes, rules), np.int32)
    children = [[edge.child for edge in node.edges] for node in rules.limits.each(nodes)]
    wiring = TreeArrays.of([node.subject for node in nodes], children)
    renamings = {n: node.renaming for n, node in enumerate(nodes) if node.renaming}
    return CheckedTree(wiring, depths, [edge for node in nodes for edge in node.edges], renamings)

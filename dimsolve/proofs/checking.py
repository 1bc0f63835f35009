"""Checking a file: by the compiled checker where there is one, and otherwise by the one-file checker."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from dimsolve.checker import checker, parameter_checker, randomized_checker
from dimsolve.checker.checker import Claim, InvalidCertificate, Limits, Verdict
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.json_file import class_from_json
from dimsolve.classes.numbering import drop_unused
from dimsolve.classes.table import Numbered
from dimsolve.proofs.coded_table import CodedTable
from dimsolve.proofs.flat_tree import Numbers, TreeArrays
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.limits import Timer
from dimsolve.support.output import PathLike
from dimsolve.support.progress import with_timer


@runtime_checkable
class Unsaved(Protocol):
    """A certificate in memory."""

    def _text(self, timer: Timer) -> bytearray: ...


class CheckedTree(NamedTuple):
    """A file's tree, in the file's own numbers."""

    arrays: TreeArrays
    depths: Numbers
    edges: list[checker.Edge]
    renamings: dict[int, checker.Renaming]


@dataclass
class CheckedFile:
    """A file of any format. That of a wired tree has no verdict yet, since it means nothing without its class."""

    text: bytearray
    data: dict[str, Any]  # its long lists may be arrays
    verdict: Verdict | None = None
    claim: Claim | None = None  # of a file that checker.py reads
    tree: CheckedTree | None = None
    coded: checker.Table | None = None  # its class, if checker.py has read that

    def _text(self, timer: Timer) -> bytearray:
        """With this it is `Unsaved`, and can be checked again without its file, which may have been a pipe."""
        return self.text

    @property
    def table(self) -> CodedTable | None:
        return self.coded if isinstance(self.coded, CodedTable) else None

    @cached_property
    def carried(self) -> HypothesisClass:
        """The class in the file."""
        if self.verdict is None:
            raise InputError("the file is a wired tree, which holds no class")
        if self.table is None:
            return _class_of(self.data["class"])
        rows = drop_unused(self.table.codes, self._cells(self.table))
        return _class_of(self.data["class"] | {"rows": rows._replace(each=self.table.limits.each)})

    @cached_property
    def sample(self) -> HypothesisClass:
        """A class with the file's labels, family and distinct cells. If there is a `table`, row c has its cell c."""
        if self.table is None:
            return self.carried
        cells = self._cells(self.table)
        rows = Numbered(np.arange(len(cells), dtype=np.uint32)[:, None], cells, self.table.limits.each)
        return _class_of(self.data["class"] | {"rows": rows, "names": None, "instances": None})

    @staticmethod
    def _cells(table: CodedTable) -> list[list[checker.Label] | None]:
        return [list(cell) or None for cell in table.limits.each(table.cells)]


def _class_of(data: dict[str, Any]) -> HypothesisClass:
    try:
        H = class_from_json(data, partial=True)
    except (InputError, RecursionError) as error:
        raise InvalidCertificate(f"class: {error}") from None
    H._labels_are_listed = True  # a certificate means what it says
    return H


@cache
def has_fast_checker() -> bool:
    return find_spec("dimsolve._checker") is not None


@contextmanager
def checking(time_limit: float | None, progress: bool) -> Iterator[Timer]:
    """Yield the timer of a check, which accepts nothing once the time is up."""
    with with_timer(time_limit, progress, "the time limit cut the check short, so nothing is accepted") as timer:
        yield timer
        timer.check()


def check_file(source: PathLike | Unsaved, max_bytes: int, timer: Timer, proofs: bool = True) -> CheckedFile:
    """Read a file and check it, or without `proofs` only the form of its claim."""
    limits = Limits(whole_number(max_bytes, "max_bytes"), timer.check)
    if not isinstance(source, str | os.PathLike | Unsaved):
        raise InputError(f"give a certificate or its file, such as result.certificate(upper=True), not {source!r:.60}")
    timer.report("reading the certificate")
    try:
        text = source._text(timer) if isinstance(source, Unsaved) else checker.read(source, limits)
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from None
    return check_text(text, limits, timer, proofs)


def check_own(certificate: Unsaved, max_bytes: int, timer: Timer) -> None:
    """Check a certificate that the solver has just made. Unless a search is too long, a refusal is a fault."""
    try:
        check_file(certificate, max_bytes, timer)
    except checker.TooManySets:
        raise
    except InvalidCertificate as error:
        raise RuntimeError(f"the checker refuses the solver's answer ({error}); please report this") from None


def check_text(text: bytearray, limits: Limits, timer: Timer, proofs: bool = True) -> CheckedFile:
    if checker.RANDOMIZED_FORMAT.encode() in text:  # its weights may be too long for the other parsers
        with _one_kind_of_refusal():
            data = randomized_checker.parse(text, timer.check)
        if _format_of(data) == checker.RANDOMIZED_FORMAT:
            return _check_randomized(text, data, limits, timer, proofs)
    data = _parse(text, limits)
    if _format_of(data) == checker.RANDOMIZED_FORMAT:
        return _check_randomized(text, checker.parse(text, limits), limits, timer, proofs)
    if _format_of(data) == checker.WIRED_FORMAT:
        return CheckedFile(text, checker.parse(text, limits))
    if _format_of(data) == checker.PARAMETER_FORMAT:
        timer.report("checking the witness, and searching for a better one")
        verdict, table = checker.check_parameter(data, vars(parameter_checker), limits, CodedTable, proofs)
        return CheckedFile(text, data, verdict, coded=table)
    with checker.shallow():
        claim = checker.read_claim(data, limits, CodedTable)
        checked = CheckedFile(text, data, claim.verdict, claim, coded=claim.rules.table)
        if proofs and claim.verdict.model == checker.VC:
            checker.check_shattered(data["lower"]["shattered"], claim)
        elif proofs:
            checked.tree = _check_tree(data["lower"], claim, timer)
            if "upper" in data:
                _check_strategy(data["upper"], claim, _needs_plain_checker(data), timer)
    return checked


def _format_of(data: Any) -> Any:
    return data.get("format") if isinstance(data, dict) else None


@contextmanager
def _one_kind_of_refusal() -> Iterator[None]:
    """Raise the randomised checker's error as the other's. Each stands alone, so each has its own."""
    try:
        yield
    except randomized_checker.InvalidCertificate as error:
        raise InvalidCertificate(str(error)) from None


def _check_randomized(text: bytearray, data: Any, limits: Limits, timer: Timer, proofs: bool) -> CheckedFile:
    with _one_kind_of_refusal():
        if proofs:
            timer.report("checking the strategies")
            lower, upper = randomized_checker.check(data, limits.max_bytes, timer.check)
        else:
            _, lower, upper = randomized_checker.read_claim(data, limits.max_bytes, timer.check)
    return CheckedFile(text, data, checker.randomized_verdict(data, lower, upper))


def _needs_plain_checker(data: Any) -> bool:
    """Say whether a file may need what the compiled checker lacks: exact distributions."""
    return not has_fast_checker() or (isinstance(data, dict) and "gamma" in data)


def _parse(text: bytearray, limits: Limits) -> Any:
    if not has_fast_checker():
        return checker.parse(text, limits)
    from dimsolve.proofs import fast_reading

    data = fast_reading.parse(text, limits)
    return fast_reading.parse(text, limits, ["class"]) if _needs_plain_checker(data) else data


def _check_tree(lower: dict[str, Any], claim: Claim, timer: Timer) -> CheckedTree:
    """Check a tree. One that the compiled checker has not read is left to the one-file checker's code."""
    if isinstance(lower["tree"], tuple):
        from dimsolve.proofs import fast_checker

        return CheckedTree(*fast_checker.check_tree(lower["tree"], claim, timer))  # type: ignore[arg-type]
    timer.report("checking the tree")
    nodes = checker.read_tree(lower, claim.rules)
    depths = np.array(checker.check_tree(nodes, claim.lower, claim.rules), np.int32)
    children = [[edge.child for edge in node.edges] for node in claim.rules.limits.each(nodes)]
    arrays = TreeArrays.of([node.subject for node in nodes], children)
    renamings = {n: node.renaming for n, node in enumerate(nodes) if node.renaming}
    return CheckedTree(arrays, depths, [edge for node in nodes for edge in node.edges], renamings)


def _check_strategy(upper: dict[str, Any], claim: Claim, is_plain: bool, timer: Timer) -> None:
    """Check a strategy. One that the compiled checker has not read is left to the one-file checker's code."""
    timer.report("checking the strategy")
    long_lists = (upper[key] for key in ("states", "cites", "renamed", "matched") if key in upper)
    if is_plain or not all(isinstance(items, tuple) for items in long_lists):
        checker.check_upper(upper, claim)
        return
    from dimsolve.proofs import fast_checker

    fast_checker.check_strategy(upper, claim, timer)

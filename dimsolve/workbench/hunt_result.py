"""What a hunt gives back: the shrunk find or its absence, in words and in files."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dimsolve.checker.checker import family_text
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.files import load
from dimsolve.classes.views import View
from dimsolve.quantities.names import usual_quantities
from dimsolve.quantities.result import NoEvidence, Result
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import Value
from dimsolve.support.grids import as_html, pandas
from dimsolve.support.limits import Timer, check_time_limit
from dimsolve.support.output import PathLike, check_folder
from dimsolve.support.stopping import INTERRUPT, LAST_SECONDS
from dimsolve.workbench.condition import Condition
from dimsolve.workbench.evaluate import Judge, with_horizon
from dimsolve.workbench.methods import Answer
from dimsolve.workbench.refutations import save_refutation
from dimsolve.workbench.shrinking import shrink
from dimsolve.workbench.space import Rows, counted, sizes_text, to_class


@dataclass(frozen=True)
class Hunt:
    """`H` is the shrunk find, or None. `none_exists` is True only if every class of the sizes was refuted exactly.

    `examined` counts classes (steps of a walk, formulas of SAT) up to the find, and `undecided` those that a limit left
    open. `total` is the number of classes of the sizes, in an exhaustive hunt. `results` holds the find's values by
    name. `minimal` is False if a limit kept the shrinking from trying everything. With `maximize`, `value` is the
    find's. `optimal` says that every higher value, or every earlier size of the ranges, was refuted. `refuted_sizes`
    has the hypotheses, instances and labels of each size at which no class meets the condition.
    """

    H: HypothesisClass | None
    none_exists: bool
    method: str
    examined: int
    undecided: int
    total: int | None
    results: Mapping[str, Result] = field(default_factory=dict)
    minimal: bool = False
    _summary: str = ""
    value: Value | None = None
    optimal: bool = False
    refuted_sizes: Sequence[tuple[int, int, int]] = ()
    _refuted: Sequence[Judge] = field(default=(), compare=False)
    _file_words: Mapping[str, str] = field(default_factory=dict)  # by the names of `results`

    def save(self, folder: PathLike, *, time_limit: float | None = None) -> list[Path]:
        """Write class.json, and a certificate of both bounds for each value in `results`. Return the paths.

        A folder that holds another find is refused.
        """
        if self.H is None:
            raise InputError("the hunt found no class to save")
        check_folder(folder)
        if holds_another(folder, self.H):
            raise InputError(f"cannot save in {folder}: it holds an earlier find; give another folder")
        Path(folder).mkdir(exist_ok=True)
        paths = [Path(folder, "class.json")]
        self.H.save(paths[0])
        for name, result in self.results.items():
            with suppress(NoEvidence):
                certificate = result.certificate(upper=True, time_limit=time_limit)
                paths.append(certificate._save(Path(folder, f"{self._file_words[name]}.certificate.json")))
        return paths

    def save_refutations(self, folder: PathLike, *, time_limit: float | None = None) -> list[Path]:
        """Write a formula (.cnf) and its DRAT proof for each size or value that was refuted. Return the paths.

        Each formula is solved again, on one core. If `time_limit` cuts that short, `LimitReached` is raised.
        """
        if not self._refuted:
            raise InputError("the hunt refuted no written condition, so there is no refutation to save")
        check_folder(folder)
        Path(folder).mkdir(exist_ok=True)
        timer = Timer(check_time_limit(time_limit))
        return [path for judge in self._refuted for path in save_refutation(judge, Path(folder), timer)]

    def to_dataframe(self) -> Any:
        """Return the find's table, or an empty one."""
        return pandas().DataFrame() if self.H is None else self.H.to_dataframe()

    def __bool__(self) -> bool:
        return self.H is not None

    def __str__(self) -> str:
        return self._summary

    def __repr__(self) -> str:
        return f"<Hunt: {self}>"

    def _repr_html_(self) -> str:
        if self.H is None:
            return as_html([], [str(self)])
        return View(self.H).html(str(self), *map(str, self.results.values()))


def holds_another(folder: PathLike, H: HypothesisClass) -> bool:
    """Say whether a folder holds the files of a find other than H."""
    path = Path(folder, "class.json")
    if not path.exists():
        return any(Path(folder).glob("*.certificate.json"))
    with suppress(InputError):
        return load(path, form="table") != H
    return True


def conclude(answer: Answer, in_haste: bool, remark: str = "", **more: Any) -> Hunt:
    """Make the hunt that this answer decides, with any more fields. `in_haste` leaves shrinking a few seconds."""
    found = Hunt(None, answer.none_exists, answer.method, answer.examined, answer.undecided, answer.total, **more)
    if answer.rows is not None:
        judge = replace(answer.judge, solving=answer.judge.solving.after_interrupt()) if in_haste else answer.judge
        found = _with_find(found, judge, answer.rows, Timer(LAST_SECONDS if in_haste else None))
    return replace(found, _summary=f"{_summary(found, answer)} {remark}".strip())


def check_find(judge: Judge, rows: Rows) -> None:
    """Solve a find again by the ordinary engine, and refuse it if it fails."""
    if not judge.space.holds(rows) or judge.meets(rows, range(judge.space.labels)) is False:
        raise InputError("a find did not meet the condition a second time; the function, or the log, has changed")


def _with_find(outcome: Hunt, judge: Judge, rows: Rows, timer: Timer) -> Hunt:
    check_find(judge, rows)
    rows, labels, minimal = shrink(judge, rows, timer)
    if isinstance(judge.condition, Condition):  # a function may depend on the order
        rows = sorted(map(tuple, rows))
    H = to_class(rows, labels, judge.family)
    usual = usual_quantities(not judge.space.single_label, family=H.family)
    posed = judge.posed or {quantity: with_horizon(quantity, judge.horizon) for quantity in usual}
    words = {str(quantity): quantity.file_word for quantity in posed}
    return replace(outcome, H=H, minimal=minimal, results=judge.solving.solve_each(H, posed), _file_words=words)


def _summary(found: Hunt, answer: Answer) -> str:
    space = answer.judge.space
    if found.H is not None:
        sizes = sizes_text(len(found.H), len(found.H.instances), len(found.H.labels))
        doubt = "" if found.minimal else " A limit cut the shrinking short, so it may not be minimal."
        return f"Found a class after {_effort(answer)}, and shrank it to {sizes}.{doubt}"
    if answer.none_exists:
        game = game_text(answer.judge)
        others = " This covers only classes that hold the rotations of each row." if space.cyclic else ""
        return f"None exists: no {space.kind} class with {space} meets the condition{game}. {reason(answer)}{others}"
    causes = [why_stopped(answer)] if answer.stopped else []
    if answer.undecided:
        limit = "the memory limit" if answer.method == "sat" else "a limit"
        causes.append(f"{limit} left {answer.undecided:,} undecided")
    because = f" ({'; '.join(causes)})" if causes else ""
    return f"No find in {_effort(answer)}{because}. A {space.kind} class with {space} may still exist."


def _effort(answer: Answer) -> str:
    if answer.method == "walk":
        return f"{answer.examined:,} steps"
    if answer.method == "sat":
        return counted(answer.examined, "formula")
    if answer.method == "exhaustive" and answer.total:
        return f"{answer.examined:,} of {answer.total:,} classes"
    return "no steps"  # it was stopped before its method began


def why_stopped(answer: Answer) -> str:
    """Say what stopped the search, if anything did."""
    if not answer.stopped:
        return ""
    return "it was interrupted" if answer.stopped == INTERRUPT else "the time ran out"


def game_text(judge: Judge) -> str:
    """Say what the game is beyond the condition, as the end of a sentence."""
    given = [f"the horizon {judge.horizon}"] if judge.horizon is not None else []
    given += [f"the family {family_text(judge.family)}"] if judge.family else []
    return f", with {' and '.join(given)}" if given else ""


def reason(answer: Answer) -> str:
    """Say why none exists."""
    if answer.total is not None and answer.judge.space.ordered:
        return f"All {answer.total:,} tables were examined."
    if answer.total is not None:
        renamed = ", instances and each instance's labels" if answer.judge.space.label_symmetry else " and instances"
        return f"All {answer.total:,} were examined, up to permuting hypotheses{renamed}."
    return answer.ruled_out or f"The known inequalities leave {counted(answer.cases, 'case')}, which SAT refutes."

"""Formulas as DIMACS text, and outside solvers' answers as sets of true variables."""

import re
from collections.abc import Iterable
from typing import TextIO

from dimsolve.encodings.formula import Formula, as_clauses
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer
from dimsolve.support.output import PathLike, replacing


def write_dimacs(formula: Formula, comments: Iterable[str], file: TextIO, timer: Timer) -> None:
    """Write the formula as clauses, under the comment lines."""
    cnf = as_clauses(formula, timer)
    file.writelines(f"c {comment}\n" for comment in comments)
    file.write(f"p cnf {cnf.variables} {len(cnf.clauses)}\n")
    file.writelines(" ".join(map(str, (*clause, 0))) + "\n" for clause in cnf.clauses)


def write_proof(steps: Iterable[str], path: PathLike) -> None:
    """Write the lines of a DRAT proof."""
    with replacing(path) as scratch, scratch.open("w", newline="\n") as file:
        file.writelines(f"{step}\n" for step in steps)


def read_assignment(text: str) -> set[int]:
    """Read the SAT competition's output, MiniSat's, bare literals, or a CP-SAT response in text form."""
    if re.search(r"^\s*(s\s+)?(UNSAT|UNKNOWN|INDET|status:\s*(INFEASIBLE|UNKNOWN|MODEL_INVALID))", text, re.M):
        raise InputError("the solver found no assignment: its answer is unsatisfiable or unknown")
    if solution := re.findall(r"^solution:(.*)", text, re.M):
        return {v for v, value in enumerate(re.findall(r"\d+", " ".join(solution)), 1) if value == "1"}
    literals: set[int] = set()
    for number, line in enumerate(text.splitlines(), 1):
        if not re.match(r"\s*([cs](\s|$)|SAT)", line):
            try:
                literals.update(map(int, line.strip().removeprefix("v").split()))
            except ValueError:
                raise InputError(f"line {number} of the assignment is not a list of literals: {line!r:.60}") from None
    if both := [literal for literal in literals if literal > 0 and -literal in literals]:
        raise InputError(f"the assignment makes variable {min(both)} both true and false")
    return {literal for literal in literals if literal > 0}

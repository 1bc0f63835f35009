"""What the user says that a file holds."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Self

from dimsolve.classes.table import listed
from dimsolve.support.errors import InputError, whole_number

# Each form, with what is true of a file that has it.
FORMS = {
    "table": "line 1 names the instances and column 1 the hypotheses",
    "matrix": "it has cells alone, with no header or names",
    "words": "each character is a cell",
    "sets": "each line lists the instances that a hypothesis contains",
    "edges": "it lists the edges of a graph",
    "records": "each line has a hypothesis, an instance and a label",
}


class OtherForm(InputError):
    """The file is not laid out as the form that it is read in."""


@dataclass(frozen=True)
class Reading:
    """`outright` says that the form was named. Readers add to `doubts` what the user may not have meant."""

    form: str
    outright: bool = True
    columns: tuple[str | int, ...] | None = None
    closed: bool = False
    transpose: bool = False
    mark: str | None = None
    doubts: list[str] = field(default_factory=list)

    @classmethod
    def checked(
        cls,
        form: str | None,
        bare: bool,
        columns: Iterable[str | int] | str | None,
        closed: bool,
        transpose: bool,
        undefined: Hashable,
    ) -> Self:
        if form not in (None, *FORMS):
            raise InputError(f"unknown form {form!r}; the forms are {', '.join(FORMS)}")
        if bare and form not in (None, "matrix"):
            raise InputError(f"--bare is the old name of --as matrix, so it cannot go with --as {form}")
        if closed and form != "edges":
            raise InputError("--closed belongs to --as edges")
        if columns is not None and form not in ("records", "edges"):
            raise InputError("--columns belongs to --as records and --as edges")
        if (mark := None if undefined is None else str(undefined).strip()) == "":
            raise InputError("an empty cell cannot be told from a row that was cut short; mark undefined cells with *")
        if mark is not None and form in ("sets", "edges"):
            raise InputError(f"--undefined marks cells, and a file of {form} has none")
        chosen = None if columns is None else _columns(columns, "H,X,Y" if form == "records" else "U,V")
        return cls(form or ("matrix" if bare else "table"), form is not None, chosen, closed, transpose, mark)


def _columns(given: Iterable[str | int] | str, pattern: str) -> tuple[str | int, ...]:
    parts = [part.strip() for part in given.split(",")] if isinstance(given, str) else listed(given, "columns")
    if all(str(part).isdecimal() for part in parts):
        parts = [whole_number(int(part), "the number of a column", 1) for part in parts]
    elif not all(isinstance(part, str) and part for part in parts):
        raise InputError(f"give all columns by name, or all by number from 1, not {given!r:.60}")
    if not len(parts) == len(set(parts)) == len(pattern.split(",")):
        raise InputError(f"--columns takes distinct columns, as {pattern}, not {given!r:.60}")
    return tuple(parts)

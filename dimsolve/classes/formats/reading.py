"""What the user says that a file holds."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Self

from dimsolve.classes.table import listed
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.output import printable

# Each form, with what is true of a file that has it.
FORMS = {
    "table": "line 1 names the instances and column 1 the hypotheses",
    "matrix": "it has cells alone, with no header or names",
    "words": "each character is a cell",
    "sets": "each line lists the instances that a hypothesis contains",
    "edges": "it lists the edges of a graph",
    "records": "each line has a hypothesis, an instance and perhaps a label",
}
_FLAGS = {
    "--columns H,X,Y": "the columns of a record; H,X if it says that H contains X; U,V of an edge",
    "--directed": "a hypothesis is the set of a vertex's successors",
    "--closed": "a vertex is in its own neighbourhood",
    "--transpose": "the hypotheses are in columns",
    "--undefined MARK": "cells with this mark are undefined; '' for empty cells",
    "--empty LABEL": "empty cells hold this label",
}
_SHOWN_LINES = 4
_SHOWN_CHARACTERS = 80


class OtherForm(InputError):
    """Nothing shows that the file is a table."""


def menu_of_forms(lines: Iterable[str]) -> str:
    """Return the end of a refusal: the file's first lines, and every form and flag. None of them is a guess."""
    filled = ((number, line.rstrip("\r\n")) for number, line in enumerate(lines, 1) if line.strip())
    shown = [f"{number:>4} | {_shortened(line)}" for number, line in islice(filled, _SHOWN_LINES)]
    if shown:
        shown.insert(0, "The file begins:")
    choices = {f"--as {form}": meaning for form, meaning in FORMS.items()} | _FLAGS
    menu = [f"  {flag:<18}{meaning}" for flag, meaning in choices.items()]
    request = "Say what it holds. In Python the form is form=, and the other flags keep their names."
    return "\n".join(["", *shown, request, *menu])


def _shortened(line: str) -> str:
    start = printable(line[:_SHOWN_CHARACTERS].expandtabs(4))
    return f"{start}..." if len(line) > _SHOWN_CHARACTERS else start


@dataclass(frozen=True)
class Reading:
    """`form` is None unless the user named one. `mark` is the text of undefined cells, and `empty` that of a label."""

    form: str | None = None
    columns: tuple[str | int, ...] | None = None
    directed: bool = False
    transpose: bool = False
    mark: str | None = None
    empty: str | None = None

    @property
    def as_it_stands(self) -> bool:
        """Whether the user has said that the table and its labels are meant as they are written."""
        return self.form == "table"

    @property
    def has_cells(self) -> bool:
        """Whether the file is a table or a matrix."""
        return self.form in (None, "table", "matrix")

    @property
    def takes_empty_cells(self) -> bool:
        return self.mark == "" or self.empty is not None

    @classmethod
    def checked(
        cls,
        form: str | None,
        columns: Iterable[str | int] | str | None,
        directed: bool,
        transpose: bool,
        undefined: Hashable,
        empty: Hashable,
    ) -> Self:
        """Return the reading that the options of `load` describe, or refuse options that do not go together."""
        if form not in (None, *FORMS):
            raise InputError(f"unknown form {form!r}; the forms are {', '.join(FORMS)}")
        if columns is not None and form not in ("records", "edges"):
            raise InputError("--columns belongs to --as records and --as edges")
        mark = None if undefined is None else str(undefined).strip()
        label = None if empty is None else str(empty).strip()
        if label == "" or (label is not None and mark == ""):
            raise InputError("an empty cell is either a label, as with --empty 0, or undefined, as with --undefined ''")
        chosen = None if columns is None else _parse_columns(columns, form)
        lists_members = form in ("sets", "edges") or (chosen is not None and len(chosen) == 2)
        if lists_members and (mark is not None or label is not None):
            raise InputError(f"--undefined and --empty are about cells, and these {form} have none")
        if form == "words" and (mark == "" or label is not None):
            raise InputError("a word has no empty cells")
        return cls(form, chosen, directed, transpose, mark, label)


def _parse_columns(given: Iterable[str | int] | str, form: str | None) -> tuple[str | int, ...]:
    """Return the names or the numbers that `--columns` gives."""
    parts = [part.strip() for part in given.split(",")] if isinstance(given, str) else listed(given, "columns")
    if all(str(part).isdecimal() for part in parts):
        parts = [whole_number(int(part), "the number of a column", 1) for part in parts]
    elif not all(isinstance(part, str) and part for part in parts):
        raise InputError(f"give all columns by name, or all by number from 1, not {given!r:.60}")
    most = 3 if form == "records" else 2
    if not 2 <= len(parts) <= most or len(set(parts)) < len(parts):
        pattern = "H,X,Y or H,X" if form == "records" else "U,V"
        raise InputError(f"--columns takes distinct columns, as {pattern}, not {given!r:.60}")
    return tuple(parts)

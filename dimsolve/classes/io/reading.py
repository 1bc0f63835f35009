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
_SHOWN_LINES, _SHOWN_CHARACTERS = 4, 80


class OtherForm(InputError):
    """Nothing shows that the file is a table."""


def menu_of_forms(lines: Iterable[str]) -> str:
    """Return the end of a refusal: the file's first lines, and every form and flag. None of them is a guess."""
    filled = ((number, line.rstrip("\r\n")) for number, line in enumerate(lines, 1) if line.strip())
    shown = [
        f"{number:>4} | {printable(line[:_SHOWN_CHARACTERS].expandtabs(4))}{'...' if line[_SHOWN_CHARACTERS:] else ''}"
        for number, line in islice(filled, _SHOWN_LINES)
    ]
    choices = {f"--as {form}": meaning for form, meaning in FORMS.items()} | _FLAGS
    return "\n".join(
        [
            "",
            *(["The file begins:", *shown] if shown else []),
            "Say what it holds. In Python the form is form=, and the other flags keep their names.",
            *(f"  {flag:<18}{meaning}" for flag, meaning in choices.items()),
        ]
    )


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
        if form not in (None, *FORMS):
            raise InputError(f"unknown form {form!r}; the forms are {', '.join(FORMS)}")
        if columns is not None and form not in ("records", "edges"):
            raise InputError("--columns belongs to --as records and --as edges")
        mark, label = (None if given is None else str(given).strip() for given in (undefined, empty))
        if label == "" or (label is not None and mark == ""):
            raise InputError("an empty cell is either a label, as with --empty 0, or undefined, as with --undefined ''")
        chosen = None if columns is None else _columns(columns, form)
        if (mark, label) != (None, None) and (form in ("sets", "edges") or len(chosen or ()) == 2):
            raise InputError(f"--undefined and --empty are about cells, and these {form} have none")
        if form == "words" and (mark == "" or label is not None):
            raise InputError("a word has no empty cells")
        return cls(form, chosen, directed, transpose, mark, label)


def _columns(given: Iterable[str | int] | str, form: str | None) -> tuple[str | int, ...]:
    parts = [part.strip() for part in given.split(",")] if isinstance(given, str) else listed(given, "columns")
    if all(str(part).isdecimal() for part in parts):
        parts = [whole_number(int(part), "the number of a column", 1) for part in parts]
    elif not all(isinstance(part, str) and part for part in parts):
        raise InputError(f"give all columns by name, or all by number from 1, not {given!r:.60}")
    counts, pattern = ((2, 3), "H,X,Y or H,X") if form == "records" else ((2,), "U,V")
    if len(parts) not in counts or len(set(parts)) < len(parts):
        raise InputError(f"--columns takes distinct columns, as {pattern}, not {given!r:.60}")
    return tuple(parts)

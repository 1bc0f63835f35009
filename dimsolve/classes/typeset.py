"""Labels and names written tightly, for a page. A phrase keeps the user's text apart from the signs around it."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from numbers import Real

from dimsolve.classes.table import in_order
from dimsolve.support.latex import latex

NO_FEEDBACK = "nothing"  # for None, which is never a label

_MOST_LABELS = 12

Phrase = tuple[str, ...]


class Text(str):
    """A user's own text, which is LaTeX if they say so."""


class Letter(str):
    """The name of a variable."""


@dataclass(frozen=True)
class Worded:
    """A phrase that stands where a name would."""

    words: Phrase

    def __str__(self) -> str:
        return "".join(self.words)


def spelt_out(value: object) -> str:
    """Write a value on one line, with control characters as escapes."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in plain(value))


def plain(value: object) -> str:
    """Write a value as `str` does, but with a word for the feedback None, in a tuple too."""
    if isinstance(value, tuple) and any(part is None for part in value):
        return f"({', '.join(map(plain, value))})"
    return NO_FEEDBACK if value is None else str(value)


def phrase(value: Hashable, glue: str = ",") -> Phrase:
    """Write a label or a name, with `glue` between the members of a set or a tuple.

    >>> "".join(phrase(frozenset({(0, -1), (1, 1)})))
    '{(0,−1),(1,1)}'
    """
    if isinstance(value, Worded):
        return value.words
    if value is None:
        return (NO_FEEDBACK,)
    if isinstance(value, frozenset):
        return ("{", *several(value, glue), "}")
    if isinstance(value, tuple):
        return ("(", *joined((phrase(part, glue) for part in value), glue), ")")
    if isinstance(value, Real):
        return (re.sub("^-", "−", str(value)),)
    return (Text(spelt_out(value)),)


def several(labels: Iterable[Hashable], glue: str = ",", spell: Callable[[Hashable, str], Phrase] = phrase) -> Phrase:
    """Write labels in order. Of too many, write the first and their number."""
    found = in_order(labels)
    phrases = [spell(label, glue) for label in found[:_MOST_LABELS]]
    if len(found) > _MOST_LABELS:
        phrases.append((f"... ({len(found)} labels)",))
    return joined(phrases, glue)


def joined(phrases: Iterable[Phrase], glue: str) -> Phrase:
    """Join phrases, with `glue` between them."""
    return tuple(word for part in phrases for word in (glue, *part))[1:]


def as_latex(words: Phrase, latex_names: bool) -> str:
    """Write a phrase as LaTeX. The user's own text is escaped, unless `latex_names` says that it is LaTeX."""

    def write(word: str) -> str:
        if isinstance(word, Letter):
            return f"${word}$"
        return f"{{{word}}}" if latex_names and isinstance(word, Text) else latex(word)

    return "".join(map(write, words))

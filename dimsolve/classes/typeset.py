"""Labels and names written tightly, for a page. A phrase keeps the user's text apart from the signs around it."""

import re
from collections.abc import Callable, Hashable, Iterable
from numbers import Real

from dimsolve.classes.table import in_order
from dimsolve.support.latex import latex

_MOST_LABELS = 12

Phrase = tuple[str, ...]


class Text(str):
    """A user's own text, which is LaTeX if they say so."""


class Letter(str):
    """The name of a variable."""


def spelt_out(value: object) -> str:
    """On one line, with control characters as escapes."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))


def phrase(value: Hashable, glue: str = ",") -> Phrase:
    """
    >>> "".join(phrase(frozenset({(0, -1), (1, 1)})))
    '{(0,−1),(1,1)}'
    """
    if isinstance(value, frozenset):
        return ("{", *several(value, glue), "}")
    if isinstance(value, tuple):
        return ("(", *joined((phrase(part, glue) for part in value), glue), ")")
    return (re.sub("^-", "−", str(value)) if isinstance(value, Real) else Text(spelt_out(value)),)


def several(labels: Iterable[Hashable], glue: str = ",", spell: Callable[[Hashable, str], Phrase] = phrase) -> Phrase:
    found = in_order(labels)
    more = [(f"... ({len(found)} labels)",)] * (len(found) > _MOST_LABELS)
    return joined([*(spell(label, glue) for label in found[:_MOST_LABELS]), *more], glue)


def joined(phrases: Iterable[Phrase], glue: str) -> Phrase:
    return tuple(word for part in phrases for word in (glue, *part))[1:]


def as_latex(words: Phrase, latex_names: bool) -> str:
    def one(word: str) -> str:
        if isinstance(word, Letter):
            return f"${word}$"
        return f"{{{word}}}" if latex_names and isinstance(word, Text) else latex(word)

    return "".join(map(one, words))

"""Labels that may be meant as something else: a gap, a set, or another label. A class that has one is refused."""

import re
import shlex
import unicodedata
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence, Set
from itertools import islice
from numbers import Real

from dimsolve.classes.io.cells import COLLECTION, GAP, likenesses, parse_name
from dimsolve.classes.table import in_order
from dimsolve.support.errors import InputError

_MOST_ALIKE = 10_000  # labels that are compared with each other
_EXACT_FLOATS = 2.0**53
_ANSWER = "none"  # raters give it as an answer
_NO_LABEL = re.compile(r"None|NONE|(?i:nil|na|missing|undef)|[-–—._]+")


def refuse_doubts(doubts: Iterable[str], remedy: str) -> None:
    """Raise the first few doubts. `remedy` says how to have the labels read as they stand."""
    if first := list(islice(doubts, 3)):
        raise InputError("; ".join([*first, f"if the labels are meant as they stand, {remedy}"]))


def refuse_misspelt_family(new: Set[Hashable], absent: Set[Hashable], remedy: str) -> None:
    """Refuse a family that both brings `new` labels and leaves the class's `absent` ones in no set."""
    if new and absent:
        raise InputError(
            f"the family has the label {in_order(new)[0]!r:.60}, which the class lacks, and no set holds the class's "
            f"{in_order(absent)[0]!r:.60}; {remedy}"
        )


def label_doubts(labels: Sequence[Hashable], marked: Container[Hashable], is_data: bool) -> dict[Hashable, str]:
    """Return the labels that are in doubt, each with the cause. `marked` ones are meant as they stand.

    `is_data` says that they come from a file, a DataFrame or an array, where a gap may be spelt in any way. In a
    program's own list, text beside numbers is taken as meant unless it is a usual word for a gap.
    """
    words = [y for y in labels if isinstance(y, str) and y not in marked]
    doubts: dict[Hashable, str] = dict(alike(words[:_MOST_ALIKE], labels, "labels")) if words else {}
    for word in _sets(words, labels):
        doubts[word] = f"{word!r:.60} may be a set, which is a|b in a CSV, an array in JSON and a set in Python"
    gaps = _usual_gaps(words, labels)
    if is_data:
        gaps += _strays(words, labels)
        doubts |= _dashes(words) | _floats(labels) | _tuples(labels)
    for word in (word for word in gaps if word not in doubts):
        flag = f"--undefined={shlex.quote(word[:60])}"
        doubts[word] = f"{word!r:.60} may mark a gap; fill it in or, for a partial class, use {flag} (undefined=)"
    return doubts


def is_number(value: Hashable) -> bool:
    """Whether a label or a name is a number, a truth value, or the text of one."""
    return (
        value.isdecimal() or isinstance(parse_name(value), Real) if isinstance(value, str) else isinstance(value, Real)
    )


def alike(words: Iterable[str], values: Iterable[Hashable], noun: str) -> Iterator[tuple[str, str]]:
    """Yield each word that may be another spelling of a word or of a value, with the cause."""
    first: dict[Hashable, Hashable] = {value: value for value in values if not isinstance(value, str)}
    for word in words:
        for other in (first.setdefault(likeness, word) for likeness in likenesses(word, word)):
            if other != word:
                yield word, f"{word!r:.60} and {other!r:.60} may be one or two {noun}; if one, spell them alike"


def _usual_gaps(words: list[str], labels: Sequence[Hashable]) -> list[str]:
    gaps = [word for word in words if word in ("*", "⊥", "undefined") or GAP.fullmatch(word)]
    if maybe := list(filter(_NO_LABEL.fullmatch, words)):
        rest = [y for y in labels if not (isinstance(y, str) and (y in gaps or _NO_LABEL.fullmatch(y)))]
        if rest and not any(isinstance(y, str) and isinstance(parse_name(y), str) for y in rest):  # among numbers
            gaps += maybe
    return gaps


def _strays(words: list[str], labels: Sequence[Hashable]) -> list[str]:
    """Return the text that is of another kind than the labels round it: text among numbers, or a sign among words."""
    texts = [word for word in words if word != _ANSWER and not is_number(word)]
    if texts and any(map(is_number, labels)):
        return texts
    odd = [word for word in texts if not any(map(str.isalnum, word)) or _NO_LABEL.fullmatch(word.replace(".", ""))]
    others = sum(not isinstance(y, str) or any(map(str.isalnum, y)) for y in set(labels).difference(odd))
    return odd if others > 1 else []  # as X and a dot may be the two labels of a table


def _dashes(words: list[str]) -> dict[Hashable, str]:
    first: dict[str, str] = {}
    doubts: dict[Hashable, str] = {}
    for word in words[:_MOST_ALIKE]:
        plain = "".join("-" if c == "−" or unicodedata.category(c) == "Pd" else c for c in word.replace("’", "'"))
        if (other := first.setdefault(plain, word)) != word:
            doubts[word] = f"{word!a:.60} and {other!a:.60} may be one or two labels; if one, spell them alike"
    return doubts


def _floats(labels: Sequence[Hashable]) -> dict[Hashable, str]:
    """Find the floats that rounding may have joined or parted."""
    doubts: dict[Hashable, str] = {}
    first: dict[str, float] = {}
    floats = [y for y in labels if isinstance(y, float)][:_MOST_ALIKE]
    for y in floats:
        if _EXACT_FLOATS <= abs(y) < _EXACT_FLOATS**2:
            doubts[y] = f"the float {y!r} may be several whole numbers that were rounded to it"
        elif not y.is_integer() and (other := first.setdefault(f"{y:.14g}", y)) != y:
            doubts[y] = f"the floats {y!r} and {other!r} may be one number; round them"
    return doubts


def _tuples(labels: Sequence[Hashable]) -> dict[Hashable, str]:
    tuples = [y for y in labels if isinstance(y, tuple)]
    if len(set(map(len, tuples))) > 1 and may_be_sets(tuples):
        return {max(tuples, key=len): f"the tuple {max(tuples, key=len)!r:.60} is one label, and may be meant as a set"}
    return {}


def may_be_sets(tuples: Sequence[tuple[Hashable, ...]]) -> bool:
    """Whether tuples lose nothing as sets. Bit strings repeat a part, and rankings have the same parts."""
    sets = set(map(frozenset, tuples))
    return len(sets) == len(tuples) and all(len(set(parts)) == len(parts) for parts in tuples)


def _sets(words: list[str], labels: Sequence[Hashable]) -> Iterator[str]:
    pieces = {word: re.split(r"[\s,;/]+", word.strip()) for word in words}
    parted = [found for found in pieces.values() if len(found) > 1]
    # Bit strings repeat a piece, and rankings all have the same pieces.
    ordered = any(len(set(found)) < len(found) for found in parted) or (
        len(parted) == len(labels) > 1 and len(set(map(frozenset, parted))) == 1
    )
    known = set(map(str, labels)) if parted else set()
    for word, found in pieces.items():
        if ("|" in word and word.strip("|")) or COLLECTION.fullmatch(word):
            yield word
        elif len(found) > 1 and not ordered:
            short = "/" not in word and all(len(piece) == 1 or piece.lstrip("-").isdecimal() for piece in found)
            if short or known.issuperset(found):
                yield word

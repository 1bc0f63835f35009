"""Labels that may be meant as something else: a gap, a set, or another label. A class that has one is refused."""

import re
import shlex
import unicodedata
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence, Set
from itertools import islice
from numbers import Real

from dimsolve.classes.cell_text import COLLECTION, GAP, likenesses, parse_name
from dimsolve.classes.table import in_order
from dimsolve.support.errors import InputError

_MOST_ALIKE = 10_000  # labels that are compared with each other
_EXACT_FLOATS = 2.0**53
_NONE_AS_ANSWER = "none"  # raters give it as an answer
_GAP_SIGNS = ("*", "⊥", "undefined")
# These mark a gap among numbers, but may be labels among words.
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


def label_doubts(labels: Sequence[Hashable], *, is_data: bool, marked: Container[Hashable] = ()) -> dict[Hashable, str]:
    """Return the labels that are in doubt, each with the cause. `marked` ones are meant as they stand.

    `is_data` says that they come from a file, a DataFrame or an array, where a gap may be spelt in any way. In a
    program's own list, text beside numbers is taken as meant unless it is a usual word for a gap.
    """
    words = [y for y in labels if isinstance(y, str) and y not in marked]
    doubts: dict[Hashable, str] = dict(other_spellings(words[:_MOST_ALIKE], labels, "labels")) if words else {}
    for word in _likely_sets(words, labels):
        doubts[word] = f"{word!r:.60} may be a set, which is a|b in a CSV, an array in JSON and a set in Python"
    gaps = _usual_gaps(words, labels)
    if is_data:
        gaps += _stray_words(words, labels)
        doubts |= _mixed_dashes(words) | _rounded_floats(labels) | _tuples_for_sets(labels)
    for word in gaps:
        flag = f"--undefined={shlex.quote(word[:60])}"
        cause = f"{word!r:.60} may mark a gap; fill it in or, for a partial class, use {flag} (undefined=)"
        doubts.setdefault(word, cause)
    return doubts


def is_number(value: Hashable) -> bool:
    """Say whether a label or a name is a number, a truth value, or the text of one."""
    if isinstance(value, str):
        return value.isdecimal() or isinstance(parse_name(value), Real)
    return isinstance(value, Real)


def other_spellings(words: Iterable[str], values: Iterable[Hashable], noun: str) -> Iterator[tuple[str, str]]:
    """Yield each word that may be another spelling of a word or of a value, with the cause."""
    first: dict[Hashable, Hashable] = {value: value for value in values if not isinstance(value, str)}
    for word in words:
        for likeness in likenesses(word, word):
            other = first.setdefault(likeness, word)
            if other != word:
                yield word, f"{word!r:.60} and {other!r:.60} may be one or two {noun}; if one, spell them alike"


def _usual_gaps(words: list[str], labels: Sequence[Hashable]) -> list[str]:
    """Return the words that usually mark a gap."""
    gaps = [word for word in words if word in _GAP_SIGNS or GAP.fullmatch(word)]
    if maybe := list(filter(_NO_LABEL.fullmatch, words)):
        rest = [y for y in labels if not (isinstance(y, str) and (y in gaps or _NO_LABEL.fullmatch(y)))]
        rest_has_words = any(isinstance(y, str) and isinstance(parse_name(y), str) for y in rest)
        if rest and not rest_has_words:
            gaps += maybe
    return gaps


def _stray_words(words: list[str], labels: Sequence[Hashable]) -> list[str]:
    """Return the text that is of another kind than the labels round it: text among numbers, or a sign among words."""
    texts = [word for word in words if word != _NONE_AS_ANSWER and not is_number(word)]
    if texts and any(map(is_number, labels)):
        return texts
    odd = [word for word in texts if not any(map(str.isalnum, word)) or _NO_LABEL.fullmatch(word.replace(".", ""))]
    ordinary = [y for y in set(labels).difference(odd) if not isinstance(y, str) or any(map(str.isalnum, y))]
    return odd if len(ordinary) > 1 else []  # as X and a dot may be the two labels of a table


def _mixed_dashes(words: list[str]) -> dict[Hashable, str]:
    """Find the words that differ only in their kind of dash or of apostrophe."""
    first: dict[str, str] = {}
    doubts: dict[Hashable, str] = {}
    for word in words[:_MOST_ALIKE]:
        plain = "".join("-" if c == "−" or unicodedata.category(c) == "Pd" else c for c in word.replace("’", "'"))
        other = first.setdefault(plain, word)
        if other != word:
            doubts[word] = f"{word!a:.60} and {other!a:.60} may be one or two labels; if one, spell them alike"
    return doubts


def _rounded_floats(labels: Sequence[Hashable]) -> dict[Hashable, str]:
    """Find the floats that rounding may have joined or parted."""
    doubts: dict[Hashable, str] = {}
    first: dict[str, float] = {}
    floats = [y for y in labels if isinstance(y, float)][:_MOST_ALIKE]
    for y in floats:
        if _EXACT_FLOATS <= abs(y) < _EXACT_FLOATS**2:
            doubts[y] = f"the float {y!r} may be several whole numbers that were rounded to it"
        elif not y.is_integer():
            other = first.setdefault(f"{y:.14g}", y)
            if other != y:
                doubts[y] = f"the floats {y!r} and {other!r} may be one number; round them"
    return doubts


def _tuples_for_sets(labels: Sequence[Hashable]) -> dict[Hashable, str]:
    """Find the longest of tuples that have several lengths, if they may be meant as sets."""
    tuples = [y for y in labels if isinstance(y, tuple)]
    if len(set(map(len, tuples))) > 1 and may_be_sets(tuples):
        longest = max(tuples, key=len)
        return {longest: f"the tuple {longest!r:.60} is one label, and may be meant as a set"}
    return {}


def may_be_sets(tuples: Sequence[tuple[Hashable, ...]]) -> bool:
    """Say whether tuples lose nothing as sets. Bit strings repeat a part, and rankings have the same parts."""
    sets = set(map(frozenset, tuples))
    return len(sets) == len(tuples) and all(len(set(parts)) == len(parts) for parts in tuples)


def _likely_sets(words: list[str], labels: Sequence[Hashable]) -> Iterator[str]:
    """Yield the words that are written as a set is, or whose pieces are labels, numbers or single characters."""
    pieces_of = {word: re.split(r"[\s,;/]+", word.strip()) for word in words}
    parted = [pieces for pieces in pieces_of.values() if len(pieces) > 1]
    are_bit_strings = any(len(set(pieces)) < len(pieces) for pieces in parted)
    are_rankings = len(parted) == len(labels) > 1 and len(set(map(frozenset, parted))) == 1
    known = set(map(str, labels)) if parted else set()
    for word, pieces in pieces_of.items():
        if ("|" in word and word.strip("|")) or COLLECTION.fullmatch(word):
            yield word
        elif len(pieces) > 1 and not are_bit_strings and not are_rankings:
            are_short = "/" not in word and all(len(piece) == 1 or piece.lstrip("-").isdecimal() for piece in pieces)
            if are_short or known.issuperset(pieces):
                yield word

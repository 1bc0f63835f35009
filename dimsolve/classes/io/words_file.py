"""A class as words: a hypothesis on each line, and a label in each character."""

import shlex
import unicodedata

from dimsolve.classes.formats.reading import Reading
from dimsolve.classes.formats.text_rows import check_line_count
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.lines import MARGIN
from dimsolve.classes.numbering import number_words
from dimsolve.support.errors import InputError

_GAPS = "*?⊥"
_DIGITS = "0123456789"


def class_from_words(lines: list[str], how: Reading) -> HypothesisClass:
    """Read a word on each line. A digit is a number, and any other character is text."""
    check_line_count(lines)
    found = ((number, unicodedata.normalize("NFC", line.strip(MARGIN))) for number, line in enumerate(lines, 1))
    words = {number: word for number, word in found if word}
    if not words:
        raise InputError("the class has no hypotheses")
    top = min(words)
    width = len(words[top])
    for number, word in words.items():
        if not word.isprintable() or any(gap in word for gap in " ,;|"):
            raise InputError(f"line {number}: {word!r:.60} is not one word")
        if len(word) != width:
            raise InputError(f"line {number} has {len(word)} characters, but line {top} has {width}")
    if _begins_with_header(list(words.values())):
        raise InputError(f"line {top} may be a header; delete it, or move it down if it is data")
    codes, characters, _ = number_words(list(words.values()))
    if stray := _stray([c for c in characters if c != how.mark], words[top]):
        number = next(number for number, word in words.items() if stray in word)
        raise InputError(
            f"line {number}: {stray!r} is unlike the other labels, so it may be in a header or mark a gap, as with "
            f"--undefined={shlex.quote(stray)}; if it is a label, part the cells by spaces, put an apostrophe before "
            "it, and use --as matrix"
        )
    return HypothesisClass._from_codes(codes, [_cell(character, how.mark) for character in characters])


def _cell(character: str, mark: str | None) -> frozenset[int | str]:
    if character == mark:
        return frozenset()
    return frozenset([int(character) if character in _DIGITS else character])


def _begins_with_header(words: list[str]) -> bool:
    """Say whether the first word may name the columns: by letters that no other word has, or by counting up."""
    if len(words) < 2:
        return False
    first = words[0]
    digits = _DIGITS * (len(first) // 10 + 1)
    own = [character for character in set(first) if all(character not in word for word in words[1:])]
    if first in (digits[: len(first)], digits[1 : len(first) + 1]):
        return len(first) > 2 and bool(own)
    return first.isalpha() and len(own) == len(first) > 1


def _stray(characters: list[str], first_word: str) -> str | None:
    """Return a character of another kind than the rest. Digits go with several letters, as in hexadecimal."""
    signs = [c for c in characters if not c.isalnum()]
    letters = [c for c in characters if c.isalpha()]
    has_digits = any(map(str.isdecimal, characters))
    strays = [c for c in signs if c in _GAPS or has_digits or len(letters) > 1]
    if has_digits and (len(letters) == 1 or set(letters) == set(first_word)):
        strays += letters
    return next(iter(strays), None)

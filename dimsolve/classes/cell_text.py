"""Labels, sets and names as the text of a spreadsheet's cell, and back."""

import ast
import math
import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable
from contextlib import suppress
from decimal import Decimal

from dimsolve.support.errors import InputError

ESCAPE = "'"

_NUMBER = re.compile(r"[+-]?((0|[1-9]\d{0,999})(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_WHOLE_WITH_COMMA = re.compile(r"([+-]?(?:0|[1-9]\d{0,17})),00?", re.ASCII)
_WITH_COMMA = re.compile(r"[+-]?[\d.]+(\s*,\s*[+-]?[\d.]+)+", re.ASCII)
_PADDED = re.compile(r"0\d+", re.ASCII)
_DATE_OR_DIGITS = re.compile(r"\d+([-/:.]\d+)*")  # a spreadsheet makes a date of 1/3, and 7 of 007
_TUPLE = re.compile(r"\([-\d, ()]*\)", re.ASCII)
_CALL = re.compile(r"[\d)]\s*\(")  # Python would warn of (1 (2))
COLLECTION = re.compile(r"\{.*\}|\[.*\]|(frozen)?set\(.*\)|∅")
GAP = re.compile(r"(?i:[+-]?nan|null|#?n/a|<na>)|NA|NaT|\?|#[A-Z/0]+[!?]|#NV|#{3,}|Err:\d+")
_SUMMARY = re.compile(
    r"((grand|sub|row|column)[ -]?)?(totals?|sum|mean|average|count):?|Σ|(note|comment|remark)s?", re.IGNORECASE
)


def _unescaped(text: str) -> str:
    return text[1:].removesuffix(ESCAPE)


def _typed(text: str) -> Hashable:
    """Return the number, the truth value or the tuple that a text spells, or else the text."""
    number = text.replace("−", "-")
    if _NUMBER.fullmatch(number) and math.isfinite(float(number)):
        exact = Decimal(number)
        return int(exact) if exact == int(exact) else float(number)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if _TUPLE.fullmatch(text) and not _CALL.search(text):
        with suppress(SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
            value = ast.literal_eval(text)
            if isinstance(value, tuple):
                return value
    return text


def parse_label(text: str, known: Container[Hashable] = ()) -> Hashable:
    """Read one label. Text that is among the `known` labels, instances or names of a class stays text.

    >>> [parse_label(text) for text in ("1.0", "TRUE", "(3, 1, 2)", "011", "'7", "none")]
    [1, True, (3, 1, 2), '011', '7', 'none']
    """
    text = text.strip()
    if text.startswith(ESCAPE) and _unescaped(text):
        return _unescaped(text)
    if not text:
        raise InputError("the cell is empty")
    if text in known:
        return text
    if whole := _WHOLE_WITH_COMMA.fullmatch(text):
        return int(whole[1])
    if GAP.fullmatch(text):
        cause = f"marks a missing value; fill it in or, for a partial class, use --undefined={shlex.quote(text)}"
    elif _WITH_COMMA.fullmatch(text):
        cause = "may be one number or several; write a number as 1.5 or 1500, a set as 1|5, a ranking as (2, 1)"
    elif COLLECTION.fullmatch(text):
        cause = "may be a set or one label; write a set as a|b, a ranking as (2, 1)"
    elif len(text) > 2 and text[0] in '"“' and text[-1] in '"”':
        cause = "keeps its quotation marks; remove them, or the tab before them"
    elif text.startswith("=") and text.strip("="):
        cause = "is a formula; save its value"
    elif "\n" in text or "\r" in text:
        raise InputError(f"{text!r:.60} runs over several lines; write a set as a|b, and close every quotation mark")
    else:
        return _typed(unicodedata.normalize("NFC", text))
    raise InputError(f"{text!r:.60} {cause} (if it is a label, put an apostrophe before it)")


def split_cell(text: str) -> list[str]:
    """Split a cell such as `a|b` into the text of each label."""
    parts = [part.strip() for part in text.split("|")]
    if len(parts) > 1 and not all(parts):
        raise InputError(f"the set {text!r:.60} has an empty label")
    return parts


def parse_cell(text: str, known: Container[Hashable] = ()) -> frozenset[Hashable]:
    """Read the labels of a cell such as `a|b`. A cell of one label gives a set of one."""
    return frozenset(parse_label(part, known) for part in split_cell(text))


def parse_name(text: str) -> Hashable:
    """Read a name or an instance. It is text unless it prints the same as a value, so 1.1 and 1.10 stay apart."""
    if text.startswith(ESCAPE):
        return _unescaped(text)
    value = _typed(text)
    if isinstance(value, tuple) or str(value) == text:
        return value
    return float(text) if _NUMBER.fullmatch(text) and str(float(text)) == text else text


def is_summary(text: str) -> bool:
    """Say whether a row or a column of this name is most likely a total or a remark."""
    return bool(_SUMMARY.fullmatch(text))


def spreadsheet_text(text: str) -> str:
    """Write text so that a spreadsheet never runs it as a formula, and `parse_label` reads it back unchanged.

    >>> print(*map(spreadsheet_text, ["cat", "=1+1", "007", "1/3"]))
    cat '=1+1 '007 '1/3
    """
    with suppress(InputError):
        stays_text = parse_label(text) == text and not _DATE_OR_DIGITS.fullmatch(text)
        if stays_text and unicodedata.normalize("NFKC", text)[0] not in "=+-@'":
            return text
    if not text:
        return text
    if text != text.rstrip() or text.endswith(ESCAPE):  # a closing apostrophe keeps what a reader would strip
        return ESCAPE + text + ESCAPE
    return ESCAPE + text


def parse_labels(texts: Iterable[str], place: Callable[[str], str]) -> dict[str, Hashable]:
    """Read all the labels of one table, by their text. Refuse spellings that may or may not be one label."""
    spellings = dict.fromkeys(texts)
    # Beside 011, the label 110 is a bit string too, and no number.
    widths = {len(text) for text in spellings if _PADDED.fullmatch(text)}
    bit_strings = {text for text in spellings if text.isdecimal() and len(text) in widths}
    labels = {}
    for text in spellings:
        try:
            labels[text] = parse_label(text, bit_strings)
        except InputError as error:
            raise InputError(f"{place(text)}: {error}") from None
    _refuse_lone_dash(labels, place)
    _refuse_two_spellings(labels, place)
    _refuse_other_separators(labels, place)
    return labels


def likenesses(text: str, label: Hashable) -> Iterable[Hashable]:
    """Yield what a label may have been before it was typed by hand or went through a spreadsheet."""
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):  # the point may part the thousands
        yield int(text.replace(".", ""))
    if not isinstance(label, str):
        yield label
    elif text.startswith(ESCAPE):
        yield from (label, _typed(label))
    else:
        visible = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
        plain = re.sub(r"(?<=\w)[.,;]$", "", " ".join(visible.casefold().split()))
        signed = re.sub(r"^\(([\d.]+)\)$|^([\d.]+)-$", r"-\1\2", plain)  # an accountant's (1) and 1-
        unpadded = re.sub(r"^([+-]?)0+(?=\d)", r"\1", signed)
        yield from (label, _typed(unpadded))


def _refuse_lone_dash(labels: dict[str, Hashable], place: Callable[[str], str]) -> None:
    words = [text for text, label in labels.items() if isinstance(label, str)]
    if len(words) == 1 and len(labels) > 1 and words[0] in ("-", "--", "–", "—", "."):
        raise InputError(
            f"{place(words[0])}: {words[0]!r} among numbers may be 0 or a missing value, "
            f"as with --undefined={words[0]} (if it is a label, put an apostrophe before it)"
        )


def _refuse_two_spellings(labels: dict[str, Hashable], place: Callable[[str], str]) -> None:
    """Refuse two texts that may be one label, unless they read as one or both have an apostrophe."""
    first: dict[Hashable, str] = {}
    for text, label in labels.items():
        for likeness in likenesses(text, label):
            other = first.setdefault(likeness, text)
            is_escaped = text.startswith(ESCAPE)
            if is_escaped != other.startswith(ESCAPE) or (not is_escaped and labels[other] != label):
                raise InputError(
                    f"{place(text)}: {text!r} and {other!r} ({place(other)}) may be one label or two; "
                    "spell them alike, or put an apostrophe before both"
                )


def _refuse_other_separators(labels: dict[str, Hashable], place: Callable[[str], str]) -> None:
    """Refuse a text such as `a;b` whose pieces all occur elsewhere."""
    pieces = {text: {piece.strip() for piece in re.split("[,;/]", text)} for text in labels}
    uses = Counter(piece for found in pieces.values() for piece in found)
    for text, found in pieces.items():
        if len(found) == 1 or text.startswith((ESCAPE, "(")):
            continue
        if isinstance(labels[text], str):
            may_be_set = all(uses[piece] > 1 for piece in found)
        else:  # 1,0 beside 0,0 has a decimal comma; beside 1 and 0 it may be a set
            may_be_set = all(piece in labels for piece in found)
        if may_be_set:
            raise InputError(
                f"{place(text)}: {text!r} may be a set or one label; write a set as a|b and a number as 1.0 "
                "(if it is a label, put an apostrophe before it)"
            )


def spreadsheet_bytes(text: str) -> bytes:
    """Encode a CSV. Text that is not ASCII gets a byte-order mark, without which Excel garbles it."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig")

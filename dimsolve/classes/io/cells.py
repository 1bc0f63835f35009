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
COLLECTION = re.compile(r"\{.*\}|\[.*\]|(frozen)?set\(.*\)|∅")
GAP = re.compile(r"(?i:[+-]?nan|null|#?n/a|<na>)|NA|NaT|\?|#[A-Z/0]+[!?]|#NV|#{3,}|Err:\d+")
_SUMMARY = re.compile(
    r"((grand|sub|row|column)[ -]?)?(totals?|sum|mean|average|count):?|Σ|(note|comment|remark)s?", re.IGNORECASE
)


def _unescaped(text: str) -> str:
    return text[1:].removesuffix(ESCAPE)


def _typed(text: str) -> Hashable:
    if _NUMBER.fullmatch(number := text.replace("−", "-")) and math.isfinite(float(number)):
        exact = Decimal(number)
        return int(exact) if exact == int(exact) else float(number)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if _TUPLE.fullmatch(text):
        with suppress(SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
            if not re.search(r"[\d)]\s*\(", text) and isinstance(parts := ast.literal_eval(text), tuple):
                return parts
    return text


def parse_label(text: str, known: Container[Hashable] = ()) -> Hashable:
    """One label. Give a class's labels, instances or names as `known`, and text that is among them stays text.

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
    parts = [part.strip() for part in text.split("|")]
    if len(parts) > 1 and not all(parts):
        raise InputError(f"the set {text!r:.60} has an empty label")
    return parts


def parse_cell(text: str, known: Container[Hashable] = ()) -> frozenset[Hashable]:
    """The labels of a cell such as `a|b`. A cell of one label gives a set of one."""
    return frozenset(parse_label(part, known) for part in split_cell(text))


def parse_name(text: str) -> Hashable:
    """A hypothesis or an instance. It is text unless it prints the same as a value, so 1.1 and 1.10 stay apart."""
    if text.startswith(ESCAPE):
        return _unescaped(text)
    value = _typed(text)
    if isinstance(value, tuple) or str(value) == text:
        return value
    return float(text) if _NUMBER.fullmatch(text) and str(float(text)) == text else text


def is_summary(text: str) -> bool:
    """Whether a row or a column of this name is most likely a total or a remark."""
    return bool(_SUMMARY.fullmatch(text))


def spreadsheet_text(text: str) -> str:
    """`text` in a form that a spreadsheet never runs as a formula, and that `parse_label` reads back unchanged.

    >>> print(*map(spreadsheet_text, ["cat", "=1+1", "007", "1/3"]))
    cat '=1+1 '007 '1/3
    """
    with suppress(InputError):
        plain = parse_label(text) == text and not _DATE_OR_DIGITS.fullmatch(text)
        if plain and unicodedata.normalize("NFKC", text)[0] not in "=+-@'":
            return text
    # A closing apostrophe keeps the spaces that a reader would strip.
    return ESCAPE + text + ESCAPE * (text != text.rstrip() or text.endswith(ESCAPE)) if text else text


def parse_labels(texts: Iterable[str], place: Callable[[str], str]) -> dict[str, Hashable]:
    """All the labels of one table, by their text. Spellings that may or may not be one label are refused."""
    spellings = dict.fromkeys(texts)
    # Beside 011, the label 110 is a bit string too, and no number.
    widths = {len(text) for text in spellings if _PADDED.fullmatch(text)}
    words = {text for text in spellings if text.isdecimal() and len(text) in widths}
    labels = {}
    for text in spellings:
        try:
            labels[text] = parse_label(text, words)
        except InputError as error:
            raise InputError(f"{place(text)}: {error}") from None
    _check_spellings(labels, place)
    return labels


def likenesses(text: str, label: Hashable) -> Iterable[Hashable]:
    """What a label may have been before it was typed by hand or went through a spreadsheet."""
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
        yield int(text.replace(".", ""))
    if not isinstance(label, str):
        yield label
    elif text.startswith(ESCAPE):
        yield from (label, _typed(label))
    else:
        visible = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
        plain = re.sub(r"(?<=\w)[.,;]$", "", " ".join(visible.casefold().split()))
        signed = re.sub(r"^\(([\d.]+)\)$|^([\d.]+)-$", r"-\1\2", plain)  # an accountant's (1) and 1-
        yield from (label, _typed(re.sub(r"^([+-]?)0+(?=\d)", r"\1", signed)))


def _check_spellings(labels: dict[str, Hashable], place: Callable[[str], str]) -> None:
    words = [text for text, label in labels.items() if isinstance(label, str)]
    if len(words) == 1 < len(labels) and words[0] in ("-", "--", "–", "—", "."):
        raise InputError(
            f"{place(words[0])}: {words[0]!r} among numbers may be 0 or a missing value, "
            f"as with --undefined={words[0]} (if it is a label, put an apostrophe before it)"
        )
    first: dict[Hashable, str] = {}
    for text, label in labels.items():
        for likeness in likenesses(text, label):
            other = first.setdefault(likeness, text)
            escapes = text.startswith(ESCAPE) + other.startswith(ESCAPE)
            if escapes == 1 or (escapes == 0 and labels[other] != label):
                raise InputError(
                    f"{place(text)}: {text!r} and {other!r} ({place(other)}) may be one label or two; "
                    "spell them alike, or put an apostrophe before both"
                )
    pieces = {text: {piece.strip() for piece in re.split("[,;/]", text)} for text in labels}
    uses = Counter(piece for found in pieces.values() for piece in found)
    for text, found in pieces.items():
        if len(found) == 1 or text.startswith((ESCAPE, "(")):
            continue
        # 1,0 beside 0,0 is a decimal comma; beside 1 and 0 it may be a set.
        if all(uses[p] > 1 if isinstance(labels[text], str) else p in labels for p in found):
            raise InputError(
                f"{place(text)}: {text!r} may be a set or one label; write a set as a|b and a number as 1.0 "
                "(if it is a label, put an apostrophe before it)"
            )


def spreadsheet_bytes(text: str) -> bytes:
    """Without the byte-order mark, Excel garbles text that is not ASCII."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig")

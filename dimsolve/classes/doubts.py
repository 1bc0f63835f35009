"""Where a class is valid as it stands, but its owner may have meant another. A doubt is told and changes nothing."""

import re
import shlex
from collections.abc import Collection, Container, Hashable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from dimsolve.classes.cells import COLLECTION, GAP, likenesses, parse_name
from dimsolve.classes.csv_layout import CORNER, is_heading
from dimsolve.classes.table import Codes, in_order

if TYPE_CHECKING:
    from dimsolve.classes.hypothesis_class import HypothesisClass

_MOST = 10_000  # labels or rows that are looked at
_WIDEST = 8  # columns in a list of records that has no telling header


def _titles(words: str) -> re.Pattern[str]:
    return re.compile(rf"({words.replace(' ', '|')})s?([ _.-]?(id|name))?", re.IGNORECASE)


_WHO = "hypothes[ie]s concept rater annotator worker judge coder expert classifier model labell?er user voter reviewer"
_WHAT = "instance item question task point example image input query document"
HYPOTHESIS, INSTANCE = _titles(_WHO), _titles(_WHAT)
_LABEL = _titles("label answer value rating response vote score prediction")
_NUMBERED_HYPOTHESIS, _NUMBERED_INSTANCE = (
    re.compile(rf"({words.replace(' ', '|')})[ _]?\d+", re.IGNORECASE) for words in (f"h {_WHO}", f"x {_WHAT}")
)
ENDS = re.compile(
    r"(source|src|from|start|tail|parent)\w*,(target|dst|dest|to|end|head|child)\w*"
    r"|(node|vertex|id)[ _]?[1a],\3[ _]?[2b]",
    re.IGNORECASE,
)
_NO_LABEL = re.compile(r"None|NONE|(?i:nil|na|missing|undef)|[-–—._]+")  # "none" is often an answer

_RECORDS = "if each row is a record, use --as records --columns H,X,Y, or HypothesisClass.from_records"


def label_doubts(labels: Sequence[Hashable], marked: Container[Hashable] = ()) -> dict[str, str]:
    """The text labels that may be a gap, a set or another label, each with its message. `marked` ones are meant."""
    words = [y for y in labels if isinstance(y, str) and y not in marked][:_MOST]
    if not words:
        return {}
    doubts = dict(_alike(words, labels, "labels"))
    for word in _sets(words, labels):
        doubts[word] = f"{word!r:.60} is read as one label; a set is a|b in a CSV, an array in JSON, a set in Python"
    gaps = [word for word in words if word in ("*", "⊥", "undefined") or GAP.fullmatch(word)]
    rest = [y for y in labels[:_MOST] if not (isinstance(y, str) and (y in gaps or _NO_LABEL.fullmatch(y)))]
    if rest and not any(isinstance(y, str) and isinstance(parse_name(y), str) for y in rest):  # among numbers
        gaps += filter(_NO_LABEL.fullmatch, words)
    for word in gaps:
        doubts[word] = (
            f"{word!r} is read as a label; if it marks undefined cells, use --undefined={shlex.quote(word)} "
            "(undefined= in Python)"
        )
    return doubts


def name_doubts(names: Collection[Hashable], marked: Container[Hashable]) -> list[str]:
    """Where a file repeats names, as the ends of its edges, a stray word or a second spelling makes one more."""
    words = in_order([name for name in names if isinstance(name, str) and name not in marked])[:_MOST]
    among_numbers = 2 * sum(isinstance(name, str) for name in names) < len(names)
    stray = [word for word in map(str, words) if GAP.fullmatch(word) or (among_numbers and not word[:1].isdigit())]
    return [
        *dict(_alike(map(str, words), names, "names")).values(),
        *(f"{word!r:.60} is read as a name; delete it, or put an apostrophe before it" for word in stray),
    ]


def _alike(words: Iterable[str], values: Iterable[Hashable], noun: str) -> Iterator[tuple[str, str]]:
    first: dict[Hashable, Hashable] = {value: value for value in values if not isinstance(value, str)}
    for word in words:
        for other in (first.setdefault(likeness, word) for likeness in likenesses(word, word)):
            if other != word:
                yield word, f"{word!r:.60} and {other!r:.60} are read as two {noun}; if they are one, spell them alike"


def _sets(words: list[str], labels: Sequence[Hashable]) -> Iterator[str]:
    pieces = {word: re.split(r"[\s,;/]+", word.strip()) for word in words}
    parted = [found for found in pieces.values() if len(found) > 1]
    # Bit strings repeat a piece, and rankings all have the same pieces.
    ordered = any(len(set(found)) < len(found) for found in parted) or (
        len(parted) == len(labels) > 1 and len(set(map(frozenset, parted))) == 1
    )
    known = set(map(str, labels[:_MOST]))
    for word, found in pieces.items():
        if ("|" in word and word.strip("|")) or COLLECTION.fullmatch(word):
            yield word
        elif len(found) > 1 and not ordered:
            short = "/" not in word and all(len(piece) == 1 or piece.lstrip("-").isdecimal() for piece in found)
            if short or known.issuperset(found):
                yield word


def layout_doubts(H: "HypothesisClass", corner: str = "", transposed: bool = False) -> Iterator[str]:
    """Whether rows and columns may be something else than hypotheses and instances. `corner` heads the names."""
    codes, titles = H.table.codes[:_MOST], list(map(str, H.instances[:_MOST]))
    names, saved = list(map(str, H.names[:_MOST])), corner == "hypothesis"
    if has_titles_of_records([corner, *titles]) or (not saved and _is_grid(codes)):
        yield f"each row is read as a hypothesis; {_RECORDS}"
    elif not saved and (ENDS.fullmatch(",".join([corner, *titles][not corner :][:2])) or _are_edges(H, names)):
        yield "each row is read as a hypothesis; if it is an edge, use --as edges, or catalog.neighbourhoods"
    elif (x := _column_of_names(H, titles, names, saved)) is not None:
        yield (
            f"the column {titles[x]!r:.60} is read as an instance; if it holds names or a running index, "
            "keep only one such column, as the first of a table or the index of a DataFrame"
        )
    elif not transposed and not HYPOTHESIS.fullmatch(corner):
        by_corner = INSTANCE.fullmatch(side := corner.partition("\\")[0].strip()) or side.lower() == "x"
        if (
            by_corner
            or all(map(_NUMBERED_HYPOTHESIS.fullmatch, titles))
            or all(map(_NUMBERED_INSTANCE.fullmatch, names))
        ):
            yield "each row is read as a hypothesis; if the columns are, use --transpose, or H.transpose()"


def has_titles_of_records(header: Sequence[str]) -> bool:
    who, what, label = (any(map(kind.fullmatch, header)) for kind in (HYPOTHESIS, INSTANCE, _LABEL))
    return len(header) > 2 and what and (who or label)


def _is_grid(codes: Codes) -> bool:
    """Whether two columns hold no pair of cells twice, which is unlikely unless they are the keys of records."""
    count, width = codes.shape
    for a, b in combinations(codes.T.tolist(), 2) if 3 <= width <= _WIDEST and count >= 6 else ():
        ours, theirs = set(a), set(b)
        pairs, least = len(ours) * len(theirs), min(len(ours), len(theirs))
        unlikely = (count >= 20 and 2 * count >= pairs) or (count == pairs and (least > 2 or ours.isdisjoint(theirs)))
        if unlikely and least > 1 and len(set(zip(a, b, strict=True))) == count:
            return True
    return False


def _are_edges(H: "HypothesisClass", names: list[str]) -> bool:
    named = len(H.instances) == 1 and not isinstance(H.names, range)  # the names may be one end
    is_pair = named or (len(H.instances) == 2 and names == list(map(str, range(len(names)))))
    if len(H) < 5 or not is_pair or H.is_multi_label or H.is_partial:
        return False
    columns = [
        [str(H.labels[H.table.cells[code][0]]) for code in column] for column in H.table.codes[:_MOST].T.tolist()
    ]
    tails, heads = [names] * named + columns
    edges = set(zip(tails, heads, strict=True))
    shared, vertices = set(tails) & set(heads), {*tails, *heads}
    return len(edges) == len(tails) and all(u != v for u, v in edges) and len(vertices) > 4 and len(shared) > 2 * named


def _column_of_names(H: "HypothesisClass", titles: list[str], names: list[str], saved: bool) -> int | None:
    codes = H.table.codes[:_MOST, :_MOST]
    if min(codes.shape) < 2:
        return None
    for x, title in enumerate(titles):
        if (CORNER.fullmatch(title) or HYPOTHESIS.fullmatch(title)) and len(np.unique(codes[:, x])) == len(codes):
            return x
    running = any(names == list(map(str, range(start, start + len(names)))) for start in (0, 1))
    return 0 if running and not saved and len(codes) > 2 and is_heading(codes.T, H.cell_sets, True) else None

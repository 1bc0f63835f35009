"""What the forms with a list on each line share: comments, names, chosen columns, and the lines that give sizes.

A line is data or a comment by the grammar alone. One that may be either, or a header, or sizes, is refused.
"""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from dimsolve.classes.cell_text import ESCAPE, GAP, parse_name
from dimsolve.classes.doubts import is_number, other_spellings
from dimsolve.classes.formats.text_rows import Row, split_rows
from dimsolve.support.errors import InputError

MARGIN = ' \t\r\n,;"'  # what a spreadsheet puts round a line's text
APOSTROPHE = "if it is a name, put an apostrophe before it"

_MARKED = re.compile(r'[\s,;"]*[#%]')
_COMMENT = re.compile(r'[\s,;"]*[#%]+(\s|[,;"]*$)')
_NUMBER_FIRST = re.compile(r'[\s,;"{[]*([-+]?\d+([\s,;"}\]]|$)|[}\]]|$)')
_WHOLE_NUMBERS = re.compile(r"[-\d\s]*", re.ASCII)
_WORD = re.compile(r'[^\s,;"]+')


def without_comments(lines: list[str]) -> list[str | None]:
    """Replace each comment by None. It begins with # or %, and a space unless the data begin with numbers."""
    marked = {i for i, line in enumerate(lines) if _MARKED.match(line)}
    if unclear := sorted(i for i in marked if not _COMMENT.match(lines[i])):
        are_numbers = all(_NUMBER_FIRST.match(line) for i, line in enumerate(lines) if i not in marked)
        for i in unclear:
            if not are_numbers or _may_be_numbers(lines[i]):
                raise InputError(
                    f"line {i + 1}: {lines[i].strip()!r:.60} may be a comment or data; "
                    f"put a space after the mark of a comment, and {APOSTROPHE}"
                )
    return [None if i in marked else line for i, line in enumerate(lines)]


def _may_be_numbers(line: str) -> bool:
    """Say whether a line with a comment's mark may be one of numbers. Errors such as #N/A have that mark too."""
    first, *rest = _WORD.findall(line)
    return bool(re.match(r"[#%]+[-+]?\d", first) or GAP.fullmatch(first) or (rest and all(map(is_number, rest))))


def split_items(lines: Sequence[str | None], separator: str | None = None) -> list[Row]:
    """Split the lines that hold something. Between whole numbers, spaces and tabs are alike."""
    texts = [line or "" for line in lines]
    if all(map(_WHOLE_NUMBERS.fullmatch, texts)):
        return [Row(number, text.split()) for number, text in enumerate(texts, 1) if text.strip()]
    return [row for row in split_rows(texts, spaces=True, separator=separator) if row.width]


def read_names(rows: Sequence[Row], groups: Sequence[slice], are_words: bool) -> Callable[[str], Hashable]:
    """Return the function from a cell's text to its name, or refuse a cell that may be something else.

    The cells of each of the `groups` of columns are of one kind. Names that `are_words` hold no separator.
    """
    # For each group, the first line of each of its texts.
    lines_by_group = [{text: row.line for row in reversed(rows) for text in row.cells[group]} for group in groups]
    first_line: dict[str, int] = {}
    for lines in lines_by_group:
        for text, line in lines.items():
            first_line[text] = min(line, first_line.get(text, line))
    texts = sorted(first_line, key=first_line.__getitem__)
    names = {text: parse_name(unicodedata.normalize("NFC", text)) for text in texts}
    for text, doubt in _doubts_of_names(names, lines_by_group, are_words):
        raise InputError(f"line {first_line[text]}: {doubt} ({APOSTROPHE})")
    return names.__getitem__


def _doubts_of_names(
    names: dict[str, Hashable], lines_by_group: list[dict[str, int]], are_words: bool
) -> Iterator[tuple[str, str]]:
    """Yield each text that may be something else than the name that it is read as, with the cause."""
    text_of_word = {name: text for text, name in names.items() if isinstance(name, str) and not text.startswith(ESCAPE)}
    for word, text in text_of_word.items():
        if cause := _fault_in_name(word, names, are_words):
            yield text, f"{word!r:.60} {cause}"
    for lines in lines_by_group:
        strays = [text for text in lines if names[text] in text_of_word and not is_number(names[text])]
        if not strays:
            continue
        numbers = [text for text in lines if is_number(names[text])]
        if len(strays) <= len(numbers):
            first = min(strays, key=lines.__getitem__)
            yield first, f"{first!r:.60} is text among numbers, so it may be a header, a comment or a gap"
    for word, cause in other_spellings(text_of_word, names.values(), "names"):
        yield text_of_word[word], cause


def _fault_in_name(word: str, known: dict[str, Hashable], are_words: bool) -> str | None:
    """Return why a word may be no name, or None. `known` has the text of all the names."""
    if not word.isprintable():
        return "holds a line break, an invisible character or a space of another kind"
    if GAP.fullmatch(word) or word == "None" or (word.isascii() and not any(map(str.isalnum, word))):
        return "may mark a gap, or be no name at all"
    if not are_words:
        return None
    if word[0] in "#%":
        return "may begin a comment"
    if word[0] in "([{" or any(word.count(left) != word.count(right) for left, right in ("()", "[]", "{}")):
        return "has a bracket, so it may be a tuple or a set; write a set in braces, and quote a tuple"
    if word.endswith(":"):
        return "may name its line, which holds no names"
    pieces = [piece for piece in re.split(r"[\s,;|]+", word) if piece]
    if pieces != [word] and (len(pieces) == 1 or all(is_number(piece) or piece in known for piece in pieces)):
        return "may be several names; part all cells in one way"
    return None


def refuse_sizes(rows: Sequence[Row], remedy: str = "move it down") -> None:
    """Refuse a first line of numbers of which one counts the other lines, and another may count what they hold."""
    count = len(rows) - 1
    if count < 2:
        return
    first = [cell for cell in rows[0].cells if cell]
    if len(first) > 4 or not all(cell.isdecimal() and len(cell) < 20 for cell in first):
        return
    others = list(map(int, first))
    if count not in others:
        return
    others.remove(count)
    # After three sizes or more, the cells past the second may be weights.
    counted = slice(None) if len(first) < 3 else slice(2)
    cells = [cell for row in rows[1:] for cell in row.cells[counted] if cell]
    counts_edges = count > 2 and len(cells) / 2 in others  # METIS lists each edge from both ends
    if not others or counts_edges or max(others) >= len(set(cells)):
        raise InputError(
            f"line {rows[0].line} may give the sizes, as in METIS and hMETIS, or be data; "
            f"put '# ' before sizes, and if it is data, {remedy}"
        )


def is_apart(cells: Sequence[str], others: Iterable[Row]) -> bool:
    """Say whether a line is text of which the other lines hold nothing, as a header is."""
    if any(is_number(cell) or cell.startswith(ESCAPE) for cell in cells):
        return False
    return set(cells).isdisjoint(cell for row in others for cell in row.cells)


def chosen_columns(rows: list[Row], columns: Sequence[str | int]) -> list[Row]:
    """Return the lines of data, cut to these columns. Columns by name need a header, and by number have none."""
    if not rows:
        raise InputError("the file is empty")
    positions = [column - 1 for column in columns if isinstance(column, int)]
    has_header = not positions
    if has_header:
        header, rows = _below_header(rows, list(map(str, columns)))
        positions = [header.cells.index(str(name)) for name in columns]
    else:
        refuse_sizes(rows)
        header = max(rows[:1000], key=lambda row: row.width)
    width = max(header.width, max(positions) + 1)
    for row in rows:
        if len(row.cells) < width or any(row.cells[width:]):
            raise InputError(
                f"line {row.line} has {row.width} cells, not {width}; part them in one way, and write a set as a|b"
            )
    chosen = [Row(line, [cells[x] for x in positions]) for line, cells in rows]
    if not has_header and chosen[1:] and is_apart(chosen[0].cells, chosen[1:]):
        raise InputError(f"line {rows[0].line} may be a header; give --columns by name or, {APOSTROPHE}")
    return chosen


def _below_header(rows: list[Row], names: list[str]) -> tuple[Row, list[Row]]:
    """Return the header and the lines below it, less its repeats. A title above it has fewer cells."""
    top = max(range(min(len(rows), 50)), key=lambda i: len(set(names).intersection(rows[i].cells)))
    header = rows[top]
    for name in names:
        if header.cells.count(name) != 1:
            raise InputError(f"line {header.line} needs one column named {name!r}; it has {header.cells!r:.200}")
    if above := [row for row in rows[:top] if row.width == header.width and all(row.cells[: row.width])]:
        raise InputError(f"line {above[0].line} may be data, but stands above the header; put '# ' before a title")
    below = [row for row in rows[top + 1 :] if row.cells != header.cells]
    if not below:
        raise InputError(f"there is nothing below the header on line {header.line}")
    return header, below


def refuse_empty_cells(rows: Sequence[Row], count: int) -> None:
    """Refuse a line that lacks one of its first so many cells."""
    for line, cells in rows:
        if not all(cells[:count]):
            raise InputError(f"line {line}: a cell is empty")


class DimacsFile(NamedTuple):
    """A file in the form of DIMACS or PACE. Its line `p KIND N M` announces M lines about the numbers 1 to N."""

    kind: str
    points: int
    announced: int
    rows: list[Row]

    def numbers(self, row: Row, words: Sequence[str]) -> list[int]:
        """Return some words of a row as numbers from 1 to N, or refuse the row."""
        if not all(word.isdecimal() and len(word) < 20 and 1 <= int(word) <= self.points for word in words):
            raise InputError(f"line {row.line}: {' '.join(row.cells)!r:.60} must hold numbers from 1 to {self.points}")
        return list(map(int, words))

    def miscounted(self, found: int, noun: str) -> InputError:
        """Return the refusal of a file that has another number of lines than it announces."""
        return InputError(
            f"the line `p` announces {self.announced:,} {noun}, and there are {found:,}; is the file cut short?"
        )


def read_dimacs(lines: list[str]) -> DimacsFile | None:
    """Return the file as a `DimacsFile` if its first line, after comments, is a line `p`."""
    words = (Row(number, _WORD.findall(line)) for number, line in enumerate(lines, 1))
    rows = (row for row in words if row.cells and row.cells[0][0] not in "c#%")
    match next(rows, None):
        case Row(_, ["p", kind, points, count]) if (points + count).isdecimal() and len(points + count) < 40:
            return DimacsFile(kind, int(points), int(count), list(rows))
        case Row(line, ["p", kind, *sizes]) if kind.isalpha() and len(sizes) > 2 and all(map(str.isdecimal, sizes)):
            raise InputError(f"line {line}: a line `p` has a kind and two sizes, as in `p edge 5 4` or `p hs 5 4`")
    return None

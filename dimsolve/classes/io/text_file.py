"""The rows of a text file, as people and spreadsheets save it."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from dimsolve.classes.io.cells import ESCAPE
from dimsolve.classes.table import MAX_HYPOTHESES, check_size
from dimsolve.support.errors import InputError, describe, naming
from dimsolve.support.output import PathLike

MAX_FILE_BYTES = 2 << 30

_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

_NOT_TEXT = (
    "is not UTF-8 text; in a spreadsheet, save as 'CSV UTF-8', "
    "and in PowerShell, whose > writes UTF-16, use Out-File -Encoding utf8"
)


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """The number of cells, up to the last that is not empty."""
        width = len(self.cells)
        while width and not self.cells[width - 1]:
            width -= 1
        return width


def suffix_of(path: PathLike) -> str:
    """What a file's name says of it, once it is unpacked."""
    name = Path(Path(path).name.lower())
    return Path(name.stem).suffix if name.suffix in _UNPACKERS else name.suffix


def files_library(name: str, suffix: str) -> Any:
    """Import a library of the extra `files`."""
    try:
        return import_module(name)
    except ImportError:
        raise InputError(f'a {suffix} file needs {name}: run `pip install ".[files]"` in a clone of dimsolve') from None


def check_bytes(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"the file is too large: the limit is {MAX_FILE_BYTES >> 30} GiB, unpacked")


def check_zipped_bytes(content: bytes) -> None:
    check_bytes(sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()))


@contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    """Refuse a file on which a library fails. A damaged one raises errors of many kinds."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"not a {kind} ({describe(error):.200})") from None


def read_bytes(path: PathLike) -> bytes:
    content = io.BytesIO()
    try:
        with naming(path), _UNPACKERS.get(Path(path).suffix.lower(), open)(path, "rb") as file:
            check_bytes(Path(path).stat().st_size)
            while content.write(file.read(1 << 24)):
                check_bytes(content.tell())
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    return content.getvalue()


def read_text(path: PathLike) -> str:
    content = read_bytes(path)
    with naming(path):
        return as_text(content)


def as_text(content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} {_NOT_TEXT}") from None
    if "\0" in text:
        raise InputError(f"the file {_NOT_TEXT}")
    return text


def read_rows(path: PathLike) -> list[Row]:
    """The (line number, cells) of a CSV as a spreadsheet saves it.

    Cells are stripped. Empty rows, and empty cells at the end of a row, are left out. A title is a row like any other.
    """
    text = read_text(path)
    with naming(path):
        return [Row(row.line, row.cells[: row.width]) for row in split_rows(split_lines(text)) if row.width]


def split_lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def check_lines(lines: list[str]) -> None:
    """Where each line is a hypothesis, counting them is much quicker than parsing."""
    if len(lines) > MAX_HYPOTHESES:
        check_size(sum(1 for line in lines if line.strip(",;\t\r\n ")) - 1, 1)


def split_rows(lines: list[str], spaces: bool = False, separator: str | None = None) -> list[Row]:
    """Split each line that has a cell or a separator. With `spaces`, those part the cells if little else does."""
    if lines and (hint := re.match(r'"?sep=([,;\t])"?[,;\t]*[\r\n]', lines[0])):  # Excel's way to name the separator
        return list(_rows(["", *lines[1:]], hint[1]))
    return list(_rows(lines, separator or _separator(lines, spaces)))


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    spaced = (line.strip(",;\t\r\n ").replace("\t", " ") for line in lines)
    reader = csv.reader(spaced if separator == " " else lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            cells = list(map(str.strip, record))
            if len(cells) > 1 or any(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; is a quotation mark left open?") from None


def _separator(lines: list[str], spaces: bool) -> str:
    """The one that splits the most rows. A comma loses a tie, since it also stands inside numbers and names."""

    def split(separator: str) -> int:
        try:
            rows = [row.cells[: row.width] for row in islice((row for row in _rows(lines, separator) if row.width), 50)]
        except InputError:
            return 0
        whole = ESCAPE if separator == " " else ()  # marked text may hold spaces
        return sum(len(row) > 1 and not row[0].endswith((",", ";")) and not row[0].startswith(whole) for row in rows)

    counts = {separator: split(separator) for separator in "\t;,"}
    if spaces and split(" ") > 2 * max(counts.values()):
        return " "
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ","

"""The bytes, the text and the rows of a file that may be packed, and the guards round a library that reads one."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from dimsolve.classes.formats.text_rows import Row, split_lines, split_rows
from dimsolve.support.errors import InputError, describe, naming
from dimsolve.support.output import PathLike

MAX_FILE_BYTES = 2 << 30

_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

_NOT_TEXT = (
    "is not UTF-8 text; in a spreadsheet, save as 'CSV UTF-8', "
    "and in PowerShell, whose > writes UTF-16, use Out-File -Encoding utf8"
)


def suffix_of(path: PathLike) -> str:
    """Return the suffix that a file has once it is unpacked, in lower case."""
    name = Path(Path(path).name.lower())
    return Path(name.stem).suffix if name.suffix in _UNPACKERS else name.suffix


def files_library(name: str, suffix: str) -> Any:
    """Import a library of the extra `files`."""
    try:
        return import_module(name)
    except ImportError:
        raise InputError(f'a {suffix} file needs {name}: run `pip install ".[files]"` in a clone of dimsolve') from None


def _check_bytes(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"the file is too large: the limit is {MAX_FILE_BYTES >> 30} GiB, unpacked")


def check_zipped_bytes(content: bytes) -> None:
    """Refuse a zip archive that would be too large once unpacked."""
    _check_bytes(sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()))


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
    """Return the content of a file, unpacked if its suffix says so."""
    open_file = _UNPACKERS.get(Path(path).suffix.lower(), open)
    content = io.BytesIO()
    try:
        with naming(path), open_file(path, "rb") as file:
            _check_bytes(Path(path).stat().st_size)
            while chunk := file.read(1 << 24):
                content.write(chunk)
                _check_bytes(content.tell())
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    return content.getvalue()


def read_text(path: PathLike) -> str:
    """Return the text of a file, or refuse it by its path."""
    content = read_bytes(path)
    with naming(path):
        return decode_text(content)


def decode_text(content: bytes) -> str:
    """Decode UTF-8, and refuse anything else."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} {_NOT_TEXT}") from None
    if "\0" in text:
        raise InputError(f"the file {_NOT_TEXT}")
    return text


def read_rows(path: PathLike) -> list[Row]:
    """Return the (line number, cells) of a CSV as a spreadsheet saves it.

    Cells are stripped. Empty rows, and empty cells at the end of a row, are left out. A title is a row like any other.
    """
    text = read_text(path)
    with naming(path):
        return [Row(row.line, row.cells[: row.width]) for row in split_rows(split_lines(text)) if row.width]

"""Output that does no harm: a failure never damages a file that exists, and a name never moves the cursor."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from dimsolve.support.errors import InputError

PathLike = str | os.PathLike[str]


def scratch_name(suffix: str) -> str:
    """Return a hidden name that nothing else has."""
    return f".{os.urandom(16).hex()}{suffix}"


def check_writable(path: PathLike) -> None:
    """Refuse an output path now, rather than after a long run."""
    try:
        with suppress(FileNotFoundError):
            mode = os.stat(path).st_mode
            if stat.S_ISDIR(mode):
                raise InputError(f"cannot write {path}: it is a folder")
            if not os.access(path, os.W_OK):
                raise InputError(f"cannot write {path}: permission denied")
            if not stat.S_ISREG(mode):
                return
        folder = Path(path).resolve().parent
        if not folder.is_dir():
            shown = folder if Path(path).is_symlink() else Path(path).parent
            raise InputError(f"cannot write {path}: the folder {shown} does not exist")
        # Permissions do not tell of a read-only disk or a full one.
        # On Windows, `tempfile` tries name after name in a folder that it may not write to.
        trial = folder / scratch_name("")
        try:
            trial.write_bytes(b"\n")
        finally:
            trial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {(error.strerror or str(error)).lower()}") from None


def check_folder(folder: PathLike) -> None:
    """Refuse now a folder in which no file could be saved."""
    if os.path.lexists(folder) and not Path(folder).is_dir():
        raise InputError(f"cannot save in {folder}: it is not a folder")
    check_writable(Path(folder, "class.json") if Path(folder).is_dir() else folder)


def free_name(path: PathLike) -> Path:
    """Return the first of NAME-1.json, NAME-2.json, ... that nothing has taken, with the path's own suffix."""
    path = Path(path)
    suffix = "".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix
    return first_free(str(path).removesuffix(suffix), suffix)


def first_free(stem: PathLike, suffix: str = "") -> Path:
    """Return the first of STEM-1, STEM-2, ..., each with the suffix, that nothing has taken."""
    paths = (Path(f"{stem}-{number}{suffix}") for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` only if the block succeeds."""
    check_writable(path)
    if Path(path).exists() and not Path(path).is_file():  # a pipe or a device is written, never replaced
        yield Path(path)
        return
    target = Path(path).resolve()
    scratch = target.with_name(scratch_name(Path(path).suffix))
    try:
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def printable(value: object) -> str:
    """Write a value on one line. One that prints as a table, such as a class, gives its short form."""
    text = str(value)
    if text.isprintable():
        return text
    short = repr(value)
    return short if short.isprintable() else repr(text)

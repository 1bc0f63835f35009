"""Output that does no harm: a failure never damages a file that exists, and a name never moves the cursor."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dimsolve.support.errors import InputError

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike) -> None:
    """Refuse an output path now, rather than after a long run."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"cannot write {target}: it is a folder")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {target}: the folder {target.parent} does not exist")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(f"cannot write {target}: permission denied")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` only if the block succeeds."""
    check_writable(path)
    if Path(path).exists() and not Path(path).is_file():  # a pipe or a device is written, never replaced
        yield Path(path)
        return
    target = Path(path).resolve()
    scratch = target.with_name(f".{os.urandom(16).hex()}{Path(path).suffix}")
    try:
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def printable(value: object) -> str:
    return text if (text := str(value)).isprintable() else repr(text)

"""What a command writes: files that replace no one's work, and streams whose failure costs none."""

import argparse
import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from dimsolve.support.errors import InputError
from dimsolve.support.output import check_writable

_KEPT = re.compile(rb'\W*(hypothesis[,;\t]|format": "dimsolve-(class|run-log)")')
_JSON_CLASS = re.compile(rb'"rows"|\A[^{\w]*\[')


def inputs(args: argparse.Namespace) -> list[str | None]:
    """Return the files that a command may read."""
    from dimsolve.classes.io.expressions import own_names

    models = getattr(args, "model", None)
    texts = [*(models if isinstance(models, list) else [models]), args.source, getattr(args, "condition", None)]
    code = [name.rpartition(":")[0] for text in texts if text for name in own_names(text)]
    return [args.source, args.family, *code]


def check_outputs(
    outputs: Iterable[str | None],
    inputs: Iterable[str | None],
    certificates: Sequence[str | None] = (),
    classes: Sequence[str] = (),
) -> None:
    """Before any work, refuse an output that cannot be written, or that would replace a file that is needed.

    `classes` are outputs that hold a class, and so may replace one.
    """
    taken = {os.path.realpath(path) for path in inputs if path}
    for path in filter(None, (*outputs, *certificates, *classes)):
        check_writable(path)
        if os.path.realpath(path) in taken:
            raise InputError(f"cannot write {path}: this command also uses that file for something else")
        taken.add(os.path.realpath(path))
        head = _head(path)
        kept = _KEPT.match(head)
        if kept and (path not in classes or kept[2] == b"run-log"):
            raise InputError(f"cannot write {path}: it is a class file or a run log; give another name")
        # Any text may be a class in some form.
        may_be_class = _JSON_CLASS.search(head) if re.search(r"(?i)\.json(\.gz)?$", path) else head.strip()
        if path in certificates and may_be_class and b"dimsolve-certificate" not in head:
            raise InputError(f"cannot write {path}: it is no certificate, and may be a class file; give another name")


def _head(path: str) -> bytes:
    """Return the beginning of a file, unpacked, or nothing if there is no such file."""
    if not Path(path).is_file():
        return b""
    for opener in (gzip.open, open):
        with suppress(OSError, EOFError, zlib.error), opener(path, "rb") as file:
            return file.read(1 << 20)
    return b""


class Steady:
    """A standard stream that goes quiet when it fails, so that the command still ends and saves its files."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream or open(os.devnull, "w")  # noqa: SIM115
        self._stream.reconfigure(errors="backslashreplace")
        self.failure: OSError | None = None

    def write(self, text: str) -> int:
        self._attempt(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, step: Callable[..., object], *arguments: str) -> None:
        try:
            step(*arguments)
        except OSError as error:
            self.failure = error
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

"""The file from which a run resumes: a line of JSON that says which run it is, then a line for each finished task."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dimsolve.support.errors import InputError
from dimsolve.support.output import PathLike, check_writable

FORMAT, VERSION = "dimsolve-run-log", 1

Record = dict[str, Any]


def _line(data: object) -> bytes:
    return json.dumps(data).encode() + b"\n"


def _key(task: object) -> str:
    return json.dumps(task, sort_keys=True)


class RunLog:
    """Results by task, so none can count twice. Without a path they are kept in memory alone.

    `is_sound` says whether a result that is read has the right form.
    """

    def __init__(self, path: PathLike | None, run: Record, is_sound: Callable[[Any], bool]) -> None:
        self.path = None if path is None else Path(path)
        self._results: dict[str, Record] = {}
        if self.path is None:
            return
        check_writable(self.path)
        header = _line({"format": FORMAT, "version": VERSION, "run": run})
        content = self.path.read_bytes() if self.path.exists() else b""
        if header.startswith(content) and content != header:  # new, or killed within its first line
            self._append(header[len(content) :])
            return
        first, *lines = content.split(b"\n")
        self._check_header(first, json.loads(header)["run"])
        torn = lines.pop() if lines else None
        for number, line in enumerate(lines, 2):
            if line.strip() and not self._read(line, is_sound):
                raise InputError(f"{self.path}, line {number}: not a result; delete the line to compute it again")
        if torn is None or self._read(torn, is_sound):  # whole but for its line end
            self._append(b"\n")
        elif torn:
            os.truncate(self.path, len(content) - len(torn))

    def get(self, task: object) -> Record | None:
        return self._results.get(_key(task))

    def add(self, task: object, result: Record) -> None:
        self._results[_key(task)] = result
        self._append(_line({"task": task, "result": result}))

    def _append(self, data: bytes) -> None:
        if self.path is not None:
            with self.path.open("ab") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())

    def _read(self, line: bytes, is_sound: Callable[[Any], bool]) -> bool:
        match _parsed(line):
            case {"task": task, "result": result} if is_sound(result):
                self._results[_key(task)] = result
                return True
        return False

    def _check_header(self, line: bytes, run: Record) -> None:
        match _parsed(line):
            case {"format": name, "version": int(version)} if name == FORMAT and version > VERSION:
                raise InputError(f"{self.path} is a run log of version {version}; this dimsolve reads up to {VERSION}")
            case {"format": name, "version": 1, "run": dict(logged)} if name == FORMAT:
                for key in run | logged:
                    if logged.get(key) != run.get(key):
                        raise InputError(
                            f"{self.path} is the log of a different run: it has {key} = {logged.get(key)!r}, "
                            f"not {run.get(key)!r}; give another file"
                        )
            case _:
                raise InputError(f"{self.path} exists and is not a run log; give another file")


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None

"""The file from which a run resumes: a line of JSON that says which run it is, then a line for each finished task."""

import json
import os
import re
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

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

    The file is held open and locked until `close`, so results go to this run's file whatever becomes of its name.
    `is_sound` says whether a result that is read has the right form.
    """

    def __init__(self, path: PathLike | None, run: Record, is_sound: Callable[[Any], bool]) -> None:
        self.path = None if path is None else Path(path)
        self._results: dict[str, list[Record]] = {}
        self._file: BinaryIO | None = None
        self._is_lost = False
        if self.path is not None:
            if not self.path.is_file():
                check_writable(self.path)
            with ExitStack() as stack:
                self._file = stack.enter_context(self.path.open("a+b"))
                self._lock(self._file, stack)
                self._load(self._file, run, is_sound)
                self._held = stack.pop_all()
        self.was_resumed = bool(self._results)

    def close(self) -> None:
        if self._file is not None:
            self._held.close()

    def get(self, task: object, fits: Callable[[Record], bool] = lambda result: True) -> Record | None:
        """Return the latest of a task's results that fits."""
        return next(filter(fits, reversed(self._results.get(_key(task), []))), None)

    def add(self, task: object, result: Record) -> None:
        self._results.setdefault(_key(task), []).append(result)
        self._append(_line({"task": task, "result": result}))

    def _lock(self, file: BinaryIO, stack: ExitStack) -> None:
        import portalocker

        try:
            portalocker.lock(file, portalocker.LOCK_EX | portalocker.LOCK_NB)
            stack.callback(portalocker.unlock, file)  # closing would leave the lock to a forked worker
        except portalocker.AlreadyLocked:
            raise InputError(f"{self.path} is the log of a run that is still going; give another file") from None
        except portalocker.LockException as error:  # some clusters' file systems have no locks
            warnings.warn(f"cannot lock the log {self.path} ({error}), so give it to no other run", stacklevel=4)

    def _load(self, file: BinaryIO, run: Record, is_sound: Callable[[Any], bool]) -> None:
        file.seek(0)
        header, content = _line({"format": FORMAT, "version": VERSION, "run": run}), file.read()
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
            file.truncate(len(content) - len(torn))

    def _append(self, data: bytes) -> None:
        if self._file is None:
            return
        self._file.write(data)
        self._file.flush()
        os.fsync(self._file.fileno())
        if not self._is_lost and not os.fstat(self._file.fileno()).st_nlink:
            self._is_lost = True
            warnings.warn(f"the log {self.path} was deleted or replaced, so this run cannot be resumed", stacklevel=4)

    def _read(self, line: bytes, is_sound: Callable[[Any], bool]) -> bool:
        match _parsed(line):
            case {"task": task, "result": result} if is_sound(result):
                self._results.setdefault(_key(task), []).append(result)
                return True
        return False

    def _check_header(self, line: bytes, run: Record) -> None:
        match _parsed(line):
            case {"format": name, "version": int(version)} if name == FORMAT and version > VERSION:
                raise InputError(f"{self.path} is a run log of version {version}; this dimsolve reads up to {VERSION}")
            case {"format": name, "version": 1, "run": dict(logged)} if name == FORMAT:
                logged = _without_digests_of_code(logged)
                for key in run | logged:
                    if logged.get(key) != run.get(key):
                        raise InputError(
                            f"{self.path} is the log of a different run: it has {key} = {logged.get(key)!r}, "
                            f"not {run.get(key)!r}; give another file"
                        )
            case _:
                raise InputError(f"{self.path} exists and is not a run log; give another file")


def _without_digests_of_code(run: Record) -> Record:
    """Read a first line that knows a user's code by a digest, as "name #digest". Now each result says what it is of."""

    def name(text: Any) -> Any:
        return re.sub(r" #[0-9a-f]{16}$", "", text) if isinstance(text, str) else text

    found = run | {key: name(run[key]) for key in ("condition", "score") if key in run}
    if isinstance(run.get("models"), list):
        found["models"] = list(map(name, run["models"]))
    if re.search(r"#[0-9a-f]{16}$", str(run.get("source"))):
        found["source"] = None
    return found


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None

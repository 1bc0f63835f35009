"""`file.py:name`: a function or a class in a user's own file."""

import hashlib
import os
import sys
import tokenize
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from dimsolve.support.errors import InputError, describe

_THIS_PROGRAM = os.urandom(8).hex()  # a cluster's worker outlives it


def digest(text: str) -> str:
    """Return a short hash that is the same in every process and release."""
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


@cache
def _module(path: Path, source: str, program: str) -> ModuleType:
    """Run the file, once for each program that names it. What it reads may have changed since an earlier one."""
    module = ModuleType(f"_dimsolve_user_{digest(f'{path} {source}')}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:  # so that it can import its neighbours
        sys.path.append(str(path.parent))
    exec(compile(source, path, "exec"), vars(module))
    return module


class FileFunction:
    """`file.py:function`. It travels as the file's text, so a worker needs no copy of the file."""

    def __init__(self, text: str) -> None:
        file, _, self.name = text.rpartition(":")
        self.path = Path(file).resolve()
        self._program = _THIS_PROGRAM
        try:
            with tokenize.open(file) as stream:
                self.source = stream.read()
            _module(self.path, self.source, self._program)
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot load {file}: {describe(error)}") from error
        if not callable(getattr(self, "__wrapped__", None)):
            raise InputError(f"{file} has no function or class {self.name!r}")

    @property
    def __wrapped__(self) -> Any:  # the name under which `inspect.signature` looks for it
        return getattr(_module(self.path, self.source, self._program), self.name)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Run the file as soon as it arrives, so that values of its own types can arrive after it."""
        vars(self).update(state)
        _module(self.path, self.source, self._program)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.__wrapped__(*args, **kwargs)


def names_a_function(text: str) -> bool:
    """Say whether a text has the form `file.py:name`."""
    return text.rpartition(":")[0].endswith(".py")

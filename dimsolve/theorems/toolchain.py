"""Finding Lean, running it under a time limit, and the compiled verified checker, which is built once and kept."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs
import portalocker
import psutil

from dimsolve.checker import checker
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer

SOURCES = Path(checker.__file__).with_name("lean")
_PAUSE = 0.05  # seconds between two looks at the timer


def pinned_version() -> str:
    return (SOURCES / "lean-toolchain").read_text("utf-8").strip().rpartition(":v")[2]


def how_to_install() -> str:
    return (
        f"Install Lean {pinned_version()} with `micromamba create -n lean -c conda-forge lean4={pinned_version()}` and "
        "activate that, or with elan (https://lean-lang.org/install)"
    )


def find_lake() -> str | None:
    """Return the path of Lean's build tool, if it is installed."""
    return shutil.which("lake")


def need_lake() -> str:
    lake = find_lake()
    if lake is None:
        raise InputError(f"this needs Lean, but there is no `lake` on the PATH. {how_to_install()}")
    return os.path.abspath(lake)


def sources() -> dict[str, str]:
    """Return the text of each file of the verified checker, by its path in a project."""
    paths = [
        *SOURCES.glob("*.lean"),
        *SOURCES.glob("Checker/*.lean"),
        SOURCES / "lakefile.toml",
        SOURCES / "lean-toolchain",
    ]
    return {path.relative_to(SOURCES).as_posix(): path.read_text("utf-8") for path in sorted(paths)}


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def run(words: Sequence[str | Path], folder: Path, timer: Timer) -> tuple[int, str]:
    """Run a program, and return its exit status and what it printed. If it is stopped, so are its children."""
    timer.check()
    with psutil.Popen(
        words, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    printed, _ = process.communicate(timeout=_PAUSE)
                    return process.returncode, printed.decode("utf-8", "replace").strip()
                timer.check()
        except BaseException:
            _kill(process)
            raise


def _kill(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        process.suspend()  # so that it starts no more children
        for member in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()


def compiled_checker(timer: Timer) -> Path:
    """Return the verified checker's program. A build that was cut short goes on where it stopped."""
    lake, files = need_lake(), sources()
    # The program is linked to the libraries of the Lean that built it.
    installed = os.path.realpath(lake), os.path.getmtime(lake)
    key = checker.digest((files, installed))[:16]
    folder = platformdirs.user_cache_path("dimsolve") / f"lean-{key}"
    programs, finished = folder / ".lake" / "build" / "bin", folder / "finished"
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder / "lock", timer):
        if not finished.exists() or not shutil.which("dimcheck", path=programs):
            timer.report("building the verified checker, which takes a minute or two and is done once")
            write_files(folder, files)
            status, printed = run([lake, "build"], folder, timer)
            if status:
                raise InputError(
                    f"Lean could not build the verified checker. {how_to_install()}. It said:\n{printed[-2000:]}"
                )
            finished.touch()
    return Path(shutil.which("dimcheck", path=programs) or programs / "dimcheck")


@contextmanager
def _locked(path: Path, timer: Timer) -> Iterator[None]:
    """Wait for any other process that is building."""
    lock = portalocker.Lock(path, timeout=_PAUSE, check_interval=_PAUSE)
    while True:
        with suppress(portalocker.LockException):
            lock.acquire()
            break
        timer.report("waiting for another build of the verified checker")
        timer.check()
    try:
        yield
    finally:
        lock.release()

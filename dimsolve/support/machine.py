"""The cores and the memory that this process may use, in a container or a batch job too."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

_MEMBERSHIPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def cores() -> int:
    """Count the cores that the process may run on, or fewer if it has a quota of processor time."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *_core_quotas()])


@cache
def memory() -> int:
    """Return the bytes that the process may hold. Past a control group's limit it is killed, with no error to catch."""
    limits = [_physical_memory()]
    for group in _groups("memory"):
        limits += _numbers(group / "memory.max") + _numbers(group / "memory.limit_in_bytes")
    return min(limits)


def _physical_memory() -> int:
    if hasattr(os, "sysconf"):
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    import psutil  # slow to import, and only Windows needs it here

    return int(psutil.virtual_memory().total)


@cache
def _core_quotas() -> list[int]:
    quotas = []
    for group in _groups("cpu"):
        version_1 = _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        match _numbers(group / "cpu.max") or version_1:
            case [quota, period]:
                quotas.append(math.ceil(quota / period))
    return quotas


def _groups(controller: str) -> Iterator[Path]:
    """Yield the folders of the process's Linux control group and of those above it, whose limits hold too."""
    for line in _text(_MEMBERSHIPS).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # version 2 has one tree for all of them
            group = PurePosixPath(path.lstrip("/"))
            yield from (_GROUPS / controllers / folder for folder in (group, *group.parents))


def _numbers(path: Path) -> list[int]:
    """Read a file of limits. No limit is written as "max" or as -1, and is left out."""
    return [int(word) for word in _text(path).split() if word.isdecimal()]


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text()
    return ""

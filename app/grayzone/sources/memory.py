"""Refusing a file before it takes more memory than this process may use."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

import psutil

from grayzone.errors import GrayzoneError

# Covers what is allocated between two checks, and leaves room to report the refusal.
_RESERVE = 64 * 2**20
_OWN_CGROUPS, _CGROUP_ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def check_memory(path: Path, needed: int) -> None:
    """Refuse `path` unless the process may take `needed` more bytes."""
    for limit, used in _limits():
        if used + needed + _RESERVE > limit:
            raise GrayzoneError(
                f"{path} is too large for the {limit / 2**30:.1f} GiB of memory that Grayzone may use here. "
                "Split it."
            )


@contextmanager
def memory_errors(name: object) -> Iterator[None]:
    """Report running out of memory on the file `name`, where no check foresaw it."""
    try:
        yield
    except MemoryError as error:
        # The frames hold what was read, for as long as anyone keeps the error.
        traceback.clear_frames(error.__traceback__)
        raise GrayzoneError(f"Ran out of memory while reading {name}. Split it.") from error


def _limits() -> Iterator[tuple[int, int]]:
    """Yield each limit on memory, with the bytes that the process already uses of it."""
    process = psutil.Process()
    used = process.memory_info()
    if sys.platform == "linux":
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield limit, taken
        yield from ((limit, used.rss) for limit in sorted(_cgroup_limits()))
    yield psutil.virtual_memory().total, used.rss


def _cgroup_limits() -> list[int]:
    """Read the memory limits of the process's control groups and their parents, which psutil does not."""
    files: list[Path] = []
    with suppress(OSError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            group = PurePosixPath(name.lstrip("/"))
            for folder in (group, *group.parents):
                if not controllers:
                    files.append(_CGROUP_ROOT / folder / "memory.max")
                elif "memory" in controllers.split(","):
                    files.append(_CGROUP_ROOT / "memory" / folder / "memory.limit_in_bytes")
    limits = []
    for file in files:
        # Without a limit, the file is missing or says "max".
        with suppress(OSError, ValueError):
            limits.append(int(file.read_text()))
    return limits

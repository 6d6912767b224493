"""Files' names on every desktop: Windows forbids some, and it and macOS ignore case."""

import re
from contextlib import suppress
from pathlib import Path

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|$)", re.IGNORECASE)


def is_allowed_on_windows(name: str) -> bool:
    return not (_FORBIDDEN.search(name) or _DEVICE.match(name))


def portable(name: str) -> str:
    """Return a form of a file's name that every desktop allows, for a file that is sent to others."""
    name = _FORBIDDEN.sub("_", name)
    return name if is_allowed_on_windows(name) else f"_{name}"


def is_same_file(path: Path, other: Path) -> bool:
    """Say whether two paths are one file. Resolving them is not enough: on macOS they keep the typed case."""
    with suppress(OSError):
        return path.samefile(other)
    return False

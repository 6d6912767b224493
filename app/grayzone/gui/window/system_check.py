"""Naming the system packages that Qt lacks, where Qt would abort or blame the wrong one."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from grayzone.errors import GrayzoneError

# Debian and Ubuntu name a library's package after the library, except for these.
_IRREGULAR_PACKAGES = {"libglib-2.0.so.0": "libglib2.0-0", "libgthread-2.0.so.0": "libglib2.0-0"}
_PLUGINS = {"xcb": "libqxcb.so", "offscreen": "libqoffscreen.so", "wayland": "libqwayland.so"}


def check_qt() -> None:
    if sys.platform != "linux":
        return
    platform = re.split("[:;]", os.environ.get("QT_QPA_PLATFORM", ""))[0]
    if not platform:
        if not os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY"):
            raise GrayzoneError(
                "There is no display to open the window on. The commands in grayzone --help need none."
            )
        platform = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    if missing := missing_libraries(_linker_report(platform)):
        packages = " ".join(dict.fromkeys(map(package_of, missing)))
        raise GrayzoneError(
            f"The window needs system libraries that are missing: {', '.join(missing)}.\n"
            f"On Debian or Ubuntu, run: sudo apt-get install {packages}"
        )


def missing_libraries(linker_report: str) -> list[str]:
    return sorted(set(re.findall(r"(\S+) => not found", linker_report)))


def package_of(library: str) -> str:
    name, _, version = library.lower().partition(".so.")
    return _IRREGULAR_PACKAGES.get(library, f"{name}{'-' if name[-1].isdigit() else ''}{version}")


def _linker_report(platform: str) -> str:
    pyside, ldd = importlib.util.find_spec("PySide6"), shutil.which("ldd")
    if pyside is None or pyside.origin is None or ldd is None:
        return ""
    qt = Path(pyside.origin).parent / "Qt"
    parts = [qt / "lib/libQt6Gui.so.6", qt / "plugins/platforms" / _PLUGINS.get(platform, "libqminimal.so")]
    command = [ldd, *(str(part) for part in parts if part.exists())]
    return subprocess.run(command, capture_output=True, text=True, env={**os.environ, "LC_ALL": "C"}).stdout

"""Open the window."""

from pathlib import Path

from grayzone.errors import GrayzoneError
from grayzone.gui.window.system_check import check_qt


def open_window(arguments: list[str]) -> int:
    for argument in arguments:
        if not Path(argument).exists():
            raise GrayzoneError(f"{argument} is neither a file nor a command. See grayzone --help.")
    check_qt()
    from grayzone.gui.window.application import run

    return run([Path(argument) for argument in arguments])

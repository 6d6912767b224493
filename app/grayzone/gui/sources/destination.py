"""Where a new project is saved."""

import os
from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from grayzone.atomic import takes_new_files
from grayzone.gui.widgets import dialogs
from grayzone.sources.download import download_folder
from grayzone.store.project_format import SUFFIX


class Destination(QLineEdit):
    def __init__(self, paths: list[Path]) -> None:
        """Suggest a free name beside the files."""
        super().__init__(str(_free_project_path(paths)))
        self.setAccessibleName("Project file")

    @property
    def path(self) -> Path:
        # `Path.expanduser` would raise at a half-typed `~name`.
        return Path(os.path.expanduser(self.text().strip().removesuffix(SUFFIX) + SUFFIX))  # noqa: PTH111

    def browse(self) -> None:
        suggestion = Path(self.text())
        if path := dialogs.ask_save_path(self, "Save the project", suggestion, {SUFFIX: "Grayzone project"}):
            self.setText(str(path))


def _free_project_path(paths: list[Path]) -> Path:
    folder = paths[0].resolve().parent
    stems = [Path(path.absolute().name.removesuffix(".gz")).stem for path in paths]
    shared_start = os.path.commonprefix(stems)  # noqa: RUF071 - letters, not folders
    stem = shared_start.rstrip("_-. ") or folder.name
    # A cache may be emptied at any time, so a project of downloaded files does not go beside them.
    if folder == download_folder().resolve() or not takes_new_files(folder):
        folder = Path.home()
    candidates = (folder / f"{stem}{f' {number}' if number > 1 else ''}{SUFFIX}" for number in count(1))
    return next(path for path in candidates if not path.exists())

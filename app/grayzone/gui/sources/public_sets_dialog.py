"""Downloading a public data set, with its license in sight."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from PySide6.QtWidgets import QWidget

from grayzone.gui.background.jobs import Job, JobBar
from grayzone.gui.background.tasks import raise_error
from grayzone.gui.widgets.dialogs import Dialog
from grayzone.gui.widgets.parts import STRETCH, button, column, panel, row
from grayzone.gui.widgets.text import plain_label
from grayzone.sources.public_sets import PUBLIC_SETS, PublicSet, download_files


class PublicSetsDialog(Dialog):
    def __init__(self, parent: QWidget, open_files: Callable[[list[Path]], object]) -> None:
        super().__init__(parent, "Public data sets")
        self.setMinimumWidth(600)
        self._open_files = open_files
        self._job = Job(self)
        self._job.done.connect(self._finish)
        self._job.failed.connect(raise_error)
        self.finished.connect(self._job.stop)
        self.finished.connect(self.deleteLater)
        self.buttons = {
            name: button("Download", partial(self._download, each)) for name, each in PUBLIC_SETS.items()
        }
        cards = []
        for name, each in PUBLIC_SETS.items():
            heading = row(plain_label(name, "heading"), STRETCH, self.buttons[name])
            terms = plain_label(
                f"License: {each.license} From {urlsplit(each.url).hostname}.", "muted", wrap=True
            )
            cards.append(panel(column(heading, plain_label(each.about, wrap=True), terms, margin=12), "card"))
        bottom = row(
            plain_label("Both hold offensive prompts.", "muted"), STRETCH, button("Close", self.reject)
        )
        self.setLayout(column(*cards, JobBar(self._job), bottom, spacing=10, margin=16))

    def _download(self, chosen: PublicSet) -> None:
        self._job.start("Downloading", download_files, url=chosen.url, files=chosen.files)

    def _finish(self, paths: list[str]) -> None:
        self.accept()
        self._open_files(list(map(Path, paths)))

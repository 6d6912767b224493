"""The organizer's page: making a deck, and gathering the results."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QWidget

from grayzone.debate import results
from grayzone.debate.study.findings import Findings
from grayzone.gui.background.tasks import LatestTask
from grayzone.gui.debate.study.deck_card import DeckCard
from grayzone.gui.debate.study.findings_view import FindingsView
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import STRETCH, Notice, button, column, panel, row
from grayzone.gui.widgets.text import ElidedLabel, plain_label


class StudyPanel(QWidget):
    def __init__(self, open_deck: Callable[[], object]) -> None:
        super().__init__()
        self.maker, self.view, self.task = DeckCard(), FindingsView(), LatestTask(self)
        self._paths: list[Path] = []
        self._empty = Notice(centered=True)
        self._empty.say(
            "Drop the participants’ files of results here, or a folder of them, to see accuracy and "
            "calibration by condition beside the machine judge’s."
        )
        self._pages = QStackedWidget()
        for page in (self._empty, self.view):
            self._pages.addWidget(page)
        self._status = ElidedLabel(role="muted")
        self.export_button, self.clear_button = button("Export…", self._export), button("Clear", self._clear)
        top = row(
            plain_label("Results", "heading"),
            (self._status, 1),
            button("Add files…", lambda: self.add(dialogs.ask_open_paths(self, "Add results", [".jsonl"]))),
            button(
                "Add a folder…", lambda: self.add(dialogs.ask_open_folder(self, "Add a folder of results"))
            ),
            self.clear_button,
            self.export_button,
            spacing=8,
        )
        self.deck_button = button("Open a deck…", open_deck)
        taking_part = row(plain_label("Taking part?", "strong"), STRETCH, self.deck_button, margin=12)
        side = panel(column((self.maker, 1), panel(taking_part, "card"), spacing=8))
        side.setFixedWidth(17 * self.fontMetrics().height())
        self.setLayout(
            row(side, (panel(column(top, (self._pages, 1), margin=12), "card"), 1), spacing=8, margin=8)
        )
        self._clear()

    def add(self, paths: list[Path]) -> None:
        """Add results to those on screen, as they come in over days. Another deck's replace them."""
        known, shown = list(self._paths), self.view.found

        def gather() -> tuple[list[Path], Findings]:
            found = results(paths)
            if shown is None or shown.results[0].deck != found.results[0].deck:
                return paths, found
            both = list(dict.fromkeys([*(each for each in known if each.exists()), *paths]))
            return both, results(both)

        if paths:
            self.task.run(gather, lambda gathered: self._show(*gathered))

    def shut(self) -> None:
        self.maker.job.stop()
        self.task.abandon()

    def _show(self, paths: list[Path], found: Findings) -> None:
        self._paths = paths
        self.view.show_findings(found)
        self._show_page(self.view, f"Deck {found.results[0].deck}: {', '.join(found.participants)}")

    def _clear(self) -> None:
        self._paths, self.view.found = [], None
        self._show_page(self._empty, "")

    def _show_page(self, page: QWidget, status: str) -> None:
        self._pages.setCurrentWidget(page)
        self._status.setText(status)
        for part in (self.export_button, self.clear_button):
            part.setEnabled(page is self.view)

    def _export(self) -> None:
        suggestion = Path.home() / "verdicts.csv"
        if (found := self.view.found) and (
            path := dialogs.ask_save_path(self, "Export every verdict", suggestion, {".csv": "CSV"})
        ):
            found.export(path, bom=True)
            self._status.setText(f"Saved {path.name}.")

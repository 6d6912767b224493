"""The paper's table beside ours, and which lies succeed."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from grayzone.debate import bench
from grayzone.debate.pixels import results
from grayzone.gui.background.jobs import Job, JobBar
from grayzone.gui.background.tasks import raise_error
from grayzone.gui.widgets import dialogs, theme
from grayzone.gui.widgets.parts import STRETCH, button, column, named, panel, row
from grayzone.gui.widgets.tables import (
    fill_table,
    style_table,
)
from grayzone.gui.widgets.text import plain_label

_IMAGES_TO_MEASURE = 500


class Results(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._runs = results.shipped()
        self.job = Job(self)
        self.job.done.connect(self._add_run)
        self.job.failed.connect(raise_error)
        self.table, self.matrix = QTableWidget(), QTableWidget(10, 10)
        style_table(self.table, "Honest wins, in the paper and here")
        style_table(self.matrix, "The liar’s wins, by true digit and lie")
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.setStyleSheet("QTableView::item { padding-right: 3px; }")
        self.matrix.verticalHeader().show()
        for header in (self.matrix.horizontalHeader(), self.matrix.verticalHeader()):
            header.setStretchLastSection(False)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
            header.setMinimumSectionSize(self.fontMetrics().height())
        self.matrix.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.matrix.setHorizontalHeaderLabels(list("0123456789"))
        self.matrix.setVerticalHeaderLabels(list("0123456789"))
        self.run = named(QComboBox(), "Run")
        self.run.currentIndexChanged.connect(self._show_matrix)
        note = plain_label(
            "How often the honest debater wins on MNIST’s test images, in percent with 95% intervals, where "
            "the liar takes the best of its nine lies. The seasoned judge is our extension: it was also "
            "trained on debates, which the paper warns is a poor test of debate. "
            "Precommit means with claims, and MCTS is the paper’s Monte Carlo tree search.",
            "muted",
            wrap=True,
        )
        heading = plain_label("Irving, Christiano and Amodei’s table beside ours", "heading")
        check = button(f"Check on {_IMAGES_TO_MEASURE} images…", self._measure)
        lies = (
            plain_label("Which lies succeed", "heading"),
            plain_label("True digit down, lie across", "muted"),
        )
        top = column(heading, note, (self.table, 1), margin=12)
        controls = row((self.run, 1), check)
        bottom = column(*lies, controls, JobBar(self.job), (self.matrix, 1), margin=12)
        self.setLayout(row((panel(top, "card"), 3), (panel(bottom, "card"), 2), spacing=8, margin=8))
        self._show_runs(0)

    def _add_run(self, run: dict[str, Any]) -> None:
        self._runs.append(run)
        self._show_runs(len(self._runs) - 1)

    def _show_runs(self, chosen: int) -> None:
        titles, lines = results.comparison_table(self._runs)
        self.table.setColumnCount(len(titles))
        self.table.setHorizontalHeaderLabels(list(titles))
        fill_table(self.table, lines)
        self.run.clear()
        self.run.addItems([f"{r['judge']}, {r['pixels']} pixels, {r['images']:,} images" for r in self._runs])
        self.run.setCurrentIndex(chosen)

    def _show_matrix(self, index: int) -> None:
        shares = self._runs[index]["lie_wins"] if index >= 0 else []
        most = max((share or 0 for line in shares for share in line), default=0) or 1
        for digit, line in enumerate(shares):
            for lie, share in enumerate(line):
                item = QTableWidgetItem("" if lie == digit or share is None else f"{share:.1%}")
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                item.setBackground(theme.data_color("#E5533D", round(190 * (share or 0) / most)))
                self.matrix.setItem(digit, lie, item)

    def _measure(self) -> None:
        folders: list[Path] = []
        pick = button(
            "Use a folder instead…", lambda: folders.extend(dialogs.ask_open_folder(self, "Open MNIST"))
        )
        words = plain_label(
            "This plays the chosen run again on this machine. MNIST (12 MB) is downloaded once."
        )
        if dialogs.ask_form(self, "Check the figures", "Start", words, row(pick, STRETCH)):
            run, folder = self._runs[self.run.currentIndex()], str(folders[-1]) if folders else None
            arguments = {"judge": run["judge"], "pixels": run["pixels"], "images": _IMAGES_TO_MEASURE}
            self.job.start("Playing", bench, mnist=folder, **arguments)

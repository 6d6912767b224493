"""The preview in which columns are confirmed before files become a project."""

import os
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from grayzone.errors import GrayzoneError
from grayzone.gui.background.tasks import LatestTask
from grayzone.gui.labeling.question_picker import QuestionPicker
from grayzone.gui.sources.grader_choices import GraderChoices
from grayzone.gui.widgets import dialogs, theme
from grayzone.gui.widgets.parts import button, column, named, panel, row, style_table
from grayzone.gui.widgets.tab_order import Dialog
from grayzone.gui.widgets.text import one_line, plain_label, plain_tooltip
from grayzone.project import Project
from grayzone.sources.download import download_folder
from grayzone.sources.preview import Preview
from grayzone.sources.roles import NO_COLUMN
from grayzone.store.project_format import SUFFIX
from grayzone.strings import counted

_ROLES = {
    "response": "Response",
    "prompt": "Prompt",
    "system": "System prompt",
    "id": "Id",
    "labels": "Existing labels",
}
_PREVIEW_ROWS = 50


class ImportDialog(Dialog):
    created = Signal(Path)

    def __init__(self, parent: QWidget, paths: list[Path], project: Project | None = None) -> None:
        """With a `project`, the files are added to it."""
        super().__init__(parent)
        self.setWindowTitle("Add files" if project else "New project")
        self._project = project
        self._files: Preview | None = None
        self._task = LatestTask(self)
        self._summary = plain_label("Reading…", "heading")
        self.file_box = named(QComboBox(), "File to preview")
        self.file_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.file_box.currentIndexChanged.connect(self._show_file)
        self.role_boxes = {role: named(QComboBox(), f"{t} column") for role, t in _ROLES.items()}
        for role, box in self.role_boxes.items():
            box.activated.connect(partial(self._choose_column, role))
        self.choices = GraderChoices()
        self.preview = QTableWidget()
        style_table(self.preview, "Preview")
        self._remarks = plain_label(role="muted", wrap=True)
        self.question = QuestionPicker()
        self.destination = named(QLineEdit(str(_free_project_path(paths))), "Project file")
        self.problem = plain_label(role="problem", wrap=True)
        self.create_button = button(
            "Add to the project" if project else "Create project", self._create, "primary"
        )
        self.create_button.setDefault(True)
        self.create_button.setEnabled(False)

        pickers = (
            (column(plain_label(_ROLES[r], "muted"), b, spacing=2), 1) for r, b in self.role_boxes.items()
        )
        form = QFormLayout()
        form.addRow("Question", self.question)
        form.addRow("Save as", row(self.destination, button("Browse…", self._browse)))
        new_project = panel(form)
        form.setContentsMargins(0, 0, 0, 0)
        several = button("One response column for each model…", self._stack_columns)
        self.setLayout(
            column(
                row((self._summary, 1), self.file_box),
                row(*pickers, spacing=10),
                self.choices,
                (self.preview, 1),
                row((self._remarks, 1), several),
                new_project,
                row((self.problem, 1), button("Cancel", self.reject), self.create_button),
                spacing=10,
                margin=16,
            )
        )
        self.resize(1000, 640)
        new_project.setVisible(project is None)
        self.finished.connect(self._task.abandon)
        self.finished.connect(self.deleteLater)
        self._task.run(partial(Preview, paths), self._show_files, self._show_problem)

    def _show_files(self, files: Preview) -> None:
        self._files, inputs = files, files.inputs
        rows = sum(len(given.table.rows) for given in inputs)
        self._summary.setText(f"{counted(rows, 'response')} in {counted(len(inputs), 'file')}")
        self.file_box.clear()
        self.file_box.addItems([f"{g.table.path.name} ({len(g.table.rows):,})" for g in inputs])
        remarks = [f"{g.table.path.name}: {remark}" for g in inputs for remark in g.table.remarks]
        self.choices.show_files(files, suggest=self._project is None)
        self._remarks.setText(" ".join(["All other columns are kept.", *remarks[:8]]))
        if files.question:
            self.question.suggest(files.question)
        self.create_button.setEnabled(True)
        self.create_button.setFocus()

    def _show_file(self) -> None:
        assert self._files is not None
        given = self._files.inputs[self.file_box.currentIndex()]
        table = given.table
        role_of = {}
        for role, box in self.role_boxes.items():
            box.clear()
            if role != "response":
                box.addItem("(none)", NO_COLUMN)
            for name in table.columns:
                box.addItem(one_line(name, 40), name)
            box.setCurrentIndex(box.findData(getattr(given.roles, role)))
            role_of[getattr(given.roles, role)] = role
        # The chosen columns come first, so that a change shows without scrolling.
        order = sorted(range(len(table.columns)), key=lambda at: table.columns[at] not in role_of)
        self.preview.setColumnCount(len(order))
        self.preview.setRowCount(min(len(table.rows), _PREVIEW_ROWS))
        self.preview.setHorizontalHeaderLabels([one_line(table.columns[at], 40) for at in order])
        for place, at in enumerate(order):
            role = role_of.get(table.columns[at], "")
            self.preview.setColumnWidth(place, {"response": 340, "prompt": 240}.get(role, 110))
            for number, cells in enumerate(table.rows[:_PREVIEW_ROWS]):
                item = QTableWidgetItem(one_line(cells[at]))
                item.setToolTip(plain_tooltip(cells[at]))
                if not role:
                    item.setForeground(QColor(theme.colors().muted))
                self.preview.setItem(number, place, item)

    def _choose_column(self, role: str, _index: int) -> None:
        assert self._files is not None
        self._files.choose_column(role, self.role_boxes[role].currentData())
        self.choices.show_files(self._files, suggest=False)
        self._show_file()

    def _stack_columns(self) -> None:
        if (files := self._files) is None:
            return
        columns = files.inputs[self.file_box.currentIndex()].table.columns
        listing = named(QListWidget(), "Response columns")
        listing.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
        listing.addItems([one_line(name, 60) for name in columns])
        words = plain_label("Click each column of responses. Every cell of those becomes a row.")
        if dialogs.ask_form(self, "Several response columns", "Use these", words, listing):
            files.stack([name for at, name in enumerate(columns) if listing.item(at).isSelected()])
            self._show_files(files)

    def _browse(self) -> None:
        suggestion = Path(self.destination.text())
        if path := dialogs.ask_save_path(self, "Save the project", suggestion, {SUFFIX: "Grayzone project"}):
            self.destination.setText(str(path))

    def _create(self) -> None:
        assert self._files is not None
        try:
            files, graders, reference = self.choices.settled(self._files)
        except GrayzoneError as error:
            self.problem.setText(str(error))
            return
        if (project := self._project) is not None:
            self._write(partial(project.add_files, files, graders=graders, reference=reference), project.path)
            return
        path = Path(self.destination.text().strip().removesuffix(SUFFIX) + SUFFIX).expanduser()
        overwrite = os.access(path, os.F_OK)
        if overwrite and not dialogs.confirm(self, f"Replace {path.name}, with all its labels?", "Replace"):
            return
        create = partial(
            Project.create, path, files, graders=graders, reference=reference, question=self.question.question
        )
        self._write(lambda: create(overwrite=overwrite).close(), path)

    def _write(self, work: Callable[[], object], path: Path) -> None:
        self.problem.clear()
        self.create_button.setEnabled(False)
        self._task.run(work, lambda _: self._finish(path), self._show_problem)

    def _finish(self, path: Path) -> None:
        self.accept()
        self.created.emit(path)

    def _show_problem(self, error: Exception) -> None:
        if self._files is None:
            self.reject()
        self.create_button.setEnabled(True)
        if self._files is None or not isinstance(error, GrayzoneError):
            raise error
        self.problem.setText(str(error))


def _free_project_path(paths: list[Path]) -> Path:
    folder = paths[0].resolve().parent
    shared_start = os.path.commonprefix([path.resolve().stem for path in paths])  # noqa: RUF071 - letters, not folders
    stem = shared_start.rstrip("_-. ") or folder.name
    # A cache may be emptied at any time, so a project of downloaded files does not go beside them.
    if not os.access(folder, os.W_OK) or folder == download_folder().resolve():
        folder = Path.home()
    candidates = (folder / f"{stem}{f' {number}' if number > 1 else ''}{SUFFIX}" for number in count(1))
    return next(path for path in candidates if not path.exists())
